"""The scanner finds exactly the imports that `ast` finds."""

import ast
import os
import shutil
import subprocess
import sys
import sysconfig
import textwrap
import warnings
from pathlib import Path

import pytest
from hypothesis import assume, given, settings, strategies as st

import inwards_engine
from inwards_engine.facts.comments import directives
from inwards_engine.facts.kinds import KIND_NAMES
from inwards_engine.facts.literals import blanked
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import bound_by, bound_name, imports_in, requested_by
from inwards_engine.syntax import find_loads
from tests import tools
from tests.scanner import differential

names = st.sampled_from(["a", "db", "important", "from_", "reimport", "lazy", "żółw", "ﬁle", "as_"])
gaps = st.sampled_from([" ", "  ", "\t", " \\\n ", "\f "])
dots = st.sampled_from([".", " . ", ".\\\n"])
prose = st.lists(
    st.sampled_from(
        ["import x", "from y import z", "; ", ": ", "#", "(", ")", " ", "𝕏", "\\\\", "\\'", '\\"']
    ),
    max_size=5,
).map("".join)


@st.composite
def strings(draw):
    quote = draw(st.sampled_from(['"', "'", '"""', "'''"]))
    other = "'" if '"' in quote else '"'
    prefix = draw(st.sampled_from(["", "r", "u", "f", "Rf"]))
    extras = [other, "\\\n", *(["\n", "\nimport x\n", quote[0] + " "] if len(quote) == 3 else [])]
    if "f" in prefix:
        extras += ["{{", "}}", "{x}", "{x!r:#>{w}}", f"{{x[{other}k{other}]}}", "{(lambda: 1)()}"]
    if "f" in prefix and sys.version_info >= (3, 12):
        extras += [
            f"{{x[{quote}; import y #{quote}]}}",
            "{x # it's\n}",
            f"{{f{quote}{{x}}{quote}}}",
        ]
    body = draw(st.lists(prose | st.sampled_from(extras), max_size=5))
    return prefix + quote + "".join(body) + quote


@st.composite
def imports(draw):
    def dotted():
        return draw(dots).join(draw(st.lists(names, min_size=1, max_size=3)))

    def aliased(name):
        return name + (f"{draw(gaps)}as{draw(gaps)}{draw(names)}" if draw(st.booleans()) else "")

    count = draw(st.integers(1, 3))
    if draw(st.booleans()):
        return f"import{draw(gaps)}" + ", ".join(aliased(dotted()) for _ in range(count))
    level = draw(st.sampled_from(["", ".", "..", "... ", ". ."]))
    head = f"from{draw(gaps)}{level}{dotted() if not level or draw(st.booleans()) else ''}"
    listed = [aliased(draw(names)) for _ in range(count)]
    bracketed = "(" + "".join(f"{name}, # {draw(prose)}\n" for name in listed) + ")"
    return f"{head}{draw(gaps)}import {draw(st.sampled_from([', '.join(listed), bracketed]))}"


simple = st.one_of(
    imports(),
    imports(),
    strings().map("x = {}".format),
    strings(),
    st.sampled_from(
        [
            "x: int = {1: 2}",
            "y = [\nx\nfor x in z\nif x\n]",
            "raise E from e",
            "x = (a if b\nelse c)",
        ]
    ),
)
lines = st.lists(simple, min_size=1, max_size=3).map("; ".join)
HEADERS = [
    ["def f():"],
    ["async def f(\n    a: int = 1,\n) -> None:"],
    ["class C:"],
    ["if x:", "elif TYPE_CHECKING:", "else:"],
    ["if typing.TYPE_CHECKING and (x or y):", "else:"],
    ["if not TYPE_CHECKING:", "elif y:", "else:"],
    ["if False:", "elif 0:", "else:"],
    ["if __name__ == '__main__':", "else:"],
    ['if "__main__" != __name__ or x:', "else:"],
    ["if (\n    TYPE_CHECKING\n    or x\n):"],
    ["try:", "except E:", "else:"],
    ["for x in y:", "else:"],
    ["with a as b:"],
]


