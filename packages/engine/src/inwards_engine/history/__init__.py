"""What git knows of a project's past.

    repository = Repository.holding(project.folder)
    changes = repository.changes(repository.merge_base("main"), paths_that_matter)
    before = project.check(contents=changes.old)
    names = moved_modules(changes.renames, codebase.index)
    known = carried_over([found.identity for found in before.findings], names, findings)

Invariants: nothing is written to the work tree or the repository, and no program that the
repository's config names is run.
"""

from inwards_engine.history.renames import carried_over, moved_modules
from inwards_engine.history.repository import Changes, Repository
from inwards_engine.history.since import check_since

__all__ = ["Changes", "Repository", "carried_over", "check_since", "moved_modules"]
