"""Against R's answers, which reference/record_trees.R wrote."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from tree_samples import clades, shuffled

import fasthclust as fh

R = json.loads((Path(__file__).parent / "reference" / "trees.json").read_text())
TREES = {name: fh.Tree.from_r(r["merge"], r["height"], r["order"], R["labels"]) for name, r in R["trees"].items()}
each_tree = pytest.mark.parametrize(("tree", "r"), [(TREES[name], r) for name, r in R["trees"].items()], ids=TREES)
each_pair = pytest.mark.parametrize(
    ("first", "second", "r"), [(TREES[r["pair"][0]], shuffled(TREES[r["pair"][1]]), r) for r in R["comparisons"]]
)


@each_tree
def test_fields_and_cuts_are_rs(tree, r):
    assert_array_equal(tree.merge, r["merge"])
    assert_array_equal(tree.order + 1, r["order"])
    assert_array_equal(tree.cut(range(1, len(tree) + 1)), r["cut_by_k"])
    assert_array_equal(tree.cut(h=r["cut_heights"]), r["cut_by_height"])


@each_tree
def test_summaries_are_rs(tree, r):
    assert_allclose(tree.coefficient, r["coefficient"], rtol=1e-12)
    assert_allclose(tree.cophenetic_correlation(R["data"]), r["cophenetic_correlation"], rtol=1e-12)


@each_tree
@pytest.mark.parametrize("combine", ["sum", "mean", "min", "max"])
def test_reordering_by_weights_is_rs(tree, r, combine):
    assert_array_equal(tree.reorder(R["weights"], combine).order + 1, r["reorder"][combine])


@each_tree
def test_apes_newick_gives_the_tree_back(tree, r):
    assert clades(fh.Tree.from_newick(r["newick"])) == pytest.approx(clades(tree), rel=1e-12)


@each_pair
def test_comparisons_are_dendextends(first, second, r):
    assert_allclose([fh.entanglement(first, second, power=power) for power in (1, 1.5, 2)], r["entanglement"])
    assert_allclose(fh.cophenetic_correlation(first, second), r["cophenetic_correlation"], rtol=1e-12)
    assert_allclose(fh.bakers_gamma(first, second), r["bakers_gamma"], rtol=1e-12)
    assert_allclose(np.array(fh.fowlkes_mallows(first, second, range(2, 7))), r["fowlkes_mallows"], rtol=1e-10)


@each_pair
def test_untangling_is_at_least_as_good_as_step2side(first, second, r):
    assert fh.entanglement(*fh.untangle(first, second)) <= r["step2side"] + 1e-12
