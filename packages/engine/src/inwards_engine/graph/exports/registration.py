"""Code that makes modules importable, though no file has their name."""

import re
from typing import NamedTuple

from inwards_engine.config.patterns import lineage
from inwards_engine.facts.literals import matches_at
from inwards_engine.facts.source import Source
from inwards_engine.graph.exports.stars import Stars
from inwards_engine.graph.model import Model
from inwards_engine.tree.index import File, Module

_EXTENDS_PATH = (
    r"__path__\s*+(?:(?:\[[^]\n]*+\]\s*+|:[^=\n]*+)?\+?=(?!=)|\.(?:append|extend|insert))"
    r"|declare_namespace\s*+\("
)
_WRITE = r"modules(?:\[(.*)\] *+=(?!=)|\.(?:setdefault|update)\((.*))|meta_path"
_FINDER = "def find_spec("
# A helper that keeps an old name working.
_ALIASING = r"(?:alias|deprecated?|moved|renamed)_(?:sub)?module\("
_SIGNS = ("__path__", "declare_namespace", "modules", "module(", "meta_path", _FINDER)
_PLAIN_KEY = r"""\s*+(["'])[\w.]++\1\s*+(?:,|$)|\s*+__name__\s*+$"""
_NAMES_IN_STRINGS = r"""["'}]([\w.]++)["'{%]"""


class _Registry(NamedTuple):
    """What one file does to the import system."""

    extends_path: bool = False
    # Does it write to `sys.modules`, or have a finder? If so, the words in its strings.
    registers: bool = False
    words: frozenset[str] = frozenset()
    # Does it register computed names below its own?
    fills_itself: bool = False


def is_made_at_run_time(name: str, nearest: Module, model: Model) -> bool:
    """May importing the packages above a missing module supply it?"""

    def registries(modules: list[str]) -> list[_Registry]:
        files = (file for module in modules for file in model.index.files_of(module))
        return [model.facts.from_text(_registry_of, file) for file in files]

    # Extending `__path__` adds members to that one package, and not to those inside it.
    own = registries([nearest.name])
    if any(one.extends_path or one.fills_itself for one in own):
        return True
    # A package with no modules of its own is there to stand for others.
    if any(one.registers for one in own) and not model.index.members(nearest.name):
        return True
    part = name[len(nearest.name) + 1 :].partition(".")[0]
    running = [*lineage(nearest.name), *model.shared(Stars).running(nearest.name)]
    if any(one.registers for one in own):
        # A finder that the package installs may be written in a module that it imports.
        files = model.index.files_of(nearest.name)
        running += sorted({name for file in files for name in model.graph.modules_named(file)})
    return any(part in one.words for one in registries(running))


def may_register(file: File, part: str, model: Model) -> bool:
    """May a file itself register a module whose name ends so?"""
    return part in model.facts.from_text(_registry_of, file).words


def extends_path(package: str, model: Model) -> bool:
    files = model.index.files_of(package)
    return any(model.facts.from_text(_registry_of, file).extends_path for file in files)


def _registry_of(source: Source) -> _Registry:
    text = source.text
    # A plain module's `__getattr__` may answer for `__path__`.
    extends_path = source.module != source.package and "\ndef __getattr__(" in text
    if not any(word in text for word in _SIGNS):
        return _Registry(extends_path)
    code = source.code_until(len(text))
    extends_path |= bool(matches_at(_EXTENDS_PATH, code, "__path__", "declare_namespace"))
    writes = matches_at(_WRITE, code, "modules", "meta_path")
    if not (writes or _FINDER in code or ("module(" in code and re.search(_ALIASING, code))):
        return _Registry(extends_path)
    keys = (text[slice(*write.span(write.lastindex))] for write in writes if write.lastindex)
    computed = (key for key in keys if not re.match(_PLAIN_KEY, key))
    own_name = rf"""(?<![\w.])__(?:name|package)__|["']{re.escape(source.module)}\."""
    words = frozenset(".".join(re.findall(_NAMES_IN_STRINGS, text)).split("."))
    return _Registry(extends_path, True, words, any(re.search(own_name, key) for key in computed))
