"""Hierarchical clustering straight from its definition, and awkward data to try the fast code on."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import squareform

METHODS = ("single", "complete", "average", "weighted", "ward", "centroid", "median")


def _updated(method, a, b, c, p, q, r):
    with np.errstate(invalid="ignore"):
        match method:
            case "single":
                return np.minimum(a, b)
            case "complete":
                return np.maximum(a, b)
            case "average":
                return (p * a + q * b) / (p + q)
            case "weighted":
                return (a + b) / 2
            case "ward":
                return np.sqrt(((p + r) * a**2 + (q + r) * b**2 - r * c**2) / (p + q + r))
            case "centroid":
                return np.sqrt((p * a**2 + q * b**2) / (p + q) - p * q * c**2 / (p + q) ** 2)
            case _:
                return np.sqrt((a**2 + b**2) / 2 - c**2 / 4)


def assert_every_merge_is_closest(Z, condensed, method, atol=0.0):
    """Replays the merges on a full matrix. It accepts any choice among tied pairs."""
    D = squareform(condensed)
    n = len(D)
    np.fill_diagonal(D, np.inf)
    slot_of = dict(enumerate(range(n)))
    sizes = np.ones(n)
    for step, (first, second, height, size) in enumerate(Z):
        i, j = slot_of.pop(int(first)), slot_of.pop(int(second))
        for expected in (D.min(), D[i, j]):
            assert abs(height - expected) <= 1e-10 * abs(expected) + atol, f"step {step}: {height} for {expected}"
        D[i] = D[:, i] = _updated(method, D[i], D[j], D[i, j], sizes[i], sizes[j], sizes)
        D[j] = D[:, j] = D[i, i] = np.inf
        sizes[i] += sizes[j]
        assert size == sizes[i]
        slot_of[n + step] = i
        D[i, sizes == 0] = D[sizes == 0, i] = np.inf
        sizes[j] = 0


def assert_same_tree(ours, theirs, atol=0.0):
    assert_array_equal(ours[:, [0, 1, 3]], theirs[:, [0, 1, 3]])
    assert_allclose(ours[:, 2], theirs[:, 2], rtol=1e-10, atol=atol)


def _outliers(rng, n, d):
    x = 1e-6 * rng.normal(size=(n, d))
    x[rng.integers(n, size=n // 50 + 1)] *= 1e12
    return x


def _simplex(rng, n, d):
    """Many clusters are equally far from each other, at distances that round."""
    return 0.3 * np.eye(d)[rng.integers(d, size=(2, n))].sum(axis=0)


SHAPES = {
    "gaussian": lambda rng, n, d: rng.normal(size=(n, d)),
    "blobs": lambda rng, n, d: 3 * rng.normal(size=(12, d))[rng.integers(12, size=n)] + rng.normal(size=(n, d)),
    "duplicates": lambda rng, n, d: rng.normal(size=(n // 4 + 1, d))[rng.integers(n // 4 + 1, size=n)],
    "grid": lambda rng, n, d: 1.0 + rng.integers(max(2, round((2 * n) ** (1 / d))), size=(n, d)),
    "line": lambda rng, n, d: np.outer(np.geomspace(1, 1e30, n), rng.normal(size=d)),
    "outliers": _outliers,
    "simplex": _simplex,
    "hubs": lambda rng, n, d: rng.normal(size=(n, d)) * rng.lognormal(size=(n, 1)),
    "offset": lambda rng, n, d: rng.normal(size=(n, d)) + 1e9,
    "islands": lambda rng, n, d: rng.normal(size=(n, d)) + 1e9 * rng.normal(size=(3, d))[rng.integers(3, size=n)],
}
