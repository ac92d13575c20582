"""Odd input gives the result of a clean copy, or an error that names the cause, whichever way it comes in."""

import anndata
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial import distance

import fasthclust as fh
from fasthclust import _core, fastcluster
from fasthclust.sklearn import AgglomerativeClustering


def by_hclust(data, method, **arguments):
    return fh.hclust(data, "ward.D2" if method == "ward" else method, **arguments).Z


def by_estimator(data, method, **arguments):
    return AgglomerativeClustering(1, linkage=method, **arguments).fit(data).tree_.Z


DOORS = {"linkage": fh.linkage, "hclust": by_hclust, "fastcluster": fastcluster.linkage, "estimator": by_estimator}


def by_pdist(data, method, **arguments):
    return fh.linkage(fh.pdist(data, **arguments), method)


def by_dist(data, method, **arguments):
    return by_hclust(fh.dist(data, **arguments), method)


def by_shorthand(data, method):
    return getattr(fh.hierarchy, method)(data)


def by_fastcluster_shorthand(data, method):
    return getattr(fastcluster, method)(data)


# These take observations, and name the rows for which a metric is undefined.
METRIC_DOORS = DOORS | {"linkage_vector": fastcluster.linkage_vector, "dist": by_dist}
SHORTHANDS = {"shorthand": by_shorthand, "fastcluster shorthand": by_fastcluster_shorthand}
TABLE_DOORS = METRIC_DOORS | SHORTHANDS | {"pdist": by_pdist}
X = np.random.default_rng(0).integers(1000, size=(12, 5)).astype(float)
D = distance.squareform(distance.pdist(X))
NAMES = [f"g{i}" for i in range(12)]


@pytest.fixture(params=DOORS)
def cluster(request):
    return DOORS[request.param]


@pytest.fixture(params=METRIC_DOORS)
def with_metric(request):
    return METRIC_DOORS[request.param]


@pytest.fixture(params=TABLE_DOORS)
def any_door(request):
    return TABLE_DOORS[request.param]


def changed(array, where, value):
    array = array.copy()
    array[where] = value
    return array


def named(array):
    return pd.DataFrame(array, index=NAMES)


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


CONTAINERS = {
    "float16": lambda x: x.astype(np.float16),
    "float32": lambda x: x.astype(np.float32),
    "long double": lambda x: x.astype(np.longdouble),
    "uint16": lambda x: x.astype(np.uint16),
    "objects": lambda x: x.astype(object),
    "big-endian": lambda x: x.astype(">f8"),
    "Fortran": np.asfortranarray,
    "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "reversed": lambda x: x[::-1].copy()[::-1],
    "unaligned": lambda x: np.frombuffer(b"\0" + x.tobytes(), offset=1).reshape(x.shape),
    "read-only": read_only,
    "lists": np.ndarray.tolist,
    "nothing masked": np.ma.array,
    "pandas": pd.DataFrame,
    "unaligned pandas": lambda x: pd.DataFrame(
        np.frombuffer(b"\0" + x.tobytes(), offset=1).reshape(x.shape), copy=False
    ),
    "nullable": lambda x: pd.DataFrame(x).convert_dtypes(),
    "Arrow-backed": lambda x: pd.DataFrame(x).convert_dtypes(dtype_backend="pyarrow"),
    "polars": lambda x: pl.DataFrame(x, orient="row"),
    "Arrow": lambda x: pa.table({f"f{k}": column for k, column in enumerate(x.T)}),
    "sparse matrix": sparse.csr_matrix,
    "sparse array": sparse.coo_array,
    "AnnData": lambda x: anndata.AnnData(sparse.csr_matrix(x)),
}


@pytest.mark.parametrize("kind", CONTAINERS)
def test_any_container_gives_the_tree_of_float64(any_door, kind):
    assert_allclose(any_door(CONTAINERS[kind](X), "average"), hierarchy.linkage(X, "average"), rtol=1e-14)


