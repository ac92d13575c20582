"""Bars and boxes beside the rows or columns of a heatmap."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fasthclust._input import Axis, FloatArray, Labels, Table, as_table
from fasthclust.plot._model.arrangement import matched
from fasthclust.plot._model.colors import read_variables
from fasthclust.plot._model.names import one_line


class Chart(NamedTuple):
    """For each entry a row of `values`: a bar's length, or a box's whisker, quartile, median, quartile and whisker."""

    name: str
    values: FloatArray

    @property
    def has_boxes(self) -> bool:
        return len(self.values.T) > 1

    @property
    def limits(self) -> tuple[float, float]:
        """The ends of the axis. Bars start at zero."""
        present = self.values[~np.isnan(self.values)]
        present = present if self.has_boxes and len(present) else np.r_[present, 0]
        low, high = float(present.min()), float(present.max())
        margin = 0.04 * (high - low) or abs(high) or 1.0
        return low - margin * (self.has_boxes or low < 0), high + margin

    def take(self, order: NDArray[np.intp]) -> Chart:
        return self._replace(values=self.values[order])


def read_bars(metadata: Any, labels: Labels, count: int, what: str) -> list[Chart]:
    """A chart for each variable."""
    charts = []
    for variable in [] if metadata is None else read_variables(metadata, labels, count, what):
        name = "" if variable.name is None else one_line(variable.name)
        if variable.values.dtype.kind not in "biuf" or np.isinf(variable.values).any():
            raise ValueError(f"{what} takes finite numbers, and {name or 'its variable'} has other values.")
        charts.append(Chart(name, np.where(variable.missing, np.nan, variable.values)[:, None]))
    return charts


def read_boxes(tables: Any, own: Table, of: Axis, what: str) -> list[Chart]:
    """A chart for a table that lies as the heatmap's `own` does, or for each in a dict. True stands for its own."""
    if tables is None or tables is False:
        return []
    labels, count = (own.labels, len(own.values)) if of == "rows" else (own.feature_labels, own.values.shape[1])
    charts = []
    for name, data in tables.items() if isinstance(tables, Mapping) else [("", tables)]:
        table = as_table(own if data is True else data, of=of)
        rows = matched(labels, count, table.labels, len(table.values), what)
        charts.append(Chart(one_line(name), _boxes(table.values[rows])))
    return charts


def _boxes(values: FloatArray) -> FloatArray:
    """Tukey's boxes: a whisker reaches the last value within 1.5 times the length of the box."""
    boxes = np.full((len(values), 5), np.nan)
    filled = ~np.isnan(values).all(axis=1)
    values = values[filled]
    quantile = np.nanquantile if np.isnan(values).any() else np.quantile
    lower, median, upper = quantile(values, [0.25, 0.5, 0.75], axis=1)[:, :, None]
    within = (values >= lower - 1.5 * (upper - lower)) & (values <= upper + 1.5 * (upper - lower))
    low, high = np.where(within, values, median).min(axis=1), np.where(within, values, median).max(axis=1)
    boxes[filled] = np.c_[low, lower, median, upper, high]
    return boxes
