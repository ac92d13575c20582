"""The gap statistic, prediction strength, choose_k and the bootstrap."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from kmedoids import KMedoids
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

import fasthclust as fh
from fasthclust._validation import components, support
from fasthclust._validation.multiscale import fit_scales

R = json.loads((Path(__file__).parent / "reference" / "judging.json").read_text())
X, WIDE, PVCLUST = np.array(R["x"]), np.array(R["wide"]), R["bootstrap"]


def blobs(centers, size=20):
    points = np.repeat(np.array(centers, dtype=float), size, axis=0)
    return points + np.random.default_rng(0).normal(size=points.shape)


@pytest.mark.parametrize("case", R["gaps"])
def test_gap_is_rs_within_monte_carlo_error(case):
    table = fh.gap_statistic(X, max_k=6, replicates=300, power=case["power"], reference=case["reference"]).table
    np.testing.assert_allclose(table["log_w"], case["log_w"], rtol=1e-13)
    assert (abs(table["gap"] - case["gap"]) < 4 * table["se"] * np.sqrt(1 / 300 + 1 / 2000)).all()
    np.testing.assert_allclose(table["se"], case["se"], rtol=0.2)


def test_gap_rules_are_rs():
    for case in R["rules"]:
        result = fh.GapStatistic(fh.Report(gap=np.array(case["gap"]), se=np.array(case["se"])))
        assert {rule: result.choose(rule) for rule in case["k"]} == case["k"]


def test_gap_needs_no_rotation_back_for_a_euclidean_tree():
    def by_function(x, k):
        return fh.hclust(x, "ward.D2").cut(k=k)

    ours, theirs = (fh.gap_statistic(WIDE, method, replicates=5).table["gap"] for method in ("ward.D2", by_function))
    np.testing.assert_allclose(ours, theirs)


def test_gap_stops_at_the_number_of_distinct_points():
    result = fh.gap_statistic(np.repeat([[0.1, 0], [5, 0.3], [0, 40]], 7, axis=0), max_k=5, replicates=10)
    assert np.isinf(result.table["gap"]).tolist() == [False, False, True, True, True]
    assert result.choose("globalSEmax") == 3


@pytest.mark.parametrize("case", R["strengths"])
def test_prediction_strength_is_rs_within_monte_carlo_error(case):
    table = fh.prediction_strength(X, case["method"], max_k=4, replicates=200).table
    assert (abs(table["strength"] - case["strength"]) <= 4 * table["se"] * np.sqrt(1.2)).all()


@pytest.mark.parametrize(
    "method", ["complete", KMeans(n_init=3), KMedoids(2, method="pam"), GaussianMixture(covariance_type="spherical")]
)
def test_any_clusterer_finds_three_blobs(method):
    assert fh.choose_k(blobs([[0, 0], [12, 0], [0, 12]]), method, max_k=4, replicates=6).k == 3
    assert getattr(method, "random_state", None) is None


def test_a_seed_also_fixes_an_estimator():
    first, again, other = (
        fh.prediction_strength(X, KMeans(init="random", n_init=1), max_k=4, replicates=3, seed=seed).splits
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_clusters_of_shape_are_found_under_correlation():
    x = blobs(np.random.default_rng(1).normal(0, 2, (3, 30)), 12)
    assert fh.choose_k(x, "average", "pearson", max_k=5, replicates=10).k == 3


@pytest.mark.parametrize("method", ["ward.D2", "average"])
@pytest.mark.parametrize("shape", [(100, 1), (100, 2), (80, 10), (30, 300)])
@pytest.mark.parametrize("law", ["normal", "uniform", "exponential"])
def test_structureless_data_has_one_cluster(law, shape, method):
    x = getattr(np.random.default_rng(0), law)(size=shape) * np.linspace(1, 3, shape[1])
    result = fh.choose_k(x, method, max_k=6, replicates=15)
    assert result.k == 1
    assert "One cluster" in repr(result)


def wide_cloud(kind):
    random = np.random.default_rng(0)
    noise, loadings = random.normal(size=(36, 400)), random.normal(size=(4, 400))
    return {
        "factors": noise + random.normal(size=(36, 4)) @ loadings,
        "gradient": noise + 3 * random.random((36, 1)) * loadings[0],
        "skewed": np.exp(noise),
        "binary": noise > 1.3,
        "outliers": noise / np.sqrt(random.chisquare(4, (36, 1))),
        "repeat": np.r_[noise, noise[:1] + 0.1 * loadings[:1]],
    }[kind]


@pytest.mark.parametrize("kind", ["factors", "gradient", "skewed", "binary", "outliers", "repeat"])
def test_one_wide_cloud_of_any_shape_has_one_cluster(kind):
    assert fh.choose_k(wide_cloud(kind), replicates=20).k == 1


def test_a_gradient_that_the_gap_splits_is_named():
    assert fh.choose_k(wide_cloud("gradient"), replicates=20).answer == "One cluster, or a gradient"


def test_groups_among_many_features_are_found_where_the_gap_misses_them():
    random = np.random.default_rng(0)
    x = random.normal(size=(40, 600)) + 0.3 * random.normal(size=(4, 600))[np.arange(40) % 4]
    result = fh.choose_k(x, replicates=20)
    assert result.answer == "4 clusters, weakly separated"


def test_choose_k_sees_past_a_gap_that_first_falls():
    result = fh.choose_k(blobs([[0, 0], [40, 0], [0, 40], [40, 40], [20, 20]]), max_k=7, replicates=15)
    assert (result.gap.k, result.k) == (1, 5)
    assert pd.DataFrame(result.table)["k"].tolist() == list(range(1, 8))


def test_constant_features_drop_out_when_scaling():
    padded = np.c_[X, np.ones(len(X))]
    ours, plain = (fh.choose_k(x, scale=True, max_k=3, replicates=3).table for x in (padded, X))
    np.testing.assert_allclose(list(ours.values()), list(plain.values()))


@pytest.mark.parametrize("function", [fh.gap_statistic, fh.prediction_strength, fh.choose_k])
@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (X, {"max_k": 25}, "max_k is 25, but with 24 observations"),
        (X, {"max_k": 1}, "max_k must be"),
        (X, {"replicates": 0}, "replicates must be"),
        (X, {"seed": -1}, "seed must be"),
        (X, {"method": KMeans}, "method must be"),
        (X, {"method": lambda x, k: [1]}, "a cluster for each"),
        (X[:2], {}, "too few"),
        (fh.dist(X), {}, "needs the table"),
        (fh.dist(X).square(), {}, "looks like a distance matrix"),
    ],
)
def test_bad_arguments_are_named(function, data, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        function(data, **options)


def test_only_prediction_strength_takes_missing_values():
    x = blobs([[0, 0, 0], [12, 12, 12]])
    x[3, 1] = np.nan
    assert fh.prediction_strength(x, max_k=3, replicates=5).k == 2
    with pytest.raises(ValueError, match="missing in 1 row: 3"):
        fh.gap_statistic(x)


def test_curve_fit_is_pvclusts():
    fit = fit_scales(np.array(PVCLUST["counts"]), np.full(10, 4000), np.array(PVCLUST["scales"]))
    for name, values in fit.items():
        np.testing.assert_allclose(
            values, PVCLUST["edges"][{"fit_p": "pchi"}.get(name, name.replace("_", "."))], atol=1e-9
        )
    extreme = fit_scales(np.array(PVCLUST["extremes"]), np.full(4, 1000), np.array([0.5, 0.8, 1.1, 1.4]))
    np.testing.assert_allclose(extreme["au"], PVCLUST["extreme_au"])


def test_bootstrap_is_pvclusts_within_monte_carlo_error():
    result = fh.bootstrap(WIDE, replicates=4000)
    assert result.tree.merge.tolist() == PVCLUST["merge"]
    np.testing.assert_allclose(result.scales, PVCLUST["scales"])
    for name in ("au", "bp"):
        error = np.hypot(result.table[f"se_{name}"], PVCLUST["edges"][f"se.{name}"])
        assert (abs(result.table[name] - PVCLUST["edges"][name]) <= 4 * error).all()


@pytest.mark.parametrize("missing", [0, 0.1])
@pytest.mark.parametrize(
    ("method", "metric"),
    [
        ("average", "pearson"),
        ("complete", "cosine"),
        ("ward.D2", "euclidean"),
        ("centroid", "euclidean"),
        ("mcquitty", "manhattan"),
        ("ward.D", "sqeuclidean"),
        ("average", "seuclidean"),
        ("centroid", "seuclidean"),
        ("average", "canberra"),
    ],
)
def test_replicates_side_by_side_are_the_trees_of_the_resampled_tables(method, metric, missing):
    random = np.random.default_rng(0)
    x = random.normal(size=(14, 203)) + np.repeat(random.normal(0, 0.4, (2, 203)), 7, axis=0) + 100
    x[random.random(x.shape) < missing] = np.nan
    tree = fh.hclust(x, method, metric)
    job, _ = support._plan(fh._input.as_table(x), tree, method, metric, 2)
    assert isinstance(job, support._SideBySide) == (metric != "seuclidean" or not missing)
    expected = support._OneByOne(x, tree, method, metric, 1)((37, 150), np.random.default_rng(1))
    np.testing.assert_array_equal(job((37, 150), np.random.default_rng(1)), expected)


@pytest.mark.parametrize("decimals", [0, 9])
@pytest.mark.parametrize("method", ["average", "ward.D2", "centroid"])
def test_spearman_replicates_are_the_trees_of_the_resampled_tables(method, decimals):
    x = np.random.default_rng(0).normal(size=(9, 203)).round(decimals)
    tree = fh.hclust(x, method, "spearman")
    job, _ = support._plan(fh._input.as_table(x), tree, method, "spearman", 1)
    assert (job.sorted_rows is None) == (method == "centroid")
    expected = support._OneByOne(x, tree, method, "spearman", 1)((37, 150), np.random.default_rng(1))
    np.testing.assert_array_equal(job((37, 150), np.random.default_rng(1)), expected)


@pytest.mark.parametrize("metric", ["pearson", "spearman"])
def test_a_replicate_with_a_constant_row_is_left_out(metric):
    x = WIDE[:, :20].copy()
    x[0, 3:] = 0.1
    result = fh.bootstrap(x, metric=metric, replicates=150, scales=[0.5, 1, 1.5])
    chance = (17 / 20) ** np.array([10, 20, 30])
    assert (abs(150 - result.replicates - 150 * chance) < 4 * np.sqrt(150 * chance)).all()
    assert result.bp[-1] == 1
    x[:5] = np.eye(5, 20)
    with pytest.raises(ValueError, match="constant or missing in nearly all"):
        fh.bootstrap(x, metric=metric, replicates=20, scales=[0.5, 1, 1.5])


def test_a_constant_feature_does_no_harm():
    x = np.c_[blobs(np.random.default_rng(1).normal(0, 2, (2, 40)), 3), np.ones(6)]
    for scale in (False, True):
        result = fh.bootstrap(pd.DataFrame(x, index=list("abcdef")), scale=scale, replicates=50)
        assert result.replicates.tolist() == [50] * 10
        assert sorted(result.clusters().groupby(list("xxxyyy")).agg(set), key=min) == [{1}, {2}]


def test_too_few_features_cannot_be_resampled():
    with pytest.raises(ValueError, match="2 features at these scales"):
        fh.bootstrap(X[:, :2], metric="euclidean")


@pytest.mark.parametrize("unit", [1, 1e-200, 1e200])
@pytest.mark.parametrize("shape", [(700, 9), (9, 700), (9, 9)])
def test_principal_components_are_those_of_the_singular_value_decomposition(shape, unit, monkeypatch):
    monkeypatch.setattr(components, "_PRODUCTS_PER_STEP", 1)
    x = np.random.default_rng(0).normal(size=shape) * np.geomspace(1, 1e-3, shape[1])
    x[:, 1] = 0
    x -= x.mean(axis=0)
    scores, axes = components.principal_components(x * unit)
    left, spreads, _ = np.linalg.svd(x, full_matrices=False)
    np.testing.assert_allclose(abs(scores / unit), abs(left * spreads), atol=1e-9)
    np.testing.assert_allclose(scores / unit @ axes, x, atol=1e-12)


@pytest.mark.parametrize("shape", [(80, 6), (30, 60)])
def test_narrow_principal_components_stay_apart_beside_a_feature_in_far_smaller_units(shape):
    x = np.random.default_rng(0).normal(size=shape)
    x[:, 3] *= 1e10
    x -= x.mean(axis=0)
    scores, axes = components.principal_components(x)
    left, spreads, _ = np.linalg.svd(x, full_matrices=False)
    np.testing.assert_allclose(abs(scores), abs(left * spreads), atol=1e-2)
    np.testing.assert_allclose(scores @ axes, x, atol=1e-3)


@pytest.mark.parametrize("missing", [0, 0.1, 0.7])
@pytest.mark.parametrize("metric", ["canberra", "maximum", "binary", "braycurtis", "hamming", "minkowski"])
@pytest.mark.parametrize("method", ["average", "centroid"])
def test_replicates_of_sparse_tables_are_the_trees_of_the_resampled_tables(method, metric, missing):
    random = np.random.default_rng(0)
    x = random.normal(1, 1, (9, 103)) * (random.random((9, 103)) < 0.7)
    x[random.random(x.shape) < missing] = np.nan
    tree = fh.hclust(x, method, metric)
    job, _ = support._plan(fh._input.as_table(x), tree, method, metric, 2)
    assert isinstance(job, support._SideBySide)
    expected = support._OneByOne(x, tree, method, metric, 1)((37, 80), np.random.default_rng(1))
    assert expected[-1] > 0
    np.testing.assert_array_equal(job((37, 80), np.random.default_rng(1)), expected)


def test_an_abbreviation_means_the_same_everywhere():
    x = np.random.default_rng(0).normal(size=(40, 12))
    short, full = (fh.bootstrap(x, *names, replicates=5) for names in (("ave", "man"), ("average", "manhattan")))
    assert np.array_equal(short.counts, full.counts)
    short, full = (fh.prediction_strength(x, method, replicates=5) for method in ("sin", "single"))
    assert np.array_equal(short.table["strength"], full.table["strength"])
    assert np.array_equal(fh.diana(x, "max").Z, fh.diana(x, "chebyshev").Z)
