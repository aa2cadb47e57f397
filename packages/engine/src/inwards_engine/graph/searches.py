"""Searches in a directed graph that is given by a function from a node to its successors."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping

Successors = Callable[[str], Iterable[str]]
# For each node on the way to a goal: how far that is, and the next node.
Routes = dict[str, tuple[int, str]]


def predecessors_in(targets: Mapping[str, Iterable[str]]) -> dict[str, list[str]]:
    """Return, for each node, those that lead straight to it, in the order of `targets`."""
    found: dict[str, list[str]] = {}
    for node, own in targets.items():
        for target in own:
            found.setdefault(target, []).append(node)
    return found


def cyclic_groups(starts: Iterable[str], successors: Successors) -> list[list[str]]:
    """Return the strongly connected groups of two or more nodes that `starts` lead to."""
    finished = 1 << 60
    # Tarjan's search without recursion. A node's number is its place on the stack.
    numbers: dict[str, int] = {}
    stack: list[str] = []
    groups = []
    for start in starts:
        if start in numbers:
            continue
        numbers[start] = lowest = 0
        stack.append(start)
        frames = [(0, iter(successors(start)), 0)]
        while frames:
            number, rest, lowest_outside = frames[-1]
            for node in rest:
                seen = numbers.get(node)
                if seen is None:
                    frames.append((len(stack), iter(successors(node)), lowest))
                    numbers[node] = lowest = len(stack)
                    stack.append(node)
                    break
                if seen < lowest:
                    lowest = seen
            else:
                frames.pop()
                if lowest == number:
                    group = stack[number:]
                    del stack[number:]
                    for node in group:
                        numbers[node] = finished
                    if len(group) > 1:
                        groups.append(group)
                lowest = min(lowest, lowest_outside)
    return groups


def shortest_path(
    starts: Iterable[str], successors: Successors, is_goal: Callable[[str], bool]
) -> list[str] | None:
    """Return a shortest path of one or more steps from a start to a goal. Names break ties."""
    frontier = sorted(starts)
    came_from: dict[str, str | None] = dict.fromkeys(frontier)
    for node in frontier:
        for following in sorted(successors(node)):
            if is_goal(following):
                path = [following]
                step: str | None = node
                while step is not None:
                    path.append(step)
                    step = came_from[step]
                return path[::-1]
            if following not in came_from:
                came_from[following] = node
                frontier.append(following)
    return None


def reachable(starts: Iterable[str], successors: Successors) -> set[str]:
    """Return the starts and every node that they lead to."""
    seen = set(starts)
    pending = list(seen)
    while pending:
        for node in successors(pending.pop()):
            if node not in seen:
                seen.add(node)
                pending.append(node)
    return seen


def towards(
    goals: Iterable[str], predecessors: Mapping[str, Iterable[str]], avoided: Container[str] = ()
) -> Routes:
    """Point each node that leads to a goal along a shortest way there, but for the `avoided`."""
    frontier = sorted(goals)
    routes = dict.fromkeys(frontier, (0, ""))
    for node in frontier:
        step = (routes[node][0] + 1, node)
        for earlier in predecessors.get(node, ()):
            if earlier not in routes and earlier not in avoided:
                routes[earlier] = step
                frontier.append(earlier)
    return routes


def followed(routes: Routes, start: str) -> list[str]:
    path = [start]
    while following := routes[path[-1]][1]:
        path.append(following)
    return path
