"""Co-expression modules and their eigengenes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fasthclust._analysis.network import Correlation, Network, ScaleFreeFit, checked_power, side_stage
from fasthclust._clustering.hclust import hclust
from fasthclust._control import Progress, blas_threads
from fasthclust._distances import as_source
from fasthclust._input import Axis, FloatArray, as_table, chosen_matrix, per_observation, standardize
from fasthclust._input.arguments import number_between
from fasthclust._tree import Tree
from fasthclust._tree.cutting import Assign, DynamicCut
from fasthclust._validation.report import Report

_MOST_POWER = 20


@dataclass(frozen=True, eq=False)
class Modules:
    """The result of `modules`.

    Attributes
    ----------
    labels : ndarray or Series
        Each gene's module, numbered from 1 by falling size. 0 means unassigned.
    unmerged : ndarray or Series
        The same before similar modules were merged.
    eigengenes : ndarray or DataFrame
        Samples by modules, from module 1 on. Each has length 1, and rises with the mean of its genes.
    table : Report
        Each module's ``size``, and the share of its genes' variance that the eigengene has ``explained``.
    tree : Tree
        Average linkage on the topological overlap.
    power : float
    fit : ScaleFreeFit or None
        What the power was chosen from, unless it was given.
    """

    labels: Any
    unmerged: Any
    eigengenes: Any
    table: Report
    tree: Tree
    power: float
    fit: ScaleFreeFit | None

    @property
    def answer(self) -> str:
        """The finding in a few words."""
        count = len(self.table["module"])
        return f"{count} module{'s' * (count != 1)} at power {self.power:g}"

    def __repr__(self) -> str:
        return f"{self.answer}, with {self.table['size'].sum():,} of {len(self.tree):,} genes.\n{self.table!r}"


def modules(
    data: Any,
    power: float | None = None,
    *,
    signed: bool = False,
    correlation: Correlation = "pearson",
    min_size: int = 30,
    deep_split: int = 2,
    assign: Assign = "any",
    merge_height: float = 0.25,
    of: Axis = "rows",
    label_column: Any = None,
    layer: str | None = None,
    use_rep: str | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Modules:
    """Modules of genes that are expressed together, by the steps of WGCNA, with all the genes in one block.

    The genes are clustered by their `topological_overlap`, `Tree.cut_dynamic` cuts the tree, and modules with similar
    eigengenes are merged. An eigengene is the first principal component of a module's standardised genes.

    Parameters
    ----------
    data, signed, correlation, of, label_column, layer, use_rep, threads, progress
        As in `topological_overlap`. In an eigengene, a missing value counts as the gene's mean.
    power : float, optional
        By default, the least up to 20 whose `scale_free_fit` is good. It is an error if none is.
    min_size, deep_split, assign
        As in `Tree.cut_dynamic`.
    merge_height : float
        Modules merge, by average linkage and again until none do, while one minus the correlation of their eigengenes
        is at most this.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> genes = np.repeat(rng.normal(size=(2, 30)), [60, 40], axis=0) + 0.5 * rng.normal(size=(100, 30))
    >>> modules(genes, power=6).table["size"]
    array([60, 40])

    References
    ----------
    Langfelder and Horvath (2008), "WGCNA: an R package for weighted correlation network analysis",
    BMC Bioinformatics 9.
    """
    data = chosen_matrix(data, layer, use_rep)
    cut = DynamicCut(min_size, deep_split, assign)
    merge_height = number_between(merge_height, "merge_height", 0, 2)
    genes = as_table(data, of=of, label_column=label_column)
    network = Network(genes, signed, correlation, threads, progress)
    network.require_memory(with_overlap=True)
    fit = None
    if power is None:
        fit = network.fit(_MOST_POWER, side_stage(progress))
        power = fit.power
        if power is None:
            raise ValueError(
                f"{fit.answer}. A batch effect, or a few large groups of samples, can cause this. "
                f"See the fit with scale_free_fit, or choose a power: {12 if signed else 6} is usual."
            )
    overlap = network.overlap(checked_power(power))
    tree = hclust(overlap, "average", threads=threads, progress=side_stage(progress))
    unmerged = cut(tree.nodes, as_source(overlap), threads, side_stage(progress))
    del overlap
    with blas_threads(1):  # More would change the last bits.
        labels, eigengenes, explained = _merge(np.nan_to_num(standardize(genes.values.T).T), unmerged, merge_height)
    numbers = np.arange(1, len(explained) + 1)
    return Modules(
        per_observation(labels, genes.labels, "module"),
        per_observation(unmerged, genes.labels, "module"),
        per_observation(eigengenes.T, genes.feature_labels, numbers),
        Report(module=numbers, size=np.bincount(labels)[1:], explained=explained),
        tree,
        power,
        fit,
    )


def _eigengene(scores: FloatArray) -> tuple[FloatArray, float]:
    """The first principal component of standardised genes, and its share of their variance."""
    is_wide = len(scores) < scores.shape[1]
    squares, vectors = np.linalg.eigh(scores @ scores.T if is_wide else scores.T @ scores)
    component = vectors[:, -1] @ scores if is_wide else vectors[:, -1]
    length = np.copysign(np.linalg.norm(component), component @ scores.mean(axis=0))
    return component / length, squares[-1] / squares.sum()


def _merge(
    scores: FloatArray, labels: NDArray[np.int64], height: float
) -> tuple[NDArray[np.int64], FloatArray, FloatArray]:
    """The merged modules, with their eigengenes and the shares that those explain."""
    members = [np.flatnonzero(labels == module) for module in range(1, labels.max() + 1)]
    found = [_eigengene(scores[genes]) for genes in members]
    while len(found) > 1:
        groups = hclust(np.array([vector for vector, _ in found]), "average", "pearson", threads=1).cut(h=height)
        if groups.max() == len(found):
            break
        parts = [np.flatnonzero(groups == group) for group in range(1, groups.max() + 1)]
        members = [np.concatenate([members[module] for module in part]) for part in parts]
        found = [
            found[part[0]] if len(part) == 1 else _eigengene(scores[genes])
            for part, genes in zip(parts, members, strict=True)
        ]
    order = sorted(range(len(members)), key=lambda module: -len(members[module]))
    merged = np.zeros_like(labels)
    for number, module in enumerate(order, start=1):
        merged[members[module]] = number
    eigengenes = np.reshape([found[module][0] for module in order], (len(order), scores.shape[1]))
    return merged, eigengenes, np.array([found[module][1] for module in order])
