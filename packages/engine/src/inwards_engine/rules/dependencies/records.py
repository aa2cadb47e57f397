"""What manifests say. A distribution goes by its normalised name, as in `python-dateutil`."""

import re
from typing import NamedTuple

# A line, or in a TOML file the keys that lead to a value.
Position = int | tuple[str | int, ...]

# The section of conda's packages, which include compilers and other programs.
CONDA = "conda's dependencies"
# The lists of setuptools, and whether each is for the code that ships.
SETUP_LISTS = {"install_requires": True, "extras_require": True, "tests_require": False}

_DEVELOPMENT_WORDS = frozenset(
    "bench benchmark benchmarks build check checks ci coverage debug dev develop developer "
    "development doc docs documentation e2e example examples flake8 format lint linters linting "
    "local mypy pylint qa readthedocs release rtd sphinx style test testing tests tools tox type "
    "typecheck types typing".split()
)


class Declaration(NamedTuple):
    name: str
    path: str
    position: Position
    # Its list as a message names it: `the group "dev"`, or a requirements file.
    section: str
    # Is it there for the code that ships, and not just for development?
    ships: bool
    # The folder of a dependency that is given as a path.
    folder: str = ""
    # Is it in a list that only some installations use, such as `deploy/requirements.txt`?
    is_aside: bool = False

    @property
    def is_optional(self) -> bool:
        """Is it in an extra or a group, which not every installation has?"""
        return self.is_aside or bool(re.search("optional|extras?(?![a-z])|the group", self.section))


class Problem(NamedTuple):
    """Something in a manifest that cannot be read."""

    path: str
    position: Position
    reason: str


class Manifest(NamedTuple):
    """All that the files in one folder declare."""

    folder: str
    # The file that a new dependency belongs in, and the command that adds one if there is any.
    path: str
    command: str
    # The project's own name, if it has one.
    name: str
    declarations: list[Declaration]
    problems: list[Problem]
    # False if some of its dependencies could not be read, so that any library may be among them.
    is_complete: bool
    # Requirements files in which a tool has pinned all that gets installed.
    compiled: list[str]
    # The minor versions of Python 3 that it surely supports.
    pythons: frozenset[int]
    # The folders of its own build backend.
    backend: tuple[str, ...] = ()
    # The folders that the build is told to take, as the first part of a path or of a pattern.
    built_from: tuple[str, ...] = ()
    # Requirements files that list all that was installed, and do not say why each is there.
    frozen: tuple[str, ...] = ()


class Scope(NamedTuple):
    """What the code in one project may import."""

    manifest: Manifest
    # The distributions for code that ships, and for other code.
    shipped: frozenset[str]
    development: frozenset[str]
    # The folders of this and the enclosing projects, where locks and environments lie.
    homes: tuple[str, ...]
    # By name, the folders of workspace members and of dependencies that are given as paths.
    local: dict[str, str]


def normalised(name: str) -> str:
    return "-".join(name.lower().replace("_", " ").replace(".", " ").replace("-", " ").split())


def name_in(requirement: str) -> str:
    """Return the distribution that a requirement starts with, whatever follows."""
    return normalised(re.split(r"[^\w.-]", requirement.strip(), maxsplit=1)[0])


def is_for_development(name: str) -> bool:
    """Tell by the name of a group or a file, such as `test` or `requirements-dev.txt`."""
    return not _DEVELOPMENT_WORDS.isdisjoint(re.findall("[a-z0-9]+", name.lower()))
