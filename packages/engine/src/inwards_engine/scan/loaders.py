"""Find loader calls, by following each name that can lead to one.

A *symbol* is the dotted name of a standard-library object. Each use of a name that holds a
symbol is followed through attributes, look-ups and calls, until it loads something or is
assigned to another name, which is then followed in turn.
"""

from __future__ import annotations

import builtins
import re

from inwards_engine.scan.folding import NotConstantError, fold
from inwards_engine.scan.loads import LOADERS, Call, loaded_by, loader_modules
from inwards_engine.scan.scopes import bound_name
from inwards_engine.scan.statements import normalised

TYPE_CHECKING = False
if TYPE_CHECKING:
    from inwards_engine.scan.source import Import, Source

_BUILTINS = ("exec", "eval", "compile", "__import__", "__builtins__", "__self__")
_LOOKUPS = ("builtins.globals", "sys.modules.get")
_SYNONYMS = {
    "importlib.__import__": "builtins.__import__",
    "builtins.__builtins__": "builtins",
}
_SYMBOLS = frozenset(
    symbol.rsplit(".", cut)[0] for symbol in (*LOADERS, *_LOOKUPS) for cut in range(3)
)
_TRAILER = re.compile(r"\s*+\.\s*+(\w++)|[ \t]*+([(\[])").match
# The targets, and the values before this one. It may be one branch of `if`/`else` or `or`.
_ASSIGNMENT = (
    r"(.*)(?<![=!<>])=(?!=)((?:[^=,()]*+,)*+)(?:.*\b(?:else|or) )?(?:[\s(]|staticmethod)*+"
)
# A name that is assigned to, after `try:` or `else:` perhaps, and with its annotation if any.
_TARGET = (
    r"(?:^|(?<=[,(]))\s*+(?:(?:try|else|(?:if|except)\b.*): *)?([\w.]++) *+(?::[^,]*)?(?=[,)]|$)"
)


def loader_imports(source: Source, depth: int = 0) -> list[Import]:
    return _Follower(source, depth).run()


