"""Which rules a config turns on, as `inwards/rules@1` and as a table."""

from typing import Any

from inwards_engine.base.errors import shown_path
from inwards_engine.config.config import Config
from inwards_engine.config.rule_settings import RuleSetting

_SOURCES = {"fixed": "always on", "not-selected": "not in rules.select"}


def listing(config: Config | None) -> dict[str, Any]:
    """Describe every rule under a config, or with None as it is by default."""
    switches = (config or Config.bare(".", ["."])).rules
    return {
        "schema": "inwards/rules@1",
        "config": config and shown_path(config.path),
        "rules": [_row(switch) for switch in switches.values()],
    }


def _row(switch: RuleSetting) -> dict[str, Any]:
    rule = switch.rule
    scope = switch.modules
    return {
        "code": rule.code,
        "name": rule.name,
        "summary": rule.summary,
        "enabled": switch.is_on,
        "severity": switch.severity_in_force,
        "default": "on" if rule.is_default else "off",
        "source": dict(zip(("kind", "keys"), switch.origin, strict=True)),
        "severitySource": dict(zip(("kind", "keys"), switch.severity_origin, strict=True)),
        **({"modules": [str(pattern) for pattern in scope]} if scope else {}),
        "docs": rule.docs,
    }


def listing_table(listed: dict[str, Any]) -> str:
    rows = [("CODE", "NAME", "STATE", "SEVERITY", "SOURCE")] + [
        (row["code"], row["name"], "on" if row["enabled"] else "off", row["severity"], _source(row))
        for row in listed["rules"]
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    heading = (
        f"As set by [tool.inwards] in {listed['config']}:"
        if listed["config"]
        else "No [tool.inwards] table was found, so these are the defaults:"
    )
    return "\n".join([heading, "", *lines, "", "`inwards rule CODE` explains a rule.", ""])


def _source(row: dict[str, Any]) -> str:
    kind, keys = row["source"]["kind"], row["source"]["keys"]
    parts = [_SOURCES.get(kind) or ", ".join(keys) or kind]
    parts += [f"severity from {key}" for key in row["severitySource"]["keys"]]
    parts += [f"only in {', '.join(row['modules'])}"] if "modules" in row else []
    return "; ".join(parts)
