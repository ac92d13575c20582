"""`hierarchy` against SciPy's, and the operations of a `Tree`."""

import pickle
from types import SimpleNamespace

from r_data import genes, visits
from racing import Race, as_test
from real import cities
from scipy.cluster import hierarchy

import fasthclust as fh

CALLS = {
    "cophenet": lambda h, s: h.cophenet(s.Z),
    "cophenet with distances": lambda h, s: h.cophenet(s.Z, s.d),
    "correspond": lambda h, s: h.correspond(s.Z, s.d),
    "cut_tree": lambda h, s: h.cut_tree(s.Z, [2, 5, 9]),
    "dendrogram": lambda h, s: h.dendrogram(s.Z, no_plot=True),
    "fcluster by count": lambda h, s: h.fcluster(s.Z, 5, "maxclust"),
    "fcluster by distance": lambda h, s: h.fcluster(s.Z, 5.0, "distance"),
    "fcluster by inconsistency": lambda h, s: h.fcluster(s.Z, 1.1),
    "fclusterdata": lambda h, s: h.fclusterdata(s.x, 5, "maxclust"),
    "from_mlab_linkage": lambda h, s: h.from_mlab_linkage(s.matlab),
    "inconsistent": lambda h, s: h.inconsistent(s.Z),
    "is_isomorphic": lambda h, s: h.is_isomorphic(s.flat, s.flat + 1),
    "is_monotonic": lambda h, s: h.is_monotonic(s.Z),
    "is_valid_linkage": lambda h, s: h.is_valid_linkage(s.Z),
    "leaders": lambda h, s: h.leaders(s.Z, s.flat),
    "leaves_list": lambda h, s: h.leaves_list(s.Z),
    "maxRstat": lambda h, s: h.maxRstat(s.Z, s.R, 1),
    "maxdists": lambda h, s: h.maxdists(s.Z),
    "maxinconsts": lambda h, s: h.maxinconsts(s.Z, s.R),
    "num_obs_linkage": lambda h, s: h.num_obs_linkage(s.Z),
    "optimal_leaf_ordering": lambda h, s: h.optimal_leaf_ordering(s.Z, s.d),
    "to_mlab_linkage": lambda h, s: h.to_mlab_linkage(s.Z),
    "to_tree": lambda h, s: h.to_tree(s.Z),
    "ward": lambda h, s: h.ward(s.d),
}
SLOW_IN_SCIPY = ("cut_tree", "optimal_leaf_ordering")
ON_ONE_TREE = {
    "construction": lambda s: fh.Tree(s.Z).order,
    "cut": lambda s: fh.cutree(s.tree, k=[2, 10, 100]),
    "pickling": lambda s: pickle.loads(pickle.dumps(s.tree)),
    "to_dict and from_dict": lambda s: fh.Tree.from_dict(s.tree.to_dict()),
    "reorder": lambda s: s.tree.reorder(s.x[:, 0]),
    "rotate": lambda s: s.tree.rotate(s.other.order),
    "reverse": lambda s: s.tree.reverse(),
    "prune": lambda s: s.tree.prune([0, 1]),
    "keep": lambda s: s.tree.keep(s.other.order[::2]),
    "subtree": lambda s: s.tree.subtree([0, 1]),
    "from_r": lambda s: fh.Tree.from_r(s.tree.merge, s.tree.height),
    "Newick": lambda s: fh.Tree.from_newick(s.tree.to_newick()),
    "entanglement": lambda s: fh.entanglement(s.tree, s.other),
    "fowlkes_mallows": lambda s: fh.fowlkes_mallows(s.tree, s.other, 10),
}
ON_PAIRS = (fh.untangle, fh.cophenetic_correlation, fh.bakers_gamma, fh.shared_clades)


def sample(table, n):
    x = table(n)
    Z = fh.linkage(x, "ward")
    return SimpleNamespace(
        x=x,
        Z=Z,
        d=fh.pdist(x) if n <= 5000 else None,
        R=hierarchy.inconsistent(Z),
        flat=hierarchy.fcluster(Z, 20, "maxclust"),
        matlab=hierarchy.to_mlab_linkage(Z),
        tree=fh.Tree(Z),
        other=fh.Tree(fh.linkage(x, "complete")),
    )


test_hierarchy = as_test(
    Race(
        f"hierarchy.{name}, {table.__name__}, n={n}",
        (sample, table, n),
        {"fasthclust": lambda s, call=call: call(fh.hierarchy, s), "SciPy": lambda s, call=call: call(hierarchy, s)},
    )
    for table, n in ((genes, 10), (genes, 1000), (visits, 1000), (genes, 5000))
    for name, call in CALLS.items()
    if n <= 1000 or name not in SLOW_IN_SCIPY
)

test_a_large_tree = as_test(
    Race(f"Tree {name}, cities, n=200000", (sample, cities, 200_000), {"fasthclust": call})
    for name, call in ON_ONE_TREE.items()
)

test_comparing = as_test(
    Race(
        f"{call.__name__}, genes, n=5000",
        (sample, genes, 5000),
        {"fasthclust": lambda s, call=call: call(s.tree, s.other)},
    )
    for call in ON_PAIRS
)
