"""A long file is parsed part by part, which must give each name the bindings of the whole."""

import random

import pytest

from inwards_engine.syntax import modules
from inwards_engine.syntax.modules import Module

PIECES = [
    *("a = 1", "a: int", "b = a", "import a.b", "from x import (\nb,\nc)", "from y import *"),
    *("if a:\n    b = 2\nelse:\n    def c(): ...", "try:\n    import c\nexcept E:\n    c = None"),
    *("def a(b):\n    return b, c", "async def b():\n    global c\n    c = a", "class c(a): b = 1"),
    *("@a(\nb)\n# note\n@c\ndef b(\n    a,\n):\n\n    (c := a)\n    return c", "print(c := 'é')"),
    *('"""\ndef a():\n"""', 'def c():\n    """\nb = 1\n"""\n    return a', "# class a:", ""),
    *(
        "def a():\n    b(\nc=1)\n    c = 2",
        "b = (a\n@c)",
        "def c():\n    a = \\\nb",
        "c = 1; a = 2",
    ),
    "class a:\n    def b(self):\n        global a, b\n        a = b = c",
]


def lookups(module):
    def shown(bindings):
        return [(b.qualified, b.kind, b.node.place(), b.value.text) for b in bindings]

    found = [shown(module.bindings(name)) for name in "abcd"]
    found += [shown(module.bindings(word.text, word)) for word in module.words("a", "b", "c")]
    return found, module.scope_with("*").stars


@pytest.mark.parametrize("seed", range(4))
def test_parts_bind_names_as_the_whole_file_does(monkeypatch, seed):
    monkeypatch.setattr(modules, "_LONG", 1)
    chance = random.Random(seed)
    for _ in range(100):
        text = "\n".join(chance.choices(PIECES, k=7)) + chance.choice(["", "\n"])
        cut, whole = (Module("m.py", "m", "", text) for _ in range(2))
        assert not whole.root.raw.has_error
        assert lookups(cut) == lookups(whole), text


def test_one_name_costs_the_parse_of_its_own_definition():
    module = Module("m.py", "m", "", "".join(f"def f{n}():\n    pass\n" for n in range(5000)))
    [binding] = module.bindings("f4000")
    assert binding.node.place().line == 8001
    assert module.weight < 100
