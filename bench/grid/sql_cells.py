"""The cells that run SQL beside DuckDB."""

import os
from collections.abc import Collection, Iterator
from dataclasses import replace

from bench.grid.cell import Cell, Side
from bench.grid.dataset import Dataset
from bench.grid.sql_clients import PAIRS, Client
from bench.grid.statements import FEATURES, Feature, Text
from bench.harness.measure import Timed, seconds_of


def sync_file(path: os.PathLike[str] | str) -> None:
    with open(path, "rb") as file:
        os.fsync(file.fileno())


def _side(feature: Feature, client: Client, is_peer: bool, values: dict[str, object]) -> Side:
    def statements(text: Text, n: int = 0) -> list[str]:
        return (text if isinstance(text, str) else text[is_peer]).format(n=n, **values).split(";")

    def run(n: int) -> Timed:
        if feature.prepare:
            client.run(statements(feature.prepare))
        script = statements(feature.text, n)
        timed = client.fetch(script[0]) if feature.bulk else client.run(script)
        if is_peer and feature.output:
            file = feature.output.format(**values)
            return replace(timed, seconds=timed.seconds + seconds_of(lambda: sync_file(file)))
        return timed

    return Side(
        run, (lambda: client.run(statements(feature.check)).rows) if feature.check else None
    )


def cells(data: Dataset, interface: str, features: Collection[str]) -> Iterator[Cell]:
    chosen = {
        name: feature
        for name, feature in FEATURES.items()
        if name in features and (interface == "cpp" or not feature.variation)
    }
    if not chosen or interface not in PAIRS or (interface != "cpp" and data.name != "plain"):
        return
    with PAIRS[interface](data) as pair:
        values = {
            "rows": data.rows,
            "moved": data.share_of(pair.most_values),
            "exports": data.exports,
            "columns": data.column_list(),
            "our_layout": data.our_layout,
            "primary_key": ", PRIMARY KEY (id)" if data.shape.mapped else "",
        }
        for name, feature in chosen.items():
            ours = _side(feature, pair.ours, False, values)
            yield Cell(name, ours, _side(feature, pair.peer, True, values))
