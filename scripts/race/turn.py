"""One contender's turn: a VACUUM of a fresh copy of the tables, or a query."""

import json
import re
import time
from typing import NamedTuple

from cases import Case
from cluster import Cluster, RaceError, Session
from contenders import Contender

# Ours, and the progress view's.  The rest, such as truncation, count only in the whole.
PHASES = {
    "heap scan": ("scanning heap",),
    "indexes": ("vacuuming indexes", "cleaning up indexes"),
    "heap vacuum": ("vacuuming heap",),
}

TABLES = "SELECT relation FROM bench_race.relations WHERE is_table ORDER BY 1"


class Turn(NamedTuple):
    ms: dict[str, float]  # for "whole", and for each phase of a VACUUM
    cpu_ms: float  # of all the server's processes
    outcome: str  # what was removed, or the query's answer
    passes: int = 0
    peak_bytes: int = 0
    statistics: tuple[str, ...] = ()  # from pg_class
    contents: tuple[str, ...] = ()  # of what is left, if that was asked for


def numbers(pattern: str, report: str) -> list[int]:
    return [int(number) for number in re.findall(pattern, report)]


def read_report(report: str, version: int) -> tuple[str, int]:
    """What VACUUM VERBOSE says that it removed, and the most passes over any table."""
    if version >= 15:
        rows = numbers(r"tuples: (\d+) removed", report)
        items = numbers(r"had (\d+) dead item identifiers removed", report)
        passes = numbers(r"index scans: (\d+)", report)
    else:
        rows = numbers(r"found (\d+) removable", report)
        items = numbers(r"removed (\d+) dead item identifiers", report)
        tables = report.split('vacuuming "')
        passes = [table.count(" dead item identifiers in ") for table in tables]
    if not rows:
        raise RaceError(f"VACUUM VERBOSE did not say what it removed:\n{report}")
    return f"{sum(rows)} rows and {sum(items)} dead items removed", max(passes)


def copy_database(cluster: Cluster, case: Case) -> None:
    # Before 15 there is no other strategy.
    strategy = "STRATEGY file_copy" * (cluster.version >= 15)
    with Session(cluster, "postgres") as session:
        session.run("SET client_min_messages = warning; DROP DATABASE IF EXISTS copy")
        session.run(f"CREATE DATABASE copy TEMPLATE original {strategy}")
    if not case.is_cached:
        cluster.forget_cached_files()


def prepare(session: Session, case: Case, contender: Contender) -> None:
    for setting in *case.settings, *contender.settings:
        session.run(f"SET {setting}")
    session.run(f"SET maintenance_work_mem = '{case.work_mem}'")
    session.run(f"SET max_parallel_maintenance_workers = {case.workers}")

    # In this session, so that it has mapped the buffers as well.
    if case.is_cached:
        session.run("TABLE bench_race.prewarmed")


def measure(
    cluster: Cluster, session: Session, sql: str, watcher_pid: str = ""
) -> tuple[str, float, float]:
    """Returns the output, the time and the CPU time."""
    cpu_before = cluster.cpu_ms(watcher_pid)
    start = time.perf_counter()
    output = "\n".join(session.run(sql))
    ms = (time.perf_counter() - start) * 1000
    return output, ms, cluster.cpu_ms(watcher_pid) - cpu_before


def run_query(cluster: Cluster, case: Case, contender: Contender) -> Turn:
    with Session(cluster, "original") as session:
        prepare(session, case, contender)

        # A new session would mostly wait for the kernel to map the buffers.
        session.run(case.query)
        answer, ms, cpu_ms = measure(cluster, session, case.query)
    return Turn({"whole": ms}, cpu_ms, f"the answer {answer}")


def run_vacuum(
    cluster: Cluster, case: Case, contender: Contender, contents_sql: str
) -> Turn:
    copy_database(cluster, case)
    with Session(cluster, "copy") as session, Session(cluster, "copy") as watcher:
        prepare(session, case, contender)
        (tables,) = session.run(f"SELECT to_json(ARRAY({TABLES}))")
        vacuum = f"VACUUM VERBOSE {','.join(json.loads(tables))}"
        (pid,) = session.run("SELECT pg_backend_pid() FROM pg_advisory_lock(1)")
        (watcher_pid,) = watcher.run("SELECT pg_backend_pid()")
        watcher.run("SELECT FROM pg_stat_progress_vacuum")
        watcher.send(
            f"SELECT phase, sum(ms), max(bytes) FROM bench_race.watch({pid}) GROUP BY 1"
        )

        report, whole_ms, cpu_ms = measure(cluster, session, vacuum, watcher_pid)

        session.run("SELECT pg_advisory_unlock(1)")
        samples = [line.split("|") for line in watcher.receive()]
        statistics = session.run("SELECT * FROM bench_race.relations ORDER BY 1")
        contents = session.run(contents_sql) if contents_sql else []

    if 0 in numbers(r"launched (\d+) parallel", report):
        raise RaceError(f"{case.name}: VACUUM could launch no worker:\n{report}")
    ms = {"whole": whole_ms}
    for phase, names in PHASES.items():
        ms[phase] = sum(float(spent) for name, spent, _ in samples if name in names)
    outcome, passes = read_report(report, cluster.version)
    peak_bytes = max((int(size) for _, _, size in samples), default=0)
    return Turn(
        ms, cpu_ms, outcome, passes, peak_bytes, tuple(statistics), tuple(contents)
    )
