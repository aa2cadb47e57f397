"""Code that a host program imports under a name of its own making.

Odoo calls a folder with a `__manifest__.py` `odoo.addons.<folder>`. Ansible calls a folder with a
`galaxy.yml` `ansible_collections.<namespace>.<name>`.
"""

import os
import re
from functools import cache, cached_property

from inwards_engine.base.errors import InwardsError
from inwards_engine.base.files import TOOLING_FOLDERS, VENV_MARK, read_text
from inwards_engine.config.patterns import lineage, top_of
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import Import
from inwards_engine.facts.store import OUTSIDE, FactStore
from inwards_engine.tree.index import MAX_DEPTH, SEPARATOR, Index

_NAMESPACE = "odoo.addons"
_MANIFEST = "__manifest__.py"
_COLLECTIONS = "ansible_collections."
_PREFIXES = (_NAMESPACE, _COLLECTIONS)


class Addons:
    """An add-on keeps the name that its path gives it, and imports are translated to that."""

    def __init__(self, index: Index, facts: FactStore) -> None:
        self._index = index
        self._facts = facts
        self.may_change = cache(self._may_change)

    def holds(self, module: str) -> bool:
        """Would an import fail that spells a module as the table does?"""
        return bool(self._collections) or any(map(self._is_addon, lineage(module)))

    def _may_change(self, base: str) -> bool:
        """Can an absolute import mean something else than the roots make of it?"""
        return base.startswith(_PREFIXES) or self._is_addon(base.partition(".")[0])

    def translated(self, imported: Import, package: str) -> Import | None:
        """Return an import under the project's name, or None if no name is left for it.

        The add-on `fastapi` has taken the name of the library that it wraps.
        """
        if imported.level or not self.may_change(imported.base):
            return imported
        if self._wraps_its_namesake(top_of(imported.base)):
            return None
        base, name, alias = self.own_name(imported.base, package), imported.name, imported.alias
        if base == imported.base:
            # As in `from odoo.addons import sale`.
            base, name, alias = self.own_name(imported.target, package), "", alias or name
            if base == imported.target:
                return imported
        return Import(base, name, imported.start, imported.end, imported.statement, alias)

    def own_name(self, name: str, near: str = "") -> str:
        """Turn `odoo.addons.sale.models` into `sale.models`, if the project has that add-on."""
        if name.startswith(_COLLECTIONS):
            return self._in_collection(name)
        if not name.startswith(_NAMESPACE + "."):
            return name
        addon, dot, rest = name.removeprefix(_NAMESPACE + ".").partition(".")
        packages = self._packages.get(addon)
        if not packages or self._index.files_of(f"{_NAMESPACE}.{addon}"):
            return name
        # A project may hold an add-on once for each version of Odoo.
        above = set(lineage(near))
        return max(packages, key=lambda one: len(above.intersection(lineage(one)))) + dot + rest

    def _in_collection(self, name: str) -> str:
        self._facts.reads.add(OUTSIDE)
        inner = (name.removeprefix(start) for start in self._collections if name.startswith(start))
        return next((own for own in inner if self._index.find(top_of(own))), name)

    @cached_property
    def _collections(self) -> list[str]:
        """How the names start in each root that is a collection."""
        return list(filter(None, map(_collection_in, self._index.roots)))

    def _is_addon(self, name: str) -> bool:
        found = self._index.find(name) if name else None
        if not (found and found.folders):
            return False
        return _MANIFEST in self._index.listing(found.folders[0]).sources

    def _wraps_its_namesake(self, addon: str) -> bool:
        manifests = self._index.files_of(f"{addon}.__manifest__") if self._is_addon(addon) else ()
        return any(addon.lower() in self._facts.from_text(_libraries_in, m) for m in manifests)

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        """By a folder's name, the add-ons that have it, outermost first."""
        index = self._index
        packages: dict[str, list[str]] = {}
        level = list(index.roots)
        for _ in range(MAX_DEPTH):
            below = []
            for folder in level:
                listing = index.listing(folder)
                if _MANIFEST in listing.sources and (package := index.package_of(folder)):
                    packages.setdefault(os.path.basename(folder), []).append(package)
                elif VENV_MARK not in listing.others or folder in index.roots:
                    # A link leads to an add-on that is found anyway, or to one that is not checked.
                    names = sorted(listing.folders.difference(listing.links, TOOLING_FOLDERS))
                    below += [folder + SEPARATOR + name for name in names]
            level = [folder for folder in below if folder not in index.roots]
        return packages


def _collection_in(folder: str) -> str:
    try:
        text = read_text(os.path.join(folder, "galaxy.yml"))
    except InwardsError:
        return ""
    keys = dict(re.findall(r"""(?m)^(namespace|name): *["']?(\w+)""", text))
    return f"{_COLLECTIONS}{keys['namespace']}.{keys['name']}." if len(keys) == 2 else ""


def _libraries_in(manifest: Source) -> set[str]:
    """Return the names under `"external_dependencies": {"python": [...]}`."""
    listed = re.search(
        r"""["']python["']\s*:\s*[\[(]((?:"[^"]*"|'[^']*'|[^\])])*+)""", manifest.text
    )
    names = re.findall(r"""["'](\w[\w-]*)""", listed[1]) if listed else []
    return {name.lower().replace("-", "_") for name in names}
