"""One VACUUM, on a fresh copy of the table: its times, and what it removed."""

import re
import time
from typing import NamedTuple, Optional

from cases import Case
from cluster import Cluster, RaceError, Session

# Ours, and the progress view's.  The rest, such as truncation, count only in the whole.
PHASES = {
    "heap scan": ("scanning heap",),
    "indexes": ("vacuuming indexes", "cleaning up indexes"),
    "heap vacuum": ("vacuuming heap",),
}


class Turn(NamedTuple):
    ms: dict[str, float]  # for "whole", and for each phase
    passes: int
    peak_bytes: int
    counts: tuple[str, ...]  # of what was removed, and of what is left
    digests: Optional[tuple[str, ...]]


def total(pattern: str, report: str) -> int:
    return sum(map(int, re.findall(pattern, report)))


def copy_database(cluster: Cluster, case: Case) -> None:
    with Session(cluster, "postgres") as session:
        session.run("SET client_min_messages = warning; DROP DATABASE IF EXISTS copy")
        session.run("CREATE DATABASE copy TEMPLATE original STRATEGY file_copy")
    if not case.is_cached:
        cluster.forget_cached_files()


def prepare(session: Session, case: Case, contender: str) -> None:
    if contender != "unpatched":
        store = case.contenders[0] if contender == "control" else contender
        session.run(f"SET dead_tid_store = {store}")
    session.run(f"SET maintenance_work_mem = '{case.work_mem}'")
    session.run(f"SET max_parallel_maintenance_workers = {case.workers}")
    session.run("SET min_parallel_index_scan_size = 0")

    # In this session, so that it has mapped the buffers as well.
    if case.is_cached:
        session.run("SELECT sum(pg_prewarm(relation, 'buffer', fork)) FROM stored")


def take_turn(cluster: Cluster, case: Case, contender: str, digest: bool) -> Turn:
    copy_database(cluster, case)
    with Session(cluster, "copy") as session, Session(cluster, "copy") as watcher:
        prepare(session, case, contender)
        (pid,) = session.run("SELECT pg_backend_pid() FROM pg_advisory_lock(1)")
        watcher.run("SELECT FROM pg_stat_progress_vacuum")
        watcher.send(f"SELECT phase, sum(ms), max(bytes) FROM watch({pid}) GROUP BY 1")

        start = time.perf_counter()
        report = "\n".join(
            session.run(f"VACUUM VERBOSE {','.join(case.table.names())}")
        )
        ms = {"whole": (time.perf_counter() - start) * 1000}

        session.run("SELECT pg_advisory_unlock(1)")
        samples = [line.split("|") for line in watcher.receive()]
        left = session.run(
            "SELECT relname, relpages, reltuples::int8, relallvisible FROM pg_class"
            " WHERE relnamespace = 'public'::regnamespace ORDER BY 1"
        )
        digests = tuple(session.run("TABLE digests")) if digest else None

    if case.workers > 0 and total(r"launched (\d+) parallel", report) == 0:
        raise RaceError(f"{case.name}: VACUUM launched no worker:\n{report}")
    for phase, names in PHASES.items():
        ms[phase] = sum(float(spent) for name, spent, _ in samples if name in names)
    rows = total(r"tuples: (\d+) removed", report)
    items = total(r"had (\d+) dead item identifiers removed", report)
    return Turn(
        ms,
        passes=max(map(int, re.findall(r"index scans: (\d+)", report))),
        peak_bytes=max((int(size) for _, _, size in samples), default=0),
        counts=(f"{rows} rows and {items} dead items removed", *left),
        digests=digests,
    )
