"""Weighted co-expression networks: their arguments, the choice of the power, and the distances."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from fasthclust import _core
from fasthclust._analysis.overlap import overlap_bytes, replace_by_overlap
from fasthclust._control import Progress, Reporter, thread_count
from fasthclust._distances import Distances, dist
from fasthclust._input import Axis, FloatArray, Table, as_table, chosen_matrix
from fasthclust._input.arguments import whole_number
from fasthclust._validation.report import Report

Correlation: TypeAlias = Literal["pearson", "bicor", "spearman"]

GOOD_FIT = 0.85
_BINS = 10
_FEWEST_SAMPLES = 4


@dataclass(frozen=True, eq=False)
class ScaleFreeFit:
    """The result of `scale_free_fit`.

    Attributes
    ----------
    table : Report
        For each power, the ``r2`` and ``slope`` of the fit, and the genes' ``mean_connectivity``.
    power : int or None
        The least power with a falling slope and an ``r2`` of at least 0.85, if there is one.
    """

    table: Report
    power: int | None

    @property
    def signed_r2(self) -> FloatArray:
        """``r2``, made negative where the slope rises."""
        return np.asarray(-np.sign(self.table["slope"]) * self.table["r2"])

    @property
    def answer(self) -> str:
        """The finding in a sentence."""
        if self.power is not None:
            return f"The least power with a scale-free fit (R² ≥ {GOOD_FIT}) is {self.power}"
        return f"No power up to {len(self.table['power'])} gives a scale-free fit (R² ≥ {GOOD_FIT})"

    def __repr__(self) -> str:
        return f"{self.answer}.\n{self.table!r}"


class Network:
    """The genes of a table, checked, and how they are to be correlated."""

    def __init__(
        self, genes: Table, signed: bool, correlation: Correlation, threads: int | None, progress: Progress
    ) -> None:
        if not isinstance(signed, bool | np.bool_):
            raise ValueError(f"signed must be True or False, not {signed!r}.")
        if correlation not in get_args(Correlation):
            raise ValueError(f'correlation must be "pearson", "bicor" or "spearman", not {correlation!r}.')
        self.size, samples = genes.values.shape
        if samples < _FEWEST_SAMPLES:
            raise ValueError(
                f"A network needs at least {_FEWEST_SAMPLES} samples, and the table has {samples}. "
                "Check that of= says where the genes are."
            )
        self._genes, self._signed, self._correlation = genes, bool(signed), correlation
        self._threads, self._progress = threads, progress
        self._distances: FloatArray | None = None

    def require_memory(self, *, with_overlap: bool) -> None:
        try:
            _core.require_memory(4.0 * self.size**2 + with_overlap * overlap_bytes(self.size, self._threads))
        except MemoryError as error:
            raise MemoryError(f"For a network of {self.size:,} genes, {error}. Keep the most variable genes.") from None

    def _correlation_distances(self) -> FloatArray:
        if self._distances is None:
            progress = side_stage(self._progress)
            self._distances = dist(self._genes, self._correlation, threads=self._threads, progress=progress).values
        return self._distances

    def fit(self, max_power: int, progress: Progress) -> ScaleFreeFit:
        distances = self._correlation_distances()
        with Reporter(progress, "Scale-free fit") as report:
            sums = _core.connectivities(
                distances, self.size, self._signed, max_power, thread_count(self._threads), report
            )
        r2, slope = np.array(list(map(_power_law, sums))).T
        powers = np.arange(1, max_power + 1)
        good = powers[(r2 >= GOOD_FIT) & (slope < 0)].tolist()
        table = Report(power=powers, r2=r2, slope=slope, mean_connectivity=sums.mean(axis=1))
        return ScaleFreeFit(table, good[0] if good else None)

    def overlap(self, power: float) -> Distances:
        """It takes the place of the correlations in memory."""
        values, self._distances = self._correlation_distances(), None
        replace_by_overlap(values, self.size, self._signed, power, self._threads, self._progress)
        return Distances(values, self._genes.labels, "topological overlap")


def _power_law(connectivity: FloatArray) -> tuple[float, float]:
    """The R² and the slope of log frequency against log connectivity, over bins of equal width."""
    if not connectivity.min() < connectivity.max():
        return np.nan, np.nan
    edges = np.linspace(connectivity.min(), connectivity.max(), _BINS + 1)
    bins = np.searchsorted(edges[1:-1], connectivity)
    counts, totals = np.bincount(bins, minlength=_BINS), np.bincount(bins, connectivity, _BINS)
    centres = np.where(totals > 0, totals / np.maximum(counts, 1), (edges[:-1] + edges[1:]) / 2)
    # WGCNA keeps an empty bin in the fit, with this frequency.
    (xx, xy), (_, yy) = np.cov(np.log10(centres), np.log10(counts / len(connectivity) + 1e-9))
    return (xy**2 / (xx * yy), xy / xx) if xx * yy > 0 else (np.nan, np.nan)


def side_stage(progress: Progress) -> Progress:
    """A caller's function gets one series of shares, which is that of the longest stage."""
    return False if callable(progress) else progress


