"""Which top-level statements go with a name, what they need, and whether they can go at all."""

import re
from collections.abc import Iterable, Iterator

from inwards_engine.config.patterns import is_test, top_of
from inwards_engine.fixes.text import line_span
from inwards_engine.graph.annotations import bases, lineage
from inwards_engine.graph.program import Program, Symbol
from inwards_engine.move.codebase import Codebase
from inwards_engine.move.editor import is_typed_block
from inwards_engine.move.importers import is_assigned
from inwards_engine.move.names import RefusedError
from inwards_engine.move.uses import global_uses, is_deferred, span_of
from inwards_engine.syntax.nodes import ABSENT, CLASS, FUNCTION, Node
from inwards_engine.syntax.scopes import Binding
from inwards_engine.syntax.statements import always_raises, ends_in, is_raise
from inwards_engine.tree.index import File
from inwards_engine.tree.standard_library import STANDARD_LIBRARY

_OF_THE_MODULE = "globals eval exec __name__ __file__ __package__ __spec__ __path__ __doc__".split()
# Decorators and base classes from these do not put what they are used on into a registry.
_UNREGISTERING = frozenset({"attr", "attrs", "pydantic", "typing_extensions"})
_REGISTERING = frozenset({"atexit", "unittest"})
# Each module has its own of these, so they are copied.
_PER_MODULE = re.compile(
    r"\w+(?:: [\w.]+)? = [\w.]*?(get_user_model\(\)|(?:TypeVar|ParamSpec)\((?s:.*)\)"
    r"|(?:getLogger|get_logger|get_task_logger)\((?:__name__|[\"'][\w.]+[\"'])?\))"
).fullmatch
# So are the blocks that only choose between libraries. These are their lines.
_CHOOSES_IMPORT = re.compile(
    r"\s*(?:try:|pass|except [\w(), ]+:|else:|(?:el)?if sys\.[^:]+:|(?:from|import) \w[\w., ]*"
    r"|\w+ = (?:None|True|False))?\s*(?:#.*)?"
).fullmatch
_SETS_UP_LOGGER = r"(?m)^\s*{}\.(?:setLevel|addHandler|addFilter|propagate)\b"
_IMMUTABLE = ("string", "concatenated_string", "integer", "float", "true", "false", "tuple")
_HOLDERS = ("argument_list", "keyword_argument", "list", "tuple", "pair", "interpolation")
_is_adding = re.compile(
    r"(?:add|append|connect|extend|insert|register|setdefault|subscribe|update)(?:_|$)"
).match

is_main_guard = re.compile(r"if __name__ ==").match


