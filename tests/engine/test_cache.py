"""The cache changes only the time: cached, resident, partial and fresh checks say the same."""

import os
import random
import shutil
import time
from pathlib import Path

import pytest

from inwards_engine import ConfigError, Project
from inwards_engine.base import files
from inwards_engine.base.folders import cache_folder
from inwards_engine.compare.baseline.updating import Update
from inwards_engine.config.config import Config
from inwards_engine.facts import cache, git_ignores, store
from inwards_engine.graph.graph import Graph
from inwards_engine.since.branch import Branch
from tests.shop import CACHE_VARIABLE, Shop

ORDER = "shop/domain/order.py"
CONFIGS = [
    'cycles = ["modules"]\nrules.extend-select = ["INW102", "INW021"]\n',
    'cycles = ["modules"]\nrules.extend-select = ["INW102", "INW014"]\ngenerated = ["c"]\n',
    'rules.extend-select = ["INW102"]\n[[tool.inwards.contexts]]\nname = "part"\n'
    'modules = ["shop.*"]\n[[tool.inwards.contracts]]\nname = "far"\ntype = "forbidden"\n'
    'modules = ["shop.application"]\ntargets = ["redis"]\n[[tool.inwards.contracts]]\n'
    'name = "near"\ntype = "forbidden"\nmodules = ["shop.domain"]\ntargets = ["redis"]\n',
]
STEMS = [
    *(f"shop/domain/{name}" for name in ("a", "b", "c", "b/c", "_d", "ports")),
    *("shop/application/a", "shop/infrastructure/b", "redis/x", "node_modules/lib/m"),
]
LINES = [
    *("import shop.domain.a", "import shop.domain.b", "import shop.domain.b.c", "import redis"),
    *("from shop.domain import b", "from shop.domain import _d", "from . import a, b, c"),
    *("from .a import X", "from .b import X", "from .b import Y", "from .c import *"),
    *(
        "from shop.domain.c import Y",
        "from node_modules.lib.m import X",
        "from ..application import a",
    ),
    *("X = 1", "Y = 1", "del X", "if a:\n    Y = 2", "__all__ = ['X']", "__path__ += []"),
    *("from typing import Protocol as X", "class Port(X):\n    def save(self): print(1)"),
    *("import shop.domain.b\nshop.domain.b.Y = 1", "__import__('shop.infrastructure.b')"),
    'import attrs  # inwards: ignore[INW005] reason="unused"',
]
# A check of some files leaves these to the whole check, or words them for the files that it has.
OF_THE_WHOLE = ("INW004", "INW006", "INW101")


class Walk:
    """Random changes to a project, each of which leaves a later ctime."""

    def __init__(self, shop, seed):
        self.shop, self.random = shop, random.Random(seed)
        self.configure()
        shop.write({f"{stem}.py": self.text() for stem in STEMS})
        shop.write({f"shop/domain/filler/m{n}.py": "from ..a import X\n" for n in range(20)})

    def step(self):
        self.let_the_clock_tick()
        steps = [self.write] * 5 + [self.swap_a_letter] * 2 + [self.rename, self.delete]
        steps += [self.make_a_package, self.delete_a_folder, self.configure, self.cut_the_cache]
        self.random.choice(steps)()

    def let_the_clock_tick(self):
        probe = self.shop.home / "clock"
        probe.touch()
        before = probe.stat().st_ctime_ns
        while probe.stat().st_ctime_ns == before:
            probe.touch()

    def text(self):
        return "\n".join(self.random.sample(LINES, self.random.randint(0, 4))) + "\n"

    def new_path(self):
        return self.random.choice(STEMS) + self.random.choice([".py"] * 5 + [".pyi"])

    def old_path(self):
        paths = (p for p in sorted(self.shop.root.rglob("*.py*")) if "filler" not in p.parts)
        return self.random.choice(list(paths))

    def write(self):
        self.shop.write({self.new_path(): self.text()})

    def rewrite(self):
        """The set of modules stays the same, and with it most of what is kept."""
        self.let_the_clock_tick()
        self.old_path().write_text(self.text())

    def swap_a_letter(self):
        """The size and the mtime stay the same."""
        path = self.old_path()
        before, text = path.stat(), path.read_text()
        path.write_text(text.translate(str.maketrans("XY", "YX")).replace(".a\n", ".b\n"))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def rename(self):
        new = self.shop.root / self.new_path()
        new.parent.mkdir(parents=True, exist_ok=True)
        self.old_path().replace(new)

    def delete(self):
        self.old_path().unlink()

    def make_a_package(self):
        path = self.old_path()
        path.with_suffix("").mkdir(exist_ok=True)
        path.replace(path.with_suffix("") / f"__init__{path.suffix}")

    def delete_a_folder(self):
        name = self.random.choice(["shop/domain/a", "shop/domain/b", "redis", "node_modules"])
        shutil.rmtree(self.shop.root / name, ignore_errors=True)

    def configure(self):
        self.shop.configure(self.random.choice(CONFIGS))

    def cut_the_cache(self):
        for path in cache_files():
            data = path.read_bytes()
            path.write_bytes(data[: self.random.randrange(len(data) + 1)])


