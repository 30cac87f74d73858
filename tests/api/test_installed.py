"""Installs Colonnade, moves the copy, and uses it as another project would."""

import ctypes
import datetime
import os
import shutil
import subprocess
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest

ROOT = Path(__file__).parents[2]


def run(*command):
    as_a_user = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}
    return subprocess.check_output(command, text=True, env=as_a_user)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", Path(shutil.which("colonnade")).parents[1], "--prefix", folder / "a")
    yield (folder / "a").rename(folder / "moved")
    shutil.rmtree(folder)


def build(source, folder, prefix, compiler):
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CXX_COMPILER={compiler}"]
    options.append("-DCMAKE_CXX_FLAGS=-Wall -Wextra -Wpedantic -Werror")
    run("cmake", "-G", "Ninja", "-S", source, "-B", folder, *options)
    run("cmake", "--build", folder)


@pytest.mark.parametrize("compiler", [os.environ["CXX"], "/usr/bin/g++"], ids=["ours", "system"])
def test_the_example_builds_and_runs(prefix, tmp_path, compiler):
    if not shutil.which(compiler) or int(run(compiler, "-dumpversion").split(".")[0]) < 12:
        pytest.skip(f"{compiler} is missing or too old")
    build(ROOT / "examples/cpp", tmp_path, prefix, compiler)
    for _ in range(2):
        assert run(tmp_path / "flights", tmp_path / "db").splitlines() == [
            "JFK-002 is 31 minutes late",
            "LAX-001 is flown by AA",
            "AA averages 28.5",
            "UA averages 19",
        ]
    # An error of the library's is caught by its type.
    failed = subprocess.run([tmp_path / "flights", "/dev/null"], capture_output=True, check=False)
    assert (failed.returncode, failed.stderr[:20]) == (1, b"Cannot use /dev/null")


@pytest.mark.parametrize("file", ["bin/colonnade", "lib/libcolonnade.so"])
def test_the_copy_needs_nothing_from_the_toolchain(prefix, file):
    needed = run("ldd", prefix / file)
    assert f"{prefix}/" in needed
    assert "not found" not in needed
    assert os.environ["COLONNADE_TOOLCHAIN"] not in needed


@pytest.fixture(scope="module")
def bridge(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bridge")
    build(Path(__file__).parent / "arrow_bridge", folder, prefix, os.environ["CXX"])
    return ctypes.CDLL(folder / "libarrow_bridge.so")


@pytest.fixture(params=["folder", "served"])
def arrow(request, bridge, tmp_path):
    if request.param == "served":
        request.getfixturevalue("server")

    def read(sql, skipped=0, microseconds=False):
        stream = (ctypes.c_void_p * 5)()
        bridge.ExportQuery(bytes(tmp_path / "db"), sql.encode(), skipped, microseconds, stream)
        with pa.RecordBatchReader._import_from_c(ctypes.addressof(stream)) as reader:
            table = reader.read_all()
        table.validate(full=True)
        return table

    return read


WIDE = "-123456789012345678901234567890.12"
TYPES = [
    ("NULL", pa.null(), None),
    ("true", pa.bool_(), True),
    ("-127Y", pa.int8(), -127),
    ("-300S", pa.int16(), -300),
    ("-70000", pa.int32(), -70000),
    ("9223372036854775807L", pa.int64(), 2**63 - 1),
    ("1.5F", pa.float32(), 1.5),
    ("0.1D", pa.float64(), 0.1),
    ("-12.345", pa.decimal128(5, 3), Decimal("-12.345")),
    (WIDE, pa.decimal128(32, 2), Decimal(WIDE)),
    ("'Zoë'", pa.large_string(), "Zoë"),
    ("cast('a' AS char(3))", pa.large_string(), "a"),
    ("unhex('00ff')", pa.large_binary(), b"\0\xff"),
    ("DATE '0001-01-01'", pa.date32(), datetime.date(1, 1, 1)),
    (
        "TIMESTAMP '1969-12-31 23:59:59.25'",
        pa.timestamp("ns"),
        datetime.datetime(1969, 12, 31, 23, 59, 59, 250_000),
    ),
    ("array(1, NULL)", pa.list_(pa.int32()), [1, None]),
    ("map('a', array(1L))", pa.map_(pa.large_string(), pa.list_(pa.int64())), [("a", [1])]),
    ("named_struct('x', true)", pa.struct({"x": pa.bool_()}), {"x": True}),
    ("INTERVAL '-1-2' YEAR TO MONTH", pa.month_day_nano_interval(), pa.MonthDayNano([-14, 0, 0])),
    ("INTERVAL 1 DAY", pa.duration("ns"), datetime.timedelta(days=1)),
    (
        "TIMESTAMPLOCALTZ '2020-01-01 01:00:00 +01:00'",
        pa.timestamp("ns", "UTC"),
        datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC),
    ),
]


def test_pyarrow_reads_every_type_with_nulls(arrow):
    numbers = ", ".join(f"({n})" for n in range(5000))
    items = ", ".join(f"if(n % 3 = 0, NULL, {sql}) AS c{i}" for i, (sql, _, _) in enumerate(TYPES))
    table = arrow(f"SELECT {items} FROM (VALUES {numbers}) t (n)", skipped=5)
    for i, (sql, arrow_type, value) in enumerate(TYPES):
        assert table[f"c{i}"].type == arrow_type, sql
        assert table[f"c{i}"].to_pylist() == [value if n % 3 else None for n in range(5, 5000)], sql


def test_an_empty_result_keeps_its_schema(arrow):
    assert arrow("SELECT 1 AS n LIMIT 0") == pa.table({"n": pa.array([], pa.int32())})


def test_a_value_that_arrow_cannot_hold_fails_the_stream(arrow):
    far = "SELECT TIMESTAMP '9999-12-31 00:00:00' AS t"
    assert arrow(far, microseconds=True)["t"][0].as_py() == datetime.datetime(9999, 12, 31)
    with pytest.raises(OSError, match="column 't', 9999-12-31 00:00:00 does not fit"):
        arrow(far)
    with pytest.raises(OSError, match="microseconds"):
        arrow("SELECT TIMESTAMP '2020-01-01 00:00:00.000000001'", microseconds=True)
    # Two halves of one character.
    with pytest.raises(OSError, match="not UTF-8"):
        arrow("SELECT cast(unhex(x) AS string) FROM (VALUES ('c3'), ('a9')) t (x)")
