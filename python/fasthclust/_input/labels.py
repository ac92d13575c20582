"""Labels of observations: naming them in messages, matching them, and putting them on results."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fasthclust._input.kinds import is_frame, is_pandas

# None, a pandas Index (so that results are Series), or another sequence.
Labels: TypeAlias = Any

_MOST_NAMED = 5


def as_labels(labels: Labels, count: int) -> Labels:
    """The caller's labels for `count` observations: a pandas Index if they came from pandas, and otherwise a list."""
    if labels is None:
        return None
    if isinstance(labels, Mapping | set | frozenset) or is_frame(labels):
        raise TypeError(f"labels must be a sequence in the order of the observations, not a {type(labels).__name__}.")
    if isinstance(labels, np.ndarray) and labels.ndim != 1:
        raise ValueError(f"labels must hold one label for each observation, but has shape {labels.shape}.")
    if len(labels) != count:
        raise ValueError(f"There are {len(labels):,} labels for {count:,} observations.")
    if is_pandas(labels, "Series"):
        import pandas

        return pandas.Index(labels)
    return labels if is_pandas(labels, "Index") else label_list(labels, count)


def label_list(labels: Labels, count: int) -> list[Any]:
    """The labels as plain Python values, or the positions if there are none."""
    if labels is None:
        return list(range(count))
    return list(labels.tolist() if hasattr(labels, "tolist") else labels)


def take_labels(labels: Labels, positions: Iterable[int]) -> Labels:
    """The labels at `positions`, of the same kind as `labels`."""
    if labels is None:
        return None
    if is_pandas(labels, "Index"):
        return labels.take(np.fromiter(positions, dtype=np.intp))
    return [labels[position] for position in positions]


def name_one(labels: Labels, position: int) -> str:
    """An observation as a message names it: by its label, or else its position."""
    label = position if labels is None else labels[position]
    return repr(label.item() if isinstance(label, np.generic) else label)


def name_some(labels: Labels, positions: Iterable[int] | None = None) -> str:
    """The first few of the observations at `positions` (by default, all of `labels`), for a message."""
    chosen = list(range(len(labels)) if positions is None else positions)
    names = ", ".join(name_one(labels, position) for position in chosen[:_MOST_NAMED])
    return names if len(chosen) <= _MOST_NAMED else f"{names} and {len(chosen) - _MOST_NAMED:,} more"


def per_observation(values: NDArray[Any], labels: Labels, name: Any = None) -> Any:
    """`values` as a Series if the labels came from pandas, and otherwise as they are.

    Two-dimensional values become a data frame, and `name` then lists its columns.
    """
    if not is_pandas(labels, "Index"):
        return values
    import pandas

    if values.ndim == 2:
        return pandas.DataFrame(values, index=labels, columns=name, copy=False)
    return pandas.Series(values, index=labels, name=name)


def positions_of(wanted: Labels, available: Labels, what: str) -> NDArray[np.intp]:
    """Where each of the `wanted` labels is among those `available` in `what`, which errors name."""
    if wanted is available or (is_pandas(wanted, "Index") and wanted.is_(available)):
        return np.arange(len(wanted))
    wanted, available = label_list(wanted, 0), label_list(available, 0)
    if wanted == available:
        return np.arange(len(wanted))
    wanted_counts, available_counts = Counter[Any](wanted), Counter[Any](available)
    if repeated := [label for label, count in wanted_counts.items() if count > 1 or available_counts[label] > 1]:
        raise ValueError(
            f"{what} cannot be joined by label, because of duplicate labels: {name_some(repeated)}. "
            "Make the labels unique."
        )
    if lacking := [label for label in wanted if label not in available_counts]:
        raise ValueError(
            f"{what} is joined by label, and lacks {name_some(lacking)}. Its own labels are {name_some(available)}."
        )
    position = {label: index for index, label in enumerate(available)}
    return np.array([position[label] for label in wanted], dtype=np.intp)


def spelled_like(labels: Labels, others: Labels) -> Labels:
    """Ids from a text file are numbers in a column, but text in the header. This spells `labels` as `others`."""
    if labels is others or len(labels) == 0 or len(others) == 0:
        return labels
    own, wanted = label_list(labels, 0), label_list(others, 0)
    if {type(own[0]), type(wanted[0])} != {int, str} or not set(own).isdisjoint(wanted):
        return labels
    by_text = {str(label): label for label in wanted}
    return [by_text.get(str(label), label) for label in own]
