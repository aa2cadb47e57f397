"""What compound statements do with an exception."""

from __future__ import annotations

from collections.abc import Callable

from inwards_engine.syntax.nodes import CLASS, FUNCTION, Node

# Python refuses deeper indentation.
_MAX_DEPTH = 100


def clauses_of(statement: Node, *kinds: str) -> list[Node]:
    """Return a compound statement's clauses after its first block, all or those of some kinds."""
    holder = statement.field("body") if statement.kind == "match_statement" else statement
    return [
        clause
        for clause in holder.children
        if (clause.kind in kinds if kinds else clause.kind.endswith("_clause"))
        and clause.kind != "with_clause"
    ]


def catchers_of(node: Node) -> list[list[Node]]:
    """Return the `except` clauses of each `try` whose body holds a node, innermost first."""
    found = []
    for outer in node.ancestors():
        if outer.kind in (FUNCTION, CLASS, "lambda"):
            break
        if outer.kind == "try_statement" and outer.field("body").holds(node):
            found.append(clauses_of(outer, "except_clause"))
    return found


def caught_by(clause: Node) -> list[Node]:
    """Return the classes that an `except` names. A bare one names none."""
    values = [v.first if v.kind == "as_pattern" else v for v in clause.fields("value")]
    values = [(value.first if value.kind == "list_splat" else value).bare for value in values]
    return [one for v in values for one in (v.children if v.kind == "tuple" else [v])]


def is_raise(statement: Node) -> bool:
    return statement.kind == "raise_statement"


def always_raises(clause: Node, raises: Callable[[Node], bool] = is_raise, depth: int = 0) -> bool:
    """Does every path through a clause's block end in a simple statement that `raises`?"""
    if depth > _MAX_DEPTH:
        return True
    for statement in clause.statements:
        if ends_in(statement, raises, depth + 1):
            return True
        if _may_return(statement):
            return False
    return False


def _may_return(statement: Node) -> bool:
    for word in statement.module.words("return", within=statement):
        function = word.enclosing(FUNCTION)
        if not function or not statement.holds(function):
            return True
    return False


def ends_in(statement: Node, raises: Callable[[Node], bool], depth: int = 0) -> bool:
    """The same as `always_raises`, for one statement."""
    kind = statement.kind
    if kind == "with_statement":
        return always_raises(statement, raises, depth)
    if kind not in ("if_statement", "match_statement", "try_statement"):
        return raises(statement)
    clauses = clauses_of(statement)
    last = clauses[-1] if clauses else statement
    if kind == "if_statement":
        branches = [statement, *clauses]
        return last.kind == "else_clause" and all(always_raises(b, raises, depth) for b in branches)
    if kind == "match_statement":
        patterns = [node.text for node in last.children if node.kind != "block"]
        is_exhaustive = len(patterns) == 1 and patterns[0].isidentifier()
        is_exhaustive = is_exhaustive and patterns[0] not in ("None", "True", "False")
        return is_exhaustive and all(always_raises(case, raises, depth) for case in clauses)
    if last.kind == "finally_clause" and (always_raises(last, raises, depth) or _may_return(last)):
        return not _may_return(last)
    ends = [statement, *clauses_of(statement, "else_clause")]
    handlers = clauses_of(statement, "except_clause")
    return any(always_raises(end, raises, depth) for end in ends) and all(
        always_raises(handler, raises, depth) for handler in handlers
    )
