"""Plays the .phhs file on stdin in pokerkit, and fails if any hand ends differently.

pokerkit departs from standard rules in two known ways, and such hands are counted apart: it lowers
the call when the big blind is short, and it gives all the odd chips of a pot to one winner.
"""

import json
import sys
from collections import Counter

from pokerkit import ChipsPushing, HandHistory


def has_short_big_blind(hand):
    big_blind = 0 if len(hand.starting_stacks) == 2 else 1
    return hand.starting_stacks[big_blind] < hand.antes[1] + hand.blinds_or_straddles[1]


def differs_by_odd_chips(ours, theirs, pots):
    """Whether sharing out pokerkit's odd chips one each, from the button's left, gives ours."""
    stacks = list(theirs)
    for pot in pots:
        winners = [seat for seat, amount in enumerate(pot.amounts) if amount]
        share, odd_chips = divmod(sum(pot.amounts), len(winners))
        for place, seat in enumerate(winners):
            stacks[seat] += share + (place < odd_chips) - pot.amounts[seat]
    return stacks == ours


def compare(hand, counts):
    if has_short_big_blind(hand):
        try:
            *_, state = hand
            is_same = state.stacks == hand.finishing_stacks
        except ValueError:
            is_same = False
        counts["agreed" if is_same else "short_big_blind"] += 1
        return

    *_, state = hand
    pots = [step for step in state.operations if isinstance(step, ChipsPushing)]
    counts["side_pots"] += len(pots) > 1
    if state.stacks == hand.finishing_stacks:
        counts["agreed"] += 1
    else:
        assert differs_by_odd_chips(hand.finishing_stacks, state.stacks, pots), state.stacks
        counts["odd_chips"] += 1


def main():
    counts = Counter()
    for hand in HandHistory.load_all(sys.stdin.buffer):
        try:
            compare(hand, counts)
        except (AssertionError, ValueError) as error:
            sys.exit(f"pokerkit gives {error} for\n{hand.dumps()}")
    print(json.dumps(counts))


main()
