"""The model as plain data for the page's callbacks. Entry i of an axis lies between the positions i and i + 1."""

from __future__ import annotations

import base64
import json
import zlib
from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import to_hex
from numpy.typing import NDArray

from fasthclust._input import FloatArray, Labels, label_list
from fasthclust._tree import Tree
from fasthclust.plot._model.board import Board, Edge, Sheet
from fasthclust.plot._model.colors import Coloring, distinct_strips
from fasthclust.plot._model.cuts import Cut
from fasthclust.plot._model.geometry import MIXED, Skeleton, node_codes, skeleton
from fasthclust.plot._model.names import Names, one_line
from fasthclust.plot._model.palettes import INK
from fasthclust.plot._model.scene import Scene

MOST_CELLS = 25_000_000
MOST_ENTRIES = 200_000
# A cell is stored as the number of one of a few levels: of 16 bits in small tables, and under 10 in larger ones.
_MOST_FINE_CELLS = 4_000_000
_FINE_LEVELS, _COARSE_LEVELS = 2**16 - 1, 3 * 2**8 - 1
_SAMPLE = 200_000


class Content(NamedTuple):
    """With tables, the first axis is that of the rows, and the columns of each table follow."""

    axes: list[dict[str, Any]]
    tables: list[dict[str, Any]]
    cells: list[NDArray[np.uint16]]

    def packed(self) -> list[str]:
        """Compressed, in base64: the description, and then the cells of each table, low bytes before high ones."""
        description = json.dumps({"axes": self.axes, "tables": self.tables}, separators=(",", ":"))
        parts = [zlib.compress(description.encode(), 3)]
        for codes in self.cells:
            # Measured values seldom repeat in sequence, so the usual search for repeats would only cost time.
            packer = zlib.compressobj(strategy=zlib.Z_RLE if codes.max() < 16 else zlib.Z_HUFFMAN_ONLY)
            planes = (packer.compress(plane.astype(np.uint8).tobytes()) for plane in (codes, codes >> 8))
            parts.append(b"".join(planes) + packer.flush())
        return [base64.b64encode(part).decode() for part in parts]


def content_of(model: Board | Scene) -> Content:
    if isinstance(model, Scene):
        if model.is_truncated or model.orientation == "circular":
            idle = "truncate" if model.is_truncated else 'orientation="circular"'
            raise ValueError(f"A page shows all leaves in a line, to zoom into. Draw the tree again without {idle}.")
        if len(model.tree) > MOST_ENTRIES:
            raise ValueError(
                f"A page holds up to {MOST_ENTRIES:,} leaves, and this tree has {len(model.tree):,}. "
                "Draw a part of it, from tree.subtree or tree.keep."
            )
        return Content([_scene_axis(model)], [], [])
    _refuse_too_large(model.rows.count, sum(sheet.columns.count for sheet in model.sheets))
    axes = [_edge_axis(edge) for edge in (model.rows, *(sheet.columns for sheet in model.sheets))]
    is_small = sum(sheet.values.size for sheet in model.sheets) <= _MOST_FINE_CELLS
    tables = [_table(sheet, _FINE_LEVELS if is_small else _COARSE_LEVELS) for sheet in model.sheets]
    return Content(axes, [table for table, _ in tables], [codes for _, codes in tables])


