"""Runs a whole cluster on loopback: sharded MongoDB, SeaweedFS as S3, and Colonnade's nodes."""

import argparse
import contextlib
import json
import os
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Self

import pymongo
from pymongo.errors import PyMongoError

HOST = "127.0.0.1"
SHARDS = ("shard0", "shard1")
BUCKET = "colonnade"
PATIENCE_SECONDS = 120
NODE_PORTS = {
    "hbase": 9090,
    "thrift2": 9091,
    "hive": 10000,
    "rest": 8080,
    "http": 4412,
    "flight": 32010,
}


def free_ports() -> Iterator[int]:
    """Below the range of the system's own choices, so that no client's socket takes one."""
    for port in range(20000 + os.getpid() % 100 * 100, 32000):
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind((HOST, port))
            probe.close()
            yield port


class Process:
    """A server that can be killed and started again."""

    def __init__(self, log: Path, *command: object) -> None:
        self.log = log
        self.command = [str(word) for word in command]
        self.start()

    def start(self) -> None:
        with self.log.open("a") as log:
            # In a session of its own, so that Ctrl-C leaves the order of stopping to us.
            self.child = subprocess.Popen(
                self.command, stdout=log, stderr=log, start_new_session=True
            )

    def stop(self, how: int = signal.SIGKILL) -> None:
        self.child.send_signal(how)
        self.child.wait(PATIENCE_SECONDS)

    def wait_until(self, is_ready: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.child.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(PyMongoError, OSError):
                if is_ready():
                    return
            time.sleep(0.1)
        raise RuntimeError(f"{self.command[0]} did not start:\n{self.log.read_text()[-3000:]}")


def ask(port: int, command: str, value: object = 1, **fields: object) -> Any:
    with pymongo.MongoClient(
        HOST, port, directConnection=True, serverSelectionTimeoutMS=1000
    ) as client:
        return client.admin.command(command, value, **fields)


class Engines:
    """MongoDB and S3, with their files in an empty `folder`. A shard has `members` servers."""

    def __init__(self, folder: Path, members: int = 1, cache_gigabytes: float = 0.5) -> None:
        self.folder = folder
        self.members = members
        self.cache_gigabytes = cache_gigabytes
        self.replica_sets: dict[str, dict[int, Process]] = {}
        self.routers: list[int] = []
        self._ports = free_ports()
        self._running = contextlib.ExitStack()
        self._s3_port = next(self._ports)

    def __enter__(self) -> Self:
        with self._running:
            s3 = self._start_s3()
            self._start_mongodb()
            self._make_bucket(s3)
            self._running = self._running.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def url(self, database: str, router: int = 0) -> str:
        """Colonnade's `--db`."""
        storage = f"s3://{BUCKET}/{database}"
        return f"mongodb://{HOST}:{self.routers[router]}/{database}?storage={storage}"

    @property
    def environment(self) -> dict[str, str]:
        """What a node needs to reach S3."""
        return {
            "AWS_ENDPOINT_URL": f"http://{HOST}:{self._s3_port}",
            "AWS_ACCESS_KEY_ID": "local",
            "AWS_SECRET_ACCESS_KEY": "local-secret",
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def primary(self, shard: str) -> Process:
        servers = self.replica_sets[shard]
        live = (port for port, server in servers.items() if server.child.poll() is None)
        return next(servers[port] for port in live if ask(port, "hello")["isWritablePrimary"])

    def add_router(self) -> int:
        port = next(self._ports)
        router = self._run(
            f"mongos-{port}",
            *("mongos", f"--configdb={self._members_of('config')}", *self._listening_on(port)),
        )
        router.wait_until(lambda: ask(port, "ping"))
        self.routers.append(port)
        return len(self.routers) - 1

    def _run(self, name: str, *command: object) -> Process:
        process = Process(self.folder / f"{name}.log", *command)
        self._running.callback(process.stop)
        return process

    def _listening_on(self, port: int) -> list[str]:
        return [
            *(f"--bind_ip={HOST}", f"--port={port}", "--nounixsocket", "--quiet"),
            "--setParameter=diagnosticDataCollectionEnabled=false",
        ]

    def _members_of(self, name: str) -> str:
        return f"{name}/" + ",".join(f"{HOST}:{port}" for port in self.replica_sets[name])

    def _start_member(self, name: str, role: str) -> None:
        port = next(self._ports)
        data = self.folder / f"{name}-{port}"
        data.mkdir()
        self.replica_sets.setdefault(name, {})[port] = self._run(
            data.name,
            *("mongod", role, f"--replSet={name}", f"--dbpath={data}", *self._listening_on(port)),
            *(f"--wiredTigerCacheSizeGB={self.cache_gigabytes}", "--oplogSize=1024"),
            "--setParameter=minSnapshotHistoryWindowInSeconds=1800",
        )

    def _initiate(self, name: str) -> None:
        servers = self.replica_sets[name]
        for port, server in servers.items():
            server.wait_until(lambda port=port: ask(port, "ping"))  # type: ignore[misc]
        members = [{"_id": i, "host": f"{HOST}:{port}"} for i, port in enumerate(servers)]
        settings = {"electionTimeoutMillis": 3000, "heartbeatIntervalMillis": 500}
        description = {"_id": name, "members": members, "settings": settings}
        ask(next(iter(servers)), "replSetInitiate", description)

    def _start_mongodb(self) -> None:
        self._start_member("config", "--configsvr")
        for shard in SHARDS * self.members:
            self._start_member(shard, "--shardsvr")
        for name in self.replica_sets:
            self._initiate(name)
        self.add_router()
        for shard in SHARDS:
            ask(self.routers[0], "addShard", self._members_of(shard))

    def _start_s3(self) -> Process:
        data = self.folder / "s3"
        data.mkdir()
        keys = {
            "accessKey": self.environment["AWS_ACCESS_KEY_ID"],
            "secretKey": self.environment["AWS_SECRET_ACCESS_KEY"],
        }
        identity = {"name": "local", "credentials": [keys], "actions": ["Admin"]}
        (data / "users.json").write_text(json.dumps({"identities": [identity]}))
        ports = {
            f"{server}.port{kind}": next(self._ports)
            for server in ("master", "volume", "filer", "s3")
            for kind in ("", ".grpc")
        } | {"s3.port": self._s3_port, "s3.port.iceberg": 0}
        self._master = f"{HOST}:{ports['master.port']}.{ports['master.port.grpc']}"
        return self._run(
            "s3",
            *("weed", f"-logdir={data}", "server", "-s3", f"-ip={HOST}", f"-dir={data}"),
            *(f"-s3.config={data / 'users.json'}", "-master.volumeSizeLimitMB=1024"),
            *("-volume.max=64", "-master.electionTimeout=1s"),
            *(f"-{name}={port}" for name, port in ports.items()),
        )

    def _make_bucket(self, s3: Process) -> None:
        def is_listening() -> bool:
            socket.create_connection((HOST, self._s3_port)).close()
            return True

        s3.wait_until(is_listening)
        subprocess.run(
            ["weed", "shell", f"-master={self._master}"],
            input=f"s3.bucket.create -name {BUCKET}\n",
            text=True,
            capture_output=True,
            timeout=PATIENCE_SECONDS,
            check=True,
        )


def start_node(folder: Path, url: str, number: int) -> Process:
    """The first has the usual ports, and each further one has ports 100 higher."""
    ports = [f"--{name}-port={port + 100 * number}" for name, port in NODE_PORTS.items()]
    node = Process(folder / f"node{number}.log", "colonnade", "serve", f"--db={url}", *ports)
    node.wait_until(lambda: "\nready\n" in node.log.read_text())
    return node


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev cluster", description=__doc__)
    parser.add_argument("--nodes", type=int, default=3, help="Colonnade's nodes (default: 3)")
    parser.add_argument("--members", type=int, default=1, help="servers in a shard (default: 1)")
    parser.add_argument("command", nargs="*", help="run this, with $COLONNADE_DB set, and stop")
    args = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="colonnade-")))
        engines = stack.enter_context(Engines(folder, args.members))
        url = engines.url("colonnade")
        settings = engines.environment | {"COLONNADE_DB": url}
        os.environ |= settings | {"COLONNADE_NODE_CACHE": str(folder / "nodes")}
        for number in range(args.nodes):
            stack.callback(start_node(folder, url, number).stop, signal.SIGTERM)
            print(f"node {number}: http://{HOST}:{NODE_PORTS['http'] + 100 * number}/")
        if args.command:
            os.environ["COLONNADE_TEST_CLUSTER"] = engines.url("{0}")
            raise SystemExit(subprocess.call(args.command))
        print(*(f"export {name}='{value}'" for name, value in settings.items()), sep="\n")
        print(f"ready. The logs are in {folder}. Ctrl-C stops it all, and removes it.", flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
