"""Recognises other libraries' objects without importing those libraries."""

from __future__ import annotations

import sys
from operator import attrgetter
from typing import Any

_CATEGORICAL_TYPES = ("CategoricalDtype", "Categorical", "Enum", "DictionaryType")


def is_pandas(data: object, *class_names: str) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, attrgetter(*class_names)(pandas))


def is_arrow(data: object, *class_names: str) -> bool:
    pyarrow = sys.modules.get("pyarrow")
    return pyarrow is not None and isinstance(data, attrgetter(*class_names)(pyarrow))


def is_default_index(labels: Any) -> bool:
    """Whether this is the index that pandas gives to rows without labels. Evenly spaced ids are a RangeIndex too."""
    return is_pandas(labels, "RangeIndex") and labels.name is None and (labels.start, labels.step) == (0, 1)


def is_categorical(column: Any) -> bool:
    """Whether a column of pandas, polars or Arrow is of a categorical type."""
    dtype = column.type if is_arrow(column, "Array", "ChunkedArray") else getattr(column, "dtype", None)
    return type(getattr(dtype, "pyarrow_dtype", dtype)).__name__ in _CATEGORICAL_TYPES


def is_collection(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes)


def is_scikit_bio_matrix(data: object) -> bool:
    return hasattr(type(data), "redundant_form") and hasattr(data, "ids")


def is_tree(data: object) -> bool:
    """Whether this is a `Tree`, which NumPy would read as a table of four columns."""
    return hasattr(type(data), "ordered_labels")


def is_series(data: object) -> bool:
    """Whether this is one column of a pandas or polars data frame."""
    return hasattr(type(data), "to_frame") and not is_frame(data)


def is_sparse(data: object) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and bool(sparse.issparse(data))


def is_anndata(data: object) -> bool:
    return hasattr(data, "obs_names") and hasattr(data, "var_names")


def is_frame(data: object) -> bool:
    """Whether this is a data frame of any library."""
    if is_pandas(data, "Series"):  # which has an attribute for each of its labels
        return False
    return hasattr(type(data), "collect_schema") or hasattr(data, "columns") or is_arrow(data, "RecordBatchReader")
