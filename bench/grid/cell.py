"""One cell of the grid: a way to run a feature on each side, and what was measured."""

from collections.abc import Callable
from dataclasses import dataclass

from bench.harness.measure import Rows, Timed


@dataclass(frozen=True)
class Side:
    # Is told how many runs came before.
    run: Callable[[int], Timed]
    # Gives the answer afterwards, where the last run's rows are not it.
    check: Callable[[], Rows] | None = None


@dataclass(frozen=True)
class Cell:
    feature: str
    ours: Side
    peer: Side


@dataclass(frozen=True)
class Result:
    shape: str
    interface: str
    feature: str
    size: int
    ours: Timed
    peer: Timed

    @property
    def speed_up(self) -> float:
        return self.peer.seconds / self.ours.seconds

    @property
    def speed_up_past_client(self) -> float:
        """With the peer charged for the same client, whose cost no server can change."""
        return (self.peer.seconds + self.ours.client_seconds) / self.ours.seconds
