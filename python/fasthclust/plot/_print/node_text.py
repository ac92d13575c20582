"""Text on the forks of a tree."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes

from fasthclust.plot._model.geometry import Skeleton
from fasthclust.plot._print.branches import Projection
from fasthclust.plot._print.placement import OUTWARD, SIDES, Side
from fasthclust.plot._print.text import LITERAL, first_free, line_height, text_widths, widest

_GAP = 0.02
_MOST_TRIED = 1000
_CORNERS = np.array([(1, 1), (-1, 1), (1, -1), (-1, -1)])


def node_text_width(texts: dict[int, str], size: float) -> float:
    return widest(sorted(texts.values(), key=len)[-5:], size)


def draw_node_text(
    ax: Axes, texts: dict[int, str], shape: Skeleton, project: Projection, root: Side, room: float, size: float
) -> None:
    """Writes on the largest clusters first, and leaves out a text for which no corner of its fork is free.

    Corners towards the `root` come first, and on that side text may cross the edge of the axes by `room` inches.
    """
    nodes = [node for node in texts if node >= shape.forks[0]]
    nodes = sorted(nodes, key=lambda node: -shape.size[node])[:_MOST_TRIED]
    if not nodes:
        return
    corners = _CORNERS[np.argsort(-_CORNERS @ OUTWARD[root], kind="stable")]
    points = project(shape.position[nodes], shape.height[nodes])
    anchors = ax.transData.transform(points)[:, None] / ax.figure.dpi + _GAP * corners
    extents = np.c_[text_widths([texts[node] for node in nodes], size), np.full(len(nodes), line_height(size))]
    far = anchors + extents[:, None] * corners
    boxes = np.concatenate([np.minimum(anchors, far), np.maximum(anchors, far)], axis=2)
    outward, bounds = np.array([-1, -1, 1, 1]), [room * (side == root) for side in SIDES]
    boxes[((boxes - np.divide(ax.bbox.extents, ax.figure.dpi)) * outward > bounds).any(axis=2)] = np.nan
    taken = np.array([text.get_window_extent().extents for text in (*ax.texts, *ax.get_yticklabels())]).reshape(-1, 4)
    for node, point, corner in zip(nodes, points, first_free(boxes, taken / ax.figure.dpi), strict=True):
        if corner is not None:
            x, y = corners[corner]
            ax.annotate(
                texts[node],
                point,
                (72 * _GAP * x, 72 * _GAP * y),
                textcoords="offset points",
                ha="left" if x > 0 else "right",
                va="bottom" if y > 0 else "top",
                size=size,
                color="#a50f15",
                bbox={"boxstyle": "square,pad=0", "facecolor": "white", "alpha": 0.8, "linewidth": 0},
                annotation_clip=False,
                gid="node",
                **LITERAL,
            )
