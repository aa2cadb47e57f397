"""Find the forbidden imports whose module a change has removed.

INW010 leaves such an import to INW001. If that finding is old, nothing tells that it now fails.
"""

from collections.abc import Iterable

from inwards_engine.config.config import Config, tool_table
from inwards_engine.config.patterns import lineage
from inwards_engine.project import Project
from inwards_engine.report.outcome import Report
from inwards_engine.rules.finding import Finding

_KEYS = ("root", "generated", "namespace-packages")


def stranded(report: Report, deleted: Iterable[str]) -> list[Finding]:
    assert report.model
    config, index = report.model.config, report.model.index
    files = map(index.file_at, deleted)
    gone = {file.module for file in files if file and not index.find(file.module)}
    switch = config.rules["INW010"]
    hidden = [*(report.baselined or ()), *(finding for finding, _ in report.suppressed)]
    imports = {
        found.place
        for found in (*report.findings, *hidden)
        if found.code == "INW001" and gone.intersection(lineage(found.imported))
        if switch.reports_in(found.module)
    }
    if not imports:
        return []
    table = tool_table(config.document, "inwards")
    no_layers = {key: table[key] for key in _KEYS if key in table}
    project = Project(Config(config.path, "", {"tool": {"inwards": no_layers}}), cache=False)
    again = project.check({place.path for place in imports}, baseline=False, advice=False)
    return [
        found._replace(severity=switch.severity_in_force)
        for found in again.findings
        if found.code == "INW010" and found.place in imports
    ]
