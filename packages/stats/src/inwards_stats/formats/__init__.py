"""One module for each value of `--format`, with `render(report) -> str`."""

from typing import Literal

FormatName = Literal["text", "json", "html"]
