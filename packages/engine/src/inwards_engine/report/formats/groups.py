"""Put findings together as a reader takes them in: by import statement, and then by cause."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from inwards_engine.config.patterns import parent_of
from inwards_engine.rules.finding import Finding

# These forbid an import outright. What else is wrong with it goes when it does.
_BANS = ("INW001", "INW002", "INW005", "INW011", "INW101")


class Sentence(NamedTuple):
    """What is said of a finding, and the further names in its statement for which that holds.

    Those belong between `before` and `after`.
    """

    finding: Finding
    before: str
    after: str
    names: list[str]


class Entry(NamedTuple):
    """A statement's sentences, and the first finding of each other statement with the same ones."""

    sentences: list[Sentence]
    others: list[Finding]


class Group(NamedTuple):
    """The findings that one fix, with the same steps, removes."""

    fix: str
    steps: tuple[str, ...]
    entries: list[Entry]


def grouped(findings: Iterable[Finding]) -> list[Group]:
    """Return the groups in the order of their first findings."""
    groups: dict[object, Group] = {}
    entries: dict[object, Entry] = {}
    for statement in _by_statement(findings):
        first = statement[0]
        steps = first.steps if len(statement) == 1 else _merged_steps(statement)
        cause = (first.cause or first.code, first.severity, first.fix, steps)
        group = groups.get(cause) or groups.setdefault(cause, Group(first.fix, steps, []))
        sentences = _sentences(statement)
        said = (id(group), *[(s.finding.code, s.before, s.after, *s.names) for s in sentences])
        if said in entries:
            entries[said].others.append(first)
        else:
            entries[said] = Entry(sentences, [])
            group.entries.append(entries[said])
    return list(groups.values())


def _by_statement(findings: Iterable[Finding]) -> Iterable[list[Finding]]:
    """Yield what one rule finds in one statement, with all that a ban on it takes along."""
    findings = list(findings)
    # By path and line: the ban on the statement that stands there.
    bans: dict[tuple[str, int], Finding] = {}
    for finding in findings:
        if finding.statement and finding.code in _BANS and finding.is_error:
            path = finding.path
            bans[path, finding.line] = bans.setdefault((path, finding.statement), finding)
    statements: dict[object, list[Finding]] = {}
    for number, finding in enumerate(findings):
        ban = bans.get((finding.path, finding.line))
        if ban is finding:
            statements.setdefault(id(ban), []).insert(0, finding)
        elif ban and _goes_with_the_import(finding):
            statements.setdefault(id(ban), []).append(finding)
        elif finding.statement:
            key = (finding.path, finding.statement, finding.code, finding.severity)
            statements.setdefault(key, []).append(finding)
        else:
            statements[number,] = [finding]
    return statements.values()


def _goes_with_the_import(finding: Finding) -> bool:
    """A tangle outlives the import that it stands on, unless it is a plain ring."""
    is_ring = finding.members and len(finding.links) == len(finding.members)
    return bool(finding.imported or finding.chain or is_ring)


def _merged_steps(statement: Sequence[Finding]) -> tuple[str, ...]:
    """Return the steps for single names first, and then those that all share."""
    own = [finding.steps for finding in statement if finding.code == statement[0].code]
    shared = set(own[0]).intersection(*own)
    steps = dict.fromkeys(step for listed in own for step in listed)
    return tuple(sorted(steps, key=shared.__contains__))


def _sentences(statement: Sequence[Finding]) -> list[Sentence]:
    if len(statement) == 1:
        return [Sentence(statement[0], statement[0].cause or statement[0].message, "", [])]
    sentences: dict[tuple[str, str, str], Sentence] = {}
    for finding in statement:
        text = finding.cause or finding.message
        parent, _, name = finding.imported.rpartition(".")
        is_in_full = f'"{finding.imported}"' in text
        before, quoted, after = text.partition(f'"{finding.imported if is_in_full else name}"')
        known = sentences.get((finding.code, before, after))
        if known is None:
            sentences[finding.code, before, after] = Sentence(finding, before + quoted, after, [])
        elif before + quoted != known.before:
            is_neighbour = parent_of(known.finding.imported) == parent
            known.names.append(name if is_neighbour else finding.imported)
    return list(sentences.values())
