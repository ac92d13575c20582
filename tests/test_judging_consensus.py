"""Consensus clustering and the significance of splits."""

import pickle

import numpy as np
import pandas as pd
import pytest
from kmedoids import KMedoids
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import fasthclust as fh
from fasthclust._validation.cloud import Cloud


def groups(sizes, features=30, spread=1.5, seed=0):
    random, codes = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    return random.normal(size=(len(codes), features)) + random.normal(0, spread, (len(sizes), features))[codes], codes


def one_cloud(seed, count, features):
    random = np.random.default_rng(seed)
    return random.normal(size=(count, features)) + random.normal(size=(count, 2)) @ random.normal(size=(2, features))


def drawn_members(result):
    return [np.flatnonzero(column >= 0) for column in result._codes[0].T]


@pytest.mark.parametrize(
    ("method", "metric"),
    [("average", "pearson"), ("ward.D2", None), ("centroid", None), ("complete", "manhattan"), ("single", "binary")],
)
def test_the_matrices_are_those_of_a_plain_loop(method, metric):
    x = groups([9, 8, 6], spread=0.4)[0].round()  # with ties
    result = fh.consensus(x, method, metric, max_k=4, replicates=21, share=0.6)
    assert {len(members) for members in drawn_members(result)} == {13}
    areas = []
    for k in (2, 3, 4):
        together, drawn = np.zeros((2, 23, 23))
        for members in drawn_members(result):
            cut = fh.hclust(x[members], method, metric).cut(k=k)
            together[np.ix_(members, members)] += cut[:, None] == cut
            drawn[np.ix_(members, members)] += 1
        np.testing.assert_array_equal(result.matrix(k), together / np.maximum(drawn, 1))
        pairs = squareform(result.matrix(k), checks=False)
        assert result.pac(k) == pytest.approx(np.mean((pairs > 0.1) & (pairs <= 0.9)))
        np.testing.assert_allclose(result.cdf(k)["share"], [np.mean(pairs <= step / 100) for step in range(101)])
        np.testing.assert_array_equal(result.clusters(k), fh.hclust(1 - pairs, "average").cut(k=k))
        steps = np.append(np.sort(pairs), 1)
        areas.append(np.diff(steps) @ np.arange(1, len(steps)) / len(pairs))
    np.testing.assert_allclose(result.table["area"], areas)
    np.testing.assert_allclose(result.table["delta_area"], [areas[0], *np.diff(areas) / areas[:-1]])


def test_distances_and_mixed_columns_give_a_consensus_too():
    x, codes = groups([8, 7], 3)
    table = pd.DataFrame(x).assign(site=np.array(["north", "south"])[codes])
    expected = fh.consensus(table, "average", "gower", max_k=3).matrix(3)
    distances = fh.dist(table, "gower")
    pd.testing.assert_frame_equal(fh.consensus(distances, "average", max_k=3).matrix(3), expected)
    pd.testing.assert_frame_equal(
        fh.consensus(distances.square(), "average", "precomputed", max_k=3).matrix(3), expected
    )
    with pytest.raises(TypeError, match="needs the table"):
        fh.consensus(distances, KMeans())


def test_more_subsamples_than_sixteen_bits_count():
    codes = np.zeros((2, 70_000), dtype=np.int16)
    codes[1, :10_000], codes[0, -20_000:] = 1, -1
    assert fh._core.consensus_pairs(codes, 1).tolist() == [0.8]


@pytest.mark.parametrize(
    ("method", "metric"),
    [(KMeans(n_init=3), None), (KMedoids(2, method="pam"), "pearson"), (lambda x, k: fh.diana(x).cut(k=k), None)],
)
def test_any_clusterer_gives_a_consensus(method, metric):
    x, codes = groups([10, 8, 7])
    result = fh.consensus(x, method, metric, max_k=3, replicates=10)
    assert adjusted_rand_score(result.clusters(3), codes) == 1


@pytest.mark.parametrize(("metric", "missing"), [(None, 0), ("pearson", 0), ("spearman", 0.05), (None, 0.05)])
def test_the_test_against_one_cloud_finds_real_groups(metric, missing):
    x, codes = groups([14, 12, 10])
    x[np.random.default_rng(0).random(x.shape) < missing] = np.nan
    table = pd.DataFrame(x).rename(index="s{}".format).T
    result = pickle.loads(pickle.dumps(fh.consensus(table, "average", metric, of="columns", max_k=5, replicates=30)))
    table[:] = 0
    assert (result.k, adjusted_rand_score(result.clusters(), codes)) == (3, 1)
    assert result.clusters().index.equals(table.columns)
    assert result.matrix(2).columns.equals(table.columns)


