"""Does what someone who follows one page would do, in the working folder."""

import contextlib
import doctest
import io
import os
import pty
import re
import shlex
import subprocess
import tempfile
import tty
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pages import ROOT, Example
from program_support import TIMEOUT_SECONDS, Server

SHELLS = {"hypertable>": "hql", "hbase>": "hbase", "colonnade:default>": "sql"}
PROMPT = "|".join([r"\$", *SHELLS])
STEP = re.compile(
    rf"^({PROMPT}) ((?:.*\\\n)*.*\n(?: +\.\.\.> .*\n)*)((?:(?!(?:{PROMPT}) ).*\n)*)", re.MULTILINE
)
USUAL_PORTS = {"9090": "hbase", "10000": "hive", "8080": "rest", "4412": "http", "32010": "flight"}
ADDRESS = re.compile(r'(?:localhost|127\.0\.0\.1)(:|", )?(\d*)')
# Each is compared without its number.
CHANGING = re.compile(
    r'(Took|Elapsed time:|Throughput:|timestamp=|"seconds":|"millis":|"id":) *[\d.e-]+|^\d{10}$',
    re.MULTILINE,
)


def require_same(shown: str, *printed: str) -> None:
    """Any of `printed` will do. Blanks may differ, and `...` stands for any text."""
    flags = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    wanted, *got = (CHANGING.sub(r"\1#", text) for text in (shown, *printed))
    if not any(doctest.OutputChecker().check_output(wanted, each, flags) for each in got):
        raise AssertionError(f"The page shows:\n{shown}\nBut it printed:\n{printed[-1]}")


class Reader:
    def __init__(self, serve: Callable[[], Server]) -> None:
        self._serve = serve
        self._server: Server | None = None
        self._python_names: dict[str, Any] = {}
        self._cpp: list[str] = []
        self._variables = Path(".variables").absolute()
        self._variables.touch()

    def follow(self, example: Example) -> None:
        if "given" in example.marks:
            self._run_in_bash(example.marks["given"])
        if "not run" in example.marks or re.search(r"^\./dev ", example.text, re.MULTILINE):
            return
        if "file" in example.marks:
            Path(example.marks["file"]).write_text(example.text)
            return
        if example.language in ("", "cmake", "json", "toml"):
            return
        run = {
            "sh": self._run_commands,
            "console": self._run_session,
            "sql": self._run_sql,
            "python": self._run_python,
            "pycon": self._run_python_session,
            "cpp": self._cpp.append,
        }[example.language]
        printed = run(ADDRESS.sub(self._own_address, example.text))
        if example.shown is not None:
            require_same(example.shown, printed or "")

    def finish(self) -> None:
        """Runs the page's C++ as one program, in which each example sees those before it."""
        if not self._cpp:
            return
        body = "".join("{\n" + text for text in self._cpp) + "}" * len(self._cpp)
        includes = re.compile(r"^#include .*\n", re.MULTILINE)
        head = "".join(includes.findall(body))
        Path("page.cc").write_text(f"{head}int main() {includes.sub('', body)}")
        self._run_in_bash(
            "lib=$(dirname $(command -v colonnade))/..\n"
            "export LD_LIBRARY_PATH=$lib:$COLONNADE_TOOLCHAIN/lib\n"
            f"$CXX -std=c++20 -I{ROOT}/include page.cc -L$lib -lcolonnade -o page\n"
            "./page"
        )

    def _own_address(self, address: re.Match[str]) -> str:
        """A server is started on free ports when an example first calls one."""
        assert address[2] in USUAL_PORTS, f"{address[0]} needs one of the server's ports"
        self._server = self._server or self._serve()
        return f"{self._server.host}{address[1]}{self._server.ports[USUAL_PORTS[address[2]]]}"

    def _run_in_bash(self, commands: str, succeeds: bool = True) -> tuple[str, str]:
        """Returns the output, which goes to a terminal, and the messages. Variables last."""
        script = f"source {self._variables}; set -ae -o pipefail\n{commands}\n"
        screen, terminal = pty.openpty()
        tty.setraw(terminal)
        with open(screen, "rb", buffering=0) as output, tempfile.TemporaryFile("w+") as errors:
            process = subprocess.Popen(
                [
                    "timeout",
                    str(TIMEOUT_SECONDS),
                    "bash",
                    "-c",
                    f"{script}export >{self._variables}",
                ],
                stdin=subprocess.DEVNULL,
                stdout=terminal,
                stderr=errors,
            )
            os.close(terminal)
            printed = b""
            with contextlib.suppress(OSError):  # A terminal ends with an error.
                while piece := output.read(1 << 16):
                    printed += piece
            status = process.wait()
            errors.seek(0)
            messages = errors.read()
        assert (status == 0) == succeeds, f"{commands}\nended with status {status}:\n{messages}"
        return printed.decode(), messages

    def _run_commands(self, text: str) -> str:
        return self._run_in_bash(text)[0]

    def _run_session(self, text: str) -> None:
        assert STEP.match(text), "A session begins with a prompt"
        for prompt, typed, shown in STEP.findall(text):
            if typed == "colonnade serve &\n":
                self._server = self._server or self._serve()
                continue
            command = typed
            if prompt in SHELLS:
                statement = re.sub(r"\n +\.\.\.> ", "\n", typed).rstrip()
                command = f"colonnade {SHELLS[prompt]} -e {shlex.quote(statement)}"
            output, messages = self._run_in_bash(command, not shown.lower().startswith("error:"))
            require_same(shown, output, output + messages)

    def _run_sql(self, text: str) -> None:
        """Comments at the end give the rows."""
        printed, _ = self._run_in_bash(f"colonnade sql --format tsv -e {shlex.quote(text)}")
        if rows := re.search(r"(?:^-- .*\n)+\Z", text, re.MULTILINE):
            require_same(re.sub(r"(?m)^-- ", "", rows[0]), printed)

    def _run_python(self, text: str) -> str:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(text, self._python_names)
        return printed.getvalue()

    def _run_python_session(self, text: str) -> None:
        session = doctest.DocTestParser().get_doctest(text, self._python_names, "page", None, 0)
        report: list[str] = []
        runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
        failed, tried = runner.run(session, out=report.append, clear_globs=False)
        self._python_names = session.globs
        assert tried > 0, "A session begins with a prompt"
        assert failed == 0, "".join(report)
