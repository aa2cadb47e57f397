"""Time Inwards beside its rivals: `python -m tests.bench [SUITE...] [--package REQUIREMENT]`."""

import argparse
import os
import platform
import tempfile
from importlib import import_module
from pathlib import Path

from tests.bench.harness import Bench

SUITES = sorted(path.stem for path in Path(__file__).with_name("suites").glob("*.py"))


def suite(name):
    if name not in SUITES:
        raise argparse.ArgumentTypeError(f"no such suite: {name}")
    return name


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("suites", nargs="*", type=suite, metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--runs", type=int, default=9, help="timed runs of each command")
    parser.add_argument(
        "--package",
        action="append",
        help="for the check suite: a corpus or any PyPI requirement, in place of the usual ones",
    )
    parser.add_argument(
        "--clone",
        action="append",
        default=[],
        metavar="PROJECT[:ROOT]",
        help="for the dependencies suite: a local project, and the folder where its modules start",
    )
    parser.add_argument("--seed", default="", help="for the moves suite: draws other moves")
    parser.add_argument("--alone", action="store_true", help="for the moves suite: without rope")
    options = parser.parse_args()
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory(prefix="inwards-bench-") as folder:
        bench = Bench(
            Path(folder), options.runs, options.package, options.clone, options.seed, options.alone
        )
        for name in options.suites or SUITES:
            print(f"\n# {name}")
            import_module(f"tests.bench.suites.{name}").run(bench)


main()
