"""INW104: the project depends on a distribution that nothing uses."""

import os
import re
from collections.abc import Callable, Iterator

from inwards_engine.base.errors import shown_path
from inwards_engine.config.options import UnusedDependencyOptions
from inwards_engine.config.patterns import top_of
from inwards_engine.config.wildcards import NamePatterns
from inwards_engine.facts.source import Source
from inwards_engine.facts.store import name_of
from inwards_engine.graph.model import Model
from inwards_engine.rules.dependencies.messages import place_in
from inwards_engine.rules.dependencies.owners import Owners
from inwards_engine.rules.dependencies.records import (
    CONDA,
    Declaration,
    Scope,
    is_for_development,
    normalised,
)
from inwards_engine.rules.dependencies.scopes import scope_of
from inwards_engine.rules.dependencies.uses import Projects
from inwards_engine.rules.finding import PROJECT, Finding
from inwards_engine.tree.index import File
from inwards_engine.tree.standard_library import STANDARD_LIBRARY

_USED_WITHOUT_IMPORT = (
    # Servers, workers and commands.
    "alembic awscli daphne eventlet flower gevent granian gunicorn hypercorn ipython jupyter* "
    "newrelic notebook ipykernel pip setuptools supervisor uvicorn uvicorn-worker uwsgi waitress "
    "wheel black coverage isort mypy pre-commit pylint pyright ruff tox nox auditwheel build "
    "bump*version check-manifest cibuildwheel cmake cython ninja pydocstyle twine virtualenv "
    # Drivers, which a URL or a setting chooses.
    "aiomysql aiosqlite asyncmy asyncpg cx-oracle mysql-connector-python mysqlclient oracledb "
    "pg8000 psycopg* pylibmc pymemcache pymssql pymysql pyodbc python-memcached redis hiredis "
    "adlfs azure-storage-* gcsfs s3fs celery-redbeat ddtrace "
    # What other libraries look for.
    "argon2-cffi bcrypt brotli* cryptography email-validator fastparquet greenlet h2 html5lib "
    "httptools itsdangerous jinja2 kaleido lxml openpyxl pillow pyarrow pygments pysocks "
    "python-dotenv python-multipart setproctitle socksio tzdata uvloop watchfiles websockets "
    "xlrd xlsxwriter zstandard "
    # What stands in for a module of the standard library, on a Python that lacks it.
    "audioop-lts enum34 futures legacy-cgi pyasyncore pyasynchat standard-* "
    # Plug-ins and stubs.
    "flake8* mkdocs* opentelemetry-distro opentelemetry-exporter-* opentelemetry-instrumentation* "
    "pytest* sphinx* *-plugin types-* *-stubs *-stubs-* *-types mypy-boto3-*"
).split()


def check(model: Model) -> Iterator[Finding]:
    if model.named is not None:
        return
    projects = model.shared(Projects)
    homes = {projects.holding(folder) for folder in (*model.config.roots, *model.tree.projects)}
    scopes = (model.outside.kept(scope_of, home, model.config.folder) for home in sorted(homes))
    for scope in {scope.manifest.folder: scope for scope in scopes if scope}.values():
        start = scope.manifest.folder
        files = [file for file in model.files if file.path.startswith(start + os.sep)]
        if any(
            projects.ships(file, projects.holding(os.path.dirname(file.path))) for file in files
        ):
            yield from _unused(scope, files, model)


