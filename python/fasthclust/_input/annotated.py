"""The layers, embeddings and annotations of an AnnData object."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from fasthclust._input.kinds import is_anndata, is_pandas
from fasthclust._input.labels import Labels, name_some
from fasthclust._input.table import Axis


@dataclass(frozen=True, eq=False)
class _View:
    """What is read of an AnnData object, with another matrix in the place of X. It copies nothing."""

    X: Any
    obs_names: Labels
    var_names: Labels
    obs: Any
    var: Any


def chosen_matrix(data: Any, layer: str | None, use_rep: str | None) -> Any:
    """`data` with one of its ``.layers``, or an embedding from ``.obsm``, in the place of ``.X``."""
    if layer is None and use_rep is None:
        return data
    if not is_anndata(data):
        argument = "use_rep" if layer is None else "layer"
        raise ValueError(f"{argument}= names a part of an AnnData object, and the data is not one.")
    if use_rep is None:
        return _View(_entry(data.layers, layer, "layer", ".layers"), data.obs_names, data.var_names, data.obs, data.var)
    if layer is not None:
        raise ValueError("Pass layer= or use_rep=, not both.")
    if use_rep == "X":  # as in scanpy
        return data
    embedding = _entry(data.obsm, use_rep, "use_rep", ".obsm")
    names = embedding.columns if is_pandas(embedding, "DataFrame") else None
    return _View(embedding, data.obs_names, names, data.obs, None)


def annotation(data: Any, given: Any, of: Axis, what: str) -> Any:
    """The columns of ``.obs``, or for `of="columns"` of ``.var``, that `given` names. Anything else stays as it is."""
    are_names = isinstance(given, list | tuple) and len(given) > 0 and all(isinstance(name, str) for name in given)
    if not is_anndata(data) or not (are_names or isinstance(given, str)):
        return given
    frame, place = (data.var, ".var") if of == "columns" else (data.obs, ".obs")
    if not are_names:
        return _entry({} if frame is None else frame, given, what, place)
    # A list with an entry for each row holds values, unless these are the names of different columns.
    if frame is None or (len(given) == len(frame) and len(set(given) & set(frame.columns)) < len(given)):
        return given
    for name in given:
        _entry(frame, name, what, place)
    return frame[list(given)]


def _entry(entries: Any, key: Any, what: str, place: str) -> Any:
    if not isinstance(key, str) or key not in entries:
        held = name_some([name for name in entries if name is not None]) or "nothing"
        raise ValueError(f"{what} names {key!r}, which is not in {place}. That holds {held}.")
    return entries[key]
