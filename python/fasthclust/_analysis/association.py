"""One measure of association for any two variables, categorical or numeric."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fasthclust._input import FloatArray, Variable
from fasthclust._input.numbering import number_kind
from fasthclust._validation.groups import Groups, as_groups

_RANDOM_TABLES = 9_999
_LEAST_SIMULATED_P = 1 / (_RANDOM_TABLES + 1)
_TABLES_AT_ONCE = 303
_MOST_SIMULATED_CELLS = 1_000
_EITHER = "categorical or numeric"
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ].*)?")


class Factor(NamedTuple):
    """A variable as it is tested: by its groups, or, if it is numeric, by their order. It may be either."""

    name: Any
    kind: str
    groups: Groups

    @property
    def is_numeric(self) -> bool:
        return self.kind == "numeric"

    @property
    def readings(self) -> list[Factor]:
        return [self._replace(kind=kind) for kind in ("categorical", "numeric")] if self.kind == _EITHER else [self]


class Association(NamedTuple):
    """Cramér's V, the Kruskal-Wallis epsilon or the size of Spearman's rho, as the kinds of two variables ask.

    The square of each is a share of variance. `excess` is that share less what chance alone would give,
    rescaled to reach 1, so that it does not favour variables with many levels.
    """

    n: int
    effect: float = np.nan
    excess: float = np.nan
    p: float = np.nan


def as_factor(variable: Variable) -> Factor:
    """Text is categorical, and whole numbers that repeat may be. Dates are batches."""
    variable = _read_dates(variable)
    if variable.values.dtype.kind == "M":
        for unit, kind in (("D", "date, by day"), ("M", "date, by month"), ("Y", "date, by year")):
            groups = as_groups(variable._replace(values=variable.values.astype(f"M8[{unit}]"), categories=None))
            if len(groups.names) > 1 and _repeats(groups):
                return Factor(variable.name, kind, groups._replace(names=groups.names.astype(str)))
    groups = as_groups(variable)
    if variable.values.dtype.kind in "Ob" or variable.categories is not None:
        return Factor(variable.name, "categorical", groups)
    if len(groups.names) == groups.sizes.sum() or number_kind(variable.values[~variable.missing]) == "measurements":
        return Factor(variable.name, "numeric", groups)
    return Factor(variable.name, _EITHER if len(groups.names) > 2 else "categorical", groups)


def _repeats(groups: Groups) -> bool:
    return bool(groups.sizes.sum() >= 3 * len(groups.names))


def _read_dates(variable: Variable) -> Variable:
    present = variable.values[~variable.missing]
    if not len(present) or not all(isinstance(text, str) and _ISO_DATE.fullmatch(text) for text in present):
        return variable
    days = np.full(len(variable.values), "NaT", dtype="M8[D]")
    try:
        days[~variable.missing] = [text[:10] for text in present]
    except ValueError as error:
        raise ValueError(f"Column {variable.name!r} holds a date that does not exist: {error}.") from error
    return variable._replace(values=days)


def associate(first: Factor, second: Factor, random: np.random.Generator) -> Association:
    """The reading of the two variables with the least p-value, which is multiplied by the number of readings."""
    found = [_test(a, b, random) for a in first.readings for b in second.readings]
    if not (tested := [each for each in found if not np.isnan(each.p)]):
        return found[0]
    best = min(tested, key=lambda each: each.p)
    # A simulated p-value has a floor, below which only the effect tells the readings apart.
    if best.p <= _LEAST_SIMULATED_P:
        best = max((each for each in tested if each.p <= _LEAST_SIMULATED_P), key=lambda each: each.excess)
    return best._replace(p=min(best.p * len(tested), 1.0))


def _test(first: Factor, second: Factor, random: np.random.Generator) -> Association:
    """Tests the observations that have both values. A constant, or a name for each observation, has no result."""
    from scipy.special import chdtrc

    if first.is_numeric:
        first, second = second, first
    both = (first.groups.codes >= 0) & (second.groups.codes >= 0)
    count = int(both.sum())
    (a, a_sizes), (b, b_sizes) = (
        np.unique(factor.groups.codes[both], return_inverse=True, return_counts=True)[1:] for factor in (first, second)
    )
    freedoms = [1 if f.is_numeric else len(sizes) - 1 for f, sizes in ((first, a_sizes), (second, b_sizes))]
    if min(len(a_sizes), len(b_sizes)) < 2 or max(freedoms) >= count - 1:
        return Association(count)

    if second.is_numeric:
        share = _share_of_ranks(a, a_sizes, b, first.is_numeric)
        p = chdtrc(freedoms[0], (count - 1) * share)
    else:
        statistic, p = _chi_squared(a, b, a_sizes, b_sizes, random)
        share = statistic / (count * min(freedoms))
    chance = max(freedoms) / (count - 1)
    excess = float(np.clip((share - chance) / (1 - chance), 0, 1))
    return Association(count, min(float(np.sqrt(share)), 1.0), excess, float(p))


def _share_of_ranks(a: NDArray[Any], a_sizes: NDArray[Any], b: NDArray[Any], is_numeric: bool) -> float:
    """The share of the variance in the ranks of `b` that the ranks of `a` explain, or else its groups."""
    from scipy.stats import rankdata

    ranks = rankdata(b)
    if is_numeric:
        return float(np.corrcoef(rankdata(a), ranks)[0, 1] ** 2)
    return float((np.bincount(a, ranks) / a_sizes)[a].var() / ranks.var())


def _chi_squared(
    a: NDArray[Any], b: NDArray[Any], a_sizes: NDArray[Any], b_sizes: NDArray[Any], random: np.random.Generator
) -> tuple[float, float]:
    """Pearson's statistic and its p-value, which for a sparse table cannot come from the usual distribution."""
    from scipy.special import chdtrc

    count, rows, columns = len(a), len(a_sizes), len(b_sizes)
    cells, counts = np.unique(a * columns + b, return_counts=True)
    observed = count * max(0.0, (counts / a_sizes[cells // columns] * counts / b_sizes[cells % columns]).sum() - 1)
    if a_sizes.min() * b_sizes.min() >= 5 * count:
        return observed, chdtrc((rows - 1) * (columns - 1), observed)
    if rows * columns <= _MOST_SIMULATED_CELLS:
        return observed, _simulated_p(observed, a_sizes, b_sizes, random)
    # A chi-squared curve with the statistic's exact mean and variance under permutation (Haldane 1940, Dawson 1954).
    even = np.array([(len(sizes) - 1) * (count - len(sizes)) / (count - 1) for sizes in (a_sizes, b_sizes)])
    uneven = np.array([(count * (1 / sizes).sum() - len(sizes) ** 2) / (count - 2) for sizes in (a_sizes, b_sizes)])
    mean = count * (rows - 1) * (columns - 1) / (count - 1)
    variance = 2 * count / (count - 3) * (even - uneven).prod() + count**2 / (count - 1) * uneven.prod()
    return observed, chdtrc(2 * mean**2 / variance, 2 * mean / variance * observed)


def _simulated_p(observed: float, a_sizes: NDArray[Any], b_sizes: NDArray[Any], random: np.random.Generator) -> float:
    """From random tables with these margins. Drawing stops once the answer is plainly no (Besag and Clifford 1991)."""
    from scipy.stats import random_table

    expected = np.outer(a_sizes, b_sizes) / a_sizes.sum()
    draw = random_table(a_sizes, b_sizes, seed=random).rvs
    drawn = as_extreme = 0
    while drawn < _RANDOM_TABLES and as_extreme < 200:
        statistics = ((draw(_TABLES_AT_ONCE) - expected) ** 2 / expected).sum(axis=(1, 2))
        as_extreme += int(np.count_nonzero(statistics >= observed - 1e-9 * (1 + observed)))
        drawn += _TABLES_AT_ONCE
    return (as_extreme + 1) / (drawn + 1)


def adjust(p_values: FloatArray) -> FloatArray:
    """Benjamini and Hochberg's adjustment of the p-values that are not NaN."""
    from scipy.stats import false_discovery_control

    adjusted, tested = p_values.copy(), ~np.isnan(p_values)
    if tested.any():
        adjusted[tested] = false_discovery_control(p_values[tested])
    return adjusted
