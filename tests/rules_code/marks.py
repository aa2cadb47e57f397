"""Tables of sources in which `# !` marks each line that draws a finding, once for each `!`."""

import re
from textwrap import dedent

import pytest


def table(rows):
    return pytest.mark.parametrize("row", rows.values(), ids=list(rows))


def assert_marks(check_shop, code, row, path, options=""):
    """A row is the text of `path`, or files by path. Its key "options" continues the config."""
    files = {path: row} if isinstance(row, str) else dict(row)
    config = (
        f'[tool.inwards.rules]\nextend-select = ["{code}"]\n{options}{files.pop("options", "")}'
    )
    files = {name: dedent(text) for name, text in files.items()}
    expected = [
        f"{code} {name}:{number}"
        for name, text in sorted(files.items())
        for number, line in enumerate(text.split("\n"), 1)
        for _ in "".join(re.findall(r"# (!+)$", line))
    ]
    assert check_shop(files, config, select=code) == expected
