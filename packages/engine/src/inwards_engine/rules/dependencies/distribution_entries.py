"""Part of INW005: a library entry that names a distribution, and so matches no import."""

from collections.abc import Iterator

from inwards_engine.base.wording import listed
from inwards_engine.config.config import tool_table
from inwards_engine.config.patterns import top_of
from inwards_engine.config.specs import Key
from inwards_engine.graph.model import Model
from inwards_engine.rules.finding import PROJECT, WARNING, Finding


def check(model: Model) -> Iterator[Finding]:
    if model.named is None:
        # What is kept goes when the config or the set of modules changes.
        misnamed = model.kept_while(__name__, 0, lambda: list(_misnamed(model)))
        yield from (found for top, found in misnamed if not _is_imported(top, model))


def _is_imported(top: str, model: Model) -> bool:
    """An old release of a library may have had the distribution's name."""
    named = (name for file in model.mentioning(top) for name in model.graph.modules_named(file))
    return top in map(top_of, named)


def _misnamed(model: Model) -> Iterator[tuple[str, Finding]]:
    from inwards_engine.rules.dependencies.import_names import known_import_names
    from inwards_engine.rules.dependencies.records import normalised

    config, known = model.config, known_import_names()
    for at, entry in _entries(tool_table(config.document, "inwards"), config.at):
        top = top_of(entry)
        names = known.get(normalised(top), ())
        is_import_name = top in map(top_of, names)
        if names and not is_import_name and not model.index.find(top):
            found = Finding(
                "INW005",
                config.place_of(at),
                f"distribution {entry}",
                f'"{top}" names a distribution, which is imported as {listed(names)}. '
                "So the entry has no effect.",
                "Write the name that follows `import`.",
                (f'Ask the user to replace "{top}" with {listed(names)}.',),
                WARNING,
                stands_for=PROJECT,
            )
            yield top, found


def _entries(value: object, at: Key) -> Iterator[tuple[Key, str]]:
    """Yield the strings of each list of libraries, and of the targets of contracts."""
    if isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _entries(inner, at / step)
    elif isinstance(value, str) and at.path[-1] != "reason":
        is_listed = any(str(step).endswith(("libraries", "targets")) for step in at.path[3:])
        yield from [(at, value)] if is_listed else ()
