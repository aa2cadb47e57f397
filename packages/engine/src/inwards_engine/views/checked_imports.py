"""Every import of a project, with what the check says about each."""

from typing import NamedTuple

from inwards_engine.base.errors import InwardsError, shown_path
from inwards_engine.base.place import Place
from inwards_engine.graph.graph import Use
from inwards_engine.graph.model import Model
from inwards_engine.project import Project
from inwards_engine.report.repeats import repeats_in
from inwards_engine.rules.finding import Finding
from inwards_engine.tree.index import File
from inwards_engine.views.opening import own_files, unread_paths
from inwards_engine.views.uses import uses_in


class Violation(NamedTuple):
    """A finding, and the import that it is on."""

    finding: Finding
    is_accepted: bool
    file: File
    use: Use


class CheckedImports:
    """`elsewhere` has the findings that are on no import, and whether the baseline holds each.

    `repeats` has those under a symlink's name that `check` leaves out, each with the one it shows.
    """

    def __init__(self, project: Project) -> None:
        findings: list[tuple[Finding, bool]] = []
        self.repeats: dict[Finding, Finding] = {}
        if project.config.text:
            report = project.check()
            assert report.model
            self.model = model = report.model
            findings = [(finding, False) for finding in report.findings]
            findings += [(finding, True) for finding in report.baselined or ()]
            for own in (report.findings, report.baselined or []):
                self.repeats |= repeats_in(own, model)
        else:
            self.model = model = project.model(is_whole=True)
            model.graph.all_links()
        self.files = own_files(model)
        if not self.files:
            roots = ", ".join(map(shown_path, model.config.roots))
            raise InwardsError(f"found no Python file to draw in {roots}.")
        self.uses = dict(zip(self.files, uses_in(self.files, model), strict=True))
        self.unread = unread_paths(model, [f for f, uses in self.uses.items() if not uses.targets])
        self.violations: list[Violation] = []
        self.elsewhere: list[tuple[Finding, bool]] = []
        files = {file.path: file for file in self.files}
        for finding, is_accepted in findings:
            file = files.get(finding.path)
            if file and (use := model.kept_answer(_use_at, file, finding.place)):
                self.violations.append(Violation(finding, is_accepted, file, use))
            elif finding not in self.repeats:
                self.elsewhere.append((finding, is_accepted))
        model.save()

    def targets(self) -> set[str]:
        return set[str]().union(*(uses.targets for uses in self.uses.values()))

    def is_library(self, target: str) -> bool:
        return "." not in target and self.model.index.find(target) is None


def _use_at(model: Model, file: File, place: Place) -> Use | None:
    return model.graph.use_at(file, place)
