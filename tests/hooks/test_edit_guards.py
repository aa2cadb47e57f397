import json

import pytest

from inwards_hooks import events
from inwards_hooks.events import Change, Delete, Event, Replace, Write
from inwards_hooks.guards.settings import change_objection, lost, wiring
from inwards_hooks.patches import read_patch
from inwards_hooks.session import handle
from inwards_hooks.wiring.commands import Command
from inwards_hooks.wiring.handlers import settings_for
from tests.shop import TABLE

CONFIG = '[project]\nversion = "1"\n\n' + TABLE
LOCAL, SHARED = ".claude/settings.local.json", ".claude/settings.json"


@pytest.fixture
def shop(shop):
    shop.write({"pyproject.toml": CONFIG, LOCAL: json.dumps(wired())})
    return shop


def wired():
    return settings_for(events.CLAUDE_CODE, Command("inwards", ("uv", "run")))


def event(shop, kind=events.PRE_TOOL, **fields):
    return Event(events.CLAUDE_CODE, kind, str(shop.root), env={"HOME": str(shop.home)}, **fields)


def reason(shop, kind, name, *details):
    return judge(shop, [kind(str(shop.root / name), *details)])


def judge(shop, changes):
    """Return why a call is refused where nobody can be asked."""
    answer = handle(event(shop, changes=changes))
    return answer.text or None


EDITS = {
    "another table": ('"1"', '"2"', None),
    "a comment": ("[tool.inwards]", "# Layers\n[tool.inwards]  # here", None),
    "another spelling": ('"domain", modules', "'domain',   modules", None),
    "a layer": ('["shop.domain"]', '["shop.nothing"]', "would loosen"),
    "a subtable": (
        "[project]",
        '[tool.inwards.rules]\nignore = ["INW001"]\n[project]',
        "turned off",
    ),
    "the header": ("[tool.inwards]", "[tool.outwards]", "would drop"),
    "broken TOML": ("[project]", "[project", "invalid TOML"),
    "no exact match": ('version  = "1"', "", "cannot tell"),
    "several matches": ("name", "title", "cannot tell"),
}


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(("old", "new", "expected"), EDITS.values(), ids=list(EDITS))
def test_config_edits(shop, saved, old, new, expected):
    shop.write({"pyproject.toml": saved(CONFIG)})
    said = reason(shop, Replace, "pyproject.toml", [(old, new, False)])
    assert said is None if expected is None else expected in said


def test_whole_configs(shop):
    assert reason(shop, Write, "pyproject.toml", TABLE) is None
    assert reason(shop, Write, "sub/pyproject.toml", "[project]\n") is None
    assert reason(shop, Write, "../pyproject.toml", TABLE) is None
    assert reason(shop, Write, "example.toml", TABLE) is None
    assert "would add" in reason(shop, Write, "sub/pyproject.toml", "tool.inwards.layers = []")
    assert "would drop" in reason(shop, Delete, "pyproject.toml")


def test_a_broken_config_may_be_repaired(shop):
    shop.write({"pyproject.toml": CONFIG + "["})
    assert reason(shop, Write, "pyproject.toml", CONFIG) is None


PATCHES = {
    "another table": ('*** Update File: pyproject.toml\n-version = "1"\n+version = "2"', None),
    "a new key": ('*** Update File: pyproject.toml\n@@\n+ignore = ["shop"]', "would loosen"),
    "moved away": ("*** Update File: pyproject.toml\n*** Move to: old.toml", "would drop"),
    "built elsewhere": (
        "*** Add File: x\n+[tool.inwards]\n*** Update File: x\n*** Move to: shop/pyproject.toml",
        "would add",
    ),
    "second of two": ("*** Add File: x\n+\n*** Add File: inwards-baseline.json\n+{}", "baseline"),
}


@pytest.mark.parametrize(("patch", "expected"), PATCHES.values(), ids=list(PATCHES))
def test_patches(shop, patch, expected):
    said = judge(shop, read_patch(f"*** Begin Patch\n{patch}\n*** End Patch", str(shop.root)))
    assert said is None if expected is None else expected in said


