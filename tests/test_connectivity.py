"""Linkage along the edges of a graph."""

import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform
from sklearn.feature_extraction.image import grid_to_graph, img_to_graph
from sklearn.neighbors import kneighbors_graph

import fasthclust as fh
from fasthclust.sklearn import AgglomerativeClustering, FeatureAgglomeration, ward_tree

pytestmark = pytest.mark.filterwarnings("ignore:the number of connected components")

METHODS = ["ward", "single", "complete", "average"]
X = np.random.default_rng(0).normal(size=(144, 3))
GRID = grid_to_graph(12, 12)


def graph_of(n, rows, columns):
    return sparse.coo_array((np.ones(len(rows)), (rows, columns)), shape=(n, n))


def assert_each_merge_is_cheapest(Z, x, graph, method):
    """Replays the merges on a dense matrix of costs, in which infinity means no edge."""
    n = len(x)
    linked = ((graph + graph.T).toarray() != 0) & ~np.eye(n, dtype=bool)
    costs = np.where(linked, squareform(pdist(x)), np.inf)
    least, means, sizes, slots = costs.min(axis=1), x.astype(float), np.ones(n), list(range(n))
    for first, second, height, _ in Z[: n - connected_components(graph, directed=False)[0]]:
        a, b = slots[int(first)], slots[int(second)]
        assert abs(costs[a, b] - height) <= 1e-9 * height + 1e-12
        assert height <= least.min() * (1 + 1e-9) + 1e-12
        p, q = sizes[a], sizes[b]
        means[a], sizes[a] = (p * means[a] + q * means[b]) / (p + q), p + q
        row, both = np.minimum(costs[a], costs[b]), np.isfinite(costs[a] + costs[b])
        if method == "ward":
            ward = np.sqrt(2 * sizes * (p + q) / (sizes + p + q)) * np.linalg.norm(means - means[a], axis=1)
            row = np.where(np.isfinite(row), ward, np.inf)
        elif method != "single":
            pair = costs[[a, b]][:, both]
            row[both] = pair.max(axis=0) if method == "complete" else (p * pair[0] + q * pair[1]) / (p + q)
        row[[a, b]] = np.inf
        stale = np.isfinite(least) & ((least == costs[a]) | (least == costs[b]))
        stale[[a, b]] = True
        costs[a] = costs[:, a] = row
        costs[b] = costs[:, b] = np.inf
        least = np.minimum(least, row)
        least[stale] = costs[stale].min(axis=1)
        slots.append(a)


