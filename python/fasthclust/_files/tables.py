"""`read_table`: each format becomes named Arrow columns, and those become a data frame."""

from __future__ import annotations

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from fasthclust import _core
from fasthclust._files.columns import Columns, as_measurements, as_sample_sheet, without
from fasthclust._files.grid import Grid
from fasthclust._files.header import find_header
from fasthclust._files.numbers import MISSING, decimal_mark, filled, is_fraction, is_number, trimmed
from fasthclust._files.opening import ending, library, reading, refuse_idle
from fasthclust._input import as_floats, name_some
from fasthclust._input.arguments import whole_number


def read_table(
    path: str | os.PathLike[str],
    *,
    keep_text: bool = False,
    label_column: str | Literal[False] | None = None,
    drop: str | Sequence[str] = (),
    sheet: str | None = None,
    skip: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Any:
    """Read a table with the names of its columns in a header, and those of its rows in the first column.

    Names stay text, exactly as they are written. An empty cell, NA, N/A, NaN or NULL is a missing value. What is
    doubtful is a ValueError that gives the place and the cause. It needs the extra ``files``.

    Parameters
    ----------
    path : str or Path
        Excel (.xlsx, .xls, .ods), .parquet, .h5ad or .npy. Any other file is text, such as TSV, CSV or GCT, which may
        be compressed (.gz, .bz2, .zst).
    keep_text : bool
        Keep columns of text, as for a sample sheet. By default they are left out with a warning, and the result's
        ``attrs["text_columns"]`` lists them.
    label_column : str or False, optional
        The column with the names of the rows, if it is not the first. With False the rows are numbered.
    drop : str or list of str
        The names of rows or columns to leave out.
    sheet : str, optional
        The sheet of a workbook, if it has several.
    skip : int, optional
        The number of lines above the header. By default titles and comments are passed over.
    separator, decimal : str, optional
        The character between cells, and the decimal mark. By default the first rows decide.
    encoding : str, optional
        That of a text file, if it is not UTF-8.

    Returns
    -------
    pandas.DataFrame

    Examples
    --------
    >>> import fasthclust as fh
    >>> from pathlib import Path
    >>> _ = Path("genes.csv").write_text("gene;007;008\\nSEPT2;1,5;2\\nNA;;4\\n")
    >>> fh.read_table("genes.csv")
           007  008
    gene
    SEPT2  1.5  2.0
    NA     NaN  4.0
    """
    drop = [drop] if isinstance(drop, str) else list(drop)
    skip = None if skip is None else whole_number(skip, "skip", 0)
    with reading(path) as file:
        kind = ending(file)
        if kind in (".parquet", ".pq", ".h5ad", ".npy"):
            refuse_idle(f"a {kind} file", sheet=sheet, skip=skip, separator=separator, decimal=decimal)
            refuse_idle(f"a {kind} file", encoding=encoding)
        if kind in (".h5ad", ".npy"):
            refuse_idle(f"a {kind} file", label_column=label_column, drop=drop or None, keep_text=keep_text or None)
            return _read_npy(file) if kind == ".npy" else _read_h5ad(file)
        if kind in (".parquet", ".pq"):
            columns = _parquet_columns(file, label_column)
        else:
            columns = _text_columns(Grid(file, separator, encoding, sheet), skip, label_column, decimal, keep_text)
        columns = without(columns, drop)
        table = as_sample_sheet(columns) if keep_text else as_measurements(columns)
    if text := table.attrs.get("text_columns"):
        warnings.warn(f"{path}: columns of text are left out: {name_some(text)}.", stacklevel=2)
    return table


def _text_columns(grid: Grid, skip: int | None, label_column: Any, decimal: str | None, keep_text: bool) -> Columns:
    header = find_header(grid.first_rows, skip)
    names = header.names
    above = [line for line, _ in grid.first_rows if line >= header.line][: header.annotation_rows + 1][-1]
    body = [cells for line, cells in grid.first_rows if line > above and len(cells) == len(names)]
    # A sheet may have been typed with a margin of empty columns.
    first = next(place for place, name in enumerate(names) if name or any(cells[place] for cells in body))
    key = first if label_column is None else _place_of(label_column, names)
    if label_column is None and _are_measured([cells[first] for cells in body]):
        raise ValueError(
            f"the first column holds numbers such as {body[0][first]}, where the names of the rows should be. Confirm "
            f"that they are names with label_column={names[first]!r}, or pass label_column=False."
        )
    kept = [place for place in range(len(names)) if place != key and place not in header.annotation_columns]
    mark = decimal_mark(decimal, (cells[place] for cells in body for place in kept), grid.separator)
    as_text = range(len(names)) if keep_text else [*header.annotation_columns, *([] if key is None else [key])]
    cells = grid.columns(above, len(names), as_text, mark)
    if any(column.type == "binary" for column in cells):  # Arrow's type for what it cannot decode
        raise UnicodeDecodeError("utf-8", b"", 0, 0, "")
    if header.stated_rows not in (None, len(cells[0])):
        raise ValueError(f"line 2 announces {header.stated_rows:,} rows, but there are {len(cells[0]):,}.")
    kept = [place for place in kept if names[place] or filled(cells[place]).null_count < len(cells[place])]
    for place in kept:
        if not names[place]:
            raise ValueError(f"column {place + 1} has no name in the header, line {header.line}. Name or remove it.")
    labels = None if key is None else _index(trimmed(cells[key]), names[key])
    return Columns([names[place] for place in kept], [cells[place] for place in kept], labels, mark)


def _are_measured(cells: list[str]) -> bool:
    return any(map(is_fraction, cells)) and all(is_number(cell) or cell in MISSING for cell in cells)


def _parquet_columns(path: Path, label_column: Any) -> Columns:
    """The labels are the index that pandas stored, or else a first column of text."""
    from pyarrow import parquet, types

    table = parquet.read_table(path)
    stored = [name for name in (table.schema.pandas_metadata or {}).get("index_columns", []) if isinstance(name, str)]
    if label_column is None and stored:
        label_column = stored[0]
    elif label_column is None:
        first = table.schema.field(0)
        if types.is_integer(first.type):
            raise ValueError(
                f"the first column may hold names or values. Pass label_column={first.name!r} or label_column=False."
            )
        label_column = False if types.is_floating(first.type) or types.is_boolean(first.type) else first.name
    labels = None
    if (key := _place_of(label_column, table.column_names)) is not None:
        labels = _index(table[key].cast("string").fill_null(""), label_column.replace("__index_level_0__", ""))
    table = table.drop_columns(list({*stored, label_column} - {False}))
    return Columns(table.column_names, table.columns, labels, ".")


def _place_of(label_column: Any, names: list[str]) -> int | None:
    if label_column is False:
        return None
    if label_column not in names:
        raise ValueError(f"there is no column {label_column!r} for the labels. The columns are {name_some(names)}.")
    return names.index(label_column)


def _index(labels: Any, name: str) -> Any:
    import pandas

    return pandas.Index(labels.to_pylist(), name=name or None)


def _read_npy(path: Path) -> Any:
    import pandas

    with path.open("rb") as file:
        values = np.lib.format.read_array(file, allow_pickle=False)
    if values.ndim != 2:
        raise ValueError(f"a table has two dimensions, but this array has shape {values.shape}.")
    return pandas.DataFrame(as_floats(values), copy=False)


def _read_h5ad(path: Path) -> Any:
    data = library("anndata", "h5ad").read_h5ad(path)
    if data.X is None:
        raise ValueError("the file has no .X. Open it with anndata, and name a layer= when you cluster it.")
    _core.require_memory(float(data.X.dtype.itemsize) * data.n_obs * data.n_vars)
    return data.to_df()
