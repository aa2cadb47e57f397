"""The names that `__init__.py` exports lazily, for type checkers and editors."""

from types import ModuleType

from inwards_engine.casing import as_listed as as_listed
from inwards_engine.codebase import Codebase as Codebase
from inwards_engine.config.contexts import Context as Context
from inwards_engine.config.discovery import (
    CONFIG_NAME as CONFIG_NAME,
    find_config as find_config,
    folders_upward as folders_upward,
    has_table as has_table,
    workspace_members as workspace_members,
)
from inwards_engine.config.layers import Layer as Layer
from inwards_engine.config.model import (
    Config as Config,
    parse_toml as parse_toml,
    table_of as table_of,
)
from inwards_engine.config.patterns import (
    Owners as Owners,
    Pattern as Pattern,
    is_within as is_within,
    lineage as lineage,
)
from inwards_engine.config.positions import Positions as Positions
from inwards_engine.config.specs import Key as Key
from inwards_engine.edits import (
    PlannedEdit as PlannedEdit,
    between_markers as between_markers,
    carry_out as carry_out,
)
from inwards_engine.errors import (
    ConfigError as ConfigError,
    InwardsError as InwardsError,
    closest as closest,
    did_you_mean as did_you_mean,
    run_command as run_command,
    shown_path as shown_path,
)
from inwards_engine.files import (
    TOOLING_FOLDERS as TOOLING_FOLDERS,
    is_inside as is_inside,
    read_stamped as read_stamped,
    read_text as read_text,
    write_atomically as write_atomically,
)
from inwards_engine.findings import (
    ERROR as ERROR,
    WARNING as WARNING,
    Finding as Finding,
    Place as Place,
    listed as listed,
)
from inwards_engine.git import (
    ignored_among as ignored_among,
    run_git as run_git,
    work_tree_of as work_tree_of,
)
from inwards_engine.graph import (
    cyclic_groups as cyclic_groups,
    reachable as reachable,
    shortest_path as shortest_path,
)
from inwards_engine.identity import (
    Identity as Identity,
    cycle_links as cycle_links,
    is_linked as is_linked,
    renamed as renamed,
    split_new as split_new,
)
from inwards_engine.index import (
    SOURCE_SUFFIXES as SOURCE_SUFFIXES,
    File as File,
)
from inwards_engine.links import ENTERS as ENTERS, ImportGraph as ImportGraph, links_of as links_of
from inwards_engine.parallel import parallel_map as parallel_map
from inwards_engine.policy import advise as advise
from inwards_engine.project import BASELINE_NAME as BASELINE_NAME, Project as Project
from inwards_engine.report import Report as Report
from inwards_engine.rules import RULES as RULES, Rule as Rule
from inwards_engine.scan.kinds import (
    ALL_KINDS as ALL_KINDS,
    DYNAMIC as DYNAMIC,
    FUNCTION as FUNCTION,
    KIND_NAMES as KIND_NAMES,
    LOAD as LOAD,
    TYPE_ONLY as TYPE_ONLY,
)
from inwards_engine.scan.source import Import as Import, Source as Source
from inwards_engine.syntax.modules import parse_python as parse_python
from inwards_engine.workspace import Workspace as Workspace

__version__: str

def own_module(name: str) -> ModuleType: ...
