"""Prints the grid, how its times grow, and its worst ratios."""

from collections.abc import Callable, Sequence

from bench.grid.cell import Result
from bench.harness.report import Report, milliseconds

WORST = 15
# Ten times the rows may take this much longer: sorts and missed caches need more than 10.
MOST_GROWTH = 15
# A shorter time says little about growth.
LEAST_SECONDS = 0.02
PLACE = ["Feature", "Shape", "Interface"]
TIMES = ["Colonnade, ms", "Its client's CPU", "Peer, ms", "Speed-up", "Past the client"]


def _place(result: Result) -> list[str]:
    return [result.feature, result.shape, result.interface]


def times(result: Result) -> list[str]:
    client = result.ours.client_seconds
    return [
        milliseconds(result.ours.seconds),
        milliseconds(client) if client else "",
        milliseconds(result.peer.seconds),
        f"{result.speed_up:.2f}x",
        f"{result.speed_up_past_client:.2f}x" if client else "",
    ]


def _matrix(
    report: Report, title: str, results: Sequence[Result], column: Callable[[Result], str]
) -> None:
    ratios = {(each.feature, column(each)): f"{each.speed_up:.2f}" for each in results}
    columns = list(dict.fromkeys(map(column, results)))
    lines = [
        [feature, *(ratios.get((feature, name), "") for name in columns)]
        for feature in dict.fromkeys(each.feature for each in results)
    ]
    if lines:
        report.table(title, ["Feature", *columns], lines)


def _growth(report: Report, results: Sequence[Result]) -> None:
    by_place = {(*_place(each), each.size): each for each in results}
    steps = [
        (large.ours.seconds / small.ours.seconds, large.peer.seconds / small.peer.seconds, large)
        for small in results
        if (large := by_place.get((*_place(small), small.size * 10)))
        and large.ours.seconds >= LEAST_SECONDS
    ]
    if not steps:
        return
    steps.sort(key=lambda step: -step[0])
    lines = [
        [*_place(large), f"{large.size:,}", f"{ours:.1f}x", f"{peer:.1f}x"]
        for ours, peer, large in steps[:WORST]
    ]
    header = [*PLACE, "Size", "Colonnade", "Peer"]
    report.table("The steepest growth from a tenth of the size", header, lines)
    steep = sum(ours > max(MOST_GROWTH, peer) for ours, peer, _ in steps)
    target = f"at most {MOST_GROWTH}x the time, or the peer's growth"
    report.target("Ten times the size", target, f"{steep} of {len(steps)} grow more", not steep)


def show(report: Report, results: Sequence[Result]) -> None:
    sizes = {
        size: [r for r in results if r.size == size] for size in sorted({r.size for r in results})
    }
    for size, cells in sizes.items():
        title = f"Speed-ups at size {size:,}"
        usual = [each for each in cells if each.shape == "plain"]
        known = {each.feature for each in usual}
        usual += [each for each in cells if each.shape == "mapped" and each.feature not in known]
        _matrix(report, f"{title}, by interface", usual, lambda each: each.interface)
        # The first interface to run a feature on a shape is the nearest to the engine.
        nearest = {(each.feature, each.shape): each for each in reversed(cells)}
        by_shape = list(reversed(nearest.values()))
        by_shape.sort(key=cells.index)
        _matrix(report, f"{title}, by shape", by_shape, lambda each: each.shape)
    _growth(report, results)
    for size, cells in sizes.items():
        cells.sort(key=lambda each: each.speed_up_past_client)
        lines = [[*_place(each), *times(each)] for each in cells[:WORST]]
        report.table(f"The worst ratios at size {size:,}", [*PLACE, *TIMES], lines)
        slower = sum(each.speed_up < 1 for each in cells)
        figure = f"{slower} of {len(cells)} are slower"
        report.target(f"Cells at size {size:,}", "none slower than its peer", figure, not slower)
