"""The modules that a build makes, going by its files, so that a checkout may lack them."""

import os
import re
from collections.abc import Callable, Iterator

from inwards_engine.base.errors import InwardsError
from inwards_engine.base.files import is_inside
from inwards_engine.config.config import Config, parse_toml, strings_at, tool_table
from inwards_engine.config.discovery import CONFIG_NAME
from inwards_engine.config.patterns import last_of, lineage, parent_of
from inwards_engine.tree.index import Index

# Keys below `[tool]`.
_NAMES = (
    "maturin.module-name",
    "setuptools.ext-modules.name",
    "setuptools-rust.ext-modules.target",
)
_PATHS = (
    "hatch.build.hooks.vcs.version-file",
    "hatch.build.hooks.version.path",
    "hatch.build.targets.*.hooks.vcs.version-file",
    "hatch.build.targets.*.hooks.version.path",
    "pdm.version.write_to",
    "scikit-build.generate.path",
    "setuptools_scm.version_file",
    "setuptools_scm.write_to",
    "versioningit.write.file",
)
# By the build script's name, how it names an extension module.
_EXTENSIONS = {
    "setup.py": r"""Extension\(\s*+(?:(?:name|target) *+= *+)?["']([\w.]++)["']""",
    "CMakeLists.txt": r"(?i)(?:bind(?:11)?_add_module|python3?_add_library)\(\s*+(\w++)",
    "meson.build": r"extension_module\(\s*+'(\w++)'",
    "Cargo.toml": r'\[lib\][^[]*?\bname *+= *+"(\w++)"',
}
# The builds that have a script in each folder, and how one script includes the next.
NESTED_SCRIPTS = {
    "CMakeLists.txt": r'(?i)\badd_subdirectory *+\(\s*+"?(?:\$\{CMAKE_CURRENT_\w++\}/)?([\w./-]++)',
    "meson.build": r"\bsubdir *+\(\s*+'([\w./-]++)'",
}


def extensions_in(script: str, text: str) -> list[str]:
    return re.findall(_EXTENSIONS[script], re.sub("#.*", "", text))


def nested_extensions(script: str, read: Callable[[str], str]) -> dict[str, list[str]]:
    """Follow a script to those that it includes. Return their folders, by the modules they name."""
    home, name = os.path.split(script)
    found: dict[str, list[str]] = {}
    # By real path, since a symlink may lead in a circle.
    pending, seen = [home], {os.path.realpath(home)}
    for folder in pending:
        text = re.sub("#.*", "", read(os.path.join(folder, name)))
        for extension in extensions_in(name, text):
            found.setdefault(extension, []).append(folder)
        for included in re.findall(NESTED_SCRIPTS[name], text):
            inner = os.path.normpath(os.path.join(folder, included))
            if is_inside(inner, home) and (real := os.path.realpath(inner)) not in seen:
                seen.add(real)
                pending.append(inner)
    return found


def is_made_in(folder: str, module: str, index: Index) -> bool:
    """A script gives a module's last name. If it lies in a package, it builds for that one."""
    around = map(index.find, lineage(index.package_of(folder) or ""))
    packages = [package.name for package in around if package and package.home]
    return _lacks_source(module, index) and packages[-1:] in ([], [parent_of(module)])


def _lacks_source(module: str, index: Index) -> bool:
    if files := index.files_of(module):
        return all(file.path.endswith(".pyi") for file in files)
    # The C sources of a module may lie in a folder of its name.
    found = index.find(module)
    return not (found and (found.home or index.members(module)))


class BuiltModules:
    """`texts` has the build's files by path, but for the config's own."""

    def __init__(self, config: Config, texts: dict[str, str], index: Index) -> None:
        self._index = index
        self._listed = set(_listed_in(config.document, config.folder, index))
        self._extensions: set[str] = set()
        for path, text in texts.items():
            folder, name = os.path.split(path)
            if name != CONFIG_NAME:
                self._extensions.update(extensions_in(name, text))
                continue
            try:
                self._listed.update(_listed_in(parse_toml(text), folder, index))
            except InwardsError:
                continue

    def __contains__(self, module: object) -> bool:
        name = str(module)
        # A script often gives the last part alone, and a package may have the same name.
        is_extension = name in self._extensions or last_of(name) in self._extensions
        return name in self._listed or (is_extension and _lacks_source(name, self._index))


def _listed_in(document: dict[str, object], folder: str, index: Index) -> Iterator[str]:
    """Read the parsed pyproject.toml of `folder`."""

    def strings(keys: tuple[str, ...]) -> Iterator[str]:
        for tool, *rest in (key.split(".") for key in keys):
            if table := tool_table(document, tool):
                yield from strings_at(table, rest)

    yield from strings(_NAMES)
    if tool_table(document, "maturin"):
        # Unless told otherwise, maturin names the module after its package.
        names = (name.replace("-", "_") for name in strings_at(document, ["project", "name"]))
        yield from (f"{name}.{name}" for name in names)
    for path in strings(_PATHS):
        # Some tools take the path from the project, and others from where packages start.
        for start in (folder, *index.roots):
            if file := index.file_at(os.path.normpath(os.path.join(start, path))):
                yield file.module
