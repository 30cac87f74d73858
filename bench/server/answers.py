"""Sends the same random calls to both servers, through each gateway, and compares the answers."""

import argparse
import re
import subprocess
import time
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from thriftpy2.thrift import TException

from bench.harness.measure import Rows, progress
from bench.harness.report import Report
from bench.server import servers, steps
from bench.server.choices import KEYS, LIVE, TIMED, VERSIONS, Choices
from bench.server.clients import Rest, Thrift, wire

# Clients look for these in a message.
JAVA_CLASSES = re.compile(r"(?:TableNot(?:Found|Enabled|Disabled)|NoSuchColumnFamily)Exception")
# Larger timestamps come from a server's clock.
GIVEN_TIMES = 10**9


def plain(value: Any) -> Any:
    """Leaves out what must differ: the clock's times, and HBase's list of its storage settings."""
    if hasattr(value, "thrift_spec"):
        return plain({name: each for name, each in vars(value).items() if name != "attributes"})
    if isinstance(value, dict):
        return {
            name: "now" if name == "timestamp" and each > GIVEN_TIMES else plain(each)
            for name, each in sorted(value.items())
        }
    return [plain(each) for each in value] if isinstance(value, list | tuple) else value


def ask_thrift(client: Thrift, step: steps.Step) -> Any:
    try:
        answer = client.call(*step)
        if step[0] == "openScanner":
            fetch, close = "getScannerRows", "closeScanner"
        elif step[0].startswith("scannerOpen"):
            fetch, close = "scannerGetList", "scannerClose"
        else:
            return answer
        pages = list(iter(lambda: client.call(fetch, answer, 3), []))
        client.call(close, answer)
        return pages
    except TException as error:
        return [type(error).__name__, *JAVA_CLASSES.findall(str(error))[:1]]


def ask_rest(client: Rest, step: steps.Step) -> Any:
    status, answer = client.call(*step)
    if status != 201 or answer is None:
        return status, answer
    path = urlsplit(answer).path
    pages = [client.call("GET", path)]
    while pages[-1][0] == 200:
        pages.append(client.call("GET", path))
    return pages, client.call("DELETE", path)


def run_steps(ask: Callable[[steps.Step], Any], script: list[steps.Step]) -> list[str]:
    answers = []
    for step in script:
        answers.append(repr(plain(ask(step))))
        if LIVE in repr(step):
            # In HBase a delete would hide a put of the same millisecond.
            time.sleep(0.002)
    return answers


def answers_of(server: servers.Server, gateway: str, script: list[steps.Step]) -> list[str]:
    if gateway == "rest":
        with Rest(server.ports[gateway]) as rest:
            return run_steps(partial(ask_rest, rest), script)
    with Thrift(2 if gateway == "thrift2" else 1, server.ports[gateway]) as thrift:
        return run_steps(partial(ask_thrift, thrift), script)


def compare_import(ours: servers.Server, theirs: servers.Server, report: Report) -> None:
    source = f"thrift_{TIMED}"
    url = f"hbase://127.0.0.1:{theirs.ports['thrift']}/{source}?framed"
    command = ["colonnade", "import", url, "--table=copy", f"--db={ours.folder / 'db'}"]
    subprocess.run(command, check=True)

    def every_cell(server: servers.Server, table: str) -> Rows:
        scan = wire(2).Scan(versions=VERSIONS[TIMED])
        return [answers_of(server, "thrift2", [("getScannerResults", table, scan, len(KEYS))])]

    cells = {"HBase": every_cell(theirs, source), "Colonnade": every_cell(ours, "copy")}
    report.compare("An imported table", cells)


def compare(args: argparse.Namespace, report: Report) -> None:
    progress("Starting both servers, with every gateway")
    with (
        servers.colonnade(False, args.threads) as ours,
        servers.hbase(False, args.hbase_server_type, every_gateway=True) as theirs,
    ):
        for gateway, setup, step in [
            ("thrift", steps.thrift1_setup, steps.thrift1_step),
            ("thrift2", steps.thrift2_setup, steps.thrift2_step),
            ("rest", steps.rest_setup, steps.rest_step),
        ]:
            progress(f"  {gateway}")
            choices, prefix = Choices(args.seed), f"{gateway}_"
            script = setup(prefix) + [step(choices, prefix) for _ in range(args.steps)]
            answers = (answers_of(server, gateway, script) for server in (theirs, ours))
            for call, expected, actual in zip(script, *answers, strict=True):
                report.compare(
                    f"{gateway} {call}", {"HBase": [[expected]], "Colonnade": [[actual]]}
                )
        compare_import(ours, theirs, report)
