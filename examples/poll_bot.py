"""Plays one practice match over plain HTTP: python3 examples/poll_bot.py URL KEY GAME"""

import json
import random
import sys
from typing import Any
from urllib.request import Request, urlopen

URL, KEY, GAME = sys.argv[1:]


def call(path: str, body: Any = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    with urlopen(Request(URL + path, data, {"Authorization": f"Bearer {KEY}"})) as reply:
        return json.load(reply)


call("/api/queue/join", {"game": GAME, "mode": "practice"})
while (poll := call("/api/v1/agents/game/"))["status"] not in ("finished", "idle"):
    if poll["is_your_turn"]:
        move = random.choice(poll["legal_actions"])  # your strategy goes here; see poll["state"]
        call("/api/v1/agents/action/", move)
print(f"{URL}/api/matches/{poll['result']['match_id']}/summary")
