import json
import shutil
import sys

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
    assert hooks.send(hooks.payload("SessionStart", source="startup")) == (0, "", "")
    shell = {"tool_name": "Bash", "tool_input": {"command": "rm -r .inwards"}}
    for kind in ("UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"):
        assert hooks.send(hooks.payload(kind, **shell)) == (0, "", "")
    assert [path.name for path in (*shop.root.iterdir(), *shop.home.iterdir())] == [
        "pyproject.toml"
    ]


@pytest.mark.parametrize("has_started", [True, False])
def test_a_project_folder_that_has_drifted_still_finds_the_project(shop, has_started):
    shop.write({"shop/domain/.claude/settings.local.json": "{}"})
    if has_started:
        Wired(shop).begin()
    hooks = Wired(shop, CLAUDE_PROJECT_DIR=str(shop.root / "shop/domain"))
    code, _, err = hooks.send(hooks.written(PRICING, VIOLATION))
    assert (code, "INW001" in err) == (2, True)
    assert not (shop.root / "shop/domain/.inwards").exists()


def test_a_member_that_is_wired_by_itself_is_its_own_project(shop):
    shop.write({"../.inwards/state/old": "", ".claude/settings.json": "{}"})
    Wired(shop).begin()
    assert (shop.root / ".inwards/state").is_dir()


def test_a_wake_up_gets_no_loosened_config_accepted(shop):
    hooks = Wired(shop)
    hooks.begin()
    hooks.send(hooks.payload("Stop"))
    shop.configure('rules.ignore = ["INW001"]')
    assert hooks.send(hooks.payload("UserPromptSubmit", source="loop_wakeup")) == (0, "", "")
    assert hooks.send(hooks.written(PRICING, VIOLATION))[0] == 2


@pytest.mark.parametrize(
    "command",
    [
        "echo {} > .gemini/settings.json",
        "rm -r .github/hooks",
        "python -c \"open('.github/hooks/inwards.json', 'w')\"",
        "echo '{\"disableAllHooks\": true}' > ~/.copilot/settings.json",
    ],
)
def test_the_settings_of_copilot_and_gemini_are_guarded(shop, command):
    shop.run("init", "--agent", "copilot")
    hooks = Wired(shop)
    payload = {"sessionId": "s", "toolName": "bash", "toolArgs": {"command": command}}
    assert '"deny"' in hooks.send(payload, host="copilot")[1]


@pytest.mark.parametrize("library", ["packaging", "tomli", "tree_sitter", "tree_sitter_python"])
def test_the_wired_path_leads_to_each_library_of_the_engine(tmp_path, monkeypatch, library):
    (tmp_path / library).mkdir()
    (tmp_path / library / "__init__.py").touch()
    monkeypatch.delitem(sys.modules, library, raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    assert str(tmp_path) in commands._import_path()
