"""Lay `inwards/why@1` out for people."""

from typing import Any

from inwards_engine.base.wording import counted
from inwards_engine.report.formats.wording import printable


def why_text(answer: dict[str, Any]) -> str:
    origin, target = (f'{answer[end]["kind"]} "{answer[end]["name"]}"' for end in ("from", "to"))
    chains, total, cut = answer["chains"], answer["totalChains"], answer["cut"]
    if not chains:
        said = f"No chain of imports leads from {origin} to {target}. {answer.get('hint', '')}"
        return printable(said.rstrip()) + "\n"
    lines = [f"{origin[0].upper()}{origin[1:]} reaches {target} by {counted(total, 'chain')}."]
    for number, chain in enumerate(chains, 1):
        lines += ["", f"{number}. {chain[0]['importer']}", *map(_hop, chain)]
    lines += [""] * (total > len(chains)) + _left_out(total - len(chains), "chain")
    cut_size = answer.get("totalCut", len(cut))
    lines += ["", f"To separate them, cut {counted(cut_size, 'import')}:"]
    lines += [f"   {hop['file']}:{hop['line']} imports {_target(hop)}" for hop in cut]
    lines += [f"   {line}" for line in _left_out(cut_size - len(cut), "import")]
    return "".join(f"{printable(line)}\n" for line in lines)


def _hop(hop: dict[str, Any]) -> str:
    return f"   -> {_target(hop)}  {hop['file']}:{hop['line']}"


def _target(hop: dict[str, Any]) -> str:
    kind = "" if hop["kind"] == "load-time" else f" ({hop['kind']})"
    return f"{hop['imported']}{kind}"


def _left_out(count: int, noun: str) -> list[str]:
    return [f"{counted(count, f'more {noun}')}; --limit 0 shows all."] if count else []
