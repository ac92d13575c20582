"""Newick text. Leaves lie at height 0 and a node at half its merge height, so a path is a cophenetic distance."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np

from fasthclust import _core
from fasthclust._input import FloatArray
from fasthclust._tree.matrix import with_counts

_PLAIN = re.compile(r"""[^\s()\[\]':;,"]+""")
_TOKEN = re.compile(
    r"""\s*+(?: (?P<mark>[(),:;]) | '(?P<quoted>(?:[^']|'')*+)' | (?P<comment>\[[^\]]*+\])
    | (?P<plain>[^()\[\]':;,\r\n]++) | (?P<stray>.) | \Z )""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"[-+]?+(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?+[0-9]++)?+")
# Branch lengths are often rounded, so depths may differ by this share of the tree's height.
_TOLERANCE = 1e-3


def _quoted(label: str) -> str:
    return label if _PLAIN.fullmatch(label) else "'" + label.replace("'", "''") + "'"


def write(nodes: _core.Hierarchy, labels: list[Any]) -> str:
    n, begins, sizes = nodes.leaves, nodes.begins(), nodes.sizes()
    levels = np.concatenate([np.zeros(n), nodes.heights() / 2])
    lengths = levels[nodes.parents()] - levels
    opened = np.bincount(begins[n:], minlength=n)[begins[:n]].tolist()
    starts = ["(" * count + _quoted(str(label)) for count, label in zip(opened, labels, strict=True)] + [")"] * (n - 1)
    is_left = (begins == begins[nodes.parents()]).tolist()
    pieces = [
        f"{start}:{length!r}{',' * left}" for start, length, left in zip(starts, lengths.tolist(), is_left, strict=True)
    ]
    pieces[-1] = ");"
    return "".join([pieces[node] for node in np.argsort(begins + sizes, kind="stable").tolist()])


@dataclass(slots=True)
class _Clade:
    """A leaf or a closed bracket, with the indices of its children among the clades before it."""

    children: list[int] = field(default_factory=list)
    label: str | None = None
    length: float | None = None


def _refuse(text: str, position: int, problem: str) -> NoReturn:
    line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
    raise ValueError(f"Newick, line {line}, column {column}, at {text[position : position + 20]!r}: {problem}")


def _parse(text: str) -> list[_Clade]:
    """The clades, each after its children."""
    clades: list[_Clade] = []
    open_brackets: list[list[int]] = []
    current, wants_length, ended = _Clade(), False, False
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup
        if kind is None or kind == "comment":
            continue
        value, problem = token[kind], ""
        if ended:
            problem = "text follows the semicolon. Pass one tree at a time."
        elif wants_length:
            if kind == "plain" and _NUMBER.fullmatch(value.rstrip()) and math.isfinite(float(value.rstrip())):
                current.length, wants_length = float(value.rstrip()), False
            else:
                problem = "a branch length must be a finite number. Put a label with a colon in single quotes."
        elif kind == "stray":
            problem = "this quote or square bracket has no partner. Put a label with one in single quotes."
        elif kind != "mark":
            if current.label is not None or current.length is not None:
                problem = "a comma is missing, or a label needs single quotes."
            current.label = value.replace("''", "'") if kind == "quoted" else value.rstrip()
        elif value == ":":
            problem = "" if current.length is None else "the branch already has a length."
            wants_length = True
        elif value == "(":
            if current.children or current.label is not None or current.length is not None:
                problem = (
                    "a bracket must start the text, or follow a comma or a bracket. Put a label with one in quotes."
                )
            open_brackets.append([])
        elif value == ";":
            problem, ended = "a bracket is still open." if open_brackets else "", True
        elif not open_brackets:
            problem = "no bracket is open."
        else:
            open_brackets[-1].append(len(clades))
            clades.append(current)
            current = _Clade(open_brackets.pop() if value == ")" else [])
        if problem:
            _refuse(text, token.start(kind), problem)
    if open_brackets or wants_length:
        _refuse(text, len(text), "the text ends before the tree does.")
    return [*clades, current]


def _levels(clades: list[_Clade], extend_leaves: bool) -> list[float]:
    """How far each clade lies above its furthest leaf."""
    bare = [clade for clade in clades[:-1] if clade.length is None]
    if 0 < len(bare) < len(clades) - 1:
        name = repr(bare[0].label) if bare[0].label else "an unnamed node"
        raise ValueError(f"The branch to {name} has no length. Give every branch a length, or none.")
    lengths = [0.5 if clade.length is None else clade.length for clade in clades]
    # Each clade's nearest and furthest leaf, as (distance, clade).
    nearest = [(0.0, index) for index in range(len(clades))]
    furthest = nearest.copy()
    for index, clade in enumerate(clades):
        if clade.children:
            nearest[index] = min([(nearest[c][0] + lengths[c], nearest[c][1]) for c in clade.children])
            furthest[index] = max([(furthest[c][0] + lengths[c], furthest[c][1]) for c in clade.children])
    levels = [distance for distance, _ in furthest]
    extent = max(map(abs, levels))
    if not math.isfinite(2 * extent):
        raise ValueError("The branch lengths add up to more than a float can hold. Scale them down.")
    if not (bare or extend_leaves) and furthest[-1][0] - nearest[-1][0] > _TOLERANCE * extent:
        (near, a), (far, b) = nearest[-1], furthest[-1]
        raise ValueError(
            f"The leaves of a dendrogram are equally far from its root, but {clades[a].label!r} is at {near:g} and "
            f"{clades[b].label!r} at {far:g}. Pass extend_leaves=True to lengthen the short branches."
        )
    return levels


def read(text: str, extend_leaves: bool) -> tuple[FloatArray, list[str] | None]:
    """The linkage matrix and the labels. Observations are numbered from left to right."""
    clades = _parse(text)
    labels = [clade.label or "" for clade in clades if not clade.children]
    n = len(labels)
    if n < 2:
        raise ValueError(
            f"A tree needs at least two leaves, as in '(a,b);', but the Newick text is {text[:60]!r}."
            + " If that is the name of a file, pass it as a pathlib.Path." * bool(text.strip() and "(" not in text)
        )
    node_of: list[int] = []
    merges: list[tuple[int, int, float]] = []
    peaks = [-math.inf] * n  # each node's greatest height, its own or below: sorting by it keeps children first
    leaves = iter(range(n))
    for clade, level in zip(clades, _levels(clades, extend_leaves), strict=True):
        node = node_of[clade.children[0]] if clade.children else next(leaves)
        for child in clade.children[1:]:
            merges.append((node, node_of[child], 2 * level))
            peaks.append(max(level, peaks[node], peaks[node_of[child]]))
            node = len(peaks) - 1
        node_of.append(node)
    order = np.argsort(peaks, kind="stable")
    rows = np.array(merges)[order[n:] - n]
    return with_counts(np.argsort(order)[rows[:, :2].astype(np.intp)], rows[:, 2]), labels if any(labels) else None
