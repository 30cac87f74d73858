"""Generating a tablespace as a Spark job.

Rows cross the shuffle in parcels: Arrow streams, each of one table's rows for one shard. So tables
of any columns share one shuffle, and Spark converts no row on the way.
"""

from __future__ import annotations

import os
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping
from functools import partial, reduce
from itertools import groupby
from pathlib import Path
from typing import Any

import pyarrow
from pyspark import TaskContext
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import to_arrow_schema

from colonnade.spark.generator import TABLE_LISTS, Generator, PartitionMap, Rows

_SAMPLE_ROWS = 100_000
_CHUNK_BYTES = 32 << 20
# `task` and `chunk` keep the input's order, which is that of rows that tie.
_PARCEL = "shard int, name string, task int, chunk int, rows binary"
_ARROW_PARCEL = pyarrow.schema(
    {"shard": "int32", "name": "string", "task": "int32", "chunk": "int32", "rows": "binary"}
)

Batches = Iterable[pyarrow.RecordBatch]


def generate_tablespace(
    descriptor: Mapping[str, Any],
    tables: Mapping[str, DataFrame],
    output: str | os.PathLike[str],
    *,
    memory: str = "1G",
) -> Path:
    """Builds `output/NAME` with a task for each partition, and returns that folder.

    Args:
        descriptor: As for `colonnade tablespace generate`, without `tableInputs`.
        tables: The rows of each of its tables, by name.
        output: A folder that the driver and every executor have at the same path.
        memory: What each task's generator may use, as for `--memory`.
    """
    _check_tables(descriptor, tables)
    schemas = {name: to_arrow_schema(rows.schema, timezone="UTC") for name, rows in tables.items()}
    generator = Generator(descriptor, schemas, memory)
    # With no rows, this finds a mistake in the descriptor before any are read.
    ranges = generator.choose_ranges([])
    keyed = {table["name"]: tables[table["name"]] for table in descriptor["partitionedTables"]}
    if descriptor["nPartitions"] > 1:
        ranges = generator.choose_ranges(_sample(keyed))

    spark = next(iter(tables.values())).sparkSession
    # A shard that gets no rows is built all the same.
    empty = spark.range(len(ranges), numPartitions=1).selectExpr(
        "int(id)", "string(NULL)", "0", "0", "binary(NULL)"
    )
    packed = [
        rows.mapInArrow(partial(_pack, generator, ranges, name, name in keyed), _PARCEL)
        for name, rows in tables.items()
    ]
    parcels = reduce(lambda a, b: a.union(b), [*packed, empty])

    folder = Path(output).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(
        prefix=f".spark-{descriptor['name']}-", dir=folder, ignore_cleanup_errors=True
    ) as store:
        # Executors may run as other users.
        Path(store).chmod(folder.stat().st_mode)
        shuffled = parcels.repartitionById(len(ranges), "shard")
        ordered = shuffled.sortWithinPartitions("shard", "name", "task", "chunk")
        build = partial(_build, generator, ranges, Path(store))
        losses = ordered.mapInArrow(build, "loss string").collect()
        generator.assemble(ranges, Path(store), folder)
    for (loss,) in losses:
        warnings.warn(loss, stacklevel=2)
    return folder / str(descriptor["name"])


def _check_tables(descriptor: Mapping[str, Any], tables: Mapping[str, DataFrame]) -> None:
    described = [table for kind in TABLE_LISTS for table in descriptor.get(kind, [])]
    names = [table.get("name") for table in described]
    if set(names) != set(tables):
        raise ValueError(f"The descriptor has the tables {names}, but {list(tables)} have rows")
    if any("tableInputs" in table for table in described):
        raise ValueError("The rows come from data frames, so leave tableInputs out")


def _sample(tables: Mapping[str, DataFrame]) -> Rows:
    fraction = min(_SAMPLE_ROWS / max(sum(rows.count() for rows in tables.values()), 1), 1.0)
    return [(name, rows.sample(fraction, seed=0).toArrow()) for name, rows in tables.items()]


def _chunks(batches: Batches) -> Iterator[pyarrow.Table]:
    """Gathers enough rows to repay starting the generator."""
    held, size = [], 0
    for batch in batches:
        held.append(batch)
        size += batch.nbytes
        if size >= _CHUNK_BYTES:
            yield pyarrow.Table.from_batches(held)
            held, size = [], 0
    if held:
        yield pyarrow.Table.from_batches(held)


def _by_shard(rows: pyarrow.Table, shards: list[int]) -> Iterator[tuple[int, pyarrow.Table]]:
    places: dict[int, list[int]] = {}
    for place, shard in enumerate(shards):
        places.setdefault(shard, []).append(place)
    # Taking from many chunks would join them each time.
    whole = rows.combine_chunks()
    return ((shard, whole.take(wanted)) for shard, wanted in places.items())


def _pack(
    generator: Generator, ranges: PartitionMap, name: str, is_keyed: bool, batches: Batches
) -> Iterator[pyarrow.RecordBatch]:
    context = TaskContext.get()
    task = context.partitionId() if context else 0
    for chunk, rows in enumerate(_chunks(batches)):
        shares = (
            _by_shard(rows, generator.route(name, rows, ranges))
            if is_keyed
            else ((shard, rows) for shard in range(len(ranges)))
        )
        for shard, share in shares:
            stream = pyarrow.BufferOutputStream()
            with pyarrow.ipc.new_stream(stream, share.schema) as writer:
                writer.write_table(share)
            parcel = shard, name, task, chunk, stream.getvalue().to_pybytes()
            yield pyarrow.record_batch([[value] for value in parcel], schema=_ARROW_PARCEL)


def _build(
    generator: Generator, ranges: PartitionMap, store: Path, batches: Batches
) -> Iterator[pyarrow.RecordBatch]:
    parcels = (parcel for batch in batches for parcel in batch.to_pylist())
    for shard, own in groupby(parcels, lambda parcel: parcel["shard"]):
        rows = (
            (parcel["name"], pyarrow.ipc.open_stream(parcel["rows"]).read_all())
            for parcel in own
            if parcel["name"] is not None
        )
        for loss in generator.build(rows, ranges[shard], store):
            yield pyarrow.record_batch({"loss": [f"Partition {shard}: {loss}"]})
