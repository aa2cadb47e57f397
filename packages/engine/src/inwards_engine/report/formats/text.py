"""The report for people: a block for each cause, with its fix spelled out once."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from inwards_engine.base.wording import capped, counted
from inwards_engine.report.formats.colours import BOLD, GREEN, RED, YELLOW, coloured
from inwards_engine.report.formats.groups import Entry, Group, Sentence, grouped
from inwards_engine.report.formats.options import Options
from inwards_engine.report.formats.wording import location, printable, summary_lines, warnings_of
from inwards_engine.report.outcome import Report
from inwards_engine.rules.finding import Finding, Hop


class Limits(NamedTuple):
    """How much is shown: of a statement's further names, of an entry, and of a group."""

    names: int = 30
    others: int = sys.maxsize
    sentences: int = sys.maxsize
    entries: int = sys.maxsize
    steps: int = sys.maxsize


def code_label(finding: Finding, options: Options) -> str:
    if finding.is_error:
        return coloured(finding.code, RED, options)
    return coloured(f"{finding.code} (warning)", YELLOW, options)


def headline(finding: Finding, text: str, options: Options) -> str:
    start = coloured(f"{location(finding, options)}:{finding.place.column}:", BOLD, options)
    return f"{start} {code_label(finding, options)} {printable(text)}"


def spoken(sentence: Sentence, most_names: int) -> str:
    names = sentence.names and f" (also {capped(list(dict.fromkeys(sentence.names)), most_names)})"
    return f"{sentence.before}{names or ''}{sentence.after}"


def footer(report: Report, options: Options, omitted: int) -> list[str]:
    label = coloured("warning:", YELLOW, options)
    verdict, *counts = summary_lines(report, options, omitted)
    verdict = coloured(
        verdict, GREEN if verdict.startswith(("All clear", "Nothing new")) else RED, options
    )
    return [*(f"{label} {message}" for message in warnings_of(report, options)), verdict, *counts]


class Layout:
    """Lays out one report's groups. A step that an earlier group has given is not given again."""

    def __init__(
        self,
        options: Options,
        limits: Limits,
        excerpt: Callable[[Finding], list[str]] | None = None,
    ) -> None:
        self._options = options
        self._limits = limits
        self._excerpt = excerpt
        self._given: set[str] = set()

    def lines(self, group: Group) -> Iterator[str]:
        most = self._limits.entries
        for entry in group.entries[:most]:
            yield from self._entry(entry)
        if left_out := group.entries[most:]:
            yield self._more(sum(1 + len(entry.others) for entry in left_out), "place")
        yield f"  {self.label('fix:')} {printable(group.fix)}"
        for number, step in enumerate(self._steps(group.steps), 1):
            yield f"    {number}. {printable(step)}"

    def label(self, text: str) -> str:
        return coloured(text, BOLD, self._options)

    def _entry(self, entry: Entry) -> Iterator[str]:
        options, limits = self._options, self._limits
        for sentence in entry.sentences[: limits.sentences]:
            finding = sentence.finding
            yield headline(finding, spoken(sentence, limits.names), options)
            if self._excerpt and sentence is entry.sentences[0]:
                yield from self._excerpt(finding)
            if finding.chain:
                yield from _chain(finding.chain, options)
        if len(entry.sentences) > limits.sentences:
            yield self._more(len(entry.sentences) - limits.sentences, "finding")
        for other in entry.others[: limits.others]:
            yield f"  {self.label('also:')} {location(other, options)}:{other.place.column}"
        if len(entry.others) > limits.others:
            yield self._more(len(entry.others) - limits.others, "place")

    def _more(self, count: int, noun: str) -> str:
        return f"  and {counted(count, 'more ' + noun)}"

    def _steps(self, steps: Sequence[str]) -> list[str]:
        """The first step is the answer, so it always stands. The last tends to say what to shun."""
        fresh = [*steps[:1], *(step for step in steps[1:] if step not in self._given)]
        most = self._limits.steps
        if len(fresh) > most:
            fresh = [*fresh[: most - 1], fresh[-1]] if most > 1 else fresh[:1]
        self._given.update(fresh)
        return fresh


def render(report: Report, options: Options) -> str:
    shown = report.capped(options.most)
    excerpt = None
    if options.excerpts and shown:
        from inwards_engine.report.formats.excerpts import Excerpts

        excerpt = Excerpts(report, options).lines
    layout = Layout(options, Limits(), excerpt)
    documented = set()
    lines: list[str] = []
    for group in grouped(shown):
        lines += layout.lines(group)
        if (code := group.entries[0].sentences[0].finding.code) not in documented:
            documented.add(code)
            lines.append(f"  {layout.label('docs:')} inwards rule {code}")
        lines.append("")
    return "\n".join([*lines, *footer(report, options, len(report.findings) - len(shown)), ""])


def _chain(hops: Sequence[Hop], options: Options) -> list[str]:
    places = [f"{options.shown(hop.path)}:{hop.line}" for hop in hops]
    label = coloured("via:", BOLD, options)
    return [f"  {label} {printable(' -> '.join(places))}"] if len(places) > 1 else []
