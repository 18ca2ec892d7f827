import threading

import numpy as np
import pytest

import arena


def any_allowed(masks, generator):
    return ((generator.random(masks.shape) + 1) * masks).argmax(axis=1)


def steps(batch, count):
    generator = np.random.default_rng(1)
    played = [batch.reset()]
    for _ in range(count):
        played.append(batch.step(any_allowed(played[-1].masks, generator)))
    return played


@pytest.mark.parametrize("game", arena.games())
@pytest.mark.parametrize("opponents", [None, "house"])
def test_steps_depend_on_the_seed_and_not_on_the_threads(game, opponents):
    def played(seed, threads):
        return steps(arena.Batch(game, 150, seed=seed, opponents=opponents, threads=threads), 30)

    one = played(1, 1)
    np.testing.assert_equal(played(1, 3), one)
    assert not np.array_equal(played(2, 1)[-1].observations, one[-1].observations)
    assert all(step.masks.any(axis=1).all() for step in one)
    assert all(np.allclose(step.rewards.sum(axis=1), 0, atol=1e-3) for step in one)


def test_a_row_is_what_a_match_shows():
    batch = arena.Batch("texas_holdem", 1, format="cash", max_hands=1)
    match = arena.Match("texas_holdem", format="cash", max_hands=1)
    opening = batch.reset()
    cards = 2 * 52 + 2 * 17
    for action in [6, 1, 1, 4]:
        step = batch.step([action])
        match.step(action)
        np.testing.assert_equal(step.observations[0, cards:], match.observation()[cards:])
        np.testing.assert_equal(step.masks[0], match.mask())
        assert (step.seats[0], step.done[0]) == (match.seat, False)
    step = batch.step([0])
    assert step.done[0] and step.rewards.tolist() == [[3, -3]]
    np.testing.assert_equal(step.observations[0, cards:], opening.observations[0, cards:])


def test_later_steps_leave_a_slice_that_was_kept_alone():
    batch = arena.Batch("liars_dice", 8, seed=1)
    kept = batch.reset().observations[2:4].T
    copy = kept.copy()
    for id in range(1, 9):
        batch.step([id] * 8)
    np.testing.assert_equal(kept, copy)


def test_against_bots_each_row_keeps_its_seat():
    for step in steps(arena.Batch("liars_dice", 7, seats=3, opponents="bot:house"), 40):
        assert step.seats.tolist() == [0, 1, 2, 0, 1, 2, 0]


@pytest.mark.parametrize(
    ("actions", "words"),
    [
        ([1] * 99 + [0], r"in row 99, action 0 \(challenge\) is masked"),
        ([1] * 99 + [61], "in row 99, there is no action 61"),
        ([1] * 99, r"shape \(100,\), not \(99,\)"),
        ([[1]] * 100, r"not \(100, 1\)"),
        ([1.0] * 100, "whole numbers, not float64"),
    ],
)
def test_refused_actions_change_no_row(actions, words):
    batch, twin = (arena.Batch("liars_dice", 100, seed=1) for _ in range(2))
    with pytest.raises(arena.MatchOver, match="reset"):
        batch.step([1] * 100)
    twin.reset()
    batch.reset().masks[:] = True
    with pytest.raises(arena.IllegalAction, match=words):
        batch.step(actions)
    np.testing.assert_equal(batch.step(np.ones(200, np.uint8)[::2]), twin.step([1] * 100))


def test_python_runs_while_a_batch_steps():
    """A second call finds the batch in use only if the first has let go of the GIL."""
    batch = arena.Batch("monopoly", 4096)
    clashes = []

    def reset():
        for _ in range(200):
            try:
                clashes or batch.reset()
            except RuntimeError as error:
                clashes.append(error)

    threads = [threading.Thread(target=reset) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert clashes
