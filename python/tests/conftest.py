import json
import subprocess
import sys

import pytest


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test has a working folder and a store of its own."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("ARENA_DATA", str(tmp_path / "data"))
    return tmp_path / "work"


@pytest.fixture
def play(folder):
    """Plays a script, confined, in the first seat of a real match, and returns the record."""

    def play(source, game, *arguments, check=True):
        (folder / "bot.py").write_text(source)
        agent = f"mine=cmd:{sys.executable} bot.py"
        command = ["play", game, agent, *arguments, "--timeout=60s", "--record=match.json"]
        done = subprocess.run(
            [sys.executable, "-m", "arena", *command], capture_output=True, check=False
        )
        assert done.returncode == 0, done.stderr
        record = json.loads((folder / "match.json").read_text())
        assert not check or record["seats"][0]["faults"] == 0, record["stderr"]
        return record

    return play
