"""Each strategy, forced at a small size, against SciPy, R and the naive replay; and which one an input takes."""

import hashlib
import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from naive import METHODS, SHAPES, assert_every_merge_is_closest, assert_same_tree
from numpy.testing import assert_allclose, assert_array_equal
from routes import INDEXES, forced, traced
from scipy.cluster.hierarchy import cophenet
from scipy.cluster.hierarchy import linkage as scipy_linkage
from scipy.spatial.distance import pdist, squareform
from test_pipelines import linux_only, run, unsanitized

import fasthclust as fh

REDUCIBLE = ("complete", "average", "weighted", "ward")
UNTIED = "rounds before the chain"
RECORDED = json.loads((Path(__file__).parent / "reference" / "ties.json").read_text())
CORE_NAMES = {"mcquitty": "weighted", "ward.D2": "ward"}
TIED = {
    "counts": lambda rng, n, d: rng.poisson(rng.choice([1, 3, 10]), (n, d)).astype(float),
    "rounded": lambda rng, n, d: rng.normal(size=(n, d)).round(1),
    "thirds": lambda rng, n, d: rng.integers(5, size=(n, d)) / 3 + 1e-3,
}
EVERY_SHAPE = SHAPES | TIED


def samples(shape, index="k-d tree"):
    rng = np.random.default_rng(21)
    wide = [(110, 20)] if index != "k-d tree" else []
    for n, features in [(2, 1), (3, 2), (14, 2), (60, 1), (90, 3), (170, 2), (120, 6), *wide]:
        yield EVERY_SHAPE[shape](rng, n, features)


def indexed(method, r_ties):
    """The strategy that gives the peer's order over an index."""
    if method == "single":
        return "spanning tree"
    return "closest pairs" if r_ties else "nearest-neighbour chain" if method in REDUCIBLE else "heap of neighbours"


@pytest.mark.parametrize("shape", EVERY_SHAPE)
@pytest.mark.parametrize("index", INDEXES)
def test_an_index_gives_scipys_tree(shape, index):
    for x in samples(shape, index):
        for method in METHODS if index == "k-d tree" else ("single", *REDUCIBLE):
            assert_same_tree(forced(indexed(method, False), x, method, index=index), scipy_linkage(pdist(x), method))


@pytest.mark.parametrize("shape", EVERY_SHAPE)
@pytest.mark.parametrize("index", INDEXES)
def test_an_index_gives_the_tree_of_rs_own_algorithm(shape, index):
    for x in samples(shape, index):
        for method, metric in [*((method, "euclidean") for method in METHODS), ("ward.D", "sqeuclidean")]:
            expected = forced("small square", x, method, metric, r_ties=True)
            assert_same_tree(forced(indexed(method, True), x, method, metric, r_ties=True, index=index), expected)


@pytest.mark.parametrize("r_ties", [False, True])
@pytest.mark.parametrize("index", INDEXES)
@pytest.mark.parametrize("method", REDUCIBLE)
def test_rounds_leave_the_copies_in_the_peers_order(method, index, r_ties):
    rng = np.random.default_rng(36)
    for n, copies in [(2, 1), (3, 1), (9, 3), (200, 0), *[(300, 12), (300, 150)] * 8]:
        x = rng.normal(size=(n, 4))
        x[rng.integers(n, size=copies)] = x[rng.integers(n, size=copies)]
        expected = forced("small square", x, method, r_ties=True) if r_ties else scipy_linkage(x, method)
        assert_same_tree(forced(UNTIED, x, method, r_ties=r_ties, index=index), expected)


@pytest.mark.parametrize("r_ties", [False, True])
@pytest.mark.parametrize("method", REDUCIBLE)
def test_rounds_give_the_peers_tree_or_decline_at_a_tie(method, r_ties):
    rng = np.random.default_rng(37)
    reasons = []
    for _ in range(150):
        x = rng.integers(rng.choice([10, 40, 300]), size=(30, 2)) * rng.choice([1, 0.1])
        try:
            Z = forced(UNTIED, x, method, r_ties=r_ties, index="candidate lists")
        except ValueError as error:
            reasons.append(str(error))
        else:
            assert_same_tree(Z, forced("small square", x, method, r_ties=r_ties))
    assert 30 < len(reasons) < 120
    assert all("two distances tie" in reason for reason in reasons)


