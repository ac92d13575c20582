"""What every reader does first: the path, its format, the library for it, and the options that apply."""

from __future__ import annotations

import csv
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

_COMPRESSED = (".gz", ".bz2", ".zst")


def library(name: str, extra: str = "files") -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        raise ImportError(f'Reading this file needs {name}: pip install "fasthclust[{extra}]".') from error


def ending(path: Path) -> str:
    """The ending that names the format, as ".tsv" does in "a.tsv.gz"."""
    return (path.with_suffix("") if path.suffix in _COMPRESSED else path).suffix.lower()


@contextmanager
def reading(given: str | os.PathLike[str]) -> Iterator[Path]:
    """The path of a file, in a context that puts its name before each complaint about its content."""
    path = Path(given).expanduser()
    if path.exists() and not path.is_file():
        raise ValueError(f"{path} is a folder or a pipe. Give the name of a file.")
    path.open("rb").close()
    library("pyarrow"), library("pandas")
    try:
        yield path
    except UnicodeError as error:
        raise ValueError(
            f"{path}: this is not {getattr(error, 'encoding', 'such')} text. Save it as UTF-8, or name its encoding, "
            'as in encoding="cp1252" or encoding="utf-16".'
        ) from None
    except (ValueError, OSError, EOFError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None


def refuse_idle(what: str, **arguments: Any) -> None:
    for name, value in arguments.items():
        if value is not None:
            raise ValueError(f"{name}= does not apply to {what}.")
