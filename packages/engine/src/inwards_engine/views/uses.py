"""The imports of many files, kept between runs."""

import marshal
from collections.abc import Sequence
from typing import NamedTuple

from inwards_engine.graph.graph import Use
from inwards_engine.graph.model import Model
from inwards_engine.tree.index import File


class Uses(NamedTuple):
    """A file's imports in columns, which load and add up far sooner than a record for each."""

    targets: list[str]
    # Numbers with a space after each. The graph page takes them as they are.
    lines: str
    kinds: str

    def rows(self) -> list[Use]:
        lines, kinds = map(int, self.lines.split()), map(int, self.kinds.split())
        return list(zip(self.targets, lines, kinds, strict=True))

    def targets_of(self, kind: int) -> list[str]:
        rows = self.rows() if f"{kind} " in self.kinds else ()
        return [target for target, _, own in rows if own == kind]


def uses_in(files: Sequence[File], model: Model) -> list[Uses]:
    return [Uses(*marshal.loads(packed)) for packed in model.per_file(_packed_uses, files)]


def _packed_uses(file: File, model: Model) -> bytes:
    """They are kept in the cache, which every check loads. Bytes cost it next to nothing."""
    uses = model.graph.uses(file)
    lines = "".join(f"{line} " for _, line, _ in uses)
    kinds = "".join(f"{kind} " for _, _, kind in uses)
    return marshal.dumps(([target for target, _, _ in uses], lines, kinds))
