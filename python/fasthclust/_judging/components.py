"""Principal components from the smaller Gram matrix, in steps between which Ctrl-C is heard."""

from __future__ import annotations

import numpy as np

from fasthclust._input import FloatArray

_PRODUCTS_PER_STEP = 2**30
_FEWEST_ROWS_PER_STEP = 256


def principal_components(centred: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The scores and the axes, whose product is `centred`, from the widest component down.

    Components with under 1e-8 of the first one's spread are mixed with each other by rounding.
    """
    is_wide = centred.shape[0] < centred.shape[1]
    exponent = np.frexp(max(centred.max(), -centred.min()))[1]  # keeps the squares in range
    tall = np.ldexp(centred.T if is_wide else centred, -exponent)
    size = tall.shape[1]
    step = max(_PRODUCTS_PER_STEP // size**2, _FEWEST_ROWS_PER_STEP)
    blocks = [tall[begin : begin + step] for begin in range(0, len(tall), step)]
    gram = np.zeros((size, size))
    for block in blocks:
        gram += block.T @ block
    vectors = np.linalg.eigh(gram)[1][:, ::-1].copy()
    # An eigenvector's sign is arbitrary, and would decide where a seed puts the reference points.
    vectors *= np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(size)])
    for block in blocks:
        block[:] = block @ vectors
    if not is_wide:
        return np.ldexp(tall, exponent, out=tall), vectors.T
    spreads = np.sqrt(np.einsum("ij,ij->j", tall, tall))
    tall /= np.where(spreads > 0, spreads, 1)
    return np.ldexp(vectors * spreads, exponent), tall.T
