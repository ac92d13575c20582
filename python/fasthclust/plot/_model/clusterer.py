"""The trees that a heatmap computes for itself."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fasthclust._clustering.hclust import hclust
from fasthclust._distances import as_source, metric_name
from fasthclust._distances.sparse import sparse_table
from fasthclust._input import Axis, Numbers, Table, as_table, take_labels
from fasthclust._input.table import oriented
from fasthclust._tree import Tree


class Clusterer:
    """Clusters one axis of a table, or some of its entries. `sparse` is the table before scaling, if it came so."""

    def __init__(
        self, table: Table, sparse: Numbers | None, of: Axis, prefix: str, arguments: Mapping[str, Any]
    ) -> None:
        self._table, self._sparse, self._of, self._arguments = table, sparse, of, arguments
        self._method = arguments[f"{prefix}method"] or arguments["method"] or "complete"
        self._metric = arguments[f"{prefix}metric"] or arguments["metric"]
        self._control = {"threads": arguments["threads"], "progress": arguments["progress"]}
        self._whole: Table | None = None

    def __call__(self, members: NDArray[np.intp] | None) -> Tree:
        table, metric = self._observations(), self._metric
        if members is not None:
            labels = members.tolist() if table.labels is None else take_labels(table.labels, members)
            table = table._replace(values=table.values[members], labels=labels)
            if metric == "precomputed":
                table = table._replace(values=table.values[:, members], feature_labels=labels)
            elif metric is None:
                metric = "euclidean"  # a slice may look like a distance matrix by chance
        tree = hclust(table, self._method, metric, **self._control)
        return tree.optimal_order(table, metric, **self._control) if self._arguments["optimal_ordering"] else tree

    def _observations(self) -> Table:
        if self._whole is None:
            table = self._kept_sparse() or self._dense()
            if self._metric is None:
                as_source(table, **self._control)  # refuses a distance matrix, which its slices would not give away
            self._whole = table
        return self._whole

    def _dense(self) -> Table:
        table = as_table(self._table, of=self._of)
        if self._arguments["scale"] != self._of:
            return table
        # A constant row has no z-scores to be compared by. It is clustered as one that never leaves its mean.
        constant = np.isnan(table.values).all(axis=1, keepdims=True)
        return table._replace(values=np.where(constant, 0.0, table.values))

    def _kept_sparse(self) -> Table | None:
        if self._sparse is None or self._metric == "precomputed":
            return None
        name, scale = metric_name(self._metric), self._arguments["scale"]
        if scale == self._of and name != "correlation":  # which alone is the same for the observations' z-scores
            return None
        table = oriented(self._sparse, self._of)
        return sparse_table(table, name, allow_missing=True, scale=scale not in (None, self._of), options={})
