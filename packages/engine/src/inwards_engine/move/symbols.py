"""Move top-level functions, classes and constants to another module."""

import os
import re

from inwards_engine.base.wording import listed
from inwards_engine.config.patterns import is_test, last_of, lineage, parent_of
from inwards_engine.fixes.statements import statements_for
from inwards_engine.fixes.text import applied, next_line_start
from inwards_engine.graph.exports.lookup import Exports
from inwards_engine.graph.exports.stars import Stars
from inwards_engine.move.arrival import Arrival, imports_for, with_comments_above
from inwards_engine.move.definitions import Definitions, shares_its_line, top_statement
from inwards_engine.move.draft import Draft
from inwards_engine.move.editor import Editor
from inwards_engine.move.exports import add_to_list, is_listed, take_from_list
from inwards_engine.move.frameworks import is_setting
from inwards_engine.move.importers import Importer, is_handed_on
from inwards_engine.move.mentions import seek_imports
from inwards_engine.move.modules import check_new_names
from inwards_engine.move.names import RefusedError, Renaming, in_regex, word
from inwards_engine.move.set_up import lost_set_up
from inwards_engine.move.strings import rewrite_loads, rewrite_patches
from inwards_engine.move.uses import span_of
from inwards_engine.syntax.nodes import Node

_NEEDED = "# noqa: F401"
_EXAMPLE = r"(?m)^[ \t]*(?:>>>|\.\.\.) "


def move_symbols(draft: Draft, old: str, names: list[str], new: str) -> None:
    code = draft.code
    files = code.index.files_of(old)
    if not files:
        raise RefusedError(f'"{old}" has no source file.')
    if old == new:
        raise RefusedError(f'"{names[0]}" is in "{new}" already.')
    for file in [*files, *code.index.files_of(new)]:
        code.check_movable(file)
    moved = Definitions(files[0], names, code)
    if any(code.index.find(f"{old}.{name}") for name in moved.names):
        raise RefusedError(f'"{old}" has a module of the same name.')
    draft.renaming = Renaming({f"{old}.{n}": f"{new}.{n}" for n in moved.names}, of_symbols=True)
    draft.modules = {old: new}
    homes = _destinations(draft, new, [os.path.splitext(file.path)[1] for file in files], old)
    _check_writers(draft, moved)
    touched = [draft.editor(f) for name in moved.names for f in code.mentioning(name)]
    looked_up = [f"{old}.{name}" for name in moved.names if moved.is_read_later(name)]
    written_to, bypassed = set(), []
    for editor in dict.fromkeys(touched):
        importer = Importer(editor, draft.renaming, code, looked_up)
        importer.rewrite()
        bypassed += [f"{editor.file.module}.{variable}" for variable in importer.bypassed]
        written_to |= {(editor.file, last_of(name)) for name in importer.written_to}
        if editor.has_outside_imports("|".join(moved.names)):
            draft.objections += rewrite_loads(editor, draft.renaming)

    departure = _Departure(draft, moved, new)
    departure.carry_out(homes.get(os.path.splitext(files[0].path)[1]))
    for stub in files[1:]:
        if declared := [n for n in moved.names if n in code.parsed(stub).scope().names]:
            _Departure(draft, Definitions(stub, declared, code), new).carry_out(homes.get(".pyi"))
    for file, name in written_to:
        if name in departure.kept and not is_test(file.module):
            raise RefusedError(f'"{file.module}" rebinds "{name}", which "{old}" goes on using.')
        if name in departure.kept:
            draft.sought_in.setdefault(file.path, []).append(rf"\.{name}\s*=|[\"']{name}[\"']")
    _serve_star_importers(draft, moved, departure, new)

    # A patch has to name the module in which the code looks a name up.
    gone = [*moved.names, *departure.dropped]
    patched = Renaming({f"{old}.{name}": f"{new}.{name}" for name in gone}, of_symbols=True)
    for file in dict.fromkeys(file for name in gone for file in code.mentioning(name)):
        if b"patch" in code.data(file.path):
            rewrite_patches(draft.editor(file), patched, code.program, looked_up)
    _seek_mentions(draft, moved, homes)
    _seek_registries(draft, moved, homes.get(".py"))
    _seek_patches(draft, moved, looked_up, bypassed)
    _seek_doctests(draft, moved, departure, homes.get(".py"))


