"""A tree as a dict that JSON and AnnData's `.uns` both keep.

AnnData's files turn lists into arrays, and hold neither None nor a list of mixed types. So a field without a value is
left out, and whatever is more than a list of text or numbers is itself written as JSON text.
"""

from __future__ import annotations

import contextlib
import datetime
import json
import math
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from fasthclust._input import FloatArray, Labels, label_list
from fasthclust._input.kinds import is_pandas

_VERSION = 1


def write(
    Z: FloatArray, labels: Labels, method: str | None, metric: str | None, options: Mapping[str, Any]
) -> dict[str, Any]:
    fields: dict[str, Any] = {"format_version": _VERSION, "linkage": Z.tolist()}
    if labels is not None:
        values = label_list(labels, 0)
        fields["labels"] = list(map(str, values))
        if not all(isinstance(value, str) for value in values):
            fields["label_values"] = json.dumps(_tagged(values))
        if is_pandas(labels, "Index"):
            fields["pandas_index"] = json.dumps(_tagged(_describe_index(labels)))
    fields |= {name: value for name, value in (("method", method), ("metric", metric)) if value is not None}
    if options:
        fields["options"] = json.dumps(_tagged(options))
    return fields


def read(fields: Mapping[str, Any]) -> tuple[Any, Labels, str | None, str | None, dict[str, Any] | None]:
    """The arguments of `Tree`."""
    if not isinstance(fields, Mapping):
        raise TypeError(f"from_dict takes a dict, not a {type(fields).__name__}. For JSON text, call json.loads first.")
    if lacking := [name for name in ("format_version", "linkage") if name not in fields]:
        raise ValueError(f"This dict was not written by Tree.to_dict: it lacks {' and '.join(lacking)}.")
    if not np.array_equal(fields["format_version"], _VERSION):
        raise ValueError(
            f"The tree has format version {fields['format_version']}, and this fasthclust reads {_VERSION}. Upgrade it."
        )
    try:
        values, index, options = (
            json.loads(fields.get(name, "null"), object_hook=_untagged)
            for name in ("label_values", "pandas_index", "options")
        )
        labels = fields.get("labels") if values is None else values
        method, metric = fields.get("method"), fields.get("metric")
        _require_kinds(labels=(labels, Collection), method=(method, str), metric=(metric, str), options=(options, dict))
        if index is not None:
            labels = _make_index(label_list(labels, 0), **index)
    except (LookupError, TypeError, ValueError, OverflowError, RuntimeError) as error:
        raise ValueError(f"The labels or settings of this stored tree are damaged: {error!r}") from error
    return fields["linkage"], labels, method, metric, options


def _require_kinds(**fields: tuple[Any, Any]) -> None:
    for name, (value, kind) in fields.items():
        if value is not None and not isinstance(value, kind):
            raise TypeError(f"{name} cannot be {value!r:.60}.")


def _describe_index(index: Any) -> dict[str, Any]:
    description = {"kind": type(index).__name__, "names": list(index.names), "dtype": str(index.dtype)}
    if is_pandas(index, "CategoricalIndex"):
        description |= {"categories": index.categories.tolist(), "ordered": index.ordered}
    if is_pandas(index, "DatetimeIndex", "TimedeltaIndex"):
        description["freq"] = index.freqstr
    return description


def _make_index(values: list[Any], kind: str, names: list[Any], dtype: str, **details: Any) -> Any:
    try:
        import pandas
    except ImportError:
        return values
    if kind == "MultiIndex":
        return pandas.MultiIndex.from_tuples(values, names=names)
    if kind == "RangeIndex":
        return pandas.RangeIndex(values[0], values[-1] + values[1] - values[0], values[1] - values[0], name=names[0])
    if kind == "CategoricalIndex":
        return pandas.CategoricalIndex(values, name=names[0], **details)
    index = pandas.Index(values, dtype=dtype, name=names[0], tupleize_cols=False)
    # A calendar of the user's own has no name from which it could be made again.
    with contextlib.suppress(ValueError):
        index = type(index)(index, **details) if details else index
    return index


def _tagged(value: Any) -> Any:
    """`value` for JSON. What JSON has no form for becomes a dict with one key, the name of its type."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        return {"numpy_time": [int(value.astype(np.int64)), str(value.dtype)]}
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, list):
        return list(map(_tagged, value))
    if isinstance(value, tuple):
        return {"tuple": _tagged(list(value))}
    if isinstance(value, Mapping) or is_pandas(value, "Series"):
        return {"dict" if isinstance(value, Mapping) else "Series": _tagged(list(map(list, value.items())))}
    if is_pandas(value, "DataFrame"):
        return {"DataFrame": _tagged([value.to_numpy(), value.index.tolist(), value.columns.tolist()])}
    if hasattr(value, "__array__"):
        return {"array": _tagged(np.asarray(value).tolist())}
    if (name := type(value).__name__) in _FIELDS:
        return {name: _tagged(_FIELDS[name](value))}
    raise TypeError(f"A label or option of type {name} cannot be stored: {value!r}. Make it text, or pickle the tree.")


# For each type, the arguments that make a value again.
_FIELDS: dict[str, Callable[[Any], list[Any]]] = {
    "float": lambda value: [repr(value)],
    "bytes": lambda value: [value.hex()],
    "date": lambda value: [value.isoformat()],
    "datetime": lambda value: [value.isoformat()],
    "timedelta": lambda value: [value.days, value.seconds, value.microseconds],
    "Timestamp": lambda value: [value.isoformat()],
    "Timedelta": lambda value: [value.value],
    "Period": lambda value: [str(value), value.freqstr],
    "Interval": lambda value: [value.left, value.right, value.closed],
    "NaTType": lambda value: [],
    "NAType": lambda value: [],
}
_PLAIN_MAKERS: dict[str, Callable[..., Any]] = {
    "tuple": lambda *items: items,
    "dict": lambda *pairs: dict(pairs),
    "array": lambda *rows: np.array(rows),
    "numpy_time": lambda count, dtype: np.int64(count).astype(dtype),
    "float": float,
    "bytes": bytes.fromhex,
    "date": datetime.date.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
    "timedelta": datetime.timedelta,
}


def _untagged(tagged: dict[str, list[Any]]) -> Any:
    ((name, arguments),) = tagged.items()
    if name in _PLAIN_MAKERS:
        return _PLAIN_MAKERS[name](*arguments)
    import pandas

    makers = {
        "Series": lambda *pairs: pandas.Series(dict(pairs)),
        "DataFrame": pandas.DataFrame,
        "Timestamp": pandas.Timestamp,
        "Timedelta": pandas.Timedelta,
        "Period": pandas.Period,
        "Interval": pandas.Interval,
        "NaTType": lambda: pandas.NaT,
        "NAType": lambda: pandas.NA,
    }
    return makers[name](*arguments)
