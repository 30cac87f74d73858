"""Single-row requests, which wait for a majority in both engines."""

import argparse
import contextlib
import functools

from local_cluster import Engines

from bench.harness.engines import Driver
from bench.harness.measure import Timed, interleaved
from bench.harness.report import Report

TARGET = 0.7
ACTIONS = {"put": "Put of a whole row", "update": "Put of one cell", "get": "Get"}
CLIENTS = (1, 16)


def _run(driver: Driver, action: str, rows: int, threads: int) -> Timed:
    return Timed(**driver.ask(action, rows=rows, threads=threads))


def measure(engines: Engines, args: argparse.Namespace, report: Report) -> None:
    urls = {"colonnade": engines.url("ours"), "driver": engines.url("bare").partition("?")[0]}
    table = []
    with contextlib.ExitStack() as stack:
        drivers = {
            name: stack.enter_context(contextlib.closing(Driver(["cluster_driver", name, url])))
            for name, url in urls.items()
        }
        for action, label in ACTIONS.items():
            for clients in CLIENTS:
                runs = {
                    name: functools.partial(_run, driver, action, args.requests, clients)
                    for name, driver in drivers.items()
                }
                timed = interleaved(runs, args.repeats)
                rates = [args.requests / each.seconds for each in timed.values()]
                ratio = rates[0] / rates[1]
                table.append([label, str(clients), *(f"{r:,.0f}" for r in rates), f"{ratio:.2f}x"])
                report.target(
                    f"{label}, {clients} at once", "0.7x", f"{ratio:.2f}x", ratio >= TARGET
                )
                if action == "get":
                    report.compare(label, {name: each.rows for name, each in timed.items()})
    report.table("Rows a second", ["Request", "Threads", "Colonnade", "Driver", "Ratio"], table)
