"""Imports that the code expects to fail."""

from __future__ import annotations

import re
from itertools import takewhile

from inwards_engine.facts.branches import guard_names
from inwards_engine.facts.literals import matches_at
from inwards_engine.facts.outline import Outline
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import Import
from inwards_engine.syntax.blocks import node_within
from inwards_engine.syntax.nodes import ABSENT, FUNCTION, Node

_FLAG = r"\w++ *+= *+(?:True|False|1)"
_PROBE_WORDS = ("module", "package", "pkg", "dependency", "installed", "available", "import")
# The rest of such a call's name, and its first argument, lie within this many characters.
_NEAR = 200
# A call such as `check_module("x")` or `is_x_available()`.
_PROBE = (
    r"""\b_?(?:is|has|have|check|ensure|require|try)"""
    rf"""\w{{0,20}}?(?:{"|".join(_PROBE_WORDS)})\w*+"""
    r"""\(\s*+["'](\w++)|\bis_(\w+)_(?:available|installed)\("""
)
# No bracket is open where one of these stands.
_DEFS = ("\ndef ", " def ")
_CATCH_ALL = {"Exception", "BaseException"}
_LIBRARY_ERRORS = {
    "ImportError",
    "ModuleNotFoundError",
    "PackageNotFoundError",
    "DistributionNotFound",
}
# `load(` or `self.load(`, but neither `json.load(` nor `def load(`.
_OWN_CALL = r"(?:(?<!\.)(?<!def )|(?<=\bself\.)|(?<=\bcls\.))\w++\("
_MOST_CALLS = 20


def guarded_imports(source: Source) -> set[tuple[int, int]]:
    """Return the line and column of each name whose import the code expects to fail."""
    text = source.text
    if "except" not in text and "ImportError" not in text:
        return set()
    indented = [i for i in source.statements() if text[i.statement - 1 : i.statement] not in "\n"]
    # `ModuleNotFoundError` is no guard, since a missing name raises a plain `ImportError`.
    return {source.position(i.start) for i in indented if _is_guarded(i, source, {"ImportError"})}


def expects_no_module(source: Source, position: str) -> bool:
    """Does the code expect that the import at "line:column" may find no module?"""
    return _expects(source, position, {"ImportError", "ModuleNotFoundError"})


def may_lack_library(source: Source, position: str) -> bool:
    """The same for a library, which may be the fallback for any import that failed."""
    return _expects(source, position, _LIBRARY_ERRORS, True)


def is_in_tried_function(source: Source, position: str) -> bool:
    """Does the file call the function round "line:column" where it expects a library to lack?"""
    if not any(error in source.text for error in _LIBRARY_ERRORS):
        return False
    code = source.code_until(offset := source.offset_of(position))
    function = next((h for h in Outline(code).headers(offset) if h.keyword == "def"), None)
    name = function and re.compile(r"\s*+(\w++)").match(code, function.after_keyword)
    calls = matches_at(_OWN_CALL, source.text, name[1])[:_MOST_CALLS] if name else []
    return any(
        source.is_code(start) and _is_guarded(Import("", statement=start), source, _LIBRARY_ERRORS)
        for start in (call.start() for call in calls)
    )


def probed_libraries(source: Source) -> set[str]:
    """Return the libraries that a file asks for through a helper of the project's own."""
    text = source.text
    # `re` finds a pattern far sooner if it starts with a literal.
    calls = (call for word in _PROBE_WORDS for call in re.finditer(rf"{word}\w*+\(", text))
    probes = (
        found
        for call in calls
        for found in re.compile(_PROBE).finditer(text, call.start() - _NEAR, call.end() + _NEAR)
        if found.start() <= call.start() < found.end()
    )
    return {found[1] or found[2] for found in probes}


def libraries_to_skip_for(source: Source) -> set[str]:
    """Return the libraries without which pytest skips a file's tests."""
    return set(re.findall(r"""importorskip\(\s*+["'](\w++)""", source.text))


def survives_failure(source: Source, position: str) -> bool:
    """Does the code go on if the import at "line:column" raises ImportError?"""
    return _expects(source, position, {"ImportError", *_CATCH_ALL})


def sets_type_checking(source: Source) -> bool:
    """Does a file give `TYPE_CHECKING` a value, so that what stands under it may or may not run?"""
    return "TYPE_CHECKING" not in guard_names(source.code_until(len(source.text)), "TYPE_CHECKING")


def _expects(source: Source, position: str, errors: set[str], is_library: bool = False) -> bool:
    if "except" not in source.text and "Error" not in source.text:
        return False
    top = "" if is_library else source.module.partition(".")[0]
    return _is_guarded(Import(top, statement=source.offset_of(position)), source, errors)


def _is_guarded(imported: Import, source: Source, errors: set[str]) -> bool:
    """Is an import a probe for something that may be absent, or the fallback for such a probe?"""
    inner = _node_in_try_or_with(imported.statement, source, errors)
    for outer in inner.ancestors():
        if outer.kind == FUNCTION:
            break
        if outer.kind == "with_statement" and errors & _words(outer.first):
            return True
        if outer.kind == "try_statement":
            clauses = outer.children
            # A library under `else` is imported only once the probe has found it.
            is_tried = inner.kind == "block" or (inner.kind == "else_clause" and not imported.base)
            if is_tried and any(_expects_failure(c, outer, errors) for c in clauses):
                return True
            if _expects_failure(inner, outer, errors) and _probes(outer, imported):
                return True
        inner = outer
    return False


def _node_in_try_or_with(offset: int, source: Source, errors: set[str]) -> Node:
    """Most indented imports are only in a function, and then nothing need be parsed."""
    outline = Outline(code := source.code_until(offset))
    # Inside brackets, a line's indentation tells nothing.
    if outline.unopened(max(code.rfind(start, 0, offset) + 1 for start in _DEFS), offset):
        return node_within(source, offset)
    guards = [
        header
        for header in takewhile(lambda header: header.keyword != "def", outline.headers(offset))
        if header.keyword in ("try", "except", "else")
        or (header.keyword == "with" and any(e in code[header.start : offset] for e in errors))
    ]
    return node_within(source, offset, outline.first_clause(guards[-1]).start) if guards else ABSENT


def _words(node: Node) -> set[str]:
    return set(re.findall(r"\w+", node.text))


def _expects_failure(clause: Node, statement: Node, errors: set[str]) -> bool:
    """A catch-all counts only round imports and flags: round more, it is there for the rest."""
    if clause.kind != "except_clause":
        return False
    caught = {word for value in clause.fields("value") for word in _words(value)}
    if errors & caught:
        return True
    is_catch_all = not caught or not caught.isdisjoint(_CATCH_ALL)
    return is_catch_all and all(
        "import" in node.kind or re.fullmatch(_FLAG, node.text) for node in statement.statements
    )


def _probes(statement: Node, fallback: Import) -> bool:
    """Does a `try` import from the project too, so that one of the two is meant to fail?

    A fallback with no `base` is a library, and stands in for whatever was tried.
    """
    top = fallback.base.partition(".")[0]
    if not top:
        return True
    origins = (node.field("module_name").text for node in statement.statements)
    return any(origin and origin.partition(".")[0] in ("", top) for origin in origins)
