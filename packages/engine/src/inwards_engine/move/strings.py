"""Rewrite the strings that are certainly a moved name: what a loader loads, or a test patches."""

import re
from collections.abc import Collection

from inwards_engine.base.errors import shown_path
from inwards_engine.config.patterns import is_within, last_of, parent_of, top_of
from inwards_engine.facts.literals import literal_spans
from inwards_engine.facts.statements import Import
from inwards_engine.fixes.imports import relative
from inwards_engine.graph.program import Program
from inwards_engine.move.editor import Editor
from inwards_engine.move.names import Renaming
from inwards_engine.syntax import find_loads

_NAME = r"""(?P<quote>["'])(?P<name>[\w.]+(?::[\w.]+)?)(?P=quote)"""
_PATCH = re.compile(
    r"\b(?:patch(?:\.multiple|\.dict)?|monkeypatch\.(?:set|del)attr|importorskip)"
    rf"\(\s*(?:target\s*=\s*)?{_NAME}\s*[,)]"
)
_PLUGINS = re.compile(r"^pytest_plugins\b[^=\n]*=\s*(?:[\[(][^\])]*|.*)", re.M)


def renamed_reference(text: str, renaming: Renaming) -> str:
    """Rename `a.b.c`, or `a.b:c` as entry points have it."""
    module, colon, attribute = text.partition(":")
    if not colon:
        return renaming.of(text)
    if renaming.of_symbols:
        new = renaming.names.get(f"{module}.{top_of(attribute)}")
        return f"{parent_of(new)}:{attribute}" if new else text
    return f"{renaming.of(module)}:{attribute}"


def rewrite_patches(
    editor: Editor, renaming: Renaming, program: Program, looked_up: Collection[str] = ()
) -> None:
    """A patch that names the old module stays, if that goes on reading the name: `looked_up`."""
    source = editor.source
    text = source.text
    found = list(_PATCH.finditer(text)) if "patch" in text or "importorskip" in text else []
    found = [call for call in found if source.is_code(call.start())]
    for plugins in _PLUGINS.finditer(text) if "pytest_plugins" in text else ():
        found += re.compile(_NAME).finditer(text, *plugins.span())
    for string in found:
        target = string["name"]
        new = renamed_reference(target, renaming)
        if new == target:
            new = _renamed_behind_imports(target, renaming, program)
        elif any(is_within(target.replace(":", "."), name) for name in looked_up):
            continue
        if new != target:
            editor.replace(*string.span("name"), new)


def _renamed_behind_imports(target: str, renaming: Renaming, program: Program) -> str:
    """In "views.db.total", `db` may be a module that `views` has imported."""
    holder, *parts = target.split(".")
    for count, part in enumerate(parts if not renaming.is_hidden else (), 1):
        if new := renaming.names.get(f"{holder}.{part}"):
            return ".".join([new, *parts[count:]])
        symbol = program.resolve_import(holder, part)
        if symbol.bindings or not program.is_module(holder := symbol.name):
            break
    return target


def rewrite_loads(editor: Editor, renaming: Renaming) -> list[str]:
    """Return an objection for each call that loads a moved name, and cannot be rewritten."""
    source = editor.source
    if not (loads := find_loads(source)):
        return []
    strings = [
        found
        for start, end in literal_spans(source.text, len(source.text))
        if (found := re.compile(_NAME).fullmatch(source.text, start, end))
    ]
    return [
        f"{shown_path(source.path)}:{source.position(load.start)[0]} loads it by a name that "
        "cannot be rewritten."
        for load in loads
        if load.base
        if not _rewrite_load(load, strings, editor, renaming)
        or not _follow_attribute(load, strings, editor, renaming)
    ]


def _follow_attribute(
    load: Import, strings: list[re.Match[str]], editor: Editor, renaming: Renaming
) -> bool:
    """Rewrite `import_module("a.b").name`. Fail if the name may be taken in some other way."""
    source = editor.source
    for old, new in renaming.names.items() if renaming.of_symbols else ():
        if load.target == parent_of(old):
            attribute = re.compile(r"\s*\.\s*(\w+)").match(source.text, load.end)
            own = [s for s in strings if load.start <= s.start() < load.end]
            if attribute and attribute[1] == last_of(old):
                if not own or own[0]["name"].lstrip(".") not in load.target:
                    return False
                editor.replace(*own[0].span("name"), parent_of(new))
            elif not attribute and re.search(rf"[.\"']{last_of(old)}\b", source.text):
                return False
    return True


def _rewrite_load(
    load: Import, strings: list[re.Match[str]], editor: Editor, renaming: Renaming
) -> bool:
    new = renaming.of(load.target)
    own = [found for found in strings if load.start <= found.start() < load.end]
    is_dunder = last_of(load.loader) == "__import__"
    if own and own[0]["name"].startswith(".") and not is_dunder:
        call = editor.source.text[load.start : load.end]
        is_moved = editor.package != editor.file.package
        if new != load.target or (is_moved and re.search("__(package|name|spec)__", call)):
            # Given a full name, the loader ignores the package.
            dotted = relative(new, editor.package) if "__package__" in call else new
            editor.replace(*own[0].span("name"), dotted)
            for anchor in own[1:]:
                editor.replace(*anchor.span("name"), renaming.of_module(anchor["name"]))
        return True
    if new == load.target:
        return True
    # `__import__("a.b")` returns `a`, from which the caller goes on by the old names.
    if is_dunder and "," not in editor.source.text[load.start : load.end] and "." in new:
        before, after = editor.source.text[: load.start], editor.source.text[load.end :]
        if before.rpartition("\n")[2].strip() or after.partition("\n")[0].strip():
            return False

    def naming(candidates: list[re.Match[str]]) -> list[re.Match[str]]:
        wanted = (load.target, load.base)
        return [found for found in candidates if found["name"].replace(":", ".") in wanted]

    # A constant that is defined elsewhere in the file is certain if it is the only such string.
    chosen = naming(own) or (naming(strings) if len(naming(strings)) == 1 else [])
    renamed = [(found, renamed_reference(found["name"], renaming)) for found in chosen]
    for found, name in renamed:
        editor.replace(*found.span("name"), name)
    return any(found["name"] != name for found, name in renamed)
