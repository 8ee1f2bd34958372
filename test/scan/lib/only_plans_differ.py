"""Checks that the results of pg_regress differ from those expected only in plans.

Usage: only_plans_differ.py EXPECTED_DIR RESULTS_DIR

A result may differ only if it is the output of EXPLAIN, has our scan, and was expected
to have the server's.  All other lines must be the same, and in the same places.
"""

import difflib
import re
import sys
from pathlib import Path

# A table of one column, from psql or the isolation tester.  The server's tests also
# run EXPLAIN through functions, which are named for that.
PLAN = re.compile(
    r"^ *(?:QUERY PLAN|\w*explain\w*) *\n-+\n(?:.*\n)*?\(\d+ rows?\)\n", re.MULTILINE
)
OURS = "RadixBitmapScan"
THEIRS = "Bitmap Heap Scan"


def read(path: Path) -> str:
    return path.read_bytes().decode("latin-1")


def with_expected_plans(expected: str, result: str) -> tuple[str, int]:
    """Puts the expected plan in place of each that may differ, and counts those."""
    plans = iter(PLAN.findall(expected))
    replaced = 0

    def replace(match: re.Match[str]) -> str:
        nonlocal replaced
        theirs: str = next(plans, "")
        if OURS not in match[0] or THEIRS not in theirs:
            return match[0]
        replaced += 1
        return theirs

    return PLAN.sub(replace, result), replaced


def compare(expected: Path, result: Path) -> tuple[list[str], int]:
    """Returns the differences that are not allowed, and the number of those that are."""
    wanted = read(expected)
    got, replaced = with_expected_plans(wanted, read(result))
    if got == wanted:
        return [], replaced
    lines = wanted.split("\n"), got.split("\n")
    diff = difflib.unified_diff(*lines, str(expected), str(result), lineterm="")
    return list(diff), replaced


def main(expected_dir: Path, results_dir: Path) -> int:
    results = sorted(results_dir.glob("*.out"))
    plans = failures = 0

    for result in results:
        # As in pg_regress, any one of a test's expected files will do.
        variants = [expected_dir / result.name]
        variants += expected_dir.glob(f"{result.stem}_[0-9].out")
        outcomes = (compare(variant, result) for variant in variants)
        diff, replaced = min(outcomes, key=lambda outcome: len(outcome[0]))
        plans += replaced
        if diff:
            failures += 1
            print(*map(ascii_only, diff[:100]), sep="\n")
    print(
        f"{len(results)} tests, {plans} plans differ, {failures} tests differ otherwise"
    )
    return 1 if failures or not results else 0


def ascii_only(line: str) -> str:
    return line.encode("ascii", "backslashreplace").decode()


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
