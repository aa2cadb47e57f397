"""Which files of a folder declare dependencies, and how they combine into one manifest."""

import os
import re

from inwards_engine.config.discovery import CONFIG_NAME
from inwards_engine.facts.outside import Outside
from inwards_engine.rules.dependencies.conda import read_environments
from inwards_engine.rules.dependencies.pythons import supported_pythons
from inwards_engine.rules.dependencies.records import Manifest, is_for_development, normalised
from inwards_engine.rules.dependencies.requirements import Declarations
from inwards_engine.rules.dependencies.toml_manifests import TomlManifest, value_at

_CONDA_WORDS = ("env", "conda", "requirements")
_WORDS = (CONFIG_NAME, "setup.", "Pipfile", "tox.", "pixi.toml", "poetry.lock", "pdm.lock")
# Folders that hold nothing but lists, and those that may hold some beside other things.
_LIST_FOLDERS = ("dependencies", "deps", "reqs")
_SIDE_FOLDERS = ("ci", ".ci", "conf", "config", "deploy", "docker", "etc", "misc", "packaging")
_SUFFIXES = (".txt", ".in", ".pip")
_MAIN_STEMS = ("requirements", "base", "main", "common")
# Beside a list of dependencies, a file with no other words in its name repeats that list.
_EXPORT_WORDS = {"requirements", "freeze", "frozen", "lock", "min", "pinned", *_MAIN_STEMS}
_DEPLOYED_WORDS = {"prod", "production", "runtime", *_EXPORT_WORDS}
_COMPUTED = "The build computes the dependencies"


def read_manifest(outside: Outside, folder: str) -> Manifest | None:
    """Return None for a folder that declares nothing, as with a pyproject.toml for tools alone."""
    names = outside.names_in(folder, *_WORDS, *_CONDA_WORDS)
    # A comparison with an earlier commit looks at what is watched, and this one may be gone.
    outside.watch(os.path.join(folder, "requirements.txt"))
    if not names:
        return None
    declarations = Declarations(outside, folder)
    pyproject = TomlManifest(declarations, CONFIG_NAME)
    pyproject.read_shipped()
    setup_name, is_computed = _read_setup_files(declarations, names)
    if "Pipfile" in names:
        pipfile = TomlManifest(declarations, "Pipfile")
        pipfile.read_tables("packages", True)
        pipfile.read_tables("dev-packages", False)
    are_main = is_computed or not declarations.has_required
    _read_requirements(declarations, names, are_main)
    _read_conda_files(declarations, pyproject, names)
    if True not in declarations.files.values():
        if is_computed:
            declarations.give_up(os.path.join(folder, "setup.py"), 1, _COMPUTED)
        elif pyproject.is_dynamic and not declarations.has_required:
            declarations.give_up(pyproject.path, ("project", "dynamic"), _COMPUTED)
    pyproject.read_groups(pyproject.is_built or bool(setup_name))
    pyproject.read_tox("tool.tox.")
    if "tox.toml" in names:
        TomlManifest(declarations, "tox.toml").read_tox("")
    path = _main_file(declarations, pyproject)
    if not path:
        return None
    for file in _side_files(outside, folder):
        declarations.side_files[os.path.join(folder, file)] = _ships(file, are_main)
    declarations.add_side_files()
    return Manifest(
        folder,
        path,
        _command(path, pyproject, names),
        pyproject.name or normalised(setup_name),
        pyproject.with_sources(declarations.found),
        declarations.problems,
        declarations.is_complete,
        sorted(set(declarations.compiled)),
        supported_pythons(pyproject.python or declarations.python),
        pyproject.backend,
        pyproject.built_from,
        tuple(declarations.frozen),
    )


def _main_file(declarations: Declarations, pyproject: TomlManifest) -> str:
    """Return the file that a new dependency belongs in, or nothing if the folder is no project."""
    found = [one for one in declarations.found if one.section != "build-system.requires"]
    paths = [one.path for one in found if one.ships and not one.is_optional]
    if pyproject.name or value_at(pyproject.document, "tool.uv.workspace") is not None:
        paths.append(pyproject.path)
    paths += [one.path for one in found if one.ships]
    paths += [*declarations.files, *(one.path for one in found)]
    paths += [problem.path for problem in declarations.problems]
    return paths[0] if paths else ""