@pytest.mark.parametrize("metric", ["cosine", "correlation"])
def test_copies_and_their_multiples_may_still_be_apart_when_the_matrix_is_contracted(metric):
    rng = np.random.default_rng(38)
    for _ in range(5):
        x = rng.normal(size=(400, 20))
        x[:, 0] += np.where(np.arange(400) < 340, 10, -10)  # The chain comes to the last rows late.
        for rows in 360 + rng.permutation(40).reshape(-1, 4):
            x[rows] = x[rows[0]] * [[3], [1], [1], [1]]
        Z = forced("nearest-neighbour chain", x, "complete", metric, index="candidate lists")
        expected = scipy_linkage(x, "complete", metric)
        assert_allclose(cophenet(Z), cophenet(expected), rtol=1e-10, atol=1e-14)


def test_copies_in_the_sample_do_not_count_as_ties():
    x = like_real("embeddings")[:3200].copy()
    x[1600:] = x[1600:1610].repeat(160, axis=0)
    assert fh.explain(x, "ward").strategy == UNTIED


def test_rounded_tables_go_straight_to_the_chain_and_a_hidden_tie_leads_there_too():
    x = like_real("embeddings")[:3200].astype(float)
    assert fh.explain(x.round(1), "ward").declined[UNTIED] == "some distances tie"
    x[1:5] = 0
    x[1:5, 0] = 100, 101, 200, 201
    assert fh.explain(x, "ward").strategy == UNTIED
    Z, strategy = traced(x, "ward")
    assert strategy == "nearest-neighbour chain"
    assert_same_tree(Z, scipy_linkage(x, "ward"))


@pytest.mark.parametrize("method", METHODS)
def test_r_may_have_cached_a_neighbour_that_is_no_longer_the_lowest(method):
    rng = np.random.default_rng(22)
    for _ in range(300):
        x = rng.integers(4, size=(40, 3)) * rng.choice([1, 0.1, 1 / 3])
        expected = forced("small square", x, method, r_ties=True)
        assert_same_tree(forced(indexed(method, True), x, method, r_ties=True), expected)
        assert_array_equal(forced("row pool", x, method, r_ties=True), expected)


