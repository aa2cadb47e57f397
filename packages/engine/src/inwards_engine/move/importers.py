"""Point one file's imports, and the chains of attributes that rest on them, at the new names."""

import re
from collections.abc import Collection, Iterator

from inwards_engine.config.patterns import is_test, is_within, last_of, lineage, parent_of, top_of
from inwards_engine.facts.statements import Import, bound_name, bound_target
from inwards_engine.fixes.statements import Written, comment_on
from inwards_engine.graph.presence import start_folder
from inwards_engine.move.codebase import Codebase
from inwards_engine.move.editor import Editor
from inwards_engine.move.names import Renaming
from inwards_engine.move.uses import Chain, chain_of, identifiers, span_of, variables
from inwards_engine.syntax.nodes import Node

# Their first two arguments are an object and the name of one of its attributes.
_BY_NAME = ("getattr", "hasattr", "setattr", "delattr", "object", "spy")


class Importer:
    """`written_to` gathers the moved names that this file assigns to, as attributes.

    `looked_up` are those that code in the old module goes on reading there. A file that assigns
    to one of them keeps to the old module, or that code would not see the new value.
    """

    def __init__(
        self, editor: Editor, renaming: Renaming, code: Codebase, looked_up: Collection[str] = ()
    ) -> None:
        self._looked_up = looked_up
        self._editor = editor
        self._renaming = renaming
        self._code = code
        # The variables at which a rewritten chain started.
        self._replaced: set[Node] = set()
        self._repointed: set[Node] = set()
        self.written_to: set[str] = set()

    def rewrite(self) -> None:
        editor, renaming = self._editor, self._renaming
        imports = [i for i in editor.imports if i.base and not self._finds_neighbour(i)]
        for imported in imports:
            self._respell(imported)
        for old, new in renaming.names.items():
            if "." not in old:
                self._rename_top_level(old, new, imports)
            elif not renaming.is_hidden and self._may_take_attribute(last_of(old)):
                self._rename_attribute(old, new)
        roots = self.bypassed
        for imported in imports:
            if _is_dotted(imported) and imported in editor.changes:
                self._keep_loaded(imported)
            elif bound_name(imported) in roots and imported not in editor.changes:
                self._drop_if_unused(imported)
        if renaming.of_symbols and editor.changes:
            self._keep_home_loaded(parent_of(next(iter(renaming.names))))

    @property
    def bypassed(self) -> set[str]:
        """The variables through which the file no longer reaches the moved code."""
        return {node.text for node in self._replaced}

    def _keep_home_loaded(self, home: str) -> None:
        """An import also makes its module an attribute of the package, which may be in use."""
        editor, last = self._editor, last_of(home)
        loading = [i for i in editor.imports if is_within(i.target, home)]
        if not loading or any(i not in editor.changes for i in loading) or "." not in home:
            return
        if editor.file.module == parent_of(home):
            through = (
                rf"(?<!from )(?<!import )(?<![\w.\"'])[\w.]*\b{last_of(parent_of(home))}\.{last}\b"
            )
            texts = (self._code.data(file.path) for file in self._code.mentioning(last))
            # The pattern is tried at every word, so the plain text is sought first.
            plain = f"{last_of(parent_of(home))}.{last}".encode()
            is_used = any(plain in text and re.search(through.encode(), text) for text in texts)
            if (is_used or variables(editor.module, [last])) and not editor.module.bindings(last):
                editor.add(editor.taking(home, last, loading[0]), loading[0])
            return
        for word in identifiers(editor.module, [last]) if self._may_take_attribute(last) else ():
            chain = chain_of(word)
            if chain and word in chain.attributes and chain.root not in self._repointed:
                holder = Chain(chain.root, chain.attributes[: chain.attributes.index(word) + 1])
                if self._is_module(holder, home):
                    alias = "" if self._is_free(top_of(home)) else self._alias_for(home)
                    for imported in loading:
                        editor.add(Written("", home, alias), imported)

    def _finds_neighbour(self, imported: Import) -> bool:
        """A script, or a test outside any package, finds the modules beside it first."""
        file, top = self._editor.file, top_of(imported.base)
        if imported.level or not file.package or top_of(file.package) == top:
            return False
        index = self._code.index
        if not (start := index.package_of(start_folder(file.path, index))):
            return False
        # Folders of tests may mirror the packages, but have none of their modules.
        own = index.nearest(f"{start}.{imported.target}")
        return bool(own and not own.folders)

    def _respell(self, imported: Import) -> None:
        editor, renaming = self._editor, self._renaming
        base = renaming.of_module(imported.base)
        if imported.name:
            new = None if renaming.is_hidden else renaming.names.get(imported.target)
            if new and imported.name != "*":
                editor.change(imported, editor.taking(new, bound_name(imported), imported))
            elif base != imported.base or editor.package != editor.file.package:
                origin = editor.origin(base, imported)
                editor.change(imported, Written(origin, imported.name, imported.alias))
        elif base == imported.base:
            return
        elif imported.alias and renaming.is_hidden and imported.base in renaming.names:
            # `import a.b as c` takes the attribute `b`, which here is not the module.
            editor.change(imported, editor.taking(imported.base, imported.alias, None))
        elif not _is_dotted(imported):
            bound = bound_name(imported)
            editor.change(imported, Written("", base, bound if bound != base else ""))
        else:
            is_free = top_of(base) == bound_name(imported) or self._is_free(top_of(base))
            editor.change(imported, Written("", base, "" if is_free else self._alias_for(base)))

    def _may_take_attribute(self, name: str) -> bool:
        """If this text search finds nothing, the file is not parsed."""
        has = self._editor.has_outside_imports
        # The search for the bare name is many times faster.
        return has(name) and has(rf"(?:\.[\s\\]*|,\s*[\"']){name}\b")

    def _rename_top_level(self, old: str, new: str, imports: list[Import]) -> None:
        """`import old` binds the same name afterwards, but `import old.sub` cannot."""
        if any(_is_dotted(i) and top_of(i.base) == old for i in imports):
            for root in variables(self._editor.module, [old]):
                if any(_is_dotted(i) and top_of(i.base) == old for i in self._imports_of(root)):
                    self._replace(root, root, self._reference(new, root))

    def _rename_attribute(self, old: str, new: str) -> None:
        found = self._attributes(last_of(old))
        uses = [(holder, word) for holder, word in found if self._is_module(holder, parent_of(old))]
        if any(_is_written(word) for _, word in uses):
            self.written_to.add(old)
            if old in self._looked_up:
                return
        for holder, word in uses:
            if not self._renaming.of_symbols:
                self._replace(holder.root, word, self._reference(new, holder.root))
            elif word.kind == "identifier" and self._is_at_home(new, holder.root):
                self._replace(holder.root, word, last_of(new))
            else:
                self._repoint(holder, parent_of(new))

    def _attributes(self, name: str) -> Iterator[tuple[Chain, Node]]:
        """Yield `a.b` and the name's node, for each `a.b.name` and `getattr(a.b, "name")`."""
        module = self._editor.module
        for word in identifiers(module, [name]):
            chain = chain_of(word)
            if chain and word in chain.attributes:
                yield Chain(chain.root, chain.attributes[: chain.attributes.index(word)]), word
        quoted = re.compile(rf"[\"']{name}[\"']")
        for string in module.matches(quoted) if self._renaming.of_symbols else ():
            if holder := holder_named_in(string):
                yield holder, string

    def _is_module(self, chain: Chain, name: str) -> bool:
        symbol = self._code.program.resolve(chain.root, *chain.names)
        return symbol.name == name and not symbol.bindings

    def _is_at_home(self, new: str, root: Node) -> bool:
        bindings = root.module.bindings(last_of(new), root)
        return self._editor.file.module == parent_of(new) and all(b.is_top_level for b in bindings)

    def _repoint(self, holder: Chain, module: str) -> None:
        last = [holder.root, *holder.attributes][-1]
        self._replace(holder.root, last, self._reference(module, holder.root))

    def _replace(self, root: Node, last: Node, text: str) -> None:
        start, end = span_of(root)[0], span_of(last)[1]
        # The brackets of `(a.b).c` open before its root.
        written = self._editor.source.text[start:end]
        self._editor.replace(start, end, text + ")" * (written.count(")") - written.count("(")))
        self._repointed.add(root)
        if top_of(text) != root.text or any(map(_is_dotted, self._imports_of(root))):
            self._replaced.add(root)

    def _imports_of(self, root: Node) -> list[Import]:
        bindings = root.module.bindings(root.text, root)
        found = (self._editor.import_of(b.node) for b in bindings if b.kind == "import")
        return list(filter(None, found))

    def _reference(self, module: str, root: Node) -> str:
        """Return an expression for a module that holds where `root` does, importing if need be."""
        if self._renaming.of_symbols and (present := self._name_for(module, root)):
            return present
        editor, beside = self._editor, self._imports_of(root)
        like = beside[-1] if beside else None
        is_plain = like is not None and not like.name and not like.alias
        is_loaded = not self._renaming.of_symbols and any(
            is_within(self._renaming.of(i.target), module) for i in editor.changes
        )
        holder = bound_target(like) if like else ""
        is_kept = self._renaming.of_module(holder) == holder
        if holder and is_loaded and is_kept and is_within(module, holder):
            rebound = (editor.changes.get(i) for i in beside if _is_dotted(i))
            if all(now is None or top_of(now.name) == holder for now in rebound):
                return root.text + module[len(holder) :]
        if is_plain and (top_of(module) == root.text or self._is_free(top_of(module))):
            written, reference = Written("", module), module
        elif is_plain:
            written = Written("", module, reference := self._alias_for(module))
        else:
            is_free = self._is_free(last_of(module), module)
            reference = last_of(module) if is_free else self._alias_for(module)
            written = editor.taking(module, reference, like)
        for imported in beside:
            now = editor.changes.get(imported)
            if not (reference == module and now and is_within(now.name, module) and not now.alias):
                editor.add(written._replace(comment=comment_on(imported, editor.source)), imported)
        if not beside:
            editor.add(written)
        return reference

    def _name_for(self, module: str, root: Node) -> str:
        """Return a name that the file's first imports give a module, if that holds at `root`."""
        editor = self._editor
        for imported in editor.imports:
            is_same = bound_target(imported) == module == imported.target
            if is_same and imported.start < editor.header_end() and imported not in editor.changes:
                bindings = root.module.bindings(name := bound_name(imported), root)
                if [editor.import_of(binding.node) for binding in bindings] == [imported]:
                    return name
        return ""

    def _is_free(self, name: str, module: str = "") -> bool:
        """May a name be bound to a module, by default the top-level one of that name?"""
        editor, module = self._editor, module or name
        binders = [i for i in editor.imports if bound_name(i) == name]
        if any(self._renaming.of(bound_target(i)) != module for i in binders):
            return False
        inside = f"{editor.file.module}.{name}"
        if editor.file.is_package and inside != module and self._code.index.find(inside):
            return False
        parsed = editor.module
        # A parameter or a definition that is never used may still be in the way.
        words = (w for w in identifiers(parsed, [name]) if (c := chain_of(w)) and c.root == w)
        return all(
            (bindings := parsed.bindings(name, word)) and all(b.kind == "import" for b in bindings)
            for word in words
        )

    def _alias_for(self, module: str) -> str:
        alias = module.replace(".", "_")
        while re.search(rf"\b{alias}\b", self._editor.source.text):
            alias += "_"
        return alias

    def _remaining_chains(self, name: str) -> list[str]:
        """Return what the file still does with an imported name, as dotted names."""
        uses = [use for use in variables(self._editor.module, [name]) if use not in self._replaced]
        chains = (chain_of(use) for use in uses if self._imports_of(use))
        return [".".join([name, *chain.names]) for chain in chains if chain]

    def _keep_loaded(self, imported: Import) -> None:
        """`import a.b.c` also gave the file `a` and `a.b`, which it may use for other things."""
        editor, now = self._editor, self._editor.changes[imported]
        still = [i.base for i in editor.imports if _is_sure(i, editor) and i not in editor.changes]
        still += [now.name] if now and not now.alias else []
        packages = [p for p in lineage(imported.base) if self._renaming.of(p) == p]
        for chain in self._remaining_chains(top_of(imported.base)):
            needed = max((p for p in packages if is_within(chain, p)), key=len, default="")
            if needed and not any(is_within(module, needed) for module in still):
                editor.add(Written("", needed), imported)

    def _drop_if_unused(self, imported: Import) -> None:
        editor, name = self._editor, bound_name(imported)
        chains = self._remaining_chains(name)
        if _is_dotted(imported):
            if imported.base not in map(parent_of, self._renaming.names):
                return
            if not self._renaming.of_symbols:
                return
            others = [i.base for i in editor.imports if _is_sure(i, editor) and i is not imported]
            chains = [
                chain
                for chain in chains
                if is_within(chain, imported.base) or not any(is_within(chain, o) for o in others)
            ]
        is_offered = imported.alias == imported.name != "" or editor.file.is_package
        if chains or is_offered or re.search(f"[\"']{name}[\"']", editor.source.text):
            return
        patched = f"{editor.file.module}.{name}".encode()
        if not any(self._code.takers(editor.file.module, name)) and not any(
            patched in self._code.data(file.path) for file in self._code.mentioning(name)
        ):
            editor.change(imported, None)


