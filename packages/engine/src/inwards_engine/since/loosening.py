"""Say how a change lets more through than before: by config, baseline or suppression."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import Any

from inwards_engine.base.errors import InwardsError
from inwards_engine.base.place import Place
from inwards_engine.base.wording import counted, listed
from inwards_engine.compare.comparison import compare
from inwards_engine.compare.snapshot import Snapshot, renamed_in
from inwards_engine.config.config import Config, table_of, tool_table
from inwards_engine.config.layers import Layer
from inwards_engine.config.patterns import included, is_within, lineage
from inwards_engine.config.table import ConfigTable
from inwards_engine.graph.model import Model
from inwards_engine.report.outcome import Report
from inwards_engine.rules.finding import ERROR, Finding
from inwards_engine.rules.libraries import may_use
from inwards_engine.rules.structure.members import shape_of

_MOST_LISTED = 20
# Lists that let more through as they grow, and lists that do as they shrink.
_PERMITS = frozenset(
    "ignore exclude generated namespace-packages public depends-on allow only-in exceptions "
    "importers skip allowed-in import-names names".split()
)
_DEMANDS = frozenset(
    "cycles require forbid diagrams packages modules libraries kinds root string-references".split()
)
# These permit everything while they are absent.
_LIMITS = frozenset({"allow", "scope"})
# Of each key with few values, the strictest first.
_STRICTEST = {
    "allow-type-imports": False,
    "stop-gate": "project",
    "agent-suppressions": "deny",
    "severity": ERROR,
    "extra": ERROR,
    "stale": ERROR,
    "check-tests": True,
    "indirect": True,
    "exhaustive": True,
    "exact": True,
    "acyclic": True,
}
_ABSENT_IS_STRICT = ("allow-type-imports", "agent-suppressions", "severity", "extra")
_HARMLESS = ("required-version", "run-log", "hints", "reason", "name")
_JUDGED_BY_EFFECT = ("layers", "rules")
_DEFAULTED = ("cycles", "generated", "escalate-after", "root")


def earlier_config(text: str, now: Config) -> Config | None:
    """Read an earlier version of a config, whose roots may be gone. It may also be broken."""
    try:
        table = table_of(text)
        rerooted = table | {"root": now.written_root} if isinstance(table, dict) else None
        return Config(now.path, text, {"tool": {"inwards": rerooted}})
    except InwardsError:
        return None


def of_table(old_text: str, model: Model, names: Mapping[str, str]) -> list[str]:
    """Say what the model's config lets through that an earlier text of it did not."""
    old = earlier_config(old_text, model.config)
    return of_config(table_of(old_text), old, model, names) if old else []


def of_config(
    old_table: dict[str, Any], old: Config, model: Model, names: Mapping[str, str]
) -> list[str]:
    new = model.config
    before = _with_defaults(old_table, old)
    after = _with_defaults(tool_table(new.document, "inwards"), new)
    if names:
        before = _carried(before, _moved_whole(names, model), repr(after))
    if "modules" in new.cycles:
        after["cycles"] = [*new.cycles, "failing"]
    said = [*_of_rules(old, new), *_of_layers(old, model, names)]
    said += [*_of_contexts(old, model, names), *_of_shapes(old, model)]
    for key in (before | after).keys() - set(_JUDGED_BY_EFFECT):
        said += _of_value(key, key, before.get(key), after.get(key))
    for code, switch in new.rules.items():
        if switch.is_on and old.is_on(code):
            name = switch.rule.name
            was, now = (table.get("rules", {}).get(name, {}) for table in (before, after))
            if now.get("modules") and not was.get("modules"):
                said.append(f"{code} now reports only in {listed(now['modules'])}")
            elif not now.get("modules"):
                was = {key: value for key, value in was.items() if key != "modules"}
            said += _of_value(f"rules.{name}", name, was, now)
    said = sorted(set(said))
    more = [f"in {len(said) - _MOST_LISTED} more ways"] if len(said) > _MOST_LISTED else []
    return said[:_MOST_LISTED] + more


def _with_defaults(table: dict[str, Any], config: Config) -> dict[str, Any]:
    """Write out what absent keys stand for, since giving one may ask for less than that."""
    full = {key: ConfigTable.fields[key].default for key in _DEFAULTED} | table
    full["contracts"] = [
        written | {"kinds": contract.kinds, "indirect": contract.indirect}
        for written, contract in zip(table.get("contracts", ()), config.contracts, strict=True)
    ]
    full["shape"] = [
        written | {key: getattr(shape, key) for key in ("allow", "require", "forbid", "extra")}
        for written, shape in zip(table.get("shape", ()), config.shapes, strict=True)
    ]
    return full


