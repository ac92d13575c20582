"""From a variable to a colour for each observation, and the key that explains the colours."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import matplotlib
import numpy as np
from matplotlib.colors import Colormap, Normalize, to_hex
from matplotlib.dates import date2num, num2date
from numpy.typing import NDArray

from fasthclust._input import FloatArray, Labels, Variable, join_variables, name_some
from fasthclust._input.kinds import is_frame
from fasthclust._input.numbering import number_kind
from fasthclust.plot._model import palettes as defaults
from fasthclust.plot._model.names import one_line
from fasthclust.plot._model.palettes import MISSING, UNASSIGNED, rgb
from fasthclust.plot._model.ticks import round_ticks

Palette: TypeAlias = Mapping[Any, Any] | Sequence[Any] | str | Colormap | None
Palettes: TypeAlias = Mapping[Any, Palette] | None

_MOST_QUALITATIVE_COLORS = 20
_MOST_LISTED = 40


class Swatches(NamedTuple):
    """The key to a categorical variable. With `lines`, it explains branches."""

    title: str
    names: tuple[str, ...]
    colors: tuple[str, ...]
    lines: bool = False

    def abridged(self) -> Swatches:
        """The first entries and a count of the rest, if there are more than a legend can list."""
        if len(self.names) <= _MOST_LISTED:
            return self
        kept = _MOST_LISTED // 2 - 1
        names = (*self.names[:kept], f"and {len(self.names) - kept:,} more")
        return self._replace(names=names, colors=(*self.colors[:kept], "#ffffff00"))


class Scale(NamedTuple):
    """The key to a continuous variable. `extend` names the ends that some values lie beyond."""

    title: str
    cmap: Colormap
    norm: Normalize
    extend: str = "neither"
    dates: bool = False

    def ticks(self, most: int) -> tuple[FloatArray, list[str]]:
        """About `most` values to mark, and their texts."""
        low, high = np.array([self.norm.vmin, self.norm.vmax], dtype=float)
        if not self.dates:
            return round_ticks(low, high, most)
        ticks = np.linspace(low, high, 3 if most > 4 else 2)
        pattern = "%Y-%m-%d" if high - low > 2 else "%Y-%m-%d %H:%M"
        return ticks, [num2date(tick).strftime(pattern) for tick in ticks]  # type: ignore[no-untyped-call]


Key: TypeAlias = Swatches | Scale


class Coloring(NamedTuple):
    """Observation i has the colour `table[codes[i]]`. Codes rise with the variable, and missing values come last.

    `defaults` lists the code and the name of each category whose colour the caller did not choose, and has one entry
    for such a scale. A scale also keeps its `variable`, since codes only give the shade.
    """

    codes: NDArray[np.intp]
    table: FloatArray
    key: Key
    defaults: tuple[tuple[int, Any], ...] = ()
    variable: Variable | None = None

    @property
    def colors(self) -> FloatArray:
        return self.table[self.codes]

    def take(self, positions: NDArray[Any]) -> Coloring:
        variable = self.variable
        if variable is not None:
            variable = variable._replace(values=variable.values[positions], missing=variable.missing[positions])
        return self._replace(codes=self.codes[positions], variable=variable)

    def texts(self) -> tuple[list[str], NDArray[np.intp]]:
        """The distinct values as text, and which of them each observation has."""
        if self.variable is None:
            return list(self.key.names), np.unique(self.codes, return_inverse=True)[1]  # type: ignore[union-attr]
        values, codes = np.unique(self.variable.values, return_inverse=True)
        texts = [f"{value:.6g}" if isinstance(value, float) else str(value) for value in _plain(values).tolist()]
        return [*texts, "missing"], np.where(self.variable.missing, len(texts), codes)


def color_variables(metadata: Any, labels: Labels, count: int, what: str, palettes: Palettes = None) -> list[Coloring]:
    """A colouring for each variable of `metadata`, which may be None, joined to the observations."""
    if palettes is not None and not isinstance(palettes, Mapping):
        raise TypeError("palettes must be a dict from a variable's name to its palette.")
    if metadata is None:
        return []
    return [
        color_values(each, (palettes or {}).get(each.name)) for each in read_variables(metadata, labels, count, what)
    ]


def color_variable(
    metadata: Any, labels: Labels, count: int, what: str, palette: Palette = None, palettes: Palettes = None
) -> Coloring:
    """The colouring of one variable. Without a `palette`, its name is looked up in `palettes`."""
    variable = one_variable(metadata, labels, count, what)
    return color_values(variable, (palettes or {}).get(variable.name) if palette is None else palette)


def color_clusters(
    clusters: Any,
    labels: Labels,
    count: int,
    what: str,
    palette: Palette = None,
    palettes: Palettes = None,
    beside: Sequence[Coloring] = (),
) -> Coloring:
    """The colouring of clusters, given by number or by name. Missing values are grey, as is -1, or else 0.

    Clusters that are named after the categories of a variable drawn `beside` them take its colours.
    """
    variable = one_variable(clusters, labels, count, what)
    palette = (palettes or {}).get(variable.name) if palette is None else palette
    if palette is None:
        palette = _borrowed_palette(variable, beside)
    numbers = np.array([value if _is_whole(value) else 1 for value in variable.values.tolist()])
    if (numbers < 0).any():
        # As in scikit-learn, where -1 is noise and 0 is the first cluster.
        absent, name = numbers < 0, "unassigned"
        variable = variable._replace(
            categories=sorted(set(variable.values[~variable.missing].tolist()), key=_natural_order)
        )
    else:
        # 0 is no cluster after cutree, and the first after k-means. Its own number is a true name for both.
        absent = numbers == 0
        name = ", ".join(["0"] * int(absent.any()) + ["unassigned"] * int(variable.missing.any()))
    title = "cluster" if variable.name is None else variable.name
    return _color_categories(
        variable._replace(name=title, missing=variable.missing | absent), palette, (name, UNASSIGNED)
    )


def _borrowed_palette(variable: Variable, beside: Sequence[Coloring]) -> Palette:
    names = set(variable.values[~variable.missing].tolist())
    for other in beside:
        if isinstance(other.key, Swatches) and names and names <= set(other.key.names):
            return dict(zip(other.key.names, other.key.colors, strict=True))
    return None


def color_values(variable: Variable, palette: Palette = None) -> Coloring:
    """The colouring of a variable that is already joined."""
    if variable.categories and variable.values.dtype.kind in "mM":
        variable = variable._replace(categories=_plain(np.array(variable.categories, variable.values.dtype)).tolist())
    if variable.values.dtype.kind == "m":
        variable = variable._replace(values=_plain(variable.values))
    if _is_continuous(variable, palette):
        return _color_continuously(variable, palette)
    return _color_categories(variable, palette, ("missing", MISSING))


def color_categories(variable: Variable, palette: Palette = None) -> Coloring:
    """The colouring of a variable that is already joined, with a category for each value even if it is a number."""
    if variable.categories is None and variable.values.dtype.kind in "iufmM":
        variable = variable._replace(categories=np.unique(variable.values[~variable.missing]).tolist())
    return color_values(variable, palette)


def shaded(coloring: Coloring, cmap: Colormap) -> Coloring:
    """A continuous colouring in the shades of `cmap`, of which there are as many as it had."""
    table = np.concatenate([cmap(np.arange(cmap.N))[:, :3], rgb(MISSING)])
    return coloring._replace(table=table, key=coloring.key._replace(cmap=as_colormap(cmap)))  # type: ignore[call-arg]


def distinct_keys(keys: Iterable[Key]) -> list[Key]:
    distinct: list[Key] = []
    for key in keys:
        if not any(_say_the_same(key, other) for other in distinct):
            distinct.append(key)
    return distinct


def distinct_strips(colorings: Iterable[Coloring]) -> list[Coloring]:
    strips: list[Coloring] = []
    for new in colorings:
        if not any(new.key.title == old.key.title and np.array_equal(new.colors, old.colors) for old in strips):
            strips.append(new)
    return strips


def _say_the_same(key: Key, other: Key) -> bool:
    if isinstance(key, Swatches) and isinstance(other, Swatches):
        return key._replace(lines=False) == other._replace(lines=False)
    if isinstance(key, Scale) and isinstance(other, Scale):
        same_range = (key.norm.vmin, key.norm.vmax) == (other.norm.vmin, other.norm.vmax)
        return same_range and key.title == other.title and key.cmap == other.cmap
    return False


def as_colormap(cmap: str | Colormap) -> Colormap:
    return matplotlib.colormaps.get_cmap(cmap).with_extremes(bad=MISSING)


def read_variables(metadata: Any, labels: Labels, count: int, what: str) -> list[Variable]:
    if isinstance(metadata, list | tuple) and metadata and all(_holds_variables(each) for each in metadata):
        return [variable for each in metadata for variable in read_variables(each, labels, count, what)]
    variables = []
    for variable in join_variables(metadata, labels, count, what):
        has_columns = is_frame(metadata) or (isinstance(metadata, Mapping) and variable.name is not None)
        variables.append(_with_all_categories(variable, metadata[variable.name] if has_columns else metadata))
    return variables


def _holds_variables(entry: Any) -> bool:
    """Whether an entry of a list is a variable, or several, rather than one observation's value."""
    return hasattr(entry, "__len__") and not isinstance(entry, str | bytes | tuple)


