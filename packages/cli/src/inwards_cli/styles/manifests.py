"""Turn INW103 on in a new table, if the project has dependencies to compare its imports with."""

import os
from collections import Counter

from inwards_cli.pyproject import Commented, project_table
from inwards_cli.styles.presets import Table
from inwards_engine.config.patterns import is_import_name, is_within
from inwards_engine.facts.cache import Cache
from inwards_engine.facts.outside import Outside
from inwards_engine.report.outcome import Report
from inwards_engine.rules.dependencies.scopes import scope_of

# A library that so many files import without declaring it is one that the next commit imports too.
_HABIT = 3
# With so many other such imports, a team relies on what its dependencies bring along.
_MANY_UNDECLARED = 3


def with_dependency_rule(table: Table, folder: str) -> Table:
    outside, written = Outside({}, Cache()), table["root"]
    roots = [os.path.join(folder, r) for r in ([written] if isinstance(written, str) else written)]
    scopes = [scope_of(outside, os.path.normpath(root), folder) for root in roots]
    manifests = [scope.manifest for scope in scopes if scope]
    is_declared = any(one.ships for manifest in manifests for one in manifest.declarations)
    # A new project has an empty list.
    is_declared |= "dependencies" in project_table(folder)
    if not is_declared or not all(manifest.is_complete for manifest in manifests):
        return table
    rules = table["rules"]
    return table | {"rules": rules | {"extend-select": [*rules["extend-select"], "INW103"]}}


def with_eased_dependency_rule(table: Table, report: Report) -> Table:
    """Ease INW103 where the code shows that it would block ordinary work.

    It leaves out what the team takes for granted, as `starlette` is beside FastAPI. If many
    findings are left even so, it only warns.
    """
    uses = {(f.subject, f.path) for f in report.findings if f.code == "INW103" and f.module}
    counts = Counter(name for name, _ in uses if is_import_name(name))
    habits = sorted(name for name, count in counts.items() if count >= _HABIT)
    left = sum(not any(is_within(name, habit) for habit in habits) for name, _ in uses)
    eased: Table = {}
    if left >= _MANY_UNDECLARED:
        comment = (
            f"{left:,} imports already rely on libraries that are not declared, so INW103 only "
            "warns. Declare them, then delete this line."
        )
        eased["severity"] = {Commented("INW103", comment): "warning"}
    if habits:
        comment = "Much used, but not declared. Declare each, then take it out here."
        eased["undeclared-dependency"] = {Commented("ignore", comment): habits}
    return table | {"rules": table["rules"] | eased} if eased else table
