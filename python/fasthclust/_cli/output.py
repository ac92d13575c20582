"""The command's files. They appear only once all of them are whole."""

from __future__ import annotations

import argparse
import contextlib
import csv
import hashlib
import io
import json
import platform
import re
import tempfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas
import pyarrow
import pyarrow.csv

from fasthclust import Tree, __version__
from fasthclust._files.numbers import is_number

CLUSTERS, NEWICK, TREE, ORDERED, RECORD = "clusters.tsv", "tree.nwk", "tree.json", "ordered.tsv", "settings.json"
FIGURES = ("figure.pdf", "figure.html")

_NAMES = (CLUSTERS, NEWICK, TREE, ORDERED, *FIGURES, RECORD)
_LIBRARIES = ("numpy", "pandas", "pyarrow", "matplotlib", "bokeh")
_FORMULA = re.compile(r"\s*[=+\-@]")
_NEEDS_QUOTES = re.compile(r'["\t\r\n]')


@contextlib.contextmanager
def staged(folder: Path, inputs: list[Path]) -> Iterator[Path]:
    """A scratch folder, whose files replace the results in `folder` if the block ends well."""
    for target in filter(Path.exists, (folder / name for name in _NAMES)):
        if any(target.samefile(path) for path in inputs):
            raise ValueError(f"{target} is an input, and would be overwritten. Choose another folder for --out.")
        if not target.is_file():
            raise ValueError(f"{target} is in the way of a result. Choose another folder for --out.")
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as name:
            scratch, earlier = Path(name), _earlier_results(folder)
            yield scratch
            for result in _NAMES:
                if (scratch / result).exists():
                    (scratch / result).replace(folder / result)
                elif result in earlier:  # It would not match the new tree.
                    (folder / result).unlink(missing_ok=True)
    except BaseException:
        with contextlib.suppress(OSError):
            for path in made:
                path.rmdir()
        raise


def write_tree(folder: Path, tree: Tree, selection: dict[str, Any]) -> None:
    (folder / NEWICK).write_text(tree.to_newick() + "\n", encoding="utf-8")
    (folder / TREE).write_text(json.dumps(tree.to_dict() | selection) + "\n", encoding="utf-8")


def write_clusters(folder: Path, tree: Tree, clusters: Any) -> None:
    table = pandas.DataFrame({"cluster": pandas.Series(clusters).to_numpy()}, tree.labels)
    write_table(folder / CLUSTERS, table.rename_axis("label"))


def write_table(path: Path, table: Any) -> None:
    """Tab-separated text, in which a missing value is an empty cell."""
    labels, header = list(map(_as_text, table.index)), io.StringIO()
    names = map(_as_text, [table.index.name or "label", *table.columns])
    csv.writer(header, delimiter="\t", lineterminator="\n").writerow(names)
    columns = [pyarrow.array(labels), *(pyarrow.array(values, from_pandas=True) for values in table.to_numpy().T)]
    quoting = "needed" if any(map(_NEEDS_QUOTES.search, labels)) else "none"
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter="\t", quoting_style=quoting)
    with path.open("wb") as file:
        file.write(header.getvalue().encode())
        pyarrow.csv.write_csv(pyarrow.table(columns, names=[""] * len(columns)), file, options)


def write_record(folder: Path, args: argparse.Namespace, tree: Tree, inputs: list[Path]) -> None:
    settings = {name: value for name, value in vars(args).items() if value is not None and name != "arguments"}
    settings |= {"method": tree.method, "metric": tree.metric, "scale": bool(tree.options.get("scale"))}
    versions = {"fasthclust": __version__, "python": platform.python_version()}
    record = {
        "command": ["fasthclust", *args.arguments],
        "settings": settings,
        "sha256": {str(path): _digest(path) for path in inputs},
        "results": [name for name in _NAMES if (folder / name).exists()],
        "versions": versions | {name: metadata.version(name) for name in _LIBRARIES},
    }
    (folder / RECORD).write_text(json.dumps(record, indent=2, default=str) + "\n", encoding="utf-8")


def _earlier_results(folder: Path) -> list[str]:
    try:
        return list(json.loads((folder / RECORD).read_bytes())["results"])
    except (OSError, ValueError, LookupError, TypeError):
        return []


def _as_text(label: Any) -> str:
    """A spreadsheet takes what follows an apostrophe as text, where it would otherwise run a formula."""
    text = str(label)
    return "'" + text if _FORMULA.match(text) and not is_number(text) else text


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
