"""The command line and the files that the analyses share: a table of genes by samples, and a sample sheet."""

import argparse
import sys
from pathlib import Path

import pandas as pd

import fasthclust as fh


def command_line(description: str, column: str) -> argparse.ArgumentParser:
    """`column` says what the analysis wants from the sample sheet."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("tables", nargs="*", type=Path, metavar="TABLE", help="genes in rows and samples in columns")
    parser.add_argument("--samples", type=Path, metavar="SHEET", help="a row for each sample, with its name first")
    parser.add_argument("--column", help=f"the sheet's column with {column}, if it has several")
    parser.add_argument("--decimal", choices=[".", ","], help="the decimal mark in the files, if it is doubtful")
    parser.add_argument("--out", type=Path, default=Path("figures"), help="the folder for the figures")
    return parser


def read_study(args: argparse.Namespace, *, several: bool = False) -> tuple[list[pd.DataFrame], pd.DataFrame]:
    """The tables, all with the first one's order of samples, and the sheet's rows for those samples."""
    if not args.tables or not args.samples or (len(args.tables) > 1 and not several):
        sys.exit(f"Give {'the tables' if several else 'one table'} and --samples, or neither.")
    tables = [_read(path, decimal=args.decimal) for path in args.tables]
    sheet, names = _read(args.samples, decimal=args.decimal, keep_text=True), tables[0].columns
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


def _read(path: Path, **options) -> pd.DataFrame:
    try:
        return fh.read_table(path, **options)
    except (OSError, ValueError) as error:
        sys.exit(str(error))
