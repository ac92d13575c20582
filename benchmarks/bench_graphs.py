"""Linkage along edges, sparse tables and lists of close pairs."""

import fastcluster
import higra
import numpy as np
from racing import Race, as_test
from real import components, texts
from scipy import sparse
from scipy.spatial.distance import squareform
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.image import grid_to_graph
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import kneighbors_graph
from tables import gaussian

import fasthclust as fh


def image(side):
    """Smooth colours with noise."""
    rows, columns = np.indices((side, side)).reshape(2, -1, 1) / side
    colours = np.sin(rows * [9, 17, 5]) * np.cos(columns * [13, 7, 21])
    return colours + gaussian(side * side, 3) / 20, grid_to_graph(side, side)


def speckles(side):
    """A flat background, which becomes a hub, with specks that all tie."""
    return (gaussian(side * side, 1) > 1.3).astype(float), grid_to_graph(side, side)


def star(n):
    return gaussian(n, 3), sparse.coo_array((np.ones(n), (np.zeros(n, int), np.arange(n))), shape=(n, n))


def pieces(n):
    """Paths of 80 observations."""
    return gaussian(n, 3), sparse.diags_array([(np.arange(1, n) % 80 > 0).astype(float)], offsets=[1])


def neighbours(n):
    return components(n).astype(float), kneighbors_graph(components(n), 15)


def close_pairs(n, reach):
    """Twenty pairs for each item, with items up to `reach` places further on."""
    rng = np.random.default_rng(n)
    steps = np.arange(20) * (reach // 20) + rng.integers(1, reach // 20 + 1, size=(n, 20))
    shuffled = rng.permutation(n).astype(np.int32)
    places = shuffled.repeat(20), shuffled[(np.arange(n)[:, None] + steps).ravel() % n]
    return sparse.coo_array((rng.random(20 * n), places), shape=(n, n))


def _by_higra(x, graph, method):
    edges = sparse.triu(graph + graph.T, 1)
    peer = higra.UndirectedGraph(len(x))
    peer.add_edges(edges.row, edges.col)
    if method == "ward":
        return higra.binary_partition_tree_ward_linkage(peer, x)
    return higra.binary_partition_tree_average_linkage(peer, np.linalg.norm(x[edges.row] - x[edges.col], axis=1))


def along_edges(method, peers):
    ways = {
        "scikit-learn": lambda data: AgglomerativeClustering(linkage=method, connectivity=data[1]).fit(data[0]),
        "Higra": lambda data: _by_higra(*data, method),
    }
    return {"fasthclust": lambda data: fh.linkage(data[0], method, connectivity=data[1])} | (ways if peers else {})


def on_sparse_rows(method, metric, peers):
    def by_peers(x):
        return fastcluster.linkage(squareform(pairwise_distances(x, metric=metric), checks=False), method)

    ours = {"fasthclust": lambda x: fh.linkage(x, method, metric)}
    return ours | ({"scikit-learn, fastcluster": by_peers} if peers else {})


def on_close_pairs(method):
    return {"fasthclust": lambda near: fh.linkage(near, method, "precomputed", absent=1)}


test_connectivity = as_test(
    Race(f"{method}, {make.__name__} {size}", (make, size), along_edges(method, peers))
    for make, size, peers in (
        (image, 400, True),
        (neighbours, 15_000, True),
        (image, 2000, False),
        (speckles, 1000, False),
        (star, 1_000_000, False),
        (pieces, 400_000, False),
    )
    for method in ("ward", "average")
)

test_sparse_tables = as_test(
    Race(f"{method}, {metric}, texts {n}", (texts, n), on_sparse_rows(method, metric, peers=n < 20_000))
    for n, method, metric in (
        (12_000, "average", "cosine"),
        (12_000, "complete", "cosine"),
        (12_000, "ward", "euclidean"),
        (117_459, "average", "cosine"),
    )
)

test_close_pairs = as_test(
    Race(f"{method}, 20 million pairs, reach {reach}", (close_pairs, 1_000_000, reach), on_close_pairs(method))
    for reach in (100, 400_000)
    for method in ("single", "complete", "average", "weighted")
)
