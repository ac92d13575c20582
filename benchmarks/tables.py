"""Made-up, seeded inputs, for sizes and awkward shapes that no real table here has."""

import numpy as np


def _random(n, d):
    return np.random.default_rng([2027, n, d])


def gaussian(n, d):
    return _random(n, d).normal(size=(n, d))


def blobs(n, d):
    """40 clusters of uneven sizes and widths."""
    rng = _random(n, d)
    which = rng.choice(40, size=n, p=rng.dirichlet(np.full(40, 2.0)))
    return 2.5 * rng.normal(size=(40, d))[which] + rng.uniform(0.6, 1.4, size=(40, 1))[which] * rng.normal(size=(n, d))


def expression(n, d):
    """Genes with their own means and spreads, driven by a few programmes. There are hubs and no clean clusters."""
    rng = _random(n, d)
    signal = rng.laplace(size=(n, 8)) @ rng.normal(size=(8, d)) / 3
    return rng.normal(7, 2, size=(n, 1)) + rng.lognormal(-1, 0.5, size=(n, 1)) * (signal + rng.normal(size=(n, d)))


def duplicates(n, d):
    return gaussian(n // 10, d)[_random(n, d).integers(n // 10, size=n)]


def grid(n, d):
    return _random(n, d).integers(max(3, round(n ** (1 / d))), size=(n, d)).astype(float)


def geometric_line(n, d):
    return np.outer(np.geomspace(1, 1e40, n), gaussian(1, d))


def outliers(n, d):
    return gaussian(n, d) * np.where(np.arange(n) % 200 == 0, 1e6, 1e-3)[:, None]


def lognormal_norms(n, d):
    return gaussian(n, d) * _random(n, 1).lognormal(size=(n, 1))


def offset(n, d):
    return gaussian(n, d) + 1e9


AWKWARD = (duplicates, grid, geometric_line, outliers, lognormal_norms, offset)