@st.composite
def blocks(draw, indent="", depth=0):
    text = ""
    for _ in range(draw(st.integers(1, 3))):
        if depth < 3 and draw(st.integers(0, 2)) == 0:
            for header in draw(st.sampled_from(HEADERS)):
                text += textwrap.indent(header, indent)
                if draw(st.integers(0, 3)) == 0:
                    text += f" {draw(lines)}\n"
                else:
                    text += "\n" + draw(
                        blocks(indent + draw(st.sampled_from(["  ", "\t"])), depth + 1)
                    )
        else:
            text += indent + draw(lines) + draw(st.sampled_from(["\n", "\n\n", "\n# import c\n"]))
    return text


def parses(text):
    try:
        return bool(ast.parse(text))
    except SyntaxError:
        return False


@settings(max_examples=300)
@given(blocks())
def test_generated_source(text):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assume(parses(text))
        assert differential.by_scanner(text) == differential.by_ast(text)


FRAGMENTS = (
    "import|from| a|.|*|(|)|[|]|{|}|,|:|;|=|\n|\n |\\|#|'|\"|'''|f|t| as |def f|class |lambda |if "
    "|else|not |TYPE_CHECKING|importlib|.import_module|__import__|exec|eval|compile|getattr|x|%|é"
    "|\0|\f|# inwards: ignore[|lazy |import importlib\n|global |for |__self__|sys.modules|1"
).split("|")


@settings(max_examples=500)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join))
def test_any_text_is_scanned_without_error(text):
    source = Source("m.py", "p.m", "p", text)
    for imported in source.statements() + find_loads(source):
        assert 0 <= imported.start <= imported.end <= len(text)
        assert source.kind_of(imported) in KIND_NAMES
    directives(source)
    assert len(blanked(text, len(text))) == len(text)


@given(blocks(), st.data())
def test_an_import_survives_any_cut_line_above_it(text, data):
    assume('"""' not in text and "'''" not in text)
    cut = text[: data.draw(st.integers(0, len(text)))].rstrip("\\")
    source = Source("m.py", "p.m", "p", f"{cut}\nimport intact.module\n")
    assert "intact.module" in [imported.target for imported in source.statements()]


def test_part_of_the_standard_library():
    library = Path(sysconfig.get_path("stdlib"))
    assert differential.main([library / name for name in ("asyncio", "email", "importlib")]) == 0


# Following loader calls takes these.
PARSER = ("tree-sitter", "tree-sitter-python")


@pytest.mark.external
@pytest.mark.parametrize("name", ["stdlib", "django", "sympy", "homeassistant"])
def test_real_package(name):
    python = os.environ.get("INWARDS_NEWEST_PYTHON") or shutil.which("python3.15")
    assert python, "set INWARDS_NEWEST_PYTHON to Python 3.14 or newer, which Home Assistant needs"
    ask = [python, "-c", "import sysconfig; print(sysconfig.get_path('stdlib'))"]
    folder = (
        subprocess.check_output(ask, text=True).strip() if name == "stdlib" else tools.corpus(name)
    )

    def install(target):
        tools.uv("pip", "install", "--python", python, "--target", target, *PARSER)

    version = subprocess.check_output([python, "--version"], text=True).strip()
    places = [
        Path(inwards_engine.__file__).parent.parent,
        tools.installed(f"parser {version}", install),
    ]
    path = {"PYTHONPATH": os.pathsep.join(map(str, places))}
    done = subprocess.run([python, differential.__file__, folder], env=path, capture_output=True)
    assert done.returncode == 0, done.stdout.decode()[-3000:] + done.stderr.decode()[-3000:]


STATEMENT_PARTS = " |,|, |a|b.c|.| as |as| as x|(|)|\n|*|é|1|\\\n|# c\n".split("|")


@settings(max_examples=500)
@given(
    st.sampled_from(["import ", "from a import ", "from . import ", "from ...b import (", "from "]),
    st.lists(st.sampled_from(STATEMENT_PARTS), max_size=6).map("".join),
)
def test_the_quick_reading_of_a_statement_agrees_with_the_close_one(start, rest):
    for text, *_ in Source("m.py", "p.m", "p", start + rest).written_statements():
        quick = [
            (base, name if base else "")
            for base, names in requested_by(text, "p")[1]
            for name in names or [""]
        ]
        close = [(each.base, each.name if each.base else "") for each in imports_in(text, "p")]
        # Of a statement that Python refuses, the quick reading may keep more.
        assert set(close) == set(quick) if parses(text) else set(close) <= set(quick)
        assert bound_by(text, "p") == list(map(bound_name, imports_in(text, "p"))) or "..." in text
