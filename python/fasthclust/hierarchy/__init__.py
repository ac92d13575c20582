"""Every public name of ``scipy.cluster.hierarchy``, with its signature and results.

Use ``from fasthclust import hierarchy`` in place of ``from scipy.cluster import hierarchy``. Whatever takes a
linkage matrix also takes a `Tree`.
"""

from scipy.cluster.hierarchy import ClusterNode, ClusterWarning, DisjointSet, is_valid_im

from fasthclust._clustering.linkage import linkage
from fasthclust.hierarchy._checks import correspond, is_monotonic, is_valid_linkage, num_obs_linkage
from fasthclust.hierarchy._conversions import from_mlab_linkage, to_mlab_linkage, to_tree
from fasthclust.hierarchy._dendrogram import dendrogram, set_link_color_palette
from fasthclust.hierarchy._flat import cut_tree, fcluster, fclusterdata, is_isomorphic, leaders
from fasthclust.hierarchy._leaves import cophenet, leaves_list, optimal_leaf_ordering
from fasthclust.hierarchy._methods import average, centroid, complete, median, single, ward, weighted
from fasthclust.hierarchy._statistics import inconsistent, maxdists, maxinconsts, maxRstat

__all__ = [
    "ClusterNode",
    "ClusterWarning",
    "DisjointSet",
    "average",
    "centroid",
    "complete",
    "cophenet",
    "correspond",
    "cut_tree",
    "dendrogram",
    "fcluster",
    "fclusterdata",
    "from_mlab_linkage",
    "inconsistent",
    "is_isomorphic",
    "is_monotonic",
    "is_valid_im",
    "is_valid_linkage",
    "leaders",
    "leaves_list",
    "linkage",
    "maxRstat",
    "maxdists",
    "maxinconsts",
    "median",
    "num_obs_linkage",
    "optimal_leaf_ordering",
    "set_link_color_palette",
    "single",
    "to_mlab_linkage",
    "to_tree",
    "ward",
    "weighted",
]
