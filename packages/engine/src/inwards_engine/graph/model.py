"""One check's view of a project: what every rule is handed."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from inwards_engine.base.errors import InwardsError
from inwards_engine.base.files import folders_upward, is_inside, read_text
from inwards_engine.base.parallel import Job, more_workers
from inwards_engine.config.config import Config
from inwards_engine.config.discovery import CONFIG_NAME, has_table, workspace_members
from inwards_engine.config.layers import Layer
from inwards_engine.facts.cache import STATEMENTS, Cache
from inwards_engine.facts.outside import Inputs, Outside
from inwards_engine.facts.record import FindLoads
from inwards_engine.facts.results import Results, Work
from inwards_engine.facts.source import Source
from inwards_engine.facts.store import OUTSIDE, Contents, FactStore, name_of
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.graph import Graph
from inwards_engine.graph.resolver import Request, Resolver
from inwards_engine.tree.index import File, Index, new_file
from inwards_engine.tree.walk import Tree, is_walked, walk

if TYPE_CHECKING:
    from inwards_engine.facts.git_ignores import GitIgnores

Given = TypeVar("Given")
Value = TypeVar("Value")
Group = TypeVar("Group", bound=Hashable)

_WALK = "walk"
_DIGESTED = "digested"
_ASKED_OUTSIDE = "asked outside"
BUILD_SCRIPTS = ("setup.py", "CMakeLists.txt", "meson.build", "Cargo.toml")


class InModule(Protocol):
    @property
    def path(self) -> str: ...
    @property
    def module(self) -> str: ...


class Model:
    """The config, the tree, the files' facts and the graph, each read only on demand.

    `named` holds the files of a partial check, and is None for the whole project.
    `documents` holds the diagram files that a partial check names.
    `is_edit` marks the check of a fresh edit: rules then also follow the import graph from the
    named files, and leave out what a second edit could settle.
    `follows_links` is off for an edit known to add no link, which can complete no cycle or chain.
    `is_added` tells the links on which the check of an edit may put a cycle or chain.
    `advised` counts the findings for which advice has been asked.
    """

    def __init__(
        self, config: Config, contents: Contents, cache: Cache, find_loads: FindLoads
    ) -> None:
        self.config = config
        self.contents = contents
        self.named: list[File] | None = None
        self.documents: list[str] = []
        self.advised = 0
        self.is_edit = False
        self.follows_links = True
        self.is_added: Callable[[str, str], bool] = lambda importer, target: True
        self.index = Index(config.roots, cache.listings)
        self.index.overlay(contents)
        self.facts = FactStore(cache, contents, find_loads)
        self.resolver = Resolver(config, self.index, self.facts)
        self._results = Results(
            self.index, self.facts, lambda: (config.text, self.shared(_build_files))
        )
        references = None
        if "django" in config.string_references:
            from inwards_engine.graph.django import DjangoModels

            references = DjangoModels(self.facts, self.resolver, lambda: self.files).references
        self.graph = Graph(
            self.index,
            self.facts,
            self._results,
            self.resolver,
            lambda: self.files,
            lambda: [f for f in self.unread(self.files) if f.module not in config.excluded],
            references,
        )
        self._shared: dict[object, Any] = {}
        self._find_loads = find_loads
        # What `narrowed` twins stand for, and what those of `seen_from` do too.
        self._whole = self._original = self

    def save(self) -> None:
        """Leave what has been worked out to later processes, unless it rests on unsaved text."""
        # After one edit, the next whole check will do that.
        if not (self.contents or self.facts.trusts_kept):
            self.facts.cache.save()

    def with_text(self, path: str, text: str, with_results: bool = True) -> Model:
        """Return a model of its own, in which one more file has unsaved text.

        Copying the kept results is most of the cost, and of no use to one who reads a single file.
        """
        contents = {**self.contents, path: text}
        return Model(self.config, contents, self.facts.cache.copy(with_results), self._find_loads)

    def seen_from(self, file: File) -> Model:
        """Return the model in which names mean what they do in a file. See `Resolver.seen_from`."""
        resolver = self.resolver.seen_from(file)
        if resolver is self.resolver:
            return self
        if resolver not in self._shared:
            twin = self._shared[resolver] = self.narrowed()
            twin.resolver, twin.index, twin._whole = resolver, resolver.index, twin
            twin._shared = {Model._walk_all: self.tree} if self.named is None else {}
        seen: Model = self._shared[resolver]
        return seen

    def layer_of(self, edge: Edge) -> Layer | None:
        """Return the layer that an edge leads into."""
        base = edge.module if edge.member == "*" else edge.base
        return self.config.layers.of(self.resolver.owned_name(base, edge.member))

    def is_generated(self, module: str) -> bool:
        """Does the table list a module, or do the build's files say that it makes one?"""
        return module in self.config.generated or module in self._original.shared(_built_modules)

    def narrowed(self) -> Model:
        """Return a twin that shares all but `named`, for the caller to set."""
        twin = object.__new__(Model)
        twin.__dict__.update(self.__dict__)
        return twin

    @property
    def tree(self) -> Tree:
        """The walk of the whole project."""
        return self.shared(Model._walk_all)

    @property
    def files(self) -> list[File]:
        """Every Python file of the project, by path."""
        return self.tree.files

    @property
    def outside(self) -> Outside:
        """The files that are not Python source, such as manifests."""
        return self.shared(Model._open_outside)

    def _open_outside(self) -> Outside:
        self._results.kept(_DIGESTED)  # Loads the cache.
        return Outside(self.contents, self.facts.cache)

    @property
    def checked(self) -> list[File]:
        """The files that this check reports on."""
        return self.files if self.named is None else self.named

    def unread(self, files: Iterable[File]) -> list[File]:
        """Return the folders, and those of some files, whose imports are unknown."""
        folders = [folder for folder, _ in self.tree.unreadable]
        return folders + [file for file in files if self.facts.of(file).fault]

    def mentioning(self, word: str) -> list[File]:
        """Return at least those files of the project whose names or statements hold a word."""
        facts, cache, config = self.facts, self.facts.cache, self.config
        if facts.trusts_kept:
            # The cache also holds files that were only imported or named, as in node_modules.
            paths = [
                path
                for path in sorted(cache.mentioning(word, cache.facts))
                if os.path.isfile(path) and is_walked(path, config.roots, config.top_packages)
            ]
            files = list(filter(None, map(self.index.file_at, paths)))
        else:
            files = self.files
        facts.refresh(files)
        cache.has_every_file = True
        found = set(cache.mentioning(word, [file.path for file in files]))
        return [file for file in files if file.path in found]

    def walk(self, folders: Sequence[str]) -> Tree:
        return walk(self.index, folders, self.config.top_packages, self.shared(_foreign_folders))

    def _walk_all(self) -> Tree:
        self.facts.trusts_kept = False
        kept = self._results.kept(_WALK)
        key = "\0".join(sorted(self.shared(_foreign_folders)))
        if key in kept:
            columns, unreadable, projects = kept[key][0]
            return Tree(list(map(new_file, zip(*columns, strict=True))), [], unreadable, projects)
        tree = self.walk(self.config.roots)
        # A symlink may lead elsewhere while every folder lists the same names.
        if not tree.links:
            columns = list(zip(*tree.files, strict=True))
            self._results.kept(_WALK)[key] = ((columns, tree.unreadable, tree.projects), ())
        return tree

    def shared(self, build: Callable[[Model], Value]) -> Value:
        """Return `build(model)`, worked out once for this check.

        If that remembers anything of a file, it must do so through `facts.memo`.
        """
        if build not in self._shared:
            self._shared[build] = build(self._whole)
        built: Value = self._shared[build]
        return built

    def kept_while(self, name: str, inputs: object, work: Callable[[], Value]) -> Value:
        """Return `work()`, kept between checks while the files it read stand.

        It also rests on `inputs`, which are picklable, never changed, and compared with `==`.
        Kept results make good ones: they are stored once, and equal themselves at no cost.
        """
        kept = self._results.kept(_DIGESTED).get(name)
        if kept is None or kept[0][0] != inputs or not self.outside.holds(kept[0][2]):
            started = time.process_time()
            found, reads = self.facts.tracked(self.outside.tracked, work)
            self.facts.cache.note_work(time.process_time() - started)
            kept = ((inputs, *found), tuple(reads))
            if OUTSIDE not in reads:
                self._results.kept(_DIGESTED)[name] = kept
        self.facts.reads.update(kept[1])
        value: Value = kept[0][1]
        return value

    def kept_answer(self, work: Callable[..., Value], *question: Hashable) -> Value:
        """Return `work(model, *question)`, kept between whole checks while the files it read stand.

        `work` is known by its name. Its question and answer are picklable.
        """
        if work not in self._shared:
            # Only a whole check has compared every file with the disk.
            is_whole = self.facts.is_all_fresh or self.facts.trusts_kept
            self._shared[work] = self._results.kept(name_of(work)) if is_whole else {}
        kept = self._shared[work]
        if question not in kept:
            started = time.process_time()
            found, reads = self.facts.tracked(lambda _: work(self._whole, *question), question)
            if OUTSIDE in reads:
                self.facts.reads |= reads
                return found
            kept[question] = (found, tuple(reads))
            self.facts.cache.note_work(time.process_time() - started)
        self.facts.reads.update(kept[question][1])
        answer: Value = kept[question][0]
        return answer

    def per_file_with_outside(
        self, work: Callable[[File, Given], Value], given: Mapping[File, Given]
    ) -> list[Value]:
        """Like `per_file`, for work that also reads `outside`, and is given a value for each file.

        The results may share what they made of `outside`, so a change there drops them all.
        """
        if self.named is not None:
            return [work(*pair) for pair in given.items()]
        name, outside = name_of(work), self.outside
        kept = self._results.kept(name)
        # Should the work fail half-way, nothing vouches for the results.
        earlier = kept.pop(_ASKED_OUTSIDE, None)
        asked: Inputs = dict(earlier[0]) if earlier and outside.holds(earlier[0]) else {}
        if not asked:
            kept.clear()
        for file, value in given.items():
            if file.path in kept and kept[file.path][0][1] != value:
                del kept[file.path]

        def tracked(file: File) -> tuple[Value, Given, Inputs]:
            value, inputs = outside.tracked(lambda: work(file, given[file]))
            news = {key: answer for key, answer in inputs.items() if key not in asked}
            asked.update(news)
            return value, given[file], news

        with more_workers():
            results = self._results_over(list(given), {name: tracked})
        # What a worker has asked would be lost with it.
        for _, _, news in results:
            asked |= news
        outside.adopt(asked)
        kept[_ASKED_OUTSIDE] = (asked, ())
        return [value for value, _, _ in results]

    def source(self, file: File) -> Source:
        return self.facts.source(file)

    def per_file(
        self,
        read: Callable[[File, Model], Value],
        files: Sequence[File],
        also: Mapping[str, Work] | None = None,
        meanwhile: Job | None = None,
    ) -> list[Value]:
        """Return `read(file, model)` for each file: on every core, and kept between checks.

        `read` is a module-level function, and what it returns is picklable and never changed.
        Where it has to run, the work in `also` is done in the same pass. While workers go
        through the whole project, this process does `meanwhile`.
        """
        works = {name_of(read): self.work_of(read), **(also or {})}
        if Model._walk_all in self._shared and files is self.files:
            self._results.refresh_all(files)
            return [value for value, _ in self._results.over(files, works, meanwhile)]
        return self._results_over(files, works)

    def _results_over(self, files: Sequence[File], works: Mapping[str, Work]) -> list[Any]:
        results = self._results.over(files, works)
        own = [file.path + STATEMENTS for file in files]
        self.facts.reads.update(own, *[reads for _, reads in results])
        return [value for value, _ in results]

    def work_of(self, read: Callable[[File, Model], object]) -> Work:
        return lambda file: read(file, self._whole.seen_from(file))

    def edges_where(
        self,
        may_matter: Callable[[Group, str, Model], object],
        group_of: Callable[[str], Group | None],
        closer_look: Callable[[Group, Request], bool] = lambda group, request: True,
    ) -> Iterator[tuple[Group, Edge]]:
        """Yield the edges of the checked files, with the importer's group, such as its layer.

        Making every edge would be most of a check. So a statement is passed over unless
        `may_matter(group, module, model)` holds for a module that it names, which is asked once,
        and `closer_look` for the statement with its names.
        """
        for file in self.checked:
            if (group := group_of(file.module)) is None:
                continue
            known: tuple[set[str], set[str]] | None = self._shared.get((may_matter, group))
            if known is None:
                known = self._shared[may_matter, group] = (set(), set())
            cleared, suspects = known
            if open_modules := self.graph.modules_named(file) - cleared:
                for module in open_modules - suspects:
                    (suspects if may_matter(group, module, self) else cleared).add(module)
                if not suspects.isdisjoint(open_modules):
                    for edge in self.graph.edges(
                        file, _suspect(suspects, partial(closer_look, group))
                    ):
                        yield group, edge

    def build_output(self, found: Iterable[InModule], asker: str) -> set[str]:
        """Return the paths of the code that git ignores, outside the packages that are guarded."""
        tops = self.config.top_packages
        paths = {f.path for f in found if f.module and f.module.partition(".")[0] not in tops}
        return self.git_ignored(paths, asker) if tops else set()

    def git_ignored(self, paths: set[str], asker: str) -> set[str]:
        """Calling git would be a sixth of a warm check, so the answer is kept for each `asker`."""
        if not paths:
            return set()
        if self.named is not None:
            return self.shared(_git_ignores).among(paths)

        def work() -> set[str]:
            self.shared(_git_ignores).note_sources(paths, self.outside)
            return self.shared(_git_ignores).among(paths)

        return self.kept_while(f"ignored for {asker}", paths, work)


