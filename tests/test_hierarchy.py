import inspect
import itertools

import matplotlib.pyplot as plt
import numpy as np
import pytest
import seaborn
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy as scipy
from scipy.spatial.distance import pdist, squareform
from tree_samples import METHODS, chain, random_linkage

import fasthclust as fh
from fasthclust import hierarchy as ours

POINTS = np.random.default_rng(0).normal(size=(12, 3))
TAKERS_OF_A_MATRIX = {
    "cophenet": (),
    "correspond": (pdist(POINTS),),
    "cut_tree": (2,),
    "dendrogram": (),
    "fcluster": (1,),
    "inconsistent": (),
    "is_monotonic": (),
    "leaders": (np.ones(12, dtype=np.int32),),
    "leaves_list": (),
    "maxRstat": (np.ones((11, 4)), 0),
    "maxdists": (),
    "maxinconsts": (np.ones((11, 4)),),
    "num_obs_linkage": (),
    "optimal_leaf_ordering": (POINTS,),
    "to_mlab_linkage": (),
    "to_tree": (),
}


@pytest.fixture(params=itertools.product(METHODS, ["distinct", "tied"]), ids="-".join)
def linkages(request):
    method, kind = request.param
    return [random_linkage(n, n, method, tied=kind == "tied") for n in (2, 4, 9, 40)]


def assert_same(actual, expected):
    assert_array_equal(actual, expected, strict=True)


def test_every_name_has_scipys_parameters():
    assert ours.linkage is fh.linkage
    for name in (name for name in scipy.__all__ if getattr(ours, name) is not getattr(scipy, name)):
        theirs = inspect.signature(getattr(scipy, name)).parameters
        mine = inspect.signature(getattr(ours, name)).parameters
        assert list(mine)[: len(theirs)] == list(theirs)
        # A metric of None is Euclidean too, but refuses a table that looks like a distance matrix.
        assert all(mine[key].default == (None if key == "metric" else theirs[key].default) for key in theirs)


@pytest.mark.parametrize("method", METHODS)
def test_shorthands_give_scipys_tree_and_refuse_a_square_distance_matrix(method):
    assert_allclose(getattr(ours, method)(POINTS), getattr(scipy, method)(POINTS))
    with pytest.raises(ValueError, match="precomputed"):
        getattr(ours, method)(squareform(pdist(POINTS)))


def test_statistics_are_scipys(linkages):
    for Z in linkages:
        assert_same(ours.leaves_list(Z), scipy.leaves_list(Z))
        assert_same(ours.cophenet(Z), scipy.cophenet(Z))
        for depth in (0, 1, 2, 3, 100):
            assert_allclose(ours.inconsistent(Z, depth), scipy.inconsistent(Z, depth), rtol=1e-14)


def test_flat_clusters_have_scipys_numbers(linkages):
    for Z in linkages:
        monocrit = scipy.maxinconsts(Z, scipy.inconsistent(Z, 3))
        counts, levels = range(1, len(Z) + 3), [0, 0.8, 1, *monocrit[-3:]]
        cases = {"distance": Z[:, 2], "maxclust": counts, "maxclust_monocrit": counts}
        for criterion, thresholds in (cases | {"inconsistent": levels, "monocrit": levels}).items():
            for t in thresholds:
                options = {"monocrit": monocrit} if "monocrit" in criterion else {}
                assert_same(ours.fcluster(Z, t, criterion, **options), scipy.fcluster(Z, t, criterion, **options))


def test_fclusterdata_takes_any_method_with_any_metric():
    arguments = (POINTS, 3, "maxclust", "cityblock", 2, "ward")
    assert_same(ours.fclusterdata(*arguments), scipy.fclusterdata(*arguments))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"t": 0, "criterion": "maxclust"}, "at least 1"),
        ({"t": np.nan}, "NaN"),
        ({"t": 1, "criterion": "monocrit"}, "monocrit="),
        ({"t": 1, "criterion": "monocrit", "monocrit": [1, 2]}, "11 merges"),
        ({"t": 1, "R": np.ones((2, 4))}, "11 merges"),
        ({"t": 1, "criterion": "height"}, "Choose from"),
        ({"t": 1, "depth": 1.5}, "integer"),
    ],
)
def test_fcluster_refuses_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        ours.fcluster(scipy.ward(POINTS), **arguments)


def test_cut_tree_is_scipys_without_inversions_and_exact_with_them(linkages):
    for Z in linkages:
        assert_same(ours.cut_tree(Z).max(axis=0), np.arange(len(Z), -1, -1))
        if scipy.is_monotonic(Z):
            assert_same(ours.cut_tree(Z), scipy.cut_tree(Z))
            assert_same(ours.cut_tree(Z, height=Z[-1, 2]), scipy.cut_tree(Z, height=Z[-1, 2]))
        for height in Z[:, 2]:
            below = scipy.fcluster(Z, np.nextafter(height, -1), "distance")
            assert ours.is_isomorphic(ours.cut_tree(Z, height=height)[:, 0], below)


