"""`hclust`, `dist` and the estimator on data frames."""

from functools import partial

import fastcluster
import pandas as pd
import polars as pl
from racing import Race, as_test
from scipy.spatial.distance import squareform
from sklearn.cluster import AgglomerativeClustering
from tables import expression, grid, with_gaps

import fasthclust as fh

R_METHODS = {
    "single": "single",
    "complete": "complete",
    "average": "average",
    "ward.D2": "ward",
    "centroid": "centroid",
}


def frame(library, table, n, d):
    return library.DataFrame(table(n, d))


def mixed(n, d):
    """Half of the columns are numbers, and half are categories."""
    table = pd.DataFrame(expression(n, d))
    return pd.concat([table.iloc[:, ::2], table.iloc[:, 1::2].round().astype("category")], axis=1)


def _hclust(method):
    return {
        "fasthclust": lambda table: fh.hclust(table, method),
        "fastcluster": lambda table: fastcluster.linkage(table.to_numpy(), R_METHODS[method]),
    }


def _correlations(kind):
    return {
        "fasthclust": lambda table: fh.dist(table, kind),
        "pandas": lambda table: squareform(1 - table.T.corr(kind).to_numpy(), checks=False),
    }


def _estimator(method):
    return {
        "fasthclust": lambda x: fh.sklearn.AgglomerativeClustering(5, linkage=method).fit(x),
        "scikit-learn": lambda x: AgglomerativeClustering(5, linkage=method).fit(x),
    }


test_hclust = as_test(
    Race(
        f"hclust {method}, {library.__name__} {table.__name__} {n} x {d}",
        (frame, library, table, n, d),
        _hclust(method),
    )
    for library, table, n, d in (
        (pd, expression, 50, 30),
        (pl, expression, 50, 30),
        (pd, expression, 1000, 30),
        (pl, expression, 1000, 30),
        (pd, expression, 5000, 60),
        (pd, grid, 1000, 4),
        (pd, grid, 5000, 4),
    )
    for method in R_METHODS
)

test_missing_values = as_test(
    Race(f"dist {kind}, 2% missing, {n} x 100", (with_gaps, n, 100), _correlations(kind))
    for kind, n in (("pearson", 5000), ("spearman", 600))
)

test_metrics_of_r = as_test(
    Race(f"dist {metric}, 5000 x 40", (table, 5000, 40), {"fasthclust": partial(fh.dist, metric=metric)})
    for metric, table in (("bicor", expression), ("gower", mixed))
)

test_estimator = as_test(
    Race(f"estimator {method}, {n} x 30", (expression, n, 30), _estimator(method))
    for n in (30, 1000, 5000)
    for method in ("single", "average", "ward")
)
