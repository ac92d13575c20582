"""Figures of trees and tables, drawn with matplotlib."""

from fasthclust.plot._bootstrap import bootstrap
from fasthclust.plot._choose_k import choose_k
from fasthclust.plot._dendrogram import dendrogram
from fasthclust.plot._heatmap import Heatmap, heatmap
from fasthclust.plot._mds import mds
from fasthclust.plot._modules import modules, scale_free_fit
from fasthclust.plot._silhouette import silhouette
from fasthclust.plot._tanglegram import Tanglegram, tanglegram

__all__ = [
    "Heatmap",
    "Tanglegram",
    "bootstrap",
    "choose_k",
    "dendrogram",
    "heatmap",
    "mds",
    "modules",
    "scale_free_fit",
    "silhouette",
    "tanglegram",
]
