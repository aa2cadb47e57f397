"""The quick look of INW103, which clears the files that import only what is plainly declared."""

from functools import cache

from inwards_engine.graph.model import Model
from inwards_engine.rules.dependencies.scopes import plain_names
from inwards_engine.rules.dependencies.uses import Uses
from inwards_engine.rules.finding import Finding
from inwards_engine.tree.index import File


def judged(files: dict[File, Uses | None], model: Model) -> list[Finding]:
    @cache
    def left_of(uses: Uses) -> Uses | None:
        project, ships, origins = uses
        names = model.outside.kept(plain_names, project, model.config.folder)
        if names is None:
            return uses
        left = tuple(one for one in origins if one.lower() not in names[0 if ships else 1])
        return (project, ships, left) if left else None

    reports_in = model.config.rules["INW103"].reports_in
    open_files = {
        file: left
        for file, uses in files.items()
        if uses and (left := left_of(uses)) and reports_in(file.module)
    }
    if not open_files:
        return []
    from inwards_engine.rules.dependencies.verdicts import judge

    return list(judge(open_files, model))
