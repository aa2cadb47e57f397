"""Install rivals, agent hosts and real packages on demand, outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CACHE = Path(os.environ.get("INWARDS_TEST_CACHE") or Path(tempfile.gettempdir(), "inwards-tools"))
BIN = "Scripts" if os.name == "nt" else "bin"

PEER = "inwards==0.7.0"
IMPORT_LINTER = "import-linter==2.18"
TACH = "tach==0.35.*"
DEPTRY = "deptry==0.25.*"
RUFF = "ruff==0.17.8"
CORPORA = {
    "django": "django==5.2",
    "sympy": "sympy==1.14.0",
    "homeassistant": "homeassistant==2026.11.0",
    "prefect": "prefect==3.10.0",
    "airflow": "apache-airflow-core==3.4.1",
}


def uv_program():
    return os.environ.get("UV") or shutil.which("uv")


def uv(*arguments, **options):
    return subprocess.run([uv_program(), "--no-config", "-q", *arguments], check=True, **options)


def installed(name, install):
    """Return the folder for `name`, calling `install(folder)` unless that once succeeded."""
    folder = CACHE / re.sub(r"[^\w.]+", "-", name)
    done = folder.with_name(folder.name + ".done")
    if not done.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        install(folder)
        done.touch()
    return folder


def python_tool(requirement, command, python=sys.executable, beside=()):
    """Return a command of a PyPI package, in an environment with it and those `beside` it."""

    def install(folder):
        uv("venv", "--python", python, folder)
        uv("pip", "install", "--compile-bytecode", "--python", folder, requirement, *beside)

    return installed("-".join(["tool", requirement, *beside]), install) / BIN / command


def npm_tool(*packages):
    """Return the `node_modules` folder that holds the npm packages."""

    def install(folder):
        command = ["npm", "install", "--silent", "--no-audit", "--no-fund", "--prefix", folder]
        subprocess.run([*command, *packages], check=True)

    return installed("npm-" + "-".join(packages), install) / "node_modules"


def corpus(name):
    """Return a folder that holds a real package: one of CORPORA, or any requirement."""
    requirement = CORPORA.get(name, name)

    def install(folder):
        options = ["--no-deps", "--python-version", "3.14.5", "--link-mode", "copy"]
        uv("pip", "install", *options, "--target", folder, requirement)

    return installed(f"corpus-{requirement}", install)


def source_release(requirement):
    """Return a package's unpacked source distribution, which has its tests."""

    def install(folder):
        download = ["download", "-q", "--no-deps", "--no-binary", requirement.partition("=")[0]]
        uv("tool", "run", "pip", *download, "--dest", folder, requirement)
        shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder / "source", filter="data")

    return next((installed(f"release-{requirement}", install) / "source").iterdir())
