//! A match in words, with every card face up.

use std::io::{self, Write};

use arena_agents::match_loop::{Journal, Unrecorded};
use arena_engine::{Entry, Registry, Table};
use arena_referee::{Line, Log, MatchHeader, Narrator, Record};
use async_trait::async_trait;

use crate::terminal::{printable, table};

pub(crate) struct PlayByPlay {
    narrator: Narrator,
    show_thoughts: bool,
    turn: Option<u32>,
    lines_told: usize,
}

#[async_trait]
impl Journal for PlayByPlay {
    async fn update(&mut self, _: &mut Table, log: &Log) -> Result<(), Unrecorded> {
        for line in log.since(std::mem::replace(&mut self.lines_told, log.end())) {
            // A reader that has gone away, such as `head`, is no reason to lose the match.
            let _ = self.write(&mut io::stdout(), &line);
        }
        Ok(())
    }
}

impl PlayByPlay {
    pub(crate) fn new(registry: &Registry, header: &MatchHeader, show_thoughts: bool) -> Self {
        let narrator = Narrator::new(registry, &header.game, header.names());
        Self { narrator, show_thoughts, turn: None, lines_told: 0 }
    }

    pub(crate) fn write(&mut self, out: &mut impl Write, line: &Line) -> io::Result<()> {
        if matches!(line.entry, Entry::Thought { .. }) && !self.show_thoughts {
            return Ok(());
        }
        let Some(text) = self.narrator.tell_entry(&line.entry) else { return Ok(()) };
        if self.turn.replace(line.turn).is_some_and(|turn| turn != line.turn) {
            writeln!(out)?;
        }
        match line.entry {
            Entry::Event { .. } => {
                text.split('\n').try_for_each(|line| writeln!(out, "{}", printable(line)))
            }
            _ => writeln!(out, "  {}", printable(&text)),
        }
    }
}

/// What the seats wrote to stderr, at most `max_lines` from the end of each, then the result.
pub(crate) fn write_ending(
    out: &mut impl Write,
    record: &Record,
    max_lines: usize,
) -> io::Result<()> {
    let summary = &record.summary;
    for (seat, stderr) in
        summary.header.seats.iter().zip(&record.stderr).filter(|(_, text)| !text.is_empty())
    {
        let skipped = stderr.lines().count().saturating_sub(max_lines);
        let part = if skipped > 0 { "The end of the" } else { "The" };
        writeln!(out, "\n{part} stderr of {}:", printable(&seat.agent))?;
        for line in stderr.lines().skip(skipped) {
            writeln!(out, "  | {}", printable(line))?;
        }
    }

    let mut seats: Vec<_> =
        summary.result.standings.iter().zip(&summary.header.seats).zip(0..).collect();
    seats.sort_by_key(|((standing, _), _)| standing.rank);
    let rows = seats.into_iter().map(|((standing, seat), index)| {
        [
            standing.rank.to_string(),
            format!("p{index}"),
            seat.agent.clone(),
            format!("{:+}", standing.payoff),
            seat.faults.to_string(),
        ]
    });
    writeln!(out, "\n{}", table(&[">Rank", "Seat", "Agent", ">Payoff", ">Faults"], rows))?;
    for seat in summary.header.seats.iter().filter(|seat| !seat.spend.is_nothing()) {
        writeln!(out, "{} used {}", printable(&seat.agent), seat.spend)?;
    }
    writeln!(out, "\nMatch {}\nSeed {}", summary.header.match_id, summary.header.seed)
}
