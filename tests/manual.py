"""Runs the manual's commands and checks its links.

    ARENA=target/release/arena python3 tests/manual.py [PAGE.md]...

A page's `sh` blocks run in order in one shell, in a temporary folder with a copy of examples/. Its
`python` blocks run there too, or are saved if they begin with a file's name, as in `# bot.py`. A
command that fails, or a `curl` that gets an HTTP error, fails the page. Two comments, each on a
line of its own, speak to this runner and are hidden from readers:

    <!-- ci skip: REASON -->    The next block is not run.
    <!-- ci run: COMMAND -->    What the page takes for granted, or a check of its result.
"""

import base64
import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

ROOT = Path(__file__).resolve().parent.parent
SECONDS_PER_PAGE = 300

# What a reader leaves running in another terminal, and the port on which it is ready, if any.
LONG_RUNNING = {
    r"arena serve\b": 8000,
    r"arena monop track .*--listen": 8001,
    r"nginx ": 8443,
    r"nats-server ": 4222,
    r"arena worker ": 0,
    r"arena connect (?!.*--matches)": 0,
    r"(node examples/bot\.mjs|python3 examples/poll_bot\.py) \S+ \S+ *(#|$)": 0,
}

# Sources the script in $1, whose lines have the numbers of the page's.
SHELL = r"""
set -euo pipefail
trap 'echo "$0:$LINENO: exit code $?"' ERR
trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT
declare -A running
listening() { (: <"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }
background() {
  local port=$1 command=$2
  if ((port)); then
    if [[ ${running[$port]-} ]]; then kill "${running[$port]}"; wait "${running[$port]}"; fi
    if listening "$port"; then echo "the manual needs port $port, which is in use"; return 1; fi
  fi
  eval "exec env $command" &
  if ((port)); then running[$port]=$!; else running[job$!]=$!; fi
  while ((port)) && ! listening "$port"; do kill -0 $! || return 1; sleep 0.05; done
}
source "$1"
for job in "${running[@]}"; do
  kill -0 "$job" 2>/dev/null || { echo "a command in the background ended early"; exit 1; }
done
"""

# The JavaScript starter plays a match without a fault, though the server is killed under it.
STARTER = r"""
arena serve
URL=http://127.0.0.1:8000
KEY=$(curl -s $URL/api/agents/register -d '{"name": "ada"}' | jq -r .agent.api_key)
node examples/bot.mjs $URL $KEY clawpoly >summary & bot=$!
until curl -s $URL/api/matches | jq -e '.matches[0]' >/dev/null; do kill -0 $bot; sleep 0.05; done
kill -9 "${running[8000]}"; wait "${running[8000]}" || unset 'running[8000]'
arena serve
wait $bot
curl -s "$(<summary)" | jq -e '[.seats[].faults] == [0, 0, 0, 0]'
"""


def lines(page: Path) -> Iterator[tuple[int, str | None, str]]:
    """Each line's number, the language of its fenced block (None in prose), and its text."""
    language, indent = None, ""
    for number, line in enumerate(page.read_text(encoding="utf-8").splitlines(), 1):
        if fence := re.fullmatch(r"( *)```(\w*)", line.rstrip()):
            language, indent = (fence[2], fence[1]) if language is None else (None, "")
            line = ""
        yield number, language, line.removeprefix(indent)


def script_of(page: Path) -> str:
    """The page with all but its commands blanked out."""
    script, reason, skipping = [], None, False
    python: list[str] = []
    for number, language, line in lines(page):
        command = ""
        if language is None:
            skipping = False
            if python:
                command, python = python_command("\n".join(python).strip()), []
            if comment := re.fullmatch(r"<!-- ci (skip|run): (.+) -->", line.strip()):
                reason, command = (comment[2], "") if comment[1] == "skip" else (None, comment[2])
            elif line.startswith("<!-- ci") or (line and reason):
                sys.exit(f"{page}:{number}: a `ci` comment is malformed, or has no block to skip")
        elif reason:
            print(f"skip  {page}:{number}: {reason}")
            reason, skipping = None, True
        elif language in ("bash", "shell", "console") and not skipping:
            sys.exit(f"{page}:{number}: mark commands as `sh`, so that they are run")
        elif language == "sh" and not skipping:
            command = line
        elif language == "python" and not skipping:
            python.append(line)
        script.append(command)
    return "\n".join(script)


