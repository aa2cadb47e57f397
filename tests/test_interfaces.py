"""Each opt-in rule's bad example is reported by the hooks, the MCP server and the editor."""

import re

import pytest

from inwards_engine import Project
from inwards_engine.config.catalog import RULES
from tests.lsp.test_lsp import client, editor  # noqa: F401 (fixtures)
from tests.mcp_server.test_mcp import agent, session  # noqa: F401 (fixtures)
from tests.pages.test_pages import files_in, sections_of
from tests.session.agent import Agent

OPT_IN = [code for code, rule in RULES.items() if not rule.is_default]
# Their pages say that a check of some files does not run them.
WHOLE_PROJECT_ONLY = {"INW019", "INW104"}
# Only the whole check at the end of the turn finds what their examples break.
NOT_ON_AN_EDIT = {"INW104", "FAPI003"}
# An empty project breaks it too, so the finding would be an old one.
STARTS_FROM_GOOD = {"INW104"}

pytestmark = pytest.mark.parametrize("code", OPT_IN)


def set_up(shop, code):
    """Write the example's config, and return its other files."""
    setting, bad, good = re.split(r"(?m)^### (?:Bad|Good)$", sections_of(code)["Example"])
    files = files_in(setting) | files_in(bad)
    shop.write({"pyproject.toml": files.pop("pyproject.toml")})
    if code in STARTS_FROM_GOOD:
        shop.write(files_in(good))
    return files


def codes_of(findings):
    return [found.split()[0] for found in findings]


def test_the_hooks_report_it(shop, code):
    host, files = Agent(shop), set_up(shop, code)
    host.open()
    replies = [host.write(name, text) for name, text in files.items()]
    gate = host.stop()
    told = [reply.verdict for reply in replies if code in codes_of(reply.found)]
    findings = Project(shop.root / "pyproject.toml").check().findings
    [is_error] = {found.is_error for found in findings if found.code == code}
    if is_error:
        assert told == ([] if code in NOT_ON_AN_EDIT else ["block"])
        assert code in codes_of(gate.blocked)
    else:
        assert told == ([] if code in NOT_ON_AN_EDIT else ["context"])
        assert gate.verdict == ("notice" if code in WHOLE_PROJECT_ONLY else "silent")
        assert (f" {code} " in gate.notice) == (code in WHOLE_PROJECT_ONLY)


def test_check_files_reports_it(agent, code):  # noqa: F811
    files = set_up(agent.shop, code)
    if code not in WHOLE_PROJECT_ONLY:
        assert code in codes_of(agent.found(contents=files))
    agent.shop.write(files)
    assert code in codes_of(agent.found())


@pytest.mark.asyncio(loop_scope="module")
async def test_the_editor_shows_it_before_it_is_saved(editor, code):  # noqa: F811
    for name, text in set_up(editor.shop, code).items():
        await editor.open(name, text)
    assert code in codes_of(editor.shown())
