"""INW000: a file or folder cannot be read, so nothing in it was checked."""

import os
from collections.abc import Iterator

from inwards_engine.base.place import Place
from inwards_engine.config.config import Config
from inwards_engine.facts.store import UNREADABLE
from inwards_engine.graph.model import Model
from inwards_engine.rules.finding import Finding
from inwards_engine.rules.libraries import denials
from inwards_engine.tree.index import MAX_DEPTH


def check_files(model: Model) -> Iterator[Finding]:
    for file in model.checked:
        if fault := model.facts.imports_of(file).fault:
            place = Place(file.path, file.module)
            if fault[0] == UNREADABLE:
                # Of a named folder, the walk knows why it was not entered.
                folders = model.walk([file.path]).unreadable if os.path.isdir(file.path) else []
                yield _unreadable(place, folders[0][1] if folders else fault[1])
            # Test data in odd encodings is nobody's business while no rule would read it.
            elif _is_read(file.module, model.config):
                yield _undecodable(place, *fault)


def _undecodable(place: Place, subject: str, reason: str) -> Finding:
    return Finding(
        "INW000",
        place,
        subject,
        f"The file was not checked: {reason}.",
        "Save the file as UTF-8.",
        (f"Convert {place.module} to UTF-8, and remove any `coding:` comment at its top.",),
    )


def _is_read(module: str, config: Config) -> bool:
    if config.layers.of(module) or config.contexts.entries or "modules" in config.cycles:
        return True
    if any(module in denial.modules for denial in config.derived(denials)):
        return True
    if any(contract.reads(module) for contract in config.contracts):
        return True
    opt_in = (s for s in config.rules.values() if not s.rule.is_default)
    return any(s.rule.is_suppressible and s.reports_in(module) for s in opt_in)


def check_folders(model: Model) -> Iterator[Finding]:
    for folder, reason in model.tree.unreadable if model.named is None else ():
        yield _unreadable(Place(folder.path, folder.module), reason)


def _unreadable(place: Place, reason: str) -> Finding:
    fix = "Make it readable, or remove it."
    step = "Check that it is an ordinary file or folder, and that you have permission to read it."
    if place.module.count(".") >= MAX_DEPTH:
        fix = "Move it higher up, or remove it."
        step = f"Keep code within {MAX_DEPTH} folders of the root."
    return Finding(
        "INW000",
        place,
        UNREADABLE,
        f"This cannot be read, so it was not checked. {reason}.",
        fix,
        (step,),
    )
