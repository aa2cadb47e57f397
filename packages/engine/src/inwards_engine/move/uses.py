"""Where a file uses a variable, or takes an attribute from one. String annotations count."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from inwards_engine.config.patterns import last_of
from inwards_engine.syntax.modules import Module
from inwards_engine.syntax.nodes import ABSENT, CLASS, FUNCTION, Node
from inwards_engine.syntax.scopes import home_of

_IMPORTS = ("import_statement", "import_from_statement", "future_import_statement")
_PARAMETERS = ("parameters", "lambda_parameters", "typed_parameter", "dictionary_splat_pattern")
_NAMED = (FUNCTION, CLASS, "keyword_argument", "default_parameter", "typed_default_parameter")
_CHAINS = ("attribute", "member_type", "dotted_name")
_TYPE_CALLS = ("cast", "TypeVar", "ForwardRef")
_GENERIC = re.compile(r"[A-Z][a-z]\w*|list|dict|set|frozenset|tuple|type").fullmatch


class Chain(NamedTuple):
    """`root.a.b`, with a node for each name."""

    root: Node
    attributes: list[Node]

    @property
    def names(self) -> list[str]:
        return [node.text for node in self.attributes]


def span_of(node: Node) -> tuple[int, int]:
    """Return a node's offsets in its file's text, where the tree counts bytes."""
    module = node.module
    # A string annotation is parsed behind one bracket.
    shift = node.anchor.children[1].start - 1 if node.anchor else 0
    start, end = node.start + shift, node.end + shift
    if len(module.data) == len(module.text):
        return start, end
    return len(module.data[:start].decode()), len(module.data[:end].decode())


def identifiers(module: Module, words: Iterable[str], within: Node = ABSENT) -> Iterator[Node]:
    """Yield each of some words that is code, outside import statements."""
    wanted = set(words)
    yield from _unquoted(module, wanted, within)
    for string, inner in _annotation_words(module):
        if inner.text in wanted and (not within or within.holds(string)):
            yield inner


def _unquoted(module: Module, words: set[str], within: Node) -> Iterator[Node]:
    found = module.words(*words, within=within)
    return (node for node in found if node.kind == "identifier" and not _is_imported(node))


def unquoted_variables(words: set[str], within: Node) -> list[Node]:
    """Return the `variables` that can run, which those in string annotations cannot."""
    return list(filter(_is_variable, _unquoted(within.module, words, within)))


def variables(module: Module, words: Iterable[str], within: Node = ABSENT) -> list[Node]:
    """Return the uses of variables of some names."""
    return [node for node in identifiers(module, words, within) if _is_variable(node)]


def global_uses(module: Module, words: Iterable[str], within: Node = ABSENT) -> list[Node]:
    """Return those uses that find a top-level name, or a built-in."""
    return [node for node in variables(module, words, within) if _may_be_global(node)]


def _may_be_global(use: Node) -> bool:
    """An annotation that is read later passes over a class's field, as in `date: "date" = None`."""
    bindings = [b for b in use.module.bindings(use.text, use) if not b.is_top_level]
    if bindings and all(b.owner.kind == CLASS and b.kind != "class" for b in bindings):
        return bool((use.anchor or use.enclosing("type")) and use.module.bindings(use.text))
    return not bindings


def is_deferred(use: Node) -> bool:
    """Is this in the body of a function, or in a string, and so not run at load time?"""
    bodies = (n.field("body") for n in use.ancestors() if n.kind in (FUNCTION, "lambda"))
    return bool(use.anchor) or any(body.holds(use) for body in bodies)


def chain_of(word: Node) -> Chain | None:
    """Return the whole chain of attributes that a name is a part of, if a variable starts it."""
    whole = word
    while whole.parent.kind in _CHAINS or (whole.parent.kind == "type" and whole.kind != "type"):
        whole = whole.parent
    parts: list[Node] = []
    while (whole := whole.bare).kind in _CHAINS:
        whole, *rest = whole.children
        parts[:0] = rest
    return Chain(whole, parts) if whole.kind == "identifier" else None


def _is_imported(node: Node) -> bool:
    while (node := node.parent).kind in ("dotted_name", "aliased_import", "relative_import"):
        pass
    return node.kind in _IMPORTS


def _is_variable(node: Node) -> bool:
    parent = node.parent
    if parent.kind in _CHAINS:
        return parent.start == node.start
    if parent.kind == "list_splat_pattern":
        return parent.parent.kind not in _PARAMETERS
    if parent.kind == "assignment" and parent.field("left") == node:
        return home_of(node).is_module
    is_label = parent.kind in _NAMED and parent.field("name") == node
    is_keyword = parent.kind == "keyword_pattern" and parent.start == node.start
    return not (is_label or is_keyword or parent.kind in _PARAMETERS)


def _annotation_words(module: Module) -> list[tuple[Node, Node]]:
    if _annotation_words not in module.memo:
        words = []
        starts = re.compile(r"""(?:(?<=[\[(,:=>|])|(?<=[,:=>|] )|(?<=  ))["'](?=[^\W\d])""")
        for quote in module.matches(starts):
            string = quote.parent
            if quote.kind == "string_start" and len(string.children) == 3 and _is_type(string):
                pending = [module.expression_in(string, string.children[1].text)]
                while pending:
                    pending += (node := pending.pop()).children
                    if node.kind == "identifier":
                        words.append((string, node))
        module.memo[_annotation_words] = words
    found: list[tuple[Node, Node]] = module.memo[_annotation_words]
    return found


def _is_type(string: Node) -> bool:
    outer = string.parent
    while outer.kind in ("list", "binary_operator", "union_type", "keyword_argument"):
        outer = outer.parent
    if outer.kind == "type" and outer.parent.kind != "type_parameter":
        return True
    if outer.kind == "assignment":
        return outer.field("type").text.endswith("TypeAlias")
    if outer.kind == "argument_list":
        callee = outer.parent.field("function").text.rpartition(".")[2]
        return callee in _TYPE_CALLS and (outer.first == string) != (callee == "TypeVar")
    generic = outer.parent.parent if outer.kind == "type" else outer
    if generic.kind not in ("subscript", "generic_type"):
        return False
    name = last_of(generic.first.text)
    is_in_annotation = bool(generic.enclosing("type"))
    is_value = name == "Literal" or (name == "Annotated" and not _starts_subscript(string, generic))
    return not is_value and (is_in_annotation or bool(_GENERIC(name)))


def _starts_subscript(string: Node, generic: Node) -> bool:
    return not generic.module.data[generic.first.end : string.start].strip(b"[ \n")
