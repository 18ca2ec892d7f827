"""Kuhn poker as a plug-in: arena tournament --plugin 'python3 examples/kuhn.py' --game kuhn"""

from random import Random
from typing import Any, ClassVar

import arena

CARDS = ["jack", "queen", "king"]
PASS = {"type": "pass"}
BET = {"type": "bet"}


def honest(view: dict[str, Any], legal_actions: list[arena.Action], random: Random) -> arena.Action:
    """Bets or calls with the king, and with the queen calls one time in three."""
    calls = view["card"] == "queen" and "bet" in view["moves"] and random.random() < 1 / 3
    return BET if view["card"] == "king" or calls else PASS


class Kuhn(arena.Game):
    name = "kuhn"
    summary = "Each of two players antes a chip, and is dealt the jack, the queen or the king."
    rules = ("There is one bet of a chip. Unless someone folds, the higher card takes the pot.",)
    actions: ClassVar = {"pass": "Check, or fold to a bet.", "bet": "Bet a chip, or call a bet."}
    bots: ClassVar = {"house": honest}
    facts: ClassVar = {"scored_by_payoff": True, "payoff_range": [-2, 2]}

    def __init__(self, seats: int, random: Random) -> None:
        self.cards = random.sample(CARDS, 2)
        self.moves: list[str] = []
        for seat, card in enumerate(self.cards):
            self.tell(f"is dealt the {card}", player=seat, to=[seat])

    def to_act(self) -> list[int]:
        is_over = len(self.moves) >= 2 and self.moves != ["pass", "bet"]
        return [] if is_over else [len(self.moves) % 2]

    def legal_actions(self, seat: int) -> list[arena.Action]:
        return [PASS, BET]

    def play(self, seat: int, action: arena.Action) -> None:
        self.moves.append(action["type"])
        self.tell("passes" if action == PASS else "bets", player=seat, type=action["type"])
        if not self.to_act() and not self.has_folded():
            for shown, card in enumerate(self.cards):
                self.tell(f"shows the {card}", player=shown, reveals=True, card=card)

    def view(self, seat: int | None) -> dict[str, Any]:
        return {"moves": self.moves} | ({} if seat is None else {"card": self.cards[seat]})

    def has_folded(self) -> bool:
        return self.moves[-2:] == ["bet", "pass"]

    def payoffs(self) -> list[float]:
        if self.has_folded():
            winner, stake = len(self.moves) % 2, 1
        else:
            winner = self.cards.index(max(self.cards, key=CARDS.index))
            stake = 2 if "bet" in self.moves else 1
        return [stake if seat == winner else -stake for seat in range(2)]

    def redeal(self, seat: int, random: Random) -> None:
        self.cards[1 - seat] = random.choice([it for it in CARDS if it != self.cards[seat]])


if __name__ == "__main__":
    arena.serve(Kuhn)
