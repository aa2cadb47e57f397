"""A project's config, read and checked."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from inwards_engine.base.errors import ConfigError
from inwards_engine.base.place import Place
from inwards_engine.config.contexts import Contexts
from inwards_engine.config.layers import Layers
from inwards_engine.config.options import RuleOptions
from inwards_engine.config.rule_settings import read_rule_settings
from inwards_engine.config.shapes import read_shapes
from inwards_engine.config.specs import Key
from inwards_engine.config.table import ConfigTable
from inwards_engine.config.wildcards import SegmentPatterns

if TYPE_CHECKING:
    from inwards_engine.config.positions import Positions

Options = TypeVar("Options", bound=RuleOptions)
Value = TypeVar("Value")


def parse_toml(text: str, path: str = "pyproject.toml") -> dict[str, Any]:
    # A warm check has the document in its cache.
    import tomli

    try:
        return tomli.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise ConfigError(path, f"not valid TOML: {error}") from None


def tool_table(document: dict[str, Any], name: str) -> Any:
    tools = document.get("tool")
    return tools.get(name) if isinstance(tools, dict) else None


def strings_at(value: object, keys: Sequence[str]) -> Iterator[str]:
    """Yield the strings below some keys. An array on the way stands for its items, as does "*"."""
    if isinstance(value, list):
        for item in value:
            yield from strings_at(item, keys)
    elif isinstance(value, dict) and keys:
        inner = list(value.values()) if keys[0] == "*" else value.get(keys[0])
        yield from strings_at(inner, keys[1:])
    elif isinstance(value, str) and not keys:
        yield value


def table_of(text: str, path: str = "pyproject.toml") -> Any:
    """Return `[tool.inwards]` as it is written, or None. Broken TOML raises ConfigError."""
    return tool_table(parse_toml(text, path), "inwards")


class Config:
    """A checked `[tool.inwards]` table, with its templates expanded.

    Most attributes are the key of that name; docs/configuration.md says what each means.
    """

    def __init__(self, path: str, text: str, document: dict[str, object] | None = None) -> None:
        self.path = path = os.path.abspath(path)
        self.folder = os.path.dirname(path)
        self.text = text
        self.document: dict[str, object] = parse_toml(text, path) if document is None else document
        self.at = Key(path, ("tool", "inwards"))
        written = tool_table(self.document, "inwards")
        if written is None:
            raise ConfigError(path, "has no [tool.inwards] table. `inwards init` writes one.")
        # A table for a newer version may have keys that this one lacks, so the version comes first.
        if isinstance(written, dict) and (key := "required-version") in written:
            ConfigTable.fields[key].spec.read(written[key], self.at / key)
        table = ConfigTable.spec().read(written, self.at)
        if not table.layers and not table.contracts and text:
            raise (self.at / "layers").error("is required, unless there are contracts.")
        self.given = table.given
        self.written_root = table.root
        self.roots = _roots(self.folder, table)
        self.layers = Layers(table)
        self.contexts = Contexts(table)
        self.contracts = table.contracts
        self.shapes = read_shapes(table)
        self.name_rules = table.names
        self.excluded = SegmentPatterns(table.exclude)
        self.rules = read_rule_settings(table, self.layers, self.excluded)
        self.cycles = table.cycles
        self.ignored = SegmentPatterns(table.ignore, has_wildcards=False)
        self.generated = SegmentPatterns(table.generated)
        self.namespace_packages = table.namespace_packages
        self.string_references = table.string_references
        self.diagrams = table.diagrams
        self.stop_gate = table.stop_gate
        self.escalate_after = table.escalate_after
        self.agent_suppressions = table.agent_suppressions
        self.run_log = table.run_log
        # The top-level packages that layers and contracts name: nothing inside them is skipped.
        self.top_packages = self.layers.top_packages.union(
            *(contract.top_packages for contract in self.contracts)
        )
        self._positions: Positions | None = None
        self._derived: dict[object, Any] = {}
        self._shown_layers = self.layers if self.layers.all or not self.contracts else None

    @classmethod
    def bare(cls, folder: str, roots: list[str]) -> Config:
        """Return a config with no layers, for looking at a project that has none yet."""
        path = os.path.join(os.path.abspath(folder), "pyproject.toml")
        return cls(path, "", {"tool": {"inwards": {"root": roots}}})

    @property
    def shown_layers(self) -> Layers:
        """The layers to draw and to name. If the table has none, those of a `layers` contract."""
        if self._shown_layers is None:
            from inwards_engine.config.contract_layers import layers_of

            self._shown_layers = layers_of(self.contracts, self.at) or self.layers
        return self._shown_layers

    @property
    def has_cycle_graph(self) -> bool:
        """Does `cycles` name a graph that this project has?"""
        return any(graph != "contexts" or self.contexts.entries for graph in self.cycles)

    def is_on(self, code: str) -> bool:
        return self.rules[code].is_on

    def has_work_for(self, code: str) -> bool:
        """Is a rule on, and does the table describe the thing that it checks?"""
        described: object = True
        match code:
            case "INW002" | "INW003":
                described = self.contexts.entries
            case "INW004":
                described = self.has_cycle_graph
            case "INW007":
                described = self.shapes or self.name_rules
            case "INW008":
                described = self.shapes
            case "INW101":
                described = self.contracts
        return self.is_on(code) and bool(described)

    def options(self, record: type[Options]) -> Options:
        """Return a rule's options, defaults included: `config.options(ThinEndpointOptions)`."""
        written = self.rules[record.code].options
        return written if isinstance(written, record) else record.defaults()

    def derived(self, build: Callable[[Config], Value]) -> Value:
        """Return `build(config)`, worked out once. A daemon keeps its config over many checks."""
        if build not in self._derived:
            self._derived[build] = build(self)
        built: Value = self._derived[build]
        return built

    def place_of(self, at: Key) -> Place:
        """Return where a value, or a table's header, stands in the config file."""
        if self._positions is None:
            from inwards_engine.config.positions import Positions

            self._positions = Positions(self.path, self.text)
        return self._positions.place_of(at.path)


def _roots(folder: str, table: ConfigTable) -> list[str]:
    is_list = isinstance(table.root, list)
    roots = []
    for index, written in enumerate(table.root if isinstance(table.root, list) else [table.root]):
        roots.append(os.path.normpath(os.path.join(folder, written)))
        if "\0" in written or not os.path.isdir(roots[-1]):
            at = table.at / "root"
            raise (at / index if is_list else at).error(f'"{written}" is not a folder.')
    return list(dict.fromkeys(roots))
