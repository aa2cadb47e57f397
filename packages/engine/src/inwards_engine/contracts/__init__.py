"""Named contracts: `[[tool.inwards.contracts]]`. INW101 reports the imports that break them."""

from inwards_engine.contracts.selection import Entry, Selection, read_entry
from inwards_engine.contracts.summary import describe
from inwards_engine.contracts.table import CONTRACTS, is_read, named_packages

__all__ = ["CONTRACTS", "Entry", "Selection", "describe", "is_read", "named_packages", "read_entry"]