def _moved_whole(names: Mapping[str, str], model: Model) -> dict[str, str]:
    """An entry that follows only a part of its package lets go of the rest."""
    split = {
        package
        for old, new in names.items()
        for package in lineage(old)
        if package in names and not is_within(new, names[package])
    }
    return {o: new for o, new in names.items() if o not in split and not model.index.find(o)}


def _carried(value: Any, names: Mapping[str, str], today: str) -> Any:
    """Give an old entry its module's new name, if the text of today's table has done the same."""
    if isinstance(value, dict):
        return {_carried(k, names, today): _carried(v, names, today) for k, v in value.items()}
    if isinstance(value, list):
        return [_carried(item, names, today) for item in value]
    if isinstance(value, str) and repr(value) not in today:
        return new if repr(new := renamed_in(value, names)) in today else value
    return value


def _of_rules(old: Config, new: Config) -> Iterator[str]:
    for code, was in old.rules.items():
        now = new.rules[code]
        if was.is_on and not now.is_on:
            yield f"{code} is turned off"
        elif was.is_on and was.severity_in_force == ERROR != now.severity_in_force:
            yield f"{code} is lowered to a warning"


def _of_layers(old: Config, model: Model, names: Mapping[str, str]) -> Iterator[str]:
    """Judge layers by what today's modules may do, so that renaming one says nothing."""
    old_name_of = {now: was for was, now in names.items()}
    groups: dict[tuple[Layer, Layer], list[str]] = {}
    freed: list[str] = []
    for module in dict.fromkeys(file.module for file in model.files):
        now = model.config.layers.of(module)
        if was := old.layers.of(module) or old.layers.of(old_name_of.get(module, module)):
            (groups.setdefault((was, now), []) if now else freed).append(module)
    if freed:
        yield f"no layer holds {listed(freed, 3)} any more"
    for (was, now), modules in groups.items():
        who = f'layer "{now.name}"'
        if sum(layer is now for _, layer in groups) > 1 and was.name != now.name:
            who = f"{listed(modules, 3)}, moved to {who},"
        opened = {b.name for a, b in groups if now.may_import(b) and not was.may_import(a)}
        if opened - {now.name} or (opened and was.name != now.name):
            yield f"{who} may now import {listed(sorted(opened))}"
        libraries = {*was.denied, *(now.allowed or ())}
        if was.allowed is not None and now.allowed is None:
            yield f"{who} is no longer held to allow-libraries"
        elif usable := [n for n in sorted(libraries) if may_use(now, n) and not may_use(was, n)]:
            yield f"{who} may now use {listed(usable)}"
        if now.allows_type_imports and not was.allows_type_imports:
            yield f"{who} may now import anything under TYPE_CHECKING"


def _of_contexts(old: Config, model: Model, names: Mapping[str, str]) -> Iterator[str]:
    """A module that joins a context may use its private modules, and what it depends on."""
    old_name_of = {now: was for was, now in names.items()}
    contexts = model.config.contexts
    lasting = {e.name for e in old.contexts.entries} & {e.name for e in contexts.entries}
    joined: dict[str, list[str]] = {}
    for module in dict.fromkeys(file.module for file in model.files) if lasting else ():
        now = contexts.of(module)
        earlier = list(filter(None, map(old.contexts.of, {module, old_name_of.get(module, "")})))
        if now is None or any(was.name == now.name for was in earlier):
            continue
        # A new context round code that was in none only adds demands.
        if any(context.entry.name in lasting for context in (now, *earlier)):
            joined.setdefault(now.name, []).append(module)
    for name, modules in joined.items():
        yield f'context "{name}" now holds {listed(modules, 3)}'


def _of_shapes(old: Config, model: Model) -> Iterator[str]:
    """The first shape that matches applies, so a new one may take the place of another."""
    taken = []
    for package in sorted({file.package for file in model.files}) if old.shapes else ():
        was, now = shape_of(package, old), shape_of(package, model.config)
        if was and now and set(included(was.packages)).isdisjoint(now.packages):
            taken.append(package)
    if taken:
        yield f"another shape now applies to {listed(taken, 3)}"


