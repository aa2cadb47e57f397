"""Ways to look at what the code really imports: chains, cuts and the grouped graph."""

from inwards_engine.views.roots import project_folder, source_roots, top_packages

__all__ = ["project_folder", "source_roots", "top_packages"]
