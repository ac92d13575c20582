"""Comparing two trees on the same observations.

Their leaves are matched by label. If either tree has no labels, observation i of one is observation i of the other.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fasthclust import _core
from fasthclust._control import Progress, Reporter, thread_count
from fasthclust._input import FloatArray
from fasthclust._tree import cophenetic, cutting, selecting
from fasthclust._tree.tree import Tree, TreeLike, as_tree

_CELLS_PER_STEP = 2**18


def match_leaves(first: Tree, second: Tree) -> NDArray[np.intp]:
    """For each observation of `first`, the same observation in `second`."""
    try:
        return selecting.match(first.labels, len(first), second.labels, len(second), "The second tree")
    except ValueError as error:
        raise ValueError(f"{error} Tree.keep reduces a tree to the leaves that both have.") from None


def _checked_power(power: float) -> float:
    if not 0 < power <= 16:
        raise ValueError(f"power must be above 0 and at most 16, not {power!r}.")
    return float(power)


def entanglement(first: TreeLike, second: TreeLike, *, power: float = 1.5) -> float:
    """How much the leaf orders of two trees differ: 0 if they are the same, and 1 if one is the other reversed.

    Parameters
    ----------
    first, second : Tree or linkage matrix
        Their leaves are matched by label, or by index if either has no labels.
    power : float
        Each leaf adds the difference of its two positions to this power. It is dendextend's ``L``.

    Examples
    --------
    >>> tree = Tree.from_newick("((a,b),(c,d));")
    >>> entanglement(tree, tree.reverse())
    1.0
    """
    a, b, power = as_tree(first), as_tree(second), _checked_power(power)
    shifts = b.nodes.begins()[match_leaves(a, b)[a.order]] - np.arange(len(a))
    worst = np.arange(len(a) - 1, -len(a), -2)
    return float((np.abs(shifts) ** power).sum() / (np.abs(worst) ** power).sum())


class Untangled(NamedTuple):
    """Two trees in their new leaf orders."""

    first: Tree
    second: Tree


def untangle(
    first: TreeLike,
    second: TreeLike,
    *,
    keep_first: bool = False,
    power: float = 1.5,
    threads: int | None = None,
    progress: Progress = None,
) -> Untangled:
    """Swap the children of nodes so that two trees have a low `entanglement`.

    The search is a deterministic heuristic, and never makes the entanglement worse.

    Parameters
    ----------
    first, second, power
        As in `entanglement`.
    keep_first : bool
        Reorder only the second tree. Up to 2,048 leaves its order is then the best possible.
    threads, progress
        As in `hclust`.

    Examples
    --------
    >>> first, second = untangle(Tree.from_newick("((a,b),(c,d));"), Tree.from_newick("(d,((a,b),c));"))
    >>> first.ordered_labels == second.ordered_labels
    True
    """
    a, b = as_tree(first), as_tree(second)
    with Reporter(progress, "Untangling") as report:
        linkages = a.nodes.untangled(
            b.nodes, match_leaves(a, b), _checked_power(power), keep_first, thread_count(threads), report
        )
    return Untangled(a._with_linkage(linkages[0]), b._with_linkage(linkages[1]))


def _correlate(
    first: TreeLike,
    second: TreeLike,
    values: Callable[[_core.Hierarchy], FloatArray],
    threads: int | None,
    progress: Progress,
) -> float:
    a, b = as_tree(first), as_tree(second)
    ours, theirs = (cophenetic.standard_scores(tree.nodes, values(tree.nodes)) for tree in (a, b))
    with Reporter(progress, "Comparing trees") as report:
        return cophenetic.bounded(
            a.nodes.correlate_with_tree(ours, b.nodes, theirs, match_leaves(a, b), thread_count(threads), report)
        )


def cophenetic_correlation(
    first: TreeLike, second: TreeLike, *, threads: int | None = None, progress: Progress = None
) -> float:
    """Pearson's correlation between the cophenetic distances of two trees, in linear memory.

    It is NaN if all merges of a tree have one height. `Tree.cophenetic_correlation` compares a tree with its data.

    Examples
    --------
    >>> round(cophenetic_correlation(Tree.from_newick("((a,b),c);"), Tree.from_newick("(a,(b,c));")), 3)
    -0.5

    References
    ----------
    Sokal and Rohlf (1962), "The comparison of dendrograms by objective methods", Taxon 11.
    """
    return _correlate(first, second, _core.Hierarchy.heights, threads, progress)


def bakers_gamma(first: TreeLike, second: TreeLike, *, threads: int | None = None, progress: Progress = None) -> float:
    """Spearman's correlation, over the pairs of leaves, between the steps at which two trees join them.

    Merges of equal height count as one step. The result is NaN for a tree with only one step.

    Examples
    --------
    >>> round(bakers_gamma(Tree.from_newick("((a:1,b:1):1,c:2);"), Tree.from_newick("((a:1,b:1):8,c:9);")), 3)
    1.0

    References
    ----------
    Baker (1974), "Stability of two hierarchical grouping techniques", JASA 69.
    """
    return _correlate(first, second, cophenetic.pair_ranks, threads, progress)


class FowlkesMallows(NamedTuple):
    """The index, with its mean and variance between unrelated clusters of the same sizes. Arrays for a list of k."""

    value: Any
    expected: Any
    variance: Any


def _fowlkes_mallows(ours: NDArray[np.int64], theirs: NDArray[np.int64]) -> tuple[float, float, float]:
    def tuples(clusters: NDArray[np.int64]) -> tuple[int, int]:
        """How many ordered pairs, and ordered triples, share a cluster. Python's integers do not overflow."""
        sizes, repeats = np.unique(np.unique(clusters, return_counts=True)[1], return_counts=True)
        pairs = [
            (size * (size - 1) * times, size) for size, times in zip(sizes.tolist(), repeats.tolist(), strict=True)
        ]
        return sum(count for count, _ in pairs), sum(count * (size - 2) for count, size in pairs)

    n = len(ours)
    (p, p3), (q, q3), (both, _) = tuples(ours), tuples(theirs), tuples(ours * (n + 1) + theirs)
    if p * q == 0:
        return np.nan, np.nan, np.nan
    pairs = n * (n - 1)
    # Two pairs of one clustering are the same, overlap in one observation, or are disjoint.
    overlapping = 4 * p3 * q3 / (pairs * max(n - 2, 1) * p * q)
    disjoint = (p * (p - 2) - 4 * p3) * (q * (q - 2) - 4 * q3) / (pairs * max((n - 2) * (n - 3), 1) * p * q)
    variance = 2 / pairs + overlapping + disjoint - p * q / pairs**2
    return both / (p * q) ** 0.5, (p * q) ** 0.5 / pairs, max(variance, 0.0)


