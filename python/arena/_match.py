"""One match, for search: views, legal actions, steps, copies and samples."""

from __future__ import annotations

import json
import operator
import random
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, SupportsIndex

from arena import _native
from arena._errors import IllegalAction, SetupError
from arena._game import Encoding, Seed, encoding_of, seed_text, set_up, to_json

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

#: A move, such as `{"type": "raise", "data": {"amount": 400}}`.
Action = dict[str, Any]

MAX_TURN = 2**32 - 1


class Outcome(NamedTuple):
    """How a match ended. The lists are in seat order, and seats that tie share the better rank."""

    payoffs: list[float]
    ranks: list[int]
    winners: list[int]
    turns: int
    #: Whether a limit on turns ended it.
    capped: bool


class State(dict[str, Any]):
    """A seat's view: a dict, as the game's state schema describes it."""

    def __init__(
        self,
        view: Mapping[str, Any],
        game: str,
        seat: int,
        known_match: Callable[[], Match],
        events: Sequence[dict[str, Any]] = (),
    ) -> None:
        super().__init__(view)
        self.game = game
        self.seat = seat
        #: For a bot under `run`, what has happened since its last move.
        self.events = events
        self._known_match = known_match

    def sample(self, seed: Seed | None = None) -> Match:
        """A whole match that agrees with all that this seat has been shown. See `Match.sample`."""
        return self._known_match().sample(self.seat, seed)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle is the plain dict."""
        return dict, (dict(self),)


def action_id(action: Any) -> int:
    try:
        number = operator.index(action)
    except TypeError:
        message = f"an action id is one whole number, not {action!r:.200}"
        raise IllegalAction(message, "invalid_action") from None
    if abs(number) >= 2**63:
        raise IllegalAction(f"there is no action {number}", "no_such_id")
    return number


class Match:
    """A match of `game`. Further keywords are its settings, and the options of its encoding.

    `bots` names a built-in bot, or None, for each seat; those bots move by themselves. Wherever
    `seat` is left out, it is the seat that must act.
    """

    def __init__(
        self,
        game: str,
        seats: int | None = None,
        *,
        seed: Seed | None = None,
        bots: Sequence[str | None] | None = None,
        **settings: Any,
    ) -> None:
        if isinstance(bots, str):
            raise SetupError(f"bots has a name or None for each seat, such as [None, {bots!r}]")
        self._game = set_up(game, len(bots) if bots and seats is None else seats, settings)
        seated: list[str | None] = [None] * self._game.seats if bots is None else list(bots)
        self._table = _native.Table(self._game, seed_text(seed), seated)

    @classmethod
    def _of(cls, game: _native.Game, table: _native.Table) -> Match:
        match = cls.__new__(cls)
        match._game = game
        match._table = table
        return match

    @property
    def game(self) -> str:
        return self._game.name

    @property
    def seats(self) -> int:
        return self._game.seats

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting, with the defaults filled in."""
        return dict(json.loads(self._game.settings()))

    @property
    def encoding(self) -> Encoding:
        return encoding_of(self._game)

    @property
    def to_act(self) -> list[int]:
        """The seats that must act: several for sealed moves, and none once the match is over."""
        return self._table.seats_to_act()

    @property
    def seat(self) -> int | None:
        """The first seat that must act, or None once the match is over."""
        return next(iter(self._table.seats_to_act()), None)

    @property
    def turn(self) -> int:
        """The number of the current turn, hand or round."""
        return self._table.turn()

    @property
    def payoffs(self) -> list[float]:
        """What each seat has won so far: in Hold'em after every hand, and otherwise at the end."""
        return self._table.payoffs()

    @property
    def outcome(self) -> Outcome | None:
        """The result, or None while the match goes on."""
        ended = self._table.outcome()
        if ended is None:
            return None
        ranks, turns, capped = ended
        winners = [seat for seat, rank in enumerate(ranks) if rank == 1]
        return Outcome(self.payoffs, ranks, winners, turns, capped)

    def view(self, seat: int | None = None) -> State:
        """What `seat` sees, as a bot is sent it."""
        seat, view = self._table.view(seat)
        snapshot = self.clone()
        return State(json.loads(view), self.game, seat, lambda: snapshot)

    def text(self, seat: int | None = None) -> str:
        """What `seat` sees, in words."""
        return self._table.text(seat)

    def legal_actions(self, seat: int | None = None) -> list[Action]:
        """Moves that `step` takes as they are, with the bounds of any amount.

        The list is empty unless the seat must act.
        """
        return list(json.loads(self._table.offers(seat)))

    def observation(self, seat: int | None = None) -> NDArray[np.float32]:
        """What `seat` sees, as the numbers of the encoding."""
        return self._table.observation(seat)

    def mask(self, seat: int | None = None) -> NDArray[np.bool_]:
        """Which action ids `seat` may play."""
        return self._table.mask(seat)

    def decode(self, id: SupportsIndex, seat: int | None = None) -> Action:
        """The move that an action id stands for now."""
        return dict(json.loads(self._table.decode(seat, action_id(id))))

    def step(self, action: Action | SupportsIndex, seat: int | None = None) -> None:
        """Plays a move or an action id. Raises IllegalAction or MatchOver, and changes nothing."""
        if isinstance(action, dict):
            try:
                text = to_json(action)
            except (TypeError, ValueError) as error:
                raise IllegalAction(f"the move cannot be read: {error}", "invalid_action") from None
            self._table.step(seat, text)
        else:
            self._table.step_by_id(seat, action_id(action))

    def clone(self) -> Match:
        """An exact copy, with the same hidden cards and the same dice to come."""
        return self._of(self._game, self._table.duplicate())

    def sample(self, seat: int | None = None, seed: Seed | None = None) -> Match:
        """A copy without bots, in which all that `seat` cannot know is drawn anew.

        The draw is uniform: it takes no hint from how the others have played. Without `seed` it
        comes from the module `random`.
        """
        seed = random.getrandbits(64) if seed is None else seed
        return self._of(self._game, self._table.redealt(seat, str(seed)))

    def bot_action(self, bot: str = "house", seat: int | None = None) -> Action:
        """What a built-in bot would play for `seat`, from that seat's view."""
        return dict(json.loads(self._table.advice(seat, bot)))

    def play_out(
        self, bots: str | Sequence[str] = "house", turns: int | None = None
    ) -> list[float]:
        """Has built-in bots play on, and returns `payoffs`.

        `bots` is one name for all, or one for each seat. They play to the end, or until `turns`
        more turns, hands or rounds have begun: 1 finishes the current one.
        """
        names = [bots] * self.seats if isinstance(bots, str) else [*bots]
        until_turn = None if turns is None else min(self.turn + max(turns, 0), MAX_TURN)
        self._table.play_out(self._game, names, until_turn)
        return self.payoffs

    def __copy__(self) -> Match:
        return self.clone()

    def __deepcopy__(self, memo: object) -> Match:
        return self.clone()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Match cannot be pickled; send its seed and moves, or use threads")

    def __repr__(self) -> str:
        progress = "over" if self.seat is None else f"turn {self.turn}, seat {self.seat} to act"
        return f"<Match of {self.game}: {progress}>"
