"""The MCP server and the language server, warm, beside the peer's. Times are round trips."""

import itertools
import json
import statistics
import subprocess
import time
from contextlib import ExitStack

from tests.bench.layerings import layering_of
from tests.shop import environment

USUAL = ["homeassistant"]
MEMORY_CALLS = 10_000


class Connection:
    """A bare JSON-RPC client, so that no SDK's work is timed on our side."""

    def __init__(self, bench, program, root):
        self.started = time.perf_counter()
        self.ids = itertools.count(1)
        self.process = subprocess.Popen(
            [program, self.command],
            cwd=root,
            env=environment(bench.home),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.open(root)
        self.start_ms = (time.perf_counter() - self.started) * 1000

    def close(self):
        self.process.kill()
        self.process.communicate()

    def notify(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(self.framed(body))
        self.process.stdin.flush()

    def request(self, method, params):
        number = next(self.ids)
        self.notify(method, params, id=number)
        return self.wait(lambda message: message.get("id") == number)["result"]

    def wait(self, is_wanted):
        return next(filter(is_wanted, (json.loads(self.read()) for _ in itertools.count())))

    def megabytes(self):
        said = subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.process.pid)])
        return int(said) / 1024


class Mcp(Connection):
    command = "mcp"

    def framed(self, body):
        return body + b"\n"

    def read(self):
        return self.process.stdout.readline()

    def open(self, root):
        client = {"name": "bench", "version": "1"}
        opening = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
        self.request("initialize", opening)
        self.notify("notifications/initialized", {})

    def call(self, tool, **arguments):
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        assert not result.get("isError"), result
        return result["structuredContent"]


class Lsp(Connection):
    command = "server"

    def framed(self, body):
        return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)

    def read(self):
        headers = dict(line.split(b":") for line in iter(self.header, b""))
        return self.process.stdout.read(int(headers[b"Content-Length"]))

    def header(self):
        return self.process.stdout.readline().strip()

    def open(self, root):
        self.request(
            "initialize", {"processId": None, "rootUri": root.as_uri(), "capabilities": {}}
        )
        self.notify("initialized", {})

    def edit(self, file, text, is_first=False):
        """Put an import of a new missing module on top, and wait until that is reported."""
        version, uri = next(self.ids), file.as_uri()
        missing = f"{self.top}.missing{version}"
        text = f"import {missing}\n{text}"
        document = {"uri": uri, "version": version}
        if is_first:
            opened = document | {"languageId": "python", "text": text}
            self.notify("textDocument/didOpen", {"textDocument": opened})
        else:
            change = {"textDocument": document, "contentChanges": [{"text": text}]}
            self.notify("textDocument/didChange", change)
        self.wait(lambda message: missing in json.dumps(message))


def medians(servers, act, runs):
    """Return each server's median ms. They take turns, after a run that warms them."""
    times = {label: [] for label in servers}
    for number in range(runs + 1):
        for label, server in servers.items():
            started = time.perf_counter()
            act(server, number)
            times[label].append((time.perf_counter() - started) * 1000)
    return {label: statistics.median(own[1:]) for label, own in times.items()}


def run(bench):
    for name in bench.packages or USUAL:
        root = bench.project(name)
        files = sorted(root.glob("*/**/*.py"), key=lambda file: file.stat().st_size)
        print(f"\n{name}: {len(files):,} files")
        for kind, measure in ((Mcp, measure_mcp), (Lsp, measure_lsp)):
            with ExitStack() as stack:
                programs = {"inwards": bench.inwards, "peer": bench.peer}
                servers = {label: kind(bench, program, root) for label, program in programs.items()}
                for server in servers.values():
                    stack.callback(server.close)
                bench.show(f"  {kind.command}, start", {k: s.start_ms for k, s in servers.items()})
                measure(bench, servers, root, files[len(files) * 3 // 4])


def measure_mcp(bench, servers, root, file):
    text = file.read_text()
    inner = layering_of(root)[0][0]

    def unsaved(server, number):
        report = server.call("check_files", contents={str(file): f"{text}# {number}\n"})
        assert report["summary"]["filesChecked"] == 1

    def new_file(server, number):
        path = f"{inner.replace('.', '/')}/new{number}.py"
        report = server.call("check_files", contents={path: f"import redis\nimport lib{number}\n"})
        assert report["summary"]["violations"] == 1

    def place(server, number):
        imports = ["redis", inner, f"lib{number}"]
        assert server.call("where_should_this_go", description="adapter", imports=imports)[
            "suggestion"
        ]

    def whole(server, _):
        assert server.call("check_files")["summary"]["filesChecked"] > 1

    bench.show("  check_files, whole project", medians(servers, whole, min(bench.runs, 3)))
    for title, act in (("check_files, unsaved file", unsaved), ("check_files, new file", new_file)):
        bench.show(f"  {title}", medians(servers, act, bench.runs * 3))
    bench.show("  where_should_this_go", medians(servers, place, bench.runs))
    ours, sizes = servers["inwards"], []
    for number in range(MEMORY_CALLS + 1):
        if number % (MEMORY_CALLS // 5) == 0:
            sizes.append(f"{ours.megabytes():.1f}")
        act = whole if number % 500 == 0 else place if number % 50 == 0 else None
        (act or (unsaved, new_file)[number % 2])(ours, number)
    theirs = servers["peer"].megabytes()
    print(f"  MB over {MEMORY_CALLS:,} calls: {', '.join(sizes)} (the peer, before: {theirs:.0f})")


def measure_lsp(bench, servers, root, file):
    text = file.read_text()
    for server in servers.values():
        server.top = layering_of(root)[-1][0]
        server.edit(file, text, is_first=True)
    # Whatever else a server does after an open must not fall among the keystrokes.
    time.sleep(5)
    bench.show("  keystroke", medians(servers, lambda s, _: s.edit(file, text), bench.runs * 3))
