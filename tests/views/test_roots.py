import pytest

from inwards_engine.views import project_folder, source_roots, top_packages
from tests.shop import write

WORKSPACE = '[tool.uv.workspace]\nmembers = ["parts/*"]\n'
LAYOUTS = {
    "flat": (["shop/__init__.py", "tests/__init__.py", "setup.py"], "", {"shop": "."}),
    "src": (["src/shop/__init__.py", "tests/test_a.py"], "", {"shop": "src"}),
    "src is a package": (["src/__init__.py", "src/orders/a.py"], "", {"src": "."}),
    "src holds no Python": (["src/main.rs", "shop/__init__.py"], "", {"shop": "."}),
    "namespace": (["acme/billing/__init__.py"], "", {"acme": "."}),
    "loose modules": (["app.py", "db.py", "conftest.py"], "", {"app": ".", "db": "."}),
    "backend": (["backend/app/__init__.py", "frontend/a.js"], "", {"app": "backend"}),
    "virtualenv": (["env/pyvenv.cfg", "env/lib/a.py", "shop/__init__.py"], "", {"shop": "."}),
    "setuptools": (
        ["code/shop/__init__.py"],
        '[tool.setuptools.packages.find]\nwhere = ["code"]',
        {"shop": "code"},
    ),
    "poetry": (
        ["code/shop/__init__.py"],
        '[tool.poetry]\npackages = [{ include = "shop", from = "code" }]',
        {"shop": "code"},
    ),
    "workspace": (
        [
            "parts/a/pyproject.toml",
            "parts/a/src/one/a.py",
            "parts/b/pyproject.toml",
            "parts/b/b.py",
        ],
        WORKSPACE,
        {"one": "parts/a/src", "b": "parts/b"},
    ),
    "broken pyproject": (["shop/__init__.py"], "[tool", {"shop": "."}),
    "empty": ([], "", {}),
}


@pytest.mark.parametrize(("files", "pyproject", "packages"), LAYOUTS.values(), ids=list(LAYOUTS))
def test_roots_and_packages_are_found(tmp_path, files, pyproject, packages):
    write(tmp_path, dict.fromkeys(files, "") | {"pyproject.toml": pyproject})
    roots = source_roots(str(tmp_path))
    assert roots == (list(dict.fromkeys(packages.values())) or ["."])
    assert top_packages(str(tmp_path), roots) == packages


def test_the_project_is_found_from_inside_a_package(tmp_path):
    write(tmp_path, {"setup.py": "", "src/shop/__init__.py": ""})
    assert project_folder(str(tmp_path / "src/shop")) == str(tmp_path)
