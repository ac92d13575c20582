"""Figures for a journal: their size, fonts, files and colours."""

import io
import re
import xml.etree.ElementTree as ET

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from figure_checks import branches, close_figures, legends, pixels, random_tree, text_faults, written  # noqa: F401
from matplotlib.colors import rgb_to_hsv, to_rgb

import fasthclust as fh

COLUMN = ("89mm", "120mm")
RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.normal(size=(20, 16)), [f"GENE{i}" for i in range(20)], [f"S{i}" for i in range(16)])
SAMPLES = pd.DataFrame(
    {
        "subtype": ["Basal", "Luminal A", "Luminal B", "HER2"] * 4,
        "sex": ["female", "male"] * 8,
        "age": RNG.integers(30, 90, 16),
        "stage": [1, 2, 3, 3] * 4,
    },
    TABLE.columns,
)
TREE = fh.hclust(TABLE, of="columns")
FIGURES = {
    "heatmap": lambda **options: fh.plot.heatmap(TABLE, col_annotations=SAMPLES, row_k=2, **options),
    "turned": lambda **options: fh.plot.heatmap(TABLE.T, row_annotations=SAMPLES, row_k=2, **options),
    "dendrogram": lambda **options: fh.plot.dendrogram(TREE, annotations=SAMPLES, k=3, **options),
    "circle": lambda **options: fh.plot.dendrogram(TREE, color_by=SAMPLES["sex"], orientation="circular", **options),
    "tanglegram": lambda **options: fh.plot.tanglegram(TREE, TREE.reverse(), color_by=SAMPLES["sex"], **options),
}


def saved(result, kind):
    file = io.BytesIO()
    result.save(file, format=kind)
    return file.getvalue()


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_has_the_size_and_the_font_size_that_were_asked_for(name):
    result = FIGURES[name](figure_size=COLUMN, font_size=6)
    assert text_faults(result.figure) == []
    assert {text.get_fontsize() for text in written(result.figure)} == {6}
    assert set(TABLE.columns) <= {text.get_text() for text in written(result.figure)}
    np.testing.assert_allclose(result.figure.get_size_inches() * 25.4, [89, 120])
    if name in ("heatmap", "turned"):
        assert (result.axes["heatmap"].bbox.size >= result.figure.bbox.size / 2).all()


def test_files_keep_their_size_and_their_text_whatever_the_settings():
    result = FIGURES["heatmap"](figure_size=COLUMN, row_italic=True)
    with matplotlib.rc_context({"savefig.bbox": "tight"}):
        settings = dict(matplotlib.rcParams)
        pdf, svg = saved(result, "pdf"), saved(result, "svg")
        assert dict(matplotlib.rcParams) == settings
    box = re.search(rb"/MediaBox \[ 0 0 (\S+) (\S+) \]", pdf).groups()
    np.testing.assert_allclose(np.array(box, float) / 72 * 25.4, [89, 120])
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf
    styles = {text.text: text.get("style") for text in ET.fromstring(svg).iterfind(".//{*}text")}
    assert "italic" in styles["GENE3"]
    assert "italic" not in styles["S3"]


@pytest.mark.parametrize("name", ["heatmap", "dendrogram", "tanglegram"])
def test_the_font_settings_of_matplotlib_are_obeyed(name):
    with matplotlib.rc_context({"font.family": "serif", "font.size": 12, "legend.fontsize": 9}):
        figure = FIGURES[name]().figure
        texts = {text.get_text(): text for text in written(figure)}
        assert text_faults(figure) == []
    assert {text.get_family()[0] for text in texts.values()} == {"serif"}
    assert (texts["S3"].get_fontsize(), texts["male"].get_fontsize()) == (12, 9)


@pytest.mark.parametrize("figure_size", [None, (6, 6)])
@pytest.mark.parametrize(("side", "axis", "sign"), [("left", 0, -1), ("top", 1, 1), ("bottom", 1, -1)])
def test_legends_can_be_moved(side, axis, sign, figure_size):
    result = FIGURES["heatmap"](legend=side, figure_size=figure_size, title="A title")
    assert text_faults(result.figure) == []
    ax = result.axes["heatmap"]
    assert (
        sign * (ax.get_legend().get_window_extent().get_points()[:, [axis]] - ax.bbox.get_points()[:, axis]) > 0
    ).all()


def test_trees_can_be_resized_or_hidden():
    result = FIGURES["heatmap"](row_tree_size="5mm", col_tree_size=0, figure_size=COLUMN)
    assert result.axes["row_tree"].bbox.width / result.figure.dpi == pytest.approx(5 / 25.4)
    assert "col_tree" not in result.axes
    assert result.col_order.tolist() == TREE.order.tolist()
    tangle = FIGURES["tanglegram"](tree_size="1cm", figure_size=COLUMN)
    assert tangle.axes["left"].bbox.width / tangle.figure.dpi == pytest.approx(1 / 2.54)
    assert not FIGURES["tanglegram"](tree_size=0).axes["left"].collections


