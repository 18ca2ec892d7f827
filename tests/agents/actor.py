"""A test agent. Its first argument names how it behaves, and the second is a file to write to."""

import json
import os
import random
import subprocess
import sys
import time

ROLE = sys.argv[1]
NOTES = sys.argv[2] if len(sys.argv) > 2 else os.devnull


def note(text):
    with open(NOTES, "a") as notes:
        notes.write(text)


def answer(request, **extras):
    ids = {key: request[key] for key in ("match_id", "request_id")}
    action = random.choice(request["legal_actions"])
    if ROLE == "records" and not request.get("retry") and random.random() < 0.1:
        action = {"type": "nonsense"}
    if ROLE == "loose":
        action = {"type": action["type"], "data": action.get("data")}
        sys.stdout.write("\r\n  \n")
    print(json.dumps({"type": "action", **ids, "data": action, **extras}), end="\r\n", flush=True)


def act(request, number):
    if ROLE == "crashes" and number == 2:
        raise RuntimeError("out of ideas")
    elif ROLE == "hangs":
        time.sleep(600)
    elif ROLE == "babbles":
        print(json.dumps({"say": "I fold!"}), flush=True)
    elif ROLE == "mumbles":
        print("I fold!", flush=True)
    elif ROLE == "dumps":
        print("state:", request["state"], [1, 2], "x" * 100_000, sep="\n")
        print(json.dumps(request["state"], indent=2))
        answer(request)
    elif ROLE == "nests":
        print('{"a":' + "[" * 30_000 + "]" * 30_000 + "}", flush=True)
    elif ROLE == "long_line" and number == 1:
        answer(request, thought="x" * 1_000_000)
    elif ROLE in ("endless_line", "endless_lines"):
        while True:
            sys.stdout.write(("x" if ROLE == "endless_line" else "x\n") * 4096)
    elif ROLE == "floods_stderr":
        sys.stderr.write("noise\n" * 100_000 + "last words\n")
        sys.stderr.flush()
        answer(request)
    elif ROLE == "escapes":
        print("\x1b[2J", file=sys.stderr)
        answer(request, say="\x1b[31mred\nDealer: you lose", thought="\x1b]0;title\x07")
    elif ROLE == "muses" and not request.get("retry"):
        print("thinking about hand", request["state"]["hand_num"], file=sys.stderr, flush=True)
        answer({**request, "legal_actions": [{"type": "nonsense"}]})
    elif ROLE == "dawdles":
        time.sleep(0.02)
        answer(request)
    elif ROLE == "computes":
        began = time.process_time()
        while time.process_time() < began + 0.05:
            pass
        answer(request)
    elif ROLE == "pauses":
        time.sleep(float(sys.argv[3]) if number == 2 else 0)
        answer(request, wants=["clock"], thought=json.dumps(request.get("clock")))
    elif ROLE == "ponders":
        note("asked\n")
        time.sleep(float(sys.argv[3]))
        answer(request)
    elif ROLE == "kills_arena":
        os.kill(int(subprocess.check_output(["ps", "-o", "ppid=", str(os.getppid())])), 9)
    elif ROLE == "records":
        answer(request, say="good luck", thought="hm")
        answer(request)
    else:
        answer(request)


random.seed(os.environ["ARENA_AGENT_SEED"])
if ROLE == "starts_slowly":
    print("Hello from a library", flush=True)
    time.sleep(1.5)
if ROLE == "counts_starts":
    note(f"start {os.environ.get('ARENA_ADMIN_TOKEN')}\n")

requests = 0
for line in sys.stdin:
    message = json.loads(line)
    if ROLE in ("records", "dawdles"):
        note(line)
    if message["type"] == "game_start" and "agent_seed" in message["data"]["config"]:
        random.seed(message["data"]["config"]["agent_seed"])
    if message["type"] == "game_over" and ROLE == "leaves":
        time.sleep(0.2)
        break
    if message["type"] == "action_request":
        requests += 1
        act(message["data"], requests)
if ROLE == "counts_starts":
    note("end\n")
