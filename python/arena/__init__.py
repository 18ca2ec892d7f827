"""Arena from Python: bots, search, training environments, tournaments and games.

docs/python.md is the manual.
"""

import importlib
from typing import TYPE_CHECKING

from arena._bot import run, run_policy
from arena._errors import (
    ArenaError,
    GameError,
    IllegalAction,
    MatchOver,
    SetupError,
    TournamentError,
)
from arena._game import Encoding, add_plugin, games
from arena._match import Action, Match, Outcome, State
from arena._native import VERSION

__version__ = VERSION
__all__ = [
    "Action",
    "ArenaError",
    "Batch",
    "Encoding",
    "Env",
    "Game",
    "GameError",
    "GymEnv",
    "IllegalAction",
    "Match",
    "MatchOver",
    "Outcome",
    "SetupError",
    "State",
    "Step",
    "Tournament",
    "TournamentError",
    "add_plugin",
    "env",
    "games",
    "gym_env",
    "read_tournament",
    "run",
    "run_policy",
    "serve",
    "tournament",
]

if TYPE_CHECKING:
    from arena._batch import Batch, Step
    from arena._gymnasium import GymEnv, gym_env
    from arena._pettingzoo import Env, env
    from arena._plugin import serve
    from arena._rules import Game
    from arena._tournament import Tournament, read_tournament, tournament
else:
    # A bot is started for every match, so it does not wait for numpy and PettingZoo to load.
    _LOADED_ON_USE = {
        "Batch": "_batch",
        "Step": "_batch",
        "gym_env": "_gymnasium",
        "GymEnv": "_gymnasium",
        "Env": "_pettingzoo",
        "env": "_pettingzoo",
        "serve": "_plugin",
        "Game": "_rules",
        "Tournament": "_tournament",
        "read_tournament": "_tournament",
        "tournament": "_tournament",
    }

    def __getattr__(name: str) -> object:
        if name not in _LOADED_ON_USE:
            raise AttributeError(f"module 'arena' has no attribute {name!r}")
        return getattr(importlib.import_module(f"arena.{_LOADED_ON_USE[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
