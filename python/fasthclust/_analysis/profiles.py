"""Mean profiles of clusters, and the assignment of samples to them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fasthclust._input import (
    Axis,
    FloatArray,
    Labels,
    as_table,
    join_variable,
    name_some,
    per_observation,
    positions_of,
)
from fasthclust._validation.groups import Groups, as_groups, group_sums
from fasthclust._validation.report import Report

_FEWEST_FEATURES = 3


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


@dataclass(frozen=True, eq=False)
class Subtypes:
    """The result of `subtypes`.

    Attributes
    ----------
    table : Report
        Each subtype's name, size and homogeneity: the mean correlation of its members with its profile.
    profiles : ndarray or DataFrame
        The mean of each feature (rows) in each subtype (columns).
    """

    table: Report
    profiles: Any = field(repr=False)
    _groups: Groups = field(repr=False)
    _features: Labels = field(repr=False)
    _origin: FloatArray = field(repr=False)
    _of: Axis = field(repr=False)

    def __repr__(self) -> str:
        return repr(self.table)

    def assign(
        self, data: Any, threshold: float = 0.1, *, of: Axis | None = None, label_column: Any = None
    ) -> Assignment:
        """Assign samples, old or new, to the profile with which they have the highest Pearson correlation.

        Parameters
        ----------
        data : table
            Features are matched by label if both tables have labels, and extra ones are ignored.
            Missing values are left out pair by pair.
        threshold : float
            A sample whose best correlation is lower, or undefined, stays unassigned.
        of, label_column
            As in `dist`. By default the table is laid out as the one that gave the profiles.
        """
        if not -1 <= threshold <= 1:
            raise ValueError(f"threshold is a correlation, from -1 to 1, and cannot be {threshold!r}.")
        table = as_table(data, of=of or self._of, label_column=label_column)
        values, profiles = table.values, np.asarray(self.profiles).T
        if self._features is not None and table.feature_labels is not None:
            if list(self._features) != list(table.feature_labels):
                values = values[:, positions_of(self._features, table.feature_labels, "The table's list of features")]
        elif values.shape[1] != profiles.shape[1]:
            raise ValueError(f"The profiles have {profiles.shape[1]:,} features, but the data has {values.shape[1]:,}.")
        correlations = _correlate(values - self._origin, profiles - self._origin)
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
    of, label_column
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
    table = as_table(data, of=of, label_column=label_column)
    values = table.values
    groups = as_groups(join_variable(clusters, table.labels, len(values), "clusters"), unassigned)
    if not len(groups.names):
        raise ValueError("No observation has a cluster, so there are no profiles.")
    origin = _means(values, np.zeros(len(values), dtype=int), 1)[0] if center else np.zeros(values.shape[1])
    profiles = _means(values, groups.codes, len(groups.names))
    correlations = _correlate(values - origin, profiles - origin)
    if (flat := np.isnan(correlations).all(axis=0)).any():
        raise ValueError(
            f"Nothing can be correlated with the profile of {name_some(groups.names[flat])}: "
            f"it is constant, or has fewer than {_FEWEST_FEATURES} features."
        )
    own = np.take_along_axis(correlations, groups.codes[:, None], axis=1)
    homogeneity = _means(own, groups.codes, len(groups.names))[:, 0]
    summary = Report(subtype=groups.names, size=groups.sizes, homogeneity=homogeneity)
    labelled = per_observation(profiles.T, table.feature_labels, groups.names)
    return Subtypes(summary, labelled, groups, table.feature_labels, origin, of)


def _means(values: FloatArray, codes: Any, count: int) -> FloatArray:
    present = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return group_sums(np.where(present, values, 0), codes, count) / group_sums(present, codes, count)


def _correlate(samples: FloatArray, profiles: FloatArray) -> FloatArray:
    """Pearson's r of each sample with each profile over the features that both have, or NaN."""
    result = np.empty((len(samples), len(profiles)))
    step = max(1, 2**18 // samples.shape[1])
    for begin in range(0, len(samples), step):
        block = samples[begin : begin + step]
        complete = None if np.isnan(block).any() or np.isnan(profiles).any() else _unit_rows(block)
        for column, profile in enumerate(profiles):
            if complete is None:
                products = _unit_rows(block + 0 * profile) * _unit_rows(profile + 0 * block)
            else:
                products = complete * _unit_rows(profile[None])
            result[begin : begin + step, column] = products.sum(axis=1)
    return result.clip(-1, 1)


def _unit_rows(rows: FloatArray) -> FloatArray:
    """Rows centred and scaled to length 1, with 0 for missing values. A row with too little in it becomes NaN."""
    present = ~np.isnan(rows)
    count = present.sum(axis=1, keepdims=True)
    low, high = np.fmin.reduce(rows, axis=1, keepdims=True), np.fmax.reduce(rows, axis=1, keepdims=True)
    with np.errstate(invalid="ignore"):
        rows = np.where(present, rows - low, 0) / np.where(count >= _FEWEST_FEATURES, high - low, np.nan)
        rows = present * (rows - rows.sum(axis=1, keepdims=True) / count)
        return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))
