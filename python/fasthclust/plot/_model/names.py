"""The names of leaves, and the choice of those that are written."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fasthclust._input import Labels, join_variable, label_list, name_some
from fasthclust._input.kinds import is_pandas


class Names(NamedTuple):
    """A name for each leaf, and whether the caller `chose` it to be written. None leaves that to the room there is."""

    names: list[Any]
    chosen: NDArray[np.bool_] | None
    italic: bool = False

    def take(self, order: NDArray[Any]) -> Names:
        chosen = None if self.chosen is None else self.chosen[order]
        return self._replace(names=[self.names[leaf] for leaf in order.tolist()], chosen=chosen)


def one_line(label: object) -> str:
    """A label as it is written. The levels of a MultiIndex are joined by slashes."""
    return " / ".join(map(one_line, label)) if isinstance(label, tuple) else " ".join(str(label).split())


def with_minus(number: str) -> str:
    return number.replace("-", "\N{MINUS SIGN}")


def read_names(choice: Any, labels: Labels, count: int, most: int, what: str, italic: bool = False) -> Names:
    """The `labels=` argument, in input order: None, a boolean, a mask, some labels, or names to show in their place.

    A mapping that names some leaves, but no more than `most`, also chooses them.
    """
    names = label_list(labels, count)
    if choice is None or isinstance(choice, bool | np.bool_):
        return Names(names, None if choice is None else np.full(count, choice), italic)
    if not hasattr(choice, "__len__") or getattr(choice, "ndim", 1) != 1:
        raise TypeError(f"{what} must be True, False, a list of labels, a mask or a dict of names, not {choice!r}.")
    values = [choice] if isinstance(choice, str) else label_list(_values(choice), 0)
    known = set(names)
    if any(isinstance(value, bool | np.bool_) for value in values):
        mask = join_variable(choice, labels, count, what).values
        if mask.dtype != bool:
            raise ValueError(f"As a mask, {what} must be True or False for every label, with nothing missing.")
        return Names(names, mask, italic)
    if _is_mapping(choice, values, known, labels):
        return _renamed(names, choice, most, what)._replace(italic=italic)
    if labels is None and not isinstance(choice, str | set | frozenset) and len(values) == count:
        return Names(values, None, italic)
    if lacking := [value for value in values if value not in known]:
        raise ValueError(
            f"{what} chooses among the labels {name_some(names)}, which lack {name_some(lacking)}. "
            "To write other names, pass a dict from label to name."
        )
    wanted = set(values)
    return Names(names, np.array([name in wanted for name in names]), italic)


def refuse_idle_italics(choices: Sequence[Any], prefix: str = "") -> None:
    """`choices` are the `labels=` arguments of all axes for which italics are asked."""
    if choices and all(isinstance(choice, bool | np.bool_) and not choice for choice in choices):
        raise ValueError(f"{prefix}italic has no effect with {prefix}labels=False. Omit one of them.")


def _values(choice: Any) -> Any:
    return choice.values() if isinstance(choice, Mapping) else choice


def _is_mapping(choice: Any, values: list[Any], known: set[Any], labels: Labels) -> bool:
    """A Series maps its index to names, unless its values are the labels, as in the result of `idxmax`."""
    if not is_pandas(choice, "Series"):
        return isinstance(choice, Mapping)
    return labels is not None and not known.issuperset(values) and not known.isdisjoint(choice.index)


def _renamed(names: list[Any], mapping: Any, most: int, what: str) -> Names:
    pairs = list(mapping.items())
    missing = join_variable(
        [one_line(name) if isinstance(name, tuple) else name for _, name in pairs], None, len(pairs), what
    ).missing
    known = set(names)
    shown: dict[Any, Any] = {}
    for (label, name), is_missing in zip(pairs, missing, strict=True):
        if label in known and not is_missing and shown.setdefault(label, name) != name:
            raise ValueError(f"{what} has two names for {label!r}: {shown[label]!r} and {name!r}.")
    listed = {label for label, _ in pairs}
    chosen = np.array([name in listed for name in names])
    if not chosen.any():
        raise ValueError(f"{what} maps labels to names, but has none of the labels {name_some(names)}.")
    return Names([shown.get(name, name) for name in names], None if chosen.all() or chosen.sum() > most else chosen)
