"""How the servers start and end."""

import json
import subprocess
import sys

import pytest

from tests.shop import REPOSITORY, SCRIPTS, environment

CLIENT = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "a", "version": "1"},
}
MODERN = {
    "_meta": {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
}
CALL = {"name": "check_files", "arguments": {"contents": {"shop/domain/é.py": "#" * 200_000}}}
OPENINGS = {
    "pipe": [("initialize", CLIENT), *[("tools/call", CALL)] * 5],
    "file": [("server/discover", MODERN), *[("tools/call", CALL | MODERN)] * 5],
}


@pytest.mark.parametrize("source", OPENINGS)
def test_it_answers_all_that_was_asked_and_ends_with_stdin(shop, source):
    requests = [
        json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
        for number, (method, params) in enumerate(OPENINGS[source])
    ]
    script = "\r\n".join([requests[0], "not json", "", *requests[1:]]).encode()
    (shop.home / "script").write_bytes(script)
    with open(shop.home / "script") as file:
        done = subprocess.run(
            [SCRIPTS / "inwards", "mcp"],
            cwd=shop.root,
            env=environment(shop.home),
            capture_output=True,
            timeout=120,
            **({"stdin": file} if source == "file" else {"input": script}),
        )
    assert done.returncode == 0
    replies = {reply["id"]: reply for reply in map(json.loads, done.stdout.splitlines())}
    assert all("result" in replies[number] for number in range(len(requests)))
    for words in ("where_should_this_go", "check_files", "explain_rule", "Never edit"):
        assert words in replies[0]["result"]["instructions"]


def sent_by_host(name):
    return json.loads((REPOSITORY / f"tests/payloads/mcp/{name}.json").read_bytes())


@pytest.mark.parametrize(
    "opening", ["claude-server-discover", "codex-server-discover", "opencode-initialize"]
)
def test_it_answers_what_real_hosts_send(shop, opening):
    first, call = sent_by_host(opening), sent_by_host("claude-tools-call")
    call["params"]["name"] = "check_files"
    if first["method"] == "initialize":
        del call["params"]["_meta"]
    done = subprocess.run(
        [SCRIPTS / "inwards", "mcp"],
        cwd=shop.root,
        env=environment(shop.home),
        input=f"{json.dumps(first)}\n{json.dumps(call)}\n".encode(),
        capture_output=True,
        timeout=120,
    )
    replies = {reply.get("id"): reply for reply in map(json.loads, done.stdout.splitlines())}
    assert "check_files" in replies[first["id"]]["result"]["instructions"]
    assert replies[call["id"]]["result"]["structuredContent"]["diagnostics"] == []


@pytest.mark.parametrize(
    ("command", "module", "extra"),
    [("mcp", "inwards_mcp", "mcp"), ("mcp", "mcp", "mcp"), ("server", "pygls", "lsp")],
)
def test_a_missing_extra_is_named(shop, command, module, extra):
    hide = f"import sys; sys.modules['{module}'] = None"
    start = "from inwards_cli.main import main; sys.exit(main())"
    done = shop.run("-c", f"{hide}; {start}", command, program=sys.executable)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"inwards[{extra}] @ SOURCE" in done.stderr
