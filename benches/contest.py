"""Thirty entries in three languages, from hand-in to a decided ranking: benches/run contest

Further arguments go to `arena tournament`.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

ENTRIES = 30
SOURCES = Path(__file__).resolve().parent / "entries"
# The commands that build and run each language.
LANGUAGES = [("", "python3 entry.py"), ("", "node bot.mjs"), ("g++ -O2 -o bot bot.cpp", "./bot")]
# Ten entries play each way: soundly, timidly and rashly.
HOPES = [0.25, -0.25, 1.5]
CONFIG = """
submissions = true
registration = "invitation"
games.texas_holdem.offered = false
games.monopoly.offered = false
games.clawpoly.offered = false
"""


def arena(*words: str) -> str:
    return subprocess.run(["arena", *words], capture_output=True, text=True, check=True).stdout


def kilobytes_of_tree(process: str) -> int:
    """Counts a page that processes share once in all. A process may end meanwhile."""
    try:
        rollup = Path(f"/proc/{process}/smaps_rollup").read_text()
        children = " ".join(
            it.read_text() for it in Path(f"/proc/{process}/task").glob("*/children")
        )
        own = int(rollup.partition("Pss:")[2].split()[0])
    except (OSError, IndexError):
        return 0
    return own + sum(map(kilobytes_of_tree, children.split()))


def hand_in(url: str, number: int, row: dict[str, str]) -> None:
    build, run = LANGUAGES[number % len(LANGUAGES)]
    hope = HOPES[number * len(HOPES) // ENTRIES]
    flags = [f"--name={row['entrant']}", f"--invitation={row['invitation']}"]
    arena("submit", url, str(SOURCES), *flags, f"--build={build}", f"--run={run} {hope}")


def play_contest(url: str, folder: Path) -> None:
    (folder / "class.csv").write_text("".join(f"entry{number}\n" for number in range(ENTRIES)))
    codes = csv.DictReader(arena("admin", url, "invite", str(folder / "class.csv")).splitlines())
    started = time.perf_counter()
    with ThreadPoolExecutor(ENTRIES) as pool:
        list(pool.map(hand_in, [url] * ENTRIES, range(ENTRIES), codes))
    checked = time.perf_counter()
    print(
        f"{ENTRIES} entries were handed in at once, built and checked in {checked - started:.1f} s"
    )

    flags = ["--game=liars_dice", "--margin=0.2", "--json", *sys.argv[1:]]
    standings: dict[str, Any] = json.loads(arena("tournament", "--server", url, *flags))
    seconds = time.perf_counter() - checked
    verdicts = [pair["verdict"] for pair in standings["pairs"]]
    print(f"{standings['matches']} matches took {seconds:.0f} s, and ended {standings['ending']}")
    print(f"{verdicts.count('equal')} pairs are equal, and {verdicts.count('undecided')} undecided")
    print(f"{sum(row['faults'] for row in standings['overall'])} faults")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["ARENA_DATA"] = str(folder / "data")
        (folder / "server.toml").write_text(CONFIG)
        command = ["arena", "serve", "--listen=127.0.0.1:0", f"--config={folder / 'server.toml'}"]
        server = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        assert server.stdout is not None
        url = server.stdout.readline().split()[-1]
        samples = []

        def sample() -> None:
            while server.poll() is None:
                samples.append(kilobytes_of_tree(str(server.pid)))
                time.sleep(0.25)

        threading.Thread(target=sample, daemon=True).start()
        try:
            play_contest(url, folder)
        finally:
            server.terminate()
            server.wait()
        print(f"The server and its jails took at most {max(samples) // 1000} MB")
        print(f"The store has {(folder / 'data/arena.db').stat().st_size // 10**6} MB")


if __name__ == "__main__":
    main()