def cache_files():
    return list(Path(cache_folder()).glob("*"))


@pytest.fixture(autouse=True)
def empty_cache_and_trusted_stamps(tmp_path, monkeypatch):
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "cache"))
    monkeypatch.setattr(files, "_FINE_TICK_NS", 0)


@pytest.fixture
def scanned(monkeypatch):
    """The names of the files whose facts have been worked out."""
    names, real = [], store.facts_of

    def facts_of(source, *rest):
        names.append(os.path.basename(source.path))
        return real(source, *rest)

    monkeypatch.setattr(store, "facts_of", facts_of)
    return names


@pytest.mark.parametrize("seed", range(8))
def test_a_random_walk_gives_one_report(shop, seed):
    walk, config = Walk(shop, seed), shop.root / "pyproject.toml"
    resident, of_one_file = Project(config), Project(config, cache=False)
    for _ in range(30):
        walk.step()
        fresh = Project(config, cache=False).check()
        if walk.random.random() < 0.3:
            unsaved = {walk.new_path(): walk.text(), str(walk.old_path()): None}
            expected = Project(config, cache=False).check(None, unsaved).findings
            assert resident.check(None, unsaved).findings == expected
        named = walk.random.choice([walk.old_path(), shop.root / "shop"])
        as_edit = Project(config, cache=False).check(named, edit=True).findings
        for project in (resident, of_one_file, Project(config)):
            assert project.check(named, edit=True).findings == as_edit
        partial = of_one_file.check(named).findings
        # A whole check passes over this folder, and a check that names it does not.
        partial = [f for f in partial if "node_modules" not in f.path]
        assert [f for f in partial if f.code not in OF_THE_WHOLE] == [
            f
            for f in fresh.findings
            if f.code not in OF_THE_WHOLE and Path(f.path).is_relative_to(named)
        ]
        for project in (Project(config), resident):
            report = project.check()
            assert (report.findings, report.files_checked) == (fresh.findings, fresh.files_checked)


def verdicts(report):
    return report.findings, report.baselined, report.resolved, report.inherited, report.loosened


@pytest.mark.parametrize("seed", range(4))
def test_a_random_walk_gives_one_verdict_on_what_is_new(shop, seed):
    """Odd seeds have a baseline. Now and then it is rewritten, and the base moves on."""
    walk, config = Walk(shop, seed), shop.root / "pyproject.toml"
    resident, outcomes = Project(config), set()
    for number in range(12):
        if seed % 2 and number % 5 == 0:
            Update(resident.baseline_path, resident.check(baseline=False), accept_new=True)
        if number % 4 == 0:
            shop.commit()
        (walk.rewrite if number % 3 else walk.step)()
        branch = Branch("main")
        fresh = verdicts(Project(config, cache=False).check())
        since = branch.check(Project(config, cache=False), None)
        for project in (Project(config), resident):
            assert verdicts(branch.check(project, None)) == verdicts(since)
            assert verdicts(project.check()) == fresh
        named = [str(walk.old_path())]
        expected = verdicts(branch.check(Project(config, cache=False), named))
        assert verdicts(branch.check(resident, named)) == expected
        outcomes |= {"new"} if since.findings else set()
        outcomes |= {"old"} if (since.baselined if seed % 2 else since.inherited) else set()
    assert outcomes == {"new", "old"}


@pytest.mark.parametrize("seed", range(4))
def test_a_random_walk_is_followed_by_a_project_that_hears_of_each_edit(shop, seed):
    walk, config = Walk(shop, seed), shop.root / "pyproject.toml"
    told, trusting = Project(config), 0
    told.hears_of_edits = True
    told.check()
    for number in range(30):
        before = shop.files()
        (walk.rewrite if number % 2 else walk.step)()
        changed = [
            name for name, data in shop.files().items() if data not in (before.get(name), None)
        ]
        for name in [*(name for name in changed if name != config.name), walk.old_path()]:
            report = told.check(name, edit=True)
            assert report.findings == Project(config, cache=False).check(name, edit=True).findings
            trusting += report.model.facts.trusts_kept
        if walk.random.random() < 0.15:
            fresh = Project(config, cache=False).check().findings
            assert Project(config).check().findings == told.check().findings == fresh
    # Some rules walk the whole project even for one edit, and then nothing is taken on trust.
    assert trusting


