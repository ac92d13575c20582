"""Sizes that need linear memory: growth with n, quitefastmst as a peer, and data that is awkward for the fast paths."""

from contenders import linkages
from racing import Race, as_test
from tables import AWKWARD, blobs, expression, gaussian

SIZES = (10_000, 30_000, 100_000, 300_000, 1_000_000)
GROWTH = [  # method, metric, features, the largest size
    ("single", "euclidean", 2, 1_000_000),
    ("ward", "euclidean", 2, 1_000_000),
    ("centroid", "euclidean", 2, 1_000_000),
    ("complete", "euclidean", 2, 1_000_000),
    ("average", "euclidean", 2, 300_000),
    ("single", "euclidean", 128, 100_000),
    ("ward", "euclidean", 128, 100_000),
    ("average", "cosine", 128, 100_000),
]
PATHS = [  # method, metric, n, features
    *[(method, "euclidean", 100_000, 2) for method in ("single", "complete", "ward", "centroid")],
    *[(method, "euclidean", 40_000, 6) for method in ("single", "complete", "average", "ward", "centroid")],
    *[(method, "euclidean", 32_000, 40) for method in ("single", "ward", "centroid")],
    ("average", "sqeuclidean", 32_000, 40),
]

test_scaling = as_test(
    Race(f"scaling: {method}, {metric}, {d} features, n={n}", (gaussian, n, d), linkages(method, metric, ()))
    for method, metric, d, largest in GROWTH
    for n in SIZES
    if n <= largest
)

test_spanning_trees = as_test(
    Race(f"single, {table.__name__} {n} x {d}", (table, n, d), linkages("single", peers=["quitefastmst"]))
    for table in (blobs, gaussian)
    for n, d in ((1_000_000, 2), (1_000_000, 3), (200_000, 5), (50_000, 10), (20_000, 50))
)

test_quadratic_memory = as_test(
    Race(f"{method}, {table.__name__} 60000 x 50", (table, 60_000, 50), linkages(method, peers=()))
    for table in (blobs, expression)
    for method in ("complete", "average")
)

test_awkward = as_test(
    Race(f"{method}, {metric}, {n} x {d}, {table.__name__}", (table, n, d), linkages(method, metric, ()))
    for method, metric, n, d in PATHS
    for table in (gaussian, *AWKWARD)
)
