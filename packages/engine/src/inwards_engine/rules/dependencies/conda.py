"""Read conda's environment files. They are simple enough to need no parser for YAML."""

import os
import re

from inwards_engine.base.errors import shown_path
from inwards_engine.rules.dependencies.records import is_for_development
from inwards_engine.rules.dependencies.requirements import Declarations

_SUFFIXES = (".yml", ".yaml")
_FOLDERS = ("conda", "conda-envs", "environments", "envs")
# The lines under the top-level key. Its items need not be indented.
_LIST = r"(?m)^dependencies *+:(.*(?:\n(?:[ \t#\]-].*|\r?$))*+)"
# Lists may also be written in brackets, as in `[numpy, {pip: [rich]}]`.
_BETWEEN_ITEMS = r"""[][{},"']|\bpip *+:(?!:)"""


def read_environments(declarations: Declarations, names: list[str]) -> None:
    """An environment is what the project runs in, whatever else lists its dependencies."""
    folder = declarations.folder
    files = [name for name in names if name.endswith(_SUFFIXES)]
    for name in filter(_FOLDERS.__contains__, names):
        inner = declarations.outside.names_in(os.path.join(folder, name), *_SUFFIXES)
        files += [os.path.join(name, file) for file in inner]
    known, is_aside = len(declarations.found), declarations.has_required
    for file in files:
        _read(declarations, os.path.join(folder, file), not is_for_development(file))
    if is_aside:
        declarations.set_aside(known)


def _read(declarations: Declarations, path: str, ships: bool) -> None:
    text = declarations.text_of(path) or ""
    if not (found := re.search(_LIST, text)):
        return
    section, pip_indent = shown_path(path, declarations.folder), None
    for number, line in enumerate(found[1].split("\n"), text.count("\n", 0, found.start()) + 1):
        indent = len(line) - len(line.lstrip())
        item = re.split(r"(?:^|\s)#", line, maxsplit=1)[0].strip().removeprefix("- ").strip(" \"'")
        if not item:
            continue
        if pip_indent is None or indent <= pip_indent or item.startswith("["):
            pip_indent = indent if re.fullmatch(r"pip *+:", item) else None
            for spec in re.split(_BETWEEN_ITEMS, item):
                declarations.add_conda(spec.strip(), path, number, ships)
        elif included := declarations.add_line(item, path, number, section, ships):
            declarations.add_file(included.replace("file:", ""), ships, (path, number))
