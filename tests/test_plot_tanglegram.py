import numpy as np
import pytest
from figure_checks import branches, close_figures, legends, random_tree, text_faults  # noqa: F401
from matplotlib.colors import to_hex

import fasthclust as fh
from fasthclust.plot._model.palettes import INK, MISSING

LEFT = fh.Tree.from_newick("(((a:1,b:1):1,c:2):2,((d:1,e:1):2,f:3):1);")
RIGHT = fh.Tree.from_newick("((f:3,(c:2,(e:1,d:1):1):1):1,(b:1,a:1):3);")


def names(ax):
    return [text.get_text() for text in sorted(ax.texts, key=lambda text: text.get_position()[1])]


def links(result):
    """The colour of each line, by the labels at its two ends."""
    left, right = names(result.axes["left"]), names(result.axes["right"])
    (lines,) = result.axes["links"].collections
    ends = np.array(lines.get_segments())[:, :, 1].astype(int)
    return {left[a] + right[b]: to_hex(color) for (a, b), color in zip(ends, lines.get_colors(), strict=True)}


def leaf_colors(ax):
    stems = sorted((y0, color) for (x0, y0, _, y1), color in branches(ax).items() if y0 == y1 and x0 == 0)
    return {name: color for name, (_, color) in zip(names(ax), stems, strict=True)}


@pytest.mark.parametrize("untangle", [True, False])
def test_lines_join_equal_labels_and_shared_subtrees_have_colours(untangle):
    result = fh.plot.tanglegram(LEFT, RIGHT, untangle=untangle)
    colors = links(result)
    assert sorted(colors) == ["aa", "bb", "cc", "dd", "ee", "ff"]
    assert colors["cc"] == colors["ff"] == MISSING != colors["aa"] == colors["bb"] != colors["dd"] == colors["ee"]
    expected = {pair[0]: INK if color == MISSING else color for pair, color in colors.items()}
    assert leaf_colors(result.axes["left"]) == leaf_colors(result.axes["right"]) == expected


def test_trees_are_untangled_by_default_and_the_entanglement_is_shown():
    assert fh.plot.tanglegram(LEFT, RIGHT).entanglement == 0
    result = fh.plot.tanglegram(LEFT, RIGHT, untangle=False)
    assert names(result.axes["right"]) == list("fcedba")
    shifts, worst = np.array([5, 3, 1, 0, 2, 5]), np.array([5, 3, 1, 1, 3, 5])
    assert result.axes["links"].get_xlabel() == f"Entanglement {(shifts**1.5).sum() / (worst**1.5).sum():.3f}"


def test_clusters_that_overlap_have_one_colour_on_both_sides():
    result = fh.plot.tanglegram(LEFT, RIGHT, k=2)
    left, right = leaf_colors(result.axes["left"]), leaf_colors(result.axes["right"])
    assert [name for name in left if left[name] != right[name]] == ["c"]


def test_each_side_can_have_its_own_k():
    result = fh.plot.tanglegram(LEFT, RIGHT, k=(2, 3))
    assert [len(set(leaf_colors(result.axes[side]).values())) for side in ("left", "right")] == [2, 3]


def test_labels_are_coloured_on_both_sides():
    result = fh.plot.tanglegram(LEFT, RIGHT, color_by=dict(zip("abcdef", "xyxyxx", strict=True)))
    color = legends(result.axes["links"])[""]["y"]
    for side in ("left", "right"):
        assert {text.get_text() for text in result.axes[side].texts if to_hex(text.get_color()) == color} == {"b", "d"}


def test_a_label_that_one_tree_lacks_is_named():
    with pytest.raises(ValueError, match="lacks 'f'"):
        fh.plot.tanglegram(LEFT, RIGHT.prune(["f"]))


@pytest.mark.parametrize(("n", "stem"), [(5, "s"), (5, "$long$ " * 15), (200, "A long sample name "), (20_000, "g")])
def test_text_is_clear(n, stem):
    labels = [f"{stem}{i}" for i in range(n)]
    trees = [random_tree(n, labels, seed) for seed in (1, 2)]
    groups = np.arange(n) % 3
    result = fh.plot.tanglegram(*trees, untangle=False, k=3, color_by=groups, names=(stem, stem), title=stem)
    assert text_faults(result.figure) == []


@pytest.mark.parametrize(
    "arguments",
    [{"untangle": False, "threads": 1}, {"untangle": False, "progress": True}, {"labels": False, "italic": True}],
)
def test_idle_arguments_are_refused(arguments):
    with pytest.raises(ValueError, match="no effect"):
        fh.plot.tanglegram(LEFT, RIGHT, **arguments)
