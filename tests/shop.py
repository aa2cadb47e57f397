"""Build throwaway projects, and run the installed commands in them."""

import json
import os
import shutil
import subprocess
import sysconfig
from importlib.resources import files as package_files
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parent.parent
SCRIPTS = Path(sysconfig.get_path("scripts"))
CACHE_VARIABLE = "LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME"
LIST_IMPORTS = {"PYTHONPROFILEIMPORTTIME": "1"}

TABLE = """\
[tool.inwards]
layers = [
  { name = "domain", modules = ["shop.domain"] },
  { name = "application", modules = ["shop.application"] },
  { name = "infrastructure", modules = ["shop.infrastructure"] },
]
"""
SHOP = {
    "pyproject.toml": TABLE,
    "shop/__init__.py": "",
    "shop/domain/__init__.py": "",
    "shop/domain/order.py": "class Order: ...\n",
    "shop/application/__init__.py": "",
    "shop/application/place.py": "def place(): ...\n",
    "shop/infrastructure/__init__.py": "",
    "shop/infrastructure/db.py": "class Db: ...\n",
}


def write(root, files):
    """Write text or bytes to each path under `root`; None deletes the file."""
    for name, content in files.items():
        path = Path(root, name)
        if content is None:
            path.unlink(missing_ok=True)
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def environment(home, **extra):
    """An environment that shares nothing with the developer's own."""
    kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    identity = {"NAME": "dev", "EMAIL": "dev@example.com"}
    git_identity = {
        f"GIT_{role}_{key}": value
        for role in ("AUTHOR", "COMMITTER")
        for key, value in identity.items()
    }
    fixed = {"HOME": str(home), "LANG": "C.UTF-8", "INWARDS_DAEMON": "0"}
    if os.name == "nt":
        fixed |= {"USERPROFILE": str(home), "LOCALAPPDATA": str(Path(home, "AppData", "Local"))}
    return kept | git_identity | fixed | extra


def skip_without_git():
    if not shutil.which("git"):
        pytest.skip("needs git")


def imported_modules(done):
    """Return what a Python process imported, if it ran with `-Ximporttime` or `LIST_IMPORTS`."""
    lines = (line for line in done.stderr.splitlines() if line.startswith("import time:"))
    return {line.rpartition("|")[2].strip() for line in lines}


class Shop:
    """A three-layer project in `root`, with a home folder of its own."""

    def __init__(self, folder, files=SHOP):
        self.root = Path(folder, "project")
        self.home = Path(folder, "home")
        self.root.mkdir()
        self.home.mkdir()
        self.write(files)

    def write(self, files):
        write(self.root, files)

    def files(self):
        """Return the bytes of each file and None for each folder, by path, but for git's own."""
        paths = (path for path in self.root.rglob("*") if ".git" not in path.parts)
        return {
            path.relative_to(self.root).as_posix(): path.read_bytes() if path.is_file() else None
            for path in paths
        }

    def configure(self, text):
        """Continue the `[tool.inwards]` table with `text`."""
        self.write({"pyproject.toml": TABLE + text})

    def run(self, *arguments, program="inwards", cwd=".", stdin="", env=None):
        return subprocess.run(
            [SCRIPTS / program if program.startswith("inwards") else program, *arguments],
            cwd=self.root / cwd,
            env=environment(self.home, **(env or {})),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=120,
        )

    def git(self, *arguments):
        skip_without_git()
        done = self.run(*arguments, program="git")
        assert done.returncode == 0, done.stderr
        return done.stdout

    def commit(self, message="Change"):
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)


def schema(name):
    """Return a shipped JSON Schema, such as "run" or "diagnostics"."""
    return json.loads((package_files("inwards_engine") / f"schemas/{name}-1.json").read_bytes())
