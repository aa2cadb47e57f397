import json
import os
import shutil

import pytest

from inwards_engine import InwardsError
from inwards_engine.base.extras import MCP_SDK
from inwards_engine.config.config import table_of
from inwards_hooks.options import AGENTS, SHAREABLE
from inwards_hooks.settings_files import command_of, our_handlers
from inwards_hooks.wiring.init import Request, init as wire
from tests.shop import SCRIPTS, TABLE

LOCAL, SHARED = ".claude/settings.local.json", ".claude/settings.json"
COPILOT, GEMINI = ".github/hooks/inwards.json", ".gemini/settings.json"
THEIRS = {"type": "command", "command": "/src/inwards/bin/tidy hook claude-code"}
USERS = {
    "model": "größer",
    "hooks": {"Stop": [{"hooks": [THEIRS]}], "Notification": []},
    "permissions": {"deny": ["Read(.env)"]},
}
PEERS = {"type": "command", "command": "/opt/bin/inwards", "args": ["hook", "claude-code"]}


@pytest.fixture
def init(shop, monkeypatch, capsys):
    monkeypatch.chdir(shop.root)
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(shop.home))
    monkeypatch.setenv("PATH", f"{SCRIPTS}{os.pathsep}{os.defpath}")

    def run(agent=None, program="inwards", **options):
        assert wire(Request(program, agent, **options)) == 0
        return capsys.readouterr().out

    return run


def read(shop, name):
    return json.loads((shop.root / name).read_text("utf-8-sig"))


def commands(shop, name):
    return {kind: command_of(handler) for kind, _, handler in our_handlers(read(shop, name))}


@pytest.mark.parametrize("agent", AGENTS)
def test_dry_run_rerun_and_remove(shop, init, agent):
    before = shop.files()
    assert "+.inwards/" in init(agent, dry_run=True)
    assert shop.files() == before
    init(agent)
    wired = shop.files()
    assert "Nothing to change." in init(agent)
    assert shop.files() == wired
    init(agent, remove=True)
    assert set(os.listdir(shop.root)) == {".gitignore", "pyproject.toml", "shop"}


