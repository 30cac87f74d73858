"""Runs clang-tidy over the project's C++ in a fraction of the usual time.

Parsing library headers is most of the cost of a file, so the sources of a folder are checked as
one translation unit, which also shows that they build in any batches. A source that was clean is
skipped until it, a project header that it includes, its flags or the checks change.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CONFIG = ROOT / ".clang-tidy"
INCLUDE = re.compile(r'^\s*#\s*include "([^"]+)"', re.MULTILINE)
FINDING = re.compile(r"^(?=\S+:\d+:\d+: (?:error|warning): )", re.MULTILINE)


@dataclass(frozen=True)
class Options:
    flags: tuple[str, ...]
    # Included as text, since Clang cannot read GCC's precompiled form of them.
    precompiled: tuple[str, ...]


@dataclass(frozen=True)
class Unit:
    options: Options
    sources: tuple[Path, ...]


@cache
def toolchain_flags(compiler: str) -> list[str]:
    """Points Clang at the standard library of the GCC that builds the project."""

    def ask(option: str) -> str:
        return subprocess.check_output([compiler, option], text=True).strip()

    install_dir = Path(ask("-print-libgcc-file-name")).parent
    return [
        f"--target={ask('-dumpmachine')}",
        f"--sysroot={ask('-print-sysroot')}",
        f"--gcc-install-dir={install_dir}",
    ]


def clang_options(command: str) -> Options:
    """Keeps the parts of a GCC command that change the meaning of the code."""
    words = iter(shlex.split(command))
    flags = [*toolchain_flags(next(words)), "-Wno-unknown-warning-option", "-ferror-limit=0"]
    precompiled = []
    for word in words:
        if word == "-include":
            precompiled.append(next(words))
        elif word == "-isystem":
            flags += [word, next(words)]
        elif word.startswith(("-D", "-I", "-W", "-m", "-std=")) and word != "-DNDEBUG":
            flags.append(word)
    return Options(tuple(flags), tuple(precompiled))


@cache
def included_by(file: Path) -> list[Path]:
    folders = [file.parent, ROOT / "include", ROOT / "src", ROOT / "tests"]
    paths = [folder / name for name in INCLUDE.findall(file.read_text()) for folder in folders]
    return list(dict.fromkeys(path.resolve() for path in paths if path.exists()))


def sources_of(compiled: Path) -> list[Path]:
    """CMake compiles sources in batches, through files that only include them."""
    return included_by(compiled) if compiled.parent.name == "Unity" else [compiled]


def fingerprint(source: Path, options: Options) -> str:
    files = [source]
    for file in files:
        files += [header for header in included_by(file) if header not in files]
    digest = hashlib.sha256(repr(options).encode())
    for file in [*files, CONFIG, Path(__file__), ROOT / "requirements/lint.txt"]:
        digest.update(file.read_bytes())
    return digest.hexdigest()


def run_clang_tidy(unit: Unit) -> subprocess.CompletedProcess[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".cc") as file:
        for path in (*unit.options.precompiled, *unit.sources):
            print(f'#include "{path}"', file=file, flush=True)
        command = ["clang-tidy", "--quiet", f"--config-file={CONFIG}", file.name, "--"]
        return subprocess.run(
            [*command, *unit.options.flags], capture_output=True, text=True, check=False
        )


def check(unit: Unit, stamps: dict[Path, Path]) -> list[str]:
    """Returns the findings, and stamps the sources if there are none."""
    done = run_clang_tidy(unit)
    if done.returncode == 0:
        for source in unit.sources:
            stamps[source].touch()
        return []
    return [text for text in FINDING.split(done.stdout) if text] or [done.stderr]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="a configured build folder")
    parser.add_argument("folders", nargs="*", default=["src", "tests", "bench"])
    args = parser.parse_args()
    wanted = [(ROOT / folder).resolve() for folder in args.folders]
    clean = Path(os.environ["COLONNADE_CACHE"]) / "tidy"
    clean.mkdir(exist_ok=True)

    stamps: dict[Path, Path] = {}
    groups: dict[tuple[Path, Options], list[Path]] = defaultdict(list)
    for entry in json.loads((args.build / "compile_commands.json").read_text()):
        for source in sources_of(Path(entry["file"]).resolve()):
            if any(source.is_relative_to(folder) for folder in wanted):
                options = clang_options(entry["command"])
                stamps[source] = clean / fingerprint(source, options)
                if not stamps[source].exists():
                    groups[source.parent, options].append(source)

    units = [Unit(options, tuple(sources)) for (_, options), sources in groups.items()]
    units.sort(key=lambda unit: -len(unit.sources))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = pool.map(lambda unit: check(unit, stamps), units)
        # A header's findings come once from each unit that includes it.
        findings = sorted({finding for result in results for finding in result})
    checked = sum(len(unit.sources) for unit in units)
    print(*findings, sep="", end="")
    print(f"clang-tidy: {len(findings)} findings in {checked} changed of {len(stamps)} sources")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
