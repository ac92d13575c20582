"""Every method on 15,000 observations, with and without clusters, against SciPy, fastcluster and scikit-learn."""

from contenders import METHODS, condensed, linkages
from racing import Race, as_test
from tables import blobs, expression

N = 15_000


def _races(table):
    name = f"headline: {table.__name__}"
    for method in METHODS:
        yield Race(f"{name}: {method}, condensed", (condensed, table, N, 50), linkages(method))
    for method in METHODS:
        peers = ("fastcluster", "SciPy", *["scikit-learn"] * (method in ("single", "complete", "average", "ward")))
        yield Race(f"{name}: {method}, table", (table, N, 50), linkages(method, peers=peers))


test_headline = as_test([*_races(blobs), *_races(expression)])