@pytest.mark.parametrize(
    ("agent", "name"), [("claude", LOCAL), ("codex", ".codex/hooks.json"), ("gemini", GEMINI)]
)
def test_the_users_settings_are_kept_as_they_were_saved(shop, init, agent, name):
    text = json.dumps(USERS, indent="\t", ensure_ascii=False) + "\n"
    saved = text.replace("\n", "\r\n").encode("utf-8-sig")
    shop.write({name: saved})
    init(agent)
    assert read(shop, name)["hooks"]["Stop"][0] == {"hooks": [THEIRS]}
    assert "SessionStart" in commands(shop, name)
    init(agent, remove=True)
    assert shop.files()[name] == saved


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('{"a": 1,}', "line 1 column"),
        ("// note\n{}", "not valid JSON"),
        ('{"a": 1, "a": 2}', '"a" appears twice'),
        ("[]", "expected an object"),
        ('{"hooks": {"Stop": {}}}', "hooks.Stop: expected an array"),
        ('{"permissions": {"deny": "x"}}', "permissions.deny: expected an array"),
        ("{}".encode("utf-16"), "not UTF-8"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_settings_that_cannot_be_read_stop_every_write(shop, init, text, problem):
    shop.write({LOCAL: text})
    before = shop.files()
    with pytest.raises(InwardsError, match=f"{LOCAL}: .*{problem}"):
        init("claude")
    assert shop.files() == before


def test_the_peers_hooks_are_replaced(shop, init):
    groups = [{"matcher": "Edit|Write", "hooks": [PEERS, THEIRS]}]
    shop.write({LOCAL: json.dumps({"hooks": {"PostToolUse": groups}})})
    shop.write({".opencode/plugins/inwards.js": "// inwards: opencode plugin (0.7.0)\n"})
    init("claude")
    theirs, ours = read(shop, LOCAL)["hooks"]["PostToolUse"]
    assert theirs == {"matcher": "Edit|Write", "hooks": [THEIRS]}
    assert "Bash" in ours["matcher"] and "inwards_hooks.client" in json.dumps(ours)
    assert "Updated .opencode" in init("opencode")


def test_a_teams_hooks_are_upgraded_where_they_are(shop, init):
    line = 'cd "$CLAUDE_PROJECT_DIR" && uv run inwards hook claude-code'
    shop.write({SHARED: json.dumps({"hooks": {"Stop": [{"hooks": [{"command": line}]}]}})})
    assert "They run `uv run inwards`" in init("claude")
    assert commands(shop, SHARED)["SubagentStop"].endswith(line)
    assert not (shop.root / LOCAL).exists()
    assert "Nothing to change." in init("claude")


def test_shared_moves_the_hooks_and_adds_the_server(shop, init):
    shop.write({".mcp.json": '{"mcpServers": {"other": {"command": "x"}}}'})
    init("claude")
    init("claude", shared=True, launcher="uv run")
    assert not (shop.root / LOCAL).exists()
    assert "uv run inwards hook claude-code" in commands(shop, SHARED)["Stop"]
    assert read(shop, ".mcp.json")["mcpServers"] == {
        "other": {"command": "x"},
        "inwards": {"command": "uv", "args": ["run", "--with", MCP_SDK, "inwards", "mcp"]},
    }
    init("claude", remove=True)
    assert list(read(shop, ".mcp.json")["mcpServers"]) == ["other"]


def test_shared_without_a_launcher_needs_the_program_on_path(shop, init, monkeypatch):
    init("claude", "inwards-hooks", shared=True)
    assert commands(shop, SHARED)["Stop"] == "inwards-hooks hook claude-code"
    assert read(shop, ".mcp.json")["mcpServers"]["inwards"]["command"] == "inwards-mcp"
    monkeypatch.setenv("PATH", str(shop.home))
    with pytest.raises(InwardsError, match="on PATH"):
        init("claude", shared=True)


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a POSIX shell")
def test_a_failing_launcher_refuses_no_tool_call(shop, init):
    init("claude", launcher="sh -c 'echo $0 $1; exit 2'")
    line = commands(shop, LOCAL)["PreToolUse"]
    done = shop.run("-c", line, program="sh", env={"CLAUDE_PROJECT_DIR": str(shop.root)})
    assert (done.returncode, done.stdout) == (1, "inwards hook\n")


def test_codex(shop, init):
    assert "/hooks" in init("codex")
    assert b".codex/hooks.json" in shop.files()[".gitignore"]
    init("codex", shared=True, launcher="uv run")
    assert commands(shop, ".codex/hooks.json")["Stop"] == "uv run inwards hook codex"
    assert b".codex/hooks.json" not in shop.files()[".gitignore"]


def test_a_plugin_of_the_users_is_not_overwritten(shop, init):
    shop.write({".opencode/plugins/inwards.js": "export const Mine = 1\n"})
    with pytest.raises(InwardsError, match="not written by Inwards"):
        init("opencode")


def test_agents_md_and_the_brief(shop, init):
    shop.write({"AGENTS.md": "# Ours\n"})
    init("agents-md", launcher="uv run", brief=True)
    text = (shop.root / "AGENTS.md").read_text("utf-8")
    assert "`uv run inwards check --format json`" in text and "shop.infrastructure" in text
    init("agents-md", brief=True, remove=True)
    assert shop.files()["AGENTS.md"] == b"# Ours\n"


@pytest.mark.parametrize(
    ("before", "added"),
    [("build", True), ("/.inwards\r\n", False), ("**/.inwards/\n", False), ("# .inwards/\n", True)],
)
def test_gitignore(shop, init, before, added):
    shop.write({".gitignore": before})
    init("aider")
    after = shop.files()[".gitignore"].decode()
    assert after.startswith(before) and after.endswith("\n.inwards/\n") == added


@pytest.mark.parametrize(
    "text",
    [
        TABLE.replace("[tool.inwards]", "[ tool.inwards ]  # ours") + 'ignore = ["x"]\n',
        f'note = """\n[tool.inwards]\n"""\n{TABLE}',
        '[[tool.inwards.layers]]\nname = "domain"\nmodules = ["shop.domain"]\n',
    ],
)
def test_the_table_gets_only_what_it_lacks(shop, init, text):
    shop.write({"pyproject.toml": text})
    init("aider")
    table = table_of(shop.files()["pyproject.toml"].decode())
    assert table | table_of(text) == table
    assert set(table) == {"layers", "ignore", "required-version"}


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"agent": "claud"}, 'Did you mean "claude"'),
        ({"agent": "aider", "shared": True}, "--shared goes with"),
        ({"remove": True}, "--remove goes with"),
        ({"agent": "claude", "launcher": "uvx"}, "another program"),
        ({"agent": "claude", "launcher": "uv 'run"}, "cannot be read"),
        ({"agent": "claude", "launcher": " "}, "one command"),
    ],
)
def test_bad_options(init, options, problem):
    with pytest.raises(InwardsError, match=problem):
        init(**options)


@pytest.mark.parametrize("program", ["inwards", "inwards-hooks"])
def test_both_programs_wire_the_project_from_any_folder(shop, program):
    done = shop.run("init", "--agent=claude", "--launcher", "uv run", program=program, cwd="shop")
    assert done.returncode == 0, done.stderr
    assert commands(shop, LOCAL)["Stop"].endswith(f"uv run {program} hook claude-code")
    shop.write({"pyproject.toml": None})
    done = shop.run("init", "--agent", "claude", program=program)
    assert (done.returncode, "[tool.inwards]" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "line",
    [
        "inwards hook claude-code && ./tests.sh",
        "./format.sh; inwards hook claude-code",
        "inwards hook claude-code | tee hook.log",
        "inwards hook claude-code 2>>errors.log",
        "./lint.sh\ninwards hook claude-code",
        "INWARDS_DAEMON=0 inwards hook claude-code",
        "bash -c 'inwards hook claude-code'",
        "cd backend && uv run inwards hook claude-code",
        '"$CLAUDE_PROJECT_DIR"/.venv/bin/inwards hook claude-code',
    ],
)
@pytest.mark.parametrize("name", [LOCAL, SHARED])
def test_a_users_hook_that_contains_ours_stays_and_is_not_doubled(shop, init, name, line):
    theirs = [{"matcher": "Edit|Write", "hooks": [{"type": "command", "command": line}]}]
    settings = {"hooks": {"PostToolUse": theirs, "Stop": [{"hooks": theirs[0]["hooks"]}]}}
    shop.write({name: json.dumps(settings)})
    assert "Your own Stop hook" in init("claude")
    added = [(k, m) for k, m, one in our_handlers(read(shop, LOCAL)) if one["command"] != line]
    assert "Stop" not in dict(added)
    assert dict(added)["PostToolUse"] == "^(MultiEdit|Bash|PowerShell|Monitor|mcp__.*)$"
    assert "Nothing to change." in init("claude")
    init("claude", remove=True)
    assert read(shop, name) == settings


