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
PATTERNS = [
    'extend-blocking-types = ["pathlib.Path", "logging.*", "threading.*"]',
    'extend-blocking-types = ["pathlib.Path"]',
    'extend-blocking-types = ["re.compile", "uuid.UUID"]',
    'extend-blocking-calls = ["time.*", "json.*", "prefect.logging.loggers.get_logger"]',
]


@pytest.mark.external
@pytest.mark.parametrize("patterns", PATTERNS)
def test_the_filter_hides_nothing(monkeypatch, patterns):
    config = Config(f"{tools.corpus('prefect')}/pyproject.toml", TABLE + patterns)

    def found():
        report = Project(config, cache=False).check(["prefect"], baseline=False)
        return [(finding.identity, finding.line) for finding in report.findings]

    monkeypatch.setattr(text_filter, "_UNFILTERED_FILES", 0)
    filtered = found()
    monkeypatch.setattr(text_filter, "_UNFILTERED_FILES", 10**6)
    assert filtered
    assert filtered == found()
