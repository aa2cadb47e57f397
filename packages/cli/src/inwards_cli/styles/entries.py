"""Find few layer entries that put every module in the layer that it is meant for."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping

from inwards_engine.config.patterns import (
    TEST_FILES,
    Owners,
    Pattern,
    last_of,
    lineage,
    parent_of,
    top_of,
)
from inwards_engine.config.specs import Key

# An entry such as `*.views` takes the place of at least so many.
_FEWEST_SHARING = 3


def entries_for(
    ranks: Mapping[str, int],
    tests: Mapping[str, str],
    helpers: Iterable[str],
    tests_rank: int,
    roles: Collection[str] = (),
) -> dict[str, int]:
    """Return entries with their layers. `ranks` also has `package.*`, for members yet to come.

    `tests` and `helpers` are `Survey.tests` and `Survey.test_helpers`, and go in `tests_rank`.
    One of the `roles` gets a selector even if it is alone, since other packages will follow it.

    Of the entries that match a module, the one whose last name lies deepest wins. So the modules
    of one name can be settled apart from all others.
    """
    rests = {name: rank for name, rank in ranks.items() if name.endswith(".*")}
    entries = {name: rank for name, rank in rests.items() if rank != ranks[name[:-2]]}
    wanted = {name: rank for name, rank in ranks.items() if name not in rests}
    wanted |= {name: tests_rank for module in helpers for name in lineage(module)}
    inherited = {}

    def rank_around(name: str) -> int | None:
        package = parent_of(name)
        return entries.get(f"{package}.*", wanted.get(package))

    for module, part in tests.items():
        for name in lineage(module):
            around = rank_around(name)
            wanted.setdefault(name, tests_rank if around is None or name == part else around)
        entries[test_entry(part)] = inherited[part] = tests_rank
    namesakes: dict[tuple[str, str], list[str]] = {}
    for name in sorted(wanted):
        namesakes.setdefault((top_of(name), last_of(name)), []).append(name)
    for names in namesakes.values():
        given = {name: inherited.get(name, rank_around(name)) for name in names}
        entries |= _settle(given, wanted, 1 if len(names) == 1 and names[0] in roles else 2)
    return _shared_by_tops(entries, wanted)


def _shared_by_tops(entries: dict[str, int], wanted: Mapping[str, int]) -> dict[str, int]:
    """Where each app is a top-level package, write `*.views` for the `views` of them all."""
    tops = {text for text in entries if "." not in text}

    def shared(text: str) -> str:
        top, _, rest = text.partition(".")
        return f"*.{rest}" if top in tops and rest.strip("*.") else ""

    def misplaced(table: dict[str, int]) -> list[str]:
        patterns = [
            (Pattern(text, Key()), table[text]) for text in sorted(table, key=table.__getitem__)
        ]
        for pattern, _ in patterns:
            pattern.tops = tops if pattern.parts[0] == "*" else None
        owners = Owners(patterns)
        return [n for n in wanted if (found := owners.match(n)) and found.value != wanted[n]]

    counts = Counter((shared(text), rank) for text, rank in entries.items() if shared(text))
    for (text, rank), count in counts.most_common():
        if count >= _FEWEST_SHARING and text not in entries:
            shorter = {e: r for e, r in entries.items() if (shared(e), r) != (text, rank)}
            shorter[text] = rank
            wrong = misplaced(shorter)
            shorter |= {n: wanted[n] for n in wrong if parent_of(n) not in wrong}
            if len(shorter) < len(entries) and not misplaced(shorter):
                entries = shorter
    return entries


def test_entry(part: str) -> str:
    """Return an entry that holds these tests, and the like of them that are yet to be written."""
    top, *middle, last = part.split(".")
    if last.startswith("test_") or last.endswith("_test"):
        last = TEST_FILES[0 if last.startswith("test_") else 1]
    return part if last == "test" else ".".join([top, *(["**"] if middle else []), last])


def _settle(
    given: dict[str, int | None], wanted: Mapping[str, int], least_gain: int
) -> dict[str, int]:
    """Add the entry that puts most names right, until all are. Names are in `given`."""
    entries: dict[str, int] = {}
    # Among entries, the one with more names in it wins.
    strengths = dict.fromkeys(given, 0)
    matches: dict[str, list[str]] = {}

    def matched_by(text: str) -> list[str]:
        if text not in matches:
            matches[text] = list(filter(Pattern(text, Key()).matches, given))
        return matches[text]

    def gain_of(text: str, rank: int) -> int:
        own = _strength(text)
        if text in entries or any(strengths[name] == own for name in matched_by(text)):
            return 0
        taken = (name for name in matched_by(text) if strengths[name] < own)
        return sum((rank == wanted[name]) - (given[name] == wanted[name]) for name in taken)

    while wrong := [name for name in given if given[name] != wanted[name]]:
        options = sorted({(text, wanted[name]) for name in wrong for text in _selectors(name)})
        # Of equals, take the one that says most exactly where the modules are.
        scores = {o: (gain_of(*o), "**" not in o[0], _strength(o[0])) for o in options}
        best = max(options, key=scores.__getitem__, default=None)
        if best is None or scores[best][0] < least_gain:
            return entries | {name: wanted[name] for name in wrong}
        text, rank = best
        entries[text] = rank
        for name in matched_by(text):
            if strengths[name] < _strength(text):
                given[name], strengths[name] = rank, _strength(text)
    return entries


def _strength(text: str) -> int:
    return sum("*" not in part for part in text.split("."))


def _selectors(name: str) -> Iterator[str]:
    *packages, last = name.split(".")
    for kept in range(1, len(packages)):
        prefix, stars = packages[:kept], ["*"] * (len(packages) - kept)
        yield ".".join([*prefix, *stars, last])
        yield ".".join([*prefix, "**", last])
        if len(stars) > 1:
            yield ".".join([*prefix, *stars[1:], packages[-1], last])
