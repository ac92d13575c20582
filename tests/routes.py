"""Forces a strategy of the core, and sees which one ran."""

from fasthclust import _core
from fasthclust._distances import as_source

INDEXES = ("k-d tree", "candidate lists")


def traced(data, method, metric="euclidean", **settings):
    """The linkage matrix, and the strategy that made it. `method` is the core's name."""
    with as_source(data, metric, like_r=False) as native:
        Z, steps = _core.traced_linkage(native, method, **{"threads": 1, **settings})
    return Z, steps[-1][0]


def forced(strategy, data, method, metric="euclidean", **settings):
    Z, ran = traced(data, method, metric, strategy=strategy, **settings)
    assert ran == strategy
    return Z


def as_if_large(x, method, metric="euclidean", **settings):
    """Takes the route, and the freedom on ties, of an input above 65,536 rows."""
    return traced(x, method, metric, most_rows_in_peer_order=0, **settings)[0]
