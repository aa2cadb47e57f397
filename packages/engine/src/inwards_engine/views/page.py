"""Everything that the graph page draws from, in columns, since a large project has much of it."""

import os
from itertools import accumulate, chain
from typing import Any

from inwards_engine.facts.kinds import KIND_NAMES
from inwards_engine.report.formats.options import Options
from inwards_engine.rules.finding import Finding
from inwards_engine.tree.standard_library import STANDARD_LIBRARY
from inwards_engine.views.checked_imports import CheckedImports
from inwards_engine.views.grouping import chosen_grouping, focused_part, groupings_of, worth_opening


def page_data(
    imports: CheckedImports,
    by: str | None = None,
    depth: int | None = None,
    focus: str | None = None,
) -> dict[str, Any]:
    """Describe the whole project. The arguments say only where the page opens."""
    config = imports.model.config
    part = focused_part(imports, focus) if focus else None
    by = by or (part.kind if part and part.kind in groupings_of(config) and not depth else None)
    own = [file.module for file in imports.files]
    targets, lines, kinds = zip(*imports.uses.values(), strict=True)
    sizes = list(map(len, targets))
    modules = list(dict.fromkeys(own))
    others = sorted(imports.targets().difference(modules))
    libraries = list(filter(imports.is_library, others))
    fileless = [name for name in others if not imports.is_library(name)]
    modules += fileless
    numbers = {name: number for number, name in enumerate(modules + libraries)}
    layers = {layer: number for number, layer in enumerate(config.shown_layers.all)}
    contexts = list(map(config.contexts.of, modules)) if config.contexts.entries else []
    # Each sentence is kept once, since many findings share their fix.
    texts: dict[str, int] = {}
    shown = Options(cwd=config.folder).shown

    def described(finding: Finding, is_accepted: bool) -> dict[str, Any]:
        sentences = (finding.message, finding.fix, *finding.steps)
        standing = "violations" if finding.is_error else "warnings"
        return {
            "code": finding.code,
            "standing": "accepted" if is_accepted else standing,
            "sentences": [texts.setdefault(text, len(texts)) for text in sentences],
        }

    first_use = dict(zip(imports.files, accumulate(sizes, initial=0), strict=False))
    findings = [
        described(finding, is_accepted)
        | {"at": first_use[file] + imports.uses[file].rows().index(use)}
        for finding, is_accepted, file, use in imports.violations
    ]
    module_at = {file.path: numbers[file.module] for file in imports.files}
    findings += [
        described(finding, is_accepted)
        | {"module": module_at.get(finding.path), "place": f"{shown(finding.path)}:{finding.line}"}
        for finding, is_accepted in imports.elsewhere
    ]
    return {
        "project": _name_of(config.document) or os.path.basename(config.folder),
        "groupings": groupings_of(config),
        "by": chosen_grouping(config, by, depth, focus),
        "focus": part and {"name": part.name, "kind": part.kind},
        "product": max(worth_opening(imports.files), default=None),
        "layers": [{"name": layer.name, "rank": layer.rank} for layer in layers],
        "modules": modules,
        "missing": [numbers[name] for name in fileless if not imports.model.index.find(name)],
        "libraries": libraries,
        "standard": [name for name in libraries if name in STANDARD_LIBRARY],
        "layerOf": [
            layers[layer] if layer else -1 for layer in map(config.shown_layers.of, modules)
        ],
        "contextOf": [context and context.name for context in contexts],
        "files": [shown(file.path) for file in imports.files],
        "fileModules": list(map(numbers.__getitem__, own)),
        "fileSizes": sizes,
        "targets": list(map(numbers.__getitem__, chain.from_iterable(targets))),
        "lines": "".join(lines),
        "kinds": "".join(kinds),
        "kindNames": KIND_NAMES,
        "findings": findings,
        "texts": list(texts),
        "unread": imports.unread,
    }


def _name_of(pyproject: dict[str, Any]) -> str:
    project = pyproject.get("project")
    return str(project.get("name", "")) if isinstance(project, dict) else ""
