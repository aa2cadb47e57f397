"""Turn the settings of `tach check-external` into those of INW103 and INW104."""

from typing import Any

from inwards_cli.migrate.settings import Settings
from inwards_engine.config.patterns import is_import_name

_UNUSED = "unused_external_dependencies"


def dependency_rules(settings: Settings, rules: Settings) -> dict[str, Any]:
    """Return `[tool.inwards.rules]`. It is empty if nothing shows that the command is in use."""
    level = rules.choice(_UNUSED, "error", "warn", "off")
    if not settings.get("external") and (_UNUSED not in rules or level == "off"):
        return {}
    table: dict[str, Any] = {"extend-select": ["INW103"]}
    ignored = [name for name in excluded_libraries(settings) if is_import_name(name)]
    options = {"import-names": _renames(settings), "ignore": ignored}
    table["undeclared-dependency"] = {key: value for key, value in options.items() if value}
    if level != "off":
        table["extend-select"].append("INW104")
        table["severity"] = {"INW104": "error"} if level == "error" else {}
        excluded = settings.table("external").texts("exclude")
        table["unused-dependency"] = {"ignore": excluded} if excluded else {}
    return {key: value for key, value in table.items() if value}


def excluded_libraries(settings: Settings) -> list[str]:
    """Return the import names of `exclude`, which may hold the names of distributions too."""
    renames = _renames(settings)
    excluded = settings.table("external").texts("exclude")
    return [name for one in excluded for name in renames.get(one, [one.replace("-", "_")])]


def _renames(settings: Settings) -> dict[str, list[str]]:
    external = settings.table("external")
    names: dict[str, list[str]] = {}
    for text in external.texts("rename"):
        module, _, distribution = (part.strip() for part in text.partition(":"))
        if not distribution or not is_import_name(module):
            raise external.error("rename", f'"{text[:80]}" is not of the form module:distribution.')
        names.setdefault(distribution, []).append(module)
    return names
