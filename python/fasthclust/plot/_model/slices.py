"""The slices of a heatmap's axis: who is in which, and their trees as one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fasthclust._input import Variable
from fasthclust._input.numbering import number_kind
from fasthclust._tree import Tree
from fasthclust.plot._model.colors import color_categories

_MOST_MEASURED = 20


class Slices(NamedTuple):
    """Observation i is in slice `codes[i]`, whose `titles` have a part for each variable. `values` name the same."""

    codes: NDArray[np.intp]
    titles: list[tuple[str, ...]]
    values: NDArray[Any]

    def members(self, order: NDArray[np.intp]) -> list[NDArray[np.intp]]:
        """The observations of each slice, as they follow each other in `order`."""
        return np.split(order[np.argsort(self.codes[order], kind="stable")], np.bincount(self.codes).cumsum()[:-1])

    def as_met_in(self, order: NDArray[np.intp]) -> Slices:
        """The slices, numbered by their first member in `order`."""
        met = np.argsort(np.unique(self.codes[order], return_index=True)[1])
        return self._replace(codes=np.argsort(met)[self.codes], titles=[self.titles[code] for code in met])


def slices_by(variables: list[Variable], what: str) -> Slices:
    """A slice for each combination of categories that occurs, in the order of the categories."""
    if not variables:
        raise ValueError(f"{what} holds no variable.")
    columns, names = [], []
    for variable in variables:
        present = variable.values[~variable.missing]
        is_measured = present.dtype.kind in "iuf" and not variable.categories and number_kind(present) == "measurements"
        if is_measured and (distinct := len(np.unique(present))) > _MOST_MEASURED:
            raise ValueError(f"{what} takes categories, and has {distinct:,} different numbers. Bin them first.")
        coloring = color_categories(variable)
        columns.append(np.unique(coloring.codes, return_inverse=True)[1])
        names.append(coloring.key.names)  # type: ignore[union-attr]
    combinations, codes = np.unique(np.transpose(columns), axis=0, return_inverse=True)
    titles = [tuple(known[code] for known, code in zip(names, row, strict=True)) for row in combinations.tolist()]
    codes = codes.ravel()
    if len(variables) == 1:
        return Slices(codes, titles, variables[0].values)
    return Slices(codes, titles, np.array([", ".join(title) for title in titles], dtype=object)[codes])


def joined(trees: Sequence[Tree | None], members: Sequence[NDArray[np.intp]]) -> Tree:
    """One tree over all slices, whose leaf j in slice i is `members[i][j]`. A slice of one has no tree.

    The last merges only hold the slices together from left to right, and mean nothing. The others are sorted by
    height as far as each tree's own order allows, so that the top of the whole is the top of each.
    """
    count = sum(map(len, members))
    parts = [np.empty((0, 4)) if tree is None else np.asarray(tree) for tree in trees]
    ranks = np.argsort(np.argsort(np.concatenate([np.maximum.accumulate(Z[:, 2]) for Z in parts]), kind="stable"))
    merges, roots = np.empty((count - 1, 4)), []
    for Z, leaves, rows in zip(parts, members, np.split(ranks, np.cumsum([len(Z) for Z in parts])[:-1]), strict=True):
        ids = np.r_[leaves, count + rows]
        merges[rows] = np.c_[ids[Z[:, :2].astype(np.intp)], Z[:, 2:]]
        roots.append(ids[-1])
    sizes, highest = np.cumsum([len(leaves) for leaves in members]), merges[: len(ranks), 2].max()
    for step, row in enumerate(range(len(ranks), count - 1)):
        merges[row] = count + row - 1 if step else roots[0], roots[step + 1], highest, sizes[step + 1]
    return Tree(merges)
