"""Silhouettes, DIANA and MDS."""

import _thread
import json
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_samples

import fasthclust as fh
from fasthclust._validation.background import in_background

R = json.loads((Path(__file__).parent / "reference" / "judging.json").read_text())
X = np.array(R["x"])
FRAME = pd.DataFrame(X, index=[f"s{i}" for i in range(len(X))])


def test_silhouettes_of_many_cuts_are_rs():
    result = fh.silhouette(FRAME, fh.hclust(FRAME, "average").cut(k=range(1, 7)))
    assert result.widths[1].isna().all()
    for k, expected in enumerate(R["silhouettes"], 2):
        np.testing.assert_allclose(result.widths[k], expected["width"], atol=1e-13)
        assert result.neighbors[k].tolist() == expected["neighbor"]
        assert result.mean[k] == pytest.approx(np.mean(expected["width"]))


@pytest.mark.parametrize(("n", "features", "k"), [(3, 2, 2), (65, 3, 4), (513, 2, 9), (300, 900, 5), (4000, 2, 3000)])
def test_silhouette_is_scikit_learns_from_any_input_on_any_threads(n, features, k):
    random = np.random.default_rng(n)
    x, clusters = random.normal(size=(n, features)), random.permutation(n) % k
    d = pdist(x)
    expected = silhouette_samples(squareform(d), clusters, metric="precomputed")
    alone = fh.silhouette(x, clusters, threads=1).widths
    np.testing.assert_allclose(alone, expected, atol=1e-12)
    np.testing.assert_array_equal(fh.silhouette(x, clusters, threads=3).widths, alone)
    np.testing.assert_allclose(fh.silhouette(d, clusters).widths, expected, atol=1e-12)


def test_clusterings_that_do_not_nest_share_a_pass():
    clusterings = np.random.default_rng(0).integers(4, size=(len(X), 3))
    expected = [silhouette_samples(X, column, metric="cosine") for column in clusterings.T]
    np.testing.assert_allclose(fh.silhouette(X, clusterings, "cosine").widths.T, expected, atol=1e-12)


def test_clusters_are_joined_by_label():
    clusters = pd.Series(list("abc") * 8, FRAME.index, name="width")
    expected = silhouette_samples(X, clusters)
    for given in (clusters[::-1], clusters[::-1].to_dict()):
        np.testing.assert_allclose(fh.silhouette(FRAME.T, given, of="columns").widths, expected)
    with pytest.raises(ValueError, match="lacks 's0'"):
        fh.silhouette(FRAME, clusters[1:])


@pytest.mark.parametrize(("clusters", "unassigned"), [([1, 1, 2, 2, None], None), ([1, 1, 2, 2, 0], 0)])
def test_an_unassigned_observation_has_a_neighbour_and_no_say(clusters, unassigned):
    result = fh.silhouette([[0], [1], [8], [9], [7]], clusters, unassigned=unassigned)
    expected = silhouette_samples([[0], [1], [8], [9]], [1, 1, 2, 2])
    np.testing.assert_allclose(result.widths, [*expected, np.nan])
    assert (result.neighbors[-1], result.mean) == (2, pytest.approx(expected.mean()))


def test_singletons_and_identical_points_have_width_zero():
    assert not fh.silhouette(X, range(len(X))).widths.any()
    assert not fh.silhouette(np.ones((4, 2)), [1, 1, 2, 2]).widths.any()


def test_one_cluster_has_no_silhouette():
    with pytest.raises(ValueError, match="at least two"):
        fh.silhouette(X, [1] * len(X))


@pytest.mark.parametrize("call", [lambda d: fh.silhouette(d, [1, 1, 2]), fh.diana, fh.mds])
@pytest.mark.parametrize(("value", "cause"), [(np.nan, "NaN"), (np.inf, "infinite"), (-1, "negative")])
def test_an_unusable_distance_is_named(call, value, cause):
    with pytest.raises(ValueError, match=f"'a' and 'c' is {cause}"):
        call(fh.Distances([1, value, 2], labels=["a", "b", "c"]))


@pytest.mark.parametrize("factor", [2.0**600, 2.0**-600])
def test_extreme_magnitudes_only_scale_the_results(factor):
    clusters = np.arange(len(X)) % 3
    np.testing.assert_allclose(fh.silhouette(X * factor, clusters).widths, fh.silhouette(X, clusters).widths)
    np.testing.assert_allclose(fh.diana(X * factor).height / factor, fh.diana(X).height)
    np.testing.assert_allclose(fh.mds(X * factor).points / factor, fh.mds(X).points)


@pytest.mark.parametrize("case", R["diana"])
def test_diana_is_rs_ties_included(case):
    tree = fh.diana(case["points"], case["metric"])
    assert tree.merge.tolist() == case["merge"]
    assert (tree.order + 1).tolist() == case["order"]
    np.testing.assert_allclose(tree.height, case["height"], rtol=1e-13)
    assert tree.coefficient == pytest.approx(case["coefficient"])


