"""A test of each split of a tree, from the top down."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from fasthclust._clustering.hclust import hclust
from fasthclust._control import Progress, Reporter, blas_threads
from fasthclust._distances import Metric
from fasthclust._input import Axis, FloatArray, chosen_matrix
from fasthclust._input.arguments import number_between, whole_number
from fasthclust._tree import Tree
from fasthclust._validation.clusterer import Clusterer
from fasthclust._validation.geometry import as_measured, is_continuous, near_one
from fasthclust._validation.groups import number_branches
from fasthclust._validation.observations import read_observations, require_complete
from fasthclust._validation.replicates import Seed, Workers, random_source
from fasthclust._validation.report import Report
from fasthclust._validation.splits import separation_indices, split_test

_COLUMNS = ("merge", "size", "index", "expected", "separation", "p", "level", "significant")


@dataclass(frozen=True, eq=False, repr=False)
class Significance:
    """The result of `significance`.

    Attributes
    ----------
    tree : Tree
    table : Report
        For each split that was tested: its row in ``tree.merge``; its `size`; its cluster `index`, which is the share
        of the sum of squares left within the two sides; the index `expected` of one cloud; the `separation` of the
        sides, which is negative if they overlap; `p`; the `level` that p must reach; and whether it is `significant`.
    alpha : float
    """

    tree: Tree
    table: Report
    alpha: float

    @property
    def p(self) -> FloatArray:
        """The p-value of each row of ``tree.merge``, or NaN if it was not tested."""
        values = np.full(len(self.tree) - 1, np.nan)
        values[self.table["merge"]] = self.table["p"]
        return values

    @property
    def k(self) -> int:
        """The number of clusters that the significant splits leave."""
        return 1 + int(self.table["significant"].sum())

    def clusters(self) -> Any:
        """The clusters that the significant splits leave, numbered from the left."""
        count, split = len(self.tree), self.table["merge"][self.table["significant"]]
        branches = np.append(self.tree.Z[split, :2].astype(np.int64), 2 * count - 2)
        return number_branches(self.tree, np.setdiff1d(branches, count + split))

    def __repr__(self) -> str:
        found = "No significant split" if self.k == 1 else f"{self.k} clusters"
        return f"{self.table!r}\n{found} at a family-wise error of {self.alpha:g}"


def significance(
    data: Any,
    method: str = "ward.D2",
    metric: Metric = None,
    *,
    alpha: float = 0.05,
    min_size: int = 10,
    replicates: int = 100,
    of: Axis = "rows",
    scale: bool = False,
    label_column: Any = None,
    layer: str | None = None,
    use_rep: str | None = None,
    seed: Seed = 0,
    n_jobs: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Significance:
    """Cluster the observations, and test each split against one Gaussian cloud, from the top down.

    A split is tested if the one above it is significant. With m of the n observations below it, its p-value must be
    at most alpha (m - 1) / (n - 1), which holds the chance of any false split to alpha. The null data has exactly the
    covariance of those m observations. A skewed cloud or a gradient is not Gaussian and can have significant splits;
    their `separation` is then negative.

    Parameters
    ----------
    data : table
        Observations without missing values.
    method : str
        A linkage method of `hclust`. One that splits off outliers first, as average linkage may, stops there.
    metric : str or callable, optional
        A metric for continuous values, such as the default Euclidean one or ``"pearson"``.
    alpha : float
        The family-wise error.
    min_size : int
        Smaller branches are not tested.
    replicates : int
        The least number of clouds for each split. More are drawn where the verdict needs them. If none is as tight as
        the data, p comes from a normal curve for a split that is far beyond them, or in a large table.
    seed, n_jobs
        As in `gap_statistic`.
    of, scale, label_column, layer, use_rep, threads, progress
        As in `hclust`.

    References
    ----------
    Kimes, Liu, Hayes and Marron (2017). Statistical significance for hierarchical clustering. Biometrics 73:811.

    Langsrud (2005). Rotation tests. Statistics and Computing 15:53.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(30, 5))
    >>> significance(x).k
    1
    >>> significance(x + np.repeat([0, 4], 15)[:, None]).k
    2
    """
    data = chosen_matrix(data, layer, use_rep)
    alpha, min_size = number_between(alpha, "alpha", 0.001, 0.5), whole_number(min_size, "min_size", 4)
    replicates, random = whole_number(replicates, "replicates", 20), random_source(seed)
    if not isinstance(method, str):
        raise TypeError(f'significance tests a tree, so method must be a linkage such as "ward.D2", not {method!r}.')
    clusterer, workers = Clusterer(method, metric, threads), Workers(n_jobs, threads)
    table = read_observations(data, metric, of, scale, label_column, "significance simulates features")
    require_complete(table, "significance")
    if not is_continuous(metric):
        raise ValueError(
            f"significance compares the data with a Gaussian cloud, on which metric={metric!r} has no meaning. "
            "Use a Euclidean, Manhattan or correlation metric, on transformed values if they are counts."
        )
    if (count := len(table.values)) < min_size:
        raise ValueError(f"There are {count} observations, so no branch reaches min_size={min_size}. Lower it.")
    tree = hclust(table, method, metric, threads=threads, progress=False)
    points = near_one(table.values, metric)
    begins, sizes = tree.nodes.begins(), tree.nodes.sizes()
    rows, pending, settled = [], [2 * count - 2], 0
    with Reporter(progress, "Significance") as report, blas_threads(threads):
        for node in pending:
            size, is_split = int(sizes[node]), False
            if size >= min_size:
                children = tree.Z[node - count, :2].astype(int).tolist()
                members = points[tree.order[begins[node] : begins[node] + size]]
                side, level = np.repeat([0, 1], sizes[children]), alpha * (size - 1) / (count - 1)
                index, expected, p = split_test(members, side, clusterer, level, replicates, random, workers)
                separation = separation_indices(as_measured(members, metric), side)[0, 1]
                rows.append((node - count, size, index, expected, separation, p, level, is_split := p <= level))
                pending += children * is_split
            settled += size * (not is_split)
            report(settled / count)
    return Significance(tree, Report(zip(_COLUMNS, map(np.array, zip(*rows, strict=True)), strict=True)), alpha)
