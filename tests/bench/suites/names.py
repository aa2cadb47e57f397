"""What INW102 adds to a whole check and to a check of one file, beside the peer without it."""

from tests.bench.harness import Command

USUAL = ["django", "sympy", "homeassistant"]
ON = '[tool.inwards.rules]\nextend-select = ["INW102"]\n'


def run(bench):
    for name in bench.packages or USUAL:
        root = bench.project(name)
        config = root / "names.toml"
        config.write_text((root / "pyproject.toml").read_text() + ON)
        files = sorted(root.glob("*/**/*.py"), key=lambda file: file.stat().st_size)
        one = files[len(files) * 3 // 4]
        # Such a name has the whole project searched for code that adds or defines it.
        invented = one.with_name("invented.py")
        print(f"\n{name}: {len(files):,} files")
        for title, paths in (("whole", []), ("one file", [one]), ("a missing name", [invented])):
            if invented in paths:
                module = ".".join(one.relative_to(root).with_suffix("").parts)
                invented.write_text(f"from {module.removesuffix('.__init__')} import Invented\n")
            commands = {
                "with INW102": Command([bench.inwards, "check", "--config", config, *paths], root),
                "without": Command([bench.inwards, "check", *paths], root),
                "peer": Command([bench.peer, "check", *paths], root),
            }
            bench.show(f"  {title}", bench.time(commands), ours="with INW102")
