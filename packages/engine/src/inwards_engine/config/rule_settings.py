"""Which rules are on, how severe they are, where they report, and their options."""

from __future__ import annotations

from inwards_engine.base.errors import did_you_mean
from inwards_engine.config.catalog import RULES, Rule
from inwards_engine.config.layers import Layers
from inwards_engine.config.options import CodeRuleOptions, RuleOptions
from inwards_engine.config.patterns import Owners, Pattern, is_test
from inwards_engine.config.specs import Key
from inwards_engine.config.table import ConfigTable, RoleSetting, RulesTable, options_class
from inwards_engine.config.templates import roles_of
from inwards_engine.config.wildcards import SegmentPatterns

# A kind, as `inwards/rules@1` names them, and the keys under `[tool.inwards]` that say so.
Origin = tuple[str, list[str]]
# What a template says of a rule for one role: the role's modules, the setting, and its key.
_RoleUse = tuple[list[Pattern], RoleSetting, Key]


class RuleSetting:
    """What a config says of one rule.

    `severity` is empty, and `options` None, unless the config sets them.
    """

    __slots__ = (
        "_excluded",
        "_scope",
        "is_on",
        "options",
        "origin",
        "rule",
        "severity",
        "severity_origin",
        "table_at",
    )

    def __init__(self, rule: Rule, rules: RulesTable, excluded: SegmentPatterns) -> None:
        self._excluded = excluded
        self.rule = rule
        self.is_on = rule.is_default
        self.origin: Origin = ("default" if rule.is_default else "opt-in", [])
        self.severity = rules.severity.get(rule.code, "")
        self.severity_origin: Origin = (
            ("severity", ["rules.severity"]) if self.severity else ("default", [])
        )
        self.options = rules.options_of(rule)
        self.table_at = self.options.at if self.options else None
        self._scope: Owners[None] | None = None
        if rule.code == "INW000":
            self.origin = ("fixed", [])
        elif rule.code in rules.ignore:
            self.is_on, self.origin = False, ("ignore", ["rules.ignore"])
        elif rule.code in rules.select:
            self.is_on, self.origin = True, ("select", ["rules.select"])
        elif rule.code in rules.extend_select:
            self.is_on, self.origin = True, ("extend-select", ["rules.extend-select"])
        elif rules.select:
            self.is_on, self.origin = False, ("not-selected", ["rules.select"])

    def __repr__(self) -> str:
        return f"<RuleSetting {self.rule.code} {'on' if self.is_on else 'off'}>"

    @property
    def severity_in_force(self) -> str:
        """The config's, or else the rule's own. A single finding may be milder than that."""
        return self.severity or self.rule.severity

    @property
    def modules(self) -> list[Pattern] | None:
        """The entries that the rule is limited to, if it is."""
        return self.options.modules if self.options else None

    @property
    def scope(self) -> Owners[None] | None:
        """The modules that `modules` holds."""
        if self._scope is None and self.modules is not None:
            self._scope = Owners.of(self.modules)
        return self._scope

    def reports_in(self, module: str) -> bool:
        """Is the rule on for a module? Files that are not Python have no name, and count."""
        if not self.is_on or not module:
            return self.is_on
        if module in self._excluded:
            return False
        options = self.options
        checks_tests = isinstance(options, CodeRuleOptions) and options.check_tests
        if self.rule.ignores_test_modules and not checks_tests and is_test(module):
            return False
        return options is None or self.scope is None or module in self.scope


def read_rule_settings(
    table: ConfigTable, layers: Layers, excluded: SegmentPatterns
) -> dict[str, RuleSetting]:
    rules = table.rules or RulesTable.spec().read({}, table.at / "rules")
    settings = {code: RuleSetting(rule, rules, excluded) for code, rule in RULES.items()}
    for code, uses in _role_uses(table, layers).items():
        _apply_roles(settings[code], uses)
    guard = settings["INW015"]
    if guard.table_at and guard.options and not guard.options.value_of("role"):
        raise (guard.table_at / "role").error("is required.")
    return settings


def _role_uses(table: ConfigTable, layers: Layers) -> dict[str, list[_RoleUse]]:
    """Return, by rule code, what the templates say of a rule."""
    opt_in = {rule.name: code for code, rule in RULES.items() if not rule.is_default}
    uses: dict[str, list[_RoleUse]] = {}
    for name, template in table.templates.items():
        roles = [role for group in roles_of(template) for role in group]
        users = [layer for layer in layers.all if layer.written.template == name]
        if template.rules and not users:
            raise (template.at / "rules").error("has no effect: no layer uses this template.")
        for role, settings in template.rules.items():
            at = template.at / "rules" / role
            if role not in roles:
                raise at.error(f"is not one of the template's roles.{did_you_mean(role, roles)}")
            modules = [entry for layer in users if layer.role == role for entry in layer.entries]
            for rule_name, said in settings.items():
                if rule_name not in opt_in:
                    hint = did_you_mean(rule_name, opt_in)
                    raise (at / rule_name).error(f"is not the name of an opt-in rule.{hint}")
                uses.setdefault(opt_in[rule_name], []).append((modules, said, at / rule_name))
    return uses


def _apply_roles(setting: RuleSetting, uses: list[_RoleUse]) -> None:
    """Turn a rule on for the roles that ask for it. What `[tool.inwards.rules]` says wins."""
    scope_key = "role" if setting.rule.code == "INW015" else "modules"
    spec = options_class(setting.rule).spec()
    options: RuleOptions = setting.options or spec.read({}, Key())
    agreed: dict[str, object] = {}
    keys = [".".join(map(str, at.path[2:-1])) for _, _, at in uses]
    for (_, said, at), key in zip(uses, keys, strict=True):
        if isinstance(said, dict):
            for name in {"modules", scope_key} & set(said):
                raise (at / name).error("is filled in from the role, and cannot be set here.")
            read = spec.read(said, at)
            for name in said.keys() - options.given - agreed.keys():
                options.set_value(name, read.value_of(name))
        elif isinstance(said, str):
            if setting.severity_origin[0] != "severity":
                setting.severity, setting.severity_origin = said, ("template", [key])
            said = {"severity": said}
        else:
            continue
        for name, value in said.items():
            if agreed.setdefault(name, value) != value:
                raise at.error(f'another role gives this rule a different "{name}".')
    written = options.value_of(scope_key)
    owned = [entry for modules, _, _ in uses for entry in modules]
    options.set_value(scope_key, written + owned if isinstance(written, list) else owned)
    setting.options = options
    if not setting.is_on and setting.origin[0] != "ignore":
        setting.is_on, setting.origin = True, ("template", keys)
