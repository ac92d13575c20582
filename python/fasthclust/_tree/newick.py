"""Newick text. Leaves lie at height 0 and a node at half its merge height, so a path is a cophenetic distance."""

from __future__ import annotations

import math
import os
import re
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from fasthclust import _core
from fasthclust._input import FloatArray
from fasthclust._tree.matrix import renumber_leaves, with_counts

_PLAIN = re.compile(r"""[^\s()\[\]{}':;,"=\\]+""")
_COUNTS = re.compile(r"\A[\d\s]+(?=\()")
_DECIMALS = re.compile(r"\d+([eE][+-]?\d+)?")
# Branch lengths are often rounded, so depths may differ by this share of the tree's height.
_TOLERANCE = 1e-3


def _quoted(label: str) -> str:
    return label if _PLAIN.fullmatch(label) else "'" + label.replace("'", "''") + "'"


def write(nodes: _core.Hierarchy, labels: list[Any], binary: bool) -> str:
    names = list(map(str, labels))
    if not (all(names) and _PLAIN.fullmatch("".join(names))):
        names = list(map(_quoted, names))
    ordered: tuple[str, ...] = itemgetter(*nodes.leaf_order().tolist())(names)
    return nodes.newick_template(binary) % ordered


def _refuse(text: str, byte: int, problem: str) -> NoReturn:
    position = len(text.encode(errors="surrogatepass")[:byte].decode(errors="surrogatepass"))
    line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
    raise ValueError(f"Newick, line {line}, column {column}, at {text[position : position + 20]!r}: {problem}")


def _parse(text: str, extend_leaves: bool) -> dict[str, Any]:
    """Without any lengths, each level counts as a height of 1. Among others, a missing length can only count as 0."""
    parse = partial(_core.parse_newick, text.encode(errors="surrogatepass"), refuse=partial(_refuse, text))
    tree = parse(0.5)
    if tree["bare_branches"] in (0, tree["branches"]):
        return tree
    if len(tree["bare_leaves"]) < len(tree["labels"]):
        for label in (tree["labels"][leaf] or "" for leaf in tree["bare_leaves"]):
            if _DECIMALS.fullmatch(label):
                raise ValueError(
                    f"The branch to {label!r} has no length. If it is the rest of a number, write decimal points."
                )
    if not extend_leaves:
        name = repr(tree["first_bare"]) if tree["first_bare"] else "an unnamed node"
        raise ValueError(f"The branch to {name} has no length. Pass extend_leaves=True to count such a length as 0.")
    return parse(0.0)


def _check_lengths(tree: dict[str, Any], extend_leaves: bool) -> None:
    if not math.isfinite(2 * tree["extent"]):
        raise ValueError("The branch lengths add up to more than a float can hold. Scale them down.")
    (near, a), (far, b) = tree["nearest"], tree["furthest"]
    if not (tree["bare_branches"] or extend_leaves) and far - near > _TOLERANCE * tree["extent"]:
        raise ValueError(
            f"The leaves of a dendrogram are equally far from its root, but {tree['labels'][a]!r} is at {near:g} and "
            f"{tree['labels'][b]!r} at {far:g}. Pass extend_leaves=True to lengthen the short branches."
        )


def _text_of(source: str | os.PathLike[str]) -> str:
    if isinstance(source, str):
        text = source.removeprefix("\ufeff")
    else:
        try:
            text = Path(source).read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            raise ValueError(f"{source} is not UTF-8 text ({error}). Save it as UTF-8, or pass its text.") from None
    if text.lstrip()[:6].upper() == "#NEXUS":
        raise ValueError("This is NEXUS, not Newick. Convert it, for example with Biopython's Phylo.convert.")
    # PHYLIP and PAML put the numbers of leaves and trees first. Spaces keep the columns of error messages right.
    return _COUNTS.sub(lambda counts: re.sub(r"\d", " ", counts[0]), text)


def _row_numbers(labels: list[str]) -> NDArray[np.intp] | None:
    """Each leaf's row, if the labels are the row numbers from 0, as we write them, or from 1, as R does."""
    if not all(map(str.isdecimal, labels)):
        return None
    first = 0 if "0" in labels else 1
    row_of = {str(first + row): row for row in range(len(labels))}
    return np.array([row_of[label] for label in labels]) if row_of.keys() == set(labels) else None


def read(source: str | os.PathLike[str], extend_leaves: bool) -> tuple[FloatArray, list[str] | None]:
    """The linkage matrix and the labels. Observations are numbered by their row numbers, or from left to right."""
    text = _text_of(source)
    tree = _parse(text, extend_leaves)
    labels = [label or "" for label in tree["labels"]]
    n = len(labels)
    if n < 2:
        raise ValueError(
            f"A tree needs at least two leaves, as in '(a,b);', but the Newick text is {text[:60]!r}."
            + " If that is the name of a file, pass it as a pathlib.Path." * bool(text.strip() and "(" not in text)
        )
    _check_lengths(tree, extend_leaves)
    # Sorting by the greatest height at or below a merge keeps children first.
    order = np.argsort(tree["merges"][:, 3], kind="stable")
    rows = tree["merges"].take(order, axis=0)
    ids = np.arange(2 * n - 1)[::-1].copy()  # The leaves are found from the end, by their negative numbers.
    ids[order] = np.arange(n, 2 * n - 1)
    Z = with_counts(ids[rows[:, :2].astype(np.intp)], rows[:, 2])
    if (numbers := _row_numbers(labels)) is not None:
        return renumber_leaves(Z, numbers), [labels[leaf] for leaf in np.argsort(numbers).tolist()]
    return Z, labels if any(labels) else None