@pytest.mark.parametrize("gone", ["renamed", "deleted"])
def test_one_file_is_not_clean_once_what_it_imports_is_gone(shop, gone):
    shop.write({"shop/application/place.py": "from shop.domain.order import Order\n"})
    project = Project(shop.root / "pyproject.toml")
    assert project.check().findings == project.check("shop/application/place.py").findings == []
    shop.write({ORDER: None} | ({"shop/domain/sale.py": ""} if gone == "renamed" else {}))
    assert [f.code for f in project.check("shop/application/place.py").findings] == ["INW010"]


def test_each_contract_sees_an_import_move_to_another_line(shop):
    contract = 'type = "forbidden"\nmodules = ["shop.domain"]\ntargets = ["attrs"]\n'
    shop.configure("".join(f'[[tool.inwards.contracts]]\nname = "{n}"\n{contract}' for n in "ab"))
    project = Project(shop.root / "pyproject.toml")
    for line in (1, 2):
        shop.write({ORDER: "\n" * (line - 1) + "import attrs\n"})
        assert [f.line for f in project.check().findings if f.code == "INW101"] == [line, line]


def test_the_baselines_verdict_follows_the_code_and_the_file(shop):
    def outcome():
        report = Project(shop.root / "pyproject.toml").check()
        return [f.line for f in report.findings], len(report.baselined), len(report.resolved)

    shop.write({ORDER: "import redis\n"})
    shop.run("baseline")
    assert outcome() == outcome() == ([], 1, 0)
    shop.write({ORDER: "import flask\nimport redis\n"})
    assert outcome() == ([1], 1, 0)
    baseline = shop.root / "inwards-baseline.json"
    baseline.write_text(baseline.read_text().replace("redis", "flask"))
    assert outcome() == ([2], 1, 0)
    shop.write({ORDER: "import redis\n"})
    assert outcome() == ([1], 0, 1)


def test_another_root_gives_kept_files_their_new_names(shop):
    table = '[tool.inwards]\nroot = "{}"\nlayers = [{{ name = "all", modules = ["{}"] }}]\n'
    shop.write({ORDER: "from . import absent\nfrom .gone import x\n"})
    for root, top in [(".", "shop"), ("shop", "domain"), (".", "shop")]:
        shop.write({"pyproject.toml": table.format(root, top)})
        cached, fresh = (Project(shop.root / "pyproject.toml", cache=c) for c in (True, False))
        assert cached.check().findings == fresh.check().findings != []


def test_a_project_that_hears_of_edits_knows_what_they_added(shop):
    project, patcher = Project(shop.root / "pyproject.toml"), "shop/application/patch.py"
    project.hears_of_edits = True
    project.check()

    def edit(path, text):
        shop.write({path: text})
        return [found.code for found in project.check(path, edit=True).findings]

    shop.configure(CONFIGS[0])
    user = ("shop/application/use.py", "from shop.domain.order import late\n")
    assert edit(*user) == ["INW102"]
    assert edit(patcher, "import shop.domain.order\nshop.domain.order.late = 1\n") == []
    assert edit(*user) == []
    shop.write({patcher: None})
    assert edit(*user) == ["INW102"]
    shop.write({"shop/infrastructure/mail.py": ""})
    assert edit(ORDER, "from shop.infrastructure.mail import absent\n") == ["INW001"]
    assert sorted(f.code for f in project.check(ORDER).findings) == ["INW001", "INW102"]


def test_a_project_that_hears_of_edits_searches_only_its_own_files(shop):
    shop.configure(CONFIGS[0])
    stray = "node_modules/lib/m.py"
    shop.write({stray: "import shop.domain.a\nshop.domain.a.one = 1\n", "shop/domain/a.py": ""})
    project = Project(shop.root / "pyproject.toml")
    project.hears_of_edits = True
    project.check()
    project.check(stray, edit=True)
    shop.write({ORDER: "from shop.domain.a import one\n"})
    assert [finding.code for finding in project.check(ORDER, edit=True).findings] == ["INW102"]


