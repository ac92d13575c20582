"""What a dendrogram shows, before it is laid out along a line or a circle."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fasthclust._input import FloatArray
from fasthclust._tree import Tree
from fasthclust.plot._model.colors import Coloring
from fasthclust.plot._model.cuts import Cut
from fasthclust.plot._model.geometry import MIXED, Skeleton, node_codes
from fasthclust.plot._model.palettes import INK, rgb
from fasthclust.plot._print.cells import Spans
from fasthclust.plot._print.labels import LeafLabels
from fasthclust.plot._print.node_text import NODE_SIZE
from fasthclust.plot._print.strips import Strip, distinct_strips
from fasthclust.plot._print.text import widest

# More labels than this are too small for their colours to be told apart at a glance.
_MOST_WITHOUT_STRIP = 60


class Scene(NamedTuple):
    """Colourings run over the leaves from left to right, and labels over the tips."""

    tree: Tree
    shape: Skeleton
    labels: LeafLabels
    color_by: Coloring | None
    annotations: list[Coloring]
    cut: Cut | None
    node_text: dict[int, str]
    height_label: str | None
    hangs: bool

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
    def node_text_width(self) -> float:
        return widest(sorted(self.node_text.values(), key=len)[-5:], NODE_SIZE)

    @property
    def leaf_spans(self) -> Spans:
        """The leaves of a truncated tree's tip share the width of that tip."""
        sizes = self.shape.size[self.shape.tips]
        tip = np.repeat(np.arange(len(sizes)), sizes)
        rank = np.arange(len(tip)) - (np.cumsum(sizes) - sizes)[tip]
        width = 1.0 if len(sizes) == len(tip) else 0.86
        return Spans(*(tip + width * ((rank + end) / sizes[tip] - 0.5) for end in (0, 1)))

    def strips(self, labels_show_colors: bool) -> list[Strip]:
        """`color_by` gets a strip if labels cannot show it. Within a truncated tree's tip, the values are sorted."""
        tips = np.repeat(np.arange(len(self.shape.tips)), self.shape.size[self.shape.tips])
        colorings = self.annotations
        if self.color_by is not None and not (
            labels_show_colors and len(self.shape.tips) == len(tips) <= _MOST_WITHOUT_STRIP
        ):
            colorings = [self.color_by, *colorings]
        return distinct_strips(coloring.take(np.lexsort((coloring.codes, tips))) for coloring in colorings)
