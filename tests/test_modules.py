"""Dynamic cuts, medoids and modules, against R's answers from reference/record_modules.R and against plain NumPy."""

import json
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import threadpoolctl
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist, squareform
from tree_samples import chain, clades, random_linkage

import fasthclust as fh

R = json.loads((Path(__file__).parent / "reference" / "modules.json").read_text())
GENES = pd.DataFrame(R["data"]).rename(index="g{}".format, columns="s{}".format)
each_network = pytest.mark.parametrize("r", R["networks"], ids=lambda r: f"{r['correlation']} {r['power']}")


def assert_same_clusters(ours, theirs):
    assert_array_equal(np.asarray(ours) == 0, np.asarray(theirs) == 0)
    assert len(set(zip(ours, theirs, strict=True))) == len(set(ours)) == len(set(theirs))
    sizes = np.bincount(ours)[1:].tolist()
    assert sizes == sorted(sizes, reverse=True)


@pytest.mark.parametrize("r", R["trees"], ids=lambda r: f"{r['metric']} {r['method']}")
def test_dynamic_cuts_are_rs_from_a_table_and_from_distances(r):
    distances = fh.dist(GENES, r["metric"])
    tree = fh.hclust(distances, r["method"])
    for cut in r["cuts"]:
        settings = {name: value for name, value in cut.items() if name != "labels"}
        for data in (GENES, distances):
            assert_same_clusters(tree.cut_dynamic(data, **settings), list(map(int, cut["labels"].split())))


def test_a_dynamic_cut_depends_on_no_order_scale_or_number_of_threads():
    table = pd.DataFrame(np.random.default_rng(0).lognormal(size=(1500, 4))).rename(index="g{}".format)
    tree = fh.hclust(table, "average", "manhattan")
    expected = tree.cut_dynamic(table, assign="any", threads=1)
    assert expected.max() > 3
    assert expected.equals(tree.reverse().cut_dynamic(table[::-1].T, of="columns", assign="any", threads=3))
    tiny = table * 2.0**-900
    assert expected.equals(fh.hclust(tiny, "average", "manhattan").cut_dynamic(tiny, assign="any"))


def test_a_dynamic_cut_of_a_chain_or_of_too_few_leaves_ends():
    points = np.arange(50_000.0)[:, None]
    assert set(fh.Tree(chain(len(points))).cut_dynamic(points)) == {0, 1}
    assert fh.Tree(chain(2)).cut_dynamic([1.0]).tolist() == [0, 0]


@pytest.mark.parametrize(
    "wrong", [{"min_size": 0}, {"min_size": 2.5}, {"deep_split": 5}, {"deep_split": True}, {"assign": "all"}, {"h": []}]
)
def test_a_dynamic_cut_names_a_bad_argument(wrong):
    with pytest.raises(ValueError, match=f"{next(iter(wrong))} must"):
        fh.hclust(GENES).cut_dynamic(GENES, **wrong)


def test_a_dynamic_cut_refuses_inversions_and_undefined_distances():
    with pytest.raises(ValueError, match="below their children"):
        fh.hclust(GENES, "centroid").cut_dynamic(GENES)
    with pytest.raises(ValueError, match=r"observations 'g\d+' and 'g\d+' is NaN"):
        fh.hclust(GENES).cut_dynamic(fh.dist(GENES) * np.nan)


@pytest.mark.parametrize("method", ["single", "average", "centroid"])
@pytest.mark.parametrize("most", [1, 2, 7, 59, 60, 1000])
def test_a_cut_by_size_gives_the_largest_branches_that_fit(method, most):
    tree = fh.Tree(random_linkage(0, 60, method))
    fitting = [clade for clade in clades(tree) if len(clade) <= most] + [frozenset([leaf]) for leaf in range(60)]
    largest = sorted((clade for clade in fitting if not any(clade < other for other in fitting)), key=min)
    clusters = fh.cutree(tree, max_size=most)
    assert [set(np.flatnonzero(clusters == number)) for number in range(1, clusters.max() + 1)] == largest


def test_a_cut_by_size_takes_a_least_size_but_no_other_rule():
    tree = fh.Tree.from_newick("((a,b),((c,d),e));")
    assert tree.cut(max_size=2, min_size=2).tolist() == [1, 1, 2, 2, 0]
    for wrong in ({"k": 2}, {"min_size": 3}):
        with pytest.raises(ValueError, match="max_size"):
            tree.cut(max_size=2, **wrong)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation", "cityblock"])
def test_medoids_have_the_least_sums_and_the_first_wins_a_tie(metric):
    rng = np.random.default_rng(1)
    table, clusters = rng.normal(size=(900, 6)), rng.choice([0, 1, 2, 3], 900, p=[0.1, 0.6, 0.25, 0.05])
    clusters[[5, 7, 11, 40, 50]] = [4, 4, 5, 6, 6]
    square = squareform(pdist(table, metric))
    members = {name: np.flatnonzero(clusters == name) for name in range(1, 7)}
    expected = {name: rows[square[np.ix_(rows, rows)].sum(axis=1).argmin()] for name, rows in members.items()}
    assert fh.medoids(table, clusters, metric, unassigned=0) == expected
    assert fh.medoids(pdist(table, metric), clusters, unassigned=0) == expected


