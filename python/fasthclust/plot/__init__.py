"""Figures of trees and tables, drawn with matplotlib."""

from fasthclust.plot._dendrogram import dendrogram
from fasthclust.plot._heatmap import Heatmap, heatmap
from fasthclust.plot._tanglegram import Tanglegram, tanglegram

__all__ = [
    "Heatmap",
    "Tanglegram",
    "dendrogram",
    "heatmap",
    "tanglegram",
]