@pytest.mark.parametrize("name", [LOCAL, SHARED])
def test_a_rule_that_the_user_had_outlives_ours(shop, init, name):
    settings = {"permissions": {"deny": ["Edit(/.inwards/**)", "Read(.env)"]}}
    shop.write({name: json.dumps(settings)})
    for options in ({}, {}, {"shared": True}, {"remove": True}, {"remove": True}):
        init("claude", **options)
    assert read(shop, name) == settings


@pytest.mark.parametrize("agent", SHAREABLE)
def test_a_launcher_from_the_clone_is_kept_and_shown(shop, init, agent):
    init(agent, shared=True, launcher="./x.sh 'a b'")
    shared = shop.files()
    assert "They run `./x.sh 'a b' inwards`" in init(agent)
    assert shop.files() == shared
    init(agent, remove=True)
    assert set(os.listdir(shop.root)) == {".gitignore", "pyproject.toml", "shop"}


def test_gemini_shares_hooks_and_server_in_one_file(shop, init):
    init("gemini")
    assert GEMINI.encode() in shop.files()[".gitignore"]
    assert '"mcp" extra' in init("gemini", shared=True, launcher="poetry run")
    assert GEMINI.encode() not in shop.files()[".gitignore"]
    assert read(shop, GEMINI)["mcpServers"]["inwards"]["args"] == ["run", "inwards", "mcp"]


def test_comments_in_geminis_settings_are_not_lost(shop, init):
    shop.write({GEMINI: '{\n  // Mine\n  "theme": "https://a"\n}\n'})
    with pytest.raises(InwardsError, match="has comments"):
        init("gemini")


def test_the_server_stays_while_one_host_still_shares_it(shop, init):
    for agent in ("claude", "copilot"):
        init(agent, shared=True)
    init("claude", remove=True)
    assert "inwards" in read(shop, ".mcp.json")["mcpServers"]
    init("copilot", remove=True)
    assert ".mcp.json" not in shop.files()


def test_copilot_is_wired_at_the_top_of_the_repository(shop, init):
    top = shop.root.parent
    (top / ".git").mkdir()
    init("copilot", launcher="uv run")
    assert json.loads((top / COPILOT).read_text())["hooks"]["agentStop"][0]["cwd"] == "project"
    assert {COPILOT, ".inwards/"} <= set((top / ".gitignore").read_text().split())
    init("copilot", remove=True)
    assert not (top / ".github").exists()


@pytest.mark.parametrize("link", [".claude", ".gitignore", "AGENTS.md"])
def test_a_link_out_of_the_project_is_followed_only_on_a_yes(shop, init, monkeypatch, link):
    outside = shop.home if link == ".claude" else shop.home / "file"
    (shop.root / link).symlink_to(outside)
    before = shop.files()
    with pytest.raises(InwardsError, match=f"{link}.* leads out of the project"):
        init("claude", brief=True)
    assert (shop.files(), os.listdir(shop.home)) == (before, [])
    monkeypatch.setattr("inwards_engine.base.consent.user_agrees", lambda question: True)
    init("claude", brief=True)
    assert os.listdir(shop.home)


def test_a_link_within_the_project_is_followed(shop, init):
    shop.write({"CLAUDE.md": "# Ours\n"})
    (shop.root / "AGENTS.md").symlink_to("CLAUDE.md")
    init(brief=True)
    assert b"shop.domain" in shop.files()["CLAUDE.md"]


@pytest.mark.parametrize(
    ("link", "command"),
    [("inwards-baseline.json", ["baseline"]), ("AGENTS.md", ["context", "--write"])],
)
def test_no_other_command_writes_through_a_link_unasked(shop, link, command):
    shop.write({"shop/domain/order.py": "import shop.infrastructure.db\n"})
    shop.run(*command)
    outside = (shop.root / link).rename(shop.home / "file")
    (shop.root / link).symlink_to(outside)
    before = outside.read_bytes()
    shop.write({"pyproject.toml": TABLE.replace('"application"', '"use cases"')})
    shop.write({"shop/domain/order.py": "import shop.application.place\n"})
    done = shop.run(*command)
    assert (done.returncode, "leads out of the project" in done.stderr) == (2, True)
    assert outside.read_bytes() == before
