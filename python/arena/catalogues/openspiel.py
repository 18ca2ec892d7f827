"""OpenSpiel's games, as `openspiel:NAME`."""

import functools
import importlib.metadata
import math
from collections import Counter
from random import Random
from typing import Any, ClassVar

import pyspiel

from arena._match import Action
from arena._plugin import serve_catalogue
from arena._rules import JSON_TYPES, Game, View

# It rises whenever this module would make another match of a seed and its moves.
BRIDGE_VERSION = 1
MAX_SEATS = 64
SEAT_PARAMETERS = ("players", "num_players")
# A game that draws its own chance takes its seed from one of these.
SEED_PARAMETERS = ("rng_seed", "seed")
# OpenSpiel does not say who plays together. In these, partners sit opposite each other.
PARTNERSHIPS = {"bridge", "euchre", "spades", "tiny_bridge_4p"}
# In these the teams form during play, and team-mates win or lose together.
CHANGING_TEAMS = {"dou_dizhu", "skat", "social_deduction"}
# `house` plays about this many moves in its search for one. A clock would not repeat.
SEARCH_MOVES = 10_000
# Where that is not enough for the fewest simulations, `house` plays at random.
SIMULATIONS = range(20, 401)
SEARCH_MEGABYTES = 100
# A game of this many moves gets a longer random opening in tournaments.
LONG_GAME = 40
RESAMPLING_TRIES = 20

Type = pyspiel.GameType


