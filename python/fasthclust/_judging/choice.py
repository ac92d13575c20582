"""Three answers to how many clusters there are, side by side."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from fasthclust._control import Progress, Reporter
from fasthclust._distances import UNNAMED, Metric, as_source
from fasthclust._input import Axis
from fasthclust._judging.clusterer import Clusterer, read_observations
from fasthclust._judging.gap import GapStatistic, gap_statistic
from fasthclust._judging.replicates import Seed, random_source
from fasthclust._judging.report import Report
from fasthclust._judging.silhouettes import silhouette_widths
from fasthclust._judging.strength import PredictionStrength, prediction_strength, strength_counts


@dataclass(frozen=True, eq=False)
class KChoice:
    """The result of `choose_k`.

    Attributes
    ----------
    k : int
        1 if the data shows no clusters, and otherwise the median of the three votes.
    votes : dict
        The k that "silhouette", "gap" and "strength" each favour.
    table : Report
        For each `k`: the mean `silhouette`, the `gap` and the prediction `strength`, and their standard errors.
    gap : GapStatistic
    strength : PredictionStrength
    """

    k: int
    votes: dict[str, int]
    table: Report
    gap: GapStatistic
    strength: PredictionStrength

    @property
    def answer(self) -> str:
        return "One cluster" if self.k == 1 else f"{self.k} clusters"

    def __repr__(self) -> str:
        votes = ", ".join(f"{name} {k}" for name, k in self.votes.items())
        return f"{self.table!r}\n{self.answer} (votes: {votes})"


def choose_k(
    data: Any,
    method: Any = "ward.D2",
    metric: Metric = UNNAMED,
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

    Only the gap statistic can tell one cluster from several, so it decides that. Its usual choice counts if the gap
    there is two standard errors above the gap at k = 1. The usual rule can stop at 1 where clusters are many and far
    apart, so the highest gap also counts if it is 1 above the first (e times tighter) and prediction strength finds
    clusters too. Where there are clusters, the answer is the median of the three votes. Clusters often nest, so look
    at the table, or at ``plot.choose_k``, as well.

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
        gap = gap_statistic(table, method, metric, progress=lambda share: report(share / 2), **shared)
        strength = prediction_strength(table, method, metric, progress=lambda share: report((1 + share) / 2), **shared)
        codes = Clusterer(method, metric, threads)(table, ks, random)
        widths = silhouette_widths(as_source(table, metric, threads=threads), codes, threads, False)[0].mean(axis=1)
    votes = {
        "silhouette": ks[np.nan_to_num(widths, nan=-2).argmax()],
        "gap": _gap_vote(gap, strength),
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
    return KChoice(1 if votes["gap"] == 1 else sorted(votes.values())[1], votes, summary, gap, strength)


def _gap_vote(gap: GapStatistic, strength: PredictionStrength) -> int:
    rise = gap.table["gap"] - gap.table["gap"][0]
    if rise[gap.k - 1] > 2 * gap.table["se"][gap.k - 1]:
        return gap.k
    return gap.choose("globalSEmax") if rise.max() > 1 and strength.k > 1 else 1
