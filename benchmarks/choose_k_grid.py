"""How often `choose_k` is right on simulated tables: `python benchmarks/choose_k_grid.py` prints the manual's table.

It takes a few minutes. `--seed` draws other tables, and `--most-cells` leaves out the larger ones.
"""

import argparse
import itertools
from collections import Counter, defaultdict

import numpy as np
from scipy.spatial.distance import pdist

import fasthclust as fh

# Samples, features, and how many tables of noise there are for each kind. Large tables are few, to save time.
SHAPES = [(20, 2, 5), (20, 2000, 5), (60, 10, 5), (60, 200, 5), (200, 2, 5), (200, 50, 3), (200, 2000, 1)]
SHAPES += [(2000, 2, 1), (2000, 50, 1)]
LARGEST = (2000, 2000, 8)  # samples, features, clusters
COUNTS = (2, 3, 5, 8, 12, 20)
FEWEST_MEMBERS = 5
APART = 10


def correlated(random, n, d):
    """Three hidden factors hold half of the variance."""
    return (random.normal(size=(n, d)) + random.normal(size=(n, 3)) @ random.normal(size=(3, d)) / 3**0.5) / 2**0.5


def skewed(random, n, d):
    """Exponential or log-normal, with skewness 2 or 3.3."""
    values = random.exponential(size=(n, d)) if random.random() < 0.5 else random.lognormal(0, 0.75, (n, d))
    return values / values.std()


NOISE = {"Gaussian": lambda random, n, d: random.normal(size=(n, d)), "Skewed": skewed, "Correlated": correlated}


def clear_clusters(random, noise, k, equal):
    """The two closest centres are 10 standard deviations apart, taken along the widest direction of the noise."""
    n, d = noise.shape
    shares = np.ones(k) if equal else np.geomspace(1, 10, k)
    sizes = FEWEST_MEMBERS + np.diff(np.rint(np.cumsum([0, *shares]) / shares.sum() * (n - k * FEWEST_MEMBERS)))
    centres = max((random.normal(size=(k, d)) for _ in range(20)), key=lambda each: pdist(each).min() / each.std())
    widest = np.linalg.eigvalsh(np.cov(noise if n < d else noise.T))[-1] * ((d - 1) / (n - 1) if n < d else 1)
    return noise + np.repeat(centres * APART * widest**0.5 / pdist(centres).min(), sizes.astype(int), axis=0)


def cases(seed, most_cells):
    """The row of the table, the data and the true k."""
    random = np.random.default_rng(seed)
    for (n, d, repeats), (name, noise) in itertools.product(SHAPES, NOISE.items()):
        if n * d > most_cells:
            continue
        for _ in range(repeats):
            yield ("None", name), noise(random, n, d), 1
        counts = [k for k in COUNTS if k * FEWEST_MEMBERS <= n]
        designs = random.permutation(list(itertools.product(counts, (True, False))))
        for k, equal in designs[: 2 * repeats]:
            row = "Equal sizes" if equal else "Unequal sizes", name
            yield row, clear_clusters(random, noise(random, n, d), k, equal), k
    n, d, k = LARGEST
    if n * d <= most_cells:
        yield ("Unequal sizes", "Gaussian"), clear_clusters(random, random.normal(size=(n, d)), k, False), k


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--most-cells", type=float, default=np.inf)
    args, rows = parser.parse_args(), defaultdict(Counter)
    for row, data, k in cases(args.seed, args.most_cells):
        choice = fh.choose_k(data, progress=False)
        rows[row]["right" if choice.k == k else "undecided" if choice.k is None else "wrong"] += 1
        if choice.k != k:
            print(*row, data.shape, f"k = {k}:", choice.answer, choice.votes, flush=True)
    print("\n| Clusters | Noise | Tables | Right | Undecided | Wrong |\n" + "| --- " * 6 + "|")
    for row in itertools.product(("None", "Equal sizes", "Unequal sizes"), NOISE):
        counts = [rows[row].total(), *(rows[row][outcome] for outcome in ("right", "undecided", "wrong"))]
        print("|", " | ".join(map(str, [*row, *counts])), "|")


if __name__ == "__main__":
    main()
