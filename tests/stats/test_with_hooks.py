"""Real hooks write the log, and `inwards stats` reads the right figures from it."""

import json
import time

from tests.shop import REPOSITORY

LEAK = "import shop.infrastructure.db\n"
ORDER = "shop/domain/order.py"


def hook(shop, name, file=None, **tool_input):
    event = json.loads((REPOSITORY / f"tests/payloads/claude/{name}.json").read_bytes())
    event["cwd"] = str(shop.root)
    if file:
        path = shop.root / file
        before = path.read_text() if path.exists() else None
        after = tool_input.get("content")
        shop.write({file: after or before.replace(*tool_input.values())})
        event["tool_input"] = {"file_path": str(path), **tool_input}
        event["tool_response"] = {"filePath": str(path), "originalFile": before}
    environment = {"CLAUDE_PROJECT_DIR": str(shop.root)}
    return shop.run("hook", "claude-code", stdin=json.dumps(event), env=environment)


def test_a_session_from_start_to_stop(shop):
    shop.configure("run-log = true\n")
    shop.write({"shop/application/old.py": LEAK})
    shop.commit()
    began = time.monotonic()
    assert shop.run("check", "--format", "json", "--log").returncode == 1
    hook(shop, "session-start")
    kept = "class Order: ...\n"
    assert hook(shop, "post-edit", ORDER, old_string=kept, new_string=LEAK + kept).returncode == 2
    assert hook(shop, "post-edit", ORDER, old_string=LEAK, new_string="A = 1\n").returncode == 0
    hook(shop, "post-edit", "shop/application/old.py", old_string=LEAK, new_string=LEAK + "B = 1\n")
    hook(shop, "post-write", "NOTES.md", content="Not Python.\n")
    dodge = 'import shop.infrastructure.db  # inwards: ignore[INW001] reason="Later"\nC = 1\n'
    hook(shop, "post-write", "shop/domain/pricing.py", content=dodge)
    hook(shop, "stop")
    elapsed_ms = (time.monotonic() - began) * 1000

    figures = json.loads(shop.run("stats", "--format", "json").stdout)
    assert (figures["sessions"], figures["hookRuns"], figures["skippedLines"]) == (1, 4, 0)
    fixed = figures["fixedWithinOneRetry"]
    assert (fixed["reported"], fixed["fixed"], fixed["noRetry"]) == (2, 1, 0)
    assert list(fixed["byRule"]) == ["INW001"]
    rate = figures["violationsPer1000Lines"]
    assert (rate["violations"], rate["linesAdded"]) == (2, 5)
    assert 0 < figures["hookLatencyMs"]["p50"] < elapsed_ms
    assert figures["rejectedSuppressions"] == 1
    assert ".inwards" not in shop.git("status", "--porcelain")
