"""The imports of many files, kept between runs."""

import marshal
from collections.abc import Iterator, Sequence

from inwards_engine.graph.graph import Use
from inwards_engine.graph.model import Model
from inwards_engine.tree.index import File


def uses_in(files: Sequence[File], model: Model) -> Iterator[list[Use]]:
    return map(marshal.loads, model.per_file(_packed_uses, files))


def _packed_uses(file: File, model: Model) -> bytes:
    """They are kept in the cache, which every check loads. Bytes cost it next to nothing."""
    return marshal.dumps(model.graph.uses(file))