def test_a_second_process_reads_only_what_changed(shop, scanned):
    Project(shop.root / "pyproject.toml").check()
    scanned.clear()
    shop.write({ORDER: "import redis\n"})
    assert Project(shop.root / "pyproject.toml").check().violations == 1
    assert scanned == ["order.py"]


def test_an_edit_redoes_only_the_work_that_it_can_change(shop, monkeypatch):
    shop.configure(CONFIGS[0])
    judged, real = [], Graph._resolve
    monkeypatch.setattr(Graph, "_resolve", lambda g, f: judged.append(f.module) or real(g, f))
    project = Project(shop.root / "pyproject.toml")

    def edit(text):
        judged.clear()
        shop.write({"shop/domain/a.py": text})
        return [finding.code for finding in project.check().findings], set(judged)

    shop.write({"shop/domain/b.py": "from shop.domain.a import one\n"})
    edit("one = 1\n")
    assert edit("one = 2\ntwo = 2\n") == ([], set())
    assert edit("one = 2\nthree = 3\n") == ([], {"shop.domain.b"})
    assert edit("import redis\none = 2\n")[0] == ["INW005"]
    assert edit("import redis\none = 2\ndel one\n")[0] == ["INW005", "INW102"]
    assert edit("import redis\none = 2\n")[0] == ["INW005"]
    assert edit("import redis\ntwo = 2\n")[0] == ["INW005", "INW102"]


def test_a_missing_name_follows_what_any_other_file_comes_to_do(shop):
    shop.configure(CONFIGS[0])
    shop.write({"shop/domain/a.py": "", "shop/domain/b.py": "from shop.domain.a import one\n"})

    def first_steps(text):
        shop.write({"shop/domain/c.py": text})
        return [f.steps[0][:22] for f in Project(shop.root / "pyproject.toml").check().findings]

    assert first_steps("") == ["If it was renamed or r"]
    assert first_steps("one = 1\n") == ["one is defined in shop"]
    assert first_steps("a = 1\n") == ["If it was renamed or r"]
    assert first_steps("a = 1\nfrom shop.domain import a\n") == ["If it was renamed or r"]
    assert first_steps("a = 1\nfrom shop.domain import a\na.one = 1\n") == []
    assert first_steps("") == ["If it was renamed or r"]
    assert first_steps("from shop.domain import a\na.one = 1\n") == []


def test_a_use_that_is_added_below_the_same_imports_is_seen(shop):
    project = Project(shop.root / "pyproject.toml")
    shop.write({ORDER: "import shop.domain\n"})
    assert project.check().findings == []
    shop.write({ORDER: "import shop.domain\nshop.infrastructure.connect()\n"})
    assert [(f.code, f.line) for f in project.check().findings] == [("INW001", 2)]


IGNORING = {
    "the top's list": (".gitignore", ()),
    "the folder's list": ("build/.gitignore", ()),
    "the repository's list": (".git/info/exclude", ()),
    "a list that the config names": ("own.txt", ("config", "core.excludesFile", "own.txt")),
}


@pytest.fixture
def watched_git(shop, monkeypatch):
    """A check that gives its codes, and what the latest one asked git."""
    calls, real = [], git_ignores.ignored_among
    monkeypatch.setattr(git_ignores, "ignored_among", lambda *a: calls.append(a) or real(*a))

    def codes():
        calls.clear()
        return [f.code for f in Project(shop.root / "pyproject.toml").check().findings]

    return codes, calls


@pytest.mark.parametrize(("name", "setting"), IGNORING.values(), ids=list(IGNORING))
def test_what_git_ignores_is_kept_until_git_would_say_otherwise(shop, watched_git, name, setting):
    codes, calls = watched_git
    shop.write({"build/copy.py": "import shop.gone\n"})
    assert codes() == ["INW006", "INW010"]
    shop.git("init", "-q")
    if setting:
        shop.git(*setting)
    assert codes() == ["INW006", "INW010"]
    shop.write({name: "copy.py\n"})
    assert (codes(), len(calls)) == ([], 1)
    assert (codes(), len(calls)) == ([], 0)
    shop.git("add", "-f", "build/copy.py")
    assert codes() == ["INW006", "INW010"]


def test_git_is_not_asked_again_about_a_module_that_may_be_absent(shop, watched_git):
    codes, calls = watched_git
    shop.write({ORDER: "try:\n    from .local import *\nexcept ImportError:\n    pass\n"})
    shop.git("init", "-q")
    assert (codes(), len(calls)) == (["INW010"], 1)
    shop.write({".gitignore": "local.py\n"})
    assert (codes(), len(calls)) == ([], 1)
    assert (codes(), len(calls)) == ([], 0)
    shop.write({".gitignore": ""})
    assert codes() == ["INW010"]


