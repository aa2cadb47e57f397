"""Lay `inwards/debt@1` out for people."""

from collections.abc import Iterator
from typing import Any

from inwards_engine.base.wording import capped, counted
from inwards_engine.compare.snapshot import CYCLES
from inwards_engine.report.formats.wording import printable

_BAR = 30
_MOST_NAMES = 4


def debt_text(plan: dict[str, Any]) -> str:
    summary, steps = plan["summary"], plan["steps"]
    parts = [f"{summary[key]} {key}" for key in ("open", "baselined", "suppressed") if summary[key]]
    total = counted(summary["violations"], "violation")
    lines = [f"{total}: {', '.join(parts)}." if parts else "No violation, hidden or not."]
    if summary["warnings"]:
        lines.append(f"{counted(summary['warnings'], 'warning')} left out.")
    headings = {
        True: f"Moves clear {summary['clearedByMoves']}. Made in this order, each adds nothing:",
        False: "By hand:",
    }
    for number, step in enumerate(steps, 1):
        if heading := headings.pop(step["kind"] == "move", ""):
            lines += ["", heading]
        start = f"{number:>{len(str(len(steps)))}}. "
        lines.append(f"{start}Clears {step['clears']}: {step['code']} {step['title']}")
        lines += [" " * len(start) + line for line in _details(step)]
    if history := plan["history"]:
        most = max(size["violations"] for size in history) or 1
        lines += ["", "The baseline over time:"]
        for size in history:
            count = f"{size['violations']:>{len(str(most))}}"
            bar = "#" * -(-_BAR * size["violations"] // most)
            lines.append(f"  {size['date']}  {size['commit'][:8]}  {count}  {bar}".rstrip())
    return "".join(f"{printable(line)}\n" for line in lines)


def _details(step: dict[str, Any]) -> Iterator[str]:
    if step["kind"] == "move":
        yield step["command"]
    elif cut := step.get("cut"):
        names = capped(cut["names"], _MOST_NAMES)
        link = f"{cut['importer']} -> {cut['imported']}"
        yield f"best cut: {link} ({names}), which frees {cut['frees']}"
        yield f"more: inwards cycles {cut['importer']}"
    else:
        if most := ", ".join(f"{t['name']} ({t['findings']})" for t in step["targets"]):
            yield f"most: {most}"
        yield "first: {file}:{line}".format_map(step["violations"][0])
        yield f"fix: {step['fix']}"
        if step["code"] == CYCLES:
            yield "more: inwards cycles"
