"""A pytest plugin for runs under Wine, which skips each test once it needs what Wine lacks."""

import os

import pytest


@pytest.fixture(autouse=True)
def skip_what_wine_lacks(monkeypatch, tmp_path):
    """`tmp_path` comes first, because pytest makes a link of its own to it."""
    # Wine reports success, and makes no link.
    monkeypatch.setattr(os, "symlink", lambda *_, **__: pytest.skip("Wine makes no symlinks"))
