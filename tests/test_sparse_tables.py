"""Sparse tables give what their dense twins give, without becoming dense."""

import anndata
import numpy as np
import pandas as pd
import pytest
from naive import assert_every_merge_is_closest
from numpy.testing import assert_allclose, assert_array_equal
from routes import forced
from scipy import sparse, stats
from scipy.cluster import hierarchy
from scipy.spatial import distance

import fasthclust as fh
from fasthclust._distances import as_source
from fasthclust.sklearn import AgglomerativeClustering

BOOLEAN = ["jaccard", "dice", "rogerstanimoto", "russellrao", "sokalsneath", "yule"]


def words(n, decimals=None, width=300, seed=0):
    """Rows of about ten entries in which some columns are common, like words."""
    rng = np.random.default_rng(seed)
    rows = np.repeat(np.arange(n), rng.integers(6, 14, size=n))
    values = 1 + 2 * rng.random(len(rows))
    places = rows, (width * rng.random(len(rows)) ** 3).astype(int)
    return sparse.csr_array((values if decimals is None else values.round(decimals), places), shape=(n, width))


def widened(table):
    """The same rows among so many empty columns that no machine could make them dense."""
    return sparse.csr_array((table.data, table.indices.astype(np.int64) << 30, table.indptr), (table.shape[0], 1 << 40))


@pytest.mark.parametrize("decimals", [0, 1, None])
@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cityblock", "hamming", *BOOLEAN])
def test_distances_have_the_bits_of_scipy(metric, decimals):
    table = words(150, decimals)
    table.data[::7] *= -1
    dense = table.toarray() != 0 if metric in BOOLEAN else table.toarray()
    assert_array_equal(fh.pdist(table, metric), distance.pdist(dense, metric))


def test_a_frame_of_sparse_columns_stays_sparse_unless_it_leaves_out_something_else():
    dense = pd.DataFrame(words(60).toarray()).rename(index=str)
    for fill in (0, 1, np.nan):
        frame = dense.astype(pd.SparseDtype(float, fill))
        assert sparse.issparse(as_source(frame).table.values) == (fill == 0)
        pd.testing.assert_frame_equal(fh.dist(frame).square(), fh.dist(dense).square())


@pytest.mark.parametrize("metric", ["cosine", "correlation"])
def test_angles_keep_their_digits_in_equal_full_and_offset_rows(metric):
    dense = words(60).toarray()
    dense[1], dense[2], dense[3] = dense[0], dense[2] + 1e9, dense[3] + (np.arange(300) > 9)
    found = fh.pdist(sparse.csr_array(dense), metric)
    assert_allclose(found, fh.pdist(dense, metric), atol=1e-14)
    assert found[0] == 0


@pytest.mark.parametrize(
    ("method", "metric", "decimals"),
    [
        ("ward", "euclidean", 1),
        ("centroid", "euclidean", 0),
        ("single", "cityblock", 1),
        ("complete", "jaccard", 0),
        ("average", "cosine", None),
        ("weighted", "correlation", None),
    ],
)
def test_trees_are_those_of_scipy_ties_included(method, metric, decimals):
    table = words(1200, decimals, width=100)
    assert_allclose(fh.linkage(table, method, metric), hierarchy.linkage(table.toarray(), method, metric), rtol=1e-10)


@pytest.mark.parametrize(
    ("method", "metric"),
    [("average", "cosine"), ("weighted", "cosine"), ("average", "correlation"), ("ward", "euclidean")],
)
def test_the_route_in_linear_memory_gives_the_same_tree(method, metric):
    def by_index(table, **settings):
        return forced("chain over an inverted index", table, method, metric, most_rows_in_peer_order=0, **settings)

    table = words(4200)
    Z = by_index(table)
    assert_allclose(Z, forced("row pool", table, method, metric), rtol=1e-10)
    assert_array_equal(by_index(table, threads=2), Z)

    rng = np.random.default_rng(0)
    copies = words(60, 0)[rng.integers(60, size=200)]
    copies.data[::40] += 1e-9 * rng.random(len(copies.data[::40]))
    assert_every_merge_is_closest(by_index(copies), distance.pdist(copies.toarray(), metric), method, atol=1e-13)


@pytest.mark.parametrize("form", ["csc", "coo", "lil", "dok", "bsr"])
@pytest.mark.parametrize("dtype", [np.float32, np.uint8, bool])
def test_every_format_and_type_gives_the_same_tree(form, dtype):
    table = words(40).astype(dtype)
    expected = fh.hclust(table.toarray().astype(float))
    assert_array_equal(fh.hclust(table.asformat(form)).Z, expected.Z)
    assert_array_equal(fh.hclust(table.T.asformat(form), of="columns").Z, expected.Z)


