"""Loaded by ./dev under a sanitizer. Fails the test during which any process made a report."""

import os
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
# Tests whose ids start so cannot run, with the reason.
LEFT_OUT = {
    "tests/limits/": "it caps and measures memory, of which a sanitizer takes much",
    "tests/package/": "it builds and installs a release",
    "tests/api/test_installed.py": "it links the library into programs without the runtime",
    "tests/docs/": "it links the library too, and runs its own Python",
}
UNDER_TSAN = "tsan" in os.environ["SANITIZER_RUNTIME"]
if UNDER_TSAN:
    LEFT_OUT["tests/python/test_lifetime.py::test_ctrl_c"] = "it loads Polars"
    LEFT_OUT["tests/python/test_lifetime.py::test_fork"] = "it starts threads after a fork"


def pytest_configure():
    # What the tests start either links the runtime, or must not have it, or is a Python.
    del os.environ["LD_PRELOAD"]
    for name in "ASAN_OPTIONS", "TSAN_OPTIONS":
        os.environ[name] = os.environ[f"CHILD_{name}"]
    sys.executable = str(HERE / "python")
    if UNDER_TSAN:
        # Loading Polars crashes there, and ADBC loads it if it can.
        sys.modules["polars"] = None


def pytest_ignore_collect(collection_path):
    return True if UNDER_TSAN and collection_path.name == "test_frames.py" else None


def pytest_collection_modifyitems(items):
    for item in items:
        for start, reason in LEFT_OUT.items():
            if item.nodeid.startswith(start):
                item.add_marker(pytest.mark.skip(f"Not under a sanitizer: {reason}"))


@pytest.fixture(autouse=True)
def no_sanitizer_reports():
    yield
    texts = []
    for report in Path(os.environ["SANITIZER_REPORTS"]).iterdir():
        texts.append(report.read_text(errors="replace"))
        report.unlink()
    if texts:
        pytest.fail("\n".join(texts), pytrace=False)
