"""Django loads the settings and each app's package and `apps` first. No model may load yet."""

import re
from collections.abc import Collection

from inwards_engine.config.patterns import is_test, last_of, parent_of
from inwards_engine.graph.model import Model

_DJANGO_MODEL = re.compile(
    r"(?m)^class \w+\([^)]*Model\b|^from django\.contrib\.[\w.]+ import models\b"
    r"|^from django\.contrib\.[\w.]+\.models import"
).search


def loaded_first(modules: Collection[str]) -> list[str]:
    apps = {parent_of(m) for m in modules if last_of(m) in ("apps", "models") and "." in m}
    return [
        module
        for module in sorted(modules)
        if module in apps or last_of(module) == "apps" or "settings" in module.split(".")[-2:]
        if not is_test(module)
    ]


def has_models(module: str, model: Model) -> bool:
    files = model.index.files_of(module) if "django" in model.graph.links(module) else []
    return any(_DJANGO_MODEL(model.source(file).text) for file in files)
