"""Null data: one Gaussian cloud with the covariance of the observations."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fasthclust._input import FloatArray
from fasthclust._validation.components import principal_components

# Further components are only nearly uncorrelated. That lets the cloud cluster a little better, so tests stay valid.
_MOST_EXACT = 128


@dataclass(frozen=True)
class Cloud:
    """Draws tables with exactly the data's principal components and their spreads, but scores turned at random.

    If the observations are one Gaussian sample, then given its mean and covariance the data is one more such draw. So
    a test against these is exact whatever the covariance (Langsrud 2005, Statistics and Computing 15:53). Fresh
    Gaussian samples would each have a covariance of their own, and with many features that noise hides real clusters.
    """

    count: int
    spreads: FloatArray
    axes: FloatArray | None
    center: FloatArray

    @classmethod
    def like(cls, values: FloatArray, *, in_features: bool) -> Cloud:
        """Unless it is `in_features`, the cloud is drawn on the components, of which a wide table has far fewer."""
        scores, axes, center = principal_components(values)
        rank = min(len(values) - 1, len(axes))
        spreads = np.linalg.norm(scores[:, :rank], axis=0)
        return cls(len(values), spreads, axes[:rank] if in_features else None, center)

    def draw(self, random: np.random.Generator) -> FloatArray:
        scores = random.standard_normal((self.count, len(self.spreads)))
        scores -= scores.mean(axis=0)
        exact, triangle = np.linalg.qr(scores[:, :_MOST_EXACT])
        scores[:, :_MOST_EXACT] = exact * np.sign(triangle.diagonal())
        scores *= self.spreads / np.sqrt(np.einsum("ij,ij->j", scores, scores))
        return scores if self.axes is None else scores @ self.axes + self.center
