import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from figure_checks import branches, close_figures, color_at, legends, pixels  # noqa: F401
from matplotlib.colors import to_hex, to_rgb
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from scipy.stats import zscore

import fasthclust as fh
from fasthclust.plot._model.palettes import MISSING, UNASSIGNED

AS_GIVEN = {"row_tree": False, "col_tree": False}


@pytest.fixture
def table():
    values = np.random.default_rng(0).normal(size=(12, 6))
    return pd.DataFrame(values, [f"g{i}" for i in range(12)], list("abcdef"))


def image(result):
    return result.axes["heatmap"].images[0]


def count_gaps(result):
    is_white = (pixels(result.axes["heatmap"]) == 255).all(axis=2)
    return [int((np.diff(is_white.all(axis=axis).astype(int)) == 1).sum()) for axis in (1, 0)]


def test_each_axis_has_its_own_method_and_metric(table):
    before = table.copy()
    result = fh.plot.heatmap(table, row_method="average", row_metric="pearson", col_metric="manhattan")
    rows = hierarchy.leaves_list(hierarchy.linkage(table, "average", "correlation"))
    columns = hierarchy.leaves_list(hierarchy.linkage(table.T, "complete", "cityblock"))
    pd.testing.assert_frame_equal(result.data, table.iloc[rows, columns])
    pd.testing.assert_frame_equal(table, before)
    assert [label.get_text() for label in result.axes["heatmap"].get_yticklabels()] == list(table.index[rows])
    assert list(result.col_tree.ordered_labels) == list(result.data.columns)


def test_each_cell_is_drawn_in_its_place(table):
    result = fh.plot.heatmap(table)
    for row, column in [(0, 0), (0, 5), (11, 0), (7, 2)]:
        expected = np.array(image(result).to_rgba(result.data.iloc[row, column], bytes=True)) / 255
        assert color_at(result.axes["heatmap"], column, row) == to_hex(expected)


@pytest.mark.parametrize(("scale", "axis"), [("rows", 1), ("columns", 0)])
def test_z_scores_are_clustered_and_shown(table, scale, axis):
    result = fh.plot.heatmap(table + 10, scale=scale)
    scores = zscore(table.to_numpy(), axis=axis, ddof=1)
    np.testing.assert_allclose(result.data.loc[table.index, table.columns], scores)
    np.testing.assert_allclose(result.row_tree.height, hierarchy.linkage(scores, "complete")[:, 2])


def test_optimal_ordering_shortens_the_path_through_the_rows(table):
    def path(**options):
        return np.linalg.norm(np.diff(fh.plot.heatmap(table, **options).data, axis=0), axis=1).sum()

    assert path(optimal_ordering=True) < path()


def test_a_ready_tree_is_matched_by_label(table):
    tree = fh.hclust(table.iloc[::-1], "single")
    result = fh.plot.heatmap(table, row_tree=tree, col_tree=hierarchy.linkage(table.T, "single"))
    assert result.row_tree is tree
    assert list(result.data.index) == list(tree.ordered_labels)
    assert result.col_order.tolist() == hierarchy.leaves_list(hierarchy.linkage(table.T, "single")).tolist()


@pytest.mark.parametrize("order", [list("fabcde"), np.array([5, 0, 1, 2, 3, 4])])
def test_a_given_order_is_kept(table, order):
    result = fh.plot.heatmap(table, col_order=order, row_tree=False)
    pd.testing.assert_frame_equal(result.data, table[list("fabcde")])
    assert result.row_tree is result.col_tree is None


def test_groups_sort_an_axis_and_cuts_and_groups_open_gaps(table):
    result = fh.plot.heatmap(table, row_k=4, col_groups=pd.Series([0, 1, 2, 0, 1, 2], list("fedcba")))
    assert list(result.data.columns) == list("cfbead")
    assert count_gaps(result) == [3, 2]


