import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from figure_checks import branches, close_figures, color_at, legends, random_tree, written  # noqa: F401
from matplotlib.colors import to_hex

import fasthclust as fh
from fasthclust.plot._model.palettes import INK, MISSING, UNASSIGNED, rgb

FOUR = fh.Tree([[0, 1, 1, 2], [2, 3, 2, 2], [4, 5, 5, 4]], list("abcd"))


def label_colors(ax):
    return {label.get_text(): to_hex(label.get_color()) for label in ax.get_xticklabels()}


def leaf_colors(ax):
    return [color for (x0, y0, x1, _), color in sorted(branches(ax).items()) if x0 == x1 and y0 == 0]


def test_labels_are_coloured_by_label_and_not_by_position():
    ax = fh.plot.dendrogram(FOUR, color_by=pd.Series(["y", None, "y", "x", "z"], list("dcbae"), name="kind"))
    key = legends(ax)["kind"]
    assert list(key) == ["x", "y", "missing"]
    assert label_colors(ax) == {"a": key["x"], "b": key["y"], "c": MISSING, "d": key["y"]}


def test_a_category_keeps_its_colour_in_a_subset_and_in_a_heatmap():
    sheet = pd.DataFrame({"batch": list("ppqqrr"), "kind": list("xyzyzz")}, list("uabcdv"))
    whole = legends(fh.plot.dendrogram(random_tree(6, sheet.index), color_by=sheet["kind"]))["kind"]
    table = pd.DataFrame(np.eye(4) + np.arange(4), columns=list("abcd"))
    for metadata in (sheet, pl.DataFrame({"id": list(sheet.index), **sheet.to_dict("list")})):
        part = legends(fh.plot.heatmap(table, col_annotations=metadata).axes["heatmap"])["kind"]
        assert part == {"y": whole["y"], "z": whole["z"]}


@pytest.mark.parametrize("palette", [{"x": "red", "y": "blue"}, ["red", "blue"]])
def test_the_caller_sets_the_palette(palette):
    ax = fh.plot.dendrogram(FOUR, color_by=list("xxyy"), palette=palette, k=2, cluster_palette=["lime", "cyan"])
    assert list(label_colors(ax).values()) == ["#ff0000"] * 2 + ["#0000ff"] * 2
    assert leaf_colors(ax) == ["#00ff00"] * 2 + ["#00ffff"] * 2


def test_strips_show_categories_and_measurements():
    sheet = {"stage": ["B10", "B2", "B2", "B10"], "dose": [0.5, np.nan, 1.0, 2.5]}
    ax = fh.plot.dendrogram(FOUR, annotations=sheet, palettes={"dose": "gray"})
    key = legends(ax)["stage"]
    assert list(key) == ["B2", "B10"]
    assert [color_at(ax.child_axes[0], x, 0.5) for x in range(4)] == [key[stage] for stage in sheet["stage"]]
    assert [color_at(ax.child_axes[1], x, 0.5) for x in range(4)] == ["#000000", MISSING, "#404040", "#ffffff"]


@pytest.mark.parametrize(
    ("values", "names"),
    [
        ([True, False] * 3, ["False", "True"]),
        ([2003, 2002] * 3, ["2002", "2003"]),
        ([1.0, 2, np.nan] * 2, ["1", "2", "missing"]),
        (pd.Categorical(["low", "high"] * 3, ["low", "unused", "high"]), ["low", "high"]),
        ([31, 45, 52, 60, 61, 77], None),
        (pd.to_timedelta(np.arange(6) * 40, "D"), None),
    ],
)
def test_group_numbers_get_a_legend_and_measurements_a_colour_bar(values, names):
    ax = fh.plot.dendrogram(random_tree(6), color_by=values)
    assert [list(key) for key in legends(ax).values()] == ([names] if names else [])
    assert len(ax.child_axes) == (names is None)


def test_branches_show_on_a_dark_background():
    with plt.style.context("dark_background"):
        assert set(branches(fh.plot.dendrogram(FOUR)).values()) == {"#ffffff"}


@pytest.mark.parametrize(("cut", "height"), [({"k": 2}, 3.5), ({"h": 2.0}, 2.0)])
def test_a_cut_colours_the_branches_and_draws_its_line(cut, height):
    ax = fh.plot.dendrogram(FOUR, **cut)
    first, second = legends(ax)["cluster"].values()
    assert leaf_colors(ax) == [first, first, second, second]
    assert branches(ax)[0.5, 5, 2.5, 5] == INK
    assert list(ax.lines[0].get_ydata()) == [height, height]


@pytest.mark.parametrize("k", [11, 40, 150])
def test_every_cluster_has_a_colour_of_its_own(k):
    tree = random_tree(300)
    colors = leaf_colors(fh.plot.dendrogram(tree, k=k))
    assert len(set(colors) - {INK}) == len(set(zip(colors, tree.cut(k)[tree.order], strict=True))) == k


