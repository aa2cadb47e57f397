"""INW013's text filter, on real code: it may save work, but must cost no finding."""

import pytest

from inwards_engine import Config, Project
from inwards_engine.rules.code.blocking import text_filter
from tests import tools

TABLE = """
[tool.inwards]
layers = [{ name = "all", modules = ["prefect"] }]
[tool.inwards.rules]
select = ["INW013"]
[tool.inwards.rules.async-blocking]
"""
# The rarer a client, the more files the filter clears, and the longer the ways to it.
# Each has a floor just under its count, since a loss outside the filter would hit both runs alike.
PATTERNS = {
    "common calls and types": (
        'extend-blocking-calls = ["time.*", "os.*", "json.*", "*.get_logger"]\n'
        'extend-blocking-types = ["pathlib.Path", "logging.*", "threading.*"]',
        1000,
    ),
    "common types": ('extend-blocking-types = ["pathlib.Path", "logging.*", "threading.*"]', 760),
    "one type": ('extend-blocking-types = ["pathlib.Path"]', 80),
    "rare types": ('extend-blocking-types = ["re.compile", "uuid.UUID"]', 20),
    "calls": (
        'extend-blocking-calls = ["time.*", "json.*", "prefect.logging.loggers.get_logger"]',
        150,
    ),
}


@pytest.mark.external
@pytest.mark.parametrize(("patterns", "floor"), PATTERNS.values(), ids=list(PATTERNS))
def test_the_filter_hides_nothing(monkeypatch, patterns, floor):
    config = Config(f"{tools.corpus('prefect')}/pyproject.toml", TABLE + patterns)

    def found():
        report = Project(config, cache=False).check(["prefect"], baseline=False)
        return [(finding.identity, finding.line) for finding in report.findings]

    monkeypatch.setattr(text_filter, "_UNFILTERED_FILES", 0)
    filtered = found()
    monkeypatch.setattr(text_filter, "_UNFILTERED_FILES", 10**6)
    assert len(filtered) >= floor
    assert filtered == found()
