"""Gather a folder's declarations, from single requirements and from requirements files."""

import os
import re
from collections.abc import Iterator

from inwards_engine.base.errors import shown_path
from inwards_engine.base.files import lenient_text
from inwards_engine.facts.outside import Outside
from inwards_engine.rules.dependencies.records import (
    CONDA,
    Declaration,
    Position,
    Problem,
    name_in,
    normalised,
)

_MAX_REQUIREMENT_LENGTH = 2000
_INCLUDE = r"(?:-r|--requirement)[\s=]*+(.+)"
_EDITABLE = r"^(?:-e|--editable)[\s=]*+"
_LOCATION = r"[\w+]++://|file:|git@|[./~\\$]|[^\s@;]*[/\\]|\S+\.(?:whl|zip|tar\.gz)(?:\s|;|$)"

# What `conda list --export` writes: a name, a version and a build.
_CONDA_PIN = r"[\w.-]++=[\w.+!]++=\w++"
_CONDA_NAME = r"(?:\S+::)?([A-Za-z_][\w.-]*+)"
_CONDA_AFFIXES = r"^(?:py|python)-|-(?:all|base|core|cpu|default|gpu|py|python)$"
_CONDA_NAMES = {
    "opencv": "opencv-python",
    "pyqt": "pyqt5",
    "pytables": "tables",
    "pytorch": "torch",
}

# Common libraries bring these along, and few projects choose them.
_HELPERS = frozenset(
    "amqp annotated-types asgiref billiard blinker certifi charset-normalizer chardet contourpy "
    "cycler frozenlist h11 httpcore idna iniconfig itsdangerous jmespath kiwisolver mako "
    "markupsafe mdurl mpmath multidict pycparser pydantic-core s3transfer six soupsieve sqlparse "
    "threadpoolctl typing-inspection vine wcwidth zipp".split()
)
_FEWEST_HELPERS = 2
# The output of `pip freeze` often has a few lines added by hand.
_PINNED_SHARE = 0.8

# Most requirements are of this form, and `packaging` is slow to import: `a[b]>=1.2,<3; x == "y"`.
_NAME = r"[A-Za-z0-9]++(?:[-_.][A-Za-z0-9]++)*+"
_RELEASE = r"[0-9]++(?:\.[0-9]++)*+"
_STAGE = r"(?:\.?(?:a|b|rc)[0-9]*+)?(?:\.?post[0-9]*+)?(?:\.?dev[0-9]*+)?"
_VERSION = (
    rf"(?:[=!]= *+{_RELEASE}(?:\.\*|\+[a-z0-9]++)"
    rf"|(?:[<>]=?|[=!]=|~=(?= *+[0-9]++\.[0-9])) *+{_RELEASE}{_STAGE}) *+"
)
_VARIABLE = (
    r"(?:python_(?:full_)?version|sys_platform|os_name|implementation_name|extra"
    r"|platform_(?:system|machine|python_implementation))"
)
_STRING = r"""(?:"[\w.-]++"|'[\w.-]++')"""
_MARKER = rf"(?:{_VARIABLE} *+(?:[<>]=?|[=!]=) *+{_STRING}|{_STRING} (?:not )?in {_VARIABLE}\b)"
_USUAL = (
    rf"(?a)({_NAME}) *+(?:\[{_NAME}(?:, *+{_NAME})*+\])? *+"
    rf"(?:(\()?(?:{_VERSION}(?:, *+(?=[<>=!~])|(?![<>=!~])))++(?(2)\) *+))?"
    rf"(?:; *+(?:{_MARKER}(?: ++(?:and|or) ++(?=\S)|$))++)?"
)
_NAMED_URL = rf"(?a)({_NAME}) *+@ *+(?:git\+)?https://[\w./@#=-]++"


def logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line with its number, as pip reads it: continued, and without its comment."""
    first, parts = 1, []
    for number, line in enumerate([*text.splitlines(), ""], 1):
        is_continued = line.endswith("\\") and not line.lstrip().startswith("#")
        # Hashes are most of a compiled file.
        if is_continued and line.startswith("    --hash="):
            continue
        parts.append(line[:-1] if is_continued else " " * line.startswith("#") + line)
        if not is_continued:
            if whole := re.split(r"\s#", " " + "".join(parts), maxsplit=1)[0].strip():
                yield first, whole
            first, parts = number + 1, []


def _is_frozen(names: list[str], lines: list[str]) -> bool:
    """People pin versions too, but they do not list the helpers of their libraries."""
    if len(_HELPERS.intersection(names)) < _FEWEST_HELPERS:
        return False
    return sum("==" in line or "@" in line for line in lines) >= _PINNED_SHARE * len(names)


class Declarations:
    """The readers of each format add to it."""

    def __init__(self, outside: Outside, folder: str) -> None:
        self.outside = outside
        self.folder = folder
        self.found: list[Declaration] = []
        self.problems: list[Problem] = []
        self.is_complete = True
        # Each requirements file that has been read, and whether it was for the code that ships.
        self.files: dict[str, bool] = {}
        self.compiled: list[str] = []
        self.frozen: list[str] = []
        # The versions of Python that are required, as written.
        self.python = ""
        # Does the build make the extras, perhaps from groups or requirements files?
        self.computes_extras = False
        # Further requirements files, and whether each may be for the code that ships.
        self.side_files: dict[str, bool] = {}

    @property
    def has_required(self) -> bool:
        return any(one.ships and not one.is_optional for one in self.found)

    def give_up(self, path: str, position: Position, reason: str) -> None:
        self.problems.append(Problem(path, position, reason))
        self.is_complete = False

    def text_of(self, path: str) -> str | None:
        """Return None for a file that is missing, or has been reported as unreadable."""
        try:
            data = self.outside.read(path)
        except OSError as error:
            self.give_up(path, 1, f"The file cannot be read: {error.strerror}")
            return None
        return None if data is None else lenient_text(data)

    def add(self, text: str, path: str, position: Position, section: str, ships: bool) -> None:
        """Add one requirement: in the standard form, or a URL or a path as pip takes them."""
        text = re.sub(_EDITABLE, "", text.strip())[:_MAX_REQUIREMENT_LENGTH]
        # A build may fill in a version: `acme=={{ version }}`.
        text = re.sub(r"(?<==)\s*+(?:\{\{[^{}]*+\}\}|\$\{\w++\})", "0", text)
        if re.match(_LOCATION, text):
            name, folder = self._named_by(text)
        elif usual := re.fullmatch(_USUAL, text) or re.fullmatch(_NAMED_URL, text):
            name, folder = usual[1], ""
        else:
            from packaging.requirements import InvalidRequirement, Requirement

            try:
                requirement = Requirement(text)
                name, folder = requirement.name, self._named_by(requirement.url or "")[1]
            except (InvalidRequirement, RecursionError):
                self.problems.append(Problem(path, position, f'"{text[:80]}" is no requirement'))
                name, folder = name_in(text), ""
        if name and folder != self.folder:
            self.found.append(Declaration(normalised(name), path, position, section, ships, folder))

    def _named_by(self, location: str) -> tuple[str, str]:
        """Return the name that a URL or a path suggests, and the folder if it is a local one."""
        from urllib.parse import unquote

        egg = re.search(r"[#&]egg=([\w.]+(?:-[^\W\d][\w.]*)*)", location)
        location = unquote(re.split(r"[#\[;?]", location)[0].strip()).replace("\\", "/")
        path = re.sub(r"^file:(?://)?|/?(?:\$\{PROJECT_ROOT\}|\{root:uri\})/?", "", location)
        folder, last = "", os.path.basename(location.rstrip("/"))
        if "/archive/" in location:
            name = os.path.basename(location.partition("/archive/")[0].removesuffix("/-"))
        elif last.endswith((".whl", ".zip", ".tar.gz")):
            name = re.split(r"-\d|\.whl|\.zip|\.tar", last)[0]
        elif "://" in path or path.startswith("git@") or not location or "\0" in path:
            repository = re.sub(r"(?:\.git)?/?(?:@[^@:]*)?$", "", location.partition("/")[2])
            name = os.path.basename(repository or last).removesuffix(".git")
        else:
            # pip takes a path from where it runs, not from the file that holds the line.
            folder = os.path.normpath(os.path.join(self.folder, path))
            name = os.path.basename(folder)
        return egg[1] if egg else name, folder

    def source_of(self, path: str) -> str:
        """Return the `.in` file that a requirements file is compiled from, if it lies beside it."""
        folder, name = os.path.split(path.removesuffix(".txt") + ".in")
        is_there = "\0" not in path and name in self.outside.names_in(folder, ".in")
        return os.path.join(folder, name) if is_there else ""

    def add_file(
        self, path: str, ships: bool, named_at: tuple[str, Position], is_extra: bool = False
    ) -> None:
        """Add a requirements file and those that it includes."""
        pending, known = [(os.path.normpath(path), named_at)], len(self.found)
        for path, named_at in pending:
            if source := self.source_of(path):
                self.compiled.append(path)
                path = source
            if self.files.get(path) in (True, ships):
                continue
            self.files[path] = ships
            section = shown_path(path, self.folder)
            text = None if "\0" in path else self.text_of(path)
            if text is None and self.is_complete:
                self.give_up(*named_at, f'There is no file "{section}"')
            lines, start = list(logical_lines(text or "")), len(self.found)
            for number, line in lines:
                if included := self.add_line(line, path, number, section, ships):
                    pending.append((included, (path, number)))
            if _is_frozen([one.name for one in self.found[start:]], [line for _, line in lines]):
                self.frozen.append(path)
        if is_extra:
            self.set_aside(known)

    def set_aside(self, start: int) -> None:
        """Mark what has been found from `start` on as only for some installations."""
        self.found[start:] = [one._replace(is_aside=True) for one in self.found[start:]]

    def add_line(self, line: str, path: str, number: int, section: str, ships: bool) -> str:
        """Add a line of pip's, or return the path of the file that it includes."""
        if included := re.fullmatch(_INCLUDE, line):
            if "://" not in included[1]:
                other = os.path.join(os.path.dirname(path), included[1].strip("\"'"))
                return os.path.normpath(other)
            self.give_up(path, number, "A file at a URL is not fetched")
        elif re.fullmatch(_CONDA_PIN, line):
            self.add_conda(line, path, number, ships)
        # Other options, constraints among them, install nothing.
        elif not line.startswith("-") or re.match(_EDITABLE, line):
            self.add(re.split(r"\s--?[a-zA-Z]", line)[0], path, number, section, ships)
        return ""

    def add_for_tox(self, line: str, path: str, position: Position) -> None:
        # Conditions such as `py312: ` go, and so do substitutions and pip's other options.
        line = re.sub(r"^[\w{},!.-]++:\s++|\{tox(?:inidir|_root)\}(?:/|\{/\})", "", line)
        if included := re.fullmatch(_INCLUDE, line):
            self.side_files.setdefault(os.path.join(self.folder, included[1]), False)
        elif name := re.fullmatch(r"(\w[\w.-]*+)(?:[\s\[<>=!~;].*)?", line):
            self.add(name[1], path, position, "tox's deps", False)

    def add_side_files(self) -> None:
        """They need not be meant for this project, so a fault in one is passed over."""
        side = Declarations(self.outside, self.folder)
        side.files = dict(self.files)
        for path, ships in self.side_files.items():
            side.add_file(path, ships, (path, 1), is_extra=True)
        self.found += side.found

    def add_conda(self, spec: str, path: str, position: Position, ships: bool) -> None:
        """Add each name that a package such as `pytorch::pytorch=2.5` may have on PyPI."""
        if not (found := re.match(_CONDA_NAME, spec)):
            return
        name = normalised(found[1])
        if name == "anaconda":
            self.give_up(path, position, '"anaconda" stands for hundreds of packages')
        bare = re.sub(_CONDA_AFFIXES, "", name)
        for alias in dict.fromkeys([name, _CONDA_NAMES.get(bare, bare)]):
            self.found.append(Declaration(alias, path, position, CONDA, ships))
