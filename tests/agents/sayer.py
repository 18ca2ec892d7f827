"""An agent for the games of shapes.py. It says its number, plus its first argument."""

import json
import sys

offset = int(sys.argv[1]) if len(sys.argv) > 1 else 0
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "action_request":
        request = message["data"]
        print(
            json.dumps({"state": request["state"], "events": request["new_events"]}),
            file=sys.stderr,
        )
        number = request["state"]["number"] + (0 if request.get("retry") else offset)
        reply = {key: request[key] for key in ("match_id", "request_id")}
        move = {"type": "say", "data": {"number": number}}
        print(json.dumps({"type": "action", **reply, "data": move, "say": "psst"}), flush=True)
