"""import-linter's contracts, each as one of ours."""

import configparser
import os
from glob import escape, glob
from typing import Any

from inwards_cli.migrate.conversion import Contract, Conversion
from inwards_cli.migrate.entries import corrected
from inwards_cli.migrate.settings import Settings
from inwards_cli.pyproject import Commented
from inwards_engine.base.errors import ConfigError, shown_path
from inwards_engine.base.files import read_text
from inwards_engine.config.config import parse_toml
from inwards_engine.config.patterns import is_import_name, is_within, lineage, parent_of, top_of
from inwards_engine.config.specs import Key
from inwards_engine.tree.index import File

NAME = "import-linter"
KEY = "importlinter"
_TYPES = {
    "forbidden": "forbidden",
    "layers": "layers",
    "independence": "independent",
    "acyclic_siblings": "acyclic",
    "protected": "protected",
    "private_modules": "private",
}
_ALERTING = "unmatched_ignored_imports_alerting"
# import-linter finds a package on the import path. These are the folders that are usually on it.
_ROOTS = (".", "src", "lib", "*", "*/src", "*/*", "*/*/src")
_NO_ROOTS = {"build", "dist", "docs", "node_modules", "site-packages", "test", "tests"}


def read(path: str) -> Settings | None:
    """Return the file's settings, with the contracts under `contracts`, or None if it has none."""
    text = read_text(path)
    if not path.lower().endswith(".toml"):
        return _read_ini(path, text)
    document = Settings(parse_toml(text, path), Key(path))
    if isinstance(document.get("tool"), dict) and document.table("tool").get(KEY):
        return document.table("tool").table(KEY)
    is_flat = "root_package" in document or "root_packages" in document
    return document if is_flat and os.path.basename(path) != "pyproject.toml" else None


def _read_ini(path: str, text: str) -> Settings | None:
    parser = configparser.ConfigParser()

    def values(section: str) -> dict[str, Any]:
        pairs = parser[section].items()
        return {key: value.strip().split("\n") if "\n" in value else value for key, value in pairs}

    try:
        parser.read_file(text.splitlines(), os.path.basename(path))
        if not parser.has_section(KEY):
            return None
        contracts = [values(name) for name in parser.sections() if name.startswith(f"{KEY}:")]
        return Settings(values(KEY) | {"contracts": contracts}, Key(path, (KEY,)))
    except configparser.Error as error:
        raise ConfigError(path, f"not valid INI: {' '.join(str(error).split())}") from None


def convert(settings: Settings) -> Conversion:
    return _Converter(settings).conversion


def _roots_of(package: str, folder: str) -> list[str]:
    """Return the folder that holds a package, or each that holds a part of a namespace package."""
    inner = package.replace(".", "/")
    portions = []
    for pattern in _ROOTS:
        for found in sorted(glob(f"{pattern}/{escape(inner)}/", root_dir=folder)):
            root = found.replace(os.sep, "/").removesuffix(f"/{inner}/")
            is_in_package = os.path.exists(os.path.join(folder, root, "__init__.py"))
            if root == "." or not (is_in_package or _NO_ROOTS.intersection(root.split("/"))):
                if os.path.exists(os.path.join(folder, found, "__init__.py")):
                    return [root]
                portions.append(root)
    return list(dict.fromkeys(portions))


