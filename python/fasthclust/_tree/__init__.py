"""The `Tree` class and the operations on trees."""

from fasthclust._tree.comparing import (
    bakers_gamma,
    cophenetic_correlation,
    entanglement,
    fowlkes_mallows,
    match_leaves,
    shared_clades,
    untangle,
)
from fasthclust._tree.ordering import optimal_leaf_order
from fasthclust._tree.tree import Tree, TreeLike, as_tree, cutree

__all__ = [
    "Tree",
    "TreeLike",
    "as_tree",
    "bakers_gamma",
    "cophenetic_correlation",
    "cutree",
    "entanglement",
    "fowlkes_mallows",
    "match_leaves",
    "optimal_leaf_order",
    "shared_clades",
    "untangle",
]
