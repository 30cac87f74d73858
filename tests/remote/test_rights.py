"""What each right allows in HQL, the HBase shell, import and the API."""

import pytest
import wire
from reach import through, url_of
from terminal import Terminal
from wire import DENIED, number, text

LEVELS = ["outsider", "read", "write", "admin"]
GRANTS = {"outsider": "admin:other", "read": "read:n", "write": "write:n", "admin": "admin:n"}

# In an order in which each can succeed.
HQL = [
    ("read", "use n"),
    ("read", "select * from 'n/t'"),
    ("read", "dump table 'n/t'"),
    ("read", "exists table 'n/t'"),
    ("read", "describe table 'n/t'"),
    ("read", "show create table 'n/t'"),
    ("write", "insert into 'n/t' values ('r', 'f', 'v')"),
    ("write", "delete * from 'n/t' where row = 'r'"),
    ("write", "load data infile '/dev/null' into table 'n/t'"),
    ("admin", "create table 'n/u' (f)"),
    ("admin", "alter table 'n/u' add (g)"),
    ("admin", "rebuild indices 'n/u'"),
    ("admin", "compact table 'n/u'"),
    ("admin", "rename table 'n/u' to 'n/v'"),
    ("admin", "drop table 'n/v'"),
    ("admin", "create namespace 'n/m'"),
    ("admin", "drop namespace 'n/m'"),
    (None, "rename table 'n/t' to 'other/t'"),
    (None, "create table 'other/t' like 'n/t'"),
    (None, "shutdown"),
]
HBASE = [
    *(("read", f"{name} 'n:t'") for name in "scan count describe desc exists get_table".split()),
    *(("read", f"{name} 'n:t'") for name in ["is_enabled", "is_disabled"]),
    ("read", "get 'n:t', 'r'"),
    ("read", "get_counter 'n:t', 'r', 'f:c'"),
    ("read", "describe_namespace 'n'"),
    ("read", "list_namespace_tables 'n'"),
    ("write", "put 'n:t', 'r', 'f:q', 'v'"),
    ("write", "append 'n:t', 'r', 'f:q', 'v'"),
    ("write", "incr 'n:t', 'r', 'f:c'"),
    ("write", "delete 'n:t', 'r', 'f:q'"),
    ("write", "deleteall 'n:t', 'r'"),
    ("admin", "create 'n:u', 'f'"),
    ("admin", "alter 'n:u', 'g'"),
    ("admin", "alter_async 'n:u', 'h'"),
    *(
        ("admin", f"{name} 'n:u'")
        for name in "flush compact major_compact truncate truncate_preserve enable disable".split()
    ),
    ("admin", "drop 'n:u'"),
    ("admin", "snapshot 'n:t', 'second'"),
    (None, "create_namespace 'third'"),
    (None, "drop_namespace 'default'"),
]


@pytest.fixture
def users(colonnade, serve):
    colonnade.hbase(
        "create_namespace 'n'; create_namespace 'other'; create 'n:t', 'f'; snapshot 'n:t', 'first'"
    )
    server = serve(users={name: ("pass word", grant) for name, grant in GRANTS.items()})
    return {name: through(colonnade, url_of(server, f"{name}:pass%20word")) for name in LEVELS}


@pytest.mark.parametrize(("shell", "commands"), [("hql", HQL), ("hbase", HBASE)])
def test_each_command_needs_its_right_and_no_more(users, shell, commands):
    for level, command in commands:
        too_low = [LEVELS[LEVELS.index(level) - 1]] if level else ["outsider", "admin"]
        for name in too_low:
            assert "lacks the" in users[name].fails(shell, "-e", command), (name, command)
        if level:
            users[level].run(shell, "-e", command)


def test_snapshots_belong_to_their_tables_namespace(users):
    assert "Unknown" in users["outsider"].fails("hbase", "-e", "clone_snapshot 'first', 'other:t'")
    for command in "clone_snapshot 'first', 'n:u'", "restore_snapshot 'first'":
        assert "lacks the admin" in users["write"].fails("hbase", "-e", command)
    assert "lacks the admin" in users["write"].fails("hbase", "-e", "delete_snapshot 'first'")
    users["admin"].hbase("clone_snapshot 'first', 'n:u'; delete_snapshot 'first'")


def test_listings_and_completion_leave_out_what_may_not_be_read(users, colonnade):
    colonnade.hbase("create 'secret', 'f'; create 'other:seen', 'f'")
    shown = users["outsider"].hbase("list; list_namespace; list_snapshots; status").split()
    assert "other:seen" in shown
    assert not {"secret", "n", "n:t", "first", "default"} & set(shown)
    assert users["outsider"].run("hql", "-e", "get listing").stdout == "other\t(namespace)\n"
    with Terminal(users["outsider"], "hbase") as terminal:
        terminal.expect("> ")
        terminal.type("scan '")
        terminal.expect("scan '")
        terminal.type("\t")
        terminal.expect("other:seen")


def test_import_creates_with_admin_and_adds_with_write(users):
    command = ("import", "-", "--table", "n.rows")
    assert "lacks the admin" in users["write"].fails(*command, stdin="a\n1\n")
    users["admin"].run(*command, stdin="a\n1\n")
    users["write"].run(*command, stdin="a\n2\n")
    assert "lacks the write" in users["read"].fails(*command, stdin="a\n4\n")
    assert users["read"].sql("select sum(a) from n.rows") == [["3"]]


def test_each_call_of_the_api_needs_its_right_and_no_more(colonnade, serve):
    colonnade.hbase("create_namespace 'n'; create 'n:t', 'f'")
    server = serve(users={name: ("pass word", grant) for name, grant in GRANTS.items()})
    table, new, column = text("n:t"), text("n:u"), text("r") + text("f") + text("q")
    zero = bytes(8)
    read = number(0) + zero + zero + bytes([1, 1, 0])
    row = text("r") + bytes([1, 5]) + text("f") + text("p") + text("v") + b"\0"
    options = number(1) + text("f") + bytes([1, 0]) + zero + text("default") + b"\0" + zero
    calls = [
        *(("read", operation, table) for operation in (14, 15, 17)),
        ("read", 16, text("n")),
        ("read", 34, table + text("r") + read),
        ("read", 35, table + number(1) + text("r") + read),
        ("read", 36, table + bytes(3) + read + text("") + number(0)),
        ("write", 30, table + number(1) + row + b"\0"),
        ("write", 31, table + text("f") + text("p") + text("v") + row + b"\0"),
        ("write", 32, table + column + zero),
        ("write", 33, table + column + text("more")),
        *(("admin", operation, new + options) for operation in (13, 18)),
        *(("admin", operation, new) for operation in (19, 20)),
        *(("admin", operation, text("n/m")) for operation in (10, 11)),
    ]
    for level, operation, body in calls:
        for name, error in (LEVELS[LEVELS.index(level) - 1], DENIED), (level, None):
            with wire.connect(server.ports["http"], f"{name}:pass word") as (frames, _):
                assert frames.error_of(operation, body) == error, (name, operation)
