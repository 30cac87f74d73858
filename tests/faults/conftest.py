import random

import pytest
from fault_rig import Rig
from tablespace_support import shared_editions


@pytest.fixture
def rig(colonnade, serve, tmp_path_factory, seed, request):
    editions = shared_editions(colonnade, tmp_path_factory)
    rig = Rig(colonnade, serve, editions, random.Random(f"{seed} {request.node.name}"))
    yield rig
    rig.server.process.kill()
    rig.server.process.wait()
    print("The last faults:", rig.disk.faults[-5:])
