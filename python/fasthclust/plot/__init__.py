"""Figures of trees and tables, drawn with matplotlib."""

from fasthclust.plot._dendrogram import dendrogram
from fasthclust.plot._heatmap import Heatmap, heatmap

__all__ = [
    "Heatmap",
    "dendrogram",
    "heatmap",
]
