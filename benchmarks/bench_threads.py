"""One thread against 2, 4, ... up to all the cores."""

import os

from contenders import condensed
from racing import Race, as_test
from real import sentences
from tables import blobs, expression

import fasthclust as fh

CORES = [count for count in (1, 2, 4, 8, 16, 32, 64) if count <= (os.cpu_count() or 1)]


JOBS = {
    "pdist, 15000 x 200": ((blobs, 15_000, 200), lambda x, threads: fh.pdist(x, threads=threads)),
    **{
        f"average, condensed {table.__name__}, n=15000": (
            (condensed, table, 15_000, 50),
            lambda d, threads: fh.linkage(d, "average", threads=threads),
        )
        for table in (blobs, expression)
    },
    "average, 3000 x 10, cityblock": (
        (blobs, 3000, 10),
        lambda x, threads: fh.linkage(x, "average", "cityblock", threads=threads),
    ),
    "single, 1000000 x 3": ((blobs, 1_000_000, 3), lambda x, threads: fh.linkage(x, "single", threads=threads)),
    "ward, 1000000 x 3": ((blobs, 1_000_000, 3), lambda x, threads: fh.linkage(x, "ward", threads=threads)),
    "ward, 100000 sentences": ((sentences, 100_000), lambda x, threads: fh.linkage(x, "ward", threads=threads)),
    "single, 100000 sentences": ((sentences, 100_000), lambda x, threads: fh.linkage(x, "single", threads=threads)),
}

test_threads = as_test(
    Race(f"{name}, threads={count}", recipe, {"fasthclust": lambda data, call=call, count=count: call(data, count)})
    for name, (recipe, call) in JOBS.items()
    for count in CORES
)
