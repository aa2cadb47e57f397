import json

import pytest

from inwards_hooks.hosts.aider import lint
from inwards_hooks.syntax import first_error
from tests.hooks.wired import PRICING, VIOLATION


@pytest.fixture
def run(shop, monkeypatch, capsys):
    monkeypatch.chdir(shop.root)
    monkeypatch.delenv("INWARDS_RUN_LOG", raising=False)

    def lint_text(text, *options, name=PRICING):
        shop.write({name: text})
        return lint([*options, name]), capsys.readouterr().out

    return lint_text


def test_violations_and_syntax_errors_are_both_reported(run):
    assert run("PRICE = 1\n")[0] == 0
    code, said = run(f"{VIOLATION}def price(:\n")
    assert code == 1
    assert f"{PRICING}:1:8: INW001" in said and f"{PRICING}:2:11: SyntaxError" in said


@pytest.mark.parametrize("name", ["scripts/a b.py", "../outside.py", ".tools/x.py"])
def test_a_file_that_inwards_does_not_check_is_judged_by_its_syntax(run, name):
    assert run("x = 1\n", name=name)[0] == 0
    assert run("x = \n", name=name)[0] == 1


def test_log(shop, run):
    run(VIOLATION)
    assert not (shop.root / ".inwards").exists()
    run(VIOLATION, "--log")
    line = json.loads((shop.root / ".inwards/runs.jsonl").read_text())
    assert [line[key] for key in ("event", "session_id", "files", "codes", "exit")] == [
        *("check", None, [PRICING], ["INW001"], 1)
    ]


@pytest.mark.parametrize(
    "source",
    [
        "type Pair[T] = tuple[T, T]",
        "def first[T = int](items: list[T]) -> T: ...",
        'x = f"{a["b"]}"',
        'x = t"{a}"',
        "try: ...\nexcept A, B: ...",
        "lazy import json",
        "\ufeffx = '\\d'\r\n",
    ],
)
def test_newer_syntax_is_no_error(source):
    assert first_error(source.encode()) is None


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("x = 1\nreturn x", 2),
        ("if x:\ny", 2),
        ("print 'x'", 1),
        ("x = f'{a'", 1),
        ("type A = int\n\ndef f(:\n    pass", 3),
        ("x\0", 1),
    ],
)
def test_syntax_errors(source, line):
    assert first_error(source.encode())[0] == line
