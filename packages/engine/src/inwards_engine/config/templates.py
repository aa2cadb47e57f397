"""Look up a template and its roles."""

from __future__ import annotations

from inwards_engine.base.errors import did_you_mean
from inwards_engine.config.patterns import is_import_name
from inwards_engine.config.table import ConfigTable, ContextTable, LayerTable, ShapeTable, Template


def template_of(
    user: LayerTable | ContextTable | ShapeTable, table: ConfigTable
) -> Template | None:
    name = user.template
    if name is None:
        return None
    if name not in table.templates:
        hint = did_you_mean(name, table.templates)
        raise (user.at / "template").error(f'no template is named "{name}".{hint}')
    return table.templates[name]


def roles_of(template: Template) -> list[list[str]]:
    """Return a template's roles, innermost first, with siblings together."""
    groups = [[role.strip() for role in item.split("|")] for item in template.roles]
    seen: set[str] = set()
    for index, group in enumerate(groups):
        at = template.at / "roles" / index
        for role in group:
            if not is_import_name(role):
                raise at.error(f'"{role[:80]}" is not a module name.')
            if role in seen:
                raise at.error(f'the role "{role}" is listed twice.')
            seen.add(role)
    return groups