@cache
def recorded_table(name):
    rows, columns, levels, step, seed = RECORDED[name]["spec"]
    draws = [seed := int(seed) * 16807 % 2147483647 for _ in range(int(rows * columns))]
    return (np.array(draws) // 7 % int(levels) * step).reshape(int(rows), -1).astype(float)


@pytest.mark.parametrize("name", RECORDED)
@pytest.mark.parametrize("method", RECORDED["plane"]["trees"])
def test_thousands_of_tied_rows_give_rs_recorded_tree(name, method):
    x, answer = recorded_table(name), RECORDED[name]["trees"][method]
    trees = [fh.hclust(x, method).Z, forced("row pool", x, CORE_NAMES.get(method, method), r_ties=True)]
    if name == "plane":
        trees.append(forced(indexed(method, True), x, CORE_NAMES.get(method, method), r_ties=True))
    for Z in trees:
        text = " ".join(map(str, fh.Tree(Z).merge.ravel())) + "\n"
        assert hashlib.md5(text.encode()).hexdigest() == answer["md5"]
        assert_allclose(Z[::-150, 2], answer["heights"], rtol=1e-10)


@pytest.mark.parametrize("shape", EVERY_SHAPE)
@pytest.mark.parametrize("index", INDEXES)
def test_without_the_peers_order_every_merge_still_joins_a_closest_pair(shape, index):
    for x in samples(shape, index):
        for method in METHODS:
            strategy = "reciprocal rounds" if method in REDUCIBLE else indexed(method, True)
            Z = forced(strategy, x, method, index=index, most_rows_in_peer_order=0)
            assert_every_merge_is_closest(Z, pdist(x), method)


@pytest.mark.parametrize("method", ["centroid", "median"])
def test_with_many_features_copies_merge_in_scipys_order(method):
    rng = np.random.default_rng(23)
    for n in (5, 40, 400):
        x = SHAPES["duplicates"](rng, n, 30)
        assert_same_tree(forced("closest pairs", x, method), scipy_linkage(x, method))


def test_a_strategy_that_declines_says_why_and_the_next_takes_over():
    x = np.random.default_rng(24).integers(3, size=(3100, 40)).astype(float)
    with pytest.raises(ValueError, match="equally close"):
        forced("closest pairs", x, "centroid")
    Z, strategy = traced(x, "centroid")
    assert strategy == "row pool"
    assert_array_equal(Z, scipy_linkage(x, "centroid"))


@linux_only
@unsanitized
def test_lists_of_ties_that_would_not_fit_are_refused_with_their_size():
    message = run(
        """
        import resource, fasthclust as fh
        x = np.hstack([np.eye(400).repeat(12, axis=0), np.tile(np.eye(12), (400, 1))])  # Each row has 410 nearest.
        assert fh.explain(x, "ward").index == "candidate lists"
        mapped = int(open("/proc/self/statm").read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
        resource.setrlimit(resource.RLIMIT_AS, (mapped + (90 << 20),) * 2)
        try:
            fh.linkage(x, "ward", threads=1)
        except MemoryError as error:
            print(error)
        """
    )
    assert "needs up to 0.11 GiB" in message


def test_many_copies_of_one_point_leave_the_heap_for_closest_pairs():
    rng = np.random.default_rng(33)
    x = rng.normal(size=(3000, 2)) * (rng.random((3000, 1)) < 0.5)
    Z, strategy = traced(x, "centroid")
    assert strategy == "closest pairs"
    assert_same_tree(Z, scipy_linkage(x, "centroid"))


@pytest.mark.parametrize("r_ties", [False, True])
@pytest.mark.parametrize("method", METHODS)
def test_counts_in_which_most_rows_repeat_keep_the_peers_tree(method, r_ties):
    x = np.random.default_rng(39).poisson([1, 4], (2500, 2)).astype(float)
    Z, strategy = traced(x, method, r_ties=r_ties)
    assert_same_tree(Z, forced("row pool", x, method, r_ties=True) if r_ties else scipy_linkage(x, method))
    assert strategy != "row pool" or (method in ("centroid", "median") and not r_ties)


@pytest.mark.parametrize("r_ties", [False, True])
@pytest.mark.parametrize("share", [0.2, 0.6])
def test_a_dense_clump_that_merges_early_stays_on_the_index(share, r_ties):
    rng = np.random.default_rng(34)
    x = rng.normal(size=(6000, 2)) * np.where(rng.random((6000, 1)) < share, 1e-4, 1)
    Z, strategy = traced(x, "average", r_ties=r_ties)
    assert strategy == indexed("average", r_ties)
    assert_same_tree(Z, forced("row pool", x, "average", r_ties=r_ties))


def test_a_huge_cluster_that_keeps_growing_leaves_the_index():
    rng = np.random.default_rng(40)
    x = rng.normal(size=(3500, 60)) * rng.lognormal(0, 0.5, (3500, 1))
    with pytest.raises(ValueError, match="grew very large"):
        forced("nearest-neighbour chain", x, "average")


@pytest.mark.parametrize("method", ["centroid", "median"])
@pytest.mark.parametrize("r_ties", [False, True])
def test_a_hub_that_takes_one_point_after_another_keeps_its_list(method, r_ties):
    x = np.random.default_rng(35).normal(size=(2500, 60))
    Z = forced("closest pairs", x, method, r_ties=r_ties, index="candidate lists")
    assert Z[-100, 3] > 2000
    assert_same_tree(Z, forced("row pool", x, method, r_ties=r_ties))


@pytest.mark.parametrize("strategy", ["small square", "row pool"])
@pytest.mark.parametrize("shape", ["blobs", *TIED])
def test_rows_give_scipys_bits(strategy, shape):
    for x in samples(shape):
        for method in METHODS:
            assert_array_equal(forced(strategy, x, method), scipy_linkage(pdist(x), method))


@pytest.mark.parametrize("offset", [0, -3])
@pytest.mark.parametrize("decimals", [2, 3, 12])
def test_two_passes_give_either_peers_single_linkage(decimals, offset):
    rng = np.random.default_rng(25)
    for _ in range(8):
        x = SHAPES["blobs"](rng, 500, 3)
        x[:20] = x[20:40]
        d = pdist(rng.permutation(x), "cityblock").round(decimals) + offset
        assert_array_equal(forced("two passes", d, "single", None), forced("row pool", d, "single", None))
        ours, theirs = (forced(name, d, "single", None, r_ties=True) for name in ("two passes", "small square"))
        assert_array_equal(ours, theirs)


@cache
def like_real(kind):
    """Tables with the duplicates and equal distances that real ones have."""
    rng = np.random.default_rng(26)
    if kind == "places":
        x = (30 * rng.normal(size=(60, 2))[rng.integers(60, size=8000)] + rng.laplace(size=(8000, 2))).round(2)
    else:
        x = (rng.normal(size=(9100, 8)) @ rng.normal(size=(8, 40)) + rng.normal(size=(9100, 40))).astype(np.float32)
    x[rng.integers(len(x), size=30)] = x[rng.integers(5, size=30)]
    return x


@pytest.mark.parametrize("r_ties", [False, True])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("kind", "index"), [("places", "k-d tree"), ("embeddings", "candidate lists")])
def test_realistic_tables_stay_on_an_index(kind, index, method, r_ties):
    x = like_real(kind)
    wide_centroids = kind == "embeddings" and method in ("centroid", "median")
    expected = UNTIED if kind == "embeddings" and method in REDUCIBLE else indexed(method, r_ties or wide_centroids)
    name = {core: r for r, core in CORE_NAMES.items()}.get(method, method) if r_ties else method
    metric = "cosine" if kind == "embeddings" and method in ("average", "weighted") else "euclidean"
    plan = fh.explain(x, name, metric, function="hclust" if r_ties else "linkage")
    assert (plan.strategy, plan.index, plan.keeps_ties) == (expected, index, True)
    assert traced(x, method, metric, r_ties=r_ties, threads=2)[1] == expected


