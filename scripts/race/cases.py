"""The tables that scripts/vacuum races on, and how each is vacuumed."""

from typing import NamedTuple


class Table(NamedTuple):
    """Loaded, indexed and vacuumed, as a table in use would be; then rows are deleted."""

    rows: int
    columns: str  # of the row number i
    indexes: tuple[str, ...]
    deleted: str  # a condition, which may use {rows}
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
            )
        return statements

    def names(self) -> list[str]:
        return [f"t{number}" for number in range(self.copies)]


class Case(NamedTuple):
    name: str
    description: str
    table: Table
    contenders: tuple[str, ...]
    rounds: int
    work_mem: str = "64MB"
    workers: int = 0
    is_cached: bool = True

    # By a query, after the delete.  That prunes the full pages, so VACUUM finds their
    # dead items in descending order, and has more to sort and less else to do.
    is_read: bool = False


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

# The first is the baseline, and "control" is the baseline again.
USUAL = ("core", "art", "control")
WITH_SORT = (*USUAL, "core_unsorted")
WITH_UNPATCHED = (*WITH_SORT, "unpatched")


def also_read(name: str, description: str, table: Table, rounds: int) -> list[Case]:
    """A case, and its twin after a query.  That changes the table, so it is last."""
    case = Case(name, description, table, WITH_SORT, rounds)
    twin = f"as {name}, and a query has read the table since"
    return [case, case._replace(name=f"{name}_read", description=twin, is_read=True)]


DEFAULT_CASES = (
    Case(
        "small_integers",
        "as integers_read, on 5 million rows",
        INTEGERS._replace(rows=5_000_000),
        WITH_UNPATCHED,
        16,
        is_read=True,
    ),
    Case(
        "small_uuids",
        "as uuids, on 3 million rows",
        UUIDS._replace(rows=3_000_000),
        WITH_UNPATCHED,
        16,
    ),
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
        WITH_SORT,
        9,
    ),
    Case("wide_1mb", "as wide, at maintenance_work_mem = 1MB", WIDE, USUAL, 9, "1MB"),
    Case("parallel", "as wide, with two workers", WIDE, USUAL, 9, workers=2),
    Case(
        "uncached",
        "as wide, on 10 million rows, logged, and read from disk",
        WIDE._replace(rows=10_000_000, is_logged=True),
        USUAL,
        9,
        is_cached=False,
    ),
    Case("tiny", "300 tables of 100 rows, 10% deleted", TINY, USUAL, 60),
    Case("nothing_dead", "10 million new rows, one index", CLEAN, USUAL, 30),
    Case("no_index", "10 million rows, 25% deleted", BARE, USUAL, 30),
    Case("gin", "10 million rows, one GIN index, 10% deleted", GIN, USUAL, 12),
    Case("gist", "10 million rows, one GiST index, 10% deleted", GIST, USUAL, 12),
)
