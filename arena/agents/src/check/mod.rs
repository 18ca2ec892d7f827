//! Trying an agent against built-in bots, to say what is wrong with its answers.

mod findings;
mod tap;

use std::sync::Arc;

use arena_core::Seed;
use arena_engine::{Entry, Setup};
use parking_lot::Mutex;

use crate::AgentSpec;
use crate::llm::Models;
use crate::match_loop::{MatchError, Options, new_header, play};
pub use findings::Findings;
use tap::Tap;

/// From two seats, against a bot that plays well and one that does anything.
const MIN_MATCHES: u32 = 2;
const MAX_MATCHES: u32 = 10;

/// Asks the agent for up to `max_moves` moves. A jailed program runs on `core`.
pub async fn examine(
    spec: &AgentSpec,
    setup: &Setup,
    models: &Models,
    max_moves: u32,
    core: Option<usize>,
) -> Result<Findings, MatchError> {
    let findings =
        Arc::new(Mutex::new(Findings { game: setup.game().name().into(), ..Findings::default() }));
    let found = || findings.lock();
    for number in 0..MAX_MATCHES {
        let (moves, is_stuck) = {
            let found = found();
            (found.moves, found.is_stuck)
        };
        if is_stuck || moves >= max_moves {
            break;
        }
        let budget = max_moves.div_ceil(MIN_MATCHES).min(max_moves - moves);
        let mut player = spec.seated(models);
        player.agent =
            player.agent.map(|agent| Box::new(Tap::new(agent, findings.clone(), budget)) as _);
        let opponent = |seat: usize| {
            AgentSpec::bot(["house", "random"][(seat + number as usize) % 2]).seated(models)
        };
        let mut players: Vec<_> = (0..setup.seats() - 1).map(opponent).collect();
        let seat = number as usize % setup.seats();
        players.insert(seat, player);

        let mut seated: Vec<_> = players.iter_mut().collect();
        let seats = seated.iter().map(|seated| seated.record.clone()).collect();
        let header = new_header(setup, Seed::from_number(number.into()), seats);
        let mut record =
            play(setup, header, &mut seated, Options { core, ..Options::default() }).await?;
        let mut found = found();
        found.matches += 1;
        found.stderr = record.stderr.swap_remove(seat);
        // A built-in bot has no messages to watch.
        for line in record.log.lines().filter(|_| spec.bot_name().is_some()) {
            match &line.entry {
                Entry::Action { seat: mover, .. } if mover.index() == seat => found.moves += 1,
                Entry::Fault { seat: mover, code, message } if mover.index() == seat => {
                    found.note(code, message, None, None)
                }
                _ => {}
            }
        }
    }
    Ok(std::mem::take(&mut found()))
}
