import collections
import copy
import pickle
import random

import numpy as np
import pytest

import arena


def snapshot(match):
    return [match.view(seat) for seat in range(match.seats)], match.legal_actions()


@pytest.mark.parametrize("game", arena.games())
def test_a_clone_plays_on_alike_and_apart(game):
    match = arena.Match(game, seed=1)
    clone = copy.deepcopy(match)
    before = snapshot(match)
    moves = []
    while match.outcome is None:
        moves.append(match.bot_action())
        match.step(moves[-1])
    assert snapshot(clone) == before
    for move in moves:
        clone.step(move)
    assert clone.outcome == match.outcome
    assert sum(match.outcome.payoffs) == 0
    assert match.legal_actions() == []


def test_a_seed_deals_as_on_the_command_line(play):
    source = "import arena\narena.run(lambda state, legal: legal[-1])"
    record = play(source, "texas_holdem", "bot:house", "--seed=6")
    match = arena.Match("texas_holdem", seed=6, bots=[None, "house"])
    while match.outcome is None:
        match.step(match.legal_actions()[-1])
    assert match.payoffs == [seat["payoff"] for seat in record["result"]["standings"]]


@pytest.mark.parametrize(
    ("action", "code", "words"),
    [
        ({"type": "check"}, "bet_to_call", "there is a bet"),
        ({"type": "raise", "data": {"amount": np.int64(1)}}, "raise_too_small", "minimum raise"),
        ({"type": "dance"}, "invalid_action", "dance"),
        ({"kind": "fold"}, "invalid_action", '"type"'),
        ("fold", "invalid_action", "whole number"),
        (1.0, "invalid_action", "whole number"),
        (3, "masked", r"action 3 \(raise 0.33 pot\) is masked; the mask allows 0, 1, 2, 5"),
        (-1, "no_such_id", "the ids are 0 to 9"),
        (10**30, "no_such_id", "there is no action"),
    ],
)
def test_a_refused_action_names_its_cause_and_changes_nothing(action, code, words):
    match = arena.Match("texas_holdem", seed=1)
    before = snapshot(match)
    with pytest.raises(arena.IllegalAction, match=words) as refusal:
        match.step(action)
    assert pickle.loads(pickle.dumps(refusal.value)).code == code
    assert snapshot(match) == before


def test_only_the_seat_to_act_can_move_and_only_until_the_end():
    match = arena.Match("liars_dice", seed=1)
    with pytest.raises(arena.IllegalAction, match="the move of seat 0, not of seat 1"):
        match.step(1, seat=1)
    match.play_out()
    with pytest.raises(arena.MatchOver):
        match.step(0)


@pytest.mark.parametrize(
    ("game", "keywords", "words"),
    [
        ("chess", {}, "the games are texas_holdem"),
        ("clawpoly", {"seats": 3}, "seats 4, not 3"),
        ("liars_dice", {"seats": 0}, "seats is a whole number from 1"),
        ("liars_dice", {"dise": 2}, "no setting dise; it has dice"),
        ("texas_holdem", {"bet_size": [1]}, "bet_sizes"),
        ("liars_dice", {"bots": "house"}, "for each seat"),
        ("liars_dice", {"dice": 9}, "dice"),
        ("liars_dice", {"seed": -1}, "whole number from 0"),
        ("liars_dice", {"bots": [None, "shark"]}, "its bots are"),
        ("texas_holdem", {"bet_sizes": [1, 0.5]}, "rising"),
    ],
)
def test_a_wrong_setup_names_its_cause(game, keywords, words):
    with pytest.raises(arena.SetupError, match=words):
        arena.Match(game, **keywords)


def test_samples_keep_what_the_seat_knows_and_draw_the_rest_evenly():
    match = arena.Match("texas_holdem", seed=1)
    match.step(1)
    match.step(1)
    state = match.view()
    random.seed(1)
    counts = collections.Counter()
    for _ in range(4700):
        world = state.sample()
        assert world.view() == state
        counts.update(world.view(1 - state.seat)["your_hand"])
    assert not set(counts) & {*state["your_hand"], *state["community_cards"]}
    assert len(counts) == 47
    assert 140 < min(counts.values()) and max(counts.values()) < 260


@pytest.mark.parametrize("game", arena.games())
def test_a_sample_owes_nothing_to_the_real_secrets_whatever_its_seed(game):
    match = arena.Match(game, seed=1)
    worlds = [match.sample(0, seed=9), match.sample(0, seed=5).sample(0, seed=9)]
    for world in worlds:
        world.play_out("random", turns=60)
    assert snapshot(worlds[0]) == snapshot(worlds[1])


def test_play_out_can_stop_at_the_end_of_the_hand():
    match = arena.Match("texas_holdem", seed=1)
    assert match.play_out("caller", turns=1) == match.payoffs != [0, 0]
    assert match.turn == 2 and match.outcome is None
