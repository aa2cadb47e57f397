"""What regular expressions can tell of a module's names, each from one file's text alone."""

import re

from inwards_engine.facts.conditions import Kinds
from inwards_engine.facts.kinds import SCRIPT, TYPE_ONLY
from inwards_engine.facts.outline import Outline
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import bound_name

_LIST = r"""(?m) *+__all__ *+(?::[^=\n]*+)?\+?= *+[\[(]((?:[^\[\]()#]++|#.*)*+)[\])] *+(?:#|$)"""
_LISTED = r"""#.*|(["'])(\w++)\1\s*+(?=[,#]|$)|[^\s,]"""
# Such a decorator adds to the `__all__` of the module that uses it.
_EXPORTING = r"\n@[\w.]*(?:public|export|expose)"
_FOREIGN_WRITE = (
    r"setattr\(\s*+[\w.]*modules\[|f_globals(?:\[.*\] *+=(?!=)|\.update\()"
    # The caller's globals under a name of their own, which is written to further down.
    r"|\b(\w++) *+=.*\.f_globals *+\n(?s:.*?)\b\1\[.*\] *+=(?!=)"
)
# A definition goes on while its lines are indented further, are blank, or close a bracket.
_DEFINITION = r"\n([ \t]*+)(?:async )?(?:def|class) (\w++).*+(?:\n(?:\1[ \t)].*+| *+(?=\n)))*+"
# The first branch skips the start of a line inside brackets.
_TARGETS = r"[,(\[{]\s*+|\n[ \t]*+((?:\w++(?:, \w++)*+(?:: [^=\n]++| )= )++)"
_BRANCH = r"\n([ \t]*+)(?:if|elif|else)\b"
_SKIPPED = (TYPE_ONLY, SCRIPT)
_MAY_BE_SKIPPED = ("TYPE_CHECKING", "MYPY", "if False", "if 0", "__main__")


def listed_names(source: Source) -> frozenset[str] | None:
    """Return the names in `__all__`, if lists of plain strings alone make it."""
    text = source.text
    lists = []
    for mention in re.finditer("__all__", text):
        found = re.compile(_LIST).match(text, text.rfind("\n", 0, mention.start()) + 1)
        if not found or "__all__" in found[1]:
            return None
        lists.append(found[1])
    if not lists or re.search(_EXPORTING, text):
        return None
    items = [item for item in re.finditer(_LISTED, "\n,".join(lists)) if item[0][0] != "#"]
    return frozenset(item[2] for item in items) if all(item[2] for item in items) else None


def evident_names(source: Source) -> frozenset[str]:
    """Return the names that formatted code defines, assigns or imports, in any branch."""
    pieces = re.split(_DEFINITION, "\n" + source.code_until(len(source.text)))
    outside = "".join(pieces[::3])
    targets = re.sub(r":[^=]*+", "", " ".join(re.findall(_TARGETS, outside)))
    names = {*pieces[2::3], *re.findall(r"\w+", targets)}
    if source.path.endswith(".pyi"):
        names.update(re.findall(r"\n(\w++): ", outside))
    for imported in source.with_text(outside).statements():
        # `from . import x` in a package needs `x`, and so is no proof of it.
        if imported.target != f"{source.module}.{bound_name(imported)}":
            names.add(bound_name(imported))
    deleted = re.findall(r"\w+", " ".join(re.findall(r"\ndel .*", outside)))
    return frozenset(names.difference(deleted))


def running_names(source: Source) -> frozenset[str]:
    """Return the `evident_names` that importing the module may bind."""
    return evident_names(running_part(source))


def running_part(source: Source) -> Source:
    """Return a file without the top-level branches that never run when it is imported."""
    text = source.text
    if source.path.endswith(".pyi") or not any(word in text for word in _MAY_BE_SKIPPED):
        return source
    code = source.code_until(len(text))
    kinds, outline = Kinds(code, text), Outline(code)
    spans, done = [], 0
    # Definitions are matched only to step over the branches inside them.
    for found in re.finditer(f"{_DEFINITION}|{_BRANCH}", "\n" + code):
        indent, keyword_end = found[3], found.end() - 1
        if indent is not None and keyword_end > done and kinds.at(keyword_end) in _SKIPPED:
            body = outline.items(keyword_end, "", until=":")[0][1] + 1
            spans.append(slice(done, body))
            after = re.compile(rf"\n(?!{indent}[ \t)\]}}]|[ \t]*+\n)").search(code, body)
            done = after.start() if after else len(code)
    if not spans:
        return source
    spans.append(slice(done, None))
    part = source.with_text(" pass".join(text[s] for s in spans))
    # That spares a long file from being lexed twice.
    part.code_so_far = " pass".join(code[span] for span in spans)
    return part


def writes_to_callers(source: Source) -> bool:
    """May a function here add names to the module of whoever uses it?"""
    text = source.text
    return ("modules[" in text or "f_globals" in text) and bool(re.search(_FOREIGN_WRITE, text))
