"""Recognises other libraries' objects without importing those libraries."""

from __future__ import annotations

import sys
from operator import attrgetter


def is_pandas(data: object, *class_names: str) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, attrgetter(*class_names)(pandas))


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
    return hasattr(type(data), "collect_schema") or hasattr(data, "columns")
