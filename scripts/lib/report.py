"""scripts/bench --report: from a folder's results.csv and info.csv, its charts and report.html."""

import base64
import csv
import subprocess
import sys
from collections import defaultdict
from html import escape
from pathlib import Path

import charts
from results import Figure, format_value, read_results

CHARTS = (
    ("queries", charts.queries, "Whole queries",
     "radix_scan is ours, and core_exact is the server with enough work_mem to stay exact.  The axis is logarithmic."),
    ("summary", charts.summary, "The stores at a glance",
     "Ours are blue, and the server's TidStore is red.  Lookups are only a part of VACUUM's time."),
    ("stores", charts.memory_against_lookup, "Memory against lookup time",
     "One panel for each workload.  Lower and further left is better; both axes are logarithmic."),
    ("dead_fraction", charts.dead_fraction, "By the share of dead rows",
     "Rows die at random, and are looked up in shuffled order."),
    ("bitmap", charts.bitmap, "Bitmap scans",
     "Two index scans fill a bitmap each, which are combined and read back.  Both axes are logarithmic."),
    ("fanout", charts.fanout, "The trees by fanout",
     "A step in a line is a change from one size or kind of node to the next."),
)

STYLE = """
body { font: 15px/1.5 sans-serif; max-width: 1000px; margin: 2em auto; padding: 0 1em; color: #222 }
img { width: 100% }
table { border-collapse: collapse; margin: 1em 0 }
th, td { padding: 2px 12px; border-bottom: 1px solid #ddd; text-align: left; overflow-wrap: anywhere }
.figures :is(th, td):nth-child(n + 3) { text-align: right; font-variant-numeric: tabular-nums }
summary { cursor: pointer }
"""


def draw(script, path):
    """Writes the chart to path, and returns it as a data URL."""
    run = subprocess.run(["gnuplot", "--default-settings"], capture_output=True,
                         input="\n".join(script + ["unset multiplot"]).encode())
    if run.returncode != 0:
        sys.exit(f"bench: gnuplot could not draw {path}:\n{run.stderr.decode(errors='replace')}")
    path.write_bytes(run.stdout)
    return "data:image/svg+xml;base64," + base64.b64encode(run.stdout).decode()


def table(header, rows, css_class):
    def line(tag, cells):
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    return "\n".join([f'<table class="{css_class}">', line("th", header), *(line("td", r) for r in rows), "</table>"])


def figure_text(contender: str, figure: Figure) -> str:
    if figure.ratio and figure.baseline == contender:
        return f"{format_value(figure.value)} (baseline)"
    if figure.ratio:
        return f"{format_value(figure.value)}, \N{MULTIPLICATION SIGN}{figure.ratio}"
    return format_value(figure.value) + ("" if figure.spread is None else f" (spread {figure.spread:.0%})")


def figure_tables(results):
    sections = defaultdict(lambda: defaultdict(dict))
    for key, figure in results.items():
        sections[key.section][key.benchmark, key.contender][key.metric] = figure_text(key.contender, figure)
    for section, runs in sections.items():
        metrics = list(dict.fromkeys(metric for run in runs.values() for metric in run))
        rows = [[*names, *(run.get(metric, "") for metric in metrics)] for names, run in runs.items()]
        yield f"<details><summary>{escape(section)}</summary>"
        yield table(["benchmark", "contender", *metrics], rows, "figures") + "</details>"


def page(folder, results):
    yield '<!DOCTYPE html><html lang="en"><meta charset="utf-8">'
    yield '<meta name="viewport" content="width=device-width">'
    yield f"<title>bench_radix_tree report</title><style>{STYLE}</style><h1>bench_radix_tree report</h1>"
    for name, chart, title, caption in CHARTS:
        script, path = chart(results), folder / f"{name}.svg"
        if script:
            yield f'<h2>{title}</h2><p>{caption}</p><img alt="{title}" src="{draw(script, path)}">'
    with open(folder / "info.csv", newline="", encoding="utf-8", errors="replace") as file:
        header, *facts = csv.reader(file)
    yield "<h2>Server and machine</h2>" + table(header, facts, "facts")
    yield "<h2>All figures</h2>"
    yield ("<p>After a time comes how many times faster than the baseline that was, and the 95% interval of this"
           " ratio, or ? for a single round.  A whisker in a chart is the same interval, applied to the time.</p>")
    yield from figure_tables(results)
    yield "</html>\n"


def main(folder):
    results = read_results(folder / "results.csv")
    (folder / "report.html").write_text("\n".join(page(folder, results)), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
