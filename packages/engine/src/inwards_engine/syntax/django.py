"""What one file tells Django in strings: the models that it refers to, and the labels of apps."""

import re
from collections.abc import Iterator

from inwards_engine.facts.record import Span
from inwards_engine.facts.source import Source
from inwards_engine.syntax.constants import NotConstantError, fold
from inwards_engine.syntax.lookups import Lookups
from inwards_engine.syntax.modules import Module
from inwards_engine.syntax.nodes import ABSENT, Node

_GET_MODEL = "get_model"
# Subclasses keep the ending, as in `TreeForeignKey`, or add `Field` to it.
_RELATIONS = (
    "ForeignKey ForeignObject GenericRelation ManyToManyField OneToOneField ParentalKey "
    "TaggableManager"
).split()
_MODEL_NAME = r"""["']\w++\.\w++["']"""


def model_references(source: Source) -> list[tuple[str, str, Span]]:
    """Return each `app_label.Model` that is given to a relation, a signal or `get_model`.

    With it come the name of the function that is called, and the span of the argument.
    """
    text = source.text
    endings = [ending for ending in _RELATIONS if ending in text]
    may_relate = endings and re.search(_MODEL_NAME, text)
    fields = re.findall(rf"\b\w*(?:{'|'.join(endings)})(?:Field)?\b", text) if may_relate else []
    has_senders = re.search(rf"sender *+= *+{_MODEL_NAME}", text)
    if not (fields or has_senders or re.search(rf"{_GET_MODEL}\b", text)):
        return []
    module = Module.of(source)
    found = []
    for call in module.calls_to(*set(fields)):
        for argument in (call.arguments.get("to", 0), call.arguments.get("through")):
            found.append((_text_of(argument), call, argument))
    for call in module.calls_to(_GET_MODEL):
        label, name = call.arguments.get("app_label", 0), call.arguments.get("model_name", 1)
        config = call.field("function").field("object")
        if config.field("function").text.endswith("get_app_config"):
            label, name = config.arguments.get("app_label", 0), name or label
        found.append((_text_of(label) + (f".{_text_of(name)}" if name else ""), call, label))
    for call in module.calls_to("connect", "receiver") if has_senders else ():
        found.append((_text_of(sender := call.arguments.get("sender")), call, sender))
    references = [
        (name, call.field("function").text.rpartition(".")[2].strip(), argument.place()[2:])
        for name, call, argument in found
        if re.fullmatch(r"\w+\.\w+", name)
    ]
    return sorted(references, key=lambda reference: reference[2])


def app_labels(source: Source) -> list[tuple[str, str]]:
    """Return the package and the `label` of each `AppConfig` that sets one."""
    if "label" not in source.text or "Config" not in source.text:
        return []
    return list(_labels_in(Module.of(source)))


def _labels_in(module: Module) -> Iterator[tuple[str, str]]:
    for definition in module.definitions("class"):
        if any(base.text.endswith("Config") for base in definition.arguments.positional):
            scope = module.scope(definition)
            name, label = (
                next((binding.value for binding in scope.reaching(key)[::-1]), ABSENT)
                for key in ("name", "label")
            )
            if name and _text_of(label):
                yield _text_of(name) or module.package, _text_of(label)


def class_names(source: Source) -> list[str]:
    return re.findall(r"\bclass[ \t]++(\w++)", source.code_until(len(source.text)))


def _text_of(node: Node) -> str:
    try:
        value = fold(node, Lookups().constant) if node else ""
    except NotConstantError:
        return ""
    return value if isinstance(value, str) else ""
