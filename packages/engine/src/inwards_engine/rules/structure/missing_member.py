"""INW008: a package lacks a member that its shape requires."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import chain

from inwards_engine.base.place import Place
from inwards_engine.graph.model import Model
from inwards_engine.rules.finding import PACKAGE, Finding
from inwards_engine.rules.structure.members import matches, memberships, shape_of, stem_of
from inwards_engine.tree.index import File


def check(model: Model) -> Iterator[Finding]:
    config = model.config
    if model.named is None:
        files, wanted = model.files, None
    elif model.is_edit:
        edited = [file for file in model.named if shape_of(file.package, config)]
        files = model.walk(sorted({os.path.dirname(file.path) for file in edited})).files
        wanted = {file.package for file in edited}
    else:
        return
    members: dict[str, dict[str, File]] = {}
    for file in files:
        for package, member in memberships(file):
            members.setdefault(package, {}).setdefault(member, file)
    for package, held in members.items():
        shape = shape_of(package, config) if wanted is None or package in wanted else None
        if shape is None:
            continue
        direct = (file for member, file in held.items() if member.endswith(".py"))
        homes = filter(None, chain([held.get("__init__.py")], direct, held.values()))
        home = next((file for file in homes if file.module not in config.excluded), None)
        if home is None:
            continue
        for pattern in dict.fromkeys(shape.require):
            if not any(matches(member, pattern) for member in held):
                yield Finding(
                    "INW008",
                    Place(home.path, home.module),
                    f"{pattern} in {package}",
                    f'Package "{package}" lacks the member "{pattern}" that its shape requires.',
                    f'Add "{pattern}" to the package.',
                    (
                        f"Create {package}.{stem_of(pattern)} with the code that belongs there, "
                        "or restore it if this change removed it.",
                        "Do not edit [tool.inwards] to drop the requirement, unless the user asks.",
                    ),
                    stands_for=PACKAGE,
                    package=package,
                )
