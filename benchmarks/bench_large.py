"""Sizes that need linear memory: real embeddings, growth with n, quitefastmst as a peer, and awkward data."""

from contenders import cuts, linkages
from racing import Race, as_test
from real import cities, components, images, sentences, usual_metric
from tables import AWKWARD, blobs, gaussian

MOST_ROWS_IN_PEER_ORDER = 65_536
EMBEDDINGS = [
    *[(sentences, 100_000, method) for method in ("single", "complete", "average", "ward")],
    (sentences, 40_000, "centroid"),
    (images, 70_000, "ward"),
    *[(components, 70_000, method) for method in ("complete", "average", "ward")],
]
GROWTH = [  # the input, its sizes, the methods
    (cities, (12_500, 25_000, 50_000, 100_000, 200_000), ("single", "complete", "average", "ward", "centroid")),
    (sentences, (12_500, 25_000, 50_000, 100_000), ("single", "complete", "average", "ward")),
]
ROUTES = [  # method, metric, n, features
    *[(method, "euclidean", 100_000, 2) for method in ("single", "complete", "ward", "centroid")],
    *[(method, "euclidean", 70_000, 6) for method in ("single", "complete", "average", "ward", "centroid")],
    *[(method, "euclidean", 70_000, 40) for method in ("single", "ward", "centroid")],
    ("average", "sqeuclidean", 70_000, 40),
]


def _alone(name, table, n, method):
    return Race(name, (table, n), linkages(method, usual_metric(table, method), peers=()))


test_embeddings = as_test(
    _alone(f"{method}, {n} {table.__name__}", table, n, method) for table, n, method in EMBEDDINGS
)

test_near_duplicates = as_test(
    Race(f"clusters, {method}, 100000 sentences, h=0.2", (sentences, 100_000), cuts(method, "cosine", h=0.2))
    for method in ("single", "complete", "average")
)

test_scaling = as_test(
    _alone(f"scaling: {table.__name__}, {method}, n={n}", table, n, method)
    for table, sizes, methods in GROWTH
    for method in methods
    for n in sizes
)

test_either_side_of_peer_order = as_test(
    _alone(f"{method}, {n} {table.__name__}", table, n, method)
    for table in (cities, sentences)
    for method in ("average", "ward")
    for n in (MOST_ROWS_IN_PEER_ORDER, MOST_ROWS_IN_PEER_ORDER + 1)
)

test_million = as_test(
    Race(f"{method}, gaussian 1000000 x 2", (gaussian, 1_000_000, 2), linkages(method, peers=()))
    for method in ("single", "complete", "ward", "centroid")
)

test_spanning_trees = as_test(
    Race(f"single, {table.__name__} {n} x {d}", (table, n, d), linkages("single", peers=["quitefastmst"]))
    for table in (blobs, gaussian)
    for n, d in ((1_000_000, 2), (1_000_000, 3), (200_000, 5), (50_000, 10), (20_000, 50))
)

test_awkward = as_test(
    Race(f"{method}, {metric}, {n} x {d}, {table.__name__}", (table, n, d), linkages(method, metric, ()))
    for method, metric, n, d in ROUTES
    for table in (gaussian, *AWKWARD)
)