def assert_same_attributes(ours, theirs):
    for name in (name for name in vars(theirs) if name.endswith("_")):
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-13, err_msg=name)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(6))
def test_each_merge_is_a_cheapest_one_on_tied_data_and_random_graphs(method, seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(2, 150))
    x = rng.integers(3, size=(n, 1 + seed % 3))
    graph = graph_of(n, *rng.integers(n, size=(2, n * (1 + seed) // 2)))
    assert_each_merge_is_cheapest(fh.linkage(x, method, "euclidean", connectivity=graph), x, graph, method)


@pytest.mark.parametrize(("hubs", "tied", "extra"), [(1, False, 0), (1, True, 0), (3, False, 300), (4, True, 500)])
@pytest.mark.parametrize("method", ["ward", "average"])
def test_each_merge_is_a_cheapest_one_around_hubs(method, hubs, tied, extra):
    rng, n = np.random.default_rng(hubs), 1200 if hubs > 1 else 500
    x = rng.normal(size=(n, 2)) * 2
    x = x.round() if tied else x
    centres = rng.choice(n, hubs, replace=False)
    rows = np.r_[rng.choice(centres, 2 * n), rng.integers(n, size=extra)]
    graph = graph_of(n, rows, np.r_[np.arange(n), np.arange(n), rng.integers(n, size=extra)])
    Z = fh.linkage(x, method, connectivity=graph, threads=1)
    assert_each_merge_is_cheapest(Z, x, graph, method)
    assert_array_equal(fh.linkage(x, method, connectivity=graph, threads=2), Z)


@pytest.mark.parametrize("method", METHODS)
def test_a_complete_graph_constrains_nothing(method):
    assert_allclose(fh.linkage(X, method, connectivity=np.ones((144, 144))), fh.linkage(X, method))


@pytest.mark.parametrize("method", METHODS)
def test_dissimilarities_give_the_tree_of_their_observations(method):
    expected = fh.linkage(X, method, connectivity=GRID)
    assert_allclose(fh.linkage(pdist(X), method, connectivity=GRID), expected)
    assert_allclose(fh.linkage(pdist(X) * 1e200, method, connectivity=GRID), expected * [1, 1, 1e200, 1])
    assert_allclose(fh.linkage(X * 1e-200, method, connectivity=GRID), expected * [1, 1, 1e-200, 1])


@pytest.mark.parametrize(
    ("method", "metric"), [("ward.D", "euclidean"), ("ward.D", "cosine"), ("ward.D2", "manhattan")]
)
def test_r_s_two_wards_on_a_complete_graph_are_r_s(method, metric):
    assert_allclose(fh.hclust(X, method, metric, connectivity=np.ones((144, 144))).Z, fh.hclust(X, method, metric).Z)


def test_a_large_offset_costs_ward_no_digits():
    shifted = X + 1e12
    assert_allclose(
        fh.linkage(shifted, "ward", connectivity=GRID), fh.linkage(shifted - 1e12, "ward", connectivity=GRID)
    )


@pytest.mark.parametrize("method", METHODS)
def test_components_are_finished_first_and_near_ones_are_joined_first(method):
    component = np.arange(144) % 4
    x = X + np.array([0, 100, 3, 104])[component, None]
    graph = graph_of(144, np.arange(140), np.arange(4, 144))
    tree = fh.Tree(fh.linkage(x, method, connectivity=graph))
    assert_array_equal(tree.cut(k=4), component + 1)
    assert_array_equal(tree.cut(k=2), component % 2 + 1)
    assert method == "ward" or not tree.nodes.has_inversions


@pytest.mark.parametrize("method", METHODS)
def test_two_close_components_stay_apart_while_a_wide_one_is_whole(method):
    x = [[0], [10], [100], [100.1], [100.5], [100.6]]
    tree = fh.Tree(fh.linkage(x, method, connectivity=graph_of(6, [0, 2, 4], [1, 3, 5])))
    assert tree.cut(k=3).tolist() == tree.cut(h=10).tolist() == [1, 1, 2, 2, 3, 3]
    assert tree.cut(k=2).tolist() == [1, 1, 2, 2, 2, 2]


def test_without_edges_ward_is_unconstrained():
    assert_allclose(fh.linkage(X, "ward", connectivity=np.eye(144)), fh.linkage(X, "ward"))


@pytest.mark.parametrize("method", ["ward.D2", "single", "complete", "average"])
def test_adjacent_joins_runs_of_rows_and_keeps_their_order(method):
    tree = fh.hclust(X.round(), method, connectivity="adjacent")
    assert_array_equal(tree.order, np.arange(144))
    assert_each_merge_is_cheapest(tree.Z, X.round(), sparse.eye_array(144, k=1), method.removesuffix(".D2"))


def test_a_tree_with_inversions_is_cut_drawn_and_written():
    tree = fh.hclust(X, "ward.D2", connectivity=GRID)
    assert tree.nodes.has_inversions
    for k in (2, 7, 60):
        clusters = tree.cut(k=k)
        assert connected_components(GRID.multiply(clusters == clusters[:, None]).toarray())[0] == k
    assert fh.plot.dendrogram(tree, k=7).figure.axes
    again = fh.Tree.from_newick(tree.to_newick())
    assert_allclose(np.sort(again.height), np.sort(tree.height))


@pytest.mark.parametrize(
    "form",
    [
        lambda graph: graph.toarray().astype(bool),
        lambda graph: graph.toarray().tolist(),
        lambda graph: sparse.triu(graph).tolil() * 7.5,
        lambda graph: graph.todok(),
        lambda graph: lambda rows: graph,
        lambda graph: img_to_graph(X[:, 0].reshape(12, 12)),
    ],
)
def test_every_form_of_a_graph_gives_the_same_tree(form):
    assert_array_equal(fh.linkage(X, "ward", connectivity=form(GRID)), fh.linkage(X, "ward", connectivity=GRID))


def test_a_labelled_graph_is_joined_by_label():
    names = [f"s{i}" for i in range(144)]
    shuffled = np.random.default_rng(0).permutation(names)
    graph = pd.DataFrame(GRID.toarray(), names, names).loc[shuffled, shuffled]
    tree = fh.hclust(pd.DataFrame(X, names), "average", connectivity=graph)
    assert_array_equal(tree.Z, fh.linkage(X, "average", connectivity=GRID))


def test_a_polars_graph_is_joined_by_its_column_names_if_they_are_labels():
    polars = pytest.importorskip("polars")
    table, order = pd.DataFrame(X).rename(index=str), np.random.default_rng(0).permutation(144)
    shuffled = polars.DataFrame(GRID.toarray()[np.ix_(order, order)], list(table.index[order]), orient="row")
    for graph in (shuffled, polars.DataFrame(GRID.toarray(), orient="row")):
        assert_array_equal(fh.hclust(table, connectivity=graph).Z, fh.hclust(X, connectivity=GRID).Z)


def test_the_graph_is_not_even_sorted():
    graph = kneighbors_graph(X, 4)
    before = graph.indices.copy()
    fh.linkage(X, "ward", connectivity=graph)
    assert not graph.has_sorted_indices
    assert_array_equal(graph.indices, before)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"connectivity": np.ones((143, 144))}, r"each of the 144 observations, but has shape \(143, 144\)"),
        ({"connectivity": graph_of(144, [3], [9]) * np.nan}, "nan in row 3, column 9"),
        ({"connectivity": -graph_of(144, [3], [9]).toarray()}, "-1 in row 3, column 9"),
        ({"connectivity": "grid"}, '"adjacent", not'),
        ({"connectivity": GRID, "method": "centroid"}, "not to centroid"),
        ({"connectivity": GRID, "members": np.ones(144)}, "members"),
    ],
)
def test_a_bad_graph_is_refused_with_its_place(arguments, message):
    with pytest.raises(ValueError, match=message):
        fh.hclust(X, **arguments)


