"""The hooks keep to the table of the session's start, and read manifests as they are now."""

from tests.session.agent import PRICING, SILENT

ON = 'rules.extend-select = ["INW103"]\n'
PROJECT = '[project]\nname = "shop"\ndependencies = ["rich"]\n'


def test_declaring_the_library_in_the_same_turn_settles_it(agent, shop):
    shop.configure(ON + PROJECT)
    agent.open()
    assert agent.write(PRICING, "import yaml\n").blocked == [f"INW103 {PRICING}"]
    assert agent.stop().blocked == [f"INW103 {PRICING}"]
    declared = (shop.root / "pyproject.toml").read_text().replace('"rich"', '"rich", "pyyaml"')
    assert agent.may_write("pyproject.toml", declared) == SILENT
    assert (agent.write("pyproject.toml", declared), agent.stop(again=True)) == (SILENT, SILENT)


def test_so_does_a_command_that_adds_to_a_requirements_file(agent, shop):
    shop.configure(ON)
    shop.write({"requirements.txt": "rich\n"})
    agent.open()
    assert agent.write(PRICING, "import yaml\n").blocked == [f"INW103 {PRICING}"]
    assert (agent.run("echo pyyaml >> requirements.txt"), agent.stop()) == (SILENT, SILENT)


def test_a_removed_declaration_is_shown_on_the_manifest(agent, shop):
    shop.configure(ON)
    shop.write({"requirements.txt": "rich\npyyaml\n", PRICING: "import yaml\n"})
    shop.commit()
    agent.open()
    agent.write("requirements.txt", "rich\n")
    assert agent.stop().blocked == ["INW103 requirements.txt"]
