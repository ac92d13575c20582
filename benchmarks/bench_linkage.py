"""`linkage` and `pdist` over sizes, widths, metrics and layouts."""

import numpy as np
from contenders import METHODS, condensed, linkages
from racing import Race, as_test
from real import tissues
from scipy.spatial.distance import pdist
from tables import bits, blobs, duplicates, expression, grid, positive, rounded

import fasthclust as fh

METRICS = {
    positive: "euclidean sqeuclidean seuclidean mahalanobis cityblock chebyshev minkowski cosine correlation canberra "
    "braycurtis jensenshannon",
    bits: "hamming jaccard dice rogerstanimoto russellrao sokalsneath yule",
}


def float32(n, d):
    return expression(n, d).astype(np.float32)


def fortran(n, d):
    return np.asfortranarray(expression(n, d))


def matrices(n):
    return [condensed(expression, n, d) for d in range(20, 40)]


test_sizes = as_test(
    Race(f"{method}, {name}, n={n}", recipe, linkages(method))
    for n in (10, 100, 1000, 4000)
    for name, recipe in (("condensed", (condensed, expression, n, 20)), ("20 features", (expression, n, 20)))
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

test_few_features = as_test(
    Race(f"{method}, {table.__name__} {n} x {d}", (table, n, d), linkages(method, peers=["fastcluster", *vector]))
    for table, n, d in ((blobs, 1000, 2), (grid, 1000, 2), (grid, 5000, 2), (rounded, 5000, 4), (duplicates, 5000, 3))
    for method in METHODS
    for vector in [["fastcluster vector"] * (method in ("single", "ward", "centroid", "median"))]
)

test_layouts = as_test(
    Race(f"{method}, {name}", recipe, linkages(method, peers=["fastcluster"]))
    for name, recipe in (
        ("float32 3000 x 60", (float32, 3000, 60)),
        ("Fortran order 3000 x 60", (fortran, 3000, 60)),
        ("condensed float32, n=5000", (condensed, expression, 5000, 20, "euclidean", np.float32)),
        ("condensed with ties, n=5000", (condensed, grid, 5000, 4)),
        ("tissues 500 x 189", (tissues, 500, 189)),
    )
    for method in ("single", "average", "ward", "centroid")
)

test_wide = as_test(
    Race(
        f"average, {metric}, {n} x {d}", (expression, n, d), linkages("average", metric, ["fastcluster", "BLAS route"])
    )
    for n, d in ((30, 20_000), (100, 20_000), (500, 20_000), (2000, 2000), (5000, 200))
    for metric in ("euclidean", "correlation")
)

test_metrics = as_test(
    Race(f"{name}, {metric}, {n} x {d}", (table, n, d), contenders)
    for table, metrics in METRICS.items()
    for n, d in ((20, 5), (1000, 4), (1500, 100))
    if (table, d) not in ((bits, 4), (bits, 5))
    for metric in metrics.split()
    for name, contenders in (
        ("pdist", {"fasthclust": lambda x, m=metric: fh.pdist(x, m), "SciPy": lambda x, m=metric: pdist(x, m)}),
        ("average", linkages("average", metric, ["fastcluster"])),
    )
)