def _destinations(draft: Draft, new: str, suffixes: list[str], old: str) -> dict[str, Editor]:
    """Return the new module's source and stub, by suffix."""
    index = draft.code.index
    if files := index.files_of(new):
        homes = {os.path.splitext(file.path)[1]: draft.editor(file) for file in files}
        if suffixes[0] not in homes:
            raise RefusedError(f'"{new}" has no {suffixes[0]} file.')
        return homes
    if index.find(new):
        raise RefusedError(f'"{new}" has no source file. Name a module inside it.')
    check_new_names(new, "", draft.code)
    stem = draft.place_of(new, index.root_of(index.files_of(old)[0].path) or "")
    return {suffix: draft.create(stem + suffix) for suffix in suffixes}


def _check_writers(draft: Draft, moved: Definitions) -> None:
    """After `module.name = x` elsewhere, the moved code would still see the earlier value."""
    code, old = draft.code, moved.file.module
    for name in filter(moved.bindings, moved.needs):
        assigned = re.compile(rf"\.{name}\s*[-+|]?=(?!=)".encode())
        for file in code.mentioning(last_of(old)):
            if not is_test(file.module) and assigned.search(code.data(file.path)):
                scratch = code.scratch_editor(file)
                importer = Importer(
                    scratch, Renaming({f"{old}.{name}": f"{old}.{name}"}, True), code
                )
                importer.rewrite()
                if importer.written_to:
                    raise RefusedError(
                        f'"{moved.names[0]}" needs "{name}", which "{file.module}" rebinds.'
                    )


