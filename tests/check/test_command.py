import json
import os
import subprocess
import sys

import pytest
import typer
from hypothesis import given, strategies as st

from inwards_cli import app, checking
from inwards_cli.option_tables import parse
from tests import tools
from tests.check.driving import ORDER, OUTWARD, found, inwards
from tests.shop import (
    LIST_IMPORTS,
    REPOSITORY,
    SCRIPTS,
    TABLE,
    Shop,
    environment,
    imported_modules,
    write,
)

FLAGS = [f"--{name.replace('_', '-')}" for name in checking.OPTIONS]
WORDS = [*FLAGS, *(f"{flag}=3" for flag in FLAGS), "json", "3", "-1", "²", "", "--", "--no_cache"]
COMMAND = typer.main.get_command(app.build(["check"])).commands["check"]


@given(st.lists(st.sampled_from(WORDS), max_size=4))
def test_the_short_cut_reads_what_typer_would(arguments):
    if parsed := parse(arguments, checking.OPTIONS):
        chosen = COMMAND.make_context("check", list(arguments)).params
        assert (list(chosen.pop("paths") or ()), chosen) == parsed


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--format", "jsn"], 'Did you mean "json"'),
        (["--format=sarif", "--max-diagnostics=1"], "sarif"),
        (["--max-diagnostics", "-1"], "0 or more"),
        (["--max-diagnostics", "many"], "integer"),
        (["--summary", "--format=github"], "--summary"),
        (["--strict-baseline", "shop"], "no paths"),
        (["--diff", "--format=json"], "--diff"),
        (["--since", ""], "empty"),
        (["--frmat"], "--format"),
        (["missing.py"], "no such file"),
    ],
)
def test_usage_errors(shop, arguments, said):
    done = inwards(shop, "check", *arguments)
    assert (done.code, done.out) == (2, "")
    assert said in done.err


def test_what_the_short_cut_leaves_still_runs(shop):
    shop.write({ORDER: OUTWARD})
    assert found(shop, "--no-cache", "--", "shop") == [f"INW001 {ORDER}:1"]


def test_a_plain_check_imports_nothing_slow(shop):
    shop.write({ORDER: OUTWARD})
    done = shop.run("check", env=LIST_IMPORTS)
    loaded = imported_modules(done)
    assert done.returncode == 1
    assert "inwards_engine.report.formats.text" in loaded
    assert loaded.isdisjoint({"typer", "json", "pathlib", "subprocess", "hashlib", "dataclasses"})


def logged(folder):
    log = folder / ".inwards" / "runs.jsonl"
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def test_the_log_is_written_when_asked_for_or_on(shop, monkeypatch):
    monkeypatch.delenv("INWARDS_RUN_LOG", raising=False)
    shop.write({ORDER: OUTWARD})
    inwards(shop, "check")
    assert logged(shop.root) == []
    inwards(shop, "check", "--log", "order.py", cwd="shop/domain")
    shop.configure("run-log = true\n")
    inwards(shop, "check")
    runs = [(run["files"], run["codes"], run["exit"]) for run in logged(shop.root)]
    assert runs == [([ORDER], ["INW001"], 1), (["."], ["INW001"], 1)]


def test_each_member_logs_its_own_paths(shop):
    shop.write(
        {
            "pyproject.toml": TABLE + '[tool.uv.workspace]\nmembers = ["lib"]\n',
            "lib/pyproject.toml": '[tool.inwards]\nlayers = [{ name = "a", modules = ["a"] }]\n',
            "lib/a.py": "",
        }
    )
    done = inwards(shop, "check", "--log", ORDER, "lib/a.py")
    assert "lib/pyproject.toml: 1 file, 0 violations, 0 warnings" in done.out
    assert [logged(f)[0]["files"] for f in (shop.root, shop.root / "lib")] == [[ORDER], ["a.py"]]


@pytest.mark.parametrize(
    ("is_terminal", "variables", "colour"),
    [
        (True, {}, True),
        (True, {"NO_COLOR": "1"}, False),
        (True, {"TERM": "dumb"}, False),
        (True, {"FORCE_COLOR": "0"}, False),
        (False, {}, False),
        (False, {"FORCE_COLOR": "1"}, True),
    ],
)
def test_colour(monkeypatch, is_terminal, variables, colour):
    monkeypatch.setattr(os, "environ", {"TERM": "xterm"} | variables)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    options = checking.layout({})
    assert (options.colour, options.excerpts) == (colour, is_terminal)


def test_progress_waits_a_second_and_wipes_its_line(monkeypatch, capsys):
    clock = [0.0]
    monkeypatch.setattr(checking.time, "monotonic", lambda: clock[0])
    with checking.Progress() as piped:
        assert piped is None
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with checking.Progress() as progress:
        progress(1, 9)
        clock[0] = 1.5
        progress(5, 9)
    line = "Checking: 55%"
    assert capsys.readouterr().err == f"\r{line}\r\r{' ' * len(line)}\r"


@pytest.mark.external
def test_the_real_pre_commit(shop, tmp_path):
    pre_commit = tools.python_tool("pre-commit==4.3.0", "pre-commit")
    (tmp_path / "hooks").mkdir()
    hooks = Shop(tmp_path / "hooks", {})
    wanted = ["packages", "pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"]
    listed = ["git", "ls-files", "-co", "--exclude-standard", *wanted]
    names = subprocess.check_output(listed, cwd=REPOSITORY, text=True).splitlines()
    paths = (REPOSITORY / name for name in names)
    write(hooks.root, {p.relative_to(REPOSITORY): p.read_bytes() for p in paths if p.exists()})
    hooks.commit()
    revision = hooks.git("rev-parse", "HEAD").strip()
    config = {"repos": [{"repo": str(hooks.root), "rev": revision, "hooks": [{"id": "inwards"}]}]}
    shop.write({".pre-commit-config.yaml": json.dumps(config)})
    shop.write({"shop/application/use.py": "import shop.domain.order\n"})
    shop.commit()
    # pip needs the machine's own settings to reach a package index.
    env = environment(shop.home) | os.environ | {"PRE_COMMIT_HOME": str(shop.home / "cache")}
    env["PATH"] = env["PATH"].replace(f"{SCRIPTS}{os.pathsep}", "")

    def staged(files):
        shop.write(files)
        shop.git("add", "-A")
        run = [pre_commit, "run"]
        return subprocess.run(run, cwd=shop.root, env=env, capture_output=True, text=True)

    clean = staged({ORDER: "class Order: ...\n\n"})
    assert clean.returncode == 0, clean.stdout
    assert "INW001" in staged({ORDER: OUTWARD}).stdout
    deleted = staged({ORDER: None})
    assert (deleted.returncode, "INW010" in deleted.stdout) == (1, True)