def fowlkes_mallows(first: TreeLike, second: TreeLike, k: ArrayLike, *, progress: Progress = None) -> FowlkesMallows:
    """How well two trees agree when both are cut into `k` clusters, from 0 to 1.

    The index is the number of pairs that are together in both cuts, over the geometric mean of the numbers that
    are together in each. It is NaN when `k` is the number of leaves. `k` may be a list.

    Examples
    --------
    >>> fowlkes_mallows(Tree.from_newick("((a,b),(c,d));"), Tree.from_newick("((a,c),(b,d));"), k=2).value
    0.0

    References
    ----------
    Fowlkes and Mallows (1983), "A method for comparing two hierarchical clusterings", JASA 78.
    """
    a, b = as_tree(first), as_tree(second)
    partners, merges = match_leaves(a, b), cutting.merges_for_clusters(a.nodes, k)
    results: list[tuple[float, float, float]] = []
    step = max(1, _CELLS_PER_STEP // len(a))
    with Reporter(progress, "Comparing cuts") as report:
        for begin in range(0, merges.size, step):
            ours, theirs = (tree.nodes.cut(merges.ravel()[begin : begin + step], 1, False, 1, None) for tree in (a, b))
            results += map(_fowlkes_mallows, ours, theirs[:, partners])
            report(len(results) / merges.size)
    return FowlkesMallows(*(np.reshape(results, (-1, 3)).T if merges.ndim else results[0]))


class SharedClades(NamedTuple):
    """The sets of two or more leaves that form a clade in both trees, the root included.

    Attributes
    ----------
    first, second : ndarray
        Each clade's node in either tree, by SciPy's id: the number of leaves plus the row. `Tree.members` lists it.
    identical : ndarray of bool
        Whether the clade also branches in the same way in both.
    share : float
        The share of the two trees' clades that the other has too.
    """

    first: NDArray[np.int64]
    second: NDArray[np.int64]
    identical: NDArray[np.bool_]
    share: float


def shared_clades(first: TreeLike, second: TreeLike) -> SharedClades:
    """The clades that two trees have in common, whatever their heights and leaf orders.

    Merges that follow each other at one height are one node with several children, and so one clade.

    Examples
    --------
    >>> tree = Tree.from_newick("((a,b),(c,d));")
    >>> shared = shared_clades(tree, Tree.from_newick("(((b,a),c),d);"))
    >>> [tree.members(node) for node in shared.first]
    [['a', 'b'], ['a', 'b', 'c', 'd']]

    References
    ----------
    Day (1985), "Optimal algorithms for comparing trees with labeled leaves", Journal of Classification 2.
    """
    a, b = as_tree(first), as_tree(second)
    ours, theirs = shared_merges(a, b)
    clades = selecting.is_clade(a.nodes), selecting.is_clade(b.nodes)
    whole = clades[0][ours - len(a)] & clades[1][theirs - len(a)]
    ours, theirs = ours[whole], theirs[whole]
    identical = _holds_only_shared(a.nodes, ours, clades[0]) & _holds_only_shared(b.nodes, theirs, clades[1])
    return SharedClades(ours, theirs, identical, 2 * len(ours) / int(np.sum(clades)))


def _holds_only_shared(nodes: _core.Hierarchy, shared: NDArray[np.int64], clades: NDArray[np.bool_]) -> Any:
    unshared = clades.copy()
    unshared[shared - nodes.leaves] = False
    before = np.concatenate([[0], np.cumsum(unshared[nodes.rows_between_leaves()])])
    begins = nodes.begins()[shared]
    return before[begins] == before[begins + nodes.sizes()[shared] - 1]


def shared_merges(a: Tree, b: Tree) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The inner nodes of `a` and of `b` that have the same leaves, whether or not their heights are tied."""
    theirs = a.nodes.same_clades(b.nodes, match_leaves(a, b))
    rows = np.flatnonzero(theirs >= 0)
    return len(a) + rows, theirs[rows]
