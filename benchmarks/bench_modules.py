"""Dynamic cuts, medoids and co-expression modules. Their peers are in R."""

from types import SimpleNamespace

from r_data import genes
from racing import Race, as_test
from real import cities

import fasthclust as fh


def clustered(table, n, metric, method):
    x = table(n)
    tree = fh.hclust(x, method, metric)
    return SimpleNamespace(x=x, tree=tree, d=fh.dist(x, metric) if n < 20_000 else None, metric=metric)


CUTS = {
    "cut_dynamic": lambda s: s.tree.cut_dynamic(s.x),
    "cut_dynamic, to any cluster": lambda s: s.tree.cut_dynamic(s.x, assign="any"),
    "cut by size": lambda s: s.tree.cut(max_size=50),
    "medoids of 100 clusters": lambda s: fh.medoids(s.x, s.tree.cut(100), s.metric),
}
FROM_DISTANCES = {"cut_dynamic from distances": lambda s: s.tree.cut_dynamic(s.d)}
NETWORKS = {
    "scale_free_fit": fh.scale_free_fit,
    "topological_overlap": fh.topological_overlap,
    "modules": lambda x: fh.modules(x, power=6),
}

test_cuts = as_test(
    Race(f"{name}, {table.__name__}, n={n}", (clustered, table, n, metric, method), {"fasthclust": call})
    for table, n, metric, method, calls in (
        (genes, 6830, "pearson", "average", CUTS | FROM_DISTANCES),
        (cities, 100_000, "euclidean", "ward.D2", CUTS),
    )
    for name, call in calls.items()
)

test_networks = as_test(
    Race(f"{name}, genes, n=6830", (genes, 6830), {"fasthclust": call}) for name, call in NETWORKS.items()
)
