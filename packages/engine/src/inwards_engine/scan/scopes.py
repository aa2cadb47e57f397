"""Where a file binds a name, and which of those bindings a use of the name can see."""

from __future__ import annotations

import re
from itertools import islice

from inwards_engine.scan.outline import Outline
from inwards_engine.scan.statements import normalised

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from inwards_engine.scan.outline import Header
    from inwards_engine.scan.source import Import

MODULE = -1
# How much of a line is read on each side of a name, which keeps huge lines cheap.
_REACH = 300
_MAX_USES = 10_000
_BINDING_WORDS = ("def", "class", "as", "for", "global", "nonlocal", "del")
_ASSIGNS = re.compile(r" *+(?:(?::[^=\n]*+|[-+*/%|&]?)=(?!=)|[,)\]][\w ,.*)\]]*+=(?!=))").match


class Binding:
    """One place that gives a name a value: an import, an expression, or something unknown."""

    __slots__ = ("imported", "position", "scope", "value")

    def __init__(
        self,
        position: int,
        scope: int,
        value: tuple[int, int] | None = None,
        imported: Import | None = None,
    ) -> None:
        self.position = position
        self.scope = scope
        self.value = value
        self.imported = imported


class Scopes:
    """A scope is `MODULE`, or the offset of its `def` or `class` line."""

    __slots__ = ("_bindings", "_exotic", "_imports_with", "code", "outline", "text")

    def __init__(self, text: str, code: str, imports_with: Callable[[str], list[Import]]) -> None:
        self.text = text
        self.code = code
        self.outline = Outline(code)
        self._imports_with = imports_with
        self._bindings: dict[str, list[Binding]] = {}
        self._exotic: dict[str, list[tuple[int, int]]] = {}
        if not code.isascii():
            for word in re.finditer(r"\b\w*[^\x00-\x7f]\w*+", code):
                if (name := normalised(word[0])) != word[0]:
                    self._exotic.setdefault(name, []).append(word.span())

    def occurrences(self, name: str) -> Iterator[tuple[int, int]]:
        """Yield the spans where `name` stands as a whole word."""
        code = self.code
        end = 0
        while (start := code.find(name, end)) >= 0:
            end = start + len(name)
            if not (
                _continues_name(code[start - 1 : start]) or _continues_name(code[end : end + 1])
            ):
                yield start, end
        yield from self._exotic.get(name, ())

    def is_rare(self, name: str) -> bool:
        """Is the name used seldom enough for all its bindings to be found quickly?"""
        return name in self._bindings or not any(islice(self.occurrences(name), _MAX_USES, None))

    def before(self, position: int) -> str:
        """Return the code just before `position`, without the white space at its end."""
        return self.code[max(position - _REACH, 0) : position].rstrip()

    def line_before(self, position: int) -> str:
        """Return the start of the simple statement or physical line that `position` is in."""
        text = self.code[max(position - _REACH, 0) : position]
        return text[max(text.rfind("\n"), text.rfind(";")) + 1 :]

    def is_attribute(self, position: int) -> bool:
        return self.line_before(position).rstrip().endswith(".")

    def visible(self, name: str, position: int) -> list[Binding]:
        """Return the bindings that a use at `position` may see. None means a built-in."""
        line = self.line_before(position)
        if "lambda" in line:
            parameters = line.rpartition("lambda")[2].partition(":")[0]
            if name in re.findall(r"(?<![=.])\b\w+", parameters):
                return [Binding(position, MODULE)]
        bindings = self.bindings(name)
        if not bindings:
            return []
        headers = self._enclosing(position)
        scopes = [h for i, h in enumerate(headers) if not i or h.keyword == "def"]
        for header in scopes:
            seen = [binding for binding in bindings if binding.scope == header.start]
            if seen and (header.keyword == "def" or _runs_before(seen, position)):
                return seen
        seen = [binding for binding in bindings if binding.scope == MODULE]
        in_function = any(header.keyword == "def" for header in scopes)
        return seen if in_function or _runs_before(seen, position) else []

    def bindings(self, name: str) -> list[Binding]:
        if name not in self._bindings:
            imports = [i for i in self._imports_with(name) if bound_name(i) == name]
            found = [
                Binding(imported.start, self._scope_at(imported.statement), imported=imported)
                for imported in imports
            ]
            in_imports = {imported.end for imported in imports}
            for start, end in self.occurrences(name):
                if end not in in_imports and (binding := self._binding_at(start, end)):
                    found.append(binding)
            self._bindings[name] = found
        return self._bindings[name]

    def _binding_at(self, start: int, end: int) -> Binding | None:
        line = self.line_before(start)
        stripped = line.rstrip()
        if stripped.endswith("."):
            return None
        words = stripped.replace("(", " ").replace("[", " ").split()
        word = words[-1] if words else ""
        if word in ("def", "class"):
            return Binding(start, self._scope_at(start, skip=1))
        if words[:1] in (["global"], ["nonlocal"]):
            outer = self._scope_at(start, skip=1) if words[0] == "nonlocal" else MODULE
            return Binding(start, outer)
        is_loop_target = (
            "for" in words and "in" not in words[len(words) - words[::-1].index("for") :]
        )
        if word in _BINDING_WORDS or is_loop_target or self._is_parameter(start, end):
            return Binding(start, self._scope_at(start))
        assigns = _ASSIGNS(self.code, end)
        if not assigns:
            return None
        operator = assigns[0].strip()
        if operator != ":=" and not self._is_target(line, start - len(line)):
            return None
        is_plain = operator[0] in ":=" and not stripped.endswith(",")
        value = self.outline.items(assigns.end(), "", until=";\n")[0] if is_plain else None
        return Binding(start, self._scope_at(start), value)

    def _is_target(self, line: str, line_start: int) -> bool:
        """Tell an assignment from a keyword argument, a condition or a dictionary's key."""
        above = self.before(line_start)
        is_listed = above.endswith(",") and self.outline.items(line_start, "")[0][1] < len(
            self.code
        )
        if is_listed or above.endswith(("(", "[", "{")):
            return False
        targets = line.rpartition(":")[2].rpartition("=")[2]
        return line.count("(") - line.count(")") <= targets.lstrip().startswith("(") and bool(
            re.fullmatch(r"[\s(\[*]*+(?:[\w.]++[\s)\]]*+,[\s(\[*]*+)*+", targets)
        )

    def _is_parameter(self, start: int, end: int) -> bool:
        if not self.before(start).endswith(("(", ",", "*")):
            return False
        if not self.code[end : end + _REACH].lstrip().startswith((":", "=", ",", ")")):
            return False
        header = next(self.outline.headers(start), None)
        if header is None or header.keyword != "def":
            return False
        opening = self.code.find("(", header.after_keyword)
        return any(
            first <= start < last and not self.code[first:start].strip("* \t\n")
            for first, last in self.outline.items(opening + 1)
        )

    def is_in_class_body(self, position: int) -> bool:
        return [header.keyword for header in self._enclosing(position)[:1]] == ["class"]

    def _enclosing(self, position: int) -> list[Header]:
        return [h for h in self.outline.headers(position) if h.keyword in ("def", "class")]

    def _scope_at(self, position: int, skip: int = 0) -> int:
        headers = self._enclosing(position)[skip:]
        return headers[0].start if headers else MODULE


def bound_name(imported: Import) -> str:
    return imported.alias or imported.name or imported.base.partition(".")[0]


def _runs_before(bindings: list[Binding], position: int) -> bool:
    return any((b.value[1] if b.value else b.position) <= position for b in bindings)


def _continues_name(character: str) -> bool:
    return character.isalnum() or character == "_"
