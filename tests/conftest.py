import gc
import shutil
import subprocess
import time

import pytest
from hypothesis import settings

import inwards_engine
from inwards_engine.base.errors import shown_path
from tests.shop import CACHE_VARIABLE, REPOSITORY, Shop, environment

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_sessionfinish():
    """Collect now, and leave nothing for pytest's own last collections to walk.

    With `-n`, those come after a worker has reported its end. It gets SIGINT five seconds later,
    and on a busy machine it would still be collecting.
    """
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def own_cache_folder(tmp_path_factory):
    """Checks that run in the tests' own process leave the developer's cache alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(CACHE_VARIABLE, str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


@pytest.fixture
def aged_files(monkeypatch):
    """Put the clock forward, since nothing is kept of a file that was written this very moment."""
    now = time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: now() + 10**10)


@pytest.fixture
def check_shop(shop):
    """Lay files over the shop, check it through the public API, and list what is found."""

    def shown(found):
        return shown_path(found.path, shop.root)

    def check(files, config="", select=None, paths=None):
        shop.configure(config)
        shop.write(files)
        project = inwards_engine.Project(shop.root / "pyproject.toml")
        return [
            f"{found.code} {shown(found)}:{found.line}" + ("" if found.is_error else " warning")
            for found in project.check(paths).findings
            if select in (None, found.code)
        ]

    return check


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The work tree as a git repository of its own, uncommitted changes included."""
    folder = tmp_path_factory.mktemp("clone")
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=REPOSITORY, text=True).split("\0"):
        if (REPOSITORY / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, folder / name)
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Release"]):
        subprocess.run(["git", *arguments], cwd=folder, env=environment(folder), check=True)
    return folder


@pytest.fixture(scope="module")
def browser():
    from tests.browser import chromium  # Playwright is slow to import, and few tests need it.

    with chromium() as started:
        yield started
