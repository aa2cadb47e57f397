"""Check a violation that exists only in memory, to show that an installation works."""

from __future__ import annotations

import os

from inwards_engine.project import Project

_MADE_UP = "inwards_trial"


def trial(config_path: str) -> list[str] | None:
    """Return the codes reported, or None if the config has no layer to violate."""
    project = Project(config_path, cache=False)
    config = project.config
    names = [
        [_MADE_UP if "*" in part else part for part in entry.parts]
        for layer in config.layers.all
        for entry in layer.modules
        if not entry.tops
    ]
    if not names:
        return None
    # Each layer imports every other, and a module that does not exist.
    targets = [*names, [names[0][0], f"{_MADE_UP}_missing", "module"]]
    source = "".join(f"import {'.'.join(name)}\n" for name in targets)
    contents = {}
    for name in names:
        stems = [os.path.join(root, *name) for root in config.roots]
        modules = [f"{stem}.py" for stem in stems if os.path.isfile(f"{stem}.py")]
        folder = next(filter(os.path.isdir, stems), stems[0])
        contents[modules[0] if modules else os.path.join(folder, f"{_MADE_UP}.py")] = source
    found = project.check(list(contents), contents).findings
    return sorted({finding.code for finding in found if finding.path in contents})
