"""A plug-in with a game of each shape, whose true rankings are known. It uses no package.

In each game a seat is shown a number from 0 to 9, and must say it. The bot `pNN` does so NN times
in a hundred. The setting `flaw` breaks the plug-in in a match with an even seed.
"""

import json
import os
import random
import sys
import time

SKILLS = {"p90": 0.9, "p60": 0.6, "p30": 0.3}
GAMES = {
    "solo": {"min_seats": 1, "max_seats": 1, "payoff_range": [0, 0.5]},
    "together": {"sides": "cooperative", "payoff_range": [0, 1]},
    "teams": {"min_seats": 4, "max_seats": 4, "sides": "teams", "talk": True},
    "sealed": {},
    "fixed": {"deterministic": True},
    "open": {"open_moves": True},
}
VERSION = sys.argv[1] if len(sys.argv) > 1 else "1"
matches = {}


def description(name):
    say = {"description": "Say a number.", "parameters": {"number": {"type": "integer"}}}
    return {
        "name": name,
        "summary": "Say your number.",
        "min_seats": 2,
        "max_seats": 2,
        "actions": {"say": say},
        "settings": {"flaw": {"type": "string", "default": os.environ.get("FLAW", "")}},
        "bots": list(SKILLS),
        "redeals": name not in ("solo", "fixed"),
        **GAMES[name],
    }


def outcome(match):
    right = [said == due for said, due in zip(match["said"], match["numbers"], strict=True)]
    match match["game"]:
        case "solo":
            return {"payoffs": [right[0] / 2]}
        case "together":
            return {"payoffs": [sum(right) / 2] * 2}
        case "teams":
            lead = right[0] + right[2] - right[1] - right[3]
            roles = ["first", "first", "second", "second"]
            return {"payoffs": [lead, -lead] * 2, "teams": [0, 1, 0, 1], "roles": roles}
    return {"payoffs": [int(it) for it in right]}


def position(match, events):
    waiting = [seat for seat, said in enumerate(match["said"]) if said is None]
    bounds = {} if match["game"] == "open" else {"min_number": 0, "max_number": 9}
    offers = [{"type": "say", "data": {"number": 0, **bounds}}]
    if match["game"] == "fixed":
        offers = [{"type": "say", "data": {"number": number}} for number in range(10)]
    movers = [{"seat": seat, "offers": offers} for seat in waiting]
    if match["game"] == "teams":
        movers = [it | {"listeners": [it["seat"] % 2, it["seat"] % 2 + 2]} for it in movers]
    public = {"waiting": waiting}
    if match["flaw"] == "leaks_in_view":
        public["sum"] = sum(match["numbers"])
    return {
        "to_act": movers if match["game"] == "sealed" else movers[:1],
        "views": [{"number": number, **public} for number in match["numbers"]],
        "public": public,
        "events": events,
        "outcome": None if waiting else outcome(match),
    }


def start(match, game, config, seats, seed):
    numbers = random.Random(0 if game == "fixed" else seed).choices(range(10), k=seats)
    if config["flaw"] == "ignores_the_seed":
        numbers = random.choices(range(10), k=seats)
    is_flawed = int(seed, 16) % 2 == 0
    flaw = config["flaw"] if is_flawed else ""
    matches[match] = {"game": game, "numbers": numbers, "said": [None] * seats, "flaw": flaw}
    return position(matches[match], [])


def step(match, seat, action):
    state = matches[match]
    number = action["data"]["number"]
    if not 0 <= number <= 9:
        raise ValueError("say a digit")
    match state["flaw"]:
        case "crashes":
            sys.exit("the deck is on fire")
        case "hangs":
            time.sleep(600)
        case "floods":
            while True:
                sys.stdout.write("x" * 65536)
        case "prints":
            print("debugging")
        case "breaks_its_schema":
            return {"to_act": [], "views": [], "public": {}}
    state["said"][seat] = number
    told = [seat % 2, seat % 2 + 2] if state["game"] == "teams" else [seat]
    events = [{"text": f"says {number}", "player": seat, "to": told}]
    if state["flaw"] == "leaks_in_event":
        events.insert(0, {"text": f"The numbers are {state['numbers']}"})
    return position(state, events)


def advise(match, seat, bot, seed):
    is_fixed = matches[match]["game"] == "fixed"
    is_right = (0.5 if is_fixed else random.Random(seed).random()) < SKILLS[bot]
    number = (matches[match]["numbers"][seat] + (not is_right)) % 10
    return {"type": "say", "data": {"number": number}}


def step_bot(match, seat, bot, seed):
    action = advise(match, seat, bot, seed)
    return step(match, seat, action) | {"action": action}


def redeal(match, seat, seed):
    numbers = matches[match]["numbers"]
    drawn = random.Random(seed).choices(range(10), k=len(numbers))
    numbers[:] = [*drawn[:seat], numbers[seat], *drawn[seat + 1 :]]
    return position(matches[match], [])


def hello(protocol):
    return {"version": VERSION, "games": [description(name) for name in GAMES]}


for line in sys.stdin:
    request = json.loads(line)
    if "REQUESTS" in os.environ:
        with open(os.environ["REQUESTS"], "a") as log:
            log.write(line)
    reply = {"id": request.pop("id")}
    for ended in request.pop("forget", []):
        matches.pop(ended, None)
    try:
        reply["result"] = globals()[request.pop("type")](**request)
    except ValueError as refusal:
        reply["refused"] = str(refusal)
    print(json.dumps(reply), flush=True)
