"""Put definitions into their new module, with the imports that they need there."""

import builtins
import re

from inwards_engine.config.patterns import is_within, last_of, parent_of, top_of
from inwards_engine.facts.kinds import LOAD, TYPE_ONLY
from inwards_engine.facts.statements import Import, bound_name
from inwards_engine.fixes.statements import Written, comment_on, remark_on
from inwards_engine.fixes.text import line_span
from inwards_engine.graph.exports.lookup import Exports
from inwards_engine.graph.exports.stars import Stars
from inwards_engine.move.codebase import Codebase
from inwards_engine.move.definitions import (
    Definitions,
    is_main_guard,
    is_only_typed,
    is_same_copy,
    is_surely_bound,
    top_statement,
)
from inwards_engine.move.editor import Editor
from inwards_engine.move.names import RefusedError
from inwards_engine.move.uses import chain_of, global_uses, identifiers, is_deferred, span_of
from inwards_engine.syntax.nodes import Node
from inwards_engine.tree.index import File

_HEADING = re.compile(
    r"(?i)#!|# *(?:ruff|flake8|mypy|pyright|pylint|type):|.*(?:coding[:=]|copyright|licen[sc]e)"
).match


def imports_for(name: str, moved: Definitions, old: Editor) -> list[Import]:
    """Return the imports that give moved code a name, if they work as well from anywhere else."""
    bindings = moved.bindings(name)
    imports = [i for b in bindings if b.kind == "import" and (i := old.import_of(b.node))]
    is_sure = all(b.node.parent == top_statement(b.node) for b in bindings)
    is_typed = all(old.source.kind_of(imported) == TYPE_ONLY for imported in imports)
    if not imports or len(imports) != len(bindings) or not (is_sure or is_typed):
        return []
    if any(imported.name or imported.alias for imported in imports):
        return imports[-1:]
    # Of `import a.b` and `import a.c`, the code may need only one.
    chains = [".".join([name, *c.names]) for use in moved.needs[name] if (c := chain_of(use))]
    used = [[i for i in imports if is_within(chain, i.base)] for chain in chains]
    return [i for i in imports if not all(used) or any(i in own for own in used)]


