"""Every method on 15,000 observations, against SciPy, fastcluster and scikit-learn."""

from contenders import METHODS, condensed, linkages
from racing import Race, as_test
from tables import blobs

N = 15_000


def _peers(method):
    return ("fastcluster", "SciPy", *["scikit-learn"] * (method in ("single", "complete", "average", "ward")))


test_headline = as_test(
    [Race(f"headline: {method}, condensed", (condensed, blobs, N, 50), linkages(method)) for method in METHODS]
    + [
        Race(f"headline: {method}, 50 features", (blobs, N, 50), linkages(method, peers=_peers(method)))
        for method in METHODS
    ]
)
