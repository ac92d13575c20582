"""Branch support by multiscale bootstrap."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fasthclust import _core
from fasthclust._clustering.hclust import hclust
from fasthclust._clustering.methods import r_method
from fasthclust._control import Progress, thread_count
from fasthclust._distances import Metric, metric_name
from fasthclust._distances.rescaling import rescale
from fasthclust._distances.weights import variances
from fasthclust._input import Axis, FloatArray, Table, chosen_matrix
from fasthclust._input.arguments import number_between, whole_number
from fasthclust._input.kinds import is_sparse
from fasthclust._tree import Tree
from fasthclust._tree.comparing import shared_merges
from fasthclust._validation.groups import number_branches
from fasthclust._validation.multiscale import fit_scales
from fasthclust._validation.observations import read_observations
from fasthclust._validation.replicates import Seed, Workers, random_source
from fasthclust._validation.report import Report

_SCALES = (0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.3, 1.4)
_SQUARED_METRICS = ("euclidean", "sqeuclidean", "cosine", "correlation")
_SUMMED_METRICS = (*_SQUARED_METRICS, "cityblock", "chebyshev", "canberra", "braycurtis", "hamming", "jaccard")
# The core holds the distances of 32 replicates at once, which stops paying above this many observations.
_MOST_SIDE_BY_SIDE = 1_000


@dataclass(frozen=True, eq=False)
class BranchSupport:
    """The result of `bootstrap`. Branch i is the cluster that row i of ``tree.merge`` makes.

    Attributes
    ----------
    tree : Tree
    table : Report
        For each branch: its `size`; `au` and `bp` with their standard errors; the signed distance `v` and the
        curvature `c` of the fit; and `fit_p`, which is small where the curve fits badly. As in pvclust, a branch
        that is nearly always or nearly never found gets 1 or 0 without a fit, and zeros for the rest.
    counts : ndarray
        How often each branch (rows) was found at each scale (columns).
    scales : ndarray
        The number of features drawn, relative to the number in the data.
    replicates : ndarray
        The usable replicates at each scale.
    """

    tree: Tree
    table: Report
    counts: NDArray[np.int64] = field(repr=False)
    scales: FloatArray = field(repr=False)
    replicates: NDArray[np.int64] = field(repr=False)

    @property
    def au(self) -> FloatArray:
        """The approximately unbiased p-value of each branch. At 0.95, its absence is rejected at the 5% level."""
        return self.table["au"]

    @property
    def bp(self) -> FloatArray:
        """The bootstrap probability of each branch, read from the fitted curve at scale 1."""
        return self.table["bp"]

    def clusters(self, level: float = 0.95, *, min_bp: float = 0.5) -> Any:
        """The largest supported branches below the root, numbered from the left; 0 elsewhere.

        A branch needs an AU of at least `level` and a BP of at least `min_bp`: by default it must recur in most
        replicates. AU alone, as in R's ``pvpick``, is high for many branches of pure noise that hardly ever recur.
        """
        level, min_bp = number_between(level, "level", 0, 1), number_between(min_bp, "min_bp", 0, 1)
        supported = (self.au >= level) & (self.bp >= min_bp)
        return number_branches(self.tree, len(self.tree) + np.flatnonzero(supported[:-1]))


@dataclass(frozen=True)
class _SideBySide:
    """Counts branches in the core, which computes the distances of many replicates at once."""

    values: FloatArray
    tree: Tree
    method: str
    metric: str
    threads: int

    def __call__(self, shape: tuple[int, int], random: np.random.Generator) -> list[int]:
        draws = random.integers(self.values.shape[1], size=shape, dtype=np.int32)
        table = _core.ResampledTable(self.values, self.metric)
        return _core.count_branches(self.tree.nodes, table, draws, r_method(self.method).on_observations, self.threads)


@dataclass(frozen=True)
class _OneByOne:
    """Counts branches under any metric. For Spearman's, the `levels` of the values save sorting them again."""

    values: FloatArray
    tree: Tree
    method: str
    metric: Metric
    threads: int | None
    levels: NDArray[np.int32] | None = None

    def __call__(self, shape: tuple[int, int], random: np.random.Generator) -> NDArray[np.int64]:
        counts = np.zeros(self.values.shape[0] - 1, dtype=np.int64)
        for draw in random.integers(self.values.shape[1], size=shape, dtype=np.int32):
            # The whole table has passed every check, so only an undefined distance is refused here.
            with contextlib.suppress(ValueError):
                other = self._tree_of(draw)
                counts[shared_merges(self.tree, other)[0] - len(other)] += 1
        return counts

    def _tree_of(self, draw: NDArray[np.int32]) -> Tree:
        if self.levels is None:
            drawn = self.values[:, draw] if is_sparse(self.values) else self.values.take(draw, axis=1)
            return hclust(drawn, self.method, self.metric, threads=self.threads, progress=False)
        distances = _core.spearman_of_draw(self.levels, draw, thread_count(self.threads))
        return hclust(distances, self.method, threads=self.threads, progress=False)