def test_cut_tree_gives_singletons_anywhere_in_a_list_and_refuses_no_clusters():
    Z = scipy.ward(POINTS)
    assert_array_equal(ours.cut_tree(Z, [2, 12, 99]).T[1:], [np.arange(12)] * 2)
    with pytest.raises(ValueError, match="n_clusters"):
        ours.cut_tree(Z, 0)


def test_cophenet_correlates_as_scipy_does():
    d = pdist(np.random.default_rng(1).normal(size=(1200, 2)))
    Z = scipy.average(d)
    (correlation, distances), expected = ours.cophenet(Z, d), scipy.cophenet(Z, d)
    assert_allclose(correlation, expected[0], rtol=1e-12)
    assert_same(distances, expected[1])


def test_is_isomorphic_compares_the_pairs_that_share_a_cluster():
    assert not ours.is_isomorphic([1, 2, 3, 4], [1, 2, 1, 2])
    for first, second in np.random.default_rng(0).integers(3, size=(500, 2, 4)):
        assert ours.is_isomorphic(first, second) == np.array_equal(first == first[:, None], second == second[:, None])
    with pytest.raises(ValueError, match="one length"):
        ours.is_isomorphic([1, 2], [1])


def test_maxima_and_conversions_are_scipys(linkages):
    for Z in linkages:
        R = scipy.inconsistent(Z)
        calls = [("maxdists", Z), ("maxinconsts", Z, R), *(("maxRstat", Z, R, column) for column in range(4))]
        calls += [("to_mlab_linkage", Z), ("from_mlab_linkage", scipy.to_mlab_linkage(Z))]
        calls += [("is_monotonic", Z), ("num_obs_linkage", Z), ("correspond", Z, np.ones(6))]
        for name, *arguments in calls:
            assert_same(getattr(ours, name)(*arguments), getattr(scipy, name)(*arguments))
        actual, expected = (
            [(node.id, node.dist, node.count, node.pre_order()) for node in module.to_tree(Z, rd=True)[1]]
            for module in (ours, scipy)
        )
        assert actual == expected


def test_leaders_come_in_scipys_order(linkages):
    for Z in linkages:
        for count in range(1, len(Z) + 2):
            clusters = scipy.fcluster(Z, count, "maxclust")
            assert_same(ours.leaders(Z, clusters), scipy.leaders(Z, clusters))


def test_leaders_refuses_a_cluster_that_is_not_a_subtree():
    with pytest.raises(ValueError, match="cluster 7 is not one whole subtree"):
        ours.leaders([[0, 1, 1, 2], [2, 3, 3, 3]], np.int32([1, 7, 7]))


@pytest.mark.parametrize("name", TAKERS_OF_A_MATRIX)
def test_a_tree_stands_in_for_its_matrix(name):
    Z, arguments = scipy.ward(POINTS), TAKERS_OF_A_MATRIX[name]
    np.testing.assert_equal(getattr(ours, name)(fh.Tree(Z), *arguments), getattr(ours, name)(Z, *arguments))
    plt.close("all")


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        (0, np.nan, "whole numbers"),
        (0, 0.5, "whole numbers"),
        (1, -1, "whole numbers"),
        (1, 2.0**32, "before it is formed"),
        (1, np.inf, "before it is formed"),
        (1, 17, "before it is formed"),
        (0, 0, "more than once"),
        (2, np.nan, "NaN"),
        (3, 3, "counts 3"),
        (3, np.nan, "counts"),
        (3, 13, "excessive observations"),
    ],
)
def test_a_malformed_matrix_is_refused_everywhere_by_its_row(column, value, message):
    Z = chain(12)
    Z[5, column] = value
    assert not ours.is_valid_linkage(Z)
    with pytest.warns(ours.ClusterWarning, match=f"'mine'.*{message}"):
        ours.is_valid_linkage(Z, warning=True, name="mine")
    calls = [(fh.Tree, Z), (fh.cutree, Z, 2)]
    calls += [(getattr(ours, f), Z, *rest) for f, rest in TAKERS_OF_A_MATRIX.items() if column < 3 or f[:3] != "max"]
    calls += [(ours.from_mlab_linkage, Z[:, :3] + [1, 1, 0])] * (column < 3)
    for function, *arguments in calls:
        with pytest.raises(ValueError, match=f"Row 5 .*{message}"):
            function(*arguments)