@pytest.mark.parametrize("method", METHODS)
def test_an_undefined_pair_on_an_edge_is_named(method):
    with pytest.raises(ValueError, match="observations 1 and 2 is NaN"):
        fh.linkage([1, 2, np.nan], method, connectivity="adjacent")


@pytest.mark.parametrize("method", ["single", "average"])
def test_an_undefined_pair_between_components_is_named(method):
    flags = np.array([[1, 0], [0, 0], [1, 1], [0, 1], [0, 0], [1, 0]], dtype=bool)
    model = AgglomerativeClustering(linkage=method, metric="dice", connectivity=graph_of(6, [0, 1, 3, 4], [1, 2, 4, 5]))
    with pytest.raises(ValueError, match="between rows 1 and 4"):
        model.fit(flags)


@pytest.mark.parametrize("cut", [{"n_clusters": 5}, {"n_clusters": 5, "compute_full_tree": False}, {"n_clusters": 120}])
@pytest.mark.parametrize("graph", [GRID, lambda rows: kneighbors_graph(rows, 1)])
@pytest.mark.parametrize(
    ("linkage", "metric"), [("ward", "euclidean"), ("single", "l2"), ("complete", "manhattan"), ("average", "cosine")]
)
def test_the_estimator_has_the_attributes_of_scikit_learn(linkage, metric, graph, cut):
    settings = {"linkage": linkage, "metric": metric, "connectivity": graph, "compute_distances": True, **cut}
    ours, theirs = AgglomerativeClustering(**settings), sklearn.cluster.AgglomerativeClustering(**settings)
    assert_same_attributes(ours.fit(X), theirs.fit(X))


@pytest.mark.parametrize("features", [2, 20])
def test_large_components_are_bridged_as_in_scikit_learn(features):
    x = np.random.default_rng(0).normal(size=(1500, features))
    settings = {"connectivity": graph_of(1500, np.arange(1495), np.arange(5, 1500)), "compute_distances": True}
    with pytest.warns(UserWarning, match="connectivity matrix is 5 > 1"):
        ours = AgglomerativeClustering(**settings).fit(x)
    assert_same_attributes(ours, sklearn.cluster.AgglomerativeClustering(**settings).fit(x))


@pytest.mark.parametrize("settings", [{"connectivity": GRID}, {"linkage": "centroid"}])
def test_no_cluster_holds_a_merge_at_the_threshold_or_above(settings):
    tree = AgglomerativeClustering(**settings).fit(X).tree_
    assert tree.nodes.has_inversions
    for threshold in tree.height[np.flatnonzero(np.diff(tree.height) < 0)]:
        model = AgglomerativeClustering(None, distance_threshold=threshold, **settings).fit(X)
        made = 144 - model.n_clusters_
        assert tree.height[:made].max(initial=0) < threshold <= tree.height[made]
        assert len(set(model.labels_)) == model.n_clusters_


@pytest.mark.parametrize("settings", [{}, {"connectivity": GRID}, {"connectivity": GRID, "n_clusters": 9}])
def test_ward_tree_returns_what_scikit_learn_does(settings):
    theirs = sklearn.cluster.ward_tree(X, return_distance=True, **settings)
    for ours, expected in zip(ward_tree(X, return_distance=True, **settings), theirs, strict=True):
        assert ours is expected or np.allclose(ours, expected)


@pytest.mark.parametrize("pooling", [np.mean, np.median])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_feature_agglomeration_pools_as_scikit_learn_does(pooling, form):
    settings = {"n_clusters": 6, "connectivity": GRID, "pooling_func": pooling}
    ours, theirs = FeatureAgglomeration(**settings).fit(form(X.T)), sklearn.cluster.FeatureAgglomeration(**settings)
    pooled = theirs.fit_transform(X.T)
    assert_allclose(ours.transform(form(X.T)), pooled)
    assert_allclose(ours.inverse_transform(pooled), theirs.inverse_transform(pooled))
    assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out())


