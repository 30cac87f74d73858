"""The check that holds the sources against docs/architecture.md."""

from pathlib import Path

import pytest
from check_layers import find_faults

SOUND = {
    "docs/architecture.md": "# A\n\n## Layers\n\n| `top` | |\n| `low/x` | |\n\n## B\n| `not` | |\n",
    "include/colonnade/api.h": "",
    "src/top/a.h": '#include "low/x/b.h"\n#include "generated.h"\n',
    "src/top/a.cc": '#include "top/a.h"\n',
    "src/low/x/b.h": '#include "colonnade/api.h"\n',
    "src/low/x/b.cc": '#include "low/x/b.h"\n#include "low/x/deep/c.h"\n',
    "src/low/x/deep/c.h": "",
    "python/p/one.py": "from p import two\n",
    "python/p/two.py": "import os\n",
}


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({}, None),
        ({"src/new/n.cc": ""}, "src/new is missing"),
        ({"src/top/a.h": None, "src/top/a.cc": None}, "lists src/top, which has no sources"),
        ({"src/low/x/d.cc": '#include "top/a.h"\n'}, "d.cc includes src/top/a.h"),
        ({"include/colonnade/more.h": '#include "top/a.h"\n'}, "more.h includes src/top/a.h"),
        ({"src/top/m.h": '#include "n.h"\n', "src/top/n.h": '#include "top/m.h"\n'}, "A circle"),
        ({"src/low/x/deep/c.cc": '#include "low/x/b.h"\n'}, "A circle"),
        ({"python/p/two.py": "if False:\n    from p.one import x\n"}, "A circle"),
    ],
)
def test_each_fault_is_named(
    tmp_path: Path, changes: dict[str, str | None], fault: str | None
) -> None:
    for name, text in (SOUND | changes).items():
        if text is not None:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
    faults = find_faults(tmp_path)
    assert [fault in each for each in faults] == ([True] if fault else []), faults
