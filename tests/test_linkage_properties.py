"""Every path through the core, against a naive replay and against SciPy."""

import numpy as np
import pytest
from naive import METHODS, SHAPES, assert_every_merge_is_closest, assert_same_tree
from numpy.testing import assert_allclose, assert_array_equal
from routes import as_if_large
from scipy.cluster.hierarchy import linkage as scipy_linkage
from scipy.spatial.distance import pdist, squareform

import fasthclust as fh

R_NAMES = {"weighted": "mcquitty", "ward": "ward.D2"}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", SHAPES)
def test_small_trees_are_greedy_and_break_ties_as_scipy_does(method, shape):
    rng = np.random.default_rng(1)
    for n in (2, 3, 5, 9, 17, 33, 70, 140):
        x = SHAPES[shape](rng, n, rng.integers(1, 6))
        d = pdist(x)
        Z = fh.linkage(d, method)
        assert_every_merge_is_closest(Z, d, method)
        assert_array_equal(Z, scipy_linkage(d, method))
        assert_array_equal(fh.linkage(x, method, "euclidean"), Z)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", SHAPES)
def test_hclust_trees_are_greedy(method, shape):
    x = SHAPES[shape](np.random.default_rng(2), 130, 3)
    assert_every_merge_is_closest(fh.hclust(x, R_NAMES.get(method, method)).Z, pdist(x), method)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", SHAPES)
def test_linear_memory_paths_merge_a_closest_pair_each_time(method, shape):
    rng = np.random.default_rng(3)
    for n, features in ((2, 1), (7, 2), (150, 1), (420, 2), (90, 9), (330, 20)):
        x = SHAPES[shape](rng, n, features)
        assert_every_merge_is_closest(as_if_large(x, method), pdist(x), method)


@pytest.mark.parametrize("method", ["single", "complete", "average", "weighted"])
@pytest.mark.parametrize("metric", ["sqeuclidean", "cosine", "correlation"])
@pytest.mark.parametrize("shape", ["blobs", "duplicates", "hubs"])
def test_linear_memory_paths_serve_squared_and_angular_metrics(method, metric, shape):
    rng = np.random.default_rng(4)
    for features in (4, 30):
        x = SHAPES[shape](rng, 280, features)
        assert_every_merge_is_closest(as_if_large(x, method, metric), pdist(x, metric), method, atol=1e-14)


