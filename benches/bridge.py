"""Times OpenSpiel's games through Arena, beside its own Python loop: benches/run bridge"""

import random
import tempfile
import time

import pyspiel

import arena

PASSES = 3
# Each game, and the blocks of two matches that take Arena a few seconds.
BLOCKS = {"connect_four": 500, "leduc_poker": 2000, "chess": 20}


def own_loop(name: str, matches: int) -> float:
    """Seconds a move, for a loop that only lists the moves and plays one."""
    game = pyspiel.load_game(name)
    moves = 0
    started = time.perf_counter()
    for _ in range(matches):
        state = game.new_initial_state()
        while not state.is_terminal():
            moves += not state.is_chance_node()
            state.apply_action(random.choice(state.legal_actions()))
    return (time.perf_counter() - started) / moves


def tournament(name: str, blocks: int) -> tuple[float, int]:
    """The seconds and the moves of a whole tournament, with its records."""
    agents = {"a": "bot:random", "b": "bot:random"}
    with tempfile.TemporaryDirectory() as data:
        started = time.perf_counter()
        result = arena.tournament(f"openspiel:{name}", agents, blocks=blocks, jobs=1, data=data)
        return time.perf_counter() - started, sum(1 for _ in result.decisions())


def bridged(name: str, blocks: int) -> float:
    """Seconds a move, less the time that Arena and the plug-in take to start."""
    seconds, moves = tournament(name, blocks)
    startup, first_moves = tournament(name, 1)
    return (seconds - startup) / (moves - first_moves)


def main() -> None:
    print(f"{'Microseconds a move':24}{'Own loop':>10}{'Arena':>10}{'Overhead':>10}")
    for name, blocks in BLOCKS.items():
        passes = [(own_loop(name, 2 * blocks), bridged(name, blocks)) for _ in range(PASSES)]
        own, ours = (1e6 * min(times) for times in zip(*passes, strict=True))
        print(f"{name:24}{own:10.1f}{ours:10.1f}{ours - own:10.1f}")


if __name__ == "__main__":
    main()
