import json

import pytest

from inwards_hooks.trial import trial

LOCAL = ".claude/settings.local.json"


def doctor(shop, program="inwards-hooks"):
    done = shop.run("doctor", program=program)
    return done.returncode, dict(line.split(": ", 1) for line in done.stdout.splitlines())


def wire(shop, agent):
    return shop.run("init", "--agent", agent, program="inwards-hooks").stdout


def test_every_agent_passes_and_nothing_is_written(shop):
    for agent in ("claude", "codex", "opencode"):
        wire(shop, agent)
    shop.write({".aider.conf.yml": wire(shop, "aider").splitlines()[-1]})
    before = set(shop.root.parent.rglob("*"))
    code, said = doctor(shop, "inwards")
    assert code == 0
    assert all("as INW001" in said[agent] for agent in ("claude", "codex", "opencode", "aider"))
    assert set(shop.root.parent.rglob("*")) == before


def test_nothing_wired_and_no_config(shop):
    code, said = doctor(shop)
    assert (code, said["claude"]) == (1, "not wired.")
    shop.configure("layer = 1")
    assert doctor(shop) == (2, {})


FAULTS = {
    "Stop hook is missing": lambda text: text.replace('"Stop"', '"Halt"'),
    "for Bash is missing": lambda text: text.replace("NotebookEdit|Bash", "NotebookEdit"),
    "does not start": lambda text: text.replace('"command": "', '"command": "/gone'),
    "cannot import name": lambda text: text.replace("import run", "import gone"),
    "did not answer": lambda text: text.replace(";run()", ""),
    "all hooks off": lambda text: json.dumps(json.loads(text) | {"disableAllHooks": True}),
    "not valid JSON": lambda text: text + ",",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_faults_are_named(shop, fault):
    wire(shop, "claude")
    shop.write({LOCAL: FAULTS[fault]((shop.root / LOCAL).read_text())})
    code, said = doctor(shop)
    assert (code, fault in said["claude"]) == (1, True)


@pytest.mark.parametrize(
    ("modules", "code"),
    [
        (["shop"], "INW010"),
        (["shop.*.db", "shop.domain"], "INW001"),
        (["shop.domain.order", "shop"], "INW001"),
    ],
)
def test_the_trial_fits_the_layers(shop, modules, code):
    layers = ", ".join(f'{{name = "l{n}", modules = ["{m}"]}}' for n, m in enumerate(modules))
    shop.write({"pyproject.toml": f"[tool.inwards]\nlayers = [{layers}]\n"})
    assert code in trial(str(shop.root / "pyproject.toml"))
