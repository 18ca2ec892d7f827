//! Rows of a batch as whole matches, for any game that has an encoding.

use std::sync::Arc;

use arena_core::{Layout, Seat, Seed};

use crate::batch::{MAX_EMPTY_MATCHES, no_move_to_make};
use crate::{BotLimit, GameFailure, RowSetup, Rows, Shard, Table};

type Start = dyn Fn(&Seed, &[Option<&str>]) -> Result<Table, GameFailure> + Send + Sync;

/// What all the rows share.
pub(crate) struct TableRules {
    pub(crate) start: Box<Start>,
    pub(crate) layout: Layout,
    pub(crate) seats: usize,
    pub(crate) unit: f64,
    pub(crate) opponents: Option<String>,
}

pub(crate) struct TableShard {
    rules: Arc<TableRules>,
    rows: Vec<Row>,
}

struct Row {
    setup: RowSetup,
    matches_started: u64,
    /// The match in play, and the seat whose move is awaited.
    playing: Option<(Table, Seat)>,
    /// The payoffs that were rewarded already.
    rewarded: Vec<f64>,
}

impl TableShard {
    pub(crate) fn new(rules: Arc<TableRules>, rows: Vec<RowSetup>) -> Self {
        let row = |setup| Row { setup, matches_started: 0, playing: None, rewarded: Vec::new() };
        Self { rules, rows: rows.into_iter().map(row).collect() }
    }
}

impl Row {
    fn bot<'a>(&self, rules: &'a TableRules, seat: Seat) -> Option<&'a str> {
        rules.opponents.as_deref().filter(|_| seat != self.setup.own_seat)
    }

    /// Plays for the bots, and returns the seat that the caller must then move for.
    fn advance(
        &mut self,
        rules: &TableRules,
        table: &mut Table,
    ) -> Result<Option<Seat>, GameFailure> {
        table.play_bots(BotLimit::NONE)?;
        Ok(table.to_act().iter().find(|&seat| self.bot(rules, seat).is_none()))
    }

    fn start_match(&mut self, rules: &TableRules) -> Result<(Table, Seat), GameFailure> {
        let bots: Vec<_> = (0..rules.seats).map(|seat| self.bot(rules, Seat::new(seat))).collect();
        self.rewarded = vec![0.0; rules.seats];
        for _ in 0..MAX_EMPTY_MATCHES {
            self.matches_started += 1;
            let mut table =
                (rules.start)(&self.setup.seed.derive("match", self.matches_started), &bots)?;
            if let Some(seat) = self.advance(rules, &mut table)? {
                return Ok((table, seat));
            }
        }
        Err(no_move_to_make())
    }

    /// Returns the match and its next mover, unless it is over.
    fn play(
        &mut self,
        rules: &TableRules,
        id: i64,
        rewards: &mut [f32],
    ) -> Result<Option<(Table, Seat)>, GameFailure> {
        let (mut table, seat) = self.playing.take().expect("a row that was reset awaits a move");
        let played =
            table.decode(&rules.layout, seat, id).and_then(|action| table.apply(seat, &action));
        played.map_err(|error| GameFailure(error.to_string()))?;
        let next = self.advance(rules, &mut table)?;
        for ((seat, reward), rewarded) in table.seats().iter().zip(rewards).zip(&mut self.rewarded)
        {
            let payoff = table.payoff(seat)?.get();
            *reward = ((payoff - std::mem::replace(rewarded, payoff)) / rules.unit) as f32;
        }
        Ok(next.map(|seat| (table, seat)))
    }
}

impl Shard for TableShard {
    fn step(&mut self, ids: Option<&[i64]>, out: &mut Rows<'_>) -> Result<(), GameFailure> {
        let rules = &*self.rules;
        let observations = out.observations.chunks_mut(rules.layout.observation_size());
        let masks = out.masks.chunks_mut(rules.layout.actions.len());
        out.rewards.fill(0.0);
        for (index, ((row, observation), mask)) in
            self.rows.iter_mut().zip(observations).zip(masks).enumerate()
        {
            let rewards = &mut out.rewards[index * rules.seats..][..rules.seats];
            let next = ids.map(|ids| row.play(rules, ids[index], rewards)).transpose()?;
            out.done[index] = matches!(next, Some(None));
            let (mut table, seat) = next.flatten().map_or_else(|| row.start_match(rules), Ok)?;
            out.seats[index] = seat.index() as i64;
            observation.copy_from_slice(&table.observation(&rules.layout, seat)?);
            mask.copy_from_slice(&table.mask(&rules.layout, seat)?);
            row.playing = Some((table, seat));
        }
        Ok(())
    }
}
