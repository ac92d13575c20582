"""The route that a clustering would take, before any of its work."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from fasthclust import _core
from fasthclust._clustering.clusters import cut_limits
from fasthclust._clustering.linkage import check_metric_suits
from fasthclust._clustering.methods import METHODS, check_method, r_method
from fasthclust._control import thread_count
from fasthclust._distances import Metric, as_source
from fasthclust._distances.tables import by_name, table_for
from fasthclust._input import Axis, chosen_matrix

_FOR_SPARSE_INPUT = ("listed pairs", "chain over an inverted index")
_WITHOUT_INDEX = ("small square", "two passes", "connected components", "row pool", *_FOR_SPARSE_INPUT)
_NOT_COVERED = {
    "connectivity": "That always merges along the edges, and its memory grows with their number.",
    "members": "With it, a clustering may need memory for all the distances.",
    "engine": "Leave it out to see what the call needs on this machine.",
    "optimal_ordering": "That adds 4 to 8 bytes times the square of the number of observations.",
    "progress": "Leave it out: it changes nothing in the clustering.",
}


@dataclass(frozen=True)
class Explanation:
    """What `explain` found.

    Attributes
    ----------
    strategy : str
        The strategy that would run.
    index : str or None
        How it finds near clusters: ``"k-d tree"`` or ``"candidate lists"``. None if it reads all the distances.
    memory : int
        About the most bytes that it needs, besides the input. Real data often takes far less.
    available_memory : float
        The bytes that are free now.
    keeps_ties : bool
        Whether ties are sure to fall as in SciPy or R.
    declined : dict
        Why each strategy before it in the plan is not used.
    fallback : str or None
        The last resort if this one declines during the work, as it may when ties are very dense.
    fallback_memory : int or None
        The most bytes that the fallback needs.
    """

    strategy: str
    index: str | None
    memory: int
    available_memory: float
    keeps_ties: bool
    declined: dict[str, str] = field(default_factory=dict)
    fallback: str | None = None
    fallback_memory: int | None = None

    def __repr__(self) -> str:
        index = {None: "", "k-d tree": ", with a k-d tree"}.get(self.index, f", with {self.index}")
        lines = [
            f"Strategy: {self.strategy}{index}",
            f"Memory: up to {_in_units(self.memory)}" + ", more than is free" * (self.memory > self.available_memory),
            "Ties: " + ("as in SciPy or R" if self.keeps_ties else "any closest pair may merge first"),
        ]
        if self.fallback_memory is not None:
            lines.append(f"If it has to decline: {self.fallback}, with up to {_in_units(self.fallback_memory)}")
        return "\n".join(lines)


def explain(
    data: Any,
    method: str = "single",
    metric: Metric = None,
    *,
    function: Literal["linkage", "hclust", "clusters"] | None = None,
    k: int | None = None,
    h: float | None = None,
    of: Axis = "rows",
    scale: bool = False,
    label_column: Any = None,
    layer: str | None = None,
    use_rep: str | None = None,
    absent: float | None = None,
    threads: int | None = None,
    **options: Any,
) -> Explanation:
    """The strategy that a clustering would use, and its memory. It reads the input, but computes no distance.

    Parameters
    ----------
    data, method, metric, of, scale, label_column, layer, use_rep, absent, threads, **options
        As for the function that is explained. A call with `connectivity`, `members`, `engine` or `optimal_ordering`
        cannot be explained.
    function : {"linkage", "hclust", "clusters"}, optional
        By default it is `linkage`, unless an argument belongs to one of the others.
    k, h
        As for `clusters`.

    Returns
    -------
    Explanation

    Examples
    --------
    >>> import numpy as np
    >>> import fasthclust as fh
    >>> plan = fh.explain(np.random.default_rng(0).random((50_000, 2)), "ward")
    >>> plan.strategy, plan.index, plan.memory < 50e6
    ('nearest-neighbour chain', 'k-d tree', True)
    """
    data = chosen_matrix(data, layer, use_rep)
    for name, instead in _NOT_COVERED.items():
        if (given := options.pop(name, None)) is not None and given is not False:
            raise ValueError(f"explain does not cover {name}=. {instead}")
    is_cut = k is not None or h is not None
    needs_r = is_cut or of != "rows" or scale or label_column is not None
    function = function or ("clusters" if is_cut else "hclust" if needs_r or method not in METHODS else "linkage")
    if function not in ("linkage", "hclust", "clusters"):
        raise ValueError(f'function must be "linkage", "hclust" or "clusters", not {function!r}.')
    if (function == "clusters") != is_cut or (k is not None and h is not None):
        raise ValueError('function="clusters" takes either k or h, and the other functions take neither.')
    like_r = function != "linkage"
    if needs_r and not like_r:
        raise ValueError('of, scale and label_column are arguments of hclust. Pass function="hclust".')
    chosen = r_method(method) if like_r else None
    if not like_r:
        check_method(method)

    native: _core.Dissimilarities | int
    if callable(by_name(metric)) and absent is None:  # It would be called for every pair, and the results stored.
        table = table_for(
            metric,
            data,
            thread_count(threads),
            like_r=like_r,
            options=options,
            of=of,
            scale=scale,
            label_column=label_column,
        )
        native = size = len(table.values)
        has_table, stored_bytes = True, 4 * size * (size - 1)
    else:
        source = as_source(
            data,
            metric,
            of=of,
            scale=scale,
            label_column=label_column,
            like_r=like_r,
            method=chosen.name if chosen else method,
            options={**options, "absent": absent},
            threads=threads,
        )
        native, size, has_table, stored_bytes = source.native, source.size, source.table is not None, 0
    if chosen:
        method = chosen.on_observations if has_table else chosen.on_dissimilarities
    elif has_table:
        check_metric_suits(method, metric)
    whole = h is not None and chosen is not None and chosen.name in ("centroid", "median")
    steps, index = _core.explain(native, method, like_r, *cut_limits(size, k, None if whole else h))

    usable = [(name, int(memory) + stored_bytes) for name, reason, memory in steps if reason is None]
    strategy, memory = usable[0]
    earlier = steps[: [name for name, *_ in steps].index(strategy)]
    index = None if strategy in _WITHOUT_INDEX else index
    keeps_ties = size <= _core.most_rows_in_peer_order or not has_table or (not index and method != "single")
    if strategy in _FOR_SPARSE_INPUT:
        keeps_ties = size <= (_core.most_rows_in_peer_order if has_table else _core.most_rows_filled_in)
    may_decline = len(usable) > 1 and strategy not in ("small square", *_FOR_SPARSE_INPUT) and (keeps_ties or not index)
    return Explanation(
        strategy,
        index,
        memory,
        _core.available_memory(),
        keeps_ties,
        {name: str(reason) for name, reason, _ in earlier},
        *(usable[-1] if may_decline else (None, None)),
    )


def _in_units(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{max(count / 1e6, 1):.0f} MB"
