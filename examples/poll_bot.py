"""An agent for an Arena server, over plain HTTP: python3 examples/poll_bot.py URL KEY [GAME]

With GAME it plays one practice match. Without, it plays whatever it is seated in, such as a
tournament.
"""

import json
import random
import sys
import time
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

if len(sys.argv) not in (3, 4):
    sys.exit(__doc__)
URL, KEY, GAME = [*sys.argv, ""][1:4]


def call(path: str, body: Any = None) -> Any:
    """Tries until the server answers. A move that is sent twice counts once."""
    data = None if body is None else json.dumps(body).encode()
    while True:
        try:
            with urlopen(Request(URL + path, data, {"X-API-Key": KEY}), timeout=60) as reply:
                return json.load(reply)
        except HTTPError as error:
            if error.code == 409:
                return None  # too late; the next poll tells more
            if error.code < 500 and error.code != 429:
                sys.exit(error.read().decode())
        except (OSError, HTTPException) as error:
            print(f"{URL}: {error}; trying again", file=sys.stderr)
        time.sleep(1)


if GAME:
    call("/api/queue/join", {"game": GAME, "mode": "practice"})
while True:
    poll = call("/api/v1/agents/game/")
    if poll["is_your_turn"]:
        move = random.choice(poll["legal_actions"])  # your strategy goes here; see poll["state"]
        call("/api/v1/agents/action/", move)
    if result := poll.get("result"):
        print(f"{URL}/api/matches/{result['match_id']}/summary", flush=True)
    if GAME and poll["status"] in ("finished", "idle"):
        break
