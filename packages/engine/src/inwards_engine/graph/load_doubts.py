"""What may keep a failing import from failing: branches, and calls that import."""

import re
from typing import TYPE_CHECKING

from inwards_engine.facts.branches import value_of
from inwards_engine.facts.conditions import Kinds
from inwards_engine.facts.kinds import DYNAMIC, FUNCTION, LOAD
from inwards_engine.facts.outline import Header, Outline
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import bound_name
from inwards_engine.graph.model import Model
from inwards_engine.tree.index import File
from inwards_engine.tree.standard_library import STANDARD_LIBRARY

if TYPE_CHECKING:
    from inwards_engine.syntax.nodes import Node

_MOST_FUNCTIONS = 30
_BLOCK = r"(?m)^(?!def |class |async |from |import )\w.*+(?:\n(?![\w@]).*+)*+"
_CALL = r"(?m)^[ \t]*+([\w, ]++= *+)?([\w.]++)\("
_UNSEEN_WRITES = r"\b(?:globals|locals|vars|exec|setattr|modules)\b|import *+\*"
_IS_IMPORTED = r"""\s*+__name__ *+!= *+["']__main__["']\s*+$"""


def conditional_statements(source: Source) -> set[int]:
    """Return the numbers of the import statements that stand in a branch which may not run."""
    starts = [start for start, _ in source.statement_spans()]
    code = source.code_until(max(starts, default=0))
    outline, kinds = Outline(code), Kinds(code, source.text)

    def may_be_skipped(header: Header) -> bool:
        if header.keyword == "else":
            earlier = outline.earlier_branches(header)
            return any(kinds.at(other.after_keyword) == LOAD for other in earlier)
        if header.keyword != "if":
            return header.keyword not in ("try", "finally", "with", "class")
        condition = slice(*outline.items(header.after_keyword, "", until=":")[0])
        is_sure = value_of(code[condition], "TYPE_CHECKING") or _is_true_flag(condition, code)
        return not (is_sure or re.match(_IS_IMPORTED, source.text[condition]))

    return {
        number
        for number, start in enumerate(starts)
        if code[start - 1 : start] not in "\n" and any(map(may_be_skipped, outline.headers(start)))
    }


def _is_true_flag(condition: slice, code: str) -> bool:
    """Is a condition a name that is set to True, and that nothing else above it could change?"""
    name, above = code[condition].strip(), "\n" + code[: condition.start]
    if not name.isidentifier() or f"\n{name} = True\n" not in above:
        return False
    return len(re.findall(rf"(?<!if )\b{name}\b|{_UNSEEN_WRITES}", above)) == 1


def imported_by_calls(file: File, before: int, model: Model) -> set[str]:
    """Return what a module's calls may import above a line. "" stands for any module."""
    calls = model.facts.from_text(_calls, file, str(before))
    found = {target for line, _ in calls for target in _imported_in(file, line, line, model)}
    if names := sorted({name for _, name in calls if name}):
        for function in _called(file.module, names, model):
            if home := model.index.file_at(function.module.path):
                first = function.place().line
                found |= _imported_in(home, first, first + function.text.count("\n"), model)
    return found


def _imported_in(file: File, first: int, last: int, model: Model) -> set[str]:
    """Return what some lines import in a function, or through a loader."""
    facts = model.facts.of(file)
    if any(not base and first <= span[0] <= last for base, _, _, span in facts.loads):
        return {""}
    uses = model.graph.uses(file)
    return {t for t, line, kind in uses if kind & (FUNCTION | DYNAMIC) and first <= line <= last}


def _calls(whole: Source, before: str) -> list[tuple[int, str]]:
    """Return each line that starts a call on import, with the name if that may be the project's.

    A call whose value is kept counts only for the module's own functions: few others import.
    """
    text = whole.text_above(int(before))
    source = whole.with_text(text)
    code = source.code_until(len(text))
    # Stepping over the bodies of functions and classes is far quicker than placing each call.
    blocks = re.finditer(_BLOCK, code)
    found = [call for block in blocks for call in re.compile(_CALL).finditer(code, *block.span())]
    if not found:
        return []
    kinds, libraries = Kinds(code, text), STANDARD_LIBRARY - {source.module.partition(".")[0]}
    roots = {call[2].partition(".")[0] for call in found if not call[1]}
    imports = source.statements(lambda statement: any(root in statement for root in roots))
    imported = {bound_name(i) for i in imports if i.target.partition(".")[0] not in libraries}
    own = set(re.findall(r"\ndef (\w+)", "\n" + code))
    calls = []
    for call in found:
        root = call[2].partition(".")[0]
        if kinds.at(call.start(2)) == LOAD:
            is_ours = root in own or (root in imported and not call[1])
            calls.append((source.position(call.start())[0], call[2] if is_ours else ""))
    return calls


def _called(module: str, names: list[str], model: Model) -> list["Node"]:
    """Return the project's functions of some names, and those that they call in turn."""
    from inwards_engine.graph.program import Program

    program = model.shared(Program)
    found = (program.resolve_name(f"{module}.{name}").function for name in names)
    functions = list(dict.fromkeys(filter(None, found)))
    for function in functions:
        for call in function.own("call") if len(functions) < _MOST_FUNCTIONS else ():
            if (other := program.callee(call).function) and other not in functions:
                functions.append(other)
    return functions