def one_variable(metadata: Any, labels: Labels, count: int, what: str) -> Variable:
    """A frame will do, because a polars Series has no labels to be joined by."""
    variables = read_variables(metadata, labels, count, what)
    if len(variables) != 1:
        raise ValueError(f"{what} takes one variable, but has {len(variables)}: {[each.name for each in variables]}.")
    return variables[0]


def _with_all_categories(variable: Variable, source: Any) -> Variable:
    """Counts the categories that the join left out, so that a subset of a sample table keeps its colours."""
    if variable.categories is not None or variable.values.dtype.kind != "O":
        return variable
    column = np.asarray(list(source.values()) if isinstance(source, Mapping) else source, dtype=object)
    names = {value for value in column.flat if isinstance(value, str)}
    return variable._replace(categories=sorted(names.union(variable.values[~variable.missing]), key=_natural_order))


def _natural_order(value: Any) -> tuple[Any, ...]:
    """Numbers by value, then text with "B2" before "B10"."""
    if isinstance(value, int | float):
        return 0, value
    parts = re.split(r"(\d+)", str(value).casefold())
    return 1, [int(part) if index % 2 else part for index, part in enumerate(parts)], str(value)


def _is_whole(value: Any) -> bool:
    return isinstance(value, int) or (isinstance(value, float) and value.is_integer())