@pytest.mark.parametrize("clusters", [[1, 1, 0, 2], ["x", "x", None, "y"], {"d": 2, "c": -1, "b": 1, "a": 1}])
def test_leaves_without_a_cluster_are_grey_and_mixed_branches_black(clusters):
    drawn = branches(fh.plot.dendrogram(FOUR, clusters=clusters))
    assert drawn[2, 0, 2, 2] == UNASSIGNED
    assert drawn[2, 2, 3, 2] == INK
    assert drawn[0, 1, 1, 1] == drawn[0, 0, 0, 1] not in (INK, UNASSIGNED, drawn[3, 0, 3, 2])


@pytest.mark.parametrize(("side", "axis", "sign"), [("top", 1, 1), ("bottom", 1, -1), ("left", 0, -1), ("right", 0, 1)])
def test_the_root_is_on_the_named_side(side, axis, sign):
    ax = fh.plot.dendrogram(FOUR, orientation=side)
    leaf, root = ax.transData.transform(np.outer([0, 5], np.eye(2)[axis]))
    assert np.sign(root[axis] - leaf[axis]) == sign
    assert (ax.get_ylabel() if axis else ax.get_xlabel()) == "Height"


def test_a_circle_puts_the_leaves_on_its_rim():
    points = np.array(list(branches(fh.plot.dendrogram(FOUR, orientation="circular")))).reshape(-1, 2)
    radii = np.hypot(*points.T).round(9)
    assert (radii == 1).sum() == 4
    np.testing.assert_allclose(np.unique(radii), 1 - 0.85 * np.array([5, 2, 1, 0]) / 5)


def test_an_inversion_runs_down_to_its_parent():
    ax = fh.plot.dendrogram([[0, 1, 2.0, 2], [2, 3, 1.5, 3]], k=2)
    assert {(1.5, 1.5, 1.5, 2), (0, 1.5, 1.5, 1.5)} <= set(branches(ax))
    assert ax.get_ylim()[1] > 2
    assert not ax.lines


def test_negative_heights_lie_above_the_leaves():
    ax = fh.plot.dendrogram(fh.hclust(np.array([-5.0, -1.0, -2.0]), "average"), k=2)
    low, high = ax.get_ylim()
    assert low < -5 < ax.lines[0].get_ydata()[0] < -1.5 < high < 0
    assert min(y0 for _, y0, _, _ in branches(ax)) == low


@pytest.mark.parametrize("height", [0.0, 1e-200, 1e200])
@pytest.mark.parametrize("orientation", ["top", "circular"])
def test_equal_and_extreme_heights_get_an_axis(height, orientation):
    ax = fh.plot.dendrogram([[0, 1, height, 2], [2, 3, height, 3]], orientation=orientation)
    written(ax.figure)
    ticks = ax.transData.transform(np.c_[0 * ax.get_yticks(), ax.get_yticks()])[:, 1]
    assert np.ptp(ticks) > ax.bbox.height / 4


def test_a_full_list_names_the_leaves_of_a_linkage_matrix():
    assert list(label_colors(fh.plot.dendrogram([[0, 2, 1, 2], [1, 3, 2, 3]], labels=list("xyz")))) == list("yxz")


def test_truncation_labels_clusters_with_their_sizes():
    assert list(label_colors(fh.plot.dendrogram(FOUR, truncate=3))) == ["n = 2", "c", "d"]


@pytest.mark.parametrize("node_text", [["x", None, 0.25], {0: "x", 2: "0.25"}])
def test_text_goes_on_the_node_of_its_row(node_text):
    ax = fh.plot.dendrogram(FOUR, node_text=node_text)
    assert {text.get_text(): tuple(text.xy) for text in ax.texts} == {"x": (0.5, 1), "0.25": (1.5, 5)}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"k": 2, "h": 1}, "either k or h"),
        ({"k": [2, 3]}, "one cut"),
        ({"k": 5}, "from 1 to 4"),
        ({"k": 2, "clusters": [1, 1, 2, 2]}, "one of k, h and clusters"),
        ({"color_by": {"a": 1, "b": 1, "c": 2}}, "lacks 'd'"),
        ({"color_by": [1, 2]}, "2 values"),
        ({"color_by": list("wxyz"), "palette": ["red"]}, "4 categories"),
        ({"labels": ["a", "q"]}, "lack 'q'"),
        ({"orientation": "up"}, "orientation"),
        ({"truncate": 1}, "truncate"),
        ({"hang": -1}, "hang"),
        ({"node_text": ["x"]}, "3 merges"),
        ({"size": (0, 1)}, "size"),
        ({"palette": ["red"]}, "color_by, which is not given"),
        ({"cluster_palette": "Dark2"}, "none is given"),
        ({"palettes": {"kind": "Dark2"}}, "shows no variable"),
    ],
)
def test_bad_arguments_are_named_and_leave_no_figure(arguments, message):
    with pytest.raises(ValueError, match=message):
        fh.plot.dendrogram(FOUR, **arguments)
    assert not plt.get_fignums()


