"""The package's exceptions. The native module raises these too."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena._tournament import Tournament


class ArenaError(Exception):
    """The base of Arena's exceptions."""

    __module__ = "arena"

    def __str__(self) -> str:
        return str(self.args[0]) if self.args else ""


class SetupError(ArenaError, ValueError):
    """A game, setting, seat, bot or seed is not one that Arena has."""

    __module__ = "arena"


class IllegalAction(ArenaError, ValueError):
    """An action was refused, and nothing has changed. `code` is a stable name for the cause."""

    __module__ = "arena"

    def __init__(self, message: str, code: str = "illegal_move") -> None:
        super().__init__(message, code)
        self.code = code


class MatchOver(ArenaError, RuntimeError):
    """No match is in play, so nobody can move."""

    __module__ = "arena"


class GameError(ArenaError, RuntimeError):
    """The game cannot do what was asked, or has failed. No agent is to blame."""

    __module__ = "arena"


class TournamentError(ArenaError, RuntimeError):
    """A tournament was refused or went wrong. `tournament` has its standings, if it has any."""

    __module__ = "arena"

    def __init__(self, message: str, tournament: Tournament | None = None) -> None:
        super().__init__(message)
        self.tournament = tournament
