"""The tables that scripts/vacuum races on, and how each is vacuumed or queried."""

from pathlib import Path
from typing import NamedTuple, Union

from contenders import CORE, CORE_UNSORTED, SERIAL_HEAP, Contender


class Table(NamedTuple):
    """Loaded, indexed and vacuumed, as a table in use would be; then rows are deleted."""

    rows: int
    columns: str  # of the row number i
    indexes: tuple[str, ...]
    deleted: str  # a condition, which may use {rows}; or "" for a table to query
    is_vacuumed: bool = True
    is_logged: bool = False
    copies: int = 1

    def statements(self, scale: float) -> list[str]:
        rows = max(round(self.rows * scale), min(self.rows, 1000))
        kind = "" if self.is_logged else "UNLOGGED"
        statements = []
        for name in self.names():
            statements.append(
                f"CREATE {kind} TABLE {name} AS"
                f" SELECT {self.columns} FROM (SELECT generate_series(1, {rows}) i) s"
            )
            statements += [f"CREATE INDEX ON {name} {index}" for index in self.indexes]
            statements += [f"VACUUM {name}"] * self.is_vacuumed
            statements.append(
                f"DELETE FROM {name} WHERE {self.deleted.format(rows=rows)}"
                if self.deleted
                else f"ANALYZE {name}"
            )
        return statements

    def names(self) -> list[str]:
        return [f"t{number}" for number in range(self.copies)]


class Case(NamedTuple):
    name: str
    description: str
    table: Union[Table, Path]  # or the user's SQL
    rounds: int
    extras: tuple[Contender, ...] = ()
    work_mem: str = "64MB"
    workers: int = 1
    is_cached: bool = True

    # By a query, after the delete.  That prunes the full pages, so VACUUM finds their
    # dead items in descending order, and has more to sort and less else to do.
    is_read: bool = False

    # To race in place of VACUUM.
    query: str = ""
    settings: tuple[str, ...] = ()

    def heading(self, scale: float) -> str:
        parts = [f"{self.name}: {self.description}"]
        if scale != 1:
            parts.append(f"rows scaled by {scale:g}")
        if not self.query:
            plural = "s" * (self.workers != 1)
            parts.append(f"{self.work_mem}, up to {self.workers} worker{plural}")
        return "; ".join(parts)


def users_case(setup: Path) -> Case:
    return Case("setup", f"the tables of {setup.name}, cached", setup, 12)


def at_random(percent: int) -> str:
    """Hashes, and not random(), so that every build of a table is the same."""
    return f"abs(hashtidextended(ctid, 1) % 100) < {percent}"


def number_below(limit: int, seed: int) -> str:
    return f"abs(hashint4extended(i, {seed}) % {limit})::int"


UUID = "md5(i::text)::uuid"

INTEGERS = Table(30_000_000, "i AS id", ("(id)",), "id + 0 <= {rows} / 2")
UUIDS = Table(30_000_000, f"{UUID} AS id", ("(id)",), at_random(25))
WIDE = Table(
    20_000_000,
    f"i::int8 AS id, {UUID} AS token, {number_below(1_000_000, 2)} AS customer,"
    f" {number_below(1000, 3)} AS region, repeat('x', 67) AS filler",
    ("(id)", "(token)", "(customer)", "(region)"),
    at_random(2),
)
TINY = Table(100, "i AS id", ("(id)",), "id % 10 = 0", copies=300)
MODEST = Table(
    63_000, "i AS id, repeat('x', 1000) AS filler", ("(id)",), "id % 7 = 0", copies=5
)
CLEAN = Table(10_000_000, "i AS id", ("(id)",), "false", is_vacuumed=False)
BARE = Table(10_000_000, "i AS id", (), at_random(25))
GIN = Table(
    10_000_000,
    f"ARRAY[{number_below(100_000, 2)}, -{number_below(100, 3)}] AS tags",
    ("USING gin (tags)",),
    at_random(10),
)
GIST = Table(
    10_000_000,
    f"point({number_below(1_000_000, 2)}, {number_below(1_000_000, 3)}) AS place",
    ("USING gist (place)",),
    at_random(10),
)

SALES = Table(
    15_000_000,
    "i AS id, abs(hashint4(i) % 1000) AS a, abs(hashint4(-i) % 1000) AS b,"
    f" {number_below(25, 2)} AS kind, {number_below(1_500_000, 3)} AS customer,"
    " i % 1000 AS v, repeat('x', 71) AS filler",
    ("(a)", "(b)", "(kind)", "(customer)"),
    "",
)
TAGGED = Table(
    15_000_000,
    f"ARRAY[{number_below(50, 2)}, 100 + {number_below(20, 3)}] AS tags,"
    " i % 1000 AS v, repeat('x', 59) AS filler",
    ("USING gin (tags)",),
    "",
)

