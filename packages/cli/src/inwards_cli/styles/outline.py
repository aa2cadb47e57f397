"""The product's packages as a tree, and what their names mean where they stand."""

from collections import Counter
from collections.abc import Mapping, Sequence

from inwards_cli.styles.vocabulary import ADAPTER, BINDING, INTERFACE, SERVICE, tier_of, word_of
from inwards_engine.config.patterns import lineage, parent_of


class Outline:
    def __init__(self, modules: Sequence[str], roots: Mapping[str, str]) -> None:
        """`roots` has the root of each top-level package."""
        self.modules = modules
        self.roots = roots
        # How many modules each name holds.
        self.sizes = Counter(name for module in modules for name in lineage(module))
        self._members: dict[str, list[str]] = {}
        for name in sorted(self.sizes):
            self._members.setdefault(parent_of(name), []).append(name)
        self.apps = set(filter(self._is_app, self._members.keys() - {""}))
        self._apps_in = Counter(map(parent_of, self.apps))

    def members(self, package: str) -> list[str]:
        return self._members.get(package, [])

    def packages_in(self, package: str) -> list[str]:
        return [member for member in self.members(package) if member in self._members]

    def unwrapped(self, package: str) -> str:
        """Go down through packages that hold just one other, as `acme` holds `acme.billing`."""
        while len(members := self.members(package)) == 1 and self.members(members[0]):
            package = members[0]
        return package

    def is_one_of_apps(self, name: str) -> bool:
        return name in self.apps and self._apps_in[parent_of(name)] > 1

    def tier(self, name: str) -> int | None:
        """One app of several that is called `api` is no layer of that name, nor is their folder."""
        # Outside a Django app, these are as often the name of a feature.
        package = parent_of(name)
        if word_of(name) in ("admin", "management") and "." in package and package not in self.apps:
            return None
        # A package with views is a feature, as the blueprint `main` is in many Flask apps.
        if word_of(name) == "main" and {"routes", "views"} & set(map(word_of, self.members(name))):
            return None
        # Beside `queries` or a domain, or further down, commands are messages and not a CLI.
        if word_of(name) == "commands" and package and "." not in package:
            siblings = set(map(word_of, self.members(package)))
            return (
                INTERFACE if self.members(name) and not siblings & {"queries", "domain"} else None
            )
        return None if self.is_one_of_apps(name) or self._apps_in[name] > 1 else tier_of(name)

    def _is_app(self, package: str) -> bool:
        """Does a package cut through the layers, with models or services and what presents them?"""
        tiers = set(map(tier_of, self.members(package)))
        words = set(map(word_of, self.members(package)))
        has_core = SERVICE in tiers or bool(words & {"models", "domain"})
        return has_core and bool(tiers & {ADAPTER, BINDING, INTERFACE} or words & {"apps", "urls"})
