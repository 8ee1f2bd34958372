"""scripts/chart: bars for whole queries and whole VACUUMs, from the page of figures."""

# The modules charts and report have no annotations.
# mypy: allow-untyped-calls

import re
import sys
from pathlib import Path

import charts
from report import draw

# The heading of a section of that page, and the title of its panel.
PANELS = {
    "Whole queries": "Serial queries with radix_scan: 15 million cached rows, 4MB",
    "Whole VACUUM": "Whole VACUUMs on our patched server, with one worker",
}
ROW = re.compile(r"^\| ([^|*]+) \|.*? (([\d.]+) \[([\d.]+), ([\d.]+)\])", re.MULTILINE)

BAR_HEIGHT, TITLE_HEIGHT, AXIS_HEIGHT = 22, 75, 55


def rows_under(heading: str, page: str) -> list[tuple[str, ...]]:
    """Of the section's first table: the name and the first ratio of each plain row."""
    section = page.partition(f"## {heading}\n")[2].partition("\n#")[0]
    table = section.partition("\n|")[2].partition("\n\n")[0]
    return ROW.findall(table) or sys.exit(f'chart: no ratios are under "{heading}"')


def chart(page: str) -> list[str]:
    tables = {title: rows_under(heading, page) for heading, title in PANELS.items()}
    top = height = AXIS_HEIGHT + sum(
        TITLE_HEIGHT + BAR_HEIGHT * len(rows) for rows in tables.values()
    )
    highest = max(float(row[-1]) for rows in tables.values() for row in rows)
    script: list[str] = charts.begin(900, height)
    script += [
        "set multiplot",
        "set lmargin at screen 0.38",
        "set rmargin at screen 0.98",
        "set logscale x 2",
        f"set xrange [0.7:{highest * 4.5}]",
        "set xtics 1, 2",
        "set grid noytics",
        "set style fill solid noborder",
    ]
    for number, (title, rows) in enumerate(tables.items(), 1):
        bottom = top - TITLE_HEIGHT - BAR_HEIGHT * len(rows)
        # The label of a tic is a format.
        names = [row[0].replace("`", "").replace("%", "%%") for row in rows]
        tics = ", ".join(f"{charts.quote(name)} {y}" for y, name in enumerate(names))
        bars = [(y, f'"{row[1]}"', *row[2:]) for y, row in enumerate(rows)]
        if number == len(tables):
            script += [
                "set xlabel 'times as fast as PostgreSQL 18 on two cores (log scale, 95% intervals)'",
            ]
        script += [
            f"set tmargin at screen {(top - TITLE_HEIGHT) / height}",
            f"set bmargin at screen {bottom / height}",
            f"set title '{title}' font ',15' offset 0,-0.6",
            f"set yrange [{len(rows) - 0.4}:-0.6]",
            f"set ytics ({tics}) scale 0",
        ]
        clauses = (
            f"using 3:1:(1):3:($1-0.36):($1+0.36) with boxxyerror linecolor rgb '{charts.OURS}'",
            "using 3:1:4:5 with xerrorbars linecolor rgb '#222222' pointtype -1",
            # The bar of a loss goes to the left, and its text would lie on it.
            "using ($5 < 1 ? 1 : $5):1:2 with labels left offset 0.5,0",
        )
        script += charts.plot([(clause, bars) for clause in clauses])
        top = bottom
    return script


if __name__ == "__main__":
    draw(chart(Path(sys.argv[1]).read_text(encoding="utf-8")), Path(sys.argv[2]))