def _suspect(modules: set[str], test: Callable[[Request], bool]) -> Callable[[Request], bool]:
    return lambda request: not modules.isdisjoint(request.modules) and test(request)


def _build_files(model: Model) -> dict[str, str]:
    """Return the text of what describes a build, from the config down to each root, by path."""
    config = model.config
    paths = [os.path.join(f, CONFIG_NAME) for f in config.derived(_folders_down_to_roots)]
    paths = list(filter(os.path.isfile, paths))
    homes = [config.folder, *map(os.path.dirname, paths)]
    scripts = (home + os.sep + name for home in homes for name in BUILD_SCRIPTS)
    texts = {}
    for path in (*paths, *filter(os.path.isfile, scripts)):
        try:
            texts[path] = read_text(path)
        except InwardsError:
            continue
    return texts


def _folders_down_to_roots(config: Config) -> list[str]:
    above = {folder for root in config.roots for folder in folders_upward(root)}
    return sorted(folder for folder in above - {config.folder} if is_inside(folder, config.folder))


def _built_modules(model: Model) -> Container[str]:
    from inwards_engine.tree.built import BuiltModules

    return BuiltModules(model.config, model.shared(_build_files), model.index)


def _git_ignores(model: Model) -> GitIgnores:
    from inwards_engine.facts.git_ignores import GitIgnores

    return GitIgnores(model.config.folder)


def _foreign_folders(model: Model) -> set[str]:
    """Return the folders that a walk leaves to others: workspace members, and further roots."""
    config = model.config
    members = workspace_members(config.folder) if "workspace" in config.text else None
    own_tables = {m for m in members or () if has_table(os.path.join(m, CONFIG_NAME))}
    return own_tables | set(config.roots)
