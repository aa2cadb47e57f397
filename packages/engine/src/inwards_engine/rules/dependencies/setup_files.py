"""Read the dependencies of setup.py, setup.cfg and tox.ini. Nothing is run."""

import os
import re
from collections.abc import Iterator
from configparser import ConfigParser, Error

from inwards_engine.rules.dependencies.requirements import Declarations, logical_lines
from inwards_engine.syntax.constants import string_of
from inwards_engine.syntax.modules import Module
from inwards_engine.syntax.nodes import Node

_KEYWORDS = {"install_requires": True, "extras_require": True, "tests_require": False}
_CHANGE = r"(?:\.(?:append|extend|update)| *\+=|\[[^]\n]*+\] *+\+?=(?!=))"
_COLLECTIONS = ("list", "tuple", "set", "dictionary", "binary_operator", "list_splat")


def read_setup_script(declarations: Declarations) -> tuple[str, bool]:
    """Return the project's name, and whether the script computes its requirements."""
    path = os.path.join(declarations.folder, "setup.py")
    module = Module(path, "setup", "", declarations.text_of(path) or "")
    name, is_computed = "", False
    for call in module.calls_to("setup") if re.search("setuptools|distutils", module.text) else ():
        arguments = call.arguments
        is_computed |= arguments.is_open and not arguments.get("install_requires")
        for keyword, ships in _KEYWORDS.items():
            for node in _leaves(arguments.get(keyword)):
                text = string_of(node)
                is_computed |= text is None and keyword == "install_requires"
                declarations.computes_extras |= text is None and keyword == "extras_require"
                for _, line in logical_lines(text or ""):
                    declarations.add(line, path, node.place().line, keyword, ships)
        name = _first_string(arguments.get("name")) or name
        declarations.python = _first_string(arguments.get("python_requires")) or declarations.python
    return name, is_computed


def _first_string(value: Node) -> str:
    return next(filter(None, map(string_of, _leaves(value))), "")


def _leaves(start: Node) -> Iterator[Node]:
    """Yield what a list is made of, through sums, the values of a dict, and variables."""
    pending, followed = [start] if start else [], set()
    for node in pending:
        if node.kind in _COLLECTIONS:
            pending += [child.bare for child in node.children]
        elif node.kind == "pair":
            pending.append(node.field("value").bare)
        elif node.kind != "identifier":
            yield node
        elif node.text not in followed:
            followed.add(node.text)
            values = [binding.value for binding in node.module.bindings(node.text)]
            pending += [value.bare for value in values if value]
            is_changed = re.search(rf"\b{node.text}{_CHANGE}", node.module.text)
            if is_changed or not (values and all(values)):
                yield node


def read_setup_config(declarations: Declarations) -> str:
    """Return the project's name."""
    path, text, sections = _read_ini(declarations, "setup.cfg")
    lists = [("options", key, ships) for key, ships in _KEYWORDS.items()]
    extras = "options.extras_require"
    lists += [(extras, key, True) for key in sections.get(extras, ())]
    for section, key, ships in lists:
        value = sections.get(section, {}).get(key, "")
        if value.startswith("file:"):
            for name in value.removeprefix("file:").split(","):
                other = os.path.join(declarations.folder, name.strip())
                declarations.add_file(
                    other, ships, (path, _line_of(value, text)), section == extras
                )
        else:
            for _, line in logical_lines(value):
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
