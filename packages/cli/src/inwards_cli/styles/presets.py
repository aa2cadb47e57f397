"""The table of each architecture style."""

from typing import Any

from inwards_engine import __version__
from inwards_hooks.wiring.init import IGNORED

Table = dict[str, Any]

STYLES = {
    "layered": "domain, persistence, services, presentation, bootstrap",
    "clean": "domain, application, infrastructure, presentation, bootstrap",
    "hexagonal": "domain, application, outbound and inbound adapters, bootstrap",
    "vertical-slices": "shared code, independent features, bootstrap",
    "bounded-contexts": "contexts, each with domain, application, infrastructure and api",
    "django": "apps, each with models, services, views and urls",
    "fastapi": "a kernel, domains from models up to their router, main",
}
_FASTAPI_RULES = ["INW012", "INW013", *(f"FAPI00{n}" for n in (1, 2, 3, 5, 6, 7, 8, 9))]
_LOOSE_FILES = ["__main__.py", "_version.py"]


def new_table(root: str | list[str], layers: list[Any], **keys: Any) -> Table:
    """Return the keys that every new table has, with `keys` added or put in their place."""
    rules = keys.pop("rules", {})
    rules["extend-select"] = ["INW102", *rules.get("extend-select", ())]
    common = {"root": root, "required-version": __version__, "layers": layers, "ignore": IGNORED}
    return common | {"cycles": ["modules", "contexts"], "rules": rules} | keys


def preset_table(style: str, root: str, package: str, scaffold: bool, has_main: bool) -> Table:
    """Shapes come with a scaffold only, since existing code would rarely fit them."""
    starters = [f"{package}.bootstrap", *([f"{package}.__main__"] if has_main else [])]
    keys = _BUILDERS[style](package, {"name": "bootstrap", "modules": starters})
    if not scaffold:
        del keys["shape"]
    return new_table(root, **keys)


def _layers(package: str, *names: str) -> list[Table]:
    return [{"name": name, "modules": [f"{package}.{name}"]} for name in names]


def _warnings(*codes: str) -> Table:
    return {"extend-select": list(codes), "severity": dict.fromkeys(codes, "warning")}


def _top_shape(package: str, required: list[str], *allowed: str) -> Table:
    return {"packages": [package], "require": required, "allow": [*allowed, *_LOOSE_FILES]}


def _stacked(package: str, bootstrap: Table, *names: str) -> Table:
    shape = _top_shape(package, [*(f"{name}/" for name in names), "bootstrap"])
    return {"layers": [*_layers(package, *names), bootstrap], "shape": [shape]}


def _port_rules(adapters: str, bootstrap: Table) -> Table:
    guard = {"role": [adapters], "allowed-in": bootstrap["modules"]}
    return _warnings("INW014", "INW015") | {"construct-only-in": guard}


def _layered(package: str, bootstrap: Table) -> Table:
    return _stacked(package, bootstrap, "domain", "persistence", "services", "presentation")


def _clean(package: str, bootstrap: Table) -> Table:
    keys = _stacked(package, bootstrap, "domain", "application", "infrastructure", "presentation")
    return keys | {"rules": _port_rules(f"{package}.infrastructure", bootstrap)}


def _hexagonal(package: str, bootstrap: Table) -> Table:
    adapters = f"{package}.adapters"
    inner = _layers(package, "domain", "application")
    return {
        "layers": [*inner, _layers(adapters, "outbound", "inbound"), bootstrap],
        "rules": _port_rules(f"{adapters}.outbound", bootstrap),
        "shape": [
            _top_shape(package, ["domain/", "application/", "adapters/", "bootstrap"]),
            {"packages": [adapters], "require": ["inbound/", "outbound/"], "allow": []},
        ],
    }


def _vertical_slices(package: str, bootstrap: Table) -> Table:
    keys = _stacked(package, bootstrap, "shared", "features")
    slices = f"{package}.features.*"
    keys["shape"].append({"packages": [slices], "require": ["api"]})
    return keys | {
        "templates": {"slice": {"public": ["api"]}},
        "contexts": [{"name": "feature", "modules": [slices], "template": "slice"}],
    }


def _bounded_contexts(package: str, bootstrap: Table) -> Table:
    roles = ["domain", "application", "infrastructure", "api"]
    each = {"name": "context", "modules": [f"{package}.*"], "template": "context"}
    return {
        "layers": [each, bootstrap],
        "templates": {"context": {"roles": roles, "public": ["api"]}},
        "contexts": [each, bootstrap | {"depends-on": ["context"]}],
        "shape": [
            _top_shape(package, ["bootstrap.py"], "*/"),
            {"packages": [f"{package}.*"], "require": roles, "allow": [], "extra": "warning"},
        ],
    }


def _sliced(package: str, name: str, template: str) -> tuple[Table, Table]:
    """Return a layer and a context for each child of the package.

    The plain modules among those children are shared code, which the `=` entry keeps open.
    """
    layer = {"name": name, "modules": [f"{package}.*"], "template": template}
    return layer, layer | {"public": [f"={package}.*"]}


def _django(package: str, _: Table) -> Table:
    roles = ["models", "services", "views", "urls"]
    apps, contexts = _sliced(package, "app", "django-app")
    usual = ["admin", "apps", "forms", "migrations/", "tests"]
    return {
        "layers": [apps | {"deny-libraries": []}, {"name": "project", "modules": [package]}],
        "templates": {"django-app": {"roles": roles, "public": ["services"]}},
        "rules": {"ignore": ["INW002"]},
        "contexts": [contexts],
        "shape": [
            _top_shape(package, ["settings.py", "urls.py"], "*/", "asgi.py", "wsgi.py"),
            {"packages": [f"{package}.*"], "require": roles, "allow": usual, "extra": "warning"},
        ],
    }


def _fastapi(package: str, _: Table) -> Table:
    domains, contexts = _sliced(package, "domain", "fastapi-domain")
    kernel = {"name": "kernel", "modules": [package], "deny-libraries": []}
    roles = ["constants | exceptions | config", "models | schemas", "utils", "service"]
    roles += ["dependencies", "router"]
    names = [name for group in roles for name in group.split(" | ")]
    template = {
        "roles": roles,
        "public": [name for name in names if name not in ("config", "models", "utils")],
        "rules": {"models": {"orm-naming": "warning"}},
    }
    plain = [f"{package}.*.{role}" for role in ("models", "schemas", "utils", "service")]
    return {
        "layers": [kernel, domains, *_layers(package, "main")],
        "templates": {"fastapi-domain": template},
        "rules": _warnings(*_FASTAPI_RULES)
        | {
            "ignore": ["INW002"],
            "undocumented-error-response": {"report-direct-raises": False},
            "thin-endpoint": {"delegate-to": ["domain.service"]},
            "pure-domain": {"deny": [{"modules": plain, "libraries": ["fastapi", "starlette"]}]},
        },
        "contexts": [contexts],
        "shape": [
            {"packages": [package], "require": ["main.py"]},
            {"packages": [f"{package}.*"], "require": ["router", "service"], "allow": names},
        ],
    }


_BUILDERS = dict(
    zip(
        STYLES,
        (_layered, _clean, _hexagonal, _vertical_slices, _bounded_contexts, _django, _fastapi),
        strict=True,
    )
)
