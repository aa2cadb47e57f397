"""An import that raises ImportError because of a cycle."""

from typing import NamedTuple


class Failure(NamedTuple):
    """`from base import name`, the importer's statement of that `number`, fails.

    It does so when `first` is imported first. `cycle` leads from the importer back to it.
    It is not `is_sure` if a branch that is skipped, or a call that imports, may prevent it.
    """

    importer: str
    number: int
    base: str
    name: str
    first: str
    cycle: tuple[str, ...]
    is_sure: bool = False
