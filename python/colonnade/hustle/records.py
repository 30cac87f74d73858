"""Turns the records that `insert` is given into batches of rows."""

from __future__ import annotations

import io
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from colonnade import _native
from colonnade.errors import DataError
from colonnade.hustle.column_types import TYPES, Field
from colonnade.hustle.decoders import json_decoder
from colonnade.hustle.results import Row
from colonnade.hustle.schemas import Schema
from colonnade.result import HeldResult

_BATCH_ROWS = 4096
_BATCH_BYTES = 4 * 2**20
_MAX_PROBLEMS = 10
_MAX_PROBLEM_LENGTH = 200


class OutOfRangeError(ValueError):
    """An integer does not fit its column."""


class Stream(NamedTuple):
    name: str
    records: Iterable[Any]


class RecordReader:
    """Counts what it skips, and notes the partitions of what it keeps."""

    def __init__(
        self,
        schema: Schema,
        decoder: Callable[[Any], Any],
        preprocess: Callable[[Any], Any] | None,
        wanted_partitions: Iterable[Any] | None,
    ) -> None:
        self.skipped = 0
        self.out_of_range = 0
        self.problems: list[str] = []
        self.partitions: set[Any] = set()
        self._fields = schema.fields
        self._types = {field.name: field.type.sql for field in schema.fields}
        self._converters = [
            (f.name, _partition_converter(f) if f.name in schema.partitions else _converter(f))
            for f in schema.fields
        ]
        self._decoder = decoder
        self._preprocess = preprocess
        self._partition = next(map(list(self._types).index, schema.partitions), None)
        self._wanted = None
        if wanted_partitions is not None:
            if self._partition is None:
                raise ValueError(f"{schema.name} has no partition for partition_filter to test")
            self._wanted = set(map(self._converters[self._partition][1], wanted_partitions))

    def batches(self, streams: Iterable[Stream], header: bool) -> Iterator[HeldResult]:
        is_plain = self._decoder is json_decoder and self._preprocess is None
        is_plain &= all(field.type in TYPES.values() for field in self._fields)
        # With no rows at all, this still gives the columns.
        yield HeldResult.from_rows(self._types, [])
        for name, records in streams:
            rest = iter(records)
            if header:
                next(rest, None)
            first = 2 if header else 1
            if is_plain:
                yield from self._read_json(name, rest, first)
            else:
                yield from self._read(name, enumerate(rest, first))

    def _read_json(self, stream: str, lines: Iterator[Any], first: int) -> Iterator[HeldResult]:
        columns = [
            (f.name, f.type.sql, f.declared, f.type.bounds[0], min(f.type.bounds[1], 2**63 - 1))
            for f in self._fields
        ]
        wanted = None if self._wanted is None else set(map(str, self._wanted - {None}))
        reader = _native.JsonReader(columns, self._partition, wanted)
        while chunk := _next_lines(lines):
            rows, others = reader.read(chunk)
            yield HeldResult(rows)
            yield from self._read(stream, [(first + i, chunk[i]) for i in others])
            first += len(chunk)
        if self._partition is not None:
            self.partitions.update(map(self._converters[self._partition][1], reader.partitions()))

    def _read(self, stream: str, records: Iterable[tuple[int, Any]]) -> Iterator[HeldResult]:
        rows: dict[int, Row] = {}
        for number, record in records:
            try:
                row = self._row_of(record)
            except Exception as error:
                self._skip(stream, number, error)
                continue
            if row is not None:
                rows[number] = row
            if len(rows) == _BATCH_ROWS:
                yield from self._typed(stream, rows)
                rows = {}
        if rows:
            yield from self._typed(stream, rows)

    def _row_of(self, record: Any) -> Row | None:
        if isinstance(record, str | bytes) and record.isspace():
            return None
        data = self._decoder(record)
        if not isinstance(data, Mapping):
            raise TypeError(f"It decodes to a {type(data).__name__}, not a dict")
        if self._preprocess and (keep := self._preprocess(data)) is not None and not keep:
            return None
        row = []
        for name, convert in self._converters:
            try:
                row.append(convert(data.get(name)))
            except (ValueError, TypeError, ArithmeticError) as error:
                kind = OutOfRangeError if isinstance(error, OutOfRangeError) else ValueError
                raise kind(f"{name}: {error}") from None
        if self._wanted is None or self._partition is None or row[self._partition] in self._wanted:
            return tuple(row)
        return None

    def _typed(self, stream: str, rows: dict[int, Row]) -> Iterator[HeldResult]:
        """`rows` is keyed by the records' numbers."""
        try:
            batch = HeldResult.from_rows(self._types, list(rows.values()))
        except DataError as error:
            # Only the engine knows what fits a type like varchar(3).
            for number, row in rows.items():
                if len(rows) == 1:
                    self._skip(stream, number, error)
                else:
                    yield from self._typed(stream, {number: row})
            return
        if self._partition is not None:
            self.partitions.update(row[self._partition] for row in rows.values())
        yield batch

    def _skip(self, stream: str, number: int, error: Exception) -> None:
        self.skipped += 1
        self.out_of_range += isinstance(error, OutOfRangeError)
        if len(self.problems) < _MAX_PROBLEMS:
            kind = "" if isinstance(error, ValueError) else f"{type(error).__name__}: "
            self.problems.append(f"{stream}:{number}: {kind}{str(error)[:_MAX_PROBLEM_LENGTH]}")


def _next_lines(lines: Iterator[Any]) -> tuple[Any, ...]:
    if isinstance(lines, io.IOBase):
        return tuple(lines.readlines(_BATCH_BYTES))
    return tuple(itertools.islice(lines, _BATCH_ROWS))


def _converter(field: Field) -> Callable[[Any], Any]:
    low, high = field.type.bounds

    def to_integer(value: Any) -> int:
        number = int(value)
        if not low <= number <= high:
            raise OutOfRangeError(f"{number} is outside {field.type.name}'s {low} to {high}")
        return number

    by_kind: dict[str, Callable[[Any], Any]] = {
        "integer": to_integer,
        "text": _to_text,
        "binary": _to_bytes,
        "decimal": lambda value: Decimal(str(value)),
        "double": float,
        "float": float,
        "date": lambda value: date.fromisoformat(str(value)),
        "timestamp": lambda value: datetime.fromisoformat(str(value)),
    }
    by_sql = by_kind.get(field.type.sql.partition("(")[0], field.type.comparable)
    convert = by_kind.get(field.type.kind, by_sql)
    if field.declared and field.type in TYPES.values():
        blank = convert(0 if field.type.kind == "integer" else "")
        return lambda value: convert(value) if value else blank
    return lambda value: None if value is None else convert(value)


def _partition_converter(field: Field) -> Callable[[Any], Any]:
    """SQL keeps the partition of '' as that of NULL."""
    convert = _converter(field)
    return lambda value: None if (converted := convert(value)) == "" else converted


def _to_text(value: Any) -> str:
    text = value.decode() if isinstance(value, bytes) else str(value)
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            raise ValueError(f"{text!r} is not UTF-8") from None
    return text


def _to_bytes(value: Any) -> bytes:
    is_bytes = isinstance(value, bytes | bytearray | memoryview)
    return bytes(value) if is_bytes else str(value).encode()