def textbook_diana(square):
    """For each pair, the diameter of the last cluster that holds both."""
    diameters, pending = np.zeros_like(square), [list(range(len(square)))]
    while pending:
        party = pending.pop()
        diameters[np.ix_(party, party)] = square[np.ix_(party, party)].max()
        splinter = [party.pop(square[np.ix_(party, party)].sum(axis=1).argmax())]
        while len(party) > 1:
            stay = square[np.ix_(party, party)].sum(axis=1) / (len(party) - 1)
            gains = stay - square[np.ix_(party, splinter)].mean(axis=1)
            if gains.max() <= 0:
                break
            splinter.append(party.pop(gains.argmax()))
        pending += [sorted(part) for part in (party, splinter) if len(part) > 1]
    return squareform(diameters, checks=False)


@pytest.mark.parametrize("features", [2, 40])
def test_diana_is_the_textbooks_beside_far_outliers(features):
    x = np.random.default_rng(features).normal(size=(150, features))
    x[:3] *= np.array([[1e13], [1e9], [1e5]])
    np.testing.assert_allclose(fh.diana(x).cophenetic(), textbook_diana(squareform(pdist(x))))


def diana_order(square, party):
    """The leaf order, with each sum taken from left to right, as R takes it."""
    if len(party) == 1:
        return party

    def total(i, group):
        return np.cumsum(square[i, sorted(group)])[-1]

    splinter = [party.pop(np.argmax([total(i, party) for i in party]))]
    while len(party) > 1:
        gains = [total(i, party) / (len(party) - 1) - total(i, splinter) / len(splinter) for i in party]
        if max(gains) <= 0:
            break
        splinter.append(party.pop(np.argmax(gains)))
    return [leaf for part in sorted([party, sorted(splinter)]) for leaf in diana_order(square, part)]


@pytest.mark.parametrize("groups", [1, 3])
@pytest.mark.parametrize("distance", [0.1, 0.7, 2**0.5])
def test_diana_lets_rounding_decide_among_equal_distances_as_in_r(distance, groups):
    group = np.arange(45) % groups
    square = np.where(group[:, None] == group, distance, 3.3) * (1 - np.eye(45))
    assert fh.diana(squareform(square)).order.tolist() == diana_order(square, list(range(45)))


def test_diana_does_not_depend_on_threads_and_takes_many_duplicates():
    x = np.random.default_rng(0).normal(size=(3000, 3))
    x[:1500] = 0.1
    tree = fh.diana(x, threads=1)
    np.testing.assert_array_equal(fh.diana(x, threads=3).Z, tree.Z)
    assert np.count_nonzero(tree.height == 0) == 1499


def test_mds_is_rs_up_to_signs():
    result = fh.mds(fh.dist(FRAME, "manhattan"), 3)
    expected = np.array(R["mds"]["points"])
    np.testing.assert_allclose(result.points * np.sign(result.points.iloc[0] * expected[0]), expected, atol=1e-10)
    np.testing.assert_allclose(result.eigenvalues, R["mds"]["eigenvalues"], atol=1e-10)
    assert result.explained.sum() == pytest.approx(R["mds"]["fit"])
    assert result.points.index.equals(FRAME.index)


@pytest.mark.parametrize("read", [np.asarray, pdist])
def test_large_euclidean_mds_is_pca(read):
    x = np.random.default_rng(0).normal(size=(900, 4)) * [4, 3, 2, 1] + 1e3
    result, pca = fh.mds(read(x), 3), PCA(3, svd_solver="full")
    np.testing.assert_allclose(abs(result.points), abs(pca.fit_transform(x)), atol=1e-8)
    np.testing.assert_allclose(result.explained, pca.explained_variance_ratio_)


def test_mds_gives_only_the_axes_that_exist():
    assert fh.mds([[0], [1], [3], [7]], 3).points.shape == (4, 1)
    with pytest.raises(ValueError, match="at most 23 axes"):
        fh.mds(X, 24)
    with pytest.raises(ValueError, match="All the distances are 0"):
        fh.mds(np.ones((4, 2)))


@pytest.mark.parametrize(
    "call", [fh.mds, lambda x, **options: fh.batch_screen(x, x[:, 0] > 0, {"a": x[:, 1]}, **options)]
)
def test_a_map_too_large_for_memory_is_refused_before_any_distance(call, monkeypatch):
    def allow_only_the_distances(size):
        if size > 5 * 900**2:
            raise MemoryError

    shares = []
    monkeypatch.setattr(fh._core, "require_memory", allow_only_the_distances)
    with pytest.raises(MemoryError):
        call(np.random.default_rng(0).normal(size=(900, 4)), metric="pearson", progress=shares.append)
    assert shares == []


def test_mds_of_more_observations_than_one_step_takes_is_pca():
    x = np.random.default_rng(0).normal(size=(1100, 3)) * [3, 2, 1]
    np.testing.assert_allclose(fh.mds(pdist(x).astype(np.float32)).points, fh.mds(x).points, atol=1e-4)


def test_ctrl_c_is_heard_while_linear_algebra_runs():
    released, finished = threading.Event(), threading.Event()

    def long_call():
        _thread.interrupt_main()
        released.wait(30)
        finished.set()

    with pytest.raises(KeyboardInterrupt):
        in_background(long_call, 1e12)
    assert not finished.is_set()
    released.set()
