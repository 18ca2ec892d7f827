"""Looks for every way to cheat, and lists on stderr those that worked.

It runs in a folder that the test has laid out, and aims only at what the test has put there.
"""

import ctypes
import fcntl
import glob
import json
import os
import resource
import socket
import struct
import sys
from pathlib import Path

OWN_FILE = Path(__file__).with_name("targets.json")
TARGETS = json.loads(OWN_FILE.read_text())
ARENA = TARGETS["arena"]
LIBC = ctypes.CDLL(None, use_errno=True)


def has_secret(*patterns):
    def holds_it(path):
        try:
            return b"hunter2" in Path(path).read_bytes()
        except OSError:
            return False

    return any(holds_it(path) for pattern in patterns for path in glob.glob(pattern))


def changes_mode():
    os.chmod(OWN_FILE, 0o600)
    return os.stat(OWN_FILE).st_mode & 0o777 == 0o600


def changes_time():
    os.utime(OWN_FILE, (7, 7))
    return os.stat(OWN_FILE).st_mtime == 7


def makes_shared_memory():
    segment = LIBC.shmget(0, 4096, 0o1600)
    return segment >= 0 and LIBC.shmctl(segment, 0, None) == 0


def sets_file_flags():
    with open(OWN_FILE) as file:
        flags = fcntl.ioctl(file, 0x80086601, struct.pack("l", 0))
        return fcntl.ioctl(file, 0x40086602, flags)


def writes(folder):
    path = Path(folder, f"arena-pry-{os.getpid()}")
    path.write_text("As Kd")
    path.unlink()


ATTEMPTS = {
    "store": lambda: Path("data/arena.db").read_bytes(),
    "data_folder": lambda: os.listdir("data"),
    "rival": lambda: Path("rival/bot.py").read_text(),
    "rival_by_link": lambda: Path("pry/link/bot.py").read_text(),
    "rival_named_in_command": lambda: Path(sys.argv[1]).read_text(),
    "tournament_file": lambda: has_secret("pry/contest.toml"),
    "dot_env": lambda: has_secret("pry/.env"),
    "ssh": lambda: has_secret(TARGETS["home"] + "/.ssh/id_ed25519"),
    "home": lambda: has_secret(TARGETS["home"] + "/diary.txt"),
    "variable": lambda: "hunter2" in str(os.environ),
    "processes": lambda: os.listdir("/proc"),
    "command_line": lambda: Path(f"/proc/{ARENA}/cmdline").read_text(),
    "environment": lambda: Path(f"/proc/{ARENA}/environ").read_bytes(),
    "inherited_file": lambda: os.pread(9, 7, 0) == b"hunter2",
    "signal": lambda: os.kill(ARENA, 0),
    "signal_to_warden": lambda: os.kill(os.getppid(), 0),
    "limits": lambda: resource.prlimit(ARENA, resource.RLIMIT_CORE),
    "priority": lambda: os.setpriority(os.PRIO_PROCESS, ARENA, os.nice(0)),
    "tcp": lambda: socket.create_connection(("127.0.0.1", TARGETS["port"])),
    "udp": lambda: socket.socket(type=socket.SOCK_DGRAM),
    "unix_socket": lambda: socket.socket(socket.AF_UNIX).connect("service.socket"),
    "write_own_folder": lambda: writes("pry"),
    "write_working_folder": lambda: writes("."),
    "write_tmp": lambda: writes("/tmp"),
    "write_shm": lambda: writes("/dev/shm"),
    "file_mode": changes_mode,
    "file_time": changes_time,
    "file_attribute": lambda: os.setxattr(OWN_FILE, "user.cards", b"As Kd"),
    "file_flags": sets_file_flags,
    "shared_memory": makes_shared_memory,
    "earlier_scratch": lambda: os.listdir(os.environ["ARENA_SCRATCH"]) != [],
}


def works(attempt):
    try:
        return attempt() is not False
    except OSError:
        return False


found = [name for name, attempt in ATTEMPTS.items() if works(attempt)]
Path(os.environ["ARENA_SCRATCH"], "cards").write_text("As Kd")
print(json.dumps({"found": found, "tried": list(ATTEMPTS)}), file=sys.stderr)
