"""What the agent and the user are told, within the size that hosts pass on whole."""

from collections.abc import Iterable, Sequence

from inwards_engine.base.errors import shown_path
from inwards_engine.base.wording import shortened
from inwards_engine.report.formats.options import Options
from inwards_engine.rules.finding import Finding
from inwards_hooks.events import MAX_MESSAGE

ASK_THE_USER = (
    "Stop editing and do not work around it. Tell the user what is wrong, where and why, and ask "
    "how to go on. They can keep the code as it is by running `inwards accept`."
)
# Leaves room for what an adapter adds.
_ROOM = MAX_MESSAGE - 200
_NOTES_ROOM = 4500
LIST_ROOM = 1800
_LINE_ROOM = 300
_MOST_SPENT_ON_NOTES = 400


def listing(lead: str, lines: Sequence[str], room: int = LIST_ROOM) -> str:
    shown = [lead]
    for count, line in enumerate(lines):
        line = "- " + shortened(" ".join(line.splitlines()), _LINE_ROOM)
        room -= len(line) + 1
        if room < 0:
            shown.append(f"- and {len(lines) - count:,} more; `inwards check` lists them all.")
            break
        shown.append(line)
    return "\n".join(shown)


def lines_of(findings: Iterable[Finding], folder: str) -> list[str]:
    from inwards_engine.report.formats import compact

    return list(compact.one_line_each(findings, Options(cwd=folder)))


def rejection(rejected: Iterable[Finding], folder: str) -> list[str]:
    lead = (
        "These suppressions are your own, so they hide nothing "
        '(agent-suppressions = "deny"). Remove each comment and fix the code, or ask the user, '
        "who can keep it by running `inwards accept`:"
    )
    lines = [f"{shown_path(f.path, folder)}:{f.line} {f.code}" for f in rejected]
    return [listing(lead, list(dict.fromkeys(lines)), LIST_ROOM // 3)] if lines else []


def compose(notes: Iterable[str], findings: Sequence[Finding] = (), folder: str = ".") -> str:
    """Return the notes, then the findings and their fixes, grouped by statement and cause."""
    text = "\n".join(f"inwards: {note}" for note in notes)
    if not findings:
        return shortened(text, _ROOM)
    from inwards_engine.report.formats import compact

    text = shortened(text, _NOTES_ROOM) or "inwards:"
    # Notes count towards the size, but long ones must not crowd the fixes out.
    spent = min(len(text), _MOST_SPENT_ON_NOTES)
    report = compact.render(findings, Options(cwd=folder), _ROOM - len(text) + spent, spent)
    return f"{text}\n{report}"
