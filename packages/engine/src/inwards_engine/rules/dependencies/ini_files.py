"""Read the dependencies of setup.cfg and tox.ini."""

import os
import re
from configparser import ConfigParser, Error

from inwards_engine.rules.dependencies.records import SETUP_LISTS
from inwards_engine.rules.dependencies.requirements import Declarations, logical_lines

# The second is pbr's.
_EXTRAS = ("options.extras_require", "extras")


def read_setup_config(declarations: Declarations) -> str:
    """Return the project's name."""
    path, text, sections = _read_ini(declarations, "setup.cfg")
    lists = [("options", key, ships) for key, ships in SETUP_LISTS.items()]
    lists += [(section, key, True) for section in _EXTRAS for key in sections.get(section, ())]
    for section, key, ships in lists:
        value = sections.get(section, {}).get(key, "")
        if value.startswith("file:"):
            for name in value.removeprefix("file:").split(","):
                other = os.path.join(declarations.folder, name.strip())
                declarations.add_file(
                    other, ships, (path, _line_of(value, text)), section in _EXTRAS
                )
        else:
            # A list on one line has semicolons between its items, and so no markers.
            is_one_line = not re.search(r"""[\n"']""", value)
            for _, line in logical_lines(value.replace(";", "\n") if is_one_line else value):
                # pbr puts a colon before a marker.
                line = re.sub(r":(?=\(?\w+ *[<>=!])", ";", line) if section == "extras" else line
                if not line.startswith("%("):
                    declarations.add(line, path, _line_of(line, text), f"{section}.{key}", ships)
    declarations.python = sections.get("options", {}).get("python_requires", "")
    return sections.get("metadata", {}).get("name", "")


def read_tox_config(declarations: Declarations) -> None:
    path, _, sections = _read_ini(declarations, "tox.ini")
    for section in sections.values():
        for _, line in logical_lines(section.get("deps", "")):
            declarations.add_for_tox(line, path, 1)


def _read_ini(declarations: Declarations, name: str) -> tuple[str, str, dict[str, dict[str, str]]]:
    path = os.path.join(declarations.folder, name)
    text = declarations.text_of(path) or ""
    parser = ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text, name)
    except Error as error:
        if "install_requires" in text:
            declarations.give_up(path, 1, "It cannot be parsed: " + " ".join(str(error).split()))
        return path, text, {}
    return path, text, {section: dict(parser[section]) for section in parser.sections()}


def _line_of(line: str, text: str) -> int:
    found = re.search(rf"(?:^|=)[ \t]*+{re.escape(line)}", text, re.MULTILINE)
    return text.count("\n", 0, found.end() if found else 0) + 1