@pytest.mark.parametrize("layout", [None, "constrained"])
def test_figures_stay_within_their_subfigures(layout):
    figure = plt.figure(figsize=(11, 5), layout=layout)
    parts = figure.subfigures(1, 3)
    for name, part in zip(["heatmap", "dendrogram", "tanglegram"], parts, strict=True):
        FIGURES[name](figure=part, title=name)
    assert text_faults(figure) == []
    for part in parts:
        box = part.axes[0].get_tightbbox()
        assert part.bbox.x0 <= box.x0 < box.x1 <= part.bbox.x1


def test_labels_never_shrink_below_a_given_font_size():
    table = np.arange(72.0).reshape(36, 2) ** 2
    with pytest.warns(UserWarning, match="36 labels are left out"):
        assert not fh.plot.heatmap(table, figure_size=(3, 3.5), font_size=8).axes["heatmap"].get_yticklabels()
    with pytest.raises(ValueError, match="36 labels do not fit"):
        fh.plot.heatmap(table, figure_size=(3, 3.5), font_size=8, row_labels=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"figure_size": (89, 120)}, '"89mm"'),
        ({"figure_size": "89mm"}, "a width and a height"),
        ({"figure_size": ("20mm", "20mm")}, "too small"),
        ({"figure_size": COLUMN, "size": (1, 1)}, "either size or figure_size"),
        ({"font_size": 0}, "font_size"),
    ],
)
def test_sizes_that_cannot_be_met_are_refused_and_leave_no_figure(arguments, message):
    with pytest.raises(ValueError, match=message):
        FIGURES["heatmap"](**arguments)
    assert not plt.get_fignums()


def test_the_first_clusters_differ_in_hue():
    key = legends(fh.plot.dendrogram(random_tree(40), k=7))["cluster"]
    hues = np.sort(rgb_to_hsv([to_rgb(color) for color in key.values()])[:, 0])
    assert np.diff(hues, append=hues[0] + 1).min() > 20 / 360


@pytest.mark.parametrize("names", [("sex", "age"), ("age", "sex"), ("age", "weight"), ("sex", "subtype")])
def test_neighbouring_strips_differ_clearly(names):
    ax = fh.plot.dendrogram(TREE, annotations=SAMPLES.assign(weight=RNG.normal(size=16))[list(names)])
    first, second = (np.unique(pixels(band)[3], axis=0) / 255 for band in ax.child_axes[:2])
    assert np.linalg.norm(first[:, None] - second, axis=2).min() > 0.15


def test_thirty_module_numbers_are_categories():
    key = legends(fh.plot.dendrogram(random_tree(310), annotations={"module": np.arange(310) % 31}))["module"]
    assert len(set(key.values())) == 31


def test_names_of_colours_are_drawn_in_those_colours():
    names = {"turquoise": "#40e0d0", "blue": "#0000ff", "grey60": "#999999", "#AA3377": "#aa3377"}
    assert legends(fh.plot.dendrogram(TREE, annotations={"module": list(names) * 4}))["module"] == names
    assert legends(fh.plot.dendrogram(TREE, annotations={"sex": list("mb") * 8}))["sex"]["b"] != "#0000ff"


def test_a_tree_of_8000_leaves_is_not_a_black_slab():
    image = pixels(fh.plot.dendrogram(fh.hclust(np.random.default_rng(0).normal(size=(8000, 4)), "average")))
    assert 0.002 < (image.max(axis=2) < 100).mean() < 0.1


@pytest.mark.parametrize("split", [None, np.arange(900) % 2])
def test_a_large_tree_with_inversions_stays_within_its_band(split):
    result = fh.plot.heatmap(np.random.default_rng(0).normal(size=(900, 8)), row_method="centroid", row_split=split)
    heights = np.array(list(branches(result.axes["row_tree"])))[:, [0, 2]]
    trees = result.row_trees.values() or [result.row_tree]
    assert all((np.diff(tree.height) < 0).any() for tree in trees)
    high, low = result.axes["row_tree"].get_xlim()
    assert low <= heights.min() < heights.max() < high


def test_given_cluster_numbers_have_the_colours_of_a_cut():
    cut, given = (
        legends(fh.plot.dendrogram(TREE, annotations=SAMPLES[["sex", "subtype"]], **how))["cluster"]
        for how in ({"k": 5}, {"clusters": TREE.cut(5)})
    )
    assert given == cut
