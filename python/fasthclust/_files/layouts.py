"""Matrices, triangles, PHYLIP and lists of pairs, each as a square with NaN for what is not given."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from itertools import islice

import numpy as np

from fasthclust import _core
from fasthclust._files.grid import Grid, Row, require_distinct, usual_width
from fasthclust._files.header import without_blank_end, without_titles
from fasthclust._files.numbers import MISSING, as_numbers, decimal_mark, is_fraction, is_number, trimmed
from fasthclust._input import FloatArray, name_some

_PHYLIP_NAME = 10  # characters, in the strict form


def read_square(grid: Grid, layout: str | None, decimal: str | None) -> tuple[list[str] | None, FloatArray]:
    """The names, if the file has any, and the values."""
    first = [cell for cell in grid.first_rows[0].cells if cell]
    if layout == "phylip" or (layout is None and len(first) == 1 and first[0].isdecimal() and float(first[0]) > 1):
        return _read_phylip(grid, decimal or ".")
    rows = grid.first_rows if _is_triangle(grid.first_rows) else without_titles(grid.first_rows)
    mark = decimal_mark(decimal, (cell for _, cells in rows[1:] for cell in cells[1:]), grid.separator)
    is_pairs = layout == "pairs" or (layout is None and _lists_pairs(rows))
    return (_read_pairs if is_pairs else _read_matrix)(grid, rows, mark)


def _is_triangle(rows: list[Row]) -> bool:
    """Whether the first rows grow one cell at a time, so that the short ones are no titles."""
    return [len(without_blank_end(cells)) for _, cells in rows[:3]] in ([1, 2, 3], [2, 3, 4]) and all(
        is_number(cell) for _, cells in rows[:3] for cell in without_blank_end(cells)[1:]
    )


def _lists_pairs(rows: list[Row]) -> bool:
    """A matrix has a name on each line, where pairs have two, or repeat the first."""
    body = [cells for _, cells in rows[1:] or rows if len(cells) > 2]
    if any(cells[1] not in (*MISSING, "-") and not is_number(cells[1]) for cells in body):
        return not any(is_fraction(cells[1]) for cells in body)
    return len(body) > max(len(cells) for _, cells in rows) and not any(
        is_fraction(cell) for cells in body for cell in cells[:2]
    )


def _read_pairs(grid: Grid, rows: list[Row], decimal: str) -> tuple[list[str], FloatArray]:
    import pandas

    line, first = rows[0]
    if len(first) < 3:
        raise ValueError(f"line {line} should have two names and a value.")
    recurs = any(name in cells[:2] for name in first[:2] for _, cells in rows[1:])
    has_header = not (recurs or is_number(first[2]) or first[2] in MISSING)
    if has_header and len(rows) == 1:
        raise ValueError(f"there are no values below the header, line {line}.")
    if has_header and not first[0]:
        raise ValueError(f"the first column has no name on line {line}. If it numbers the pairs, remove it.")
    columns = grid.columns(line - (not has_header), max(usual_width(rows), 3), [0, 1], decimal)
    left, right = (np.asarray(trimmed(column)) for column in columns[:2])
    values = as_numbers(columns[2], decimal, lambda row: f"the pair {left[row]!r} and {right[row]!r}")
    used = (left != "") | (right != "") | ~np.isnan(values)
    for row in np.flatnonzero(used & ((left == "") | (right == "")))[:1]:
        raise ValueError(f"the pair {left[row]!r} and {right[row]!r} lacks a name. Name or remove it.")
    if np.isnan(values).all():
        raise ValueError("the third column has no values. A list of pairs has two names and then a value.")
    codes, found = pandas.factorize(np.concatenate([left[used], right[used]]))
    names, values, (i, j) = found.tolist(), values[used], codes.reshape(2, -1)
    square = _blank_square(len(names))
    square[i, j] = values
    for row in np.flatnonzero((square[i, j] != values) & ~np.isnan(values))[:1]:
        raise ValueError(
            f"the pair {names[i[row]]!r} and {names[j[row]]!r} is listed twice, with {values[row]:g} and "
            f"{square[i[row], j[row]]:g}. Keep one."
        )
    back = square[j, i]
    square[i, j] = square[j, i] = np.where(
        np.isnan(values), back, np.where(np.isnan(back), values, values / 2 + back / 2)
    )
    return names, square


def _read_matrix(grid: Grid, first_rows: list[Row], decimal: str) -> tuple[list[str] | None, FloatArray]:
    rows = (row for row in grid.rows() if row.line >= first_rows[0].line)
    top, side = without_blank_end(first_rows[0].cells), [cells[0] for _, cells in first_rows[1:]]
    has_text = not top[0] or not all(is_number(cell) or cell in MISSING for cell in top[1:])
    # Names that are numbers stand on both sides. So do the values of a matrix without names, after a number.
    shared = top if is_number(top[0]) else top[1:]
    has_header = not _is_triangle(first_rows) and (has_text or (len(side) > 1 and shared[: len(side)] == side))
    has_names = any(name and not is_number(name) for name in side) or (has_header and set(side) <= set(top))
    names, values = _parsed(islice(rows, has_header, None), has_names, decimal)
    if not has_header:
        return names, _from_rows(values, names)
    if names is None:
        if len(top) not in (len(values), len(values) + 1):
            raise ValueError(f"the header has {len(top)} names, but there are {len(values)} rows below it.")
        names = top[-len(values) :]
        return names, _from_rows(values, names)
    header = top if top[0] in names else top[1:]
    require_distinct(header, "the header")
    require_distinct(names, "the first column")
    if header == names:
        return names, _from_rows(values, names)
    # R leaves the empty first row and last column out of a triangle.
    is_trimmed = header[1:] == names[:-1]
    if not is_trimmed and (odd := sorted(set(header) ^ set(names))):
        raise ValueError(f"a matrix has the same names on both sides, but only one side has {name_some(odd)}.")
    place = {name: index for index, name in enumerate(dict.fromkeys(header + names if is_trimmed else names))}
    square, columns = _blank_square(len(place)), np.array([place[name] for name in header])
    for name, row in zip(names, values, strict=True):
        if len(row) > len(header):
            raise ValueError(f"row {name!r} has {len(row)} values, but the header has {len(header)} names.")
        square[place[name], columns[: len(row)]] = row
    return list(place), square


def _read_phylip(grid: Grid, decimal: str) -> tuple[list[str] | None, FloatArray]:
    """A count, then a name and its values for each row. An indented line of numbers continues a row."""
    lines = [(number, line.rstrip()) for number, line in enumerate(grid.lines(), 1) if line.strip()]
    count = lines.pop(0)[1].strip()
    words = [line.split(maxsplit=2) for _, line in lines if "\t" not in line]
    is_strict = any(len(start) > 1 and not is_number(start[1]) and start[1] not in MISSING for start in words)
    rows: list[Row] = []
    for number, line in lines:
        if rows and line[0].isspace() and is_number(line.split(maxsplit=1)[0]):
            rows[-1].cells.extend(line.split())
        elif is_strict:
            rows.append(Row(number, [line[:_PHYLIP_NAME].strip(), *line[_PHYLIP_NAME:].split()]))
        else:
            rows.append(Row(number, line.strip().split("\t" if any("\t" in text for _, text in lines[:2]) else None)))
    if count != str(len(rows)):
        raise ValueError(
            f"the first line of PHYLIP is the number of rows. It has {count[:40]!r}, for {len(rows)} rows."
        )
    names, values = _parsed(rows, True, decimal)
    return names, _from_rows(values, names)


def _parsed(rows: Iterable[Row], has_names: bool, decimal: str) -> tuple[list[str] | None, list[FloatArray]]:
    import pyarrow

    names, values = [], []
    for line, cells in rows:
        names.append(cells[0].strip())
        if has_names and not names[-1]:
            raise ValueError(f"line {line} has values, but no name. Name or remove it.")
        text = pyarrow.array(without_blank_end(cells)[has_names:], "string")
        values.append(as_numbers(text, decimal, partial(_place, line, has_names)))
    return names if has_names else None, values


def _place(line: int, has_names: bool, value: int) -> str:
    return f"line {line}, cell {has_names + value + 1}"


def _from_rows(rows: list[FloatArray], names: list[str] | None) -> FloatArray:
    """The square whose rows these are: whole, or of either triangle, with or without the diagonal."""
    size, lengths = len(rows), np.array([len(row) for row in rows])
    steps = np.arange(size)
    shapes = [(0 * steps, size + 0 * steps), (0 * steps, steps), (0 * steps, steps + 1)]
    shapes += [(steps, size - steps), (steps + 1, size - steps - 1)]
    shapes += [(0 * steps, size * (steps < size - 1))]  # an upper triangle in a square, whose last row is blank
    starts, expected = max(shapes, key=lambda shape: np.sum(shape[1] == lengths))
    for row in np.flatnonzero(expected != lengths)[:1]:
        raise ValueError(
            f"row {row + 1 if names is None else repr(names[row])} has {lengths[row]} values, where a matrix or a "
            f"triangle of {size} rows has {expected[row]}. Write NA for a pair without a value."
        )
    square = _blank_square(size)
    for target, start, values in zip(square, starts, rows, strict=True):
        target[start : start + len(values)] = values
    return square


def _blank_square(size: int) -> FloatArray:
    _core.require_memory(24.0 * size * size)
    return np.full((size, size), np.nan)
