"""Put INW103 on the manifest, where a change to it has left old imports undeclared."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress

from inwards_engine.base.errors import InwardsError, shown_path
from inwards_engine.base.files import is_inside, lenient_text
from inwards_engine.base.wording import listed
from inwards_engine.compare.repository import Repository
from inwards_engine.config.patterns import top_of
from inwards_engine.graph.model import Model
from inwards_engine.report.policy import in_order
from inwards_engine.rules.dependencies.installed import LOCKS
from inwards_engine.rules.dependencies.messages import place_in
from inwards_engine.rules.dependencies.scopes import scope_of
from inwards_engine.rules.dependencies.undeclared_dependency import check
from inwards_engine.rules.dependencies.uses import Projects
from inwards_engine.rules.finding import PROJECT, Finding


def on_manifests(
    new: Sequence[Finding], model: Model, commit: str = "", written: str = ""
) -> list[Finding]:
    """Return the findings, with one for each library that a manifest has dropped."""
    stood_for = stand_ins(new, model, commit, written)
    kept = [finding for finding in new if finding not in stood_for]
    return in_order([*dict.fromkeys(stood_for.values()), *kept], model) if stood_for else kept


def stand_ins(
    new: Sequence[Finding], model: Model, commit: str = "", written: str = ""
) -> dict[Finding, Finding]:
    """The past is a `commit`, or the last one to change the file `written`. It takes git."""
    suspects = [finding for finding in new if finding.code == "INW103" and finding.module]
    if suspects and (repository := Repository.holding(model.config.folder)):
        with suppress(InwardsError):
            if past := commit or (written and repository.last_change(written)):
                return _since(past, suspects, model, repository)
    return {}


def _since(
    commit: str, suspects: list[Finding], model: Model, repository: Repository
) -> dict[Finding, Finding]:
    manifests = list(filter(repository.name_of, model.outside.files()))
    manifests = [path for path in manifests if os.path.basename(path) not in LOCKS]
    old = repository.read(commit, {*manifests, *(finding.path for finding in suspects)})
    changed = [p for p in manifests if lenient_text(old[p]) != lenient_text(model.outside.read(p))]
    if not changed:
        return {}
    # Today's code under the old manifests.
    earlier = model
    for path in changed:
        earlier = earlier.with_text(path, lenient_text(old[path]), with_results=False)
    earlier.named = list(filter(None, map(earlier.index.file_at, {f.path for f in suspects})))
    never_declared = {(finding.path, finding.imported) for finding in check(earlier)}
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in suspects:
        top = top_of(finding.imported)
        is_old = re.search(
            rf"(?:import|from)\b.*\b{re.escape(top)}\b", lenient_text(old[finding.path])
        )
        if is_old and (finding.path, finding.imported) not in never_declared:
            project = model.shared(Projects).holding(os.path.dirname(finding.path))
            groups.setdefault((project, finding.subject), []).append(finding)
    stood_for: dict[Finding, Finding] = {}
    for (project, _), findings in groups.items():
        stood_for |= dict.fromkeys(findings, _stand_in(findings, project, changed, model))
    return stood_for


def _stand_in(findings: list[Finding], project: str, changed: list[str], model: Model) -> Finding:
    first, home = findings[0], model.config.folder
    scope = model.outside.kept(scope_of, project, home)
    assert scope
    manifest = scope.manifest
    own = [p for p in changed if is_inside(p, manifest.folder) and os.path.isfile(p)]
    path = manifest.path if manifest.path in own or not own else own[0]
    start = next((one.position for one in manifest.declarations if one.path == path), 1)
    importers = listed(dict.fromkeys(finding.module for finding in findings))
    return first._replace(
        place=place_in(path, start, model),
        message=f'{shown_path(path, home)} no longer declares "{first.subject}" for {importers}, '
        "where it is still imported.",
        fix="Put the dependency back, or remove its imports.",
        steps=(f"The first import is at {shown_path(first.path, home)}:{first.line}.",),
        statement=0,
        stands_for=PROJECT,
    )
