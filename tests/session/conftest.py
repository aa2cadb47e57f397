import sys
import tempfile
from pathlib import Path

import pytest

from inwards_hooks import link
from tests.session.agent import Agent


@pytest.fixture(params=["alone", "daemon"])
def agent(shop, request):
    """An agent in the shop, whose hooks run in their own processes or in the daemon."""
    if sys.platform == "win32":
        pytest.skip("the agent's commands are those of a POSIX shell")
    if request.param == "alone":
        yield Agent(shop)
        return
    # pytest's own folders have names too long for a socket.
    with tempfile.TemporaryDirectory(dir="/tmp") as run:
        yield Agent(shop, INWARDS_DAEMON="1", XDG_RUNTIME_DIR=run)
        for address in map(str, Path(run).glob("*/*.sock")):
            if connection := link.connect(address):
                link.exchange(connection, address, ("stop", str(shop.root)))
