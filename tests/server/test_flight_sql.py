"""Arrow Flight SQL, through the stock ADBC driver and pyarrow's Flight client."""

import datetime as dt
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import adbc_driver_manager
import numpy as np
import pyarrow as pa
import pytest
from adbc_driver_flightsql import dbapi
from pyarrow import flight
from server_support import ENDLESS, eventually, numbers, queries, request

USERS = {"ann": ("secret", "admin"), "bob": ("hidden", "read:sales")}
SESSION_OPTION = "adbc.flight.sql.session.option."


def address(server, scheme="grpc"):
    return f"{scheme}://{server.host}:{server.ports['flight']}"


def connect(server, scheme="grpc", **options):
    return dbapi.connect(address(server, scheme), db_kwargs=options, autocommit=True)


def log_in(server, user):
    return connect(server, username=user, password=USERS[user][0])


def run(connection, *statements):
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
        return cursor.fetchall()


def refusal(status, message=""):
    return pytest.raises(adbc_driver_manager.Error, match=f"(?s){status}.*{message}")


@pytest.fixture
def db(server):
    with connect(server) as connection:
        yield connection


def field(number, value):
    """One of a protocol buffer, which holds a small integer or under 128 bytes."""
    if isinstance(value, int):
        return bytes([number << 3, value])
    value = value.encode() if isinstance(value, str) else value
    return bytes([number << 3 | 2, len(value)]) + value


def command(name, *fields):
    kind = f"type.googleapis.com/arrow.flight.protocol.sql.Command{name}"
    return flight.FlightDescriptor.for_command(field(1, kind) + field(2, b"".join(fields)))


def fetch(client, descriptor, options=None):
    (endpoint,) = client.get_flight_info(descriptor, options).endpoints
    return client.do_get(endpoint.ticket, options).read_all().to_pylist()


def create_with_key(table, key):
    create_or_fail = field(1, field(1, 1) + field(2, 1))
    option = field(1, "key") + field(2, key)
    options = b"\xc2\x3e" + bytes([len(option)]) + option  # Field 1000.
    return command("StatementIngest", create_or_fail, field(2, table), options)


def test_queries_and_writes(db, server):
    with db.cursor() as cursor:
        cursor.execute("CREATE TABLE t (n int, tags array<string>)")
        assert cursor.execute("INSERT INTO t VALUES (1, array('a')), (2, NULL)").rowcount == 2
        cursor.execute("SELECT * FROM t ORDER BY n")
        assert [column[0] for column in cursor.description] == ["n", "tags"]
        assert cursor.fetchall() == [(1, ["a"]), (2, None)]
        assert cursor.execute("SELECT n FROM t WHERE n > 5").fetch_arrow_table().num_rows == 0
        assert cursor.execute("SHOW TABLES").fetchall() == [("t",)]
        cursor.executescript("DELETE FROM t WHERE n = 1")
    assert server.colonnade.sql("SELECT n FROM t") == [["2"]]
    for statement, status, message in [
        ("SELEC 1", "INVALID_ARGUMENT", "line 1, column 1"),
        ("SELECT * FROM nope", "NOT_FOUND", "nope"),
        ("CREATE TABLE t (n int)", "ALREADY_EXISTS", "already exists"),
        ("COMMIT", "NOT_IMPLEMENTED", "COMMIT"),
    ]:
        with refusal(status, message):
            run(db, statement)
    metrics = request(server, "/metrics")[1]
    assert 'colonnade_request_seconds_count{protocol="flight",method="DoGet"}' in metrics


def test_large_results_stream_side_by_side(db):
    with db.cursor() as first, db.cursor() as second, db.cursor() as dropped:
        first.execute(numbers(300))
        dropped.execute(numbers(3000))
        # Over the 16 MiB that the driver takes in one message.
        second.execute(f"SELECT repeat('x', 20000) FROM ({numbers(1)}) t")
        dropped.close()
        assert second.fetch_arrow_table().num_rows == 1000
        assert np.array_equal(np.sort(first.fetch_arrow_table()["n"]), np.arange(300_000))


