"""Which columns of a sample table go with the clusters."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from fasthclust._analysis.association import Association, Factor, adjust, as_factor, associate
from fasthclust._analysis.scaling import Coordinates, principal_coordinates
from fasthclust._control import Progress, Reporter, blas_threads
from fasthclust._distances import Metric, as_source
from fasthclust._input import Axis, FloatArray, Variable, annotation, chosen_matrix, join_variable, join_variables
from fasthclust._input.arguments import whole_number
from fasthclust._validation.groups import as_groups, cross_table
from fasthclust._validation.replicates import Seed, random_source
from fasthclust._validation.report import Report

_SIGNIFICANT = 0.05
_LARGE_EFFECT = 0.5


@dataclass(frozen=True, eq=False)
class BatchScreen:
    """The result of `batch_screen`. Effects run from 0 to 1, and each q is a Benjamini-Hochberg adjusted p-value.

    Attributes
    ----------
    table : Report
        One row for each column of the sample table, strongest first: its effect on the clusters, the principal
        coordinate that it goes with most, and the columns with which it is confounded. `score` is the mean of the
        share of variance that it explains beyond chance in the clusters and in the coordinates.
    tests : Report
        Each column against the clusters and against each coordinate.
    confounded : Report
        The pairs of columns whose association is large (an effect of 0.5 or more) and significant (q < 0.05).
    crosstabs : dict of Report
        For each column that is tested as categories, the counts of its levels (rows) in each cluster (columns).
    coordinates : Coordinates
        The principal coordinates.
    """

    table: Report
    tests: Report
    confounded: Report
    crosstabs: dict[Any, Report]
    coordinates: Coordinates

    def __repr__(self) -> str:
        return repr(self.table)


def batch_screen(
    data: Any,
    clusters: Any,
    samples: Any,
    metric: Metric = None,
    *,
    components: int = 5,
    of: Axis = "rows",
    scale: bool = False,
    unassigned: Any = None,
    label_column: Any = None,
    layer: str | None = None,
    use_rep: str | None = None,
    seed: Seed = 0,
    threads: int | None = None,
    progress: Progress = None,
) -> BatchScreen:
    """Rank the columns of a sample table by their association with clusters and with principal coordinates.

    Two categorical variables get Cramér's V and a chi-squared test, a categorical and a numeric one get the
    Kruskal-Wallis test and its epsilon, and two numeric ones get Spearman's rho. Whole numbers that repeat, such as
    plate numbers, are tested both ways, and the stronger result counts with its p-value doubled. Dates, as such or as
    ISO text, are grouped by day, month or year: the finest that leaves three samples to a group on average. Each test
    leaves out the samples that lack its values. A constant column, or one that names each sample, gets NaN and comes
    last.

    Parameters
    ----------
    data : Distances or table
    clusters : sequence, Series or dict
    samples : data frame or dict of columns
        What is known about the samples, joined by label.
    components : int
        How many principal coordinates to test, at most.
    unassigned : optional
        A value that means no cluster, such as the 0 that ``cutree(min_size=...)`` gives.
    seed : int or Generator
        For the p-values of sparse cross tables, which are simulated and are at least 0.0001.
    metric, of, scale, label_column, layer, use_rep, threads, progress
        As in `hclust`.

    Examples
    --------
    >>> run = np.repeat(["first", "second"], 10)
    >>> x = np.random.default_rng(0).normal(size=(20, 30)) + (run == "first")[:, None]
    >>> screen = batch_screen(x, [1] * 10 + [2] * 10, {"sex": ["f", "m"] * 10, "run": run})
    >>> screen.table["variable"]
    array(['run', 'sex'], dtype=object)
    """
    data = chosen_matrix(data, layer, use_rep)
    clusters = annotation(data, clusters, of, "clusters")
    samples = annotation(data, samples, of, "samples")
    random = random_source(seed)
    components = whole_number(components, "components", 1)
    source = as_source(data, metric, of=of, scale=scale, label_column=label_column, threads=threads, progress=progress)
    joined = source.labels, source.size
    groups = as_groups(join_variable(clusters, *joined, "clusters"), unassigned)
    factors = [as_factor(variable) for variable in join_variables(samples, *joined, "samples")]
    if not factors:
        raise ValueError("samples has no columns to screen.")
    coordinates = principal_coordinates(source, components, threads, progress)
    targets = [Factor("clusters", "categorical", groups)] + [
        Factor(f"PC{number}", "numeric", as_groups(Variable(None, axis, np.isnan(axis))))
        for number, axis in enumerate(np.asarray(coordinates.points).T, 1)
    ]
    pairs = [(factor, target) for factor in factors for target in targets] + list(combinations(factors, 2))
    found = []
    with Reporter(progress, "Batch screen") as report, blas_threads(threads):
        for pair in pairs:
            found.append(associate(*pair, random))
            report(len(found) / len(pairs))

    split = len(factors) * len(targets)
    tests, among = _tabulate(pairs[:split], found[:split]), _tabulate(pairs[split:], found[split:])
    flagged = (among["effect"] >= _LARGE_EFFECT - 1e-9) & (among["q"] < _SIGNIFICANT)
    confounded = Report({name: column[flagged] for name, column in among.items()})
    excess = np.reshape([association.excess for association in found[:split]], (len(factors), -1))
    crosstabs = {factor.name: _crosstab(factor, targets[0]) for factor in factors if not factor.is_numeric}
    ranking = _rank(factors, tests, excess, coordinates.explained, confounded)
    return BatchScreen(ranking, tests, confounded, crosstabs, coordinates)


def _objects(values: list[Any]) -> Any:
    return np.fromiter(values, dtype=object, count=len(values))


def _tabulate(pairs: list[tuple[Factor, Factor]], found: list[Association]) -> Report:
    p = np.array([association.p for association in found])
    return Report(
        variable=_objects([first.name for first, _ in pairs]),
        against=_objects([second.name for _, second in pairs]),
        n=np.array([association.n for association in found], dtype=int),
        effect=np.array([association.effect for association in found]),
        p=p,
        q=adjust(p),
    )


def _crosstab(factor: Factor, clusters: Factor) -> Report:
    rows, columns = factor.groups, clusters.groups
    counts = cross_table(rows.codes, columns.codes, (len(rows.names), len(columns.names)))
    return Report({factor.name: rows.names} | dict(zip(columns.names.tolist(), counts.T, strict=True)))


def _rank(
    factors: list[Factor], tests: Report, excess: FloatArray, explained: FloatArray, confounded: Report
) -> Report:
    grid = {name: column.reshape(excess.shape) for name, column in tests.items()}
    best = np.arange(len(factors)), 1 + np.nan_to_num(grid["effect"][:, 1:]).argmax(axis=1)
    in_coordinates = excess[:, 1:] @ explained / explained.sum()
    score = np.where(np.isnan(excess[:, 0]), in_coordinates, (excess[:, 0] + in_coordinates) / 2)
    partners: dict[Any, list[str]] = {factor.name: [] for factor in factors}
    for first, second in zip(confounded["variable"], confounded["against"], strict=True):
        partners[first].append(str(second))
        partners[second].append(str(first))
    columns = {
        "variable": grid["variable"][:, 0],
        "kind": _objects([factor.kind for factor in factors]),
        "n": grid["n"][:, 1],
        "score": score,
        "cluster_effect": grid["effect"][:, 0],
        "cluster_q": grid["q"][:, 0],
        "component": np.where(np.isnan(in_coordinates), "", grid["against"][best]),
        "component_effect": grid["effect"][best],
        "component_q": grid["q"][best],
        "confounded_with": _objects([", ".join(partners[factor.name]) for factor in factors]),
    }
    order = np.argsort(-score, kind="stable")
    return Report({name: column[order] for name, column in columns.items()})
