"""Checks that the includes of the C files given point one way.

Run it at the top of the source.  CONTRIBUTING.md says what each part is for.
"""

import os
import re
import sys
from collections.abc import Iterator

# A part may include itself and the parts that it names here.  Each names only
# those above it, so there is no cycle.
MAY_INCLUDE: dict[str, set[str]] = {}
MAY_INCLUDE["radixtree"] = set()
MAY_INCLUDE["tidstore"] = {"radixtree"}
MAY_INCLUDE["tidbitmap"] = {"radixtree", "tidstore"}
MAY_INCLUDE["server"] = MAY_INCLUDE["tidbitmap"] | {"tidbitmap"}
MAY_INCLUDE["common"] = MAY_INCLUDE["server"]
MAY_INCLUDE["scan"] = MAY_INCLUDE["common"] | {"common"}
MAY_INCLUDE["advice"] = MAY_INCLUDE["common"] | {"common"}
MAY_INCLUDE["bench/rivals"] = MAY_INCLUDE["common"] | {"common"}
MAY_INCLUDE["bench/harness"] = MAY_INCLUDE["bench/rivals"] | {"bench/rivals"}
MAY_INCLUDE["bench"] = MAY_INCLUDE["bench/harness"] | {"bench/harness", "scan"}
MAY_INCLUDE["bench_radix_tree"] = MAY_INCLUDE["bench"] | {"bench/bitmap"}

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def part_of(path: str) -> str:
    """tidstore.c and tidstore/ are one part, and each folder of bench/ is one."""
    names = path.split("/")
    return "/".join(names[:2]) if names[0] == "bench" else names[0].split(".")[0]


def our_includes(path: str) -> Iterator[tuple[int, str]]:
    """Yields the line and the target of each include that is not the server's."""
    with open(path, encoding="utf-8") as file:
        for number, line in enumerate(file, 1):
            if match := INCLUDE.match(line):
                beside = os.path.join(os.path.dirname(path), match[1])
                for target in beside, match[1]:
                    if os.path.isfile(target):
                        yield number, os.path.normpath(target)
                        break


def faults(path: str) -> Iterator[str]:
    part = part_of(path)
    allowed = MAY_INCLUDE.get(part, MAY_INCLUDE.get(part.split("/")[0]))
    if allowed is None:
        yield f"{path}: {part} has no place in scripts/lib/layers.py"
        return
    for number, target in our_includes(path):
        if part_of(target) not in allowed | {part}:
            yield f"{path}:{number}: {part} must not include {target}"


if __name__ == "__main__":
    sys.exit("\n".join(fault for path in sys.argv[1:] for fault in faults(path)) or 0)