def _of_value(at: str, key: str, was: Any, now: Any) -> Iterator[str]:
    """Compare two values as they are written. A change of unknown direction is said too."""
    if was == now or key in _HARMLESS:
        return
    if _holds_tables(was) or _holds_tables(now):
        tables = {_label(table): table for table in now or ()}
        # Labels may repeat, so a table that is still there is not compared by its label.
        for table in (table for table in was or () if table not in (now or ())):
            if (label := _label(table)) in tables:
                yield from _of_value(f"{at}[{label}]", "", table, tables[label])
            else:
                yield f'{at} loses "{label}"'
    elif isinstance(was, dict) or isinstance(now, dict):
        if isinstance(was, dict) and isinstance(now, dict):
            for name in was | now:
                like = _works_like(name, key, was, now)
                yield from _of_value(f"{at}.{name}", like, was.get(name), now.get(name))
        elif was is not None or key in _PERMITS:
            yield f"{at} is {'removed' if now is None else 'changed'}"
    elif key in _STRICTEST:
        is_absent_strict = key in _ABSENT_IS_STRICT
        was_strict, is_strict = (
            is_absent_strict if value is None else value == _STRICTEST[key] for value in (was, now)
        )
        if was_strict and not is_strict:
            yield f"{at} is now {'unset' if now is None else str(now).lower()}"
    elif key in _LIMITS and None in (was, now):
        if (now is None) == (key == "allow"):
            yield f"{at} is {'removed' if now is None else 'narrowed'}"
    elif key in _PERMITS or key in _DEMANDS or key == "scope":
        grows = key in _PERMITS
        # A `!` entry works the other way round.
        gained = [item for item in _lacking(now, was) if item.startswith("!") != grows]
        lost = [item for item in _lacking(was, now) if item.startswith("!") == grows]
        if lost:
            yield f"{at} loses {listed(lost)}"
        if gained:
            yield f"{at} gains {listed(gained)}"
    elif key != "escalate-after" or now < was:
        yield f"{at} is changed, perhaps to let more through"


def _works_like(name: str, parent: str, was: dict[str, Any], now: dict[str, Any]) -> str:
    """Return the key whose direction a contract's key shares, or nothing if it has none."""
    if parent == "may-import":
        is_plain = name in was and name in now and "!" not in "".join(was[name] + now[name])
        return "depends-on" if is_plain else ""
    if name == "targets":
        return "forbid" if now.get("type") == "forbidden" else "depends-on"
    # These may import each other.
    return "" if name == "modules" and now.get("type") == "allowed" else name


def _holds_tables(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _label(table: dict[str, Any]) -> str:
    label = next((table[k] for k in ("name", "pattern", "packages", "modules") if k in table), "")
    return str(label[0] if isinstance(label, list) and label else label)


def _lacking(items: Any, others: Any) -> list[str]:
    theirs = _entries(others)
    return [item for item in _entries(items) if item not in theirs]


def _entries(value: Any) -> list[str]:
    entries = [value] if isinstance(value, str) else list(map(str, value or ()))
    is_from_everything = entries and all(entry.startswith("!") for entry in entries)
    return ["**", *entries] if is_from_everything else entries


def of_baseline(
    path: str, olds: Sequence[str], new: str, report: Report, names: Mapping[str, str]
) -> list[str]:
    """Say what a baseline accepts that none of some earlier texts did."""
    from inwards_engine.compare.baseline.matching import accepted_by

    def read(text: str) -> Snapshot:
        try:
            return accepted_by(text, path, report)
        except InwardsError:
            return Snapshot([], {})

    now = read(new)
    entries = []
    for identity in now.identities:
        code, module, subject = identity
        graph, links, members = now.linked.get(identity, ("", (), ()))
        entry = Finding(code, Place(path, module), subject, "", "", (), graph=graph, links=links)
        entries.append(entry._replace(members=members, failing=links) if members else entry)
    added = compare(reduce(Snapshot.joined, map(read, olds)), entries, names).new
    which = dict.fromkeys(f"{entry.code} in {entry.module or 'the config'}" for entry in added)
    more = counted(len(added), "more violation")
    return [f"it accepts {more}: {listed(which)}"] if added else []


def of_suppressions(hidden: list[tuple[Finding, str]]) -> list[tuple[str, str]]:
    notes = [
        (
            found.path,
            f'is loosened: a comment on line {found.line} suppresses {found.code} ("{why}").',
        )
        for found, why in hidden[:_MOST_LISTED]
    ]
    if rest := hidden[_MOST_LISTED:]:
        notes.append((rest[0][0].path, f"and other files suppress {len(rest)} more findings."))
    return notes
