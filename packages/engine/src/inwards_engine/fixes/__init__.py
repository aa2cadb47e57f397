"""Edits that remove a finding, for `check --fix` and for editors.

`safe_edits` and `suppression_edits` take a finding and its report's `codebase`. They return
edits of the finding's own file that do not overlap, or none if there is no such fix.

Invariant: a safe fix leaves every name bound to the object that it had. In doubt there is no fix.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from inwards_engine.fixes.comments import suppression_edits
from inwards_engine.fixes.planning import FixedFile, edits_for, plan
from inwards_engine.fixes.reexports import Doors
from inwards_engine.fixes.text import Edit, applied

if TYPE_CHECKING:
    from inwards_engine.codebase import Codebase
    from inwards_engine.findings import Finding

__all__ = ["Edit", "FixedFile", "applied", "plan", "safe_edits", "suppression_edits"]


def safe_edits(finding: Finding, codebase: Codebase) -> list[Edit]:
    """Return the edits that `--fix` would make for one finding."""
    file = codebase.index.file_at(finding.path)
    return edits_for([finding], codebase.source(file), Doors(codebase))[0] if file else []
