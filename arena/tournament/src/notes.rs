//! What a reader of the tables should know, beyond the findings. The terminal and the report both show it.

use arena_referee::dollars;
use itertools::Itertools;

use crate::standings::Conduct;
use crate::{GameInfo, Results, Row, Standings, TotalSpend};

/// A start that takes less than this is not worth a note, however quick the program's moves are.
const SLOW_START_MICROS: u64 = 10_000;

impl GameInfo {
    /// The notes under this game's table, which has these `rows`.
    pub fn notes(&self, rows: &[Row]) -> Vec<String> {
        let spare_seats = match self.with_fillers {
            _ if rows.len() < self.seats && self.with_fillers > 0 => {
                Some("House bots took the spare seats, and the rest of the winnings.".into())
            }
            0 => None,
            some => Some(format!("House bots took spare seats in {some} of the matches.")),
        };
        let luck = rows.iter().any(|row| row.without_luck.is_some()).then(|| {
            "Scores, leads and verdicts have luck taken out. \"With luck\" is as the matches fell.".into()
        });
        let cooperation = rows.iter().any(|row| row.cross_play.is_some()).then(|| {
            "Scores and verdicts are of self-play. \"Cross-play\" is beside the other entrants."
                .into()
        });
        spare_seats.into_iter().chain(luck).chain(cooperation).collect()
    }
}

impl Standings {
    fn spend_in_words(&self) -> Option<String> {
        let TotalSpend { calls, tokens, usd } = Some(self.spend).filter(|spend| spend.calls > 0)?;
        let money = if usd > 0.0 { format!(", {}", dollars(usd)) } else { String::new() };
        let scored = self.scored_spend();
        let share = if usd > 0.0 {
            scored.usd / usd
        } else {
            scored.tokens() as f64 / tokens.max(1) as f64
        };
        Some(format!(
            "Spent in all: {calls} calls, {tokens} tokens{money}. {:.0}% of that went into scored matches.",
            (100.0 * share + 1e-3).floor()
        ))
    }
}

impl Results {
    /// The notes on the whole tournament.
    pub fn notes(&self) -> Vec<String> {
        let standings = &self.standings;
        let mut notes = Vec::new();
        if standings.agents().count() > standings.overall.len() {
            notes.push("Only the agents that played every game are ranked overall.".into());
        }
        notes.extend(standings.spend_in_words());
        for Row { agent, .. } in standings.agents() {
            let own = self.conduct.iter().filter(|conduct| conduct.agent == *agent).collect_vec();
            let faulty_match = own.iter().find_map(|conduct| conduct.faulty_match);
            notes.extend(
                faulty_match
                    .map(|id| format!("{agent} was at fault; see why with `arena replay {id}`")),
            );
            notes.extend(slow_start(agent, &own));
        }
        notes
    }
}

/// A program's start is taken to be what its first decision of a match takes beyond its others.
fn slow_start(agent: &str, conduct: &[&Conduct]) -> Option<String> {
    let sum = |of: fn(&Conduct) -> u64| conduct.iter().map(|conduct| of(conduct)).sum::<u64>();
    let starts = Some(sum(|it| it.starts)).filter(|&starts| starts > 0)?;
    let in_all = sum(|it| it.thinking.micros);
    let first = sum(|it| it.thinking.first_micros);
    let later_decisions = sum(|it| it.thinking.decisions).saturating_sub(starts);
    let usual = (in_all - first).checked_div(later_decisions).unwrap_or(0);
    let starting = first.saturating_sub(starts * usual);
    (starting >= starts * SLOW_START_MICROS && 3 * starting >= in_all).then(|| {
        format!(
            "{agent} spent {}% of its time starting up, {} ms for each match. `--persistent {}` keeps it \
             running; it then gets fresh deals, since it could remember one.",
            100 * starting / in_all,
            starting / starts / 1000,
            shlex::try_quote(agent).unwrap_or_default(),
        )
    })
}
