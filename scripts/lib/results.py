"""Reads the results.csv of scripts/bench --report, also as a spreadsheet saves it."""

import csv
import io
import re
import sys
from collections import namedtuple
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple, Optional, Union
from unicodedata import normalize

from estimates import Estimate

FORMATS = (1, 2)
COLUMNS = ("format", "section", "benchmark", "size", "contender", "metric", "value", "spread")
# Format 2 adds these, and a file may lack them.
RATIO_COLUMNS = ("baseline", "ratio", "ratio_low", "ratio_high")
NUMERIC_COLUMNS = ("format", "size", "value", "spread", "ratio", "ratio_low", "ratio_high")

Key = namedtuple("Key", "section benchmark size contender metric")


class Figure(NamedTuple):
    value: float
    spread: Optional[float]
    rounding: float  # half a unit of the last digit: a spreadsheet may have cut the rest
    baseline: str
    ratio: Optional[Estimate]  # how many times faster than the baseline


class BadFile(Exception):
    """Says what is wrong with a file, in words for the user."""


def read_text(path):
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BadFile(error.strerror) from None
    except UnicodeDecodeError:
        raise BadFile('this is not text in UTF-8: save it as CSV in UTF-8 ("CSV UTF-8" in Excel)') from None


def split_lines(text, delimiter):
    """Yields the number and the tidied cells of each line that has any."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [" ".join(normalize("NFKC", cell).lower().split()) for cell in row]
            if any(cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise BadFile(f"line {reader.line_num}: {error}") from None


def find_header(text):
    """Returns the header, and the lines after it.  A title may come before it."""
    missing = COLUMNS
    for delimiter in ",;\t|":
        lines = split_lines(text, delimiter)
        for _, cells in lines:
            if set(COLUMNS) <= set(cells):
                return cells, list(lines)
            missing = min(missing, [name for name in COLUMNS if name not in cells], key=len)
    raise BadFile(f"the header lacks {', '.join(missing)}: is this a results.csv of --report, saved as CSV in UTF-8?")


def read_rows(text):
    """Yields each line's number, and its cells by the name of their column."""
    header, lines = find_header(text)
    for name in COLUMNS:
        if header.count(name) > 1:
            raise BadFile(f'two columns are named "{name}"')
    if lines and len(lines[-1][1]) < len(header) and not text.endswith("\n"):
        raise BadFile(f"line {lines[-1][0]} is cut short")
    for line, cells in lines:
        if any(cells[len(header):]):
            raise BadFile(f"line {line} has more cells than the header")
        if cells != header:
            row = dict.fromkeys(COLUMNS + RATIO_COLUMNS, "")
            row.update(zip(header, cells))
            if 2 not in (parse_number(row["format"], mark) for mark in ".,"):
                # In format 1, columns of these names are the user's own.
                row.update(dict.fromkeys(RATIO_COLUMNS, ""))
            elif twice := [name for name in RATIO_COLUMNS if header.count(name) > 1]:
                raise BadFile(f'two columns are named "{twice[0]}"')
            yield line, row


def parse_number(cell, decimal_mark):
    """Returns the cell's value, or None if it is no number with that decimal mark."""
    grouping = "[ '’" + ("," if decimal_mark == "." else ".") + "]"
    match = re.fullmatch(
        rf"\+?([1-9]\d{{0,2}}(?:{grouping}\d{{3}})+|\d*)(?:[{decimal_mark}](\d+))?(e[-+]?\d\d?)? ?(%?)", cell)
    if not match or not (match[1] or match[2]):
        return None
    number = Decimal(f"{re.sub(grouping, '', match[1])}.{match[2] or ''}{match[3] or ''}")
    return number.scaleb(-2) if match[4] else number


def find_decimal_mark(rows):
    """1,234 can be read in two ways, so some other number has to settle it."""
    doubtful = None
    for line, row in rows:
        for column in NUMERIC_COLUMNS:
            point, comma = (parse_number(row[column], mark) for mark in ".,")
            if (point is None) != (comma is None):
                return "." if comma is None else ","
            if point != comma and not doubtful:
                doubtful = f'line {line}: "{row[column]}"'
    if doubtful:
        raise BadFile(f"{doubtful} may have a decimal mark or a thousands separator: save it with four decimals")
    return "."


def parse_ratio(numbers: dict[str, Decimal]) -> Optional[Estimate]:
    if "ratio" not in numbers:
        return None
    value, low, high = (float(numbers.get(column, 0)) for column in RATIO_COLUMNS[1:])
    if low and high and not low <= value <= high:
        raise BadFile("ratio is not between ratio_low and ratio_high")
    return Estimate(value, low, high) if low and high else Estimate(value)


def parse_row(row, decimal_mark):
    for column in COLUMNS:
        if not row[column] and column != "spread":
            raise BadFile(f"{column} is empty")
    numbers = {column: parse_number(row[column], decimal_mark) for column in NUMERIC_COLUMNS if row[column]}
    for column, number in numbers.items():
        if number is None:
            raise BadFile(f'{column} is "{row[column]}", not a number of 0 or more with decimal mark "{decimal_mark}"')
    if numbers["format"] not in FORMATS:
        raise BadFile(f"the format is {row['format']}, and this release reads formats 1 to {FORMATS[-1]}")

    value = numbers["value"]
    spread = float(numbers["spread"]) if "spread" in numbers else None
    return (Key(row["section"], row["benchmark"], int(numbers["size"]), row["contender"], row["metric"]),
            Figure(float(value), spread, 10.0 ** value.as_tuple().exponent / 2, row["baseline"], parse_ratio(numbers)))


def parse_results(text: str) -> dict[Key, Figure]:
    results: dict[Key, Figure] = {}
    rows = list(read_rows(text))
    decimal_mark = find_decimal_mark(rows)
    for line, row in rows:
        try:
            key, figure = parse_row(row, decimal_mark)
        except BadFile as error:
            raise BadFile(f"line {line}: {error}") from None
        if results.setdefault(key, figure) != figure:
            raise BadFile(f"line {line}: a second {key.metric} for {key.contender} on {key.benchmark}")
    if not results:
        raise BadFile("there are no figures after the header")
    return results


def read_results(path: Union[str, Path]) -> dict[Key, Figure]:
    """The figures in the file's order.  A bad file ends the program with a message."""
    try:
        return parse_results(read_text(path))
    except BadFile as error:
        sys.exit(f"bench: {path}: {error}")


def format_value(value: float) -> str:
    """Counts and sizes in full, and times to three digits or more."""
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.3g}"


def print_table(rows: list[list[str]], names: int) -> None:
    """The first columns hold names, and the others numbers."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        cells = (cell.ljust(widths[i]) if i < names else cell.rjust(widths[i]) for i, cell in enumerate(row))
        print("  ".join(cells).rstrip())
    print()
