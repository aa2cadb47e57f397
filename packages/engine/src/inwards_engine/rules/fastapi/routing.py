"""Which apps and routers include which, across the whole project."""

from __future__ import annotations

from collections.abc import Container, Iterable
from typing import NamedTuple

from inwards_engine.base.place import Place
from inwards_engine.config.patterns import is_test
from inwards_engine.graph.model import Model
from inwards_engine.graph.searches import reachable
from inwards_engine.rules.fastapi.model import (
    FACTORY,
    MOUNT,
    Inclusion,
    Owner,
    Settings,
    Timing,
)
from inwards_engine.rules.fastapi.wiring import inclusions_in

_PLAIN = Settings(prefix="", has_tags=False, responses=frozenset())


# Routers that each include the next one twice double the ways at each level.
_MAX_WAYS = 64


class Way(NamedTuple):
    """What an owner's routes get on one way down to them, with the owner's own settings.

    Mounts pass nothing down. The defaults stand for the start of a way.
    """

    apps: tuple[Owner, ...] = ()
    # The keys of every `responses=`, or None if one cannot be read.
    responses: frozenset[str] | None = frozenset()
    dependencies: frozenset[Place] = frozenset()
    is_shown: bool = True
    may_have_tags: bool = False
    is_json: bool = True
    # Is every owner on the way known to have a lifespan?
    has_lifespans: bool = True
    is_in_a_test: bool = False

    def through(self, settings: Settings) -> Way:
        own, above = settings.responses, self.responses
        dependencies = self.dependencies
        return self._replace(
            responses=None if own is None or above is None else above | own,
            dependencies=dependencies | {place}
            if (place := settings.dependencies)
            else dependencies,
            is_shown=self.is_shown and settings.is_hidden is False,
            may_have_tags=self.may_have_tags or settings.has_tags is not False,
            is_json=self.is_json and settings.is_json,
        )

    def along(self, inclusion: Inclusion) -> Way:
        is_in_a_test = self.is_in_a_test or is_test(inclusion.place.module)
        return self.through(inclusion.settings)._replace(is_in_a_test=is_in_a_test)

    def into(self, owner: Owner) -> Way:
        apps = list(self.apps)
        app: Owner | None = owner
        while app and app.is_app:
            apps.append(app)
            app = app.source
        return self.through(owner.settings)._replace(
            apps=tuple(dict.fromkeys(apps)), has_lifespans=self.has_lifespans and owner.has_lifespan
        )


# Code that is out of sight may have set anything.
_UNKNOWN_START = Way(has_lifespans=False).through(Settings())


class Routing:
    """Get it with `model.shared(Routing)`. The dictionaries go by an owner's key."""

    def __init__(self, model: Model) -> None:
        self.owners: dict[str, Owner] = {}
        self.outward: dict[str, list[Inclusion]] = {}
        self.inward: dict[str, list[Inclusion]] = {}
        self.unresolved: list[Inclusion] = []
        self.unresolved_mounts: list[Inclusion] = []
        self._ways: dict[str, list[Way]] = {}
        for inclusion in inclusions_in(model.files, model):
            self._link(inclusion)

    def _link(self, inclusion: Inclusion) -> None:
        if inclusion.child is None:
            (self.unresolved_mounts if inclusion.kind == MOUNT else self.unresolved).append(
                inclusion
            )
            return
        self.add(inclusion.child)
        self.inward.setdefault(inclusion.child.key, []).append(inclusion)
        if inclusion.parent:
            self.add(inclusion.parent)
            self.outward.setdefault(inclusion.parent.key, []).append(inclusion)

    def add(self, owner: Owner) -> None:
        """Make an owner known. What its factory built is part of it, and comes first."""
        if owner.key not in self.owners:
            self.owners[owner.key] = owner
            if owner.source and owner.source.key != owner.key:
                timing = Timing(owner.place.path)
                self._link(Inclusion(FACTORY, owner, owner.source, owner.place, timing, _PLAIN))
                self._ways.clear()

    def includers(self, owner: Owner) -> list[Inclusion]:
        return [edge for edge in self.inward.get(owner.key, ()) if edge.kind != MOUNT]

    def reached(self, starts: Iterable[Owner]) -> set[str]:
        found = list(starts)
        for owner in found:
            self.add(owner)
        return reachable(
            (owner.key for owner in found),
            lambda key: [edge.child.key for edge in self.outward.get(key, ()) if edge.child],
        )

    def holders(self, owners: Iterable[Owner], known: Container[str] = ()) -> list[Owner]:
        """Return some owners and all that includes them, at any height, but for the `known`."""
        found = list({owner.key: owner for owner in owners}.values())
        seen = {owner.key for owner in found}
        for member in found:
            for parent in filter(None, (edge.parent for edge in self.includers(member))):
                if parent.key not in seen and parent.key not in known:
                    seen.add(parent.key)
                    found.append(parent)
        return found

    def ways(self, owner: Owner) -> list[Way]:
        """Return the ways that differ. One that a test builds counts only if there is no other."""
        if owner.key not in self._ways:
            self._find_ways(self.holders([owner], self._ways))
        ways = self._ways[owner.key]
        return [way for way in ways if not way.is_in_a_test] or ways

    def _find_ways(self, owners: list[Owner]) -> None:
        """Pass each way down to some owners. What else includes them has its ways already."""
        pending: list[tuple[Owner, Way]] = []
        below: dict[str, list[tuple[Owner, Inclusion]]] = {}
        for owner in owners:
            edges = self.includers(owner)
            if not edges:
                is_loose = not owner.is_app and self.unresolved
                pending.append((owner, _UNKNOWN_START if is_loose else Way()))
            for edge in edges:
                starts = self._ways.get(edge.parent.key) if edge.parent else [_UNKNOWN_START]
                pending += [(owner, way.along(edge)) for way in starts or ()]
                if edge.parent and starts is None:
                    below.setdefault(edge.parent.key, []).append((owner, edge))
        self._ways.update({owner.key: [] for owner in owners})
        for owner, above in pending:
            way, ways = above.into(owner), self._ways[owner.key]
            if way not in ways and len(ways) < _MAX_WAYS:
                ways.append(way)
                pending += [(child, way.along(edge)) for child, edge in below.get(owner.key, ())]
