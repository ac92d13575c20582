"""Other packages' clustering, sent to fasthclust."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn.feature_extraction.image import grid_to_graph

import fasthclust as fh
from fasthclust import _core

X = np.random.default_rng(0).normal(size=(64, 5))
Z = hierarchy.linkage(X, "average")


@pytest.fixture
def calls(monkeypatch):
    """The trees that the core has built."""
    built = []

    def counting(function):
        def counted(*args, **kwargs):
            built.append(function(*args, **kwargs))
            return built[-1]

        return counted

    for name in ("linkage", "prim_ordered_linkage", "linkage_along_edges"):
        monkeypatch.setattr(_core, name, counting(getattr(_core, name)))
    return built


def with_seaborn():
    grid = pytest.importorskip("seaborn").clustermap(pd.DataFrame(X))
    plt.close(grid.figure)
    return grid.data2d


def with_scanpy():
    scanpy = pytest.importorskip("scanpy", exc_type=ImportError)  # It does not yet load with NumPy 2.6.
    cells = scanpy.AnnData(X, pd.DataFrame({"type": pd.Categorical(list("abcdefgh") * 8)}).rename(index=str))
    return scanpy.tl.dendrogram(cells, "type", use_rep="X", inplace=False)["linkage"]


def with_nilearn():
    plotting = pytest.importorskip("nilearn.plotting")
    image = plotting.plot_matrix(np.corrcoef(X[:9]), labels=list("abcdefghi"), reorder="average")
    plt.close(image.figure)
    return image.get_array()


def with_shap():
    return pytest.importorskip("shap").utils.hclust(X.T @ X + np.arange(5), metric="cosine", linkage="complete")


def with_fastcluster():
    peer = pytest.importorskip("fastcluster")
    return [peer.ward(pdist(X)), peer.linkage(X, "ward", "cityblock"), peer.linkage_vector(X, "centroid")]


def with_estimator(linkage, **settings):
    def run():
        model = sklearn.cluster.AgglomerativeClustering(7, linkage=linkage, **settings).fit(X)
        return np.r_[model.labels_, model.children_.ravel()]

    return run


@pytest.mark.parametrize(
    "run",
    [
        lambda: hierarchy.linkage(X, method="average", metric="cosine"),
        lambda: hierarchy.ward(X.round()),
        lambda: hierarchy.cut_tree(hierarchy.complete(X), [2, 9]),
        lambda: hierarchy.fclusterdata(X, 4, "maxclust"),
        lambda: sklearn.cluster.FeatureAgglomeration(6, connectivity=grid_to_graph(8, 8)).fit_transform(X.T),
        *(with_estimator(linkage) for linkage in ("ward", "single")),
        *(with_estimator(linkage, connectivity=grid_to_graph(8, 8)) for linkage in ("ward", "average")),
        with_estimator("single", connectivity=grid_to_graph(8, 8), compute_full_tree=False),
        *(with_seaborn, with_scanpy, with_nilearn, with_shap, with_fastcluster),
    ],
)
def test_a_package_gets_its_usual_result_from_us_and_only_within_the_context(run, calls):
    with fh.accelerate():
        result = run()
    count = len(calls)
    assert count > 0
    assert_allclose(result, run())
    assert len(calls) == count


@pytest.mark.filterwarnings("ignore::scipy.cluster.hierarchy.ClusterWarning")
@pytest.mark.parametrize(
    "run",
    [
        lambda: hierarchy.linkage(squareform(pdist(X))),
        lambda: hierarchy.linkage(X, "average", optimal_ordering=True),
        lambda: hierarchy.linkage(-pdist(X), "ward"),
        lambda: hierarchy.linkage([-2e-16, 1, 2]),
        lambda: hierarchy.linkage(np.ma.masked_less(X, 0)),
        lambda: hierarchy.linkage(X, metric=lambda a, b: abs(a - b).max()),
        lambda: hierarchy.cut_tree(Z, [3, 64]),
        lambda: hierarchy.cut_tree(hierarchy.linkage(X, "centroid"), 20),
        lambda: sklearn.cluster.linkage_tree(abs(X @ X[::-1].T), affinity="precomputed")[0],
        lambda: sklearn.cluster.linkage_tree(X, linkage="single", affinity="braycurtis")[0],
        lambda: sklearn.cluster.linkage_tree(X, linkage="single", affinity="matching", return_distance=True)[-1],
        lambda: sklearn.cluster.linkage_tree(np.tril(squareform(pdist(X))), affinity="precomputed")[0],
        lambda: hierarchy.linkage(abs(X), "average", "dice"),
        lambda: sklearn.cluster.ward_tree(X, connectivity=-grid_to_graph(8, 8))[0],
    ],
)
def test_what_we_refuse_or_answer_differently_goes_to_the_original(run):
    expected = run()
    with fh.accelerate():
        assert_array_equal(run(), expected)


def test_errors_and_warnings_are_the_original_s():
    with fh.accelerate():
        with pytest.raises(ValueError, match="must contain only finite values"):
            hierarchy.linkage([1, np.nan, 2])
        with pytest.warns(hierarchy.ClusterWarning):
            hierarchy.ward(squareform(pdist(X)))


def test_the_last_one_to_stop_restores_everything(calls):
    modules = (hierarchy, sklearn.cluster, sklearn.cluster._agglomerative)
    before = [dict(vars(module)) for module in modules], dict(modules[2]._TREE_BUILDERS)
    acceleration = fh.accelerate()
    with pytest.raises(KeyError), fh.accelerate():
        raise KeyError
    imported_by_name = hierarchy.linkage
    imported_by_name(X)
    acceleration.stop()
    imported_by_name(X)
    assert len(calls) == 1
    assert ([vars(module) for module in modules], modules[2]._TREE_BUILDERS) == before
