"""The denied methods that a file takes from objects, as `read_text` from a `Path`."""

import re
from collections.abc import Iterator

from inwards_engine.facts.kinds import LOAD
from inwards_engine.graph.edges import Edge, load_edge
from inwards_engine.graph.model import Model
from inwards_engine.tree.index import File


def method_uses(methods: tuple[str, ...], file: File, model: Model) -> Iterator[Edge]:
    source = model.source(file)
    for method in methods:
        class_, _, name = method.rpartition(".")
        # A method that is taken from its class counts as a name, and needs no parse here.
        holder = re.escape(class_.rpartition(".")[2])
        if f".{name}" not in source.text or not re.search(
            rf"\.(?<!\b{holder}\.){re.escape(name)}\b", source.text
        ):
            continue
        from inwards_engine.graph.program import Program
        from inwards_engine.rules.objects import Objects

        program = model.shared(Program)
        objects = Objects(program)
        for word in program.open(source).words(name):
            use = word.parent
            if use.field("attribute") != word or objects.function(use):
                continue
            if any(class_ in one.names for one in objects.classes(use.field("object"))):
                yield load_edge((class_, name, "", use.place()[2:]), file, model.resolver, LOAD)
