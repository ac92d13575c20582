"""Anything array-like as floating-point numbers, with NaN for what is missing."""

from __future__ import annotations

import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fasthclust import _core
from fasthclust._input.kinds import is_categorical, is_sparse

FloatArray: TypeAlias = NDArray[np.float64]

_KEPT = (np.dtype(np.float64), np.dtype(np.float32))
# The types that some metrics read as they are.
NARROW = {np.dtype(np.float32), np.dtype(np.uint8), np.dtype(np.int8)}


def as_floats(data: Any, what: str = "The data", *, narrow: bool = False) -> NDArray[Any]:
    """`data` as an array of float64, or of float32 if that is what it holds. It is copied only if it must be.

    With `narrow`, 8-bit integers are kept too.
    """
    if type(data) is np.ndarray and (data.dtype in _KEPT or (narrow and data.dtype in NARROW)) and data.flags.aligned:
        return data
    if is_categorical(data):
        raise ValueError(f'{what} must hold numbers, but holds categories. Convert them, or pass metric="gower".')
    if is_sparse(data):
        data = _dense(data)
    elif isinstance(data, getattr(sys.modules.get("torch"), "Tensor", ())):
        # NumPy reads no other device, no tensor that records gradients, and no bfloat16.
        tensor: Any = data
        is_half = tensor.is_floating_point() and tensor.element_size() < 4
        data = (tensor.float() if is_half else tensor).numpy(force=True)
    elif isinstance(data, list | tuple) and any(isinstance(row, np.ma.MaskedArray) for row in data):
        data = np.ma.array(data)
    if isinstance(data, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(data), np.nan, as_floats(data.data, what))
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise ValueError(f"{what} must have rows of equal length.") from error
    if array is not data:
        return as_floats(array, what, narrow=narrow)
    if array.dtype.kind == "O":
        return _objects_as_floats(array, what)
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported. {what} holds complex values: pass their moduli, or both parts.")
    if array.dtype.kind not in "biuf":
        found = "text" if array.dtype.kind in "SUT" else f"values of type {array.dtype}"
        raise ValueError(f"{what} must hold numbers, but holds {found}.")
    _core.require_memory(8.0 * array.size)
    return np.array(array, dtype=np.float64)


def is_missing(objects: NDArray[Any]) -> NDArray[np.bool_]:
    """Where an array holds None, NaN, NaT or pandas' NA."""
    if objects.dtype.kind != "O":
        return np.asarray(objects != objects)
    flags = [value is None or type(value).__name__ == "NAType" or value != value for value in objects.flat]
    return np.array(flags, dtype=bool).reshape(objects.shape)


def require_dense_room(matrix: Any, bytes_per_value: float, why: str) -> None:
    """Refuses, before any work, a sparse matrix whose dense form would not fit with what is made from it."""
    try:
        _core.require_memory(bytes_per_value * np.prod(matrix.shape, dtype=float))
    except MemoryError as error:
        raise MemoryError(
            f"{why}, so the sparse matrix of shape {matrix.shape} must be made dense: {str(error).rstrip('.')}. "
            "Keep the most variable features, or pass the leading principal components."
        ) from None


def _dense(matrix: Any) -> Any:
    # Whatever its type, it ends as float64.
    bytes_per_value = matrix.dtype.itemsize + 8.0 * (matrix.dtype != np.float64)
    require_dense_room(matrix, bytes_per_value, "This call reads every value")
    return matrix.toarray(order="C")


def _objects_as_floats(objects: NDArray[Any], what: str) -> FloatArray:
    for value in objects.flat:
        if isinstance(value, str | bytes | complex | np.complexfloating):
            raise ValueError(f"{what} must hold real numbers, but holds the {type(value).__name__} {value!r:.60}.")
    try:
        return np.where(is_missing(objects), np.nan, objects).astype(np.float64)
    except OverflowError:
        raise ValueError(f"{what} holds a whole number beyond the range of float64.") from None
    except TypeError as error:
        raise TypeError(f"{what} must be an array, nested lists or a data frame of numbers: {error}") from None
