"""Move a module or a package."""

import os
import re
from itertools import islice

from inwards_engine.base.errors import shown_path
from inwards_engine.base.files import is_inside
from inwards_engine.config.patterns import is_within, last_of, lineage, parent_of, top_of
from inwards_engine.facts.kinds import LOAD
from inwards_engine.graph.exports.stars import Stars
from inwards_engine.move.codebase import Codebase
from inwards_engine.move.draft import Draft
from inwards_engine.move.exports import is_listed, take_from_list
from inwards_engine.move.frameworks import lost_places
from inwards_engine.move.importers import Importer
from inwards_engine.move.mentions import seek_imports
from inwards_engine.move.names import RefusedError, Renaming, in_regex, word
from inwards_engine.move.own_path import lost_folders
from inwards_engine.move.strings import rewrite_loads, rewrite_patches
from inwards_engine.move.uses import global_uses
from inwards_engine.tree.standard_library import STANDARD_LIBRARY

_OWN_PLACE = r"\b__(?:file|package|spec|path)__\b"
_PLACE_ABOVE = r"__file__.*(?:parents\[|parent\.parent|\.\.)|dirname\(.*dirname\(.*__file__"
_OWN_NAME = r"(?<![\w.\"'`])(?<!def )(?<!getLogger\()__name__\b(?!\s*[=!]=\s*[\"']__main__)"


def move_module(draft: Draft, old: str, new: str) -> None:
    code = draft.code
    draft.renaming = renaming = Renaming({old: new}, is_hidden=binds_otherwise(old, old, code))
    _rename_files(draft, old, new)
    moved = [file for file in code.model.files if draft.new_path(file.path) != file.path]
    for file in moved:
        code.check_movable(file)
        draft.modules |= {m: renaming.of(m) for m in lineage(file.module) if is_within(m, old)}
        is_alone = not file.is_package and file.module == old
        draft.sought_in[file.path] = [_OWN_NAME, _OWN_PLACE if is_alone else _PLACE_ABOVE]
        draft.objections += lost_folders(draft, file)
    draft.objections += islice(lost_places(draft, moved), 1)
    for file in dict.fromkeys([*moved, *code.mentioning(last_of(old))]):
        editor = draft.editor(file)
        Importer(editor, renaming, code).rewrite()
        if file.module in draft.modules or editor.has_outside_imports(last_of(old)):
            rewrite_patches(editor, renaming, code.program)
            draft.objections += rewrite_loads(editor, renaming)
    if "." in old and not renaming.is_hidden:
        _bind_implicit_uses(draft, old, new)
    _seek_mentions(draft, old)
    seek_imports(draft, old)


def _rename_files(draft: Draft, old: str, new: str) -> None:
    index = draft.code.index
    module = index.find(old)
    assert module
    if len(module.folders) > 1:
        raise RefusedError(f'"{old}" is spread over several roots. Move its modules one by one.')
    if module.folders and is_within(new, old):
        raise RefusedError(f'"{old}" cannot move into itself.')
    if module.stem in index.listing(module.home).others and module.stem != "__init__":
        raise RefusedError(f'"{old}" has a compiled file, which holds its name.')
    if found := index.find(new):
        hint = f' To move into it, name "{new}.{last_of(old)}".' * bool(found.folders)
        raise RefusedError(f'"{new}" exists already.{hint}')
    check_new_names(new, old, draft.code)
    holder = draft.code.program.module(parent_of(old)) if is_within(new, old) else None
    if holder and (binds_otherwise(old, "", draft.code) or global_uses(holder, [last_of(old)])):
        raise RefusedError(
            f'"{parent_of(old)}" has the module as "{last_of(old)}", which would hide the new '
            "package of that name."
        )
    paths = module.folders or [file.path for file in index.files_of(old)]
    stem = draft.place_of(new, index.root_of(paths[0]) or "")
    for path in paths:
        target = stem if module.folders else stem + os.path.splitext(path)[1]
        if os.path.lexists(target) and target not in draft.code.contents:
            raise RefusedError(f"{shown_path(target)} exists already.")
        if any(is_inside(root, path) for root in draft.code.config.roots):
            raise RefusedError(f"{shown_path(path)} holds a source root.")
        draft.renames[path] = target


