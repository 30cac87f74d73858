"""Command-line options that benchmarks share."""

import argparse
from collections.abc import Collection


def add_names(
    parser: argparse.ArgumentParser, option: str, choices: Collection[str], summary: str
) -> None:
    """Adds an option that picks some of `choices`, which keep their order. It defaults to all."""

    def parse(text: str) -> list[str]:
        if unknown := set(text.split(",")) - set(choices):
            raise argparse.ArgumentTypeError(f"{min(unknown)} is not in {', '.join(choices)}")
        return [name for name in choices if name in text.split(",")]

    everything = ",".join(choices)
    parser.add_argument(option, type=parse, default=everything, metavar="NAME,...", help=summary)
