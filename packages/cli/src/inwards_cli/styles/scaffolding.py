"""Find the package that a style applies to, and lay its example code out."""

import keyword
import os
import re
from importlib.resources import files
from string import Template

from inwards_cli.pyproject import project_table
from inwards_cli.styles.package_dirs import guessed_roots
from inwards_engine.base.edits import PlannedEdit
from inwards_engine.base.errors import InwardsError
from inwards_engine.config.patterns import top_of
from inwards_engine.views import top_packages

# Five styles hold the same small program. This is where each keeps its parts.
_PARTS = ("order", "ports", "service", "storage", "cli", "wiring", "bootstrap")
_LAYOUTS = {
    "layered": "domain.order domain.ports services.place_order persistence.orders presentation.cli",
    "clean": "domain.order application.ports application.place_order infrastructure.orders "
    "presentation.cli",
    "hexagonal": "domain.order application.ports application.place_order "
    "adapters.outbound.orders adapters.inbound.cli",
    "vertical-slices": "features.orders.order features.orders.ports features.orders.place_order "
    "features.orders.storage features.orders.cli features.orders.api",
    "bounded-contexts": "orders.domain.order orders.application.ports "
    "orders.application.place_order orders.infrastructure.storage orders.infrastructure.cli "
    "orders.api",
}


def home_of(folder: str, package: str | None) -> tuple[str, str]:
    """Return the source root and the package: the one named, the project's, or the only one."""
    roots = guessed_roots(folder)
    found = top_packages(folder, roots)
    packages = [
        name for name, root in found.items() if os.path.isdir(os.path.join(folder, root, name))
    ]
    if package is None:
        package = project_name(folder)
        if package not in packages and len(packages) == 1:
            package = packages[0]
        if not package:
            raise InwardsError("cannot tell which package holds the layers. Pass --package NAME.")
    if not all(part.isidentifier() and not keyword.iskeyword(part) for part in package.split(".")):
        raise InwardsError(f'"{package}" cannot be imported. Pass --package with a name that can.')
    default = "src" if os.path.isdir(os.path.join(folder, "src")) and package != "src" else "."
    return found.get(top_of(package), default), package


def project_name(folder: str) -> str:
    name = project_table(folder).get("name")
    return re.sub(r"[-.]+", "_", name).lower() if isinstance(name, str) else ""


def scaffold_edits(style: str, root: str, package: str) -> list[PlannedEdit]:
    """Plan the example's files. One that exists is never touched."""
    modules = _orders(style, package) if style in _LAYOUTS else _read(style, package=package)
    texts: dict[str, str] = {}
    for module, text in modules.items():
        parts = [*package.split("."), *module.split(".")]
        for depth in range(package.count(".") + 1, len(parts)):
            texts.setdefault(os.path.join(root, *parts[:depth], "__init__.py"), "")
        texts[os.path.join(root, *parts) + ".py"] = text
    return [
        PlannedEdit(path, text) for path, text in sorted(texts.items()) if not os.path.lexists(path)
    ]


def _orders(style: str, package: str) -> dict[str, str]:
    layout = _LAYOUTS[style].split()
    homes = dict(zip(_PARTS, [*layout, "bootstrap", "bootstrap"], strict=False))
    texts = _read("orders", **{part: f"{package}.{home}" for part, home in homes.items()})
    modules = {homes[part]: texts[part] for part in _PARTS}
    if homes["wiring"] == "bootstrap":
        # With no slice to wire itself, the start-up module does that in place of importing it.
        modules["bootstrap"] = texts["wiring"] + "\n" + texts["bootstrap"].partition("\n")[2]
    if style == "vertical-slices":
        modules["shared.__init__"] = '"""Code that several features need."""\n'
    return modules


def _read(name: str, **names: str) -> dict[str, str]:
    """Read a scaffold: each module's text follows a line of `--- ` and its name."""
    text = (files(__package__) / "scaffolds" / f"{name}.txt").read_text(encoding="utf-8")
    sections = re.split(r"(?m)^--- (\S+)\n", Template(text).substitute(names))
    return dict(zip(sections[1::2], sections[2::2], strict=True))
