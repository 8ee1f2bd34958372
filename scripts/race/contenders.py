"""Who can take part in a race of scripts/vacuum."""

from pathlib import Path
from typing import NamedTuple


class Server:
    def __init__(self, name: str, bindir: str, origin: str) -> None:
        self.name = name
        self.bindir = Path(bindir)
        self.origin = origin  # for the reader

        # Known once it has run.
        self.release = ""
        self.has_assertions = False


class Contender(NamedTuple):
    name: str
    server: str
    settings: tuple[str, ...] = ()


# A case can ask for these, to show where the gain of our patches comes from.
SERIAL_HEAP = Contender("serial_heap", "patched", ("parallel_heap_vacuum = off",))
CORE = Contender("core", "patched", ("dead_tid_store = core", "tid_bitmap = core"))
CORE_UNSORTED = Contender(
    "core_unsorted", "patched", ("dead_tid_store = core_unsorted",)
)


def has_our_patches(servers: list[Server]) -> bool:
    return servers[1].name == "patched"


def line_up(servers: list[Server], extras: tuple[Contender, ...]) -> list[Contender]:
    """The baseline, its rival, the baseline again, and any others."""
    baseline, rival = (server.name for server in servers)
    is_ours = has_our_patches(servers)
    return [
        Contender(baseline, baseline),
        Contender("art" if is_ours else rival, rival),
        Contender("control", baseline),
        *(extras if is_ours else ()),
    ]
