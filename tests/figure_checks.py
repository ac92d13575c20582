"""Reads drawn figures back as values."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.legend import Legend
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D
from scipy.cluster.hierarchy import linkage

import fasthclust as fh


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def chain(n, labels=None):
    rows = np.arange(n - 1)
    return fh.Tree(np.c_[rows + 1, np.r_[0, n + rows[:-1]], rows + 1.0, rows + 2], labels)


def random_tree(n, labels=None, seed=0):
    """Pairs up neighbours level by level, so that even a large one is quick to make."""
    rng = np.random.default_rng(seed)
    if n <= 500:
        return fh.Tree(linkage(rng.normal(size=(n, 4)), "average"), labels)
    queue, sizes, rows = rng.permutation(n).tolist(), [1] * n, []
    for row in range(n - 1):
        left, right = queue[2 * row : 2 * row + 2]
        queue.append(n + row)
        sizes.append(sizes[left] + sizes[right])
        rows.append([left, right, row + 1, sizes[-1]])
    return fh.Tree(rows, labels)


def written(figure):
    figure.draw_without_rendering()
    return [text for text in figure.findobj(Text) if text.get_visible() and text.get_text().strip()]


def _outline(text):
    angle = text.get_rotation()
    if angle % 90 == 0:
        return text.get_window_extent().corners()[[0, 1, 3, 2]]
    text.set_rotation(0)
    corners = text.get_window_extent().corners()[[0, 1, 3, 2]]
    text.set_rotation(angle)
    return Affine2D().rotate_deg_around(*text.get_transform().transform(text.get_position()), angle).transform(corners)


def text_faults(figure):
    """The texts that are cut off by the edge of the figure, and the pairs that overlap."""
    texts = written(figure)
    outlines = np.array([_outline(text) for text in texts])
    # Half a pixel is rounding.
    outlines -= 0.5 * np.sign(outlines - outlines.mean(axis=1, keepdims=True))
    low, high = outlines.min(axis=1), outlines.max(axis=1)
    faults = [texts[i].get_text() for i in np.flatnonzero(((low < 0) | (high > figure.bbox.size)).any(axis=1))]
    near = np.triu(((low[:, None] < high) & (high[:, None] > low)).all(axis=2), 1)
    paths = [Path([*outline, outline[0]], closed=True) for outline in outlines]
    pairs = [(i, j) for i, j in np.argwhere(near) if paths[i].intersects_path(paths[j])]
    return faults + [(texts[i].get_text(), texts[j].get_text()) for i, j in pairs]


def legends(ax):
    """For each legend's title, the colour of each entry."""
    return {
        legend.get_title().get_text(): {
            text.get_text(): to_hex(handle.get_color() if hasattr(handle, "get_color") else handle.get_facecolor())
            for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=True)
        }
        for legend in ax.findobj(Legend)
    }


def branches(ax):
    """The colour of each segment of the tree, by its (x0, y0, x1, y1)."""
    (lines,) = [collection for collection in ax.collections if collection.get_gid() == "branches"]
    return {
        tuple(segment[:4].tolist()): to_hex(color)
        for path, color in zip(lines.get_paths(), lines.get_colors(), strict=True)
        for segment in path.vertices.reshape(-1, 6)
    }


def pixels(ax):
    """The rendered RGB values inside some axes, from the top."""
    figure = ax.figure
    figure.canvas.draw()
    left, bottom, right, top = np.rint(ax.bbox.extents).astype(int)
    return np.asarray(figure.canvas.buffer_rgba())[::-1][bottom:top, left:right, :3][::-1]


def color_at(ax, x, y):
    image = pixels(ax)
    across, up = ax.transLimits.transform((x, y))
    return to_hex(image[int((1 - up) * len(image)), int(across * image.shape[1])] / 255)
