"""Configs that real projects ship give the verdict of their own tool, before and after a breach."""

import shutil

import pytest

from inwards_cli.migrate import convert, find_rival_config
from inwards_engine import Project
from tests import tools
from tests.migrate.test_against_import_linter import errors_after, lint_imports

pytestmark = pytest.mark.external
# Each with a file and an import that it may not make.
PROJECTS = {
    "kedro==1.7.0": ("kedro/utils.py", "kedro.framework.cli"),
    "sqlfluff==4.5.0": ("src/sqlfluff/core/errors.py", "sqlfluff.cli"),
    "import-linter==2.18": ("src/importlinter/domain/imports.py", "importlinter.cli"),
}


@pytest.mark.parametrize("requirement", PROJECTS)
def test_green_stays_green_and_red_is_red(tmp_path, requirement):
    root = shutil.copytree(tools.source_release(requirement), tmp_path / "project")
    source = "src" if (root / "src").is_dir() else "."
    conversion = convert(find_rival_config(root))
    assert lint_imports(root, source).returncode == 0
    assert (conversion.losses, errors_after(conversion)) == ([], [])
    assert Project(conversion.path).check().findings == []

    path, module = PROJECTS[requirement]
    with open(root / path, "a") as file:
        file.write(f"def later():\n    import {module}\n")
    theirs = lint_imports(root, source).stdout
    broken = {c["name"] for c in conversion.contracts if f"{c['name']} BROKEN" in theirs}
    assert broken
    for paths in (None, [path]):
        found = Project(conversion.path).check(paths, edit=bool(paths)).findings
        assert {finding.contract for finding in found} == broken