ALL_EXTRAS = (SERIAL_HEAP, CORE, CORE_UNSORTED)

SERIAL_QUERY = ("max_parallel_workers_per_gather = 0", "work_mem = '4MB'")
ONLY_BITMAP_LOOPS = tuple(
    f"enable_{way} = off" for way in ("indexscan", "hashjoin", "mergejoin", "memoize")
)


def scan(name: str, table: Table, share: str, condition: str) -> Case:
    index = "GIN" if table is TAGGED else "B-tree"
    return Case(
        name,
        f"a serial {index} query at 4MB, for {share} of 15 million rows of 120 bytes",
        table,
        9,
        query=f"SELECT count(*), sum(v) FROM t0 WHERE {condition}",
        settings=SERIAL_QUERY,
    )


def also_read(name: str, description: str, table: Table, rounds: int) -> list[Case]:
    """A case, and its twin after a query.  That changes the table, so it is last."""
    case = Case(name, description, table, rounds, (CORE_UNSORTED,))
    twin = f"as {name}, and a query has read the table since"
    return [case, case._replace(name=f"{name}_read", description=twin, is_read=True)]


DEFAULT_CASES = (
    Case(
        "small_integers",
        "as integers_read, on 5 million rows",
        INTEGERS._replace(rows=5_000_000),
        16,
        ALL_EXTRAS,
        is_read=True,
    ),
    Case(
        "small_uuids",
        "as uuids, on 3 million rows",
        UUIDS._replace(rows=3_000_000),
        16,
        ALL_EXTRAS,
    ),
)

UNCACHED = Case(
    "uncached",
    "as wide, on 10 million rows, logged, and read from disk",
    WIDE._replace(rows=10_000_000, is_logged=True),
    9,
    (SERIAL_HEAP,),
    is_cached=False,
)

# Neighbours that have the same table share its build.
CASES = (
    *DEFAULT_CASES,
    *also_read(
        "integers",
        "30 million rows, one integer index, the first half deleted",
        INTEGERS,
        12,
    ),
    *also_read(
        "uuids", "30 million rows, one index of random uuids, 25% deleted", UUIDS, 9
    ),
    Case(
        "wide",
        "20 million rows of 100 bytes, four mixed indexes, 2% deleted",
        WIDE,
        9,
        (SERIAL_HEAP,),
    ),
    Case("wide_1mb", "as wide, with less memory", WIDE, 9, work_mem="1MB"),
    Case("parallel", "as wide, with more workers", WIDE, 9, workers=2),
    UNCACHED,
    UNCACHED._replace(
        name="uncached_1mb",
        description="as uncached, with less memory",
        work_mem="1MB",
        extras=(),
    ),
    Case("tiny", "300 tables of 100 rows, 10% deleted", TINY, 60),
    Case(
        "modest",
        "5 tables of 70 MB with long rows, just enough for a worker",
        MODEST,
        30,
    ),
    Case("nothing_dead", "10 million new rows, one index", CLEAN, 30),
    Case("no_index", "10 million rows, 25% deleted", BARE, 30),
    Case("gin", "10 million rows, one GIN index, 10% deleted", GIN, 12),
    Case("gist", "10 million rows, one GiST index, 10% deleted", GIST, 12),
    scan("scan_2", SALES, "2%", "a < 20"),
    scan("scan_5", SALES, "5%", "a < 50"),
    scan("scan_10", SALES, "10%", "a < 100"),
    scan("scan_and", SALES, "2% and 2%", "a < 20 AND b < 20"),
    scan("scan_or", SALES, "1% or 1%", "a < 10 OR b < 10"),
    scan("scan_one_key", SALES, "the 4% with one key", "kind = 7"),
    Case(
        "scan_loop",
        "100,000 bitmap scans of about ten rows each, in a nested loop",
        SALES,
        30,
        query="SELECT count(*), sum(v) FROM generate_series(1, 100000) n"
        " JOIN t0 ON customer = n % 100",
        settings=(*SERIAL_QUERY, *ONLY_BITMAP_LOOPS),
    ),
    scan("scan_gin_2", TAGGED, "2%", "tags @> '{7}'"),
    scan("scan_gin_5", TAGGED, "5%", "tags @> '{107}'"),
)
