"""A labelled binary tree."""

from __future__ import annotations

import operator
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from fasthclust import _core
from fasthclust._control import Progress, Reporter, thread_count
from fasthclust._input import Labels, as_floats, label_list, per_observation, take_labels
from fasthclust._input.kinds import is_pandas
from fasthclust._tree import cutting
from fasthclust._tree.matrix import frozen, to_r_merge


class Tree:
    """A hierarchical clustering of labelled observations. It never changes: operations return a new tree.

    Parameters
    ----------
    Z : array_like of shape (n - 1, 4)
        A linkage matrix in SciPy's form. It is copied and checked.
    labels : sequence, optional
        One label for each observation. With a pandas Index, cuts are pandas objects.
    method, metric : str, optional
        How the tree was made, for the record.

    Examples
    --------
    >>> tree = Tree([[0, 2, 1.0, 2], [1, 3, 4.0, 3]], labels=["a", "b", "c"])
    >>> tree.ordered_labels
    ['b', 'a', 'c']
    >>> tree.cut(k=2)
    array([1, 2, 1])
    """

    def __init__(
        self, Z: ArrayLike, labels: Labels = None, method: str | None = None, metric: str | None = None
    ) -> None:
        self._Z = frozen(np.array(as_floats(Z, "A linkage matrix"), dtype=np.float64, order="C"))
        self._nodes = _core.Hierarchy(self._Z)
        if np.isinf([self._nodes.lowest, self._nodes.highest]).any():
            raise ValueError(f"Row {np.isinf(self.height).argmax()} of the linkage matrix has an infinite height.")
        if labels is not None and not is_pandas(labels, "Index"):
            labels = label_list(labels, len(self))
        if labels is not None and len(labels) != len(self):
            raise ValueError(f"The tree has {len(self)} leaves, but there are {len(labels)} labels.")
        self._labels = labels
        self.method = method
        self.metric = metric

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
        return type(self), (self._Z, self._labels, self.method, self.metric)

    def cut(
        self,
        k: ArrayLike | None = None,
        h: ArrayLike | None = None,
        *,
        min_size: int = 1,
        threads: int | None = None,
        progress: Progress = None,
    ) -> Any:
        """Cut the tree into flat clusters. See `cutree`."""
        if k is not None and h is None:
            merges = cutting.merges_for_clusters(self._nodes, k)
        elif h is not None and k is None:
            if self._nodes.has_inversions:
                raise ValueError("This tree has merges below their children, so no height cuts it. Cut it by k.")
            merges = cutting.merges_for_heights(self._nodes, h, inclusive=True)
        else:
            raise ValueError("Give either k, a number of clusters, or h, a height.")
        with Reporter(progress, "Cutting") as report:
            clusters = self._nodes.cut(merges.ravel(), operator.index(min_size), False, thread_count(threads), report)
        if merges.ndim:
            return per_observation(clusters.T, self._labels, np.asarray(h if k is None else k))
        return per_observation(clusters[0], self._labels, "cluster")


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
    return as_tree(tree).cut(k, h, min_size=min_size, threads=threads, progress=progress)
