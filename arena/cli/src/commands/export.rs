//! `arena export`

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use arena_core::{Seat, Viewer};
use arena_engine::{Call, Entry, Registry};
use arena_protocol::{Json, Tagged};
use arena_referee::replay::Replay;
use arena_referee::{Record, Spend};
use clap::Args;
use itertools::Itertools;
use serde::Serialize;
use uuid::Uuid;

use crate::Context;
use crate::terminal::note;

/// Write every decision of a match or a tournament as a line of JSON, for pandas or DuckDB
#[derive(Args)]
#[command(after_help = "Example:
  arena export ID --decisions decisions.jsonl")]
pub(crate) struct Export {
    /// A record file, or the id of a stored match or tournament
    #[arg(value_name = "FILE|ID")]
    source: String,

    /// The file to write
    #[arg(long, value_name = "FILE.jsonl")]
    decisions: PathBuf,

    /// Of a tournament, only the matches of this game
    #[arg(long)]
    game: Option<String>,
}

/// Every line has every field, and none is null, so that a reader can tell the columns from the first.
#[derive(Serialize)]
struct Decision<'a> {
    match_id: Uuid,
    game: &'a str,
    turn: u32,
    seat: Seat,
    agent: &'a str,
    state: Json,
    legal_actions: Vec<Tagged>,
    action: &'a Tagged,
    outcome: SeatOutcome,
    fault: &'a str,
    thought: &'a str,
    say: &'a str,
    seconds: f64,
    system: &'a str,
    prompt: &'a str,
    reply: &'a str,
    calls: u64,
    earlier_replies: String,
    input_tokens: u64,
    output_tokens: u64,
    usd: f64,
}

#[derive(Serialize)]
struct SeatOutcome {
    rank: u32,
    payoff: arena_core::Payoff,
}

/// What the log has of one seat's decision, besides the move.
#[derive(Clone, Default)]
struct Circumstances {
    /// The log has this once for each seat.
    system: String,
    calls: Vec<Call>,
    fault: String,
    micros: u64,
    thought: String,
    say: String,
}

impl Export {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let path = &self.decisions;
        let source = Some(Path::new(&self.source));
        context.check_outputs(&[("--decisions", Some(path))], &[("the record", source)])?;
        let game = self.game.map(|name| context.registry.get(&name).map_err(crate::wrong_usage));
        let game = game.transpose()?.map(|game| game.name());
        let matches = context.load_matches(&self.source, game)?;
        let unwritable = || format!("{} cannot be written", path.display());
        let mut out = BufWriter::new(File::create(path).with_context(unwritable)?);
        let mut count = 0;
        for played in matches {
            each_decision(&context.registry, &played?.0, |decision| {
                count += 1;
                serde_json::to_writer(&mut out, &decision).with_context(unwritable)?;
                writeln!(out).with_context(unwritable)
            })?;
        }
        out.flush().with_context(unwritable)?;
        note(&format!("{count} decisions are in {}.", path.display()));
        Ok(())
    }
}

fn each_decision(
    registry: &Registry,
    record: &Record,
    mut take: impl FnMut(Decision<'_>) -> Result<()>,
) -> Result<()> {
    let header = &record.summary.header;
    let unplayable = || format!("match {} cannot be played again", header.match_id);
    let mut replay = Replay::of(registry, header).with_context(unplayable)?;
    let mut by_seat = vec![Circumstances::default(); header.seats.len()];
    let mut lines = record.log.lines().peekable();
    while let Some(line) = lines.next() {
        let Some(seat) = line.entry.author().filter(|seat| seat.index() < by_seat.len()) else {
            continue;
        };
        let known = &mut by_seat[seat.index()];
        let action = match &line.entry {
            Entry::Action { action, .. } => action,
            other => {
                known.add(other);
                continue;
            }
        };
        let state = replay.table.view(Viewer::Seat(seat))?;
        let legal_actions = replay.table.offers(seat)?;
        replay.step(&line).with_context(unplayable)?;
        // A built-in bot remarks on its move beforehand, and any other agent after the move's events.
        let is_bot = header.seats[seat.index()].bot.is_some();
        while let Some(next) = lines.next_if(|next| !is_bot && is_remark(&next.entry, seat)) {
            known.add(&next.entry);
        }
        let spend: Spend = known.calls.iter().map(Spend::from).sum();
        let last = known.calls.last();
        let earlier = known.calls.iter().dropping_back(1);
        let standing = record.summary.result.standings[seat.index()];
        take(Decision {
            match_id: header.match_id,
            game: &header.game,
            turn: line.turn,
            seat,
            agent: &header.seats[seat.index()].agent,
            state,
            legal_actions,
            action,
            outcome: SeatOutcome { rank: standing.rank, payoff: standing.payoff },
            fault: &known.fault,
            thought: &known.thought,
            say: &known.say,
            seconds: known.micros as f64 / 1e6,
            system: last.map_or("", |_| &known.system),
            prompt: last.and_then(|call| call.prompt.as_deref()).unwrap_or_default(),
            reply: last.and_then(|call| call.reply.as_deref()).unwrap_or_default(),
            calls: spend.calls,
            earlier_replies: earlier.filter_map(|call| call.reply.as_deref()).join("\n\n"),
            input_tokens: spend.input_tokens,
            output_tokens: spend.output_tokens,
            usd: spend.usd,
        })?;
        *known =
            Circumstances { system: std::mem::take(&mut known.system), ..Circumstances::default() };
    }
    Ok(())
}

/// Whether `entry` may stand between a move of `seat` and its last remark on it.
fn is_remark(entry: &Entry, seat: Seat) -> bool {
    match entry {
        Entry::Thought { seat: author, .. } | Entry::Talk { seat: author, .. } => *author == seat,
        _ => matches!(entry, Entry::Event { .. }),
    }
}

impl Circumstances {
    fn add(&mut self, entry: &Entry) {
        match entry {
            Entry::Call { call, .. } => {
                call.system.iter().for_each(|system| self.system.clone_from(system));
                self.calls.push((**call).clone());
            }
            Entry::Fault { code, .. } => self.fault = code.clone(),
            Entry::Answer { micros, .. } => self.micros = *micros,
            Entry::Thought { text, .. } => self.thought = text.clone(),
            Entry::Talk { text, .. } => self.say = text.clone(),
            Entry::Action { .. } | Entry::Event { .. } => {}
        }
    }
}
