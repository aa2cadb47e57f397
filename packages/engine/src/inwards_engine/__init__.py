"""The Inwards engine: config, scanning, rules and reports.

Other packages use only what this module exports, and the public parts that README.md lists.
Each name is imported on first use, since a hook starts a fresh interpreter for every edit.
"""

__version__ = "0.8.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

_EXPORTS = {
    "casing": ("as_listed",),
    "codebase": ("Codebase",),
    "config.contexts": ("Context",),
    "config.discovery": (
        "CONFIG_NAME",
        "find_config",
        "folders_upward",
        "has_table",
        "workspace_members",
    ),
    "config.layers": ("Layer",),
    "config.model": ("Config", "parse_toml", "table_of"),
    "config.patterns": ("Owners", "Pattern", "is_within", "lineage"),
    "config.positions": ("Positions",),
    "config.specs": ("Key",),
    "edits": ("PlannedEdit", "between_markers", "carry_out"),
    "errors": (
        "ConfigError",
        "InwardsError",
        "closest",
        "did_you_mean",
        "run_command",
        "shown_path",
    ),
    "files": ("TOOLING_FOLDERS", "is_inside", "read_stamped", "read_text", "write_atomically"),
    "findings": ("ERROR", "WARNING", "Finding", "Place", "listed"),
    "git": ("ignored_among", "run_git", "work_tree_of"),
    "graph": ("cyclic_groups", "reachable", "shortest_path"),
    "identity": ("Identity", "cycle_links", "is_linked", "renamed", "split_new"),
    "index": ("SOURCE_SUFFIXES", "File"),
    "links": ("ENTERS", "ImportGraph", "links_of"),
    "parallel": ("parallel_map",),
    "policy": ("advise",),
    "project": ("BASELINE_NAME", "Project"),
    "report": ("Report",),
    "rules": ("RULES", "Rule"),
    "scan.kinds": ("ALL_KINDS", "DYNAMIC", "FUNCTION", "KIND_NAMES", "LOAD", "TYPE_ONLY"),
    "scan.source": ("Import", "Source"),
    "syntax.modules": ("parse_python",),
    "workspace": ("Workspace",),
}


def own_module(name: str) -> "ModuleType":
    """Import one of Inwards' own modules by name, without the cost of importing `importlib`."""
    return __import__(name, fromlist=["_"])  # inwards: ignore[INW011] reason="our own modules"


def __getattr__(name: str) -> object:
    for module, names in _EXPORTS.items():
        if name in names:
            globals()[name] = getattr(own_module(f"{__name__}.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
