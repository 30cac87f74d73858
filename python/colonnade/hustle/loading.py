"""`insert`."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from colonnade.hustle.decoders import json_decoder
from colonnade.hustle.records import RecordReader, Stream
from colonnade.hustle.table import Table, database_of, open_table

Path = str | os.PathLike[str]


class InsertResult(tuple[str, int, dict[Any, str]]):
    """The table's name, the rows written, and each partition written to with its Hustle name."""

    skipped: int
    """How many records could not be stored. Those that a filter dropped are not counted."""
    out_of_range: int
    """How many of those had an integer that its column cannot hold."""
    problems: list[str]
    """Where the first ten were, and why."""


def insert(
    table: Table | str,
    File: Path | None = None,
    streams: Iterable[Iterable[Any]] | None = None,
    preprocess: Callable[[Any], Any] | None = None,
    maxsize: int | None = None,
    tmpdir: str | None = None,
    decoder: Callable[[Any], Any] | None = None,
    lru_size: int | None = None,
    header: bool = False,
    partition_filter: Any = None,
    purge_local: bool = True,
    **settings: Any,
) -> InsertResult:
    """Appends records to a table, in one atomic write. Any that it skips go to standard error.

    Args:
        File: The path of UTF-8 text with a record on each line.
        streams: If there is no `File`, iterables of records.
        preprocess: Edits each decoded dict in place. A false result other than None drops it.
        decoder: Makes a dict of a record. By default, `json_decoder`.
        header: Leaves out the first record of each stream.
        partition_filter: The value, or a list of the values, of the partitions to keep.
        maxsize, tmpdir, lru_size, purge_local: Have no effect.
    """
    if File:
        named = open_files([File])
    elif streams is None:
        raise ValueError("insert needs a File or streams")
    else:
        named = (_named(stream, number) for number, stream in enumerate(streams, 1))
    return load(table, named, decoder, preprocess, header, partition_filter, settings)


def open_files(paths: Iterable[Path]) -> Iterator[Stream]:
    for path in paths:
        # Bytes that are not UTF-8 then spoil only their own record.
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            yield Stream(os.fspath(path), file)


def load(
    table: Table | str,
    streams: Iterable[Stream],
    decoder: Callable[[Any], Any] | None,
    preprocess: Callable[[Any], Any] | None,
    header: bool,
    partition_filter: Any,
    settings: dict[str, Any],
) -> InsertResult:
    table = open_table(table, settings)
    if not isinstance(partition_filter, list | tuple | set | frozenset | range | None):
        partition_filter = [partition_filter]
    reader = RecordReader(table._schema, decoder or json_decoder, preprocess, partition_filter)
    with database_of(table, settings).session() as session:
        count = session.ingest(table._name, reader.batches(streams, header), mode="append")

    values = ("" if value is None else value for value in reader.partitions)
    written = {value: Table.base_tag(table._name, value) for value in values}
    if count and not written:
        written = {"": Table.base_tag(table._name)}
    result = InsertResult((table._name, count, written))
    result.skipped, result.out_of_range = reader.skipped, reader.out_of_range
    result.problems = reader.problems
    if reader.skipped:
        summary = f"Skipped {reader.skipped:,} record{'s' * (reader.skipped > 1)}"
        if reader.out_of_range:
            summary += f", {reader.out_of_range:,} with a value out of range"
        print(f"{summary}:", *reader.problems, sep="\n  ", file=sys.stderr)
    return result


def _named(records: Iterable[Any], number: int) -> Stream:
    if isinstance(records, str | bytes | dict):
        raise ValueError("streams is a list of iterables of records, as in streams=[lines]")
    return Stream(str(getattr(records, "name", f"stream {number}")), records)
