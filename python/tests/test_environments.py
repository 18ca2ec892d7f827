import json

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, render_test, seed_test

import arena

# PettingZoo warns of any observation with a mask, in all but its own games.
pytestmark = pytest.mark.filterwarnings("ignore:Observation (is not a NumPy|space for each agent)")


@pytest.mark.parametrize(
    ("game", "seats"),
    [*((game, None) for game in arena.games()), ("texas_holdem", 9), ("liars_dice", 6)],
)
def test_pettingzoo_accepts_it(game, seats):
    api_test(arena.env(game, seats), num_cycles=1000)
    seed_test(lambda: arena.env(game, seats))
    render_test(lambda render_mode: arena.env(game, seats, render_mode=render_mode))


@pytest.mark.parametrize("game", arena.games())
def test_gymnasium_accepts_it(game):
    """The checker knows no masks: it plays an id that it drew in another match."""
    env = arena.gym_env(game)
    step = env.step
    env.step = lambda id: step(id if env.action_masks()[id] else env.action_masks().argmax())
    check_env(env, skip_render_check=True)


def test_rewards_are_big_blinds_and_come_with_each_hand():
    env = arena.env("texas_holdem", format="cash", max_hands=2)
    env.reset(seed=1)
    env.step(0)
    assert env.rewards == {"player_0": -0.5, "player_1": 0.5}
    assert not any(env.terminations.values())
    env.step(0)
    assert env.rewards == {"player_0": 0.5, "player_1": -0.5}
    assert all(env.terminations.values())


def test_a_masked_id_and_a_late_step_raise_and_change_nothing():
    env = arena.env("liars_dice", dice=1)
    with pytest.raises(arena.MatchOver, match="reset"):
        env.step(1)
    env.reset(seed=1)
    before = env.last()
    with pytest.raises(arena.IllegalAction, match=r"0 \(challenge\) is masked"):
        env.step(0)
    with pytest.raises(arena.IllegalAction, match="one whole number"):
        env.step(np.array([1, 2]))
    np.testing.assert_equal(env.last(), before)

    env.step(1)
    env.step(0)
    for _ in env.agent_iter():
        with pytest.raises(arena.MatchOver, match="None"):
            env.step(1)
        assert abs(env.last()[1]) == 1
        env.step(None)
    with pytest.raises(arena.MatchOver, match="reset"):
        env.step(None)


def test_one_seat_plays_the_bots_from_every_seat():
    env = arena.gym_env("liars_dice", opponents=["house", "honest"])
    env.reset(seed=1)
    env.action_space.seed(1)
    seats, total = set(), 0
    for _ in range(30):
        seats.add(env.reset()[1]["seat"])
        is_over = False
        while not is_over:
            _, reward, is_over, _, _ = env.step(env.action_space.sample())
            total += reward
        with pytest.raises(arena.MatchOver):
            env.step(0)
    assert seats == {0, 1, 2}
    assert total < -40, "random play comes last, for a payoff of -2"


def test_settings_that_leave_no_move_are_an_error():
    with pytest.raises(arena.GameError, match="before there was a move"):
        arena.env("texas_holdem", starting_chips=1, max_hands=1).reset()


def test_text_has_a_models_prompts_retries_and_talk():
    env = arena.env("texas_holdem", mode="text")
    env.reset(seed=1)
    first = env.last()[0]
    assert "You are p0" in first["user"] and "raise amount=400" in first["user"]
    assert env.observation_space("player_0").contains(first)

    env.step("raise amount=1")
    assert env.agent_selection == "player_0"
    assert "minimum raise" in env.infos["player_0"]["refusal"]
    assert "was refused" in env.last()[0]["user"]

    env.step(json.dumps({"action": "call", "say": "Привет", "thought": "a secret"}))
    assert env.infos["player_0"] == {"refusal": None}
    second = env.last()[0]["user"]
    assert "You are p1" in second and "Привет" in second and "secret" not in second


@pytest.mark.parametrize("game", arena.games())
def test_a_model_that_never_finds_a_move_still_reaches_the_end(game):
    env = arena.gym_env(game, mode="text")
    env.reset(seed=1)
    replies, is_over = 0, False
    while not is_over:
        _, _, is_over, _, info = env.step("Hmm.")
        assert "no JSON object" in info["refusal"]
        replies += 1
    assert replies % 3 == 0
