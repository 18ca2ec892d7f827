"""Running a function as an agent, on stdin and stdout."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import random
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, SupportsIndex

from arena import _native
from arena._errors import GameError, SetupError
from arena._game import Encoding, set_up, to_json
from arena._match import Action, Match, State

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# These keys of a bot's answer go beside its move.
WORDS = ("say", "say_kind", "thought", "thought_kind", "usage")
# These keys of a match's config are no settings of its game.
SEEDS = ("seed_hash", "agent_seed")
# A bot that never looks ahead would otherwise keep every event of a long match.
MAX_UNHEARD_EVENTS = 4096


def run(choose: Callable[[State, list[Action]], Action]) -> None:
    """Plays on stdin and stdout, with `choose(state, legal_actions)` for each move.

    It returns a move, which may also have `say` and `thought`. What it prints goes to the log.
    The generators of `random` and `numpy.random` are seeded for each match, so `--seed` repeats it.
    """
    _serve(choose, encoding=None)


def run_policy(
    policy: Callable[[NDArray[np.float32], NDArray[np.bool_]], SupportsIndex],
    encoding: Encoding | str | None = None,
) -> None:
    """Plays as `run` does, with `policy(observation, mask)` for each action id.

    `encoding` is the one that it was trained with, or the `id` of that. The program then ends with
    a SetupError at any table that has another. Without it, each game's default encoding is used.
    """
    # It is loaded before the first match, so that its generator is seeded.
    import numpy.random  # noqa: F401

    def choose(state: State, _: list[Action]) -> Action:
        match = state._known_match()
        return match.decode(policy(match.observation(), match.mask()))

    # An id that was saved with numpy comes back as an array.
    if encoding is not None and not isinstance(encoding, Encoding):
        encoding = Encoding.from_id(str(encoding))
    _serve(choose, encoding)


def _serve(choose: Callable[[State, list[Action]], Action], encoding: Encoding | None) -> None:
    if sys.stdin.isatty():
        command = f"cmd:python3 {sys.argv[0]}"
        sys.exit(f"This is an agent, which Arena starts. Try: arena check {command!r}")
    replies = sys.stdout
    with contextlib.redirect_stdout(sys.stderr):
        for line in sys.stdin.buffer:
            message = json.loads(line)
            data = message.get("data")
            if message["type"] == "game_start":
                _seed_generators(data["config"].get("agent_seed", os.getenv("ARENA_AGENT_SEED")))
                seat = _Seat(data, encoding)
            elif message["type"] == "action_request":
                answer = choose(seat.state_of(data), data["legal_actions"])
                print(to_json(_reply(data, answer)), file=replies, flush=True)


def _seed_generators(seed: int | str | None) -> None:
    if seed is not None:
        random.seed(int(seed))
        if "numpy" in sys.modules:
            sys.modules["numpy"].random.seed(int(seed))


def _reply(request: dict[str, Any], answer: Action) -> dict[str, Any]:
    if not isinstance(answer, dict):
        raise TypeError(f"a bot returns a move, such as one of legal_actions, not {answer!r:.200}")
    return {
        "type": "action",
        "match_id": request["match_id"],
        "request_id": request["request_id"],
        "data": {key: value for key, value in answer.items() if key not in WORDS},
        **{key: answer[key] for key in WORDS if key in answer},
    }


class _Seat:
    """All that a bot has been told of its match. The game is set up only if the bot asks for it."""

    def __init__(self, start: dict[str, Any], encoding: Encoding | None) -> None:
        self.game_name: str = start["game"]
        self.number: int = start["your_position"]
        self.seats = len(start["players"])
        self.settings = {key: value for key, value in start["config"].items() if key not in SEEDS}
        self.unheard: list[dict[str, Any]] = []
        self.latest_request: dict[str, Any] | None = None
        if encoding is not None:
            if (encoding.game, encoding.seats) != (self.game_name, self.seats):
                raise SetupError(
                    f"this policy is for {encoding.game} with {encoding.seats} seats, "
                    f"not for {self.game_name} with {self.seats}"
                )
            self.settings |= encoding.options

    @functools.cached_property
    def game(self) -> _native.Game:
        return set_up(self.game_name, self.seats, self.settings)

    @functools.cached_property
    def witness(self) -> _native.Witness:
        return _native.Witness(self.game)

    def tell_witness(self) -> None:
        events, self.unheard = self.unheard, []
        self.witness.hear(to_json(events))

    def state_of(self, request: dict[str, Any]) -> State:
        self.latest_request = request
        self.unheard += request["new_events"]
        if len(self.unheard) > MAX_UNHEARD_EVENTS:
            # A bot may well play a game that this package lacks.
            with contextlib.suppress(SetupError, GameError):
                self.tell_witness()

        @functools.cache
        def known_match() -> Match:
            if request is not self.latest_request:
                raise GameError("a state can be sampled only during its own move")
            self.tell_witness()
            return Match._of(self.game, self.witness.reconstruct(to_json(request["state"])))

        events = request["new_events"]
        return State(request["state"], self.game_name, self.number, known_match, events)
