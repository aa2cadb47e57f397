"""What an environment, a lock or a local folder tells of distributions. For `Outside.kept`."""

import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from inwards_engine.base.errors import InwardsError
from inwards_engine.base.files import lenient_text, read_stamped
from inwards_engine.config.config import parse_toml
from inwards_engine.facts.outside import Outside
from inwards_engine.rules.dependencies.records import name_in, normalised

LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml")
_MODULE_SUFFIXES = (".py", ".so", ".pyd")
_DEEPEST_NAMESPACE = 2
_NAME = r"[A-Za-z0-9][\w.-]*"
# Files and markers are nearly all of a lock, and slow to parse.
_NEEDLESS_IN_A_LOCK = (
    r'\n(?: *+\{ ?(?:url|file) = .*\},|sdist = \{.*\})(?=\n)|, marker = "[^"\\\n]*+"'
)
# Distributions ship these by mistake, and a project's folder holds them beside its packages.
_NO_LIBRARIES = frozenset(
    "bin build conftest doc docs examples noxfile scripts setup src test tests".split()
)


class Distribution(NamedTuple):
    # Its outermost packages and modules. In a namespace package they have dotted names.
    import_names: list[str]
    requires: list[str]
    # What its extras require.
    optional: list[str]
    # Does it register a command or a plug-in?
    has_entry_points: bool


def installed_in(outside: Outside, site_packages: str) -> dict[str, Distribution]:
    """Installers replace a distribution's folder of records, which changes the folder above."""
    outside.watch(site_packages)
    found = {}
    for entry in _entries(site_packages):
        if entry.endswith((".dist-info", ".egg-info")):
            name = normalised(entry.rpartition(".")[0].partition("-")[0])
            found[name] = _distribution(outside, os.path.join(site_packages, entry))
    return found


def _distribution(outside: Outside, records: str) -> Distribution:
    paths = [line.partition(",")[0] for line in _text(records, "RECORD").splitlines()]
    names = set(_outermost(paths))
    # An editable install records only a path file, which leads to its sources.
    for path in paths:
        if path.endswith(".pth") and not names:
            for line in _text(os.path.dirname(records), path).splitlines():
                if os.path.isabs(line) and os.path.isdir(line):
                    names.update(packages_in(outside, line))
    names = names or set(_text(records, "top_level.txt").split())
    header = _text(records, "METADATA").partition("\n\n")[0]
    lines = re.findall(rf"\nRequires-Dist: *({_NAME})(.*)", header)
    return Distribution(
        sorted(name for name in names if name.partition(".")[0] not in _NO_LIBRARIES),
        [normalised(name) for name, rest in lines if "extra" not in rest],
        [normalised(name) for name, rest in lines if "extra" in rest],
        "=" in _text(records, "entry_points.txt"),
    )


def _outermost(paths: list[str]) -> Iterator[str]:
    modules = [path for path in paths if path.endswith(_MODULE_SUFFIXES)]
    packages = tuple(path[:-11] for path in modules if path.endswith("/__init__.py"))
    taken = "\0"
    # Sorted, a package comes right before all that it holds.
    for path in sorted([*modules, *packages]):
        if not path.startswith(taken):
            taken = path
            parts = path.partition(".")[0].rstrip("/").split("/")
            if all(map(str.isidentifier, parts)) and not parts[0].startswith("__editable__"):
                yield ".".join(parts)


def packages_in(outside: Outside, folder: str) -> list[str]:
    """Return the import names of a local project."""
    sources = os.path.join(folder, "src")
    folder = sources if "src" in outside.names_in(folder, "src") else folder
    names, pending = [], [""]
    for package in pending:
        inner = os.path.join(folder, *package.split("."))
        outside.watch(inner)
        entries = _entries(inner)
        if package and "__init__.py" in entries:
            names.append(package)
            continue
        for entry in entries:
            stem = entry.removesuffix(".py")
            if stem.isidentifier() and stem not in (*_NO_LIBRARIES, "node_modules", "__pycache__"):
                name = f"{package}.{stem}".lstrip(".")
                if stem != entry:
                    names.append(name)
                elif name.count(".") <= _DEEPEST_NAMESPACE:
                    pending.append(name)
    return names


def locked_in(outside: Outside, folder: str, *compiled: str) -> dict[str, list[str]]:
    """Return what each locked distribution requires. A lock that is broken only gives no hints."""
    locked: dict[str, list[str]] = {}
    for name in set(LOCKS).intersection(outside.names_in(folder, "lock")):
        outside.watch(os.path.join(folder, name))
        try:
            document = parse_toml(re.sub(_NEEDLESS_IN_A_LOCK, "", _text(folder, name)))
            for package in document.get("package") or document.get("packages") or ():
                locked.setdefault(normalised(package["name"]), []).extend(_required_by(package))
        except (InwardsError, AttributeError, KeyError, TypeError):
            continue
    for path in compiled:
        outside.watch(path)
        for pin in re.split(r"\n(?=\w)", "\n" + _text(path))[1:]:
            name = name_in(pin)
            locked.setdefault(name, [])
            for user in re.findall(rf"(?m)#(?: via| +) ({_NAME})$", pin):
                locked.setdefault(normalised(user), []).append(name)
    return locked


def _required_by(package: dict[str, Any]) -> Iterator[str]:
    """uv writes tables with names, Poetry has names for keys, and PDM writes requirements."""
    extras = package.get("optional-dependencies", {})
    for group in (package.get("dependencies", ()), *extras.values()):
        for one in group:
            yield name_in(one["name"] if isinstance(one, dict) else one)


def _entries(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def _text(*parts: str) -> str:
    try:
        return lenient_text(read_stamped(os.path.join(*parts))[0])
    except OSError:
        return ""