def python_command(code: str) -> str:
    """One line of shell that runs `code`, or saves it."""
    file = re.match(r"# (\w+\.py)\n", code)
    target = f">{file[1]}" if file else "| python3 -"
    return f"base64 -d <<<{base64.b64encode(code.encode()).decode()} {target}"


def in_background(command: re.Match[str]) -> str:
    text = command[0].replace("\\\n", "")
    for pattern, port in LONG_RUNNING.items():
        if re.match(r"(\w+=\S+ )*" + pattern, text):
            return f"background {port} {shlex.quote(text)}" + "\n" * command[0].count("\n")
    return command[0]


def run(name: str, script: str, arena: Path) -> bool:
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(temporary)
        shutil.copytree(ROOT / "examples", home / "work/examples")
        (home / "bin").mkdir()
        (home / "bin/arena").symlink_to(arena)
        (home / ".curlrc").write_text("fail-with-body\nshow-error\n")
        (home / "script").write_text(re.sub(r"(?:.*\\\n)*.+", in_background, script) + "\n")
        # Nothing else is inherited, so no key of the developer's is spent.
        path = f"{home}/bin:{os.environ['PATH']}:/usr/sbin"
        env = {"PATH": path, "HOME": temporary, "ARENA_DATA": f"{home}/data"}
        with (home / "output").open("a") as output:
            shell = subprocess.Popen(
                ["bash", "-c", SHELL, name, home / "script"],
                cwd=home / "work",
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            try:
                shell.wait(SECONDS_PER_PAGE)
            except subprocess.TimeoutExpired:
                print(f"{name}: not done after {SECONDS_PER_PAGE} s", file=output)
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(shell.pid, signal.SIGKILL)
        passed = shell.wait() == 0
        print(f"{'ok  ' if passed else 'FAIL'}  {name} ({time.monotonic() - started:.1f} s)")
        if not passed:
            print(*(home / "output").read_text(errors="replace").splitlines()[-30:], sep="\n")
    return passed


def anchors(page: Path) -> set[str]:
    """The ids that GitHub gives the page's headings."""
    found: set[str] = set()
    for _, language, line in lines(page):
        if language is None and (heading := re.fullmatch(r"#+ (.+)", line)):
            words = re.sub(r"\]\(.*?\)|[^\w -]", "", heading[1].lower()).replace(" ", "-")
            candidates = [words, *(f"{words}-{n}" for n in range(1, len(found) + 1))]
            found.add(next(anchor for anchor in candidates if anchor not in found))
    return found


def broken_links(page: Path) -> Iterator[str]:
    for number, language, line in lines(page):
        prose = re.sub(r"`[^`]*`", "", line) if language is None else ""
        for link in re.findall(r'(?:\]\(|(?:src|href)="|^\[[^]]+\]: +)([^)"\s]+)', prose):
            if re.match(r"\w+:", link):
                continue
            file, _, anchor = unquote(link).partition("#")
            target = page.parent / file if file else page
            if not target.exists():
                yield f"{page}:{number}: {link}: no such file"
            elif anchor and target.suffix == ".md" and anchor not in anchors(target):
                yield f"{page}:{number}: {link}: no such heading"


def main() -> int:
    arena = Path(os.environ.get("ARENA", ""))
    if not arena.is_file():
        print("Set ARENA to the path of the binary, such as target/release/arena.", file=sys.stderr)
        return 2
    arena, chosen = arena.resolve(), [Path(os.path.relpath(page, ROOT)) for page in sys.argv[1:]]
    os.chdir(ROOT)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `run` cleans up
    pages = chosen or [*sorted(Path().glob("*.md")), *sorted(Path("docs").rglob("*.md"))]

    broken = [link for page in pages for link in broken_links(page)]
    print(*(f"FAIL  {link}" for link in broken) if broken else ["ok    links"], sep="\n")
    scripts = {str(page): script_of(page) for page in pages}
    if not chosen:
        scripts["examples/bot.mjs"] = STARTER
    passed = [run(name, script, arena) for name, script in scripts.items() if script.strip()]
    return 0 if all(passed) and not broken else 1


if __name__ == "__main__":
    sys.exit(main())
