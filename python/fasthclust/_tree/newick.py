"""Newick text. Leaves lie at height 0 and a node at half its merge height, so a path is a cophenetic distance."""

from __future__ import annotations

import math
import re
from functools import partial
from operator import itemgetter
from typing import Any, NoReturn

import numpy as np

from fasthclust import _core
from fasthclust._input import FloatArray
from fasthclust._tree.matrix import with_counts

_PLAIN = re.compile(r"""[^\s()\[\]':;,"]+""")
# Branch lengths are often rounded, so depths may differ by this share of the tree's height.
_TOLERANCE = 1e-3


def _quoted(label: str) -> str:
    return label if _PLAIN.fullmatch(label) else "'" + label.replace("'", "''") + "'"


def write(nodes: _core.Hierarchy, labels: list[Any]) -> str:
    names = list(map(str, labels))
    if not (all(names) and _PLAIN.fullmatch("".join(names))):
        names = list(map(_quoted, names))
    ordered: tuple[str, ...] = itemgetter(*nodes.leaf_order().tolist())(names)
    return nodes.newick_template() % ordered


def _refuse(text: str, byte: int, problem: str) -> NoReturn:
    position = len(text.encode(errors="surrogatepass")[:byte].decode(errors="surrogatepass"))
    line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
    raise ValueError(f"Newick, line {line}, column {column}, at {text[position : position + 20]!r}: {problem}")


def _check_lengths(tree: dict[str, Any], extend_leaves: bool) -> None:
    if 0 < tree["bare_branches"] < tree["branches"]:
        name = repr(tree["first_bare"]) if tree["first_bare"] else "an unnamed node"
        raise ValueError(f"The branch to {name} has no length. Give every branch a length, or none.")
    if not math.isfinite(2 * tree["extent"]):
        raise ValueError("The branch lengths add up to more than a float can hold. Scale them down.")
    (near, a), (far, b) = tree["nearest"], tree["furthest"]
    if not (tree["bare_branches"] or extend_leaves) and far - near > _TOLERANCE * tree["extent"]:
        raise ValueError(
            f"The leaves of a dendrogram are equally far from its root, but {tree['labels'][a]!r} is at {near:g} and "
            f"{tree['labels'][b]!r} at {far:g}. Pass extend_leaves=True to lengthen the short branches."
        )


def read(text: str, extend_leaves: bool) -> tuple[FloatArray, list[str] | None]:
    """The linkage matrix and the labels. Observations are numbered from left to right."""
    tree = _core.parse_newick(text.encode(errors="surrogatepass"), partial(_refuse, text))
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
    return with_counts(ids[rows[:, :2].astype(np.intp)], rows[:, 2]), labels if any(labels) else None