class Arrival:
    """`taken_back` gathers the names that the new module has to import from the old one."""

    def __init__(self, moved: Definitions, old: Editor, new: Editor, code: Codebase) -> None:
        self._moved = moved
        self._old = old
        self._new = new
        self._code = code
        self._module = new.module
        self._name = new.file.module
        self._imports: list[Written] = []
        self._type_imports: list[Written] = []
        self._before: list[str] = []
        self._after: list[str] = []
        # The moved code stands below this offset, and above the first use of these names.
        self._lowest = 0
        self._awaited = list(moved.names)
        self.taken_back: list[str] = []
        if self._module.root.raw.has_error:
            raise RefusedError(f'"{self._name}" has a syntax error.')

    def receive(self, text: str) -> None:
        for name in self._moved.names:
            self._make_room(name)
        copies = self._missing_copies()
        for name, uses in self._moved.needs.items():
            if any(top_statement(use) in (*self._moved.statements, *copies) for use in uses):
                self._provide(name)
        self._provide_attributes()
        self._before += [statement.text for statement in copies]
        self._add_imports()
        self._new.drop_empty_blocks()
        parts = ["\n".join(self._before), text, "\n".join(self._after)]
        self._insert("\n\n\n".join(part.strip("\n") for part in parts if part))
        # An import that comes to share its line with others has no room for its comment.
        arrived = "\n".join(edit.text for edit in self._new.edits())
        comments = (written.comment for written in (*self._imports, *self._type_imports))
        self._old.carried_comments.update(comment for comment in comments if comment in arrived)

    def _missing_copies(self) -> list[Node]:
        missing = set()
        for name, statement in self._moved.copied.items():
            if not (bindings := self._module.bindings(name)):
                self._check_unused(name)
                missing.add(statement)
            elif not is_same_copy(top_statement(bindings[0].node), statement):
                if not self._is_same(name):
                    raise self._collision(name)
                if not is_surely_bound(bindings):
                    missing.add(statement)
            self._stay_below(name)
        return sorted(missing, key=span_of)

    def _collision(self, name: str) -> RefusedError:
        return RefusedError(f'"{self._name}" already has another "{name}".')

    def _meaning(self, module: str, name: str) -> str:
        return self._code.program.resolve_import(module, name).name

    def _is_same(self, name: str) -> bool:
        return self._meaning(self._name, name) == self._meaning(self._old.file.module, name)

    def _has(self, name: str) -> bool:
        return self._code.model.shared(Exports).shows(self._name, name) or bool(
            self._module.bindings(name)
        )

    def _make_room(self, name: str) -> None:
        """The new module may have imported the name, and has no need to any more."""
        new, target = self._new, f"{self._old.file.module}.{name}"
        self._check_unused(name)
        for bound, bindings in self._module.scope().names.items():
            for binding in bindings:
                imported = new.import_of(binding.node) if binding.kind == "import" else None
                if imported and imported.name and imported.target == target:
                    new.change(imported, None)
                    if bound != name:
                        self._after.append(f"{bound} = {name}")
                        self._awaited.append(bound)
                elif bound == name and imported and self._is_same(name):
                    new.change(imported, None)
                elif bound == name:
                    raise self._collision(name)

    def _check_unused(self, name: str) -> None:
        """A name that is new to a module must not hide another, there or in its star importers."""
        code = self._code
        is_used = not self._module.bindings(name) and global_uses(self._module, [name])
        if is_used and not self._is_same(name):
            raise self._collision(name)
        meaning = self._meaning(self._old.file.module, name)
        if code.index.find(inside := f"{self._name}.{name}") and inside != meaning:
            raise self._collision(name)
        if self._has(name) or not code.model.shared(Stars).may_give(self._name, name):
            return
        for file in self._star_importers(self._name, {self._name}):
            if file.module == self._old.file.module or self._meaning(file.module, name) == meaning:
                continue
            parsed = code.parsed(file)
            has_own = code.model.shared(Exports).shows(file.module, name)
            if has_own or global_uses(parsed, [name]):
                raise RefusedError(
                    f'"{file.module}" has another "{name}", and would get this one from '
                    f'"{self._name}" through a star import.'
                )

    def _star_importers(self, module: str, seen: set[str]) -> list[File]:
        found = []
        for file, _ in self._code.star_importers(module):
            if file.module not in seen:
                seen.add(file.module)
                found += [file, *self._star_importers(file.module, seen)]
        return found

    def _stay_below(self, name: str) -> None:
        for binding in self._module.bindings(name):
            self._lowest = max(self._lowest, span_of(top_statement(binding.node))[1])

    def _provide(self, name: str) -> None:
        moved, old, new = self._moved, self._old, self._new
        imports = imports_for(name, moved, old)
        star = None if moved.bindings(name) else self._star_for(name)
        if not moved.bindings(name) and not star:
            if hasattr(builtins, name) and self._has(name):
                raise self._collision(name)
            if hasattr(builtins, name) or not old.module.has_star_import:
                return self._provide_submodule(name)
        is_stub = new.file.path.endswith(".pyi")
        if imports:
            is_typed = not is_stub and old.source.kind_of(imports[0]) == TYPE_ONLY
        else:
            is_typed = not is_stub and is_only_typed(moved.bindings(name))
        if self._module.bindings(name):
            if not self._is_same(name):
                raise self._collision(name)
            self._stay_below(name)
            own = [i for i in new.imports if bound_name(i) == name and i not in new.changes]
            running = [i for i in own if is_typed or new.source.kind_of(i) != TYPE_ONLY]
            present = [
                binding
                for binding in self._module.bindings(name)
                if binding.kind != "import" or new.import_of(binding.node) in running
            ]
            is_there = bool(present) if is_typed else is_surely_bound(present)
            loaded = {i.base for i in running if new.source.position(i.statement)[1] == 1}
            imports = (
                [i for i in imports if not (i.name or i.alias or i.base in loaded)]
                if is_there
                else imports
            )
            if is_there and not imports:
                return None
        else:
            self._check_unused(name)
        for imported in imports:
            self._copy(imported, is_typed)
        if star and not imports:
            self._imports.append(new.taking(f"{star.base}.{name}", name, star))
        elif not imports:
            self._take_back(name, is_typed)
        return None

    def _take_back(self, name: str, is_typed: bool) -> None:
        home, bindings = self._old.file.module, self._moved.bindings(name)
        like = self._new.style_for(home) or self._old.style_for(home)
        written = self._new.taking(f"{home}.{name}", name, like)
        if is_typed:
            self._type_imports.append(written)
            return
        if bindings and not is_surely_bound(bindings) and self._old.file.path.endswith(".py"):
            raise RefusedError(
                f'"{self._moved.wanted[0]}" needs "{name}", which "{home}" binds only under a '
                f"condition, on line {bindings[0].node.place().line}."
            )
        self._imports.append(written)
        self.taken_back.append(name)

    def _provide_submodule(self, name: str) -> None:
        """Code in an `__init__.py` sees the package's loaded modules without importing them."""
        inside = f"{self._old.file.module}.{name}"
        if self._code.index.find(inside) and not hasattr(builtins, name):
            self._check_unused(name)
            self._imports.append(self._new.taking(inside, name, self._old.style_for(inside)))

    def _provide_attributes(self) -> None:
        """`package.module.f()` may count on an import that binds some other name."""
        code = self._code
        chains = (chain_of(use) for uses in self._moved.needs.values() for use in uses)
        for chain in (chain for chain in chains if chain and chain.attributes):
            holder = code.program.resolve(chain.root)
            found = code.index.nearest(".".join([holder.name, *chain.names]))
            if holder.bindings or not found or not found.name.startswith(holder.name + "."):
                continue
            is_loaded = any(not w.origin and is_within(w.name, found.name) for w in self._imports)
            loading = [i for i in self._old.imports if is_within(i.target, found.name)]
            if not is_loaded and any(self._old.source.kind_of(i) == LOAD for i in loading):
                top = top_of(found.name)
                is_free = self._meaning(self._name, top) == top or not self._has(top)
                alias = "" if is_free else found.name.replace(".", "_")
                self._imports.append(Written("", found.name, alias))

    def _star_for(self, name: str) -> Import | None:
        exports, stars = self._code.model.shared(Exports), self._code.model.shared(Stars)
        for star in reversed([imported for imported in self._old.imports if imported.name == "*"]):
            if stars.may_give(star.base, name) and exports.shows(star.base, name):
                return star
        return None

    def _copy(self, imported: Import, is_typed: bool) -> None:
        new, bound = self._new, bound_name(imported)
        if imported.target == self._name:
            # It reaches its new module through that module's name, so all of it must be there.
            self._lowest = len(new.source.text.rstrip())
        elif (
            imported.name
            and parent_of(own := self._meaning(imported.base, imported.name)) == self._name
            and not self._code.index.find(own)
        ):
            self._before.append(f"{bound} = {last_of(own)}")
            return self._stay_below(last_of(own))
        written = Written("", imported.base, imported.alias)
        if imported.name:
            origin = self._old.origin(imported.base, imported, new.package)
            written = Written(origin, imported.name, imported.alias)
        source = self._old.source
        comment = comment_on(imported, source) or remark_on(imported, self._old.imports, source)
        written = written._replace(comment=comment)
        return (self._type_imports if is_typed else self._imports).append(written)

    def _add_imports(self) -> None:
        new = self._new
        is_annotated = any(re.search(r"->|\w: *[\w\"']", s.text) for s in self._moved.statements)
        if is_annotated and _postpones(self._old) and not _postpones(new):
            new.add_future("annotations")
        order = [imported.name or imported.base for imported in self._old.imports]
        for written in sorted(self._imports, key=lambda w: [*order, w.name].index(w.name)):
            new.add(written)
        for written in self._type_imports:
            new.add_typed(written)

    def _insert(self, text: str) -> None:
        """The code goes last, unless something there needs it sooner."""
        module, present = self._module, self._new.source.text
        words = list(identifiers(module, self._awaited))
        firsts = [top_statement(word) for word in words]
        firsts += [s for s in module.root.children if is_main_guard(s.text)]
        # An import at the bottom is there because its module needs all that is above it.
        header = self._new.header_end()
        tail = [s for s in module.root.children if span_of(s)[0] >= header]
        while len(tail) > 1 and "import" in tail[-1].kind:
            firsts.append(tail.pop())
        lowest = max(self._lowest, header)
        if any(not is_deferred(word) and span_of(word)[0] < lowest for word in words):
            raise RefusedError(
                f'"{self._name}" uses "{self._moved.names[0]}" before it has what that needs.'
            )
        if not firsts:
            gap = "\n" * max(3 - (len(present) - len(present.rstrip("\n"))), 0)
            is_first = not present.strip() and not self._new.has_additions
            self._new.append(("" if is_first else gap if present.strip() else "\n\n") + text + "\n")
            return
        first = min(span_of(statement)[0] for statement in firsts)
        below = (s for s in module.root.children if span_of(s)[0] >= max(first, lowest))
        if (following := next(below, None)) is None:
            self._new.append("\n" * (3 - present.endswith("\n")) + text + "\n")
        else:
            at = with_comments_above(following)
            self._new.replace(at, at, text + "\n\n\n")


def with_comments_above(statement: Node) -> int:
    """Return where the comment lines that lead up to a statement start. A file's first stay."""
    text, siblings = statement.module.text, statement.parent.children
    # The last line of a string in the statement before may look like a comment.
    floor = max((span_of(s)[1] for s in siblings[: siblings.index(statement)][-1:]), default=0)
    first = start = line_span(text, span_of(statement)[0])[0]
    while first and (above := line_span(text, first - 1)[0]) >= floor and text[above] == "#":
        first = above
    is_heading = not first and _HEADING(text)
    return start if is_heading else first


def _postpones(editor: Editor) -> bool:
    return any(imported.target == "__future__.annotations" for imported in editor.imports)
