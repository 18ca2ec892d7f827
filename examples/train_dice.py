"""Trains a Liar's Dice policy with numpy alone, and enters it in a tournament.

python3 examples/train_dice.py
"""

import shlex
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

import arena

Array = NDArray[Any]
MATCHES = 1024
STEPS = 5000
HIDDEN = 128
LEARNING_RATE = 0.002
EXPLORATION = 0.01
random = np.random.default_rng(1)


def think(weights: dict[str, Array], observations: Array, masks: Array) -> tuple[Array, ...]:
    """Returns the hidden layer, the chance of each action, and the expected payoff."""
    hidden = np.maximum(observations @ weights["input"], 0)
    logits = np.where(masks, hidden @ weights["policy"], -np.inf)
    chances = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return hidden, chances / chances.sum(axis=-1, keepdims=True), hidden @ weights["value"]


def train(file: str) -> None:
    """Trains an actor and a critic against `hopeful`, one step of every match at a time."""
    batch = arena.Batch("liars_dice", MATCHES, seed=1, opponents="hopeful")
    rows = np.arange(MATCHES)
    shapes = {
        "input": (batch.encoding.observation_size, HIDDEN),
        "policy": (HIDDEN, len(batch.encoding.actions)),
        "value": (HIDDEN,),
    }
    weights = {name: random.normal(0, 0.05, it).astype(np.float32) for name, it in shapes.items()}
    mean_squares = {name: np.zeros_like(it) for name, it in weights.items()}

    step = batch.reset()
    payoffs: list[float] = []
    for number in range(1, STEPS + 1):
        hidden, chances, values = think(weights, step.observations, step.masks)
        totals = chances.cumsum(axis=1)
        actions = (totals > random.random((MATCHES, 1)) * totals[:, -1:]).argmax(axis=1)
        after = batch.step(actions)
        rewards = after.rewards[rows, step.seats]
        later_values = think(weights, after.observations, after.masks)[2]
        advantages = rewards + np.where(after.done, 0, later_values) - values

        # These are the gradients of the payoff, of the policy's entropy and of the critic's fit.
        surprise = -np.log(chances + 1e-9)
        entropy = (chances * surprise).sum(axis=1, keepdims=True)
        by_logit = chances * (EXPLORATION * (surprise - entropy) - advantages[:, None])
        by_logit[rows, actions] += advantages
        by_hidden = by_logit @ weights["policy"].T + np.outer(advantages, weights["value"])
        gradients = {
            "input": step.observations.T @ (by_hidden * (hidden > 0)),
            "policy": hidden.T @ by_logit,
            "value": hidden.T @ advantages,
        }
        for name, gradient in gradients.items():
            mean_squares[name] += max(0.01, 1 / number) * (gradient**2 - mean_squares[name])
            weights[name] += LEARNING_RATE * gradient / (np.sqrt(mean_squares[name]) + 1e-3)

        step = after
        payoffs += rewards[after.done].tolist()
        if number % 1000 == 0:
            print(f"Step {number}: it wins {(np.mean(payoffs) + 1) / 2:.0%} of its matches")
            payoffs.clear()
    np.savez(file, allow_pickle=False, encoding=batch.encoding.id, **weights)


def play(file: str) -> None:
    saved = dict(np.load(file))
    arena.run_policy(lambda seen, mask: think(saved, seen, mask)[1].argmax(), saved["encoding"])


if __name__ == "__main__":
    if len(sys.argv) > 1:
        play(sys.argv[1])
    else:
        train("dice.npz")
        command = shlex.join([sys.executable, __file__, "dice.npz"])
        print(arena.tournament("liars_dice", [f"trained=cmd:{command}", "bot:hopeful"]))
