"""The gap statistic."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from fasthclust._control import Progress, blas_threads
from fasthclust._distances import Metric, as_source
from fasthclust._input import Axis, FloatArray, Table, chosen_matrix
from fasthclust._input.arguments import whole_number
from fasthclust._validation.clusterer import Clusterer
from fasthclust._validation.components import principal_components
from fasthclust._validation.groups import squares_within_each
from fasthclust._validation.observations import cluster_counts, read_observations, require_complete
from fasthclust._validation.replicates import Seed, Workers, random_source
from fasthclust._validation.report import Report
from fasthclust._validation.silhouettes import separate

_RULES = ("Tibs2001SEmax", "firstSEmax", "globalSEmax", "firstmax", "globalmax")


@dataclass(frozen=True, eq=False)
class GapStatistic:
    """The result of `gap_statistic`.

    Attributes
    ----------
    table : Report
        For each `k`: `log_w`, its mean `expected_log_w` on data without clusters, their difference `gap`,
        and its standard error `se`.
    """

    table: Report

    @property
    def k(self) -> int:
        """The paper's choice: the smallest k whose gap is within a standard error of the next one, or above it."""
        return self.choose("Tibs2001SEmax")

    def choose(self, rule: str) -> int:
        """The number of clusters by a rule of R's ``maxSE``.

        "firstmax" and "globalmax" take the first local maximum of the gap and the highest. "firstSEmax" and
        "globalSEmax" take the smallest k within a standard error of those. "Tibs2001SEmax" gives `k`.
        """
        if rule not in _RULES:
            raise ValueError(f"rule must be one of {', '.join(_RULES)}, not {rule!r}.")
        gap, se = self.table["gap"], self.table["se"]
        next_gap = gap[1:] - se[1:] if rule == "Tibs2001SEmax" else gap[1:]
        peak = gap.argmax() if rule.startswith("global") else np.append(gap[:-1] >= next_gap, True).argmax()
        if rule in ("firstSEmax", "globalSEmax"):
            peak = (gap >= gap[peak] - se[peak]).argmax()
        return int(peak) + 1


@dataclass(frozen=True)
class _Dispersion:
    clusterer: Clusterer
    ks: range
    power: int

    def __call__(self, data: Table | FloatArray, random: np.random.Generator) -> FloatArray:
        """log W for each k. As in R, W is half the sum over clusters of their pairs' distances over their size."""
        codes = self.clusterer(data, self.ks, random)
        if self.clusterer.is_euclidean and self.power == 2:
            values = data.values if isinstance(data, Table) else data
            totals = squares_within_each(values, codes) / 2
        else:
            source = as_source(data, self.clusterer.metric, threads=self.clusterer.threads, progress=False)
            sizes = np.array([np.bincount(own)[own] for own in codes])
            totals = (separate(source, codes, self.clusterer.threads).within * (1 - 1 / sizes)).sum(axis=1) / 4
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(np.where(totals > 1e-24 * totals[0], totals, 0)))


@dataclass(frozen=True)
class _Reference:
    """Clusters uniform points in a box, which `axes` and `center` carry back among the data."""

    dispersion: _Dispersion
    count: int
    low: FloatArray
    high: FloatArray
    axes: FloatArray | None = None
    center: FloatArray | float = 0.0

    def __call__(self, _: object, random: np.random.Generator) -> FloatArray:
        points = random.uniform(self.low, self.high, (self.count, len(self.low)))
        return self.dispersion(points if self.axes is None else points @ self.axes + self.center, random)


