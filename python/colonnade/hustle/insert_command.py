"""Loads files into a Hustle table, in one atomic write."""

import argparse
import functools
import pkgutil
import sys
from collections.abc import Sequence
from pathlib import Path

from colonnade.errors import Error
from colonnade.hustle.decoders import csv_decoder
from colonnade.hustle.loading import load, open_files


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    args = parser.parse_intermixed_args(arguments)
    if args.disco_chunk:
        parser.error("Disco's chunks are not supported. Write them out with `ddfs xcat` first")
    if not args.files and not args.list_file:
        parser.error("name some FILES, or a list of them with -f")
    preprocess = decoder = None
    if args.preprocess:
        sys.path.insert(0, "")
        try:
            preprocess = pkgutil.resolve_name(args.preprocess)
        except (ImportError, AttributeError, ValueError) as error:
            parser.error(f"cannot load {args.preprocess}: {error}")
    if args.csv_fields:
        # Hustle splits the names at the delimiter.
        names = args.csv_fields.replace(args.delimiter, ",").split(",")
        decoder = functools.partial(_decode_csv, names, args.delimiter)
    settings = {"server": args.server} if args.server else {}
    try:
        listed = args.list_file.read_text("utf-8-sig").splitlines() if args.list_file else []
        files = open_files([*filter(None, map(str.strip, listed)), *args.files])
        name, count, _ = result = load(
            args.table, files, decoder, preprocess, args.header, None, settings
        )
    except (Error, OSError, ValueError) as error:
        print(f"ERROR: {error}", file=sys.stderr)
        return 1
    print(f"Inserted {count:,} row{'s' * (count != 1)} into {name}")
    return 1 if result.skipped and not count else 0


def _decode_csv(names: Sequence[str], delimiter: str, line: str) -> dict[str, str]:
    if len(names) > 1 and delimiter not in line:
        raise ValueError(f"The line has no {delimiter!r}. Name its separator with --delimiter")
    return csv_decoder(line, names, delimiter)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", metavar="TABLE")
    parser.add_argument("files", metavar="FILES", nargs="*", help="JSON, one object a line")
    parser.add_argument("-s", "--server", help="a folder, or a colonnade:// URL")
    parser.add_argument("-f", dest="list_file", type=Path, help="a file that lists the files")
    parser.add_argument(
        "-p", dest="preprocess", metavar="MODULE.FUNCTION", help="edits each record"
    )
    parser.add_argument("--csv-fields", metavar="A,B", help="read CSV that has these fields")
    parser.add_argument("--delimiter", default=",", help="of the CSV")
    parser.add_argument("--header", action="store_true", help="leave out each file's first line")
    parser.add_argument("-m", "--maxsize", help="has no effect")
    parser.add_argument("-t", "--tmpdir", help="has no effect")
    parser.add_argument("--disco-chunk", action="store_true", help=argparse.SUPPRESS)
    return parser


if __name__ == "__main__":
    sys.exit(main())
