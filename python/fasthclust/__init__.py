"""Exact hierarchical clustering: the tree that SciPy or R would give, many times faster."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING, Any

# Loaded at once, since threadpoolctl limits only an OpenMP runtime that is already there.
from fasthclust import _core as _core

__version__ = "0.1.0"

# Each public name and its module, which is imported on first use. A submodule is its own home.
_HOMES: dict[str, str] = {
    # Distances and clustering
    "Distances": "_distances",
    "dist": "_distances",
    "pdist": "_distances",
    "linkage": "_linkage",
    "hclust": "_hclust",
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
    # Figures
    "plot": "plot",
    # Judging clusters
    "Silhouette": "_judging.silhouettes",
    "silhouette": "_judging.silhouettes",
    "GapStatistic": "_judging.gap",
    "gap_statistic": "_judging.gap",
    "PredictionStrength": "_judging.strength",
    "prediction_strength": "_judging.strength",
    "KChoice": "_judging.choice",
    "choose_k": "_judging.choice",
    "BranchSupport": "_judging.support",
    "bootstrap": "_judging.support",
    "diana": "_judging.divisive",
    "Coordinates": "_judging.scaling",
    "mds": "_judging.scaling",
    "BatchScreen": "_judging.screen",
    "batch_screen": "_judging.screen",
    "Report": "_judging.report",
    "Assignment": "_judging.profiles",
    "Subtypes": "_judging.profiles",
    "subtypes": "_judging.profiles",
}

if TYPE_CHECKING:  # the same names, for editors and type checkers
    # isort: off
    # Distances and clustering
    from fasthclust import fastcluster as fastcluster
    from fasthclust import sklearn as sklearn
    from fasthclust._distances import Distances as Distances
    from fasthclust._distances import dist as dist
    from fasthclust._distances import pdist as pdist
    from fasthclust._linkage import linkage as linkage
    from fasthclust._hclust import hclust as hclust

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

    # Figures
    from fasthclust import plot as plot

    # Judging clusters
    from fasthclust._judging.silhouettes import Silhouette as Silhouette
    from fasthclust._judging.silhouettes import silhouette as silhouette
    from fasthclust._judging.gap import GapStatistic as GapStatistic
    from fasthclust._judging.gap import gap_statistic as gap_statistic
    from fasthclust._judging.strength import PredictionStrength as PredictionStrength
    from fasthclust._judging.strength import prediction_strength as prediction_strength
    from fasthclust._judging.choice import KChoice as KChoice
    from fasthclust._judging.choice import choose_k as choose_k
    from fasthclust._judging.support import BranchSupport as BranchSupport
    from fasthclust._judging.support import bootstrap as bootstrap
    from fasthclust._judging.divisive import diana as diana
    from fasthclust._judging.scaling import Coordinates as Coordinates
    from fasthclust._judging.scaling import mds as mds
    from fasthclust._judging.screen import BatchScreen as BatchScreen
    from fasthclust._judging.screen import batch_screen as batch_screen
    from fasthclust._judging.report import Report as Report
    from fasthclust._judging.profiles import Assignment as Assignment
    from fasthclust._judging.profiles import Subtypes as Subtypes
    from fasthclust._judging.profiles import subtypes as subtypes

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
