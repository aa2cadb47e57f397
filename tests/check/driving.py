"""Run `inwards` in this process, which is many times faster than starting it."""

import io
import json
from contextlib import chdir, redirect_stderr, redirect_stdout
from typing import NamedTuple

from inwards_cli import app, checking
from inwards_cli.option_tables import parse
from inwards_engine import InwardsError

ORDER = "shop/domain/order.py"
OUTWARD = "import shop.infrastructure.db\n"
# Enough for git to recognise the file after a move with a small edit.
BODY = "".join(f"def step_{number}():\n    return {number}\n" for number in range(10))


class Done(NamedTuple):
    code: int
    out: str
    err: str


def inwards(shop, *arguments, cwd="."):
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", newline="") for _ in range(2))
    parsed = parse(list(arguments[1:]), checking.OPTIONS) if arguments[0] == "check" else None
    with chdir(shop.root / cwd), redirect_stdout(out), redirect_stderr(err):
        try:
            code = checking.check(*parsed) if parsed else app.run(list(arguments))
        except SystemExit as stop:
            code = stop.code
        except InwardsError as error:
            code = 2
            print(error, file=err)
    return Done(code, *(s.detach().getvalue().decode(errors="surrogateescape") for s in (out, err)))


def report(shop, *arguments, cwd="."):
    done = inwards(shop, "check", "--format", "json", *arguments, cwd=cwd)
    assert done.out, done.err
    return json.loads(done.out)


def found(shop, *arguments, cwd="."):
    diagnostics = report(shop, *arguments, cwd=cwd)["diagnostics"]
    return [f"{d['code']} {d['file']}:{d['line']}" for d in diagnostics]


def move(shop, old, new):
    (shop.root / new).parent.mkdir(parents=True, exist_ok=True)
    (shop.root / old).rename(shop.root / new)
