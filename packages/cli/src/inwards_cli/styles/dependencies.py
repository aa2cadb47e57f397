"""Write `dependencies` contracts: between a workspace's members, or between today's packages."""

from collections import Counter
from collections.abc import Collection, Mapping

from inwards_cli.pyproject import Commented, project_table
from inwards_cli.styles.entries import test_entry
from inwards_cli.styles.history import Use
from inwards_cli.styles.presets import Table
from inwards_cli.styles.survey import Survey
from inwards_engine.base.files import is_inside
from inwards_engine.config.discovery import workspace_members
from inwards_engine.config.patterns import last_of, lineage, parent_of
from inwards_engine.rules.dependencies.records import name_in

# A package with this share of the modules is the product, and its members are the parts.
_MAIN_SHARE = 0.4


class Workspace:
    """The packages of each member of a uv workspace, and those that it declares it needs."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        folders = [survey.folder, *(workspace_members(survey.folder) or ())]
        holders: dict[str, set[str]] = {}
        for module in survey.modules if len(folders) > 1 else ():
            for file in survey.model.graph.files_of(module):
                folder = max((f for f in folders if is_inside(file.path, f)), key=len, default="")
                for name in lineage(module):
                    holders.setdefault(name, set()).add(folder)
        # Members may share a namespace package. A part is the first package that is one's alone.
        alone = {name: min(own) for name, own in holders.items() if len(own) == 1}
        parts = {name: home for name, home in alone.items() if parent_of(name) not in alone}
        projects = {home: project_table(home) for home in parts.values()}
        # A build backend may work out a member's dependencies.
        self._listing = {
            part
            for part, home in parts.items()
            if "dynamic" not in projects[home] or "dependencies" in projects[home]
        }
        self._declared = {
            part: {
                other
                for other, its_home in parts.items()
                if its_home == home or _is_required(projects[its_home], projects[home])
            }
            - {part}
            for part, home in sorted(parts.items() if len(projects) > 1 else ())
        }

    def declared_uses(self) -> list[Use]:
        """Stand-ins for the imports that the members' dependencies allow."""
        pairs = ((part, other) for part, needs in self._declared.items() for other in needs)
        return [Use(f"{part}.*", f"{other}.*", False) for part, other in pairs] * 3

    def contracts(self) -> list[Table]:
        if not self._declared:
            return []
        used = imports_between(self._declared, self._survey.uses)
        may_import = {}
        for part, needs in self._declared.items():
            extra = sorted(head for tail, head in used if tail == part and head not in needs)
            note = "imported today, though not in its `dependencies`"
            is_listed = part in self._listing
            may_import[part] = sorted(needs) + [
                Commented(o, note) if is_listed else o for o in extra
            ]
        name = "Members import only what they depend on"
        return [_contract(name, may_import, self._survey)]


def _is_required(needed: Mapping[str, object], by: Mapping[str, object]) -> bool:
    listed = by.get("dependencies")
    names = [name_in(str(one)) for one in listed] if isinstance(listed, list) else []
    return "name" in needed and name_in(str(needed["name"])) in names


def frozen_contract(survey: Survey) -> Table:
    """Allow each package to import just those that it imports today."""
    outline = survey.outline
    parts = list(outline.members(""))
    for part in parts:
        is_chosen = part in lineage(survey.package or "")
        # A large package is split only at the top, or if it is all that its own package holds.
        is_alone = "." not in part or len(outline.members(parent_of(part))) == 1
        if is_chosen or (is_alone and outline.sizes[part] >= _MAIN_SHARE * len(outline.modules)):
            parts += [m for m in outline.members(part) if last_of(m).isidentifier()]
    used = imports_between(set(parts), survey.uses)
    may_import = {part: sorted(b for a, b in used if a == part) for part in sorted(parts)}
    return _contract("No new dependencies between packages", may_import, survey)


def pair_of(use: Use, parts: Collection[str]) -> tuple[str, str] | None:
    """Return the two parts that an import leads between, if it does."""
    tail, head = (
        next((name for name in lineage(module)[::-1] if name in parts), "")
        for module in (use.importer, use.target)
    )
    return (tail, head) if tail and head and tail != head else None


def imports_between(parts: Collection[str], uses: list[Use]) -> Counter[tuple[str, str]]:
    return Counter(filter(None, (pair_of(use, parts) for use in uses)))


def _contract(name: str, may_import: Mapping[str, list[str]], survey: Survey) -> Table:
    contract: Table = {"name": name, "type": "dependencies"}
    if survey.tests:
        scope = Commented("scope", "Tests may import anything.")
        contract[scope] = [
            f"!{entry}" for entry in sorted(set(map(test_entry, survey.tests.values())))
        ]
    return contract | {"may-import": may_import}
