"""The set-up in docs/editors.md, in the editors themselves."""

import os
import re
import select
import subprocess
import sys
import time

import pytest

from tests.shop import REPOSITORY, SCRIPTS, environment, write
from tests.tools import installed

pytestmark = [
    pytest.mark.external,
    pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal"),
]

ORDER = "shop/domain/order.py"
PATIENCE_SECONDS = 90
NEOVIM_SESSION = """
local function await(count)
  assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == count end))
end
vim.api.nvim_buf_set_lines(0, 0, 0, false, { "x = '😀'; import redis" })
await(1)
local found = vim.diagnostic.get(0)[1]
print(found.code, vim.api.nvim_buf_get_text(0, 0, found.col, 0, found.end_col, {})[1])
vim.lsp.buf.code_action({ apply = true })
await(0)
vim.cmd("wq")
"""


def editor(package, command):
    def install(folder):
        create = ["micromamba", "create", "-q", "-y", "-p", folder / "env", "-c", "conda-forge"]
        subprocess.run([*create, package], check=True)

    return installed(f"conda-{package}", install) / "env/bin" / command


def documented(language):
    return re.search(rf"(?s)```{language}\n(.*?)```", (REPOSITORY / "docs/editors.md").read_text())[
        1
    ]


def environment_of(shop):
    return environment(shop.home, PATH=f"{SCRIPTS}{os.pathsep}{os.defpath}", TERM="xterm-256color")


def test_neovim_shows_a_finding_and_applies_an_action(shop):
    write(shop.home, {".config/nvim/init.lua": documented("lua"), "session.lua": NEOVIM_SESSION})
    session = ["-c", f"luafile {shop.home}/session.lua", "-c", "cquit"]
    done = subprocess.run(
        [editor("nvim=0.12.2", "nvim"), "--headless", ORDER, *session],
        cwd=shop.root,
        env=environment_of(shop),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS * 2,
    )
    assert done.returncode == 0, done.stderr
    assert "INW005 redis" in done.stderr
    assert "import redis  # inwards: ignore[INW005]" in (shop.root / ORDER).read_text()


def test_helix_shows_a_finding_in_unsaved_text(shop):
    import termios

    write(shop.home, {".config/helix/languages.toml": documented("toml")})
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 160))
    helix = subprocess.Popen(
        [editor("helix=25.07.1", "hx"), ORDER],
        cwd=shop.root,
        env=environment_of(shop),
        stdin=terminal,
        stdout=terminal,
        start_new_session=True,
    )

    def await_text(words):
        shown, deadline = b"", time.monotonic() + PATIENCE_SECONDS
        while words not in shown:
            assert time.monotonic() < deadline, shown[-2000:]
            if select.select([screen], [], [], 1)[0]:
                shown += os.read(screen, 65536)

    try:
        await_text(b"order.py")
        # Type a line above, and leave the cursor on its last word.
        os.write(screen, b"Oimport redis\x1b[D")
        await_text(b"INW005")
    finally:
        helix.kill()
        helix.wait()
        os.close(screen)
        os.close(terminal)
