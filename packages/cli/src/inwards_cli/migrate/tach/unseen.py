"""Turn the imports that tach passes over, `# tach-ignore` first of all, into exceptions."""

import re
from dataclasses import dataclass

from inwards_cli.migrate.tach.project import TachProject
from inwards_cli.pyproject import Commented
from inwards_engine.base.errors import shown_path
from inwards_engine.config.patterns import parent_of, top_of
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import Import
from inwards_engine.rules.finding import Finding
from inwards_engine.tree.index import File

_DIRECTIVE = re.compile(r"# *tach-ignore(?:\(([^)]*)\))?((?:\s+[\w.]+)*+)\s*$")
_GUARD = re.compile(r"\s*if\s+\(?(?:[\w.]+\.)?TYPE_CHECKING\)?\s*:")


@dataclass
class _Directive:
    line: int
    reason: str
    names: tuple[str, ...]
    is_used: bool = False


class _Text:
    """One file, with its directives by the line that each applies to."""

    def __init__(self, file: File, source: Source) -> None:
        self.file = file
        self.source = source
        self.lines = source.text.split("\n")
        self.directives: dict[int, _Directive] = {}
        for number, line in enumerate(self.lines if "tach-ignore" in source.text else (), 1):
            if found := _DIRECTIVE.search(line):
                applies_to = number + line.lstrip().startswith("#")
                directive = _Directive(number, found[1] or "", tuple(found[2].split()))
                self.directives.setdefault(applies_to, directive)
        self.imports = {source.position(found.start): found for found in source.statements()}

    def lines_of(self, imported: Import) -> tuple[int, int]:
        """Return the lines of the statement's start and of the name."""
        return self.source.position(imported.statement)[0], self.source.position(imported.start)[0]

    def directive_for(self, imported: Import) -> _Directive | None:
        path = f"{imported.base}.{imported.name}" if imported.name else imported.base
        for directive in map(self.directives.get, self.lines_of(imported)):
            if directive and (not directive.names or path.endswith(directive.names)):
                directive.is_used = True
                return directive
        return None

    def is_in_block(self, imported: Import) -> bool:
        return bool(re.match(r"\s|[^#]*:", self.lines[self.lines_of(imported)[0] - 1]))

    def is_beside_guard(self, imported: Import) -> bool:
        """Is the import in an `else` or `elif` of `if TYPE_CHECKING`?"""
        indent, is_branch = 1 << 30, False
        for line in reversed(self.lines[: self.lines_of(imported)[0]]):
            code = line.lstrip()
            own = len(line) - len(code)
            if code and code[0] != "#" and (own < indent or (own == indent and is_branch)):
                if own == indent and _GUARD.match(line):
                    return True
                indent, is_branch = own, bool(re.match(r"else\b|elif\b", code))
        return False


def except_unseen(
    project: TachProject,
    *,
    local_imports: str,
    skips_guards: bool,
    needs_reason: bool,
    needs_use: bool,
) -> None:
    made = project.conversion
    code = made.code
    findings = [finding for finding in made.findings() if finding.chain]
    paths = {finding.path for finding in findings}
    texts = {
        file.path: _Text(file, code.source(file))
        for file in code.files
        if file.path in paths or "tach-ignore" in code.source(file).text
    }

    def why_unseen(finding: Finding, text: _Text, imported: Import) -> str:
        if directive := text.directive_for(imported):
            return directive.reason or "tach-ignore"
        is_spared = local_imports == "off" or (local_imports == "warn" and finding.is_error)
        if is_spared and text.is_in_block(imported):
            return "tach takes an import in any block for a local one"
        if skips_guards and text.is_beside_guard(imported):
            return "tach skips the other branches of `if TYPE_CHECKING` too"
        if not code.index.find(top_of(imported.base)):
            return ""
        names = (
            imported.target,
            imported.base if imported.name else parent_of(imported.base),
        )
        files = [file for name in names if name for file in code.index.files_of(name)]
        if not files or project.is_excluded(files[0].path):
            return "tach reads no file of this module"
        if project.distribution_of(files[0]) != project.distribution_of(text.file):
            return "tach does not judge imports between distributions"
        return ""

    reasons: dict[tuple[str, str], list[tuple[Finding, str]]] = {}
    for finding in findings:
        text = texts[finding.path]
        if imported := text.imports.get((finding.line, finding.place.column)):
            name, why = imported.target, why_unseen(finding, text, imported)
        else:
            name, why = finding.imported, "tach does not see the attributes of a module"
        key = (made.named(finding)["name"], f"{finding.module} -> ={name}")
        reasons.setdefault(key, []).append((finding, why))
    for (name, exception), found in reasons.items():
        finding, reason = max(found, key=lambda pair: pair[1])
        if all(why for _, why in found):
            made.named(finding).setdefault("exceptions", []).append(Commented(exception, reason))
            made.notes.append(f'"{name}" excepts {exception}: {reason}.')
        elif reason:
            made.losses.append(
                f"{shown_path(finding.path)}:{finding.line} ({reason}): "
                "the file makes the same import elsewhere, where tach reports it."
            )
    for file in project.files:
        if file.path in texts:
            _report_directives(project, texts[file.path], needs_reason, needs_use)


def _report_directives(
    project: TachProject, text: _Text, needs_reason: bool, needs_use: bool
) -> None:
    made = project.conversion
    part = project.parts.get(project.part_of(text.file.module))
    of_libraries = {
        line
        for imported in text.imports.values()
        if not made.code.index.find(top_of(imported.base))
        for line in text.lines_of(imported)
    }
    for line, directive in text.directives.items():
        if line in of_libraries or part is None or part.is_unchecked:
            continue
        place = f"{shown_path(text.file.path)}:{directive.line}"
        if not directive.is_used:
            (made.losses if needs_use else made.notes).append(
                f"{place}: tach-ignore hides nothing."
            )
        elif needs_reason and not directive.reason:
            made.losses.append(f"{place}: tach-ignore lacks the reason that tach requires.")
