import json
import shutil

import pytest

from inwards_hooks.wiring import commands
from tests.hooks.wired import PRICING, VIOLATION, Wired

SHADOWED = ["json", "re", "tomli", "__future__", "_socket", "hashlib", "msvcrt", "tree_sitter"]


@pytest.mark.parametrize("payload", ["", "{", "[]", "null", "[" * 50_000], ids=len)
def test_an_unreadable_payload_is_for_the_user(shop, payload):
    code, out, err = Wired(shop).send(payload)
    assert (code, out) == (1, "")
    assert "JSON" in err and "Traceback" not in err


@pytest.mark.parametrize("arguments", [[], ["cursor"], ["codex", "--verbose"]], ids=str)
@pytest.mark.parametrize("program", ["inwards", "inwards-hooks"])
def test_a_usage_error_does_not_block(shop, program, arguments):
    done = shop.run("hook", *arguments, program=program)
    assert (done.returncode, f"Usage: {program} hook" in done.stderr) == (1, True)


def test_an_uninstalled_inwards_does_not_block(shop, monkeypatch):
    monkeypatch.setattr(commands, "_import_path", lambda: str(shop.home))
    assert Wired(shop).send("{}")[0] == 1


def test_a_missing_project_does_not_block(shop):
    hooks = Wired(shop, CLAUDE_PROJECT_DIR=str(shop.root / "gone"))
    assert hooks.send(hooks.payload("Stop"))[0] == 1


def test_nothing_is_imported_from_the_project(shop):
    trap = "raise SystemExit('imported from the project')\n"
    shop.write({f"{name}.py": trap for name in SHADOWED})
    hooks = Wired(shop, PYTHONPATH=str(shop.root))
    hooks.begin()
    payload = hooks.written(PRICING, VIOLATION)
    # The launchers that pip writes import `re` before any of our code runs.
    (shop.root / "re.py").unlink()
    done = shop.run("hook", "claude-code", stdin=json.dumps(payload), env=hooks.env)
    assert (done.returncode, "INW001" in done.stderr) == (2, True)

    shop.write({"sitecustomize.py": trap, "inwards_hooks/__init__.py": trap, "re.py": trap})
    code, _, err = hooks.send(payload)
    assert (code, "INW001" in err) == (2, True)


@pytest.mark.parametrize("wired", [True, False])
def test_codex_finds_the_project_from_a_folder_inside_it(shop, wired):
    if wired:
        shop.write({".codex/hooks.json": "{}"})
    # A Codex started by Claude Code inherits that session's project.
    hooks = Wired(shop, CLAUDE_PROJECT_DIR=str(shop.home))
    payload = hooks.payload(
        "PreToolUse", tool_name="Bash", tool_input={"command": "rm -r .inwards"}
    )
    assert '"deny"' in hooks.send(payload, host="codex", cwd="shop/domain")[1]


def test_a_project_without_inwards_is_left_alone(shop):
    shutil.rmtree(shop.root / "shop")
    shop.write({"pyproject.toml": "[project]\n"})
    hooks = Wired(shop, INWARDS_RUN_LOG="1")
    hooks.begin()
    shell = {"tool_name": "Bash", "tool_input": {"command": "rm -r .inwards"}}
    for kind in ("UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"):
        assert hooks.send(hooks.payload(kind, **shell)) == (0, "", "")
    assert [path.name for path in (*shop.root.iterdir(), *shop.home.iterdir())] == [
        "pyproject.toml"
    ]
