"""TextArena's games, as `textarena:NAME`. A move is free text, which the game itself judges."""

import contextlib
import functools
import importlib
import importlib.metadata
import inspect
import random as shared_random
import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any, ClassVar

import nltk
import numpy as np
import textarena
from textarena.envs.registration import ENV_REGISTRY

from arena._match import Action
from arena._plugin import serve_catalogue
from arena._rules import JSON_TYPES, Game, View

# It rises whenever this module would make another match of a seed and its moves.
BRIDGE_VERSION = 1
MAX_SEATS = 15
MAX_MOVE_LENGTH = 4000
# A view has the game's prompt, and this many characters of what has been said since.
MAX_TRANSCRIPT_LENGTH = 20_000
# A few games have no limit of their own.
MAX_MOVES = 5000
# TextArena does not say which of its games these are.
COOPERATIVE = {"HanabiEnv"}
TEAMS = {"CodenamesEnv", "SecretMafiaEnv", "TabooEnv"}
# These ask a hosted model, which costs money and would not answer the same in a replay.
HOSTED_JUDGE = re.compile(r"OpenRouter|Jury")

BRACKETED = re.compile(r"\[[^\[\]\n]{1,60}\]")
LISTED_MOVES = re.compile(
    r"(?:available|valid|legal|possible) (?:moves|actions)\s*:(.*)", re.IGNORECASE
)
Kind = textarena.ObservationType


def refuse_download(*_: Any, **__: Any) -> None:
    """Some games would fetch word lists as they load. Whether to is for the user to say."""


def missing_words(error: LookupError) -> ValueError:
    package = re.search(r"nltk\.download\('(\w+)'\)", str(error))
    return ValueError(
        f"it needs word lists: python3 -m nltk.downloader {package[1] if package else 'words'}"
    )


class Bridge(Game):
    actions: ClassVar = {
        "reply": (
            "Your whole answer, in the form that the game asks for.",
            {"text": {"type": "string", "maxLength": MAX_MOVE_LENGTH}},
        )
    }

    #: TextArena's name for it, and that of its class.
    env_id: ClassVar[str]
    class_name: ClassVar[str]

    def __init__(self, seats: int, random: Random, **settings: Any) -> None:
        seed = random.getrandbits(32)
        self.generators = Random(seed).getstate(), np.random.RandomState(seed).get_state()
        with self.own_chance():
            self.env = textarena.make(self.env_id, **settings)
            self.env.reset(num_players=seats, seed=seed)
        self.transcripts: dict[int | None, list[tuple[Any, str]]] = {
            viewer: [] for viewer in [*range(seats), None]
        }
        self.moves = 0
        self.is_over = bool(self.env.state.done)
        self.logged = 0
        self.pass_on_messages()

    @contextlib.contextmanager
    def own_chance(self) -> Iterator[None]:
        """TextArena draws from the generators that all matches share."""
        shared_random.setstate(self.generators[0])
        np.random.set_state(self.generators[1])
        yield
        self.generators = shared_random.getstate(), np.random.get_state()

    def pass_on_messages(self) -> None:
        """The log has the order of the messages, and the seats' inboxes say who got each."""
        state = self.env.state
        inboxes = state.observations
        for sender, text in state.logs[self.logged :]:
            seats = [seat for seat, it in inboxes.items() if it and it[0][:2] == (sender, text)]
            kinds = [inboxes[seat].pop(0)[2] for seat in seats]
            if seats:
                self.deliver(seats, sender, text, kinds[0])
        for seat, inbox in inboxes.items():
            while inbox:
                self.deliver([seat], *inbox.pop(0))
        self.logged = len(state.logs)

    def deliver(self, seats: list[int], sender: int, text: str, kind: Any) -> None:
        is_public = len(seats) == len(self.transcripts) - 1
        is_players = sender != textarena.GAME_ID
        speaker = (
            self.env.state.role_mapping.get(sender, f"Player {sender}") if is_players else "GAME"
        )
        # A player's later lines cannot pass for the game's.
        quoted = text.replace("\n", "\n  ") if is_players else text
        for viewer in [*seats, None] if is_public else seats:
            transcript = self.transcripts[viewer]
            if kind == Kind.GAME_BOARD:
                transcript[:] = [line for line in transcript if line[0] != Kind.GAME_BOARD]
            transcript.append((kind, f"[{speaker}] {quoted}"))
        self.tell(
            f"says {text}" if is_players else text,
            player=sender if is_players else None,
            to=None if is_public else seats,
            reveals=True,
            type=kind.name.lower(),
        )

    def to_act(self) -> list[int]:
        return [] if self.is_over or self.moves >= MAX_MOVES else [self.env.state.current_player_id]

    def listed_moves(self, seat: int) -> list[str]:
        """The moves that the game has just named, if it has."""
        for kind, line in reversed(self.transcripts[seat]):
            if kind == Kind.PLAYER_ACTION:
                break
            if kind != Kind.PROMPT and (listed := LISTED_MOVES.search(line)):
                return BRACKETED.findall(listed[1])
        return []

    def legal_actions(self, seat: int) -> list[Action]:
        """Any text may be sent. The offers are the listed moves, or else the prompt's example."""
        prompts = (
            line.partition("] ")[2] for kind, line in self.transcripts[seat] if kind == Kind.PROMPT
        )
        first, *others = (
            self.listed_moves(seat) or BRACKETED.findall(" ".join(prompts))[:1] or ["[pass]"]
        )
        free = {"type": "reply", "data": {"text": first, "max_length": MAX_MOVE_LENGTH}}
        return [free, *({"type": "reply", "data": {"text": text}} for text in others)]

    def play(self, seat: int, action: Action) -> None:
        with self.own_chance():
            self.is_over, _ = self.env.step(action["data"]["text"])
        self.moves += 1
        self.pass_on_messages()
        reason = self.env.state.game_info[0].get("reason") if self.is_over else None
        if reason:
            self.tell(str(reason), reveals=True, type="ending")

    def view(self, seat: int | None) -> View:
        transcript = self.transcripts[seat]
        prompt = "\n".join(line for kind, line in transcript if kind == Kind.PROMPT)
        since = "\n".join(line for kind, line in transcript if kind != Kind.PROMPT)
        return {"text": f"{prompt}\n{since[-MAX_TRANSCRIPT_LENGTH:]}".strip()}

    def payoffs(self) -> list[float]:
        rewards = self.env.state.rewards if self.is_over else {}
        return [rewards.get(seat, 0) for seat in range(len(self.transcripts) - 1)]

    def outcome(self) -> dict[str, Any]:
        payoffs = self.payoffs()
        roles = [str(info["role"]) for info in self.env.state.game_info.values()]
        has_roles = any(not role.startswith("Player") for role in roles)
        return {
            "payoffs": payoffs,
            "teams": [int(it > 0) for it in payoffs] if self.class_name in TEAMS else [],
            "roles": roles if has_roles else [],
            "capped": not self.is_over,
        }


