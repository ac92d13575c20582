from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

instruction_set: str
instruction_sets: list[str]
has_openmp: bool

class BadPair(ValueError):
    """Its args are the two observations and their unusable dissimilarity."""

def default_threads() -> int: ...
def spread_over_places() -> None:
    """Under OMP_PROC_BIND, lets the calling thread run in any of OpenMP's places, not only the first."""

def available_memory(root: str = "/") -> float: ...
def require_memory(bytes: float) -> None: ...

# Distances

plain_range: tuple[float, float]

class Dissimilarities:
    @property
    def size(self) -> int: ...

def magnitudes(values: NDArray[np.float64]) -> tuple[float, float, bool]:
    """The least magnitude above 0, the greatest, and whether any value is NaN."""

def metric(
    values: NDArray[Any],
    name: str,
    weights: NDArray[np.float64] | None,
    spread: NDArray[np.float64] | None,
    has_missing: bool,
    power: float,
    has_ties: bool,
    exponent: int,
    threads: int,
) -> Dissimilarities: ...
def sparse_metric(
    starts: NDArray[np.int64],
    columns: NDArray[np.int32],
    values: NDArray[np.float64],
    width: int,
    name: str,
    weights: NDArray[np.float64],
    threads: int,
) -> Dissimilarities: ...
def has_few_values(values: NDArray[np.float64]) -> bool: ...
def near_one(values: NDArray[np.float64]) -> tuple[NDArray[np.float64], list[int]]:
    """Each column over a power of two, which changes no digit and keeps squares in range; and the constant ones."""

