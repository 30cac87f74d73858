"""Opening and closing, threads, signals, forks and exits."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pyarrow as pa
import pytest
from colonnade import (
    CancelledError,
    InterfaceError,
    NotSupportedError,
    OperationalError,
    ProgrammingError,
    connect,
)
from python_support import ENDLESS_SUM, make_numbers

# Starts a script that is given a location.
PRELUDE = f"""
    import os, signal, sys, threading
    sys.path.append({str(Path(__file__).parent)!r})
    from python_support import *
    import colonnade
    db = colonnade.connect(sys.argv[1])
    make_numbers(db)
"""


def test_default_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("COLONNADE_DB", raising=False)
    connect().close()
    monkeypatch.setenv("COLONNADE_DB", "chosen")
    connect().close()
    with pytest.raises(NotSupportedError):
        connect(":memory:")
    with pytest.raises(ProgrammingError):
        connect("")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["chosen", "colonnade-data"]


def test_the_last_connection_frees_the_folder(colonnade):
    first, second = connect(f"{colonnade.db}/"), connect(colonnade.db / ".." / "db")
    make_numbers(first, 300_000)
    table = second.create_table("t", ["f"])
    table.put("r", {"f:q": "v"})
    scan, result = table.scan(), second.execute("SELECT * FROM numbers")
    reader = second.execute("SELECT * FROM numbers").to_arrow_reader()
    first.close()
    assert "in use" in colonnade.fails("sql", "-e", "SELECT 1")
    second.close()
    assert colonnade.sql("SELECT count(*) FROM numbers") == [["300000"]]
    for use in scan.__next__, result.fetchall, reader.read_all, table.families, second.cursor:
        with pytest.raises(InterfaceError, match="closed"):
            use()


def test_what_is_in_use_keeps_the_folder_open(colonnade):
    table = connect(colonnade.db).create_table("t", ["f"])
    table.put("r", {"f:q": "v"})
    del table
    assert colonnade.sql("SELECT count(*) FROM cells('t')") == [["1"]]


def test_a_served_folder_is_reached_through_its_server(server):
    with connect(server.db) as db:
        assert db.execute("SELECT 1").fetchall() == [(1,)]
        server.stop()
        with pytest.raises(OperationalError):
            db.execute("SELECT 1")


@pytest.mark.parametrize("stop", ["interrupt", "close"])
def test_another_thread_stops_a_query(db, stop):
    make_numbers(db)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(db.execute, ENDLESS_SUM)
        while wait([running], 0.1).not_done:
            assert db.duplicate().execute("SELECT 1").fetchall() == [(1,)]
            getattr(db, stop)()
    assert isinstance(running.exception(), CancelledError | InterfaceError)


def test_threads_share_a_result_and_a_table(db):
    make_numbers(db, 200_000)
    result, table = db.execute("SELECT n FROM numbers"), db.create_table("t", ["f"])
    batch = table.batch()

    def work(worker):
        rows = []
        while some := result.fetchmany(5000):
            rows += some
            batch.put(str(some[0]), {"f:q": str(len(some))})
            batch.send()
            assert db.execute("SELECT ?", [worker]).fetchall() == [(worker,)]
        return rows

    with ThreadPoolExecutor(4) as pool:
        rows = [n for rows in pool.map(work, range(4)) for (n,) in rows]
    assert sorted(rows) == list(range(200_000))
    assert sum(int(cells[b"f:q"]) for _, cells in table.scan()) == 200_000


def test_closing_under_other_threads(location):
    with connect(location) as db:
        make_numbers(db, 200_000)
        db.create_table("t", ["f"])
    uses = [
        lambda db: db.execute("SELECT * FROM numbers").fetchmany(9000),
        lambda db: db.execute("SELECT * FROM numbers").to_arrow(),
        lambda db: db.ingest("more", pa.table({"n": [1]}), "create_append"),
        lambda db: db.table("t").put("r", {"f:q": "v"}, sync=False),
        lambda db: list(db.table("t").scan()),
    ]

    def until_closed(use, db, started):
        use(db)
        started.wait()
        with contextlib.suppress(InterfaceError, CancelledError):
            while True:
                use(db)

    for _ in range(3):
        db, started = connect(location), threading.Barrier(len(uses) + 1, timeout=60)
        with ThreadPoolExecutor(len(uses)) as pool, db:
            running = [pool.submit(until_closed, use, db, started) for use in uses]
            started.wait()
        assert [future.exception() for future in running] == [None] * len(uses)


def test_ctrl_c(python, location):
    script = """
    import time, polars, pyarrow

    def endless_parts():
        while True:
            yield pyarrow.table({"n": [1]})

    def through(library):
        # Only an error of its own can leave the library, and the interruption follows that.
        try:
            library(db.execute(ENDLESS_ROWS))
        except Exception:
            time.sleep(0)

    for work in [
        lambda: db.execute(ENDLESS_SUM),
        lambda: db.execute("CREATE TABLE t AS " + ENDLESS_SUM),
        lambda: db.ingest("t", endless_parts()),
        lambda: db.execute(ENDLESS_ROWS).fetchall(),
        lambda: db.execute(ENDLESS_ROWS).to_arrow(),
        lambda: db.execute(ENDLESS_ROWS).to_polars(),
        lambda: db.execute(ENDLESS_ROWS).to_arrow_reader().read_all(),
        lambda: through(pyarrow.table),
        lambda: through(polars.DataFrame),
    ]:
        try:
            threading.Timer(0.15, os.kill, [os.getpid(), signal.SIGINT]).start()
            work()
        except KeyboardInterrupt:
            print(db.execute("SHOW TABLES").fetchall())
    """
    assert python(PRELUDE + script, location) == ["[('numbers',)]"] * 9


def test_a_handler_that_does_not_raise_stops_nothing(python):
    script = """
    calls = []

    def handle(*_):
        calls.append(db.duplicate().execute("SELECT 1").fetchall())
        if len(calls) == 3:
            db.close()
        else:
            signal.setitimer(signal.ITIMER_REAL, 0.1)

    signal.signal(signal.SIGALRM, handle)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    try:
        db.execute(ENDLESS_SUM)
    except colonnade.CancelledError:
        print(len(calls))
    """
    assert python(PRELUDE + script, "db") == ["3"]


def test_exit_with_everything_open(python, location):
    script = """
    import time
    table = db.create_table("t", ["f"])
    table.put("r", {"f:q": "kept"}, sync=False)
    scan, result = table.scan(), db.execute(ENDLESS_ROWS)

    def read():
        while True:
            table.row("r")

    for work in read, lambda: db.duplicate().execute(ENDLESS_SUM):
        threading.Thread(target=work, daemon=True).start()
    time.sleep(0.1)
    """
    python(PRELUDE + script, location)
    with connect(location) as db:
        assert db.table("t").row("r") == {b"f:q": b"kept"}


def test_fork(python, location):
    script = """
    import warnings
    warnings.simplefilter("ignore", DeprecationWarning)
    result = db.execute(ENDLESS_ROWS)
    if os.fork() == 0:
        for use in result.fetchone, lambda: colonnade.connect(sys.argv[1]).execute("SELECT 1"):
            try:
                print(list(use()))
            except colonnade.Error as error:
                print(type(error).__name__, "fork" in str(error))
        db.close()
        sys.exit(7)
    print(os.waitstatus_to_exitcode(os.wait()[1]), len(result.fetchmany(5000)))
    """
    again = "[(1,)]" if "://" in location else "NotSupportedError True"
    assert python(PRELUDE + script, location) == ["InterfaceError True", again, "7 5000"]


def test_no_other_library_is_needed(python):
    script = """
    sys.modules["polars"] = None
    print(sorted({"numpy", "pandas", "pyarrow"} & set(sys.modules)))
    try:
        db.execute("SELECT 1").to_polars()
    except ImportError as error:
        print(error)
    """
    advice = "This needs polars. Install it with: pip install polars"
    assert python(PRELUDE + script, "db") == ["[]", advice]


@pytest.mark.parametrize("imports", ["pyarrow.compute, duckdb", "colonnade._native"])
def test_other_libraries_keep_their_own_copies(python, imports):
    """pyarrow and DuckDB have RE2 and Abseil inside them too, whichever is loaded first."""
    script = f"""
    import {imports}
    import colonnade, duckdb, pyarrow.compute
    query = "SELECT regexp_replace('foobar', 'o+b', 'x')"
    print(*colonnade.connect("db").execute(query).fetchone(), *duckdb.sql(query).fetchall()[0])
    print(*pyarrow.compute.replace_substring_regex(["foobar"], "o+b", "x"))
    """
    assert python(script) == ["fxar fxar", "fxar"]
