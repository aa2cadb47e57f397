"""Modules that a checkout lacks, and that a dependency or a nested build script supplies.

These read files outside the code, so that a result cannot be kept. Hence they are asked last,
and look only where the config or the top of the project gives a reason.
"""

import os
from typing import TYPE_CHECKING

from inwards_engine.base.files import folders_upward, is_inside, lenient_text
from inwards_engine.config.config import Config
from inwards_engine.config.discovery import CONFIG_NAME
from inwards_engine.config.options import UndeclaredDependencyOptions
from inwards_engine.config.patterns import last_of, lineage, top_of
from inwards_engine.facts.outside import Outside
from inwards_engine.facts.store import OUTSIDE
from inwards_engine.graph.model import Model
from inwards_engine.graph.presence import is_open_namespace
from inwards_engine.rules.dependencies.import_names import NAMESPACES
from inwards_engine.tree.built import NESTED_SCRIPTS, is_made_in, nested_extensions

if TYPE_CHECKING:
    from inwards_engine.rules.dependencies.owners import Owners


def is_from_a_dependency(name: str, model: Model) -> bool:
    """Does a declared distribution install a missing module into a package of the project?"""
    # Elsewhere a likeness of names proves nothing: `langchain-core` gives no `langchain.core`.
    if top_of(name) not in model.config.derived(_shared_tops):
        return False
    package = model.index.nearest(name)
    if not package or package.name == name or not package.folders:
        return False
    owners = owners_for(package.folders[0], model)
    if owners is None:
        return False
    declared = owners.scope.development - {owners.scope.manifest.name}
    # Whoever provides the package itself, too, is not known to have this part of it.
    providers = set(owners.providers(name, declared))
    providers -= set(owners.providers(package.name, declared))
    if is_open_namespace(package.name, model):
        # These have been searched for it already.
        providers = providers.difference(owners.installed, owners.scope.local)
    return bool(providers)


def _shared_tops(config: Config) -> set[str]:
    written = config.options(UndeclaredDependencyOptions).import_names.values()
    return {*NAMESPACES, *(top_of(name) for names in written for name in names if "." in name)}


def owners_for(folder: str, model: Model) -> "Owners | None":
    """Return what the manifests over a folder know of distributions, if it has any."""
    from inwards_engine.rules.dependencies.owners import Owners
    from inwards_engine.rules.dependencies.scopes import scope_of

    model.facts.reads.add(OUTSIDE)
    scope = model.outside.kept(scope_of, folder, model.config.folder)
    if scope is None:
        return None
    known = model.shared(_owners_by_homes)
    if scope.homes not in known:
        known[scope.homes] = Owners(scope, model)
    return known[scope.homes]


def _owners_by_homes(_: Model) -> dict[tuple[str, ...], "Owners"]:
    return {}


def is_from_a_nested_build(name: str, model: Model) -> bool:
    """Does a script that the project's own includes make this module, or one above it?"""
    top = model.index.find(top_of(name))
    for script in _top_scripts(top.folders[0], model.config) if top and top.folders else ():
        model.facts.reads.add(OUTSIDE)
        folders = model.outside.kept(_extensions_below, script)
        for module in lineage(name):
            makers = folders.get(last_of(module), ())
            if any(is_made_in(folder, module, model.index) for folder in makers):
                return True
    return False


def _top_scripts(folder: str, config: Config) -> list[str]:
    """Every kept result goes when a script beside a pyproject.toml comes or goes."""
    above = (f for f in folders_upward(os.path.dirname(folder)) if is_inside(f, config.folder))
    homes = (f for f in above if f == config.folder or os.path.isfile(os.path.join(f, CONFIG_NAME)))
    scripts = (os.path.join(home, name) for home in homes for name in NESTED_SCRIPTS)
    return list(filter(os.path.isfile, scripts))


def _extensions_below(outside: Outside, script: str) -> dict[str, list[str]]:
    def read(path: str) -> str:
        try:
            return lenient_text(outside.read(path))
        except OSError:
            return ""

    return nested_extensions(script, read)