class _Converter:
    def __init__(self, settings: Settings) -> None:
        source = settings.at.file
        key = "root_packages" if "root_packages" in settings else "root_package"
        self._packages = settings.texts(key)
        if not self._packages:
            raise settings.error(key, "is required.")
        folders = (os.path.dirname(source), os.getcwd())
        has_code = (f for f in folders if any(_roots_of(name, f) for name in self._packages))
        folder = next(has_code, folders[0])
        roots = {package: _roots_of(package, folder) for package in self._packages}
        listed = list(dict.fromkeys(root for found in roots.values() for root in found))
        self.conversion = made = Conversion(NAME, source, folder, listed or ["."])
        made.losses += [
            f'the package "{package}" is not in "{shown_path(folder)}". Add its folder to `root`.'
            for package, found in roots.items()
            if not found
        ]
        self._sees_libraries = settings.flag("include_external_packages")
        self._kinds = ["load-time", "function"]
        if not settings.flag("exclude_type_checking_imports"):
            self._kinds.append("type-only")
        self._custom = [text.partition(":")[0].strip() for text in settings.texts("contract_types")]
        self._read_code()
        for contract in settings.tables("contracts"):
            self._convert(contract)
        settings.get("root_package")
        made.notes += [f"import-linter does not read `{key}`." for key in settings.unread()]
        while self._except_unseen():
            pass

    def _is_ours(self, name: str) -> bool:
        return any(is_within(name, package) for package in self._packages)

    def _read_code(self) -> None:
        """Find the modules that import-linter reads, and the scope that holds just those."""
        files = [file for file in self.conversion.code.files if self._is_ours(file.module)]
        regular = {file.module for file in files if file.path.endswith(f"{os.sep}__init__.py")}

        def is_read(file: File) -> bool:
            # A folder without `__init__.py` is skipped, unless all above it are like that.
            above = [name in regular for name in lineage(file.package) if self._is_ours(name)]
            is_named = is_import_name(file.package)
            return above == sorted(above) and is_named

        read = {file.module: is_read(file) for file in files}
        sources = (file.module for file in files if read[file.module] and file.path[-1] == "y")
        self._modules = {name for module in sources for name in lineage(module)}
        self._scope = corrected(self._packages, read)

    def _entries(self, settings: Settings, key: str, mark: str = "", needed: bool = True) -> Any:
        if key not in settings and needed:
            raise settings.error(key, "is required.")
        entries = [entry for text in settings.texts(key) for entry in self._anchored(text)]
        marked = [entry if self._is_neighbour(entry) else mark + entry for entry in entries]
        return marked if entries or needed else None

    def _anchored(self, text: str) -> list[str]:
        """Keep a leading wildcard from matching libraries, where import-linter sees none."""
        if text not in ("*", "**") or self._sees_libraries:
            return [text]
        tops = list(dict.fromkeys(map(top_of, self._packages)))
        return tops + [f"{top}.**" for top in tops if text == "**"]

    def _convert(self, settings: Settings) -> None:
        made = self.conversion
        name, kind = settings.text("name"), settings.text("type")
        if kind in self._custom or kind not in _TYPES:
            made.losses.append(f'"{name}" is skipped: its type, "{kind}", is a plug-in\'s code.')
            return
        guidance = settings.items("broken_contract_guidance")
        contract = {
            "name": name,
            "type": _TYPES[kind],
            "reason": "\n".join(map(str, guidance)).strip() or None,
            **self._own_keys(kind, settings),
            "kinds": self._kinds,
            "scope": self._scope,
        }
        old_name = _ALERTING.replace("ignored", "ignore")
        alerting = settings.choice(
            old_name if old_name in settings else _ALERTING, "error", "warn", "none"
        )
        ignored = settings.texts("ignored_imports") + settings.texts("ignore_imports")
        allowed = settings.texts("allowed_imports") if kind == "forbidden" else []
        contract["stale"] = None if alerting == "warn" else "error"
        contract["exceptions"] = [
            exception
            for text in ignored + allowed
            for exception in self._exceptions(text, alerting == "none" or text not in ignored)
        ]
        settings.get("id")
        made.losses += [f'"{name}": `{key}` is no option of its type.' for key in settings.unread()]
        made.losses += [f'"{name}": import-linter stops, {why}.' for why in self._stops(contract)]
        made.add(contract)

    def _is_neighbour(self, name: str) -> bool:
        """Is it a package beside ours, which import-linter sees as one node, like a library?"""
        is_top = "." not in name and not any(is_within(p, name) for p in self._packages)
        module = self.conversion.code.index.find(name) if is_top and name else None
        return bool(module and module.folders)

    def _exceptions(self, text: str, is_optional: bool) -> list[str]:
        if self._is_neighbour(text.rpartition("->")[2].strip()):
            return [f"({text})", f"({text}.**)"]
        return [f"({text})" if is_optional else text]

    def _own_keys(self, kind: str, settings: Settings) -> Contract:
        if kind in ("forbidden", "protected"):
            mark = "" if settings.flag("as_packages", True) else "="
        if kind == "forbidden":
            return {
                "modules": self._entries(settings, "source_modules", mark),
                "targets": self._entries(settings, "forbidden_modules", mark),
                "indirect": False if settings.flag("allow_indirect_imports") else None,
            }
        if kind == "protected":
            return {
                "modules": self._entries(settings, "protected_modules", mark),
                "importers": self._entries(settings, "allowed_importers", mark),
            }
        if kind == "layers":
            is_exhaustive = settings.flag("exhaustive")
            ignored = settings.texts("exhaustive_ignores")
            return {
                "modules": self._entries(settings, "containers", needed=False),
                "layers": settings.texts("layers")[::-1],
                "exhaustive": is_exhaustive or None,
                "skip": ignored if ignored and is_exhaustive else None,
            }
        if kind == "acyclic_siblings":
            depth = str(settings.get("depth", "")).strip()
            if depth and not (depth.isascii() and depth.isdigit() and len(depth) < 10):
                raise settings.error("depth", "must be a whole number, 0 or more.")
            return {
                "modules": self._entries(settings, "ancestors"),
                "depth": int(depth) if depth else None,
                "skip": self._entries(settings, "skip_descendants", needed=False),
            }
        if kind == "private_modules":
            listed = self._entries(settings, "packages_with_private_modules", needed=False)
            return {"modules": listed or self._packages}
        return {"modules": self._entries(settings, "modules")}

    def _stops(self, contract: Contract) -> list[str]:
        """Say why import-linter would refuse a contract that we would not."""
        targets = [entry.removeprefix("=") for entry in contract.get("targets", ())]
        modules = [entry.removeprefix("=") for entry in contract["modules"] or ()]
        reasons = []
        for name in modules + targets:
            if "*" in name:
                continue
            if self._is_ours(name) and name not in self._modules and not contract["stale"]:
                reasons.append(f'since "{name}" does not exist, where Inwards only warns')
            elif name in targets and not (self._is_ours(name) or self._sees_libraries):
                reasons.append(f'since "{name}" needs include_external_packages; Inwards bans it')
        return reasons

    def _except_unseen(self) -> bool:
        """Except what breaks a contract only since we see more: compiled or generated modules."""
        made = self.conversion
        graph = made.code.graph
        before = made.text

        def is_seen(importer: str, imported: str) -> bool:
            if imported in self._modules or not self._is_ours(imported):
                return True
            names = (edge.name for edge in graph.edges_between(importer, imported))
            return any(parent_of(name) in self._modules for name in names)

        for finding in made.findings():
            contract = made.named(finding)
            if finding.module and not finding.chain and finding.module not in self._modules:
                contract["skip"] = sorted(
                    {*contract.get("skip", ()), finding.module.split(".")[-1]}
                )
            for hop in finding.chain:
                link = f"{hop.importer} -> {hop.imported}"
                is_known = f"({link})" in contract["exceptions"]
                if not is_known and not is_seen(hop.importer, hop.imported):
                    comment = "import-linter does not see this import"
                    contract["exceptions"].append(Commented(f"({link})", comment))
                    made.notes.append(f'"{contract["name"]}" excepts {link}: {comment}.')
        return made.text != before
