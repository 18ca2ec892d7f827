"""What a budget decides among three stand-in models: `python3 benches/models.py [GAME] [SEEDS]`.

Each stand-in reads only its prompt and follows a plain strategy, but picks any listed move on 2%,
15% or 40% of its turns. It bills $1 and $4 for a million tokens, at three characters a token and
80 tokens a reply, with no cache. The binary is `$ARENA`, or else `arena`.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

GAMES = ["texas_holdem", "liars_dice", "monopoly", "clawpoly"]
ERROR_PERCENTS = [2, 15, 40]
BUDGET = "50usd"
RANKS = "23456789TJQKA"


def number(pattern: str, text: str) -> int:
    found = re.search(pattern, text)
    return int(found[1]) if found else 0


def holdem(view: str, moves: list[str]) -> list[str]:
    """Bets good hands, calls cheaply with fair ones, and gives up the rest."""
    line = view.split("Your cards: ")[1].split("\n")[0]
    ranks = [RANKS.index(rank) for rank in re.findall(r"\b([2-9TJQKA])[cdhs]\b", line)]
    hole, board = ranks[:2], ranks[2:]
    paired = [rank for rank in hole if ranks.count(rank) > 1]
    if board:
        is_good, is_fair = any(rank >= max(board) for rank in paired), bool(paired)
    else:
        is_good, is_fair = min(hole) >= (6 if paired else 9), bool(paired) or sum(hole) >= 11
    to_call = number(r"To call: (\d+)", view)
    is_cheap = to_call <= 3 * number(r"Blinds \d+/(\d+)", view)
    if is_good:
        return ["raise", "call", "check", "allin"] if is_cheap else ["call", "allin"]
    return ["check", "call"] if is_fair and is_cheap else ["check", "fold"]


def liars_dice(view: str, moves: list[str]) -> list[str]:
    """Makes the bid that its dice back best, unless even that is more than it expects."""
    dice = [int(die) for die in re.findall(r"\d", view.split("Your dice: ")[1].split("\n")[0])]
    unseen = number(r"with (\d+) di", view) - len(dice)

    def slack(bid: str) -> float:
        face = number(r"face=(\d)", bid)
        expected = sum(die in (1, face) for die in dice) + unseen / (6 if face == 1 else 3)
        return expected - number(r" quantity=(\d+)", bid)

    best = max((move for move in moves if move.startswith("bid")), key=slack, default=None)
    return [best] if best and slack(best) >= 0 else ["challenge", "bid"]


def monopoly(view: str, moves: list[str]) -> list[str]:
    """Buys and builds what it can afford, and trades nothing."""
    cash = number(r"\(you\): \$(\d+) cash", view)
    building = ["build_house", "build_hotel", "unmortgage"] if cash > 400 else []
    going_on = ["buy_property", "roll", "end_turn", "reject_trade", "decline_property", "pass"]
    return [*building, *going_on, "mortgage", "sell"]


def choose(model: str, prompt: str) -> str:
    view, listed = prompt.split("Now:\n")[1].split("Your legal moves:\n")
    moves = listed.split("\n\n")[0].splitlines()
    chance = random.Random(model + prompt)
    if chance.randrange(100) < int(model):
        return chance.choice(moves)
    strategy = holdem if "Your cards" in view else liars_dice if "Your dice" in view else monopoly
    wanted = (move for start in strategy(view, moves) for move in moves if move.startswith(start))
    return next(wanted, moves[0])


class StandIn(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        system, prompt = (message["content"] for message in request["messages"])
        content = json.dumps({"action": choose(request["model"], prompt)})
        choice = {"message": {"role": "assistant", "content": content}, "finish_reason": "stop"}
        usage = {"prompt_tokens": len(system + prompt) // 3, "completion_tokens": 80}
        body = json.dumps({"choices": [choice], "usage": usage}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


class Provider(ThreadingHTTPServer):
    request_queue_size = 256


def measure(game: str, seed: int, url: str) -> None:
    command = [os.environ.get("ARENA", "arena"), "tournament", "--game", game, "--json"]
    command += ["--seed", str(seed), "--budget", BUDGET]
    for percent in ERROR_PERCENTS:
        settings = f"base_url={url}&input_price=1&output_price=4"
        command += ["--agent", f"errs{percent}=llm:openai/{percent}?{settings}"]
    with tempfile.TemporaryDirectory() as data:
        environment = {"PATH": os.environ["PATH"], "ARENA_DATA": data}
        run = subprocess.run(command, env=environment, capture_output=True, check=True)
    standings = json.loads(run.stdout)
    spend, rows = standings["spend"], standings["games"][game]
    scored = sum(row["spend"]["usd"] for row in rows) / spend["usd"]
    verdicts = ", ".join(pair["verdict"] for pair in standings["pairs"])
    print(
        f"{game}, seed {seed}: {verdicts} after {standings['matches']} matches and "
        f"${spend['usd']:.2f}, {scored:.0%} of it scored; {spend['tokens'] // spend['calls']} "
        "tokens a call",
        flush=True,
    )


def main() -> None:
    games = [word for word in sys.argv[1:] if word in GAMES] or GAMES
    seeds = next((int(word) for word in sys.argv[1:] if word.isdigit()), 3)
    provider = Provider(("127.0.0.1", 0), StandIn)
    threading.Thread(target=provider.serve_forever, daemon=True).start()
    for game in games:
        for seed in range(1, seeds + 1):
            measure(game, seed, f"http://127.0.0.1:{provider.server_port}/v1")


if __name__ == "__main__":
    main()
