"""Drive the plugin in node, for what `opencode run` cannot show: the end of a turn."""

import json

import pytest

from tests.hooks.wired import PRICING, VIOLATION

pytestmark = pytest.mark.external

DRIVER = """
import { writeFileSync } from "node:fs";
import { Inwards } from "./.opencode/plugins/inwards.js";
const seen = { prompts: [], toasts: [] };
const client = {
  session: {
    promptAsync: async ({ path, body }) => {
      seen.prompts.push(body);
      await hooks["chat.message"]({ sessionID: path.id });
    },
  },
  tui: { showToast: async ({ body }) => seen.toasts.push(body.message) },
};
const hooks = await Inwards({ client, directory: process.cwd() });
const send = (type, properties) => hooks.event({ event: { type, properties } });
const idle = () => send("session.idle", { sessionID: "top" });
send("session.created", { info: { id: "top" } });
await hooks["chat.message"]({ sessionID: "top", agent: "build" });
send("session.created", { info: { id: "sub", parentID: "top" } });
const args = { filePath: process.argv[2], content: process.argv[3] };
writeFileSync(args.filePath, args.content);
seen.result = { output: "Wrote." };
await hooks["tool.execute.after"]({ tool: "write", sessionID: "sub", args }, seen.result);
await send("session.idle", { sessionID: "sub" });
for (let turn = 0; turn < 4; turn++) await idle();
await send("session.error", { sessionID: "top", error: { name: "MessageAbortedError" } });
await idle();
console.log(JSON.stringify(seen));
"""


def drive(shop, *options):
    assert shop.run("init", "--agent", "opencode", *options).returncode == 0
    shop.write({"drive.js": DRIVER, "package.json": '{"type": "module"}'})
    done = shop.run("drive.js", PRICING, VIOLATION, program="node")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_gate_prompts_three_times_and_then_tells_the_user(shop):
    seen = drive(shop)
    assert seen["result"]["output"].startswith("Wrote.")
    assert "INW001" in seen["result"]["output"]
    assert [prompt["agent"] for prompt in seen["prompts"]] == ["build"] * 3
    assert all("INW001" in prompt["parts"][0]["text"] for prompt in seen["prompts"])
    assert ["INW001" in toast for toast in seen["toasts"]] == [True]


def test_a_missing_program_stops_nothing(shop):
    seen = drive(shop, "--launcher", "no-such-launcher")
    assert (seen["result"]["output"], seen["prompts"]) == ("Wrote.", [])
    assert "did not run" in seen["toasts"][0]
