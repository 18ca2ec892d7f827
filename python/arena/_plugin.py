"""Serving games to Arena, on stdin and stdout."""

import hashlib
import inspect
import json
import os
import sys
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random
from typing import Any

from arena._errors import IllegalAction
from arena._game import to_json
from arena._rules import Game

PROTOCOL = 1
# A failure's message has this many of the innermost calls that led to it.
CALLS_SHOWN = 3


def serve(*games: type[Game], version: str | None = None) -> None:
    """Serves `games` as a plug-in. What they print goes to stderr.

    `version` must change whenever their rules do. By default it is a digest of their source files.
    """
    if version is None:
        files = sorted({inspect.getfile(game) for game in games})
        # Windows' line endings make no other rules.
        sources = b"".join(b"\n".join(Path(file).read_bytes().splitlines()) for file in files)
        version = hashlib.sha256(sources).hexdigest()[:12]
    by_name = {game.name: game for game in games}
    hello = {"version": version, "games": [game.description() for game in games]}
    Server(hello, by_name.__getitem__).run()


def serve_catalogue(names: Iterable[str], load: Callable[[str], type[Game]], version: str) -> None:
    """Serves games that `load` makes when they are named. Its ValueError says why one cannot be."""
    Server({"version": version, "catalogue": list(names)}, load).run()


class Server:
    """It has a method for each type of request, whose arguments are that request's fields."""

    def __init__(self, hello: dict[str, Any], load: Callable[[str], type[Game]]) -> None:
        self._hello = hello
        self._load = load
        self._matches: dict[int, Game] = {}

    def run(self) -> None:
        if sys.stdin.isatty():
            command = f"python3 {sys.argv[0]}"
            sys.exit(
                f"This is a plug-in, which Arena starts. Try: arena check --plugin {command!r}"
            )
        # A library in C may print too, so the descriptor itself is moved.
        replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
        os.dup2(2, 1)
        for line in sys.stdin.buffer:
            print(self._answer(json.loads(line)), file=replies, flush=True)

    def _answer(self, request: dict[str, Any]) -> str:
        number = request.pop("id")
        kind = request.pop("type")
        for match in request.pop("forget", ()):
            self._matches.pop(match, None)
        try:
            return to_json({"id": number, "result": getattr(self, kind)(**request)})
        except IllegalAction as refusal:
            return to_json({"id": number, "refused": str(refusal)})
        except Exception as error:  # noqa: BLE001 - One match's failure must not end the others.
            is_refusal = kind in ("describe", "configure") and isinstance(error, ValueError)
            calls = traceback.format_tb(error.__traceback__, limit=-CALLS_SHOWN)
            details = f"{type(error).__name__}: {error}\n{''.join(calls)}".rstrip()
            return to_json({"id": number, "error": str(error) if is_refusal else details})

    def hello(self, protocol: int) -> dict[str, Any]:
        if protocol != PROTOCOL:
            raise RuntimeError(f"this package speaks protocol {PROTOCOL}, not {protocol}")
        return self._hello

    def describe(self, game: str) -> dict[str, Any]:
        return self._load(game).description()

    def configure(self, game: str, config: dict[str, Any], seats: int) -> dict[str, Any]:
        return self._load(game).configure(seats, **config)

    def start(
        self, match: int, game: str, config: dict[str, Any], seats: int, seed: str
    ) -> dict[str, Any]:
        rules = self._load(game)
        # The match may tell events as it is made.
        started = rules.__new__(rules)
        started._events = []
        started._seat_count = seats
        rules.__init__(started, seats, Random(int(seed, 16)), **config)
        self._matches[match] = started
        return _position(started)

    def step(self, match: int, seat: int, action: dict[str, Any]) -> dict[str, Any]:
        self._matches[match].play(seat, action)
        return _position(self._matches[match])

    def step_bot(self, match: int, seat: int, bot: str, seed: int) -> dict[str, Any]:
        action = self.advise(match, seat, bot, seed)
        return self.step(match, seat, action) | {"action": action}

    def advise(self, match: int, seat: int, bot: str, seed: int) -> dict[str, Any]:
        return self._matches[match].bot_action(bot, seat, Random(seed))

    def redeal(self, match: int, seat: int, seed: str) -> dict[str, Any]:
        self._matches[match].redeal(seat, Random(int(seed, 16)))
        return _position(self._matches[match])

    def observe(self, match: int, seat: int) -> dict[str, Any]:
        game = self._matches[match]
        numbers, ids = game.observe(seat)
        return {"numbers": numbers, "ids": ids if seat in game.to_act() else []}


def _position(game: Game) -> dict[str, Any]:
    def mover(seat: int) -> dict[str, Any]:
        listeners = game.listeners(seat)
        listeners = None if listeners is None else list(listeners)
        return {"seat": seat, "offers": game.legal_actions(seat), "listeners": listeners}

    movers = [mover(seat) for seat in game.to_act()]
    events, game._events = game._events, []
    return {
        "to_act": movers,
        "views": [game.view(seat) for seat in range(game._seat_count)],
        "public": game.view(None),
        "events": events,
        "turn": game.turn,
        "outcome": None if movers else game.outcome(),
    }