def checked_power(power: Any) -> float:
    if isinstance(power, bool) or not isinstance(power, Real) or not 1 <= float(power) < np.inf:
        raise ValueError(f"power must be a number of at least 1, not {power!r}.")
    return float(power)


def scale_free_fit(
    data: Any,
    *,
    signed: bool = False,
    correlation: Correlation = "pearson",
    max_power: int = 20,
    of: Axis = "rows",
    label_column: Any = None,
    layer: str | None = None,
    use_rep: str | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> ScaleFreeFit:
    """How near the network is to scale-free at each power, as WGCNA's ``pickSoftThreshold`` measures it.

    A gene's connectivity is the sum of its adjacencies. In a scale-free network, the logarithm of the frequency of a
    connectivity falls in a straight line with that of the connectivity.

    Parameters
    ----------
    data, signed, correlation, of, label_column, layer, use_rep, threads, progress
        As in `topological_overlap`.
    max_power : int
        The powers from 1 to this are tried.

    Examples
    --------
    >>> noise = np.random.default_rng(0).normal(size=(200, 20))
    >>> scale_free_fit(noise, max_power=2).answer
    'No power up to 2 gives a scale-free fit (R² ≥ 0.85)'
    """
    data = chosen_matrix(data, layer, use_rep)
    max_power = whole_number(max_power, "max_power", 1)
    network = Network(as_table(data, of=of, label_column=label_column), signed, correlation, threads, progress)
    network.require_memory(with_overlap=False)
    return network.fit(max_power, progress)


def topological_overlap(
    data: Any,
    power: float = 6,
    *,
    signed: bool = False,
    correlation: Correlation = "pearson",
    of: Axis = "rows",
    label_column: Any = None,
    layer: str | None = None,
    use_rep: str | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Distances:
    """One minus the topological overlap of each pair of genes, which is high if they have the same neighbours.

    This is WGCNA's ``1 - TOMsimilarity(adjacency(...))``. For n genes it takes a little over 8 n² bytes.

    Parameters
    ----------
    data : table
        Genes by samples. A missing value is left out pair by pair.
    power : float
        The adjacency of two genes is ``|r| ** power``, where r is their correlation.
    signed : bool
        Whether the adjacency is ``((1 + r) / 2) ** power`` instead, so that opposite genes are far apart.
    correlation : {"pearson", "bicor", "spearman"}
        The last two resist outliers.
    of : {"rows", "columns"}
        Where the genes are.
    label_column, layer, use_rep, threads, progress
        As in `hclust`.

    Examples
    --------
    >>> topological_overlap([[1, 2, 3, 4], [8, 6, 4, 2], [1, -1, -1, 1]]).values.round(2)
    array([0., 1., 1.])

    References
    ----------
    Zhang and Horvath (2005), "A general framework for weighted gene co-expression network analysis", Statistical
    Applications in Genetics and Molecular Biology 4.
    """
    data = chosen_matrix(data, layer, use_rep)
    power = checked_power(power)
    network = Network(as_table(data, of=of, label_column=label_column), signed, correlation, threads, progress)
    network.require_memory(with_overlap=True)
    return network.overlap(power)