@pytest.mark.parametrize(
    "name",
    [
        ".inwards/state/x.json",
        "shop/../.inwards/x",
        "packages/a/inwards-baseline.json",
        "Inwards-Baseline.json",
        LOCAL,
        "../home/.local/state/inwards/sessions/x",
        "../home/.cache/inwards/0.facts",
    ],
)
def test_protected_files(shop, name):
    assert "ask the user" in reason(shop, Change, name)


def test_links_in_either_direction(shop):
    shop.write({".inwards/x": "", "accepted.json": "{}"})
    links = {"a": ".inwards", "b.toml": "pyproject.toml", "inwards-baseline.json": "accepted.json"}
    for name, target in links.items():
        (shop.root / name).symlink_to(target)
    for name in ("a/new", "b.toml", "accepted.json"):
        assert "ask the user" in reason(shop, Write, name, "")


@pytest.mark.parametrize("name", [SHARED, "../home/.claude/settings.json"])
@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"model": "x", "env": {"DEBUG": "1"}, "disableAllHooks": False}, None),
        ({"disableAllHooks": True}, "disableAllHooks"),
        ({"env": {"PYTHONPATH": "."}}, "PYTHONPATH"),
        ({"env": {"XDG_STATE_HOME": "/tmp"}}, "XDG_STATE_HOME"),
    ],
)
def test_settings_that_hold_no_hook_of_ours(shop, name, settings, expected):
    said = reason(shop, Write, name, json.dumps(settings))
    assert said is None if expected is None else expected in said


def test_codex_and_opencode_settings(shop):
    shop.write({".opencode/plugins/inwards.js": "// inwards: OpenCode plugin"})
    assert "ask the user" in reason(shop, Delete, ".opencode/plugins/inwards.js")
    assert "hooks off" in reason(shop, Write, ".codex/config.toml", "features.hooks = false")
    assert reason(shop, Write, ".codex/config.toml", 'model = "x"') is None


def test_shape(shop):
    shop.write({"shop/domain/helpers.py": ""})
    shape = '[[tool.inwards.shape]]\npackages = ["shop.domain"]\nforbid = ["utils", "helpers"]\n'
    shop.configure(shape)
    assert "INW007" in reason(shop, Write, "shop/domain/utils.py", "")
    assert "INW007" in reason(shop, Write, "shop/domain/utils/text.py", "")
    assert reason(shop, Write, "shop/domain/price.py", "import shop.infrastructure") is None
    assert reason(shop, Write, "shop/domain/helpers.py", "x = 1") is None


def without_stop():
    settings = wired()
    del settings["hooks"]["Stop"]
    return settings


SETTINGS = {
    "emptied": ({LOCAL: "{}"}, "PreToolUse"),
    "deleted": ({LOCAL: None}, "PreToolUse"),
    "broken": ({LOCAL: json.dumps(wired())[:-1]}, "PreToolUse"),
    "one hook gone": ({LOCAL: json.dumps(without_stop())}, "the Stop hook"),
    "narrowed": ({LOCAL: json.dumps(wired()).replace("NotebookEdit|Bash", "x")}, "PreToolUse"),
    "muted": ({LOCAL: json.dumps(wired()).replace('claude-code"', 'claude-code; :"')}, "Stop"),
    "switched off": ({SHARED: '{"disableAllHooks": true}'}, "Stop"),
    "steered": ({SHARED: '{"env": {"PATH": "."}}'}, "env"),
    "a permission": ({LOCAL: json.dumps(wired() | {"permissions": {"allow": ["Bash"]}})}, None),
    "moved": ({LOCAL: None, SHARED: json.dumps(wired(), indent=4, sort_keys=True)}, None),
}


@pytest.mark.parametrize(("files", "expected"), SETTINGS.values(), ids=list(SETTINGS))
def test_a_change_of_settings(shop, files, expected):
    change = event(shop, events.CONFIG_CHANGE, source="local_settings")
    at_start = wiring(change)
    shop.write(files)
    for said in (change_objection(change, at_start), lost(change, at_start)):
        assert said is None if expected is None else expected in said


def test_a_change_of_settings_with_no_start_on_record(shop):
    change = event(shop, events.CONFIG_CHANGE, source="local_settings")
    assert change_objection(change, None) is None
    shop.write({LOCAL: "{}"})
    assert "keeps its old settings" in change_objection(change, None)
