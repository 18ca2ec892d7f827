"""The base class of a game that is written in Python."""

from __future__ import annotations

import abc
from collections.abc import Callable, Iterable, Mapping, Sequence
from random import Random
from typing import Any, ClassVar

from arena._match import Action

View = dict[str, Any]
Bot = Callable[[View, list[Action], Random], Action]

JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}


class Game(abc.ABC):
    """One match. `arena.serve` makes its class a plug-in; docs/plugins.md is the manual."""

    name: ClassVar[str]
    summary: ClassVar[str]
    rules: ClassVar[Sequence[str]] = ()
    #: How many may play: a number, or a range.
    seats: ClassVar[int | range] = 2
    #: What each type of move does. One with `data` also has a JSON Schema for each field of that.
    actions: ClassVar[Mapping[str, str | tuple[str, Mapping[str, Any]]]]
    #: Each setting's default, or a JSON Schema that has its `default`.
    settings: ClassVar[Mapping[str, Any]] = {}
    #: A bot is a function from a view, the legal actions and a generator to a move.
    bots: ClassVar[Mapping[str, Bot]] = {}
    #: Any further fields of its description, such as `{"sides": "teams"}`.
    facts: ClassVar[Mapping[str, Any]] = {}

    #: The turn, hand or round, in a game that counts those and not moves.
    turn: int | None = None
    _events: list[dict[str, Any]]
    _seat_count: int

    @abc.abstractmethod
    def __init__(self, seats: int, random: Random, **settings: Any) -> None:
        """Starts a match. All its chance must come from `random`."""

    @abc.abstractmethod
    def to_act(self) -> Iterable[int]:
        """The seats that must act: several for sealed moves, and none once the match is over."""

    @abc.abstractmethod
    def legal_actions(self, seat: int) -> list[Action]:
        """The first is played for a seat that fails to move."""

    @abc.abstractmethod
    def play(self, seat: int, action: Action) -> None:
        """Plays a move that `legal_actions` covers."""

    @abc.abstractmethod
    def view(self, seat: int | None) -> View:
        """All that `seat` may know. A spectator has None."""

    @abc.abstractmethod
    def payoffs(self) -> Sequence[float]:
        """What each seat has won, once the match is over."""

    def redeal(self, seat: int, random: Random) -> None:
        """Draws anew all that `seat` cannot know, future chance included. The leak test needs it."""
        raise NotImplementedError

    def listeners(self, seat: int) -> Iterable[int] | None:
        """The seats that hear `seat` talk now. None is everyone."""
        return None

    def outcome(self) -> dict[str, Any]:
        """A game with teams or roles adds `teams` and `roles`, with an item for each seat."""
        return {"payoffs": list(self.payoffs())}

    def observe(self, seat: int) -> tuple[Sequence[float], Sequence[int]]:
        """For training: the seat's view as numbers, and an id for each of its legal actions."""
        raise NotImplementedError

    def bot_action(self, bot: str, seat: int, random: Random) -> Action:
        return self.bots[bot](self.view(seat), self.legal_actions(seat), random)

    def tell(
        self,
        text: str,
        *,
        player: int | None = None,
        to: Iterable[int] | None = None,
        reveals: bool = False,
        type: str | None = None,
        **data: Any,
    ) -> None:
        """Tells everyone what has happened, or only the seats in `to`.

        The name of `player` is put before `text`. Say that it `reveals` if everyone learns
        something that was secret or up to chance.
        """
        audience = None if to is None else list(to)
        event = {"text": text, "player": player, "to": audience, "reveals": reveals, "type": type}
        self._events.append(event | {"data": data})

    @classmethod
    def configure(cls, seats: int, **settings: Any) -> dict[str, Any]:
        """What depends on the settings: `rules`, `payoff_range`, `observation_size`, `action_ids`.

        A ValueError refuses them.
        """
        return {}

    @classmethod
    def description(cls) -> dict[str, Any]:
        def action(about: str | tuple[str, Mapping[str, Any]]) -> dict[str, Any]:
            description, parameters = (about, {}) if isinstance(about, str) else about
            return {"description": description, "parameters": parameters}

        def setting(about: Any) -> Any:
            is_plain = type(about) in JSON_TYPES
            return {"type": JSON_TYPES[type(about)], "default": about} if is_plain else about

        seats = [cls.seats] if isinstance(cls.seats, int) else cls.seats
        return {
            "name": cls.name,
            "summary": cls.summary,
            "rules": list(cls.rules),
            "min_seats": min(seats),
            "max_seats": max(seats),
            "actions": {name: action(about) for name, about in cls.actions.items()},
            "settings": {key: setting(about) for key, about in cls.settings.items()},
            "bots": list(cls.bots),
            "configures": True,
            "redeals": cls.redeal is not Game.redeal,
            "encoding_version": None if cls.observe is Game.observe else 1,
            **cls.facts,
        }
