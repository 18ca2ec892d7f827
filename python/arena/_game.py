"""Choosing a game, its settings and its encoding."""

from __future__ import annotations

import functools
import json
import math
import operator
import os
from typing import TYPE_CHECKING, Any, SupportsIndex

from arena import _native
from arena._errors import SetupError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Seed = SupportsIndex | str

MAX_SEATS = 64


def games() -> list[str]:
    """The names of the games. Those of catalogues are listed once they have been used."""
    return _native.game_names()


def add_plugin(command: str) -> list[str]:
    """Adds the games that a program serves, as `--plugin` does, and returns their names."""
    return _native.add_plugin(command)


def whole_number(name: str, value: Any, most: int) -> int:
    """`value`, if it is from 1 to `most`."""
    if not isinstance(value, SupportsIndex) or not 1 <= operator.index(value) <= most:
        raise SetupError(f"{name} is a whole number from 1 to {most}, not {value!r}")
    return operator.index(value)


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(f"{value!r} has no JSON form")
    return value.tolist()


# Settings and amounts often come out of numpy.
to_json = json.JSONEncoder(default=_plain, allow_nan=False, separators=(",", ":")).encode


def seed_text(seed: Seed | None) -> str:
    return os.urandom(32).hex() if seed is None else str(seed)


@functools.cache
def _describe(game: str) -> Any:
    return json.loads(_native.describe(game))


_set_up = functools.lru_cache(maxsize=64)(_native.Game)


def set_up(game: str, seats: int | None, keywords: dict[str, Any]) -> _native.Game:
    """`keywords` has the game's settings and its encoding's options."""
    facts = _describe(game)
    option_names = facts["encoding"]["default_options"] if facts["encoding"] else {}
    options = {key: value for key, value in keywords.items() if key in option_names}
    settings = {key: value for key, value in keywords.items() if key not in option_names}
    seats = whole_number("seats", facts["default_seats"] if seats is None else seats, MAX_SEATS)
    if "seed" in settings and "seed" not in facts["settings"]:
        raise SetupError("an environment takes its seed in reset(seed=...)")
    if unknown := settings.keys() - {*facts["settings"], "opening_moves"}:
        known = ", ".join([*facts["settings"], *option_names]) or "none"
        raise SetupError(f"{game} has no setting {min(unknown)}; it has {known}")
    try:
        texts = to_json(settings), to_json(options)
    except (TypeError, ValueError) as error:
        raise SetupError(f"a setting of {game} cannot be read: {error}") from None
    return _set_up(game, seats, *texts)


class Encoding:
    """What a game's observations and action ids mean. Keywords are its options.

    `id` names the game, the version, the seats and the options. Keep it with a policy's weights,
    and give it to `run_policy`.
    """

    game: str
    version: int
    seats: int
    options: dict[str, Any]
    #: The shape of each part of an observation, in order.
    sections: dict[str, tuple[int, ...]]
    #: A name for each action id.
    actions: list[str]
    observation_size: int
    id: str

    def __init__(self, game: str, seats: int | None = None, **options: Any) -> None:
        native = set_up(game, seats, options)
        layout = json.loads(native.layout())
        self.game = native.name
        self.version = _describe(game)["encoding"]["version"]
        self.seats = native.seats
        self.options = layout["options"]
        self.sections = {part["name"]: tuple(part["shape"]) for part in layout["sections"]}
        self.actions = layout["actions"]
        self.observation_size = sum(map(math.prod, self.sections.values()))
        self.id = f"{self.game} v{self.version} {to_json({'seats': self.seats, **self.options})}"

    @classmethod
    def from_id(cls, id: str) -> Encoding:
        """The encoding that had this `id`. Raises SetupError if its layout has changed since."""
        try:
            game, version, keywords = id.split(" ", 2)
            arguments = dict(json.loads(keywords))
        except (TypeError, ValueError):
            raise SetupError(f"{id!r} is not the id of an encoding") from None
        encoding = cls(game, **arguments)
        if version != f"v{encoding.version}":
            raise SetupError(f"{game} is now encoded as v{encoding.version}, not as {version}")
        return encoding

    def split(self, observations: NDArray[np.float32]) -> dict[str, NDArray[np.float32]]:
        """The sections of one observation or of an array of them, by name and in their shapes."""
        *leading, size = observations.shape
        if size != self.observation_size:
            raise ValueError(f"an observation has {self.observation_size} numbers, not {size}")
        parts = {}
        start = 0
        for name, shape in self.sections.items():
            end = start + math.prod(shape)
            parts[name] = observations[..., start:end].reshape(*leading, *shape)
            start = end
        return parts

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Encoding) and self.id == other.id

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"<Encoding {self.id}>"


def encoding_of(game: _native.Game) -> Encoding:
    return Encoding(game.name, game.seats, **json.loads(game.layout())["options"])