def test_parameters(db):
    values = (
        *(None, True, -(2**63), 0.1, "'; DROP", b"\xff", Decimal("-0.050")),
        *(dt.date(1, 1, 1), dt.datetime(9999, 1, 2, 3, 4, 5, 6), dt.timedelta(days=2)),
        dt.datetime(2024, 1, 1, tzinfo=dt.UTC),
    )
    db.adbc_connection.set_options(**{SESSION_OPTION + "timestamp_unit": "us"})
    with db.cursor() as cursor:
        assert cursor.execute("SELECT " + ",".join("?" * len(values)), values).fetchone() == values
        cursor.execute("CREATE TABLE t (n int NOT NULL, s string)")
        insert = "INSERT INTO t VALUES (?, ?)"
        assert len(cursor.adbc_prepare(insert)) == 2
        with refusal("INVALID_ARGUMENT", "NOT NULL"):
            cursor.executemany(insert, [(1, "a"), (None, "b")])
        cursor.executemany(insert, [(n, str(n)) for n in range(3000)])
        assert cursor.rowcount == 3000
        query = "SELECT s, percentile(n, ?) FROM t WHERE n >= ? GROUP BY s ORDER BY 2 LIMIT ?"
        for start in 7, 8:
            assert cursor.execute(query, (0.5, start, 1)).fetchall() == [(str(start), start)]
        with refusal("NOT_IMPLEMENTED", "one row of parameters"):
            cursor.execute("SELECT ?", pa.table({"0": [1, 2]}))
        with refusal("NOT_IMPLEMENTED", "Only INSERT INTO"):
            cursor.executemany("INSERT OVERWRITE TABLE t VALUES (?, 'x')", [(1,), (2,)])
        schema = cursor.adbc_execute_schema("SELECT n, n / 2 AS half FROM t LIMIT ?")
        assert schema == pa.schema({"n": pa.int32(), "half": pa.float64()})
        cursor.adbc_prepare("DROP TABLE t")
    assert run(db, "SELECT count(*) FROM t") == [(3000,)]


def test_bulk_ingest(db, server):
    table = pa.table({"n": np.arange(200_000), "s": pa.array(["a", None] * 100_000)})
    coded = table.set_column(1, "s", table["s"].dictionary_encode())

    def ingest(*arguments, **options):
        # A cursor remembers its last schema.
        with db.cursor() as cursor:
            return cursor.adbc_ingest(*arguments, **options)

    run(db, "CREATE DATABASE sales")
    assert ingest("t", coded, db_schema_name="sales") == len(table)
    with refusal("ALREADY_EXISTS"):
        ingest("t", table, db_schema_name="sales")
    with refusal("NOT_FOUND"):
        ingest("t", table, "append")
    with db.cursor() as source:
        ingest("t", source.execute("SELECT * FROM sales.t").fetch_record_batch(), "create_append")
    ingest("t", table.slice(0, 2), "append")
    assert run(db, "SELECT count(*), count(s) FROM t") == [(200_002, 100_001)]
    ingest("t", pa.table({"other": [1]}), "replace")
    ingest("mine", table.slice(1, 1), temporary=True)
    assert run(db, "SELECT * FROM t, mine") == [(1, 1, None)]
    assert server.colonnade.sql("SHOW TABLES") == [["t"]]


def test_an_ingest_commits_only_if_its_stream_ends(db, server):
    table = pa.table({"k": ["a"], "v": [1]})
    with flight.connect(address(server)) as client:
        writer, _ = client.do_put(create_with_key("whole", "k"), table.schema)
        writer.write_table(table)
        writer.close()
        impatient = flight.FlightCallOptions(timeout=0.5)
        writer, _ = client.do_put(create_with_key("broken", "k"), table.schema, impatient)
        writer.write_table(table)
        eventually(lambda: [q["text"] for q in queries(server)] == ["ingest broken"])
        eventually(lambda: not queries(server))
        with pytest.raises(flight.FlightError):
            writer.close()
    assert run(db, "SHOW TABLES") == [("whole",)]
    assert "d:v" in server.colonnade.hbase("get 'whole', 'a'")


def break_with_a_deadline(client, request, batch, attempt):
    options = flight.FlightCallOptions(timeout=0.002 * (1 + attempt % 10))
    writer, _ = client.do_put(request, batch.schema, options)
    for _ in range(10_000_000):
        writer.write_batch(batch)


def break_with_too_much(client, request, batch, _):
    writer, _ = client.do_put(request, batch.schema)
    writer.write_batch(batch)
    writer.write_table(pa.Table.from_batches([batch] * 20_000).combine_chunks())
    writer.close()


