"""What the plotting functions return, and how it is saved."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from fasthclust._tree import Tree
from fasthclust.plot._model.board import Board
from fasthclust.plot._model.scene import Scene
from fasthclust.plot._page import Page, make_page
from fasthclust.plot._print.saving import save_figure


def save(figure: Any, path: Any, **options: Any) -> None:
    """Write a figure at its own size. In PDF and SVG its text stays editable. No matplotlib setting is changed.

    Parameters
    ----------
    figure : Figure, Axes or a result of this module
    path : str, Path or file
        Its ending chooses the format. For a result of `heatmap`, `heatmaps` or `dendrogram`, ".html" writes the
        interactive page.
    **options
        Arguments of matplotlib's ``savefig``. The default `dpi` is 300.
    """
    kind = options.get("format") or (Path(path).suffix[1:] if isinstance(path, str | os.PathLike) else "")
    if kind.lower() not in ("html", "htm"):
        save_figure(figure.figure.figure, path, **options)
        return
    if not hasattr(figure, "interactive"):
        raise ValueError(
            "Only the result of heatmap or heatmaps, or of dendrogram without ax=, has an interactive page."
        )
    if idle := options.keys() - {"format"}:
        raise ValueError(f"{min(idle)} does not apply to an interactive page.")
    content = figure.interactive().html.encode()
    Path(path).write_bytes(content) if isinstance(path, str | os.PathLike) else path.write(content)


class _Saved:
    def save(self, path: Any, **options: Any) -> None:
        """Write the figure, as `fasthclust.plot.save` does."""
        save(self, path, **options)


class _Explored(_Saved):
    _content: tuple[Board | Scene, str | None, bool]  # the model, the title, and whether there are legends

    def interactive(self) -> Page:
        """The interactive page. A notebook shows it, and its `html` is the text of the file."""
        return make_page(*self._content)


class Dendrogram(Axes, _Explored):
    """The matplotlib Axes of a dendrogram, which also have `save` and `interactive`, as a `Heatmap` does."""


@dataclass(frozen=True, eq=False)
class Heatmap(_Explored):
    """A drawn heatmap. ``save(path)`` writes it, as `save` does, and ``interactive()`` gives its page to a notebook.

    Attributes
    ----------
    figure : Figure
    axes : dict of Axes
        "heatmap", and where they are drawn "row_tree", "row_titles", "row_annotations[name]", "row_bars[name]",
        "row_boxes[name]", "row_axes[name]" and their "col_" twins.
    row_tree, col_tree : Tree or None
        The tree of the whole axis.
    row_trees, col_trees : dict of Tree
        For an axis that is clustered within slices, the tree of each slice with more than one member, by its title.
    row_order, col_order : ndarray
        The input's positions, from top to bottom and from left to right.
    row_clusters, col_clusters : Series, ndarray or None
        In input order, each entry's number in the cut, or else its slice, or else the cluster that was given for it.
    row_positions, col_positions : Series or ndarray
        In input order, the coordinate of each entry in the axes. A cell is 1 wide.
    data : DataFrame or ndarray
        The values as they are shown: scaled and reordered. It is a pandas frame if the input was one.
    """

    figure: Figure
    axes: dict[str, Axes] = field(repr=False)
    row_tree: Tree | None
    col_tree: Tree | None
    row_order: NDArray[np.intp] = field(repr=False)
    col_order: NDArray[np.intp] = field(repr=False)
    data: Any = field(repr=False)
    row_trees: dict[str, Tree] = field(repr=False)
    col_trees: dict[str, Tree] = field(repr=False)
    row_clusters: Any = field(repr=False)
    col_clusters: Any = field(repr=False)
    row_positions: Any = field(repr=False)
    col_positions: Any = field(repr=False)
    _content: tuple[Board, str | None, bool] = field(repr=False)


class Heatmaps(Mapping[Any, Heatmap], _Explored):
    """The `Heatmap` of each table, by its name. `figure`, `save` and `interactive` are those of all together."""

    def __init__(self, parts: dict[Any, Heatmap]) -> None:
        first = next(iter(parts.values()))
        self._parts, self.figure, self._content = parts, first.figure, first._content

    def __getitem__(self, name: Any) -> Heatmap:
        return self._parts[name]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)


@dataclass(frozen=True, eq=False)
class Tanglegram(_Saved):
    """A drawn tanglegram. ``save(path)`` writes it, as `save` does.

    Attributes
    ----------
    figure : Figure
    axes : dict of Axes
        "left", "links" and "right".
    left, right : Tree
        The trees in the leaf orders that are shown.
    entanglement : float
    """

    figure: Figure
    axes: dict[str, Axes] = field(repr=False)
    left: Tree
    right: Tree
    entanglement: float
