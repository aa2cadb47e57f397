"""Word lists, counts and chains for messages."""

from collections.abc import Iterable, Sequence


def listed(names: Iterable[str], most: int = 5) -> str:
    """Quote a few names for a message, and count the rest."""
    quoted = [f'"{name}"' for name in names]
    if len(quoted) > most:
        return capped(quoted, most)
    return " and ".join(filter(None, (", ".join(quoted[:-1]), *quoted[-1:])))


def capped(items: Sequence[str], most: int) -> str:
    """Join up to `most` items with commas, and count the rest."""
    more = len(items) - most
    return ", ".join(items[:most]) + (f" and {more:,} more" if more > 0 else "")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def shown_chain(names: list[str]) -> str:
    """Join a chain or cycle with arrows, leaving out the middle of a long one."""
    if len(names) > 8:
        names = [*names[:4], f"({len(names) - 6:,} more)", *names[-2:]]
    return " -> ".join(names)


def escaped(text: str) -> str:
    """Spell out control characters, with which a text could hide a part of itself on a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."
