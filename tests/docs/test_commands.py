"""Every command in the docs runs as it is written, and prints what the page shows.

Nothing is listed here by hand: a command that is added to a page is run from then on.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests import tools
from tests.docs import markdown, reference
from tests.docs.markdown import PAGES, RULE_PAGES
from tests.hosts.isolation import isolate
from tests.hosts.test_real_hosts import INSTALL
from tests.shop import REPOSITORY, SCRIPTS, SHOP, TABLE, Shop, environment

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the docs' commands are for a POSIX shell")

DIAGRAM = """\
```mermaid
%% inwards: layers
flowchart TB
  application["shop.application"] --> domain["shop.domain"]
```
"""
PROJECT = '[project]\nname = "shop"\nversion = "0"\nrequires-python = ">=3.11"\n'
CONTEXTS = 'contexts = [{ name = "all", modules = ["shop"], public = ["shop"] }]\n'
# What the commands in the docs refer to.
FILES = SHOP | {
    "shop/infrastructure/db.py": "import shop.domain.order\n",
    "shop/domain/ports.py": "",
    "a.py": "",
    "tests/test_order.py": "def test_order():\n    import shop.domain.order\n",
    "path/to/project/notes.txt": "",
    "acme.jsonl": "",
    "globex.jsonl": "",
    "docs/architecture.md": DIAGRAM,
    ".importlinter": "[importlinter]\nroot_package = shop\n[importlinter:contract:a]\nname = A\n"
    "type = layers\nlayers =\n  shop.application\n  shop.domain\n",
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "pyproject.toml": PROJECT + TABLE + CONTEXTS,
}
CI_VARIABLES = {"GITHUB_BASE_REF": "main", "CI_MERGE_REQUEST_DIFF_BASE_SHA": "HEAD"}


# A code span cannot run if it is only a command's name, or has a placeholder or a user's script.
is_mention = re.compile(
    r"[\w-]+ [a-z][a-z-]+$|.*(\[| \.\.\.|\./\w+\.sh| [A-Z][A-Z:|]+\b|--agent$)"
).match
# A test cannot run the tests, so CI must.
is_for_contributors = re.compile(r"uv run pytest|\.ci/").search
# The benchmarks take an hour, and are run by hand.
is_a_benchmark = re.compile(r"-m (tests\.bench\S*)(.*)").search
needs_downloads = re.compile(r"\b(uvx?|pip|jq) ").search


def is_for_a_host(command):
    return command.split()[0] in INSTALL


INLINE = {span for page in PAGES + RULE_PAGES for span in markdown.inline_commands(page)}
COMMANDS = {command for page in PAGES + RULE_PAGES for command in markdown.shell_commands(page)}
COMMANDS |= {span for span in INLINE if not is_mention(span)}
KINDS = [is_a_benchmark, is_for_contributors, is_for_a_host, needs_downloads, bool]


def each_command(kind):
    """Parametrize by the commands for which this is the first of KINDS to hold."""
    chosen = (one for one in COMMANDS if next(k for k in KINDS if k(one)) is kind)
    return pytest.mark.parametrize("command", sorted(chosen))


def project_for(command, folder):
    makes_table = re.search(r" import-| init(?!.*--(agent|brief))", command)
    project = Shop(folder, FILES | ({"pyproject.toml": PROJECT} if makes_table else {}))
    project.commit()
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    return project


def in_shell(command, cwd, env, scripts=SCRIPTS):
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", f"{command}\nexit"],
        cwd=cwd,
        env=env | CI_VARIABLES | {"PATH": f"{scripts}{os.pathsep}{env['PATH']}"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=600,
    )


def assert_it_ran(done):
    """Exit 1 is a negative answer, such as a violation."""
    assert done.returncode in (0, 1) and "Traceback" not in done.stdout, done.stdout


@each_command(bool)
def test_a_command_runs(tmp_path, command):
    project = project_for(command, tmp_path)
    assert_it_ran(in_shell(command, project.root, environment(project.home)))


@pytest.mark.external
@each_command(needs_downloads)
def test_a_command_that_installs_runs(tmp_path, clone, command):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    env = {k: v for k, v in os.environ.items() if k not in ("VIRTUAL_ENV", "UV")}
    env |= {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    env["PATH"] += f"{os.pathsep}{os.path.dirname(tools.uv_program())}{os.pathsep}{SCRIPTS}"
    is_in_a_clone = re.search(r'packages/|tests/|"\.', command)
    cwd = clone if is_in_a_clone else project_for(command, tmp_path).root
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=clone, text=True).strip()
    command = command.replace("COMMIT", commit).replace("git+URL", f"git+{clone.as_uri()}")
    done = in_shell(command, cwd, env, tmp_path / "venv" / tools.BIN)
    # An installer fails with 1 too.
    assert done.returncode == 0 or re.search(r"Found \d+ violation", done.stdout), done.stdout


@pytest.mark.external
@each_command(is_for_a_host)
def test_a_host_takes_a_command(tmp_path, command):
    host, *arguments = shlex.split(command)
    project = project_for(command, tmp_path)
    done = isolate(tmp_path, ["env", "-C", project.root, INSTALL[host](), *arguments])
    assert done.returncode == 0, done.stdout + done.stderr


@each_command(is_for_contributors)
def test_ci_runs_a_contributors_command(command):
    scripts = (REPOSITORY / name for name in (".ci/run", ".github/workflows/ci.yml"))
    run_by_ci = "".join(script.read_text("utf-8") for script in scripts).replace('"$UV"', "uv")
    # CI runs a part of the tests by running them all.
    whole = re.sub(r" tests/\S+\.py$", "", command)
    assert all((REPOSITORY / path).exists() for path in command.removeprefix(whole).split())
    assert f"{whole}\n" in run_by_ci


# Stops a script once it has read its arguments.
UP_TO_THE_WORK = """
import argparse, runpy, sys
parse = argparse.ArgumentParser.parse_args
argparse.ArgumentParser.parse_args = lambda parser: sys.exit(print("read", parse(parser)))
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


