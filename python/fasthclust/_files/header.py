"""Finds the header among the first rows of a table."""

from __future__ import annotations

from typing import NamedTuple

from fasthclust._files.grid import Row, usual_width
from fasthclust._files.numbers import is_fraction, is_number

_FEATURE_COUNTS = ["Geneid", "Chr", "Start", "End", "Strand", "Length"]


class Header(NamedTuple):
    line: int
    names: list[str]  # one for each column, and "" where there is none
    # What the format itself says are no measurements:
    annotation_columns: range = range(0)
    annotation_rows: int = 0  # directly below the header
    stated_rows: int | None = None


def without_titles(rows: list[Row]) -> list[Row]:
    """The rows from the header on. A title fills one or two cells at the left, and a comment starts with "#"."""
    width = usual_width(rows)
    for place, (_, cells) in enumerate(rows[:-1]):
        used = len(without_blank_end(cells)) - next(column for column, cell in enumerate(cells) if cell)
        is_title = (used == 1 and (width > 2 or bool(cells[0]))) or (used == 2 and width > 3 and bool(cells[0]))
        if not is_title and not (cells[0].startswith("#") and abs(len(cells) - width) > 1):
            return rows[place:]
    return rows


def without_blank_end(cells: list[str]) -> list[str]:
    return cells[: max((place for place, cell in enumerate(cells, 1) if cell), default=0)]


def find_header(rows: list[Row], skip: int | None) -> Header:
    if skip is None and rows[0].cells[0] in ("#1.2", "#1.3"):
        return _gct_header(rows)
    rows = without_titles(rows) if skip is None else [row for row in rows if row.line > skip]
    if len(rows) < 2 or (width := usual_width(rows[1:])) < 2:
        raise ValueError("a table needs a header and rows below it, with tabs, commas or semicolons between the cells.")
    line, names = rows[0].line, without_blank_end(rows[0].cells)
    # R's write.table leaves out the heading of the row names.
    if len(rows[0].cells) == width - 1 and any(cells[-1] for _, cells in rows[1:]):
        names = ["", *names]
    if len(names) > width:
        raise ValueError(f"the header, line {line}, has {len(names)} cells, but the lines below it have {width}.")
    if skip is None and any(map(is_fraction, names)) and all(is_number(name) for name in names[1:] if name):
        raise ValueError(
            f"line {line} holds numbers where the names of the columns should be. Add a header, or confirm that this "
            f"is one with skip={line - 1}."
        )
    is_counts = names[: len(_FEATURE_COUNTS)] == _FEATURE_COUNTS
    return Header(line, names + [""] * (width - len(names)), range(1, len(_FEATURE_COUNTS) if is_counts else 1))


def _gct_header(rows: list[Row]) -> Header:
    """The second line has the numbers of rows and of samples. Version 1.3 adds those of their annotations."""
    sizes = without_blank_end(rows[1].cells) if len(rows) > 3 else []
    if len(sizes) not in (2, 4) or not all(size.isdecimal() for size in sizes):
        raise ValueError("a GCT file needs the size of its table on line 2, and then a header and rows.")
    count, samples, described, annotated = [*map(int, sizes), 1, 0][:4]
    if len(rows) <= 3 + annotated:
        raise ValueError(f"line 2 announces {annotated} rows of annotations, but no values follow them.")
    line, names = rows[2]
    if len(without_blank_end(names)) != 1 + described + samples:
        raise ValueError(f"line 2 announces {samples} samples, but the header has {len(names) - 1 - described}.")
    return Header(line, names, range(1, 1 + described), annotated, count)
