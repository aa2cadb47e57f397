"""What the usual names of modules and packages say about their place."""

from inwards_engine.config.patterns import last_of

SHARED, DOMAIN, DATA, SERVICE, ADAPTER, BINDING, INTERFACE, WIRING, ENTRY = range(9)

# Innermost first. Names of one tier say nothing about each other.
_NAMES = {
    SHARED: "choices common compat conf config const constants consts enums error_codes errors "
    "exceptions helpers kernel kit lib libs seedwork settings shared shared_kernel types typing "
    "util utils",
    DOMAIN: "aggregates domain entities entity interfaces model models ports value_objects",
    DATA: "crud dao daos dto dtos repo repos repositories repository schemas selectors",
    SERVICE: "application interactors logic service service_layer services use_case use_cases "
    "usecase usecases",
    ADAPTER: "adapters flows gateways infra infrastructure jobs outbound persistence tasks",
    BINDING: "dependencies deps filtersets forms serialisers serializers",
    INTERFACE: "admin api apis blueprints cli cmd cmdline console controller controllers delivery "
    "endpoints entrypoints graphql gui handlers inbound management mutations presentation "
    "resolvers rest router routers routes ui view views viewsets web",
    WIRING: "bootstrap container containers di ioc urls",
    ENTRY: "__main__ asgi main manage wsgi",
}
_TIERS = {name: tier for tier, names in _NAMES.items() for name in names.split()}
# These hold values and no behaviour, wherever they are.
CONSTANT_NAMES = frozenset("choices constants enums error_codes".split())
# These hold business rules, which are meant to do without frameworks and I/O.
DOMAIN_NAMES = frozenset("aggregates domain entities value_objects".split())
VENDORED_NAMES = frozenset("_vendor _vendored third_party thirdparty typeshed vendored".split())


def word_of(module: str) -> str:
    """Return a module's own name, without the underscore that makes it private."""
    last = last_of(module)
    return last if last.startswith("__") else last.lstrip("_")


def is_about_package(module: str) -> bool:
    """Is it a module such as `_version` or `__about__`?"""
    return last_of(module).strip("_") in ("about", "meta", "pkginfo", "version", "version_info")


def tier_of(module: str) -> int | None:
    return _TIERS.get(word_of(module))


def usual_order(inner: tuple[int, ...], outer: tuple[int, ...]) -> float:
    """How strongly, from 0 to 1, do the tiers of two units put them in this order?"""
    for first, second in zip(inner, outer, strict=False):
        if first != second:
            return _sureness(first, second) if first < second else 0
    # Code with no telling name lies inside the interfaces.
    return 0.8 if not inner and outer >= (INTERFACE,) else 0


def _sureness(inner: int, outer: int) -> float:
    # Settings are found at every depth, and interfaces are wired up in many ways.
    if inner >= INTERFACE or (inner == SHARED and outer < SERVICE):
        return 0.15
    # That models need no services is plain. Whether services use adapters is a matter of style.
    return 0.5 if inner >= SERVICE and outer < INTERFACE else 1
