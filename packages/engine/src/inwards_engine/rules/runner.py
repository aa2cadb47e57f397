"""Run the rules that are on. What becomes of their findings is the policy's business."""

from collections.abc import Callable
from functools import cache

from inwards_engine.base.parallel import core_count
from inwards_engine.config.config import Config
from inwards_engine.facts.comments import Directive
from inwards_engine.facts.store import name_of
from inwards_engine.graph.graph import LINKS
from inwards_engine.graph.model import Model
from inwards_engine.rules import table
from inwards_engine.rules.finding import Finding
from inwards_engine.tree.index import File

_Scope = Callable[[str], bool]
_NEED_LINKS = frozenset({"INW004", "INW019", "INW101"})
# These project checks need no file's findings, and take one core. So this process does them while
# workers judge the files. With more files than the limit, working out all links alone costs more.
_DONE_MEANWHILE = frozenset({"INW004", "INW005", "INW006", "INW103"})
_MOST_LINKED_ALONE = 2_000
# A single worker takes longer over the files, and so leaves more time.
_MOST_LINKED_BESIDE_ONE = 6_000


def run_rules(model: Model) -> tuple[list[Finding], list[Directive]]:
    """Return the raw findings and the suppression comments of the checked files."""
    codes = model.config.derived(_codes_with_work)
    early = []
    limit = _MOST_LINKED_BESIDE_ONE if core_count() == 2 else _MOST_LINKED_ALONE
    if model.named is None and len(model.files) <= limit:
        early = [code for code in codes if code in _DONE_MEANWHILE]
    readers = (read for code in codes if code not in early for read in table.readers(code))
    also = {name_of(read): model.work_of(read) for read in readers}
    if "INW004" not in early and not _NEED_LINKS.isdisjoint(codes):
        also[LINKS] = model.graph.read_links

    @cache
    def of_project(code: str) -> list[Finding]:
        check = table.project_check(code)
        return list(check(model)) if check else []

    findings: list[Finding] = []
    comments: list[Directive] = []
    for judged in model.per_file(_judge, model.checked, also, lambda: list(map(of_project, early))):
        if judged:
            findings += judged[0]
            comments += judged[1]
    findings = _without_built_modules(findings, model)
    for code in codes:
        findings += of_project(code)
    return findings, comments


def judge_text(path: str, text: str, model: Model) -> list[Finding]:
    """Return what the rules on single files would say if a file held another text."""
    trial = model.with_text(path, text)
    file = trial.index.file_at(path)
    judged = _judge(file, trial) if file else None
    return _without_built_modules(judged[0], model) if judged else []


def _without_built_modules(findings: list[Finding], model: Model) -> list[Finding]:
    """A file's findings are kept while the code stands, so they cannot rest on what git ignores."""
    paths = {path for finding in findings for path in finding.unless_ignored}
    ignored = model.git_ignored(paths, __name__)
    return [finding for finding in findings if ignored.isdisjoint(finding.unless_ignored)]


def _judge(file: File, model: Model) -> tuple[list[Finding], list[Directive]] | None:
    if file.module in model.config.excluded:
        return None
    one_file = model.shared(Model.narrowed)
    one_file.named = [file]
    findings: list[Finding] = []
    for check, reports_in in model.config.derived(_local_checks):
        if reports_in is None or reports_in(file.module):
            findings += check(one_file)
    comments = model.facts.imports_of(file).directives(file)
    return (findings, comments) if findings or comments else None


def _codes_with_work(config: Config) -> list[str]:
    return list(filter(config.has_work_for, config.rules))


def _local_checks(config: Config) -> list[tuple[table.Check, _Scope | None]]:
    """Return the checks of single files, with where they report."""
    checks: list[tuple[table.Check, _Scope | None]] = []
    for code in config.derived(_codes_with_work):
        switch = config.rules[code]
        if check := table.local_check(code):
            is_limited = switch.scope or switch.rule.ignores_test_modules
            checks.append((check, switch.reports_in if is_limited else None))
    return checks
