"""Read a Mermaid flowchart. Reading goes on below a line that cannot be understood."""

from __future__ import annotations

import re

from inwards_engine.rules.diagrams.comments import read_marker, read_remarks
from inwards_engine.rules.diagrams.model import MERMAID, Diagram, Node, Span
from inwards_engine.rules.diagrams.spelling import module_in

_WORD = r"(?:\w|[^\s\x00-\x7f])++"
_ID = rf"{_WORD}(?:[-.]{_WORD})*+"
_QUOTED = r'"(?P<quoted>[^"]*+)"'
_REST = r'(?:"[^"\n]*+"|#\w++;|[^;\n])*+'

_GAP = re.compile(r"[\s;]*+")
_FRONT_MATTER = re.compile(r"(?s)\s*+---[ \t]*+\n.*?(?<=\n)[ \t]*+---")
_DIRECTIVE = re.compile(r"%%\{(?:[^%]++|(?<!\})%(?!%\{))*+(?<=\})%%")
_COMMENT = re.compile(r"%%(.*)")
_HEADER = re.compile(r"(?:flowchart(?:-elk)?|graph)(?![\w-])(?:[ \t]++(?:[TBLR][TBLRD]\b|[<>^v]))?")
_END = re.compile(r"end(?![\w-])")
_SUBGRAPH = re.compile(r"subgraph(?![\w-])[ \t]*+")
_TITLE = re.compile(rf'(?P<id>{_ID})(?=[ \t]*+(?:[\[;\n]|%%|:::|\Z))|"([^"\n]*+)"|([^;\n\[]*+)')
_CLASS = re.compile(rf"class[ \t]++({_ID}(?:[ \t]*+,[ \t]*+{_ID})*+)[ \t]++([\w,-]++)")
_SKIPPED = re.compile(
    r"accDescr\s*+\{[^{}]*+\}|acc(?:Title|Descr)[ \t]*+:.*"
    rf"|(?:classDef|style|linkStyle|click|direction)[ \t]++(?=\w){_REST}"
)
_PROSE = re.compile(rf"{_ID}[ \t]++(?![xo][-=.]|{_ID}@)\w")
_NODE = re.compile(rf"\s*+({_ID})")
_QUOTED_SHAPE = re.compile(
    rf"[ \t]*+(?:[\[({{]{{1,3}}+[/\\-]?|>)\s*+{_QUOTED}\s*+[/\\-]?[\])}}]{{1,3}}"
)
_PLAIN_SHAPE = re.compile(r"[ \t]*+(?:[\[>][^\]\n]*+\]++|\([^)\n]*+\)++|\{[^}\n]*+\}++)")
_DATA = re.compile(r'@\{(?:"[^"]*+"|[^"{}]++){0,200}+\}')
_DATA_LABEL = re.compile(rf"\blabel\s*+:\s*+{_QUOTED}")
_TAG = re.compile(rf":::({_ID})")
_AND = re.compile(r"[ \t]*+&")
_EDGE_ID = re.compile(rf"[ \t]*+({_ID})@(?=[-=<~xo])")
_TEXT = r'(?:"[^"\n]*+"|[^"\n])*?'
_LINK = re.compile(
    r"(?:[ \t]*+(?P<start>[<xo])|\s*+)"
    r"(?P<line>--+[->xo]|==+[=>xo]|(?P<dotted>-?\.++-[>xo]?|~~~++)"
    rf"|--{_TEXT}--+[->xo]|=={_TEXT}==+[=>xo]|(?P<dotted_text>-\.{_TEXT}\.-[>xo]?))"
    r'(?:[ \t]*+\|(?:"[^"]*+"|[^"|\n])*+\|)?'
)
_REST_OF_STATEMENT = re.compile(_REST)
_LINE = re.compile(r".*")


def read(text: str, start: int, end: int) -> Diagram | None:
    """Return None for another type of diagram."""
    return _Reader(text, start, end).read()