class _Departure:
    """`kept` are the moved names that the old module imports; `dropped`, the imports it loses."""

    def __init__(self, draft: Draft, moved: Definitions, new: str) -> None:
        self._draft = draft
        self._moved = moved
        self._new = new
        self._editor = draft.editor(moved.file)
        self.kept: list[str] = []
        self.dropped: list[str] = []
        self.unlisted: list[str] = []

    def carry_out(self, home: Editor | None) -> None:
        moved, editor = self._moved, self._editor
        spans = [_lines_of(statement) for statement in moved.statements]
        if any(start <= edit.start < end for edit in editor.edits() for start, end in spans):
            raise RefusedError(f'"{moved.names[0]}" reaches itself through its module\'s name.')
        taken_back: list[str] = []
        if home:
            arrival = Arrival(moved, editor, home, self._draft.code)
            arrival.receive(self._text(spans, home))
            taken_back = arrival.taken_back
            if not taken_back and (line := lost_set_up(moved, home.source.text)):
                self._draft.objections.append(
                    f'"{moved.wanted[0]}" may count on line {line} of "{moved.file.module}", which '
                    "would no longer run before it."
                )
        for span in spans:
            editor.replace(*span)
        self._keep_what_is_used(home)
        self._drop_what_is_not()
        editor.drop_empty_blocks()
        if self.kept and taken_back and not moved.file.path.endswith(".pyi"):
            old = moved.file.module
            together = ",".join([*moved.wanted, *taken_back])
            self._draft.objections.append(
                f'"{old}" and "{self._new}" would import each other: the one needs '
                f"{listed(self.kept)}, the other {listed(taken_back)}. "
                f"They may go together, as {old}:{together}."
            )

    def _text(self, spans: list[tuple[int, int]], home: Editor) -> str:
        """Return the moved code, with its own relative imports spelled from its new package."""
        old = self._editor
        inner = [i for i in old.imports if any(start <= i.start < end for start, end in spans)]
        carried = Editor(old.file, old.source, inner, home.package)
        Importer(carried, Renaming({}), self._draft.code).rewrite()
        edits, text = carried.edits(), old.source.text
        pieces = []
        for (start, end), (previous, last) in zip(spans, [(0, -1), *spans], strict=False):
            own = [edit for edit in edits if start <= edit.start < end]
            lines = applied(text[:end], own)[start:].rstrip("\n")
            is_short = text.count("\n", previous, last) == 1 and "\n" not in lines
            pieces.append(
                ("\n" if last == start or (is_short and "def " not in lines) else "\n\n\n") + lines
            )
        return "".join(pieces)

    def _keep_what_is_used(self, home: Editor | None) -> None:
        moved, editor = self._moved, self._editor
        is_stub = moved.file.path.endswith(".pyi")
        registered = [] if is_stub else moved.registered()
        public = [name for name in moved.names if is_listed(editor, name)]
        if public and not self._shares_list(moved.file.module) and take_from_list(editor, public):
            self.unlisted = public
        for name in moved.names:
            stays_listed = name in public and name not in self.unlisted
            if home and name in self.unlisted and self._may_list(name):
                add_to_list(home, name)
            is_used = bool(moved.uses_left(name))
            if is_used or stays_listed or name in registered or self._is_taken_unseen(name):
                written = editor.taking(f"{self._new}.{name}", name, editor.style_for(self._new))
                if name in registered and (end := self._end_of_later_route(name)):
                    [line] = statements_for([written._replace(comment="# noqa: E402, F401")])
                    editor.replace(end, end, f"{line}\n")
                else:
                    editor.add(
                        written if is_used or stays_listed else written._replace(comment=_NEEDED)
                    )
                self.kept.append(name)

    def _shares_list(self, module: str) -> bool:
        """May others build their own `__all__` from a module's?"""
        return any(self._draft.code.takers(module, "__all__", by_star=False))

    def _is_taken_unseen(self, name: str) -> bool:
        moved, code = self._moved, self._draft.code
        old = moved.file.module
        is_handed = name in moved.wanted and is_handed_on(old, name, code)
        return moved.is_reflective or is_handed or is_setting(old, name, code)

    def _end_of_later_route(self, name: str) -> int:
        """Routes match in the order of their definitions, so the import takes this one's place."""
        moved = self._moved
        own = top_statement(moved.bindings(name)[-1].node)
        if not (route := re.match(r"(@\w+\.)\w+\(\s*[\"']/", own.text)):
            return 0
        earlier = (
            s for s in own.parent.children if s.start < own.start and s not in moved.statements
        )
        return _lines_of(own)[1] if any(s.text.startswith(route[1]) for s in earlier) else 0

    def _may_list(self, name: str) -> bool:
        """Would a name in the new module's `__all__` reach only those who had it already?"""
        code = self._draft.code
        meaning = code.program.resolve_import(self._moved.file.module, name).name
        return not self._shares_list(self._new) and all(
            code.program.resolve_import(file.module, name).name == meaning
            and code.model.shared(Exports).shows(file.module, name)
            for file, _ in code.star_importers(self._new)
        )

    def _drop_what_is_not(self) -> None:
        moved, editor, code = self._moved, self._editor, self._draft.code
        for name in moved.needs:
            imports = imports_for(name, moved, editor)
            is_offered = is_listed(editor, name) or any(i.alias == i.name != "" for i in imports)
            if not imports or is_offered or moved.is_reflective or moved.uses_left(name):
                continue
            # Type comments, doctests and `eval` may use it too.
            pieces = [s.text for s in [*moved.statements, *moved.copied.values()]]
            quoted = re.compile(rf"(?:[\"']|# type:.*\b|>>>.*\b){name}\b").findall
            if len(quoted(editor.source.text)) > len(quoted("\n".join(pieces))):
                continue
            if not any(code.takers(moved.file.module, name)):
                self.dropped.append(name)
                for imported in imports:
                    editor.change(imported, None)