class _Follower:
    def __init__(self, source: Source, depth: int) -> None:
        self._source = source
        self._depth = depth
        self._scopes = source.scopes()
        self._code = self._scopes.code
        self._found: dict[tuple[int, int], list[Import]] = {}
        # What each binding holds, by its position; an attribute's goes by its name.
        self._held: dict[int | str, str] = {}
        self._pending = [*_BUILTINS, "globals"] if "__builtins__" in source.text else [*_BUILTINS]

    def run(self) -> list[Import]:
        for imported in loader_modules(self._source):
            whole = imported.target if imported.alias or imported.name else bound_name(imported)
            if imported.name == "*":
                for symbol in sorted(_SYMBOLS):
                    owner, _, name = symbol.rpartition(".")
                    if owner == imported.base:
                        self._hold(f"*{name}", name, symbol)
            elif held := _known(whole):
                self._hold(imported.start, bound_name(imported), held)
        while self._pending:
            name = self._pending.pop()
            for start, end in self._scopes.occurrences(name):
                if symbol := self._symbol_of(name, start):
                    self._follow(symbol, start, end)
        return [imported for span in sorted(self._found) for imported in self._found[span]]

    def _hold(self, key: int | str, name: str, symbol: str) -> None:
        if key not in self._held:
            self._held[key] = symbol
            if name not in self._pending:
                self._pending.append(name)

    def _symbol_of(self, name: str, start: int) -> str:
        scopes = self._scopes
        if scopes.is_attribute(start):
            if name in ("__self__", "__builtins__"):
                owner = re.search(r"(?<![\w.])(\w+)\s*\.$", scopes.before(start))
                is_builtin = owner and owner[1] in vars(builtins)
                return "builtins" if is_builtin or name == "__builtins__" else ""
            owner = re.search(r"(\w*)\s*\.$", scopes.before(start))
            holder = owner[1] if owner else ""
            is_class = holder in ("self", "cls") or holder[:1].isupper()
            return self._held.get(f"{'self' if is_class else holder}.{name}", "")
        if scopes.line_before(start).split()[-1:] in (["def"], ["class"], ["import"], ["from"]):
            return ""
        bindings = scopes.visible(name, start)
        if bindings:
            return next(filter(None, (self._held.get(b.position) for b in bindings)), "")
        return self._held.get(f"*{name}") or _known(f"builtins.{name}")

    def _follow(self, symbol: str, start: int, end: int) -> None:
        symbol, start, end = self._through_trailers(symbol, start, end)
        if symbol:
            self._note_aliases(symbol, start)
        if symbol in LOADERS and self._code[end : end + 100].lstrip().startswith(","):
            # Handed to `partial` or an executor, with its arguments behind it.
            call = self._call(symbol, start, end, self._scopes.outline.items(end)[1:4])
            if call.arguments:
                self._found[start, end] = [i for i in loaded_by(call) if i.base]

    def _through_trailers(self, symbol: str, start: int, end: int) -> tuple[str, int, int]:
        code, outline = self._code, self._scopes.outline
        start = self._start_of_owner(start)
        while symbol:
            if code.startswith(")", end) and (opening := self._grouping_before(start)) >= 0:
                self._note_aliases(symbol, start)
                start, end = opening, end + 1
                continue
            trailer = _TRAILER(code, end)
            if not trailer:
                lookup = re.search(r"\b(getattr|vars)\($", self._scopes.before(start))
                if not lookup:
                    break
                items = outline.items(end)
                start = code.rindex(lookup[0], 0, start)
                end = min(items[-1][1] + 1, len(code))
                if lookup[1] == "getattr":
                    symbol = self._looked_up(symbol, items[1]) if len(items) > 1 else ""
                continue
            if trailer[1]:
                name = normalised(trailer[1])
                if name not in ("__dict__", "__call__"):
                    symbol = _known(f"{symbol}.{name}") or (symbol if name == "get" else "")
                end = trailer.end()
                continue
            items = outline.items(trailer.end())
            end = min(items[-1][1] + 1, len(code))
            if symbol in LOADERS and trailer[2] == "(":
                loaded = loaded_by(self._call(symbol, start, end, items))
                self._found[start, end] = loaded
                returns_module = symbol.endswith(("import_module", "__import__"))
                symbol = _known(loaded[0].target) if loaded and returns_module else ""
            else:
                symbol = self._looked_up(symbol, items[0])
        return symbol, start, end

    def _looked_up(self, symbol: str, key_span: tuple[int, int]) -> str:
        """Return what `getattr`, a subscript, `.get` or `globals()` gives."""
        if symbol == "builtins.globals":
            return "builtins"  # close enough: `__builtins__` is found in both
        try:
            key = fold(self._source, *key_span)
        except NotConstantError:
            return ""
        return _known(f"{key}" if symbol.startswith("sys.modules") else f"{symbol}.{key}")

    def _start_of_owner(self, start: int) -> int:
        if not self._scopes.is_attribute(start):
            return start
        owner = re.search(r"[\w.]+ *$", self._scopes.line_before(start))
        return start - len(owner[0]) if owner else start

    def _grouping_before(self, start: int) -> int:
        """Return where a bracket opens that only groups the expression at `start`, or -1."""
        found = re.search(
            r"(?:^|[^\w)\]]|\breturn)\((?:\w+ *:= *)?$", self._scopes.line_before(start)
        )
        return start - len(found[0]) + found[0].rindex("(") if found else -1

    def _call(self, symbol: str, start: int, end: int, items: list[tuple[int, int]]) -> Call:
        return Call(self._source, symbol, start, end, items, self._depth)

    def _note_aliases(self, symbol: str, start: int) -> None:
        line = self._scopes.line_before(start)
        offset = start - len(line)
        assignment = re.fullmatch(_ASSIGNMENT, line)
        if not assignment:
            return
        index = assignment[2].count(",")
        for group in re.finditer(r"[^=]+", assignment[1]):
            targets = list(re.finditer(_TARGET, group[0]))
            is_parameter = "(" in group[0].strip()[1:]
            for target in targets[-1:] if is_parameter else targets[index : index + 1]:
                owner, _, name = target[1].rpartition(".")
                holder = owner.rpartition(".")[2]
                position = offset + group.start() + target.start(1)
                if not owner:
                    self._hold(position, name, symbol)
                if owner or self._scopes.is_in_class_body(position):
                    is_class = holder in ("", "cls") or holder[0].isupper()
                    self._hold(f"{'self' if is_class else holder}.{name}", name, symbol)


def _known(symbol: str) -> str:
    symbol = _SYNONYMS.get(symbol, symbol)
    return symbol if symbol in _SYMBOLS else ""
