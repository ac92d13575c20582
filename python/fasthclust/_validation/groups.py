"""Clusters, however they are named, as codes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fasthclust._input import FloatArray, Variable, name_one, per_observation
from fasthclust._tree import Tree


class Groups(NamedTuple):
    """Each observation's position in `names`, or -1 if it is in no group."""

    codes: NDArray[np.intp]
    names: NDArray[Any]

    @property
    def sizes(self) -> NDArray[np.intp]:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.names))

    def name_each(self, codes: NDArray[Any]) -> NDArray[Any]:
        """The names for some codes, with None for -1."""
        names = np.append(self.names.astype(object), np.array(None)) if (codes < 0).any() else self.names
        return names.take(codes)


def as_groups(variable: Variable, unassigned: Any = None) -> Groups:
    """Missing values, and the value `unassigned`, are in no group. Names are in their declared order, or sorted."""
    assigned = ~variable.missing
    if unassigned is not None:
        _check_unassigned(unassigned, variable.values[assigned])
        assigned[assigned] = variable.values[assigned] != unassigned
    values = variable.values[assigned]
    codes = np.full(len(assigned), -1)
    if values.dtype.kind != "O" and variable.categories is None:
        names, codes[assigned] = np.unique(values, return_inverse=True)
        return Groups(codes, names)
    found = set(values.tolist())
    declared = [name for name in variable.categories or () if name in found]
    ordered = declared if len(declared) == len(found) else sorted(found, key=str)
    position = {name: code for code, name in enumerate(ordered)}
    codes[assigned] = [position[value] for value in values.tolist()]
    return Groups(codes, np.fromiter(ordered, dtype=values.dtype, count=len(ordered)))


def _check_unassigned(unassigned: Any, names: NDArray[Any]) -> None:
    if np.ndim(unassigned) or isinstance(unassigned, set | frozenset):
        raise ValueError(f"unassigned must be the one value that means no cluster, not {unassigned!r}.")
    if len(names) and all(isinstance(name, str) != isinstance(unassigned, str) for name in names):
        raise ValueError(
            f"unassigned={unassigned!r} can match no cluster, since they have names like {name_one(names, 0)}."
        )


def group_sums(
    values: NDArray[Any], codes: NDArray[Any], count: int, weights: NDArray[Any] | None = None
) -> FloatArray:
    """The sum of the rows in each of `count` groups."""
    from scipy.sparse import csc_array, issparse

    member = codes >= 0
    starts = np.concatenate([[0], np.cumsum(member)])
    factors = np.ones(starts[-1]) if weights is None else weights[member].astype(float)
    sums = csc_array((factors, codes[member], starts), shape=(count, len(codes))) @ values
    return np.asarray(sums.toarray() if issparse(sums) else sums)


def common_subclusters(codes: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """Each observation's subcluster, within which no row of `codes` differs, and the codes of the subclusters."""
    subclusters = np.zeros(codes.shape[1], dtype=np.intp)
    for own in codes:
        _, first, subclusters = np.unique(
            subclusters * (len(own) + 1) + own + 1, return_index=True, return_inverse=True
        )
    return subclusters, codes[:, first]


def squares_within(values: FloatArray, codes: NDArray[Any]) -> float:
    """The sum of the squared distances to the centres of the clusters."""
    return _weighted_squares(values, codes, np.ones(len(codes)))[0]


def squares_within_each(values: FloatArray, codes: NDArray[Any]) -> FloatArray:
    """`squares_within` for each row of codes, from one pass over the table."""
    subclusters, clusters = common_subclusters(codes)
    within, means = _weighted_squares(values, subclusters, np.ones(len(subclusters)))
    sizes = np.bincount(subclusters)
    return np.array([within + _weighted_squares(means, own, sizes)[0] for own in clusters])


def _weighted_squares(values: FloatArray, codes: NDArray[Any], weights: NDArray[Any]) -> tuple[float, FloatArray]:
    totals = np.bincount(codes, weights)
    means = group_sums(values, codes, len(totals), weights) / totals[:, None]
    residuals = means[codes]
    residuals -= values
    return float(np.einsum("ij,ij->i", residuals, residuals) @ weights), means


def number_branches(tree: Tree, nodes: Iterable[int]) -> Any:
    """Each observation's largest branch among `nodes`, numbered from 1 from the left, or 0."""
    begins, sizes = tree.nodes.begins(), tree.nodes.sizes()
    clusters, end, number = np.zeros(len(tree), dtype=np.int64), 0, 0
    for node in sorted(nodes, key=lambda node: (begins[node], -node)):
        if begins[node] >= end:
            end, number = begins[node] + sizes[node], number + 1
            clusters[tree.order[begins[node] : end]] = number
    return per_observation(clusters, tree.labels, "cluster")


def cross_table(first: NDArray[Any], second: NDArray[Any], shape: tuple[int, int]) -> NDArray[np.intp]:
    """How many observations have each pair of codes."""
    both = (first >= 0) & (second >= 0)
    return np.bincount(first[both] * shape[1] + second[both], minlength=shape[0] * shape[1]).reshape(shape)