def is_handed_on(module: str, name: str, code: Codebase) -> bool:
    """After `Service(repo=db)`, nobody can tell who takes a name from the module `db`."""
    for file in code.mentioning(last_of(module)):
        holders = {i.alias or last_of(module) for i in code.imports(file) if i.target == module}
        if not holders or (is_test(file.module) and f".{name}" not in code.source(file).text):
            continue
        # Not with an attribute, nor with one's name as in `patch.object(db, "total")`.
        bare = re.compile(rf"\b(?:{'|'.join(holders)})\b(?!\s*\.|,\s*[\"']\w+[\"']\s*[,)])")
        editor = code.scratch_editor(file)
        for word in (
            identifiers(editor.module, holders) if editor.has_outside_imports(bare.pattern) else ()
        ):
            chain = chain_of(word) if bare.match(editor.source.text, span_of(word)[0]) else None
            if chain and variables(editor.module, [chain.root.text], chain.root):
                symbol = code.program.resolve(chain.root, *chain.names)
                if symbol.name == module and not symbol.bindings:
                    return True
    return False


def is_assigned(target: Node) -> bool:
    while target.parent.kind in ("pattern_list", "tuple_pattern", "expression_list"):
        target = target.parent
    statement = target.parent
    is_assignment = statement.kind.endswith("assignment") and statement.field("left") == target
    return is_assignment or statement.kind == "delete_statement"


def _is_written(attribute: Node) -> bool:
    """Is this the `c` of `a.b.c = 1`, or the string of `patch.object(a.b, "c")`?"""
    if attribute.kind == "identifier":
        return is_assigned(attribute.parent)
    return not attribute.parent.parent.field("function").text.endswith(_BY_NAME[:2])


def holder_named_in(string: Node) -> Chain | None:
    """Return the `a.b` of `getattr(a.b, "name")` or `patch.object(a.b, "name")`."""
    call = string.parent.parent
    arguments = call.arguments.positional if call.kind == "call" else []
    if arguments[1:2] != [string] or last_of(call.field("function").text) not in _BY_NAME:
        return None
    root = arguments[0].dotted()[0]
    return chain_of(root) if root.kind == "identifier" else None


def _is_dotted(imported: Import) -> bool:
    """Is this `import a.b`, which binds `a`?"""
    return not imported.name and not imported.alias and "." in imported.base


def _is_sure(imported: Import, editor: Editor) -> bool:
    """Is this an unindented `import a` or `import a.b`?"""
    is_unindented = editor.source.text[imported.statement - 1 : imported.statement] in ("", "\n")
    return is_unindented and not imported.name and not imported.alias
