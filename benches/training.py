"""Times the Python environments beside their peers: benches/run training

Each plays uniformly at random, and is given an observation and a mask at every decision.
"""

import os
import random
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pettingzoo
import pyspiel
import rlcard

import arena

PASSES = 7
SECONDS_PER_PASS = 1.0
BATCH_SIZE = 4096
# The peers play one hand of 100 big blinds with few bet sizes. Ours has its usual ladder.
HOLDEM: dict[str, Any] = {"format": "cash", "max_hands": 1}
OPEN_SPIEL_HOLDEM = (
    "universal_poker(betting=nolimit,bettingAbstraction=fchpa,numPlayers=2,blind=100 50,"
    "numRounds=4,firstPlayer=2 1 1 1,numSuits=4,numRanks=13,numHoleCards=2,"
    "numBoardCards=0 3 1 1,stack=10000 10000)"
)

#: It plays a little, and returns the number of decisions and the seconds that they took.
Work = Callable[[], tuple[int, float]]


def timed(play: Callable[[], int]) -> Work:
    def work() -> tuple[int, float]:
        started = time.perf_counter()
        return play(), time.perf_counter() - started

    return work


def open_spiel() -> Work:
    game = pyspiel.load_game(OPEN_SPIEL_HOLDEM)

    def play() -> int:
        state = game.new_initial_state()
        decisions = 0
        while not state.is_terminal():
            if not state.is_chance_node():
                state.observation_tensor()
                state.legal_actions_mask()
                decisions += 1
            state.apply_action(random.choice(state.legal_actions()))
        return decisions

    return timed(play)


def rl_card() -> Work:
    env = rlcard.make("no-limit-holdem", {"chips_for_each": 200})

    def play() -> int:
        state, _ = env.reset()
        decisions = 0
        while not env.is_over():
            state, _ = env.step(random.choice(list(state["legal_actions"])))
            decisions += 1
        return decisions

    return timed(play)


def aec(env: Any) -> Work:
    def play() -> int:
        env.reset()
        decisions = 0
        for _ in env.agent_iter():
            seen, _, is_over, _, _ = env.last()
            env.step(None if is_over else random.choice(seen["action_mask"].nonzero()[0]))
            decisions += not is_over
        return decisions

    return timed(play)


def batch(game: str, threads: int, *, counts_choosing: bool, **settings: Any) -> Work:
    matches = arena.Batch(game, BATCH_SIZE, seed=1, threads=threads, **settings)
    bits = np.random.SFC64(1)
    masks = matches.reset().masks

    def work() -> tuple[int, float]:
        nonlocal masks
        started = time.perf_counter()
        draws = bits.random_raw(masks.size // 4).view(np.uint16).reshape(masks.shape)
        actions = ((draws | 1) * masks).argmax(axis=1)
        chosen = time.perf_counter()
        masks = matches.step(actions).masks
        return BATCH_SIZE, time.perf_counter() - (started if counts_choosing else chosen)

    return work


def rate(work: Work) -> float:
    decisions = 0
    seconds = 0.0
    while seconds < SECONDS_PER_PASS:
        more, taken = work()
        decisions += more
        seconds += taken
    return decisions / seconds


def compare(title: str, rows: dict[str, Work]) -> dict[str, float]:
    """The rows take turns, and each is judged by its best pass."""
    best = dict.fromkeys(rows, 0.0)
    for _ in range(PASSES):
        for name, work in rows.items():
            best[name] = max(best[name], rate(work))
    print(f"\n{title}, decisions a second")
    for name, decisions in best.items():
        print(f"  {name:40}{decisions:12,.0f}")
    print(f"  {'Two threads / one, stepping alone':40}{best[TWO_ALONE] / best[ONE_ALONE]:12.2f}")
    print(f"  {'Two threads / one, with choosing':40}{best[TWO] / best[ONE]:12.2f}")
    return best


ONE = "Batch, 1 thread"
TWO = "Batch, 2 threads"
ONE_ALONE = "Batch, 1 thread, stepping alone"
TWO_ALONE = "Batch, 2 threads, stepping alone"


def ours(game: str, **settings: Any) -> dict[str, Work]:
    return {
        "arena.env": aec(arena.env(game, **settings)),
        ONE: batch(game, 1, counts_choosing=True, **settings),
        TWO: batch(game, 2, counts_choosing=True, **settings),
        ONE_ALONE: batch(game, 1, counts_choosing=False, **settings),
        TWO_ALONE: batch(game, 2, counts_choosing=False, **settings),
    }


def main() -> None:
    print(f"{len(os.sched_getaffinity(0))} cores, batches of {BATCH_SIZE}")
    peers = {
        "PettingZoo": aec(pettingzoo.make("aec", "classic/texas_holdem_no_limit-v6")),
        "RLCard": rl_card(),
        "OpenSpiel": open_spiel(),
    }
    holdem = compare("Heads-up Hold'em", peers | ours("texas_holdem", **HOLDEM))
    for row, peer in [("arena.env", "RLCard"), (ONE, "OpenSpiel"), (TWO, "OpenSpiel")]:
        print(f"  {f'{row} / {peer}':40}{holdem[row] / holdem[peer]:12.1f}")
    compare("Monopoly, four seats", ours("monopoly"))
    compare("Liar's Dice, heads-up", ours("liars_dice"))


if __name__ == "__main__":
    main()