def _command(path: str, pyproject: TomlManifest, names: list[str]) -> str:
    if path != pyproject.path or pyproject.is_dynamic:
        return "pipenv install" if path.endswith("Pipfile") else ""
    if "poetry.lock" in names or value_at(pyproject.document, "tool.poetry.dependencies"):
        return "poetry add"
    return "pdm add" if "pdm.lock" in names else "uv add" if pyproject.name else ""


def _read_setup_files(declarations: Declarations, names: list[str]) -> tuple[str, bool]:
    """Return the project's name, and whether setup.py computes its requirements."""
    name, is_computed = "", False
    if "setup.cfg" in names or "tox.ini" in names:
        from inwards_engine.rules.dependencies.ini_files import read_setup_config, read_tox_config

        read_tox_config(declarations)
        name = read_setup_config(declarations)
    if "setup.py" in names:
        from inwards_engine.rules.dependencies.setup_script import read_setup_script

        is_declared = declarations.has_required
        script_name, is_computed = read_setup_script(declarations)
        name, is_computed = name or script_name, is_computed and not is_declared
    return name, is_computed


def _read_requirements(declarations: Declarations, names: list[str], are_main: bool) -> None:
    folder = declarations.folder
    files = [name for name in names if "requirements" in name]
    if "requirements" in names:
        inner = declarations.outside.names_in(os.path.join(folder, "requirements"), *_SUFFIXES)
        files += [os.path.join("requirements", name) for name in inner]
    files = list(filter(_is_list, files))
    # Beside a main list, one such as `requirements-gpu.txt` is an extra.
    extras = {file for file in files if not _is_named_by(file, _DEPLOYED_WORDS)}
    if are_main and extras.issuperset(files):
        extras.clear()
    texts = {file: declarations.text_of(os.path.join(folder, file)) or "" for file in files}
    # Findings name the first list. If no name tells which is the main one, the longest is.
    files.sort(key=lambda file: (file in extras, _stem(file) not in _MAIN_STEMS, -len(texts[file])))
    for file in files:
        path = os.path.join(folder, file)
        # A tool that pins all that gets installed says why each is there.
        is_compiled = "# via" in texts[file]
        declarations.compiled += [path] if is_compiled else []
        if are_main or not is_compiled or declarations.source_of(path):
            declarations.add_file(path, _ships(file, are_main), (path, 1), file in extras)
            if declarations.computes_extras:
                declarations.side_files[path] = not is_for_development(file)


def _side_files(outside: Outside, folder: str) -> list[str]:
    """Return the lists that lie further down, as `misc/requirements/qt.txt` does."""
    known = (*_LIST_FOLDERS, *_SIDE_FOLDERS)
    names = outside.names_in(folder, "requirements", *known)
    pending = [name for name in names if name in known or name.startswith("requirements")]
    for path in pending:
        holds_lists = "requirements" in path or path in _LIST_FOLDERS
        if path.count(os.sep) < 2 and not path.endswith(_SUFFIXES):
            inner = outside.names_in(
                os.path.join(folder, path), "" if holds_lists else "requirements"
            )
            pending += [os.path.join(path, name) for name in inner]
    # Those directly in the folder and in `requirements/` have been read, or left out for a reason.
    return [p for p in pending if _is_list(p) and os.path.dirname(p) not in ("", "requirements")]


def _is_list(file: str) -> bool:
    return (
        file.endswith(_SUFFIXES) and not _stem(file).startswith(".") and "constraints" not in file
    )


def _ships(file: str, are_main: bool) -> bool:
    return (are_main or not _is_named_by(file, _EXPORT_WORDS)) and not is_for_development(file)


def _is_named_by(file: str, words: set[str]) -> bool:
    return words.issuperset(re.findall("[a-z]+", _stem(file).lower()))


def _read_conda_files(
    declarations: Declarations, pyproject: TomlManifest, names: list[str]
) -> None:
    pyproject.read_pixi("tool.pixi.")
    if "pixi.toml" in names:
        TomlManifest(declarations, "pixi.toml").read_pixi("")
    read_environments(declarations, names)


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def script_manifest(outside: Outside, path: str, block: str) -> Manifest:
    """Read the inline metadata of a script, as PEP 723 lays it out."""
    declarations = Declarations(outside, os.path.dirname(path))
    script = TomlManifest(declarations, os.path.basename(path), block + "\n")
    script.read_lists("dependencies", True)
    return Manifest(
        declarations.folder,
        path,
        "uv add --script",
        "",
        script.with_sources(declarations.found),
        [problem._replace(position=1) for problem in declarations.problems],
        declarations.is_complete,
        [],
        supported_pythons(script.python),
    )
