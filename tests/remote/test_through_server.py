"""The shells and import through a real server: logging in, files, limits and failures."""

import gzip
import json
import signal
import struct
import subprocess
import time
import urllib.request

import pytest
import wire
from hql_support import Hql
from reach import through, url_of
from terminal import Terminal
from wire import INVALID, LIMIT, UNSUPPORTED, number, text

ENDLESS_QUERY = "select max(a.n * b.n % 7) from numbers a, numbers b"


def wait_until(condition):
    deadline = time.monotonic() + wire.TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def queries(server):
    with urllib.request.urlopen(f"{server.url}/queries") as response:
        return json.load(response)


def uploads(server):
    return list((server.db / "tmp").glob("scratch-*/*/*"))


def start(client, *args):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(client.command(*args), text=True, env=client.env, **pipes)


@pytest.fixture
def client(colonnade, server):
    return through(colonnade, url_of(server))


@pytest.fixture
def numbers(client):
    rows = "".join(f"{i}\n" for i in range(100_000))
    client.run("import", "-", "--table", "numbers", stdin="n\n" + rows)


def test_a_password_comes_from_the_url_the_environment_or_a_prompt(colonnade, serve):
    server = serve(users={"ana": ("p@ss:w/rd%", "admin")})
    assert through(colonnade, url_of(server, "ana:p@ss:w/rd%25")).sql("select 1") == [["1"]]
    error = through(colonnade, url_of(server, "ana:s3cret")).fails("sql")
    assert "Wrong user name or password" in error
    assert "s3cret" not in error + server.log()
    assert "needs a user name" in through(colonnade, url_of(server)).fails("sql")

    ana = through(colonnade, url_of(server, "ana"))
    with Terminal(ana, "sql", "-e", "select 6 * 7") as terminal:
        terminal.expect("Password for ana: ")
        terminal.type("p@ss:w/rd%\r")
        assert "p@ss" not in terminal.expect("42")
    ana.env["COLONNADE_PASSWORD"] = "p@ss:w/rd%"
    assert ana.sql("select current_user()") == [["ana"]]
    # The folder's owner needs none.
    assert colonnade.sql("select 1") == [["1"]]


