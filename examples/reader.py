"""The command line and the files that the analyses share: a table of genes by samples, and a sample sheet."""

import argparse
import csv
import gzip
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

MISSING = {"", "na", "nan", "n/a", "#n/a", "null"}


def command_line(description: str, column: str) -> argparse.ArgumentParser:
    """`column` says what the analysis wants from the sample sheet."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("tables", nargs="*", type=Path, metavar="TABLE", help="genes in rows and samples in columns")
    parser.add_argument("--samples", type=Path, metavar="SHEET", help="a row for each sample, with its name first")
    parser.add_argument("--column", help=f"the sheet's column with {column}, if it has several")
    parser.add_argument("--decimal", choices=[".", ","], default=".", help="the decimal mark in the files")
    parser.add_argument("--out", type=Path, default=Path("figures"), help="the folder for the figures")
    return parser


def read_study(args: argparse.Namespace, *, several: bool = False) -> tuple[list[pd.DataFrame], pd.DataFrame]:
    """The tables, all with the first one's order of samples, and the sheet's rows for those samples."""
    if not args.tables or not args.samples or (len(args.tables) > 1 and not several):
        sys.exit(f"Give {'the tables' if several else 'one table'} and --samples, or neither.")
    tables = [read_table(path, args.decimal) for path in args.tables]
    sheet, names = read_sheet(args.samples, args.decimal), tables[0].columns
    for path, table in zip(args.tables, tables, strict=True):
        if len(odd := names.symmetric_difference(table.columns)):
            sys.exit(f"{path} and {args.tables[0]} must have the same samples, but only one has {list(odd[:5])}.")
    if len(lacking := names.difference(sheet.index, sort=False)):
        sys.exit(f"{args.samples} has no row for {list(lacking[:5])}, which {args.tables[0]} has as samples.")
    if unused := len(sheet) - len(names):
        print(f"{args.samples} has {unused} more samples than the table, which are left out.", file=sys.stderr)
    return [table[names] for table in tables], sheet.loc[names]


def chosen_column(sheet: pd.DataFrame, name: str | None) -> pd.Series:
    if name is None and sheet.shape[1] == 1:
        return sheet.iloc[:, 0]
    if name not in sheet:
        sys.exit(f"Choose one of the sample sheet's columns with --column: {', '.join(sheet)}.")
    return sheet[name]


def require_complete(table: pd.DataFrame) -> pd.DataFrame:
    """For the methods that cannot leave values out."""
    if len(gaps := table.index[table.isna().any(axis=1)]):
        sys.exit(f"This analysis needs complete data. Drop or impute the {len(gaps)} rows with gaps: {list(gaps[:5])}.")
    return table


def most_variable(table: pd.DataFrame, count: int) -> pd.DataFrame:
    spread = table.std(axis=1).reset_index(drop=True)
    return table.iloc[spread[spread > 0].nlargest(count).index]


def save(figure, args: argparse.Namespace, name: str) -> None:
    args.out.mkdir(parents=True, exist_ok=True)
    figure.savefig(args.out / f"{name}.png")
    print(f"Saved {args.out / name}.png")


def read_table(path: Path, decimal: str = ".") -> pd.DataFrame:
    cells = _read_cells(path)
    if len(totals := cells.index[cells.index.str.fullmatch(r"(grand |sub)?totals?:?|sum", case=False)]):
        sys.exit(f"{path} has a row of totals, {totals[0]!r}. Remove it.")
    numbers = cells.apply(_numbers, decimal=decimal)
    for row, column in np.argwhere(~np.isfinite(numbers) & cells.notna())[:1]:
        sys.exit(
            f"{path}: {cells.iat[row, column]!r} (row {cells.index[row]!r}, column {cells.columns[column]!r}) is not a "
            f"plain number with the decimal mark {decimal!r}. Correct it, write NA if it is missing, or set --decimal."
        )
    return numbers


def read_sheet(path: Path, decimal: str = ".") -> pd.DataFrame:
    sheet = _read_cells(path)
    _require_distinct(sheet.index, path, "first column")
    for name, column in sheet.items():
        numbers, levels = _numbers(column, decimal), column.dropna().unique()
        if numbers.nunique() == len(levels) and numbers.count() == column.count():
            sheet[name] = numbers.convert_dtypes()
        elif numbers.nunique() > len(levels) / 2 > 5:
            odd = column[numbers.isna()].dropna()
            if len(odd):
                sys.exit(f"{path}: column {name!r} holds numbers, but also {odd.iloc[0]!r}. Write NA if it is missing.")
        spellings = Counter(level.casefold() for level in levels)
        if alike := [level for level in levels if spellings[level.casefold()] > 1]:
            sys.exit(f"{path}: column {name!r} has values that differ only in case, {alike[:4]}. Use one spelling.")
    return sheet


def _numbers(cells: pd.Series, decimal: str) -> pd.Series:
    swapped = cells if decimal == "." else cells.str.translate(str.maketrans(",.", ".,"))
    return pd.to_numeric(swapped, errors="coerce").astype(float)


def _read_cells(path: Path) -> pd.DataFrame:
    """The text of a tab-, comma- or semicolon-separated file, labelled by its header and its first column."""
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig", newline="") as file:
            lines = file.readlines()
        separator = max("\t;,", key=lambda mark: sum(len(row) > 1 for row in csv.reader(lines[:50], delimiter=mark)))
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except (OSError, EOFError, UnicodeError, csv.Error) as error:
        sys.exit(f"{path} cannot be read as a table in UTF-8 text: {error}")
    rows = [(line, row) for line, row in rows if any(row)]
    # Titles and comments above the header fill one cell.
    while rows and sum(map(bool, rows[0][1])) == 1 and rows[0][1][0] and not _is_header_from_r(rows):
        del rows[0]
    if len(rows) < 2:
        sys.exit(f"{path} needs a header and rows below it, with tabs, commas or semicolons between the cells.")
    header = [""] * _is_header_from_r(rows) + rows[0][1]
    for line, row in rows[1:]:
        if len(row) != len(header):
            sys.exit(f"{path}: line {line} has {len(row)} cells, but the header, line {rows[0][0]}, has {len(header)}.")
    cells = pd.DataFrame([header] + [row for _, row in rows[1:]], dtype=object)
    cells = cells.loc[:, cells.ne("").any()]
    names, body = cells.iloc[0], cells.iloc[1:]
    if names.iloc[1:].eq("").any() or body.iloc[:, 0].eq("").any():
        sys.exit(f"{path} has a row or a column without a name. Name it or remove it.")
    _require_distinct(names.iloc[1:], path, "header")
    body = body.set_index(body.columns[0]).set_axis(list(names.iloc[1:]), axis=1).rename_axis(names.iloc[0])
    return body.mask(body.map(str.casefold).isin(MISSING))


def _is_header_from_r(rows: list[tuple[int, list[str]]]) -> bool:
    """R's write.table leaves out the heading of the first column."""
    return all(rows[0][1]) and {len(row) for _, row in rows[1:]} == {len(rows[0][1]) + 1}


def _require_distinct(names: pd.Index | pd.Series, path: Path, where: str) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        sys.exit(f"{path} has {repeated[0]!r} more than once among the names in its {where}. Make them unique.")
