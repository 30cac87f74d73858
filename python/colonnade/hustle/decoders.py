"""Decoders turn a record into a dict. Bind their other arguments with `functools.partial`."""

import json
from collections.abc import Sequence
from typing import Any


def json_decoder(line: str | bytes) -> Any:
    """Reads one JSON object."""
    return json.loads(line)


def csv_decoder(line: str, fieldnames: Sequence[str], delimiter: str = ",") -> dict[str, str]:
    """Splits a line at each delimiter. Quotes are ordinary characters."""
    return dict(zip(fieldnames, line.rstrip().split(delimiter), strict=False))


def kv_decoder(
    line: tuple[Sequence[Any], Sequence[Any]], kvs: Sequence[str] = ()
) -> dict[str, Any]:
    """Names the items of a pair of sequences, the keys' and then the values'."""
    keys, values = line
    return dict(zip(kvs, [*keys, *values], strict=False))


def fixed_width_decoder(
    line: str, indexes: Sequence[tuple[int, str]] = ((0, "_"),)
) -> dict[str, str]:
    """Cuts a line at each (start, name), and trims the fields. Those named `_` are left out."""
    ends = [*(start for start, _ in indexes[1:]), len(line)]
    fields = zip(indexes, ends, strict=True)
    return {name: line[start:end].strip() for (start, name), end in fields if name != "_"}
