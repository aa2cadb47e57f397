"""Open the project to look at, with its config or without one."""

import os
from collections.abc import Iterable

from inwards_engine.base.errors import shown_path
from inwards_engine.config.config import Config
from inwards_engine.config.discovery import find_config, has_table
from inwards_engine.config.patterns import top_of
from inwards_engine.graph.model import Model
from inwards_engine.project import Project
from inwards_engine.tree.index import File
from inwards_engine.views.roots import project_folder, source_roots


def open_project(cwd: str = ".", config: str | None = None) -> Project:
    path = os.path.abspath(os.path.join(cwd, config)) if config else find_config(cwd)
    if path and (not os.path.isfile(path) or has_table(path)):
        return Project(path)
    folder = os.path.dirname(path) if path else project_folder(cwd)
    return Project(Config.bare(folder, source_roots(folder)))


def unread_paths(model: Model, files: Iterable[File]) -> list[str]:
    return sorted(shown_path(file.path) for file in model.unread(files))


def own_files(model: Model) -> list[File]:
    """Return the project's files, less build output: git-ignored folders that no layer names."""
    config, files = model.config, model.files
    tops = {top_of(file.module): file for file in files}
    unnamed = {top: file for top, file in tops.items() if top not in config.layers.top_packages}
    if not unnamed or len(tops) == 1:
        return files
    from inwards_engine.base.git import ignored_among

    folders = {
        os.path.join(model.index.root_of(file.path) or "", top): top
        for top, file in unnamed.items()
    }
    ignored = {folders[folder] for folder in ignored_among(config.folder, sorted(folders))}
    # If all is ignored, the user has gone into such a folder on purpose.
    return [file for file in files if top_of(file.module) not in ignored] or files
