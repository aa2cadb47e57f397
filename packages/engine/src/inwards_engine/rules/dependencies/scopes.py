"""Find the manifest that governs a folder, and what its code may import.

These functions are for `Outside.kept`. They import the parsers only when they run, so that a
check with a warm cache loads none.
"""

import os
from collections.abc import Iterator

from inwards_engine.base.files import folders_upward, is_inside
from inwards_engine.config.discovery import CONFIG_NAME, workspace_members
from inwards_engine.facts.outside import Outside
from inwards_engine.rules.dependencies.records import Manifest, Scope

# These ask git for the version, so code that ships calls them only in a checkout or a build.
_VERSION_TOOLS = {"dunamai", "hatch-vcs", "setuptools-scm", "versioneer", "versioningit"}


def scope_of(outside: Outside, folder: str, config_folder: str) -> Scope | None:
    """Return None if no manifest lies at or above a folder, as far as the repository reaches."""
    found = filter(None, (manifest_in(outside, f) for f in _reach(outside, folder, config_folder)))
    manifests = list(found)
    if not manifests:
        return None
    own, homes = manifests[0], tuple(manifest.folder for manifest in manifests)
    members = {home: list(_members(outside, home)) for home in homes}
    local = {one.name: one.folder for m in manifests for one in m.declarations if one.folder}
    local |= {m.name: m.folder for group in (*members.values(), manifests) for m in group if m.name}
    shipped = {one.name for one in own.declarations if one.ships} | ({own.name} - {""})
    # Tests and tools run in the environment of the whole workspace, and those of its root are
    # there to try its members.
    serving = [*manifests, *members[own.folder]]
    development = {one.name for manifest in serving for one in manifest.declarations}
    development |= {manifest.name for manifest in serving if manifest.name}
    shipped |= development & _VERSION_TOOLS
    return Scope(own, frozenset(shipped), frozenset(development), homes, local)


def script_scope(outside: Outside, path: str, block: str, config_folder: str) -> Scope:
    from inwards_engine.rules.dependencies.manifests import script_manifest

    own = script_manifest(outside, path, block)
    around = outside.kept(scope_of, own.folder, config_folder)
    local = {one.name: one.folder for one in own.declarations if one.folder}
    names = frozenset(one.name for one in own.declarations)
    if around is None:
        return Scope(own, names, names, (config_folder,), local)
    return Scope(own, names, names, around.homes, around.local | local)


def manifest_in(outside: Outside, folder: str) -> Manifest | None:
    return outside.kept(_read, folder)


def _read(outside: Outside, folder: str) -> Manifest | None:
    from inwards_engine.rules.dependencies.manifests import read_manifest

    return read_manifest(outside, folder)


def _reach(outside: Outside, folder: str, config_folder: str) -> list[str]:
    """Above the config, only the folders of its own repository or workspace count."""
    folders = folders_upward(folder)
    for count, above in enumerate(folders, 1):
        is_over_config = is_inside(config_folder, above)
        if is_over_config and (
            ".git" in outside.names_in(above, ".git") or _is_workspace(outside, above)
        ):
            return folders[:count]
    return [above for above in folders if is_inside(above, config_folder)] or [folder]


def _is_workspace(outside: Outside, folder: str) -> bool:
    outside.watch(os.path.join(folder, CONFIG_NAME))
    return workspace_members(folder) is not None


def _members(outside: Outside, folder: str) -> Iterator[Manifest]:
    for member in outside.kept(_member_folders, folder):
        yield from filter(None, [manifest_in(outside, member)])


def _member_folders(outside: Outside, folder: str) -> list[str]:
    outside.watch(os.path.join(folder, CONFIG_NAME))
    members = workspace_members(folder) or []
    # A new member most likely lies beside the others.
    for parent in {os.path.dirname(member) for member in members}:
        for name in outside.names_in(parent, ""):
            if not name.startswith("."):
                outside.names_in(os.path.join(parent, name), CONFIG_NAME)
    return members


def plain_names(
    outside: Outside, folder: str, config_folder: str
) -> tuple[frozenset[str], frozenset[str]] | None:
    """Return import names that are surely declared: for code that ships, and for other code.

    They are in lower case. Nearly every import is among them, and needs no closer look.
    """
    from inwards_engine.rules.dependencies.import_names import known_import_names

    scope, known = outside.kept(scope_of, folder, config_folder), known_import_names()
    if scope is None or scope.manifest.problems:
        return None

    def names_of(declared: frozenset[str]) -> frozenset[str]:
        names = (name for one in declared for name in (one, *known.get(one, ())))
        return frozenset(name.lower().replace("-", "_") for name in names)

    return names_of(scope.shipped), names_of(scope.development)