def test_of_nested_clusters_that_are_all_stable_the_finest_count():
    centres = np.array([[0, 0], [12, 0], [0, 40], [12, 40]]) @ np.eye(2, 20)
    x = np.repeat(centres, 10, axis=0) + np.random.default_rng(0).normal(size=(40, 20))
    result = fh.consensus(x, max_k=6, replicates=30)
    assert (result.pac(2), result.k) == (0, 4)


@pytest.mark.parametrize("metric", [None, "pearson"])
def test_stable_clusters_of_one_cloud_are_not_believed(metric):
    options = {"max_k": 4, "replicates": 20, "references": 19}
    results = [fh.consensus(one_cloud(seed, 30, 40), "average", metric, **options) for seed in range(20)]
    assert min(result.pac(2) for result in results) < 0.2
    assert sum(result.k > 1 for result in results) <= 3


def test_bad_arguments_of_consensus_are_named():
    x = groups([6, 6])[0]
    with pytest.raises(ValueError, match="share must be"):
        fh.consensus(x, share=1)
    with pytest.raises(ValueError, match="up to max_k=3"):
        fh.consensus(x, max_k=3).matrix(4)
    with pytest.raises(ValueError, match="needs a table of continuous"):
        fh.consensus(x > 0, "average", "binary").clusters()


@pytest.mark.parametrize("shape", [(40, 5), (9, 60)])
def test_a_cloud_has_the_mean_and_the_covariance_of_the_data(shape):
    x = one_cloud(0, *shape) + 5
    drawn = Cloud.like(x, in_features=True).draw(np.random.default_rng(0))
    np.testing.assert_allclose(drawn.mean(axis=0), x.mean(axis=0))
    np.testing.assert_allclose(np.cov(drawn.T), np.cov(x.T), atol=1e-10)
    assert not np.allclose(drawn, x)


@pytest.mark.parametrize(("shape", "metric"), [((25, 2), None), ((20, 100), None), ((20, 30), "pearson")])
def test_p_values_of_one_cloud_are_uniform(shape, metric):
    options = {"metric": metric, "alpha": 0.2, "replicates": 20, "min_size": shape[0]}
    p = np.array([fh.significance(one_cloud(seed, *shape), seed=100 + seed, **options).p[-1] for seed in range(50)])
    assert 0.38 < p.mean() < 0.65
    assert np.mean(p <= 0.1) <= 0.2


@pytest.mark.parametrize(("method", "metric"), [("ward.D2", None), ("ward.D", "pearson")])
def test_significant_splits_leave_the_true_groups(method, metric):
    x, codes = groups([20, 14, 12, 4], 100, 1)
    result = fh.significance(pd.DataFrame(x).rename(index="s{}".format), method, metric)
    assert (result.k, adjusted_rand_score(result.clusters(), codes), result.clusters().index[0]) == (4, 1, "s0")
    table = pd.DataFrame(result.table)
    assert sorted(table["size"][~table["significant"]]) == [12, 14, 20]
    np.testing.assert_allclose(table["level"], 0.05 * (table["size"] - 1) / 49)
    assert np.flatnonzero(~np.isnan(result.p)).tolist() == sorted(table["merge"])


def test_the_cluster_index_is_the_share_of_the_squares_within_the_two_sides():
    x, codes = groups([12, 9])
    within = sum(x[codes == code].var(axis=0).sum() * (codes == code).sum() for code in (0, 1))
    for unit in (1, 1e200):
        assert fh.significance(x * unit).table["index"][0] == pytest.approx(within / (x.var(axis=0).sum() * 21))


def test_identical_observations_are_not_split():
    assert fh.significance(np.repeat([[0.1, 0.2], [5, 7]], 15, axis=0)).clusters().tolist() == [1] * 15 + [2] * 15


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 1}, "alpha must be"),
        ({"min_size": 13}, "no branch reaches"),
        ({"method": KMeans()}, "tests a tree"),
        ({"metric": "hamming"}, "has no meaning"),
    ],
)
def test_bad_arguments_of_significance_are_named(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        fh.significance(groups([6, 6])[0], **options)
