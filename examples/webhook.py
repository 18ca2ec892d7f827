"""bot.py as a webhook: run it, then `arena play texas_holdem http://127.0.0.1:9000 bot:house`"""

import json
import random
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Agent(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.end_headers()
        if message["type"] == "action_request":
            request = message["data"]
            reply = {
                "type": "action",
                "match_id": request["match_id"],
                "request_id": request["request_id"],
                "data": random.choice(request["legal_actions"]),  # your strategy goes here
            }
            self.wfile.write(json.dumps(reply).encode())


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 9000), Agent)
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
