"""Run the acceptance cases in `cases/` against the installed command."""

import json
import tomllib
from pathlib import Path

import pytest

from tests.shop import SHOP, Shop, skip_without_git

CASES = {
    f"{file.stem}/{case['name']}": case
    for file in sorted(Path(__file__).with_name("cases").glob("*.toml"))
    for case in tomllib.loads(file.read_text("utf-8"))["case"]
}


def laid_out(case, folder):
    texts = (SHOP if case.get("base", "shop") == "shop" else {}) | case.get("files", {})
    if "config" in case:
        texts["pyproject.toml"] += case["config"]
    raw = {name: text.encode("latin-1") for name, text in case.get("bytes", {}).items()}
    project = Shop(folder, texts | raw)
    for name, target in case.get("symlinks", {}).items():
        (project.root / name).symlink_to(target)
    return project


@pytest.mark.parametrize("case", CASES.values(), ids=list(CASES))
def test_case(case, tmp_path):
    if ".git/HEAD" in case.get("files", {}):
        skip_without_git()
    project = laid_out(case, tmp_path)
    cwd = case.get("cwd", ".")
    if case.get("git"):
        project.commit()
    for arguments in case.get("before", []):
        project.run(*arguments, cwd=cwd)
    project.write(case.get("then", {}))
    as_json = ["--format", "json"] if "expect" in case else []

    done = project.run(*case.get("args", ["check"]), *as_json, cwd=cwd)

    said = done.stdout + done.stderr
    assert "Traceback (most recent call last)" not in said, said
    assert [word for word in case.get("says", []) if word not in said] == []
    if "expect" in case:
        found = [
            f"{d['code']} {d['file']}:{d['line']}" + " warning" * (d["severity"] == "warning")
            for d in json.loads(done.stdout or "{}").get("diagnostics", [])
        ]
        assert sorted(found) == sorted(case["expect"]), f"exit {done.returncode}: {done.stderr}"
    has_errors = any(not line.endswith(" warning") for line in case.get("expect", []))
    assert done.returncode == case.get("exit", int(has_errors)), said
