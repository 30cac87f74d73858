"""Single-row requests, which wait for a majority in both engines."""

import argparse
import contextlib
import math
import random
from dataclasses import dataclass, field
from typing import Any

import pymongo
from local_cluster import Engines

from bench.harness.engines import Driver
from bench.harness.measure import Rows
from bench.harness.report import Report

TARGET = 0.7
ACTIONS = {"put": "Put of a whole row", "update": "Put of one cell", "get": "Get"}
CLIENTS = (1, 16)
# The disk's speed drifts within seconds, so the engines take turns that are much shorter.
TURN_REQUESTS = 160
# Few, so that each is changed often and Colonnade pays for the puts that must read their row.
ROWS = 200


@dataclass
class Totals:
    seconds: float = 0
    round_trips: int = 0
    digests: Rows = field(default_factory=list)


def _commands(router: Any) -> int:
    """The reads and writes of documents that the router has been asked for so far."""
    counts = router.admin.command("serverStatus")["metrics"]["commands"]
    names = ("find", "insert", "update", "delete", "findAndModify", "appendOplogNote")
    return sum(counts[name]["total"] for name in names)


def _take_turns(
    router: Any, drivers: dict[str, Driver], action: str, threads: int, turns: int
) -> dict[str, Totals]:
    """Sums the turns, since a median would leave out costs that come only now and then."""
    for driver in drivers.values():
        driver.ask(action, rows=list(range(ROWS)), threads=threads)
    totals = {name: Totals() for name in drivers}
    choices = random.Random(threads)
    order = list(drivers)
    counted = _commands(router)
    for _ in range(turns):
        rows = choices.sample(range(ROWS), TURN_REQUESTS)
        for name in order:
            reply = drivers[name].ask(action, rows=rows, threads=threads)
            before, counted = counted, _commands(router)
            totals[name].seconds += reply["seconds"]
            totals[name].round_trips += counted - before
            totals[name].digests += reply["rows"]
        order.reverse()
    return totals


def measure(engines: Engines, args: argparse.Namespace, report: Report) -> None:
    urls = {"colonnade": engines.url("ours"), "driver": engines.url("bare").partition("?")[0]}
    turns = math.ceil(args.requests / TURN_REQUESTS)
    requests = turns * TURN_REQUESTS
    table = []
    with contextlib.ExitStack() as stack:
        router: Any = stack.enter_context(pymongo.MongoClient(urls["driver"]))
        drivers = {
            name: stack.enter_context(contextlib.closing(Driver(["cluster_driver", name, url])))
            for name, url in urls.items()
        }
        for action, label in ACTIONS.items():
            for clients in CLIENTS:
                totals = _take_turns(router, drivers, action, clients, turns)
                rates = [f"{requests / each.seconds:,.0f}" for each in totals.values()]
                ratio = totals["driver"].seconds / totals["colonnade"].seconds
                trips = totals["colonnade"].round_trips / requests
                table.append([label, str(clients), *rates, f"{ratio:.2f}x", f"{trips:.2f}"])
                report.target(
                    f"{label}, {clients} at once", "0.7x", f"{ratio:.2f}x", ratio >= TARGET
                )
                if action == "get":
                    report.compare(label, {name: each.digests for name, each in totals.items()})
    heading = ["Request", "Threads", "Colonnade", "Driver", "Ratio", "Our round trips"]
    report.table("Rows a second", heading, table)
