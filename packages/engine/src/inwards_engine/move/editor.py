"""Gather the changes to one file, so that each import statement is rewritten once."""

import re
from bisect import bisect
from itertools import groupby, takewhile

from inwards_engine.config.patterns import last_of, parent_of, top_of
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import Import, absolute
from inwards_engine.fixes.imports import relative
from inwards_engine.fixes.statements import (
    Written,
    is_pragma,
    rewritten,
    statements_for,
    without_idle_passes,
    written_as,
)
from inwards_engine.fixes.text import Edit, line_span, next_line_start, tidied
from inwards_engine.move.uses import span_of
from inwards_engine.syntax.modules import Module
from inwards_engine.syntax.nodes import Node
from inwards_engine.tree.index import File
from inwards_engine.tree.standard_library import STANDARD_LIBRARY

is_typed_block = re.compile(r"if (?:\w+\.)?TYPE_CHECKING:").match


class Editor:
    """`file` is as it is now, and `package` is the one that it will be in."""

    def __init__(self, file: File, source: Source, imports: list[Import], package: str) -> None:
        self.file = file
        self.source = source
        self.imports = imports
        self.package = package
        self.changes: dict[Import, Written | None] = {}
        # Those that went to another file, with their imports.
        self.carried_comments: set[str] = set()
        # By the offset of the statement that they follow.
        self._added: dict[int, list[Written]] = {}
        self._leading: list[Written] = []
        self._future: list[Written] = []
        self._typed: list[Written] = []
        self._edits: dict[tuple[int, int, str], Edit] = {}

    @property
    def module(self) -> Module:
        return Module.of(self.source)

    def has_outside_imports(self, pattern: str) -> bool:
        spans = self.source.statement_spans()
        for found in re.finditer(pattern, self.source.text):
            before = bisect(spans, found.start(), key=lambda span: span[0])
            if not before or spans[before - 1][1] <= found.start():
                return True
        return False

    def replace(self, start: int, end: int, text: str = "") -> None:
        self._edits[start, end, text] = Edit(self.source, start, end, text)

    def change(self, imported: Import, written: Written | None) -> None:
        if written != written_as(imported, self.source):
            self.changes[imported] = written

    def add(self, written: Written, after: Import | None = None) -> None:
        """Add an import beside another, or else to those that the file starts with."""
        if after is None:
            self._leading.append(written)
        else:
            self._added.setdefault(after.statement, []).append(written)

    def add_typed(self, written: Written) -> None:
        leading = (i for i in self.imports if i.start < self.header_end())
        if not any(i.name == "TYPE_CHECKING" for i in leading) and not self.typed_imports():
            self.add(Written("typing", "TYPE_CHECKING"))
        self._typed.append(written)

    def add_future(self, feature: str) -> None:
        self._future.append(Written("__future__", feature))

    @property
    def has_additions(self) -> bool:
        return bool(self._leading or self._future or self._typed)

    def append(self, text: str) -> None:
        self.replace(len(self.source.text), len(self.source.text), text)

    def drop_empty_blocks(self) -> None:
        """Delete each `if TYPE_CHECKING:` that loses all that it held, and that name if unused."""
        typed, gone = self.typed_imports(), []
        for block in (s for s in self.module.root.children if is_typed_block(s.text)):
            start, end = span_of(block)
            own = [imported for imported in typed if start < imported.start < end]
            is_all = len({i.statement for i in own}) == len(block.field("consequence").children)
            is_plain = not block.field("alternative") and not self._typed
            if is_all and is_plain and not any(self.changes.get(i, i) for i in own):
                for imported in own:
                    del self.changes[imported]
                end = next_line_start(self.source.text, end)
                remarks = self._remarks_in(start, end)
                self.replace(start, end, "".join(f"{remark}\n" for remark in remarks))
                gone.append(block)
        uses = self.module.words("TYPE_CHECKING")
        if gone and sum(not any(block.holds(use) for block in gone) for use in uses) == 1:
            for imported in self.imports:
                if imported.target == "typing.TYPE_CHECKING" and not imported.alias:
                    self.change(imported, None)

    def _remarks_in(self, start: int, end: int) -> list[str]:
        """Return the comments among some imports that would be lost with them."""
        comments = re.findall(r"#.*", self.source.text[start:end])
        return [one for one in comments if not is_pragma(one) and one not in self.carried_comments]

    def _keeping_remarks(self, statement: int, edits: list[Edit]) -> list[Edit]:
        """Put each comment that some edits take from an import statement on a line above it."""
        text, written = self.source.text, "\n".join(edit.text for edit in edits) + "\n"
        remarks = [remark for edit in edits for remark in self._remarks_in(edit.start, edit.end)]
        first = line_span(text, statement)[0]
        line = text[first:statement]
        indent = line[: len(line) - len(line.lstrip())]
        lines = "".join(f"{indent}{one}\n" for one in remarks if f"{one}\n" not in written)
        return [Edit(self.source, first, first, lines), *edits] if lines else edits

    def origin(self, module: str, like: Import | None, package: str | None = None) -> str:
        """Spell a module in the style of an import: with dots if that has them."""
        package = self.package if package is None else package
        if not (like and like.level):
            return module
        written = written_as(like, self.source).origin
        is_right = absolute(like.level, written.lstrip("."), package) == module
        return written if is_right else relative(module, package)

    def taking(self, name: str, bound: str, like: Import | None) -> Written:
        """Return the import that binds what a dotted name stands for."""
        alias = bound if bound != last_of(name) or (like and like.alias == like.name) else ""
        origin = self.origin(parent_of(name), like) if "." in name else ""
        return Written(origin, last_of(name), alias)

    def style_for(self, module: str) -> Import | None:
        """Return the import whose style a new one of a module of the project should have."""
        top = top_of(module)
        own = [i for i in self.imports if i.name and top_of(i.base) == top]
        return next((i for i in own if i.level), None)

    def import_of(self, node: Node) -> Import | None:
        """Return the import of a binding's node."""
        start = span_of(node)[0]
        return next((imported for imported in self.imports if imported.start == start), None)

    def _start(self) -> int:
        """Return the end of what must stay first: a shebang, encoding, licence or docstring."""
        text, first = self.source.text, self.module.root.first
        if first.is_docstring:
            return next_line_start(text, span_of(first)[1])
        comments = re.match(r"(?:#.*\n)+(?=\n|\Z)|(?:#(?:!|.*coding[:=]).*\n)*", text)
        return comments.end() if comments else 0

    def header_end(self) -> int:
        """Return where the file's first run of imports ends."""
        statements = self.module.root.children
        has_docstring = bool(statements) and statements[0].is_docstring
        run = list(takewhile(lambda node: "import" in node.kind, statements[has_docstring:]))
        if not run:
            return self._start()
        return next_line_start(self.source.text, span_of(run[-1])[1])

    def edits(self) -> list[Edit]:
        added = {start: list(names) for start, names in self._added.items()}
        edits = self._header_edits(added) if self.has_additions else []
        for start, group in groupby(self.imports, lambda imported: imported.statement):
            names = list(group)
            if start in added or not self.changes.keys().isdisjoint(names):
                own = rewritten(names, self.changes, added.get(start, ()), self.source)
                edits += self._keeping_remarks(start, own)
        if any(edit.text == "pass" for edit in edits):
            edits = without_idle_passes(edits, self.source)
        return tidied([*edits, *self._edits.values()], self.source)

    def _header_edits(self, added: dict[int, list[Written]]) -> list[Edit]:
        """Put new imports into `added`, beside those of their kind, or else into paragraphs."""
        start, end = self._start(), self.header_end()
        present = [i for i in self.imports if i.start < end and i.base != "__future__"]
        staying = [i for i in present if self.changes.get(i, i)] or present
        has_star = any(imported.name == "*" for imported in present)
        sections: dict[int, list[Written]] = {}
        for written in self._leading:
            section = self._section(written)
            earlier = [i for i in staying if self._section(written_as(i, self.source)) <= section]
            if present:
                last = (present if has_star else earlier or staying)[-1]
                added.setdefault(last.statement, []).append(written)
            else:
                sections.setdefault(section, []).append(written)
        paragraphs = {start: [statements_for(self._future)] if self._future else []}
        below = paragraphs.setdefault(end, [])
        below += [statements_for(sections[section]) for section in sorted(sections)]
        if self._typed and (block := self.typed_imports()):
            added.setdefault(block[-1].statement, []).extend(self._typed)
        elif self._typed:
            statements = statements_for(self._typed, "    ")
            below.append(["if TYPE_CHECKING:", *(f"    {one}" for one in statements)])
        return [self._inserted(at, own, at == end) for at, own in paragraphs.items() if own]

    def typed_imports(self) -> list[Import]:
        """Return the imports of the top-level `if TYPE_CHECKING:` blocks."""
        blocks = [s for s in self.module.root.children if is_typed_block(s.text)]
        inside = {span_of(n)[0] for block in blocks for n in block.field("consequence").children}
        return [imported for imported in self.imports if imported.statement in inside]

    def _section(self, written: Written) -> int:
        """The standard library comes first, then other libraries, then the project."""
        top = top_of(written.origin or written.name)
        return 2 if top in ("", top_of(self.file.module)) else int(top not in STANDARD_LIBRARY)

    def _inserted(self, at: int, paragraphs: list[list[str]], is_last: bool) -> Edit:
        text = self.source.text
        before = "\n" * (1 + (text[at - 1] != "\n")) if at else ""
        after = "\n" * (1 + is_last) if text[at : at + 1].strip() else ""
        lines = "\n\n".join("\n".join(paragraph) for paragraph in paragraphs)
        return Edit(self.source, at, at, f"{before}{lines}\n{after}")
