"""The ways to get one linkage, tree or cut."""

import fastcluster
import numpy as np
import quitefastmst
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.cluster import AgglomerativeClustering

import fasthclust as fh

METHODS = ("single", "complete", "average", "weighted", "ward", "centroid", "median")


def condensed(table, n, d, metric="euclidean", dtype=np.float64):
    return fh.pdist(table(n, d), metric).astype(dtype, copy=False)


def _by_blas(x, method, metric):
    """The usual shortcut for wide data. It is not exact: it loses digits between close or offset rows."""
    x = x.astype(np.float64, copy=False)
    if metric == "correlation":
        square = 1 - np.corrcoef(x)
    elif metric == "cosine":
        units = x / np.linalg.norm(x, axis=1, keepdims=True)
        square = 1 - units @ units.T
    else:
        norms = np.einsum("ij,ij->i", x, x)
        square = np.sqrt(np.maximum(norms[:, None] + norms - 2 * (x @ x.T), 0))
    return fastcluster.linkage(squareform(square, checks=False), method, preserve_input=False)


def linkages(method, metric="euclidean", peers=("fastcluster", "SciPy")):
    ways = {
        "fastcluster": lambda y: fastcluster.linkage(y, method, metric),
        "SciPy": lambda y: hierarchy.linkage(y, method, metric),
        "scikit-learn": lambda x: AgglomerativeClustering(linkage=method, metric=metric).fit(x),
        "fastcluster vector": lambda x: fastcluster.linkage_vector(x, method, metric),
        "quitefastmst": quitefastmst.mst_euclid,
        "BLAS route": lambda x: _by_blas(x, method, metric),
    }
    return {"fasthclust": lambda y: fh.linkage(y, method, metric), **{peer: ways[peer] for peer in peers}}


def _r_name(method):
    return "ward.D2" if method == "ward" else method


def trees(method, metric):
    """`hclust`, which breaks ties as R does, beside our own `linkage`. A condensed matrix has no metric."""
    return {
        "fasthclust": lambda y: fh.hclust(y, _r_name(method), metric),
        "fh.linkage": lambda y: fh.linkage(y, method, metric or "euclidean"),
    }


def cuts(method, metric, **cut):
    """`clusters` beside the same cut of the whole tree."""
    return {
        "fasthclust": lambda x: fh.clusters(x, _r_name(method), metric, **cut),
        "the whole tree": lambda x: fh.hclust(x, _r_name(method), metric).cut(**cut),
    }
