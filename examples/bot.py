"""An agent for any Arena game: arena play texas_holdem 'cmd:python3 examples/bot.py' bot:house"""

import json
import os
import random
import sys
from typing import Any

# Any entry of legal_actions is a legal move as it stands. These are taken first, in this order.
FAVOURITES = ["check", "call", "buy_property", "build_house", "roll", "end_turn", "reject_trade"]


def choose(state: dict[str, Any], legal_actions: list[dict[str, Any]]) -> dict[str, Any]:
    """Put your strategy here. `state` is the game as your seat sees it."""
    for favourite in FAVOURITES:
        for action in legal_actions:
            if action["type"] == favourite:
                return action
    return random.choice(legal_actions)


random.seed(os.environ.get("ARENA_AGENT_SEED"))  # so that --seed repeats this bot's play too
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "action_request":
        request = message["data"]
        reply = {
            "type": "action",
            "match_id": request["match_id"],
            "request_id": request["request_id"],
            "data": choose(request["state"], request["legal_actions"]),
        }
        print(json.dumps(reply), flush=True)  # stdout is for replies; log to stderr