@each_command(is_a_benchmark)
def test_a_benchmark_takes_its_arguments(command):
    module, arguments = is_a_benchmark(command).groups()
    script = [sys.executable, "-c", UP_TO_THE_WORK, module, *shlex.split(arguments)]
    done = subprocess.run(script, cwd=REPOSITORY, capture_output=True, text=True, timeout=60)
    assert done.stdout.startswith("read "), done.stderr


def test_a_mentioned_command_and_its_options_exist():
    options = {
        name: {option for parameter in command.params for option in parameter.opts}
        for name, command in reference.commands().items()
    } | {"COMMAND": {"--help"}}
    # It reads its own arguments, so typer does not know this one.
    options["hook"].add("--log")
    for span in filter(is_mention, INLINE):
        program, name = markdown.OUR_COMMAND.search(span).groups()
        name = "stats" if program == "inwards-stats" else name
        assert name in options and set(re.findall(r"--[a-z-]+", span)) <= options[name], span


def pattern_of(shown):
    """A line of `...` stands for any lines, and `...` in a line for any text. Times vary."""
    lines = (
        r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line).replace(r"\.\.\.", ".*") + "\n"
        for line in shown.strip("\n").splitlines()
    )
    return re.sub(r"\d+\\ ms\b", r"[\\d,]+ ms", "".join(lines))


@pytest.mark.parametrize(
    "transcript",
    [
        pytest.param(transcript, id=f"{page.relative_to(REPOSITORY)}-{transcript.example}")
        for page in PAGES + RULE_PAGES
        for transcript in markdown.transcripts(page)
    ],
)
def test_a_page_shows_the_real_output(tmp_path, transcript):
    project = Shop(tmp_path, {})
    shutil.copytree(
        REPOSITORY / "tests/examples" / transcript.example, project.root, dirs_exist_ok=True
    )
    project.commit()
    env = environment(project.home, PYTHONPATH=str(REPOSITORY))
    for command, shown in transcript.steps:
        done = in_shell(command, project.root, env)
        assert_it_ran(done)
        printed = done.stdout.strip("\n") + "\n" if done.stdout else ""
        assert shown is None or re.fullmatch(pattern_of(shown), printed), f"$ {command}\n{printed}"


@pytest.mark.parametrize("page", PAGES + RULE_PAGES, ids=lambda page: page.name)
def test_no_command_hides_in_another_kind_of_block(page):
    for language, text in markdown.parts(page):
        if language not in ("sh", "console", "comment"):
            assert not re.search(r"(?m)^(\$ |(inwards(-\w+)?|uvx?|pip) [a-z-])", text), text
