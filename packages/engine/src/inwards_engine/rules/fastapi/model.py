"""What is kept of a file's apps, routers and routes. Nothing here holds a node."""

from __future__ import annotations

from typing import NamedTuple

from inwards_engine.base.place import Place
from inwards_engine.syntax.nodes import Node

INCLUDE, MOUNT, FACTORY = "include", "mount", "factory"
# What a websocket and a mount have in place of an HTTP method.
WEBSOCKET, ANY_METHOD = "WEBSOCKET", "*"


class Settings(NamedTuple):
    """The keywords that an app, a router or an inclusion passes down, and that a route has too.

    The defaults stand for code that may have set anything. It is taken to hide nothing.
    """

    prefix: str | None = None
    is_hidden: bool | None = False
    has_tags: bool | None = None
    is_json: bool = True
    # The keys of `responses=`, in upper case.
    responses: frozenset[str] | None = None
    # Where the value of `dependencies=` stands.
    dependencies: Place | None = None


class Owner(NamedTuple):
    """An app or a router. `name` is its variable, qualified, and `key` tells rebound ones apart.

    A custom one was built by project code. If that returned another owner, that is its `source`.
    """

    name: str
    key: str
    place: Place
    is_app: bool
    settings: Settings
    is_top_level: bool = False
    is_custom: bool = False
    # Is it kept in an attribute, from where any code may take it?
    is_attribute: bool = False
    has_lifespan: bool = False
    # Is it built with a route class that decides for itself which requests it takes?
    has_own_matching: bool = False
    source: Owner | None = None
    # Where the value of `exception_handlers=` stands.
    handlers: Place | None = None


class Timing(NamedTuple):
    """When a route or an inclusion is registered. `position` gives the order within a file."""

    path: str
    position: tuple[int, int] = (0, 0)
    # The offset of the function round it, or else -1.
    function: int = -1
    # For each `if` or `match` round it: its offset, and that of the branch that it is in.
    branches: tuple[tuple[int, int], ...] = ()

    @property
    def is_top_level(self) -> bool:
        return self.function < 0

    def excludes(self, other: Timing) -> bool:
        """Do the two stand in different branches, so that only one of them runs?"""
        if self.path != other.path or not self.branches:
            return False
        theirs = dict(other.branches)
        return any(theirs.get(choice, branch) != branch for choice, branch in self.branches)


def timing_of(node: Node, position: tuple[int, int]) -> Timing:
    function = -1
    branches = []
    inner = [node, node]
    for outer in node.ancestors():
        if outer.kind == "function_definition":
            function = max(function, outer.start)
        elif outer.kind == "if_statement":
            branches.append((outer.start, inner[-1].start))
        elif outer.kind == "match_statement":
            branches.append((outer.start, inner[-2].start))
        inner.append(outer)
    return Timing(node.module.path, position, function, tuple(branches))


class Route(NamedTuple):
    """One path operation, websocket or mount: one decorator or call that registers it."""

    owner: Owner
    function: str
    place: Place
    timing: Timing
    settings: Settings
    path: str | None
    methods: tuple[str, ...] | None
    operation_id: str | None
    has_own_matching: bool

    def __str__(self) -> str:
        path = "" if self.path is None else (self.owner.settings.prefix or "") + self.path
        request = f"{'/'.join(self.methods or ())} {path[:200]}".strip()
        return f'"{self.function}" ({request})' if request else f'"{self.function}"'


class Inclusion(NamedTuple):
    """An include or a mount. Its `parent` or its `child` is None if that cannot be resolved."""

    kind: str
    parent: Owner | None
    child: Owner | None
    place: Place
    timing: Timing
    settings: Settings


# What is registered on an owner.
Step = Route | Inclusion
