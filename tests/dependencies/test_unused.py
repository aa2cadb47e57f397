import pytest

from inwards_engine import Project
from tests.dependencies.projects import USE, findings, installed, project

ON = 'rules.extend-select = ["INW104"]\n'
CASES = {
    "imported under another name": ("PyYAML", {USE: "import yaml"}),
    "in a namespace": ("google-cloud-storage", {USE: "from google.cloud import storage"}),
    "guarded": ("orjson", {USE: "try:\n    import orjson\nexcept ImportError: ..."}),
    "in doubt": ("django-acme-tools", {USE: "import acmetools"}),
    "another build": ("python-magic-bin", {USE: "import magic"}),
    "a fork": ("acme-pyyaml", {USE: "import yaml"}),
    "for a module that Python has dropped": ("legacy-cgi", {USE: "import cgi"}),
    "a backport": ("dataclasses", {USE: "import dataclasses"}),
    "added to the project's package": ("shop-plugins", {USE: "import shop.plugins.pay"}),
    "a server": ("gunicorn", {}),
    "a driver": ("psycopg2-binary", {}),
    "a plug-in": ("pytest-cov", {}),
    "stubs": ("types-requests", {}),
    "an app": ("django-cors-headers", {USE: 'INSTALLED_APPS = ["corsheaders"]'}),
    "a backend": ("django-storages", {USE: 'BACKEND = "storages.backends.s3.S3Storage"'}),
    "beside names with no letter": ("gunicorn", {USE: 'import _\nplugins = ["__", "_.a", "1"]'}),
    "an entry point": ("acme", installed("acme", "acme.py", entry_points="[a]\nb = acme:c")),
}


@pytest.mark.parametrize(("name", "files"), CASES.values(), ids=list(CASES))
def test_only_what_has_no_use_gets_a_warning(shop, name, files):
    config = project(name, "httpx", more='optional-dependencies.a = ["rich"]')
    (found,) = findings(shop, files, config, "INW104", ON)
    line = (shop.root / "pyproject.toml").read_text().splitlines()[found.line - 1]
    assert line[found.place.column - 1 : found.place.end_column - 1] == "'httpx'"
    assert not found.is_error


DYNAMIC = """\
[project]
name = "shop"
dependencies = ["httpx"]
[tool.setuptools.dynamic]
optional-dependencies.gpu.file = "gpu.txt"
"""
SETUP = "[options]\ninstall_requires = httpx\n[options.extras_require]\ngpu = file: gpu.txt"
GPU = "requirements-gpu.txt"
EXTRAS = {
    "beside [project]": (project("httpx"), {GPU: "cupy"}),
    "beside a main file": ("", {"requirements.txt": "httpx", GPU: "-r requirements.txt\ncupy"}),
    "in a folder": (
        "",
        {"requirements/prod.txt": "httpx", "requirements/gpu.txt": "-r prod.txt\ncupy"},
    ),
    "included by the main file": ("", {"requirements.txt": f"-r {GPU}", GPU: "httpx"}),
    "conda's": (project("httpx"), {"environment.yml": "dependencies:\n  - pip:\n    - cupy"}),
    "the only file": ("", {GPU: "httpx"}),
    "a dynamic extra": (DYNAMIC, {"gpu.txt": "cupy"}),
    "in setup.cfg": ("", {"setup.cfg": SETUP, "gpu.txt": "cupy"}),
    "in Poetry": ('[tool.poetry.dependencies]\nhttpx = "*"\ncupy = { optional = true }', {}),
}


@pytest.mark.parametrize(("config", "files"), EXTRAS.values(), ids=list(EXTRAS))
def test_an_extra_is_not_judged(shop, config, files):
    found = findings(shop, files, config, "INW104", ON)
    assert [one.subject.split()[-1] for one in found] == ["httpx"]


def test_a_resident_project_sees_an_install_and_a_lost_import(shop):
    shop.configure(ON + project("acme"))
    resident = Project(shop.root / "pyproject.toml")
    steps = [({USE: "import zebra"}, 1), (installed("acme", "zebra.py"), 0), ({USE: ""}, 1)]
    for files, warnings in steps:
        shop.write(files)
        assert [found.code for found in resident.check().findings].count("INW104") == warnings


FROZEN = "certifi==1\nhttpx==1\nidna==3\nrich==1\nwinhelper==1\n"
ENVIRONMENT = (
    installed("httpx", "httpx.py", requires=["certifi", "idna"])
    | installed("certifi", "certifi.py")
    | installed("idna", "idna.py")
    | installed("rich", "rich.py")
)
LISTS = {
    "nothing installed": (FROZEN, {}, "(frozen)"),
    "a line added by hand": (FROZEN + "tqdm", {}, "(frozen)"),
    "installed": (FROZEN, ENVIRONMENT, "rich"),
    "another environment": (FROZEN, installed("idna", "idna.py"), "(frozen)"),
    "beside its source": (FROZEN, {"requirements.in": "httpx\nrich"}, "rich"),
    "all of it used": (FROZEN, {USE: "import certifi, httpx, idna, rich, winhelper"}, ""),
    "pinned by hand": ("httpx==1\nidna==3\nrich==1", {}, "idna rich"),
    "not pinned": ("certifi\nhttpx\nidna", {}, "certifi idna"),
}


@pytest.mark.parametrize(("listed", "files", "expected"), LISTS.values(), ids=list(LISTS))
def test_a_frozen_list_is_judged_only_if_it_is_installed(shop, listed, files, expected):
    files = {"requirements.txt": listed, USE: "import httpx"} | files
    found = findings(shop, files, "", "INW104", ON)
    assert [one.subject.split()[-1] for one in found] == expected.split()


def test_pins_of_what_others_need_and_ignored_names_pass(shop):
    files = {
        "requirements.txt": "idna==3\n  # via httpx\nhttpx\nacme-one\nrich",
        USE: "import httpx",
    }
    config = 'rules.unused-dependency.ignore = ["Acme_*"]\n'
    assert [found.line for found in findings(shop, files, config, "INW104", ON)] == [5]


@pytest.mark.parametrize(
    ("entry", "advice"),
    [("PyYAML", "yaml"), ("Django.db", "django"), ("beautifulsoup4", "bs4"), ("attrs", None)],
)
def test_an_entry_that_names_a_distribution_gets_the_import_name(shop, entry, advice):
    config = f'rules.pure-domain.deny = [{{ modules = ["shop"], libraries = ["{entry}", "PIL"] }}]'
    found = findings(shop, {}, config, "INW005", "")
    assert [f'imported as "{advice}"' in one.message for one in found] == [True] * bool(advice)


@pytest.mark.parametrize(("included", "count"), [("extractor/base.txt", 1), ("extras/fast.txt", 0)])
def test_an_included_list_is_optional_only_if_its_name_says_so(shop, included, count):
    files = {"requirements.txt": f"-r {included}", included: "httpx"}
    assert len(findings(shop, files, "", "INW104", ON)) == count
