"""From bootstrap probabilities at several sample sizes to an approximately unbiased p-value."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fasthclust._input import FloatArray

# As in pvclust, a scale is used only where the share is clear of 0 and 1, and a fit needs three scales.
_MARGIN = 0.001
_FEWEST_SCALES = 3


def fit_scales(counts: NDArray[Any], replicates: NDArray[Any], scales: FloatArray) -> dict[str, FloatArray]:
    """Fits z = v sqrt(r) + c / sqrt(r) to the normal quantiles of each row of counts (Shimodaira 2002).

    v is the signed distance from the data to the edge of the region that supports the branch, and c is the
    curvature of that edge. The weights are the inverse variances of z.
    """
    from scipy.special import chdtrc, ndtr, ndtri

    shares = counts / replicates
    usable = (shares > _MARGIN) & (shares < 1 - _MARGIN)
    fitted = usable.sum(axis=1) >= _FEWEST_SCALES
    fit = {name: np.zeros(len(counts)) for name in ("au", "bp", "se_au", "se_bp", "v", "c", "fit_p")}
    fit["au"][:] = fit["bp"][:] = shares.mean(axis=1) >= 0.5

    usable = usable[fitted]
    shares = np.where(usable, shares[fitted], 0.5)
    z = -ndtri(shares)
    weights = usable * replicates * _density(z) ** 2 / (shares * (1 - shares))
    design = np.column_stack([np.sqrt(scales), 1 / np.sqrt(scales)])
    covariance = np.linalg.inv(np.einsum("bs,si,sj->bij", weights, design, design))
    coefficients = np.einsum("bij,bj->bi", covariance, (weights * z) @ design)
    fit["v"][fitted], fit["c"][fitted] = coefficients.T
    for name, contrast in (("au", np.array([1, -1])), ("bp", np.array([1, 1]))):
        quantile = coefficients @ contrast
        fit[name][fitted] = ndtr(-quantile)
        fit[f"se_{name}"][fitted] = _density(quantile) * np.sqrt(covariance @ contrast @ contrast)
    misfit = (weights * (z - coefficients @ design.T) ** 2).sum(axis=1)
    fit["fit_p"][fitted] = chdtrc(usable.sum(axis=1) - 2, misfit)
    return fit


def _density(z: FloatArray) -> FloatArray:
    return np.asarray(np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi))
