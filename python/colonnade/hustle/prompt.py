"""A Python prompt with Hustle's API and every table at hand."""

import argparse
import ast
import code
import contextlib
import inspect
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from colonnade import hustle
from colonnade.core import column_fn
from colonnade.errors import Error
from colonnade.hustle import sketches
from colonnade.hustle.settings import Settings, overrides

_AGGREGATES_OF_SKETCHES = [sketches.h_cardinality, sketches.h_minhash_merge, sketches.h_union]
_API: dict[str, Any] = {
    **{name: getattr(hustle, name) for name in hustle.__all__},
    **{name: getattr(column_fn, name) for name in column_fn.__all__},
    **{function.__name__: function for function in _AGGREGATES_OF_SKETCHES},
}


def commands() -> None:
    """Prints this list. help(select) says more."""
    for name, value in sorted({**_API, "commands": commands}.items()):
        if inspect.isfunction(value) or value is hustle.Table:
            print(f"{name:<16} {(inspect.getdoc(value) or '').splitlines()[0]}")


class _Console(code.InteractiveConsole):
    failed = False

    def showtraceback(self) -> None:
        """A mistake in a query needs no traceback."""
        self.failed = True
        error = sys.exception()
        if isinstance(error, ValueError | Error):
            self.write(f"{type(error).__name__}: {error}\n")
        else:
            super().showtraceback()


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-s", "--settings", help="a YAML file, in place of ~/.hustle")
    parser.add_argument("-d", "--no-dump", action="store_true", help="return rows, not print them")
    parser.add_argument("--server", help="a folder, or a colonnade:// URL")
    args = parser.parse_args(arguments)
    chosen = {"settings_file": args.settings, "server": args.server}
    overrides.update({key: value for key, value in chosen.items() if value}, dump=not args.no_dump)
    try:
        tables = {name: hustle.Table.from_tag(name) for name in hustle.get_tables()}
    except (Error, OSError, ValueError) as error:
        print(f"ERROR: {error}", file=sys.stderr)
        return 1
    names = {**tables, **_API, "commands": commands, "overrides": overrides}
    console = _Console(names)
    sys.path.insert(0, "")
    if sys.stdin.isatty():
        with _line_editing(names):
            console.interact("Hustle on Colonnade. Try commands() or tables().", "")
        return 0
    for statement in ast.parse(sys.stdin.read(), "<stdin>").body:
        console.runcode(compile(ast.Interactive([statement]), "<stdin>", "single"))
    return int(console.failed)


@contextlib.contextmanager
def _line_editing(names: dict[str, Any]) -> Iterator[None]:
    import readline
    import rlcompleter

    readline.set_completer(rlcompleter.Completer(names).complete)
    is_libedit = "libedit" in (readline.__doc__ or "")
    readline.parse_and_bind("bind ^I rl_complete" if is_libedit else "tab: complete")
    readline.set_history_length(Settings()["history_size"])
    history = Path.home() / ".colonnade_hustle_history"
    # The prompt is of use even where history cannot be kept.
    with contextlib.suppress(OSError):
        history.touch(mode=0o600)
        readline.read_history_file(history)
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            readline.write_history_file(history)
