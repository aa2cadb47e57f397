"""Read the dependencies of setup.py. Nothing is run, so every branch counts."""

import os
import re
from collections.abc import Iterator

from inwards_engine.rules.dependencies.records import SETUP_LISTS
from inwards_engine.rules.dependencies.requirements import Declarations, logical_lines
from inwards_engine.syntax.constants import fixed_start, operands, string_of
from inwards_engine.syntax.lookups import Lookups
from inwards_engine.syntax.modules import Module
from inwards_engine.syntax.nodes import FUNCTION, STRINGS, Node

_COLLECTIONS = ("list", "tuple", "set", "dictionary", "list_splat", "dictionary_splat")
_COPIERS = ("list", "set", "sorted", "tuple")
_ADDERS = ("add", "append", "extend", "insert", "setdefault", "update")
_ASSIGNMENTS = ("assignment", "augmented_assignment")
# In `f"acme>={version}"`, the name is whole once one of these follows it.
_WHOLE_NAME = r"([\w.-]++) *+[\[<>=!~;(]"


def read_setup_script(declarations: Declarations) -> tuple[str, bool]:
    """Return the project's name, and whether the script computes its requirements."""
    path = os.path.join(declarations.folder, "setup.py")
    module = Module(path, "setup", "", declarations.text_of(path) or "")
    calls = module.calls_to("setup") if re.search("setuptools|distutils", module.text) else []
    # Beside a list in another file, `setup(**settings)` most likely passes that on.
    is_open = any(call.arguments.is_open for call in calls) and not declarations.has_required

    def given(keyword: str) -> list[Node]:
        values = _given_anywhere(keyword, module) if is_open else []
        return list(_leaves(values or [call.arguments.get(keyword) for call in calls]))

    is_computed = is_open and not _given_anywhere("install_requires", module)
    # pbr takes them from requirements.txt.
    if any(call.arguments.get("pbr") for call in calls):
        is_computed |= bool(declarations.outside.names_in(declarations.folder, "requirements.txt"))
    for keyword, ships in SETUP_LISTS.items():
        for node in given(keyword):
            text = _requirements_in(node)
            is_computed |= text is None and keyword == "install_requires"
            declarations.computes_extras |= text is None and keyword == "extras_require"
            for _, line in logical_lines(text or ""):
                declarations.add(line, path, node.place().line, keyword, ships)
    declarations.python = _first_string(given("python_requires")) or declarations.python
    # Many things in a script have a `name`.
    names = _leaves([call.arguments.get("name") for call in calls])
    return _first_string(list(names)), is_computed


def _first_string(nodes: list[Node]) -> str:
    return next(filter(None, map(string_of, nodes)), "")


def _requirements_in(node: Node) -> str | None:
    """Return a string's text, or only the name if the script fills in the rest."""
    if (text := string_of(node)) is not None:
        return text
    found = re.match(_WHOLE_NAME, start := fixed_start(node, Lookups().constant))
    return found[1] if found and "\n" not in start else None


def _given_anywhere(keyword: str, module: Module) -> list[Node]:
    """Return what the script stores under a keyword, as it does for `setup(**settings)`."""
    values = [argument.field("value") for argument in module.keyword_arguments(keyword)]
    for content in module.matches(re.compile(f"""(?<=["']){keyword}(?=["'])""")):
        key = content.parent
        if key.kind in STRINGS and key.parent.kind == "pair":
            values.append(key.parent.field("value"))
        elif key.kind in STRINGS and key.parent.kind == "subscript":
            values += _stored_in(key.parent)
    return values


def _leaves(values: list[Node]) -> Iterator[Node]:
    """Yield what some lists are made of: strings, and whatever cannot be followed."""
    pending = list(values)
    seen: set[object] = set()
    for node in filter(None, (value.bare for value in pending)):
        # All mentions of a variable hold the same.
        key = (node.text, node.enclosing(FUNCTION)) if node.kind == "identifier" else node
        if key not in seen:
            seen.add(key)
            parts = _parts_of(node)
            pending += parts or ()
            if parts is None:
                yield node


def _parts_of(node: Node) -> list[Node] | None:
    if node.kind in _COLLECTIONS:
        return node.children
    if node.kind == "pair":
        return [node.field("value")]
    if node.kind == "conditional_expression":
        return node.children[::2]
    if sides := operands(node, "+"):
        # A sum of strings is one requirement.
        return None if fixed_start(node, Lookups().constant) else sides
    if node.kind == "identifier":
        return _held_by(node)
    if node.kind == "call":
        function = node.field("function")
        if function.text in _COPIERS and len(node.arguments.positional) == 1:
            return node.arguments.positional
        bindings = Lookups().bindings(function) if function.kind == "identifier" else []
        if [binding.kind for binding in bindings] == ["def"]:
            return bindings[0].node.returned() or None
    return None


def _held_by(name: Node) -> list[Node] | None:
    """Return all that is assigned or added to a variable, unless more gives it a value."""
    bindings = Lookups().bindings(name)
    if not bindings or any(binding.node.parent.kind not in _ASSIGNMENTS for binding in bindings):
        return None
    uses = name.module.words(name.text, within=bindings[0].owner)
    return [value for use in uses for value in _stored_in(use)]


def _stored_in(holder: Node) -> list[Node]:
    """Return what the code at one mention of a list or dict puts into it."""
    while holder.parent.kind == "subscript" and holder.parent.start == holder.start:
        holder = holder.parent
    outer = holder.parent
    if outer.kind in _ASSIGNMENTS and outer.field("left") == holder:
        return [outer.field("right")]
    if outer.field("object") == holder and outer.field("attribute").text in _ADDERS:
        arguments = outer.parent.arguments
        return [*arguments.positional[-1:], *arguments.keywords.values()] or [outer]
    return []
