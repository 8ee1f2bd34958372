"""scripts/bench --perf: the functions that the timed stretches spent their time in.

Samples outside those stretches, as of making the input or of a warm-up, are dropped.
Inlined code counts for its caller.

Usage: perf script ... | timed_profile.py TITLE SERVER_LOG
"""

import re
import sys
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

# bench/harness/stopwatch.c writes the one, and perf script the other.
STRETCH = re.compile(r"timed: (\d+) (\d+) (\d+) (\w+) (\w+)$")
SAMPLE = re.compile(r"\s*(\d+) +(\d+)\.(\d{9}): +[0-9a-f]+ (.+)")

MOST_FUNCTIONS = 6
LEAST_SHARE = 0.02

Profiles = dict[tuple[str, str], Counter[str]]


class Stretch(NamedTuple):
    start: int
    end: int
    phase: str
    contender: str


def read_stretches(log: Iterable[str]) -> dict[int, list[Stretch]]:
    """By process, and in the order of time."""
    stretches = defaultdict(list)
    for line in log:
        if match := STRETCH.search(line):
            pid, start, end = map(int, match.group(1, 2, 3))
            stretches[pid].append(Stretch(start, end, match[4], match[5]))
    return stretches


def count_samples(samples: Iterable[str], log: Iterable[str]) -> Profiles:
    """For each phase and contender, the samples of each function."""
    stretches = read_stretches(log)
    starts = {pid: [s.start for s in own] for pid, own in stretches.items()}
    profiles: Profiles = defaultdict(Counter)
    for match in filter(None, map(SAMPLE.match, samples)):
        pid, time = int(match[1]), int(match[2] + match[3])
        if begun := bisect_right(starts.get(pid, []), time):
            stretch = stretches[pid][begun - 1]
            if time <= stretch.end and stretch.contender != "control":
                profiles[stretch.phase, stretch.contender][match[4]] += 1
    return profiles


def print_profiles(title: str, profiles: Profiles) -> None:
    print(f"Profile of the timed part of {title}")
    if not profiles:
        print("  No sample fell in it.")
    for (phase, contender), functions in sorted(profiles.items()):
        total = sum(functions.values())
        print(f"  {phase}, {contender}: {total} samples")
        for function, count in functions.most_common(MOST_FUNCTIONS):
            if count >= LEAST_SHARE * total:
                print(f"    {count / total:6.1%}  {function}")
    print()


if __name__ == "__main__":
    with open(sys.argv[2], encoding="utf-8", errors="replace") as server_log:
        print_profiles(sys.argv[1], count_samples(sys.stdin, server_log))