def _lines_of(statement: Node) -> tuple[int, int]:
    """Return a statement's whole lines, with the comments above and a constant's docstring."""
    text, last = statement.module.text, statement
    siblings = statement.parent.children
    for following in siblings[siblings.index(statement) + 1 :][:1]:
        is_alone = not shares_its_line(following)
        if following.is_docstring and is_alone and statement.kind == "expression_statement":
            last = following
    start, end = with_comments_above(statement), next_line_start(text, span_of(last)[1])
    is_unformatted = "# fmt: off\n" in text[start : span_of(statement)[0]]
    is_closed = is_unformatted and text.startswith("# fmt: on", end)
    return start, next_line_start(text, end) if is_closed else end


def _serve_star_importers(
    draft: Draft, moved: Definitions, departure: _Departure, new: str
) -> None:
    """Give each file that got a moved name through a star import that name by a plain one."""
    code, old = draft.code, moved.file.module
    stars = code.model.shared(Stars)
    lost = [n for n in moved.names if n not in departure.kept or n in departure.unlisted]
    for file, star in code.star_importers(old):
        editor = draft.editor(file)
        for name in (name for name in lost if stars.may_give(old, name) and file.module != new):
            is_used = file.is_package or re.search(rf"\b{name}\b", editor.source.text)
            if is_used or any(code.takers(file.module, name)):
                editor.add(editor.taking(f"{new}.{name}", name, star), star)


def _seek_mentions(draft: Draft, moved: Definitions, homes: dict[str, Editor]) -> None:
    code, old = draft.code, moved.file.module
    names = "|".join(moved.names)
    looked_up = "|".join([*moved.names, *moved.needs, *moved.copied])
    draft.sought[last_of(old)] = [
        rf"{word(old)}(?:[.:](?:{names})\b|\.(?:{looked_up})[\"'.])",
        # What an object or a logger takes from its module's name.
        rf"(?:__module__|[lL]ogger|assertLogs|module=).*[\"']{re.escape(old)}[\"']",
        rf"{in_regex(f'{old}.')}[\w(?:|]*?(?<!\w)(?:{names})\b",
    ]
    seek_imports(draft, old, names)
    # A test may keep the module's name in a variable, or patch several names in one call.
    quoted = rf"[\"']{re.escape(old)}\.?[\"']"
    draft.sought["patch"] = [rf"(?:= |multiple\(\s*){quoted}(?=[\s\S]*\b(?:{looked_up})\b)"]
    draft.sought["importorskip"] = [rf"= [\w.]*importorskip\(\s*{quoted}"]
    tail = ".".join(old.split(".")[-2:]).encode()
    for file in code.mentioning(last_of(old)):
        is_imported = any(i.target == old or i.name == "*" for i in code.imports(file))
        if not (is_imported or tail in code.data(file.path) or file.module == parent_of(old)):
            continue
        aliases = re.findall(rf"{last_of(old)} as (\w+)".encode(), code.data(file.path))
        for holder in [last_of(old), *map(bytes.decode, aliases)]:
            draft.sought_in.setdefault(file.path, []).append(
                rf"{word(holder, '')}(?:,\s*[\"'](?:{looked_up})[\"']|\.(?:{looked_up})\s*=(?!=)"
                rf"|\.__dict__|(?:(?<=attr\({holder})|(?<=vars\({holder})|(?<=dir\({holder})"
                rf"|(?<=members\({holder}))[,)])"
            )
    # A package may load its names only when they are asked for, by a table of strings.
    above = (file for package in lineage(old) for file in code.index.files_of(package))
    for file in above:
        if file == moved.file or re.search(rb"__getattr__|LazyModule", code.data(file.path)):
            draft.sought_in.setdefault(file.path, []).append(rf"[\"'](?:{names})[\"']")
    if ".pyi" in homes and len(code.index.files_of(old)) == 1:
        # Its stub lacks the new names.
        draft.sought_in.setdefault(homes[".pyi"].file.path, []).append(r"\A.")


