"""What the code rules share: syntax trees, and what the names in them stand for.

Invariants: tree-sitter is imported, and a file parsed, only when a node is asked for; a text is
parsed once for all rules; nothing recurses on the depth of the user's code; and what cannot be
read is absent, never an error.

A rule filters by text, opens the file, jumps to the nodes it cares about, and resolves them:

    def _check_file(source: Source, program: Program) -> Iterator[Finding]:
        if "sleep" not in source.text:
            return
        for call in program.open(source).calls_to("sleep"):
            if program.resolve(call.field("function")).name == "time.sleep":
                yield Finding("INW999", call.place(), ...)

| Module | Holds |
|---|---|
| `nodes` | `Node`: fields, children, ancestors, place, arguments, a `def`'s parts, `own(kind)` |
| `modules` | `Module`: one file's tree, with `words`, `calls_to`, `definitions` and `bindings` |
| `parts` | A long file's top-level definitions, which `Module` parses one by one |
| `blocks` | One compound statement, parsed by itself |
| `scopes` | `Binding`, and which bindings reach a use of a name |
| `unpacking` | Which value each target of an assignment gets |
| `statements` | Clauses, the `except`s round a node, and whether a block always raises |
| `constants` | `fold`: the value of a constant expression |
| `lookups` | A name's bindings and constant value within one file |
| `excerpts` | The few statements of a file that are worth parsing |
| `attributes` | The chains of attributes that start at an imported or built-in name |
| `django` | The models and app labels that a file names in strings |
| `loaders` | What loader calls import, with `loader_holders`, `loader_flow` and `loader_calls` |

An absent node is a falsy `Node` of kind "", and an unknown symbol a falsy `Symbol` named "", so
look-ups chain without tests for None.
"""

from inwards_engine.facts.loader_filter import may_call_loader
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import Import


def find_loads(source: Source) -> list[Import]:
    # A stub never runs.
    if source.path.endswith(".pyi") or not may_call_loader(source):
        return []
    from inwards_engine.syntax.loaders import loader_imports

    return loader_imports(source)
