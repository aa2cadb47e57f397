"""INW008: a package lacks a member that its shape requires."""

from __future__ import annotations

import os

from inwards_engine.findings import Finding, Place
from inwards_engine.rules.members import matches, memberships, shape_of, stem_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from inwards_engine.codebase import Codebase
    from inwards_engine.index import File


def check_project(codebase: Codebase) -> Iterator[Finding]:
    config = codebase.config
    if codebase.named is None:
        files, wanted = codebase.files, None
    elif codebase.is_edit:
        edited = [file for file in codebase.named if shape_of(file.package, config)]
        files = codebase.walk(sorted({os.path.dirname(file.path) for file in edited})).files
        wanted = {file.package for file in edited}
    else:
        return
    members: dict[str, dict[str, File]] = {}
    for file in files:
        for package, member in memberships(file):
            members.setdefault(package, {}).setdefault(member, file)
    for package, held in members.items():
        shape = shape_of(package, config) if wanted is None or package in wanted else None
        direct = (file for member, file in held.items() if member.endswith(".py"))
        home = held.get("__init__.py") or next(direct, None) or next(iter(held.values()))
        for pattern in dict.fromkeys(shape.require) if shape else ():
            if not any(matches(member, pattern) for member in held):
                yield Finding(
                    "INW008",
                    Place(home.path, home.module),
                    f"{pattern} in {package}",
                    f'Package "{package}" lacks the member "{pattern}" that its shape requires.',
                    f'Add "{pattern}" to the package.',
                    [
                        f"Create {package}.{stem_of(pattern)} with the code that belongs there, "
                        "or restore it if this change removed it.",
                        "Do not edit [tool.inwards] to drop the requirement, unless the user asks.",
                    ],
                )
