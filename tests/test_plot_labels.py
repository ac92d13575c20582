import numpy as np
import pandas as pd
import pytest
from figure_checks import close_figures, written  # noqa: F401

import fasthclust as fh

TABLE = pd.DataFrame([[1, 2], [2, 1], [5, 6]], ["g1", "g2", "g3"], ["x", "y"])
TREE = fh.hclust(TABLE)
FIGURES = {
    "heatmap": lambda labels: fh.plot.heatmap(TABLE, row_labels=labels),
    "dendrogram": lambda labels: fh.plot.dendrogram(TREE, labels=labels),
    "tanglegram": lambda labels: fh.plot.tanglegram(TREE, TREE, labels=labels),
}


def words(result):
    return {text.get_text() for text in written(result.figure)}


@pytest.mark.parametrize("figure", FIGURES)
@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ({"g1": "TP53", "g2": "MYC", "g3": None, "g4": "EGFR"}, {"TP53", "MYC", "g3"}),
        (pd.Series(["EGFR", "MYC", "TP53"], ["g3", "g2", "g1"]), {"TP53", "MYC", "EGFR"}),
        ({"g2": "MYC"}, {"MYC"}),
        (np.array([True, False, True]), {"g1", "g3"}),
        (pd.Series([True, False, False], ["g3", "g2", "g1"]), {"g3"}),
        (pd.Series(["g2"], ["liver"]), {"g2"}),
    ],
)
def test_labels_can_be_renamed_or_chosen(figure, labels, expected):
    assert words(FIGURES[figure](labels)) & {"TP53", "MYC", "EGFR", *TABLE.index} == expected


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"q": "MYC"}, "none of the labels"),
        ([True, False], "2 values"),
        ([True, None, False], "nothing missing"),
        (pd.Series(["A", "B"], ["g1", "g1"]), "two names for 'g1'"),
    ],
)
def test_labels_that_cannot_be_used_are_refused(labels, message):
    with pytest.raises(ValueError, match=message):
        fh.plot.dendrogram(TREE, labels=labels)


def test_a_mask_chooses_among_leaves_without_labels():
    ax = fh.plot.dendrogram(TREE.Z, labels=[False, False, True])
    assert [text.get_text() for band in ax.child_axes for text in band.texts] == ["2"]


def test_the_levels_of_a_multiindex_are_joined():
    index = pd.MultiIndex.from_tuples([("liver", 1), ("liver", 2), ("lung", 1)])
    assert {"liver / 1", "lung / 1"} <= words(fh.plot.heatmap(TABLE.set_axis(index)))


def test_a_list_of_series_gives_a_strip_each():
    strips = [pd.Series(list("ab"), list("xy"), name="batch"), pd.Series(list("mf"), list("yx"), name="sex")]
    assert {"col_annotations[batch]", "col_annotations[sex]"} <= set(
        fh.plot.heatmap(TABLE, col_annotations=strips).axes
    )
