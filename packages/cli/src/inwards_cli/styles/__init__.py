"""Write a project's first `[tool.inwards]` table, from a style or from its imports."""

import os
import sys

import typer

from inwards_cli.output import emit
from inwards_cli.pyproject import add_table, table_text
from inwards_cli.styles import verdict
from inwards_cli.styles.manifests import with_dependency_rule, with_eased_dependency_rule
from inwards_cli.styles.package_dirs import renamed_folders, renaming_note
from inwards_cli.styles.presets import STYLES, Table, preset_table
from inwards_cli.styles.scaffolding import home_of, scaffold_edits
from inwards_engine.base.edits import carry_out
from inwards_engine.base.errors import InwardsError, did_you_mean, shown_path
from inwards_engine.config.config import Config
from inwards_engine.config.discovery import CONFIG_NAME, has_table
from inwards_engine.report.outcome import Report
from inwards_engine.views import project_folder

AUTO, FREEZE = "auto", "freeze"
_FROM_THE_CODE = {
    AUTO: "The order that the imports already have",
    FREEZE: "No layers: each package may import just those that it imports today",
}


def run(
    style: str | None,
    *,
    scaffold: bool,
    package: str | None,
    write: bool,
    dry_run: bool,
    list_styles: bool,
) -> int:
    if list_styles:
        _list_styles()
        return 0
    folder = project_folder(os.getcwd())
    path = os.path.join(folder, CONFIG_NAME)
    if style is None and has_table(path):
        raise InwardsError(
            f"{shown_path(path)} already has a [tool.inwards] table. Next, run `inwards check`, "
            "or wire an agent with `inwards init --agent claude`."
        )
    add_table(path, "")  # refuses an existing table before any question or work
    may_ask = sys.stdin.isatty() and sys.stdout.isatty() and not dry_run
    is_bare = style is None
    if style is None and may_ask and not write:
        _list_styles()
        style = typer.prompt("Style", default=AUTO)
        scaffold = scaffold or (style in STYLES and typer.confirm("Add example code?"))
    if style in STYLES:
        return _write_preset(path, style, package, scaffold, dry_run)
    if style is not None and style not in _FROM_THE_CODE:
        names = [*_FROM_THE_CODE, *STYLES]
        hint = did_you_mean(style, names)
        raise InwardsError(f'no style is named "{style}".{hint} Styles: {", ".join(names)}.')
    if scaffold:
        raise InwardsError(f"--scaffold needs one of these styles: {', '.join(STYLES)}.")
    if (exit_code := _offer_conversion(folder, may_ask)) is not None:
        return exit_code
    is_saved = _write_proposal(path, package, style == FREEZE, write, dry_run, may_ask)
    # A script that ran a bare `init` must not take a mere proposal for a config.
    return 2 if is_bare and not (is_saved or dry_run or may_ask) else 0


def _list_styles() -> None:
    for name, summary in (_FROM_THE_CODE | STYLES).items():
        print(f"{name:18}{summary}")


def _write_preset(path: str, style: str, name: str | None, scaffold: bool, dry_run: bool) -> int:
    folder = os.path.dirname(path)
    root, package = home_of(folder, name)
    home = os.path.join(folder, root, *package.split("."))
    has_main = os.path.isfile(os.path.join(home, "__main__.py"))
    table = preset_table(style, root, package, scaffold, has_main)
    # These scaffolds import libraries that the project may not have declared yet.
    brings_libraries = scaffold and style in ("django", "fastapi")
    config = add_table(path, table if brings_libraries else with_dependency_rule(table, folder))
    code = scaffold_edits(style, os.path.join(folder, root), package) if scaffold else []
    carry_out([*code, config], dry_run)
    for renamed in renamed_folders(folder).items():
        verdict.say(renaming_note(*renamed, folder))
    if not dry_run:
        verdict.advise(verdict.trial(Config(path, config.new or "")), is_saved=True, may_ask=False)
    return 0


def _offer_conversion(folder: str, may_ask: bool) -> int | None:
    from inwards_cli.migrate import convert, find_rival_config

    rival = find_rival_config(folder)
    if rival is None:
        return None
    if may_ask and typer.confirm(f"{shown_path(rival)} has import rules. Convert them?", True):
        conversion = convert(rival)
        carry_out([conversion.edit()] if conversion.contracts else [])
        verdict.say(*conversion.summary())
        return int(bool(conversion.losses) or not conversion.contracts)
    if not may_ask:
        verdict.say(
            f"{shown_path(rival)} has import rules. To keep those in place of the table below, "
            "run `inwards import-config --write`."
        )
    return None


def _write_proposal(
    path: str, package: str | None, is_frozen: bool, write: bool, dry_run: bool, may_ask: bool
) -> bool:
    from inwards_cli.styles.path_roots import missed_roots
    from inwards_cli.styles.proposal import proposed_table
    from inwards_cli.styles.summary import summary
    from inwards_cli.styles.survey import Survey

    def tried(more_roots: list[str]) -> tuple[Survey, Table, Report]:
        survey = Survey(os.path.dirname(path), package, more_roots)
        table = with_dependency_rule(proposed_table(survey, is_frozen), survey.folder)
        return survey, table, verdict.trial(Config(path, add_table(path, table).new or ""))

    survey, table, report = tried([])
    # A further root would take its name from the package that was asked for.
    if not package and (missed := missed_roots(report)):
        survey, table, report = tried(missed)
    settled = with_eased_dependency_rule(table, report)
    edit = add_table(path, settled)
    config = Config(path, edit.new or "")
    if settled is not table:
        report = verdict.trial(config)
    if not write and not dry_run:
        emit(table_text(settled))
    verdict.say(*summary(survey, config))
    verdict.list_findings(report)
    write = write or (may_ask and typer.confirm(f"Add this to {shown_path(path)}?", True))
    if write or dry_run:
        carry_out([edit], dry_run)
    verdict.advise(report, write and not dry_run, may_ask)
    return write and not dry_run
