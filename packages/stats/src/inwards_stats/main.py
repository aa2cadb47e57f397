"""The `inwards-stats` entry point."""

from inwards_engine import run_command
from inwards_stats.command import app


def main() -> int:
    return run_command(lambda: app(prog_name="inwards-stats") or 0)
