"""Judging clusters. Only the silhouette has a peer in Python."""

import numpy as np
from racing import Race, as_test
from sklearn.metrics import silhouette_samples
from tables import expression

import fasthclust as fh


def groups(x):
    return 1 + np.arange(len(x)) % 6


def consensus_with_clusters(x):
    found = fh.consensus(x, "average", "pearson", max_k=10, replicates=100)
    return [found.clusters(k) for k in range(2, 11)]


SILHOUETTES = {
    "fasthclust": lambda x: fh.silhouette(x, groups(x), "euclidean"),
    "scikit-learn": lambda x: silhouette_samples(x, groups(x)),
}
CALLS = {
    ("gap_statistic", 200, 500): fh.gap_statistic,
    ("prediction_strength", 200, 500): fh.prediction_strength,
    ("choose_k", 200, 500): fh.choose_k,
    ("consensus", 1000, 128): consensus_with_clusters,
    ("consensus against null data", 200, 500): lambda x: fh.consensus(x, "average", "pearson").k,
    ("significance", 200, 500): fh.significance,
    ("bootstrap", 40, 1000): fh.bootstrap,
    ("diana", 3000, 50): fh.diana,
    ("mds", 3000, 50): fh.mds,
    ("batch_screen", 300, 2000): lambda x: fh.batch_screen(x, groups(x), {"day": np.arange(len(x)) % 7}),
    ("subtypes", 300, 2000): lambda x: fh.subtypes(x, groups(x)).assign(x),
}

test_silhouette = as_test(
    Race(f"silhouette, {n} x {d}", (expression, n, d), SILHOUETTES) for n, d in ((50, 10), (8000, 30), (2000, 2000))
)

test_others = as_test(
    Race(f"{name}, {n} x {d}", (expression, n, d), {"fasthclust": call}) for (name, n, d), call in CALLS.items()
)
