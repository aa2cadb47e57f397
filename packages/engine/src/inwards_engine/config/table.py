"""Every key of `[tool.inwards]`, with its type, default and meaning."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, TypeVar

from inwards_engine.base.version import __version__
from inwards_engine.config.catalog import RULES, Rule
from inwards_engine.config.options import LIBRARY_OPTIONS, CodeRuleOptions, RuleOptions
from inwards_engine.config.patterns import (
    LIBRARY,
    MODULES,
    Pattern,
    layer_entry,
    module_entry,
    package_selector,
    with_marks,
)
from inwards_engine.config.specs import (
    ANY_TABLE,
    FLAG,
    TEXT,
    Field,
    Key,
    Spec,
    Table,
    array,
    choice,
    either,
    fixed_keys,
    integer,
    named,
    on_demand,
    optional,
    or_default,
    or_empty,
    required,
)

if TYPE_CHECKING:
    from inwards_engine.config.contracts import Contract

T = TypeVar("T")
# `true`, a severity, or the rule's options, which are read once the rule is known.
RoleSetting = bool | str | dict[str, object]


def _version(text: str, at: Key) -> str:
    parts = text.split(".")
    if len(parts) != 3 or not all(part.isascii() and part.isdigit() for part in parts):
        raise at.error(f'must be three numbers, such as "{__version__}".')
    if [int(part[:20]) for part in parts] > [int(part) for part in __version__.split(".")]:
        raise at.error(f"needs Inwards {text} or newer, and this is {__version__}. Upgrade it.")
    return text


def _generated(text: str, at: Key) -> str:
    segments = text.removeprefix("!").removeprefix("/").split(".")
    is_names = all(s and f"_{s}".replace("*", "").replace("?", "").isidentifier() for s in segments)
    if not is_names or not text.strip("!*?./"):
        raise at.error(f'"{text[:80]}" must be module names with "*" or "?", such as "*_pb2".')
    return text


def _member(text: str, at: Key) -> str:
    stem = text.removesuffix("/") if text.endswith("/") else text.removesuffix(".py")
    outside = re.sub(r"\[!?\]?[^\]]*\]", "_", stem)
    ranges = (re.findall(r"(.)-(.)", inside) for inside in re.findall(r"\[!?([^\]]*)\]", stem))
    if not stem or re.search(r"[./\\\[]", outside) or any(a > b for r in ranges for a, b in r):
        raise at.error(
            f'"{text[:80]}" is not a member pattern. Write a glob for one name, '
            'ending in ".py" for a module only or in "/" for a folder only.'
        )
    return text


def _not_only_negated(entries: list[T], at: Key) -> list[T]:
    if entries and all(str(entry).startswith("!") for entry in entries):
        raise at.error('has only "!" entries. Add one for them to leave something out of.')
    return entries


def _excluded(text: str, at: Key) -> str:
    if not text.strip("!*?./"):
        raise at.error(f'"{text[:80]}" must name some code, such as "migrations".')
    return text


def _diagram_path(text: str, at: Key) -> str:
    parts = text.replace("\\", "/").split("/")
    if not parts[0] or parts[0].endswith(":") or ".." in parts:
        raise at.error(f'"{text[:80]}" must stay inside the folder of the config file.')
    return text


def _contracts() -> Spec[list[Contract]]:
    from inwards_engine.config.contracts import CONTRACTS

    return CONTRACTS


def options_class(rule: Rule) -> type[RuleOptions]:
    """Return the record of a rule's options. Those of opt-in rules are imported on demand."""
    if not rule.ignores_test_modules:
        return next((one for one in LIBRARY_OPTIONS if one.code == rule.code), RuleOptions)
    from inwards_engine.config.code_options import CODE_OPTIONS
    from inwards_engine.config.fastapi_options import FASTAPI_OPTIONS

    known = (*CODE_OPTIONS, *FASTAPI_OPTIONS)
    return next((record for record in known if record.code == rule.code), CodeRuleOptions)


def _options_field(rule: Rule) -> Field:
    return Field(on_demand(dict, lambda: options_class(rule).spec()), rule.summary)


_MEMBERS = array(TEXT.then(_member))
_PACKAGES = array(with_marks(package_selector, "!"), 1)
_SEVERITY = choice("error", "warning")
_ROLE_SETTING: Spec[RoleSetting] = either(choice(True, "error", "warning"), ANY_TABLE)
_SWITCHABLE = [code for code in RULES if code != "INW000"]
_CODES = array(choice(*_SWITCHABLE))


class LayerTable(Table):
    name: str = required(TEXT, "Unique among the layers.")
    modules: list[Pattern] = required(
        array(with_marks(layer_entry, "!")).then(_not_only_negated),
        "The prefixes and selectors that the layer owns.",
    )
    allow_libraries: list[str] | None = optional(
        array(LIBRARY), "The only third-party code that it may import."
    )
    deny_libraries: list[str] | None = optional(
        array(LIBRARY), "Libraries it may not import; replaces the default."
    )
    extend_deny_libraries: list[str] = or_default(array(LIBRARY), [], "Further denied libraries.")
    allow_type_imports: bool = or_default(
        FLAG, False, "Exempt its imports under TYPE_CHECKING, and those of its stubs."
    )
    template: str | None = optional(TEXT, "Make one layer for each role of this template.")


