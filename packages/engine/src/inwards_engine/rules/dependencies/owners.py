"""Which distribution an import belongs to."""

import re
from collections.abc import Collection
from functools import cache, cached_property, lru_cache
from itertools import dropwhile
from typing import NamedTuple

from inwards_engine.config.options import UndeclaredDependencyOptions
from inwards_engine.config.patterns import lineage
from inwards_engine.graph.model import BUILD_SCRIPTS, Model
from inwards_engine.rules.dependencies.import_names import (
    ADD_ONS,
    NAMESPACES,
    STAND_INS,
    known_import_names,
)
from inwards_engine.rules.dependencies.installed import (
    Distribution,
    installed_in,
    locked_in,
    packages_in,
)
from inwards_engine.rules.dependencies.records import Scope, normalised
from inwards_engine.tree.environments import site_packages

# They tell nothing of what a distribution is imported as.
_FILLERS = frozenset(
    "api azure binary client cloud core django flask google helpers lib py pytest python python3 "
    "sdk tools types utils".split()
)
# An import name that starts with one of these has it from its distribution's name.
_HOSTS = ("django", "flask", "pytest", "python")
_LONG_WORD = 4
_LONG_START = 6
_LONG_RUN = 8
# Endings of other builds of the same code, as in `psycopg2-binary`.
_BUILDS = ("", "-bin", "-binary", "-cpu", "-gpu", "-headless", "-lite", "-nightly", "-slim")
_FORKS = (*_BUILDS, "-ce", "-community", "-fork", "-macos", "-next", "-ng", "-rocm", "2", "3")


class Library(NamedTuple):
    """The start of an imported name that one distribution provides, and those known to."""

    name: str
    distributions: list[str]


class Owners:
    """The import names of distributions, as far as one project can know them."""

    def __init__(self, scope: Scope, model: Model) -> None:
        self.scope = scope
        self._outside = outside = model.outside
        self.installed: dict[str, Distribution] = {}
        for folder in outside.ask(site_packages, scope.homes)[::-1]:
            self.installed |= outside.kept(installed_in, folder)
        written = model.config.options(UndeclaredDependencyOptions).import_names
        found = [(name, one.import_names) for name, one in self.installed.items()]
        others = {name: home for name, home in scope.local.items() if name != scope.manifest.name}
        found += [(name, outside.kept(packages_in, home)) for name, home in others.items()]
        found += [(normalised(name), imported) for name, imported in written.items()]
        self.import_names = known_import_names()
        for name, imported in found:
            if imported:
                self.import_names[name] = list({*self.import_names.get(name, ()), *imported})
        self._providers: dict[str, list[str]] = {}
        # By namespace package, the distributions that add to it.
        self._holders: dict[str, list[str]] = {}
        for name, imported in self.import_names.items():
            for one in imported:
                self._providers.setdefault(one, []).append(name)
                for namespace in lineage(one)[:-1] if "." in one else ():
                    self._holders.setdefault(namespace, []).append(name)
        self.library_of = cache(self._find_library)
        self.brought_by = cache(self._find_bringer)
        self._similar = cache(self._find_similar)
        self._unknown_by_piece = cache(self._index_unknown)

    @cached_property
    def requires(self) -> dict[str, list[str]]:
        """What each distribution needs, by the lock or else by the environment."""
        requires = {name: one.requires for name, one in self.installed.items()}
        for home in self.scope.homes[::-1]:
            compiled = self.scope.manifest.compiled if home == self.scope.homes[0] else ()
            requires |= self._outside.kept(locked_in, home, *compiled)
        return requires

    def is_shared(self, package: str) -> bool:
        """Do the parts of a package come from several distributions?"""
        return package in NAMESPACES or package in self._holders

    def _find_library(self, imported: str) -> Library:
        prefixes = lineage(imported)
        for prefix in prefixes[::-1]:
            # Some distributions ship the `__init__.py` of a namespace that they share.
            if prefix in self._providers and (prefix not in NAMESPACES or prefix == imported):
                return Library(prefix, self._providers[prefix])
        own = (p for p in prefixes if not self.is_shared(p))
        return Library(next(own, imported), [])

    def named_after(self, imported: str, among: Collection[str]) -> list[str]:
        """Return the distributions that have an import's name: `acme-auth` for `acme.auth.User`."""
        library = self.library_of(imported)
        # `flask.session` is part of Flask, whatever `flask-session` may be.
        prefixes = lineage(library.name if library.distributions else imported)
        names = (normalised(prefix) for prefix in prefixes if prefix not in NAMESPACES)
        return [name + end for name in names for end in _BUILDS if name + end in among]

    def providers(self, imported: str, among: Collection[str]) -> list[str]:
        """Return those of some distributions that provide an import, or have its name."""
        known = [name for name in self.library_of(imported).distributions if name in among]
        starts = tuple(ADD_ONS[prefix] for prefix in lineage(imported) if prefix in ADD_ONS)
        add_ons = [name for name in among if name.startswith(starts)] if starts else []
        return known + self.named_after(imported, among) + add_ons

    def forks_of(self, library: Library, among: frozenset[str]) -> list[str]:
        """Return the distributions of unknown contents that may stand in for a known one.

        `ft-scikit-optimize` may, but `flask-sqlalchemy` and `types-pyyaml` only build on theirs.
        """
        names = {name + end for name in library.distributions for end in _FORKS}
        names.update(name for name, other in STAND_INS.items() if other in library.distributions)

        def is_fork(name: str) -> bool:
            first, _, rest = name.partition("-")
            is_add_on = first in _FILLERS or first in self.import_names
            return name in names or (rest in library.distributions and not is_add_on)

        return list(filter(is_fork, among.difference(self.import_names)))

    def may_provide(self, imported: str, among: frozenset[str]) -> list[str]:
        """Return the `providers`, or for a name that nobody is known to own, those in doubt."""
        library, providers = self.library_of(imported), self.providers(imported, among)
        if providers or library.distributions:
            return providers
        # As with `import google.cloud`, the name may be a namespace and no library.
        holders = [name for name in self._holders.get(imported, ()) if name in among]
        return holders + self._similar(library.name, among)

    def _find_similar(self, library: str, among: frozenset[str]) -> list[str]:
        """Return the distributions of unknown contents that have a name like a library's."""
        shared = sum(prefix in NAMESPACES for prefix in lineage(library)[:-1])
        own = ".".join(library.split(".")[shared:])
        by_piece = self._unknown_by_piece(among)
        candidates = {name for piece in _pieces(own) for name in by_piece.get(piece, ())}
        # Add-ons share the name of their host, which makes `acme-a` no more like `acme_b`.
        host, _, rest = normalised(own).partition("-")
        prefix = host + "-" if rest and host in self.import_names else None

        def is_alike(name: str) -> bool:
            if prefix and name.startswith(prefix):
                return _resembles(rest, name.removeprefix(prefix))
            # `httpx-socks` adds to httpx, and so is not `python_socks`.
            words = name.split("-")
            is_add_on = words[0] in self.import_names and words[0] not in normalised(own)
            if is_add_on and rest and host in _HOSTS and host not in words:
                return False
            return _resembles(own, name)

        return list(filter(is_alike, candidates))

    def _index_unknown(self, among: frozenset[str]) -> dict[str, list[str]]:
        """A project may declare a thousand, too many to compare with each of its imports."""
        by_piece: dict[str, list[str]] = {}
        unknown, own = among.difference(self.import_names), self.scope.manifest
        # The project itself holds no more than its sources, unless its build makes modules.
        if not self._outside.names_in(own.folder, *BUILD_SCRIPTS):
            unknown -= {own.name}
        for name in unknown:
            for piece in _pieces(name):
                by_piece.setdefault(piece, []).append(name)
        return by_piece

    def _find_bringer(self, wanted: tuple[str, ...], ships: bool) -> str:
        """Return the declared distribution that best explains why one of some others is there."""
        scope = self.scope
        declared = (scope.shipped if ships else scope.development) - {scope.manifest.name, *wanted}
        required = {d.name for d in self.scope.manifest.declarations if not d.is_optional}
        # Of several, `acme-sdk` best explains `acme-api`.
        family = wanted[0].partition("-")[0] + "-"
        starts = sorted(declared, key=lambda d: (d not in required, not d.startswith(family), d))
        # An environment does not record which extras were asked for, so they come last.
        with_extras = self.requires | {
            name: [*self.requires[name], *filter(self.installed.__contains__, one.optional)]
            for name, one in self.installed.items()
        }
        return _start_of(wanted, starts, self.requires) or _start_of(wanted, starts, with_extras)


