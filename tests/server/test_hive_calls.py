"""HiveServer2's calls, one at a time."""

import pytest
from server_support import ENDLESS, RawSession, eventually, numbers, pyhive, queries, rows
from TCLIService import ttypes
from thrift.Thrift import TApplicationException

RUNNING, FINISHED, CANCELLED, FAILED, TIMED_OUT = 1, 2, 3, 5, 8
FIRST = ttypes.TFetchOrientation.FETCH_FIRST


@pytest.fixture
def session(server):
    return RawSession(server)


def integers(reply):
    return reply.results.columns[0].i32Val.values


def ended(session, operation):
    return eventually(lambda: (state := session.state(operation)) != RUNNING and state)


def test_the_oldest_clients_get_rows(server):
    session = RawSession(server, version=0)
    assert session.opened.serverProtocolVersion == 0
    reply = session.fetch(session.execute("SELECT 7, 'a', cast(NULL AS double)"))
    assert reply.status.errorCode is None
    assert reply.results.columns is None
    number, text, null = reply.results.rows[0].colVals
    assert (number.i32Val.value, text.stringVal.value, null.doubleVal.value) == (7, "a", None)


def test_pages_end_with_an_empty_one_and_can_be_read_again(session):
    operation = session.execute(f"{numbers(5)} ORDER BY n")
    pages = [session.fetch(operation, 3000) for _ in range(3)]
    assert [integers(page) for page in pages] == [[*range(3000)], [*range(3000, 5000)], []]
    assert [page.hasMoreRows for page in pages] == [True, False, False]
    assert integers(session.fetch(operation, 2, orientation=FIRST)) == [0, 1]
    assert integers(session.fetch(operation, 9999)) == [*range(2, 5000)]


def test_a_large_result_is_cut_into_pages_and_not_kept(session):
    operation = session.execute(f"SELECT space(5000 + n % 2) FROM ({numbers(10)}) t")
    first = session.fetch(operation, 10_000)
    assert first.hasMoreRows
    assert 0 < len(first.results.columns[0].stringVal.values) < 10_000
    session.fetch(operation, 10_000)
    assert "Run it again" in session.fetch(operation, orientation=FIRST).status.errorMessage


def test_each_operation_of_a_session_is_cancelled_alone(session):
    paused = session.execute(f"{numbers(50)} ORDER BY n")
    first, second = (session.execute(ENDLESS, runAsync=True) for _ in range(2))
    assert first.hasResultSet
    assert session.call("CancelOperation", first).status.statusCode == 0
    assert [session.state(each) for each in (first, second)] == [CANCELLED, RUNNING]
    assert integers(session.fetch(paused, 50_000)) == [*range(50_000)]
    for call in "CloseOperation", "CloseOperation", "CancelOperation":
        assert session.call(call, second).status.statusCode == 0
    assert "Invalid OperationHandle" in session.fetch(second).status.errorMessage


def test_a_cancelled_insert_changes_nothing(server, session):
    session.execute("CREATE TABLE t (n bigint)")
    insert = session.execute(f"INSERT INTO t SELECT * FROM ({ENDLESS}) e", runAsync=True)
    session.call("CancelOperation", insert)
    assert session.state(insert) == CANCELLED
    assert rows(pyhive(server), "SELECT * FROM t") == []


@pytest.mark.parametrize(("version", "state"), [(5, FAILED), (9, TIMED_OUT)])
def test_a_timeout_ends_a_query(server, version, state):
    session = RawSession(server, version)
    assert ended(session, session.execute(ENDLESS, runAsync=True, queryTimeout=1)) == state


def test_an_asynchronous_query_fails_in_its_state_once_it_has_compiled(session):
    mistake = session.call("ExecuteStatement", session.handle, "SELECT * FROM no", runAsync=True)
    assert mistake.status.errorCode == 10001
    overflow = f"SELECT sum(9223372036854775807 - n) FROM ({numbers(1)}) t"
    operation = session.execute(overflow, runAsync=True)
    assert ended(session, operation) == FAILED
    reply = session.call("GetOperationStatus", operation)
    assert reply.status.statusCode == 0
    assert "Execution Error" in reply.errorMessage


def test_settings_of_a_statement_last_no_longer(session):
    def value(**fields):
        reply = session.fetch(session.execute("SET a", **fields))
        return reply.results.columns[0].stringVal.values

    assert value(confOverlay={"b": "1"}) == ["a is undefined"]
    assert integers(session.fetch(session.execute("SELECT ${a}", confOverlay={"a": "3"}))) == [3]
    assert value() == ["a is undefined"]


def test_logs_are_read_once(server):
    cursor = pyhive(server).cursor()
    cursor.execute("CREATE TABLE t AS SELECT 1 AS a")
    assert cursor.fetch_logs()[-1] == "INFO  : Rows changed: 1"
    assert cursor.fetch_logs() == []


def test_an_unknown_call_leaves_the_connection_usable(session):
    with pytest.raises(TApplicationException) as error:
        session.call("GetDelegationToken", session.handle, "a", "b")
    assert error.value.type == TApplicationException.UNKNOWN_METHOD
    assert session.call("GetInfo", session.handle, 17).infoValue.stringValue == "Apache Hive"


def test_operations_left_open_make_room_but_unread_ones_do_not(session):
    for _ in range(300):
        session.fetch(session.execute("SELECT 1"))
    replies = [session.call("ExecuteStatement", session.handle, "SELECT 1") for _ in range(257)]
    assert "256 unread results" in replies[-1].status.errorMessage
    assert integers(session.fetch(replies[0].operationHandle)) == [1]


def test_closing_a_session_ends_its_queries(server, session):
    session.execute(ENDLESS, runAsync=True)
    assert len(queries(server)) == 1
    session.call("CloseSession", session.handle)
    assert queries(server) == []
    assert (
        "Invalid SessionHandle" in session.call("GetCatalogs", session.handle).status.errorMessage
    )
