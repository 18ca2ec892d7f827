//! Playing a stored match again.

use arena_core::{Entry, Refusal, Registry, Seat, Setup, SetupError, Table};
use arena_protocol::Json;

use crate::record::{Line, Record, Summary};

#[derive(Debug, thiserror::Error)]
pub enum ReplayError {
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error("log line {line}: {problem}")]
    Diverges { line: usize, problem: String },
    #[error("{0}")]
    Ending(&'static str),
}

pub fn set_up(registry: &Registry, summary: &Summary) -> Result<Setup, ReplayError> {
    let Summary { game, revision, config, seats, .. } = summary;
    Ok(registry.set_up_again(game, *revision, config, seats.len())?)
}

/// Checks that the seed and the actions give exactly the record's events and result. Returns how
/// many actions were played.
pub fn verify(registry: &Registry, record: &Record) -> Result<usize, ReplayError> {
    let summary = &record.summary;
    let mut table = empty_table(registry, summary, true)?;
    let mut expected = table.take_log().into_iter();
    let mut actions = 0;
    for (Line { turn, entry, .. }, line) in record.log.iter().zip(1..) {
        let diverges = |problem| ReplayError::Diverges { line, problem };
        match entry {
            Entry::Action { seat, action } if expected.len() == 0 => {
                let played = table.apply(*seat, action);
                played.map_err(|refusal| {
                    diverges(format!("{seat} cannot play {action}: {refusal}"))
                })?;
                expected = table.take_log().into_iter();
                actions += 1;
            }
            Entry::Action { .. } | Entry::Event { .. } => {}
            _ => continue,
        }
        match expected.next() {
            Some(due) if (due.0, &due.1) == (*turn, entry) => {}
            Some((due_turn, due)) => {
                let (found, due) = (Json::of(entry), Json::of(&due));
                return Err(diverges(format!(
                    "the record has {found} in turn {turn}, but the rules give {due} in turn {due_turn}"
                )));
            }
            None => return Err(diverges(format!("the rules give no event {}", Json::of(entry)))),
        }
    }
    match table.outcome().filter(|_| expected.len() == 0) {
        None => Err(ReplayError::Ending("the log ends before the match does")),
        Some(outcome) if outcome != summary.result => {
            Err(ReplayError::Ending("its result is not the one that its moves give"))
        }
        Some(_) => Ok(actions),
    }
}

/// The table as the match ended.
pub fn final_table(registry: &Registry, record: &Record) -> Result<Box<dyn Table>, ReplayError> {
    let mut table = empty_table(registry, &record.summary, false)?;
    redo(&mut *table, &record.log)?;
    Ok(table)
}

/// The turn in which `seat` lost most of its wealth, and how much, if it lost any.
pub(crate) fn costliest_turn(
    registry: &Registry,
    record: &Record,
    seat: Seat,
) -> Result<Option<(u32, i64)>, ReplayError> {
    let (mut table, mut costs) = (empty_table(registry, &record.summary, false)?, Vec::new());
    for turn in record.log.chunk_by(|a, b| a.turn == b.turn) {
        let before = table.wealth(seat);
        redo(&mut *table, turn)?;
        costs.extend(
            before.zip(table.wealth(seat)).map(|(before, after)| (turn[0].turn, before - after)),
        );
    }
    Ok(costs.into_iter().filter(|&(_, cost)| cost > 0).max_by_key(|&(_, cost)| cost))
}

/// The match at its start, with no bots.
fn empty_table(
    registry: &Registry,
    summary: &Summary,
    logged: bool,
) -> Result<Box<dyn Table>, ReplayError> {
    Ok(set_up(registry, summary)?.start(&summary.seed, &vec![None; summary.seats.len()], logged))
}

/// Plays the moves of `lines` on a new table.
pub(crate) fn redo(table: &mut dyn Table, lines: &[Line]) -> Result<(), ReplayError> {
    for (Line { entry, .. }, line) in lines.iter().zip(1..) {
        if let Entry::Action { seat, action } = entry {
            let refused =
                |refusal: Refusal| ReplayError::Diverges { line, problem: refusal.code.into() };
            table.redo(*seat, action).map_err(refused)?;
        }
    }
    Ok(())
}

/// The whole record of a match among built-in bots, from its seed. The times are not kept.
pub fn recreate(registry: &Registry, summary: Summary) -> Result<Record, ReplayError> {
    let setup = set_up(registry, &summary)?;
    let bots = summary
        .seats
        .iter()
        .map(|seat| setup.game().bot(seat.bot.as_deref().unwrap_or_default()).map(Some));
    let mut table = setup.start(&summary.seed, &bots.collect::<Result<Vec<_>, _>>()?, true);
    table.play_bots(u32::MAX);
    if table.outcome().as_ref() != Some(&summary.result) {
        return Err(ReplayError::Ending(
            "only its result was kept, and the built-in bots have changed since",
        ));
    }
    let log =
        table.take_log().into_iter().map(|(turn, entry)| Line { ms: 0, turn, entry }).collect();
    Ok(Record { stderr: vec![String::new(); summary.seats.len()], summary, log })
}