def gap_statistic(
    data: Any,
    method: Any = "ward.D2",
    metric: Metric = None,
    *,
    max_k: int | None = None,
    replicates: int = 100,
    reference: Literal["pca", "box"] = "pca",
    power: Literal[1, 2] | None = None,
    of: Axis = "rows",
    scale: bool = False,
    label_column: Any = None,
    layer: str | None = None,
    use_rep: str | None = None,
    seed: Seed = 0,
    n_jobs: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> GapStatistic:
    """How much tighter k clusters are in the data than in uniform data of the same extent.

    Parameters
    ----------
    data : table
        Observations without missing values.
    method : str, estimator or callable
        A linkage method of `hclust`; an estimator such as scikit-learn's ``KMeans()`` or ``kmedoids.KMedoids(2)``,
        which is cloned with each k and, if its metric is "precomputed", given distances; or a function of the
        observations and k that returns their clusters.
    metric : str or callable
        As in `dist`. It serves the tree and measures the clusters.
    max_k : int, optional
        The largest k to try. The default is 10, or a third of the observations if that is less.
    replicates : int
        The number of uniform data sets.
    reference : {"pca", "box"}
        Whether the sides of their box follow the principal components or the features.
    power : {2, 1}, optional
        Euclidean distances are squared by default, as in the paper, or not, as R's ``clusGap`` has it.
        Other metrics are summed as they are, and refuse 2.
    seed : int, Generator or None
        One seed gives one result, on any backend and any number of workers.
    n_jobs : int, optional
        joblib's number of workers. By default replicates run in this process, or on the backend that
        ``joblib.parallel_config`` sets, such as a Dask cluster.
    of, scale, label_column, layer, use_rep, threads, progress
        As in `hclust`.

    References
    ----------
    Tibshirani, Walther and Hastie (2001). Estimating the number of clusters in a data set via the gap statistic.
    Journal of the Royal Statistical Society B 63:411.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(60, 2)) + np.repeat([[0, 0], [9, 0], [0, 9]], 20, axis=0)
    >>> gap_statistic(x, max_k=5, replicates=20).k
    3
    """
    data = chosen_matrix(data, layer, use_rep)
    if reference not in ("pca", "box"):
        raise ValueError(f'reference must be "pca" or "box", not {reference!r}.')
    clusterer, workers = Clusterer(method, metric, threads), Workers(n_jobs, threads)
    if power not in (None, 1, 2):
        raise ValueError(f"power must be 1 or 2, not {power!r}.")
    if power == 2 and not clusterer.is_euclidean:
        raise ValueError(
            f"power=2 squares Euclidean distances, but metric={metric!r} is summed as it is. Leave it out."
        )
    replicates, random = whole_number(replicates, "replicates", 2), random_source(seed)
    table = read_observations(data, metric, of, scale, label_column, "The gap statistic simulates features")
    require_complete(table, "The gap statistic")
    values = table.values
    ks = cluster_counts(max_k, len(values), len(values) - 1, "the gap statistic needs a cluster of two")
    dispersion = _Dispersion(clusterer, ks, power or 2)
    with blas_threads(threads):
        observed = dispersion(table, random)
    if not np.isfinite(observed[0]):
        raise ValueError("The observations are all the same, or too large or small to square. Check or rescale them.")

    with blas_threads(threads):
        job = _reference_of(values, reference, dispersion)
    simulated = np.array(workers.run(job, range(replicates), random, progress, "Gap statistic"))
    if not np.isfinite(simulated).all():
        raise ValueError(f"Uniform data has no spread under metric={metric!r}, so the gap statistic cannot use it.")
    expected, se = simulated.mean(axis=0), simulated.std(axis=0, ddof=1) * np.sqrt(1 + 1 / replicates)
    return GapStatistic(Report(k=np.array(ks), log_w=observed, expected_log_w=expected, gap=expected - observed, se=se))


def _reference_of(values: FloatArray, reference: str, dispersion: _Dispersion) -> _Reference:
    if reference == "box":
        return _Reference(dispersion, len(values), values.min(axis=0), values.max(axis=0))
    scores, axes, center = principal_components(values)
    box = dispersion, len(values), scores.min(axis=0), scores.max(axis=0)
    # A Euclidean tree is the same after any rotation, and a wide table has far fewer components than features.
    return _Reference(*box) if dispersion.clusterer.ignores_rotation else _Reference(*box, axes, center)
