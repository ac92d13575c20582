"""`hclust`, `clusters`, `dist` and the estimators, on data frames."""

from functools import partial

import fastcluster
import pandas as pd
import polars as pl
from r_data import batting, cell_lines, customers, diamonds, genes, grants, loans, visits, with_gaps
from racing import Race, as_test
from real import cities
from scipy.cluster.hierarchy import fcluster
from scipy.spatial.distance import pdist, squareform
from sklearn import cluster

import fasthclust as fh

R_METHODS = {
    "single": "single",
    "complete": "complete",
    "average": "average",
    "mcquitty": "weighted",
    "ward.D2": "ward",
    "centroid": "centroid",
    "median": "median",
}


def frame(library, table, n):
    return library.DataFrame(table(n))


def square(table, n):
    return squareform(pdist(table(n)))


def _hclust(method):
    return {
        "fasthclust": lambda table: fh.hclust(table, method),
        "fastcluster": lambda table: fastcluster.linkage(table.to_numpy(), R_METHODS[method]),
    }


def _clusters(method):
    return {
        "fasthclust": lambda table: fh.clusters(table, method, k=10),
        "fastcluster": lambda table: fcluster(fastcluster.linkage(table.to_numpy(), R_METHODS[method]), 10, "maxclust"),
    }


def _correlations(kind):
    return {
        "fasthclust": lambda table: fh.dist(table, kind),
        "pandas": lambda table: squareform(1 - table.T.corr(kind).to_numpy(), checks=False),
    }


def _as_sklearn(call):
    return {"fasthclust": partial(call, fh.sklearn), "scikit-learn": partial(call, cluster)}


def _fit(module, x, **options):
    return module.AgglomerativeClustering(5, **options).fit(x)


test_hclust = as_test(
    Race(f"hclust {method}, {library.__name__} {table.__name__}, n={n}", (frame, library, table, n), _hclust(method))
    for n in (50, 1000, 5000)
    for library, table in ((pd, cities), (pd, diamonds), (pd, visits), (pl, batting), (pd, genes), (pl, customers))
    for method in R_METHODS
)

test_clusters = as_test(
    Race(f"clusters {method}, pandas {table.__name__}, n={n}", (frame, pd, table, n), _clusters(method))
    for n in (1000, 5000)
    for table in (diamonds, genes)
    for method in ("single", "average", "ward.D2")
)

test_correlations = as_test(
    Race(f"dist {kind}, {name}, n=1000", recipe, _correlations(kind))
    for name, recipe in (("genes", (frame, pd, genes, 1000)), ("missing values", (with_gaps, 1000)))
    for kind in ("pearson", "spearman")
)

test_metrics_of_r = as_test(
    Race(f"dist {metric}, {table.__name__}, n=5000", (table, 5000), {"fasthclust": partial(fh.dist, metric=metric)})
    for metric, table in (("bicor", genes), ("gower", loans), ("euclidean", with_gaps))
)

test_estimator = as_test(
    Race(f"estimator {method}, {name}, n={n}", recipe, _as_sklearn(partial(_fit, linkage=method, metric=metric)))
    for n in (30, 1000, 5000)
    for name, recipe, metric in (
        ("cities", (cities, n), "euclidean"),
        ("visits", (visits, n), "euclidean"),
        ("diamonds, manhattan", (diamonds, n), "manhattan"),
        ("pandas genes", (frame, pd, genes, n), "euclidean"),
        ("precomputed", (square, genes, n), "precomputed"),
    )
    for method in ("single", "average", *["ward"] * (metric == "euclidean"))
)

test_others_of_sklearn = as_test(
    Race(f"{name}, {table.__name__}, n={n}", (table, n), _as_sklearn(call))
    for name, call, inputs in (
        ("ward_tree", lambda module, x: module.ward_tree(x), ((diamonds, 1000), (genes, 5000))),
        (
            "FeatureAgglomeration",
            lambda module, x: module.FeatureAgglomeration(10).fit_transform(x),
            ((genes, 1000), (customers, 5000), (grants, 1000), (cell_lines, 64)),
        ),
    )
    for table, n in inputs
)
