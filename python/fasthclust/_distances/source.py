"""Any accepted input as the core's dissimilarities, with the labels that explain its failures."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from fasthclust import _core
from fasthclust._control import Progress, Reporter, thread_count
from fasthclust._distances.metrics import native_metric
from fasthclust._distances.names import Metric, is_metric_name, metric_name, spelled_out
from fasthclust._distances.result import Distances
from fasthclust._distances.sparse import row_ranges, sparse_metric, used_columns
from fasthclust._distances.tables import by_name, read_for, table_for
from fasthclust._input import Axis, Labels, Numbers, Table, name_one, read_numbers
from fasthclust._input.graphs import lacks_pairs, read_listed_pairs
from fasthclust._input.kinds import is_default_index, is_frame, is_pandas, is_scikit_bio_matrix, is_series, is_sparse
from fasthclust._input.matrix import read_condensed, read_square
from fasthclust._input.table import check_axis


class Source(NamedTuple):
    """Dissimilarities for the core. Inside `with source:`, the core's BadPair becomes an error that names the pair."""

    native: _core.Dissimilarities
    labels: Labels = None
    metric: str | None = None
    table: Table | None = None  # unless the dissimilarities were given; in the type that the metric reads
    options: Mapping[str, Any] | None = None  # `scale` and those of the metric, if any was given

    @property
    def size(self) -> int:
        return self.native.size

    def __enter__(self) -> _core.Dissimilarities:
        return self.native

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, _core.BadPair):
            raise self.refusal(*error.args) from None

    def refusal(self, first: int, second: int, value: float) -> ValueError:
        """The error for a pair whose dissimilarity cannot be used."""
        pair = " and ".join(name_one(self.labels, position) for position in sorted((first, second)))
        if math.isfinite(value):
            return ValueError(
                f"The dissimilarity between observations {pair} is negative ({value:g}). Shift the dissimilarities "
                "to start at 0: only single, complete, average and weighted linkage take negative ones."
            )
        if self.table is None:
            return ValueError(
                f"The dissimilarity between observations {pair} is {'NaN' if math.isnan(value) else 'infinite'}, "
                "but all must be finite. Drop one of the two, or give the pair a value."
            )
        pair = f"{self.table.noun}s {pair}"
        rows = self.table.values[[first, second]]
        if not is_metric_name(str(self.metric)):
            return ValueError(f"{self.metric} gives {value} for the {pair}, but all dissimilarities must be finite.")
        if is_sparse(rows):
            rows = used_columns(rows)
        common = rows[:, ~np.isnan(rows).any(axis=0)]
        if common.size == 0:
            return ValueError(
                f"The {pair} have no feature in common: wherever one has a value, the other is missing. "
                "Drop one of them, or impute the missing values."
            )
        return ValueError(
            f"{self.metric} is undefined ({value}) between {pair}{_cause(metric_name(self.metric), common)}. "
            "Drop one of them, or use another metric."
        )


