"""INW013's text filter, on real code: it may save work, but must cost no finding."""

import pytest

from inwards_engine import Config, Project
from inwards_engine.rules.code.blocking.text_filter import TextFilter
from tests import tools

TABLE = """
[tool.inwards]
layers = [{ name = "all", modules = ["prefect"] }]
[tool.inwards.rules]
select = ["INW013"]
[tool.inwards.rules.async-blocking]
extend-blocking-calls = ["time.*", "os.*", "json.*", "*.get_logger"]
extend-blocking-types = ["pathlib.Path", "logging.*", "threading.*"]
"""


@pytest.mark.external
def test_the_filter_hides_nothing(monkeypatch):
    config = Config(f"{tools.corpus('prefect')}/pyproject.toml", TABLE)

    def found():
        report = Project(config, cache=False).check(["prefect"], baseline=False)
        return [(finding.identity, finding.line) for finding in report.findings]

    filtered = found()
    monkeypatch.setattr(TextFilter, "passes_file", lambda *_: True)
    monkeypatch.setattr(TextFilter, "passes", lambda *_, **__: True)
    assert len(filtered) > 500
    assert filtered == found()