def _start_of(wanted: Collection[str], starts: list[str], requires: dict[str, list[str]]) -> str:
    """Return the start that leads to a wanted distribution in the fewest steps."""
    reached = {name: name for name in starts}
    pending = list(starts)
    for name in pending:
        for other in requires.get(name, ()):
            if other in wanted:
                return reached[name]
            if other not in reached:
                reached[other] = reached[name]
                pending.append(other)
    return ""


def _resembles(imported: str, distribution: str) -> bool:
    """Do two names share a word, as `corsheaders` and `django-cors-headers` do, or a long start?"""
    (words, text), (other_words, other_text) = _spelling(imported), _spelling(distribution)
    return (
        text[:_LONG_START] == other_text[:_LONG_START]
        or _joined(imported) == _joined(distribution)
        or any(word in other_text for word in words if len(word) >= _LONG_WORD)
        or any(word in text for word in other_words if len(word) >= _LONG_WORD)
        # Short words count only as all that one name says: `cli` is no part of `click`.
        or set(words) <= set(other_words)
        or set(other_words) <= set(words)
        or any(text[at : at + _LONG_RUN] in other_text for at in range(len(text) - _LONG_RUN + 1))
        or (len(words) == len(other_words) == 1 and _is_short_for(*words, *other_words))
    )


def _is_short_for(*pair: str) -> bool:
    """Is one word the other with letters left out, as `vsure` is `verisure`, or its end?"""
    short, long = sorted(pair, key=len)
    letters = iter(long)
    is_contraction = len(short) > 1 and short[0] == long[0] and not long.startswith(short)
    is_end = len(short) > 2 and len(long) - len(short) <= 3 and long.endswith(short)
    return is_end or (is_contraction and all(letter in letters for letter in short))


def _pieces(name: str) -> set[str]:
    """Return parts of a name, of which it shares at least one with any name that it resembles."""
    words, text = _spelling(name)
    runs = (
        part[start : start + _LONG_WORD]
        for part in (text, *words)
        for start in range(len(part) - _LONG_WORD + 1)
    )
    ends = (words[0][:1], words[0][-3:]) if len(words) == 1 else ()
    return {text[:_LONG_START], _joined(name), *words, *runs, *ends}


def _joined(name: str) -> str:
    return normalised(name).replace("-", "")


@lru_cache(5000)
def _spelling(name: str) -> tuple[list[str], str]:
    """Return the words that set a name apart, `slug` for `python-slug2`, and all its letters."""
    words = normalised(name).split("-")
    telling = [word for word in words if word not in _FILLERS] or words
    stems = [re.sub(r"^(?:py|aio)(?=..)|(?:^v)?\d+$", "", word) for word in telling]
    letters = "".join(dropwhile(_FILLERS.__contains__, words)) or name
    return list(filter(None, stems)) or words, letters
