"""A throwaway cluster for scripts/vacuum, and sessions on it."""

import os
import subprocess
from pathlib import Path

from contenders import Server

CLUSTER_CTL = Path(__file__).parents[1] / "lib/cluster_ctl"
END_OF_ANSWER = "end of answer"

# The fields of /proc/PID/stat after the name: see proc(5).
PARENT = slice(1, 2)
OWN_TICKS = slice(11, 13)
ENDED_TICKS = slice(13, 15)


class RaceError(Exception):
    """Its message is for the user."""


def read_status(pid: str) -> list[str]:
    """Empty if the process has ended."""
    try:
        status = Path(f"/proc/{pid}/stat").read_text("utf-8", errors="replace")
    except OSError:
        return []
    return status.rpartition(")")[2].split()


class Cluster:
    def __init__(self, server: Server, folder: Path) -> None:
        self.server = server
        self.bindir = server.bindir
        self.folder = folder
        self.version = 0  # the major one, once it has started

    def control(self, action: str, *arguments: str) -> None:
        command = [str(CLUSTER_CTL), action, f"{self.folder}/data", *arguments]
        path = f"{self.bindir}:{os.environ['PATH']}"
        if subprocess.call(command, env=os.environ | {"PATH": path}) != 0:
            raise RaceError(f"could not {action} a cluster")

    def start(self, **settings: str) -> None:
        options = [f"-c {name}={value}" for name, value in settings.items()]
        self.control("start", f"{self.folder}/log", *options)
        with Session(self, "postgres") as session:
            release, number, assertions = session.run(
                "SHOW server_version; SHOW server_version_num; SHOW debug_assertions"
            )
        self.server.release = release
        self.server.has_assertions = assertions == "on"
        self.version = int(number) // 10000
        if self.version < 14:
            raise RaceError(f"{self.bindir} has {release}, and 14 or later is needed")

    def copy_from(self, other: "Cluster") -> None:
        """Both must be stopped.  Only cp keeps the owner of the files."""
        subprocess.run(["cp", "-a", other.folder, self.folder], check=True)
        with open(self.folder / "data/postgresql.conf", "a", encoding="utf-8") as file:
            print(f"unix_socket_directories = '{self.folder}'", file=file)

    def psql(self, database: str) -> list[str]:
        options = "-X -q -A -t -v ON_ERROR_STOP=1 -U postgres -p 5432".split()
        return [f"{self.bindir}/psql", *options, "-h", str(self.folder), "-d", database]

    def run_file(self, database: str, path: Path) -> None:
        """With a fixed seed, so that random() gives every server the same rows."""
        command = [*self.psql(database), "-c", "SELECT setseed(0)", "-f", str(path)]
        if subprocess.call(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL
        ):
            raise RaceError(f'"{path}" failed on the {self.server.name} server')

    def cpu_ms(self, except_pid: str) -> float:
        """Of all its processes so far.  The postmaster counts for those that have ended."""
        postmaster = (self.folder / "data/postmaster.pid").read_text("utf-8").split()[0]
        while True:
            ended = read_status(postmaster)[ENDED_TICKS]
            ticks = sum(map(int, ended))
            for pid in filter(str.isdigit, os.listdir("/proc")):
                status = read_status(pid)
                if pid != except_pid and postmaster in (pid, *status[PARENT]):
                    ticks += sum(map(int, status[OWN_TICKS]))

            # A process that has ended meanwhile was counted twice, or not at all.
            if read_status(postmaster)[ENDED_TICKS] == ended:
                return ticks * 1000 / os.sysconf("SC_CLK_TCK")

    def forget_cached_files(self) -> None:
        """The kernel drops only pages that are on disk already."""
        for path in self.folder.glob("data/base/*/*"):
            with open(path, "rb") as file:
                os.fsync(file.fileno())
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


class Session:
    """One psql, whose answers come with the server's messages among them."""

    def __init__(self, cluster: Cluster, database: str) -> None:
        self.server = cluster.server
        self.psql = subprocess.Popen(
            cluster.psql(database),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type is not None:
            self.psql.kill()
        self.psql.communicate()

    def send(self, sql: str) -> None:
        print(f"{sql}\n;\n\\echo {END_OF_ANSWER}", file=self.psql.stdin, flush=True)

    def receive(self) -> list[str]:
        assert self.psql.stdout is not None
        lines: list[str] = []
        for line in self.psql.stdout:
            if line == END_OF_ANSWER + "\n":
                return lines
            lines.append(line.rstrip("\n"))
        failure = f"a statement failed on the {self.server.name} server:"
        raise RaceError("\n".join([failure, *lines[-20:]]))

    def run(self, sql: str) -> list[str]:
        self.send(sql)
        return self.receive()
