"""Mean profiles of clusters, and the assignment of samples to them."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fasthclust import _core
from fasthclust._input import (
    Axis,
    FloatArray,
    Labels,
    annotation,
    as_table,
    chosen_matrix,
    join_variable,
    name_some,
    per_observation,
    positions_of,
)
from fasthclust._input.arguments import number_between
from fasthclust._validation.groups import Groups, as_groups, group_sums
from fasthclust._validation.report import Report

_FEWEST_FEATURES = 3
_CELLS_PER_STEP = 2**18


@dataclass(frozen=True, eq=False)
class Assignment:
    """Samples matched to subtypes.

    Attributes
    ----------
    subtype : ndarray or Series
        The best-correlated subtype of each sample, or None if it is unassigned.
    correlation : ndarray or Series
        The correlation with the best profile, or NaN for a sample that has none with any.
    correlations : ndarray or DataFrame
        The correlation of each sample with each profile.
    """

    subtype: Any
    correlation: Any
    correlations: Any


class _Members(NamedTuple):
    """What it takes to leave a sample out of its own profile again."""

    counts: FloatArray  # of the values behind each mean: subtypes by features
    codes: dict[bytes, set[int]]  # the subtypes in which a sample with this fingerprint is

    @classmethod
    def of(cls, values: FloatArray, groups: Groups) -> _Members:
        codes: dict[bytes, set[int]] = {}
        for row in np.flatnonzero(groups.codes >= 0):
            codes.setdefault(_fingerprint(values[row]), set()).add(int(groups.codes[row]))
        return cls(group_sums(~np.isnan(values), groups.codes, len(groups.names)), codes)

    def correlate(self, samples: FloatArray, profiles: FloatArray, origin: FloatArray) -> FloatArray:
        """Each sample's correlation with each profile, from which it is left out if it is a member."""
        profiles = profiles - origin
        result = np.empty((len(samples), len(profiles)))
        step = max(1, _CELLS_PER_STEP // samples.shape[1])
        for begin in range(0, len(samples), step):
            own = [self.codes.get(_fingerprint(sample), ()) for sample in samples[begin : begin + step]]
            block, out = samples[begin : begin + step] - origin, result[begin : begin + step]
            out[:] = _correlate_all(block, profiles)
            rows, codes = np.array([(i, code) for i, codes in enumerate(own) for code in codes], int).reshape(-1, 2).T
            if len(rows):
                others = np.where(self.counts[codes] > 1, self.counts[codes] - 1, np.nan)
                out[rows, codes] = _correlate(block[rows], profiles[codes] + (profiles[codes] - block[rows]) / others)
        return result


def _fingerprint(sample: FloatArray) -> bytes:
    """Equal for equal values, whatever the bits of their zeros and NaNs."""
    return hashlib.sha256(np.where(np.isnan(sample), np.inf, sample + 0.0).tobytes()).digest()


@dataclass(frozen=True, eq=False)
class Subtypes:
    """The result of `subtypes`.

    Attributes
    ----------
    table : Report
        Each subtype's name, size and homogeneity: the mean correlation of a member with the profile of the others.
        It is near 0 for an arbitrary group, and NaN for a group of one.
    profiles : ndarray or DataFrame
        The mean of each feature (rows) in each subtype (columns).
    """

    table: Report
    profiles: Any = field(repr=False)
    _groups: Groups = field(repr=False)
    _features: Labels = field(repr=False)
    _origin: FloatArray = field(repr=False)
    _of: Axis = field(repr=False)
    _members: _Members = field(repr=False)

    def __repr__(self) -> str:
        return repr(self.table)

    def assign(
        self,
        data: Any,
        threshold: float = 0.1,
        *,
        of: Axis | None = None,
        label_column: Any = None,
        layer: str | None = None,
        use_rep: str | None = None,
    ) -> Assignment:
        """Assign samples, old or new, to the profile with which they have the highest Pearson correlation.

        A sample that shaped a profile, as known by its values, is compared with that profile without itself. So
        assigning the old samples is a leave-one-out cross-validation.

        Parameters
        ----------
        data : table
            Features are matched by label if both tables have labels, and extra ones are ignored.
            Missing values are left out pair by pair.
        threshold : float
            A sample whose best correlation is lower, or undefined, stays unassigned.
        of, label_column, layer, use_rep
            As in `dist`. By default the table is laid out as the one that gave the profiles.
        """
        data = chosen_matrix(data, layer, use_rep)
        number_between(threshold, "threshold", -1, 1)
        table = as_table(data, of=self._of if of is None else of, label_column=label_column)
        values, profiles = table.values, np.asarray(self.profiles).T
        if self._features is not None and table.feature_labels is not None:
            if list(self._features) != list(table.feature_labels):
                values = values[:, positions_of(self._features, table.feature_labels, "The table's list of features")]
        elif values.shape[1] != profiles.shape[1]:
            raise ValueError(f"The profiles have {profiles.shape[1]:,} features, but the data has {values.shape[1]:,}.")
        correlations = self._members.correlate(values, profiles, self._origin)
        best = np.fmax.reduce(correlations, axis=1)
        codes = np.where(best >= threshold, (correlations == best[:, None]).argmax(axis=1), -1)
        return Assignment(
            per_observation(self._groups.name_each(codes), table.labels, "subtype"),
            per_observation(best, table.labels, "correlation"),
            per_observation(correlations, table.labels, self._groups.names),
        )


def subtypes(
    data: Any,
    clusters: Any,
    *,
    of: Axis = "rows",
    center: bool = False,
    unassigned: Any = None,
    label_column: Any = None,
    layer: str | None = None,
    use_rep: str | None = None,
) -> Subtypes:
    """Describe each cluster by its mean profile, to which samples can then be assigned.

    Parameters
    ----------
    data : table
        Missing values are left out of means and correlations.
    clusters : sequence, Series or dict
        Each observation's cluster. Those with a missing value shape no profile.
    center : bool
        Correlate the differences from each feature's mean in `data`. Use it on data that is not centred
        already, where every sample correlates highly with every profile.
    unassigned : optional
        A value that means no cluster, such as the 0 that ``cutree(min_size=...)`` gives.
    of, label_column, layer, use_rep
        As in `dist`.

    References
    ----------
    Sørlie et al. (2003). Repeated observation of breast tumor subtypes in independent gene expression data sets.
    PNAS 100:8418.

    Examples
    --------
    >>> found = subtypes([[1, 2, 3], [1, 3, 5], [3, 2, 1], [4, 2, 0]], ["up", "up", "down", "down"])
    >>> found
    subtype  size  homogeneity
       down     2            1
         up     2            1
    >>> found.assign([[0, 4, 9], [1, 5, 1]]).subtype
    array(['up', None], dtype=object)
    """
    data = chosen_matrix(data, layer, use_rep)
    clusters = annotation(data, clusters, of, "clusters")
    if not isinstance(center, bool | np.bool_):
        raise ValueError(f"center must be True or False, not {center!r}.")
    table = as_table(data, of=of, label_column=label_column)
    values = table.values
    groups = as_groups(join_variable(clusters, table.labels, len(values), "clusters"), unassigned)
    if not len(groups.names):
        raise ValueError("No observation has a cluster, so there are no profiles.")
    origin = _means(values, np.zeros(len(values), dtype=int), 1)[0] if center else np.zeros(values.shape[1])
    profiles = _means(values, groups.codes, len(groups.names))
    if (flat := np.isnan(_correlate(profiles - origin, profiles - origin))).any():
        raise ValueError(
            f"Nothing can be correlated with the profile of {name_some(groups.names[flat])}: "
            f"it is constant, or has fewer than {_FEWEST_FEATURES} features."
        )
    members = _Members.of(values, groups)
    own = np.take_along_axis(members.correlate(values, profiles, origin), groups.codes[:, None], axis=1)
    homogeneity = _means(own, groups.codes, len(groups.names))[:, 0]
    summary = Report(subtype=groups.names, size=groups.sizes, homogeneity=homogeneity)
    labelled = per_observation(profiles.T, table.feature_labels, groups.names)
    return Subtypes(summary, labelled, groups, table.feature_labels, origin, of, members)


def _means(values: FloatArray, codes: NDArray[Any], count: int) -> FloatArray:
    present = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return group_sums(np.where(present, values, 0), codes, count) / group_sums(present, codes, count)


def _correlate_all(samples: FloatArray, profiles: FloatArray) -> FloatArray:
    """Pearson's r of each sample with each profile, over the features that both have, or NaN."""
    gaps = np.isnan(samples), np.isnan(profiles)
    common = (1.0 - gaps[0]) @ (1.0 - gaps[1]).T if gaps[0].any() or gaps[1].any() else samples.shape[1]
    distances = _core.distances_across(_pearson(samples, profiles), len(samples))
    return np.where(common >= _FEWEST_FEATURES, 1 - distances, np.nan)


def _correlate(first: FloatArray, second: FloatArray) -> FloatArray:
    """The same, of rows side by side."""
    common = np.count_nonzero(~(np.isnan(first) | np.isnan(second)), axis=1)
    return np.where(common >= _FEWEST_FEATURES, 1 - _core.distances_of_partners(_pearson(first, second)), np.nan)


def _pearson(first: FloatArray, second: FloatArray) -> _core.Dissimilarities:
    rows = np.ascontiguousarray(np.concatenate([first, second]))
    has_missing = bool(np.isnan(rows).any())
    weights = np.ones(rows.shape[1]) if has_missing else None
    return _core.metric(rows, "correlation", weights, None, has_missing, power=2, has_ties=False, exponent=0, threads=1)
