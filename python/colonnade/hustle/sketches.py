"""Sketches of sets, to store in `binary` columns, and the aggregates that merge them.

src/expr/aggregate/sketches.h describes the formats.
"""

from __future__ import annotations

import hashlib
import struct
from collections.abc import Iterable

from colonnade.hustle.column_types import TYPES
from colonnade.hustle.expressions import Aggregation, Column, EngineAggregation

_DENSE_BITS = 12
_SPARSE_BITS = 26
_MAX_SPARSE_ENTRIES = 1024
_MINHASH_MARK = b"MH\1"


def h_cardinality(col: Column) -> Aggregation:
    """The estimated number of distinct members in a column of `HyperLogLog` sketches."""
    return EngineAggregation("cardinality", col, lambda _: ("hll_count({})", TYPES["int64"]))


def h_union(col: Column) -> Aggregation:
    """A column of `HyperLogLog` sketches, merged into one."""
    return EngineAggregation("union", col, lambda _: ("hll_merge({})", TYPES["binary"]))


def h_minhash_merge(col: Column) -> Aggregation:
    """A column of `MinHash` sketches, merged into one."""
    return EngineAggregation("minhash_merge", col, lambda _: ("minhash_merge({})", TYPES["binary"]))


class HyperLogLog:
    """Counts distinct members in at most 4 KiB. Members with the same `str` are the same."""

    def __init__(self, members: Iterable[object] = ()) -> None:
        self._hashes: set[int] = set()  # Those that are not yet in the registers.
        self._registers = bytearray()
        for member in members:
            self.add(member)

    def add(self, member: object) -> None:
        self._hashes.add(_hash(member))
        if len(self._hashes) > _MAX_SPARSE_ENTRIES:
            self._make_dense()

    def dumps(self) -> bytes:
        if self._registers:
            self._make_dense()
            return b"HD\1" + self._registers
        splits = (_split(each, _SPARSE_BITS) for each in self._hashes)
        entries = sorted({first << (32 - _SPARSE_BITS) | rank for first, rank in splits})
        return b"HS\1" + struct.pack(f"<{len(entries)}I", *entries)

    def _make_dense(self) -> None:
        self._registers = self._registers or bytearray(2**_DENSE_BITS)
        while self._hashes:
            first, rank = _split(self._hashes.pop(), _DENSE_BITS)
            self._registers[first] = max(self._registers[first], rank)


class MinHash:
    """Estimates how alike two sets are, from the `size` smallest hashes of each."""

    def __init__(self, members: Iterable[object] = (), size: int = 1024) -> None:
        if size < 1:
            raise ValueError(f"size must be positive, but is {size}")
        self.size = size
        self._hashes: set[int] = set()
        for member in members:
            self.add(member)

    def add(self, member: object) -> None:
        self._hashes.add(_hash(member))
        if len(self._hashes) > 2 * self.size:
            self._hashes = set(self._smallest())

    def jaccard(self, other: MinHash) -> float:
        """The share of the two sets' union that is in both."""
        sample = sorted(self._hashes | other._hashes)[: min(self.size, other.size)]
        shared = self._hashes.intersection(other._hashes, sample)
        return len(shared) / len(sample) if sample else 1.0

    def dumps(self) -> bytes:
        hashes = self._smallest()
        return _MINHASH_MARK + struct.pack(f"<I{len(hashes)}Q", self.size, *hashes)

    @classmethod
    def loads(cls, sketch: bytes) -> MinHash:
        body = sketch.removeprefix(_MINHASH_MARK)
        if body == sketch or len(body) % 8 != 4:
            raise ValueError("The bytes are not a MinHash sketch")
        size, *hashes = struct.unpack(f"<I{len(body) // 8}Q", body)
        loaded = cls(size=size)
        loaded._hashes = set(hashes)
        return loaded

    def _smallest(self) -> list[int]:
        return sorted(self._hashes)[: self.size]


def _hash(member: object) -> int:
    data = member if isinstance(member, bytes) else str(member).encode()
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), "little")


def _split(hashed: int, bits: int) -> tuple[int, int]:
    """Returns a hash's first bits, and the rank of the rest."""
    first, rest = divmod(hashed, 2 ** (64 - bits))
    return first, 64 - bits + 1 - rest.bit_length()
