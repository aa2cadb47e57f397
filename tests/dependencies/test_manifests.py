"""The ways in which projects declare dependencies. Each declares PyYAML, and none `redis`."""

import pytest
from hypothesis import given, strategies as st
from packaging.requirements import InvalidRequirement, Requirement

from inwards_engine.facts.cache import Cache
from inwards_engine.facts.outside import Outside
from inwards_engine.rules.dependencies.manifests import read_manifest
from tests.dependencies.projects import USE, findings, missing, project

IMPORTS = {USE: "import yaml\nimport redis\n"}
SETUP = "from setuptools import setup\n"
DYNAMIC = '[project]\nname = "shop"\ndynamic = ["dependencies"]\n'
COMPILED = "pyyaml==6\n    # via shop\nredis==5\n    # via pyyaml\n"

REQUIREMENTS = {
    "pinned": "PyYAML==6.0.1  # for settings\n# redis\n",
    "extras and markers": "pyyaml[fast] >=5,<7 ; python_version < '3.8'",
    "hashes": "PyYAML==6 \\\n    --hash=sha256:00 \\\n    --hash=sha256:01\n    # via redis\n",
    "options": "-i https://example.com/redis\n--no-binary redis\n-c limits.txt\n-e .\npyyaml\n",
    "a comment that ends in a backslash": "# redis \\\npyyaml\n",
    "named URL": "pyyaml @ git+https://example.com/team/redis.git@main",
    "egg": "-e git+https://example.com/team/redis.git@v1#egg=PyYAML",
    "repository": "git+ssh://git@example.com/team/pyyaml.git@v6",
    "archive": "https://example.com/team/pyyaml/archive/main.zip",
    "wheel": "./wheels/PyYAML-6.0-py3-none-any.whl",
    "BOM and CRLF": "\ufeffpyyaml\r\n\r\n",
    "UTF-16": "pyyaml==6\r\n".encode("utf-16"),
    "Latin-1": "# café\npyyaml\n".encode("latin-1"),
}
ENVIRONMENTS = {
    "conda": "channels:\n  - redis\ndependencies:\n  - python=3.11\n  - main::pyyaml>=6  # redis\n",
    "conda, with pip": "dependencies:\r\n- pip:\r\n  - -e .\r\n\r\n  - 'PyYAML'\r\nx: redis",
    "conda, after pip": "dependencies:\n  - pip:\n      - rich\n# redis\n  - pyyaml=6=py_0\n",
    "conda, in brackets": "dependencies: [python=3.11, {pip: [rich, 'pyyaml>5,<7']}]\n",
}
SCRIPTS = {
    "in a function": 'def main():\n    needs = ["pyyaml"]\n    setup(install_requires=needs)',
    "from a function": 'def f():\n    return ["pyyaml"]\nsetup(install_requires=sorted(f()))',
    "filled-in": 'setup(install_requires=[f"pyyaml[x]>={V}", "a=={}".format(V), "b<" + V])',
    "appended": 'X = []\nif WINDOWS:\n    X.append("pyyaml")\nsetup(install_requires=X)',
    "extended": 'X = ["a"]\nX += ["b"]\nX.extend(("pyyaml",))\nsetup(install_requires=X)',
    "bound again": 'X = ["pyyaml"]\nX = X + ["a"]\nsetup(install_requires=X)',
    "either list": 'setup(install_requires=["a"] if "redis" in HOST else ["pyyaml"])',
    "an extra by key": 'X = {}\nX["redis"] = ["pyyaml"]\nsetup(extras_require=X)',
    "settings in a call": 'ALL = dict(install_requires=["pyyaml"])\nsetup(**ALL)',
    "settings in a dict": 'setup(**{"install_requires": ["pyyaml"], "keywords": ["redis"]})',
    "settings by key": 'ALL = {}\nALL["install_requires"] = ["pyyaml"]\nsetup(**ALL)',
    "another function's variable": (
        'def other():\n    X = ["redis"]\n'
        'def main():\n    X = ["pyyaml"]\n    setup(install_requires=X)'
    ),
}
COMPUTING_SCRIPTS = {
    "a filled-in name": 'setup(install_requires=[f"acme-{PART}>=1"])',
    "from a file": 'X = []\nfor line in open("x"):\n    X.append(line)\nsetup(install_requires=X)',
    "a parameter": 'def main(needs=("a",)):\n    setup(install_requires=needs)',
    "added by a call": 'X = ["a"]\nX += more()\nsetup(install_requires=X)',
    "picked by key": 'X = {"a": "b"}\nsetup(install_requires=[X["a"]])',
}
MANIFESTS = {
    **{name: ("", {"environment.yml": text}) for name, text in ENVIRONMENTS.items()},
    "conda beside setup.py": (
        "",
        {
            "setup.py": SETUP + 'setup(install_requires=["rich"])',
            "envs/gpu.yaml": "dependencies:\n  - pip:\n    - -r ../needs.txt",
            "needs.txt": "pyyaml",
            "environment-dev.yml": "dependencies:\n  - redis-py",
        },
    ),
    "conda's export": ("", {"requirements.txt": "pyyaml=6.0=py311_0\n_mutex=0.1=main"}),
    "pixi": (
        "",
        {"pixi.toml": '[dependencies]\npyyaml = "*"\n[feature.test.dependencies]\nredis = "*"'},
    ),
    "an extra in a file": (
        project("rich"),
        {"requirements_all.txt": "pyyaml", "requirements-lock.txt": "redis"},
    ),
    **{name: ("", {"requirements.txt": text}) for name, text in REQUIREMENTS.items()},
    "extra": (project(more='optional-dependencies.fast = ["PyYAML"]'), {}),
    "group": (project("pyyaml", more='[dependency-groups]\nprod = ["redis"]'), {}),
    "groups of an application": ('[dependency-groups]\nmain = ["pyyaml"]\ndev = ["redis"]', {}),
    "Poetry": (
        '[tool.poetry.dependencies]\npython = "^3.9"\nPyYAML = { version = "^6" }\n'
        '[tool.poetry.group.dev.dependencies]\nredis = "*"',
        {},
    ),
    "Poetry's main group": (
        '[tool.poetry]\nname = "shop"\n[tool.poetry.group.main.dependencies]\npyyaml = "*"\n'
        '[tool.poetry.group.extra.dependencies]\nredis = "*"',
        {},
    ),
    "includes in a ring": (
        "",
        {"requirements.txt": "-r lists/a.txt", "lists/a.txt": "-r../requirements.txt\npyyaml"},
    ),
    "a folder of lists": (
        "",
        {"requirements/base.txt": "pyyaml", "requirements/local.txt": "-r base.txt\nredis"},
    ),
    "compiled from a list": ("", {"requirements.in": "pyyaml", "requirements.txt": COMPILED}),
    "an export": (project("pyyaml"), {"requirements.txt": COMPILED}),
    "an empty project table": (project(), {"requirements.txt": "pyyaml"}),
    "setuptools' dynamic": (
        DYNAMIC + '[tool.setuptools.dynamic]\ndependencies.file = ["needs.txt"]',
        {"needs.txt": "pyyaml"},
    ),
    "a build hook and an extra": (
        DYNAMIC + 'optional-dependencies.s3 = ["boto3"]',
        {"requirements.txt": "pyyaml"},
    ),
    "a build hook's list": (
        DYNAMIC + '[tool.hatch.metadata.hooks.some]\ndependencies = ["pyyaml=={{ version }}"]',
        {},
    ),
    "setup.py": (
        "",
        {"setup.py": SETUP + 'BASE = ["pyyaml"]\nsetup(install_requires=BASE + ["rich"])'},
    ),
    **{f"setup.py: {name}": ("", {"setup.py": SETUP + text}) for name, text in SCRIPTS.items()},
    "setup.py that reads a file": (
        "",
        {"setup.py": SETUP + "setup(install_requires=read())", "requirements.txt": "pyyaml"},
    ),
    "extras that setup.py reads": (
        "",
        {
            "setup.py": SETUP
            + 'X = {}\nX["all"] = read()\nsetup(install_requires=["a"], extras_require=X)',
            "requirements.txt": "pyyaml",
            "dev-requirements.txt": "redis",
        },
    ),
    "extras that are made from groups": (
        project(more='dynamic = ["optional-dependencies"]')
        + '[dependency-groups]\nfast = ["pyyaml"]\ndev = ["redis"]',
        {},
    ),
    "lists further down": (
        project("rich"),
        {"misc/requirements/qt.txt": "pyyaml\n-r gone.txt", "ci/requirements.txt": "redis"},
    ),
    "a folder of extras": (
        "",
        {"requirements/base.txt": "rich", "requirements/extras/fast.txt": "pyyaml"},
    ),
    "setup.cfg": ("", {"setup.cfg": "[options]\ninstall_requires =\n    PyYAML>=5\n"}),
    "setup.cfg on one line": ("", {"setup.cfg": "[options]\ninstall_requires = rich; PyYAML>=5"}),
    "pbr's extras": ("", {"setup.cfg": "[extras]\nfast =\n  PyYAML:python_version>='3'\n  rich"}),
    "pbr's file": (
        "",
        {
            "setup.py": SETUP + 'setup(install_requires=["rich"], pbr=True)',
            "requirements.txt": "pyyaml",
        },
    ),
    "Pipfile": ("", {"Pipfile": '[packages]\npyyaml = "*"\n[dev-packages]\nredis = "*"'}),
}