def test_given_clusters_colour_the_branches_without_gaps(table):
    result = fh.plot.heatmap(table, col_clusters=[0, 1, 1, 2, 2, 2])
    key = legends(result.axes["heatmap"])["column cluster"]
    assert key["0"] == UNASSIGNED
    assert set(key.values()) <= set(branches(result.axes["col_tree"]).values())
    assert count_gaps(result) == [0, 0]


def test_annotations_follow_their_rows_and_columns(table):
    samples = pd.DataFrame({"sex": list("FFMMFM")}, list("fedcba"))
    genes = pd.Series(list("xyz") * 4, table.index, name="pathway")
    result = fh.plot.heatmap(table, col_annotations=samples, row_annotations=genes)
    keys = legends(result.axes["heatmap"])
    drawn = [color_at(result.axes["col_annotations[sex]"], x, 0.5) for x in range(6)]
    assert drawn == [keys["sex"][sex] for sex in samples["sex"][result.data.columns]]
    drawn = [color_at(result.axes["row_annotations[pathway]"], 0.5, y) for y in range(4)]
    assert drawn == [keys["pathway"][name] for name in genes[result.data.index[:4]]]


def test_centred_data_is_red_above_zero_and_outliers_do_not_wash_it_out(table):
    table.iloc[0, 0] = 1e6
    drawn = image(fh.plot.heatmap(table))
    low, high = drawn.get_clim()
    assert 1.5 < high == -low < 3
    (red, _, blue, _), (low_red, _, low_blue, _) = drawn.to_rgba(np.array([high, low]))
    assert red > blue
    assert low_blue > low_red


def test_positive_data_gets_a_sequential_scale_and_limits_can_be_set(table):
    assert image(fh.plot.heatmap(table + 10)).get_cmap().name == "viridis"
    assert image(fh.plot.heatmap(table, limits=(-1, 4))).norm([-1, 0, 4]).tolist() == [0, 0.5, 1]


def test_missing_cells_and_constant_rows_are_grey(table):
    table.iloc[3, 2] = np.nan
    table.iloc[5] = 0.1
    result = fh.plot.heatmap(table, scale="rows")
    missing = np.argwhere(result.data.isna())
    assert len(missing) == 7
    assert {color_at(result.axes["heatmap"], column, row) for row, column in missing} == {MISSING}


def test_rows_are_averaged_when_there_are_more_than_pixels():
    values = np.zeros((20_000, 2))
    values[::2, 0] = values[12_345, 1] = 1
    drawn = pixels(fh.plot.heatmap(values, cmap="gray", limits=(0, 1), **AS_GIVEN).axes["heatmap"])[..., 0]
    assert np.abs(drawn[:, 0] - 127.5).max() < 10
    assert np.flatnonzero(drawn[:, -1]).tolist() == [int(12_345 / 20_000 * len(drawn))]


def test_vector_output_holds_one_small_image():
    saved = io.BytesIO()
    fh.plot.heatmap(np.random.default_rng(0).normal(size=(12_000, 100)), **AS_GIVEN).figure.savefig(saved, format="pdf")
    assert len(saved.getvalue()) < 2e6


@pytest.mark.parametrize("shape", [(1, 4), (4, 1), (1, 1)])
def test_an_axis_with_one_entry_is_left_unclustered(shape):
    result = fh.plot.heatmap(np.arange(1.0, 1 + np.prod(shape)).reshape(shape) ** 2)
    assert (result.row_tree is None, result.col_tree is None) == (shape[0] == 1, shape[1] == 1)
    assert result.data.shape == shape


def test_numbers_are_written_in_a_colour_that_shows():
    ax = fh.plot.heatmap([[0, 10], [np.nan, 3]], numbers=True, **AS_GIVEN).axes["heatmap"]
    cells = {text.get_text(): (text.get_position(), to_rgb(text.get_color())[0] > 0.5) for text in ax.texts[:3]}
    assert cells == {"0": ((0, 0), True), "10": ((1, 0), False), "3": ((1, 1), True)}