def test_infinite_heights_are_allowed_here_but_not_in_a_tree():
    Z = [[0, 1, 1, 2], [2, 3, np.inf, 3]]
    assert ours.fcluster(Z, 5, "distance").tolist() == [1, 1, 2]
    with pytest.raises(ValueError, match=r"Row 1 .*infinite"):
        fh.Tree(Z)


DENDROGRAM_OPTIONS = [
    {},
    *({"truncate_mode": mode, "p": p} for mode in ("lastp", "level") for p in (-1, 0, 1, 2, 5, 99)),
    *({key: way} for key in ("count_sort", "distance_sort") for way in (True, "descending")),
    *({"color_threshold": threshold} for threshold in (0, 1, 1.5, np.inf, "default")),
    {"count_sort": "descending", "distance_sort": True, "truncate_mode": "lastp", "p": 6, "show_leaf_counts": False},
    {"leaf_label_func": hex, "link_color_func": str, "truncate_mode": "mtica", "p": 3},
]


@pytest.mark.filterwarnings("ignore:No effect beside count_sort")
def test_the_dendrograms_dictionary_is_scipys(linkages):
    for Z, options in itertools.product(linkages, DENDROGRAM_OPTIONS):
        actual, expected = (module.dendrogram(Z, no_plot=True, **options) for module in (ours, scipy))
        if Z[:, 2].min() == 0:  # SciPy can take a merge at height 0 for a leaf
            del actual["leaves_color_list"], expected["leaves_color_list"]
        assert actual == expected


@pytest.mark.parametrize("orientation", ["top", "bottom", "left", "right"])
@pytest.mark.parametrize("options", [{}, {"no_labels": True}, {"truncate_mode": "lastp", "p": 25}])
def test_the_dendrogram_looks_like_scipys(orientation, options):
    def picture(module):
        figure = Figure(dpi=50)
        module.dendrogram(random_linkage(0, 45), ax=figure.subplots(), orientation=orientation, **options)
        return FigureCanvasAgg(figure).print_to_buffer()

    assert picture(ours) == picture(scipy)


def test_contracted_merges_are_marked_where_scipy_marks_them():
    mine, theirs = Figure().subplots(2)
    for module, ax in ((ours, mine), (scipy, theirs)):
        module.dendrogram(random_linkage(0, 45), 6, "lastp", show_contracted=True, ax=ax)
    assert sorted(map(tuple, mine.collections[-1].get_offsets())) == sorted(mark.center for mark in theirs.patches)


def test_dendrogram_labels_stay_text():
    ax = Figure().subplots()
    ours.dendrogram(chain(3), labels=["$a_$", "b", r"$\nonsense$"], ax=ax)
    ax.figure.draw_without_rendering()
    assert [label.get_text() for label in ax.get_xticklabels()] == [r"$\nonsense$", "b", "$a_$"]


def test_a_dendrogram_of_any_depth_draws():
    ax = Figure().subplots()
    assert ours.dendrogram(chain(100_000), no_labels=True, ax=ax)["leaves"] == list(range(100_000))[::-1]
    assert sum(len(lines.get_paths()) for lines in ax.collections) == 99_999


def test_seaborns_clustermap_takes_our_linkage():
    rows, columns = fh.hclust(POINTS), fh.linkage(POINTS.T, "average")
    grid = seaborn.clustermap(POINTS, row_linkage=rows.Z, col_linkage=columns)
    plt.close(grid.figure)
    assert_array_equal(grid.data2d, POINTS[np.ix_(rows.order, ours.leaves_list(columns))])


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (ours.fcluster, {"t": 1, "monocrit": [1, 2]}),
        (ours.fcluster, {"t": 1, "criterion": "distance", "depth": 3}),
        (ours.fcluster, {"t": 1, "criterion": "maxclust", "R": np.ones((2, 4))}),
        (ours.dendrogram, {"no_plot": True, "p": 2}),
        (ours.dendrogram, {"no_plot": True, "count_sort": True, "distance_sort": True}),
        (ours.dendrogram, {"no_plot": True, "leaf_label_func": str, "labels": list("abc")}),
        (ours.dendrogram, {"no_plot": True, "link_color_func": str, "color_threshold": 1}),
    ],
)
def test_an_argument_that_scipy_ignores_gets_a_warning(function, arguments):
    with pytest.warns(ours.ClusterWarning, match=f"No effect .*: {list(arguments)[-1]}="):
        function(chain(3), **arguments)


def test_a_misspelt_direction_of_sorting_is_refused():
    with pytest.raises(ValueError, match="count_sort must be"):
        ours.dendrogram(chain(3), count_sort="descendent", no_plot=True)


def test_a_rotation_may_be_a_word():
    ax = Figure().subplots()
    ours.dendrogram(chain(3), leaf_rotation="vertical", ax=ax)
    assert [label.get_rotation() for label in ax.get_xticklabels()] == [90] * 3
