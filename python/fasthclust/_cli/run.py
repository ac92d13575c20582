"""The command's steps: read, cluster, cut, draw and write."""

from __future__ import annotations

import argparse
import json
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas
import pyarrow
from tqdm import tqdm

import fasthclust as fh
from fasthclust._cli import output
from fasthclust._cli.arguments import READING
from fasthclust._clustering.methods import r_method
from fasthclust._control import thread_count
from fasthclust._input import Axis, name_some, positions_of, standardize

_MOST_CATEGORIES = 20  # a column of text with more names the samples, and does not group them
_MOST_SIZES = 10


class _Steps:
    """One bar for all steps, in a terminal only. A call reports the share of the present step that is done."""

    def __init__(self, count: int, quiet: bool) -> None:
        self.bar = tqdm(total=count, disable=quiet or None, leave=False, bar_format="{l_bar}{bar}| {elapsed}")
        self._done = -1

    def begin(self, name: str) -> None:
        self._done += 1
        self(0.0)
        self.bar.set_description(name)

    def __call__(self, share: float) -> None:
        self.bar.update(self._done + share - self.bar.n)


def run(args: argparse.Namespace) -> str:
    """Writes the results, and returns a summary."""
    if thread_count(args.threads):
        pyarrow.set_cpu_count(args.threads)
    args.method = None if args.tree else r_method(args.method or "complete").name
    inputs = [path for path in (args.input, args.samples, args.tree) if path]
    steps = _Steps(4 if args.no_figures else 5, args.quiet)
    control: dict[str, Any] = {"threads": args.threads, "progress": steps}
    with steps.bar, output.staged(args.out, inputs) as folder:
        steps.begin("Reading")
        tree = _saved_tree(args) if args.tree else None
        data = _read_data(args)
        of: Axis = args.of or "rows"
        is_table = data is not None and not args.distances
        sheet = _read_sheet(args) if args.samples else None

        steps.begin("Clustering")
        if tree is None:
            tree = fh.hclust(data, args.method, args.metric, of=of, scale=bool(args.scale), **control)

        steps.begin("Cutting")
        clusters = _cut(tree, data, of, args, control)
        if is_table:
            observations = data if of == "rows" else data.T
            features, scores = _feature_tree(observations, control)

        steps.begin("Writing")
        output.write_tree(folder, tree, {"of": of if is_table else args.of, "top": args.top})
        if clusters is not None:
            output.write_clusters(folder, tree, clusters)
        if is_table:
            order = positions_of(tree.labels, observations.index, str(args.input))[tree.order]
            ordered = observations.iloc[order, slice(None) if features is None else features.order]
            output.write_table(folder / output.ORDERED, ordered if of == "rows" else ordered.T)

        if not args.no_figures:
            steps.begin("Drawing")
            if is_table:
                shown = observations if args.show == "values" else scores
                figure = _heatmap(shown, tree, features, clusters, sheet, args)
            else:
                figure = fh.plot.dendrogram(tree, clusters=clusters, annotations=sheet)
            for name in output.FIGURES:
                figure.save(folder / name)
        output.write_record(folder, args, tree, inputs)
    return _summary(tree, clusters, "observations" if not is_table else of, args.out)


def _saved_tree(args: argparse.Namespace) -> fh.Tree:
    """The tree, whose file also says which part of the table it was made from."""
    try:
        fields = json.loads(args.tree.read_bytes())
        tree = fh.Tree.from_dict(fields)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{args.tree} is not a saved tree: {error}") from None
    if args.of and fields.get("of") not in (None, args.of):
        raise ValueError(f"{args.tree} is a tree of {fields['of']}, which --of cannot change.")
    args.of, args.top = args.of or fields.get("of"), fields.get("top")
    labels = pandas.RangeIndex(len(tree)) if tree.labels is None else tree.labels
    return fh.Tree(tree.Z, labels, tree.method, tree.metric, tree.options)


