"""The names that a file's models give to tables, and to date and datetime columns."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from inwards_engine.base.place import Place
from inwards_engine.config.patterns import last_of, top_of
from inwards_engine.facts.source import Source
from inwards_engine.graph.annotations import annotation, lineage
from inwards_engine.graph.program import Program, Symbol
from inwards_engine.graph.values import text_of
from inwards_engine.syntax.modules import Module
from inwards_engine.syntax.nodes import ABSENT, CLASS, STRINGS, Node
from inwards_engine.syntax.scopes import Binding

TABLE, DATETIME, DATE = "table", "datetime", "date"

_SQL_TYPES = dict.fromkeys(("DateTime", "DATETIME", "TIMESTAMP"), DATETIME)
_SQL_TYPES |= dict.fromkeys(("Date", "DATE"), DATE)
_OTHER_TYPES = "string text char varchar integer biginteger float numeric".split()
_PYTHON_TYPES = {"datetime.datetime": DATETIME, "datetime.date": DATE}
_DJANGO_FIELDS = {"DateTimeField": DATETIME, "DateField": DATE}
_COLUMNS = ("Column", "mapped_column")
_LIBRARIES = ("sqlalchemy", "sqlmodel")
# A file without one of these pairs holds no name. Each starts with a literal, to be found fast.
_SIGNS = (
    ("__tablename__", ""),
    ("db_table", ""),
    (r"table *+= *+True", ""),
    (r"Mapped\b", ""),
    (r"Date(?:Time)?Field\b", "models"),
    (r"olumn\b", r"\b(?:Date(?:Time)?|DATE(?:TIME)?|TIMESTAMP)\b"),
    (r"Table\b(?<=\bTable)", r"sqlalchemy|sqlmodel|\.Table\("),
)


class Name(NamedTuple):
    kind: str
    text: str
    place: Place
    # A column's class or table.
    owner: str = ""
    # False for Django's tables.
    has_metadata: bool = True


def names_in(source: Source, program: Program) -> list[Name]:
    """Return a file's names in order. A migration has none: it records names, and chooses none."""
    if not any(re.search(a, source.text) and re.search(b, source.text) for a, b in _SIGNS):
        return []
    if any(top_of(imported.base) == "alembic" for imported in source.statements()):
        return []
    names = _Reader(program.open(source), program).names()
    return sorted(names, key=lambda name: (name.place.line, name.place.column))


def sets_convention(source: Source, program: Program) -> bool:
    """Does a file pass `naming_convention` to `MetaData`, or assign that attribute?"""
    if "naming_convention" not in source.text or not re.search(
        r"\.naming_convention *+[:=]|MetaData", source.text
    ):
        return False
    for word in program.open(source).words("naming_convention"):
        parent = word.parent
        if parent.kind == "attribute" and parent.parent.field("left") == parent:
            return True
        is_keyword = parent.kind == "keyword_argument" and parent.field("name") == word
        if is_keyword and program.callee(parent.parent.parent).name.endswith("MetaData"):
            return True
    return False


