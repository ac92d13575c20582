"""Made-up trees, and slow but plain facts about them."""

import itertools

import numpy as np
from scipy.cluster import hierarchy

METHODS = ("single", "complete", "average", "weighted", "ward", "centroid", "median")


def random_linkage(seed, n, method="average", *, tied=False):
    rng = np.random.default_rng(seed)
    return hierarchy.linkage(rng.integers(4, size=(n, 3)) + 1 if tied else rng.normal(size=(n, 3)), method)


def chain(n):
    rows = np.arange(n - 1)
    return np.column_stack([rows + 1, np.where(rows > 0, n + rows - 1, 0), rows + 1.0, rows + 2])


def all_orders(Z):
    """Every leaf order that the tree allows, one in each row."""
    orders = [[(leaf,)] for leaf in range(len(Z) + 1)]
    for left, right in Z[:, :2].astype(int):
        pairs = list(itertools.product(orders[left], orders[right]))
        orders.append([a + b for a, b in pairs] + [b + a for a, b in pairs])
    return np.array(orders[-1])


def clades(tree):
    """The height of each set of labels that a merge makes."""
    sets = [frozenset([label]) for label in (range(len(tree)) if tree.labels is None else tree.labels)]
    for left, right in tree.Z[:, :2].astype(int):
        sets.append(sets[left] | sets[right])
    return dict(zip(sets[len(tree) :], tree.height, strict=True))


def shuffled(tree, seed=0):
    """The same labelled tree with its observations in another order."""
    new_ids = np.concatenate([np.random.default_rng(seed).permutation(len(tree)), len(tree) + np.arange(len(tree))])
    Z = np.column_stack([new_ids[tree.Z[:, :2].astype(int)], tree.Z[:, 2:]])
    return type(tree)(Z, [tree.labels[old] for old in np.argsort(new_ids[: len(tree)])])
