"""Slices, clusters, charts and tables side by side."""

import numpy as np
import pandas as pd
import pytest
from figure_checks import branches, close_figures, color_at, legends, text_faults  # noqa: F401
from matplotlib.cbook import boxplot_stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

import fasthclust as fh

GENES = [f"g{i}" for i in range(14)]
TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(14, 5)), GENES, list("abcde"))
KIND = pd.Series(list("yxyxxyyxyxxyzx"), GENES, name="kind")


def members(kind):
    return TABLE[kind == KIND]


def within_kinds(method, kinds="xyz"):
    parts = [members(kind) for kind in kinds]
    orders = [hierarchy.leaves_list(hierarchy.linkage(part, method)) if len(part) > 1 else [0] for part in parts]
    return [gene for part, order in zip(parts, orders, strict=True) for gene in part.index[order]]


def titles(result, axis="row"):
    return [text.get_text() for text in result.axes[f"{axis}_titles"].texts]


@pytest.mark.parametrize("method", ["average", "centroid"])
def test_each_slice_is_clustered_on_its_own_and_titled(method):
    result = fh.plot.heatmap(TABLE, row_split=KIND[::-1], row_method=method)
    assert list(result.data.index) == within_kinds(method)
    assert titles(result) == ["x", "y", "z"]
    assert result.row_clusters.to_dict() == KIND.to_dict()
    assert result.row_tree is None
    assert {name: list(tree.labels) for name, tree in result.row_trees.items()} == {
        kind: list(members(kind).index) for kind in "xy"
    }
    bars = [(x0, y0, y1) for x0, y0, x1, y1 in branches(result.axes["row_tree"]) if x0 == x1]
    heights = np.concatenate([hierarchy.linkage(members(kind), method)[:, 2] for kind in "xy"])
    np.testing.assert_allclose(sorted(height for height, _, _ in bars), np.sort(heights))
    gap = result.row_positions[KIND == "x"].max()
    assert not any(low <= gap < high for _, low, high in bars)


def test_several_variables_slice_by_their_combinations():
    sheet = pd.DataFrame({"sex": list("mffmf"), "dose": [10, 2, 10, 10, None]}, TABLE.columns)
    for split in (sheet, [sheet["sex"], sheet["dose"]]):
        result = fh.plot.heatmap(TABLE, col_split=split)
        assert [" ".join(title.replace(",", "").split()) for title in titles(result, "col")] == [
            "f 2",
            "f 10",
            "f missing",
            "m 10",
        ]
        assert list(result.col_clusters) == ["m, 10", "f, 2", "f, 10", "m, 10", "f, missing"]


def test_slices_of_distances_are_clustered_on_their_own_distances():
    assert list(fh.plot.heatmap(fh.dist(TABLE), row_split=KIND).data.index) == within_kinds("complete")
    with pytest.raises(ValueError, match="precomputed"):
        fh.plot.heatmap(squareform(fh.pdist(TABLE)), row_split=list(KIND), col_split=list(KIND))


@pytest.mark.parametrize("argument", ["row_k", "row_split"])
def test_slices_from_a_cut_show_their_numbers(argument):
    result = fh.plot.heatmap(TABLE, **{argument: 3})
    pd.testing.assert_series_equal(result.row_clusters, fh.hclust(TABLE).cut(3), check_dtype=False)
    assert titles(result) == [str(number) for number in result.row_clusters[result.data.index].unique()]
    assert result.col_clusters is None


def test_groups_are_clustered_only_on_request():
    assert list(fh.plot.heatmap(TABLE, row_groups=KIND).data.index) == list(KIND.sort_values(kind="stable").index)
    assert list(fh.plot.heatmap(TABLE, row_groups=KIND, method="average").data.index) == within_kinds("average")


@pytest.mark.parametrize("argument", ["row_groups", "row_split"])
def test_a_ready_tree_is_pruned_to_each_group(argument):
    tree = fh.hclust(TABLE[::-1], "single")
    result = fh.plot.heatmap(TABLE, row_tree=tree, **{argument: KIND})
    kinds = KIND[tree.ordered_labels].unique() if argument == "row_groups" else "xyz"
    assert list(result.data.index) == [gene for kind in kinds for gene in tree.ordered_labels if KIND[gene] == kind]


def test_groups_that_are_branches_keep_the_whole_tree():
    tree = fh.hclust(TABLE)
    assert fh.plot.heatmap(TABLE, row_tree=tree, row_groups=tree.cut(3)).row_tree is tree


def test_bars_boxes_and_own_axes_are_aligned_with_their_rows():
    score = pd.Series(np.arange(14.0) - 3, GENES, name="score")
    charts = {"row_bars": score[::-1], "row_boxes": True, "row_axes": {"mine": "12mm"}}
    result = fh.plot.heatmap(TABLE, scale="rows", row_k=3, **charts)
    bars = [path.vertices for path in result.axes["row_bars[score]"].collections[0].get_paths()]
    shown = result.data.index
    np.testing.assert_allclose([bar[1, 0] for bar in bars], score[shown])
    np.testing.assert_allclose([bar[:4, 1].mean() for bar in bars], result.row_positions[shown], atol=1e-12)
    _, whiskers, medians = result.axes["row_boxes[]"].collections
    expected = boxplot_stats(TABLE.loc[shown].T)
    np.testing.assert_allclose(np.array(medians.get_segments())[:, 0, 0], [box["med"] for box in expected])
    np.testing.assert_allclose(np.array(whiskers.get_segments())[:, 1, 0], [box["whishi"] for box in expected])

    mine, cells = result.axes["row_axes[mine]"], result.axes["heatmap"]
    mine.barh(result.row_positions, score)
    assert mine.get_ylim() == cells.get_ylim()
    assert mine.get_xlim()[1] >= 10
    np.testing.assert_allclose(mine.bbox.intervaly, cells.bbox.intervaly)
    assert mine.bbox.width / result.figure.dpi == pytest.approx(12 / 25.4)
    assert text_faults(result.figure) == []


