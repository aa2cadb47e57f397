"""A long-lived project, an overlay and a worker all give the verdict of a fresh, plain check."""

import os
import shutil
import tempfile
from unittest import mock

import pytest
from hypothesis import given, settings, strategies as st

from inwards_engine import Project
from inwards_engine.base import files, parallel
from tests.shop import Shop

CONFIG = 'cycles = ["modules"]\n'
PATHS = [
    "shop/domain/a.py",
    "shop/domain/b.py",
    "shop/domain/b/__init__.py",
    "shop/domain/b/c.py",
    "shop/domain/__init__.py",
    "shop/application/a.py",
    "redis/deep/x.py",
]
LINES = [
    "import shop.domain.a",
    "import shop.domain.b.c",
    "from shop.domain import b",
    "from . import a, b, c",
    "from .b import c",
    "from ..application import a",
    "import redis",
    "__import__('shop.domain.b')",
    "__path__ += []",
]
texts = st.none() | st.lists(st.sampled_from(LINES), max_size=3).map("\n".join)
changes = st.dictionaries(st.sampled_from(PATHS), texts, min_size=1, max_size=3)


def verdict(report):
    return [(f.identity, f.path, f.line, f.message, list(f.steps)) for f in report.findings]


def fresh(shop, *arguments, **options):
    project = Project(shop.root / "pyproject.toml", cache=False)
    return verdict(project.check(*arguments, **options))


def write_and_age(shop, change, clock):
    """Give each change a time of its own, long ago, so that stamps are trusted at once."""
    shop.write(change)
    for name in change:
        for path in (shop.root / name, *(shop.root / name).parents):
            if path.exists() and path.is_relative_to(shop.root):
                os.utime(path, ns=(clock, clock))


@settings(max_examples=150)
@given(st.lists(st.tuples(changes, changes, st.booleans()), min_size=2, max_size=5))
def test_a_resident_project_is_never_stale(steps):
    with tempfile.TemporaryDirectory() as folder, mock.patch.object(files, "_FINE_TICK_NS", 0):
        shop = Shop(folder)
        shop.configure(CONFIG)
        project = Project(shop.root / "pyproject.toml")
        for clock, (change, unsaved, is_edit) in enumerate(steps, 1):
            write_and_age(shop, change, clock)
            if is_edit:
                named = ["shop/domain/order.py"]
                edit = {named[0]: "from . import a, b"}
                assert verdict(project.check(named, edit, edit=True)) == fresh(
                    shop, named, edit, edit=True
                )
            assert verdict(project.check(None, unsaved)) == fresh(shop, None, unsaved)
            assert verdict(project.check()) == fresh(shop)


@given(changes)
def test_unsaved_text_is_checked_as_if_it_were_saved(change):
    with tempfile.TemporaryDirectory() as folder:
        shop = Shop(folder)
        shop.configure(CONFIG)
        overlaid = fresh(shop, None, change)
        shop.write(change)
        assert overlaid == fresh(shop)


def test_a_rewrite_of_the_same_size_in_the_same_instant_is_seen(shop):
    project = Project(shop.root / "pyproject.toml")
    for _ in range(20):
        for library, count in (("redis", 1), ("attrs", 0)):
            shop.write({"shop/domain/order.py": f"import {library}"})
            assert project.check().violations == count


def test_a_config_edit_counts_from_the_next_call(shop):
    shop.write({"shop/domain/order.py": "import redis"})
    project = Project(shop.root / "pyproject.toml")
    assert project.check().violations == 1
    shop.configure('rules.ignore = ["INW005"]')
    assert project.check().violations == 0


@pytest.fixture
def two_processes(monkeypatch):
    monkeypatch.setattr(parallel, "_process_count", lambda wanted: min(wanted, 2))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_workers_change_no_verdict(shop, monkeypatch, two_processes):
    shop.configure(CONFIG)
    lines = "import redis\nfrom . import m0\nimport shop.domain.p{}.m0"
    shop.write(
        {f"shop/domain/p{p}/m{m}.py": lines.format(p + 1) for p in range(200) for m in range(2)}
    )
    shared_out = fresh(shop)
    monkeypatch.setattr(parallel, "_process_count", lambda wanted: 1)
    assert len(shared_out) == 402
    assert shared_out == fresh(shop)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_cycle_that_is_found_beside_the_workers_is_kept_while_it_stands(shop, two_processes):
    shop.configure('cycles = ["modules"]')
    ring = {f"shop/domain/m{n}.py": f"from . import m{(n + 1) % 400}\n" for n in range(400)}
    shop.write(ring)
    project = Project(shop.root / "pyproject.toml", cache=False)
    assert [len(finding.members) for finding in project.check().findings] == [400]
    shop.write({"shop/domain/m300.py": "from . import m0\n"})
    assert [len(finding.members) for finding in project.check().findings] == [301]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_share_of_a_killed_worker_is_redone(tmp_path, two_processes):
    parent, marker = os.getpid(), tmp_path / "killed"

    def double(number):
        if os.getpid() != parent:
            marker.touch()
            os.kill(os.getpid(), 9)
        while not marker.exists():
            pass
        return number * 2

    assert parallel.parallel_map(double, range(400)) == list(range(0, 800, 2))


def test_without_fork_the_work_is_done_in_process(monkeypatch):
    monkeypatch.delattr(os, "fork")
    assert set(parallel.parallel_map(lambda _: os.getpid(), range(1000))) == {os.getpid()}


def test_a_file_that_vanishes_after_the_walk_is_reported(shop):
    model = Project(shop.root / "pyproject.toml").model()
    file = next(file for file in model.files if file.module == "shop.domain.order")
    shutil.rmtree(shop.root / "shop/domain")
    assert model.source(file).fault[0] == "unreadable"
