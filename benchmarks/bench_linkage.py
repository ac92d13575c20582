"""`linkage`, `pdist` and the functions of fastcluster, over sizes, widths, metrics and layouts."""

import fastcluster
import numpy as np
from contenders import METHODS, condensed, linkages
from r_data import batting, cell_lines, customers, diamonds, flags, genes, grants, stations, visits, voices
from racing import Race, as_test
from real import cities, images
from scipy.spatial.distance import pdist

import fasthclust as fh

SIZES = (1000, 5000)
FROM_VECTORS = ("single", "ward", "centroid", "median")
METRICS = {
    stations: "euclidean sqeuclidean seuclidean mahalanobis cityblock chebyshev minkowski cosine correlation canberra "
    "braycurtis jensenshannon",
    batting: "euclidean seuclidean mahalanobis cityblock chebyshev canberra hamming",
    cities: "euclidean sqeuclidean seuclidean mahalanobis cityblock chebyshev canberra",
    customers: "cityblock chebyshev correlation jensenshannon hamming",
    flags: "hamming jaccard dice rogerstanimoto russellrao sokalsneath yule",
}


def float32(n):
    return genes(n).astype(np.float32)


def fortran(n):
    return np.asfortranarray(genes(n))


def matrices(n):
    return [fh.pdist(part) for part in np.split(genes(20 * n), 20)]


def _peers(table, method):
    few = table in (cities, diamonds, visits, batting, stations)
    return ["fastcluster", "SciPy", *["fastcluster vector"] * (few and method in FROM_VECTORS)]


def _pdists(metric, **options):
    return {"fasthclust": lambda x: fh.pdist(x, metric, **options), "SciPy": lambda x: pdist(x, metric, **options)}


def _both(function, *arguments):
    packages = {"fasthclust": fh.fastcluster, "fastcluster": fastcluster}
    return {who: lambda x, home=home: getattr(home, function)(x, *arguments) for who, home in packages.items()}


test_tables = as_test(
    Race(f"{method}, {table.__name__}, n={n}", (table, n), linkages(method, peers=_peers(table, method)))
    for n in (100, *SIZES)
    for table in (cities, diamonds, visits, batting, stations, genes, customers)
    for method in METHODS
)

test_repeated_rows = as_test(
    Race(f"{method}, two counts of visits, n={n}", (visits, n, 2), linkages(method, peers=_peers(visits, method)))
    for n in (1000, 2000, 5000)
    for method in METHODS
)

test_condensed = as_test(
    Race(f"{method}, condensed {table.__name__}, n={n}", (condensed, table, n, None), linkages(method))
    for n in (10, *SIZES)
    for table in (cities, visits, genes, customers)
    for method in METHODS
)

# On one small input, repeated, the processor learns every branch of a scalar loop.
test_changing_input = as_test(
    Race(
        f"{method}, 20 different condensed matrices, n=100",
        (matrices, 100),
        {who: lambda ys, call=call: [call(y) for y in ys] for who, call in linkages(method).items()},
    )
    for method in METHODS
)

test_layouts = as_test(
    Race(f"{method}, {name}, n=1000", recipe, linkages(method, peers=["fastcluster"]))
    for name, recipe in (
        ("genes in float32", (float32, 1000)),
        ("genes in Fortran order", (fortran, 1000)),
        ("condensed genes in float32", (condensed, genes, 1000, None, "euclidean", np.float32)),
    )
    for method in ("single", "average", "ward", "centroid")
)

test_wide = as_test(
    Race(
        f"average, {metric}, {table.__name__}, n={n}",
        (table, n),
        linkages("average", metric, ["fastcluster", "BLAS route"]),
    )
    for table, n in ((cell_lines, 64), (voices, 252), (grants, 1000), (images, 1000))
    for metric in ("euclidean", "correlation")
)

test_metrics = as_test(
    Race(f"{name}, {metric}, {table.__name__}, n={n}", (table, n), contenders)
    for n in SIZES
    for table, metrics in METRICS.items()
    for metric in metrics.split()
    for name, contenders in (
        ("pdist", _pdists(metric)),
        ("single", linkages("single", metric, ["fastcluster"])),
        ("average", linkages("average", metric, ["fastcluster"])),
    )
)

test_metric_options = as_test(
    Race(f"pdist, {metric} with {name}, {table.__name__}, n=1000", (table, 1000), _pdists(metric, **options))
    for table, features in ((stations, 21), (batting, 8))
    for metric, name, options in (
        ("minkowski", "p=3", {"p": 3}),
        ("minkowski", "p=1.5", {"p": 1.5}),
        *((metric, "weights", {"w": np.linspace(1, 2, features)}) for metric in ("euclidean", "cityblock", "canberra")),
    )
)

test_fastcluster = as_test(
    Race(f"fastcluster.{function}{arguments}, {table.__name__}, n={n}", (table, n), _both(function, *arguments))
    for n in SIZES
    for table in (cities, visits, stations)
    for function, *arguments in (
        ("linkage", "ward", "cityblock"),
        ("linkage_vector", "ward"),
        *(("linkage_vector", "single", metric) for metric in ("cityblock", "canberra", "seuclidean", "mahalanobis")),
    )
)
