"""Cells as numbers: what is missing, the decimal mark, and the message for what is no number."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from fasthclust._input import FloatArray

MISSING = ["", "NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "NULL", "null"]

_NUMBER = r"^[-+]?([0-9]+({0}[0-9]*)?|{0}[0-9]+)([eE][-+]?[0-9]+)?$"
_EITHER_MARK = re.compile(_NUMBER.format("[.,]"))
_MAY_BE_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")


def is_number(cell: str) -> bool:
    return bool(_EITHER_MARK.match(cell))


def is_fraction(cell: str) -> bool:
    return is_number(cell) and ("." in cell or "," in cell)


def decimal_mark(given: str | None, cells: Iterable[str], separator: str) -> str:
    """The mark that is given, or else the one that these cells prove. In "1,234" it might divide thousands."""
    if given is not None:
        if given not in (".", ","):
            raise ValueError(f'decimal= must be "." or ",", not {given!r}.')
        return given
    doubtful = None
    for cell in filter(is_fraction, cells):
        if not _MAY_BE_THOUSANDS.fullmatch(cell):
            return "," if "," in cell else "."
        doubtful = cell
    if doubtful and (separator == ";" or "," in doubtful):
        raise ValueError(f'{doubtful!r} may be a fraction or thousands. Name the decimal mark, as in decimal=",".')
    return "."


def trimmed(cells: Any) -> Any:
    """An Arrow column as text, without spaces around it."""
    import pyarrow.compute as compute

    return compute.utf8_trim_whitespace(cells.cast("string"))


def filled(cells: Any) -> Any:
    """As `trimmed`, with null for what is missing."""
    import pyarrow
    import pyarrow.compute as compute

    text = trimmed(cells)
    return compute.if_else(compute.is_in(text, pyarrow.array(MISSING)), None, text)


def matches(text: Any, pattern: str) -> Any:
    """For each cell of an Arrow column, whether it has this regular expression."""
    import pyarrow.compute as compute

    return np.asarray(compute.match_substring_regex(text, pattern).fill_null(False))


def are_numbers(text: Any, decimal: str) -> Any:
    return matches(text, _NUMBER.format(re.escape(decimal)))


def holds_numbers(cells: Any) -> bool:
    """Whether the type of an Arrow column is one of numbers or flags."""
    from pyarrow import types

    kinds = types.is_floating, types.is_integer, types.is_boolean, types.is_decimal, types.is_null
    return any(is_kind(cells.type) for is_kind in kinds)


def as_numbers(cells: Any, decimal: str, place: Callable[[int], str], advice: str = "") -> FloatArray:
    """An Arrow column as float64, with NaN for what is missing. `place` says where a cell is, for the error."""
    import pyarrow.compute as compute

    if not holds_numbers(cells):
        text = compute.replace_substring(filled(cells), "\N{MINUS SIGN}", "-")
        for odd in np.flatnonzero(np.asarray(text.is_valid()) & ~are_numbers(text, decimal))[:1].tolist():
            cell = text[odd].as_py()
            advice = f" The decimal mark is taken to be {decimal!r}: see decimal=." if is_number(cell) else advice
            raise ValueError(
                f"{cell[:40]!r} ({place(odd)}) is not a plain number. Correct it, or write NA if it is missing.{advice}"
            )
        cells = text if decimal == "." else compute.replace_substring(text, decimal, ".")
    return np.asarray(cells.cast("float64", safe=False))
