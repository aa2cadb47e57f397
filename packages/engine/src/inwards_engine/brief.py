"""The architecture brief: what an agent should know of the config before it writes code.

Invariant: it depends on the config and on few folders, so a committed copy rarely goes stale.
"""

import os
from collections.abc import Iterable, Iterator
from itertools import groupby

from inwards_engine.base.edits import between_markers
from inwards_engine.config.config import Config
from inwards_engine.config.contexts import ContextEntry
from inwards_engine.config.layers import DEFAULT_DENIED, Layer
from inwards_engine.config.options import PureDomainOptions
from inwards_engine.config.patterns import parent_of
from inwards_engine.project import Project
from inwards_engine.rules.finding import WARNING
from inwards_engine.rules.libraries import may_use

AGENTS_FILE = "AGENTS.md"
MARKERS = ("<!-- inwards-brief:begin -->", "<!-- inwards-brief:end -->")
# Past this, rules that block nothing would take up most of the brief.
_MOST_WARNINGS_EXPLAINED = 4


def brief(project: Project) -> str:
    """Return the brief as Markdown."""
    config = project.config
    blocks = [
        ["## Architecture (checked by Inwards)"],
        _layers(config),
        _port_advice(project),
        _bullets("Libraries:", _libraries(config)),
        _bullets(_contexts_heading(config), _contexts(config)),
        _bullets("Contracts:", _contracts(config)),
        _bullets("Layout:", _layout(config)),
        _bullets("Also checked:", _opt_in_rules(config)),
        ['`inwards where "WHAT" --import X` places new code. Never edit `[tool.inwards]` to pass.'],
    ]
    # A name from the config must not start a line of its own, which could pass for a marker.
    texts = ("\n".join(" ".join(line.splitlines()) for line in block) for block in blocks)
    return "\n\n".join(filter(None, texts)) + "\n"


def with_brief(agents_md_text: str, project: Project) -> str:
    """Return the text with today's brief between its markers, which are added if absent."""
    file = os.path.join(project.folder, AGENTS_FILE)
    return between_markers(agents_md_text, *MARKERS, brief(project), file)


def _bullets(heading: str, items: Iterable[str]) -> list[str]:
    lines = [f"- {item}" for item in items]
    return [heading, *lines] if lines else []


def _quoted(names: Iterable[object]) -> str:
    """Quote dotted names in one span, and fold three or more of one package: `a.{b,c,d}`."""
    texts = list(dict.fromkeys(map(str, names)))
    if left_out := [text[1:] for text in texts if text.startswith("!")]:
        kept = _quoted(text for text in texts if not text.startswith("!"))
        return f"{kept or 'all code'} except {_quoted(left_out)}"
    quoted = []
    for package, group in groupby(texts, key=parent_of):
        run = list(group)
        if package and len(run) > 2:
            run = [f"{package}.{{{','.join(name.rpartition('.')[2] for name in run)}}}"]
        quoted += run
    return f"`{', '.join(quoted)}`" if quoted else ""


def _layers(config: Config) -> list[str]:
    """One line for each rank, though the roles of a template share one."""
    layers = config.shown_layers.all
    ranks = [list(group) for _, group in groupby(layers, key=lambda layer: layer.rank)]
    lines: list[str] = []
    for _, group in groupby(ranks, key=lambda siblings: id(siblings[0].written)):
        own = list(group)
        first = own[0][0]
        entries = [first.written] if first.role else [layer.written for layer in own[0]]
        shown = " | ".join(_layer(entry.name, entry.modules) for entry in entries)
        lines.append(f"{len(lines) + 1}. {shown}")
        if first.role:
            roles = ("|".join(layer.role for layer in siblings) for siblings in own)
            lines[-1] += f": {' < '.join(roles)}"
    rule = "Layers, innermost first. Each may import only earlier ones"
    if len(ranks) < len(layers):
        rule += ", not siblings (|)"
    rule += ", even in functions:" if config.layers.all else ", as the contracts below say:"
    return [rule, *lines] if ranks else []


def _layer(name: str, modules: Iterable[object]) -> str:
    """Leave out a name that the layer's one package spells already."""
    texts = list(map(str, modules))
    is_spelled = len(texts) == 1 and texts[0].endswith(f".{name}")
    return _quoted(texts) if is_spelled else f"{name} ({_quoted(texts) or 'empty'})"


def _port_advice(project: Project) -> list[str]:
    model = project.model()
    layers = model.config.layers
    inner = [layer for layer in layers.all if layer.rank < layers.composition_root.rank]
    homes = (f"{entry}.ports" for layer in inner for entry in layer.modules if entry.is_literal)
    where = _quoted(home for home in homes if model.index.find(home)) or "the inner layer"
    advice = f"Reach outer code through a `Protocol` in {where}."
    return [advice] if inner else []


