import sys
from pathlib import Path

import pytest

# Partitions are read back as the serving tests read them.
sys.path.append(str(Path(__file__).resolve().parents[1] / "serving"))

from generate_support import Generator


@pytest.fixture
def gen(colonnade, tmp_path):
    return Generator(colonnade, tmp_path)