def _seek_registries(draft: Draft, moved: Definitions, home: Editor | None) -> None:
    """Importers no longer load the old module, which may have filled a library's registry."""
    names = "|".join(moved.names)
    if made := [n for n in moved.names if moved.bindings(n)[-1].value.kind == "call"]:
        # As in `api = Api(app)`, which those who take `app` no longer run.
        pattern = rf"(?m)^\w+ = [\w.]*\b[A-Z]\w*\((?:[^()]*,)?\s*(?:{'|'.join(made)})[,)]"
        draft.sought_in.setdefault(moved.file.path, []).append(pattern)
    if taken := [n for n in moved.names if any(draft.code.takers(moved.file.module, n))]:
        # As in `post_save.connect(handler)`.
        pattern = rf"(?m)^[\w.]+\([^()]*\b(?:{'|'.join(taken)})[,)]"
        draft.sought_in.setdefault(moved.file.path, []).append(pattern)
    # SQLAlchemy knows only the models that have loaded, and `Base` no longer brings them along.
    draft.sought[".metadata"] = [rf"\b(?:{names})\.metadata\b"]
    staying = [name for name in moved.module.scope().names if name not in moved.names]
    if home and staying:
        pattern = rf"relationship\(\s*[\"'](?:{'|'.join(staying)})[\"']"
        draft.sought_in.setdefault(home.file.path, []).append(pattern)


def _seek_patches(
    draft: Draft, moved: Definitions, looked_up: list[str], bypassed: list[str]
) -> None:
    """List the patches that may now miss. `bypassed` are importers' names for the old module."""
    code, old = draft.code, moved.file.module
    holders = [
        f"{file.module}.{imported.alias or imported.name or old}"
        for file in code.mentioning(last_of(old))
        for imported in code.imports(file)
        if imported.target == old
    ]
    needed = [*moved.needs, *moved.copied]
    targets = [
        # Each is now looked up in two modules, and a patch reaches only one.
        *map(draft.renaming.of, looked_up),
        # A mock in place of a whole `db` no longer stands in for `db.total`.
        *bypassed,
    ]
    ways = list(map(re.escape, targets))
    if holders and needed:
        ways.append(rf"(?:{'|'.join(map(re.escape, holders))})\.(?:{'|'.join(needed)})")
    patterns = [rf"[\"'](?:{'|'.join(ways)})[\"']"] if ways else []
    if pairs := {rf"{last_of(parent_of(name))},\s*[\"']{last_of(name)}" for name in bypassed}:
        patterns.append(rf"(?:object|attr)\(\s*(?:\w+\.)*(?:{'|'.join(pairs)})[\"']")
    draft.sought.setdefault("patch", []).extend(patterns)


def _seek_doctests(
    draft: Draft, moved: Definitions, departure: _Departure, home: Editor | None
) -> None:
    """A doctest sees the names of the module that it is in."""
    lacking = {moved.file.path: [name for name in moved.names if name not in departure.kept]}
    if home:
        examples = re.findall(_EXAMPLE + ".*", "\n".join(s.text for s in moved.statements))
        words = set(re.findall(r"(?<![\w.])\w+", "\n".join(examples)))
        words -= {*moved.names, *moved.needs, *moved.copied}
        lacking[home.file.path] = [
            w for w in words if moved.bindings(w) and not home.module.bindings(w)
        ]
    for path, names in lacking.items():
        if names:
            pattern = rf"{_EXAMPLE}.*(?<![\w.])(?:{'|'.join(names)})\b"
            draft.sought_in.setdefault(path, []).append(pattern)
