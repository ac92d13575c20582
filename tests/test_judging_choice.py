"""choose_k."""

import numpy as np
import pandas as pd
import pytest
from kmedoids import KMedoids
from scipy import stats
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture
from test_judging_resampling import X, blobs

import fasthclust as fh
from fasthclust._validation.splits import separation_indices


@pytest.mark.parametrize(
    "method", ["complete", KMeans(n_init=3), KMedoids(2, method="pam"), GaussianMixture(covariance_type="spherical")]
)
def test_any_clusterer_finds_three_blobs(method):
    assert fh.choose_k(blobs([[0, 0], [12, 0], [0, 12]]), method, max_k=4, replicates=6).k == 3
    assert getattr(method, "random_state", None) is None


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


@pytest.mark.parametrize("kind", ["factors", "skewed", "binary", "outliers", "repeat"])
def test_one_wide_cloud_of_any_shape_has_one_cluster(kind):
    assert fh.choose_k(wide_cloud(kind), replicates=20).k == 1


def test_a_gradient_that_the_gap_splits_is_undecided():
    result = fh.choose_k(wide_cloud("gradient"), replicates=20)
    assert (result.k, result.candidates[0]) == (None, 1)
    assert result.answer.startswith("Undecided: 1")


def test_faint_groups_among_many_features_are_found():
    random = np.random.default_rng(0)
    x = random.normal(size=(40, 600)) + 0.4 * random.normal(size=(4, 600))[np.arange(40) % 4]
    result = fh.choose_k(x, replicates=20)
    assert result.answer == "4 clusters"


def test_choose_k_sees_past_a_gap_that_first_falls():
    result = fh.choose_k(blobs([[0, 0], [40, 0], [0, 40], [40, 40], [20, 20]]), max_k=7, replicates=15)
    assert (result.gap.k, result.k) == (1, 5)
    assert pd.DataFrame(result.table)["k"].tolist() == list(range(1, 8))


def test_constant_features_drop_out_when_scaling():
    padded = np.c_[X, np.ones(len(X))]
    ours, plain = (fh.choose_k(x, scale=True, max_k=3, replicates=3).table for x in (padded, X))
    np.testing.assert_allclose(list(ours.values()), list(plain.values()))


def test_the_search_goes_on_past_ten_clusters_unless_it_is_limited():
    x = blobs(20 * np.indices((3, 4)).reshape(2, -1).T)
    assert fh.choose_k(x, replicates=10).answer == "12 clusters"
    assert len(fh.choose_k(x, max_k=5, replicates=10).table["k"]) == 5
    assert fh.choose_k(blobs(30 * np.indices((7, 7)).reshape(2, -1).T, 10), replicates=5).k == 49


@pytest.mark.parametrize("seed", range(3))
def test_a_small_group_among_many_features_is_found(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(40, 2000)) + random.normal(size=(2, 2000))[np.repeat([0, 1], [36, 4])] / 2**0.5
    assert fh.choose_k(x, replicates=10, seed=seed).candidates == (2,)


def test_an_outlier_is_no_cluster():
    assert fh.choose_k(np.r_[blobs([[0, 0]], 40), [[30, 30]]], replicates=10).k == 1


@pytest.mark.parametrize("unit", [2.0**-300, 2.0**300])
def test_the_units_do_not_matter(unit):
    assert fh.choose_k(unit * blobs([[0, 0], [12, 0], [0, 12]]), replicates=10).k == 3


def test_separation_is_the_gap_between_prediction_intervals_of_held_out_projections():
    x, codes = blobs([[0, 0, 0], [7, 0, 0]], 9)[3:], np.repeat([0, 1], [6, 9])
    scores = np.empty(len(x))
    for i, point in enumerate(x):
        first, second = (np.delete(x, i, 0)[np.delete(codes, i) == code].mean(axis=0) for code in (0, 1))
        scores[i] = (point - (first + second) / 2) @ (second - first)
    (low, top), (bottom, high) = (
        stats.t.interval(0.95, len(own) - 1, own.mean(), own.std(ddof=1) * np.sqrt(1 + 1 / len(own)))
        for own in (scores[:6], scores[6:])
    )
    assert separation_indices(x, codes)[0, 1] == pytest.approx((bottom - top) / (high - low))


def test_a_gap_that_only_drifts_upwards_names_no_candidate():
    random = np.random.default_rng(0)
    noise = random.normal(size=(68, 200))[8:]
    result = fh.choose_k(noise + random.exponential(size=(60, 4)) @ random.normal(size=(4, 200)), replicates=10)
    assert result.votes["gap"] > 5
    assert result.candidates == (1, 2)


def test_an_undecided_search_follows_a_rising_silhouette():
    random = np.random.default_rng(1)
    x = random.normal(size=(60, 200)) + 0.6 * random.normal(size=(20, 200))[np.arange(60) % 20]
    assert fh.choose_k(x, replicates=10).candidates == (1, 20)
