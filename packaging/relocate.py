"""Makes an installed folder independent of the toolchain, and adds its libraries' licences."""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
from collections.abc import Collection
from pathlib import Path

# Compiled into the program, and so not among the libraries beside it.
BUILT_IN = "cli11 fast_float libboost-headers nanobind nlohmann_json quickjs rocksdb".split()


def is_elf(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def patchelf(file: Path, *options: str) -> str:
    return subprocess.check_output(["patchelf", *options, file], text=True)


def copy_licences(libraries: Collection[str], folder: Path) -> None:
    for record in Path(os.environ["COLONNADE_TOOLCHAIN"], "conda-meta").glob("*.json"):
        package = json.loads(record.read_text())
        bundled = any(file.removeprefix("lib/") in libraries for file in package["files"])
        if not bundled and package["name"] not in BUILT_IN:
            continue
        place = folder / f"{package['name']}-{package['version']}"
        place.mkdir(parents=True)
        (place / "SPDX").write_text(package["license"] + "\n")
        texts = Path(package["extracted_package_dir"], "info", "licenses")
        if texts.is_dir():
            shutil.copytree(texts, place, dirs_exist_ok=True)


def make_private(root: Path, libraries: Path) -> None:
    """Renames the libraries, so that none is mistaken for one that another package has loaded."""
    new_names = {}
    for library in filter(is_elf, sorted(libraries.iterdir())):
        soname = patchelf(library, "--print-soname").strip()
        # A module that is loaded by its path has no soname, and keeps its name.
        if not soname:
            continue
        digest = hashlib.sha256(library.read_bytes()).hexdigest()[:8]
        new_names[soname] = soname.replace(".so", f"-{digest}.so", 1)
        patchelf(library.rename(libraries / new_names[soname]), "--set-soname", new_names[soname])
    for link in filter(Path.is_symlink, sorted(libraries.iterdir())):
        link.unlink()
    for file in filter(is_elf, root.rglob("*")):
        options = []
        for needed in new_names.keys() & patchelf(file, "--print-needed").split():
            options += ["--replace-needed", needed, new_names[needed]]
        if options:
            patchelf(file, *options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("--private", action="store_true", help=make_private.__doc__)
    args = parser.parse_args()
    libraries = args.root / "lib" / "colonnade"
    copy_licences({file.name for file in libraries.iterdir()}, args.root / "licenses")
    if args.private:
        make_private(args.root, libraries)
    for file in filter(is_elf, args.root.rglob("*")):
        # An RPATH, unlike a RUNPATH, comes before LD_LIBRARY_PATH.
        rpath = f"$ORIGIN/{os.path.relpath(libraries, file.parent)}"
        patchelf(file, "--force-rpath", "--set-rpath", rpath)


if __name__ == "__main__":
    main()
