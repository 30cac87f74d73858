"""Starts Colonnade or a standalone HBase on loopback, and watches its processes."""

import hashlib
import math
import os
import re
import socket
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

from bench.harness.measure import made_once, progress
from bench.server.clients import Thrift

POM = Path(__file__).with_name("pom.xml")
SYNC_HOOK = Path(__file__).with_name("SyncEveryPut.java")
START_SECONDS = 300
# Above the most connections that the benchmark opens: each holds a thread.
THRIFT_WORKERS = 1400
JAVA_PACKAGES = (
    "java.io java.lang java.lang.reflect java.nio java.util jdk.internal.misc sun.nio.ch"
)


class Server:
    """The processes of one server, which keeps its files in `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.ports = {"thrift": free_port(), "thrift2": free_port(), "rest": free_port()}
        self.start_seconds = 0.0
        self._processes: list[subprocess.Popen[bytes]] = []

    def launch(self, name: str, command: list[str]) -> None:
        with (self.folder / f"{name}.log").open("w") as log:
            self._processes.append(subprocess.Popen(command, stdout=log, stderr=log))

    def wait_until(self, succeeds: Callable[[], object], pause_seconds: float) -> None:
        deadline = time.monotonic() + START_SECONDS
        while True:
            try:
                succeeds()
                return
            except Exception as error:
                ended = any(process.poll() is not None for process in self._processes)
                if ended or time.monotonic() > deadline:
                    logs = (log.read_text()[-2000:] for log in self.folder.glob("*.log"))
                    raise RuntimeError("\n".join(["The server did not start.", *logs])) from error
            time.sleep(pause_seconds)

    def list_tables(self) -> None:
        with Thrift(1, self.ports["thrift"]) as client:
            client.call("getTableNames")

    def cpu_seconds(self) -> float:
        fields = [self._read(process, "stat").rpartition(")")[2] for process in self._processes]
        ticks = sum(int(count) for text in fields for count in text.split()[11:13])
        return ticks / os.sysconf("SC_CLK_TCK")

    def resident_bytes(self) -> int:
        statuses = "".join(self._read(process, "status") for process in self._processes)
        return sum(int(kib) * 1024 for kib in re.findall(r"VmRSS:\s*(\d+)", statuses))

    def disk_flushes(self) -> float:
        """How often the folder's disk has been told to empty its cache, by any process."""
        device = self.folder.stat().st_dev
        counts = Path(f"/sys/dev/block/{os.major(device)}:{os.minor(device)}/stat")
        return int(counts.read_text().split()[15]) if counts.exists() else math.nan

    def kill(self) -> None:
        for process in self._processes:
            process.kill()
            process.wait()

    @staticmethod
    def _read(process: subprocess.Popen[bytes], name: str) -> str:
        return Path(f"/proc/{process.pid}/{name}").read_text()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def temporary_server() -> Iterator[Server]:
    with TemporaryDirectory(prefix="server-", dir=os.environ["COLONNADE_CACHE"]) as folder:
        server = Server(Path(folder))
        try:
            yield server
        finally:
            server.kill()


@contextmanager
def colonnade(
    synced: bool, threads: int, database: Path | None = None, allowed: Iterable[Path] = ()
) -> Iterator[Server]:
    """Serves `database`, or a new one. Statements may name files in the `allowed` folders."""
    with temporary_server() as server:
        server.ports |= {name: free_port() for name in ("hive", "http", "flight")}
        options = {
            "db": database or server.folder / "db",
            "threads": threads,
            "hbase-durability": "synced" if synced else "relaxed",
            "hbase-port": server.ports["thrift"],
            **{f"{name}-port": port for name, port in server.ports.items() if name != "thrift"},
        }
        arguments = [f"--{name}={value}" for name, value in options.items()]
        arguments += [f"--allow-folder={folder}" for folder in allowed]
        start = time.perf_counter()
        server.launch("serve", ["colonnade", "serve", *arguments])
        server.wait_until(server.list_tables, 0.002)
        server.start_seconds = time.perf_counter() - start
        yield server


def hbase_jars() -> Path:
    digest = hashlib.sha256(POM.read_bytes() + SYNC_HOOK.read_bytes()).hexdigest()[:12]
    folder = Path(os.environ["COLONNADE_CACHE"], f"hbase-{digest}")
    with made_once(folder) as missing:
        if missing:
            progress(f"Fetching HBase into {folder}. This needs Maven, and Java 11 or 17")
            goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
            options = ["-DincludeScope=runtime", f"-DoutputDirectory={folder}"]
            command = ["mvn", "--batch-mode", "--quiet", "--file", str(POM), goal, *options]
            subprocess.run(command, check=True, stdout=2)
            command = ["javac", "-cp", f"{folder}/*", "-d", str(folder), str(SYNC_HOOK)]
            subprocess.run(command, check=True)
    return folder


