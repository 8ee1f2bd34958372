"""scripts/vacuum: builds each table, and lets the contenders take turns on copies of it."""

import argparse
import os
import random
import shutil
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from cases import CASES, DEFAULT_CASES, Case, Table
from cluster import Cluster, RaceError, Session
from summary import Turns, print_case, write_report
from turn import Turn, take_turn

MB = 1024 * 1024

# For the catalogs, and for all of a table that is not to be cached.
SPARE_BUFFERS = 128 * MB

# These would write out pages that one VACUUM dirtied, but not another.
NO_WRITES = (
    "bgwriter_lru_maxpages = 0",
    "checkpoint_timeout = 1d",
    "max_wal_size = 16GB",
)


def parse_arguments() -> tuple[argparse.Namespace, list[Case]]:
    parser = argparse.ArgumentParser("vacuum", usage="see scripts/vacuum --help")
    for name in "work", "patched", "unpatched", "report":
        parser.add_argument(f"--{name}", type=Path)
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--list", action="store_true")
    parser.add_argument("--only", action="append", default=[])
    parser.add_argument("--rounds", type=int)
    parser.add_argument("--scale", type=float, default=1)
    args = parser.parse_args()

    if args.rounds is not None and not 6 <= args.rounds <= 999:
        parser.error("--rounds needs a number from 6 to 999")
    if not 0.001 <= args.scale <= 10:
        parser.error("--scale needs a number from 0.001 to 10")
    names = [case.name for case in CASES]
    only = " ".join(args.only).replace(",", " ").split()
    for name in only:
        if name not in names:
            parser.error(f'no case is named "{name}": choose from {" ".join(names)}')
    if only:
        return args, [case for case in CASES if case.name in only]
    return args, list(CASES if args.full or args.list else DEFAULT_CASES)


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def build_table(cluster: Cluster, table: Table, scale: float) -> int:
    """Leaves the cluster stopped.  Returns the bytes of the table and its indexes."""
    cluster.control("create", *NO_WRITES, "jit = off")
    cluster.start(
        fsync="off",
        wal_level="minimal",
        max_wal_senders="0",
        maintenance_work_mem="1GB",
    )
    with Session(cluster, "postgres") as session:
        session.run("CREATE DATABASE original")
    with Session(cluster, "original") as session:
        for name in "setup.sql", "digest.sql":
            session.run(Path(__file__).with_name(name).read_text(encoding="utf-8"))
        for statement in table.statements(scale):
            session.run(statement)
        (size,) = session.run("SELECT sum(bytes) FROM stored")
    cluster.control("stop")  # cleanly, or unlogged tables would be emptied
    return int(size)


def start_for_race(cluster: Cluster, case: Case, size: int) -> None:
    buffers = SPARE_BUFFERS + size * case.is_cached
    if 2 * buffers > os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"):
        raise RaceError(
            f"{case.name} has {size // MB} MB, too much to cache here: try --scale"
        )
    cluster.start(
        shared_buffers=f"{buffers // MB}MB", fsync="off" if case.is_cached else "on"
    )


def read_if_wanted(cluster: Cluster, case: Case) -> None:
    with Session(cluster, "original") as session:
        for name in case.table.names() * case.is_read:
            session.run(f"SET enable_indexonlyscan = off; SELECT count(*) FROM {name}")


def orders(contenders: tuple[str, ...]) -> Iterator[list[str]]:
    """Random ones, each followed by its reverse, so that a drift favours nobody."""
    while True:
        order = random.sample(contenders, len(contenders))
        yield order
        yield order[::-1]


def check_agreement(case: Case, contender: str, turn: Turn, first: Turn) -> None:
    pairs = [*zip(turn.counts, first.counts)]
    for ours, theirs in zip(turn.digests or (), first.digests or ()):
        # Without the last column, which holds only after one pass: see digest.sql.
        if max(turn.passes, first.passes) > 1:
            ours, theirs = ours.rpartition("|")[0], theirs.rpartition("|")[0]
        pairs.append((ours, theirs))
    for found, expected in pairs:
        if found != expected:
            raise RaceError(
                f'{case.name}: "{contender}" did not remove what the first turn did:'
                f' it has "{found}" for "{expected}"'
            )


def race(case: Case, rounds: int, clusters: dict[str, Cluster]) -> Turns:
    turns: Turns = {contender: [] for contender in case.contenders}
    first = None

    # Round 0 warms up, and is the one in which every page is compared.
    for number, order in zip(range(rounds + 1), orders(case.contenders)):
        progress = []
        for contender in order:
            cluster = clusters["unpatched" if contender == "unpatched" else "patched"]
            turn = take_turn(cluster, case, contender, digest=number == 0)
            first = first or turn
            check_agreement(case, contender, turn, first)
            if number > 0:
                turns[contender].append(turn)
            progress.append(f"{contender} {turn.ms['whole']:.0f} ms")
        say(f"{case.name}, round {number} of {rounds}: {', '.join(progress)}")
    return turns


def race_on_table(args: argparse.Namespace, cases: list[Case]) -> dict[Case, Turns]:
    servers = ["patched"] + ["unpatched"] * ("unpatched" in cases[0].contenders)
    clusters = {name: Cluster(vars(args)[name], args.work / name) for name in servers}
    results = {}

    say(f"Building the table of {cases[0].name}")
    for cluster in clusters.values():
        size = build_table(cluster, cases[0].table, args.scale)
        start_for_race(cluster, cases[0], size)
    for case in cases:
        for cluster in clusters.values():
            read_if_wanted(cluster, case)
        results[case] = race(case, args.rounds or case.rounds, clusters)
        print_case(case, args.scale, results[case])
    for cluster in clusters.values():
        cluster.control("stop", "immediate")
        shutil.rmtree(cluster.folder)
    return results


def main() -> None:
    args, cases = parse_arguments()
    if args.list:
        for case in cases:
            print(f"{case.name:16}{case.description}")
        return

    results: dict[Case, Turns] = {}
    for _, same_table in groupby(cases, lambda case: case.table):
        results |= race_on_table(args, list(same_table))
        if args.report:
            write_report(args.report, results)
    if args.report:
        say(f"Wrote vacuum.csv and vacuum.svg in {args.report}.")


if __name__ == "__main__":
    try:
        main()
    except RaceError as error:
        sys.exit(f"vacuum: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