def test_booleans_are_zeros_and_ones(any_door):
    assert_array_equal(any_door(X > 500, "average"), any_door((X > 500).astype(float), "average"))


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_mapped_matrix_is_read_and_left_unchanged(cluster, dtype, order, tmp_path):
    square = D.astype(dtype, order=order)
    np.save(tmp_path / "square.npy", square)
    mapped = np.load(tmp_path / "square.npy", mmap_mode="r")
    expected = hierarchy.linkage(distance.squareform(square), "average")
    assert_allclose(cluster(mapped, "average", metric="precomputed"), expected, rtol=1e-14)


def test_a_distance_matrix_is_not_clustered_as_observations_unless_a_metric_is_named(cluster):
    for square in (D, 1 - np.corrcoef(X), pd.DataFrame(D), changed(D, np.diag_indices(12), np.nan)):
        with pytest.raises(ValueError, match=r'metric="precomputed".*metric="euclidean"'):
            cluster(square, "average")
    assert_allclose(cluster(D, "average", metric="euclidean"), hierarchy.linkage(distance.pdist(D), "average"))


def test_other_square_tables_are_observations(any_door):
    for square in (X[:5],) if any_door in (by_hclust, by_dist) else (X[:5], changed(D, (0, 1), 1), -D):
        assert_allclose(any_door(square, "single"), hierarchy.linkage(distance.pdist(square)))


@pytest.mark.parametrize("method", ["average", "ward"])
def test_rounding_errors_in_a_precomputed_matrix_are_accepted(cluster, method):
    x = np.r_[X, X[:1]]
    square = changed(1 - np.corrcoef(x), ([0, 12], [12, 0]), [-2e-16, 1e-16])
    Z = cluster(square, method, metric="precomputed")
    assert Z[0, 2] == 0
    assert_allclose(Z, hierarchy.linkage(distance.pdist(x, "correlation"), method), atol=1e-14)


@pytest.mark.parametrize(
    ("square", "message"),
    [
        (changed(D, (7, 2), 1), "not symmetric: from 'g2' to 'g7'"),
        (changed(D, (7, 2), np.nan), "not symmetric: from 'g2' to 'g7'"),
        (changed(D, ([7, 2], [2, 7]), np.nan), "'g2' and 'g7' is NaN"),
        (changed(D, ([7, 2], [2, 7]), np.inf), "'g2' and 'g7' is infinite"),
        (changed(D, ([7, 2], [2, 7]), -5), "'g2' and 'g7' is negative"),
        (np.corrcoef(X), "zero diagonal.*1 - r"),
        (changed(D, np.diag_indices(12), np.nan), "Fill the diagonal with 0"),
        (X, "square"),
    ],
)
def test_a_bad_precomputed_matrix_is_refused_by_name(cluster, square, message):
    with pytest.raises(ValueError, match=message):
        cluster(named(square), "ward", metric="precomputed")


def test_asymmetry_is_found_anywhere_in_a_large_matrix():
    square = distance.squareform(distance.pdist(np.arange(300.0)[:, None]))
    for i, j in [(0, 299), (127, 128), (298, 299), (130, 260)]:
        with pytest.raises(ValueError, match=f"from {i} to {j} "):
            fh.linkage(changed(square, (j, i), 0.5), metric="precomputed")


def test_a_sparse_matrix_with_gaps_is_refused(cluster):
    with pytest.raises(ValueError, match="leaves pairs out"):
        cluster(sparse.csr_array(D * (D < 700)), "average", metric="precomputed")


@pytest.mark.parametrize("method", ["single", "complete", "average", "weighted"])
def test_negated_similarities_are_clustered(cluster, method):
    square = -np.exp(-D / 1000)
    expected = hierarchy.linkage(distance.squareform(square, checks=False), method)
    assert_allclose(cluster(square, method, metric="precomputed"), expected)


@pytest.mark.parametrize("metric", ["dice", "braycurtis"])
def test_an_undefined_pair_is_named(with_metric, metric):
    with pytest.raises(ValueError, match=f"{metric} is undefined.*rows 'g3' and 'g8', which are both all zero"):
        with_metric(named(changed(X, [3, 8], 0)), "average", metric=metric)