@pytest.mark.parametrize("method", METHODS)
def test_identical_points_are_no_special_case(method):
    Z = as_if_large(np.ones((50, 3)), method)
    assert_every_merge_is_closest(Z, np.zeros(50 * 49 // 2), method)


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean"])
def test_rounding_does_not_regroup_the_ties_of_weighted_linkage(metric):
    rng = np.random.default_rng(11)
    for _ in range(100):
        x = SHAPES["simplex"](rng, 60, rng.integers(4, 16))
        assert_every_merge_is_closest(as_if_large(x, "weighted", metric), pdist(x, metric), "weighted")


@pytest.mark.parametrize("method", ["complete", "average", "weighted"])
def test_copies_of_a_few_points_are_summed_up_once(method):
    """Reading every pair of these rows would take many minutes."""
    points = np.array([[0.0, 0], [1, 0], [0, 3], [7, 7]])
    Z = fh.linkage(np.tile(points, (250_000, 1)), method)
    assert not Z[:-3, 2].any()
    assert_allclose(Z[-3:, 2:], scipy_linkage(points, method)[:, 2:] * [1, 250_000])


@pytest.mark.parametrize("method", ["centroid", "median"])
def test_a_tie_between_an_older_and_a_younger_neighbour_is_noticed(method):
    """The first pair's centre lies midway between a lone point and the centre of a pair that merges later."""
    rng = np.random.default_rng(12)
    tied = np.array([[0, 0], [10.01, 0.5], [9.99, -0.5], [20.01, 1], [19.99, -1]])
    others = rng.normal(size=(400, 2)) + 1000
    for _ in range(60):
        x = rng.permutation(np.vstack([tied * rng.uniform(1, 2) + rng.normal(size=2), others]))
        assert_same_tree(fh.linkage(x, method), scipy_linkage(x, method))


@pytest.mark.parametrize("features", [2, 24])
@pytest.mark.parametrize("shape", SHAPES)
def test_fast_paths_give_scipys_tree_or_hand_over(shape, features):
    x = SHAPES[shape](np.random.default_rng(5), 2100 if features == 2 else 3000, features)
    d = pdist(x)
    for method in METHODS:
        assert_same_tree(fh.linkage(x, method), scipy_linkage(d, method))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("tied", [False, True])
def test_a_matrix_of_several_segments_gives_scipys_bits_in_every_layout(method, tied):
    d = pdist(SHAPES["blobs"](np.random.default_rng(6), 2600, 8).round(1 if tied else 12), "cityblock")
    expected = scipy_linkage(d, method)
    assert_array_equal(fh.linkage(d, method), expected)
    assert_array_equal(fh.linkage(squareform(d), method, "precomputed"), expected)


@pytest.mark.parametrize("shape", ["blobs", "duplicates", "hubs", "islands"])
def test_single_linkage_through_the_filter_gives_scipys_tree(shape):
    x = SHAPES[shape](np.random.default_rng(6), 1500, 110)
    assert_same_tree(fh.linkage(x, "single"), scipy_linkage(x, "single"))


def test_single_linkage_by_two_passes_gives_scipys_tree():
    x = SHAPES["blobs"](np.random.default_rng(6), 1100, 1000)
    assert_same_tree(as_if_large(x, "single", "cityblock", threads=2), scipy_linkage(x, "single", "cityblock"))


@pytest.mark.parametrize("method", ["single", "complete", "average", "ward"])
def test_heights_that_only_rounding_tells_apart_come_in_scipys_order(method):
    """Pairs with the same decimal step between them. Their distances differ in the last bits, or not at all."""
    rng = np.random.default_rng(15)
    for _ in range(12):
        x = rng.uniform(0, 9, size=(700, 2))
        x[1:6:2] = x[0:6:2] + np.array([0.02, 0.03])
        x = rng.permutation(x)
        assert_same_tree(fh.linkage(x, method), scipy_linkage(x, method))


def test_a_table_that_is_laid_out_in_strips_gives_what_its_distances_give():
    x = SHAPES["blobs"](np.random.default_rng(14), 150, 40_000)
    d = fh.dist(x)
    assert_array_equal(as_if_large(x, "single", "cityblock", threads=2), fh.linkage(fh.pdist(x, "cityblock"), "single"))
    tree = fh.hclust(d)
    assert_allclose(tree.cophenetic_correlation(x), tree.cophenetic_correlation(d))
    assert_array_equal(tree.optimal_order(x).order, tree.optimal_order(d).order)
    assert_allclose(fh.silhouette(x, tree.cut(3)).widths, fh.silhouette(d, tree.cut(3)).widths)


def test_average_linkage_around_a_hub_ends_on_rows_that_are_computed_on_demand():
    x = SHAPES["hubs"](np.random.default_rng(9), 15_000, 12)
    assert_same_tree(as_if_large(x, "average", threads=2), fh.linkage(fh.pdist(x), "average"))


@pytest.mark.parametrize("method", ["single", "complete", "average", "ward.D2", "centroid"])
@pytest.mark.parametrize("features", [3, 24])
def test_equal_heights_of_unrelated_merges_come_in_rs_order(method, features):
    """Giving `members` takes R's own algorithm, which the recorded answers pin down."""
    rng = np.random.default_rng(10)
    x = SHAPES["blobs"](rng, 2600, features)
    x[:40] = x[:40].round(1)
    x[-40:] = x[:40]
    x[-20:, 0] += 2.0**-10
    x = rng.permutation(x)
    for data in (x, fh.pdist(x)):
        assert_same_tree(fh.hclust(data, method).Z, fh.hclust(data, method, members=np.ones(len(x))).Z)


def test_edges_that_differ_only_in_the_order_of_their_features_come_in_rs_order():
    """Two such edges join the same clusters, and a third lies elsewhere."""
    rng = np.random.default_rng(13)
    x = rng.normal(size=(1400, 120)) + 1000
    for _ in range(25):
        steps = rng.permuted(np.tile(rng.uniform(1, 2, 18), (3, 1)), axis=1)
        starts = np.zeros((3, 120))
        starts[1, 18], starts[2, 19] = 0.5, 100
        x[:6] = rng.permutation(np.vstack([starts, starts + np.pad(steps, ((0, 0), (0, 102)))]))
        assert_same_tree(fh.hclust(x, "single").Z, fh.hclust(x, "single", members=np.ones(len(x))).Z)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("features", [2, 24])
def test_one_late_tie_is_noticed(method, features):
    """Two mirrored copies of one far pair tie only near the top of the tree."""
    x = SHAPES["gaussian"](np.random.default_rng(7), 3000, features)
    far = np.zeros((5, features))
    far[:, 0] = [-1000, -1100, 1100, 1000, 1200]
    x = np.vstack([far[:3], x, far[3:]])
    assert_same_tree(fh.linkage(x, method), scipy_linkage(x, method))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", ["blobs", "grid"])
def test_the_number_of_threads_changes_no_bit(method, shape):
    rng = np.random.default_rng(8)
    for features in (3, 24):
        x = SHAPES[shape](rng, 4200, features)
        for run in (as_if_large, fh.linkage):
            assert_array_equal(run(x, method, threads=3), run(x, method, threads=1))
    d = fh.pdist(x)
    assert_array_equal(fh.linkage(d, method, threads=3), fh.linkage(d, method, threads=1))


@pytest.mark.parametrize("method", ["centroid", "median"])
@pytest.mark.parametrize("decimals", [0, 1, 2, 9])
def test_rs_centroid_trees_are_the_same_by_the_lazy_way(method, decimals):
    rng = np.random.default_rng(11)
    for _ in range(5):
        d = pdist(SHAPES["blobs"](rng, 340, 4).round(decimals), "sqeuclidean")
        assert_array_equal(fh.hclust(d, method).Z, fh.hclust(d, method, members=np.ones(340)).Z)
