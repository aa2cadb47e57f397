"""Change, drop and add the names of an import statement, and keep its layout and comments."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import Import
from inwards_engine.fixes.imports import ORIGIN, origin_edit, still_parses, taken_out
from inwards_engine.fixes.text import Edit, line_span

_PRAGMA_START = r"#\s*(?:noqa|type:|pyright:|pylint:|inwards:)"
_PRAGMA = re.compile(f"{_PRAGMA_START}.*").search
# That of the common formatters.
_WIDTH = 88


class Written(NamedTuple):
    """`from origin import name as alias`, or without an `origin`, `import name as alias`."""

    origin: str
    name: str
    alias: str = ""
    comment: str = ""

    @property
    def item(self) -> str:
        return f"{self.name} as {self.alias}" if self.alias else self.name


def written_as(imported: Import, source: Source) -> Written:
    origin = ORIGIN(source.text, imported.statement) if imported.name else None
    if origin:
        return Written("".join(origin[2].replace("\\", "").split()), imported.name, imported.alias)
    return Written("", imported.base, imported.alias)


def comment_on(imported: Import, source: Source) -> str:
    """Return the comment for tools that covers a name: on its line, or its statement's first."""
    lines = (line_span(source.text, at) for at in (imported.start, imported.statement))
    return next((found[0] for line in lines if (found := _PRAGMA(source.text, *line))), "")


def remark_on(imported: Import, imports: list[Import], source: Source) -> str:
    """Return the comment that ends a name's line, if no other of the `imports` is on that line."""
    first, last = line_span(source.text, imported.start)
    rest = source.text[imported.end : last].lstrip(" \t,)")
    is_alone = sum(first <= other.start < last for other in imports) == 1
    return rest if is_alone and rest.startswith("#") else ""


def is_pragma(comment: str) -> bool:
    """Is a comment for tools alone, so that it means nothing once its import is gone?"""
    return bool(re.match(rf"{_PRAGMA_START}|#\s*pragma:", comment))


def statements_for(names: Iterable[Written], indent: str | None = "", lazy: str = "") -> list[str]:
    """Return one statement for each origin. With no `indent`, each fits into part of a line."""
    groups: dict[tuple[str, str, str], list[str]] = {}
    for name in dict.fromkeys(names):
        alone = name.item if name.name == "*" or not name.origin else ""
        groups.setdefault((name.origin, name.comment, alone), []).append(name.item)
    statements = []
    for (origin, comment, alone), items in groups.items():
        start = f"{lazy}from {origin} import " if origin else f"{lazy}import "
        line = start + ", ".join(items)
        comment = f"  {comment}" if comment and indent is not None else ""
        if indent is None or alone or comment or len(indent + line) <= _WIDTH:
            statements.append(line + comment)
        else:
            listed = "".join(f"{indent}    {item},\n" for item in items)
            statements.append(f"{start}(\n{listed}{indent})")
    return statements


def rewritten(
    names: list[Import],
    changes: Mapping[Import, Written | None],
    added: Sequence[Written],
    source: Source,
) -> list[Edit]:
    """Return the edits for one statement's `names`. A name that changes to None is dropped."""
    was = {name: written_as(name, source) for name in names}
    wanted = {name: now for name in names if (now := changes.get(name, was[name]))}
    own = was[names[0]].origin
    origins = [now.origin for now in wanted.values() if bool(now.origin) == bool(own)]
    origin = own if own in origins else next(iter(origins), None)
    staying = {name: now for name, now in wanted.items() if now.origin == origin}
    leaving = [name for name in names if name not in staying]
    edits = [
        Edit(source, name.start, name.end, now.item)
        for name, now in staying.items()
        if now.item != was[name].item
    ]
    if origin and origin != own and (found := ORIGIN(source.text, names[0].statement)):
        edits.append(origin_edit(found, origin, source))
    comments: dict[Import, str] = {}
    if staying and leaving:
        spans, comments = taken_out(names, leaving, source.text)
        edits += [Edit(source, *span) for span in spans]
        if not still_parses(names, edits, source):
            staying = {}
    following = [
        now._replace(comment=comments.get(name) or comment_on(name, source))
        for name, now in wanted.items()
        if name not in staying
    ]
    following += [new for new in added if new._replace(comment="") not in wanted.values()]
    if not staying:
        return [_in_place_of(names[0].statement, following, source)]
    return edits + ([_after(names[0].statement, following, source)] if following else [])


class _Layout(NamedTuple):
    end: int
    # None if other code shares its lines, as after `if x:`.
    indent: str | None
    lazy: str


def _layout(start: int, source: Source) -> _Layout:
    text, end = source.text, dict(source.statement_spans())[start]
    first, last = line_span(text, start)[0], line_span(text, end)[1]
    is_shared = text[first:start].strip() or text[end:last].strip()[:1] not in ("", "#")
    indent = None if is_shared or text.endswith("\\\n", 0, first) else text[first:start]
    return _Layout(end, indent, "lazy " * text.startswith("lazy", start))


def _after(start: int, names: list[Written], source: Source) -> Edit:
    end, indent, lazy = _layout(start, source)
    statements = statements_for(names, indent, lazy)
    if indent is None:
        return Edit(source, end, end, "".join(f"; {one}" for one in statements))
    last = line_span(source.text, end)[1]
    return Edit(source, last, last, "".join(f"\n{indent}{one}" for one in statements))


def _in_place_of(start: int, names: list[Written], source: Source) -> Edit:
    text = source.text
    end, indent, lazy = _layout(start, source)
    statements = statements_for(names, indent, lazy)
    if indent is None:
        return Edit(source, start, end, "; ".join(statements) or "pass")
    last = line_span(text, end)[1]
    if statements:
        remark = "" if _PRAGMA(text, end, last) else text[end:last]
        return Edit(source, start, last, f"\n{indent}".join(statements) + remark)
    first = start - len(indent)
    # An empty block would be a syntax error. `without_idle_passes` takes out the others.
    if indent:
        return Edit(source, start, last, "pass")
    return Edit(source, first, min(last + 1, len(text)))


def without_idle_passes(edits: list[Edit], source: Source) -> list[Edit]:
    """Drop each `pass` that stands in for an import, unless its block has nothing else."""
    text, code = source.text, source.code_until(len(source.text))
    kept = [edit for edit in edits if edit.text != "pass"]
    for edit in sorted((edit for edit in edits if edit.text == "pass"), key=lambda e: e.start):
        first = line_span(text, edit.start)[0]
        indent = text[first : edit.start]
        is_alone = not indent.strip() and text[edit.end : edit.end + 1] == "\n"
        has_next = re.compile(rf"\s*\n{indent}\S").match(code, edit.end) if is_alone else None
        before = list(code[:first])
        for other in kept:
            if not other.text and other.end <= first:
                before[other.start : other.end] = " " * (other.end - other.start)
        opens_block = "".join(before).rstrip().endswith(":")
        is_idle = is_alone and (has_next or not opens_block)
        kept.append(Edit(source, first, edit.end + 1) if is_idle else edit)
    return kept