@pytest.mark.parametrize(
    ("metric", "value", "kind"),
    [("correlation", 2.0, "constant"), ("correlation", 0.1, "constant"), ("cosine", 0, "all-zero")],
)
def test_rows_without_a_direction_are_named(with_metric, metric, value, kind):
    with pytest.raises(ValueError, match=f"{metric} is undefined for 2 {kind} rows: 3, 8"):
        with_metric(changed(X, [3, 8], value), "average", metric=metric)


def test_infinity_is_refused_by_row(any_door):
    with pytest.raises(ValueError, match="infinite values in 1 row: 4"):
        any_door(changed(X, (4, 1), -np.inf), "average")


GAP = changed(X, (4, 1), np.nan)


@pytest.mark.parametrize(
    "data",
    [
        GAP,
        np.ma.array(X, mask=np.isnan(GAP)),
        list(np.ma.array(X, mask=np.isnan(GAP))),
        changed(X.astype(object), (4, 1), None).tolist(),
        pd.DataFrame(GAP).convert_dtypes(),
        pd.DataFrame(changed(X.astype(object), (4, 1), pd.NA)),
        pl.DataFrame(GAP, orient="row", nan_to_null=True),
    ],
)
def test_missing_values_are_left_out_by_hclust_and_refused_by_the_rest(any_door, data):
    if any_door in (by_hclust, by_dist):
        assert_array_equal(any_door(data, "average"), fh.hclust(fh.dist(GAP), "average").Z)
    else:
        with pytest.raises(ValueError, match=r"missing values \(NaN\) in 1 row: 4"):
            any_door(data, "average")


@pytest.mark.parametrize("function", [fh.dist, fh.hclust])
@pytest.mark.parametrize("metric", ["euclidean", "maximum", "binary", "canberra", "pearson", "spearman"])
def test_a_pair_with_nothing_in_common_is_named(function, metric):
    table = changed(changed(X, np.s_[3, :2], np.nan), np.s_[8, 2:], np.nan)
    with pytest.raises(ValueError, match="columns 'g3' and 'g8' have no feature in common"):
        function(named(table).T, metric=metric, of="columns")
    with pytest.raises(ValueError, match="Every value is missing in 1 row: 'g5'"):
        function(named(changed(X, 5, np.nan)), metric=metric)


@pytest.mark.parametrize("metric", ["pearson", "spearman"])
def test_a_pair_that_is_constant_where_it_overlaps_is_named(metric):
    with pytest.raises(ValueError, match="rows 0 and 1, one of which is constant over the 3"):
        fh.hclust([[0.1, 0.1, 0.1, 7], [1, 2, 4, np.nan], [1, 5, 2, 3]], metric=metric)


@pytest.mark.parametrize("method", ["single", "average", "ward", "centroid"])
@pytest.mark.parametrize(("factor", "offset"), [(1, 1e12), (1e200, 0), (1e-200, 0), (5e304, 0), (2.0**-1050, 0)])
@pytest.mark.parametrize("door", [door for door in TABLE_DOORS if "dist" not in door])
def test_offset_huge_and_tiny_values_give_the_same_tree(door, method, factor, offset):
    Z = TABLE_DOORS[door](X * factor + offset, method) / [1, 1, factor, 1]
    assert_allclose(Z, hierarchy.linkage(X, method), rtol=1e-9)


@pytest.mark.parametrize("factor", [1e200, 1e-200])
@pytest.mark.parametrize("metric", ["cosine", "correlation", "seuclidean", "mahalanobis", "canberra", "jensenshannon"])
def test_metrics_without_units_ignore_huge_and_tiny_scales(metric, factor):
    assert_allclose(fh.pdist(X * factor, metric), distance.pdist(X, metric), rtol=1e-11)


