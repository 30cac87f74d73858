"""Users, rights, TLS, and what a server refuses."""

import socket
import ssl
import stat

import happybase
import pytest
from impala.error import HiveServer2Error
from pyhive.exc import OperationalError
from server_support import (
    ENDLESS,
    eventually,
    impyla,
    make_certificate,
    pyhive,
    queries,
    request,
    rows,
)
from thrift.transport.TTransport import TTransportException
from thriftpy2.thrift import TException

USERS = {"ann": ("secret", "admin"), "bob": ("hunter2", "read:default", "write:sales")}


def test_users_are_managed_from_the_command_line(colonnade):
    colonnade.run("user add", "ann", "--grant", "read", stdin="secret\n")
    colonnade.run("user grant", "ann", "write:sales", "admin:hr")
    colonnade.run("user revoke", "ann", "read")
    assert colonnade.run("user list").stdout == "ann\tadmin:hr write:sales\n"
    file = colonnade.db / "users.json"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "secret" not in file.read_text()
    assert "already exists" in colonnade.fails("user add", "ann", stdin="x")
    assert "empty" in colonnade.fails("user add", "bob")
    assert "not a grant" in colonnade.fails("user grant", "ann", "sales")
    assert "no grant" in colonnade.fails("user revoke", "ann", "read")
    assert "no user" in colonnade.fails("user remove", "bob")


@pytest.mark.parametrize(("text", "message"), [("{", "damaged"), ('{"version": 2}', "later")])
def test_an_unreadable_users_file_opens_no_door(serve, colonnade, text, message):
    server = serve(users=USERS)
    (server.db / "users.json").write_text(text)
    assert request(server, "/queries")[0] == 401
    assert request(server, "/queries", login="ann:secret")[0] == 200
    server.stop()
    assert message in colonnade.fails("serve", *(f"--{p}-port=0" for p in server.PORTS))


def test_every_way_in_needs_the_password(serve):
    server = serve(users=USERS)
    assert rows(pyhive(server, "ann", "secret"), "SELECT current_user()") == [("ann",)]
    for user in "ann", "nobody":
        with pytest.raises(TTransportException, match="Error validating the login"):
            pyhive(server, user, "wrong")
    with pytest.raises(OperationalError, match="Wrong user name or password"):
        pyhive(server, "ann", auth="NOSASL")
    for port in "http", "rest", "hive":
        assert request(server, "/queries", port=port)[0] == 401
    assert request(server, "/healthz")[0] == 200
    assert "wrong" not in server.log()


def test_guessing_is_cut_short(serve):
    server = serve(users=USERS)
    for attempt in range(10):
        assert request(server, "/queries", login=f"ann:{attempt}")[0] == 401
    assert request(server, "/queries", login="ann:secret")[0] == 401
    assert request(server, "/queries", login="bob:hunter2")[0] == 200


def test_only_a_client_that_has_not_logged_in_is_cut_off(serve):
    server = serve("--login-seconds=2", users=USERS)
    known = pyhive(server, "ann", "secret")
    with socket.create_connection((server.host, server.ports["hive"]), timeout=60) as silent:
        assert silent.recv(1) == b""
    assert rows(known, "SELECT 1") == [(1,)]


def test_rights_are_per_database(serve):
    server = serve(users=USERS)
    ann, bob = (pyhive(server, name, USERS[name][0]) for name in USERS)
    for database in "sales", "hr":
        rows(ann, f"CREATE DATABASE {database}", f"CREATE TABLE {database}.t (a int)")
    assert rows(bob, "INSERT INTO sales.t VALUES (1)", "SELECT * FROM sales.t") == [(1,)]
    assert rows(bob, "SHOW DATABASES") == [("default",), ("sales",)]
    for statement in "SELECT * FROM hr.t", "DROP TABLE sales.t", "CREATE DATABASE d":
        with pytest.raises(OperationalError, match="lacks the"):
            rows(bob, statement)

    cursor = ann.cursor()
    cursor.execute(ENDLESS, async_=True)
    (query,) = queries(server, login="ann:secret")
    assert queries(server, login="bob:hunter2") == []
    with pytest.raises(OperationalError, match="No query"):
        rows(bob, f"KILL QUERY '{query['id']}'")