def test_explain_sees_the_line_at_which_ties_are_let_go():
    x = np.random.default_rng(27).random((65_537, 2))
    below, above = fh.explain(x[1:], "ward"), fh.explain(x, "ward")
    assert (below.strategy, below.keeps_ties, below.fallback) == ("nearest-neighbour chain", True, "row pool")
    assert (above.strategy, above.keeps_ties, above.fallback) == ("reciprocal rounds", False, None)
    assert "ties must fall" in below.declined["reciprocal rounds"]
    assert below.memory < 1e8 < 1e10 < below.fallback_memory
    assert "nearest-neighbour chain, with a k-d tree" in repr(below)


def test_explain_calls_no_metric_and_follows_the_function():
    x = np.random.default_rng(28).random((3000, 5))
    assert fh.explain(x, "average", lambda a, b: 1 / 0).memory > 8 * 3000 * 2999 / 2
    assert fh.explain(x[:50], "mcq").strategy == "small square"
    assert fh.explain(x, "average", "cityblock").strategy == "row pool"
    assert fh.explain(x, "average", "cityblock", h=0.1).strategy == "connected components"
    assert fh.explain(fh.pdist(x)).strategy == "two passes"
    with pytest.raises(ValueError, match="Euclidean"):
        fh.explain(x, "ward", "cosine")
    with pytest.raises(ValueError, match="hclust"):
        fh.explain(x, "ward", function="linkage", scale=True)


@pytest.mark.parametrize("method", METHODS)
def test_negatives_of_rounding_size_are_zeros_on_every_route(method):
    rng = np.random.default_rng(29)
    x = rng.normal(size=(2300, 6))
    d = pdist(x, "correlation")
    d[rng.integers(len(d), size=9)] = -(2.0**-52)
    Z, strategy = traced(d, method, None)
    assert strategy == ("two passes" if method == "single" else "row pool")
    assert_array_equal(Z, scipy_linkage(np.maximum(d, 0), method))


@pytest.mark.parametrize("share_filled", [0.01, 0.9, 0.999])
def test_huge_entries_do_not_turn_real_negatives_into_zeros(share_filled):
    rng = np.random.default_rng(30)
    d = np.where(rng.random(80 * 79 // 2) < share_filled, 1e20, -rng.random(80 * 79 // 2))
    assert fh.linkage(d, "single")[0, 2] == d.min() < 0
    assert_array_equal(fh.linkage(d, "complete"), scipy_linkage(d, "complete"))
    with pytest.raises(ValueError, match="negative"):
        fh.linkage(squareform(d), "ward", "precomputed")
