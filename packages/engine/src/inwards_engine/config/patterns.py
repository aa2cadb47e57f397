"""Module prefixes and selectors, and which of several owns a name."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable
from typing import Generic, TypeVar

from inwards_engine.config.specs import TEXT, Key, Spec, array
from inwards_engine.config.wildcards import selector_regex

T = TypeVar("T")
# Higher wins: depth of the last literal segment, length, literal segments, earlier entry.
Precedence = tuple[int, int, int, int]

_WILDCARDS = ("*", "**")
# A selector may end in one of these, for the tests that lie beside the code.
TEST_FILES = ("test_*", "*_test")
_MAX_DOUBLE_STARS = 4
_MAX_SEGMENTS = 100
# Keeps a resident process's memory flat, however many names it is asked about.
_MAX_REMEMBERED = 200_000


class Pattern:
    """An entry in a list of modules: a dotted name with `*` for one segment, `**` for several.

    `text` is without the marks that some lists allow: `=a.b` is exact, and holds nothing below
    that module; `!a.b` is negated, and leaves it out; `(a.b)` is optional, and may match nothing.
    """

    __slots__ = (
        "_regex",
        "at",
        "is_exact",
        "is_literal",
        "is_negated",
        "is_optional",
        "parts",
        "text",
        "tops",
    )

    def __init__(self, text: str, at: Key, mark: str = "", is_optional: bool = False) -> None:
        self.text = text
        self.at = at
        self.parts = text.split(".")
        self.is_literal = "*" not in text
        self.is_exact = mark == "="
        self.is_negated = mark == "!"
        self.is_optional = is_optional
        # If it is set, a leading `*` stands only for these packages.
        self.tops: Collection[str] | None = None
        self._regex: re.Pattern[str] | None = None

    def __str__(self) -> str:
        return "!" * self.is_negated + self.text

    def __repr__(self) -> str:
        return f"Pattern({self.with_mark!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pattern) and other.with_mark == self.with_mark

    def __hash__(self) -> int:
        return hash(self.text)

    @property
    def with_mark(self) -> str:
        return "=" * self.is_exact + "!" * self.is_negated + self.text

    @property
    def is_group(self) -> bool:
        """Is this a contract's name for many modules, such as `@stdlib`?"""
        return self.text.startswith("@")

    @property
    def literal_prefix(self) -> str:
        """The package or module that holds every match; empty for the whole project."""
        if self.is_literal:
            return "" if self.is_group else self.text
        return self.text.partition("*")[0].rpartition(".")[0]

    def child(self, name: str, mark: str = "") -> Pattern:
        return Pattern(f"{self.text}.{name}", self.at, "!" if self.is_negated else mark)

    def captures(self, name: str) -> tuple[str, ...] | None:
        """Return what each wildcard stands for if `name` itself matches, else None."""
        if self.is_literal:
            return () if name == self.text else None
        if self.tops is not None and name.partition(".")[0] not in self.tops:
            return None
        if self._regex is None:
            self._regex = re.compile(selector_regex(self.text))
        found = self._regex.fullmatch(name)
        return found.groups() if found else None

    def matches(self, name: str) -> bool:
        return self.captures(name) is not None

    def may_match_below(self, name: str) -> bool:
        """Can a name inside the package `name` match?"""
        segments = name.split(".")
        if self.tops is not None and segments[0] not in self.tops:
            return False
        for part, segment in zip(self.parts, segments, strict=False):
            if part == "**":
                return True
            if "*" not in part and part != segment:
                return False
        return len(self.parts) > len(segments)


class Match(Generic[T]):
    """The entry that owns a name, and the start of the name that it matched."""

    __slots__ = ("captures", "pattern", "precedence", "prefix", "value")

    def __init__(self, pattern: Pattern, value: T, order: int, prefix: str) -> None:
        self.pattern = pattern
        self.value = value
        self.prefix = prefix
        self.captures = pattern.captures(prefix) or ()
        length = depth = prefix.count(".") + 1
        for part, captured in zip(pattern.parts[::-1], self.captures[::-1], strict=False):
            if part not in _WILDCARDS:
                break
            depth -= captured.count(".") + 1
        self.precedence: Precedence = (
            depth,
            length,
            len(pattern.parts) - len(self.captures),
            -order,
        )


