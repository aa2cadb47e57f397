"""A statement that is parsed by itself gives the verdicts of the whole file."""

import random

import pytest

from inwards_engine.facts.source import Source
from inwards_engine.graph.exports import guards
from inwards_engine.syntax import blocks
from inwards_engine.syntax.modules import Module

SIMPLE = [
    *("import a", "from b import (\nc,\n)", "import a; import é", "x = True", "f(\n1)"),
    *('s = """\nexcept ImportError:\n"""', "y = \\\n2", "pass\n# aside\n"),
]
COMPOUND = [
    *(["try", "except ImportError"], ["try", "except OSError", "except", "else", "finally"]),
    *(["try", "except (\n{0}  ValueError,\n{0}  ImportError,\n{0})"], ["try", "finally"]),
    *(["with suppress(ImportError)"], ["async with lock"], ["if a", "elif b", "else"]),
    *(["for a in b", "else"], ["def f()"], ["class C"]),
]


def block(rng, step, indent=""):
    text = ""
    for _ in range(rng.randint(1, 2)):
        if indent == step * 3 or rng.random() < 0.4:
            text += f"{indent}{rng.choice(SIMPLE)}\n"
            continue
        for clause in rng.choice(COMPOUND):
            body = " import a\n" if rng.random() < 0.2 else "\n" + block(rng, step, indent + step)
            text += f"{indent}{clause.format(indent)}:{body}"
    return text


def verdicts(text):
    source = Source("m.py", "m", "", text)
    questions = (guards.may_lack_library, guards.expects_no_module, guards.survives_failure)
    positions = [f"{line}:{column}" for _, line, column, _ in source.written_statements()]
    return [ask(source, position) for position in positions for ask in questions]


@pytest.mark.parametrize("seed", range(5))
def test_guards_are_those_of_the_whole_file(seed, monkeypatch):
    rng = random.Random(seed)
    texts = [block(rng, rng.choice(["\t", "  ", "    "])) for _ in range(30)]
    # The grammar fails on some brackets that go on at the margin, and then a cut does better.
    texts = [text for text in texts if not Module("m.py", "m", "", text).root.raw.has_error]
    cut = list(map(verdicts, texts))
    monkeypatch.setattr(blocks, "_cut_out", lambda source, _: (Module.of(source), 0))
    assert cut == list(map(verdicts, texts))
    assert {verdict for own in cut for verdict in own} == {True, False}


def test_the_rest_of_the_file_is_not_parsed():
    guard = "  try:\n    import a\n  except (\n    ImportError\n  ):\n\n# aside\n    a = None\n"
    text = f"def f():\n  before()\n{guard}  after()\n"
    node = blocks.node_within(
        Source("m.py", "m", "", text), text.index("import"), text.index(guard)
    )
    assert (node.parent.text, node.module.text) == ("import a", "if 1:\n" + guard)