@pytest.mark.parametrize("break_off", [break_with_a_deadline, break_with_too_much])
def test_no_broken_upload_commits_at_any_timing(serve, break_off, long_run):
    server = serve("--max-message=100KiB")
    batch = pa.record_batch({"k": ["a"], "v": [1]})
    with flight.connect(address(server)) as client:
        for attempt in range(3000 if long_run else 50):
            with pytest.raises((flight.FlightError, pa.ArrowException, OSError)):
                break_off(client, create_with_key(f"t{attempt}", "k"), batch, attempt)
    eventually(lambda: not queries(server))
    assert server.colonnade.sql("SHOW TABLES") == []


def test_sessions_are_apart_and_outlast_a_connection(db, server):
    run(db, "CREATE DATABASE sales", "CREATE TEMPORARY TABLE sales.mine (n int)")
    db.adbc_current_db_schema = "sales"
    assert run(db, "SHOW TABLES") == [("mine",)]
    with connect(server) as other:
        assert other.adbc_current_db_schema == "default"
        assert run(other, "USE sales", "SHOW TABLES") == []
        assert other.adbc_current_db_schema == "sales"
    for option in {"schema": "nope"}, {"colour": "red"}:
        with refusal("Could not set"):
            db.adbc_connection.set_options(**{SESSION_OPTION + k: v for k, v in option.items()})

    with flight.connect(address(server)) as client:
        token = flight.FlightCallOptions(headers=[client.authenticate_basic_token("cy", "")])
        client.get_flight_info(command("StatementQuery", field(1, "USE sales")), token)
    query = command("StatementQuery", field(1, "SELECT current_database() d, current_user() u"))
    with flight.connect(address(server)) as client:
        assert fetch(client, query, token) == [{"d": "sales", "u": "cy"}]
        assert fetch(client, query)[0]["d"] == "default"
        list(client.do_action(("CloseSession", b""), token))
        with pytest.raises(flight.FlightUnauthenticatedError, match="session has ended"):
            fetch(client, query, token)


def test_metadata(db, server):
    run(
        db,
        "CREATE DATABASE sales",
        "CREATE TABLE sales.t (n int, d decimal(5,2), CONSTRAINT pk PRIMARY KEY (n) DISABLE)",
        "CREATE VIEW sales.v AS SELECT n FROM sales.t",
    )
    assert db.adbc_get_info()["vendor_name"] == "Colonnade"
    assert db.adbc_get_table_types() == ["TABLE", "VIEW"]
    schema = db.adbc_get_table_schema("t", db_schema_filter="sales")
    assert schema == pa.schema({"n": pa.int32(), "d": pa.decimal128(5, 2)})
    (catalog,) = db.adbc_get_objects().read_all().to_pylist()
    assert {
        database["db_schema_name"]: [
            (table["table_name"], table["table_type"], len(table["table_columns"]))
            for table in database["db_schema_tables"]
        ]
        for database in catalog["catalog_db_schemas"]
    } == {"default": [], "sales": [("t", "TABLE", 2), ("v", "VIEW", 1)]}

    with flight.connect(address(server)) as client:
        views = fetch(client, command("GetTables", field(2, "SA%"), field(4, "VIEW")))
        assert [table["table_name"] for table in views] == ["v"]
        assert fetch(client, command("GetDbSchemas", field(1, "no_catalog"))) == []
        (key,) = fetch(client, command("GetPrimaryKeys", field(2, "sales"), field(3, "t")))
        assert (key["column_name"], key["key_name"], key["key_sequence"]) == ("n", "pk", 1)
        (decimal,) = fetch(client, command("GetXdbcTypeInfo", field(1, 3)))
        assert (decimal["type_name"], decimal["maximum_scale"]) == ("DECIMAL", 38)


@pytest.mark.parametrize("by", ["client", "administrator"])
def test_cancelling(db, server, by):
    with db.cursor() as cursor, ThreadPoolExecutor() as pool:
        running = pool.submit(lambda: cursor.execute(f"CREATE TABLE t AS {ENDLESS}"))
        (query,) = eventually(lambda: [q for q in queries(server) if q["seconds"] > 0.2])
        assert query["protocol"] == "flight"
        if by == "client":
            cursor.adbc_cancel()
        else:
            request(server, f"/queries/{query['id']}", "DELETE")
        with refusal("CANCELLED"):
            running.result()
    eventually(lambda: not queries(server))
    assert run(db, "SHOW TABLES") == []


