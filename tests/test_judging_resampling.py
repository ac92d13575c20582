"""The gap statistic, prediction strength and the bootstrap, and the arguments that they share with others."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans

import fasthclust as fh
from fasthclust._validation import support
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


def test_a_seed_also_fixes_an_estimator():
    first, again, other = (
        fh.prediction_strength(X, KMeans(init="random", n_init=1), max_k=4, replicates=3, seed=seed).splits
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("function", [fh.gap_statistic, fh.prediction_strength, fh.choose_k, fh.consensus])
@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (X, {"max_k": 25}, "max_k is 25, but with 24 observations"),
        (X, {"max_k": 1}, "max_k must be"),
        (X, {"replicates": 0}, "replicates must be"),
        (X, {"replicates": True}, "replicates must be"),
        (X, {"n_jobs": 1.5}, "n_jobs must be"),
        (X, {"seed": -1}, "seed must be"),
        (X, {"method": KMeans}, "method must be"),
        (X, {"method": lambda x, k: [1]}, "a cluster for each"),
        (X[:2], {}, "too few"),
        (fh.dist(X), {"method": KMeans()}, "needs the table"),
        (fh.dist(X).square(), {}, "looks like a distance matrix"),
    ],
)
def test_bad_arguments_are_named(function, data, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        function(data, **options)


@pytest.mark.parametrize("function", [fh.gap_statistic, fh.prediction_strength, fh.choose_k, fh.significance])
def test_what_simulates_or_splits_a_table_refuses_distances(function):
    with pytest.raises(TypeError, match="needs the table"):
        function(fh.dist(X))


def test_an_argument_that_would_have_no_effect_is_refused():
    with pytest.raises(ValueError, match="power=2 squares Euclidean"):
        fh.gap_statistic(X, "average", "manhattan", power=2)
    with pytest.raises(ValueError, match="would have no effect"):
        fh.prediction_strength(X, KMeans(), "pearson", classify="centroid")
    with pytest.raises(ValueError, match="would have no effect"):
        fh.consensus(X, KMeans(), "pearson")


def test_branches_of_noise_that_hardly_recur_are_no_clusters():
    result = fh.bootstrap(np.random.default_rng(0).normal(size=(100, 10)), replicates=200)
    assert (result.clusters() > 0).mean() < 0.1
    assert (result.clusters(min_bp=0) > 0).mean() > 0.5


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
    assert (job.levels is None) == (method == "centroid")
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
