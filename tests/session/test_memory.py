"""A daemon lives all day, and must forget the files that come and go."""

import gc
import json
import time
from inspect import ismodule

from inwards_engine.config import patterns
from inwards_hooks.dispatch import respond
from inwards_hooks.session import journal, parts, record
from tests.session.agent import LEAK

CACHES = (journal._kept, parts._kept_for, parts.read, record._read)


def size_of_what_is_kept():
    """Count the entries of all containers that the session's caches lead to."""
    pending, seen, size = list(CACHES), set(), 0
    for value in pending:
        is_data = type(value) is type(CACHES[0]) or not (callable(value) or ismodule(value))
        if is_data and id(value) not in seen:
            seen.add(id(value))
            pending += (inner := gc.get_referents(value))
            size += len(inner)
    return size


def test_nothing_is_kept_of_deleted_files(shop, monkeypatch):
    def send(kind, **fields):
        payload = {"session_id": "s", "cwd": str(shop.root), "hook_event_name": kind} | fields
        outcome = respond("claude-code", json.dumps(payload).encode(), str(shop.root), time.time())
        outcome.record()
        return outcome.exit_code

    def call(files, tool, **arguments):
        send("PreToolUse", tool_name=tool, tool_input=arguments)
        shop.write(files)
        return send("PostToolUse", tool_name=tool, tool_input=arguments)

    monkeypatch.setenv("HOME", str(shop.home))
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    # These two are bounded, at sizes that would take a long test to reach.
    monkeypatch.setattr(journal, "_MAX_CALLS", 10)
    monkeypatch.setattr(patterns, "_MAX_REMEMBERED", 10)
    for cache in CACHES:
        cache.cache_clear()
    shop.configure('cycles = ["modules"]\nrules.extend-select = ["INW102"]\n')
    send("SessionStart", source="startup")
    sizes = []
    for number in range(100):
        name = f"shop/domain/scratch{number}.py"
        assert call({name: LEAK}, "Write", file_path=name, content=LEAK) == 2
        assert call({name: None}, "Bash", command=f"rm {name}") == 0
        sizes.append(size_of_what_is_kept())
    # One entry for each round would add fifty.
    assert max(sizes[75:]) < max(sizes[25:50]) + 25
