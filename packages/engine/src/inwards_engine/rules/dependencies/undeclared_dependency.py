"""INW103: an imported library is not among the project's dependencies."""

from collections.abc import Iterator

from inwards_engine.graph.model import Model
from inwards_engine.rules.dependencies.uses import uses_of
from inwards_engine.rules.finding import Finding


def check(model: Model) -> Iterator[Finding]:
    uses = model.per_file(uses_of, model.checked)

    def work() -> list[Finding]:
        # A warm check has the answer, and imports nothing that reads or judges a manifest.
        from inwards_engine.rules.dependencies.clearing import judged

        return judged(dict(zip(model.checked, uses, strict=True)), model)

    if any(uses):
        is_whole = model.named is None
        yield from model.kept_while(__name__, uses, work) if is_whole else work()