@pytest.mark.parametrize(
    "run",
    [
        fh.pdist,
        lambda x: fh.pdist(x, "minkowski", p=1),
        lambda x: fh.dist(x, "cosine").values,
        lambda x: fh.linkage(x, "average", "jaccard", optimal_ordering=True),
        lambda x: fh.hclust(x, "ward.D2", connectivity="adjacent").Z,
        lambda x: fh.hclust(x).cophenetic_correlation(x),
        lambda x: fh.silhouette(x, np.arange(50) % 3).widths,
        lambda x: fh.hclust(x, "average", scale=True).merge,
        lambda x: fh.diana(x).height,
        lambda x: fh.mds(x).points,
        lambda x: fh.hierarchy.fclusterdata(x, 3, "maxclust"),
        lambda x: fh.fastcluster.linkage_vector(x, "ward"),
        lambda x: fh.sklearn.ward_tree(x)[0],
        lambda x: AgglomerativeClustering(4, linkage="average", metric="cosine").fit_predict(x),
    ],
)
def test_a_table_too_wide_to_be_dense_is_taken(run):
    assert_allclose(run(widened(words(50))), run(words(50).toarray()), atol=1e-12)


def test_anndata_keeps_its_labels():
    cells = anndata.AnnData(words(50), pd.DataFrame(index=[f"c{i}" for i in range(50)]))
    tree = fh.hclust(cells, "average", "pearson")
    assert list(tree.labels) == list(cells.obs_names)
    assert_allclose(tree.Z, fh.hclust(cells.X.toarray(), "average", "pearson").Z)


def test_repeated_unsorted_and_zero_entries_are_read_as_scipy_reads_them_and_left_alone():
    fields = np.array([1.0, 2, 0, 3, 4, 5]), np.array([9, 2, 5, 9, 2, 7]), np.array([0, 4, 5, 6])
    table = sparse.csr_array(tuple(field.copy() for field in fields), shape=(3, 100))
    for metric in ("euclidean", "jaccard"):
        assert_array_equal(fh.pdist(table, metric), distance.pdist(table.toarray(), metric))
    for kept, field in zip((table.data, table.indices, table.indptr), fields, strict=True):
        assert_array_equal(kept, field)


@pytest.mark.parametrize(
    ("value", "metric", "message"),
    [
        (np.nan, "euclidean", r"missing values \(NaN\) in 2 rows: 3, 7"),
        (np.inf, "cosine", "infinite values in 2 rows: 3, 7"),
        (0, "cosine", "2 all-zero rows: 3, 7"),
        (0, "correlation", "2 constant rows: 3, 7"),
        (0, "dice", "between rows 3 and 7, which are both all zero"),
    ],
)
def test_bad_rows_are_named(value, metric, message):
    table = words(20)
    for row in (3, 7):
        table.data[table.indptr[row] : table.indptr[row + 1]] = value
    with pytest.raises(ValueError, match=message):
        fh.linkage(widened(table), "average", metric)


WIDE = 100_000  # With 50 rows, too many values to be made dense for the sake of ties.


def spread_out(table):
    """The same rows with their columns spread over WIDE, and the columns that they went to."""
    used = np.arange(table.shape[1]) * (WIDE // table.shape[1])
    return sparse.csr_array((table.data, used[table.indices], table.indptr), (table.shape[0], WIDE)), used


def stays_sparse(table, metric, **settings):
    scale = settings.pop("scale", False)
    return sparse.issparse(as_source(table, metric, scale=scale, options=settings).table.values)


@pytest.mark.parametrize(
    "metric", ["euclidean", "sqeuclidean", "cityblock", "cosine", "correlation", "hamming", *BOOLEAN]
)
@pytest.mark.parametrize("unused", [0, 1e-6, 1])
def test_weights_leave_a_table_sparse_and_give_the_distances_of_scipy(metric, unused):
    table, used = spread_out(words(50))
    table = table != 0 if metric in ("hamming", *BOOLEAN) else table
    weights = np.full(WIDE, float(unused))
    weights[used] = np.random.default_rng(0).random(300) * (np.arange(300) % 7 != 3)
    weights[0] = 500  # so that the rows with this feature hold most of the weight, unless the unused ones do
    before = table.data.copy()
    assert stays_sparse(table, metric, w=weights)
    # One column with the weight of all the empty ones stands for them.
    narrow = np.c_[table[:, used].toarray(), np.zeros(50, table.dtype)]
    expected = distance.pdist(narrow, metric, w=np.r_[weights[used], unused * (WIDE - 300)])
    assert_allclose(
        fh.pdist(table, metric, w=weights), expected, rtol=0, atol=WIDE * np.finfo(float).eps * expected.max()
    )
    assert_array_equal(table.data, before)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("metric", "power"), [("euclidean", 0.5), ("sqeuclidean", 1), ("cityblock", 1)])
