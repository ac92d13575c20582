"""Judging clusters. Only the silhouette and the principal coordinates have a peer in Python."""

import numpy as np
from r_data import diamonds, genes, grants, voices
from racing import Race, as_test
from real import tissues
from sklearn.manifold import ClassicalMDS
from sklearn.metrics import silhouette_samples

import fasthclust as fh


def groups(x):
    return 1 + np.arange(len(x)) % 6


def samples(n):
    """Samples of tissues, with 500 genes."""
    return np.ascontiguousarray(tissues().T[:n])


def consensus_with_clusters(x):
    found = fh.consensus(x, "average", "pearson", max_k=10, replicates=100)
    return [found.clusters(k) for k in range(2, 11)]


def _silhouettes(metric):
    return {
        "fasthclust": lambda x: fh.silhouette(x, groups(x), metric),
        "scikit-learn": lambda x: silhouette_samples(x, groups(x), metric=metric),
    }


COORDINATES = {"fasthclust": fh.mds, "scikit-learn": lambda x: ClassicalMDS().fit_transform(x)}
CALLS = {
    ("gap_statistic", samples, 189): fh.gap_statistic,
    ("prediction_strength", samples, 189): fh.prediction_strength,
    ("choose_k", samples, 189): fh.choose_k,
    ("consensus", genes, 1000): consensus_with_clusters,
    ("consensus against null data", samples, 189): lambda x: fh.consensus(x, "average", "pearson").k,
    ("significance", samples, 189): fh.significance,
    ("bootstrap", samples, 40): fh.bootstrap,
    ("diana", genes, 3000): fh.diana,
    ("mds", genes, 5000): lambda x: fh.mds(x, metric="pearson"),
    ("batch_screen", voices, 252): lambda x: fh.batch_screen(x, groups(x), {"day": np.arange(len(x)) % 7}),
    ("subtypes", voices, 252): lambda x: fh.subtypes(x, groups(x)).assign(x),
}

test_silhouette = as_test(
    Race(f"silhouette, {metric}, {table.__name__}, n={n}", (table, n), _silhouettes(metric))
    for table, n in ((genes, 50), (genes, 1000), (diamonds, 1000), (grants, 1000), (genes, 5000), (grants, 5000))
    for metric in ("euclidean", "cosine")
)

test_coordinates = as_test(
    Race(f"mds, {table.__name__}, n=1000", (table, 1000), COORDINATES) for table in (diamonds, genes, grants)
)

test_others = as_test(
    Race(f"{name}, {table.__name__}, n={n}", (table, n), {"fasthclust": call})
    for (name, table, n), call in CALLS.items()
)
