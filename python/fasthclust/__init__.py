"""Exact hierarchical clustering: the tree that SciPy or R would give, many times faster."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING, Any

# Loaded at once, since threadpoolctl limits only an OpenMP runtime that is already there.
from fasthclust import _core as _core

__version__ = "0.2.0"

# Each public name and its module, which is imported on first use. A submodule is its own home.
_HOMES: dict[str, str] = {
    # Files
    "read_table": "_files",
    "read_distances": "_files",
    # Distances and clustering
    "Distances": "_distances",
    "dist": "_distances",
    "pdist": "_distances",
    "linkage": "_clustering.linkage",
    "hclust": "_clustering.hclust",
    "accelerate": "_accelerate",
    "clusters": "_clustering.clusters",
    "Explanation": "_clustering.explain",
    "explain": "_clustering.explain",
    "fastcluster": "fastcluster",
    "sklearn": "sklearn",
    # Trees
    "Tree": "_tree",
    "cutree": "_tree",
    "bakers_gamma": "_tree",
    "cophenetic_correlation": "_tree",
    "entanglement": "_tree",
    "fowlkes_mallows": "_tree",
    "shared_clades": "_tree",
    "untangle": "_tree",
    "hierarchy": "hierarchy",
    # Representatives and modules
    "medoids": "_analysis.medoids",
    "Modules": "_analysis.modules",
    "modules": "_analysis.modules",
    "ScaleFreeFit": "_analysis.network",
    "scale_free_fit": "_analysis.network",
    "topological_overlap": "_analysis.network",
    # Figures
    "plot": "plot",
    # Judging clusters
    "Silhouette": "_validation.silhouettes",
    "silhouette": "_validation.silhouettes",
    "GapStatistic": "_validation.gap",
    "gap_statistic": "_validation.gap",
    "PredictionStrength": "_validation.strength",
    "prediction_strength": "_validation.strength",
    "KChoice": "_validation.choice",
    "choose_k": "_validation.choice",
    "BranchSupport": "_validation.support",
    "bootstrap": "_validation.support",
    "Consensus": "_validation.consensus",
    "consensus": "_validation.consensus",
    "Significance": "_validation.significance",
    "significance": "_validation.significance",
    "diana": "_clustering.divisive",
    "Coordinates": "_analysis.scaling",
    "mds": "_analysis.scaling",
    "BatchScreen": "_analysis.screen",
    "batch_screen": "_analysis.screen",
    "Report": "_validation.report",
    "Assignment": "_analysis.profiles",
    "Subtypes": "_analysis.profiles",
    "subtypes": "_analysis.profiles",
}

if TYPE_CHECKING:  # the same names, for editors and type checkers
    # isort: off
    # Files
    from fasthclust._files import read_distances as read_distances
    from fasthclust._files import read_table as read_table

    # Distances and clustering
    from fasthclust import fastcluster as fastcluster
    from fasthclust import sklearn as sklearn
    from fasthclust._accelerate import accelerate as accelerate
    from fasthclust._distances import Distances as Distances
    from fasthclust._distances import dist as dist
    from fasthclust._distances import pdist as pdist
    from fasthclust._clustering.linkage import linkage as linkage
    from fasthclust._clustering.hclust import hclust as hclust
    from fasthclust._clustering.clusters import clusters as clusters
    from fasthclust._clustering.explain import Explanation as Explanation
    from fasthclust._clustering.explain import explain as explain

    # Trees
    from fasthclust import hierarchy as hierarchy
    from fasthclust._tree import Tree as Tree
    from fasthclust._tree import bakers_gamma as bakers_gamma
    from fasthclust._tree import cophenetic_correlation as cophenetic_correlation
    from fasthclust._tree import cutree as cutree
    from fasthclust._tree import entanglement as entanglement
    from fasthclust._tree import fowlkes_mallows as fowlkes_mallows
    from fasthclust._tree import shared_clades as shared_clades
    from fasthclust._tree import untangle as untangle

    # Representatives and modules
    from fasthclust._analysis.medoids import medoids as medoids
    from fasthclust._analysis.modules import Modules as Modules
    from fasthclust._analysis.modules import modules as modules
    from fasthclust._analysis.network import ScaleFreeFit as ScaleFreeFit
    from fasthclust._analysis.network import scale_free_fit as scale_free_fit
    from fasthclust._analysis.network import topological_overlap as topological_overlap

    # Figures
    from fasthclust import plot as plot

    # Judging clusters
    from fasthclust._validation.silhouettes import Silhouette as Silhouette
    from fasthclust._validation.silhouettes import silhouette as silhouette
    from fasthclust._validation.gap import GapStatistic as GapStatistic
    from fasthclust._validation.gap import gap_statistic as gap_statistic
    from fasthclust._validation.strength import PredictionStrength as PredictionStrength
    from fasthclust._validation.strength import prediction_strength as prediction_strength
    from fasthclust._validation.choice import KChoice as KChoice
    from fasthclust._validation.choice import choose_k as choose_k
    from fasthclust._validation.support import BranchSupport as BranchSupport
    from fasthclust._validation.support import bootstrap as bootstrap
    from fasthclust._validation.consensus import Consensus as Consensus
    from fasthclust._validation.consensus import consensus as consensus
    from fasthclust._validation.significance import Significance as Significance
    from fasthclust._validation.significance import significance as significance
    from fasthclust._clustering.divisive import diana as diana
    from fasthclust._analysis.scaling import Coordinates as Coordinates
    from fasthclust._analysis.scaling import mds as mds
    from fasthclust._analysis.screen import BatchScreen as BatchScreen
    from fasthclust._analysis.screen import batch_screen as batch_screen
    from fasthclust._validation.report import Report as Report
    from fasthclust._analysis.profiles import Assignment as Assignment
    from fasthclust._analysis.profiles import Subtypes as Subtypes
    from fasthclust._analysis.profiles import subtypes as subtypes

# A star import leaves out the submodules, which would hide the packages that they stand in for.
__all__ = [name for name, home in _HOMES.items() if name != home]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = _import_module(f"{__name__}.{_HOMES[name]}")
    value = module if _HOMES[name] == name else getattr(module, name)
    globals()[name] = value
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