def test_medoids_are_named_by_label():
    table = pd.DataFrame({"x": [0, 1, 3, 8]}, list("abcd"))
    found = fh.medoids(table, pd.Series([None, "T", "T", "T"], list("dcba")))
    assert found.to_dict() == {"T": "b"}


@each_network
def test_modules_are_wgcnas(r):
    settings = {name: r[name] for name in ("power", "signed", "correlation")}
    assert_allclose(
        fh.topological_overlap(GENES, **settings).square().iloc[100], r["distances_of_gene_100"], atol=1e-12
    )
    found = fh.modules(GENES, min_size=5, deep_split=4, merge_height=0.3, **settings)
    assert_same_clusters(found.unmerged, r["cut"])
    assert_same_clusters(found.labels, r["merged"])
    assert found.labels.max() < found.unmerged.max()
    for ours, theirs in set(zip(found.labels, r["merged"], strict=True)) - {(0, 0)}:
        assert_allclose(found.eigengenes[ours], r["eigengenes"][f"ME{theirs}"], atol=1e-10)
    assert found.eigengenes.index.equals(GENES.columns)


@each_network
def test_the_scale_free_fit_is_wgcnas(r):
    fit = fh.scale_free_fit(GENES, signed=r["signed"], correlation=r["correlation"])
    for name in ("r2", "slope", "mean_connectivity"):
        assert_allclose(fit.table[name], r[name], rtol=1e-7)


def test_tiles_gaps_and_threads_leave_the_overlap_as_defined():
    rng = np.random.default_rng(2)
    table = pd.DataFrame(rng.normal(size=(901, 14))).mask(rng.random((901, 14)) < 0.02)
    adjacency = np.abs(table.T.corr().to_numpy()) ** 3 * (1 - np.eye(901))
    sums = adjacency.sum(axis=1)
    expected = 1 - (adjacency + adjacency @ adjacency) / (np.minimum.outer(sums, sums) + 1 - adjacency)
    found = fh.topological_overlap(table, 3, threads=1).values
    assert_allclose(found, squareform(expected, checks=False), atol=1e-13)
    assert_array_equal(fh.topological_overlap(table.T, 3, of="columns", threads=2).values, found)
    fits = [fh.scale_free_fit(table, max_power=3, threads=threads).table for threads in (1, 3)]
    assert_array_equal(fits[0]["r2"], fits[1]["r2"])
    assert_allclose(fits[0]["mean_connectivity"][2], sums.mean())


def test_the_product_of_the_overlap_gets_the_threads_and_reports_progress():
    seen = {}

    def watch(share):
        blas = threadpoolctl.ThreadpoolController().select(user_api="blas").info()
        seen[share] = {library["num_threads"] for library in blas}

    fh.topological_overlap(GENES, threads=1, progress=watch)
    assert list(seen.values()) == [{1}] * len(seen)
    assert max(seen) == 1


def test_the_default_power_is_the_least_that_fits_or_an_error():
    found = fh.modules(GENES, min_size=5)
    assert found.power == 1 + np.argmax(found.fit.signed_r2 >= 0.85) > 1
    assert found.labels.equals(fh.modules(GENES, found.power, min_size=5).labels)
    rng = np.random.default_rng(3)
    with pytest.raises(ValueError, match=r"No power up to 20.*6 is usual"):
        fh.modules(rng.normal(size=20) + 0.1 * rng.normal(size=(100, 20)))


def test_noise_gives_no_module_that_its_eigengene_explains():
    found = fh.modules(np.random.default_rng(4).normal(size=(400, 60)), 6)
    assert (found.table["explained"] < 0.15).all()
    assert fh.modules(GENES, 6, min_size=500).eigengenes.shape == (16, 0)


@pytest.mark.parametrize(
    "wrong", [{"power": 0}, {"power": "6"}, {"signed": "signed"}, {"correlation": "cosine"}, {"merge_height": -1}]
)
def test_modules_name_a_bad_argument(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        fh.modules(GENES, **wrong)


def test_a_network_that_cannot_be_made_is_refused_before_the_work():
    with pytest.raises(MemoryError, match="2,000,000 genes"):
        fh.modules(np.resize(np.arange(7.0), (2_000_000, 4)))
    with pytest.raises(ValueError, match="constant row: 'flat'"):
        fh.modules(pd.concat([GENES, pd.DataFrame(1.0, ["flat"], GENES.columns)]))
    with pytest.raises(ValueError, match="4 samples"):
        fh.modules(GENES.iloc[:, :3])


def test_the_figures_show_the_fit_and_the_modules():
    found = fh.modules(GENES, min_size=5, deep_split=4)
    curves = [ax.lines[0].get_ydata() for ax in fh.plot.scale_free_fit(found.fit).axes]
    assert_array_equal(curves, [found.fit.signed_r2, found.fit.table["mean_connectivity"]])
    assert fh.plot.modules(found).get_title() == f"{found.labels.max()} modules at power {found.power}"
    plt.close("all")