def _read_data(args: argparse.Namespace) -> Any:
    if args.input is None:
        return None
    given = {name: value for name in READING if (value := getattr(args, name)) is not None}
    if args.distances:
        return fh.read_distances(
            args.input, similarity=args.similarity, absent=args.absent, layout=args.layout, **given
        )
    table = fh.read_table(args.input, **given)
    if args.top is None:
        return table
    axis = 0 if args.of == "columns" else 1
    spread = table.var(axis=1 - axis).to_numpy()
    # An infinite value has no variance, and must reach the clustering to be reported.
    spread = np.where(np.isinf(table).any(axis=1 - axis), np.inf, spread)
    return table.take(np.sort(np.argsort(-spread, kind="stable")[: args.top]), axis=axis)


def _read_sheet(args: argparse.Namespace) -> Any:
    sheet = fh.read_table(args.samples, keep_text=True)
    if args.annotate:
        if unknown := [name for name in args.annotate if name not in sheet]:
            raise ValueError(f"{args.samples} has no column {name_some(unknown)}. It has {name_some(sheet.columns)}.")
        return sheet[list(dict.fromkeys(args.annotate))]
    text, counts = sheet.select_dtypes(exclude="number"), sheet.nunique()
    if idle := [name for name, count in counts.items() if count == 0 or (name in text and count > _MOST_CATEGORIES)]:
        warnings.warn(
            f"{args.samples}: {name_some(idle)} not drawn, for having no values or over {_MOST_CATEGORIES} different "
            "ones. Choose columns with --annotate.",
            stacklevel=1,
        )
    return sheet.drop(columns=idle) if len(idle) < sheet.shape[1] else None


def _cut(tree: fh.Tree, data: Any, of: Axis, args: argparse.Namespace, control: dict[str, Any]) -> Any:
    given = {name: value for name in ("min_size", "deep_split") if (value := getattr(args, name)) is not None}
    if args.dynamic:
        return tree.cut_dynamic(data, of=of, **given, **control)
    return None if args.k is None and args.height is None else tree.cut(args.k, args.height, **given, **control)


def _feature_tree(observations: Any, control: dict[str, Any]) -> tuple[fh.Tree | None, Any]:
    """Ward's tree of the features' z-scores, and those scores. It only orders the table, so a gap counts as 0."""
    scores = standardize(observations.to_numpy(np.float64))
    frame = pandas.DataFrame(scores, observations.index, observations.columns, copy=False)
    if scores.shape[1] < 2:
        return None, frame
    Z = fh.linkage(np.nan_to_num(scores.T), "ward", "euclidean", **control)
    return fh.Tree(Z, frame.columns), frame


def _heatmap(
    shown: Any, tree: fh.Tree, features: fh.Tree | None, clusters: Any, sheet: Any, args: argparse.Namespace
) -> Any:
    """The table as it lies in the file. The sample sheet goes to whichever side it names."""
    own, other = ("col", "row") if args.of == "columns" else ("row", "col")
    options: dict[str, Any] = {f"{own}_tree": tree, f"{other}_tree": False if features is None else features}
    if args.k is not None and args.min_size is None:
        options[f"{own}_k"] = args.k
    elif args.height is not None and args.min_size is None:
        options[f"{own}_h"] = args.height
    else:
        options[f"{own}_clusters"] = clusters
    if sheet is not None:
        held = [labels.astype(str).isin(sheet.index).sum() for labels in shown.axes]
        options[f"{own if held[0] >= held[1] else other}_annotations"] = sheet
    label = None if args.show == "values" else "z-score"
    table = shown.T if own == "col" else shown
    return fh.plot.heatmap(table, value_label=label, threads=args.threads, progress=False, **options)


def _summary(tree: fh.Tree, clusters: Any, noun: str, folder: Path) -> str:
    cut = "The tree is not cut: for clusters, add -k, --height or --dynamic."
    if clusters is not None:
        unassigned, *sizes = np.bincount(clusters).tolist()
        listed = ", ".join(map(str, sizes[:_MOST_SIZES])) + ", ..." * (len(sizes) > _MOST_SIZES)
        cut = f"Clusters: {len(sizes):,}" + f", with {listed} members" * bool(sizes) + "."
        cut += f" Unassigned: {unassigned:,}." * bool(unassigned)
    return f"A tree of {len(tree):,} {noun}. {cut}\nThe results are in {folder}."
