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
LEAST_PHASE_MS = 25


def speed(turns: Turns, contender: str, phase: str) -> Estimate:
    baseline = next(iter(turns.values()))
    return median_of(
        [a.ms[phase] / b.ms[phase] for a, b in zip(baseline, turns[contender])]
    )


def median_ms(turns: list[Turn], phase: str) -> float:
    return median(turn.ms[phase] for turn in turns)


def print_times(case: Case, turns: Turns) -> None:
    phases = () if case.query else tuple(PHASES)
    titles = "".join(f"{title:>13}" for title in ("whole ms", *phases))
    memory = f"{'passes':>8}{'peak kB':>9}" * (not case.query)
    print(f"  {'':14}{titles}{'CPU ms':>9}{memory}")
    for contender, own in turns.items():
        times = "".join(f"{median_ms(own, phase):13.0f}" for phase in own[0].ms)
        cpu = median(turn.cpu_ms for turn in own)
        peak = max(turn.peak_bytes for turn in own) // 1024
        memory = f"{own[0].passes:8}{peak:9}" * (not case.query)
        print(f"  {contender:14}{times}{cpu:9.0f}{memory}")


def print_case(case: Case, scale: float, turns: Turns) -> None:
    baseline, *others = turns
    print(f"\n{case.heading(scale)}")
    print_times(case, turns)

    print(f"  Times faster than {baseline}, with the 95% interval:")
    everyone = [turn for own in turns.values() for turn in own]
    for contender in others:
        ratios = [
            f"{phase} {speed(turns, contender, phase)}"
            for phase in PHASES
            if all(turn.ms.get(phase, 0) >= LEAST_PHASE_MS for turn in everyone)
        ]
        whole = speed(turns, contender, "whole")
        print(f"  {contender:14}{whole}   {', '.join(ratios)}".rstrip())

    control = speed(turns, "control", "whole")
    if not control.low <= 1 <= control.high:
        print("  The control differs from its twin, so doubt these intervals.")
    print(f"  All agree: {everyone[0].outcome}.", flush=True)


def chart(results: dict[Case, Turns]) -> list[str]:
    cases = list(results)[::-1]
    names = ", ".join(f"{charts.quote(case.name)} {y}" for y, case in enumerate(cases))
    series = []
    for contender, colour, shift in (
        ("art", charts.OURS, 0.22),
        ("candidate", charts.OURS, 0.22),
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
        "set title 'Whole statements: times faster than the baseline, with 95% intervals' font ',15'",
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
        writer.writerow(
            ["case", "contender", "round", *times, "passes", "peak_bytes", "cpu_ms"]
        )
        writer.writerows(
            [case.name, contender, number]
            + [f"{turn.ms.get(phase, 0):.2f}" for phase in ("whole", *PHASES)]
            + [turn.passes, turn.peak_bytes, f"{turn.cpu_ms:.0f}"]
            for case, turns in results.items()
            for contender, own in turns.items()
            for number, turn in enumerate(own, 1)
        )
    draw(chart(results), folder / "vacuum.svg")