def bootstrap(
    data: Any,
    method: str = "average",
    metric: Metric = "pearson",
    *,
    replicates: int = 1000,
    scales: Sequence[float] = _SCALES,
    of: Axis = "rows",
    scale: bool = False,
    label_column: Any = None,
    layer: str | None = None,
    use_rep: str | None = None,
    seed: Seed = 0,
    n_jobs: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> BranchSupport:
    """Cluster the observations, and find how well each branch holds when the features are resampled.

    The AU and BP values and the defaults are those of R's ``pvclust``, which clusters columns: pass
    ``of="columns"`` for a table of genes by samples. A replicate in which a distance is undefined, as when the drawn
    features of an observation are constant under a correlation, is left out.

    Parameters
    ----------
    data : table
    replicates : int
        The number at each scale.
    scales : sequence of float
        How many features to draw, relative to their number. The fit needs three different sizes.
    seed, n_jobs
        As in `gap_statistic`.
    method, metric, of, scale, label_column, layer, use_rep, threads, progress
        As in `hclust`.

    References
    ----------
    Shimodaira (2002). An approximately unbiased test of phylogenetic tree selection. Systematic Biology 51:492.

    Suzuki and Shimodaira (2006). Pvclust: an R package for assessing the uncertainty in hierarchical clustering.
    Bioinformatics 22:1540.

    Examples
    --------
    >>> random = np.random.default_rng(0)
    >>> x = random.normal(size=(6, 200)) + np.repeat(random.normal(size=(2, 200)), 3, axis=0)
    >>> bootstrap(x, replicates=100).clusters(0.95)
    array([1, 1, 1, 2, 2, 2])
    """
    data = chosen_matrix(data, layer, use_rep)
    replicates, random = whole_number(replicates, "replicates", 1), random_source(seed)
    workers = Workers(n_jobs, threads)
    table = read_observations(data, metric, of, scale, label_column, "The bootstrap resamples features", sparse=True)
    sizes = _sample_sizes(scales, table.values.shape[1])
    tree = hclust(table, method, metric, threads=threads, progress=False)
    job, step = _plan(table, Tree(tree.Z), method, metric, threads)
    tasks = [(min(step, replicates - done), size) for size in sizes.tolist() for done in range(0, replicates, step)]
    found = workers.run(job, tasks, random, progress, "Bootstrap")
    counts = np.reshape(found, (len(sizes), -1, len(tree) - 1)).sum(axis=1).T
    usable = counts[-1]
    if usable.min() < replicates / 2:
        raise ValueError(
            f"{tree.metric} is undefined in {replicates - usable.min():,} of {replicates:,} replicates of "
            f"{sizes[usable.argmin()]:,} features, because some {table.noun}s are constant or missing in nearly all "
            "features. Drop them, or use another metric."
        )
    relative = sizes / table.values.shape[1]
    summary = Report(size=tree.Z[:, 3].astype(np.int64), **fit_scales(counts, usable, relative))
    return BranchSupport(tree, summary, counts, relative, usable)


def _sample_sizes(scales: Sequence[float], features: int) -> NDArray[np.int64]:
    relative = np.asarray(scales, dtype=float)
    if relative.ndim != 1 or not ((relative > 0) & (relative <= 100)).all():
        raise ValueError(f"scales must be a list of numbers above 0 and up to 100, not {scales!r}.")
    sizes = np.unique(np.floor(relative * features + 1e-9).astype(np.int64))
    if len(sizes := sizes[sizes > 1]) < 3:
        raise ValueError(
            f"The bootstrap resamples the features, and needs three different sample sizes above 1, but {features:,} "
            f"features at these scales give {sizes.tolist()}. Check of=, or widen scales."
        )
    return sizes


def _plan(table: Table, tree: Tree, method: str, metric: Metric, threads: int | None) -> tuple[Any, int]:
    """The job, and the replicates in one task. That number sets the random streams, so only the data's shape counts."""
    count, features = table.values.shape
    name = metric_name(metric)
    if name == "seuclidean" and not table.has_missing:  # A feature's variance is the same in every replicate.
        own_units, spread = variances(table, None)
        return _plan(table._replace(values=own_units.values / np.sqrt(spread)), tree, method, "euclidean", threads)
    name = "euclidean" if name == "minkowski" else name  # Its power is 2 here.
    if name not in _SUMMED_METRICS or count > _MOST_SIDE_BY_SIDE:
        # Centroid and median linkage read observations and given distances differently.
        _, on_dissimilarities, on_observations = r_method(method)
        by_ranks = name == "spearman" and not table.has_missing and on_dissimilarities == on_observations
        levels = _levels(table.values) if by_ranks and count <= _MOST_SIDE_BY_SIDE else None
        step = int(np.clip(2**22 // (count * max(count, features)), 1, 64))
        return _OneByOne(table.values, tree, method, metric, threads, levels), step
    # In groups of 32: some megabytes of draws and about a second of work, but enough for a few threads.
    step = 32 * int(np.clip(min(2**17 // features, 2**31 // (count**2 * (features + 640))), 4, 32))
    if is_sparse(table.values):
        return _OneByOne(table.values, tree, method, metric, threads), step
    return _SideBySide(_summable(table, name), tree, method, name, thread_count(threads)), step


def _levels(values: FloatArray) -> NDArray[np.int32]:
    return np.array([np.unique(row, return_inverse=True)[1] for row in values], dtype=np.int32)


def _summable(table: Table, name: str) -> FloatArray:
    """Values that give the same trees, in the form that the core needs."""
    if name == "jaccard":
        return np.abs(np.sign(table.values))
    if name not in _SQUARED_METRICS:
        return rescale(table, name)[0]
    # A median keeps the core's sums of squares from cancelling, and a power of two keeps them in range.
    values = table.values - np.nanmedian(table.values, axis=1, keepdims=True) if name == "correlation" else table.values
    largest = np.nanmax(np.abs(values), axis=1 if name in ("correlation", "cosine") else None, keepdims=True)
    return np.asarray(np.ldexp(values, -np.frexp(largest)[1]))
