"""The `Tree` class and the operations on trees."""

from fasthclust._tree.tree import Tree, TreeLike, as_tree, cutree

__all__ = ["Tree", "TreeLike", "as_tree", "cutree"]