def test_scaling_ignores_huge_and_tiny_units():
    assert_allclose(fh.dist(X * [1e200, 1e-200, 1, 1, 1], scale=True), fh.dist(X, scale=True), rtol=1e-13)


def test_differences_that_would_underflow_are_refused_and_harmless_tiny_values_are_not(any_door):
    with pytest.raises(ValueError, match=r"too wide a range.*rows 1 and 2"):
        any_door(np.array([[1e200], [1e-200], [3e-200]]), "single")
    tiny = changed(X, (0, 0), 1e-310)
    assert_allclose(any_door(tiny, "average"), hierarchy.linkage(tiny, "average"), rtol=1e-14)


def test_distances_beyond_float64_are_refused(cluster):
    with pytest.raises(OverflowError):
        cluster([[1.5e308], [-1.5e308]], "single")
    for factor, error in ((1e200, OverflowError), (1e-200, ValueError)):
        with pytest.raises(error, match="float64"):
            fh.pdist(X * factor, "sqeuclidean")
        with pytest.raises(error, match="float64"):
            cluster(X * factor, "single", metric="sqeuclidean")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.empty((0, 3)), "no rows|0 sample"),
        (np.ones((1, 3)), "two observations|1 sample"),
        (np.empty((3, 0)), "no columns|0 feature"),
        ([], "empty|2D"),
        (np.ones(4), r"n\(n-1\)/2|2D"),
        (np.ones((3, 2, 2)), "two dimensions|dim 3"),
        ([[1, 2], [3]], "equal length"),
        (X + 1j, "complex"),
        ([["1", "2"], ["3", "4"], ["5", "6"]], "text"),
        (pd.DataFrame(X).assign(gene=NAMES), "'gene' does not hold numbers"),
        (pd.DataFrame(X).assign(day=pd.Timestamp(2020, 1, 1)), "'day' does not hold numbers"),
        (pl.DataFrame({"gene": NAMES, "a": X[:, 0]}), "label_column='gene'"),
        (pd.Series([1.0, 2, 3], index=NAMES[:3]), "to_frame|2D"),
    ],
)
def test_what_is_no_table_is_refused(cluster, data, message):
    with pytest.raises(ValueError, match=message):
        cluster(data, "average")


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])
def test_a_named_column_labels_the_rows(frame):
    tree = fh.hclust(frame({"a": X[:, 0], "gene": NAMES, "b": X[:, 1]}), label_column="gene")
    assert list(tree.labels) == NAMES
    assert_array_equal(tree.Z, fh.hclust(X[:, :2]).Z)


def test_anndata_brings_its_names():
    data = anndata.AnnData(X, obs=pd.DataFrame(index=NAMES), var=pd.DataFrame(index=list("abcde")))
    assert list(fh.hclust(data).labels) == NAMES
    assert list(fh.hclust(data, of="columns").labels) == list("abcde")


def test_many_identical_rows_merge_at_height_zero(any_door):
    assert not any_door(np.ones((1500, 3)), "average")[:, 2].any()


def test_distances_that_cannot_fit_are_refused_with_their_size():
    with pytest.raises(MemoryError, match="iB"):
        fh.pdist(np.zeros((3_000_000, 1)))


def test_a_sparse_table_that_cannot_be_made_dense_is_refused_with_advice(any_door):
    with pytest.raises(MemoryError, match=r"sparse matrix.*GiB.*most variable features"):
        any_door(sparse.eye_array(1_000_000, 2_000_000) * 1e-300, "average")  # Only dense tables are rescaled.


@pytest.mark.parametrize("kind", CONTAINERS)
def test_fclusterdata_and_the_operations_of_a_tree_take_any_container(kind):
    data, tree = CONTAINERS[kind](X), fh.hclust(X)
    assert_array_equal(fh.hierarchy.fclusterdata(data, 3, "maxclust"), hierarchy.fclusterdata(X, 3, "maxclust"))
    assert_allclose(tree.cophenetic_correlation(data), hierarchy.cophenet(tree.Z, distance.pdist(X))[0])
    assert_array_equal(fh.hierarchy.optimal_leaf_ordering(tree.Z, data), tree.optimal_order(X).Z)


