"""The numbers say what the JSON view says, where the manual says that they do."""

import re
from pathlib import Path

import numpy as np
import pytest

import arena

DOCS = Path(__file__).parents[2] / "docs/games"
CARDS = [rank + suit for suit in "cdhs" for rank in "23456789TJQKA"]


def sections(match, seat=None):
    return match.encoding.split(match.observation(seat))


def cards(section):
    return {CARDS[index] for index in section.flatten().nonzero()[0]}


@pytest.mark.parametrize(
    ("game", "page"),
    [("texas_holdem", "texas-holdem"), ("monopoly", "monopoly"), ("liars_dice", "liars-dice")],
)
def test_the_manual_has_every_section_in_order(game, page):
    encoding = arena.Encoding(game)
    text = (DOCS / f"{page}.md").read_text().split("## Encoding")[1]
    first_cells = re.findall(r"^\| (`.*?) \|", text.split("| Ids |")[0], re.MULTILINE)
    assert re.findall(r"`(\w+)`", " ".join(first_cells)) == list(encoding.sections)
    assert f"version {encoding.version}" in text
    assert f"{encoding.observation_size} numbers" in text
    assert f"{len(encoding.actions)} action ids" in text


def test_holdem_shows_the_cards_and_the_betting_so_far():
    match = arena.Match("texas_holdem", seed=1, format="cash")
    match.step({"type": "raise", "data": {"amount": 300}})
    match.step({"type": "call"})
    match.step({"type": "raise", "data": {"amount": 200}})
    state, seen = match.view(), sections(match)
    assert cards(seen["hole"]) == set(state["your_hand"])
    assert cards(seen["board"]) == set(state["community_cards"])
    assert seen["street"].tolist() == [0, 1, 0, 0]
    assert seen["stacks"] == pytest.approx([0.97, 0.95])
    assert seen["pot_odds"] == pytest.approx(200 / 1000)
    preflop = [[0, 0, 1, 0.025], [1, 1, 0, 0.02], [0] * 4]
    assert seen["betting"][0, :3] == pytest.approx(np.array(preflop))
    assert seen["betting"][1, 0] == pytest.approx([1, 0, 1, 0.02])

    match.step({"type": "call"})
    rank, suit = match.view()["community_cards"][3]
    late_cards = np.argwhere(sections(match)["turn_and_river"]).tolist()
    assert late_cards == [[0, "cdhs".index(suit)], [0, 4 + "23456789TJQKA".index(rank)]]


def test_the_ladder_is_the_users_and_has_no_move_twice():
    match = arena.Match("texas_holdem", format="cash", bet_sizes=[0.1, 1, 1.001, 3, 500])
    moves = {match.encoding.actions[id]: match.decode(id) for id in match.mask().nonzero()[0]}
    assert {name: move.get("data", {}).get("amount") for name, move in moves.items()} == {
        "fold": None,
        "check or call": 50,
        "raise minimum": 200,
        "raise 1 pot": 300,
        "raise 3 pot": 700,
        "all in": None,
    }


def test_liars_dice_shows_the_dice_and_who_bid_what():
    match = arena.Match("liars_dice", 3, seed=1, dice=4)
    match.step(match.encoding.actions.index("bid 2x5"))
    state, seen = match.view(), sections(match)
    assert state["current_bid"] == {"bidder": "p0", "quantity": 2, "face": 5}
    assert seen["dice"].sum(axis=1).tolist() == [state["your_dice"].count(n) for n in range(1, 7)]
    assert seen["dice_counts"].sum(axis=1).tolist() == [4, 4, 4]
    assert np.argwhere(seen["bids"]).tolist() == [[2, 1, 4]]
    assert match.mask().sum() == 1 + 12 * 6 - 11


def test_monopolys_ids_reach_every_kind_of_move_and_its_numbers_follow_the_view():
    generator = np.random.default_rng(1)
    played = set()
    for seed in range(12):
        match = arena.Match("monopoly", 3, seed=seed, max_turns=200)
        encoding = match.encoding
        while match.outcome is None:
            allowed = {
                match.decode(id)["type"]: id
                for id in generator.permutation(match.mask().nonzero()[0])
            }
            assert set(allowed) <= {action["type"] for action in match.legal_actions()}
            kind = generator.choice(list(allowed))
            played.update(allowed)
            match.step(allowed[kind] if generator.random() < 0.1 else match.bot_action())
        state, seen = match.view(1), encoding.split(match.observation(1))
        players = state["players"][1:] + state["players"][:1]
        deeds = [space for space in state["board"] if "price" in space]
        assert seen["cash"] == pytest.approx([player["cash"] / 1000 for player in players])
        assert seen["positions"].argmax(axis=1).tolist() == [it["position"] for it in players]
        assert seen["owners"].tolist() == [
            [it["owner"] == p["id"] for it in deeds] for p in players
        ]
        assert seen["houses"] == pytest.approx([deed.get("houses", 0) / 5 for deed in deeds])
    assert len(played) == 18, "every action but manage_batch"


def test_an_id_brings_its_encoding_back_unless_the_version_has_changed():
    encoding = arena.Encoding("texas_holdem", 6, bet_sizes=[1])
    assert encoding.id == 'texas_holdem v1 {"seats":6,"bet_sizes":[1.0]}'
    assert arena.Encoding.from_id(encoding.id) == encoding
    with pytest.raises(arena.SetupError, match="now encoded as v1, not as v0"):
        arena.Encoding.from_id(encoding.id.replace("v1", "v0"))
