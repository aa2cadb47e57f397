"""Read PlantUML component diagrams. Reading goes on below a line that cannot be understood."""

from __future__ import annotations

import re
from collections.abc import Iterator

from inwards_engine.rules.diagrams.comments import read_marker, read_remarks
from inwards_engine.rules.diagrams.model import PLANTUML, Diagram, Node, Span
from inwards_engine.rules.diagrams.spelling import module_in

_WORD = r"(?:\w|[^\s\x00-\x7f])++"
_NAME = rf'(?:\[[^\[\]\n]++\]|"[^"\n]++"|{_WORD}(?:\.{_WORD})*+)'
_END = rf"(?:\(\)[ \t]*+{_NAME}|{_NAME}|\([^()\n]++\)|:[^:\n]++:)"
_TAGS = r"(?:[ \t]*+<<[^<>\n]*+>>)*+"
_COUNT = r'(?:[ \t]*+"[^"\n]*+")?'
_STYLE = r"(?:\[[^\[\]\n]*+\](?=[-.=~>a-z]))?"
_DECLARES = "component|database|queue|node|cloud|rectangle|package|frame|folder"

_BOUND = re.compile(r"(?m)^[ \t]*+@(start|end)uml\b.*")
_LINE = re.compile(r"(?s:/'.*?(?:'/|\Z))|\S.*")
_DECLARATION = re.compile(
    rf"(?i)(?:(?P<keyword>{_DECLARES})\b[ \t]*+|(?=\[|\".*\sas\s))(?P<name>{_NAME}){_TAGS}"
    rf"(?:[ \t]++as[ \t]++(?P<alias>{_NAME}))?(?P<rest>[ \t]*+(?:[<#{{\[$].*)?)$"
).match
_LINK = re.compile(
    rf"(?i)(?P<left>{_END})(?P<left_tags>{_TAGS}){_COUNT}[ \t]*+"
    r"(?P<start><[<|]?|[*o#+^x0)}]{0,2})"
    rf"(?P<line>[-.=~]++{_STYLE}(?:(?:left|right|up|down|le?|ri?|u|do?)(?=[-.=~\[]))?{_STYLE}"
    r"(?:[(0)]{1,3}(?=[-.=~]))?[-.=~]*+)"
    r"(?P<end>[>|]?>|[*#+^{]|[ox0(](?=\s)|)"
    rf"{_COUNT}[ \t]*+(?P<right>{_END})(?P<right_tags>{_TAGS})[ \t]*+(?:[:#].*)?$"
).match
_COMMAND = re.compile(
    r"(?i)(?:title|caption|header|footer|hide|show|remove|scale|skinparam)[ \t]++[\w\[\"<]"
).match
# Lines that are valid, and draw neither a component nor an arrow.
_BESIDE_THE_POINT = re.compile(
    r"(?i)(?:actor|agent|artifact|boundary|card|circle|collections|control|entity|file|hexagon"
    r"|interface|label|person|port|portin|portout|process|stack|storage|usecase|[rh]?note"
    r"|floating|together|legend|mainframe|newpage|page|restore|rotate|set|skin|sprite|url"
    r"|allow_?mixing|(?:left|right|center) (?:header|footer))\b(?![ \t]*+[-.=<]{2})"
    r"|(?:title|caption|header|footer|hide|show|remove)\b(?![ \t]*+[-.=<]{2})"
    rf"|(?:left to right|top to bottom) direction|[!{{]|<style>|(?=[(:]){_END}(?!.*[-.=]>)"
).match
_INCLUDE = re.compile(r"!include(?:_once|_many|sub)?[ \t]++([^<!]++)").match
# How a block of prose or styling starts, and how it ends.
_SKIPPED = [
    (re.compile(start, re.I).match, re.compile(end, re.I).match)
    for start, end in (
        (r"[rh]?note\b(?![ \t]*+[-.<])(?:[^:\"{]|::)*+$", r"end[ \t]*+[rh]?note\b"),
        (r"note\b[^:\"{]*+\{$", r"\}"),
        (r"legend(?:[ \t]++(?:top|bottom|left|right|center))*+$", r"end[ \t]*+legend\b"),
        (r"(?:\w++[ \t]++)?(?:title|header|footer)$", r"end[ \t]*+(?:title|header|footer)\b"),
        (r"sprite\b.*\{$", r"\}"),
        (r"<style>(?!.*</style>)", r".*</style>"),
        (r"!(?:unquoted[ \t]++)?(?:procedure|function|definelong)\b(?!.*!return)", r"!end[ pfd]"),
    )
]
_NOTE_ALIAS = re.compile(rf'(?i)note[ \t]++(?:"[^"]*+"[ \t]++)?as[ \t]++({_WORD})').match
_TAG = re.compile(r"<<[ \t]*+(\w++)[ \t]*+>>").findall


