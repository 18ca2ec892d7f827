"""What both kinds of environment share: a match in numbers or in text, and its spaces."""

import abc
import string
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from gymnasium import spaces

from arena import _native
from arena._errors import GameError, IllegalAction, SetupError
from arena._game import encoding_of
from arena._match import action_id

Mode = Literal["numbers", "text"]
Observation = dict[str, Any]

RENDER_MODES = ["ansi", "human"]
MAX_TEXT_LENGTH = 1 << 20
# A match may end before the caller has a move, as when a bot folds at once. It is passed over.
MAX_EMPTY_MATCHES = 1000


class Episode(abc.ABC):
    """One match, with built-in bots in the seats that `bots` names."""

    match: _native.Table | _native.TextMatch

    def __init__(self, game: _native.Game, seed: str, bots: list[str | None]) -> None:
        self.unit = game.unit
        self.rewarded = [0.0] * game.seats

    @staticmethod
    @abc.abstractmethod
    def observation_space(game: _native.Game) -> spaces.Space[Any]: ...

    @staticmethod
    @abc.abstractmethod
    def action_space(game: _native.Game) -> spaces.Space[Any]: ...

    @abc.abstractmethod
    def mover(self) -> int | None:
        """The seat that must act, or None once the match is over."""

    @abc.abstractmethod
    def observe(self, seat: int) -> Observation: ...

    @abc.abstractmethod
    def play(self, action: Any) -> dict[str, Any]:
        """Plays for the mover, and returns its info."""

    def take_rewards(self) -> list[float]:
        """What each seat has won since the last call, in the game's unit."""
        before, self.rewarded = self.rewarded, self.match.payoffs()
        return [(now - then) / self.unit for now, then in zip(self.rewarded, before, strict=True)]

    def render(self, seat: int, render_mode: str | None) -> str | None:
        if render_mode == "human":
            print(self.match.text(seat))
        return self.match.text(seat) if render_mode == "ansi" else None


class NumberEpisode(Episode):
    match: _native.Table

    def __init__(self, game: _native.Game, seed: str, bots: list[str | None]) -> None:
        super().__init__(game, seed, bots)
        self.match = _native.Table(game, seed, bots)

    @staticmethod
    def observation_space(game: _native.Game) -> spaces.Space[Any]:
        encoding = encoding_of(game)
        numbers = spaces.Box(0, np.finfo(np.float32).max, (encoding.observation_size,), np.float32)
        mask = spaces.Box(0, 1, (len(encoding.actions),), np.int8)
        return spaces.Dict({"observation": numbers, "action_mask": mask})

    @staticmethod
    def action_space(game: _native.Game) -> spaces.Space[Any]:
        return spaces.Discrete(len(encoding_of(game).actions))

    def mover(self) -> int | None:
        return next(iter(self.match.seats_to_act()), None)

    def observe(self, seat: int) -> Observation:
        mask = self.match.mask(seat).view(np.int8)
        return {"observation": self.match.observation(seat), "action_mask": mask}

    def play(self, action: Any) -> dict[str, Any]:
        self.match.step_by_id(None, action_id(action))
        return {}


class TextEpisode(Episode):
    match: _native.TextMatch

    def __init__(self, game: _native.Game, seed: str, bots: list[str | None]) -> None:
        super().__init__(game, seed, bots)
        self.match = _native.TextMatch(game, seed, bots)

    @staticmethod
    def observation_space(game: _native.Game) -> spaces.Space[Any]:
        return spaces.Dict({"system": AnyText(), "user": AnyText()})

    @staticmethod
    def action_space(game: _native.Game) -> spaces.Space[Any]:
        return AnyText()

    def mover(self) -> int | None:
        return self.match.asked()

    def observe(self, seat: int) -> Observation:
        system, user = self.match.prompt(seat) or ("", "")
        return {"system": system, "user": user}

    def play(self, action: Any) -> dict[str, Any]:
        if not isinstance(action, str) or len(action) > MAX_TEXT_LENGTH:
            message = (
                f"a reply is text of at most {MAX_TEXT_LENGTH} characters, not {action!r:.200}"
            )
            raise IllegalAction(message, "invalid_action")
        return {"refusal": self.match.reply(action.encode(errors="replace").decode())}


class AnyText(spaces.Text):
    """Players may talk in any script, which no set of characters could list."""

    def __init__(self) -> None:
        super().__init__(MAX_TEXT_LENGTH, min_length=0, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length


def episode_type(mode: Mode, render_mode: str | None) -> type[Episode]:
    if render_mode not in (None, *RENDER_MODES):
        raise SetupError(f"render_mode is 'ansi', 'human' or None, not {render_mode!r}")
    if mode not in ("numbers", "text"):
        raise SetupError(f"mode is 'numbers' or 'text', not {mode!r}")
    return NumberEpisode if mode == "numbers" else TextEpisode


def first_with_a_move(start: Callable[[str], Episode], seeds: np.random.Generator) -> Episode:
    for _ in range(MAX_EMPTY_MATCHES):
        episode = start(str(seeds.integers(2**63)))
        if episode.mover() is not None:
            return episode
    raise GameError(f"{MAX_EMPTY_MATCHES} matches in a row ended before there was a move to make")