class Definitions:
    """Some names of one file, with the private helpers that nothing else there needs.

    `needs` has the uses of every other top-level or built-in name in their `statements`.
    """

    def __init__(self, file: File, names: list[str], code: Codebase) -> None:
        self.file = file
        self.module = code.parsed(file)
        self._code = code
        self._scope = self.module.scope()
        if self.module.root.raw.has_error:
            raise RefusedError(f'"{file.module}" has a syntax error.')
        for name in names:
            if obstacle := self._obstacle(name):
                raise RefusedError(f'"{name}" {obstacle}.')
        self.wanted = names
        # Such a module may use any of its names without spelling it.
        self.is_reflective = bool(
            global_uses(self.module, ["globals"]) or "modules[__name__]" in self.module.text
        )
        self.names = self._with_helpers(names)
        self.statements = self._statements_of(self.names)
        self.needs = self._needs_of(self.statements)
        # The statements that are copied, by name.
        self.copied = {
            name: statement
            for statement in filter(None, map(self._copy_of, self.needs))
            for name in re.findall(r"\w+", statement.text)
            if self._copy_of(name) == statement
        }
        for name, uses in self._needs_of(self.copied.values()).items():
            if name != "__name__":
                self.needs.setdefault(name, []).extend(uses)
        for name in (*self.names, *self.copied):
            self.needs.pop(name, None)
        self._check()

    def bindings(self, name: str) -> list[Binding]:
        return self._scope.names.get(name, [])

    def _copy_of(self, name: str) -> Node:
        """Return the one statement that binds a name, if another module can have its own."""
        first, *others = self._statements_of([name]) or [ABSENT]
        if others or self._rebinding(name):
            return ABSENT
        if _PER_MODULE(first.text):
            # A copy stands above the moved code, and lacks the handlers of the original.
            is_early = any(not use.anchor for use in global_uses(self.module, self.wanted, first))
            is_tuned = re.search(_SETS_UP_LOGGER.format(name), self.module.text)
            return ABSENT if is_early or is_tuned else first
        tops = re.findall(r"(?m)^\s+(?:from|import) (\w+)", first.text)
        is_choice = all(map(_CHOOSES_IMPORT, first.text.split("\n")))
        return first if is_choice and tops and not any(map(self._code.index.find, tops)) else ABSENT

    def uses_left(self, name: str) -> list[Node]:
        """Return the uses of a name in the code that stays."""
        uses = global_uses(self.module, [name])
        return [use for use in uses if top_statement(use) not in self.statements]

    def is_read_later(self, name: str) -> bool:
        """May the code that stays look a name up once its module has loaded?"""
        uses = self.uses_left(name)
        return self.is_reflective or any(is_deferred(use) and not use.anchor for use in uses)

    def _obstacle(self, name: str) -> str:
        """Say why a name's definition is not a few whole statements."""
        bindings = [b for b in self.bindings(name) if not _is_by_global(b)]
        if not bindings:
            return f'is not defined at the top level of "{self.file.module}"'
        if all(binding.kind == "import" for binding in bindings):
            return f'is only imported there, from "{bindings[0].origin}"'
        if name.startswith("__") and name.endswith("__"):
            return "means something to Python in the module that it is in"
        if name in self._scope.deleted:
            return "is deleted by its module"
        for binding in bindings:
            statement = top_statement(binding.node)
            if statement.definition != binding.node and not _binds_alone(statement, binding):
                return f"is bound inside another statement, on line {binding.node.place().line}"
            if shares_its_line(statement):
                return "shares its line with another statement"
        if not all(map(_is_declaration, bindings[:-1])):
            return f"is bound again on line {bindings[-1].node.place().line}"
        return ""

    def _rebinding(self, name: str) -> str:
        for word in self.module.words("global"):
            if name in (node.text for node in word.parent.children):
                return f"is rebound through `global`, on line {word.place().line}"
        return ""

    def _statements_of(self, names: Iterable[str]) -> list[Node]:
        bindings = (b for name in names for b in self.bindings(name) if not _is_by_global(b))
        return sorted({top_statement(b.node) for b in bindings}, key=lambda node: node.start)

    def _needs_of(self, statements: Iterable[Node]) -> dict[str, list[Node]]:
        needs: dict[str, list[Node]] = {}
        for statement in statements:
            for use in global_uses(self.module, re.findall(r"\w+", statement.text), statement):
                needs.setdefault(use.text, []).append(use)
        return needs

    def _with_helpers(self, wanted: list[str]) -> list[str]:
        shared: set[str] = set()
        while True:
            names = list(wanted)
            for name in names:
                needs = self._needs_of(self._statements_of([name]))
                names += [n for n in needs if n not in (*names, *shared) and self._is_helper(n)]
            statements = self._statements_of(names)
            used_elsewhere = {
                use.text
                for use in global_uses(self.module, names[len(wanted) :])
                if top_statement(use) not in statements
            }
            if not used_elsewhere:
                return names
            shared |= used_elsewhere

    def _is_helper(self, name: str) -> bool:
        if not name.startswith("_") or self._obstacle(name):
            return False
        if self._copy_of(name):
            return False
        is_listed = any(name in b.node.parent.text for b in self.bindings("__all__"))
        takers = self._code.takers(self.file.module, name)
        return not is_listed and all(is_test(file.module) for file in takers)

    def _check(self) -> None:
        subject = f'"{self.wanted[0]}"'
        for name, uses in self.needs.items():
            is_logged = all(_PER_MODULE(f"_ = {use.parent.parent.text}") for use in uses)
            if name in _OF_THE_MODULE and not self.bindings(name) and not is_logged:
                raise RefusedError(f"{subject} uses `{name}`, which means its own module.")
            if rebinding := self._rebinding(name):
                raise RefusedError(f'{subject} needs "{name}", which stays and {rebinding}.')
            if name in self._scope.deleted:
                raise RefusedError(f'{subject} needs "{name}", which its module deletes.')
            for use in () if self.statements[0].module.path.endswith(".pyi") else uses:
                is_later = any(b.position > use.start for b in self.bindings(name))
                is_typed = bool(use.enclosing("type"))
                if is_later and not is_deferred(use) and not is_typed:
                    raise RefusedError(f'{subject} needs "{name}", which is bound again later.')
        for name in self.names:
            is_shared = self.is_reflective or self.uses_left(name)
            if is_shared and (rebinding := self._rebinding(name)):
                raise RefusedError(f'"{name}" {rebinding}, and code that stays uses it.')
            for use in [*self._set_up(name), *self._calls_that_fill(name)]:
                raise RefusedError(
                    f'"{name}" is set up further on line {use.place().line}, which would no longer '
                    "run for those who import it."
                )
        for statement in self.statements:
            if re.search(r"(?m)^\s+abstract = True", statement.text):
                continue
            if any(re.fullmatch(r"django\..*Model", n) for n in self._foreign_bases(statement)):
                raise RefusedError(
                    f'"{statement.definition.name}" is a Django model, whose app and table follow '
                    "from its module."
                )

    def _set_up(self, name: str) -> Iterator[Node]:
        own = self.bindings(name)[-1]
        for use in self.uses_left(name):
            if is_set_up(use, own) and not is_main_guard(top_statement(use).text):
                # A call may change a class, which matters only if others take it.
                is_handed = own.kind == "class" and use.parent.kind in _HOLDERS
                if not is_handed or any(self._code.takers(self.file.module, name)):
                    yield use

    def _calls_that_fill(self, name: str) -> Iterator[Node]:
        """Yield where the code that stays runs, as it loads, a function that adds to a name."""
        for write in filter(is_filled, global_uses(self.module, [name])):
            function = top_statement(write).definition
            for use in self.uses_left(function.name) if function.kind == FUNCTION else ():
                is_run = use.parent.kind in ("call", "decorator") and not is_deferred(use)
                if is_run and not is_main_guard(top_statement(use).text):
                    yield use

    def registered(self) -> list[str]:
        """Return the names whose definition may have to run although nothing imports them."""
        found = []
        for statement in self.statements:
            definition = statement.definition
            # An imported test would run twice.
            if is_test(self.file.module) and definition.name.lower().startswith("test"):
                continue
            used = [self._code.program.callee(d.first).name for d in definition.decorators]
            if any(map(_may_register, [*used, *self._foreign_bases(statement)])):
                found.append(definition.name)
        return list(dict.fromkeys(found))

    def _foreign_bases(self, statement: Node) -> list[str]:
        """Return what gets to see a new class: bases that cannot be read, metaclasses and hooks."""
        names, program = [], self._code.program
        for own in with_bases(statement.definition, program):
            if own != statement.definition and "__init_subclass__" in own.module.scope(own).names:
                names.append(f"{own.module.name}.{own.name}")
            if metaclass := own.arguments.get("metaclass"):
                names.append(program.resolve(metaclass).name)
            names += [base.name for base in bases(own, program) if not base.class_]
        return names