@pytest.mark.parametrize(
    "call",
    [
        lambda data: fh.hierarchy.fclusterdata(data, 2),
        lambda data: fh.hierarchy.optimal_leaf_ordering(fh.linkage(X), data),
        lambda data: fh.hclust(X).optimal_order(data),
        lambda data: fh.hclust(X).cophenetic_correlation(data),
        lambda data: fastcluster.linkage_vector(data),
        lambda data: by_shorthand(data, "ward"),
        lambda data: by_fastcluster_shorthand(data, "ward"),
    ],
)
@pytest.mark.parametrize(
    ("data", "message"),
    [
        (D, 'metric="precomputed"'),
        (changed(X, (4, 1), np.inf), "infinite values in 1 row: 4"),
        (X + 1j, "complex"),
        (X[:1], "two observations"),
        (pd.DataFrame(X).assign(gene=NAMES), "'gene' does not hold numbers"),
    ],
)
def test_the_side_doors_refuse_what_the_main_ones_do(call, data, message):
    with pytest.raises(ValueError, match=message):
        call(data)


NEAR_TWINS = X[0] + np.random.default_rng(1).normal(scale=0.01, size=X.shape)


@pytest.mark.parametrize(
    "square",
    [1 - np.corrcoef(NEAR_TWINS), (1 - np.corrcoef(X, dtype=np.float32)).astype(float)],
    ids=["tiny", "widened"],
)
def test_rounding_is_judged_by_how_a_matrix_was_computed(cluster, square):
    assert (square != square.T).any()
    with pytest.raises(ValueError, match="looks like a distance matrix"):
        cluster(square, "average")
    expected = hierarchy.linkage(distance.squareform(square, checks=False), "average")
    assert_allclose(cluster(square, "average", metric="precomputed"), expected)


@pytest.mark.parametrize("square", [changed(D, (7, 2), 1) * 1e-200, changed(D.round(), (7, 2), 1) + 1e6 * (D > 0)])
def test_real_asymmetry_is_refused_in_tiny_and_in_whole_numbers(cluster, square):
    with pytest.raises(ValueError, match="not symmetric"):
        cluster(square, "average", metric="precomputed")


@pytest.mark.parametrize("series", [pd.Series(X[:10, 0]), pl.Series(X[:10, 0])])
def test_a_column_is_one_feature_to_dist_and_never_taken_for_distances_by_hclust(series):
    assert_array_equal(fh.dist(series).values, distance.pdist(X[:10, :1]))
    with pytest.raises(ValueError, match="to_frame"):
        fh.hclust(series)
    assert_array_equal(fh.linkage(series), hierarchy.linkage(X[:10, 0]))


def test_a_result_is_not_taken_for_a_table():
    with pytest.raises(TypeError, match="a tree already"):
        fh.hclust(fh.hclust(X))
    with pytest.raises(TypeError, match="distances already"):
        fh.dist(fh.dist(X))


@pytest.mark.parametrize("takes_labels", [fh.Tree, fh.hierarchy.dendrogram])
def test_the_keys_of_a_dict_are_not_taken_for_labels(takes_labels):
    with pytest.raises(TypeError, match="not a dict"):
        takes_labels(fh.linkage(X), labels=dict(enumerate(NAMES)))


def test_a_whole_number_beyond_float64_is_refused_in_words():
    with pytest.raises(ValueError, match="beyond the range of float64"):
        fh.linkage([[1, 2], [10**400, 3], [5, 6]])


def test_the_core_copies_a_matrix_that_dask_has_left_misaligned():
    d = distance.pdist(np.random.default_rng(0).random((30, 2)))
    odd = np.frombuffer(b"." + d.tobytes(), offset=1)
    source = _core.stored(odd, 30, False)
    assert source._arrays.flags.aligned
    assert_array_equal(_core.condensed(source, 1, None), d)