def test_text_from_a_second_table_is_joined_by_label():
    marks = pd.DataFrame(False, GENES[::-1], list("edcba"), dtype=object)
    marks.loc["g3", "b"], marks.loc["g5", "e"], marks.loc["g6", "a"] = True, "n.s.", None
    result = fh.plot.heatmap(TABLE, cell_text=marks, legend=False)
    drawn = {text.get_text(): np.round(text.get_position()).tolist() for text in result.axes["heatmap"].texts}
    x, y = result.col_positions, result.row_positions
    assert drawn == {"*": [x["b"], y["g3"]], "n.s.": [x["e"], y["g5"]]}


def test_tables_side_by_side_have_the_rows_of_the_first():
    calls = (TABLE[::-1] > 0).astype(int)
    result = fh.plot.heatmaps(
        {"values": TABLE, "calls": calls},
        each={"values": {"scale": "columns"}, "calls": {"col_tree": False}},
        widths=[2, 1],
        row_split=KIND,
        figure_size=("183mm", "80mm"),
    )
    first, second = result.values()
    pd.testing.assert_frame_equal(second.data, calls.loc[first.data.index], check_dtype=False)
    assert list(calls.index[second.row_order]) == list(first.data.index)
    left, right = first.axes["heatmap"], second.axes["heatmap"]
    np.testing.assert_allclose(left.bbox.intervaly, right.bbox.intervaly)
    assert left.bbox.width == pytest.approx(2 * right.bbox.width)
    key = legends(result.figure)["calls"]
    assert [color_at(right, x, second.row_positions["g0"]) for x in range(5)] == [key[str(n)] for n in calls.loc["g0"]]
    assert text_faults(result.figure) == []


@pytest.mark.parametrize(
    ("tables", "options", "message"),
    [
        ({"a": TABLE, "b": TABLE[1:]}, {}, "'b' is joined by label, and lacks 'g0'"),
        ({"a": TABLE}, {"each": {"c": {}}}, "each names 'c'"),
        ({"a": TABLE}, {"each": {"a": {"row_k": 2}}}, "row_k is the same for all"),
        ({"a": TABLE}, {"widths": [1, 2]}, "widths"),
    ],
)
def test_tables_that_cannot_stand_together_are_refused(tables, options, message):
    with pytest.raises(ValueError, match=message):
        fh.plot.heatmaps(tables, **options)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"row_split": KIND, "row_k": 2}, "each slice has its own"),
        ({"row_split": KIND, "row_groups": KIND}, "either row_split or row_groups"),
        ({"row_tree": False, "row_method": "single"}, "row_method has no effect"),
        ({"row_tree": False, "row_tree_size": 1}, "row_tree_size has no effect"),
        ({"row_tree": False, "col_order": list("edcba"), "metric": "cosine"}, "metric has no effect"),
        ({"row_tree": False, "col_tree": False, "optimal_ordering": True}, "optimal_ordering has no effect"),
        ({"value_label": "log2", "legend": False}, "value_label has no effect"),
        ({"col_italic": True, "col_labels": False}, "col_italic has no effect with col_labels=False"),
        ({"cluster_palette": "Dark2"}, "cluster_palette"),
        ({"row_annotations": KIND, "palettes": {"type": "Dark2"}}, "palettes names 'type'"),
        ({"row_bars": KIND}, "finite numbers"),
        ({"cell_text": np.zeros((2, 2))}, "cell_text has 2 entries"),
        ({"metric": "precomputed", "scale": "rows"}, "scale applies to observations"),
        ({"legend": "below"}, "legend"),
    ],
)
def test_an_argument_that_can_have_no_effect_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        fh.plot.heatmap(TABLE, **arguments)


@pytest.mark.parametrize("axis", ["row", "col"])
@pytest.mark.parametrize("names", [["1", "2", "3", "4"], ["large", "missing", "rare", "rest"]])
def test_a_title_that_is_pushed_off_its_slice_has_a_line_to_it(axis, names):
    table, split = np.random.default_rng(0).normal(size=(100, 100)), np.repeat(names, [97, 1, 1, 1])
    result = fh.plot.heatmap(table, figure_size=("89mm", "89mm"), **{f"{axis}_split": split})
    band, along = result.axes[f"{axis}_titles"], int(axis == "row")
    positions = getattr(result, f"{axis}_positions")
    for line, text in zip(band.collections[0].get_segments(), band.texts, strict=True):
        assert line[0, along] == pytest.approx(positions[split == text.get_text()].mean())
        assert line[-1, along] == text.get_position()[along]
    assert text_faults(result.figure) == []


def test_a_thin_chart_has_two_numbers_on_its_axis():
    table = np.tile(np.linspace(2, 14, 9)[:, None], 4)
    result = fh.plot.heatmap(table, col_boxes={"all": True}, figure_size=("89mm", "70mm"), font_size=6)
    assert len(result.axes["col_boxes[all]"].get_yticks()) >= 2


def test_tables_share_italics_although_one_has_no_labels():
    result = fh.plot.heatmaps({"a": TABLE, "b": TABLE}, each={"a": {"col_labels": False}}, col_italic=True)
    assert {label.get_style() for label in result["b"].axes["heatmap"].get_xticklabels()} == {"italic"}
