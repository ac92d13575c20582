"""Three answers to how many clusters there are, side by side."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from fasthclust._control import Progress, Reporter
from fasthclust._distances import Metric, as_source, metric_name
from fasthclust._input import Axis, FloatArray, standardize
from fasthclust._validation.clusterer import Clusterer, read_observations
from fasthclust._validation.gap import GapStatistic, gap_statistic
from fasthclust._validation.lumpiness import lumpiness
from fasthclust._validation.replicates import Seed, random_source
from fasthclust._validation.report import Report
from fasthclust._validation.silhouettes import silhouette_widths
from fasthclust._validation.strength import PredictionStrength, prediction_strength, strength_counts

# One cloud is lumpier than these at most about once in 200 times, and once in 20.
_LUMPY, _LUMPY_WITH_GAP = 2.6, 1.65
_CERTAIN_STRENGTH = 0.95
_MANY_FEATURES = 10


@dataclass(frozen=True, eq=False)
class KChoice:
    """The result of `choose_k`.

    Attributes
    ----------
    k : int
        The number of clusters, which is 1 if the data shows none.
    votes : dict
        The k that "silhouette", "gap" and "strength" each favour.
    table : Report
        For each `k`: the mean `silhouette`, the `gap` and the prediction `strength`, and their standard errors.
    gap : GapStatistic
    strength : PredictionStrength
    lumpiness : float
        By how many standard deviations the data clusters better than one cloud with its covariance. It is NaN
        where the answer does not rest on it.
    """

    k: int
    votes: dict[str, int]
    table: Report
    gap: GapStatistic
    strength: PredictionStrength
    lumpiness: float

    @property
    def answer(self) -> str:
        if self.k == 1:
            return "One cluster" + ", or a gradient" * (self.votes["gap"] > 1)
        return f"{self.k} clusters" + ", weakly separated" * (self.votes["gap"] == 1)

    def __repr__(self) -> str:
        votes = ", ".join(f"{name} {k}" for name, k in self.votes.items())
        lumps = "" if np.isnan(self.lumpiness) else f"; lumpiness {self.lumpiness:.1f}"
        return f"{self.table!r}\n{self.answer} (votes: {votes}{lumps})"


def choose_k(
    data: Any,
    method: Any = "ward.D2",
    metric: Metric = None,
    *,
    max_k: int | None = None,
    replicates: int = 50,
    of: Axis = "rows",
    scale: bool = False,
    label_column: Any = None,
    seed: Seed = 0,
    n_jobs: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> KChoice:
    """Judge each number of clusters by silhouette, gap statistic and prediction strength.

    The answer is the median of the three votes if the gap statistic finds clusters: its usual choice is two standard
    errors above k = 1, or its highest value is 1 above that and prediction strength finds clusters too.

    With many features the gap both splits gradients and misses real groups. So from 10 features, its clusters need a
    prediction strength above 0.95 or a `lumpiness` above 1.65. And with more features than observations, a lumpiness
    above 2.6 is enough by itself, for the silhouette's number of "weakly separated" clusters.

    Clusters often nest, so look at the table, or at ``plot.choose_k``, as well.

    Parameters
    ----------
    data : table
        Observations without missing values.
    replicates : int
        The number of uniform data sets, and of splits into halves.
    method, metric, max_k, seed, n_jobs
        As in `gap_statistic`.
    of, scale, label_column, threads, progress
        As in `hclust`.

    Examples
    --------
    >>> noise = np.random.default_rng(0).normal(size=(60, 2))
    >>> choose_k(noise, max_k=5, replicates=20).k
    1
    >>> choose_k(noise + np.repeat([[0, 0], [9, 0], [0, 9]], 20, axis=0), max_k=5, replicates=20).k
    3
    """
    random = random_source(seed)
    table = read_observations(data, metric, of, scale, label_column, "choose_k simulates features")
    ks = strength_counts(max_k, len(table.values))
    shared: dict[str, Any] = {
        "max_k": ks[-1],
        "replicates": replicates,
        "seed": random,
        "n_jobs": n_jobs,
        "threads": threads,
    }
    with Reporter(progress, "Choosing k") as report:
        gap = gap_statistic(table, method, metric, progress=lambda share: report(0.4 * share), **shared)
        strength = prediction_strength(
            table, method, metric, progress=lambda share: report(0.4 + 0.4 * share), **shared
        )
        codes = Clusterer(method, metric, threads)(table, ks, random)
        widths = silhouette_widths(as_source(table, metric, threads=threads), codes, threads, False)[0].mean(axis=1)
        gap_vote, lumps = _gap_vote(gap, strength), np.nan
        if _is_in_doubt(gap_vote, strength, *table.values.shape):
            values = _as_measured(table.values, metric)
            lumps = lumpiness(values, random, n_jobs, threads, lambda share: report(0.8 + 0.2 * share))
    votes = {
        "silhouette": ks[np.nan_to_num(widths, nan=-2).argmax()],
        "gap": gap_vote,
        "strength": strength.k,
    }
    summary = Report(
        k=np.array(ks),
        silhouette=widths,
        gap=gap.table["gap"],
        gap_se=gap.table["se"],
        strength=strength.table["strength"],
        strength_se=strength.table["se"],
    )
    if gap_vote == 1:
        k = votes["silhouette"] if lumps > _LUMPY else 1
    else:
        k = 1 if lumps < _LUMPY_WITH_GAP else sorted(votes.values())[1]
    return KChoice(k, votes, summary, gap, strength, lumps)


def _is_in_doubt(gap_vote: int, strength: PredictionStrength, count: int, features: int) -> bool:
    if features < _MANY_FEATURES:
        return False
    return features > count if gap_vote == 1 else bool(strength.table["strength"][1:].max() <= _CERTAIN_STRENGTH)


def _as_measured(values: FloatArray, metric: Metric) -> FloatArray:
    """Without the level and the spread of each observation, if the metric is blind to them."""
    by_shape = metric_name(metric) in ("correlation", "spearman", "cosine")
    return np.nan_to_num(standardize(values.T).T) if by_shape else values


def _gap_vote(gap: GapStatistic, strength: PredictionStrength) -> int:
    rise = gap.table["gap"] - gap.table["gap"][0]
    if rise[gap.k - 1] > 2 * gap.table["se"][gap.k - 1]:
        return gap.k
    return gap.choose("globalSEmax") if rise.max() > 1 and strength.k > 1 else 1
