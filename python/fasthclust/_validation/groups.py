"""Clusters, however they are named, as codes."""

from __future__ import annotations

import operator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fasthclust._input import FloatArray, Variable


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


def group_sums(values: NDArray[Any], codes: NDArray[Any], count: int) -> FloatArray:
    """The sum of the rows in each of `count` groups."""
    from scipy.sparse import csc_array

    member = codes >= 0
    starts = np.concatenate([[0], np.cumsum(member)])
    return np.asarray(csc_array((np.ones(starts[-1]), codes[member], starts), shape=(count, len(codes))) @ values)


def cross_table(first: NDArray[Any], second: NDArray[Any], shape: tuple[int, int]) -> NDArray[np.intp]:
    """How many observations have each pair of codes."""
    both = (first >= 0) & (second >= 0)
    return np.bincount(first[both] * shape[1] + second[both], minlength=shape[0] * shape[1]).reshape(shape)


def whole_number(value: Any, name: str, least: int) -> int:
    """Checks an argument that counts something."""
    if not hasattr(value, "__index__") or np.ndim(value) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return operator.index(value)