def pieces(count, size, features, spread, seed=0):
    """Paths of up to `size` points, which lie `spread` times as far from each other as the paths do."""
    rng = np.random.default_rng(seed)
    piece = rng.permutation(np.repeat(np.arange(count), rng.integers(1, size + 1, count)))
    x = rng.normal(size=(count, features))[piece] + spread * rng.normal(size=(len(piece), features))
    order = np.argsort(piece, kind="stable")
    linked = np.flatnonzero(np.diff(piece[order]) == 0)
    return x, graph_of(len(x), order[linked], order[linked + 1]), piece


def with_bridges(x, graph, piece):
    """The graph with an edge between the closest pair of every two pieces, which on ties is scikit-learn's."""
    piece = np.unique(piece, return_index=True)[1][piece]
    first, second = np.nonzero(piece[:, None] > piece)
    nearest_first = np.argsort(squareform(pdist(x))[first, second], kind="stable")
    first, second = first[nearest_first], second[nearest_first]
    closest = np.unique(piece[first] * len(x) + piece[second], return_index=True)[1]
    return graph + graph_of(len(x), first[closest], second[closest])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("features", "spread"), [(1, 3), (2, 0.05), (3, 0.3), (12, 0.5)])
def test_hundreds_of_components_are_bridged_at_their_closest_pairs(method, features, spread):
    x, graph, piece = pieces(300, 4, features, spread)
    tree = AgglomerativeClustering(linkage=method, connectivity=graph, threads=1).fit(x).tree_
    assert_each_merge_is_cheapest(tree.Z, x, with_bridges(x, graph, piece), method)
    assert_array_equal(AgglomerativeClustering(linkage=method, connectivity=graph, threads=2).fit(x).tree_.Z, tree.Z)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("count", "size", "features"), [(12, 90, 2), (12, 90, 9), (300, 4, 2)])
def test_of_equally_close_pairs_the_bridge_is_that_of_scikit_learn(method, count, size, features):
    x, graph, piece = pieces(count, size, features, 0.5)
    x = (3 * x).round()
    tree = AgglomerativeClustering(linkage=method, connectivity=graph).fit(x).tree_
    assert_each_merge_is_cheapest(tree.Z, x, with_bridges(x, graph, piece), method)
    if method == "single" and count == 12:
        theirs = sklearn.cluster.AgglomerativeClustering(linkage=method, connectivity=graph, compute_distances=True)
        assert_allclose(tree.height, theirs.fit(x).distances_, atol=1e-12)


@pytest.mark.parametrize("method", ["ward", "single"])
def test_components_are_bridged_where_most_near_points_have_no_bridge(method):
    rng = np.random.default_rng(0)
    x = np.r_[rng.normal(size=(900, 2)), 1e3 * rng.normal(size=(200, 2))]
    graph, piece = graph_of(1100, np.arange(899), np.arange(1, 900)), np.maximum(np.arange(1100) - 899, 0)
    tree = AgglomerativeClustering(linkage=method, connectivity=graph).fit(x).tree_
    assert_each_merge_is_cheapest(tree.Z, x, with_bridges(x, graph, piece), method)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("features", [2, 10])
def test_without_edges_the_estimator_takes_a_cheapest_of_many_tied_pairs(method, features):
    x = np.random.default_rng(0).integers(6 if features == 2 else 2, size=(800, features))
    tree = AgglomerativeClustering(linkage=method, connectivity=sparse.eye_array(800)).fit(x).tree_
    assert_each_merge_is_cheapest(tree.Z, x, sparse.coo_array(np.ones((800, 800))), method)


@pytest.mark.parametrize(
    ("features", "form"),
    [
        (2, np.asarray),
        (20, np.asarray),
        (3, lambda x: sparse.hstack([sparse.csr_array(x), sparse.csr_array((len(x), 99))])),
    ],
)
@pytest.mark.parametrize(("method", "metric", "power"), [("ward.D2", "euclidean", 1), ("ward.D", "sqeuclidean", 2)])
def test_ward_joins_hundreds_of_components_by_their_means_and_sizes(method, metric, power, features, form):
    x, graph, piece = pieces(300, 4, features, 1e-6)
    tree = fh.hclust(form(x), method, metric, connectivity=graph)
    means = np.array([x[piece == own].mean(axis=0) for own in piece])
    expected = fh.Tree(hierarchy.ward(means))
    assert_allclose(tree.height[-299:], expected.height[-299:] ** power)
    assert_array_equal(tree.cut(k=[3, 40, 300]), expected.cut(k=[3, 40, 300]))


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "cityblock"])
def test_without_edges_the_other_methods_join_as_single_linkage_does(metric):
    x = np.random.default_rng(0).normal(size=(1200, 3))
    Z = fh.linkage(x, "average", metric, connectivity=sparse.eye_array(1200))
    assert_allclose(Z, hierarchy.linkage(x, "single", metric), atol=1e-14)
