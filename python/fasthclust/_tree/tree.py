"""A labelled binary tree."""

from __future__ import annotations

import operator
import os
from collections.abc import Mapping
from functools import cached_property, partial
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from fasthclust import _core
from fasthclust._control import Progress, Reporter, thread_count
from fasthclust._distances import Distances, Metric, Source, as_source, holds_observations, is_metric_name
from fasthclust._input import (
    Axis,
    Labels,
    as_floats,
    chosen_matrix,
    label_list,
    name_some,
    per_observation,
    take_labels,
)
from fasthclust._input.arguments import whole_number
from fasthclust._input.labels import as_labels
from fasthclust._tree import cophenetic, cutting, newick, ordering, selecting, storing
from fasthclust._tree.matrix import from_r_fields, frozen, renumber_leaves, to_r_merge


class Tree:
    """A hierarchical clustering of labelled observations. It never changes: operations return a new tree.

    Parameters
    ----------
    Z : array_like of shape (n - 1, 4)
        A linkage matrix in SciPy's form. It is copied and checked. A `Tree` keeps what is not given anew.
    labels : sequence, optional
        One label for each observation. With a pandas Index, cuts are pandas objects.
    method, metric : str, optional
        How the tree was made.
    options : dict, optional
        The ``scale`` and the metric's options with which its table was measured.

    Examples
    --------
    >>> tree = Tree([[0, 2, 1.0, 2], [1, 3, 4.0, 3]], labels=["a", "b", "c"])
    >>> tree.ordered_labels
    ['b', 'a', 'c']
    >>> tree.cut(k=2)
    array([1, 2, 1])
    """

    def __init__(
        self,
        Z: ArrayLike,
        labels: Labels = None,
        method: str | None = None,
        metric: str | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        if isinstance(Z, Tree):
            labels = Z.labels if labels is None else labels
            method, metric, options = method or Z.method, metric or Z.metric, options or Z.options
        self._Z = frozen(np.array(as_floats(Z, "A linkage matrix"), dtype=np.float64, order="C"))
        self._nodes = _core.Hierarchy(self._Z)
        if np.isinf([self._nodes.lowest, self._nodes.highest]).any():
            raise ValueError(f"Row {np.isinf(self.height).argmax()} of the linkage matrix has an infinite height.")
        self._labels = as_labels(labels, len(self))
        self.method: str | None = method
        self.metric: str | None = metric
        self.options: dict[str, Any] = dict(options or {})

    @classmethod
    def from_r(
        cls,
        merge: ArrayLike,
        height: ArrayLike,
        order: ArrayLike | None = None,
        labels: Labels = None,
        method: str | None = None,
    ) -> Tree:
        """The tree with the fields of an R ``hclust`` object, as R has them: `order` counts from 1.

        Examples
        --------
        >>> Tree.from_r([[-1, -3], [-2, 1]], [1.0, 4.0], labels=["a", "b", "c"]).ordered_labels
        ['b', 'a', 'c']
        """
        tree = cls(from_r_fields(merge, height), labels, method)
        if order is None:
            return tree
        leaves = as_floats(order, "order").ravel() - 1
        if not np.array_equal(np.sort(leaves), np.arange(len(tree))):
            raise ValueError(f"order must hold each of the numbers from 1 to {len(tree)} once.")
        tree = tree._with_linkage(tree._nodes.rotated(np.argsort(leaves)))
        if not np.array_equal(tree.order, leaves):
            raise ValueError("order splits a cluster of merge, so the two are not of the same tree.")
        return tree

    @classmethod
    def from_newick(cls, newick_text: str | os.PathLike[str], *, extend_leaves: bool = False) -> Tree:
        """Read one tree from Newick text, or from the UTF-8 file at a `pathlib.Path`.

        A merge height is twice the distance from the node to its leaves, as in `to_newick`. Without branch lengths,
        it is the number of levels below the node. A node with more than two children becomes several merges of one
        height. Labels stay text, underscores included. Comments and the labels of inner nodes are dropped.
        Observations are numbered from left to right, unless the labels are row numbers, from 0 or from 1.

        Leaves at different distances from the root are an error, unless `extend_leaves` is true: then each node is
        as high as its furthest leaf makes it, and a missing length among others counts as 0.

        Examples
        --------
        >>> Tree.from_newick("(('a 1':1,b:1):2,c:3);").height
        array([2., 6.])
        """
        return cls(*newick.read(newick_text, extend_leaves))

    def to_newick(self, *, binary: bool = False) -> str:
        """The tree as Newick text, in which the path between two leaves is as long as their merge is high.

        So branches are half the differences in height, as in R's ``ape::as.phylo``. Labels are quoted where needed.
        Merges that follow each other at one height become one node with several children. With `binary` they stay
        apart, joined by branches of length 0. To store a tree whole, use `to_dict`.

        Examples
        --------
        >>> Tree([[0, 1, 2.0, 2], [3, 2, 6.0, 3]], ["a 1", "b", "c"]).to_newick()
        "(('a 1':1.0,b:1.0):2.0,c:3.0);"
        """
        return newick.write(self._nodes, label_list(self._labels, len(self)), binary)

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Tree:
        """The tree that `to_dict` wrote, also after a trip through JSON or through an AnnData file."""
        return cls(*storing.read(fields))

    def to_dict(self) -> dict[str, Any]:
        """The whole tree as numbers, text and lists of these, for JSON or for AnnData's ``.uns``.

        Examples
        --------
        >>> fields = Tree([[0, 1, 2.0, 2]], ["a", "b"], "average").to_dict()
        >>> fields
        {'format_version': 1, 'linkage': [[0.0, 1.0, 2.0, 2.0]], 'labels': ['a', 'b'], 'method': 'average'}
        >>> Tree.from_dict(fields).labels
        ['a', 'b']
        """
        return storing.write(self._Z, self._labels, self.method, self.metric, self.options)

    @property
    def Z(self) -> NDArray[np.float64]:
        """SciPy's linkage matrix, read-only. ``np.asarray(tree)`` gives a copy that can be changed."""
        return self._Z

    @property
    def nodes(self) -> _core.Hierarchy:
        """The native tree: each node's parent, size and first position in the leaf order, by SciPy's ids."""
        return self._nodes

    @property
    def labels(self) -> Any:
        """The labels in input order: a pandas Index, a list or None."""
        return self._labels

    @cached_property
    def merge(self) -> NDArray[np.int64]:
        """R's merge matrix: -i is observation i, counted from 1, and +s is step s."""
        return frozen(to_r_merge(self._Z))

    @property
    def height(self) -> NDArray[np.float64]:
        """The height of each merge."""
        return self._Z[:, 2]

    @cached_property
    def order(self) -> NDArray[np.int64]:
        """The observations from left to right, counted from 0."""
        return frozen(self._nodes.leaf_order())

    @property
    def ordered_labels(self) -> Any:
        """The labels from left to right."""
        return take_labels(self._labels, self.order.tolist())

    def __len__(self) -> int:
        return self._nodes.leaves

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self._Z if copy is False else self._Z.copy(), dtype=dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._Z, self._labels, self.method, self.metric, self.options)

    def __repr__(self) -> str:
        how = f", {self.method} linkage" * bool(self.method) + f", {self.metric} distance" * bool(self.metric)
        heights = f"heights {self._nodes.lowest:.4g} to {self._nodes.highest:.4g}"
        inversions = " with inversions" * self._nodes.has_inversions
        leaves = "" if self._labels is None else f": {name_some(self._labels, self.order)}"
        return f"<Tree of {len(self):,} leaves{how}, {heights}{inversions}{leaves}>"

    def cut(
        self,
        k: ArrayLike | None = None,
        h: ArrayLike | None = None,
        *,
        min_size: int = 1,
        max_size: int | None = None,
        threads: int | None = None,
        progress: Progress = None,
    ) -> Any:
        """Cut the tree into flat clusters. See `cutree`."""
        if sum(rule is not None for rule in (k, h, max_size)) != 1:
            raise ValueError("Give either k, a number of clusters, or h, a height, or max_size.")
        min_size, workers = whole_number(min_size, "min_size", 0), thread_count(threads)
        with Reporter(progress, "Cutting") as report:
            if k is not None:
                merges = cutting.merges_for_clusters(self._nodes, k)
            elif h is not None:
                cutting.refuse_inversions(self._nodes)
                merges = cutting.merges_for_heights(self._nodes, h, inclusive=True)
            else:
                clusters = self._nodes.cut_by_size(whole_number(max_size, "max_size", max(min_size, 1)), min_size)
                return per_observation(clusters, self._labels, "cluster")
            clusters = self._nodes.cut(merges.ravel(), min_size, False, workers, report)
        if merges.ndim:
            return per_observation(clusters.T, self._labels, np.asarray(h if k is None else k))
        return per_observation(clusters[0], self._labels, "cluster")

    def cut_dynamic(
        self,
        data: Any,
        metric: Metric = None,
        *,
        of: Axis = "rows",
        min_size: int = 20,
        deep_split: int = 1,
        assign: cutting.Assign = "branch",
        h: float | None = None,
        scale: bool | None = None,
        layer: str | None = None,
        use_rep: str | None = None,
        threads: int | None = None,
        progress: Progress = None,
        **options: Any,
    ) -> Any:
        """Find clusters by the shape of the branches, each at its own height, as R's ``cutreeHybrid`` does.

        A cluster is a branch that is large enough, has a tight core, and stands apart from its surroundings. The cut
        is no test: it finds such branches in noise too.

        Parameters
        ----------
        data, metric, of, scale, layer, use_rep, threads, progress, **options
            As in `optimal_order`. From a table, no matrix of distances is stored.
        min_size : int
            The least size of a cluster.
        deep_split : {0, 1, 2, 3, 4}
            A higher value gives more and smaller clusters.
        assign : {"branch", "any", "none"}
            Observations outside those branches join the nearest cluster, if it is near enough. They choose among the
            clusters on their own branch of the tree, or among all, or stay unassigned.
        h : float, optional
            Merges above this height are left out. By default it is 99% of the way from the lowest merges to the top.

        Returns
        -------
        ndarray or Series
            Each observation's cluster, numbered from 1 by falling size. 0 means unassigned.

        Examples
        --------
        >>> import fasthclust as fh
        >>> table = [[0], [0.1], [0.3], [0.7], [9], [9.2], [9.5], [40]]
        >>> fh.hclust(table, "average").cut_dynamic(table, min_size=3, deep_split=4)
        array([1, 1, 1, 1, 2, 2, 2, 0])

        References
        ----------
        Langfelder, Zhang and Horvath (2008), "Defining clusters from a hierarchical cluster tree: the Dynamic Tree
        Cut package for R", Bioinformatics 24.
        """
        data = chosen_matrix(data, layer, use_rep)
        cut = cutting.DynamicCut(min_size, deep_split, assign, h)
        cutting.refuse_inversions(self._nodes)
        source, positions = self._read(data, metric, of, scale, options, threads, progress)
        clusters = cut(_core.Hierarchy(renumber_leaves(self._Z, positions)), source, threads, progress)
        return per_observation(clusters[positions], self._labels, "cluster")

    def members(self, node: int) -> Any:
        """The labels under a node, from left to right. Row r of `Z` makes the node ``len(tree) + r``.

        Examples
        --------
        >>> Tree.from_newick("((a,b),c);").members(3)
        ['a', 'b']
        """
        if not 0 <= operator.index(node) < 2 * len(self) - 1:
            raise ValueError(f"The nodes of this tree are 0 to {2 * len(self) - 2}, not {node}.")
        return self._labels_of(self._leaves_under(node))

    def merge_height(self, first: Any, second: Any) -> float:
        """The height at which two leaves are joined. Without labels, leaves go by their index.

        Examples
        --------
        >>> Tree([[0, 2, 1.0, 2], [1, 3, 4.0, 3]], ["a", "b", "c"]).merge_height("a", "b")
        4.0
        """
        node = selecting.common_ancestor(
            self._nodes, selecting.leaves_named(dict.fromkeys([first, second]), self._labels, len(self))
        )
        return 0.0 if node < len(self) else float(self.height[node - len(self)])

    def cophenetic(self, *, threads: int | None = None, progress: Progress = None) -> Distances:
        """The `merge_height` of every pair of observations.

        Examples
        --------
        >>> Tree([[0, 2, 1.0, 2], [1, 3, 4.0, 3]]).cophenetic().values
        array([4., 1., 4.])
        """
        return Distances(cophenetic.distances(self._nodes, threads, progress), self._labels, "cophenetic")

    def cophenetic_correlation(
        self,
        data: Any,
        metric: Metric = None,
        *,
        of: Axis = "rows",
        scale: bool | None = None,
        layer: str | None = None,
        use_rep: str | None = None,
        threads: int | None = None,
        progress: Progress = None,
        **options: Any,
    ) -> float:
        """Pearson's correlation between the tree's `cophenetic` distances and those of the data, in linear memory.

        The arguments are as in `optimal_order`. The result is NaN if either set of distances is constant.

        Examples
        --------
        >>> round(Tree([[0, 1, 1.0, 2], [2, 3, 4.0, 3]]).cophenetic_correlation([1.0, 4.0, 3.0]), 3)
        0.945
        """
        data = chosen_matrix(data, layer, use_rep)
        source, positions = self._read(data, metric, of, scale, options, threads, progress)
        return cophenetic.correlation(_core.Hierarchy(renumber_leaves(self._Z, positions)), source, threads, progress)

    @property
    def coefficient(self) -> float:
        """The agglomerative coefficient of R's ``agnes``, or the divisive one of ``diana``: near 1 for clear clusters.

        It is the mean over the leaves of 1 - (height of the leaf's first merge) / (greatest height).
        """
        if self._nodes.lowest < 0 or self._nodes.highest == 0:
            raise ValueError("The coefficient needs heights that are not negative, and not all 0.")
        first_merges = self.height[self._nodes.parents()[: len(self)] - len(self)]
        return float(np.mean(1 - first_merges / self._nodes.highest))

    def reverse(self) -> Tree:
        """The mirror image."""
        return self._with_linkage(self._Z[:, [1, 0, 2, 3]])

    def reorder(self, weights: Any, combine: Literal["sum", "mean", "min", "max"] = "sum") -> Tree:
        """Put the lighter child of each node first, as R's ``reorder`` does.

        Parameters
        ----------
        weights : sequence, Series or dict
            A number for each leaf, joined by label if they have labels.
        combine : {"sum", "mean", "min", "max"}
            How a node's weight follows from those of its two children. R calls it ``agglo.FUN``.

        Examples
        --------
        >>> Tree.from_newick("((a,b),c);").reorder({"a": 5, "b": 1, "c": 4}).ordered_labels
        ['c', 'b', 'a']
        """
        return self._with_linkage(ordering.by_weights(self._nodes, self._labels, weights, combine))

    def rotate(self, order: Any) -> Tree:
        """Swap children to come as near as the tree allows to an order of all the labels, or to another tree's.

        Nearest means the least sum of squared differences in position. Without labels, leaves go by their index.

        Examples
        --------
        >>> Tree.from_newick("((a,b),c);").rotate(["c", "b", "a"]).ordered_labels
        ['c', 'b', 'a']
        """
        if isinstance(order, Tree):
            order = order._labels_of(order.order)
        return self._with_linkage(ordering.towards(self._nodes, self._labels, order))

    def optimal_order(
        self,
        data: Any,
        metric: Metric = None,
        *,
        of: Axis = "rows",
        scale: bool | None = None,
        layer: str | None = None,
        use_rep: str | None = None,
        threads: int | None = None,
        progress: Progress = None,
        **options: Any,
    ) -> Tree:
        """Swap children so that the distances between neighbouring leaves have the least possible sum.

        The root keeps the order of its children. It takes 4 to 8 bytes times the square of the number of leaves.

        Parameters
        ----------
        data : Distances, condensed vector or table
            As in `hclust`. It is matched to the leaves by label if both have labels.
        metric : str or callable, optional
            The metric for a table. By default a table is measured as the tree's own was: with its `metric`, and
            with those of its `options`, `scale` among them, that are not given here.
        of, scale, layer, use_rep, threads, progress, **options
            As in `hclust`.

        Examples
        --------
        >>> Tree([[0, 1, 1.0, 2], [2, 3, 4.0, 3]]).optimal_order([1.0, 4.0, 3.0]).order
        array([2, 1, 0])

        References
        ----------
        Bar-Joseph, Gifford and Jaakkola (2001), "Fast optimal leaf ordering for hierarchical clustering",
        Bioinformatics 17.
        """
        data = chosen_matrix(data, layer, use_rep)
        source, positions = self._read(data, metric, of, scale, options, threads, progress)
        Z = ordering.optimal_leaf_order(renumber_leaves(self._Z, positions), source, threads, progress)
        return self._with_linkage(renumber_leaves(Z, np.argsort(positions)))

    def keep(self, leaves: Any) -> Tree:
        """The tree on these leaves alone, which are joined at the same heights as before.

        `leaves` is a list of labels, or a boolean for each observation such as ``clusters == 2``. A tree without
        labels takes indices, and its parts are labelled by those.

        Examples
        --------
        >>> Tree.from_newick("((a,b),(c,d));").keep(["a", "c", "d"]).to_newick()
        '(a:1.0,(c:0.5,d:0.5):0.5);'
        """
        return self._part(self._mask(leaves))

    def prune(self, leaves: Any) -> Tree:
        """The tree without these leaves, which are given as in `keep`."""
        return self._part(~self._mask(leaves))

    def subtree(self, leaves: Any) -> Tree:
        """The smallest whole branch that holds these leaves, which are given as in `keep`.

        Examples
        --------
        >>> Tree.from_newick("(((a,b),c),d);").subtree(["a", "c"]).labels
        ['a', 'b', 'c']
        """
        kept = self._mask(leaves).copy()
        if kept.any():
            kept[self._leaves_under(selecting.smallest_clade(self._nodes, np.flatnonzero(kept)))] = True
        return self._part(kept)

    def _read(
        self,
        data: Any,
        metric: Metric,
        of: Axis,
        scale: bool | None,
        options: dict[str, Any],
        threads: int | None,
        progress: Progress,
    ) -> tuple[Source, NDArray[np.intp]]:
        """The data's dissimilarities, and where each leaf is among its observations."""
        if isinstance(data, Tree):
            raise TypeError("This takes distances or a table. For two trees, see fasthclust.cophenetic_correlation.")
        read = partial(as_source, data, of=of, threads=threads, progress=progress)
        if metric is None and self.metric and not isinstance(data, Source) and holds_observations(data):
            if not is_metric_name(self.metric):
                raise ValueError(f"The tree's own metric, {self.metric}, has no built-in name. Pass metric=.")
            metric, options = self.metric, self.options | options
            scaled = options.pop("scale", False)
            scale = scaled if scale is None else scale
        source = read(metric, scale=scale or False, options=options)
        return source, selecting.match(self._labels, len(self), source.labels, source.size, "The data")

    def _mask(self, leaves: Any) -> NDArray[np.bool_]:
        return selecting.leaf_mask(leaves, self._labels, len(self))

    def _labels_of(self, leaves: NDArray[np.int64]) -> Any:
        return leaves.tolist() if self._labels is None else take_labels(self._labels, leaves.tolist())

    def _leaves_under(self, node: int) -> NDArray[np.int64]:
        return self.order[self._begins[node] :][: 1 if node < len(self) else int(self._Z[node - len(self), 3])]

    @cached_property
    def _begins(self) -> NDArray[np.int64]:
        return self._nodes.begins()

    def _part(self, kept: NDArray[np.bool_]) -> Tree:
        if kept.sum() < 2:
            raise ValueError(f"A tree needs at least two leaves, and this would leave {kept.sum()}.")
        return Tree(
            self._nodes.pruned(kept), self._labels_of(np.flatnonzero(kept)), self.method, self.metric, self.options
        )

    def _with_linkage(self, Z: ArrayLike) -> Tree:
        return Tree(Z, self._labels, self.method, self.metric, self.options)


