"""INW009: a suppression comment is faulty or unused. This is also where sound ones take effect."""

from __future__ import annotations

from inwards_engine.base.errors import did_you_mean
from inwards_engine.base.wording import listed
from inwards_engine.config.catalog import RULES
from inwards_engine.facts.comments import Directive
from inwards_engine.graph.model import Model
from inwards_engine.rules.finding import PROJECT, SYMLINK, WARNING, Finding

_FORM = '# inwards: ignore[CODE] reason="why this is acceptable"'


def suppress(
    findings: list[Finding], comments: list[Directive], model: Model
) -> tuple[list[Finding], list[tuple[Finding, str]], list[Finding]]:
    """Return the findings that stay, those hidden with their reasons, and the comments' faults."""
    faults = []
    sound = []
    by_line: dict[tuple[str, int], list[Directive]] = {}
    for comment in comments:
        if fault := comment.fault or next(filter(None, map(_fault_of, comment.codes)), ""):
            faults.append(_faulty(comment, fault))
            continue
        sound.append(comment)
        for line in comment.lines:
            by_line.setdefault((comment.place.path, line), []).append(comment)
    kept, hidden = [], []
    used: set[tuple[Directive, str]] = set()
    for finding in findings:
        covering = [
            c for c in by_line.get((finding.path, finding.line), ()) if finding.code in c.codes
        ]
        if covering and not is_unsuppressible(finding):
            hidden.append((finding, covering[0].reason))
            used.update((comment, finding.code) for comment in covering)
        else:
            kept.append(finding)
    for comment in sound:
        unused = [
            code
            for code in dict.fromkeys(comment.codes)
            if (comment, code) not in used and _is_judged(code, comment, model)
        ]
        if unused:
            faults.append(_unused(comment, unused))
    return kept, hidden, faults


def is_unsuppressible(finding: Finding) -> bool:
    """Tell the findings that stand for a whole project or a symlink, not for their line."""
    return finding.stands_for in (PROJECT, SYMLINK)


def _is_judged(code: str, comment: Directive, model: Model) -> bool:
    """Could this check have found what the code is meant to hide?"""
    is_partial = model.named is not None
    # Which file of an unassigned package gets its warning depends on the files that are checked.
    is_unassigned = comment.place.line == 1 and not model.config.layers.of(comment.place.module)
    needs_more = RULES[code].needs_project or (code == "INW006" and is_unassigned)
    return model.config.rules[code].reports_in(comment.place.module) and not (
        is_partial and needs_more
    )


def _fault_of(code: str) -> str:
    if code in RULES:
        return "" if RULES[code].is_suppressible else f"names {code}, which cannot be suppressed"
    by_name = {rule.name: rule.code for rule in RULES.values()}
    hint = did_you_mean(by_name.get(code, code), RULES)
    return f'names "{code}", which is no rule code' + (f" ({hint.strip()})" if hint else "")


def _faulty(comment: Directive, fault: str) -> Finding:
    return Finding(
        "INW009",
        comment.place,
        "faulty " + ",".join(comment.codes[:10]),
        f"This suppression hides nothing, since it {fault}.",
        "Fix the finding, or write the comment in full.",
        (
            "Fix what the comment was meant to hide, and delete the comment.",
            f"If the user has accepted the violation, write: {_FORM}",
        ),
    )


def _unused(comment: Directive, codes: list[str]) -> Finding:
    return Finding(
        "INW009",
        comment.place,
        "unused " + ",".join(codes),
        f"This suppression of {listed(codes)} is unused: its line has no such finding.",
        "Remove the suppression.",
        (f"Remove {', '.join(codes)} from the comment, or the comment if no code is left.",),
        WARNING,
        unused_codes=tuple(codes),
    )