def test_a_change_of_users_takes_effect_at_once(server, colonnade):
    def is_cut_off(connection):
        try:
            rows(connection, "SELECT 1")
        except (TTransportException, OSError):
            return True
        return False

    anyone = pyhive(server)
    for name in USERS:
        colonnade.run("user add", name, "--grant=admin", stdin="secret")
    eventually(lambda: is_cut_off(anyone))
    ann, bob = (pyhive(server, name, "secret") for name in USERS)
    login = {"auth_mechanism": "PLAIN", "user": "bob", "password": "secret"}
    over_http = impyla(server, use_http_transport=True, **login).cursor()
    colonnade.run("user grant", "bob", "read")
    eventually(lambda: is_cut_off(bob))
    assert not is_cut_off(ann)
    over_http.session.client._oprot.trans.close()
    with pytest.raises(HiveServer2Error, match="other rights"):
        over_http.execute("CREATE DATABASE d")
    colonnade.run("user password", "ann", stdin="new")
    assert request(server, "/queries", login="ann:secret")[0] == 401
    assert request(server, "/queries", login="ann:new")[0] == 200


def test_thrift_clients_are_known_by_their_address(serve):
    def create_table(*flags, **options):
        server = serve(*flags, **options)
        try:
            happybase.Connection(server.host, server.ports["hbase"]).create_table("t", {"f": {}})
        finally:
            server.stop()

    with pytest.raises((TException, OSError)):
        create_table(users=USERS)
    with pytest.raises((TException, OSError)):
        create_table("--allow-address=127.0.0.2/31")
    with pytest.raises(TException, match="lacks the admin right"):
        create_table("--allow-address=127.0.0.0/31=bob")
    create_table("--allow-address=127.0.0.1")


def test_listening_beyond_loopback_needs_users_and_addresses(colonnade):
    assert "needs users" in colonnade.fails("serve", "--listen=0.0.0.0")
    colonnade.run("user add", "ann", stdin="secret")
    assert "--allow-address" in colonnade.fails("serve", "--listen=0.0.0.0")
    assert "not an IP address" in colonnade.fails("serve", "--allow-address=127.0.0.1/33")


@pytest.mark.parametrize("port", ["hbase", "thrift2", "hive", "rest", "http"])
def test_a_page_of_another_site_is_refused(server, port):
    def status(**headers):
        return request(server, "/queries", port=port, **headers)[0]

    assert status(Origin="http://other.test") == 403
    assert status(Origin="null") == 403
    assert status(Sec_Fetch_Site="cross-site") == 403
    assert status(Host="other.test", Origin="http://other.test") == 403
    assert status(Host="localhost:1", Origin="http://localhost:1") != 403


def test_statements_name_files_only_in_allowed_folders(serve, colonnade, tmp_path):
    allowed = tmp_path / "allowed"
    allowed.mkdir()
    assert "holds the database" in colonnade.fails("serve", "--allow-folder", tmp_path)
    server = serve("--allow-folder", allowed)
    for file in tmp_path / "private", allowed / "a", server.db / "warehouse" / "b":
        file.write_text("1\n")
    (allowed / "link").symlink_to(tmp_path / "private")
    connection = pyhive(server)
    rows(connection, "CREATE TABLE t (a int)")
    for path in allowed / "a", "b":
        rows(connection, f"LOAD DATA INPATH '{path}' INTO TABLE t")
    for path in tmp_path / "private", "../../private", allowed / "link":
        with pytest.raises(OperationalError, match="outside the folders"):
            rows(connection, f"LOAD DATA LOCAL INPATH '{path}' INTO TABLE t")
    assert rows(connection, "SELECT count(*) FROM t") == [(2,)]


def test_tls(serve, colonnade, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    make_certificate(certificate, key)
    assert "PEM key" in colonnade.fails(
        "serve", "--tls-certificate", certificate, "--tls-key", certificate
    )
    server = serve("--tls-certificate", certificate, "--tls-key", key)
    trust = ssl.create_default_context(cafile=certificate)
    assert request(server, "/healthz", tls=trust) == (200, "ok\n")
    assert request(server, "/healthz") == (400, "This port needs TLS\n")
    connection = impyla(server, use_ssl=True, ca_cert=str(certificate))
    assert rows(connection, "SELECT space(100000)") == [(" " * 100_000,)]
    assert happybase.Connection(server.host, server.ports["hbase"]).tables() == []
