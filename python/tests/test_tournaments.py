import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import arena


def test_a_script_is_entered_and_pandas_reads_the_results(folder):
    script = folder / "my bot.py"
    script.write_text("import arena\narena.run(lambda state, legal: legal[0])")
    result = arena.tournament(
        "liars_dice", {"mine": script, "house": "bot:house"}, settings={"dice": 3}, seed=1
    )
    assert result.ending == "decided"
    assert "house beats mine" in str(result)

    standings = pd.DataFrame(result.standings).set_index("agent")
    assert standings.loc["house", "place"] == 1 and standings.faults.sum() == 0
    (pair,) = pd.DataFrame(result.pairs).itertuples()
    assert pair.lead_low <= pair.lead <= pair.lead_high
    matches = pd.DataFrame(result.matches())
    assert (matches[matches.agent == "house"]["rank"] == 1).mean() == standings.loc[
        "house", "score"
    ]
    decisions = pd.DataFrame(result.decisions())
    assert set(decisions.match_id) == set(matches.match_id)
    assert max(state["total_dice"] for state in decisions.state) == 6
    assert arena.read_tournament(result.id).standings == result.standings


def test_a_refused_tournament_raises_with_the_cause():
    with pytest.raises(arena.TournamentError, match="no bot .nobody.") as refusal:
        arena.tournament("liars_dice", ["bot:house", "bot:nobody"])
    assert refusal.value.tournament is None


def test_a_withdrawal_raises_and_keeps_the_standings(folder):
    (folder / "broken.py").write_text("import no_such_module")
    with pytest.raises(arena.TournamentError, match="no_such_module") as failure:
        arena.tournament("liars_dice", [Path("broken.py"), "bot:house", "bot:honest"], blocks=2)
    assert len(failure.value.tournament.standings) == 3


def test_the_command_is_installed_and_has_its_exit_codes():
    command = Path(sys.executable).with_name("arena")
    assert (
        subprocess.check_output([command, "--version"], text=True) == f"arena {arena.__version__}\n"
    )
    assert subprocess.call([command, "play", "chess", "bot:house"]) == 2
