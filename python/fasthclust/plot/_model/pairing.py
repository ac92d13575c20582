"""What a tanglegram shows of its two trees."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fasthclust._input import FloatArray
from fasthclust._tree import Tree, shared_clades
from fasthclust.plot._model.colors import Coloring, Swatches
from fasthclust.plot._model.cuts import Cut
from fasthclust.plot._model.names import Names
from fasthclust.plot._model.palettes import INK, rgb


class Half(NamedTuple):
    """One tree. Its colours and names run from top to bottom."""

    tree: Tree
    heading: str
    cut: Cut
    names: Names
    color_by: Coloring | None


def shared_subtrees(left: Tree, right: Tree, colors: FloatArray) -> Coloring:
    """Numbers the largest subtrees that both trees have, down the left one's leaves. Other leaves get 0.

    The `colors` repeat, since they need only tell neighbours apart.
    """
    clades = shared_clades(left, right)
    nodes = clades.first[clades.identical]
    begins, sizes = left.nodes.begins()[nodes], left.nodes.sizes()[nodes]
    codes, count = np.zeros(len(left), dtype=np.intp), 0
    for index in np.lexsort((-sizes, begins)).tolist():
        if codes[begins[index]] == 0:
            count += 1
            codes[begins[index] : begins[index] + sizes[index]] = count
    return Coloring(codes, np.concatenate([rgb(INK), np.resize(colors, (count, 3))]), Swatches("", (), ()))


def recolored(clusters: Coloring, model: Coloring, ends: NDArray[np.intp]) -> Coloring:
    """Gives each cluster the colour of the cluster of `model` that it overlaps, as far as that is one to one."""
    from scipy.optimize import linear_sum_assignment

    table = max(clusters.table, model.table, key=len)
    overlaps = np.zeros((len(table) - 1, len(table) - 1))
    np.add.at(overlaps, (clusters.codes[ends], model.codes), 1)
    return clusters._replace(codes=linear_sum_assignment(overlaps, maximize=True)[1][clusters.codes], table=table)
