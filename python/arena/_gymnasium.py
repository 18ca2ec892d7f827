"""One seat of a game against built-in bots, through Gymnasium's API."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import NDArray

from arena import _native
from arena._episodes import (
    RENDER_MODES,
    Episode,
    Mode,
    Observation,
    episode_type,
    first_with_a_move,
)
from arena._errors import MatchOver, SetupError
from arena._game import Encoding, encoding_of, set_up


class ActionIds(Discrete[np.int64]):
    """Without a mask, `sample` keeps to `allowed`, which its environment keeps up to date."""

    allowed: Any = None

    def sample(self, mask: Any = None, *args: Any, **keywords: Any) -> np.int64:
        is_plain = mask is None and not args and keywords.get("probability") is None
        return super().sample(self.allowed if is_plain else mask, *args, **keywords)


class GymEnv(gymnasium.Env[Observation, Any]):
    """`info["seat"]` is the seat that it has in this match."""

    def __init__(
        self,
        game: _native.Game,
        opponents: list[str],
        seat: int | None,
        mode: Mode,
        render_mode: str | None,
    ) -> None:
        if len(opponents) != game.seats - 1 or not all(isinstance(it, str) for it in opponents):
            raise SetupError(f"name one bot, or one for each of the {game.seats - 1} opponents")
        if seat is not None and not 0 <= seat < game.seats:
            raise SetupError(f"there is no seat {seat}; the seats are 0 to {game.seats - 1}")
        self._game = game
        self._opponents = opponents
        self._fixed_seat = seat
        self._seat = seat or 0
        self._episode_type = episode_type(mode, render_mode)
        self._current: Episode | None = None
        self.metadata = {"render_modes": RENDER_MODES, "render_fps": 1}
        self.render_mode = render_mode
        self.observation_space = self._episode_type.observation_space(game)
        self.action_space = self._episode_type.action_space(game)
        if isinstance(self.action_space, Discrete):
            self.action_space = ActionIds(self.action_space.n)
        # A bot that does not exist is refused now, and not at the first reset.
        self._episode_type(game, "0", self._bots())

    @property
    def encoding(self) -> Encoding:
        return encoding_of(self._game)

    @property
    def _episode(self) -> Episode:
        if self._current is None:
            raise MatchOver("no match has begun; call reset()")
        return self._current

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._current = first_with_a_move(self._start, self.np_random)
        return self._observe(), {"seat": self._seat}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        episode = self._episode
        if episode.mover() is None:
            raise MatchOver("the match is over; call reset()")
        info = {"seat": self._seat, **episode.play(action)}
        reward = episode.take_rewards()[self._seat]
        return self._observe(), reward, episode.mover() is None, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The ids that may be played, under the name that sb3-contrib's MaskablePPO looks for."""
        if not isinstance(self.action_space, ActionIds):
            raise SetupError("text mode has no masks")
        return np.asarray(self._episode.observe(self._seat)["action_mask"], np.bool_)

    def render(self) -> Any:
        """Shows its seat's view, in words."""
        return self._episode.render(self._seat, self.render_mode)

    def _bots(self) -> list[str | None]:
        return [*self._opponents[: self._seat], None, *self._opponents[self._seat :]]

    def _start(self, seed: str) -> Episode:
        if self._fixed_seat is None:
            self._seat = int(self.np_random.integers(self._game.seats))
        return self._episode_type(self._game, seed, self._bots())

    def _observe(self) -> Observation:
        observation = self._episode.observe(self._seat)
        if isinstance(self.action_space, ActionIds):
            self.action_space.allowed = observation["action_mask"].copy()
        return observation


def gym_env(
    game: str,
    seats: int | None = None,
    *,
    opponents: str | Sequence[str] = "house",
    seat: int | None = None,
    mode: Mode = "numbers",
    render_mode: str | None = None,
    **settings: Any,
) -> GymEnv:
    """A Gymnasium environment for one seat, which is drawn for each match unless `seat` is given.

    `opponents` is one built-in bot for all the other seats, or one for each. The rest is as `env`.
    """
    if isinstance(opponents, str):
        native_game = set_up(game, seats, settings)
        opponents = [opponents] * (native_game.seats - 1)
    else:
        native_game = set_up(game, seats or len(opponents) + 1, settings)
    return GymEnv(native_game, list(opponents), seat, mode, render_mode)
