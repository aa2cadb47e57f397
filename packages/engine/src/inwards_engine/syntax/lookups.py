"""Look names up within one file, whatever the order in which its statements run."""

from inwards_engine.syntax.nodes import FUNCTION, Node
from inwards_engine.syntax.scopes import Binding, may_be_builtin, reaching

_SPEC_FIELDS = {"__spec__.name": "__name__", "__spec__.parent": "__package__"}


class Lookups:
    """`asked` notes each name, since the answer is right only if the excerpt has its bindings."""

    __slots__ = ("asked",)

    def __init__(self) -> None:
        self.asked: set[str] = set()

    def bindings(self, use: Node, name: str = "") -> list[Binding]:
        """Return every binding of a name in the scope where `use` finds it."""
        name = name or use.text
        found = reaching(name, use)
        bindings = found[0].scope.names[name] if found else []
        if not (bindings and _is_own_parameter(bindings[0], use)):
            self.asked.add(name)
        return bindings

    def is_builtin(self, use: Node, name: str) -> bool:
        self.asked.add(name)
        return may_be_builtin(name, use)

    def constant(self, use: Node) -> Node | str | None:
        """Return the one value that a name ever has. This is a `constants.Resolve`."""
        name = use.text if use.kind == "identifier" else _SPEC_FIELDS.get(use.text)
        if name is None:
            return None
        bindings = self.bindings(use, name)
        if not bindings:
            return {"__name__": use.module.name, "__package__": use.module.package}.get(name)
        # The second may be a bare annotation.
        given = [b for b in bindings[:3] if not b.is_declaration]
        if len(given) != 1 or len(bindings) > 2:
            return None
        return (given[0].value if given[0].kind == "assign" else given[0].item) or None


def _is_own_parameter(binding: Binding, use: Node) -> bool:
    """No statement elsewhere can hide a parameter from its own function, or make it constant."""
    if binding.kind != "parameter":
        return False
    return binding.scope.owner == use.enclosing(FUNCTION)