class _Reader:
    def __init__(self, text: str, start: int, end: int) -> None:
        self._text = text
        self._at = start
        self._end = end
        self._diagram = Diagram(MERMAID)
        self._comments: list[tuple[str, Span]] = []
        self._edge_ids: set[str] = set()
        self._tags: list[tuple[str, list[str]]] = []

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self._text, self._at, self._end)
        if found:
            self._at = found.end()
        return found

    def _has_more(self) -> bool:
        """Go past blanks and comments, to the next statement."""
        while self._take(_GAP) and self._at < self._end:
            if not self._take(_DIRECTIVE):
                if not (comment := self._take(_COMMENT)):
                    return True
                self._comments.append((comment[1], comment.span()))
        return False

    def read(self) -> Diagram | None:
        diagram = self._diagram
        self._has_more()
        self._take(_FRONT_MATTER)
        self._has_more()
        if not self._take(_HEADER):
            return diagram if self._lacks_header() else None
        self._has_more()
        for comment, span in self._comments:
            read_marker(diagram, comment, span)
        while diagram.kind and self._has_more():
            self._statement()
        for id, tags in self._tags:
            if id in diagram.nodes:
                diagram.nodes[id].tags.update(tags)
        read_remarks(diagram, self._comments)
        return diagram

    def _lacks_header(self) -> bool:
        """Tell a flowchart whose header is missing or misspelt from another type of diagram."""
        line = self._take(_LINE)
        return bool(line and re.search(r"(?i)-->|^(?:fl\w*+|gra\w*+)(?: \w\w)?\s*+$", line[0]))

    def _statement(self) -> None:
        start = self._at
        if self._take(_END):
            self._diagram.close_group()
        elif self._take(_SUBGRAPH):
            self._subgraph()
        elif tagging := self._take(_CLASS):
            self._tags += [(id.strip(), tagging[2].split(",")) for id in tagging[1].split(",")]
        elif not self._take(_SKIPPED) and (self._take(_PROSE) or not self._chain()):
            self._take(_LINE)
            self._diagram.unread.append((start, self._at))

    def _subgraph(self) -> None:
        title = self._take(_TITLE)
        assert title
        id = title[title.lastindex or 0].strip()
        group = self._diagram.mention(id, title.span()) if id else None
        self._diagram.open_group(group, title.span())
        if group:
            self._decorations(group)
        rest = self._take(_REST_OF_STATEMENT)
        if rest and "-->" in rest[0].partition("%%")[0]:
            self._diagram.unread.append((title.start(), self._at))

    def _chain(self) -> bool:
        """Read nodes and the links between them. Tell whether the statement was understood."""
        start = self._at
        tails = self._nodes()
        if not tails:
            return self._at > start  # the settings of a link
        while tails:
            if edge := self._take(_EDGE_ID):
                self._edge_ids.add(edge[1])
            if not (link := self._take(_LINK)):
                rest = self._text[self._at : min(self._at + 80, self._end)]
                return rest.lstrip(" \t")[:1] in ";%\n"
            following = self._at
            heads = self._nodes()
            is_plain = not (link["start"] or link["dotted"] or link["dotted_text"])
            if is_plain and link["line"][-1] == ">":
                self._diagram.connect(tails, heads, (start, self._at))
            gap = _GAP.match(self._text, following, self._at)
            tails, start = heads, gap.end() if gap else following
        return False

    def _nodes(self) -> list[Node]:
        nodes: list[Node] = []
        while (found := self._take(_NODE)) and found[1] not in self._edge_ids:
            if found[1] in ("end", "subgraph"):  # after a link that leads nowhere
                self._at = found.start()
                return nodes
            node = self._diagram.mention(found[1], found.span(1))
            if node.parent is None and not node.is_group:
                node.parent = self._diagram.group
            self._decorations(node)
            nodes.append(node)
            if not self._take(_AND):
                return nodes
        self._take(_DATA)
        return nodes

    def _decorations(self, node: Node) -> None:
        while True:
            if tag := self._take(_TAG):
                node.tags.add(tag[1])
            elif shape := self._take(_QUOTED_SHAPE):
                _label(node, shape)
            elif data := self._take(_DATA):
                _label(node, _DATA_LABEL.search(self._text, *data.span()))
            elif not self._take(_PLAIN_SHAPE):
                return


def _label(node: Node, found: re.Match[str] | None) -> None:
    if found and (module := module_in(found["quoted"], MERMAID)):
        node.labels.setdefault(module, found.span("quoted"))
