"""Bots and policies as real, confined programs."""

import inspect
import json
import socket
import subprocess
import sys
import time
import zlib

import pytest

import arena

TABLES = [
    ("texas_holdem", ["bot:maniac", "bot:house", "bot:caller"], {"ante": 5}),
    ("liars_dice", ["bot:honest", "bot:random", "bot:house"], {}),
    ("monopoly", ["bot:shark", "bot:hustler"], {"max_turns": 120}),
    ("clawpoly", ["bot:shark", "bot:hustler", "bot:house"], {"max_turns": 40}),
]

SEARCHER = """
import arena

def choose(state, legal_actions):
    world = state.sample()
    assert world.view() == state and world.legal_actions() == legal_actions
    move = world.bot_action()
    world.play_out(turns=2)
    return move

arena.run(choose)
"""


def policy(observation, mask):
    """Its id depends on every number that it is shown."""
    allowed = mask.nonzero()[0]
    return allowed[zlib.crc32(observation.tobytes()) % len(allowed)]


POLICY = "import zlib\n" + inspect.getsource(policy)


def flags(settings):
    return [f"--set={key}={value}" for key, value in settings.items()]


def moves_of(record):
    return [
        line["action"]
        for line in record["log"]
        if line["kind"] == "action" and line["seat"] == "p0"
    ]


@pytest.mark.parametrize(("game", "bots", "settings"), TABLES)
def test_a_sample_shows_the_seat_what_the_real_match_does(play, game, bots, settings):
    assert len(moves_of(play(SEARCHER, game, *bots, "--seed=3", *flags(settings)))) > 5


def test_samples_owe_nothing_to_the_real_cards(play):
    source = """
import arena

def choose(state, legal_actions):
    hands = {frozenset(state.sample().view(1)["your_hand"]) for _ in range(100)}
    assert len(hands) > 80
    return legal_actions[0]

arena.run(choose)
"""
    assert moves_of(play(source, "texas_holdem", "bot:caller"))


@pytest.mark.parametrize(("game", "bots", "settings"), TABLES)
def test_a_policy_is_shown_in_a_real_match_what_it_is_in_training(play, game, bots, settings):
    options = {"bet_sizes": [0.6, 1.2]} if game == "texas_holdem" else {}
    match = arena.Match(game, seed=3, bots=[None, *bots], **settings, **options)
    source = f"import arena\n{POLICY}\narena.run_policy(policy, {match.encoding.id!r})"
    record = play(source, game, *bots, "--seed=3", *flags(settings))

    moves = []
    while match.outcome is None:
        moves.append(match.decode(policy(match.observation(), match.mask())))
        match.step(moves[-1])
    assert moves_of(record) == moves


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (
            "lambda *_: 1, arena.Encoding('liars_dice', 3)",
            "with 3 seats, not for liars_dice with 2",
        ),
        ("lambda *_: 0", "action 0 (challenge) is masked"),
    ],
)
def test_a_policy_that_does_not_fit_says_why(play, call, words):
    record = play(f"import arena\narena.run_policy({call})", "liars_dice", "bot:house", check=False)
    assert words in json.dumps(record)


def test_a_bot_can_print_and_talk_and_repeats_with_the_seed(play):
    source = """
import random, sys, arena
assert "numpy" not in sys.modules

def choose(state, legal_actions):
    print({"type": "debug"})
    return {**random.choice(legal_actions), "say": f"{len(state.events)} events"}

arena.run(choose)
"""
    first, second = (play(source, "clawpoly", *["bot:house"] * 3, "--seed=1") for _ in range(2))
    assert moves_of(first) == moves_of(second)
    assert "debug" in first["stderr"][0]
    assert any(line["kind"] == "talk" and line["seat"] == "p0" for line in first["log"])


def test_the_packaged_command_confines_programs(play, folder):
    secret = folder.parent / "secret"
    secret.write_text("the seed")
    source = f"import arena\narena.run(lambda *_: open({str(secret.parent)!r} + '/sec' + 'ret'))"
    assert "PermissionError" in json.dumps(play(source, "liars_dice", "bot:house", check=False))


def test_a_policy_plays_on_a_server(folder):
    (folder / "bot.py").write_text(f"import arena\n{POLICY}\narena.run_policy(policy)")
    with socket.create_server(("127.0.0.1", 0)) as unused:
        address = unused.getsockname()
    command = [sys.executable, "-m", "arena"]
    with subprocess.Popen([*command, "serve", f"--listen=127.0.0.1:{address[1]}"]) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(address) == 0:
                        break
                time.sleep(0.05)
            url, agent = f"http://127.0.0.1:{address[1]}", f"mine=cmd:{sys.executable} bot.py"
            arguments = [url, agent, "--game=texas_holdem", "--mode=practice", "--matches=1"]
            subprocess.run([*command, "connect", *arguments], check=True, timeout=120)
        finally:
            server.terminate()
    assert server.returncode == 0
    (match,) = json.loads(subprocess.check_output([*command, "list", "matches", "--json"]))
    assert [seat["faults"] for seat in match["seats"]] == [0, 0]