def test_scaling_leaves_a_table_sparse_and_counts_constant_features_as_missing(metric, power, weighted):
    dense = words(50).toarray()
    dense[:, 5], dense[:, 6] = 0.1, 1e12 + np.arange(50) % 4
    table, used = spread_out(sparse.csr_array(dense))
    weights = 1 + np.arange(WIDE) % 5 * weighted
    options = {"w": weights} if weighted else {}
    assert stays_sparse(table, metric, scale=True, **options)
    varies = np.ptp(dense, axis=0) > 0
    kept = weights[used[varies]]
    expected = distance.pdist(stats.zscore((dense - dense[0])[:, varies], ddof=1), metric, w=kept)
    assert_allclose(
        fh.dist(table, metric, scale=True, **options).values,
        expected * (weights.sum() / kept.sum()) ** power,
        rtol=1e-12,
    )
    assert_array_equal(table[:, used].toarray(), dense)


@pytest.mark.parametrize("settings", [{"scale": True}, {"w": np.arange(300) / 7}])
def test_a_small_table_keeps_the_last_digits_of_its_dense_twin_under_weights_and_scaling(settings):
    table = words(50, 0)
    assert_array_equal(fh.dist(table, **settings).values, fh.dist(table.toarray(), **settings).values)


@pytest.mark.parametrize(
    "settings",
    [
        {"metric": "cosine"},
        {"scale": "columns"},
        {"scale": "rows", "metric": "pearson"},
        {"row_split": np.arange(50) % 2},
    ],
)
def test_a_heatmap_clusters_the_sparse_table(settings, monkeypatch):
    table, seen = words(50), []
    monkeypatch.setattr("fasthclust._distances.sparse._MOST_DENSE_FOR_TIES", 0)
    settings = {"col_order": np.arange(300), **settings}
    expected = fh.plot.heatmap(table.toarray(), **settings)
    monkeypatch.setattr(
        "fasthclust.plot._model.clusterer.hclust",
        lambda table, *arguments, **control: seen.append(table.values) or fh.hclust(table, *arguments, **control),
    )
    found = fh.plot.heatmap(table, **settings)
    assert {sparse.issparse(values) for values in seen} == {True}
    assert_array_equal(found.row_order, expected.row_order)
    assert_array_equal(found.data, expected.data)
    if expected.row_tree is not None:
        assert_allclose(found.row_tree.Z, expected.row_tree.Z)


@pytest.mark.parametrize(
    ("run", "why"),
    [
        (lambda x: fh.hclust(x, metric="cosine", scale=True), "scale=True centres each feature"),
        (lambda x: fh.hclust(x, metric="spearman"), "This call reads every value"),
        (fh.plot.heatmap, "A heatmap draws every cell"),
        (fh.gap_statistic, "The gap statistic simulates features"),
    ],
)
def test_a_call_that_needs_the_dense_table_says_so_before_the_work(run, why):
    with pytest.raises(MemoryError, match=rf"{why}, so the sparse matrix of shape \(50, \d+\) must be made dense"):
        run(widened(words(50)))


@pytest.mark.parametrize(
    "settings", [{"metric": "euclidean"}, {"metric": "pearson"}, {"metric": "manhattan", "scale": True}]
)
@pytest.mark.parametrize(
    "run",
    [
        lambda x, **settings: fh.bootstrap(x, replicates=3, **settings).counts,
        lambda x, **settings: fh.consensus(x, max_k=3, replicates=8, **settings).matrix(3),
        lambda x, **settings: fh.prediction_strength(x, max_k=4, replicates=4, **settings).splits,
    ],
)
def test_resampling_leaves_a_table_sparse(run, settings, monkeypatch):
    table = sparse.random_array((40, 400), density=0.1, rng=0).tocsr()
    expected = run(table.toarray(), **settings)
    monkeypatch.setattr("fasthclust._distances.sparse._MOST_DENSE_FOR_TIES", 0)
    monkeypatch.delattr("fasthclust._input.arrays._dense")
    assert_array_equal(run(table, **settings), expected)


def test_consensus_makes_a_sparse_table_dense_for_its_test():
    found, expected = (fh.consensus(x, max_k=3, replicates=8, references=19) for x in (words(30), words(30).toarray()))
    assert_allclose(found.null["null_pac"], expected.null["null_pac"])
