"""What each standard loader imports, given the arguments of a call."""

import builtins
import posixpath
import re
from collections.abc import Callable

from inwards_engine.facts.decoding import UndecodableError, decode
from inwards_engine.facts.record import DISGUISED
from inwards_engine.facts.statements import Import, absolute
from inwards_engine.syntax.constants import NotConstantError, fixed_start, fold
from inwards_engine.syntax.lookups import Lookups
from inwards_engine.syntax.nodes import Arguments, Node

# Each module, with the name taken from it if any. Or no module, and the fixed start of its name.
Targets = list[tuple[str, str]]
# Stands for a target that cannot be read.
UNREAD = ("", "")
IMPORT_STRING = "django.utils.module_loading.import_string"
# These mostly get names from settings, run a user's script, or look up what is loaded already.
_ONLY_IF_READABLE = (IMPORT_STRING, "pydoc.locate", "runpy.run_path", "sys.modules")
# The loaders that take a dotted name first, with that parameter.
_NAME_PARAMETERS = {
    "importlib.import_module": "name",
    "importlib.util.find_spec": "name",
    "runpy.run_module": "mod_name",
    "pkgutil.resolve_name": "name",
    "pydoc.locate": "path",
    IMPORT_STRING: "dotted_path",
    "sys.modules": "",
    "builtins.__import__": "name",
}


class Call:
    """A loader with its arguments. `imports_of` reads source that it runs.

    A loader that is only handed on with them is not certain to be called, and one given to
    `map` is called with each item of the first.
    """

    def __init__(
        self,
        loader: str,
        node: Node,
        arguments: Arguments,
        lookups: Lookups,
        imports_of: Callable[[str, Node], list[Import]],
    ) -> None:
        self.loader = loader
        self.node = node
        self.arguments = arguments
        self.lookups = lookups
        self.imports_of = imports_of
        self.is_certain = loader not in _ONLY_IF_READABLE
        self.is_mapped = False
        self.item: object = None

    def targets(self) -> Targets:
        arguments = self.arguments
        if not (arguments.positional or arguments.keywords or self._is_unpacked()):
            return []
        try:
            return _mapped(self) if self.is_mapped else LOADERS[self.loader](self)
        except NotConstantError:
            start = "" if self.is_mapped else _start_of_name(self)
            return [("", start)] if start or self.is_certain else []

    def value(self, index: int, keyword: str) -> object:
        """Return an argument's constant value, or None if the call leaves it out."""
        if self.item is not None and not index:
            return self.item
        argument = self.arguments.get(keyword, index)
        if not argument and self._is_unpacked():
            raise NotConstantError
        return fold(argument, self.lookups.constant) if argument else None

    def text(self, index: int, keyword: str) -> str:
        value = self.value(index, keyword)
        if not isinstance(value, str):
            raise NotConstantError
        return value

    def name(self) -> str:
        return self.text(0, _NAME_PARAMETERS[self.loader])

    def _is_unpacked(self) -> bool:
        return self.arguments.has_star or self.arguments.is_open


def returned_by(call: Call) -> str:
    """Return the dotted name of what a call gives back, if that is known."""
    if LOADERS[call.loader] is _by_object_name:
        try:
            return call.name().replace(":", ".")
        except NotConstantError:
            return ""
    if not call.loader.endswith(("import_module", "__import__")):
        return ""
    base, name = (call.targets() or [UNREAD])[0]
    return base if name or call.loader.endswith("import_module") else base.partition(".")[0]


def _start_of_name(call: Call) -> str:
    """Return how a computed name starts, if that settles at least its top-level package."""
    if call.loader not in _NAME_PARAMETERS:
        return ""
    argument = call.arguments.get(_NAME_PARAMETERS[call.loader], 0)
    written = fixed_start(argument, call.lookups.constant).replace(":", ".")
    start = written.lstrip(".")
    try:
        if call.loader.endswith("__import__"):
            level, package = _level_of(call), call.node.module.package
        else:
            level = len(written) - len(start)
            package = call.text(1, "package") if level else ""
        start = f"{_resolved(level, '', package)}.{start}" if level else start
    except NotConstantError:
        return ""
    return start if "." in start else ""


