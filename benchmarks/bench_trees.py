"""`hierarchy` against SciPy's, and the operations of a `Tree`."""

import pickle
from types import SimpleNamespace

from racing import Race, as_test
from scipy.cluster import hierarchy
from tables import blobs

import fasthclust as fh

CALLS = {
    "cophenet": lambda h, s: h.cophenet(s.Z),
    "cophenet with distances": lambda h, s: h.cophenet(s.Z, s.d),
    "cut_tree": lambda h, s: h.cut_tree(s.Z, [2, 5, 9]),
    "dendrogram": lambda h, s: h.dendrogram(s.Z, no_plot=True),
    "fcluster by count": lambda h, s: h.fcluster(s.Z, 5, "maxclust"),
    "fcluster by distance": lambda h, s: h.fcluster(s.Z, 5.0, "distance"),
    "fcluster by inconsistency": lambda h, s: h.fcluster(s.Z, 1.1),
    "fclusterdata": lambda h, s: h.fclusterdata(s.x, 5, "maxclust"),
    "inconsistent": lambda h, s: h.inconsistent(s.Z),
    "is_valid_linkage": lambda h, s: h.is_valid_linkage(s.Z),
    "leaves_list": lambda h, s: h.leaves_list(s.Z),
    "optimal_leaf_ordering": lambda h, s: h.optimal_leaf_ordering(s.Z, s.d),
    "ward": lambda h, s: h.ward(s.d),
}
ON_ONE_TREE = {
    "construction": lambda s: fh.Tree(s.Z).order,
    "cut": lambda s: fh.cutree(s.tree, k=[2, 10, 100]),
    "pickling": lambda s: pickle.loads(pickle.dumps(s.tree)),
    "to_dict and from_dict": lambda s: fh.Tree.from_dict(s.tree.to_dict()),
    "reorder": lambda s: s.tree.reorder(s.x[:, 0]),
    "reverse": lambda s: s.tree.reverse(),
    "prune": lambda s: s.tree.prune([0, 1]),
    "Newick": lambda s: fh.Tree.from_newick(s.tree.to_newick()),
    "entanglement": lambda s: fh.entanglement(s.tree, s.other),
    "fowlkes_mallows": lambda s: fh.fowlkes_mallows(s.tree, s.other, 10),
}
ON_PAIRS = (fh.untangle, fh.cophenetic_correlation, fh.bakers_gamma, fh.shared_clades)


def sample(n, d):
    x = blobs(n, d)
    Z = fh.linkage(x, "ward")
    distances = fh.pdist(x) if n <= 5000 else None
    return SimpleNamespace(x=x, Z=Z, d=distances, tree=fh.Tree(Z), other=fh.Tree(fh.linkage(x, "complete")))


test_hierarchy = as_test(
    Race(
        f"hierarchy.{name}, n={n}",
        (sample, n, 10),
        {"fasthclust": lambda s, call=call: call(fh.hierarchy, s), "SciPy": lambda s, call=call: call(hierarchy, s)},
    )
    for n in (10, 1500)
    for name, call in CALLS.items()
)

test_a_million_leaves = as_test(
    Race(f"Tree {name}, n=1000000", (sample, 1_000_000, 2), {"fasthclust": call}) for name, call in ON_ONE_TREE.items()
)

test_comparing = as_test(
    Race(f"{call.__name__}, n=5000", (sample, 5000, 10), {"fasthclust": lambda s, call=call: call(s.tree, s.other)})
    for call in ON_PAIRS
)