class Owners(Generic[T]):
    """Patterns with a value each. A pattern owns what it matches and everything below.

    A negated pattern ends the claim of its own value, until a nearer or later one renews it.
    """

    __slots__ = ("_ancestors", "_by_end", "_claims", "_divided", "_literals", "_selectors")

    def __init__(self, entries: Iterable[tuple[Pattern, T]]) -> None:
        self._literals: dict[str, list[tuple[int, Pattern, T]]] = {}
        self._selectors: list[tuple[int, Pattern, T]] = []
        # The same, by the name that they end in. Those that end in a wildcard are under "*".
        self._by_end: dict[str, list[tuple[int, Pattern, T]]] = {"*": []}
        self._ancestors: set[str] = set()
        self._divided: dict[str, bool] = {}
        # By name, the matches that hold it, with the winner last.
        self._claims: dict[str, list[Match[T]]] = {"": []}
        for order, (pattern, value) in enumerate(entries):
            if pattern.is_literal:
                self._literals.setdefault(pattern.text, []).append((order, pattern, value))
                self._ancestors.update(lineage(pattern.text)[:-1])
            else:
                self._selectors.append((order, pattern, value))
                end = "*" if "*" in pattern.parts[-1] else pattern.parts[-1]
                self._by_end.setdefault(end, []).append((order, pattern, value))

    @staticmethod
    def of(patterns: Iterable[Pattern]) -> Owners[None]:
        """Return the modules that one list holds."""
        return Owners((pattern, None) for pattern in _from_everything(list(patterns), "*"))

    def __contains__(self, name: str) -> bool:
        return self.match(name) is not None

    def match(self, name: str) -> Match[T] | None:
        claims = self._claims.get(name)
        if claims is None:
            claims = self._find_claims(name)
        return claims[-1] if claims else None

    def _find_claims(self, name: str) -> list[Match[T]]:
        package, _, last = name.rpartition(".")
        claims = self._claims[package] if package in self._claims else self._find_claims(package)
        entries = self._literals.get(name, [])
        selectors = self._by_end["*"]
        if last in self._by_end and last != "*":
            selectors = selectors + self._by_end[last]
        if selectors and (not package or self.may_differ_below(package)):
            entries = sorted(entries + [e for e in selectors if e[1].matches(name)])
        for order, pattern, value in entries:
            if pattern.is_negated:
                claims = [claim for claim in claims if claim.value is not value]
            else:
                found = Match(pattern, value, order, name)
                claims = sorted([*claims, found], key=lambda claim: claim.precedence)
        if len(self._claims) > _MAX_REMEMBERED:
            self._claims = {"": []}
            self._divided.clear()
        self._claims[name] = claims
        return claims

    def has_literal_below(self, name: str) -> bool:
        return name in self._ancestors

    def may_differ_below(self, name: str) -> bool:
        """Can a name inside `name` have another owner than `name` has?"""
        if name in self._ancestors:
            return True
        if not self._selectors:
            return False
        if name not in self._divided:
            self._divided[name] = any(entry[1].may_match_below(name) for entry in self._selectors)
        return self._divided[name]


def _from_everything(entries: list[Pattern], everything: str) -> list[Pattern]:
    """A list of nothing but negated entries takes them from everything."""
    if entries and all(entry.is_negated for entry in entries):
        return [Pattern(everything, entries[0].at), *entries]
    return entries


def included(entries: Iterable[Pattern]) -> list[Pattern]:
    """Return the entries that are not negated."""
    return [entry for entry in entries if not entry.is_negated]


def selects(entries: list[Pattern], name: str) -> bool:
    """Does a list hold a name by matching it, not a package above? The last match decides."""
    last = next((e for e in _from_everything(entries, "**")[::-1] if e.matches(name)), None)
    return last is not None and not last.is_negated


def lineage(name: str) -> list[str]:
    """Return `a`, `a.b`, `a.b.c` for `a.b.c`."""
    parts = name.split(".")
    return [".".join(parts[:length]) for length in range(1, len(parts) + 1)]


def is_import_name(text: str) -> bool:
    return all(map(str.isidentifier, text.split(".")))


def parent_of(name: str) -> str:
    return name.rpartition(".")[0]


def last_of(name: str) -> str:
    return name.rpartition(".")[2]


def top_of(name: str) -> str:
    return name.partition(".")[0]


def is_within(name: str, package: str) -> bool:
    return name == package or name.startswith(package + ".")


def is_test(module: str) -> bool:
    parts = module.split(".")
    last = parts[-1]
    is_named_so = last.startswith("test_") or last.endswith("_test") or last == "conftest"
    return is_named_so or "tests" in parts or "test" in parts


def _pattern(text: str, at: Key) -> Pattern:
    if text.count(".") >= _MAX_SEGMENTS:
        raise at.error(f"may have at most {_MAX_SEGMENTS} segments.")
    return Pattern(text, at)


def package_selector(text: str, at: Key) -> Pattern:
    """Read a selector that may start with a wildcard."""
    parts = text.split(".")
    for part in parts[:-1] if parts[-1] in TEST_FILES and len(parts) > 1 else parts:
        if part not in _WILDCARDS and (not part or any(mark in part for mark in "*?[]/\\")):
            raise at.error(
                f'"{text[:80]}" is not a selector: join names, "*" (one segment) and "**" '
                "(one or more) with dots."
            )
    if parts.count("**") > _MAX_DOUBLE_STARS:
        raise at.error(f'a selector may hold "**" at most {_MAX_DOUBLE_STARS} times.')
    return _pattern(text, at)


def module_entry(text: str, at: Key) -> Pattern:
    """Read a prefix, or a selector that starts with a name."""
    if "*" not in text:
        return _pattern(text, at)
    if text.startswith("*"):
        raise at.error(f'"{text[:80]}" must start with a package name, as in "shop.*.domain".')
    return package_selector(text, at)


def layer_entry(text: str, at: Key) -> Pattern:
    """Read a `module_entry`, or one such as `*.views`, whose packages `Layers` fills in."""
    return package_selector(text, at) if text.startswith("*.") else module_entry(text, at)


def import_name(text: str, at: Key) -> str:
    if not is_import_name(text):
        raise at.error(
            f'"{text[:80]}" is not an import name. Write what follows `import`, without '
            'wildcards: "dateutil", not "python-dateutil".'
        )
    return text


def with_marks(read: Callable[[str, Key], Pattern], *marks: str) -> Spec[Pattern]:
    """Describe an entry that may start with one of `marks`."""

    def read_marked(text: str, at: Key) -> Pattern:
        mark = text[0] if text.startswith(marks) else ""
        body = text.removeprefix(mark)
        if mark == "!" and (not body.strip() or body.startswith(("!", "=", " "))):
            raise at.error(f'"{text[:80]}" must have a module name right after the "!".')
        return Pattern(read(body, at).text, at, mark)

    return TEXT.then(read_marked)


MODULE = with_marks(module_entry, "!")
MODULES = array(MODULE, 1)
LIBRARY = TEXT.then(import_name)
