"""Django and Celery find some code by its place, with no import that a move could rewrite."""

import re
from collections.abc import Iterator
from itertools import product

from inwards_engine.config.patterns import is_within, last_of
from inwards_engine.move.codebase import Codebase
from inwards_engine.move.draft import Draft
from inwards_engine.tree.index import File

# By a module's name in an app, a text that shows that it is what that name suggests.
_ROLES = {
    "admin": r"admin\.(?:site\.)?register\b",
    "apps": r"AppConfig\)",
    "tasks": r"@[\w.]*task\b",
    "migrations": r"class Migration\(",
    "templatetags": r"\bLibrary\(",
    "management.commands": r"class Command\(",
    "models": r"(?ms)^from django\.(?:contrib|db)\b.*(?:Model\):|Field\(|ForeignKey\()",
}
_SCANNED = ("migrations", "templatetags", "management.commands")


def lost_places(draft: Draft, moved: list[File]) -> Iterator[str]:
    code, renamed = draft.code, draft.renaming.of
    for file, (role, clue) in product(moved, _ROLES.items()):
        app = f"{file.module}.".rpartition(f".{role}.")[0]
        if not app or not re.search(clue, code.source(file).text):
            continue
        finder = "Celery" if role == "tasks" else "Django"
        if not code.mentioning("autodiscover_tasks" if role == "tasks" else "django"):
            continue
        # What is inside `models` or `admin` loads because that package imports it.
        sought = file.module if role in _SCANNED else f"{app}.{role}"
        if not renamed(sought).endswith(sought[len(app) :]):
            yield f'{finder} finds "{sought}" by that name, and would not find "{renamed(sought)}".'
        elif role in ("models", "migrations"):
            if not is_within(renamed(file.module), renamed(app)):
                yield f'"{file.module}" would leave its Django app, from which its tables follow.'
            elif last_of(renamed(app)) != last_of(app) and not _has_label(app, code):
                yield (
                    f'Django names tables and migrations after "{last_of(app)}". '
                    f'Set `label = "{last_of(app)}"` in the AppConfig first.'
                )


def _has_label(app: str, code: Codebase) -> bool:
    files = code.index.files_of(f"{app}.apps")
    return any(re.search(r"(?m)^\s+label\b.*=", code.source(file).text) for file in files)


def is_setting(module: str, name: str, code: Codebase) -> bool:
    """Django and Flask take every name in capitals from a module of settings."""
    nearest = module.split(".")[-2:]
    readers = ["django.conf", "from_object"] if "settings" in nearest else ["from_object"]
    is_named = not {"settings", "config"}.isdisjoint(nearest)
    return name.isupper() and is_named and any(map(code.mentioning, readers))
