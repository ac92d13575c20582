import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.stats import pearsonr, spearmanr
from tree_samples import all_orders, clades, random_linkage, shuffled

import fasthclust as fh


def two_trees(seed, n, **options):
    return [fh.Tree(random_linkage(seed, n, method, **options), range(n)) for method in ("average", "complete")]


@pytest.mark.parametrize("tied", [False, True])
def test_correlations_are_those_of_the_cophenetic_distances(tied):
    first, second = two_trees(0, 1200, tied=tied)
    a, b = hierarchy.cophenet(first.Z), hierarchy.cophenet(second.Z)
    assert_allclose(fh.cophenetic_correlation(first, shuffled(second)), pearsonr(a, b)[0], rtol=1e-10)
    assert_allclose(fh.bakers_gamma(first, shuffled(second)), spearmanr(a, b)[0], rtol=1e-10)
    assert fh.bakers_gamma(first, second, threads=1) == fh.bakers_gamma(first, second, threads=3)


def test_comparisons_that_are_undefined_give_nan():
    flat, tree = fh.Tree.from_newick("(a,b,c);"), fh.Tree.from_newick("((a,b),c);")
    assert np.isnan([fh.cophenetic_correlation(flat, tree), fh.bakers_gamma(tree, flat)]).all()
    assert np.isnan(fh.fowlkes_mallows(tree, tree, 3).value)


def test_shared_clades_are_the_sets_that_both_trees_make():
    first, second = two_trees(1, 80)
    second = shuffled(second)
    both = clades(first).keys() & clades(second).keys()
    shared = fh.shared_clades(first, second)
    sets = [frozenset(first.members(node)) for node in shared.first]
    assert set(sets) == both
    assert sets == [frozenset(second.members(node)) for node in shared.second]
    assert shared.share == len(both) / 79
    assert shared.identical.tolist() == [all(c in both for c in clades(first) if c <= clade) for clade in sets]


def test_a_node_with_many_children_is_one_clade():
    star, turned, resolved = map(fh.Tree.from_newick, ["((a,b,c),d);", "((c,b,a),d);", "(((a,b),c),d);"])
    same = fh.shared_clades(star, turned)
    assert (same.share, same.identical.tolist()) == (1, [True, True])
    for pair in ((star, resolved), (resolved, star)):
        shared = fh.shared_clades(*pair)
        assert ["".join(pair[0].members(node)) for node in shared.first] == ["abc", "abcd"]
        assert (shared.share, shared.identical.tolist()) == (4 / 5, [False, False])
    assert star.subtree(["a", "b"]).labels == ["a", "b", "c"]


def test_cuts_compared_in_steps_give_what_each_gives_alone(monkeypatch):
    monkeypatch.setattr("fasthclust._tree.comparing._CELLS_PER_STEP", 100)
    first, second = two_trees(5, 30)
    together = fh.fowlkes_mallows(first, shuffled(second), range(1, 30))
    assert_allclose(np.transpose(together), [fh.fowlkes_mallows(first, second, k) for k in range(1, 30)])


@pytest.mark.parametrize("power", [0.5, 1, 1.5, 2])
def test_untangling_one_side_finds_its_best_order(power):
    for seed in range(15):
        first, second = random_linkage(seed, 10), random_linkage(seed + 100, 10)
        kept, moved = fh.untangle(first, second, keep_first=True, power=power)
        assert_array_equal(kept.Z, first)
        orders = np.vstack([moved.order, all_orders(second)])
        costs = (np.abs(np.argsort(orders, axis=1) - np.argsort(kept.order)) ** power).sum(axis=1)
        assert_allclose(costs[0], costs.min())


def test_untangling_changes_only_the_orders_whatever_the_threads():
    first, second = two_trees(2, 3000)
    untangled = fh.untangle(first, shuffled(second), threads=1)
    assert clades(untangled.first) == clades(first)
    assert clades(untangled.second) == clades(second)
    assert fh.entanglement(*untangled) < fh.entanglement(*fh.untangle(first, second, keep_first=True))
    assert untangled.second.ordered_labels == fh.untangle(first, shuffled(second), threads=3).second.ordered_labels


def test_a_tree_untangles_from_itself_completely():
    tree = two_trees(3, 200)[0]
    assert fh.entanglement(*fh.untangle(tree, tree.reorder(np.random.default_rng(3).random(200)))) == 0


@pytest.mark.parametrize(
    "compare", [fh.entanglement, fh.untangle, fh.cophenetic_correlation, fh.bakers_gamma, fh.shared_clades]
)
@pytest.mark.parametrize(
    ("other", "message"),
    [("((a,b),z);", "lacks 'c'"), ("((a,b),(c,z));", "'z'"), ("((a,a),c);", "duplicate"), ("(,);", "2 observations")],
)
def test_trees_with_different_leaves_are_refused(compare, other, message):
    with pytest.raises(ValueError, match=message):
        compare(fh.Tree.from_newick("((a,b),c);"), fh.Tree.from_newick(other))


def test_two_trees_of_one_table_may_repeat_a_label():
    first, second = random_linkage(4, 4), random_linkage(5, 4)
    assert fh.entanglement(fh.Tree(first, "aabc"), fh.Tree(second, "aabc")) == fh.entanglement(first, second)
