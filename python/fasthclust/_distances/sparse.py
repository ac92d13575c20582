"""Metrics over a sparse table that stays sparse."""

from __future__ import annotations

from typing import Any

import numpy as np

from fasthclust import _core
from fasthclust._input import Table, as_floats
from fasthclust._input.table import is_plain, refuse_non_finite

_METRICS = frozenset(
    {"euclidean", "sqeuclidean", "cityblock", "cosine", "correlation", "hamming"}
    | {"jaccard", "dice", "rogerstanimoto", "russellrao", "sokalsneath", "yule"}
)

# A table that is narrower or fuller than this is quicker to cluster in its dense form, which is then not much larger.
_FEWEST_FEATURES = 64
_GREATEST_DENSITY = 0.2


def sparse_table(table: Table, name: str, allow_missing: bool) -> Table | None:
    """The table in compressed rows of float64, sorted and without zeros. None if it is to be made dense."""
    from scipy.sparse import csr_array

    matrix: Any = table.values
    count, width = matrix.shape
    if name not in _METRICS or width < _FEWEST_FEATURES or matrix.nnz > _GREATEST_DENSITY * count * width:
        return None
    _core.require_memory(48.0 * matrix.nnz)
    rows = csr_array(matrix, copy=True)
    rows.check_format()
    rows.sum_duplicates()
    rows.data = np.ascontiguousarray(as_floats(rows.data), dtype=np.float64)
    rows.eliminate_zeros()
    table = table._replace(values=rows)
    least, greatest, has_missing = _core.magnitudes(rows.data)
    if greatest == np.inf or (has_missing and not allow_missing):
        refuse_non_finite(table, infinite=_rows_with(rows, np.isinf), missing=_rows_with(rows, np.isnan))
    return table if rows.nnz and is_plain(least, greatest) and not has_missing else None


def row_ranges(rows: Any) -> tuple[Any, Any]:
    """The least and the greatest value of each row."""
    return rows.min(axis=1).toarray().ravel(), rows.max(axis=1).toarray().ravel()


def used_columns(rows: Any) -> Any:
    """A few rows in dense form, with the columns that they use and one that is empty."""
    used, columns = np.unique(rows.indices, return_inverse=True)
    return type(rows)((rows.data, columns, rows.indptr), shape=(rows.shape[0], len(used) + 1)).toarray()


def sparse_metric(rows: Any, name: str, threads: int) -> _core.Dissimilarities:
    width, columns = rows.shape[1], rows.indices
    if width > rows.nnz:  # Hashed features and fingerprints can have billions of empty columns.
        columns = np.unique(columns, return_inverse=True)[1]
    starts, columns = rows.indptr.astype(np.int64, copy=False), columns.astype(np.int32, copy=False)
    return _core.sparse_metric(starts, columns, rows.data, width, name, threads)


def _rows_with(rows: Any, test: Any) -> Any:
    flagged = np.zeros(rows.shape[0], dtype=bool)
    flagged[np.searchsorted(rows.indptr, np.flatnonzero(test(rows.data)), side="right") - 1] = True
    return flagged
