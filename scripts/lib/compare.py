"""scripts/bench --compare: what changed between two runs, beyond their noise."""

import sys
from math import expm1

from changes import judge_times
from results import Figure, Key, format_value, print_table, read_results

HEADER = "section benchmark contender metric old new change spread net".split()

# A smaller drift is not worth a line.
NOTABLE_DRIFT = 0.03


def differs(old: Figure, new: Figure) -> bool:
    return abs(new.value - old.value) > max(old.rounding, new.rounding)


def describe(key: Key, old: Figure, new: Figure) -> list[str]:
    names = [key.section, key.benchmark, key.contender, key.metric]
    change = f"{new.value / old.value - 1:+.1%}" if old.value else "from 0"
    return names + [format_value(old.value), format_value(new.value), change]


def print_unmatched(
    name: str, mine: dict[Key, Figure], other: dict[Key, Figure]
) -> None:
    if alone := sorted(mine.keys() - other.keys()):
        print(
            f"Only in the {name} file: {len(alone)}, such as {alone[0].metric} of"
            f" {alone[0].contender} on {alone[0].benchmark} at size {alone[0].size}."
        )


def main(old_path: str, new_path: str) -> None:
    old, new = read_results(old_path), read_results(new_path)
    common = sorted(old.keys() & new.keys())
    if not common:
        sys.exit(
            "bench: the files have no benchmark of the same size in common:"
            " run both with the same options"
        )

    times = [
        key
        for key in common
        if key.metric.endswith(("_ms", "_ns")) and old[key].value and new[key].value
    ]
    drift, changed_times = judge_times(times, old, new)
    rows = []
    for key in (key for key in common if differs(old[key], new[key])):
        if key in changed_times:
            change, noise = map(expm1, changed_times[key])
            verdict = [f"{noise:.0%}", f"{change:+.1%}"]
            rows.append(describe(key, old[key], new[key]) + verdict)
        elif key not in times:
            rows.append(describe(key, old[key], new[key]) + ["exact", ""])

    if rows:
        print_table([HEADER] + rows, names=4)
    print(f"{len(rows)} of {len(common)} figures changed beyond the spread.")
    if abs(drift) > NOTABLE_DRIFT:
        print(
            f"The median time moved by {expm1(drift):+.0%}, which is put down to the machine."
        )
    print_unmatched("old", old, new)
    print_unmatched("new", new, old)


if __name__ == "__main__":
    main(*sys.argv[1:])