def test_a_file_too_new_to_tell_is_read_again(shop, monkeypatch):
    """A second write within one tick of the file system's clock leaves the same times."""
    now = time.time_ns() | 1

    def in_one_tick(real):
        def stat(*arguments, **options):
            times = {"st_mtime_ns": now, "st_ctime_ns": now}
            return os.stat_result(real(*arguments, **options), times)

        return stat

    monkeypatch.setattr(files, "_FINE_TICK_NS", 50_000_000)
    monkeypatch.setattr(time, "time_ns", lambda: now + 1000)
    for name in ("stat", "fstat"):
        monkeypatch.setattr(os, name, in_one_tick(getattr(os, name)))
    project = Project(shop.root / "pyproject.toml")
    shop.write({ORDER: "import attrs"})
    assert project.check().violations == 0
    shop.write({ORDER: "import redis", "shop/domain/new.py": "import redis"})
    assert project.check().violations == 2


def test_an_earlier_view_is_not_mixed_with_a_later_one(shop):
    project = Project(shop.root / "pyproject.toml")
    earlier = project.check().model
    assert project.graph({ORDER: "import redis"}).links("shop.domain.order")
    assert earlier.graph.links("shop.domain.order") == {}
    assert earlier.graph.edges_from("shop.domain.order") == []


def test_the_cache_is_the_users_and_no_cache_leaves_it_alone(shop):
    before = set(shop.root.rglob("*"))
    assert shop.run("check", "--no-cache").returncode == 0
    assert not list(shop.home.rglob("*.facts"))
    assert shop.run("check").returncode == 0
    (kept,) = shop.home.rglob("*.facts")
    assert set(shop.root.rglob("*")) == before
    assert os.name == "nt" or kept.stat().st_mode & 0o077 == 0


def test_baseline_takes_no_cache_too(shop):
    assert shop.run("baseline", "--no-cache").returncode == 0
    assert not list(shop.home.rglob("*.facts"))


def test_no_cache_reads_none(shop, scanned):
    Project(shop.root / "pyproject.toml").check()
    count = len(scanned)
    Project(shop.root / "pyproject.toml", cache=False).check()
    assert len(scanned) == 2 * count > 0


def test_a_cache_folder_that_cannot_be_made_changes_nothing(shop):
    shop.write({ORDER: "import redis\n"})
    done = shop.run("check", env={CACHE_VARIABLE: str(shop.root / "pyproject.toml")})
    assert (done.returncode, done.stderr) == (1, "")


def test_a_changed_byte_or_another_build_voids_the_cache(shop, scanned, monkeypatch):
    def count_scanned():
        scanned.clear()
        Project(shop.root / "pyproject.toml").check()
        return len(scanned)

    everything = count_scanned()
    assert count_scanned() == 0
    (path,) = cache_files()
    path.write_bytes(path.read_bytes().replace(b"order", b"other"))
    assert count_scanned() == everything
    monkeypatch.setattr(cache, "_build", lambda: "another")
    assert count_scanned() == everything


def test_old_cache_files_are_pruned(shop):
    folder = Path(cache_folder())
    folder.mkdir(parents=True)
    for name, days in (("old.facts", 31), ("recent.facts", 2), ("notes.txt", 31)):
        (folder / name).touch()
        os.utime(folder / name, (time.time() - days * 86400,) * 2)
    Project(shop.root / "pyproject.toml").check()
    assert {"old.facts", "recent.facts", "notes.txt"} - {p.name for p in cache_files()} == {
        "old.facts"
    }


def test_memory_does_not_grow_with_files_that_come_and_go(tmp_path):
    shop = Shop(tmp_path)
    project = Project(shop.root / "pyproject.toml")

    def kept_after(rounds):
        for number in rounds:
            shop.write({f"shop/domain/p{number}/m.py": "import redis\n"})
            project.check(f"shop/domain/p{number}/m.py")
            project.check(f"shop/domain/new{number}.py", {f"shop/domain/new{number}.py": ""})
            shutil.rmtree(shop.root / f"shop/domain/p{number}")
        kept = project.check(ORDER).model.facts.cache
        return len(kept.facts) + len(kept.listings.packed)

    assert kept_after(range(600)) < 300


def test_a_look_at_a_project_without_a_table_leaves_it_none(shop):
    shop.write({"pyproject.toml": ""})
    Project(Config.bare(str(shop.root), ["."])).graph()
    with pytest.raises(ConfigError):
        Project(shop.root / "pyproject.toml").check()
