"""What the client refuses, with no server or with one that misbehaves."""

import subprocess

import pytest
import wire
from wire import DENIED, FAILURE, text

OFFER_FILE, CREATE_OUTPUT = 100, 114


def run(colonnade, url, subcommand, *args):
    command = [colonnade.program, subcommand, "--db", url, *args]
    options = {"cwd": colonnade.db.parent, "env": colonnade.env, "timeout": wire.TIMEOUT_SECONDS}
    return subprocess.run(command, input="", capture_output=True, text=True, check=False, **options)


@pytest.mark.parametrize(
    ("command", "operation", "path", "allowed"),
    [
        (["sql", "-e", "load data local inpath 'a' into table t"], OFFER_FILE, "a", True),
        (["sql", "-e", "load data local inpath 'a' into table t"], OFFER_FILE, "b", False),
        (["sql", "-e", "load data inpath 'a' into table t"], OFFER_FILE, "a", False),
        (["sql", "-e", "select 'a'"], OFFER_FILE, "a", False),
        (["import", "a", "--table", "b"], OFFER_FILE, "a", True),
        (["import", "a", "--table", "b"], OFFER_FILE, "b", False),
        (["hql", "-e", "load data infile 'a' into file 'b'"], OFFER_FILE, "a", True),
        (["hql", "-e", "load data infile 'a' into file 'b'"], OFFER_FILE, "b", False),
        (["hql", "-e", "load data infile 'a' into file 'b'"], CREATE_OUTPUT, "b", True),
        (["hql", "-e", "load data infile 'a' into file 'b'"], CREATE_OUTPUT, "a", False),
        (["hql", "-e", "load data infile 'a' into table b"], CREATE_OUTPUT, "b", False),
    ],
)
def test_a_server_gets_only_the_files_that_a_statement_names(
    colonnade, tmp_path, command, operation, path, allowed
):
    for name in "ab":
        (tmp_path / name).write_text("mine")
    errors = []

    def converse(frames):
        frames.receive()
        errors.append(frames.error_of(operation, text(path)))
        frames.send(FAILURE, b"\0" + text("Enough"))

    with wire.mock_server(converse) as url:
        assert "Enough" in run(colonnade, url, *command).stderr
    assert errors == [None if allowed else DENIED]
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == dict.fromkeys(
        "ab", "mine"
    )


def test_a_statement_whose_connection_is_lost_is_not_sent_again(colonnade):
    requests = []
    with wire.mock_server(lambda frames: requests.append(frames.receive())) as url:
        done = run(colonnade, url, "hbase", "-e", "incr 't', 'r', 'f:q'")
    assert (done.returncode, len(requests)) == (1, 1)
    assert "may or may not have been applied" in done.stderr


@pytest.mark.parametrize(
    "url",
    [
        "colonade://ana:s3cret@127.0.0.1",
        "colonnade://ana:s3cret@127.0.0.1:99999",
        "colonnade://ana:s3cret%zz@127.0.0.1",
        "colonnade://ana:s3cret@",
        "colonnade://ana:s3cret",
    ],
)
def test_a_bad_url_is_explained_without_its_password(colonnade, tmp_path, url):
    done = run(colonnade, url, "sql")
    assert (done.returncode, "s3cret" in done.stderr) == (1, False)
    assert "colonnade://[user[:password]@]host[:port]" in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_misplaced_url_is_quoted_without_its_password(colonnade):
    error = colonnade.fails("sql", "colonnade://ana:s3cret@127.0.0.1")
    assert "colonnade://ana@127.0.0.1" in error


def test_commands_that_collide_are_told_what_to_do(colonnade):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(colonnade.command("sql"), **pipes) as first:
        first.stdin.write(b"select 1;\n")
        first.stdin.flush()
        first.stdout.readline()
        assert f"colonnade serve --db {colonnade.db}" in colonnade.fails("hbase", "-e", "list")
