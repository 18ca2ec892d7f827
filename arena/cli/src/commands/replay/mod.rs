//! `arena replay`

mod decisions;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use arena_agents::AgentSpec;
use arena_agents::match_loop::review;
use arena_core::{Seat, SeatSet};
use arena_referee::replay::verify;
use arena_referee::{Record, Summary, Timeout};
use clap::Args;

use super::grants::GrantOptions;
use super::options::ModelOptions;
use crate::play_by_play::{PlayByPlay, write_ending};
use crate::signals::until_interrupted;
use crate::terminal::{print_json, printable};
use crate::{Context, wrong_usage};

/// Show a finished match, go over one seat's decisions, or check it against the rules
#[derive(Args)]
#[command(after_help = "Examples:
  arena replay match.json
  arena replay match.json --html match.html
  arena replay match.json --turn 7 --seat p1
  arena replay match.json --seat mine --ask 'cmd:python3 new_bot.py'")]
pub(crate) struct Replay {
    /// A record file, or the id of a stored match
    #[arg(value_name = "FILE|ID")]
    source: String,

    /// Play the moves again from the seed, and fail unless every event and the result agree
    #[arg(long, conflicts_with_all = ["turn", "seat", "ask"])]
    verify: bool,

    /// Show only this hand or turn
    #[arg(long, value_name = "N")]
    turn: Option<u32>,

    /// Show this seat's requests, replies, stderr and timing: p0, 0, or its agent's name
    #[arg(long, value_name = "S")]
    seat: Option<String>,

    /// Put the seat's requests to this agent too, and show where it differs
    #[arg(long, value_name = "AGENT")]
    ask: Option<AgentSpec>,

    /// The time that the agent of --ask has for a move, or `none` for a debugger
    #[arg(long, value_name = "TIME", requires = "ask")]
    timeout: Option<Timeout>,

    #[command(flatten)]
    model_options: ModelOptions,

    /// Show the agents' thoughts too
    #[arg(long)]
    thoughts: bool,

    /// Print the whole record, which can be saved as a record file
    #[arg(long, conflicts_with_all = ["verify", "turn", "seat", "ask"])]
    json: bool,

    /// Write a page that plays the match, with all its secrets, and needs no other file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["verify", "turn", "seat", "ask", "json"])]
    html: Option<PathBuf>,

    #[command(flatten)]
    grants: GrantOptions,
}

impl Replay {
    pub(super) fn run(mut self, context: &Context) -> Result<()> {
        let source = Some(Path::new(&self.source));
        context.check_outputs(&[("--html", self.html.as_deref())], &[("the record", source)])?;
        // The record has the cards that the other agent is to play against.
        self.grants.prepare(context, self.ask.as_mut_slice(), &[Path::new(&self.source)])?;
        let record = context.load_match(&self.source)?.0;
        if let Some(path) = &self.html {
            let page = arena_pages::replay_page(&context.registry, &record);
            let written = std::fs::write(path, page.html);
            return written.with_context(|| format!("{} cannot be written", path.display()));
        }
        if self.json {
            return Ok(print_json(&record)?);
        }
        let mut out = BufWriter::new(io::stdout());
        if self.verify {
            let verified = verify(&context.registry, &record);
            let actions = verified.with_context(|| format!("{} does not verify", self.source))?;
            writeln!(
                out,
                "Verified: the seed and the {actions} moves give the recorded events and result."
            )?;
            return Ok(out.flush()?);
        }
        let seat = self.chosen_seat(&record.summary)?;
        if self.turn.is_some() || seat.is_none() {
            self.tell(&mut out, context, &record)?;
        }
        match seat {
            Some(seat) => self.go_over(&mut out, context, &record, seat)?,
            None if self.turn.is_none() => write_ending(&mut out, &record, usize::MAX)?,
            None => {}
        }
        Ok(out.flush()?)
    }

    /// With `--ask`, the only seat that no built-in bot held goes without saying.
    fn chosen_seat(&self, summary: &Summary) -> Result<Option<Seat>> {
        let seats = SeatSet::all(summary.header.seats.len());
        let seat_record = |seat: Seat| &summary.header.seats[seat.index()];
        let fits = |seat: &Seat| match &self.seat {
            Some(text) => {
                text.trim_start_matches(['p', 'P']).parse() == Ok(seat.index())
                    || seat_record(*seat).agent == *text
            }
            None => seat_record(*seat).bot.is_none(),
        };
        match seats.iter().filter(fits).collect::<Vec<_>>()[..] {
            _ if self.seat.is_none() && self.ask.is_none() => Ok(None),
            [seat] => Ok(Some(seat)),
            _ => {
                let seats: Vec<_> = seats
                    .iter()
                    .map(|seat| format!("{seat} ({})", seat_record(seat).agent))
                    .collect();
                Err(wrong_usage(format!("--seat must name one of {}", seats.join(", "))))
            }
        }
    }

    fn tell(&self, out: &mut impl Write, context: &Context, record: &Record) -> Result<()> {
        let mut lines = record
            .log
            .lines()
            .filter(|line| self.turn.is_none_or(|turn| line.turn == turn))
            .peekable();
        if self.turn.is_some() && lines.peek().is_none() {
            let turn_at = |index| record.log.since(index).next().map_or(0, |line| line.turn);
            let last = turn_at(record.log.end().saturating_sub(1));
            return Err(wrong_usage(format!("its turns are {} to {last}", turn_at(0))));
        }
        let mut story = PlayByPlay::new(&context.registry, &record.summary.header, self.thoughts);
        Ok(lines.try_for_each(|line| story.write(out, &line))?)
    }

    fn go_over(
        &self,
        out: &mut impl Write,
        context: &Context,
        record: &Record,
        seat: Seat,
    ) -> Result<()> {
        let setup = record
            .summary
            .header
            .set_up(&context.registry)
            .context("its requests cannot be made again")?;
        let models = self.model_options.models(context, &self.ask)?;
        let mut other = self
            .ask
            .clone()
            .map(|spec| AgentSpec { timeout: self.timeout, ..spec }.seated(&models));
        let reviewing = review(&setup, record, seat, self.turn, other.as_mut());
        let decisions = until_interrupted(reviewing)?.context("interrupted")??;

        let agent = format!("{} ({seat})", record.summary.header.seats[seat.index()].agent);
        let other = self.ask.as_ref().map(AgentSpec::name);
        let is_brief = other.is_some() && self.turn.is_none();
        for decision in decisions.iter().filter(|decision| !is_brief || decision.differs()) {
            decisions::write(out, &agent, decision, other.as_deref())?;
        }
        let all = decisions.len();
        let differing = decisions.iter().filter(|decision| decision.differs()).count();
        let conclusion = match other {
            _ if all == 0 => format!("{agent} had no decision to make."),
            Some(other) => {
                format!("{other} differs from {agent} in {differing} of {all} decisions.")
            }
            None => return Ok(()),
        };
        Ok(writeln!(out, "\n{}", printable(&conclusion))?)
    }
}
