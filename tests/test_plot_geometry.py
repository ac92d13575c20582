import numpy as np
import pytest
from figure_checks import chain, random_tree
from scipy.cluster import hierarchy

import fasthclust as fh
from fasthclust.plot._model.geometry import (
    MIXED,
    Lines,
    Spans,
    cut_height,
    gapped_positions,
    node_codes,
    skeleton,
    stems_and_bars,
    thinned,
)
from fasthclust.plot._model.ticks import round_ticks
from fasthclust.plot._print.cells import block_means, cells_of_pixels
from fasthclust.plot._print.text import spread

FOUR = fh.Tree([[0, 1, 1, 2], [2, 3, 2, 2], [4, 5, 5, 4]])


def test_forks_lie_where_scipy_draws_them():
    tree = random_tree(60)
    drawn = hierarchy.dendrogram(tree.Z, no_plot=True)
    expected = sorted(
        (y[1], (x[0] - 5) / 10, (x[3] - 5) / 10) for x, y in zip(drawn["icoord"], drawn["dcoord"], strict=True)
    )
    _, bars = stems_and_bars(skeleton(tree), np.zeros(119, dtype=int))
    np.testing.assert_allclose(sorted(zip(bars.at, bars.low, bars.high, strict=True)), expected)


def test_hanging_leaves_end_a_share_of_the_range_below_their_merge():
    shape = skeleton(FOUR, hang=0.1)
    np.testing.assert_allclose(shape.height[:4], [0.6, 0.6, 1.6, 1.6])
    assert shape.floor == pytest.approx(0.6)


def test_truncation_keeps_the_clusters_of_a_cut():
    tree = random_tree(80)
    shape = skeleton(tree, tips=6)
    clusters = hierarchy.fcluster(tree.Z, 6, "maxclust")[tree.order]
    assert shape.size[shape.tips].tolist() == np.diff(np.flatnonzero(np.diff(clusters, prepend=0, append=0))).tolist()
    assert shape.position[shape.tips].tolist() == list(range(6))


def test_a_node_has_a_code_only_if_all_its_leaves_share_it():
    tree = random_tree(50)
    codes = np.repeat([0, 1, 0, 2, 1], 10)
    code_of_leaf = dict(zip(tree.order, codes, strict=True))
    held = [{code_of_leaf[leaf] for leaf in node.pre_order()} for node in hierarchy.to_tree(tree.Z, rd=True)[1]]
    assert node_codes(tree, codes).tolist() == [min(each) if len(each) == 1 else MIXED for each in held]


@pytest.mark.parametrize(
    ("heights", "k", "expected"),
    [([1, 2, 5], 2, 3.5), ([1, 2, 5], 4, 0.5), ([1, 2, 5], 1, None), ([1, 1, 5], 3, None), ([1, 2, 1.5], 2, None)],
)
def test_the_cut_line_exists_only_where_a_height_gives_k_clusters(heights, k, expected):
    assert cut_height(fh.Tree(np.c_[FOUR.Z[:, :2], heights, FOUR.Z[:, 3]]), k) == expected


def test_gaps_shift_the_forks_with_their_leaves():
    positions = gapped_positions(np.array([7, 7, 3, 3]), 0.5)
    assert skeleton(FOUR, positions).position.tolist() == [0, 1, 2.5, 3.5, 0.5, 3, 1.75]


def test_thinning_keeps_the_ink_of_every_lane_and_style():
    rng = np.random.default_rng(0)
    low = rng.integers(0, 90, 400)
    lines = Lines(
        rng.integers(0, 11, 400) * 1.0, low * 1.0, low + rng.integers(1, 9, 400) * 1.0, rng.integers(0, 2, 400)
    )

    def ink(lines):
        return {(at, style, step) for at, a, b, style in zip(*lines, strict=True) for step in range(int(a), int(b))}

    fewer = thinned(lines, 10)
    assert ink(fewer) == ink(lines)
    assert len(fewer.at) < 300


def test_a_long_chain_needs_no_recursion():
    assert skeleton(chain(100_000)).position[-1] == pytest.approx(1)


@pytest.mark.parametrize("count", [3, 99, 100, 101, 1234])
def test_every_cell_is_in_some_pixel(count):
    ranges = cells_of_pixels(Spans.around(np.arange(count, dtype=float)), np.linspace(-0.5, count - 0.5, 101))
    assert {cell for start, stop in ranges for cell in range(start, stop)} == set(range(count))
    assert (ranges[:, 1] > ranges[:, 0]).all()


def test_block_means_skip_missing_values():
    values = np.array([[1, 2, np.nan], [3, np.nan, np.nan], [5, 6, 7]])
    means = block_means(values, np.array([[0, 2], [2, 3]]), np.array([[0, 2], [2, 3]]))
    np.testing.assert_array_equal(means, [[2, np.nan], [5.5, 7]])


def test_spreading_moves_only_what_is_crowded():
    np.testing.assert_allclose(spread(np.array([0, 0.1, 5, 5.2, 9]), 1, -0.5, 10), [0, 1, 4.6, 5.6, 9])


@pytest.mark.parametrize(("low", "high"), [(0, 0.21), (-3, 7), (0, 3e200), (0, 3e-200), (1e9, 1e9 + 3), (0.11, 0.19)])
def test_ticks_read_as_their_values(low, high):
    ticks, names = round_ticks(low, high, 4)
    np.testing.assert_allclose([float(name.replace("\N{MINUS SIGN}", "-")) for name in names], ticks, rtol=1e-12)
    assert len(ticks) >= 2
