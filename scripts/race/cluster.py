"""A throwaway cluster for scripts/vacuum, and sessions on it."""

import os
import subprocess
from pathlib import Path

CLUSTER_CTL = Path(__file__).parents[1] / "lib/cluster_ctl"
END_OF_ANSWER = "end of answer"


class RaceError(Exception):
    """Its message is for the user."""


class Cluster:
    def __init__(self, bindir: Path, folder: Path) -> None:
        self.bindir = bindir
        self.folder = folder

    def control(self, action: str, *arguments: str) -> None:
        command = [str(CLUSTER_CTL), action, f"{self.folder}/data", *arguments]
        path = f"{self.bindir}:{os.environ['PATH']}"
        if subprocess.call(command, env=os.environ | {"PATH": path}) != 0:
            raise RaceError(f"could not {action} a cluster")

    def start(self, **settings: str) -> None:
        options = [f"-c {name}={value}" for name, value in settings.items()]
        self.control("start", f"{self.folder}/log", *options)

    def forget_cached_files(self) -> None:
        """The kernel drops only pages that are on disk already."""
        for path in self.folder.glob("data/base/*/*"):
            with open(path, "rb") as file:
                os.fsync(file.fileno())
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


class Session:
    """One psql, whose answers come with the server's messages among them."""

    def __init__(self, cluster: Cluster, database: str) -> None:
        options = "-X -q -A -t -v ON_ERROR_STOP=1 -U postgres -p 5432".split()
        self.psql = subprocess.Popen(
            [cluster.bindir / "psql", *options, "-h", cluster.folder, database],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type is not None:
            self.psql.kill()
        self.psql.communicate()

    def send(self, sql: str) -> None:
        print(f"{sql};\n\\echo {END_OF_ANSWER}", file=self.psql.stdin, flush=True)

    def receive(self) -> list[str]:
        assert self.psql.stdout is not None
        lines: list[str] = []
        for line in self.psql.stdout:
            if line == END_OF_ANSWER + "\n":
                return lines
            lines.append(line.rstrip("\n"))
        raise RaceError("\n".join(["a statement failed:", *lines[-20:]]))

    def run(self, sql: str) -> list[str]:
        self.send(sql)
        return self.receive()
