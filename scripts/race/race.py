"""scripts/vacuum: builds each table, and lets the contenders take turns on copies of it."""

import argparse
import os
import random
import shutil
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Union

from arguments import parse_arguments
from cases import Case, Table
from cluster import Cluster, RaceError, Session
from contenders import Contender, Server, has_our_patches, line_up
from mail import print_for_mail
from summary import Turns, print_case, write_report
from turn import TABLES, Turn, run_query, run_vacuum

MB = 1024 * 1024

# For the catalogs, and for all of a table that is not to be cached.
SPARE_BUFFERS = 128 * MB

# These would write out pages that one VACUUM dirtied, but not another.
NO_WRITES = (
    "bgwriter_lru_maxpages = 0",
    "checkpoint_timeout = 1d",
    "max_wal_size = 16GB",
)

# What is left after a VACUUM.  Our own patches must leave the same bytes in our tables.
# Anybody else's may lay pages out differently, and so may several passes over any index.
SAME_PAGES = "TABLE bench_race.digests"
SAME_ROWS = (
    rf"SELECT format('SELECT count(*) FROM ONLY %s', relation) FROM ({TABLES}) t \gexec"
)

NOTHING = "0 rows and 0 dead items removed"


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def load(cluster: Cluster, table: Union[Table, Path], scale: float, check: str) -> int:
    """Leaves the cluster stopped.  Returns the bytes of the tables and their indexes."""
    cluster.control("create", *NO_WRITES, "jit = off")
    cluster.start(
        fsync="off",
        wal_level="minimal",
        max_wal_senders="0",
        maintenance_work_mem="1GB",
    )
    with Session(cluster, "postgres") as session:
        session.run("CREATE DATABASE original")
    if isinstance(table, Path):
        cluster.run_file("original", table)
    with Session(cluster, "original") as session:
        for statement in table.statements(scale) if isinstance(table, Table) else []:
            session.run(statement)
        for name in ["setup.sql"] + ["digest.sql"] * (check == SAME_PAGES):
            session.run(Path(__file__).with_name(name).read_text(encoding="utf-8"))
        if not session.run(TABLES):
            raise RaceError(f'"{table}" creates no table in the database that it gets')
        (size,) = session.run("SELECT coalesce(sum(bytes), 0) FROM stored")
    cluster.control("stop")  # cleanly, or unlogged tables would be emptied
    return int(size)


def start_for_race(cluster: Cluster, case: Case, size: int) -> None:
    buffers = SPARE_BUFFERS + size * case.is_cached

    # Two servers run, and a copy of the database goes through the kernel's cache.
    if 3 * buffers > os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"):
        remedy = "try --scale" if isinstance(case.table, Table) else "use fewer rows"
        raise RaceError(
            f"{case.name} has {size // MB} MB, too much to cache here: {remedy}"
        )
    cluster.start(
        shared_buffers=f"{buffers // MB}MB",
        fsync="off" if case.is_cached else "on",
        max_worker_processes=str(max(case.workers, 8)),
        max_parallel_workers=str(max(case.workers, 8)),
    )


def read_if_wanted(cluster: Cluster, case: Case) -> None:
    if case.is_read:
        with Session(cluster, "original") as session:
            session.run(f"SET enable_indexonlyscan = off; {SAME_ROWS}")


def orders(contenders: list[Contender]) -> Iterator[list[Contender]]:
    """Random ones, each followed by its reverse, so that a drift favours nobody."""
    while True:
        order = random.sample(contenders, len(contenders))
        yield order
        yield order[::-1]


def check_agreement(case: Case, name: str, turn: Turn, first: Turn, check: str) -> None:
    pairs = [(turn.outcome, first.outcome)]
    if check == SAME_PAGES:
        pairs += zip(turn.statistics, first.statistics)
    for ours, theirs in zip(turn.contents, first.contents):
        # Without the last column, which holds only after one pass: see digest.sql.
        if check == SAME_PAGES and max(turn.passes, first.passes) > 1:
            ours, theirs = ours.rpartition("|")[0], theirs.rpartition("|")[0]
        pairs.append((ours, theirs))
    hint = "\nThe setup must give the same rows each time that it runs."
    for found, expected in pairs:
        if found != expected:
            raise RaceError(
                f'{case.name}: "{name}" does not agree with the first turn:'
                f' it has "{found}" for "{expected}"'
                + hint * isinstance(case.table, Path)
            )


def race(
    case: Case, contenders: list[Contender], clusters: dict[str, Cluster], check: str
) -> Turns:
    turns: Turns = {contender.name: [] for contender in contenders}
    first = None

    # Round 0 warms up, and is the one in which what is left is compared.
    for number, order in zip(range(case.rounds + 1), orders(contenders)):
        progress = []
        for contender in order:
            cluster = clusters[contender.server]
            if case.query:
                turn = run_query(cluster, case, contender)
            else:
                turn = run_vacuum(cluster, case, contender, check * (number == 0))
            first = first or turn
            check_agreement(case, contender.name, turn, first, check)
            if number > 0:
                turns[contender.name].append(turn)
            progress.append(f"{contender.name} {turn.ms['whole']:.0f} ms")
        name = f"round {number} of {case.rounds}" if number > 0 else "warm-up"
        say(f"{case.name}, {name}: {', '.join(progress)}")
        if number == 0 and isinstance(case.table, Path) and turn.outcome == NOTHING:
            say(f'"{case.table}" leaves no dead rows.  Does it lack a COMMIT?')
    return turns


def race_on_table(
    args: argparse.Namespace, servers: list[Server], cases: list[Case]
) -> dict[Case, Turns]:
    clusters = {s.name: Cluster(s, args.work / s.name) for s in servers}
    baseline, rival = clusters.values()
    table = cases[0].table
    is_ours = has_our_patches(servers)
    check = SAME_PAGES if is_ours and isinstance(table, Table) else SAME_ROWS
    results = {}

    # Our patches change nothing on disk.  Anybody else's may change how a table is built.
    say(f"Building the tables of {cases[0].name}")
    size = load(baseline, table, args.scale, check)
    if is_ours:
        rival.copy_from(baseline)
    else:
        size = max(size, load(rival, table, args.scale, check))
    for cluster in clusters.values():
        start_for_race(cluster, max(cases, key=lambda case: case.workers), size)

    for case in cases:
        for cluster in clusters.values():
            read_if_wanted(cluster, case)
        results[case] = race(case, line_up(servers, case.extras), clusters, check)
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

    servers = [Server(*server) for server in args.server]
    results: dict[Case, Turns] = {}
    for _, same_table in groupby(cases, lambda case: case.table):
        results |= race_on_table(args, servers, list(same_table))
        if args.report:
            write_report(args.report, results)
    if args.report:
        say(f"Wrote vacuum.csv and vacuum.svg in {args.report}.")
    print_for_mail(servers, args.scale, results)


if __name__ == "__main__":
    try:
        main()
    except RaceError as error:
        sys.exit(f"vacuum: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
