"""tach's globs, for paths and for modules."""

import re
from functools import cache
from itertools import product

_PARTS = re.compile(r"(?:^|(?<=/))\*\*(?:/|$)|\*+|\?|\[!?[^\]]+\]|\{[^{}]*\}|\\?.", re.DOTALL)


def has_glob(text: str) -> bool:
    return any(mark in text for mark in "*?[{")


@cache
def _regex(glob: str) -> str:
    def translated(found: re.Match[str]) -> str:
        part = found[0]
        if part[0] == "*":
            is_whole = part == "**" and found.end() == len(glob) and glob[-3:-2] in ("", "/")
            return "(?:.*/)?" if part == "**/" else ".*" if is_whole else "[^/]*"
        if part[0] == "[" and len(part) > 1:
            listed = re.escape(part[1:-1].removeprefix("!")).replace(r"\-", "-")
            return f"[{'^' * part.startswith('[!')}{listed}]"
        if part[0] == "{" and len(part) > 1:
            return f"(?:{'|'.join(map(_regex, part[1:-1].split(',')))})"
        return "[^/]" if part == "?" else re.escape(part[-1])

    return _PARTS.sub(translated, glob)


def matches_text(glob: str, path: str) -> bool:
    try:
        return re.fullmatch(_regex(glob), path) is not None
    except re.error:  # a range that runs backwards
        return False


def matches_module(glob: str, module: str) -> bool:
    """`a.**` takes in `a` itself."""
    path = module.replace(".", "/")
    globs = {glob, glob.removesuffix(".**")}
    return any(matches_text(one.replace(".", "/"), path) for one in globs)


def matches_path(glob: str, path: str, is_folder: bool) -> bool:
    """Match as .gitignore does: a pattern without an inner slash is for a name at any depth."""
    body = glob.removesuffix("/")
    anchored = body.removeprefix("/") if "/" in body else f"**/{body}"
    return (is_folder or body == glob) and matches_text(anchored, path)


def as_entries(glob: str) -> list[str] | None:
    """Spell a module glob as entries, if they can say it. Our `**` never stands for nothing."""
    if any(mark in glob for mark in "?[{") or glob.count("*") > 6:
        return None
    choices = [("", "**") if part == "**" else (part,) for part in glob.split(".")]
    entries = (".".join(filter(None, parts)) for parts in product(*choices))
    return list(dict.fromkeys(filter(None, entries)))
