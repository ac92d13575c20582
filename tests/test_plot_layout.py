"""No text overlaps or is cut off."""

import io
import pickle

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from figure_checks import chain, close_figures, random_tree, text_faults, written  # noqa: F401

import fasthclust as fh

SIZES = [(5, "s"), (5, "Éğ a very long label " * 5), (200, "Tumour sample with a long name "), (20_000, "gene ")]
IDS = ["5", "5-long", "200-long", "20000"]


def sample_sheet(n, stem):
    rng = np.random.default_rng(n)
    columns = {
        "group": rng.choice([f"{stem}{letter}" for letter in "abc"], n),
        "a measurement with a long name": rng.normal(size=n) * 1e4,
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(400, size=n), "D"),
    }
    return pd.DataFrame(columns, index=[f"{stem}{i}" for i in range(n)])


@pytest.mark.parametrize("orientation", ["top", "bottom", "left", "right", "circular"])
@pytest.mark.parametrize(("n", "stem"), SIZES, ids=IDS)
def test_dendrogram_text_is_clear(n, stem, orientation):
    sheet = sample_sheet(n, stem)
    tree = random_tree(n, sheet.index)
    ax = fh.plot.dendrogram(tree, color_by=sheet["group"], annotations=sheet, k=3, orientation=orientation, title=stem)
    assert text_faults(ax.figure) == []
    assert len({text.get_text() for text in written(ax.figure)} & set(sheet.index)) == (n if n <= 200 else 0)


@pytest.mark.parametrize("orientation", ["top", "right", "circular"])
@pytest.mark.parametrize("option", ["hang", "truncate", "node_text", "labels"])
def test_dendrogram_options_keep_text_clear(option, orientation):
    sheet = sample_sheet(40, "sample ")
    tree = random_tree(40, sheet.index)
    value = {"hang": 0.1, "truncate": 9, "node_text": ["100/99"] * 39, "labels": tree.ordered_labels[-12:]}[option]
    ax = fh.plot.dendrogram(tree, annotations=sheet["group"], orientation=orientation, **{option: value})
    assert text_faults(ax.figure) == []


@pytest.mark.parametrize("orientation", ["top", "left"])
def test_node_text_avoids_hanging_labels(orientation):
    tree = random_tree(30, [f"sample {i}" for i in range(30)])
    ax = fh.plot.dendrogram(tree, hang=0.01, node_text=["100/99"] * 29, orientation=orientation)
    assert text_faults(ax.figure) == []
    assert sum(text.get_gid() == "node" for text in ax.texts) > 20


@pytest.mark.parametrize(("labels", "count"), [(None, 0), (True, 100)])
def test_tiny_labels_are_written_only_on_request(labels, count):
    ax = fh.plot.dendrogram(random_tree(100), labels=labels, ax=plt.subplots(figsize=(4, 3))[1])
    assert len(ax.get_xticklabels()) == count


@pytest.mark.parametrize("layout", [None, "constrained", "tight"])
def test_panels_side_by_side_stay_clear_of_each_other(layout):
    sheet = sample_sheet(20, "a rather long sample name ")
    figure, axes = plt.subplots(1, 3, figsize=(14, 4), layout=layout)
    for ax, orientation in zip(axes, ["top", "left", "circular"], strict=True):
        tree = random_tree(20, sheet.index)
        assert fh.plot.dendrogram(tree, color_by=list("ab") * 10, orientation=orientation, title="Title", ax=ax) is ax
    assert text_faults(figure) == []
    assert len(axes[0].get_xticklabels()) == 20


@pytest.mark.parametrize(("n", "stem"), SIZES, ids=IDS)
def test_heatmap_text_is_clear(n, stem):
    rows, columns = sample_sheet(n, stem), sample_sheet(min(n, 30), stem)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(n, len(columns))), rows.index, columns.index)
    result = fh.plot.heatmap(
        table,
        row_tree=random_tree(n, rows.index),
        row_annotations=rows,
        col_annotations=columns,
        row_k=3,
        col_k=4,
        row_labels=n <= 200 or rows.index[:40],
        numbers=n == 5,
        title=stem,
    )
    assert text_faults(result.figure) == []


@pytest.mark.parametrize("dpi", [72, 100, 300])
def test_text_stays_clear_at_other_resolutions(dpi):
    sheet = sample_sheet(100, "illegible little label ")
    ax = fh.plot.dendrogram(random_tree(100, sheet.index), annotations=sheet)
    ax.figure.set_dpi(dpi)
    assert text_faults(ax.figure) == []


def test_a_variable_with_hundreds_of_categories_gets_a_short_legend():
    ax = fh.plot.dendrogram(random_tree(300), color_by=[f"patient {i}" for i in range(300)])
    assert ax.get_legend().get_texts()[-1].get_text() == "and 281 more"
    assert text_faults(ax.figure) == []


@pytest.mark.parametrize("orientation", ["top", "circular"])
def test_a_chain_of_100000_leaves_draws(orientation):
    figure = fh.plot.dendrogram(chain(100_000), k=3, orientation=orientation).figure
    figure.canvas.draw()
    assert (np.asarray(figure.canvas.buffer_rgba())[..., :3] < 250).any(axis=2).mean() > 0.2


def test_labels_stay_text_and_settings_stay_as_they_were():
    names = ["$a_1$", r"$\broken{$", "_hidden", 'é "q" (x), [y]', "50% & #1"]
    table = pd.DataFrame(np.arange(25.0).reshape(5, 5) ** 2, names, names)
    sheet = pd.DataFrame({names[1]: names, names[1] * 2: np.linspace(0, 1, 5)}, names)
    settings = dict(matplotlib.rcParams.copy())
    figures = [
        fh.plot.heatmap(table, row_annotations=sheet, title=names[1], value_label=names[1]).figure,
        fh.plot.dendrogram(fh.hclust(table), annotations=sheet, node_text=names[:4], height_label=names[1]).figure,
        fh.plot.dendrogram(fh.hclust(table), orientation="circular").figure,
    ]
    for figure in figures:
        ours = [text for text in written(figure) if text.get_text() in names]
        assert {text.get_text() for text in ours} == set(names)
        assert not any(text.get_parse_math() for text in ours)
    settings["backend"] = matplotlib.rcParams["backend"]
    assert dict(matplotlib.rcParams) == settings


@pytest.mark.parametrize("kind", ["png", "pdf", "svg"])
def test_a_figure_survives_pickling_and_a_tight_box(kind):
    result = fh.plot.heatmap(np.arange(12).reshape(4, 3) ** 2, col_annotations={"v": list("aab")})
    figure, saved = pickle.loads(pickle.dumps(result.figure)), io.BytesIO()
    figure.savefig(saved, format=kind, bbox_inches="tight")
    assert len(saved.getvalue()) > 2000
    assert text_faults(figure) == []