TreeLike: TypeAlias = Tree | ArrayLike


def as_tree(tree: TreeLike) -> Tree:
    """`tree` itself, or the tree of a linkage matrix."""
    return tree if isinstance(tree, Tree) else Tree(tree)


def cutree(
    tree: TreeLike,
    k: ArrayLike | None = None,
    h: ArrayLike | None = None,
    *,
    min_size: int = 1,
    max_size: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Any:
    """Cut a tree into flat clusters, as R's ``cutree`` does.

    Parameters
    ----------
    tree : Tree or linkage matrix
    k : int or list of int, optional
        The number of clusters. There are exactly this many, even with tied heights or inversions.
    h : float or list of float, optional
        The height of the cut. Merges at exactly this height are applied. A tree with inversions is refused.
    min_size : int
        Members of smaller clusters get 0, for unassigned, and the other clusters are numbered without gaps.
    max_size : int, optional
        In place of `k` or `h`: the clusters are the largest branches with at most this many observations.
    threads, progress
        As in `hclust`.

    Returns
    -------
    ndarray, Series or DataFrame
        Each observation's cluster, numbered from 1 by first appearance in the input. A list of cuts gives a column
        for each. The result is a pandas object if the tree came from one.

    Examples
    --------
    >>> Z = [[0, 2, 1.0, 2], [1, 3, 4.0, 3]]
    >>> cutree(Z, h=2.5, min_size=2)
    array([1, 0, 1])
    >>> cutree(Z, k=[2, 3])
    array([[1, 1],
           [2, 2],
           [1, 3]])
    """
    return as_tree(tree).cut(k, h, min_size=min_size, max_size=max_size, threads=threads, progress=progress)
