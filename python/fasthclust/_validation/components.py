"""Principal components from the smaller Gram matrix, in steps between which Ctrl-C is heard."""

from __future__ import annotations

import numpy as np

from fasthclust._input import FloatArray

_PRODUCTS_PER_STEP = 2**30
_FEWEST_ROWS_PER_STEP = 256
# Squaring leaves a component too few digits if its sum of squares is below this share of the widest one's.
_NARROW = 1e-6
_ROUNDING = 1e-28


def principal_components(centred: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The scores and the axes, whose product is `centred`, from the widest component down."""
    is_wide = centred.shape[0] < centred.shape[1]
    exponent = np.frexp(max(centred.max(), -centred.min()))[1]  # keeps the squares in range
    tall = np.ldexp(centred.T if is_wide else centred, -exponent)
    squares, vectors = _rotate(tall)
    noise = _ROUNDING * squares[0]
    # The narrow components are still mixed with each other, and part once the wide ones are out of the sums.
    while (narrow := np.count_nonzero(squares < _NARROW * squares[0])) > 1 and squares[0] > noise:
        squares, turn = _rotate(tall[:, -narrow:])
        vectors[:, -narrow:] = vectors[:, -narrow:] @ turn
    if not is_wide:
        return np.ldexp(tall, exponent, out=tall), vectors.T
    spreads = np.sqrt(np.einsum("ij,ij->j", tall, tall))
    tall /= np.where(spreads > 0, spreads, 1)
    return np.ldexp(vectors * spreads, exponent), tall.T


def _rotate(tall: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Turns the rows, in place, onto the eigenvectors of their Gram matrix. Returns its spectrum, falling."""
    size = tall.shape[1]
    step = max(_PRODUCTS_PER_STEP // size**2, _FEWEST_ROWS_PER_STEP)
    blocks = [tall[begin : begin + step] for begin in range(0, len(tall), step)]
    gram = np.zeros((size, size))
    for block in blocks:
        gram += block.T @ block
    squares, vectors = np.linalg.eigh(gram)
    vectors = vectors[:, ::-1].copy()
    # An eigenvector's sign is arbitrary, and would decide where a seed puts the reference points.
    vectors *= np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(size)])
    for block in blocks:
        block[:] = block @ vectors
    return squares[::-1], vectors