def _refuse_too_large(rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS or max(rows, columns) > MOST_ENTRIES:
        longer, kept = ("rows", columns) if rows >= columns else ("columns", rows)
        raise ValueError(
            f"A page holds up to {MOST_CELLS:,} cells and {MOST_ENTRIES:,} rows or columns, and this table is {rows:,} "
            f"by {columns:,}. It would fit with {min(MOST_CELLS // kept, MOST_ENTRIES):,} {longer}, such as the most "
            "variable ones."
        )


def _scene_axis(scene: Scene) -> dict[str, Any]:
    strips = distinct_strips(filter(None, [scene.color_by, *scene.annotations]))
    horizontal = scene.orientation not in ("left", "right")
    axis = _axis("leaf", horizontal, scene.tree.labels, scene.tree.order, scene.names, strips)
    notes = {node - len(scene.tree): text for node, text in scene.node_text.items()}
    tree = _tree(scene.tree, scene.shape, scene.cut) | {"notes": notes, "cut": scene.cut_height}
    label = "Height" if scene.height_label is None else scene.height_label
    return axis | {"tree": tree, "height_label": label, "mirrored": scene.orientation in ("bottom", "right")}


def _edge_axis(edge: Edge) -> dict[str, Any]:
    arrangement, horizontal = edge.arrangement, edge.name == "col"
    strips = distinct_strips(arrangement.strips)
    axis = _axis("column" if horizontal else "row", horizontal, edge.labels, arrangement.order, edge.names, strips)
    if edge.shows_tree and arrangement.forest is not None:
        shape = skeleton(arrangement.forest, roots=arrangement.roots)
        axis["tree"] = _tree(arrangement.forest, shape, arrangement.cut) | {"trim": True}
    axis["bounds"] = arrangement.block_bounds.tolist()
    axis["titles"] = [[", ".join(title.parts), to_hex(title.color or INK)] for title in arrangement.titles]  # type: ignore[arg-type]
    axis["charts"] = [
        {"name": chart.name, "limits": chart.limits, "values": [_rounded(column) for column in chart.values.T]}
        for chart in edge.charts.values()
    ]
    return axis


def _axis(
    noun: str, horizontal: bool, labels: Labels, order: NDArray[Any], names: Names, strips: list[Coloring]
) -> dict[str, Any]:
    """`ids` are the labels of the input, and `names` are those to show. A `mirrored` root is below or to the right."""
    known = label_list(labels, len(order))
    ids = [one_line(known[leaf]) if isinstance(known[leaf], tuple) else str(known[leaf]) for leaf in order.tolist()]
    return {
        "noun": noun,
        "horizontal": horizontal,
        "mirrored": False,
        "ids": ids,
        "names": [one_line(name) for name in names.names],
        "chosen": [] if names.chosen is None or names.chosen.all() else np.flatnonzero(names.chosen).tolist(),
        "italic": bool(names.italic),
        "strips": [_strip(strip) for strip in strips],
        "bounds": [0, len(order)],
        "titles": [],
        "charts": [],
        "tree": None,
    }


def _strip(coloring: Coloring) -> dict[str, Any]:
    texts, which = coloring.texts()
    colors = np.rint(255 * coloring.table).astype(int).tolist()
    codes = coloring.codes.tolist()
    return {"name": coloring.key.title, "colors": colors, "codes": codes, "texts": texts, "which": which.tolist()}


def _tree(tree: Tree, shape: Skeleton, cut: Cut | None) -> dict[str, Any]:
    codes = np.full(len(shape.size), MIXED) if cut is None else node_codes(tree, cut.clusters.codes)
    return {
        "children": shape.children.ravel().tolist(),
        "position": (shape.position + 0.5).round(3).tolist(),
        "height": shape.height.tolist(),
        "begin": tree.nodes.begins().tolist(),
        "size": shape.size.tolist(),
        "color": (codes - MIXED).tolist(),
        "colors": [INK, *([] if cut is None else map(to_hex, cut.clusters.table))],
        "floor": shape.floor,
        "ceiling": shape.ceiling,
        "notes": {},
        "cut": None,
    }


def _rounded(values: FloatArray) -> list[float | None]:
    return [None if value != value else float(f"{value:.6g}") for value in values.tolist()]


def _table(sheet: Sheet, most: int) -> tuple[dict[str, Any], NDArray[np.uint16]]:
    """Level number `len(levels)` stands for a missing value."""
    levels, codes, is_exact = quantized(sheet.values, most)
    cmap = sheet.scale.cmap
    shades = np.clip(np.asarray(sheet.scale.norm(levels, clip=True)) * cmap.N, 0, cmap.N - 1).astype(int)
    written = [] if sheet.texts is None else np.flatnonzero(sheet.texts != "").tolist()
    table = {
        "heading": sheet.heading,
        "value_label": sheet.scale.title or "value",
        "levels": levels.tolist(),
        "is_exact": is_exact,
        "shades": shades.tolist(),
        "colors": cmap(np.r_[np.arange(cmap.N) / cmap.N + 0.5 / cmap.N, np.nan], bytes=True)[:, :3].tolist(),
        "texts": {cell: sheet.texts.flat[cell] for cell in written},  # type: ignore[union-attr]
    }
    return table, codes


def quantized(values: FloatArray, most: int) -> tuple[FloatArray, NDArray[np.uint16], bool]:
    """Up to `most` rising levels, the level of each value, and whether the levels are the values themselves.

    Otherwise they are evenly spaced in the bulk of the values, and keep the same number of digits far from it.
    """
    flat = values.ravel()
    missing = np.isnan(flat)
    present = flat[~missing] if missing.any() else flat
    sample = present if len(present) <= _SAMPLE else np.random.default_rng(0).choice(present, _SAMPLE)
    seen = np.unique(sample)
    if len(seen) <= most and len(levels := np.unique(present)) <= most:
        return levels, np.searchsorted(levels, flat).astype(np.uint16), True
    centre = np.median(sample)
    spread = np.median(np.abs(seen - centre)) if centre == seen[0] else np.median(np.abs(sample - centre))
    spread = spread or np.std(present)
    places = np.arcsinh((flat - centre) / spread)
    low, high = np.nanmin(places), np.nanmax(places)
    step = (high - low) / (most - 2)
    first = np.rint(low / step)  # so that the centre, which is often zero, is a level
    places /= step
    places += 0.5 - first
    places[missing] = most
    return centre + spread * np.sinh((first + np.arange(most)) * step), places.astype(np.uint16), False