@pytest.mark.parametrize(("config", "files"), MANIFESTS.values(), ids=list(MANIFESTS))
def test_a_manifest_is_read(shop, config, files):
    assert missing(shop, IMPORTS | files, config) == ["redis"]


TOX = {
    "tox.ini": "[testenv]\ndeps =\n  py312: redis>=5\n  qt: -r{toxinidir}/x/a.txt\n  -r {env:NONE}",
    "tox.toml": '[env.qt]\ndeps = ["redis", "-r x/a.txt"]',
}


@pytest.mark.parametrize("name", TOX)
def test_what_tox_installs_serves_the_tests(shop, name):
    files = {name: TOX[name], "x/a.txt": "pyyaml", "tests/test_a.py": "import redis, yaml, one"}
    assert missing(shop, files | {USE: "import yaml"}, project()) == ["yaml", "one"]


UNREADABLE = {
    "none": ("", {}, "pyproject.toml", "no manifest"),
    "computed": (DYNAMIC, {}, "pyproject.toml", "computes"),
    **{
        name: ("", {"setup.py": SETUP + text}, "setup.py", "computes")
        for name, text in COMPUTING_SCRIPTS.items()
    },
    "computed by setup.py": ("", {"setup.py": SETUP + "setup(**ALL)"}, "setup.py", "computes"),
    "missing include": ("", {"requirements.txt": "-r gone.txt"}, "requirements.txt", "gone.txt"),
    "not a list": ('[project]\ndependencies = "pyyaml"', {}, "pyproject.toml", "not an array"),
    "anaconda": ("", {"env.yml": "dependencies:\n- anaconda"}, "env.yml", "hundreds"),
    "broken": ("", {"Pipfile": "[packages"}, "Pipfile", "not valid TOML"),
}


