"""What a dendrogram shows, before it is laid out along a line or a circle."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from fasthclust._input import FloatArray, join_variable
from fasthclust._tree import Tree
from fasthclust.plot._model.colors import Coloring, Key, distinct_keys, distinct_strips
from fasthclust.plot._model.cuts import Cut, branch_keys
from fasthclust.plot._model.geometry import MIXED, Skeleton, Spans, node_codes
from fasthclust.plot._model.names import Names, one_line
from fasthclust.plot._model.palettes import INK, rgb

# More labels than this are too small for their colours to be told apart at a glance.
_MOST_WITHOUT_STRIP = 60


class Scene(NamedTuple):
    """Colourings run over the leaves from left to right, and so do `names`."""

    tree: Tree
    shape: Skeleton
    names: Names
    color_by: Coloring | None
    annotations: list[Coloring]
    cut: Cut | None
    node_text: dict[int, str]
    height_label: str | None
    hangs: bool
    orientation: str

    @property
    def is_truncated(self) -> bool:
        return len(self.shape.tips) < len(self.tree)

    @property
    def clusters(self) -> Coloring | None:
        return None if self.cut is None else self.cut.clusters

    @property
    def cut_height(self) -> float | None:
        """The height of the cut line, if it passes through the drawing."""
        height = None if self.cut is None else self.cut.height
        return height if height is not None and self.shape.floor <= height <= self.shape.ceiling else None

    @property
    def label_colors(self) -> FloatArray | None:
        if self.color_by is None:
            return None
        codes = node_codes(self.tree, self.color_by.codes)[self.shape.tips]
        return np.concatenate([rgb(INK), self.color_by.table])[codes - MIXED]

    @property
    def keys(self) -> list[Key]:
        colorings = [coloring for coloring in (self.color_by, *self.annotations) if coloring is not None]
        return distinct_keys([coloring.key for coloring in colorings] + branch_keys(self.cut))

    @property
    def tip_names(self) -> Names:
        """A tip that stands for a cluster is named by its size, and is chosen if one of its leaves is."""
        sizes = self.shape.size[self.shape.tips]
        begins = np.cumsum(sizes) - sizes
        tips = zip(begins.tolist(), sizes.tolist(), strict=True)
        names = [self.names.names[begin] if size == 1 else f"n = {size:,}" for begin, size in tips]
        chosen = None if self.names.chosen is None else np.logical_or.reduceat(self.names.chosen, begins)
        return self.names._replace(names=names, chosen=chosen)

    @property
    def leaf_spans(self) -> Spans:
        """The leaves of a truncated tree's tip share the width of that tip."""
        sizes = self.shape.size[self.shape.tips]
        tip = np.repeat(np.arange(len(sizes)), sizes)
        rank = np.arange(len(tip)) - (np.cumsum(sizes) - sizes)[tip]
        width = 1.0 if len(sizes) == len(tip) else 0.86
        return Spans(*(tip + width * ((rank + end) / sizes[tip] - 0.5) for end in (0, 1)))

    def strips(self, labels_show_colors: bool) -> list[Coloring]:
        """`color_by` gets a strip if labels cannot show it. Within a truncated tree's tip, the values are sorted."""
        tips = np.repeat(np.arange(len(self.shape.tips)), self.shape.size[self.shape.tips])
        colorings = self.annotations
        if self.color_by is not None and not (
            labels_show_colors and len(self.shape.tips) == len(tips) <= _MOST_WITHOUT_STRIP
        ):
            colorings = [self.color_by, *colorings]
        return distinct_strips(coloring.take(np.lexsort((coloring.codes, tips))) for coloring in colorings)


def read_node_text(node_text: Any, leaves: int) -> dict[int, str]:
    """The text of each node that has one, by SciPy's id."""
    if node_text is None:
        return {}
    if isinstance(node_text, Mapping):
        if wrong := [row for row in node_text if row not in range(leaves - 1)]:
            raise ValueError(f"The keys of node_text are merges, from 0 to {leaves - 2}, and {wrong[0]!r} is not one.")
        node_text = [node_text.get(row) for row in range(leaves - 1)]
    if not hasattr(node_text, "__len__") or len(node_text) != leaves - 1:
        raise ValueError(f"node_text must be a dict, or have one entry for each of the {leaves - 1:,} merges.")
    entries = join_variable(list(node_text), None, leaves - 1, "node_text")
    values = entries.values.tolist()
    return {
        leaves + row: f"{values[row]:.4g}" if isinstance(values[row], float) else one_line(values[row])
        for row in np.flatnonzero(~entries.missing).tolist()
        if values[row] != ""
    }
