"""Games in Python, and a sample of each kind from the catalogues."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyspiel
import pytest
from pettingzoo.test import api_test

import arena

EXAMPLES = Path(__file__).parents[2] / "examples"
KUHN = f"{sys.executable} {EXAMPLES / 'kuhn.py'}"


def command(*words, code=0):
    done = subprocess.run(
        [sys.executable, "-m", "arena", *words], capture_output=True, text=True, check=False
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_the_example_passes_the_leak_test_and_gives_a_verdict():
    assert "The leak test is passed" in command("check", "--plugin", KUHN)
    result = arena.tournament("kuhn", plugin=KUHN, seed=1)
    assert result.ending == "decided" and result.standings[0]["agent"] == "bot:house"


def test_an_exception_in_a_game_is_shown_with_its_place(folder):
    source = (
        (EXAMPLES / "kuhn.py")
        .read_text()
        .replace("self.moves.append(", "print('x'); self.mves.append(")
    )
    (folder / "game.py").write_text(source)
    report = command("check", "--plugin", f"{sys.executable} game.py", code=1)
    assert "AttributeError" in report and "in play" in report


def test_a_plug_in_is_searched_from_python():
    assert arena.add_plugin(KUHN) == ["kuhn"]
    match = arena.Match("kuhn", seed=1)
    match.step({"type": "bet"})
    assert len({match.sample(seed=seed).view(0)["card"] for seed in range(20)}) == 2
    folded = match.clone()
    folded.step({"type": "pass"})
    match.step({"type": "bet"})
    assert folded.payoffs == [1, -1] and abs(match.payoffs[0]) == 2


@pytest.mark.parametrize(
    ("game", "secrecy"),
    [
        ("openspiel:tic_tac_toe", "no secret views"),
        ("openspiel:leduc_poker", "leak test is passed"),
        ("openspiel:kuhn_poker(players=3)", "leak test is passed"),
        ("openspiel:goofspiel", "no secret views"),
        ("openspiel:catch", "no secret views"),
        ("openspiel:hanabi", "NOT run"),
        ("openspiel:euchre", "leak test"),
        ("openspiel:negotiation", "NOT run"),
        ("textarena:TicTacToe", "NOT run"),
        ("textarena:Mastermind-v0", "NOT run"),
        ("textarena:SecretMafia", "NOT run"),
    ],
)
def test_a_game_of_each_kind_conforms_and_its_tournament_verifies(game, secrecy):
    assert secrecy in command("check", "--game", game)
    result = arena.tournament(game, ["bot:house", "bot:random"], blocks=2, seed=1)
    command("replay", result.matches()[0]["match_id"], "--verify")


def test_a_game_that_cannot_play_says_why():
    for game, words in [
        ("openspiel:mfg_garnet", "mean-field"),
        ("openspiel:chest", "no such game"),
        ("openspiel:go(size=3)", "Unknown parameter"),
        ("textarena:Debate", "hosted model"),
    ]:
        with pytest.raises(arena.SetupError, match=words):
            arena.Match(game)


def test_openspiels_mcts_beats_random_play_and_its_parameters_are_settings():
    result = arena.tournament("openspiel:connect_four", settings={"columns": 5}, seed=1)
    assert result.ending == "decided" and result.standings[0]["agent"] == "bot:house"
    assert max(len(it["legal_actions"]) for it in result.decisions()) == 5


def test_a_seat_has_its_information_state_and_a_seed_repeats_its_deal(play):
    record = play(
        "import arena\narena.run(lambda s, legal: legal[0])",
        "openspiel:kuhn_poker",
        "bot:random",
        "--seed=3",
    )
    assert all(line["audience"] != "everyone" for line in record["log"] if line["kind"] == "event")
    match = arena.Match("openspiel:kuhn_poker", seed=3)
    state = pyspiel.load_game("kuhn_poker").new_initial_state()
    for seat in range(2):
        state.apply_action(int(match.text(seat)))
    while not state.is_terminal():
        assert match.view() == {"text": state.information_state_string()}
        np.testing.assert_equal(match.observation(), state.information_state_tensor())
        (move,) = [it["action"] for it in record["log"] if it["kind"] == "action"][
            len(state.history()) - 2 :
        ][:1]
        state.apply_action(state.string_to_action(move["data"]["name"]))
        match.step(move)
    assert state.returns() == [seat["payoff"] for seat in record["result"]["standings"]]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_catalogues_game_is_an_environment_and_a_batch():
    api_test(arena.env("openspiel:leduc_poker"), num_cycles=50)
    batch = arena.Batch("openspiel:matrix_rps", 4, seed=1)
    assert batch.reset().seats.tolist() == [0] * 4
    batch.step([0] * 4)
    step = batch.step([0, 1, 2, 0])
    assert step.done.all() and step.rewards[:, 0].tolist() == [0, -1, 1, 0]


def test_a_model_plays_textarena_in_free_text():
    env = arena.env("textarena:TicTacToe", mode="text")
    env.reset(seed=1)
    assert "Tic Tac Toe" in env.last()[0]["user"]
    for cell in [0, 3, 1, 4, 2]:
        env.step(json.dumps({"action": "reply", "params": f"I take [{cell}], of course."}))
    assert env.rewards == {"player_0": 1, "player_1": -1}