@pytest.mark.parametrize(("config", "files", "path", "words"), UNREADABLE.values(), ids=UNREADABLE)
def test_an_unreadable_manifest_gets_a_warning_and_judges_nothing(shop, config, files, path, words):
    (found,) = findings(shop, IMPORTS | files, config)
    assert (found.is_error, found.path) == (False, str(shop.root / path))
    assert words in found.message


def test_a_bad_line_gets_a_warning_and_the_rest_counts(shop):
    found = findings(shop, IMPORTS | {"requirements.txt": "rich\npyyaml=6\n"})
    assert [(one.line, one.is_error) for one in found] == [(2, False), (2, True)]


def test_a_manifest_above_the_config_counts_inside_the_repository(shop):
    shop.write({"../requirements.txt": "pyyaml"})
    assert missing(shop, IMPORTS) == ["warning"]
    shop.write({"../.git/HEAD": ""})
    assert missing(shop, IMPORTS) == ["redis"]


def manifest_of(text):
    return read_manifest(Outside({"/nowhere/requirements.txt": text}, Cache()), "/nowhere")


PIECES = ["a", "-r", "-e", " ", "\\", "\n", "#", "@", "[", ";", "==", "://", "./", "\0", "(", "'"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=20).map("".join))
def test_no_text_hides_the_requirements_before_it(text):
    assert manifest_of("first==1\n" + text).declarations[0].name == "first"


@given(st.lists(st.sampled_from([*PIECES, "\n  - ", "pip:"]), max_size=20).map("".join))
def test_no_text_hides_the_conda_packages_before_it(text):
    files = {"/nowhere/environment.yml": "dependencies:\n- first=1\n" + text}
    assert read_manifest(Outside(files, Cache()), "/nowhere").declarations[0].name == "first"


def test_conda_has_names_of_its_own(shop):
    listed = "dependencies: [pytorch-gpu, py-opencv, matplotlib-base, docker-py]"
    files = {"environment.yml": listed, USE: "import torch, cv2, matplotlib, docker, made_up_sdk"}
    assert missing(shop, files) == ["made_up_sdk"]


@given(
    st.lists(st.from_regex(r"[a-z][a-z0-9]{0,5}(-[a-z]{1,4})?", fullmatch=True), max_size=5),
    st.sampled_from(
        ["", "==1", " >= 1, < 2", "[a,b]~=1.0", " ; os_name == 'nt'", " @ https://a/b"]
    ),
    st.sampled_from(["\n", "\r\n", "  # note\n", " \\\n  --hash=md5:0\n", "\n\n# a\n"]),
)
def test_each_line_gives_its_name(names, version, ending):
    manifest = manifest_of("".join(name.upper() + version + ending for name in names))
    assert ([one.name for one in manifest.declarations], manifest.problems) == (names, [])


@given(
    st.tuples(
        st.sampled_from(["a", "A-b.c", "a-", "a_1", "é"]),
        st.sampled_from(["", "[b]", "[b-]", "[]", " ", "[b, c]", " ("]),
        st.sampled_from(["", "==", "~=", " >= ", "=", "!=", "<"]),
        st.sampled_from(
            "|1|1.20|1.|1 |1.*|1rc1|1.0b|2.post1.dev|5.0dev|1post1|2.7+cpu|2+".split("|")
        ),
        st.sampled_from(["", ",<3", ", ~=3", ",", " ,>0.1", ")", "<3", " @ https://a/b"]),
        st.sampled_from(["", ";", "; python_version<'3.9'", ' ;sys_platform == "a"', "; a=='b'"]),
        st.sampled_from(["", " and", " or 'a' not in os_name", "os_name=='a'"]),
    ).map("".join)
)
def test_a_line_gets_a_warning_exactly_if_packaging_refuses_it(line):
    try:
        Requirement(line)
    except InvalidRequirement:
        assert manifest_of(line).problems
    else:
        assert not manifest_of(line).problems
