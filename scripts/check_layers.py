"""Checks the sources against the table of layers in docs/architecture.md.

Each file under src/ lies in a layer, and includes only its own and those below. There are no
circles among the headers, among the sources that include each other's headers, or among the
modules of the Python package.
"""

import argparse
import ast
import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

TABLE = "docs/architecture.md"
ROW = re.compile(r"^\| `([\w/]+)` \|", re.MULTILINE)
INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)

# Pairs of a source and a header that are let close a circle.
ALLOWED_CIRCLES = {
    # An index is itself a segment.
    ("columns/bitmap_index.cc", "columns/segment_writer.h"),
    # Fields and casts agree on most types, and each has the parser for some.
    ("types/text.cc", "types/cast.h"),
    # Each of these uses a small helper that lives with its caller.
    ("external/locations.cc", "external/load_data.h"),
    ("sql/statements/constraints.cc", "sql/statements/write/insertion.h"),
    # The state starts this thread, which uses only its fields.
    ("tables/wide/expiring_tables.cc", "tables/warehouse_state.h"),
}

Graph = dict[Path, set[Path]]


def read_layers(root: Path) -> list[Path]:
    """From the top down, to the public headers, which every layer may use."""
    section = (root / TABLE).read_text().split("\n## Layers\n")[1].split("\n## ")[0]
    return [*(Path("src", name) for name in ROW.findall(section)), Path("include")]


def read_includes(root: Path) -> Graph:
    """Generated headers and those of libraries are left out."""
    files = {
        path.relative_to(root)
        for folder in ("src", "include")
        for path in (root / folder).rglob("*")
        if path.suffix in (".cc", ".h")
    }
    return {
        file: files.intersection(
            base / name
            for name in INCLUDE.findall((root / file).read_text())
            for base in (Path("src"), Path("include"), file.parent)
        )
        for file in sorted(files)
    }


def read_imports(root: Path) -> Graph:
    modules = {}
    for path in sorted((root / "python").rglob("*.py")):
        name = ".".join(path.relative_to(root / "python").with_suffix("").parts)
        modules[name.removesuffix(".__init__")] = path.relative_to(root)

    def imported_by(file: Path) -> Iterator[str]:
        for node in ast.walk(ast.parse((root / file).read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    whole = f"{node.module}.{alias.name}"
                    is_module = whole in modules or alias.name == "_native"
                    yield whole if is_module else str(node.module)

    return {
        file: {modules[name] for name in imported_by(file) if name in modules}
        for file in modules.values()
    }


def layer_faults(layers: list[Path], includes: Graph) -> Iterator[str]:
    depths = {
        file: next((layers.index(folder) for folder in file.parents if folder in layers), None)
        for file in includes
    }
    for unused in sorted(set(range(len(layers))) - set(depths.values())):
        yield f"{TABLE} lists {layers[unused]}, which has no sources"
    for folder in sorted({file.parent for file, depth in depths.items() if depth is None}):
        yield f"{folder} is missing from the layers in {TABLE}"
    for file, depth in depths.items():
        for header in sorted(includes[file]):
            other = depths[header]
            if depth is not None and other is not None and other < depth:
                yield f"{file} includes {header}, whose layer is above its own"


def circle_faults(graph: Graph) -> Iterator[str]:
    """A header and its source count as one."""
    units = {
        file.with_suffix(""): {each.with_suffix("") for each in used} - {file.with_suffix("")}
        for file, used in graph.items()
    }
    while True:
        try:
            graphlib.TopologicalSorter(units).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            yield "A circle: " + " uses ".join(map(str, circle))
            units[circle[0]].remove(circle[1])


def find_faults(root: Path) -> list[str]:
    includes = read_includes(root)
    faults = list(layer_faults(read_layers(root), includes))
    for source, header in ALLOWED_CIRCLES:
        includes.get(Path("src", source), set()).discard(Path("src", header))
    for suffix in (".h", ".cc"):
        faults += circle_faults({f: used for f, used in includes.items() if f.suffix == suffix})
    return [*faults, *circle_faults(read_imports(root))]


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    sys.exit("\n".join(find_faults(Path(__file__).parents[1])) or None)