def _is_continuous(variable: Variable, palette: Palette) -> bool:
    present = variable.values[~variable.missing]
    if variable.categories is not None or present.dtype.kind not in "iufM" or len(np.unique(present)) < 2:
        return False
    if palette is not None:
        return isinstance(palette, str | Colormap) and as_colormap(palette).N > _MOST_QUALITATIVE_COLORS
    return present.dtype.kind == "M" or number_kind(present) != "groups"


def _title(variable: Variable) -> str:
    return "" if variable.name is None else one_line(variable.name)


def _color_continuously(variable: Variable, palette: Palette) -> Coloring:
    dates = variable.values.dtype.kind == "M"
    values = np.asarray(date2num(variable.values) if dates else variable.values, dtype=float)  # type: ignore[no-untyped-call]
    finite = values[np.isfinite(values)]
    norm = Normalize(finite.min(), finite.max()) if len(finite) else Normalize(0, 1)
    cmap = as_colormap(palette if isinstance(palette, str | Colormap) else defaults.ramps(_title(variable))[0])
    shades = np.clip(np.nan_to_num(norm(values).data), 0, 1) * (cmap.N - 1)
    codes = np.where(variable.missing, cmap.N, np.rint(shades)).astype(np.intp)
    key = Scale(_title(variable), cmap, norm, dates=dates)
    return shaded(Coloring(codes, np.empty((0, 3)), key, ((0, key.title),) if palette is None else (), variable), cmap)