def hbase_settings(server: Server, synced: bool, zookeeper_port: int) -> dict[str, object]:
    return {
        "hbase.tmp.dir": server.folder / "tmp",
        "hbase.rootdir": (server.folder / "root").as_uri(),
        "hbase.unsafe.stream.capability.enforce": "false",
        "hbase.zookeeper.quorum": "127.0.0.1",
        "hbase.zookeeper.property.clientPort": zookeeper_port,
        "hbase.zookeeper.property.clientPortAddress": "127.0.0.1",
        "hbase.master.hostname": "localhost",
        "hbase.unsafe.regionserver.hostname": "localhost",
        "hbase.rest.host": "127.0.0.1",
        **{f"hbase.{role}.ipc.address": "127.0.0.1" for role in ("master", "regionserver")},
        **{f"hbase.{role}.port": 0 for role in ("master", "regionserver")},
        **{f"hbase.{role}.info.port": -1 for role in ("master", "regionserver", "thrift", "rest")},
        # Hadoop's usual local file system buffers for its checksums, and ignores both flushes and
        # syncs. The raw one passes them on.
        "fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem",
        "hbase.wal.provider": "filesystem",
        "hbase.coprocessor.user.region.classes": SYNC_HOOK.stem if synced else "",
        # Writers can share a sync only if each has a handler.
        "hbase.regionserver.handler.count": 256 if synced else 30,
        "hbase.thrift.minWorkerThreads": THRIFT_WORKERS,
        "hbase.thrift.maxWorkerThreads": THRIFT_WORKERS,
        "hbase.thrift.server.socket.read.timeout": 3_600_000,
        # Or a refusal is retried for minutes.
        "hbase.client.retries.number": 6,
    }


@contextmanager
def hbase(synced: bool, server_type: str, every_gateway: bool = False) -> Iterator[Server]:
    """One process is the master, the region server and ZooKeeper. Each gateway is another."""
    jars = hbase_jars()
    with temporary_server() as server:
        zookeeper_port = free_port()
        properties = "".join(
            f"<property><name>{name}</name><value>{escape(str(value))}</value></property>"
            for name, value in hbase_settings(server, synced, zookeeper_port).items()
        )
        (server.folder / "hbase-site.xml").write_text(
            f"<configuration>{properties}</configuration>"
        )
        (server.folder / "log4j.properties").write_text(
            "log4j.rootLogger=WARN,console\n"
            "log4j.logger.org.apache.hadoop.hbase.master.HMaster=INFO\n"
            "log4j.appender.console=org.apache.log4j.ConsoleAppender\n"
            "log4j.appender.console.layout=org.apache.log4j.SimpleLayout\n"
        )

        def launch(name: str, heap: str, main: str, *arguments: object) -> None:
            java = ["java", f"-Xmx{heap}", "-XX:+UseParallelGC", "-Djava.net.preferIPv4Stack=true"]
            java += [f"--add-opens=java.base/{each}=ALL-UNNAMED" for each in JAVA_PACKAGES.split()]
            java += ["-Dorg.apache.hbase.thirdparty.io.netty.tryReflectionSetAccessible=true"]
            java += ["-cp", f"{server.folder}:{jars}:{jars}/*", f"org.apache.hadoop.hbase.{main}"]
            server.launch(name, [*java, *map(str, arguments)])

        def launch_thrift(name: str, *options: str) -> None:
            address = ["-b", "127.0.0.1", "-p", server.ports[name]]
            launch(name, "1g", f"{name}.ThriftServer", *options, *address, "start")

        def reach_every_port() -> None:
            for port in server.ports.values():
                socket.create_connection(("127.0.0.1", port)).close()

        start = time.perf_counter()
        launch("master", "4g", "master.HMaster", "start")
        launch_thrift("thrift", f"-{server_type}", "-f")
        log = server.folder / "master.log"
        server.wait_until(lambda: log.read_text().index("completed initialization"), 0.05)
        server.wait_until(server.list_tables, 0.05)
        server.start_seconds = time.perf_counter() - start
        if every_gateway:
            launch_thrift("thrift2", "-threadpool")
            launch("rest", "1g", "rest.RESTServer", "-p", server.ports["rest"], "start")
            server.wait_until(reach_every_port, 0.2)
        yield server