def check_new_names(new: str, old: str, code: Codebase) -> None:
    """Loading a module binds its name in its package, and a top-level one hides a library."""
    for name in lineage(new):
        if code.index.find(name):
            continue
        if "." in name and binds_otherwise(name, old if name == new else "", code):
            raise RefusedError(f'"{parent_of(name)}" already has a name "{last_of(name)}".')
        if "." not in name:
            imports = (i for file in code.mentioning(name) for i in code.imports(file))
            if name in STANDARD_LIBRARY or any(top_of(i.base) == name for i in imports):
                raise RefusedError(f'"{name}" would hide the library of that name.')


def binds_otherwise(name: str, module: str, code: Codebase) -> bool:
    """Does a package bind the last part of a dotted name to anything but `module`?"""
    package, last = parent_of(name), last_of(name)
    stars = code.model.shared(Stars)
    for holder in [package, *stars.behind(stars.of(package), last)] if package else ():
        parsed = code.program.module(holder)
        if parsed and (bindings := parsed.bindings(last)):
            return any(
                binding.kind != "import" or binding.imported != module
                for binding in bindings
                if binding.value.kind != "none"
            )
    return False


def _bind_implicit_uses(draft: Draft, old: str, new: str) -> None:
    """A package has its loaded modules as names, unimported. So do those who star-import it."""
    code, package, name = draft.code, parent_of(old), last_of(old)
    for file in code.index.files_of(package):
        editor = draft.editor(file)
        if name not in editor.source.text or editor.module.bindings(name):
            continue
        is_used = global_uses(editor.module, [name])
        if is_used or (is_listed(editor, name) and not take_from_list(editor, [name])):
            loading = [i for i in editor.imports if is_within(i.target, old)]
            like = next((i for i in loading if editor.source.kind_of(i) == LOAD), None)
            editor.add(editor.taking(new, name, like or editor.style_for(new)), like)
    for file, star in code.star_importers(package):
        editor = draft.editor(file)
        if code.program.resolve_import(package, name).name != old or editor.module.bindings(name):
            continue
        if global_uses(editor.module, [name]) or any(code.takers(file.module, name)):
            editor.add(editor.taking(new, name, star), star)


def _seek_mentions(draft: Draft, old: str) -> None:
    name = last_of(old)
    if "." not in old:
        draft.sought[name] = [rf"import {name}\b", rf"{word(name, '.-')}(?=[./:]\w|[\"'`]| import)"]
        return
    draft.sought[name] = [
        rf"{word(old)}\b",
        rf"{in_regex(old)}\b",
        rf"{word(old.replace('.', '/'), '')}\b",
    ]
    draft.sought["__path__"] = [rf"{word(last_of(parent_of(old)), '')}\.__path__"]
    # A name that is put together at run time.
    for start in (f"{quote}{parent_of(old)}." for quote in "\"'"):
        draft.sought[start] = [rf"{re.escape(start)}(?:[\"'{{]|%s)"]
    # A shortened name, or one under an alias of the package, unless it may be another module's.
    tail = ".".join(old.split(".")[-2:])
    others = [
        *draft.modules.values(),
        *(f.module for f in draft.code.files if not is_within(f.module, old)),
    ]
    if not any(f".{tail}." in f".{other}." for other in others):
        draft.sought[name].append(rf"{word(tail, '')}\b")
    # Another top-level package may mirror this one's modules as it runs.
    for top in (f.module for f in draft.code.files if f.is_package and "." not in f.module):
        if not draft.code.index.find(mirrored := f"{top}.{old.partition('.')[2]}"):
            draft.sought[name].append(rf"{word(mirrored)}\b")
    for file in draft.code.index.files_of(parent_of(old)):
        draft.sought_in.setdefault(file.path, []).append(
            rf"[\"']\.?{name}[\"'.:]|\b(?:iter_modules|walk_packages|import_module)\("
        )
    by_name = rf"{word(last_of(parent_of(old)), '')}, *[\"']{name}[\"']"
    for file in draft.code.mentioning(name):
        draft.sought_in.setdefault(file.path, []).extend(
            [by_name, rf"\.{name}(?<=[\"'.]\.{name})[\"'.]"]
        )
