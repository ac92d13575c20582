"""`pdist` against SciPy's, and `linkage` on each kind of metric."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.cluster import hierarchy
from scipy.spatial import distance
from threadpoolctl import threadpool_info, threadpool_limits

import fasthclust as fh

SAME_BITS = ["euclidean", "sqeuclidean", "cityblock", "chebyshev", "canberra", "braycurtis", "hamming"]
BOOLEAN = ["hamming", "jaccard", "dice", "rogerstanimoto", "russellrao", "sokalsneath", "yule"]
# Around the edges of register tiles, panels, runs of features and blocks of the triangle.
SHAPES = [(2, 1), (5, 3), (33, 64), (71, 129), (150, 300), (530, 2), (3, 512), (147, 641)]


def table(shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def weights(count):
    return np.random.default_rng(1).random(count) * (np.arange(count) % 5 != 4)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("metric", SAME_BITS)
def test_distances_have_the_bits_of_scipy(metric, shape):
    x, w = table(shape).round(1), weights(shape[1])
    assert_array_equal(fh.pdist(x, metric), distance.pdist(x, metric))
    assert_array_equal(fh.pdist(x, metric, w=w), distance.pdist(x, metric, w=w))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("metric", BOOLEAN)
def test_boolean_distances_have_the_bits_of_scipy(metric, shape):
    x, w = table(shape) > 0.5, weights(shape[1])
    assert_array_equal(fh.pdist(x, metric), distance.pdist(x, metric))
    assert_array_equal(fh.pdist(x, metric, w=w), distance.pdist(x, metric, w=w))


@pytest.mark.parametrize("shape", [*SHAPES[1:5], SHAPES[-1]])
@pytest.mark.parametrize("metric", ["cosine", "correlation"])
def test_angles_agree_with_scipy_to_rounding(metric, shape):
    x, w = table(shape), weights(shape[1])
    assert_allclose(fh.pdist(x, metric), distance.pdist(x, metric), rtol=0, atol=1e-14)
    assert_allclose(fh.pdist(x[:20], metric, w=w), distance.pdist(x[:20], metric, w=w), rtol=0, atol=1e-14)


def test_spearman_correlates_average_ranks():
    x = table((40, 25)).round(1)
    assert_allclose(fh.pdist(x, "spearman"), distance.pdist(stats.rankdata(x, axis=1), "correlation"), atol=1e-14)


@pytest.mark.parametrize("shape", [(60, 7), (40, 640)])
def test_spearman_rounds_only_after_its_sums_so_that_ties_are_exact(shape):
    x = table(shape).round(1)
    ranks = (2 * stats.rankdata(x, axis=1) - shape[1] - 1).astype(np.int64)
    products = ranks @ ranks.T
    expected = 1 - products / np.sqrt(np.outer(products.diagonal(), products.diagonal()))
    assert_array_equal(fh.dist(x, "spearman").square(), expected)


@pytest.mark.parametrize("decimals", [0, 12])
@pytest.mark.parametrize("metric", [*SAME_BITS, *BOOLEAN[1:], "cosine", "pearson", "spearman", "js", "minkowski"])
def test_a_small_array_gives_the_bits_of_nested_lists(metric, decimals):
    x = np.abs(table((20, 12))).round(decimals)
    assert_array_equal(fh.pdist(x, metric), fh.pdist(x.tolist(), metric))
    assert_array_equal(fh.linkage(x, "average", metric), fh.linkage(x.tolist(), "average", metric))


@pytest.mark.parametrize("features", [1, 6, 7])
def test_estimated_variances_have_the_bits_of_numpy(features):
    x = table((200, features)) * 37
    assert_array_equal(fh.pdist(x, "seuclidean"), fh.pdist(x, "seuclidean", V=x.var(axis=0, ddof=1)))


def test_mahalanobis_refuses_a_feature_that_is_a_sum_of_others_but_not_one_that_is_nearly_so():
    x = table((30, 4))
    x[:, 3] = x[:, 0] + 0.3 * x[:, 1]
    with pytest.raises(ValueError, match="singular"):
        fh.pdist(x, "mahalanobis")
    x[:, 3] += 1e-4 * table(30, seed=1)
    assert_allclose(fh.pdist(x, "mahalanobis"), distance.pdist(x, "mahalanobis"), rtol=1e-5)


@pytest.mark.parametrize("metric", ["cosine", "correlation", "spearman", "mahalanobis", "jensenshannon"])
def test_identical_rows_are_at_distance_zero(metric):
    x = np.abs(table((300, 37)))
    x[-9:] = x[:9]
    square = distance.squareform(fh.pdist(x, metric))
    assert not square[:9, -9:].diagonal().any()
    assert square.min() == 0


def test_rows_without_common_support_tie_exactly_under_cosine():
    assert_array_equal(fh.pdist(np.kron(np.eye(4), table((1, 7))), "cosine"), 1)


@pytest.mark.parametrize("decimals", [0, 12])
@pytest.mark.parametrize("p", [0.5, 1, 1.7, 2, 3, np.inf])
def test_minkowski_takes_any_power(p, decimals):
    x, w = table((40, 9)).round(decimals), weights(9)
    assert_allclose(fh.pdist(x, "minkowski", p=p), distance.pdist(x, "minkowski", p=p), rtol=1e-14)
    assert_allclose(fh.pdist(x, "minkowski", p=p, w=w), distance.pdist(x, "minkowski", p=p, w=w), rtol=1e-14)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_minkowski_survives_powers_beyond_float64(unit):
    x = table((20, 4))
    assert_allclose(fh.pdist(x * unit, "minkowski", p=80), distance.pdist(x, "minkowski", p=80) * unit, rtol=1e-13)


@pytest.mark.parametrize("decimals", [0, 12])
@pytest.mark.parametrize("features", [1, 6, 7])
def test_variances_and_covariances_are_estimated_or_given(features, decimals):
    x = (table((60, features)) * 3).round(decimals)
    root = table((features, features), seed=2)
    given = {"seuclidean": {"V": np.arange(1.0, features + 1)}, "mahalanobis": {"VI": root @ root.T}}
    for metric, options in given.items():
        assert_allclose(fh.pdist(x, metric), distance.pdist(x, metric), rtol=1e-11)
        assert_allclose(fh.pdist(x, metric, **options), distance.pdist(x, metric, **options), rtol=1e-11)


def test_jensen_shannon_agrees_with_scipy_on_counts_and_on_rows_that_are_no_distribution():
    x = np.random.default_rng(0).poisson(2, size=(40, 11)).astype(float)
    x[3], x[5, 0] = 0, -1
    assert_allclose(fh.pdist(x, "jensenshannon"), distance.pdist(x, "jensenshannon"), rtol=1e-12)


@pytest.mark.parametrize("metric", ["braycurtis", "canberra", "cosine", "correlation", *BOOLEAN])
def test_undefined_pairs_get_what_scipy_gives(metric):
    x = np.array([[0, 0, 0], [0, 0, 0], [1, 1, 1], [1, 1, 1], [1, 0, 1]], dtype=float)
    assert_allclose(fh.pdist(x, metric), distance.pdist(x, metric), atol=1e-15)


@pytest.mark.parametrize("alias", ["eu", "sqeuclid", "cb", "chebychev", "co", "cos", "matching", "pnorm", "Euclidean"])
def test_aliases_of_scipy_work(alias):
    assert_allclose(fh.pdist(table((6, 4)), alias), distance.pdist(table((6, 4)), alias))


def test_weights_with_labels_are_joined_to_the_features():
    frame = pd.DataFrame(table((6, 3)), columns=list("abc"))
    assert_array_equal(fh.pdist(frame, w=pd.Series({"c": 3, "a": 1, "b": 2})), fh.pdist(frame, w=[1, 2, 3]))


def test_a_callable_gets_its_options_and_cannot_change_the_data():
    def metric(a, b, power):
        a += 0
        return np.abs(a - b).sum() ** power

    x = table((9, 3))
    x.flags.writeable = False
    expected = distance.pdist(x, "cityblock") ** 2
    assert_allclose(fh.pdist(x, metric, power=2), expected)
    assert_allclose(fh.linkage(x, "average", metric, power=2), hierarchy.linkage(expected, "average"))


def test_threads_do_not_change_the_distances_and_progress_reaches_the_end():
    x, shares = table((700, 200)), []
    assert_array_equal(fh.pdist(x, threads=1), fh.pdist(x, threads=3, progress=shares.append))
    assert shares == sorted(shares)
    assert shares[-1] == 1


@pytest.mark.parametrize("method", ["single", "average"])
@pytest.mark.parametrize(
    "metric", [*SAME_BITS, *BOOLEAN[1:], "cosine", "correlation", "spearman", "seuclidean", "mahalanobis", "js"]
)
def test_clustering_a_table_is_clustering_its_distances(metric, method):
    x = table((90, 40)) > 0 if metric in BOOLEAN else np.abs(table((90, 40)))
    assert_allclose(fh.linkage(x, method, metric), hierarchy.linkage(fh.pdist(x, metric), method), rtol=1e-10)


def test_optimal_ordering_is_no_worse_than_that_of_scipy():
    x = table((40, 3))
    square = distance.squareform(distance.pdist(x))
    ours, theirs = (cluster(x, "average", optimal_ordering=True) for cluster in (fh.linkage, hierarchy.linkage))
    assert_array_equal(hierarchy.cophenet(ours), hierarchy.cophenet(theirs))
    ours, theirs = (square[order[:-1], order[1:]].sum() for order in map(hierarchy.leaves_list, (ours, theirs)))
    assert ours <= theirs + 1e-12


@pytest.mark.parametrize(
    ("metric", "options", "error", "message"),
    [
        ("euclidian", {}, ValueError, "Unknown metric 'euclidian'"),
        (3, {}, TypeError, "name or a callable"),
        ("euclidean", {"p": 3}, TypeError, "Unexpected argument 'p'"),
        ("minkowski", {"p": 0}, ValueError, "greater than 0"),
        ("cityblock", {"w": [1, 2]}, ValueError, "2 values, but there are 3 features"),
        ("cityblock", {"w": [1, -2, 1]}, ValueError, "non-negative"),
        ("euclidean", {"w": [1e-300] * 3}, ValueError, "Rescale"),
        ("seuclidean", {"V": [1, 0, 1]}, ValueError, "positive"),
        ("seuclidean", {}, ValueError, "constant features: 2"),
        ("mahalanobis", {}, ValueError, "singular"),
        ("mahalanobis", {"VI": np.eye(2)}, ValueError, "shape"),
        ("mahalanobis", {"VI": -np.eye(3)}, ValueError, "semidefinite"),
    ],
)
def test_bad_metrics_and_options_are_refused(metric, options, error, message):
    with pytest.raises(error, match=message):
        fh.pdist([[1, 2, 0.1], [3, 1, 0.1], [0, 5, 0.1]], metric, **options)


@pytest.mark.parametrize(("mean", "features"), [(2, 9), (0.3, 60), (5, 3), (400, 4), (30, 40)])
def test_jensen_shannon_on_counts_has_scipys_bits_and_so_its_ties(mean, features):
    counts = np.random.default_rng(0).poisson(mean, size=(400, features)).astype(float)
    counts[::50, 0] = 1e-310  # whose ratios to the others are subnormal
    assert np.array_equal(fh.pdist(counts, "jensenshannon"), distance.pdist(counts, "jensenshannon"))


def assert_same_tree_as_scipy(x, metric, **options):
    condensed = distance.pdist(x, metric, **options)
    for method in ("single", "complete", "average"):
        assert_allclose(fh.linkage(x, method, metric, **options), hierarchy.linkage(condensed, method), rtol=1e-10)


@pytest.mark.parametrize("form", [np.asarray, np.log1p, lambda x: x / 10, lambda x: x * 1e5 + 1])
@pytest.mark.parametrize("p", [0.5, 1.5, 3, 4, 30])
def test_minkowski_on_repeated_values_has_scipys_bits(p, form):
    x = form(np.random.default_rng(0).poisson(3, (70, 11)))
    for options in ({}, {"w": weights(11)}):
        assert_array_equal(fh.pdist(x, "minkowski", p=p, **options), distance.pdist(x, "minkowski", p=p, **options))


@pytest.mark.parametrize("features", [*range(1, 10), 12, 33])
def test_mahalanobis_on_a_small_table_of_counts_has_scipys_bits(features):
    x = np.random.default_rng(0).poisson(0.5, (75, features))
    assert_array_equal(fh.pdist(x, "mahalanobis"), distance.pdist(x, "mahalanobis"))


@pytest.mark.parametrize("kind", ["dense", "sparse", "parallelograms", "private features", "unit matrix"])
def test_mahalanobis_on_many_counts_keeps_scipys_ties(kind):
    x = np.random.default_rng(0).poisson(0.05 if kind == "sparse" else 3, (700, 30))
    if kind == "parallelograms":  # too few for a sample to meet
        x[[101, 103, 105, 107]] = x[[1, 3, 5, 7]] + np.eye(30, dtype=int)[0]
    if kind == "private features":
        x = np.c_[x, np.eye(700)[:, 101:109:2]]
    assert_same_tree_as_scipy(x, "mahalanobis", **({"VI": np.eye(30) / 3} if kind == "unit matrix" else {}))


@pytest.mark.parametrize("is_symmetric", [False, True])
def test_mahalanobis_in_few_features_keeps_the_ties_of_scipy_and_of_r(is_symmetric):
    x = np.random.default_rng(0).poisson(1, (2700, 8))
    if is_symmetric:  # Different differences are then equally long, and rounding decides between them.
        x[1350:] = x[:1350, ::-1]
    condensed = distance.pdist(x, "mahalanobis")
    for method in ("single", "complete"):
        assert_allclose(fh.linkage(x, method, "mahalanobis"), hierarchy.linkage(condensed, method), rtol=1e-10)
        assert_allclose(fh.hclust(x, method, "mahalanobis").Z, fh.hclust(condensed, method).Z, rtol=1e-10)


def test_mahalanobis_keeps_ties_of_rounded_values_that_are_too_rare_for_a_sample():
    x = np.random.default_rng(0).poisson(1, (1500, 16)) / 10
    assert_array_equal(fh.pdist(x, "mahalanobis"), distance.pdist(x, "mahalanobis"))


def test_class_probabilities_get_scipys_tree_though_their_differences_underflow():
    scores = 300 * table((60, 3))
    probabilities = np.exp(scores - scores.max(axis=1, keepdims=True))
    for x in (probabilities, probabilities[:, :1]):
        assert_allclose(fh.linkage(x, "ward"), hierarchy.linkage(x, "ward"), rtol=1e-10, atol=1e-100)
    with pytest.raises(ValueError, match="too wide a range"):
        fh.linkage(np.c_[np.ones(3), [0, 1e-250, 3e-250]])


@pytest.mark.parametrize("container", [np.array, pd.DataFrame, list])
def test_a_function_gets_the_rows_as_they_are(container):
    def heights(rows, metric):
        ours = fh.linkage(container(rows), "single", metric)[:, 2]
        assert_array_equal(fh.hclust(container(rows), "single", metric).height, ours)
        assert_array_equal(np.sort(fh.dist(container(rows), metric).values)[:2], ours)
        return ours.tolist()

    lookup = distance.squareform([2.0, 6, 7])
    assert heights([[0], [1], [2]], lambda a, b: lookup[a[0], b[0]]) == [2, 6]
    assert heights([[2**60], [2**60 + 1], [2**60 + 7]], lambda a, b: (a[0] ^ b[0]).bit_count()) == [1, 2]
    assert heights([[0, np.nan], [1, 2], [5, 2]], lambda a, b: np.nansum(abs(a - b))) == [1, 4]
    assert heights([[0, None], [1, 2], [5, 2]], lambda a, b: np.nansum(abs(a - b))) == [1, 4]
    assert heights([["a"], ["ab"], ["abcde"]], lambda a, b: abs(len(a[0]) - len(b[0]))) == [1, 3]
    with pytest.raises(ValueError, match="gives nan for the rows 0 and 1"):
        heights([["a"], ["b"]], lambda a, b: np.nan)


@pytest.mark.parametrize("metric", [distance.seuclidean, distance.mahalanobis, distance.cityblock])
def test_the_functions_of_scipy_are_metrics(metric):
    x = np.random.default_rng(0).integers(256, size=(12, 3), dtype=np.uint8)
    assert_allclose(fh.pdist(x, metric), distance.pdist(x, metric.__name__), rtol=1e-12)


def test_the_covariance_is_inverted_on_one_thread_whatever_blas_may_use(monkeypatch):
    invert, seen = np.linalg.inv, set()

    def watched(matrix):
        seen.update(library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas")
        return invert(matrix)

    monkeypatch.setattr(np.linalg, "inv", watched)
    with threadpool_limits(2, "blas"):
        fh.pdist(np.random.default_rng(0).normal(size=(150, 110)), "mahalanobis", threads=1)
    assert seen <= {1}
