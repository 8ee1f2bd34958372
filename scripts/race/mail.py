"""The end of scripts/vacuum, in plain text that can go into a mail."""

import os
import platform
import re
import textwrap
from collections import Counter
from pathlib import Path
from statistics import median

from cases import Case
from contenders import Server
from estimates import Estimate
from summary import Turns, median_ms, speed

VERDICTS = ("faster", "slower", "same", "unclear")

LEGEND = """
Times are in ms, and are the medians of the rounds.  CPU is that of all
the server's processes, to 10 ms: the baseline's, then the candidate's.
The ratio is the baseline's time over the candidate's within each round,
so above 1 the candidate is faster.
  same            the whole interval is within 3% of 1
  faster, slower  the whole interval is on that side of 1
  unclear         neither: more rounds narrow the interval
  *               the baseline differed from itself, so doubt this line
"""


def verdict(ratio: Estimate) -> str:
    if ratio.low >= 0.97 and ratio.high <= 1.03:
        return "same"
    return "faster" if ratio.low > 1 else "slower" if ratio.high < 1 else "unclear"


def print_wrapped(text: str) -> None:
    print(textwrap.fill(text, 76, subsequent_indent="  ", break_long_words=False))


def print_conditions(
    servers: list[Server], scale: float, results: dict[Case, Turns]
) -> None:
    for role, server in zip(("Baseline", "Candidate"), servers):
        assertions = "on" if server.has_assertions else "off"
        print_wrapped(
            f"{role}: PostgreSQL {server.release}, assertions {assertions},"
            f" {server.origin}"
        )
    cpu = re.search("model name.*: (.*)", Path("/proc/cpuinfo").read_text("utf-8"))
    print(f"{cpu[1] if cpu else platform.machine()}, {os.cpu_count()} cores")
    print()
    for case, turns in results.items():
        outcome = turns["control"][0].outcome
        print_wrapped(f"{case.heading(scale)}; {case.rounds} rounds; {outcome}")


def print_for_mail(
    servers: list[Server], scale: float, results: dict[Case, Turns]
) -> None:
    line = "{:15} {:>8} {:>9}  {:20} {:8} {:>13}"
    verdicts: Counter[str] = Counter()

    print(f"\n{'-' * 76}")
    print_conditions(servers, scale, results)
    print()
    titles = "case", "baseline", "candidate", "ratio [95% interval]", "verdict", "CPU"
    print(line.format(*titles))
    for case, turns in results.items():
        pair = list(turns)[:2]
        ratio = speed(turns, pair[1], "whole")
        control = speed(turns, "control", "whole")
        doubt = "*" * (verdict(control) in ("faster", "slower"))
        times = [f"{median_ms(turns[name], 'whole'):.1f}" for name in pair]
        cpu = [f"{median(turn.cpu_ms for turn in turns[name]):.0f}" for name in pair]
        verdicts[verdict(ratio)] += 1
        print(
            line.format(
                case.name, *times, str(ratio), verdict(ratio) + doubt, ", ".join(cpu)
            )
        )
    print(LEGEND)
    print(f"Summary: {', '.join(f'{verdicts[name]} {name}' for name in VERDICTS)}.")
