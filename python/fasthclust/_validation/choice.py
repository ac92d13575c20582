"""Four published answers to how many clusters there are, and whether they agree."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from fasthclust._control import Progress, Reporter, blas_threads
from fasthclust._distances import Metric, as_source
from fasthclust._input import Axis, chosen_matrix
from fasthclust._input.arguments import whole_number
from fasthclust._validation.clusterer import Clusterer
from fasthclust._validation.gap import GapStatistic, gap_statistic
from fasthclust._validation.observations import read_observations, require_complete
from fasthclust._validation.replicates import Seed, Workers, random_source
from fasthclust._validation.report import Report
from fasthclust._validation.separated import FEWEST_MEMBERS, Cuts
from fasthclust._validation.silhouettes import silhouette_widths
from fasthclust._validation.strength import PredictionStrength, most_predictable, prediction_strength, strength_counts

_MOST_TRIED = 100
_BEYOND_PEAK = 3
_MANY_FEATURES = 10


@dataclass(frozen=True, eq=False)
class KChoice:
    """The result of `choose_k`.

    Attributes
    ----------
    k : int or None
        The number of clusters: 1 if the data shows none, and None if the criteria conflict.
    candidates : tuple of int
        The numbers that they leave open, rising. It holds only `k` if that is decided.
    votes : dict
        The k that "silhouette", "gap", "strength" and "separation" each favour.
    table : Report
        For each `k`: the mean `silhouette`, the `gap` and the prediction `strength` with their standard errors, and
        the `separation` index of the least separated pair of clusters.
    gap : GapStatistic
    strength : PredictionStrength
    """

    candidates: tuple[int, ...]
    votes: dict[str, int]
    table: Report
    gap: GapStatistic
    strength: PredictionStrength

    @property
    def k(self) -> int | None:
        return self.candidates[0] if len(self.candidates) == 1 else None

    @property
    def answer(self) -> str:
        if self.k is None:
            return f"Undecided: {', '.join(map(str, self.candidates[:-1]))} or {self.candidates[-1]} clusters"
        if self.k == 1:
            return "One cluster"
        return f"{self.k} clusters" + ", weakly separated" * (self.votes["separation"] != self.k)

    def __repr__(self) -> str:
        votes = ", ".join(f"{name} {k}" for name, k in self.votes.items())
        return f"{self.table!r}\n{self.answer} (votes: {votes})"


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
    layer: str | None = None,
    use_rep: str | None = None,
    seed: Seed = 0,
    n_jobs: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> KChoice:
    """Judge each number of clusters by silhouette, gap statistic, prediction strength and separation.

    The answer is the k on which the separation and one other criterion agree, or else the other three. It is 1 if no
    clusters lie apart, no other criterion shares the gap's vote, and a test does not bear that vote out either.
    Otherwise it is undecided, as is common for clusters that nest or overlap. The manual has the whole rule, and how
    often it is right.

    Parameters
    ----------
    data : table
        Observations without missing values.
    max_k : int, optional
        The largest k to try. By default the search starts with 10, and goes on while a criterion still rises, up to a
        third of the observations or 100.
    replicates : int
        The number of uniform data sets, and of splits into halves.
    method, metric, seed, n_jobs
        As in `gap_statistic`.
    of, scale, label_column, layer, use_rep, threads, progress
        As in `hclust`.

    References
    ----------
    See `silhouette`, `gap_statistic`, `prediction_strength` and `significance`, and for the separation index:

    Qiu and Joe (2006). Separation index and partial membership for clustering. Computational Statistics and Data
    Analysis 50:585.

    Examples
    --------
    >>> noise = np.random.default_rng(0).normal(size=(60, 2))
    >>> choose_k(noise, max_k=5, replicates=20).k
    1
    >>> choose_k(noise + np.repeat([[0, 0], [9, 0], [0, 9]], 20, axis=0), max_k=5, replicates=20).k
    3
    """
    data = chosen_matrix(data, layer, use_rep)
    replicates, random = whole_number(replicates, "replicates", 2), random_source(seed)
    clusterer, workers = Clusterer(method, metric, threads), Workers(n_jobs, threads)
    table = read_observations(data, metric, of, scale, label_column, "choose_k simulates features")
    require_complete(table, "choose_k")
    count = len(table.values)
    last = strength_counts(max_k, count)[-1]
    limit = max_k or max(last, min(count // FEWEST_MEMBERS, most_predictable(count), _MOST_TRIED))
    shared: dict[str, Any] = {"replicates": replicates, "seed": random, "n_jobs": n_jobs, "threads": threads}
    with Reporter(progress, "Choosing k") as report, blas_threads(threads):
        # The separation needs no resampling, so it looks all the way, and the others follow it.
        cuts = Cuts(table, clusterer, limit, random, workers)
        separated = cuts.most_separated()
        last, done = min(max(last, separated + _BEYOND_PEAK), limit), 0.1
        while True:
            step = 0.4 * (1 - done)
            gap = gap_statistic(table, method, metric, max_k=last, progress=_part(report, done, step), **shared)
            strength = prediction_strength(
                table, method, metric, max_k=last, progress=_part(report, done + step, step), **shared
            )
            source = as_source(table, metric, threads=threads, progress=False)
            widths = silhouette_widths(source, cuts.codes[:last], threads, False)[0].mean(axis=1)
            votes = {
                "silhouette": int(np.nan_to_num(widths, nan=-2).argmax()) + 1,
                "gap": _gap_vote(gap),
                "strength": strength.k,
                "separation": separated,
            }
            votes = {name: cuts.without_outliers(k) for name, k in votes.items()}
            if last == limit or not _still_rises(votes, last):
                candidates = _candidates(votes, cuts, table.values.shape[1])
                # The end of the search so far must not be offered as an answer.
                if last == limit or candidates[-1] < last - 1 or votes["silhouette"] < last - 1:
                    break
            last, done = min(2 * last, limit), done + 2 * step
    if last < limit and len(candidates) > 2 and _only_drifts(gap, votes):
        candidates = tuple(k for k in candidates if k != votes["gap"])
    summary = Report(
        k=gap.table["k"],
        silhouette=widths,
        gap=gap.table["gap"],
        gap_se=gap.table["se"],
        strength=strength.table["strength"],
        strength_se=strength.table["se"],
        separation=cuts.separations[:last],
    )
    return KChoice(candidates, votes, summary, gap, strength)


def _part(report: Reporter, begin: float, length: float) -> Progress:
    return lambda share: report(begin + length * share)


def _still_rises(votes: dict[str, int], last: int) -> bool:
    """The gap and the silhouette each drift upwards in some noise, so one of them alone does not count."""
    at_end = {name for name, k in votes.items() if k >= last - 1}
    return bool(at_end - {"gap", "silhouette"}) or len(at_end) == 2


def _only_drifts(gap: GapStatistic, votes: dict[str, int]) -> bool:
    """Whether the gap is alone, and has no peak. Its vote then follows the seed and the end of the search."""
    values = gap.table["gap"]
    return list(votes.values()).count(votes["gap"]) == 1 and int(values.argmax()) >= len(values) - 2


def _gap_vote(gap: GapStatistic) -> int:
    """Tibshirani's rule stops at the first plateau, which may come long before the peak."""
    k, values = gap.choose("globalSEmax"), gap.table["gap"]
    return k if values[k - 1] - values[0] > 2 * gap.table["se"][k - 1] else 1


def _candidates(votes: dict[str, int], cuts: Cuts, features: int) -> tuple[int, ...]:
    tally, separated, gap = Counter(votes.values()), votes["separation"], votes["gap"]
    if separated > 1 and tally[separated] > 1:
        return (separated,)
    if separated > 1:
        k, supporters = tally.most_common(1)[0]
        return (k,) if supporters > 2 else tuple(sorted(tally))
    if gap > 1 and tally[gap] > 1:
        # With many features all three also split a gradient.
        return (gap,) if tally[gap] > 2 and features < _MANY_FEATURES else tuple(sorted(tally))
    # Alone, the gap also splits skewed and long clouds, and the silhouette splits anything.
    claimed = gap if gap > 1 else votes["silhouette"]
    if claimed == 1 or not cuts.is_significant_without_skew(claimed):
        return (1,)
    return tuple(sorted(tally))
