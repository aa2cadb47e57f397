"""The text format, cut down to what a model should have to read after one edit."""

from collections.abc import Iterable, Iterator, Sequence

from inwards_engine.base.wording import counted, shortened
from inwards_engine.report.formats.groups import Group, grouped
from inwards_engine.report.formats.options import Options
from inwards_engine.report.formats.text import Layout, Limits, spoken
from inwards_engine.report.formats.wording import location, printable
from inwards_engine.rules.finding import Finding

# The characters for one statement, for one cause in many, and for each further thing to say.
_ONE_STATEMENT, _ONE_CAUSE, _EACH_FURTHER = 780, 1180, 400
# Tried in turn until the text fits: the most groups, the longest line, and the rest.
_CUTS = (
    (30, 400, Limits(names=8, others=30, sentences=8, entries=40, steps=6)),
    (15, 400, Limits(names=4, others=12, sentences=4, entries=20, steps=3)),
    (10, 320, Limits(names=3, others=10, sentences=3, entries=10, steps=2)),
    (10, 320, Limits(names=3, others=10, sentences=3, entries=6, steps=1)),
    (6, 260, Limits(names=2, others=6, sentences=2, entries=3, steps=1)),
    (3, 200, Limits(names=1, others=3, sentences=1, entries=2, steps=1)),
    (1, 140, Limits(names=1, others=1, sentences=1, entries=1, steps=1)),
)


def render(findings: Sequence[Finding], options: Options, room: int, spent: int = 0) -> str:
    """Errors come first. The message may take `room` characters, of which `spent` are taken."""
    groups = grouped(sorted(findings, key=lambda finding: not finding.is_error))
    room = min(room, _allowance(groups)) - spent
    text = ""
    for most, width, limits in _CUTS:
        layout = Layout(options, limits)
        lines = [shortened(line, width) for group in groups[:most] for line in layout.lines(group)]
        if len(groups) > most:
            lines.append(f"And {counted(len(groups) - most, 'more cause')}.")
        if len(groups) > most or any(_hides_places(group, limits) for group in groups):
            lines.append("`inwards check` lists them all.")
        if len(text := "\n".join(lines)) <= room:
            break
    return text


def one_line_each(findings: Iterable[Finding], options: Options) -> Iterator[str]:
    """Name findings without their fixes: a line for each statement, or for all that read alike."""
    for group in grouped(findings):
        for sentences, others in group.entries:
            first = sentences[0]
            more = f" (and {counted(len(others), 'more place')})" if others else ""
            text = printable(spoken(first, most_names=3))
            yield f"{location(first.finding, options)} {first.finding.code} {text}{more}"


def _allowance(groups: Sequence[Group]) -> int:
    entries = [entry for group in groups for entry in group.entries]
    firsts = [f for entry in entries for f in (entry.sentences[0].finding, *entry.others[:1])]
    if len({(first.path, first.statement or first.line) for first in firsts}) == 1:
        return _ONE_STATEMENT
    causes = {entry.sentences[0].finding.cause or id(entry) for entry in entries}
    return _ONE_CAUSE + _EACH_FURTHER * max(len(causes) + len(groups) - 4, 0)


def _hides_places(group: Group, limits: Limits) -> bool:
    entries = group.entries
    return len(entries) > limits.entries or any(len(e.others) > limits.others for e in entries)