def without_units(matrix: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The symmetric part of a matrix in the units in which its diagonal is 1, and those units."""

def whitened(
    values: NDArray[np.float64], units: ArrayLike, eigenvalues: ArrayLike, eigenvectors: ArrayLike, threads: int
) -> NDArray[np.float64]: ...
def plain_condensed(data: object, metric: str) -> NDArray[np.float64] | None:
    """None unless this is a small, oblong, C-ordered array of float64 within `plain_range`."""

def stored(values: NDArray[np.floating], size: int, symmetric: bool = False) -> Dissimilarities: ...
def asymmetry(values: NDArray[np.floating], threads: int) -> tuple[float, int, int]:
    """The largest gap between mirrored entries, and its row and column."""

def condensed(
    source: Dissimilarities, threads: int, progress: Callable[[float], None] | None
) -> NDArray[np.float64]: ...

# Search

_Rows = tuple[NDArray[np.void], NDArray[np.int8]]
_Space = tuple[int, bool, float]

class CodeTable:
    """Clusters in 8 bits. Valid only during the call of an engine that it is passed to."""

    @property
    def space(self) -> _Space: ...
    def __len__(self) -> int: ...
    def keys(self) -> NDArray[np.int32]:
        """For each place its cluster, or -1, and that cluster's edition and group."""
    def rows(self, places: ArrayLike) -> _Rows: ...

def scan_queries(
    space: _Space, queries: _Rows, shards: tuple[_Rows, ...], width: int, watch: Callable[[float], None]
) -> NDArray[np.void]: ...
def scan_pairs(
    space: _Space, first: _Rows, second: _Rows | None, limits: ArrayLike, width: int, watch: Callable[[float], None]
) -> NDArray[np.void]:
    """Within the first shard, or between the two. The lists of the first come first."""

def trace_search(
    source: Dissimilarities, method: str, steps: list[Any], engine: object, threads: int
) -> list[tuple[NDArray[np.float64], ...]]: ...

# Clustering

def plain_linkage(data: object, method: str, metric: str) -> NDArray[np.float64] | None:
    """As `plain_condensed`, but takes a condensed vector too, and is None if a dissimilarity is unusable."""

def prim_ordered_linkage(
    source: Dissimilarities, threads: int, progress: Callable[[float], None] | None
) -> NDArray[np.float64]:
    """Single linkage, each row starting with the cluster that Prim's algorithm reaches first from observation 0."""

def linkage(
    source: Dissimilarities,
    method: str,
    r_ties: bool,
    members: NDArray[np.float64] | None,
    threads: int,
    progress: Callable[[float], None] | None,
    engine: object = None,
) -> NDArray[np.float64]: ...
def clusters(
    source: Dissimilarities,
    method: str,
    most_merges: int,
    height: float,
    threads: int,
    progress: Callable[[float], None] | None,
    most_rows_in_peer_order: int = ...,
    engine: object = None,
) -> NDArray[np.int64]: ...

most_rows_in_peer_order: int

def explain(
    source: Dissimilarities | int, method: str, r_ties: bool, most_merges: int, height: float
) -> tuple[list[tuple[str, str | None, float]], str | None]:
    """Each strategy with its reason to decline and its bytes, and the index. A number stands for a stored matrix."""

def traced_linkage(
    source: Dissimilarities,
    method: str,
    r_ties: bool = False,
    strategy: str = "",
    index: str | None = None,
    most_rows_in_peer_order: int = ...,
    threads: int = 0,
) -> tuple[NDArray[np.float64], list[tuple[str, str | None, float]]]:
    """For tests and measurements: can force a strategy and an index, and also returns the steps that it took."""

# Graphs

most_rows_filled_in: int

def linkage_along_edges(
    source: Dissimilarities,
    method: str,
    rows: ArrayLike,
    columns: ArrayLike,
    bridge: bool,
    oriented: bool,
    threads: int,
    progress: Callable[[float], None] | None,
) -> tuple[NDArray[np.float64], int]:
    """The linkage matrix, and the number of components. If `oriented`, a row starts with its edge's lower end."""

def listed_pairs(
    size: int, rows: ArrayLike, columns: ArrayLike, distances: ArrayLike, absent: float, tolerance: float, threads: int
) -> Dissimilarities:
    """Raises BadPair for a pair that is listed with distances further apart than `tolerance`."""

# Trees

class Hierarchy:
    """A checked linkage matrix. Nodes have SciPy's ids: the leaves, and then one for each row.

    The leaves under a node are `leaf_order()[begin : begin + size]`, for its entries in `begins()` and `sizes()`.
    """

    def __init__(self, linkage: ArrayLike, counts: bool = True) -> None: ...
    @property
    def leaves(self) -> int: ...
    @property
    def has_inversions(self) -> bool: ...
    @property
    def lowest(self) -> float: ...
    @property
    def highest(self) -> float: ...
    def heights(self) -> NDArray[np.float64]: ...
    def sizes(self) -> NDArray[np.int64]: ...
    def begins(self) -> NDArray[np.int64]: ...
    def parents(self) -> NDArray[np.int64]:
        """The root's is -1."""

    def leaf_order(self) -> NDArray[np.int64]: ...
    def rows_between_leaves(self) -> NDArray[np.int64]:
        """Entry p is the row that joins the leaves at the positions p and p + 1."""

    def depths(self) -> NDArray[np.int64]:
        """How many merges lie above each node."""

    def newick_template(self, binary: bool) -> str:
        """Newick text with "%s" in the place of each label."""

    def reduce(self, leaf_values: ArrayLike, how: str) -> NDArray[np.float64]:
        """A value for every node: the "sum", "mean", "min" or "max" of the values of its two children."""

    def cut(
        self, merges: ArrayLike, min_size: int, like_scipy: bool, threads: int, progress: Callable[[float], None] | None
    ) -> NDArray[np.int64]: ...
    def cut_by_size(self, max_size: int, min_size: int) -> NDArray[np.int64]: ...
    def cut_dynamic(
        self,
        dissimilarities: Dissimilarities,
        min_size: int,
        deep_split: int,
        assign: str,
        top: float | None,
        threads: int,
        progress: Callable[[float], None] | None,
    ) -> NDArray[np.int32]: ...
    def subtree_maxima(self, values: ArrayLike) -> NDArray[np.float64]:
        """For each row, the greatest value among it and the rows below it."""

    def flat_clusters(
        self, criterion: ArrayLike, threshold: float = 0.0, most: int | None = None
    ) -> NDArray[np.int32]: ...
    def inconsistent(self, depth: int) -> NDArray[np.float64]: ...
    def cophenetic(self, threads: int, progress: Callable[[float], None] | None) -> NDArray[np.float64]: ...
    def correlate(
        self,
        scores: ArrayLike,
        dissimilarities: Dissimilarities,
        threads: int,
        progress: Callable[[float], None] | None,
    ) -> float: ...
    def correlate_with_tree(
        self,
        scores: ArrayLike,
        other: Hierarchy,
        other_scores: ArrayLike,
        partners: ArrayLike,
        threads: int,
        progress: Callable[[float], None] | None,
    ) -> float: ...
    def same_clades(self, other: Hierarchy, partners: ArrayLike) -> NDArray[np.int64]:
        """For each row, the node of `other` with the same leaves, or -1."""

    # These return linkage matrices.
    def linkage(self) -> NDArray[np.float64]: ...
    def optimally_ordered(
        self, dissimilarities: Dissimilarities, threads: int, progress: Callable[[float], None] | None
    ) -> NDArray[np.float64]: ...
    def rotated(self, targets: ArrayLike) -> NDArray[np.float64]: ...
    def untangled(
        self,
        other: Hierarchy,
        partners: ArrayLike,
        power: float,
        fixed: bool,
        threads: int,
        progress: Callable[[float], None] | None,
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]: ...
    def pruned(self, kept: ArrayLike) -> NDArray[np.float64]: ...

def means_within(
    dissimilarities: Dissimilarities,
    codes: ArrayLike,
    count: int,
    threads: int,
    progress: Callable[[float], None] | None,
) -> NDArray[np.float64]:
    """Each observation's mean distance to the others with its code. The code -1 is no cluster."""

def parse_newick(text: bytes, bare_length: float, refuse: Callable[[int, str], object]) -> dict[str, Any]:
    """The fields of the core's `NewickTree`. For bad text, `refuse` gets the byte and the problem, and must raise."""

# Networks, from condensed correlation distances

def adjacency(
    distances: NDArray[np.float64],
    size: int,
    signed: bool,
    power: float,
    rows: tuple[int, int],
    columns: tuple[int, int],
    threads: int,
) -> NDArray[np.float64]:
    """A block between two ranges of genes, with zeros on and below the diagonal of the whole matrix."""

def connectivities(
    distances: NDArray[np.float64],
    size: int,
    signed: bool,
    powers: int,
    threads: int,
    progress: Callable[[float], None] | None,
) -> NDArray[np.float64]:
    """A row of the adjacency's row sums for each power from 1 to `powers`."""

# Judging

def divide(
    source: Dissimilarities, threads: int, progress: Callable[[float], None] | None
) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """DIANA's linkage matrix, and its order of the leaves."""

def separation(
    source: Dissimilarities,
    subcluster_of: ArrayLike,
    cluster_of: ArrayLike,
    threads: int,
    progress: Callable[[float], None] | None,
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.int32]]: ...

class ResampledTable:
    def __init__(self, values: NDArray[np.float64], metric: str) -> None: ...

def spearman_of_draw(levels: NDArray[np.int32], draw: NDArray[np.int32], threads: int) -> NDArray[np.float64]:
    """Condensed distances over the drawn features. `levels` numbers each row's distinct values in order, from 0."""

def distances_across(source: Dissimilarities, split: int) -> NDArray[np.float64]:
    """From each observation before `split` to each of the others."""

def distances_of_partners(source: Dissimilarities) -> NDArray[np.float64]:
    """From each observation of the first half to the one in the same place of the second."""

def subsample_cuts(
    source: Dissimilarities, members: NDArray[np.int32], method: str, most_clusters: int, threads: int
) -> NDArray[np.int32]: ...
def consensus_pairs(clusters: NDArray[np.int16], threads: int) -> NDArray[np.float64]: ...
def consensus_histogram(clusters: NDArray[np.int16], steps: int, threads: int) -> tuple[list[int], float]: ...
def count_branches(
    tree: Hierarchy, table: ResampledTable, draws: NDArray[np.int32], method: str, threads: int
) -> list[int]: ...