def test_polars_gives_the_same_heatmap(table):
    result = fh.plot.heatmap(pl.DataFrame({"gene": list(table.index), **table.to_dict("list")}), label_column="gene")
    np.testing.assert_array_equal(result.data, fh.plot.heatmap(table).data)


def test_a_distance_matrix_is_clustered_only_as_what_it_is(table):
    square = squareform(pdist(table))
    with pytest.raises(ValueError, match="precomputed"):
        fh.plot.heatmap(square)
    result = fh.plot.heatmap(square, metric="precomputed")
    assert result.row_order.tolist() == result.col_order.tolist() == fh.hclust(table).order.tolist()
    assert list(fh.plot.heatmap(fh.dist(table)).data.columns) == list(fh.hclust(table).ordered_labels)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scale": "genes"}, "scale"),
        ({"col_order": list("abcdee")}, "Check 'f'"),
        ({"col_order": list("abc")}, "3 entries"),
        ({"col_tree": [[0, 1, 1, 2]]}, "2 leaves"),
        ({"col_tree": False, "col_k": 2}, "col_groups"),
        ({"col_annotations": pd.DataFrame({"x": range(5)}, list("abcde"))}, "lacks 'f'"),
        ({"row_labels": ["TP53"]}, "lack 'TP53'"),
        ({"limits": (2, 1)}, "limits"),
    ],
)
def test_bad_arguments_are_named(table, arguments, message):
    with pytest.raises(ValueError, match=message):
        fh.plot.heatmap(table, **arguments)


def test_different_variables_get_different_colours(table):
    samples = {"sex": list("FFMMFM"), "site": list("pqrpqr"), "batch": [1, 2, 1, 2, 1, 2], "stage": [1, 1, 2, 2, 3, 3]}
    genes = {"pathway": list("uvwxyz") * 2, "kind": ["coding", "other"] * 6}
    result = fh.plot.heatmap(table, col_annotations=samples, row_annotations=genes, col_k=2)
    keys = legends(result.axes["heatmap"])
    colors = [color for key in keys.values() for color in key.values()]
    colors += [to_hex(title.get_color()) for title in result.axes["col_titles"].texts]
    assert len(set(colors)) == len(colors) == 20
    for name, values in samples.items():
        drawn = [color_at(result.axes[f"col_annotations[{name}]"], x, 0.5) for x in range(6)]
        assert drawn == [keys[name][str(values[column])] for column in result.col_order]


@pytest.mark.parametrize("genomes", [30, 600])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_default_scale_keeps_blocks_apart_however_small_their_share(genomes, sign):
    species = np.arange(genomes) // 3
    identity = np.random.default_rng(0).normal(79, 0.35, (genomes, genomes))
    identity[:6, :6] = 88
    identity[species[:, None] == species] = 98
    np.fill_diagonal(identity, 100)
    shades = image(fh.plot.heatmap(sign * identity, **AS_GIVEN)).norm(sign * np.array([80, 88, 98, 100]), clip=True)
    assert np.abs(np.diff(shades)).min() > 0.08


@pytest.mark.parametrize("where", ["scattered", "one row", "diagonal"])
def test_outliers_that_form_no_block_do_not_wash_the_scale_out(where):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(200, 200))
    values[
        {"scattered": tuple(rng.integers(200, size=(2, 30))), "one row": 5, "diagonal": np.diag_indices(200)}[where]
    ] = 50
    assert image(fh.plot.heatmap(values, **AS_GIVEN)).get_clim()[1] < 3


def test_a_table_of_a_few_whole_numbers_is_explained_by_swatches():
    ax = fh.plot.heatmap(np.tile([-1, 0, 2], (10, 1)), value_label="copies", **AS_GIVEN).axes["heatmap"]
    assert legends(ax)["copies"] == {name: color_at(ax, x, 0) for x, name in enumerate(["\N{MINUS SIGN}1", "0", "2"])}
