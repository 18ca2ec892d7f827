"""Running tournaments and reading them, as records that `pandas.DataFrame` takes.

The command does the work in a process of its own, so its confinement, store and Ctrl-C all apply.
"""

import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from arena._errors import SetupError, TournamentError
from arena._game import to_json

Record = dict[str, Any]
Folder = str | os.PathLike[str] | None
#: An agent as it is typed on the command line, or the path of a Python script.
Agent = str | os.PathLike[str]


class Tournament:
    """A tournament's results. `summary` is all that `arena tournament --json` prints."""

    def __init__(self, summary: Record, data: Folder) -> None:
        self.summary = summary
        self.id: str = summary["tournament_id"]
        #: Why it stopped, such as "decided".
        self.ending: str = summary["ending"]
        #: The verdicts, as sentences.
        self.findings: list[str] = summary["findings"]
        self._data = data

    @property
    def standings(self) -> list[Record]:
        """A record for each game and agent."""
        tables = self.summary["games"].items()
        return [{"game": game, **_flat(row)} for game, rows in tables for row in rows]

    @property
    def overall(self) -> list[Record]:
        """A record for each agent that played every game."""
        return [_flat(row) for row in self.summary["overall"]]

    @property
    def pairs(self) -> list[Record]:
        """A record for each game and pair of agents, with its `verdict` and `lead`."""
        return [_flat(pair) for pair in self.summary["pairs"]]

    def matches(self) -> list[Record]:
        """A record for each seat of each match."""
        listed = json.loads(
            _output(["list", "matches", "--tournament", self.id, "--json"], self._data)
        )
        records = []
        for match in listed:
            seats = match.pop("seats")
            records += [{**match, "seat": number, **seat} for number, seat in enumerate(seats)]
        return records

    def decisions(self, game: str | None = None) -> Iterator[Record]:
        """A record for each move, as `arena export` writes them."""
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "decisions.jsonl")
            _output(["export", self.id, *_flags({"decisions": file, "game": game})], self._data)
            with file.open(encoding="utf-8") as lines:
                yield from map(json.loads, lines)

    def __str__(self) -> str:
        faulty = [row for row in self.standings if row["faults"]]
        faults = [
            f"{it['game']}: {it['agent']} failed to move {it['faults']} times." for it in faulty
        ]
        return "\n".join(self.findings + faults)

    def __repr__(self) -> str:
        return f"<Tournament {self.id}: {self.ending} after {self.summary['matches']} matches>"


def tournament(
    games: str | Sequence[str] = (),
    agents: Mapping[str, Agent] | Sequence[Agent] = (),
    *,
    settings: Mapping[str, Any] | None = None,
    data: Folder = None,
    **flags: Any,
) -> Tournament:
    """Runs `arena tournament`. Further keywords are its flags, such as `max_matches=1000`.

    An agent is written as on the command line, or is the `Path` of a script, which this Python
    runs. The keys of `settings` are `GAME.KEY`; with one game, `KEY` will do.
    """
    games = [games] if isinstance(games, str) else list(games)
    changes = []
    for key, value in (settings or {}).items():
        prefix = f"{games[0]}." if len(games) == 1 and "." not in key else ""
        changes.append(f"{prefix}{key}={value if isinstance(value, str) else to_json(value)}")
    arguments = _flags({"game": games, "agent": _entrants(agents), "set": changes}) + _flags(flags)

    if flags.get("dry_run"):
        raise TournamentError("a dry run has no standings; use `arena tournament --dry-run`")
    output, error = _run(["tournament", "--json", *arguments], data)
    result = Tournament(json.loads(output), data) if output else None
    if error is not None or result is None:
        raise TournamentError(error or "nothing was played", result)
    return result


def read_tournament(id: str, *, data: Folder = None) -> Tournament:
    """A tournament that was played earlier, or that is still running."""
    return Tournament(json.loads(_output(["tournament", f"--show={id}", "--json"], data)), data)


def _entrants(agents: Mapping[str, Agent] | Sequence[Agent]) -> list[str]:
    def typed(agent: Agent) -> str:
        is_typed = isinstance(agent, str)
        if not isinstance(agent, str | os.PathLike) or (is_typed and Path(agent).is_file()):
            raise SetupError(f"an agent is such as 'bot:house' or Path('bot.py'), not {agent!r}")
        return str(agent) if is_typed else "cmd:" + shlex.join([sys.executable, os.fspath(agent)])

    if isinstance(agents, Mapping):
        return [f"{name}={typed(agent)}" for name, agent in agents.items()]
    if isinstance(agents, str):
        raise TypeError("agents is a list or a dict, not one string")
    return [
        f"{Path(it).stem}={typed(it)}" if isinstance(it, os.PathLike) else typed(it)
        for it in agents
    ]


def _flags(flags: Mapping[str, Any]) -> list[str]:
    words = []
    for name, values in flags.items():
        flag = "--" + name.replace("_", "-")
        for value in values if isinstance(values, list | tuple) else [values]:
            if value is not None and value is not False:
                words.append(flag if value is True else f"{flag}={value}")
    return words


def _flat(record: Record, prefix: str = "") -> Record:
    """Spreads `{"lead": {"value": 1, "low": 0}}` into the columns `lead` and `lead_low`."""
    flat: Record = {}
    for key, value in record.items():
        name = prefix.removesuffix("_") if prefix and key == "value" else prefix + key
        flat |= _flat(value, f"{name}_") if isinstance(value, dict) else {name: value}
    return flat


def _run(arguments: list[str], data: Folder, shows_notes: bool = True) -> tuple[str, str | None]:
    """Returns the command's output and, if it failed, why."""
    command = [sys.executable, "-m", "arena", *_flags({"data": data}), *arguments]
    notes = []
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        with subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        ) as process:
            assert process.stderr is not None
            try:
                for line in process.stderr:
                    notes.append(line)
                    if shows_notes:
                        sys.stderr.write(line)
            except BaseException:
                process.send_signal(signal.SIGINT)
                raise
        output.seek(0)
        why = "".join(notes).strip() or f"arena ended with status {process.returncode}"
        return output.read(), why if process.returncode else None


def _output(arguments: list[str], data: Folder) -> str:
    output, error = _run(arguments, data, shows_notes=False)
    if error is not None:
        raise TournamentError(error)
    return output
