import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def passing_folder(home: Path) -> Iterator[Path]:
    """An empty folder for one run. Its name is fixed, so that a killed run's gigabytes go too."""
    folder = home / "passing"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
