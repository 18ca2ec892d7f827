"""An entry for Liar's Dice. It counts on its argument's share of the unseen dice to suit its bid."""

import json
import sys
from typing import Any

HOPE = float(sys.argv[1])


def choose(state: dict[str, Any], offers: list[dict[str, Any]]) -> dict[str, Any]:
    unseen = state["total_dice"] - len(state["your_dice"])
    for offer in offers:
        bid = offer.get("data")
        for face in range(bid["min_face"], 7) if bid else ():
            held = sum(die in (1, face) for die in state["your_dice"])
            if bid and face > 1 and bid["quantity"] <= held + HOPE * unseen:
                return {"type": "bid", "data": {"quantity": bid["quantity"], "face": face}}
    return offers[0]


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "action_request":
        request = message["data"]
        ids = {key: request[key] for key in ("match_id", "request_id")}
        action = choose(request["state"], request["legal_actions"])
        print(json.dumps({"type": "action", **ids, "data": action}), flush=True)
