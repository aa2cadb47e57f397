"""What a file needs by way of its strings, which the import graph does not have.

`mock.patch`, `pytest_plugins`, `python -m` and frameworks all take modules by name.
"""

import os
import re
from collections.abc import Iterator

from inwards_engine.config.patterns import is_test, top_of
from inwards_engine.facts.literals import literal_spans, word_starts
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import MAX_NAME_LENGTH

# A name that ends so stands for all the modules that start with the rest of it.
ANY = "*"
# Among a file's needs: it runs a file by a computed path, which may be any that is not a test.
ANY_FILE = "@file"
# Among a file's needs, this marks it as Django's settings.
SETTINGS = "@settings"

# A name, how it comes to be needed, and the line.
_Mention = tuple[str, str, int]

# No module's name is longer, and the work on a name grows with the square of its length.
_NAME = rf"[^\W\d][\w.-]{{,{MAX_NAME_LENGTH}}}+"
# A module or an object in quotes, or the end of a path to a Python file.
_QUOTED = re.compile(rf"""["'/]({_NAME})(?::[\w.]++)?(?=["'])""")
_RUN_MODULE = re.compile(rf"""-m(?: |(?<=["']-m)(?:["'],\s*+["'])?)({_NAME})""")
_COMMAND = re.compile(rf"""["'](?:\w++ run )?({_NAME}) """)
# As in `f"shop.store.{name}"`, `"shop.store.%s"` and `"shop.store." + name`.
_FIXED_START = re.compile(rf"""["'](?=\w++\.)({_NAME})(?:[{{%]|(?<=[._])["'])""")
# The graph has `run_path` only where its path is a constant.
_RUNS_COMPUTED_PATH = re.compile(r"""run_path\((?!\s*+["'][^"']*+["']\s*+[,)])""")
_COMPUTED_FILE_NAME = re.compile(r"""\.py["'](?:(?<=[*}"']....)|(?<=%s....))""")
# `INSTALLED_APPS`, or a part of it such as `LOCAL_APPS`, where it is set or added to.
_LISTS_APPS = re.compile(
    r"""_APPS\b(?:["']\s*+:|(?:["']\]|: [^=\n]{,99}+)? *+\+?=(?!=)|\.(?:app|ext|ins))"""
)
# Through these, libraries load modules that nothing names: by a scan, or for the examples in docs.
_SCANS = (
    "autodiscover autodiscover_tasks config.scan find_modules iter_modules lazy_loader "
    "walk_packages check_md_file DocFileSuite doctest.testfile find_examples Sybil"
).split()
# What ends a line of code that is held in a string.
_BREAKS = re.compile(r"""\\n|["'\\#]|>>>|\.\.\. """)


def mentions_in(source: Source) -> Iterator[_Mention]:
    text, is_test_code = source.text, is_test(source.module)
    lists_apps = [found.start() for found in _LISTS_APPS.finditer(text)]
    is_settings = any(text.endswith("INSTALLED", 0, start) for start in lists_apps)
    # A test's own list of apps holds for that test alone.
    if is_settings and not os.path.basename(source.path).startswith("test_"):
        yield SETTINGS, "string", 1
    for found, line in _matches(_QUOTED, source):
        # In other code, a single word is too often just a word.
        if lists_apps or is_test_code:
            yield f"{found[1]}.__main__", "string", line
        elif "." in found[1]:
            yield found[1], "string", line
        if lists_apps:
            # Django finds an app's models, views and commands by itself.
            app = re.split(r"\.apps\.[A-Z]", found[1])[0]
            yield f"{app}.{ANY}", "django-app", line
    for found, line in _matches(_RUN_MODULE, source):
        yield f"{found[1]}.__main__", "string", line
    for _, line in _matches(_RUNS_COMPUTED_PATH, source):
        yield ANY_FILE, "computed-name", line
    for start in (start for name in _SCANS for start in word_starts(text, name)):
        if source.is_code(start):
            own = any_of_own(source.module, source.package)
            yield own, "computed-name", source.position(start)[0]
    if is_test_code:
        yield from _in_test_code(source)


def _in_test_code(source: Source) -> Iterator[_Mention]:
    for found, line in _matches(_COMMAND, source):
        yield found[1], "string", line
    for found, line in _matches(_FIXED_START, source):
        yield found[1] + ANY, "computed-name", line
    for _, line in _matches(_COMPUTED_FILE_NAME, source):
        yield ANY_FILE, "computed-name", line
    yield from imports_in_strings(source)


def imports_in_strings(source: Source) -> Iterator[_Mention]:
    """Yield what is imported by doctests, and by code that is handed to another Python."""
    text = source.text
    if text.count("import ") <= len(source.statement_spans()):
        return
    for start, end in literal_spans(text, text.rfind("import ")):
        if text[start] != "#" and text.find("import ", start, end) >= 0:
            for imported in source.with_text(_BREAKS.sub("\n", text[start:end])).statements():
                yield imported.target, "string", source.position(start)[0]


def any_of_own(module: str, package: str) -> str:
    """Return what a name that is wholly computed may be: a module of the same top-level package."""
    top = top_of(package)
    return ANY if is_test(module) or not top else f"{top}.{ANY}"


def _matches(pattern: re.Pattern[str], source: Source) -> Iterator[tuple[re.Match[str], int]]:
    for found in pattern.finditer(source.text):
        yield found, source.position(found.start())[0]
