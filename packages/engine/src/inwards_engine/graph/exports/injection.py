"""Code that may add names to a module with no statement that binds them."""

import re

from inwards_engine.config.patterns import is_within
from inwards_engine.facts.literals import matches_at
from inwards_engine.facts.outline import Outline
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import Import, bound_name, bound_target

_NAMESPACE = r"(?<!def )(\w++)\(\s*+\)"
_EXEC = r"(?<!def )(?<!\.)exec\("
_MODULE_TABLE = r"modules(?:\[|\.(?:get|setdefault|update)\()"
_OWN_MODULE = r"\w++\(\s*+__(?:name|package)__\s*+[,)]"
_READING_METHOD = r"\.(?:get|items|keys|values|copy|pop)\("
_STRING = r"""\s*+(["'])([\w.]++)\1\s*+"""
_BARE_CALL = r"(?m)^[ \t]*+[\w.]++\("
_ITSELF_AS_ARGUMENT = r"(?<![\w.])__name__\b|(?:module|frame)\(\s*+\d*+\s*+\)"
_HARMLESS_CALL = r"(?i)logg(?:er|ing)|\b(?:log|print|warn)\b"


class _Reader:
    """A file's `text`, and its `code` with the literals blanked."""

    __slots__ = ("code", "outline", "text")

    def __init__(self, source: Source) -> None:
        self.text = source.text
        self.code = source.code_until(len(source.text))
        self.outline = Outline(self.code)

    def before(self, position: int) -> str:
        """Return the code just before `position`, without the white space at its end."""
        return self.code[max(position - 300, 0) : position].rstrip()


class Injections:
    """The names that some code may supply: `names`, or any at all if it `is_open`.

    `helpers` are the imported decorators and functions that the module runs on import.
    """

    __slots__ = ("helpers", "is_open", "names")

    def __init__(self) -> None:
        self.helpers: set[str] = set()
        self.is_open = False
        self.names: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return self.is_open or name in self.names

    def add_key(self, reader: _Reader, start: int) -> None:
        """Add the key or attribute name that is the next item in some brackets."""
        if key := _string_at(reader, start):
            self.names.add(key)
        else:
            self.is_open = True

    def add_use(self, reader: _Reader, start: int, end: int) -> None:
        """Add what an expression that is the module's dictionary may be used to write."""
        code = reader.code
        if code.startswith("[", end):
            after = reader.outline.items(end + 1, "")[0][1] + 1
            if re.match(r"[ \t]*+(?:=(?!=)|[,)][^=\n]*+=(?!=))", code[after : after + 300]):
                self.add_key(reader, end + 1)
        elif not re.compile(_READING_METHOD).match(code, end):
            before = reader.before(start)
            is_read = re.search(r"(?:\bin|%|\*\*|\b(?:list|sorted|set|dict|format_map)\()$", before)
            self.is_open |= not is_read


def into_itself(source: Source) -> Injections:
    reader = _Reader(source)
    code, found = reader.code, Injections()
    for call in matches_at(_NAMESPACE, code, "globals", "locals", "vars"):
        if call[1] == "globals" or _is_module_level(reader, call.start()):
            found.add_use(reader, *call.span())
    for call in matches_at(_EXEC, code, "exec"):
        found.is_open |= _is_module_level(reader, call.start())
    for use in matches_at(_MODULE_TABLE, code, "modules") if "sys" in code else ():
        found.is_open |= _may_reach_itself(source, reader, use)
    found.is_open |= bool(matches_at(_OWN_MODULE, code, "import_module", "__import__"))
    if "global_enum" in code:
        found.names.update(re.findall(r"\b(\w++) *+=", code))
    if "pghistory" in code or "simple_history" in code:
        found.names.update(re.findall(r"""model_name *+= *+["'](\w++)""", source.text))
    _add_bare_calls(reader, found)
    used = re.findall(r"\n(?:@|(?=[\w.]++\())(\w++)([\w.]*+)", code)
    imports = _imports_naming({root for root, _ in used}, source)
    targets = {bound_name(imported): bound_target(imported) for imported in imports}
    found.helpers = {targets[root] + rest for root, rest in used if root in targets}
    return found


