"""Keep results within what hosts pass on to a model, and say what was left out."""

import json
from collections.abc import Callable
from typing import Any

Fields = dict[str, Any]

# Claude Code cuts a result at 25,000 tokens and Codex near 10,000; a token is 3 to 4 bytes.
MAX_BYTES = 30_000
# No list of findings that is longer than this can fit.
MAX_ITEMS = 128


def as_json(fields: Fields) -> str:
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))


def fits(text: str) -> bool:
    return len(text.encode(errors="replace")) <= MAX_BYTES


def largest_fitting(most: int, build: Callable[[int], Fields]) -> Fields:
    """Return `build(n)` for the largest n up to `most` whose JSON fits, or else `build(0)`."""
    low, high, trial = 0, most, most
    while low < high:
        low, high = (trial, high) if fits(as_json(build(trial))) else (low, trial - 1)
        trial = (low + high + 1) // 2
    return build(low)


def shortened(value: Any, most: int) -> Any:
    """Cut every list in a JSON value to `most` items."""
    if isinstance(value, dict):
        return {key: shortened(item, most) for key, item in value.items()}
    return [shortened(item, most) for item in value[:most]] if isinstance(value, list) else value
