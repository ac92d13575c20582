"""Layers, embeddings and named annotations of AnnData give the results of the arrays and columns themselves."""

import inspect

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from scipy import sparse

import fasthclust as fh

RANDOM = np.random.default_rng(0)
TABLE = RANDOM.normal(size=(24, 8)) + np.repeat(3 * RANDOM.normal(size=(2, 8)), 12, axis=0)
CELLS = anndata.AnnData(
    RANDOM.normal(size=(24, 8)),
    obs=pd.DataFrame(
        {"type": np.repeat(["B", "T"], 12), "run": ["x", "y"] * 12, "size": np.arange(1, 25)},
        [f"cell{i}" for i in range(24)],
    ),
    var=pd.DataFrame({"symbol": list("ABCDEFGH"), "family": list("uuuuvvvv")}, [f"gene{i}" for i in range(8)]),
    layers={"log": TABLE, "sparse": sparse.csr_matrix(TABLE)},
    obsm={"X_pca": TABLE},
)
TYPES = CELLS.obs["type"].to_numpy()
TREE = fh.hclust(TABLE)

CALLS = {
    "linkage": fh.linkage,
    "pdist": fh.pdist,
    "dist": lambda data, **part: fh.dist(data, **part).values,
    "hclust": lambda data, **part: fh.hclust(data, **part).Z,
    "diana": lambda data, **part: fh.diana(data, **part).Z,
    "clusters": lambda data, **part: fh.clusters(data, k=5, **part),
    "overlap": lambda data, **part: fh.topological_overlap(data, **part).values,
    "mds": lambda data, **part: fh.mds(data, **part).points,
    "silhouette": lambda data, **part: fh.silhouette(data, TYPES, **part).widths,
    "subtypes": lambda data, **part: fh.subtypes(data, TYPES, **part).profiles,
    "bootstrap": lambda data, **part: fh.bootstrap(data, replicates=4, **part).counts,
    "gap": lambda data, **part: fh.gap_statistic(data, max_k=3, replicates=3, **part).table["gap"],
    "cophenetic": TREE.cophenetic_correlation,
    "order": lambda data, **part: TREE.optimal_order(data, **part).order,
}


@pytest.mark.parametrize("part", [{"layer": "log"}, {"layer": "sparse"}, {"use_rep": "X_pca"}], ids=str)
@pytest.mark.parametrize("call", CALLS)
def test_a_layer_or_an_embedding_stands_for_the_table(call, part):
    assert_allclose(CALLS[call](CELLS, **part), CALLS[call](TABLE), atol=1e-12)


def test_every_function_that_takes_a_labelled_table_takes_a_layer():
    functions = [getattr(fh, name) for name in fh.__all__ if not name.startswith("read_")]
    parameters = [inspect.signature(function).parameters for function in functions if inspect.isfunction(function)]
    taking = [{"layer", "use_rep"} <= set(names) for names in parameters if "label_column" in names]
    assert len(taking) > 15
    assert all(taking)


def test_a_screen_takes_the_names_of_its_clusters_and_variables():
    named = fh.batch_screen(CELLS, "type", ["run", "size"], use_rep="X_pca")
    assert repr(named) == repr(fh.batch_screen(TABLE, TYPES, CELLS.obs[["run", "size"]].to_dict("list")))


def test_labels_stay_and_an_embedding_has_its_own_features():
    assert list(fh.hclust(CELLS, use_rep="X_pca").labels) == list(CELLS.obs_names)
    assert list(fh.hclust(CELLS, layer="log", of="columns").labels) == list(CELLS.var_names)
    assert fh.dist(CELLS, use_rep="X_pca", of="columns").labels is None
    assert_array_equal(fh.pdist(CELLS, use_rep="X"), fh.pdist(CELLS.X))


def test_variables_are_named_in_obs_or_for_columns_in_var():
    assert_array_equal(
        fh.hclust(CELLS, "average", members="size").Z, fh.hclust(CELLS.X, "average", members=range(1, 25)).Z
    )
    assert repr(fh.medoids(CELLS, "type", layer="log")) == repr(fh.medoids(CELLS, TYPES, layer="log"))
    assert repr(fh.medoids(CELLS, "family", of="columns")) == repr(fh.medoids(CELLS, list("uuuuvvvv"), of="columns"))


def test_a_heatmap_takes_a_layer_and_the_names_of_its_annotations():
    result = fh.plot.heatmap(
        CELLS,
        layer="log",
        row_split="type",
        row_annotations=["run", "size"],
        col_annotations="family",
        col_labels="symbol",
    )
    assert_equal(result.data.to_numpy(), TABLE[np.ix_(result.row_order, result.col_order)])
    assert {"row_annotations[run]", "row_annotations[size]", "col_annotations[family]"} <= set(result.axes)
    assert list(TYPES[result.row_order]) == sorted(TYPES)
    assert {text.get_text() for text in result.axes["heatmap"].get_xticklabels()} == set("ABCDEFGH")


@pytest.mark.parametrize(
    ("data", "arguments", "message"),
    [
        (CELLS, {"layer": "raw"}, "layer names 'raw', which is not in .layers. That holds 'log', 'sparse'"),
        (CELLS, {"use_rep": "X_umap"}, "not in .obsm. That holds 'X_pca'"),
        (CELLS, {"layer": "log", "use_rep": "X_pca"}, "not both"),
        (CELLS, {"members": "family"}, "members names 'family', which is not in .obs"),
        (CELLS, {"members": ["size", "weight"]}, "members names 'weight'"),
        (TABLE, {"layer": "log"}, "layer= names a part of an AnnData object"),
    ],
)
def test_a_name_that_is_not_there_is_refused(data, arguments, message):
    with pytest.raises(ValueError, match=message):
        fh.hclust(data, **arguments)


@pytest.mark.parametrize(
    "call",
    [
        lambda data, groups, **part: fh.silhouette(data, groups, **part).widths,
        lambda data, groups, **part: fh.subtypes(data, groups, **part).assign(data, **part).correlation,
        lambda data, groups, **part: fh.batch_screen(data, groups, groups, **part).tests["effect"],
        lambda data, _, **part: fh.mds(data, **part).points,
        lambda data, _, **part: fh.gap_statistic(data, replicates=2, **part).table["gap"],
        lambda data, _, **part: fh.prediction_strength(data, replicates=2, **part).splits,
        lambda data, _, **part: fh.choose_k(data, replicates=2, **part).table["gap"],
        lambda data, _, **part: fh.bootstrap(data, replicates=2, **part).counts,
        lambda data, _, **part: fh.consensus(data, replicates=5, **part).matrix(2),
        lambda data, _, **part: fh.significance(data, replicates=20, **part).table["index"],
    ],
)
def test_the_judging_functions_take_a_layer_an_embedding_and_named_clusters(call):
    values, groups = np.random.default_rng(0).normal(size=(14, 12)), list("ab") * 7
    data = anndata.AnnData(np.zeros((14, 12)), layers={"log": values}, obsm={"pca": values})
    data.obs["group"] = groups
    for part in ({"layer": "log"}, {"use_rep": "pca"}):
        np.testing.assert_allclose(call(data, "group", **part), call(values, groups))
