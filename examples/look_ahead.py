"""Plays Hold'em by trying its moves in hands that could be the real one.

arena play texas_holdem mine='cmd:python3 examples/look_ahead.py' bot:caller
"""

import arena

SAMPLES = 100
CANDIDATES = ["fold", "check or call", "raise 0.75 pot"]
ACTIONS = arena.Encoding("texas_holdem").actions


def gain(world: arena.Match, move: arena.Action, seat: int) -> float:
    """What the hand gives `seat` if it makes `move`, and everyone then checks it down."""
    trial = world.clone()
    trial.step(move)
    if trial.turn == world.turn:
        trial.play_out("caller", turns=1)
    return trial.payoffs[seat] - world.payoffs[seat]


def choose(state: arena.State, legal_actions: list[arena.Action]) -> arena.Action:
    # Every move is tried with the same cards, so that their luck cancels out.
    worlds = [state.sample() for _ in range(SAMPLES)]
    allowed = worlds[0].mask()
    moves = [worlds[0].decode(id) for id in map(ACTIONS.index, CANDIDATES) if allowed[id]]
    faces_a_bet = state["current_bet"] > max(state["your_bet"], state["big_blind"])

    def worth(move: arena.Action) -> float:
        # Samples are uniform, but whoever bets, or calls a raise, has better cards than that.
        caution = 1 + (move["type"] == "raise") + (faces_a_bet and move["type"] != "fold")
        gains = (gain(world, move, state.seat) for world in worlds)
        return sum(chips if chips > 0 else caution * chips for chips in gains)

    return max(moves, key=worth)


arena.run(choose)
