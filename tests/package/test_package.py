"""Uses what ./dev package makes from outside the checkout, with nothing of the toolchain."""

import os
import subprocess
import sys
import sysconfig
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MAIN_JOB = Path(__file__).with_name("main_job.py")
SYSTEM_PYTHON = Path("/usr/bin", f"python{sysconfig.get_python_version()}")


def run(*command, cwd):
    environment = {"PATH": "/usr/bin:/bin", "HOME": str(cwd), "LANG": "C.UTF-8"}
    done = subprocess.run(command, cwd=cwd, env=environment, stdout=subprocess.PIPE, check=True)
    return done.stdout.decode()


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([ROOT / "dev", "package", folder], check=True)
    return folder


@pytest.fixture(scope="module")
def venv(dist):
    folder = dist / "venv"
    python = SYSTEM_PYTHON if SYSTEM_PYTHON.exists() else sys.executable
    run(python, "-m", "venv", "--without-pip", folder, cwd=dist)
    pip = Path(os.environ["COLONNADE_TOOLCHAIN"], "bin/pip")
    (wheel,) = dist.glob("*.whl")
    run(pip, "--python", folder / "bin/python", "install", "--no-deps", wheel, cwd=dist)
    # Lends it pyarrow, pandas and the rest.
    (packages,) = folder.glob("lib/python*/site-packages")
    (packages / "neighbours.pth").write_text(sysconfig.get_path("purelib"))
    return folder


@pytest.mark.parametrize("neighbours", ["before", "after", "global"])
def test_the_wheel_runs_the_main_job_beside_other_packages(venv, tmp_path, neighbours):
    assert (
        run(venv / "bin/python", MAIN_JOB, neighbours, cwd=tmp_path) == "[('AA', 30), ('UA', 99)]\n"
    )


def assert_serves_flight(program, folder):
    import adbc_driver_flightsql.dbapi as flight

    ports = [f"--{name}-port=0" for name in "hbase thrift2 hive rest http flight".split()]
    with subprocess.Popen(
        [program, "serve", *ports], cwd=folder, env={}, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            addresses = dict(line.split() for line in iter(server.stdout.readline, "ready\n"))
            port = addresses["flight"].rpartition(":")[2]
            with flight.connect(f"grpc://127.0.0.1:{port}", autocommit=True) as client:
                assert client.execute("SELECT 6 * 7").fetchall() == [(42,)]
            assert (
                os.environ["COLONNADE_TOOLCHAIN"]
                not in Path(f"/proc/{server.pid}/maps").read_text()
            )
        finally:
            server.terminate()
    assert server.returncode == 0


def test_the_wheel_has_the_commands(venv, tmp_path):
    assert_serves_flight(venv / "bin/colonnade", tmp_path)
    for command in ("hustle", "hustle-insert"):
        assert "usage:" in run(venv / "bin" / command, "--help", cwd=tmp_path)


def test_the_archive_runs_wherever_it_is_unpacked(dist, tmp_path):
    (archive,) = dist.glob("*.tar.gz")
    with tarfile.open(archive) as contents:
        contents.extractall(tmp_path, filter="data")
    (folder,) = tmp_path.iterdir()
    assert (folder / "include/colonnade/database.h").exists()
    assert list(folder.glob("licenses/libduckdb-*/LICENSE"))
    assert "react" in (folder / "licenses/console/licences.txt").read_text()
    assert_serves_flight(folder / "bin/colonnade", tmp_path)
