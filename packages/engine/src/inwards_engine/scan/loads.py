"""What each standard loader imports, given the arguments of a call."""

from __future__ import annotations

import posixpath
import re

from inwards_engine.scan.decoding import UndecodableError, decode
from inwards_engine.scan.folding import NotConstantError, fold
from inwards_engine.scan.scopes import bound_name
from inwards_engine.scan.source import Import, Source
from inwards_engine.scan.statements import MAX_NAME_LENGTH, absolute, normalised

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    # Each module, with the name taken from it if any.
    Targets = list[tuple[str, str]]

_MAX_NESTED_SOURCES = 5
_MODULES = ("importlib", "runpy", "pkgutil", "builtins", "sys")
_NAMES_MODULE = re.compile("|".join(_MODULES)).search
_KEYWORD = re.compile(r"\s*+(?:(\w++)\s*+=(?!=)|(\*))").match


class Call:
    __slots__ = ("arguments", "depth", "end", "is_unpacked", "loader", "source", "start")

    def __init__(
        self,
        source: Source,
        loader: str,
        start: int,
        end: int,
        items: list[tuple[int, int]],
        depth: int,
    ) -> None:
        self.source = source
        self.loader = loader
        self.start = start
        self.end = end
        self.depth = depth
        self.is_unpacked = False
        self.arguments: dict[int | str, tuple[int, int]] = {}
        for index, (first, last) in enumerate(items):
            keyword = _KEYWORD(source.scopes().code, first, last)
            if keyword and keyword[2]:
                self.is_unpacked = True
            elif keyword:
                self.arguments[keyword[1]] = (keyword.end(), last)
            elif source.text[first:last].strip() and not self.is_unpacked:
                self.arguments[index] = (first, last)

    def value(self, index: int, keyword: str) -> object:
        """Return an argument's constant value, or None if the call leaves it out."""
        span = self.arguments.get(index) or self.arguments.get(keyword)
        if span is None and self.is_unpacked:
            raise NotConstantError
        return span and fold(self.source, *span)

    def text(self, index: int, keyword: str) -> str:
        value = self.value(index, keyword)
        if not isinstance(value, str):
            raise NotConstantError
        return value


def loaded_by(call: Call) -> list[Import]:
    """Return a call's imports. One with no `base` stands for a target that cannot be read."""
    if not call.arguments and not call.is_unpacked:
        return []
    try:
        targets = LOADERS[call.loader](call)
    except NotConstantError:
        targets = [("", "")]
    loader = call.loader.removeprefix("builtins.")
    return [
        Import(
            base[:MAX_NAME_LENGTH],
            name[:MAX_NAME_LENGTH],
            call.start,
            call.end,
            call.start,
            loader=loader,
        )
        for base, name in targets
    ]


def _resolved(level: int, name: str, package: str) -> str:
    base = absolute(level, name, package)
    if not base:
        raise NotConstantError
    return base


def _by_name(call: Call) -> Targets:
    written = call.text(0, "name")
    name = written.lstrip(".")
    level = len(written) - len(name)
    return [(_resolved(level, name, call.text(1, "package") if level else ""), "")]


def _builtin_import(call: Call) -> Targets:
    level = call.value(4, "level") or 0
    if not isinstance(level, int) or level < 0:
        raise NotConstantError
    base = _resolved(level, call.text(0, "name"), call.source.package)
    listed = call.value(3, "fromlist")
    names = [name for name in listed if isinstance(name, str)] if isinstance(listed, tuple) else []
    return [(base, name) for name in names or [""]]


def _run_module(call: Call) -> Targets:
    return [(call.text(0, "mod_name"), "")]


def _resolve_name(call: Call) -> Targets:
    return [(call.text(0, "name").partition(":")[0], "")]


def _by_path(call: Call) -> Targets:
    keyword = "location" if "location" in call.arguments else "path"
    path = posixpath.normpath(call.text(1, keyword).replace("\\", "/"))
    if not path.endswith(".py") or path.startswith(("/", "../")) or ":" in path:
        raise NotConstantError
    parts = path[:-3].removesuffix("/__init__").split("/")
    # The path starts at the project, and so may lead through the source root.
    own = call.source.path.replace("\\", "/").split("/")
    root = own[: -1 - len(call.source.package.split("."))] if call.source.package else own[:-1]
    skips = (n for n in range(1, len(parts)) if parts[:n] == root[-n:])
    skip = 0 if parts[0] == call.source.module.partition(".")[0] else next(skips, 0)
    return [(".".join(parts[skip:]), "")]


def _run_source(call: Call) -> Targets:
    from inwards_engine.scan.loaders import loader_imports

    source = call.source
    scopes = source.scopes()
    span = call.arguments.get(0)
    compiled = span and re.compile(r"\s*+compile\(").match(scopes.code, span[0])
    if compiled and not scopes.visible("compile", compiled.start()):
        fold(source, *scopes.outline.items(compiled.end())[0])
        return []  # the call of `compile` reports what its constant source imports
    value = call.value(0, "source")
    try:
        text = decode(value) if isinstance(value, bytes) else value
    except UndecodableError:
        raise NotConstantError from None
    if not isinstance(text, str) or call.depth >= _MAX_NESTED_SOURCES:
        raise NotConstantError
    text = re.sub("\r\n?", "\n", text)
    # The source runs with the caller's names, and those may hold loaders.
    inherited = "".join(
        (f"from {i.base} import {i.name}" if i.name else f"import {i.base}")
        + (f" as {i.alias}\n" if i.alias else "\n")
        for i in loader_modules(source)
        if bound_name(i) in text
    )
    inner = Source(source.path, source.module, source.package, inherited + text)
    imports = [i for i in inner.statements() if i.start >= len(inherited)]
    imports += loader_imports(inner, call.depth + 1)
    return [(i.base, i.name if i.base else "") for i in imports]


def _compile_source(call: Call) -> Targets:
    try:
        return _run_source(call)
    except NotConstantError:
        return []  # compiling loads nothing; the `exec` that runs the result is reported


LOADERS: dict[str, Callable[[Call], Targets]] = {
    "importlib.import_module": _by_name,
    "importlib.util.find_spec": _by_name,
    "importlib.util.spec_from_file_location": _by_path,
    "importlib.machinery.SourceFileLoader": _by_path,
    "runpy.run_module": _run_module,
    "pkgutil.resolve_name": _resolve_name,
    "builtins.__import__": _builtin_import,
    "builtins.exec": _run_source,
    "builtins.eval": _run_source,
    "builtins.compile": _compile_source,
}


def loader_modules(source: Source) -> list[Import]:
    """Return a file's imports of the modules that hold loaders, or that can look one up."""
    heads = {head for head in source.heads() if _NAMES_MODULE(normalised(head))}
    return [i for i in source.statements(heads) if i.base.partition(".")[0] in _MODULES]
