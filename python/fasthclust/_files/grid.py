"""The cells of a text file or a worksheet: a few rows at a time, or all at once as Arrow columns."""

from __future__ import annotations

import csv
import datetime
import functools
import io
import math
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from fasthclust._files.numbers import MISSING
from fasthclust._files.opening import ending, library, refuse_idle
from fasthclust._input import name_some

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_SEPARATORS = "\t;, "  # the first wins among those that fit equally well
_FIRST_ROWS = 200
# Arrow needs whole rows in a block, and is slow if a block has only a few.
_LEAST_BLOCK, _MOST_BLOCK, _BLOCK_PER_COLUMN = 1 << 20, 1 << 28, 1 << 13


class Row(NamedTuple):
    line: int  # where it ends, counted from 1
    cells: list[str]


class Grid:
    """Delimited text. A worksheet is turned into such text, so that both are judged by the same rules."""

    def __init__(self, path: Path, separator: str | None, encoding: str | None, sheet: str | None) -> None:
        self._path, self._encoding, self._content = path, encoding or "utf-8", None
        if ending(path) in WORKBOOKS:
            refuse_idle("a workbook", separator=separator, encoding=encoding)
            self._content, separator = _worksheet_as_text(path, sheet), "\t"
        else:
            refuse_idle("a text file", sheet=sheet)
        if separator is not None and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'):
            raise ValueError(f"separator= must be one character, such as a tab or a comma, not {separator!r}.")
        try:
            "".encode(self._encoding)
        except LookupError:
            raise ValueError(f'encoding= must be one of text, such as "cp1252", not {encoding!r}.') from None
        first_rows = functools.cache(lambda candidate: list(islice(self.rows(candidate), _FIRST_ROWS)))
        self.separator = separator or max(_SEPARATORS, key=lambda candidate: _fit(candidate, first_rows))
        self.first_rows = first_rows(self.separator)
        if not self.first_rows:
            raise ValueError("the file is empty.")

    def lines(self) -> Iterator[str]:
        with io.TextIOWrapper(self._open(), self._encoding, newline="") as text:
            yield text.readline().removeprefix("\ufeff")
            yield from text

    def rows(self, separator: str | None = None) -> Iterator[Row]:
        """The rows that are not blank."""
        reader = csv.reader(self.lines(), delimiter=separator or self.separator, skipinitialspace=True)
        for cells in reader:
            if any(cells := list(map(str.strip, cells))):
                yield Row(reader.line_num, cells)

    def columns(self, skip: int, width: int, as_text: range | list[int], decimal: str) -> list[Any]:
        """All cells below the first `skip` lines. Arrow finds the type of the columns that are not `as_text`."""
        import pyarrow
        from pyarrow import csv as arrow

        block = min(max(_LEAST_BLOCK, _BLOCK_PER_COLUMN * width), _MOST_BLOCK)
        parsing = arrow.ParseOptions(
            delimiter=self.separator, newlines_in_values=True, invalid_row_handler=self._skip_if_blank
        )
        converting = arrow.ConvertOptions(
            column_types={str(place): pyarrow.string() for place in as_text}, null_values=MISSING, decimal_point=decimal
        )
        layout = arrow.ReadOptions(
            block_size=block, skip_rows=skip, column_names=list(map(str, range(width))), encoding=self._encoding
        )
        try:
            with self._open() as stream:
                return list(arrow.read_csv(stream, layout, parsing, converting).columns)
        except pyarrow.ArrowInvalid as error:
            for line, cells in self.rows():
                if line > skip and len(cells) != width:
                    raise ValueError(
                        f"line {line}, which starts with {cells[0][:40]!r}, has {len(cells)} cells where other lines "
                        f"have {width}. Correct or remove it."
                    ) from None
            advice = "Put one space or a tab between cells" if self.separator == " " else "Check its quotation marks"
            raise ValueError(f"a line does not have {width} cells like the others. {advice}. ({error})") from None

    def _open(self) -> Any:
        import pyarrow

        return pyarrow.input_stream(self._path if self._content is None else pyarrow.py_buffer(self._content))

    def _skip_if_blank(self, row: Any) -> str:
        return "error" if row.text.replace(self.separator, "").strip() else "skip"


def _fit(separator: str, first_rows: Callable[[str], list[Row]]) -> float:
    """How well a separator splits the first rows. Commas and semicolons also occur within cells."""
    try:
        rows = first_rows(separator)
    except csv.Error:  # A long row is then one cell, which is over the limit of the csv module.
        return 0
    widths = [len(cells) for _, cells in rows]
    if 2 * widths.count(1) >= len(widths) and min(widths[-2:], default=1) == 1:
        return 0
    if separator not in ";,":
        return math.inf if separator == "\t" else 0.5
    usual = usual_width(rows)
    return 1 + sum(width > 1 and width in (usual, usual - 1) for width in widths)


def usual_width(rows: list[Row]) -> int:
    """The most common number of cells. A tie goes to the lower rows, since titles and headers are at the top."""
    return Counter(len(cells) for _, cells in reversed(rows)).most_common(1)[0][0]


def require_distinct(names: Any, where: str) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"{where} has {name_some(repeated)} more than once. Make the names unique.")


def _worksheet_as_text(path: Path, sheet: str | None) -> bytes:
    calamine = library("python_calamine")
    try:
        with calamine.CalamineWorkbook.from_path(path) as book:
            names = [name for name in book.sheet_names if name == sheet or sheet is None]
            sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
            filled = [found for found in sheets if found.height]
            if len(filled) != 1:
                raise ValueError(f"choose a sheet that is not empty with sheet=. It has {name_some(book.sheet_names)}.")
            rows = filled[0].to_python(skip_empty_area=False)
    except calamine.CalamineError as error:
        raise ValueError(f"this is not a workbook that can be read: {error}") from None
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerows(map(_as_text, row) for row in rows)
    return text.getvalue().encode()


def _as_text(cell: Any) -> str:
    if isinstance(cell, datetime.date):
        return cell.isoformat()
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