def _may_reach_itself(source: Source, reader: _Reader, use: re.Match[str]) -> bool:
    """May a use of `sys.modules` change this module, or register a submodule for it?"""
    if _string_at(reader, use.end()):
        return False
    key = reader.code[slice(*reader.outline.items(use.end())[0])]
    is_own_key = re.search(r"(?<![\w.])__(?:name|package|spec)__", key) is not None
    return is_own_key or source.module == source.package or _is_module_level(reader, use.start())


def _add_bare_calls(reader: _Reader, found: Injections) -> None:
    """A call that is made on import for its effect alone may define what it is told of.

    That is any name if it is given `__name__`, or something like `current_module()`. Otherwise it
    is its keywords, as in `public(name=value)`, and the words in its strings.
    """
    code = reader.code
    end = 0
    for call in re.finditer(_BARE_CALL, code):
        start = call.start()
        if start < end or re.search(_HARMLESS_CALL, call[0]):
            continue
        is_argument = reader.before(start).endswith(("(", "[", "{", ",", "="))
        if not is_argument and (code[start] > " " or _is_module_level(reader, start)):
            end = reader.outline.items(call.end(), "")[0][1]
            arguments = code[call.end() : end]
            found.is_open |= re.search(_ITSELF_AS_ARGUMENT, arguments) is not None
            found.names.update(re.findall(r"\b(\w++)=(?!=)", arguments))
            written = re.findall(r"\w+", reader.text[call.end() : end])
            found.names.update(set(written).difference(re.findall(r"\w+", arguments)))


def into_module(source: Source, module: str) -> Injections:
    """Return what a file may add to a module that it imports, or finds in `sys.modules`."""
    found = Injections()
    spellings = set()
    for imported in _imports_naming(set(module.split(".")), source):
        bound = bound_target(imported)
        if imported.name != "*" and is_within(module, bound):
            spellings.add(bound_name(imported) + module[len(bound) :])
    # `re` finds a pattern far sooner if it starts with a literal.
    uses = [rf"{name}(?<![\w.]{name})\b" for name in map(re.escape, spellings)]
    if "modules[" in source.text or "modules.setdefault" in source.text:
        uses.append(rf"""\b(?:\w++\.)?modules\[["']{re.escape(module)}["']\]""")
        _add_registered(source, module, found)
    for use in (use for pattern in uses for use in re.finditer(pattern, source.text)):
        before = source.text[max(use.start() - 40, 0) : use.start()].rstrip()
        after = source.text[use.end() : use.end() + 300]
        written = re.match(r"\.(\w++) *+(?::[^=\n]*+)?=(?!=)|\.__dict__\b| *+[,)=]", after)
        if not written or not source.is_code(use.start()):
            continue
        reader = _Reader(source)
        if written[1]:
            found.names.add(written[1])
        elif written[0] == ".__dict__":
            found.add_use(reader, use.start(), use.end() + written.end())
        elif before.endswith("vars("):
            found.add_use(reader, use.start() - len("vars("), use.end() + written.end())
        elif before.endswith("setattr("):
            found.add_key(reader, use.end() + written.end())
        elif written[0].endswith("=") and use[0].endswith("]"):
            found.is_open = True
    return found


def _imports_naming(words: set[str], source: Source) -> list[Import]:
    """Return the imports of the statements that list any of some names."""
    return source.statements(
        lambda text: (
            not text.isascii() or any(word in text.partition("import")[2] for word in words)
        )
    )


def _add_registered(source: Source, package: str, found: Injections) -> None:
    """`from a import b` also finds what was stored as `sys.modules["a.b"]`."""
    key = rf"""\bmodules(?:\[|\.setdefault\()["']{re.escape(package)}\.(\w++)["']"""
    found.names.update(re.findall(key, source.text))


def _is_module_level(reader: _Reader, position: int) -> bool:
    headers = reader.outline.headers(position)
    return all(header.keyword not in ("def", "class") for header in headers)


def _string_at(reader: _Reader, start: int) -> str:
    """Return the next item in some brackets if it is a plain string."""
    end = reader.outline.items(start)[0][1]
    string = re.compile(_STRING).fullmatch(reader.text, start, end)
    return string[2] if string else ""