def test_clusters_named_after_categories_take_their_colours():
    ax = fh.plot.dendrogram(FOUR, annotations={"known": list("pqrs")}, clusters=["q", "q", "s", None])
    known, found = legends(ax)["known"], legends(ax)["cluster"]
    assert found == {"q": known["q"], "s": known["s"], "unassigned": UNASSIGNED}


def test_cluster_0_is_not_called_unassigned():
    assert list(legends(fh.plot.dendrogram(FOUR, clusters=[0, 0, 1, 1]))["cluster"]) == ["1", "0"]
    key = legends(fh.plot.dendrogram(FOUR, clusters=np.array([0, 0, 1, -1])))["cluster"]
    assert list(key) == ["0", "1", "unassigned"]
    assert len(set(key.values())) == 3


def test_clusters_and_categories_share_no_colour():
    tree = fh.hclust(np.arange(16.0)[:, None] ** 2)
    key = legends(fh.plot.dendrogram(tree, annotations={"kind": list("abcdefgh") * 2}, k=12))
    assert set(key["kind"].values()).isdisjoint(key["cluster"].values())


def test_a_frame_of_one_variable_colours_by_label():
    sheet = pl.DataFrame({"sample": list("dcba"), "kind": list("yyxx")})
    assert label_colors(fh.plot.dendrogram(FOUR, color_by=sheet)) == label_colors(
        fh.plot.dendrogram(FOUR, color_by=list("xxyy"))
    )
    with pytest.raises(ValueError, match="color_by takes one variable, but has 2"):
        fh.plot.dendrogram(FOUR, color_by=sheet.with_columns(age=1))


def test_a_palette_that_names_no_category_is_refused():
    with pytest.raises(ValueError, match="The palette names '1', '2', but the variable has 1, 2"):
        fh.plot.dendrogram(FOUR, color_by=[1, 1, 2, 2], palette={"1": "red", "2": "blue"})


def test_a_variable_gives_way_only_where_its_default_colours_are_taken():
    sheet = {"first": list("abcd"), "second": list("aeee"), "third": list("afff"), "again": list("dcba")}
    keys = legends(fh.plot.dendrogram(FOUR, annotations=sheet, palettes={"third": {"a": "#0072b2"}}))
    assert keys["first"] == keys["again"] == legends(fh.plot.dendrogram(FOUR, color_by=sheet["first"]))[""]
    assert set(keys["second"].values()).isdisjoint(keys["first"].values())
    assert keys["third"]["a"] == "#0072b2"
    assert keys["third"]["f"] not in [*keys["first"].values(), *keys["second"].values()]


def test_numbered_groups_have_the_colours_of_a_cut_only_if_they_are_that_cut():
    keys = legends(fh.plot.dendrogram(FOUR, k=2, annotations={"batch": [1, 2, 1, 2], "found": [1, 1, 2, 2]}))
    assert keys["found"] == keys["cluster"]
    assert set(keys["batch"].values()).isdisjoint(keys["cluster"].values())


def test_more_categories_than_free_colours_still_differ_within_each_variable():
    sheet = {name: [f"{name}{i}" for i in range(35)] for name in "xyz"}
    keys = legends(fh.plot.dendrogram(random_tree(35), annotations=sheet))
    assert [len(set(key.values())) for key in keys.values()] == [35] * 3


def test_the_categories_of_a_variable_that_gives_way_stay_easy_to_tell_apart():
    sheet = {"tissue": list("abcdefgh")} | {name: [f"{name}{i % 3}" for i in range(8)] for name in "vwxyz"}
    keys = legends(fh.plot.dendrogram(random_tree(8), k=3, annotations=sheet))
    for name in "vwxyz":
        assert fh.pdist(rgb(list(keys[name].values()))).min() > 0.3


@pytest.mark.parametrize(
    ("values", "names"),
    [
        (pd.to_datetime(["2024-03-01", "2024-01-05", None, "2024-03-01"]), ["2024-01-05", "2024-03-01", "missing"]),
        (pd.to_timedelta([7, 1, 1, 7], unit="D"), ["1", "7"]),
    ],
)
def test_dates_and_durations_can_be_categories(values, names):
    assert list(legends(fh.plot.dendrogram(FOUR, annotations={"run": pd.Categorical(values)}))["run"]) == names
