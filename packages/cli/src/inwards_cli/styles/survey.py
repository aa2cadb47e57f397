"""Sort a project's code into product, tests and the rest, and read what the product imports."""

from collections.abc import Iterable, Iterator

from inwards_cli.styles.history import Use, recent_additions
from inwards_cli.styles.kinds import CodeKinds
from inwards_cli.styles.outline import Outline
from inwards_cli.styles.package_dirs import renamed_folders, renaming_note
from inwards_cli.styles.roots import roots_and_bundles
from inwards_cli.styles.tops import main_tops
from inwards_engine.base.errors import InwardsError
from inwards_engine.base.files import is_inside
from inwards_engine.base.git import ignored_among
from inwards_engine.config.config import Config
from inwards_engine.config.patterns import is_test, is_within, lineage, top_of
from inwards_engine.facts.kinds import ALL_KINDS, LOAD, TYPE_ONLY
from inwards_engine.graph.searches import reachable
from inwards_engine.project import Project


class Survey:
    """`tops` and `modules` are the product's, and `others` are the remaining top-level names.

    `tests` has the modules of the tests inside the product, each with its `CodeKinds.test_part`.
    """

    def __init__(
        self, folder: str, package: str | None = None, more_roots: Iterable[str] = ()
    ) -> None:
        self.folder = folder
        self.package = package
        roots, bundles = roots_and_bundles(folder)
        self.roots = [*more_roots, *roots]
        self.model = model = Project(Config.bare(folder, self.roots)).model()
        if package and not model.index.find(package):
            raise InwardsError(f'there is no package "{package}" in {", ".join(self.roots)}.')
        all_links = model.graph.all_links()
        model.save()
        build_output = ignored_among(folder, [file.path for file in model.files])
        files = [file for file in model.files if file.path not in build_output]
        links = {
            file.module: {t: how for t, how in all_links[file.module].items() if how & ALL_KINDS}
            for file in files
        }
        self._untracked = all_links.keys() - links.keys()
        self._tracked = {name for module in links for name in lineage(module)}
        bundled = filter(None, map(model.index.package_of, bundles))
        self._kinds = kinds = CodeKinds(links, model.index, bundled)
        self.excluded = sorted(kinds.foreign)
        self._links = {module: own for module, own in links.items() if not kinds.is_foreign(module)}
        root_of = {
            top_of(file.module): model.index.root_of(file.path) or "" for file in files[::-1]
        }
        chosen = [top_of(package)] if package else main_tops(self._links, root_of, model)
        # What the product imports needs a layer too, though it looks like tooling.
        needs = self._needs(module for module in self._links if not kinds.test_part(module))
        self.tops = reachable(chosen, lambda top: (t for t in needs.get(top, ()) if not is_test(t)))
        inside = [module for module in sorted(self._links) if top_of(module) in self.tops]
        self.modules = list(filter(self.is_product, inside))
        if not self.modules:
            raise InwardsError(
                "found no Python package here. To start one, use --style with --scaffold."
            )
        self.tests = {module: part for module in inside if (part := kinds.test_part(module))}
        self.others = sorted(set(map(top_of, self._links)) - self.tops)
        self.outline = Outline(self.modules, root_of)
        self.uses = list(self.uses_of(self.modules))
        self.renamed = renamed_folders(folder)
        if not package:
            self._refuse_renamed_product()
        self._findings: dict[tuple[str, str], int] = {}
        self.commits = recent_additions(model, self.is_product)

    def uses_of(self, modules: Iterable[str]) -> Iterator[Use]:
        for module in modules:
            for target, kinds in self._links[module].items():
                yield Use(module, target, kinds == TYPE_ONLY)

    def findings_from(self, use: Use) -> int:
        """Return how many findings a use draws if it points outwards: one for each name."""
        pair = use.importer, use.target
        if pair not in self._findings:
            edges = self.model.graph.edges_between(*pair)
            self._findings[pair] = sum(edge.kind != TYPE_ONLY for edge in edges) or 1
        return self._findings[pair]

    def has_type_import(self, use: Use) -> bool:
        return use.is_type_only or bool(self._links[use.importer].get(use.target, 0) & TYPE_ONLY)

    def exports(self) -> list[Use]:
        """Return the imports by which an `__init__.py` loads the modules of its own package."""
        inner = (use for use in self.uses if use.target.startswith(use.importer + "."))
        return [use for use in inner if self._links[use.importer][use.target] & LOAD]

    def untracked_imports(self) -> list[str]:
        """Return the git-ignored modules that the code imports, or else their ignored packages."""
        targets = {use.target for use in self.uses_of([*self.modules, *self.tests])}
        outermost = (
            next((name for name in lineage(target) if name not in self._tracked), target)
            for target in targets & self._untracked
            if top_of(target) in self.tops
        )
        return sorted(set(outermost))

    def foreign_tops(self) -> set[str]:
        """Return the excluded top-level packages that the product imports."""
        # `import alembic` means the library, and not the bare folder of migrations.
        own = (use.target for use in self.uses if self.model.index.files_of(use.target))
        return set(map(top_of, own)).intersection(self.excluded)

    def is_product(self, module: str) -> bool:
        is_own = top_of(module) in self.tops and not self._kinds.is_foreign(module)
        return is_own and not self._kinds.test_part(module)

    def is_library(self, target: str) -> bool:
        return top_of(target).isidentifier() and not self.model.resolver.is_first_party(target)

    def test_helpers(self) -> list[str]:
        """Return the modules of the other top-level code that the tests in the packages import."""
        needs = self._needs(m for m in self._links if m in self.tests or top_of(m) not in self.tops)
        tops = reachable(self.tops, lambda top: needs.get(top, ())) - self.tops
        return [module for module in self._links if top_of(module) in tops]

    def _refuse_renamed_product(self) -> None:
        """A table would take the product's imports of itself for those of a library."""
        paths = [file.path for module in self.modules for file in self.model.index.files_of(module)]
        for package, home in self.renamed.items():
            is_most = 2 * sum(is_inside(path, home) for path in paths) > len(paths)
            named = (use.target for use in self.uses if is_within(use.target, package))
            if is_most and any(map(self.is_library, named)):
                note = renaming_note(package, home, self.folder)
                raise InwardsError(
                    f"a table would miss this project's own imports. {note} For a table that "
                    "follows only relative imports, name the folder with --package."
                )

    def _needs(self, modules: Iterable[str]) -> dict[str, set[str]]:
        """Return which top-level code of the project some modules import, by their own."""
        needs: dict[str, set[str]] = {}
        for use in self.uses_of(modules):
            if use.target in self._links:
                needs.setdefault(top_of(use.importer), set()).add(top_of(use.target))
        return needs
