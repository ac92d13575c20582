"""Each kind of job, just large enough to be shared among threads. ThreadSanitizer runs these, so they stay small."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from naive import METHODS
from numpy.testing import assert_array_equal
from routes import INDEXES, traced

import fasthclust as fh

X = np.random.default_rng(0).normal(size=(900, 20)).round(1)
TREE = fh.hclust(X, "ward.D2")
JOBS = {
    "distances": lambda threads: fh.pdist(X, "correlation", threads=threads),
    "stored distances": lambda threads: fh.linkage(fh.pdist(X), "average", threads=threads),
    "R's order": lambda threads: fh.hclust(X, "complete", "manhattan", threads=threads).Z,
    "adjacent rows": lambda threads: fh.linkage(X, "ward", connectivity="adjacent", threads=threads),
    "diana": lambda threads: fh.diana(X[:500], threads=threads).Z,
    "leaf order": lambda threads: fh.hclust(X[:400]).optimal_order(X[:400], threads=threads).order,
    "cophenetic": lambda threads: TREE.cophenetic_correlation(X, threads=threads),
    "dynamic cut": lambda threads: TREE.cut_dynamic(X, assign="any", deep_split=0, threads=threads),
    "silhouette": lambda threads: fh.silhouette(X, TREE.cut(5), threads=threads).widths,
    "bootstrap": lambda threads: fh.bootstrap(X[:40], replicates=20, threads=threads).counts,
    "connectivities": lambda threads: fh.scale_free_fit(X, max_power=3, threads=threads).table["r2"],
}


@pytest.mark.parametrize("job", JOBS)
def test_three_threads_give_the_bits_of_one(job):
    assert_array_equal(JOBS[job](3), JOBS[job](1))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("index", INDEXES)
@pytest.mark.parametrize("keeps_ties", [True, False])
def test_three_threads_on_an_index_give_the_bits_of_one(method, index, keeps_ties):
    x = np.ascontiguousarray(X[:, :3]) if index == "k-d tree" else X[:600]
    settings = {"index": index} if keeps_ties else {"index": index, "most_rows_in_peer_order": 0}
    assert_array_equal(*(traced(x, method, threads=threads, **settings)[0] for threads in (3, 1)))


def test_calls_side_by_side_share_nothing():
    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(lambda _: fh.linkage(X[:600], "ward", threads=2), range(3))
    assert_array_equal(others, [first, first])