def test_unread_results_are_cancelled_or_go_with_their_connection(server):
    query = command("StatementQuery", field(1, "SELECT 1"))
    with flight.connect(address(server)) as client:
        cancelled, _ = (client.get_flight_info(query) for _ in range(2))
        assert [q["state"] for q in queries(server)] == ["paused"] * 2
        info = cancelled.serialize()
        length = bytes([len(info) & 127 | 128, len(info) >> 7])
        list(client.do_action(("CancelFlightInfo", b"\x0a" + length + info)))
        assert len(queries(server)) == 1
        with pytest.raises(KeyError, match="no such result"):
            client.do_get(cancelled.endpoints[0].ticket).read_all()
    eventually(lambda: not queries(server))


def test_users_and_rights(serve):
    server = serve(users=USERS)
    with refusal("UNAUTHENTICATED"):
        connect(server, username="ann", password="wrong")
    with connect(server) as nobody, refusal("UNAUTHENTICATED", "needs a user name"):
        run(nobody, "SELECT 1")
    with log_in(server, "ann") as ann, log_in(server, "bob") as bob:
        run(ann, "CREATE DATABASE sales", "CREATE TABLE sales.t AS SELECT 1 n")
        run(ann, "CREATE TABLE secret (n int)")
        assert run(bob, "SELECT n, current_user() FROM sales.t") == [(1, "bob")]
        (catalog,) = bob.adbc_get_objects().read_all().to_pylist()
        assert [database["db_schema_name"] for database in catalog["catalog_db_schemas"]] == [
            "sales"
        ]
        for statement in "SELECT * FROM secret", "INSERT INTO sales.t VALUES (2)":
            with refusal("UNAUTHORIZED"):
                run(bob, statement)
        for name, mode in ("t", "append"), ("t", "replace"), ("new", "create"):
            with bob.cursor() as cursor, refusal("UNAUTHORIZED"):
                cursor.adbc_ingest(name, pa.table({"n": [2]}), mode, db_schema_name="sales")

        with flight.connect(address(server)) as client:
            anns, bobs = (
                flight.FlightCallOptions(headers=[client.authenticate_basic_token(name, password)])
                for name, (password, _) in USERS.items()
            )
            info = client.get_flight_info(command("StatementQuery", field(1, "SELECT 1")), anns)
            with pytest.raises(KeyError, match="no such result"):
                client.do_get(info.endpoints[0].ticket, bobs).read_all()

        server.colonnade.run("user remove", "bob")
        with pytest.raises(adbc_driver_manager.Error):
            run(bob, "SELECT * FROM sales.t")
        assert run(ann, "SELECT * FROM sales.t") == [(1,)]


def test_tls(serve, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext".split()
    make += ["subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run(make, check=True, capture_output=True)
    server = serve("--tls-certificate", certificate, "--tls-key", key)
    trust = {"adbc.flight.sql.client_option.tls_root_certs": certificate.read_text()}
    with connect(server, "grpc+tls", **trust) as secure:
        assert run(secure, "SELECT space(100000)") == [(" " * 100_000,)]
    with flight.connect(address(server)) as plain, pytest.raises(flight.FlightUnavailableError):
        plain.list_actions()
    server.stop()
    assert all(line.startswith("{") for line in server.log().splitlines())


def test_limits(serve):
    server = serve("--max-message=100KiB", "--max-sessions=1")
    with connect(server) as db:
        with db.cursor() as cursor, pytest.raises(adbc_driver_manager.Error):
            batches = [pa.record_batch({"n": np.arange(count)}) for count in (10, 100_000)]
            cursor.adbc_ingest("t", pa.Table.from_batches(batches))
        eventually(lambda: not queries(server))
        assert run(db, "SHOW TABLES") == []
        with connect(server) as second, refusal("limit of 1 session"):
            run(second, "SELECT 1")


def test_the_module_is_loaded_late_and_opens_no_socket(server):
    process = Path(f"/proc/{server.process.pid}")

    def sockets():
        return {os.readlink(fd) for fd in (process / "fd").iterdir() if fd.is_socket()}

    before = sockets()
    assert "libarrow_flight" not in (process / "maps").read_text()
    with connect(server) as db:
        assert run(db, "SELECT 1") == [(1,)]
        # This connection, and a listener whose file is gone.
        assert len(sockets() - before) == 2
        assert list(server.db.glob("tmp/*.sock")) == []
        server.stop()
