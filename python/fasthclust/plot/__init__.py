"""Figures of trees and tables, for print with matplotlib and as interactive pages."""

from fasthclust.plot._bootstrap import bootstrap
from fasthclust.plot._choose_k import choose_k
from fasthclust.plot._consensus import consensus, consensus_matrix
from fasthclust.plot._dendrogram import dendrogram
from fasthclust.plot._heatmap import heatmap, heatmaps
from fasthclust.plot._mds import mds
from fasthclust.plot._modules import modules, scale_free_fit
from fasthclust.plot._results import Dendrogram, Heatmap, Heatmaps, Tanglegram, save
from fasthclust.plot._significance import significance
from fasthclust.plot._silhouette import silhouette
from fasthclust.plot._tanglegram import tanglegram

__all__ = [
    "Dendrogram",
    "Heatmap",
    "Heatmaps",
    "Tanglegram",
    "bootstrap",
    "choose_k",
    "consensus",
    "consensus_matrix",
    "dendrogram",
    "heatmap",
    "heatmaps",
    "mds",
    "modules",
    "save",
    "scale_free_fit",
    "significance",
    "silhouette",
    "tanglegram",
]
