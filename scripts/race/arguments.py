"""The options that scripts/vacuum passes on, and the cases that they choose."""

import argparse
import re
from pathlib import Path

from cases import CASES, DEFAULT_CASES, Case, users_case

KB_IN = {"kB": 1, "MB": 1024, "GB": 1024 * 1024}


def check_setup_file(parser: argparse.ArgumentParser, path: Path) -> None:
    """psql would take the first zero byte of each line for its end."""
    try:
        if "\0" in path.read_text(encoding="utf-8"):
            parser.error(f'"{path}" is not text in UTF-8')
    except UnicodeDecodeError:
        parser.error(f'"{path}" is not text in UTF-8')
    except OSError as error:
        parser.error(f'cannot read "{path}": {error.strerror}')


def check_numbers(parser: argparse.ArgumentParser, args: argparse.Namespace) -> None:
    if args.rounds is not None and not 6 <= args.rounds <= 999:
        parser.error("--rounds needs a number from 6 to 999")
    if not 0.001 <= args.scale <= 10:
        parser.error("--scale needs a number from 0.001 to 10")
    if args.workers is not None and not 0 <= args.workers <= 64:
        parser.error("--workers needs a number from 0 to 64")
    if args.work_mem is not None:
        size = re.fullmatch("([0-9]+)(kB|MB|GB)", args.work_mem)
        if not size or not 64 <= int(size[1]) * KB_IN[size[2]] <= 1024 * KB_IN["GB"]:
            parser.error("--work-mem needs a size from 64kB to 1024GB, such as 4MB")


def choose_cases(
    parser: argparse.ArgumentParser, args: argparse.Namespace
) -> list[Case]:
    if args.setup:
        if args.only or args.full or args.scale != 1:
            parser.error("--setup does not go with --only, --full or --scale")
        check_setup_file(parser, args.setup)
        return [users_case(args.setup)]

    names = [case.name for case in CASES]
    only = " ".join(args.only).replace(",", " ").split()
    for name in only:
        if name not in names:
            parser.error(f'no case is named "{name}": choose from {" ".join(names)}')
    if only:
        return [case for case in CASES if case.name in only]
    return list(CASES if args.full or args.list else DEFAULT_CASES)


def parse_arguments() -> tuple[argparse.Namespace, list[Case]]:
    parser = argparse.ArgumentParser("vacuum", usage="see scripts/vacuum --help")
    for name in "work", "report", "setup":
        parser.add_argument(f"--{name}", type=Path)
    parser.add_argument("--server", nargs=3, action="append")
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--list", action="store_true")
    parser.add_argument("--only", action="append", default=[])
    parser.add_argument("--rounds", type=int)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--work-mem")
    args = parser.parse_args()
    check_numbers(parser, args)

    overrides = {
        name: vars(args)[name]
        for name in ("rounds", "workers", "work_mem")
        if vars(args)[name] is not None
    }
    return args, [case._replace(**overrides) for case in choose_cases(parser, args)]
