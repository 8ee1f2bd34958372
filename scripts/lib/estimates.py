"""The statistics of the scripts.  Those of a single benchmark call are in statistics.c."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from math import comb, exp, hypot, inf, log, sqrt
from statistics import NormalDist, geometric_mean, median
from typing import NamedTuple

# How often an interval may miss the truth, or a comparison raise a false alarm.
ERROR_RATE = 0.05

# So many values tell of their scatter, or of a change that they share.
ENOUGH = 4


class Estimate(NamedTuple):
    """A positive value and its 95% interval, which a single round leaves open."""

    value: float
    low: float = 0
    high: float = inf

    @property
    def is_bounded(self) -> bool:
        return self.low > 0 and self.high < inf

    def __str__(self) -> str:
        if self.low == self.high:
            return f"{self.value:.2f}"
        bounds = f"{self.low:.2f}, {self.high:.2f}" if self.is_bounded else "?"
        return f"{self.value:.2f} [{bounds}]"


def median_of(values: Sequence[float]) -> Estimate:
    """With the interval of the sign test, which needs six values."""
    values, n = sorted(values), len(values)
    outside = max(
        k
        for k in range(n)
        if sum(comb(n, i) for i in range(k + 1)) / 2**n <= ERROR_RATE / 2
    )
    return Estimate(median(values), values[outside], values[-1 - outside])


def mean_of(cases: Sequence[Estimate]) -> Estimate:
    """The geometric mean of separate calls, whose errors therefore partly cancel."""
    mean = geometric_mean(case.value for case in cases)
    if not all(case.is_bounded for case in cases):
        return Estimate(mean)
    below = hypot(*(log(case.value / case.low) for case in cases)) / len(cases)
    above = hypot(*(log(case.high / case.value) for case in cases)) / len(cases)
    return Estimate(mean, mean * exp(-below), mean * exp(above))


def deviations_allowed(tests: int) -> float:
    """Bonferroni's bound: so that all the tests together seldom raise a false alarm."""
    return NormalDist().inv_cdf(1 - ERROR_RATE / 2 / max(tests, 1))


def scatter(groups: Iterable[Iterable[float]], least: float) -> float:
    """A standard deviation, blind to outliers and to what each group shares."""
    gaps = [abs(a - b) for group in groups for a, b in combinations(group, 2)]
    if len(gaps) < comb(ENOUGH, 2):
        return least
    return max(least, median(gaps) / NormalDist(sigma=sqrt(2)).inv_cdf(0.75))
