"""From the turns of scripts/vacuum to ratios with intervals, in text, CSV and a chart."""

# The modules charts and report have no annotations.
# mypy: allow-untyped-calls

import csv
from pathlib import Path
from statistics import median

import charts
from cases import Case
from estimates import Estimate, median_of
from report import draw
from turn import PHASES, Turn

# Each contender's, in the order of the rounds.  The first is the baseline.
Turns = dict[str, list[Turn]]

# Phases are sampled every few milliseconds, so a shorter one gets no ratio.
LEAST_PHASE_MS = 10


def speed(turns: Turns, contender: str, phase: str) -> Estimate:
    baseline = next(iter(turns.values()))
    return median_of(
        [a.ms[phase] / b.ms[phase] for a, b in zip(baseline, turns[contender])]
    )


def median_ms(turns: list[Turn], phase: str) -> float:
    return median(turn.ms[phase] for turn in turns)


def print_case(case: Case, scale: float, turns: Turns) -> None:
    baseline, *others = turns
    scaled = "" if scale == 1 else f"; rows scaled by {scale:g}"
    print(f"\n{case.name}: {case.description}{scaled}")

    titles = "".join(f"{phase:>13}" for phase in ("whole ms", *PHASES))
    print(f"  {'':14}{titles}{'passes':>8}{'peak kB':>9}")
    for contender, own in turns.items():
        times = "".join(f"{median_ms(own, phase):13.0f}" for phase in own[0].ms)
        peak = max(turn.peak_bytes for turn in own) // 1024
        print(f"  {contender:14}{times}{own[0].passes:8}{peak:9}")

    print(f"  Times faster than {baseline}, with the 95% interval:")
    for contender in others:
        ratios = [
            f"{phase} {speed(turns, contender, phase)}"
            for phase in PHASES
            if all(t.ms[phase] >= LEAST_PHASE_MS for o in turns.values() for t in o)
        ]
        whole = speed(turns, contender, "whole")
        print(f"  {contender:14}{whole}   {', '.join(ratios)}".rstrip())

    if "core_unsorted" in turns and speed(turns, "art", "whole").low > 1:
        saved = {c: 1 - 1 / speed(turns, c, "whole").value for c in others}
        share = max(saved["core_unsorted"] / saved["art"], 0)
        print(
            f"  Dropping the sort alone saves {share:.0%} of the time that art saves."
        )
    control = speed(turns, "control", "whole")
    if not control.low <= 1 <= control.high:
        print("  The control differs from its twin, so doubt these intervals.")
    print(f"  All left the same entries: {turns[baseline][0].counts[0]}.", flush=True)


def chart(results: dict[Case, Turns]) -> list[str]:
    cases = list(results)[::-1]
    names = ", ".join(f"{charts.quote(case.name)} {y}" for y, case in enumerate(cases))
    series = []
    for contender, colour, shift in (
        ("art", charts.OURS, 0.22),
        ("core_unsorted", charts.CORE, 0),
        ("control", charts.GREY, -0.22),
    ):
        rows = [
            (y + shift, *speed(results[case], contender, "whole"))
            for y, case in enumerate(cases)
            if contender in results[case]
        ]
        style = f"linecolor rgb '{colour}' linewidth 2 pointtype 7 pointsize 0.7"
        if rows:
            series.append(
                (f"using 2:1:3:4 with xerrorbars {style} title '{contender}'", rows)
            )

    script: list[str] = charts.begin(900, 150 + 36 * len(cases))
    script += [
        "set title 'Whole VACUUM: times faster than core, with 95% intervals' font ',15'",
        "set key below reverse Left samplen 1",
        "set arrow from 1, graph 0 to 1, graph 1 nohead linecolor rgb '#555555'",
        "set offsets 0.1, 0.1",
        f"set yrange [-0.6:{len(cases) - 0.4}]",
        f"set ytics ({names}) scale 0",
    ]
    script += charts.plot(series)
    return script


def write_report(folder: Path, results: dict[Case, Turns]) -> None:
    with open(folder / "vacuum.csv", "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        times = [f"{phase.replace(' ', '_')}_ms" for phase in ("whole", *PHASES)]
        writer.writerow(["case", "contender", "round", *times, "passes", "peak_bytes"])
        writer.writerows(
            [case.name, contender, number]
            + [f"{ms:.2f}" for ms in turn.ms.values()]
            + [turn.passes, turn.peak_bytes]
            for case, turns in results.items()
            for contender, own in turns.items()
            for number, turn in enumerate(own, 1)
        )
    draw(chart(results), folder / "vacuum.svg")
