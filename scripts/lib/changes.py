"""Which times differ between two runs by more than the machine explains.

The contenders of one call took turns, so what they share is the machine's doing.  What is
left is compared with how much that varies among the figures of the same two files.
A time counts as changed in three cases:

1. It changed against the other contenders of its call.  Their median change is taken to be
   the machine's.  The rest must exceed both the time's own intervals and the scatter of
   all such rests.  Where a file has no intervals, the spreads stand in for them.
2. One contender's times of one kind moved together, in four or more benchmarks.  This
   finds changes that are too small for the first rule.
3. It changed against the median of the whole run.  This is for a time that is alone in its
   call, and for a call that changed as a whole.

Each rule allows for the number of figures that it tests.  With normal noise, the aim is a
false alarm in only one comparison of 20.  All sizes of change here are logarithms.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from math import hypot, log, log1p, pi, sqrt
from statistics import median
from typing import NamedTuple

from estimates import ENOUGH, deviations_allowed, scatter
from results import Figure, Key

# A few figures can agree by chance, so no standard deviation counts as less than these:
# of one time against its call, of a contender's times together, and of a whole call.
LEAST_SCATTER = 0.02
LEAST_SHARED_SCATTER = 0.025
LEAST_DRIFT = 0.06

# For times with no interval, as in format 1: if they have no spread, and the least.
ASSUMED_SPREAD = 0.10
LEAST_SPREAD = 0.025

Changes = dict[Key, float]


class Judgement(NamedTuple):
    change: float  # less the machine's part
    noise: float  # a change up to this says nothing


def grouped(changes: Changes, by: Callable[[Key], Hashable]) -> list[Changes]:
    groups: dict[Hashable, Changes] = defaultdict(dict)
    for key, change in changes.items():
        groups[by(key)][key] = change
    return list(groups.values())


def call_of(key: Key) -> Hashable:
    return key._replace(contender=None)


def series_of(key: Key) -> Hashable:
    return key.contender, key.metric


def less_others(call: Changes) -> Changes:
    return {
        key: change - median(call[other] for other in call if other != key)
        for key, change in call.items()
    }


def against_call(call: Changes, drift: float) -> Changes:
    """Each change less the others'.  Of two, we blame the one further from the drift."""
    if len(call) == 2:
        steady, blamed = sorted(call, key=lambda key: abs(call[key] - drift))
        return {blamed: call[blamed] - call[steady], steady: 0}
    return less_others(call)


def own_noise(call: Iterable[Key], run: dict[Key, Figure]) -> dict[Key, float]:
    """By the intervals of one run.  The baseline's is in those of the others."""
    widths = {
        key: log(ratio.high / ratio.low) / 2
        for key in call
        if (ratio := run[key].ratio)
        and ratio.is_bounded
        and run[key].baseline != key.contender
    }
    return {key: widths.get(key, min(widths.values())) for key in call if widths}


def spread_noise(old: Figure, new: Figure) -> float:
    spreads = (ASSUMED_SPREAD if f.spread is None else f.spread for f in (old, new))
    return log1p(sum(max(spread, LEAST_SPREAD) for spread in spreads))


def judge_singly(
    raw: Changes, drift: float, old: dict[Key, Figure], new: dict[Key, Figure]
) -> dict[Key, Judgement]:
    calls = [call for call in grouped(raw, call_of) if len(call) > 1]
    allowed = deviations_allowed(len(raw))
    judged = {}

    for metric in {key.metric for key in raw}:
        own_calls = [call for call in calls if next(iter(call)).metric == metric]
        # Both signs of a pair's difference, or blame would hide half of the scatter.
        rests = {k: rest for call in own_calls for k, rest in less_others(call).items()}
        series = (own.values() for own in grouped(rests, series_of))
        noise = allowed * scatter(series, LEAST_SCATTER)
        for call in own_calls:
            before, after = own_noise(call, old), own_noise(call, new)
            for key, change in against_call(call, drift).items():
                if before and after:
                    own = hypot(before[key], after[key])
                else:
                    own = spread_noise(old[key], new[key])
                judged[key] = Judgement(change, max(noise, own))

    # A time with no neighbour, or whose whole call has changed, has only the drift.
    noise = allowed * scatter([raw.values()], LEAST_DRIFT)
    for key, change in raw.items():
        alone = Judgement(change - drift, max(noise, spread_noise(old[key], new[key])))
        if key not in judged or (stands_out(alone) and not stands_out(judged[key])):
            judged[key] = alone
    return judged


def stands_out(judgement: Judgement) -> bool:
    return abs(judgement.change) > judgement.noise


def judge_series(judged: dict[Key, Judgement]) -> dict[Key, Judgement]:
    """A change in code shows in most benchmarks, so it can be smaller and still be sure."""
    changes = {key: judgement.change for key, judgement in judged.items()}
    all_series = [s for s in grouped(changes, series_of) if len(s) >= ENOUGH]
    allowed = deviations_allowed(len(all_series))
    shared = {}

    for series in all_series:
        shift = median(series.values())
        error = scatter([series.values()], LEAST_SCATTER) * sqrt(pi / 2 / len(series))
        noise = allowed * hypot(error, LEAST_SHARED_SCATTER)
        if abs(shift) > noise:
            for key, change in series.items():
                if change * shift > 0 and abs(change) > noise / 2:
                    shared[key] = Judgement(change, noise / 2)
    return shared


def judge_times(
    keys: list[Key], old: dict[Key, Figure], new: dict[Key, Figure]
) -> tuple[float, dict[Key, Judgement]]:
    """Returns the drift of the whole run, and the times that changed.  None may be 0."""
    raw = {key: log(new[key].value / old[key].value) for key in keys}
    drift = median(raw.values()) if len(raw) >= ENOUGH else 0
    judged = judge_singly(raw, drift, old, new)
    singly = {
        key: judgement for key, judgement in judged.items() if stands_out(judgement)
    }
    return drift, judge_series(judged) | singly
