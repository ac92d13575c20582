"""One tree of a million embeddings, with its time and memory: `python benchmarks/million.py`.

There are only 117,659 real ones. So each row is the sum of one and half of another, as for a text of two sentences.
"""

import numpy as np
from racing import first_call
from real import sentences

import fasthclust as fh


def two_sentences(n):
    rng, real = np.random.default_rng(0), sentences()
    rows = real[rng.integers(len(real), size=n)]
    for block in np.array_split(rows, 100):
        block += real[rng.integers(len(real), size=len(block))] / 2
    return rows


if __name__ == "__main__":
    seconds, megabytes = first_call(lambda x: fh.linkage(x, "average", "cosine"), two_sentences(1_000_000))
    print(f"average linkage on cosine distances: {seconds:.0f} s, {megabytes:.0f} MB")
