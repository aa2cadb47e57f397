"""The state files under damage, and the gate beside a count made without the engine."""

import json
import tempfile
import time
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from hypothesis import given, settings, strategies as st

from inwards_hooks import events
from inwards_hooks.dispatch import Outcome
from inwards_hooks.events import Event
from inwards_hooks.session import handle, journal, record
from inwards_hooks.session.store import Store
from tests.session.agent import places_in
from tests.shop import Shop

TARGETS = ["shop.infrastructure.db", "shop.application.place", "shop.domain.order", "decimal"]
CODE = st.dictionaries(st.sampled_from("abc"), st.lists(st.sampled_from(TARGETS), max_size=3))
NAME, TIME, REACH = (
    st.sampled_from(["", "a", journal.HANDED_ON]),
    st.floats(1, 9),
    st.integers(0, 5),
)
END, NAMES = TIME | st.just(journal.NEVER), st.lists(NAME, max_size=2)
LINES = st.fixed_dictionaries(
    {"at": TIME, "agent": NAME},
    optional={
        "call": st.tuples(NAME, NAME, TIME, END, REACH, NAMES, NAMES, st.just([])),
        "turn": st.tuples(TIME, END, REACH),
        "closes": st.lists(REACH, max_size=2),
        "seen": st.dictionaries(NAME, st.none() | st.tuples(NAME, NAME)),
        "unfixed": st.dictionaries(NAME, st.none() | st.tuples(NAME, NAME, NAME, st.booleans())),
        "scans": st.dictionaries(NAME, TIME),
        "done": NAMES,
    },
)
MISHAPS = [None, ("jsonl", b""), ("jsonl.summary", b"{"), ("jsonl.summary", b'{"last_event": 99}')]


@given(st.lists(st.tuples(st.binary(max_size=20), st.text(max_size=5)), max_size=5))
@settings(max_examples=40)
def test_no_rubbish_costs_the_journal_a_line(steps):
    with tempfile.TemporaryDirectory() as folder:
        store = Store(folder, f"{folder}/outside", "p-s")
        for count, (rubbish, deed) in enumerate(steps, 1):
            store.append(rubbish)
            journal.append(store, {"done": [deed]})
            assert journal.read(store).done == {deed for _, deed in steps[:count]}


@given(st.lists(st.lists(LINES, max_size=6), min_size=2, max_size=5), st.sampled_from(MISHAPS))
@settings(max_examples=60)
def test_a_summary_stands_for_the_lines_before_it(batches, mishap):
    with tempfile.TemporaryDirectory() as folder, patch.object(journal, "_LONG_REPLAY", 2):
        store = Store(folder, f"{folder}/outside", "p-s")
        for number, lines in enumerate(batches):
            if number == 1 and mishap:
                store.write(*mishap)
            journal.append(store, *lines)
            journal._kept.cache_clear()
            replayed = journal.Journal()
            with open(store.paths("jsonl")[0], "rb") as file:
                replayed.replay(file)
            assert vars(journal.read(store)) == vars(replayed)


def test_a_new_process_replays_only_the_end_of_a_long_journal(tmp_path):
    store = Store(str(tmp_path), str(tmp_path / "outside"), "p-s")
    journal.append(store, *({"done": [str(number)]} for number in range(100)))
    journal.read(store)
    journal.append(store, {"done": ["last"]})
    journal._kept.cache_clear()
    with patch.object(json, "loads", wraps=json.loads) as loads:
        assert len(journal.read(store).done) == 101
    assert loads.call_count == 2


@given(st.text(), st.integers(0, 10_000), st.integers(1, 255))
@settings(max_examples=40)
def test_a_record_is_read_whole_or_not_at_all(text, offset, flip):
    sound = record.Record(text, 0, [text], watched=[], parts=json.dumps(text).encode())
    with tempfile.TemporaryDirectory() as folder:
        store = Store(folder, f"{folder}/outside", "p-s")
        sound.save(store, "sound")
        damaged = bytearray(Path(store.paths("sound")[0]).read_bytes())
        damaged[offset % len(damaged)] ^= flip
        store.write("damaged", bytes(damaged))
        assert record.load(store, "sound") == sound
        assert record.load(store, "damaged") is None


@given(CODE, st.lists(CODE, min_size=1, max_size=3))
@settings(max_examples=40)
def test_the_gate_blocks_on_exactly_the_added_violations(start, rounds):
    def lay(code):
        texts = {name: "".join(f"import {t}\n" for t in targets) for name, targets in code.items()}
        shop.write({f"shop/domain/{name}.py": text for name, text in texts.items()})

    def violations(code):
        return Counter((name, t) for name in code for t in code[name] if t in TARGETS[:2])

    def send(kind, **fields):
        event = Event("claude-code", kind, str(shop.root), env={"HOME": str(shop.home)}, **fields)
        event.started = time.time() - 0.01 * (kind != events.STOP)
        answer = handle(event)
        Outcome(event=event).record()
        return answer

    with tempfile.TemporaryDirectory() as folder:
        shop, now = Shop(folder), dict(start)
        lay(start)
        send(events.SESSION_START)
        for edits in rounds:
            send(events.PRE_TOOL, tool="Bash", command="make")
            lay(edits)
            now |= edits
            text = send(events.STOP).text
            found = [(path[-4], line) for _, path, line in places_in(text)]
            blamed = [(name, now[name][line - 1]) for name, line in found]
            assert Counter(blamed) == violations(now) - violations(start)
