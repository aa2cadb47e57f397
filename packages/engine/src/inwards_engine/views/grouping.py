"""Add a project's imports up by layer, context or package."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import Any

from inwards_engine.base.errors import InwardsError
from inwards_engine.config.config import Config
from inwards_engine.config.patterns import top_of
from inwards_engine.facts.kinds import TYPE_ONLY
from inwards_engine.graph.searches import cyclic_groups
from inwards_engine.report.formats.options import Options
from inwards_engine.tree.index import File
from inwards_engine.views.checked_imports import CheckedImports
from inwards_engine.views.parts import Part, part_named, unknown
from inwards_engine.views.roots import NOT_THE_PRODUCT
from inwards_engine.views.uses import Uses

# A node's kind and name.
Key = tuple[str, str]
# What `graph@1` says of the imports from one node to another, or within one.
Totals = dict[tuple[Key, Key], dict[str, Any]]


def groupings_of(config: Config) -> list[str]:
    offered = {
        "layer": config.shown_layers.all,
        "context": config.contexts.entries,
        "package": True,
    }
    return [by for by, entries in offered.items() if entries]


def chosen_grouping(config: Config, by: str | None, depth: int | None, focus: str | None) -> str:
    offered = groupings_of(config)
    if by and by not in offered:
        raise InwardsError(f"the config has no {by}s to group by. Try --by package.")
    if depth and by not in (None, "package"):
        raise InwardsError(f"--depth counts the segments of package names, not of {by}s.")
    return by or ("package" if depth or focus else offered[0])


def focused_part(imports: CheckedImports, focus: str) -> Part:
    part = part_named(focus, imports.model)
    if not any(map(part.holds, chain((file.module for file in imports.files), imports.targets()))):
        raise unknown(focus, imports.model)
    return part


def grouped(
    imports: CheckedImports,
    by: str | None = None,
    depth: int | None = None,
    focus: str | None = None,
) -> dict[str, Any]:
    """Return `inwards/graph@1`."""
    by = chosen_grouping(imports.model.config, by, depth, focus)
    part = focused_part(imports, focus) if focus else None
    keys = _Keys(imports, by, depth, part)
    edges = _edges(imports, keys, part)
    members: dict[Key, set[str]] = {key: set() for pair in edges for key in pair}
    if by == "layer" and not part:
        members |= {("layer", layer.name): set() for layer in imports.model.config.shown_layers.all}
    for file in imports.files:
        key = keys[file.module]
        # The `__init__.py` of a package that is shown by member needs imports to earn a node.
        is_opened = key[0] == "package" and file.is_package and keys.is_opened(file.module)
        if not is_opened and (part.holds(file.module) if part else key[0] == by):
            members.setdefault(key, set())
    if not members:
        members = {
            keys[file.module]: set()
            for file in imports.files
            if not part or part.holds(file.module)
        }
    for file in imports.files:
        members.get(keys[file.module], set()).add(file.module)
    nodes = _nodes(imports.model.config, members, edges)
    ids = {key: node["id"] for key, node in nodes.items()}
    place = {key: at for at, key in enumerate(nodes)}
    between = sorted((p for p in edges if p[0] != p[1]), key=lambda p: (place[p[0]], place[p[1]]))
    listed = [{"from": ids[p[0]], "to": ids[p[1]], **edges[p]} for p in between]
    cycles = _mark_cycles(list(ids.values()), listed)
    return {
        "schema": "inwards/graph@1",
        "by": by,
        **({"focus": {"name": part.name, "kind": part.kind}} if part else {}),
        "nodes": list(nodes.values()),
        "edges": listed,
        "cycles": cycles,
        "otherFindings": sum(not is_accepted for _, is_accepted in imports.elsewhere),
        "unread": imports.unread,
    }


class _Keys(dict[str, tuple[str, str]]):
    """The node of each module and library."""

    def __init__(
        self, imports: CheckedImports, by: str, depth: int | None, focus: Part | None
    ) -> None:
        config = imports.model.config
        self._is_library = imports.is_library
        self._by = by
        self._owner_of = {"layer": config.shown_layers.of, "context": config.contexts.of}.get(by)
        self._depth = depth
        self._focus = focus.name if focus and focus.kind in ("module", "package") else ""
        self._opened = set(() if depth else worth_opening(imports.files))
        if self._focus:
            segments = self._focus.split(".")
            last = len(segments) + (not depth)
            self._opened.update(".".join(segments[:length]) for length in range(1, last))

    def is_opened(self, package: str) -> bool:
        return package in self._opened or package.count(".") + 1 < (self._depth or 0)

    def __missing__(self, module: str) -> Key:
        if self._is_library(module):
            key = ("library", module)
        elif self._owner_of and (owner := self._owner_of(module)):
            key = (self._by, owner.name)
        else:
            segments = module.split(".")
            length = self._depth or 1
            while length < len(segments) and ".".join(segments[:length]) in self._opened:
                length += 1
            key = ("package", ".".join(segments[:length]))
        self[module] = key
        return key


def worth_opening(files: list[File]) -> list[str]:
    """Return the packages to open, from the top down, so that the product is more than one box."""
    packages = {file.package for file in files} - {""}
    tops = {top_of(package) for package in packages}
    opened: list[str] = []
    inner = tops - NOT_THE_PRODUCT or tops
    while len(inner) == 1:
        opened.append(only := inner.pop())
        if not any(file.package == only and not file.is_package for file in files):
            prefix = f"{only}."
            below = (name[len(prefix) :] for name in packages if name.startswith(prefix))
            inner = {prefix + top_of(rest) for rest in below}
    return opened


def _edges(imports: CheckedImports, keys: _Keys, focus: Part | None) -> Totals:
    """Count the imports between nodes and within them. Libraries count only if they matter."""
    by_tail: dict[tuple[Key, bool], list[Uses]] = {}
    for file, uses in imports.uses.items():
        is_in_focus = not focus or focus.holds(file.module)
        by_tail.setdefault((keys[file.module], is_in_focus), []).append(uses)
    edges: Totals = {}
    for (tail, is_in_focus), group in by_tail.items():
        type_only = Counter(target for uses in group for target in uses.targets_of(TYPE_ONLY))
        for target, count in Counter(chain.from_iterable(uses.targets for uses in group)).items():
            if is_in_focus or (focus and focus.holds(target)):
                edge = edges.get((tail, keys[target]))
                if edge is None:
                    edge = {"imports": 0, "typeOnly": 0, "cycle": False, "violations": []}
                    edges[tail, keys[target]] = edge
                edge["imports"] += count
                edge["typeOnly"] += type_only[target]
    shown = Options().shown
    drawn = [
        (finding, is_accepted, (keys[file.module], keys[target]))
        for finding, is_accepted, file, (target, _, _) in imports.violations
        if not focus or focus.holds(finding.module) or focus.holds(target)
    ]
    pair_of = {finding: pair for finding, _, pair in drawn}
    for finding, is_accepted, pair in drawn:
        # A repeat on an arrow of its own stays, or that arrow would look allowed.
        if finding not in imports.repeats or pair_of.get(imports.repeats[finding]) != pair:
            edges[pair]["violations"].append(
                {
                    "code": finding.code,
                    "file": shown(finding.path),
                    "line": finding.line,
                    "message": finding.message,
                    "accepted": is_accepted,
                }
            )
    return {
        (tail, head): edge
        for (tail, head), edge in edges.items()
        if edge["violations"]
        or (tail != head and (head[0] != "library" or (focus and focus.holds(head[1]))))
    }


def _nodes(
    config: Config, members: dict[Key, set[str]], edges: Totals
) -> dict[Key, dict[str, Any]]:
    """Describe the nodes, outermost first. Within a rank, those that import most come first."""
    ranks = {layer.name: layer.rank for layer in config.shown_layers.all}
    balance: Counter[Key] = Counter()
    for (tail, head), edge in edges.items():
        balance[tail] += edge["imports"]
        balance[head] -= edge["imports"]
    named = Counter(name for _, name in members)
    nodes = {}
    for key, modules in members.items():
        kind, name = key
        owners = {layer.name if layer else None for layer in map(config.shown_layers.of, modules)}
        if kind == "package" and not modules and (owner := config.shown_layers.of(name)):
            owners = {owner.name}
        layer = name if kind == "layer" else owners.pop() if len(owners) == 1 else None
        nodes[key] = {
            "id": name if named[name] == 1 else f"{kind}:{name}",
            "name": name,
            "kind": kind,
            "modules": len(modules),
            "layer": layer,
            "rank": None if layer is None else ranks[layer],
            "violations": edges[key, key]["violations"] if (key, key) in edges else [],
        }

    def order(key: Key) -> tuple[bool, int, str, int, Key]:
        node = nodes[key]
        rank = len(ranks) if node["rank"] is None else node["rank"]
        return key[0] == "library", -rank, node["layer"] or "", -balance[key], key

    return {key: nodes[key] for key in sorted(nodes, key=order)}


def _mark_cycles(ids: list[str], edges: Iterable[dict[str, Any]]) -> list[list[str]]:
    """Return the groups of nodes that reach each other by imports that run."""
    running = [edge for edge in edges if edge["imports"] > edge["typeOnly"]]
    heads: dict[str, list[str]] = {id: [] for id in ids}
    for edge in running:
        heads[edge["from"]].append(edge["to"])
    groups = sorted(map(sorted, cyclic_groups(ids, heads.__getitem__)))
    group_of = {id: number for number, group in enumerate(groups) for id in group}
    for edge in running:
        edge["cycle"] = group_of.get(edge["from"], -1) == group_of.get(edge["to"])
    return groups