class ContextTable(Table):
    name: str = required(TEXT, "Unique among the contexts.")
    modules: list[Pattern] = required(
        MODULES.then(_not_only_negated),
        "Its prefixes. A selector makes one context for each match.",
    )
    public: list[Pattern] = or_default(
        array(with_marks(module_entry, "=", "!")),
        [],
        'What outsiders may import; "=a.b" is that module alone.',
    )
    depends_on: list[str] = or_default(array(TEXT, unique=True), [], "The contexts it may import.")
    allow_type_imports = LayerTable.allow_type_imports
    template: str | None = optional(TEXT, "Add this template's public modules.")


class ShapeTable(Table):
    packages: list[Pattern] = required(_PACKAGES, "The packages that have this shape.")
    allow: list[str] | None = optional(
        _MEMBERS, "The only members it may hold, besides the required ones."
    )
    require: list[str] = or_empty(_MEMBERS, list, "Members that it must hold.")
    forbid: list[str] = or_empty(_MEMBERS, list, "Members that it may never hold.")
    extra: str | None = optional(_SEVERITY, "The severity of a member outside `allow`.")
    hints: list[str] = or_empty(array(TEXT), list, "Sentences added to the fix steps.")
    template: str | None = optional(TEXT, "Take defaults from this template.")


class NameRule(Table):
    pattern: str = required(TEXT.then(_member), "A member pattern.")
    only_in: list[Pattern] = required(_PACKAGES, "The packages that may hold a match.")


class Template(Table):
    roles: list[str] = or_empty(
        array(TEXT), list, 'Modules of a slice, innermost first; "a | b" are siblings.'
    )
    public: list[str] = or_default(array(TEXT), [], "Public modules, relative to the context.")
    allow = ShapeTable.allow
    require = ShapeTable.require
    forbid = ShapeTable.forbid
    extra = ShapeTable.extra
    hints = ShapeTable.hints
    rules: dict[str, dict[str, RoleSetting]] = or_default(
        named(named(_ROLE_SETTING)), {}, "The opt-in rules of each role, by rule name."
    )


class RulesTable(Table):
    # Each rule's name is a key too, for its options.
    select: list[str] = or_empty(
        array(choice(*RULES), 1), list, "The rules that are on, in place of the default."
    )
    extend_select: list[str] = or_default(_CODES, [], "Further rules that are on.")
    ignore: list[str] = or_default(_CODES, [], "Rules that are off.")
    severity: dict[str, str] = or_empty(
        fixed_keys(_SWITCHABLE, _SEVERITY), dict, "Severity by rule code."
    )

    def options_of(self, rule: Rule) -> RuleOptions | None:
        options = self.value_of(rule.name) if rule.name in self.given else None
        return options if isinstance(options, RuleOptions) else None


RulesTable.fields |= {RULES[code].name: _options_field(RULES[code]) for code in _SWITCHABLE}


class ConfigTable(Table):
    """`[tool.inwards]` itself."""

    root: str | list[str] = or_default(
        either(TEXT, array(TEXT, 1, unique=True)),
        ".",
        "The folder, or folders, where module names start.",
    )
    layers: list[LayerTable | list[LayerTable]] = or_empty(
        array(either(LayerTable.spec(), array(LayerTable.spec(), 2)), 1),
        list,
        "Innermost first. An array holds siblings.",
    )
    required_version: str | None = optional(
        TEXT.then(_version), "The oldest Inwards that may read this table."
    )
    ignore: list[str] = or_default(
        array(TEXT).then(_not_only_negated), [], "Code that needs no layer, such as tests."
    )
    exclude: list[str] = or_default(
        array(TEXT.then(_excluded)).then(_not_only_negated),
        [],
        "Code that draws no finding, but may be imported.",
    )
    generated: list[str] = or_default(
        array(TEXT.then(_generated)).then(_not_only_negated),
        ["*_pb2", "*_pb2_grpc", "_version"],
        "Modules that exist only after a build.",
    )
    namespace_packages: list[str] = or_default(
        array(LIBRARY), [], "Packages that other distributions add to."
    )
    string_references: list[str] = or_default(
        array(choice("django"), unique=True), [], "Frameworks whose strings count as imports."
    )
    cycles: list[str] = or_default(
        array(choice("modules", "contexts", "failing"), unique=True),
        ["contexts"],
        "The graphs that may hold no cycle. `failing` reports only cycles that raise ImportError.",
    )
    contexts: list[ContextTable] = or_default(array(ContextTable.spec()), [], "Bounded contexts.")
    contracts: list[Contract] = or_empty(
        on_demand(list, _contracts), list, "Named rules on imports, beside the layers."
    )
    shape: list[ShapeTable] = or_default(array(ShapeTable.spec()), [], "What packages hold.")
    names: list[NameRule] = or_default(
        array(NameRule.spec()), [], "Where modules of some name belong."
    )
    templates: dict[str, Template] = or_default(
        named(Template.spec()), {}, "Layouts that repeat, by name."
    )
    diagrams: list[str] = or_default(
        array(TEXT.then(_diagram_path)), [], "Diagram files, or globs."
    )
    rules: RulesTable | None = optional(RulesTable.spec(), "Which rules are on, and their options.")
    escalate_after: int = or_default(integer(1), 3, "Tries before hooks send an agent to the user.")
    stop_gate: str = or_default(
        choice("changed", "project"), "changed", "What must be clean for a turn to end."
    )
    agent_suppressions: str = or_default(
        choice("deny", "allow"), "deny", "Whether hooks honour an agent's suppressions."
    )
    run_log: bool = or_default(FLAG, False, "Write .inwards/runs.jsonl.")
