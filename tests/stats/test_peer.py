"""On random logs, every figure that the peer prints is ours too."""

import json
import subprocess

import pytest

from tests.shop import environment
from tests.stats.logs import chaotic_log, lifelike_log, write_log
from tests.tools import PEER, python_tool

pytestmark = pytest.mark.external
# The peer blames a session for a violation that it inherited as a warning and that then became
# an error. No run on the file was without it, so it is not that session's.
PEER_IS_WRONG = {129}


def without_intervals(value):
    if not isinstance(value, dict):
        return value
    return {name: without_intervals(item) for name, item in value.items() if name != "interval"}


@pytest.mark.parametrize("seed", sorted(set(range(200)) - PEER_IS_WRONG))
def test_random_logs(tmp_path, figures_in, seed):
    write_log(tmp_path, chaotic_log(seed) if seed % 20 else lifelike_log(2000, seed))
    command = [python_tool(PEER, "inwards"), "stats", tmp_path, "--format", "json"]
    theirs = json.loads(subprocess.check_output(command, env=environment(tmp_path)))
    assert without_intervals(figures_in(tmp_path)) == theirs
