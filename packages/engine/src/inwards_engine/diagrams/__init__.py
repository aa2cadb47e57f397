"""Mermaid and PlantUML diagrams of layers and contexts: read, checked, printed and imported.

Invariant: a check compares diagrams with the config, and never takes config from them.
"""

from inwards_engine.diagrams.importing import table_from
from inwards_engine.diagrams.listing import DIAGRAM_SUFFIXES, is_listed, listed_files
from inwards_engine.diagrams.writing import draw

__all__ = ["DIAGRAM_SUFFIXES", "draw", "is_listed", "listed_files", "table_from"]