def test_tls(colonnade, serve, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext".split()
    files = ["-out", certificate, "-keyout", key]
    subprocess.run([*request, "subjectAltName=IP:127.0.0.1", *files], check=True)
    server = serve("--tls-certificate", certificate, "--tls-key", key)
    secure = through(colonnade, url_of(server, scheme="colonnades"))
    assert "certificate" in secure.fails("sql", "-e", "select 1")
    assert "TLS" in through(colonnade, url_of(server)).fails("sql", "-e", "select 1")

    secure.env["SSL_CERT_FILE"] = str(certificate)
    rows = "".join(f"{i:0300}x\n" for i in range(10_000))
    secure.run("import", "-", "--table", "t", stdin="s\n" + rows)
    assert secure.run("sql", "-e", "select s from t order by s").stdout == rows


@pytest.mark.parametrize("way", ["folder", "served folder", "url"])
def test_local_files_load_alike(colonnade, serve, tmp_path, monkeypatch, way):
    server = serve() if way != "folder" else None
    client = through(colonnade, url_of(server)) if way == "url" else colonnade
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in/deeper").mkdir(parents=True)
    for name, data in ("a.txt", b"1\n"), ("deeper/b", b"20\nbad\n"), ("_skipped", b"7\n"):
        (tmp_path / "in" / name).write_bytes(data)
    (tmp_path / "in/c.gz").write_bytes(gzip.compress(b"300\n"))
    client.sql("create table t (n int)")

    def load(path, before=""):
        script = f"{before} load data local inpath '{path}' overwrite into table t;"
        done = client.run("sql", "-e", script + "select sum(n) from t")
        return done.stdout.strip(), done.stderr

    assert load("in/a.txt") == ("1", "")
    assert load("in/*.gz") == ("300", "")
    assert load("${x}/a.txt", f"set hivevar:x=file://{tmp_path}/in;") == ("1", "")
    total, notice = load("in")
    assert total == "321"
    assert "The first: in/deeper/b, line 2" in notice
    error = client.fails("sql", "-e", "load data local inpath 'absent' into table t")
    assert "column 24: Cannot open absent: No such file" in error
    assert not server or not uploads(server)


def test_a_served_folder_reads_files_in_place(colonnade, serve, tmp_path, monkeypatch):
    server = serve("--max-uploads", "100KiB")
    monkeypatch.chdir(tmp_path)
    rows = "n\n" + "1\n" * 100_000
    (tmp_path / "big.csv").write_text(rows)
    colonnade.run("import", "big.csv", "--table", "t")
    colonnade.sql("insert overwrite local directory 'out' select count(*) from t")
    assert [file.read_text() for file in (tmp_path / "out").iterdir()] == ["100000\n"]

    client = through(colonnade, url_of(server))
    for file in "big.csv", "-":
        assert "limit of 102,400" in client.fails("import", file, "--table", "t", stdin=rows)
    client.run("import", "-", "--table", "t", stdin="n\n1\n")
    assert client.sql("select count(*) from t") == [["100001"]]
    assert not uploads(server)


def test_times_are_in_the_clients_zone(client):
    hql = Hql(client)
    hql.env["TZ"] = client.env["TZ"] = "Asia/Kolkata"
    hql("create table t (f); insert into t values ('1970-01-01 05:30:01', 'r', 'f', 'v');")
    hql.write("cells", "1970-01-01 05:30:02\ts\tf\tv\n")
    hql("load data infile 'cells' into table t;")
    assert hql("select * from t keys_only display_timestamps;") == [
        "1970-01-01 05:30:01.000000000 r",
        "1970-01-01 05:30:02.000000000 s",
    ]
    assert "timestamp=2000," in client.hbase("get 't', 's'")
    iso = client.run("hbase", "--timestamp-format", "iso", "-e", "get 't', 'r'").stdout
    assert "1970-01-01T05:30:01" in iso
    hql.env["TZ"] = "../zoneinfo/UTC"
    assert "does not know the time zone" in hql.error("show tables;")


def test_types_keep_their_parts_and_zones(client):
    script = (
        "set hive.local.time.zone=Asia/Kolkata;"
        "select array(timestamplocaltz '2020-01-01 00:00:00 UTC'), cast('a' as char(3)), "
        "cast(1.5 as decimal(30, 2)), map('k', create_union(1, 1, 'u')), interval '1' day, null"
    )
    assert client.sql(script) == [
        [
            '["2020-01-01 05:30:00.0 Asia/Kolkata"]',
            "a  ",
            "1.50",
            '{"k":{1:"u"}}',
            "1 00:00:00.000000000",
            "NULL",
        ]
    ]


def test_shutdown_stops_the_server(client, server):
    assert client.run("hql", "-e", "shutdown; show tables;").stdout == ""
    assert server.process.wait(wire.TIMEOUT_SECONDS) == 0
    assert f"{server.host}:{server.ports['http']}" in client.fails("sql", "-e", "select 1")


def test_a_killed_clients_query_ends(client, server, numbers):
    with start(client, "sql", "-e", ENDLESS_QUERY) as process:
        wait_until(lambda: ENDLESS_QUERY in str(queries(server)))
        process.kill()
    wait_until(lambda: not queries(server))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_an_upload_that_is_cut_off_imports_nothing(client, server, how):
    with start(client, "import", "-", "--table", "t") as process:
        process.stdin.write("n\n" + "1\n" * 1_000_000)
        process.stdin.flush()
        wait_until(lambda: uploads(server))
        process.send_signal(how)
    assert process.returncode == (130 if how == signal.SIGINT else -how)
    wait_until(lambda: not uploads(server) and not queries(server))
    assert client.sql("show tables") == []


def test_a_killed_server_is_reported_and_leaves_its_folder_usable(
    colonnade, client, server, numbers
):
    with start(client, "sql", "-e", ENDLESS_QUERY) as process:
        wait_until(lambda: queries(server))
        server.stop(signal.SIGKILL)
        assert "Lost the connection" in process.stderr.read()
    assert process.returncode == 1
    assert colonnade.sql("select count(*) from numbers") == [["100000"]]


def test_a_stopped_server_is_named(client, server):
    server.stop()
    refusal = client.fails("sql", "-e", "select 1")
    assert f"Nothing is listening at 127.0.0.1:{server.ports['http']}. Start the server" in refusal


def test_a_stalled_client_holds_no_turn(colonnade, serve):
    server = serve("--max-running", 1)
    with start(colonnade, "import", "-", "--table", "t") as stalled:
        wait_until(lambda: uploads(server))
        assert colonnade.sql("select 1") == [["1"]]
        stalled.stdin.write("n\n1\n")
        stalled.stdin.close()
        assert "Imported 1 row" in stalled.stderr.read()


def test_bad_requests_are_refused(server):
    port = server.ports["http"]
    with wire.connect(port, protocol="colonnade/99") as (frames, head):
        assert b" 101 " not in head
    with wire.connect(port) as (frames, _):
        assert frames.error_of(99) == UNSUPPORTED
        for operation, body in [
            (15, b""),
            (15, number(9) + b"short"),
            (15, text("t") + b"extra"),
            (30, text("t") + number(2**40)),
            (30, text("t") + number(0) + number(2)),
            (37, number(0)),
            (43, number(1)),
        ]:
            assert frames.error_of(operation, body) == INVALID, (operation, body)
        assert frames.error_of(35, text("t") + number(8_000_001) + bytes(8_000_001)) == LIMIT
        assert frames.error_of(54, bytes(3)) is None
        assert frames.error_of(55, number(1) + number(0) + number(80)) == INVALID
        assert frames.error_of(52, number(2) + text("show tables") + bytes([1, 1])) == INVALID

        frames.connection.sendall(struct.pack("<IB", 2**31, 30))
        assert frames.receive()[1][0] == LIMIT
        assert frames.receive() is None