def _unused(scope: Scope, files: list[File], model: Model) -> Iterator[Finding]:
    ignored = [*_USED_WITHOUT_IMPORT, *model.config.options(UnusedDependencyOptions).ignore]
    exempt = NamePatterns(map(normalised, filter(None, [*ignored, scope.manifest.name])))
    unused = {
        one.name: one
        for one in scope.manifest.declarations[::-1]
        if one.ships
        and not (one.is_optional or is_for_development(one.section) or one.section == CONDA)
        and not (one.name in exempt or one.name in STANDARD_LIBRARY)
    }

    def strike_out(read: Callable[[File, Model], frozenset[str]]) -> None:
        modules = frozenset[str]().union(*model.per_file(read, files) if unused else ())
        inputs = (modules, frozenset(unused), scope)
        key = f"{name_of(read)} {scope.manifest.folder}"
        for name in model.kept_while(key, inputs, lambda: _providers(*inputs, model)):
            unused.pop(name, None)

    strike_out(_imported_by)
    if not unused:
        return
    owners = Owners(scope, model)
    for name in sorted(unused):
        installed = owners.installed.get(name)
        # A requirement of another dependency is listed to pin it, or to turn a feature on.
        if (installed and installed.has_entry_points) or owners.brought_by((name,), True):
            del unused[name]
    strike_out(_quoted_in)
    unexplained = {path for path in scope.manifest.frozen if not _is_explained(path, owners)}
    for path in sorted(unexplained & {one.path for one in unused.values()}):
        yield _frozen(path, model)
    for one in unused.values():
        # What is frozen and not installed may be what another needs on another platform.
        is_known = one.path not in unexplained and one.name in owners.requires
        if is_known or one.path not in scope.manifest.frozen:
            yield _finding(one, model)


def _is_explained(path: str, owners: Owners) -> bool:
    """Does a lock or an environment tell what most entries of a file require?"""
    names = [one.name for one in owners.scope.manifest.declarations if one.path == path]
    return 2 * sum(name in owners.requires for name in names) > len(names)


def _providers(
    modules: frozenset[str], among: frozenset[str], scope: Scope, model: Model
) -> set[str]:
    """Return those of some distributions that one of the modules may come from."""
    owners = Owners(scope, model)
    known = {one.name: one for one in map(owners.library_of, modules) if one.distributions}
    found = [owners.may_provide(module, among) for module in modules]
    return set[str]().union(*found, *(owners.forks_of(one, among) for one in known.values()))


def _imported_by(file: File, model: Model) -> frozenset[str]:
    """Return what a file names outside its own top-level package, or what others add to that."""
    top = top_of(file.module)
    found = model.index.find(top)
    own = top if found and found.home else None
    return frozenset(
        name
        for request in model.graph.requests(file)
        for name in request.dotted_names
        if (first := top_of(name)) and first not in STANDARD_LIBRARY
        if first != own or not model.index.find(request.base or name)
    )


def _quoted_in(file: File, model: Model) -> frozenset[str]:
    return model.facts.from_text(_quoted_modules, file)


def _quoted_modules(source: Source) -> frozenset[str]:
    """Settings name modules in strings: with dots, or as an item of a list of apps or plug-ins."""
    dotted = re.findall(r"""["']([a-z_]\w*+(?:\.\w++)++)["':]""", source.text)
    has_list = re.search("_APPS|plugins|extensions", source.text, re.IGNORECASE)
    plain = re.findall(r"""["'](\w++)["']\s*+[],)]""", source.text) if has_list else []
    return frozenset([*dotted, *plain])


def _finding(declaration: Declaration, model: Model) -> Finding:
    name = declaration.name
    return Finding(
        "INW104",
        place_in(declaration.path, declaration.position, model),
        f"{shown_path(declaration.path, model.config.folder)} {name}",
        f'"{name}" is a dependency, but no checked code imports it or names it.',
        "Remove the dependency, unless it is used in another way.",
        (
            f"Look for uses of {name} outside Python code, such as commands and config files.",
            "If there are none, remove it. Otherwise ask the user to list it in "
            "rules.unused-dependency.ignore.",
        ),
        stands_for=PROJECT,
    )


def _frozen(path: str, model: Model) -> Finding:
    return Finding(
        "INW104",
        place_in(path, 1, model),
        f"{shown_path(path, model.config.folder)} (frozen)",
        "This looks like the output of `pip freeze`, so its entries are not judged: "
        "any of them may be there for another.",
        "Install the list, or keep the direct dependencies apart.",
        (
            "Install it in .venv, where Inwards can read what each entry requires.",
            "Or list the direct dependencies in [project], or in a .in file of the same name.",
        ),
        stands_for=PROJECT,
    )
