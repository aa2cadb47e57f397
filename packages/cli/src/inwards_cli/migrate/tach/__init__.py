"""tach's modules, layers and interfaces, as contracts."""

from inwards_cli.migrate.tach.contracts import convert
from inwards_cli.migrate.tach.project import KEY, NAME, read

__all__ = ["KEY", "NAME", "convert", "read"]