def is_same_copy(one: Node, other: Node) -> bool:
    """`log = logging.getLogger(__name__)` does as well as `log: Logger = getLogger(__name__)`."""
    texts = (
        re.sub(r"\s|#.*", "", found[1] if (found := _PER_MODULE(s.text)) else s.text)
        for s in (one, other)
    )
    return len({text.replace("'", '"') for text in texts}) == 1


def with_bases(definition: Node, program: Program) -> list[Node]:
    """Return a class, and the project's classes that it extends. Anything else has none."""
    family = lineage(Symbol.defined_by(definition), program) if definition.kind == CLASS else []
    return list(dict.fromkeys(symbol.class_ for symbol in family if symbol.class_))


def top_statement(node: Node) -> Node:
    return [node.anchor or node, *node.ancestors()][-2]


def is_surely_bound(bindings: list[Binding]) -> bool:
    """Does a module that has loaded have a name, whichever branches it took?"""

    def binds(statement: Node) -> bool:
        return is_raise(statement) or any(statement.holds(binding.node) for binding in bindings)

    def is_enough(statement: Node) -> bool:
        if is_typed_block(statement.text):
            return always_raises(statement.field("alternative"), binds)
        return ends_in(statement, binds)

    return any(is_enough(top_statement(binding.node)) for binding in bindings)


