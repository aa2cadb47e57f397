"""Answer `workspace/willRenameFiles` with the edits that `inwards move` would make."""

import os
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from pathlib import Path

from lsprotocol import types

from inwards_cli.lsp.session import lines_of
from inwards_engine.base.errors import InwardsError
from inwards_engine.base.place import Place
from inwards_engine.config.config import Config
from inwards_engine.config.discovery import find_config
from inwards_engine.facts.decoding import decode
from inwards_engine.move import Codebase, Draft, carry_baseline, draft_move, judge
from inwards_engine.project import Project

_Operation = types.TextDocumentEdit | types.CreateFile | types.RenameFile | types.DeleteFile


def edit_for(
    renames: Mapping[str, str],
    buffers: Mapping[str, str],
    addresses: Mapping[str, str],
    abilities: types.WorkspaceEditClientCapabilities | None,
) -> tuple[types.WorkspaceEdit | None, list[str]]:
    """Return the edit and any warnings. The editor renames either way, so none stops the edit."""
    config = next(filter(None, map(find_config, renames)), None)
    try:
        draft = _draft(Project(config), renames, buffers) if config else None
    except InwardsError as error:
        return None, [f"no import was rewritten: {error}"]
    if draft is None:
        return None, []

    def uri(path: str) -> str:
        return addresses.get(path) or Path(path).as_uri()

    edits = {}
    for path, _, old, new in draft.changes.values():
        if old is not None and old != new:
            was, now = (data.decode() if path in buffers else decode(data) for data in (old, new))
            edits[uri(path)] = list(_differences(was, now, "\r\n" if b"\r\n" in old else "\n"))
    warnings = [f"mind this rename: {objection}" for objection in draft.objections]
    allowed = abilities.resource_operations or () if abilities else ()
    besides: list[_Operation] = []
    if types.ResourceOperationKind.Create in allowed:
        keeping = types.CreateFileOptions(ignore_if_exists=True)
        created = (change.path for change in draft.changes.values() if change.old is None)
        besides += [types.CreateFile(uri(path), options=keeping) for path in created]
    if types.ResourceOperationKind.Rename in allowed:
        stubs = {old: new for old, new in draft.renames.items() if old not in renames}
        besides += [types.RenameFile(uri(old), uri(new)) for old, new in stubs.items()]
    if not besides:
        return types.WorkspaceEdit(edits) if edits else None, warnings
    edited: list[_Operation] = [
        types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(address), own)
        for address, own in edits.items()
    ]
    return types.WorkspaceEdit(document_changes=edited + besides), warnings


def _draft(
    project: Project, renames: Mapping[str, str], buffers: Mapping[str, str]
) -> Draft | None:
    config = project.config
    if config.path in buffers:
        project = Project(config := Config(config.path, buffers[config.path]))
    whole = Draft(code := Codebase(config, buffers))
    for old, new in renames.items():
        if _is_of_module(old, new, code):
            whole.extend(draft_move(Codebase(config, whole.contents(), code), old, new))
    if not whole.renames:
        return None
    before = project.check(None, buffers, baseline=False, advice=False)
    carry_baseline(whole, project.baseline_path, judge(whole, project, before).report)
    return whole


def _is_of_module(old: str, new: str, code: Codebase) -> bool:
    """A stub goes with its source, and an `__init__.py` alone is not its package."""
    index = code.index
    if os.path.isdir(old):
        package = index.package_of(old)
        return bool(package and index.find(package) and index.holds_python(old))
    file, moved = index.file_at(old), index.file_at(new)
    if not file or not moved or file.is_package or moved.is_package:
        return False
    return index.files_of(file.module)[:1] == [file] and file.module != moved.module


def _differences(old: str, new: str, line_end: str) -> Iterator[types.TextEdit]:
    before, after = lines_of(old.removeprefix("\ufeff")), lines_of(new.removeprefix("\ufeff"))
    for kind, first, last, start, end in SequenceMatcher(None, before, after).get_opcodes():
        if kind == "equal":
            continue
        lines = "".join(line + line_end for line in after[start:end])
        span = [types.Position(first, 0), types.Position(last, 0)]
        if last == len(before):
            # The last line has no end, so the one before the change is taken in.
            span[1] = _end_of(before, last - 1)
            lines = lines.removesuffix(line_end)
            if first:
                span[0], lines = _end_of(before, first - 1), line_end * (end > start) + lines
        yield types.TextEdit(types.Range(*span), lines)


def _end_of(lines: list[str], number: int) -> types.Position:
    return types.Position(number, Place.column_of(lines[number], len(lines[number])) - 1)
