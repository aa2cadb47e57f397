"""Write a first `[tool.inwards]` table, and leave the rest of pyproject.toml as it is."""

import os
import re
from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.items import AoT, Array, Item, Table

from inwards_engine import InwardsError, PlannedEdit, parse_toml, shown_path, table_of

_WIDTH = 100
# Short tables that read best as `{ name = ..., modules = ... }`, one to a line.
_INLINE_LISTS = ("layers",)


class Commented(str):
    """A string in an array, with a comment after it."""

    comment: str

    def __new__(cls, text: str, comment: str) -> "Commented":
        made = super().__new__(cls, text)
        made.comment = "".join(c if c.isprintable() else " " for c in comment).strip()
        return made


def table_text(table: Mapping[str, Any]) -> str:
    """Lay out the keys of `[tool.inwards]` as TOML. Values may be tomlkit items."""
    tools = tomlkit.table(is_super_table=True)
    tools["inwards"] = _section(table)
    document = tomlkit.document()
    document["tool"] = tools
    # tomlkit sets no blank line before the first table of an array.
    return re.sub(r"\n+(?=\[\[?tool\.)", "\n\n", tomlkit.dumps(document)).strip("\n") + "\n"


def add_table(path: str | os.PathLike[str], table: Mapping[str, Any] | str) -> PlannedEdit:
    """Plan to add the table, given by its keys or as TOML, to a file that need not exist.

    A file that has the table already, or is not valid TOML, raises InwardsError.
    """
    edit = PlannedEdit(path)
    old = edit.old or ""
    if table_of(old, edit.path) is not None:
        raise InwardsError(
            f"{shown_path(edit.path)}: already has a [tool.inwards] table, which is left as it "
            "is. Remove it first, or merge the two by hand."
        )
    text = table if isinstance(table, str) else table_text(table)
    # Appending keeps every byte. tomlkit would move the table up between those of other tools.
    gap = "" if not old or old.endswith("\n\n") else "\n" if old.endswith("\n") else "\n\n"
    edit.new = old + gap + text
    try:
        parse_toml(edit.new)
    except InwardsError:
        raise InwardsError(
            f"{shown_path(edit.path)}: `tool` is not written as [tool.NAME] tables, so "
            "[tool.inwards] cannot be added. Rewrite it in that form first."
        ) from None
    return edit


def _section(keys: Mapping[str, Any]) -> Table:
    section = tomlkit.table(is_super_table=False)
    for key, value in sorted(keys.items(), key=lambda pair: _needs_header(*pair)):
        if not _needs_header(key, value):
            section[key] = _value(value, _WIDTH - len(key) - len('"" = '))
        elif isinstance(value, Item):
            section[key] = value
        elif isinstance(value, Mapping):
            section[key] = _section(value)
        else:
            section[key] = sections = tomlkit.aot()
            for item in value:
                sections.append(_section(item))
    return section


def _needs_header(key: str, value: Any) -> bool:
    if isinstance(value, Item):
        return isinstance(value, Table | AoT)
    is_tables = isinstance(value, list) and any(isinstance(item, Mapping) for item in value)
    return isinstance(value, Mapping) or (is_tables and key not in _INLINE_LISTS)


def _value(value: Any, room: int | None = None) -> Any:
    """With `room`, an array that is too long or holds more than words gets a line per item."""
    if isinstance(value, Item):
        return value
    if isinstance(value, Mapping):
        pairs = (
            f"{tomlkit.key(k).as_string()} = {_value(v).as_string()}" for k, v in value.items()
        )
        return tomlkit.value(f"{{ {', '.join(pairs)} }}" if value else "{}")
    if not isinstance(value, list):
        return tomlkit.item(str(value) if isinstance(value, str) else value)
    items = [_value(item).as_string() for item in value]
    line = f"[{', '.join(items)}]"
    is_plain = not any(isinstance(item, Mapping | list | Commented) for item in value)
    if room is not None and (len(line) > room or not is_plain):
        comments = [
            f"  # {c}" if isinstance(item, Commented) and (c := item.comment) else ""
            for item in value
        ]
        rows = (f"  {item},{comment}\n" for item, comment in zip(items, comments, strict=True))
        line = f"[\n{''.join(rows)}]"
    array: Array = tomlkit.array(line)
    return array