def _color_categories(variable: Variable, palette: Palette, absent: tuple[str, str]) -> Coloring:
    """`absent` is the name and the colour of missing values."""
    values = _plain(variable.values[~variable.missing]).tolist()
    levels = variable.categories or sorted(set(values), key=_natural_order)
    code_of = {level: code for code, level in enumerate(levels)}
    codes = np.full(len(variable.values), len(levels), dtype=np.intp)
    codes[~variable.missing] = [code_of[value] for value in values]

    if palette is None or isinstance(palette, Mapping):
        palette = _named_colors(levels, palette)
    table = np.concatenate([_level_colors(levels, palette, _title(variable)), rgb(absent[1])])
    names = [one_line(int(level) if isinstance(level, float) and _is_whole(level) else level) for level in levels]
    names.append(absent[0])
    used = np.unique(codes).tolist()
    key = Swatches(_title(variable), tuple(names[code] for code in used), tuple(to_hex(table[code]) for code in used))
    if palette is not None and not isinstance(palette, Mapping):
        return Coloring(codes, table, key)
    return Coloring(codes, table, key, tuple(each for each in enumerate(levels) if each[1] not in (palette or ())))


def _named_colors(levels: list[Any], palette: Mapping[Any, Any] | None) -> Palette:
    """Categories that are all names of colours, as WGCNA's modules are, get those colours."""
    if not levels or any(defaults.named_color(level) is None for level in levels):
        return palette
    return {level: defaults.named_color(level) for level in levels} | dict(palette or {})


def _plain(values: NDArray[Any]) -> NDArray[Any]:
    """Dates as text, and durations in days."""
    if values.dtype.kind == "M":
        return np.datetime_as_string(values, "auto")
    return values / np.timedelta64(1, "D") if values.dtype.kind == "m" else values


def _level_colors(levels: list[Any], palette: Palette, title: str) -> FloatArray:
    count = len(levels)
    if count == 0:
        return np.empty((0, 3))
    if palette is None or isinstance(palette, Mapping):
        if palette and not any(level in palette for level in levels):
            raise ValueError(
                f"The palette names {name_some(list(palette))}, but {title or 'the variable'} has {name_some(levels)}."
            )
        colors = _default_colors(levels)
        for code, level in enumerate(levels):
            if palette is not None and level in palette:
                colors[code] = rgb(palette[level])[0]
        return colors
    if isinstance(palette, str | Colormap):
        cmap = as_colormap(palette)
        palette = cmap(np.arange(cmap.N) if cmap.N <= _MOST_QUALITATIVE_COLORS else np.linspace(0, 1, count)).tolist()
    colors = rgb(palette)
    if len(colors) < count:
        raise ValueError(
            f"The palette has {len(colors)} colours, but {title or 'the variable'} has {count} categories."
        )
    return colors[:count]


def _default_colors(levels: list[Any]) -> FloatArray:
    """Group number i always has the colour of cluster i, and 0 is grey."""
    if not all(_is_whole(level) for level in levels):
        return defaults.category_colors(len(levels), str(levels[0]))
    if min(levels) < 0 or max(levels) > 100 * len(levels):
        return defaults.cluster_colors(len(levels))
    numbers = np.array(levels, dtype=np.intp)
    return np.concatenate([rgb(UNASSIGNED), defaults.cluster_colors(numbers.max())])[numbers]