def is_only_typed(bindings: list[Binding]) -> bool:
    """Is a name bound under `if TYPE_CHECKING:` alone?"""
    blocks = ((top_statement(binding.node), binding.node) for binding in bindings)
    inside = [is_typed_block(s.text) and s.field("consequence").holds(node) for s, node in blocks]
    return bool(inside) and all(inside)


def shares_its_line(statement: Node) -> bool:
    text, (start, end) = statement.module.text, span_of(statement)
    return line_span(text, start)[0] != start or bool(re.match(r"[ \t]*;", text[end : end + 20]))


def _may_register(name: str) -> bool:
    top = top_of(name)
    is_known = top in STANDARD_LIBRARY or top in _UNREGISTERING or (name and "." not in name)
    return not is_known or top in _REGISTERING


def _is_by_global(binding: Binding) -> bool:
    return bool(binding.node.enclosing(FUNCTION))


def _binds_alone(statement: Node, binding: Binding) -> bool:
    if binding.kind == "alias":
        return statement.kind == "type_alias_statement"
    assignment = binding.node.parent
    is_plain = assignment.kind == "assignment" and assignment.field("right").kind != "assignment"
    return is_plain and assignment.parent == statement


def _is_declaration(binding: Binding) -> bool:
    if binding.kind == "assign":
        return not binding.value
    return any(decorator.text.endswith("overload") for decorator in binding.node.decorators)


def _whole_of(use: Node) -> Node:
    """Return the `a.b[c]` that starts with a name."""
    whole = use
    while whole.parent.kind in ("attribute", "subscript") and whole.parent.start == use.start:
        whole = whole.parent
    return whole


def is_filled(use: Node) -> bool:
    """Is this `NAME[x] = 1` or `NAME.append(x)`?"""
    whole = _whole_of(use)
    return whole != use and (is_assigned(whole) or bool(_is_adding(whole.field("attribute").text)))


def is_set_up(use: Node, binding: Binding) -> bool:
    """Is this `NAME.x = 1`, `NAME.add(x)`, `fill(NAME)` or `@NAME.register`, at load time?"""
    is_fixed = binding.kind == "def" or binding.value.kind in _IMMUTABLE
    if is_deferred(use) or (is_fixed and use.parent.kind in _HOLDERS):
        return False
    whole = _whole_of(use)
    for outer in use.ancestors():
        if outer.kind == "decorator":
            return whole != use and outer.first.start == use.start
        if outer.kind == "expression_statement":
            return outer.first.kind == "call" or (whole != use and is_assigned(whole))
        if outer.kind == "delete_statement":
            return True
    return False
