"""The charts of scripts/bench --report.  Each function returns a gnuplot script, or None."""

from collections import defaultdict
from math import ceil
from typing import Any, Optional

from estimates import Estimate, mean_of
from results import Figure, Key

# Okabe and Ito's palette, which readers with a colour vision deficiency can tell apart.
OURS, CORE, OTHERS = "#0072B2", "#D55E00", ("#009E73", "#CC79A7", "#555555", "#56B4E9", "#E69F00")
GREY = "#999999"
MB = 1024 * 1024


def quote(text):
    """In single quotes gnuplot expands nothing, backquotes included."""
    return "'" + " ".join(text.split()).replace("'", "''") + "'"


def family_colour(contender):
    """Ours are blue, and the server's red."""
    if contender.startswith("core_") or contender in ("core", "tidbitmap"):
        return CORE
    return OURS if contender.startswith(("tidstore", "radix_tree", "radix_scan")) else None


def styles(results, runs):
    """A colour and a shape for each contender of the runs, the same in every chart."""
    used, result = defaultdict(int), {}
    for contender in dict.fromkeys(key.contender for key in results):
        colour = family_colour(contender) or min(OTHERS, key=lambda c: used[c])
        shape = (7, 9, 5, 13, 11)[used[colour] % 5]
        used[colour] += 1
        result[contender] = f"linecolor rgb '{colour}' linewidth 2 pointtype {shape} pointsize 0.8"
    return {contender: result[contender] for contender in contenders_of(runs)}


def whisker(figure: Figure) -> Estimate:
    """The value, and its ends by the interval of its ratio to the baseline."""
    value, ratio = figure.value, figure.ratio
    if not ratio or not ratio.is_bounded:
        return Estimate(value, value, value)
    return Estimate(value, value * ratio.value / ratio.high, value * ratio.value / ratio.low)


def group(results, section, prefix=""):
    """Returns {benchmark: {contender: {metric: whisker}}}, without the figures that are 0."""
    runs = defaultdict(lambda: defaultdict(dict))
    for key, figure in results.items():
        if key.section == section and key.benchmark.startswith(prefix) and key.contender != "none" and figure.value:
            runs[key.benchmark][key.contender][key.metric] = whisker(figure)
    return runs


def contenders_of(runs):
    return list(dict.fromkeys(contender for run in runs.values() for contender in run))


def begin(width, height):
    return [f"set terminal svg size {width},{height} dynamic noenhanced font 'sans-serif,13' background 'white'",
            "set border 3 linecolor rgb '#555555'", "set tics nomirror out scale 0.5,0",
            "set grid linetype 1 linecolor rgb '#e8e8e8'", "set format '%.10g'",
            "set xlabel offset 0,0.6", "set errorbars 0.5", "unset key"]


def plot(series):
    """series: a list of (clause, rows), drawn from inline data."""
    lines = ["plot " + ", ".join(f"'-' {clause}" for clause, _ in series)]
    for _, rows in series:
        lines += [" ".join(map(str, row)) for row in rows] + ["e"]
    return lines


def legend(style, top):
    """A plot of nothing but the key, across the bottom of a multiplot."""
    return ["unset title", "unset tics", "unset border", "unset xlabel", "unset ylabel", "unset logscale",
            "set lmargin at screen 0.03", "set rmargin at screen 0.97",
            "set bmargin at screen 0", f"set tmargin at screen {top}",
            "set key inside center center horizontal reverse Left samplen 1",
            "plot [0:1] [0:1] " + ", ".join(f"2 with points {s} title {quote(c)}" for c, s in style.items())]


def summary(results):
    """Bars of each store's geometric means."""
    runs = group(results, "vacuum")
    means = [(store, *(mean_of([run[store][metric] for run in runs.values()]) for metric in ("bytes", "lookup_ns")))
             for store in contenders_of(runs)
             if all(run.get(store, {}).get(metric) for run in runs.values() for metric in ("bytes", "lookup_ns"))]
    if not means:
        return None
    means.sort(key=lambda mean: -mean[1][0])
    names = ", ".join(f"{quote(mean[0])} {y}" for y, mean in enumerate(means))
    height = 90 + 28 * len(means)
    script = begin(900, height) + [
        f"set multiplot layout 1,2 margins 0.19,0.98,{10 / height},{1 - 70 / height} spacing 0.03"
        f" title 'Dead-TID stores: geometric mean of {len(runs)} workloads, less is better' font ',15'",
        "unset grid", "unset xtics", "set border 2", "set style fill solid noborder",
        f"set yrange [-0.6:{len(means) - 0.4}]", f"set ytics ({names}) scale 0"]
    for title, whiskers in (("memory (MB)", [[end / MB for end in mean[1]] for mean in means]),
                            ("time of one lookup (ns)", [mean[2] for mean in means])):
        rows = [(value, y, int((family_colour(mean[0]) or GREY)[1:], 16), low, high)
                for y, (mean, (value, low, high)) in enumerate(zip(means, whiskers))]
        series = [("using 1:2:(0):1:($2-0.36):($2+0.36):3 with boxxyerror linecolor rgb variable", rows),
                  ("using 5:2:(sprintf('%.1f', $1)) with labels left offset 0.5,0", rows)]
        if uncertain := [row for row in rows if row[3] < row[4]]:
            series.append(("using 1:2:4:5 with xerrorbars linecolor rgb '#222222' pointtype -1", uncertain))
        script += [f"set title '{title}' offset 0,-0.6", f"set xrange [0:{max(row[4] for row in rows) * 1.2}]"]
        script += plot(series) + ["unset ytics"]
    return script


def log_range(axis, values):
    return f"set {axis}range [{min(values) / 2}:{max(values) * 2}]"


