"""Every seat of a game, through PettingZoo's AEC API."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from arena import _native
from arena._episodes import (
    RENDER_MODES,
    Episode,
    Mode,
    Observation,
    episode_type,
    first_with_a_move,
)
from arena._errors import MatchOver
from arena._game import Encoding, encoding_of, set_up


class Env(AECEnv[str, Observation, Any]):
    """The agent `player_N` has seat N."""

    def __init__(self, game: _native.Game, mode: Mode, render_mode: str | None) -> None:
        self._game = game
        self._episode_type = episode_type(mode, render_mode)
        self._current: Episode | None = None
        self._seeds = np.random.default_rng()
        self._seat_of = {f"player_{seat}": seat for seat in range(game.seats)}
        self.render_mode = render_mode
        self.metadata = {
            "name": f"arena_{game.name}",
            "render_modes": RENDER_MODES,
            "is_parallelizable": False,
        }
        self.possible_agents = list(self._seat_of)
        self.agents = []
        kind = self._episode_type
        self.observation_spaces = {agent: kind.observation_space(game) for agent in self._seat_of}
        self.action_spaces = {agent: kind.action_space(game) for agent in self._seat_of}

    @property
    def encoding(self) -> Encoding:
        return encoding_of(self._game)

    @property
    def _episode(self) -> Episode:
        if self._current is None:
            raise MatchOver("no match has begun; call reset()")
        return self._current

    def observation_space(self, agent: str) -> spaces.Space[Observation]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._seeds = np.random.default_rng(seed)
        no_bots: list[str | None] = [None] * self._game.seats
        self._current = first_with_a_move(
            lambda seed: self._episode_type(self._game, seed, no_bots), self._seeds
        )
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self._pass_turn()

    def observe(self, agent: str) -> Observation:
        return self._episode.observe(self._seat_of[agent])

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise MatchOver("no match is in play; call reset()")
        return super().last(observe)

    def step(self, action: Any) -> None:
        episode = self._episode
        if not self.agents:
            raise MatchOver("the match is over; call reset()")
        agent = self.agent_selection
        if self.terminations[agent]:
            if action is not None:
                raise MatchOver(f"the match is over, so the only action of {agent} is None")
            self._was_dead_step(None)
            return
        self.infos[agent] = episode.play(action)
        self._cumulative_rewards[agent] = 0.0
        self.rewards = dict(zip(self.agents, episode.take_rewards(), strict=True))
        self._accumulate_rewards()
        self._pass_turn()

    def render(self) -> str | None:
        """Shows the view of the agent that is selected, in words."""
        return self._episode.render(self._seat_of[self.agent_selection], self.render_mode)

    def close(self) -> None:
        """A match holds nothing that needs closing."""

    def _pass_turn(self) -> None:
        mover = self._episode.mover()
        self.agent_selection = self.possible_agents[mover or 0]
        if mover is None:
            self.terminations = dict.fromkeys(self.agents, True)


def env(
    game: str,
    seats: int | None = None,
    *,
    mode: Mode = "numbers",
    render_mode: str | None = None,
    **settings: Any,
) -> Env:
    """A PettingZoo environment. Further keywords are the game's settings and encoding options.

    An observation has `observation` and `action_mask`, and an action is an id. With `mode="text"`
    it has the `system` and `user` prompts of an `llm:` agent, and an action is the model's reply.
    """
    return Env(set_up(game, seats, settings), mode, render_mode)