def blocks(text: str, start: int, end: int, is_fenced: bool) -> Iterator[tuple[int, int, int]]:
    """Yield where the text before each diagram starts, and where the diagram starts and ends."""
    before, body = start, None
    for bound in _BOUND.finditer(text, start, end):
        if body is not None:
            yield before, body, bound.start()
            before = bound.end()
        body = bound.end() if bound[1] == "start" else None
    if body is not None:
        yield before, body, end
    elif before == start:
        # Only a fence may leave out `@startuml`.
        yield start, start if is_fenced else end, end


def read(text: str, start: int, end: int, kind: str = "") -> Diagram:
    """Without a `kind`, nothing is read unless a marker gives one."""
    return _Reader(text, kind).read(start, end)


class _Reader:
    def __init__(self, text: str, kind: str) -> None:
        self._text = text
        self._diagram = Diagram(PLANTUML, kind)
        self._declared: set[Node] = set()
        self._by_label: dict[str, Node] = {}
        self._notes: set[str] = set()

    def read(self, start: int, end: int) -> Diagram:
        diagram = self._diagram
        comments: list[tuple[str, Span]] = []
        is_closing = None
        for found in _LINE.finditer(self._text, start, end):
            line = found[0].rstrip()
            if is_closing:
                is_closing = None if is_closing(line) else is_closing
            elif line[0] == "'":
                comments.append((line[1:], found.span()))
                read_marker(diagram, line[1:], found.span())
            elif line.startswith("/'"):
                continue
            elif not diagram.kind:
                break
            else:
                if note := _NOTE_ALIAS(line):
                    self._notes.add(note[1])
                is_closing = next((closes for opens, closes in _SKIPPED if opens(line)), None)
                if not is_closing and not _COMMAND(line):
                    line = line.partition("/'")[0].rstrip()
                    if self._statement(found.start(), found.start() + len(line)):
                        is_closing = re.compile(r".*\]$").match
                elif not is_closing and line.endswith("{"):
                    is_closing = re.compile(r"\}").match
        read_remarks(diagram, comments)
        return diagram

    def _statement(self, start: int, end: int) -> bool:
        """Read one line. Tell whether it opens a description of several lines."""
        text, diagram = self._text, self._diagram
        if text[start] == "}":
            diagram.close_group()
        elif link := _LINK(text, start, end):
            self._link(link)
        else:
            declaration = _DECLARATION(text, start, end)
            node = self._declare(declaration) if declaration else None
            if included := _INCLUDE(text, start, end):
                diagram.includes.append(((start, end), included[1].strip(' "')))
            elif not node and not _BESIDE_THE_POINT(text, start, end):
                diagram.unread.append((start, end))
            if text[end - 1] == "{":
                diagram.open_group(node, (start, end))
            return text[end - 1] == "["
        return False

    def _declare(self, found: re.Match[str]) -> Node:
        name, label = "name", ""
        if found["alias"]:
            # The label may stand on either side of `as`. Quotes mark it before brackets do.
            is_reversed = '["'.find(found["alias"][0]) > '["'.find(found["name"][0])
            name, label = ("name", "alias") if is_reversed else ("alias", "name")
        node = self._diagram.mention(_bare(found[name]), found.span(name))
        if label and found[label][0] in '"[':
            self._by_label.setdefault(_bare(found[label]), node)
            if module := module_in(_bare(found[label]), PLANTUML):
                node.labels.setdefault(module, (found.start(label) + 1, found.end(label) - 1))
        node.tags.update(_TAG(found[0]))
        if node not in self._declared:
            self._declared.add(node)
            node.parent = self._diagram.group
        return node

    def _link(self, link: re.Match[str]) -> None:
        if _bare(link["left"]) in self._notes or _bare(link["right"]) in self._notes:
            return
        left, right = self._end(link, "left"), self._end(link, "right")
        line = link["line"]
        is_solid = not re.search(r"dashed|dotted|hidden|^[^\[]*[.~(0]|[.~]$", line)
        heads = (link["start"], link["end"])
        if left and right and is_solid and heads in (("", ">"), ("<", "")):
            tail, head = (right, left) if link["start"] else (left, right)
            self._diagram.connect([tail], [head], link.span())

    def _end(self, link: re.Match[str], side: str) -> Node | None:
        if link[side][0] in "(:":  # an interface, a use case or an actor
            return None
        name, diagram = _bare(link[side]), self._diagram
        node = diagram.nodes.get(name) or self._by_label.get(name)
        if node is None:
            node = diagram.mention(name, link.span(side))
            node.parent = diagram.group
        node.tags.update(_TAG(link[f"{side}_tags"]))
        return node


def _bare(name: str) -> str:
    return name[1:-1].strip() if name[0] in '"[' else name