class Bridge(Game):
    actions: ClassVar = {"move": ("Play the move with this name.", {"name": {"type": "string"}})}

    #: The game with the parameters that its name has.
    base: ClassVar[Any]
    #: OpenSpiel's spelling of each setting, which may have capitals.
    parameter_names: ClassVar[dict[str, str]]

    @classmethod
    def load(cls, seats: int, settings: dict[str, Any], seed: int = 0) -> Any:
        kind = cls.base.get_type()
        changed = {
            cls.parameter_names[key]: type(cls.settings[key])(value)
            for key, value in settings.items()
            if value != cls.settings[key]
        }
        if seats != cls.base.num_players():
            changed |= {
                key: seats for key in SEAT_PARAMETERS if key in kind.parameter_specification
            }
        if draws_own_chance(kind):
            changed |= {key: seed for key in SEED_PARAMETERS if key in kind.parameter_specification}
        if not changed:
            return cls.base
        return load_game(kind.short_name, to_parameters(cls.name) | changed)

    @classmethod
    def configure(cls, seats: int, **settings: Any) -> dict[str, Any]:
        game = cls.load(seats, settings)
        if game.num_players() != seats:
            raise ValueError(f"with these settings it seats {game.num_players()}, not {seats}")
        low, high = game.min_utility(), game.max_utility()
        return {
            "payoff_range": [low, high] if -math.inf < low < high < math.inf else None,
            "observation_size": tensor_size(game),
            "action_ids": game.num_distinct_actions(),
        }

    def __init__(self, seats: int, random: Random, **settings: Any) -> None:
        self.random = random
        self.game = self.load(seats, settings, seed=random.getrandbits(31))
        self.kind = self.game.get_type()
        self.is_open = is_open(self.kind)
        self.state = self.game.new_initial_state()
        self.turn = 0
        self.sealed: dict[int, int] = {}
        self.advance()

    def advance(self) -> None:
        """Plays for chance, and then lists the moves."""
        state = self.state
        while state.is_chance_node():
            outcomes, chances = zip(*state.chance_outcomes(), strict=True)
            (outcome,) = self.random.choices(outcomes, chances)
            if self.is_open:
                self.tell(state.action_to_string(pyspiel.PlayerId.CHANCE, outcome), reveals=True)
            state.apply_action(outcome)
        if state.is_terminal():
            movers = []
            # What was hidden may stay so, since some games never show it.
            if self.is_open:
                self.tell(f"The final position:\n{state}", reveals=True)
        elif state.is_simultaneous_node():
            movers = list(range(self.game.num_players()))
        else:
            movers = [state.current_player()]
        self.moves = {seat: moves for seat in movers if (moves := self.named_moves(seat))}
        self.position = str(state) if self.is_open else None

    def named_moves(self, seat: int) -> dict[str, int]:
        ids = self.state.legal_actions(seat)
        names = [self.state.action_to_string(seat, id) for id in ids]
        if len(set(names)) < len(names):
            counts = Counter(names)
            pairs = zip(names, ids, strict=True)
            names = [f"{name} #{id}" if counts[name] > 1 else name for name, id in pairs]
        return dict(zip(names, ids, strict=True))

    def to_act(self) -> list[int]:
        return [seat for seat in self.moves if seat not in self.sealed]

    def legal_actions(self, seat: int) -> list[Action]:
        return [{"type": "move", "data": {"name": name}} for name in self.moves[seat]]

    def play(self, seat: int, action: Action) -> None:
        self.sealed[seat] = self.moves[seat][action["data"]["name"]]
        if self.to_act():
            return
        is_simultaneous = self.state.is_simultaneous_node()
        for mover, id in sorted(self.sealed.items()):
            name = self.state.action_to_string(mover, id)
            audience = None if self.is_open else [mover]
            self.tell(f"plays {name}", player=mover, to=audience, type="move", name=name)
        if is_simultaneous:
            seats = range(self.game.num_players())
            self.state.apply_actions([self.sealed.get(it, pyspiel.INVALID_ACTION) for it in seats])
        else:
            self.state.apply_action(self.sealed[seat])
        self.sealed = {}
        self.turn = (self.turn or 0) + 1
        self.advance()

    def view(self, seat: int | None) -> View:
        if self.position is not None:
            return {"text": self.position}
        if seat is None:
            return {}
        if self.kind.provides_information_state_string:
            return {"text": self.state.information_state_string(seat)}
        return {"text": self.state.observation_string(seat)}

    def payoffs(self) -> list[float]:
        return list(self.state.returns())

    def outcome(self) -> dict[str, Any]:
        payoffs = self.payoffs()
        if self.kind.short_name in PARTNERSHIPS:
            return {"payoffs": payoffs, "teams": [seat % 2 for seat in range(len(payoffs))]}
        if self.kind.short_name in CHANGING_TEAMS:
            return {"payoffs": payoffs, "teams": [int(payoff > 0) for payoff in payoffs]}
        return {"payoffs": payoffs}

    def redeal(self, seat: int, random: Random) -> None:
        self.random = random
        if not self.is_open and not self.state.is_terminal():
            self.state = self.state.resample_from_infostate(seat, random.random)
            self.advance()

    def observe(self, seat: int) -> tuple[list[float], list[int]]:
        if self.kind.provides_information_state_tensor:
            numbers = self.state.information_state_tensor(seat)
        else:
            numbers = self.state.observation_tensor(seat)
        return numbers, list(self.moves.get(seat, {}).values())

    def bot_action(self, bot: str, seat: int, random: Random) -> Action:
        """`house` is OpenSpiel's MCTS, in games in which it can see nothing that its seat cannot."""
        rollouts = pyspiel.RandomRolloutEvaluator(1, random.getrandbits(31))
        # The constant of exploration is for payoffs from -1 to 1.
        exploration = self.game.max_utility() - self.game.min_utility()
        search = pyspiel.MCTSBot(
            self.game,
            rollouts,
            exploration,
            max(simulations(str(self.game)), SIMULATIONS[0]),
            SEARCH_MEGABYTES,
            True,
            random.getrandbits(31),
            False,
        )
        chosen = search.step(self.state)
        name = next(name for name, id in self.moves[seat].items() if id == chosen)
        return {"type": "move", "data": {"name": name}}


def load_game(name: str, parameters: dict[str, Any]) -> Any:
    try:
        return pyspiel.load_game(name, parameters)
    except pyspiel.SpielError as error:
        raise ValueError(f"OpenSpiel says: {error}".splitlines()[0]) from None


def to_parameters(name: str) -> dict[str, Any]:
    """Those in a name such as `go(board_size=9)`."""
    parameters = dict(pyspiel.game_parameters_from_string(name))
    del parameters["name"]
    return parameters


def is_open(kind: Any) -> bool:
    return bool(kind.information != Type.Information.IMPERFECT_INFORMATION)


def draws_own_chance(kind: Any) -> bool:
    return bool(kind.chance_mode == Type.ChanceMode.SAMPLED_STOCHASTIC)


def tensor_size(game: Any) -> int | None:
    kind = game.get_type()
    try:
        if kind.provides_information_state_tensor:
            return int(game.information_state_tensor_size())
        return int(game.observation_tensor_size()) if kind.provides_observation_tensor else None
    except pyspiel.SpielError:
        return None