def seat_counts(env_id: str) -> list[int]:
    """A game says how many may play only by refusing the other numbers."""
    counts = []
    for seats in range(1, MAX_SEATS + 1):
        try:
            env = textarena.make(env_id)
            env.reset(num_players=seats, seed=0)
            counts += [seats] if env.state.num_players == seats else []
        except (AssertionError, ValueError):
            if counts:
                break
    return counts


@functools.cache
def bridge(asked: str) -> type[Game]:
    ids = {id.lower(): id for id in ENV_REGISTRY}
    found: str = ids.get(asked.lower()) or ids.get(f"{asked.lower()}-v0", "")
    if not found:
        raise ValueError(
            "TextArena has no such game; `arena check --catalogue textarena` lists them"
        )
    spec = ENV_REGISTRY[found]
    module_name, _, env_class = spec.entry_point.partition(":")
    try:
        module = importlib.import_module(module_name)
        files = Path(inspect.getfile(module)).parent.rglob("*.py")
        source = "".join(file.read_text(encoding="utf-8") for file in files)
        if HOSTED_JUDGE.search(source):
            raise ValueError("it needs a hosted model as its judge")
        counts = seat_counts(found)
    except ModuleNotFoundError as error:
        raise ValueError(f"it needs the module {error.name}") from None
    except SyntaxError as error:
        raise ValueError(f"this Python cannot read its source, though 3.12 may: {error}") from None
    except (KeyError, IndexError):
        raise
    except LookupError as error:
        raise missing_words(error) from None
    if not counts:
        raise ValueError("it does not start with any number of players")

    is_solo = counts == [1]
    sides = (
        "cooperative" if env_class in COOPERATIVE else "teams" if env_class in TEAMS else "rivals"
    )

    class Named(Bridge):
        name = found[: len(asked)]
        summary = f"This is TextArena's {found}. Your view has its rules."
        rules = ("Send any text as your reply. The game judges it, and may penalise a mistake.",)
        seats = range(counts[0], counts[-1] + 1)
        settings: ClassVar = {
            key: default
            for key, default in spec.kwargs.items()
            if type(default) in JSON_TYPES and key.islower() and "path" not in key
        }
        facts: ClassVar = {
            "title": found,
            "sides": sides,
            # A game that has talk carries it in its moves.
            "talk": False,
            "view_has_history": True,
            "deterministic": "random" not in source,
            # Arena cannot tell which text would be a legal opening.
            "tournament_settings": {"opening_moves": 0},
            "payoff_range": [-1, 1] if is_solo else None,
        }
        env_id = found
        class_name = env_class

    return Named


if __name__ == "__main__":
    nltk.download = refuse_download
    library = importlib.metadata.version("textarena")
    names = sorted(id.removesuffix("-v0") for id in ENV_REGISTRY if id.endswith("-v0"))
    serve_catalogue(names, bridge, f"TextArena {library}, bridge {BRIDGE_VERSION}")