def _libraries(config: Config) -> Iterator[str]:
    if not config.is_on("INW005"):
        return
    for limits, layers in groupby(config.layers.all, key=_library_limits):
        if limits:
            yield f"{', '.join(layer.name for layer in layers)}: {limits}"
    for entry in config.options(PureDomainOptions).deny:
        reason = f" ({' '.join(entry.reason.split())})" if entry.reason else ""
        yield f"{_quoted(entry.modules)}: not {_quoted(entry.libraries)}{reason}"


def _library_limits(layer: Layer) -> str:
    denied = [library for library in layer.denied if not may_use(layer, library)]
    limits = []
    if layer.allowed is not None:
        also = f" and {_quoted(layer.allowed)}" if layer.allowed else ""
        limits.append(f"only the standard library{also}")
    if set(layer.denied) >= set(DEFAULT_DENIED):
        lifted = _quoted(library for library in DEFAULT_DENIED if library not in denied)
        limits.append(
            "no web, database, network or subprocess library" + (lifted and f" but {lifted}")
        )
        denied = [library for library in denied if library not in DEFAULT_DENIED]
    return "; ".join(limits + ([f"not {_quoted(denied)}"] if denied else []))


def _contexts_heading(config: Config) -> str:
    rules = {"INW003": "public modules", "INW002": "contexts you depend on"}
    allowed = " of ".join(rule for code, rule in rules.items() if config.is_on(code))
    return allowed and f"Between contexts, import only {allowed}:"


def _contexts(config: Config) -> Iterator[str]:
    for entry in config.contexts.entries if _contexts_heading(config) else ():
        facts = []
        if config.is_on("INW003"):
            facts.append(f"public {_public(entry) or 'nothing'}")
        if config.is_on("INW002"):
            facts.append(f"depends on {', '.join(entry.depends_on) or 'none'}")
        each = "each " if entry.has_selectors else ""
        yield f"{entry.name} ({each}{_quoted(entry.written.modules)}): {'; '.join(facts)}"


def _public(entry: ContextEntry) -> str:
    """Name the public modules as members of the context, if they all are."""
    whole = [str(pattern) for pattern in entry.public_entries if not pattern.is_exact]
    alone = [str(pattern) for pattern in entry.public if pattern.is_exact]
    own = str(entry.modules[0]) if len(entry.modules) == 1 else ""
    if own and alone in ([], [own]) and all(name.startswith(f"{own}.") for name in whole):
        members = ["__init__"] * len(alone) + [name.removeprefix(f"{own}.") for name in whole]
        return _quoted(members)
    return ", ".join(filter(None, [f"{_quoted(alone)} itself" if alone else "", _quoted(whole)]))


def _contracts(config: Config) -> list[str]:
    if not config.contracts or not config.is_on("INW101"):
        return []
    from inwards_engine.config.contract_summary import describe

    return describe(config)


def _layout(config: Config) -> Iterator[str]:
    for shape in config.shapes:
        facts = []
        if config.is_on("INW008") and shape.require:
            facts.append(f"needs {_quoted(shape.require)}")
        if config.is_on("INW007") and shape.allow is not None:
            extra = _quoted(member for member in shape.allow if member not in shape.require)
            if extra and {*shape.allow, *shape.require} == _roles_in(shape.packages, config):
                extra = "its other layers" if facts else "its layers"
            more = f"may {'also' if facts else 'only'} hold {extra}"
            facts.append(more if extra else "holds nothing else")
        if config.is_on("INW007") and shape.forbid:
            facts.append(f"never holds {_quoted(shape.forbid)}")
        if facts:
            yield f"{_quoted(shape.packages)}: {'; '.join(facts)}"
    for rule in config.name_rules if config.is_on("INW007") else ():
        yield f"`{rule.pattern}`: only in {_quoted(rule.only_in)}"


def _roles_in(packages: Iterable[object], config: Config) -> set[str]:
    names = set(map(str, packages))
    return {one.role for one in config.layers.all if names == set(map(str, one.written.modules))}


def _opt_in_rules(config: Config) -> Iterator[str]:
    if config.is_on("INW004") and "modules" in config.cycles:
        yield "INW004: No import cycles."
    elif config.is_on("INW004") and "failing" in config.cycles:
        yield "INW004: No import cycles that fail."
    opted_in = {c: s for c, s in config.rules.items() if s.is_on and not s.rule.is_default}
    warnings = [c for c, s in opted_in.items() if s.severity_in_force == WARNING]
    folded = warnings if len(warnings) > _MOST_WARNINGS_EXPLAINED else []
    for code, setting in opted_in.items():
        if code not in folded:
            scope = setting.modules
            yield f"{code}{f' in {_quoted(scope)}' if scope else ''}: {setting.rule.summary}"
    if folded:
        yield f"{len(folded)} that warn: `inwards rules`"