@functools.cache
def simulations(game: str) -> int:
    """Fewer for a game whose random matches are long."""
    random = Random(0)
    state = pyspiel.load_game(game).new_initial_state()
    moves = 1
    while not state.is_terminal() and moves <= SEARCH_MOVES:
        state.apply_action(random.choice(state.legal_actions()))
        moves += 1
    return min(SEARCH_MOVES // moves, SIMULATIONS[-1])


def can_resample(game: Any) -> bool:
    """OpenSpiel has no flag for it, and some games answer with the state that they were given."""
    random = Random(0)
    state = game.new_initial_state()
    while state.is_chance_node():
        state.apply_action(random.choice(state.legal_actions()))
    try:
        others = (state.resample_from_infostate(0, random.random) for _ in range(RESAMPLING_TRIES))
        return any(str(other) != str(state) for other in others)
    except pyspiel.SpielError:
        return False


def sides_of(game: Any) -> str:
    kind = game.get_type()
    if kind.utility == Type.Utility.IDENTICAL:
        return "cooperative"
    return "teams" if kind.short_name in PARTNERSHIPS | CHANGING_TEAMS else "rivals"


def facts_of(game: Any) -> dict[str, Any]:
    kind = game.get_type()
    is_sequential = kind.dynamics == Type.Dynamics.SEQUENTIAL
    has_winner = kind.utility == Type.Utility.ZERO_SUM and game.max_utility() == 1
    is_deterministic = kind.chance_mode == Type.ChanceMode.DETERMINISTIC
    is_long = is_deterministic and game.max_game_length() >= LONG_GAME
    hides_nothing = is_sequential and is_open(kind) and not draws_own_chance(kind)
    can_search = (
        hides_nothing
        and kind.reward_model == Type.RewardModel.TERMINAL
        and simulations(str(game)) in SIMULATIONS
    )
    return {
        "title": kind.long_name,
        "default_seats": game.num_players(),
        "sides": sides_of(game),
        # None of its games has talk, and in some a word would give the game away.
        "talk": False,
        "scored_by_payoff": not has_winner,
        "deterministic": is_deterministic,
        "tournament_settings": {"opening_moves": 4} if is_long else {},
        "perfect_information": is_open(kind),
        "bots": ["house"] if can_search else [],
        "redeals": hides_nothing or (is_sequential and not is_open(kind) and can_resample(game)),
        "encoding_version": None if tensor_size(game) is None else BRIDGE_VERSION,
    }


@functools.cache
def bridge(asked: str) -> type[Game]:
    short_name, bracket, rest = asked.partition("(")
    whole_name = short_name.lower() + bracket + rest
    if short_name.lower() not in pyspiel.registered_names():
        raise ValueError(
            "OpenSpiel has no such game; `arena check --catalogue openspiel` lists them"
        )
    game = load_game(short_name.lower(), to_parameters(whole_name))
    kind = game.get_type()
    if kind.dynamics == Type.Dynamics.MEAN_FIELD:
        raise ValueError("it is a mean-field game, in which no agents meet")
    has_view = kind.provides_information_state_string or kind.provides_observation_string
    if not is_open(kind) and not has_view:
        raise ValueError("it does not say what a seat may know")

    defaults = kind.parameter_specification | game.get_parameters()
    own_seed = SEED_PARAMETERS if draws_own_chance(kind) else ()
    # A file's name is no setting, as a server may take settings from its users.
    spellings = {
        key.lower(): key
        for key, default in defaults.items()
        if type(default) in JSON_TYPES
        and key not in (*SEAT_PARAMETERS, *own_seed)
        and "file" not in key.lower()
    }
    has_seat_parameter = any(key in defaults for key in SEAT_PARAMETERS)
    fewest = min(max(kind.min_num_players, 1), game.num_players())
    most = min(max(kind.max_num_players, game.num_players()), MAX_SEATS)

    class Named(Bridge):
        name = whole_name
        summary = f"This is {kind.long_name}, by the rules of OpenSpiel's {kind.short_name}."
        rules = ("Your view is OpenSpiel's own text. Its player N is seat pN.",)
        seats = range(fewest, most + 1) if has_seat_parameter else game.num_players()
        settings: ClassVar = {key: defaults[spelling] for key, spelling in spellings.items()}
        facts = facts_of(game)
        base = game
        parameter_names = spellings

    return Named


if __name__ == "__main__":
    library = importlib.metadata.version("open_spiel")
    names = sorted(pyspiel.registered_names())
    serve_catalogue(names, bridge, f"OpenSpiel {library}, bridge {BRIDGE_VERSION}")
