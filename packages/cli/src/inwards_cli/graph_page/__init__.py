"""The graph as one page that loads nothing.

Invariant: the project's names reach the page only as JSON, and its scripts set them only as text.
"""

import html
import json
import os
from string import Template
from typing import Any

from inwards_engine.base.files import read_text

_FOLDER = os.path.dirname(__file__)
# They share one scope, and each uses only what those before it define.
_SCRIPTS = "dom project tally order loops scene map matrix details search page".split()


def render(data: dict[str, Any]) -> str:
    # Only "<" can end a script element, and it occurs nowhere but in JSON's strings.
    packed = json.dumps(data, separators=(",", ":"), check_circular=False).replace("<", "\\u003c")
    # The page has four blanks and no logic, and importing jinja2 would cost a quarter of a check.
    return Template(_text("page.html")).substitute(
        project=html.escape(data["project"]),
        data=packed,
        style=_text("page.css"),
        script="\n".join(_text(f"{name}.js") for name in _SCRIPTS),
    )


def _text(name: str) -> str:
    return read_text(os.path.join(_FOLDER, name))
