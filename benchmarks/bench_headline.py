"""Every method on 15,000 rows of each real input, against SciPy, fastcluster and scikit-learn."""

from contenders import METHODS, condensed, cuts, linkages, trees
from racing import Race, as_test
from real import TABLES, cities, components, usual_metric

N = 15_000
CASES = [(table, method, usual_metric(table, method)) for table in TABLES for method in METHODS]


def _peers(table, method):
    if table not in (cities, components):
        # On wide tables the others spend nearly all their time on the distances, so one method shows it.
        return ["BLAS route", *["fastcluster", "SciPy"] * (method == "average")]
    return [
        "fastcluster",
        "SciPy",
        *["scikit-learn"] * (method in ("single", "complete", "average", "ward")),
        *["fastcluster vector"] * (table is cities and method in ("single", "ward", "centroid", "median")),
    ]


def _matrix(table, metric):
    return (condensed, table, N, None, metric)


test_condensed = as_test(
    Race(f"headline: {table.__name__}: {method}, condensed", _matrix(table, metric), linkages(method))
    for table, method, metric in CASES
)

test_table = as_test(
    Race(f"headline: {table.__name__}: {method}, table", (table, N), linkages(method, metric, _peers(table, method)))
    for table, method, metric in CASES
)

test_hclust = as_test(
    Race(f"hclust, {table.__name__}, {method}, {form}", recipe, trees(method, metric if form == "table" else None))
    for table, method, metric in CASES
    if method in ("single", "complete", "average", "ward")
    for form, recipe in (("condensed", _matrix(table, metric)), ("table", (table, N)))
)

test_clusters = as_test(
    Race(f"clusters, {table.__name__}, {method}, k={k}", (table, N), cuts(method, metric, k=k))
    for table, method, metric in CASES
    if method in ("complete", "average", "ward")
    for k in (100, N * 9 // 10)
)
