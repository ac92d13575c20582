"""Named Arrow columns as a table of measurements or as a sample sheet, and what makes either doubtful."""

from __future__ import annotations

import re
from collections import Counter
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fasthclust import _core
from fasthclust._files.grid import require_distinct
from fasthclust._files.numbers import are_numbers, as_numbers, filled, holds_numbers, matches
from fasthclust._input import Labels, name_one, name_some

_TOTAL = re.compile(r"(grand |sub-?)?totals?:?|sum", re.IGNORECASE)
_GENE_AS_DATE = re.compile(r"\d\d?-(Mar|Sep|Oct|Dec)|\d{4}-(03|09|10|12)-\d\d")
_STARTS_AS_NUMBER = r"^[^\pL]*[0-9]"
# A column of gene symbols has a few like "5S_rRNA", and one of descriptions may have a bare number.
_MOST_LIKE_NUMBERS, _MOST_NUMBERS = 0.25, 0.01
_MOST_CODES = 5  # more different numbers than this in a column of a sample sheet are measurements


class Columns(NamedTuple):
    names: list[str]
    cells: list[Any]
    labels: Labels  # a pandas Index, or None
    decimal: str

    def place(self, name: str, row: int) -> str:
        return f"row {row + 1 if self.labels is None else name_one(self.labels, row)}, column {name!r}"


def without(columns: Columns, drop: list[str]) -> Columns:
    """The table without the rows and columns of these names, and without blank rows."""
    names, cells, labels, decimal = columns
    if unknown := [name for name in drop if name not in names and (labels is None or name not in labels)]:
        raise ValueError(f"there is no row or column {name_some(unknown)} to drop.")
    cells = [column for name, column in zip(names, cells, strict=True) if name not in drop]
    names = [name for name in names if name not in drop]
    require_distinct(names, "the header")
    if labels is not None and (gone := labels.isin(["", *drop])).any():
        nameless = np.flatnonzero(labels == "")
        for column in cells:
            for row in nameless[np.asarray(filled(column.take(nameless)).is_valid())]:
                where = f"the row below {labels[row - 1]!r}" if row else "the first row"
                raise ValueError(f"{where} has values, but no name. Name or remove it.")
        cells, labels = [column.filter(~gone) for column in cells], labels[~gone]
    if not cells or not len(cells[0]):
        raise ValueError("the table has no values.")
    return Columns(names, cells, labels, decimal)


def as_measurements(columns: Columns) -> Any:
    import pandas

    numeric, text = {}, []
    for name, cells in zip(columns.names, columns.cells, strict=True):
        if holds_numbers(cells) or not _is_text(filled(cells), columns.decimal):
            numeric[name] = cells
        else:
            text.append(name)
    if not numeric:
        raise ValueError(
            "no column holds numbers. For a sample sheet, pass keep_text=True. If the header is not "
            f"{name_some(text)}, give the number of lines above it with skip=."
        )
    _core.require_memory(8.0 * len(numeric) * len(columns.cells[0]))
    values = np.empty((len(columns.cells[0]), len(numeric)), order="F")
    for place, (name, cells) in enumerate(numeric.items()):
        advice = f" To leave the column out, pass drop={name!r}."
        values[:, place] = as_numbers(cells, columns.decimal, partial(columns.place, name), advice)
    _refuse_totals(list(numeric), "column")
    if columns.labels is not None:
        labels = columns.labels.tolist()
        _refuse_totals(labels, "row")
        _refuse_genes_as_dates(labels)
        if " " in labels[-1] and np.isnan(values[-1]).all():
            raise ValueError(f"the last row, {labels[-1]!r}, has no values and looks like a note. Remove or drop= it.")
    table = pandas.DataFrame(values, columns.labels, list(numeric), copy=False)
    if text:
        table.attrs["text_columns"] = text
    return table


def as_sample_sheet(columns: Columns) -> Any:
    import pandas

    if columns.labels is not None:
        require_distinct(columns.labels, "the column of names")
    variables = {
        name: _variable(columns, name, filled(cells)) for name, cells in zip(columns.names, columns.cells, strict=True)
    }
    return pandas.DataFrame(variables, columns.labels)


def _variable(columns: Columns, name: str, text: Any) -> Any:
    """A column of a sample sheet. Codes such as 007 stay text."""
    import pandas

    levels = text.drop_null().unique()
    numbers = are_numbers(levels, columns.decimal)
    is_measured = numbers.all() or numbers.sum() > max(_MOST_CODES, 3 * (~numbers).sum())
    if is_measured and not matches(levels, "^0[0-9]").any():
        values = as_numbers(text, columns.decimal, partial(columns.place, name))
        return pandas.array(values, "Int64") if matches(levels, r"^-?[0-9]{1,15}$").all() else values
    spellings = Counter(level.casefold() for level in levels.to_pylist())
    if alike := [level for level in levels.to_pylist() if spellings[level.casefold()] > 1]:
        raise ValueError(f"column {name!r} has values that differ only in case: {name_some(alike)}. Use one spelling.")
    return text.to_pylist()


def _is_text(text: Any, decimal: str) -> bool:
    count = len(text) - text.null_count
    like_numbers, numbers = matches(text, _STARTS_AS_NUMBER).sum(), are_numbers(text, decimal).sum()
    return bool(like_numbers < _MOST_LIKE_NUMBERS * count and numbers <= _MOST_NUMBERS * count)


def _refuse_totals(names: list[str], noun: str) -> None:
    if total := next(filter(_TOTAL.fullmatch, names), None):
        raise ValueError(f"there is a {noun} of totals. Leave it out with drop={total!r}, or rename it to keep it.")


def _refuse_genes_as_dates(labels: list[str]) -> None:
    dates = list(filter(_GENE_AS_DATE.fullmatch, labels))
    if dates and 2 * sum(label[0].isalpha() for label in labels) > len(labels):
        raise ValueError(
            f"some rows are named by dates: {name_some(dates)}. Excel does this to genes such as SEPT2 and MARCH1. "
            "Restore their names, or leave them out with drop=."
        )
