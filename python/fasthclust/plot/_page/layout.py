"""The Bokeh plots and controls of a page. They start empty: `callbacks.js` fills them with what is in view."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from importlib.resources import files
from typing import Any

import numpy as np
from bokeh import models
from bokeh.document import Document
from bokeh.embed import file_html
from bokeh.resources import Resources

from fasthclust.plot._model.colors import Key
from fasthclust.plot._model.palettes import CHART, INK
from fasthclust.plot._page.content import Content
from fasthclust.plot._page.legends import legends

bk: Any = models  # the type stubs of Bokeh's models do not cover their arguments

# In pixels.
_STRIP, _TITLES, _CHART, _TREE, _HEIGHT_AXIS, _SIDEBAR, _GAP = 15, 20, 56, 110, 56, 190, 3
_FONT = "Helvetica, Arial, sans-serif"
_ACCENT = "#e8590c"
_HINT = "Scroll to zoom and drag to pan. Over a tree or the names, only that axis moves. Click a branch to select it."
_TEMPLATE = """{% block preamble %}<link rel="icon" href="data:,">
<style>html, body { background: white; overflow: hidden }</style>{% endblock %}"""


class _Axis:
    """The range that the plots along an axis share. Rows have negative coordinates, so that the first is on top."""

    def __init__(self, index: int, content: dict[str, Any]) -> None:
        count = len(content["ids"])
        self.index, self.content, self.horizontal = index, content, content["horizontal"]
        start, end = (0, count) if self.horizontal else (-count, 0)
        self.range = bk.Range1d(start=start, end=end, bounds=(start, end))
        self.parts: dict[str, Any] = {"range": self.range, "charts": [], "selection": _source("low", "high")}
        self.parts |= {"hits": _source("at"), "gaps": _source("at")}
        self.parts["gaps"].data = {"at": [bound if self.horizontal else -bound for bound in content["bounds"][1:-1]]}

    def tips(self, of: str) -> list[tuple[str, str]]:
        """The lines of a tooltip for an entry: each is a title and a key that the callbacks answer to."""
        parts = [*self.content["strips"], *self.content["charts"]]
        noun = self.content["noun"]
        titles = [noun, *(part["name"] or f"{noun} annotation" for part in parts)]
        titles += [f"{noun} slice"] * bool(self.content["titles"])
        return [(title, f"{of}_{self.index}_{line}") for line, title in enumerate(titles)]

    def band(self, name: str, across: Any = None, **options: Any) -> Any:
        """A plot that runs along this axis."""
        x, y = (self.range, across or bk.Range1d(start=0, end=1))[:: 1 if self.horizontal else -1]
        return _plot(f"{name} {self.index}", x, y, "width" if self.horizontal else "height", **options)

    def mark(self, plot: Any, is_tree: bool = False) -> None:
        """Draws the gaps between slices, the selection and what a search has found across a plot."""
        span, strip, at = (bk.VSpan, bk.VStrip, "x") if self.horizontal else (bk.HSpan, bk.HStrip, "y")
        if not is_tree and len(self.content["bounds"]) < 200:
            plot.add_glyph(self.parts["gaps"], span(**{at: "at"}, line_color="white", line_width=3))
        ends = {f"{at}0": "low", f"{at}1": "high"}
        plot.add_glyph(
            self.parts["selection"], strip(**ends, fill_color=_ACCENT, fill_alpha=0.1 * is_tree, line_color=_ACCENT)
        )
        plot.add_glyph(self.parts["hits"], span(**{at: "at"}, line_color=INK, line_alpha=0.6, line_dash="dotted"))


def document(content: Content, keys: Sequence[Key], title: str | None) -> str:
    axes = [_Axis(index, each) for index, each in enumerate(content.axes)]
    tables = [_table(axes[0], columns, table) for columns, table in zip(axes[1:], content.tables, strict=True)]
    grid = _heatmap_grid(axes, tables, content) if tables else _dendrogram_grid(axes[0])
    controls = _controls()
    top = bk.Row(
        children=[
            *([_text(str(title), font_size="16px", font_weight="600", padding="5px 12px 0 0")] if title else []),
            *(controls[name] for name in ("search", "reset", "found")),
        ],
        sizing_mode="stretch_width",
        spacing=8,
    )
    buttons = bk.Row(children=[controls["copy"], controls["download"]], spacing=6)
    key = bk.Div(
        text=legends(keys),
        disable_math=True,
        margin=0,
        styles={"flex": "1 1 0", "overflow-y": "auto", "width": "100%", "font-size": "12px"},
    )
    side = bk.Column(
        children=[key, controls["status"], controls["members"], buttons],
        width=_SIDEBAR,
        sizing_mode="stretch_height",
        spacing=6,
    )
    body = bk.Row(children=[grid, side], sizing_mode="stretch_both", spacing=14)
    page = Document()
    page.add_root(bk.Column(children=[top, body], sizing_mode="stretch_both", spacing=10, margin=12))
    parts = {"packed": content.packed(), "axes": [axis.parts for axis in axes], "tables": tables, "controls": controls}
    code = files(__package__).joinpath("callbacks.js").read_text(encoding="utf-8")
    page.js_on_event("document_ready", bk.CustomJS(args={"page": parts}, code=code, module=False))
    return file_html(page, Resources(mode="inline", log_level="warn"), str(title or "fasthclust"), template=_TEMPLATE)


def _source(*columns: str) -> Any:
    return bk.ColumnDataSource(data={column: [] for column in columns})


def _text(text: str, **styles: str) -> Any:
    styles = {name.replace("_", "-"): value for name, value in styles.items()}
    return bk.Div(text=text, render_as_text=True, disable_math=True, margin=0, styles=styles)


def _controls() -> dict[str, Any]:
    controls = {
        "search": bk.TextInput(placeholder="Search names, then press Enter", width=240),
        "reset": bk.Button(label="Show all"),
        "found": _text("", padding="7px 0", color="#555"),
        "status": _text(_HINT, color="#555", font_size="12px"),
        "members": bk.TextAreaInput(rows=7, max_length=None, width=_SIDEBAR, visible=False, resizable=False),
        "copy": bk.Button(label="Copy", visible=False),
        "download": bk.Button(label="Download", visible=False),
    }
    for name, control in controls.items():
        control.update(name=name, margin=0)
    return controls


def _plot(name: str, x: Any, y: Any, dimensions: str, **options: Any) -> Any:
    pan = bk.PanTool(dimensions=dimensions)
    zoom = bk.WheelZoomTool(dimensions=dimensions, maintain_focus=False, speed=1 / 600)
    toolbar = bk.Toolbar(tools=[pan, zoom], active_drag=pan, active_scroll=zoom)
    bare = {"toolbar_location": None, "min_border": 0, "outline_line_color": None, "margin": 0, "lod_threshold": None}
    size = {"sizing_mode": "stretch_both", "width": 10, "height": 10, "frame_align": False}
    return bk.Plot(name=name, x_range=x, y_range=y, toolbar=toolbar, **bare, **size, **options)


def _add_image(plot: Any) -> Any:
    source = bk.ColumnDataSource(
        data={"image": [np.zeros((1, 1), np.uint32)], "x": [0], "y": [0], "dw": [0], "dh": [0]}
    )
    plot.add_glyph(
        source, bk.ImageRGBA(image="image", x="x", y="y", dw="dw", dh="dh", origin="top_left", anchor="top_left")
    )
    return source


def _add_texts(plot: Any, **style: Any) -> Any:
    source = _source("x", "y", "text", "color")
    style = {"text_font": {"value": _FONT}, "text_font_size": "11px", "text_baseline": "middle"} | style
    plot.add_glyph(source, bk.Text(x="x", y="y", text="text", text_color="color", **style))
    return source


def _add_hover(plot: Any, tips: list[tuple[str, str]]) -> None:
    """One unseen shape covers the plot, and the callbacks give the plot a `describe` that knows what is where."""
    x, y = plot.x_range, plot.y_range
    cover = bk.ColumnDataSource(data={"left": [x.start], "right": [x.end], "bottom": [y.start], "top": [y.end]})
    unseen = plot.add_glyph(
        cover, bk.Quad(left="left", right="right", bottom="bottom", top="top", fill_alpha=0, line_color=None)
    )
    formatter = bk.CustomJSHover(args={"plot": plot}, code="return plot.describe?.(format, special_vars) ?? ''")
    tooltips = [(title, f"@left{{{key}}}") for title, key in tips]
    plot.add_tools(
        bk.HoverTool(
            renderers=[unseen], tooltips=tooltips, formatters={"@left": formatter}, point_policy="follow_mouse"
        )
    )


def _table(rows: _Axis, columns: _Axis, content: dict[str, Any]) -> dict[str, Any]:
    plot = _plot(f"cells {columns.index}", columns.range, rows.range, "both")
    parts = {"plot": plot, "image": _add_image(plot), "texts": _add_texts(plot, text_align="center")}
    rows.mark(plot)
    columns.mark(plot)
    (row, *about_row), (column, *about_column) = rows.tips("axis"), columns.tips("axis")
    _add_hover(plot, [row, column, (content["value_label"], f"cell_{columns.index}"), *about_column, *about_row])
    return parts


def _tree(axis: _Axis, **options: Any) -> Any:
    tree = axis.content["tree"]
    ends = (tree["floor"], tree["ceiling"])[:: 1 if axis.horizontal != axis.content["mirrored"] else -1]
    heights = bk.Range1d(start=ends[0], end=ends[1])
    plot, source = axis.band("tree", heights, **options), _source("x0", "y0", "x1", "y1", "color", "alpha")
    plot.add_glyph(
        source,
        bk.Segment(x0="x0", y0="y0", x1="x1", y1="y1", line_color="color", line_alpha="alpha", line_cap="square"),
    )
    if tree["cut"] is not None:
        line = bk.Span(location=tree["cut"], dimension="width" if axis.horizontal else "height", line_dash="dashed")
        plot.add_layout(line)
    axis.mark(plot, is_tree=True)
    axis.parts["tree"] = {"plot": plot, "heights": heights, "source": source}
    return plot


def _strips(axis: _Axis, **options: Any) -> Any:
    count = len(axis.content["strips"])
    plot = axis.band("strips", bk.Range1d(start=-count * axis.horizontal, end=count * (not axis.horizontal)), **options)
    axis.parts["strips"] = {"plot": plot, "image": _add_image(plot)}
    between = bk.ColumnDataSource(data={"at": np.arange(1, count) * (-1 if axis.horizontal else 1)})
    plot.add_glyph(
        between, (bk.HSpan(y="at") if axis.horizontal else bk.VSpan(x="at")).clone(line_color="white", line_width=2)
    )
    axis.mark(plot)
    _add_hover(plot, axis.tips("axis"))
    return plot


def _chart(axis: _Axis, chart: dict[str, Any]) -> Any:
    plot = axis.band("chart", bk.Range1d(start=chart["limits"][0], end=chart["limits"][1]))
    source = _source("left", "right", "bottom", "top", "color")
    plot.add_glyph(
        source, bk.Quad(left="left", right="right", bottom="bottom", top="top", fill_color="color", line_color=None)
    )
    _add_hover(plot, axis.tips("axis"))
    axis.parts["charts"].append({"plot": plot, "source": source, "color": CHART})
    return plot


def _names(axis: _Axis, **options: Any) -> Any:
    plot = axis.band("names", **options)
    align = "right" if axis.horizontal != axis.content["mirrored"] else "left"
    style = {"angle": np.pi / 2 * axis.horizontal, "text_align": align}
    source = _add_texts(plot, text_font_style="italic" if axis.content["italic"] else "normal", **style)
    axis.parts["names"] = {"plot": plot, "source": source, "accent": _ACCENT, "ink": INK}
    return plot


def _titles(axis: _Axis) -> Any:
    plot = axis.band("titles")
    angle = 0 if axis.horizontal or all(len(text) <= 2 for text, _ in axis.content["titles"]) else np.pi / 2
    source = _add_texts(plot, text_align="center", text_font_style="bold", text_font_size="12px", angle=angle)
    axis.parts["titles"] = {"plot": plot, "source": source}
    return plot


def _captions(axis: _Axis, names: list[str], pitch: int) -> Any:
    """The names of strips or of a chart, at their right end or below them."""
    line = f"line-height: {pitch}px; overflow: hidden; text-overflow: ellipsis; white-space: nowrap"
    style = (
        ""
        if axis.horizontal
        else "writing-mode: vertical-rl; transform: rotate(180deg); text-align: right; max-height: 90px"
    )
    lines = "".join(f'<div style="{line}">{escape(name)}</div>' for name in names)
    return bk.Div(text=f'<div style="font-size: 11px; {style}">{lines}</div>', disable_math=True, margin=0)


def _name_room(axis: _Axis) -> int:
    """Pixels for the longest name, and at the rows' for the names of the columns' strips too."""
    return int(np.clip(7 * max(map(len, axis.content["names"])) + 10, 50 if axis.horizontal else 90, 170))


def _bands(axis: _Axis) -> dict[str, tuple[Any, int, Any]]:
    """The plot, thickness and caption of each part that the axis has, by a key that sorts them from the outside in."""
    content, bands = axis.content, {}
    if content["titles"]:
        bands["1"] = _titles(axis), _TITLES, None
    if content["tree"]:
        bands["2"] = _tree(axis), _TREE, None
    for number, chart in enumerate(content["charts"]):
        bands[f"3 {number:03}"] = _chart(axis, chart), _CHART, _captions(axis, [chart["name"]], _CHART)
    if names := [strip["name"] for strip in content["strips"]]:
        bands["4"] = _strips(axis), _STRIP * len(names), _captions(axis, names, _STRIP)
    return bands


def _heatmap_grid(axes: list[_Axis], tables: list[dict[str, Any]], content: Content) -> Any:
    rows, *all_columns = axes
    side, tops = _bands(rows), [_bands(columns) for columns in all_columns]
    for top, table in zip(tops, content.tables, strict=True):
        if table["heading"]:
            top["0"] = _text(table["heading"], font_weight="600", justify_self="center"), _TITLES, None
    keys = sorted({key for top in tops for key in top})
    heights = [f"{max(top[key][1] for top in tops if key in top)}px" for key in keys]
    middle = len(keys)
    children: list[Any] = []
    widths: list[str] = []

    def add_beside(plot: Any, thickness: int, caption: Any) -> None:
        children.extend([(plot, middle, len(widths)), (caption, middle + 1, len(widths))])
        widths.append(f"{thickness}px")

    for key in side:
        if not key.startswith("3"):
            add_beside(*side[key])
    for columns, top, table in zip(all_columns, tops, tables, strict=True):
        place = len(widths)
        children += [(table["plot"], middle, place), (_names(columns), middle + 1, place)]
        for key, (plot, thickness, caption) in top.items():
            if key == "4":  # another table may have more strips
                plot.update(sizing_mode="stretch_width", height=thickness, align="end")
                caption.align = ("start", "end")
            children += [
                (plot, keys.index(key), place),
                (caption, keys.index(key), place + 1, 1, 1 + 9 * (table is tables[-1])),
            ]
        widths.append(f"minmax(0, {np.sqrt(len(columns.content['ids'])):.2f}fr)")
        if table is not tables[-1]:
            widths.append("minmax(8px, max-content)")
    for key in side:
        if key.startswith("3"):
            add_beside(*side[key])
    add_beside(_names(rows), _name_room(rows), None)
    heights += ["minmax(0, 1fr)", f"minmax({max(map(_name_room, all_columns))}px, max-content)"]
    return _grid(children, heights, widths)


def _dendrogram_grid(axis: _Axis) -> Any:
    border = {"min_border_left" if axis.horizontal else "min_border_bottom": _HEIGHT_AXIS}
    tree, names = _tree(axis, **border), [strip["name"] for strip in axis.content["strips"]]
    # Bokeh reads a plain string here as mathematics if it looks like that.
    label = bk.PlainText(text=axis.content["height_label"])
    scale = bk.LinearAxis(
        axis_label=label, axis_label_text_font_style="normal", minor_tick_line_color=None, major_tick_in=0
    )
    leaf_side = (("right", "left"), ("bottom", "top"))[axis.horizontal][axis.content["mirrored"]]
    tree.update(**{f"min_border_{leaf_side}": 6})
    tree.add_layout(scale, "left" if axis.horizontal else "below")
    tracks = [(tree, "minmax(0, 1fr)", None)]
    if names:
        tracks.append((_strips(axis, **border), f"{_STRIP * len(names)}px", _captions(axis, names, _STRIP)))
    tracks.append((_names(axis, **border), f"{_name_room(axis)}px", None))
    if axis.content["mirrored"]:
        tracks.reverse()
    step = 1 if axis.horizontal else -1
    children = [
        (part, *(track, end)[::step])
        for track, (plot, _, caption) in enumerate(tracks)
        for end, part in enumerate((plot, caption))
    ]
    return _grid(children, *([size for _, size, _ in tracks], ["minmax(0, 1fr)", "max-content"])[::step])


def _grid(children: list[Any], heights: list[str], widths: list[str]) -> Any:
    present = [child for child in children if child[0] is not None]
    return bk.GridBox(children=present, rows=heights, cols=widths, spacing=_GAP, sizing_mode="stretch_both")
