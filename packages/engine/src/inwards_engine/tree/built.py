"""The modules that a pyproject.toml says a build makes, so that a checkout may lack them."""

import os
from collections.abc import Iterator

from inwards_engine.config.config import strings_at, tool_table
from inwards_engine.tree.index import Index

# Keys below `[tool]`.
_NAMES = (
    "maturin.module-name",
    "setuptools.ext-modules.name",
    "setuptools-rust.ext-modules.target",
)
_PATHS = (
    "hatch.build.hooks.vcs.version-file",
    "hatch.build.hooks.version.path",
    "hatch.build.targets.*.hooks.vcs.version-file",
    "hatch.build.targets.*.hooks.version.path",
    "pdm.version.write_to",
    "scikit-build.generate.path",
    "setuptools_scm.version_file",
    "setuptools_scm.write_to",
    "versioningit.write.file",
)


def built_modules(document: dict[str, object], folder: str, index: Index) -> Iterator[str]:
    """Read the parsed pyproject.toml of `folder`."""

    def strings(keys: tuple[str, ...]) -> Iterator[str]:
        for tool, *rest in (key.split(".") for key in keys):
            if table := tool_table(document, tool):
                yield from strings_at(table, rest)

    yield from strings(_NAMES)
    for path in strings(_PATHS):
        # Some tools take the path from the project, and others from where packages start.
        for start in (folder, *index.roots):
            if file := index.file_at(os.path.normpath(os.path.join(start, path))):
                yield file.module
