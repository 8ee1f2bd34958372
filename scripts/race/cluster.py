"""A throwaway cluster for scripts/vacuum, and sessions on it."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

# The socket's folder is private, and there is no TCP port, so trust is safe.  The
# background writer would write out pages that one VACUUM dirtied, but not another.
SETTINGS = """
listen_addresses = ''
autovacuum = off
bgwriter_lru_maxpages = 0
checkpoint_timeout = 1d
max_wal_size = 16GB
jit = off
"""

END_OF_ANSWER = "end of answer"


class RaceError(Exception):
    """Its message is for the user."""


class Cluster:
    def __init__(self, bindir: Path, folder: Path) -> None:
        self.bindir = bindir
        self.folder = folder

    def start_program(self, *command: Any, **options: Any) -> "subprocess.Popen[str]":
        """As the owner of the work folder: the server refuses to be root."""
        owner = self.folder.parent.stat()
        if os.geteuid() == 0:
            options |= {"user": owner.st_uid, "group": owner.st_gid, "extra_groups": []}

        # PGSERVICE, PGHOSTADDR and the like could lead to the user's own cluster.
        env = {k: v for k, v in os.environ.items() if not k.startswith("PG")}
        return subprocess.Popen(
            [self.bindir / command[0], *command[1:]],
            cwd=self.folder.parent,
            env=env | {"LC_ALL": "C"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            **options,
        )

    def run(self, *command: Any) -> None:
        program = self.start_program(*command)
        output, _ = program.communicate()
        if program.returncode != 0:
            log = self.folder / "log"
            output += log.read_text(errors="replace")[-2000:] if log.exists() else ""
            raise RaceError(f"{command[0]} failed:\n{output}")

    def create(self) -> None:
        self.run("initdb", "-D", self.folder, "-U", "postgres", "-A", "trust", "-N")
        with open(self.folder / "postgresql.conf", "a", encoding="utf-8") as file:
            file.write(f"{SETTINGS}unix_socket_directories = '{self.folder}'\n")

    def start(self, **settings: str) -> None:
        options = " ".join(f"-c {name}={value}" for name, value in settings.items())
        log = self.folder / "log"
        self.run("pg_ctl", "start", "-D", self.folder, "-l", log, "-o", options)

    def stop(self) -> None:
        """Cleanly, or unlogged tables would be emptied."""
        self.run("pg_ctl", "stop", "-D", self.folder, "-t", "600")

    def remove(self) -> None:
        self.run("pg_ctl", "stop", "-D", self.folder, "-m", "immediate")
        shutil.rmtree(self.folder)

    def forget_cached_files(self) -> None:
        """The kernel drops only pages that are on disk already."""
        for path in self.folder.glob("base/*/*"):
            with open(path, "rb") as file:
                os.fsync(file.fileno())
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


class Session:
    """One psql, whose answers come with the server's messages among them."""

    def __init__(self, cluster: Cluster, database: str) -> None:
        options = "-X -q -A -t -v ON_ERROR_STOP=1 -U postgres".split()
        self.psql = cluster.start_program(
            "psql", *options, "-h", cluster.folder, database, stdin=subprocess.PIPE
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
