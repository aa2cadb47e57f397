"""Keep a real host away from the network, the developer's files and other processes. Linux only."""

import os
import shutil
import socket
import struct
import subprocess
from pathlib import Path


def isolate(root, command, **extra):
    """Run `command` in new network and PID namespaces. Whatever it leaves running ends with it."""
    tools = [str(Path(found).parent) for found in map(shutil.which, ("node", "git")) if found]
    env = {"PATH": os.pathsep.join(dict.fromkeys(["/usr/bin", "/bin", *tools])), "LANG": "C.UTF-8"}
    for name, folder in (("HOME", "home"), ("TMPDIR", "tmp"), ("XDG_RUNTIME_DIR", "run")):
        (root / folder).mkdir(mode=0o700, exist_ok=True)
        env[name] = str(root / folder)
    unshare = [shutil.which("unshare"), "--net", "--pid", "--mount-proc", "--kill-child"]
    if os.geteuid():
        unshare.append("--map-root-user")
    return subprocess.run(
        [*unshare, *command],
        env=env | extra,
        cwd=Path(__file__).parents[2],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )


def seal():
    """Refuse to run beside a real network, and start loopback."""
    import fcntl

    if os.getpid() != 1 or [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise SystemExit("not in fresh namespaces with loopback only")
    siocsifflags, up = 0x8914, 0x1
    with socket.socket() as sock:
        fcntl.ioctl(sock, siocsifflags, struct.pack("16sH22x", b"lo", up))
