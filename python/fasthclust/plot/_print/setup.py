"""The arguments that say where a figure goes and how large its parts are, checked before any work is done."""

from __future__ import annotations

from numbers import Real
from typing import Any, Literal, NamedTuple, TypeAlias

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.font_manager import FontProperties

from fasthclust.plot._model.lengths import inches, width_and_height
from fasthclust.plot._print.placement import SIDES, Side

Length: TypeAlias = float | str
Size: TypeAlias = tuple[Length | None, Length | None] | None
FigureSize: TypeAlias = tuple[Length, Length] | None
LegendPlace: TypeAlias = bool | Side

_LARGEST_FIGURE = 60  # inches; a larger number was probably meant as millimetres
_NARROW = 5.0


class Fonts(NamedTuple):
    """Sizes in points. Leaf labels are `label` where there is room, and a figure that grows makes room for `small`.

    If the sizes are `fixed`, no text shrinks.
    """

    title: float = 11.0
    text: float = 8.0
    note: float = 7.0
    legend: float = 7.0
    legend_title: float = 8.0
    label: float = 8.0
    small: float = 6.0
    fixed: bool = False

    @property
    def unit(self) -> float:
        """The factor for lengths that go with the text, such as the thickness of a strip."""
        return self.note / 7


class Setup(NamedTuple):
    """`legend` is None to leave the side to the layout. `size` is that of the main part, in inches."""

    fonts: Fonts
    legend: Side | Literal[False] | None
    size: tuple[float | None, float | None]
    figure_size: tuple[float, float] | None
    ax: Axes | None
    figure: Figure | SubFigure | None


def read_setup(
    size: Size = None,
    figure_size: FigureSize = None,
    font_size: float | None = None,
    legend: LegendPlace = True,
    ax: Axes | None = None,
    figure: Figure | SubFigure | None = None,
) -> Setup:
    sizing = {"size": size, "figure_size": figure_size, "ax": ax, "figure": figure}
    if len(given := [name for name, value in sizing.items() if value is not None]) > 1:
        raise ValueError(f"Give either {given[0]} or {given[1]}: each of them settles the size.")
    if ax is not None and not (isinstance(ax, Axes) and ax.name == "rectilinear"):
        advice = " Pass it as figure=." * isinstance(ax, Figure | SubFigure)
        raise TypeError(f"ax must be one ordinary matplotlib Axes, not {type(ax).__name__}.{advice}")
    if figure is not None and not isinstance(figure, Figure | SubFigure):
        raise TypeError(f"figure must be a matplotlib Figure or SubFigure, not {type(figure).__name__}.")
    if legend not in (True, False, *SIDES):
        raise ValueError(f'legend must be True, False, "right", "bottom", "left" or "top", not {legend!r}.')
    main: Any = (None, None)
    if size is not None:
        main = tuple(None if each is None else inches(each, "size") for each in width_and_height(size, "size"))
    whole: Any = None
    if figure_size is not None:
        lengths = width_and_height(figure_size, "figure_size")
        whole = tuple(inches(each, "figure_size", longest=_LARGEST_FIGURE) for each in lengths)
    width = whole[0] if whole else figure.bbox.width / figure.dpi if figure else _NARROW
    side = legend if isinstance(legend, str) else None if legend else False
    return Setup(_fonts(font_size, width < _NARROW), side, main, whole, ax, figure)


def _fonts(font_size: float | None, is_narrow: bool) -> Fonts:
    """`font_size` comes first, then those of matplotlib's settings that the user has changed, then our own sizes."""
    if font_size is not None:
        if not isinstance(font_size, Real) or isinstance(font_size, bool) or not 1 <= font_size <= 72:
            raise ValueError(f"font_size must be a number of points from 1 to 72, not {font_size!r}.")
        return _all_at(font_size)._replace(fixed=True)
    fonts = Fonts(8, 7, 6, 6, 6.5, 6.5, 5) if is_narrow else Fonts()
    if (size := _changed("font.size")) is not None:
        fonts = _all_at(size)
    label = _changed("ytick.labelsize") or _changed("xtick.labelsize")
    changed: dict[str, Any] = {
        "title": _changed("axes.titlesize"),
        "text": _changed("axes.labelsize"),
        "legend": _changed("legend.fontsize"),
        "legend_title": _changed("legend.title_fontsize"),
        **dict.fromkeys(("note", "label", "small"), label),
    }
    return fonts._replace(**{role: size for role, size in changed.items() if size is not None})


def _all_at(size: float) -> Fonts:
    return Fonts(1.2 * size, size, size, size, size, size, size)


def _changed(setting: Any) -> float | None:
    value = matplotlib.rcParams[setting]
    return None if value == matplotlib.rcParamsDefault[setting] else FontProperties(size=value).get_size_in_points()
