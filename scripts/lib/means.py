"""scripts/bench: the geometric means of a section, from the CSV of means.sql."""

import csv
import sys
from collections import defaultdict

from estimates import Estimate, mean_of
from results import print_table


def main() -> None:
    cases: dict[str, dict[str, list[Estimate]]] = defaultdict(lambda: defaultdict(list))
    for contender, measure, *numbers in csv.reader(sys.stdin):
        cases[contender][measure].append(Estimate(*(float(n) for n in numbers if n)))
    measures = list(dict.fromkeys(m for own in cases.values() for m in own))
    rows = [
        [contender, *(str(mean_of(own[m])) if m in own else "" for m in measures)]
        for contender, own in cases.items()
    ]
    if rows:
        print_table([["geometric mean", *(f"x {m}" for m in measures)], *rows], names=1)


if __name__ == "__main__":
    main()
