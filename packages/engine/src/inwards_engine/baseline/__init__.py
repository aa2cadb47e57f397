"""The baseline: violations that a project has accepted for now.

Invariant: it never grows unless it is told to, and an entry goes only when a whole check that
could have found its violation did not.
"""

from __future__ import annotations

from inwards_engine.baseline.matching import accept, accepted_by

TYPE_CHECKING = False
if TYPE_CHECKING:
    from inwards_engine.baseline.updating import Update

__all__ = ["Update", "accept", "accepted_by"]


def __getattr__(name: str) -> object:
    # Every check imports this package, and few write a baseline.
    if name != "Update":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from inwards_engine.baseline.updating import Update

    return Update