def as_source(
    data: Any,
    metric: Metric = None,
    *,
    of: Axis = "rows",
    scale: bool = False,
    label_column: Any = None,
    like_r: bool = True,
    method: str | None = None,
    options: Mapping[str, Any] | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Source:
    """Reads `Distances`, a condensed vector, a square matrix (with `metric="precomputed"`), or a table and a metric.

    `like_r` chooses R's Canberra distance, allows missing values, and takes no matrix of pairs for a table. Without it,
    as in SciPy, a metric that comes with a condensed vector is ignored. `options` are those of the metric, or `absent`.
    `method` is the linkage method, if that is all that will read the result.
    """
    if isinstance(data, Source):
        return data
    workers, metric, options = thread_count(threads), by_name(metric), dict(options or {})
    absent = options.pop("absent", None)
    if absent is not None and metric != "precomputed":
        raise ValueError('absent= is for a sparse matrix of dissimilarities, which takes metric="precomputed".')
    if metric == "precomputed" or type(data) is np.ndarray or not is_frame(data):
        numbers = _read(data, metric, label_column)
        if numbers.values.ndim == 1 or is_precomputed(data, metric):
            if scale or options:
                argument = next(iter(options or ["scale"]))
                raise ValueError(f"{argument}= applies to observations, but the data are dissimilarities.")
            if absent is not None or lacks_pairs(numbers.values):
                check_axis(of)
                return Source(read_listed_pairs(numbers.values, absent, workers), numbers.row_labels)
            source = _given(data, numbers, of, like_r, workers)
            if like_r and metric not in (None, "precomputed") and not _is_same_metric(metric, source.metric):
                raise ValueError(
                    f"metric={metric!r} applies to observations, but the data are dissimilarities. Omit it."
                )
            return source
        data = data if isinstance(data, Table) else numbers
    table = table_for(
        metric, data, workers, like_r=like_r, options=options, of=of, scale=scale, label_column=label_column
    )
    return measure(
        table, metric, options, like_r, workers, progress, scaled=scale, only_order=method in ("single", "complete")
    )


def is_precomputed(data: Any, metric: Metric) -> bool:
    return metric == "precomputed" or (metric is None and is_scikit_bio_matrix(data))


def measure(
    table: Table,
    metric: Metric,
    options: Mapping[str, Any],
    like_r: bool,
    threads: int,
    progress: Progress,
    *,
    scaled: bool = False,
    only_order: bool = False,
    allow_undefined: bool = False,
) -> Source:
    """A metric over a table. Rows for which it is undefined are refused, unless that is allowed."""
    if table.values.shape[0] < 2:
        raise ValueError(f"At least two observations are needed, but the table has one {table.noun}.")
    scaling = {"scale": True} if scaled else {}
    if callable(metric):
        native = read_condensed(_call_on_pairs(table, metric, options, progress))
        # The brackets keep a function apart from a metric of the same name.
        return Source(native, table.labels, f"{getattr(metric, '__name__', 'metric')}()", table, scaling)
    name, metric = metric_name(metric), spelled_out(metric, like_r)
    if not allow_undefined:
        _refuse_undefined_rows(table, name, metric)
    if is_sparse(table.values):
        native = sparse_metric(table, name, options, threads)
    else:
        native = native_metric(table, name, options, like_r, threads, only_order)
    return Source(native, table.labels, metric, table, {**options, **scaling})


def _read(data: Any, metric: Metric, label_column: Any) -> Numbers:
    if not isinstance(data, Distances):
        return read_for(metric, data, label_column)
    if label_column is not None:
        raise ValueError("label_column= names a column of a data frame, but the data are dissimilarities.")
    return Numbers(data.values, data.labels)


def _is_same_metric(metric: Metric, recorded: str | None) -> bool:
    return recorded is not None and is_metric_name(recorded) and metric_name(metric) == metric_name(recorded)


def _given(data: Any, numbers: Numbers, of: Axis, like_r: bool, threads: int) -> Source:
    check_axis(of)
    values, rows, _ = numbers
    is_labelled = is_pandas(data, "Series") and not (
        is_default_index(data.index) or is_pandas(data.index, "MultiIndex")
    )
    # SciPy reads any other Series as a condensed vector, and its callers may rely on that.
    if is_labelled or (like_r and is_series(data)):
        raise ValueError(
            "A Series could be one feature or a condensed distance matrix. "
            "Pass series.to_frame() for the first, or series.to_numpy() for the second."
        )
    if values.ndim == 1 and of == "columns":
        raise ValueError(
            'of="columns" applies to a table, but the data are dissimilarities. Omit it here, and pass it to dist.'
        )
    if isinstance(data, Distances):
        return Source(read_condensed(values), rows, data.metric, options=data.options)
    if values.ndim == 1:
        return Source(read_condensed(values))
    return Source(*read_square(read_numbers(numbers, narrow=True), of, threads))


def _call_on_pairs(table: Table, metric: Callable[..., Any], options: Mapping[str, Any], progress: Progress) -> Any:
    pairs = math.comb(len(table.values), 2)
    _core.require_memory(8.0 * pairs + table.values.nbytes)
    rows = list(table.values.copy())  # so that a metric that writes cannot reach the caller's data
    distances = np.empty(pairs)
    done = 0
    with Reporter(progress, "Distances") as report:
        for i, row in enumerate(rows[:-1]):
            for other in rows[i + 1 :]:
                distances[done] = metric(row, other, **options)
                done += 1
            report(done / pairs)
    return distances


def _refuse_undefined_rows(table: Table, name: str, metric: str) -> None:
    if not table.has_missing and name not in ("correlation", "spearman", "bicor", "cosine", "jensenshannon"):
        return
    values = table.values
    if is_sparse(values):
        low, high = row_ranges(values)
    elif not table.has_missing and name != "jensenshannon" and (values[:, 0] != values[:, -1]).all():
        return  # A row whose ends differ is neither constant nor all zero.
    else:
        low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    if np.isnan(low).any():
        raise ValueError(
            f"Every value is missing in {table.name(np.isnan(low))}. Drop them. "
            "With scale=True a constant feature counts as missing."
        )
    undefined = {}
    if name in ("correlation", "spearman", "bicor"):
        undefined["constant"] = low == high
    if name in ("cosine", "jensenshannon"):
        undefined["all-zero"] = (low == 0) & (high == 0)
    if name == "jensenshannon":
        undefined["negative-valued"] = low < 0
    for kind, flagged in undefined.items():
        if flagged.any():
            raise ValueError(
                f'{metric} is undefined for {table.name(flagged, kind)}. Drop them, or use metric="euclidean".'
            )


def _cause(name: str, common: Any) -> str:
    if name == "gower":
        return ", which share only flags that are false in both, or features without weight"
    if not common.any():
        return ", which are both all zero"
    if (common == common[:, :1]).all(axis=1).any():
        return f", one of which is constant over the {common.shape[1]:,} feature(s) that both have"
    return ""