def _mapped(call: Call) -> Targets:
    items = call.value(0, "")
    if not isinstance(items, tuple | list):
        raise NotConstantError
    targets = []
    for item in items:
        call.item = item
        targets += LOADERS[call.loader](call)
    return targets


def _resolved(level: int, name: str, package: str) -> str:
    base = absolute(level, name, package)
    if not base:
        raise NotConstantError
    return base


def _by_name(call: Call) -> Targets:
    written = call.name()
    name = written.lstrip(".")
    level = len(written) - len(name)
    return [(_resolved(level, name, call.text(1, "package") if level else ""), "")]


def _level_of(call: Call) -> int:
    level = call.value(4, "level") or 0
    if not isinstance(level, int) or level < 0:
        raise NotConstantError
    return level


def _builtin_import(call: Call) -> Targets:
    base = _resolved(_level_of(call), call.name(), call.node.module.package)
    listed = call.value(3, "fromlist")
    names = [n for n in listed if isinstance(n, str)] if isinstance(listed, tuple | list) else []
    return [(base, name) for name in names or [""]]


def _run_module(call: Call) -> Targets:
    return [(call.name(), "")]


def _loaded_module(call: Call) -> Targets:
    name = call.name()
    return [(name, "")] if name not in ("", "__main__", call.node.module.name) else []


def _by_object_name(call: Call) -> Targets:
    """Without a colon, the module is taken to end before a class or else before the last name."""
    module, colon, _ = call.name().partition(":")
    parts = module.split(".")
    if not all(parts):
        raise NotConstantError
    if call.loader == "pydoc.locate" and hasattr(builtins, parts[0]):
        return []
    if colon or len(parts) == 1:
        return [(module, "")]
    end = next((n for n, part in enumerate(parts) if n and part[0].isupper()), len(parts) - 1)
    return [(".".join(parts[:end]), ".".join(parts[end:]))]


def _by_path(call: Call) -> Targets:
    keyword = "location" if "location" in call.arguments.keywords else "path"
    if call.value(1, keyword) is None:
        return []  # a spec with no location loads nothing
    return _module_at(call.text(1, keyword))


def _run_path(call: Call) -> Targets:
    return _module_at(call.text(0, "path_name"))


def _module_at(written: str) -> Targets:
    path = posixpath.normpath(written.replace("\\", "/"))
    # No module's name leads out of the project, or into a hidden folder.
    if not path.endswith(".py") or path.startswith(("/", ".")) or ":" in path or "/." in path:
        raise NotConstantError
    # The resolver takes off the source root, of which facts know nothing.
    return [(path[:-3].removesuffix("/__init__").replace("/", "."), "")]


def _run_source(call: Call) -> Targets:
    if _is_compiled(call.arguments.get("source", 0), call.lookups):
        return []  # the call of `compile` reports what its source imports
    value = call.value(0, "source")
    try:
        text = decode(value) if isinstance(value, bytes) else value
    except UndecodableError:
        return [("", DISGUISED)]
    if not isinstance(text, str):
        raise NotConstantError
    imports = call.imports_of(re.sub("\r\n?", "\n", text), call.node)
    return [(i.base, i.name if i.base or i.loader else "") for i in imports]


def _is_compiled(source: Node, lookups: Lookups) -> bool:
    """Is it the result of `compile` on constant text, or a name for that?"""
    if source.kind == "identifier" and isinstance(held := lookups.constant(source), Node):
        source = held
    function = source.field("function")
    if function.text != "compile" or lookups.bindings(function):
        return False
    return isinstance(fold(source.arguments.get("source", 0), lookups.constant), str | bytes)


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
    "runpy.run_path": _run_path,
    "pkgutil.resolve_name": _by_object_name,
    "pydoc.locate": _by_object_name,
    IMPORT_STRING: _by_object_name,
    "sys.modules": _loaded_module,
    "builtins.__import__": _builtin_import,
    "builtins.exec": _run_source,
    "builtins.eval": _run_source,
    "builtins.compile": _compile_source,
}
