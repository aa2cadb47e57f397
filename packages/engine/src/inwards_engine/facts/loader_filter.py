"""Tell from a file's text alone that it calls no loader. Most files are then not parsed."""

import re

from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import normalised

# Each starts with a literal, which `re` finds several times faster than an alternation.
_NAMES_IMPORTER = r"mp(?:ort(?:lib\b|__)|ile\b(?<![\w.]compile)(?<=compile))"
_NAMES_EXEC = re.compile(r"xec\b(?<=\bexec)(?<!def exec)").finditer
_NAMES_EVAL = re.compile(r"val\b(?<=\beval)(?<!def eval)").finditer
# What follows a name whose value is called or passed on, as opposed to a word of prose.
_USED = r"[ \t\f]*+(?:[\n(),:;#\\\]]|\.\s*+__|(?:if|else|or)\b|\Z)"
_MODULE_TABLE = r"odules(?<=sys\.modules)(?:(\[|\.get\()|(?![\w.]))"
# A name, with any attributes and subscripts, that is the whole argument.
_PLAIN_ARGUMENT = r"\s*+(\w++)(\.[\w.]++)?(?:\[[^][]*+\])*+\s*+[]),]"
_FEW_ARGUMENTS = 20
_LOADER_MODULES = ("importlib", "runpy", "pkgutil", "builtins", "pydoc")
_ASCII = bytes(range(128))


def may_call_loader(source: Source) -> bool:
    text, spans = source.text, source.statement_spans()
    statements = "".join([text[start:end] for start, end in spans])
    if any(map(statements.__contains__, _LOADER_MODULES)) or _may_spell_names_oddly(text):
        return True
    if "sys" in statements and _may_read_modules(text, statements):
        return True
    if "module_loading" in statements and _may_import_string(text):
        return True
    mentions = [*_NAMES_EXEC(text), *_NAMES_EVAL(text)]
    if mentions and ("builtins" in text or "__self__" in text):
        return True  # then an attribute or a string may name one too
    mentions = [found for found in mentions if text[found.start() - 2] not in ".\"'"]
    # The other loaders, and any source worth compiling, hold the word outside a statement.
    end = spans[-1][1] if spans else 0
    is_plain = source.last_mention < end and text.count("mport", 0, end) == len(spans)
    for found in () if is_plain else re.finditer(_NAMES_IMPORTER, text):
        if found[0] != "mpile" and re.match(
            r"""[\w.]*+["']""", text[found.end() : found.end() + 50]
        ):
            return True  # as in `sys.modules["importlib"]`
        if found[0] != "mportlib":
            mentions.append(found)
    starts = [found.start() for found in mentions if re.compile(_USED).match(text, found.end())]
    if not starts:
        return False
    code = source.code_until(max(starts) + 1)
    return any(code[start] != " " for start in starts)


def _may_read_modules(text: str, statements: str) -> bool:
    if "sys as" in statements or "from sys " in statements:
        return "modules" in text
    uses = list(re.finditer(_MODULE_TABLE, text))
    # Under another name, it may be read anywhere.
    is_aliased = any(not use[1] and text.endswith("= sys.m", 0, use.start()) for use in uses)
    return is_aliased or _may_start_fixed(text, [use.end() for use in uses if use[1]])


def _may_import_string(text: str) -> bool:
    """A mention that is neither a call nor a plain import may give it another name."""
    imports = re.findall(r"module_loading import [\w, ]*import_string(?! as)", text)
    calls = [call.end() for call in re.finditer(r"import_string\(", text)]
    is_plain = text.count("import_string") == len(imports) + len(calls)
    return not is_plain or _may_start_fixed(text, calls)


def _may_start_fixed(text: str, arguments: list[int]) -> bool:
    """Can an argument at one of these offsets begin with known text?

    One that is an attribute cannot, and neither can a name that the file never assigns.
    """
    if len(arguments) > _FEW_ARGUMENTS:
        return True
    for start in arguments:
        found = re.compile(_PLAIN_ARGUMENT).match(text, start)
        if not found or found[1] in ("__package__", "__spec__"):
            return True
        if (
            not found[2]
            and found[1] != "__name__"
            and re.search(found[1] + r"\b[^\n=()]*+=(?!=)", text)
        ):
            return True
    return False


def _may_spell_names_oddly(text: str) -> bool:
    """Python reads full-width letters in a name as plain ones."""
    if text.isascii():
        return False
    exotic = text.encode(errors="replace").translate(None, _ASCII).decode()
    return re.search("[a-z]", normalised(exotic)) is not None
