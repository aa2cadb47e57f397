"""INW006: code that no layer owns, and ways of slipping code past the layers."""

import os
from collections.abc import Callable, Iterator
from itertools import chain
from typing import TypeVar

from inwards_engine.base.errors import shown_path
from inwards_engine.base.files import is_inside
from inwards_engine.base.place import Place
from inwards_engine.config.patterns import lineage
from inwards_engine.facts.store import name_of
from inwards_engine.graph.model import Model
from inwards_engine.rules.finding import PACKAGE, SYMLINK, WARNING, Finding
from inwards_engine.tree.index import File

Value = TypeVar("Value")


def unassigned_package(module: str, model: Model) -> str | None:
    """Return the outermost package round an unowned module that holds no layer, if any does not."""
    for name in lineage(module):
        if not _holds_layer(name, model):
            return name
    return None


def _holds_layer(name: str, model: Model) -> bool:
    owners = model.config.layers.owners
    known = model.shared(_holders)
    if owners.has_literal_below(name) or name in owners:
        return True
    if name not in known:
        inner = (f"{name}.{member}" for member in model.index.members(name))
        known[name] = owners.may_differ_below(name) and any(
            _holds_layer(member, model) for member in inner
        )
    return known[name]


def _holders(_: Model) -> dict[str, bool]:
    return {}


def check_layout(model: Model) -> Iterator[Finding]:
    if model.config.layers.all:
        yield from _unassigned_code(model)
    if model.named is None:
        yield from _kept(_dead_entries, model)
    if model.named is None and model.config.layers.all:
        yield from _nested_projects(model)
        yield from filter(None, (_crossing_link(link, model) for link in model.tree.links))


def _kept(work: Callable[[Model], Value], model: Model) -> Value:
    """Return what rests on the config and the tree alone."""
    paths = [file.path for file in model.files]
    return model.kept_while(name_of(work), paths, lambda: work(model))


def _dead_entries(model: Model) -> list[Finding]:
    from inwards_engine.rules.structure.dead_entries import dead_entries

    return list(dead_entries(model))


def _unassigned_files(model: Model) -> dict[str, list[File]]:
    config = model.config
    owner_of = config.layers.owners.match
    has_gaps = any(entry.is_negated for layer in config.layers.all for entry in layer.entries)
    packages: dict[str, list[File]] = {}
    for file in model.checked:
        # Most files are settled by their package, whose owner is looked up once.
        if (owner_of(file.package) and not has_gaps) or owner_of(file.module):
            continue
        if file.module in config.ignored or file.module in config.excluded:
            continue
        if package := unassigned_package(file.module, model):
            packages.setdefault(package, []).append(file)
    return packages


def _unassigned_code(model: Model) -> Iterator[Finding]:
    packages = _kept(_unassigned_files, model) if model.named is None else _unassigned_files(model)
    ignored = model.build_output(chain.from_iterable(packages.values()), __name__)
    for package, files in packages.items():
        if first := next((file for file in files if file.path not in ignored), None):
            yield Finding(
                "INW006",
                Place(first.path, first.module),
                f"unassigned {package}",
                f'"{package}" is in no layer, so the layer rules do not check it.',
                "Give this code a layer.",
                (
                    f"Move {package} into the layer that it belongs to.",
                    f'Or ask the user to add "{package}" to a layer, or to `ignore` if it is '
                    "tests or tooling.",
                ),
                WARNING,
                stands_for=PACKAGE,
                package=package,
            )


def _nested_projects(model: Model) -> Iterator[Finding]:
    config = model.config
    for folder in sorted(model.tree.projects):
        source_folder = os.path.join(folder, "src")
        if folder in (config.folder, *config.roots) or source_folder in config.roots:
            continue
        package = model.index.package_of(folder) or ""
        is_left_out = package in config.ignored or package in config.excluded
        if not is_left_out and model.index.holds_python(source_folder):
            shown = shown_path(folder, config.folder)
            yield Finding(
                "INW006",
                config.place_of(config.at / "root")
                if "root" in config.given
                else Place(config.path),
                f"nested {shown}",
                f'"{shown}" is a project of its own, so its modules get the wrong names here.',
                "Check that project under its own names.",
                (
                    f'Ask the user to give it a table of its own, or to add "{shown}/src" '
                    "to `root`.",
                ),
                WARNING,
            )


def _crossing_link(link: File, model: Model) -> Finding | None:
    """Report a symlink that gives a layer's name to other code, or to code that is not checked."""
    layers, index = model.config.layers, model.index
    layer = layers.of(link.module)
    real = os.path.realpath(link.path)
    is_folder = os.path.isdir(real)
    may_hold_layer = is_folder and layers.owners.may_differ_below(link.module)
    if not (layer or may_hold_layer) or (is_folder and not index.holds_python(link.path)):
        return None
    for root in index.roots:
        real_root = os.path.realpath(root)
        if is_inside(real, real_root):
            if layer is None:
                return None  # the walk follows it
            inside = root + real[len(real_root) :]
            file = None if is_folder else index.file_at(inside)
            name = file.module if file else index.package_of(inside) or ""
            owner = layers.of(name)
            holds_others = is_folder and (not name or (owner is None and _holds_layer(name, model)))
            if not holds_others and owner in (None, layer):
                return None
            leads = f'into layer "{owner.name}"' if owner else "above the layers"
            break
    else:
        leads = "out of the source root"
    where = f'in layer "{layer.name}"' if layer else "above the layers"
    return Finding(
        "INW006",
        Place(link.path, link.module),
        f"link {link.module}",
        f'The symlink "{link.module}" {where} leads {leads}.',
        "Remove the symlink.",
        (
            "Delete the link, and import the code by its real name where the layers allow that.",
            "Where they do not, depend on a Protocol and have an outer layer pass the code in.",
        ),
        stands_for=SYMLINK,
    )
