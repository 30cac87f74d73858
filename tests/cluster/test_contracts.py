"""The tests that hold for any store, run again on a cluster."""

import subprocess
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.usefixtures("new_cluster_url")
@pytest.mark.parametrize(
    ("program", "quick", "whole"),
    [
        ("store_test", "StoreTest.*", "StoreTest.*"),
        ("cells_test", "CellModel.AgreesOnUpserts:DeferredPuts.*", "CellModel.*:DeferredPuts.*"),
        ("concurrency_test", "*OverThreeNodes*", "*OverThreeNodes*"),
    ],
)
def test_the_model_tests_pass(program, quick, whole, long_run):
    output = run(program, f"--gtest_filter={whole if long_run else quick}")
    assert "[       OK ]" in output
    assert "SKIPPED" not in output


@pytest.mark.usefixtures("new_cluster_url")
def test_the_clients_tests_pass(long_run):
    files = ["hbase_gateway/test_happybase.py"]
    if long_run:
        files += [
            "hbase_gateway/test_thrift2.py",
            "hbase_gateway/test_rest.py",
            "server/test_hive_python.py",
            "server/test_hive_calls.py",
            "server/test_flight_sql.py",
        ]
    run(sys.executable, "-m", "pytest", "--numprocesses=2", *(TESTS / file for file in files))