def panels(count, columns, style):
    """Opens a grid of plots with room for a legend.  Returns its start and its end."""
    rows, legend_height = ceil(count / columns), 20 + 20 * ceil(len(style) / 3)
    height = 290 * rows + legend_height
    return (begin(1000, height) + [
        f"set multiplot layout {rows},{columns} spacing 0.085,{105 / height}"
        f" margins 0.08,0.98,{(legend_height + 55) / height},{1 - 40 / height}"],
        legend(style, legend_height / height))


def memory_against_lookup(results):
    """A panel for each workload, and a point for each store."""
    runs = group(results, "vacuum")
    points = {benchmark: {store: (m["bytes"][0] / MB, *m["lookup_ns"]) for store, m in run.items()
                          if m.get("bytes") and m.get("lookup_ns")} for benchmark, run in runs.items()}
    points = {benchmark: stores for benchmark, stores in points.items() if stores}
    if not points:
        return None
    style = styles(results, points)
    script, end = panels(len(points), 3, style)
    script += ["set logscale xy", "set xlabel 'memory (MB)'", "set ylabel 'lookup (ns)'"]
    for benchmark, stores in points.items():
        sizes, times, _, _ = zip(*stores.values())
        script += [f"set title {quote(benchmark)} offset 0,-0.6", log_range("x", sizes), log_range("y", times),
                   "set xtics autofreq" if max(sizes) > 25 * min(sizes) else "set xtics 2", "set ytics 4"]
        script += plot([(f"with yerrorbars {style[store]}", [point]) for store, point in stores.items()])
    return script + end


def sweep(results, parameter, x_settings, measures):
    """measures: for each panel, the label of its y axis, its metric, and a divisor."""
    runs = group(results, "sweeps", parameter + " ")
    if not runs:
        return None
    style = styles(results, runs)
    script, end = panels(len(measures), len(measures), style)
    script += x_settings
    for label, metric, divisor in measures:
        lines = {contender: sorted((float(benchmark.split()[1]), *(end / divisor for end in run[contender][metric]))
                                   for benchmark, run in runs.items() if run.get(contender, {}).get(metric))
                 for contender in style}
        script += [f"set title '{label}' offset 0,-0.6"]
        script += plot([(f"with yerrorlines {style[c]}", rows) for c, rows in lines.items() if rows])
    return script + end


def dead_fraction(results):
    return sweep(results, "dead_fraction", ["set logscale xy", "set xlabel 'share of the rows that are dead'"],
                 [("memory (MB)", "bytes", MB), ("time of one lookup (ns)", "lookup_ns", 1)])


def fanout(results):
    """The number of keys depends on the fanout, so the figures are for one key."""
    per_key = {key: figure._replace(value=figure.value / key.size) for key, figure in results.items() if key.size}
    return sweep(per_key, "fanout",
                 ["set logscale x 2", "set xtics 2", "set yrange [0:]", "set xlabel 'children of each node'"],
                 [("memory (bytes a key)", "bytes", 1), ("load (ns a key)", "load_ms", 1e-6),
                  ("search (ns a key)", "search_ms", 1e-6)])


def bitmap(results: dict[Key, Figure]) -> Optional[list[str]]:
    """A row of panels for each order of the index, on the first table that was measured."""
    runs = group(results, "bitmap")
    if not runs:
        return None
    table = next(iter(runs)).split()[:-2]
    style = styles(results, runs)
    by_order: dict[str, dict[float, Any]] = defaultdict(dict)
    for benchmark, run in runs.items():
        *its_table, order, selectivity = benchmark.split()
        if its_table == table:
            by_order[order][100 * float(selectivity)] = run

    script, end = panels(2 * len(by_order), len(by_order), style)
    script += ["set logscale xy", "set xlabel 'rows that each scan matches (%)'"]
    for label, metric, divisor in (("time (ms)", "total_ms", 1), ("peak memory (MB)", "bytes", MB)):
        for order, points in by_order.items():
            lines = {contender: [(percent, *(end / divisor for end in run[contender][metric]))
                                 for percent, run in sorted(points.items()) if run.get(contender, {}).get(metric)]
                     for contender in style}
            script += [f"set title {quote(f'{order}: {label}')} offset 0,-0.6"]
            script += plot([(f"with yerrorlines {style[c]}", rows) for c, rows in lines.items() if rows])
    return script + end


def queries(results: dict[Key, Figure]) -> Optional[list[str]]:
    """A line for each query, with a point for each contender's speed against the server's."""
    runs: dict[str, dict[str, Estimate]] = defaultdict(dict)
    for key, figure in results.items():
        if key.section == "queries" and (ratio := figure.ratio):
            runs[key.benchmark][key.contender] = ratio if ratio.is_bounded else Estimate(*[ratio.value] * 3)
    if not runs:
        return None
    style = styles(results, runs)
    speeds = {contender: [(speed.value, y, speed.low, speed.high)
                          for y, run in enumerate(runs.values()) if (speed := run.get(contender))]
              for contender in style}
    ends = [end for rows in speeds.values() for row in rows for end in row[2:]]
    # The label of a tic is a format.
    names = ", ".join(f"{quote(name.replace('%', '%%'))} {y}" for y, name in enumerate(runs))
    height = 110 + 28 * len(runs)
    script = begin(900, height) + [
        f"set multiplot layout 1,1 margins 0.22,0.98,{90 / height},{1 - 20 / height}",
        "set logscale x 2", "set xtics 2", f"set xrange [{min(ends) / 1.2}:{max(ends) * 1.2}]",
        "set xlabel 'times as fast as core'", f"set yrange [{len(runs) - 0.4}:-0.6]", f"set ytics ({names}) scale 0"]
    script += plot([(f"with xerrorbars {style[contender]}", rows) for contender, rows in speeds.items()])
    return script + legend(style, 35 / height)
