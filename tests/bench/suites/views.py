"""`why` and `graph`, beside a whole check of the same project."""

from tests.bench.harness import Command
from tests.bench.layerings import layering_of


def run(bench):
    for name in bench.packages or ["django", "homeassistant"]:
        root = bench.project(name)
        outer = f"layer{len(layering_of(root)) - 1}"
        runs = {
            "check": ["check"],
            "why, inner to outer layer": ["why", "layer0", outer],
            "why, outer to inner layer": ["why", outer, "layer0"],
            "why, layer to library": ["why", "layer1", "sqlite3"],
            "graph": ["graph"],
            "graph as html": ["graph", "--output", "graph.html"],
        }
        commands = {label: Command([bench.inwards, *words], root) for label, words in runs.items()}
        bench.show(name, bench.time(commands), ours="check")
        print(f"  the page has {(root / 'graph.html').stat().st_size / 2**20:.1f} MB")