class _Reader:
    def __init__(self, module: Module, program: Program) -> None:
        self._module = module
        self._program = program
        self._read_calls: set[Node] = set()

    def names(self) -> Iterator[Name]:
        module = self._module
        for class_ in module.definitions("class"):
            yield from self._in_class(class_)
        for call in module.calls_to("Table"):
            if self._sql_name(call) == "Table":
                yield from self._table(call.arguments.get("name", 0))
        for call in module.calls_to(*_COLUMNS):
            if call not in self._read_calls and self._sql_name(call) in _COLUMNS:
                table = call.parent.parent
                owner = text_of(table.arguments.get("name", 0), self._program) or ""
                yield from self._column(call, ABSENT, "", owner)

    def _sql_name(self, node: Node) -> str:
        """Return the last name of what is called or named, if it is SQLAlchemy's or SQLModel's."""
        symbol = self._program.callee(node)
        if symbol.rest and symbol.bindings:
            # Flask-SQLAlchemy's `db` has all of SQLAlchemy's names.
            maker = self._program.callee(symbol.bindings[-1].value).name
            return symbol.rest[-1] if maker == "flask_sqlalchemy.SQLAlchemy" else ""
        is_theirs = top_of(symbol.name) in _LIBRARIES
        return last_of(symbol.name) if is_theirs else ""

    def _table(self, value: Node, has_metadata: bool = True) -> Iterator[Name]:
        if text := text_of(value, self._program):
            # Django takes a schema, and quotes, as part of the name.
            bare = text if has_metadata else last_of(text).strip('"')
            yield Name(TABLE, bare, value.place(), has_metadata=has_metadata)

    def _in_class(self, class_: Node) -> Iterator[Name]:
        scope = self._module.scope(class_)
        is_sqlmodel = class_.arguments.get("table").kind == "true"
        if is_sqlmodel and not self._names_its_table(class_):
            yield Name(TABLE, class_.name.lower(), class_.field("name").place())
        for name, bindings in scope.names.items():
            for binding in (b for b in bindings if b.kind == "assign"):
                if name == "__tablename__":
                    if is_sqlmodel or not self._is_sqlmodel_schema(class_):
                        yield from self._table(binding.value)
                elif name == "db_table" and class_.name == "Meta":
                    if class_.enclosing(CLASS):
                        yield from self._table(binding.value, has_metadata=False)
                elif binding.annotation or binding.value.kind == "call":
                    yield from self._attribute(binding, class_.name, is_sqlmodel)

    def _family(self, class_: Node) -> list[Symbol]:
        return lineage(Symbol.defined_by(class_), self._program)

    def _names_its_table(self, class_: Node) -> bool:
        members = (symbol.class_ for symbol in self._family(class_))
        return any("__tablename__" in c.module.scope(c).names for c in members if c)

    def _is_sqlmodel_schema(self, class_: Node) -> bool:
        bases = class_.arguments.positional if "sqlmodel" in self._module.text else ()
        return any(self._sql_name(base) == "SQLModel" for base in bases)

    def _attribute(self, binding: Binding, owner: str, is_sqlmodel: bool) -> Iterator[Name]:
        value = binding.value
        maker = self._sql_name(value) if value.kind == "call" else ""
        if maker == "deferred":
            value = value.arguments.get("column", 0)
            maker = self._sql_name(value)
        if not maker and value.kind == "call" and (django := self._django_field(binding, owner)):
            yield django
            return
        is_field = is_sqlmodel and not binding.name.startswith("_")
        is_field = is_field and "ClassVar" not in binding.annotation.text
        if value and not is_field and maker not in _COLUMNS:
            return  # a relationship, a `column_property`, or no column at all
        kind, columns = self._declared(binding.annotation, is_field)
        if maker in _COLUMNS:
            columns = [value]
        elif maker == "Field":
            column = value.arguments.get("sa_column")
            columns = [column] if self._sql_name(column) in _COLUMNS else []
            kind = self._typed([value.arguments.get("sa_type")], kind)
        if columns:
            yield from self._column(columns[0], binding.node, kind, owner)
        elif kind:
            yield Name(kind, binding.name, binding.node.place(), owner)

    def _declared(self, type_: Node, is_field: bool) -> tuple[str, list[Node]]:
        """Return the kind that an annotation gives a column, and the columns in its `Annotated`."""
        if not is_field and "Mapped" not in self._module.text:
            return "", []
        read = annotation(type_, self._program)
        mapped = [t for t in read.types if t.symbol.name.endswith(".Mapped") and t.arguments]
        if mapped:
            read = annotation(mapped[0].arguments[0], self._program)
        elif not is_field:
            return "", []
        kinds = {_PYTHON_TYPES.get(symbol.name, "") for symbol in read.symbols}
        columns = [node for node in read.metadata if self._sql_name(node) in _COLUMNS]
        return kinds.pop() if len(kinds) == 1 else "", columns

    def _typed(self, arguments: list[Node], declared: str) -> str:
        """Return the kind by the SQL type among some arguments, or else the declared one."""
        for argument in arguments:
            name = self._sql_name(argument)
            if name in _SQL_TYPES:
                return _SQL_TYPES[name]
            if name.lower() in _OTHER_TYPES:
                return ""
        return declared

    def _column(self, call: Node, attribute: Node, declared: str, owner: str) -> Iterator[Name]:
        self._read_calls.add(call)
        arguments = call.arguments
        if not (kind := self._typed([*arguments.positional, arguments.get("type_")], declared)):
            return
        first = arguments.get("name", 0)
        is_named = first.kind in STRINGS or text_of(first, self._program) is not None
        is_named = is_named or any(
            self._sql_name(n) in _SQL_TYPES for n in arguments.positional[1:]
        )
        written = first if is_named else arguments.get("name")
        yield from self._named(kind, written, attribute, owner)

    def _named(self, kind: str, written: Node, attribute: Node, owner: str) -> Iterator[Name]:
        """Yield a column under the name that is written for it, or else its attribute's."""
        if text := text_of(written, self._program) if written else attribute.text:
            is_here = written and written.module is self._module
            yield Name(kind, text, (written if is_here else attribute).place(), owner)

    def _django_field(self, binding: Binding, owner: str) -> Name | None:
        package, _, field = self._program.callee(binding.value).name.rpartition(".")
        is_model = package.startswith(("django.db.models", "django.contrib.gis.db.models"))
        if not is_model or field not in _DJANGO_FIELDS:
            return None
        written = binding.value.arguments.get("db_column")
        written = ABSENT if written.kind == "none" else written
        return next(self._named(_DJANGO_FIELDS[field], written, binding.node, owner), None)
