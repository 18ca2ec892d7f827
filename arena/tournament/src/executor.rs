//! Whoever plays the blocks that the coordinator hands out: local threads, workers on NATS, or a server.

use std::io;
use std::sync::mpsc::Sender;

use arena_agents::llm::Models;
use arena_agents::match_loop::MatchError;
use arena_referee::Summary;
use arena_store::PackedMatch;
use itertools::Itertools;
use tokio::sync::mpsc;
use uuid::Uuid;

use crate::{Block, Plan, Stop, Withdrawal};

pub trait Executor: Send {
    /// How many unfinished blocks of `plan` it takes.
    fn capacity(&self, plan: &Plan) -> usize;

    /// Reports each task's legs in order and then its end, once, until the tasks end or it is stopped.
    fn run(self: Box<Self>, assignment: Assignment<'_>, tasks: Tasks) -> io::Result<()>;
}

/// They come in the order of their blocks.
pub type Tasks = mpsc::UnboundedReceiver<Task>;

/// A block to be played.
pub struct Task {
    pub block: Block,
    /// An earlier run has played the legs before this one.
    pub first_leg: usize,
    /// The undecided pairs among its entrants, or `None` in a game that has no pairs.
    pub(crate) open_pairs: Option<Vec<(usize, usize)>>,
}

impl Task {
    /// Whether the block is still worth playing as `remaining`, which has lost some of its entrants.
    pub fn is_wanted_among(&self, remaining: &Block) -> bool {
        let is_present = |agent: &usize| remaining.entrants().contains(agent);
        match &self.open_pairs {
            Some(pairs) => pairs.iter().any(|(a, b)| is_present(a) && is_present(b)),
            None => remaining.entrants().next().is_some(),
        }
    }
}

/// Why a block has no result.
#[derive(Debug)]
pub enum Setback {
    /// It counts for nobody, and the rest go on.
    Failed(String),
    /// Too many of its entrants were absent. It is reported without them.
    Deserted,
    /// One of its entrants cannot play on. The others do.
    Withdrawn(Withdrawal),
    /// No other block should begin.
    Halted(MatchError),
}

impl From<MatchError> for Setback {
    fn from(error: MatchError) -> Self {
        match error {
            MatchError::GameFailed { .. } => Self::Failed(error.to_string()),
            other => Self::Halted(other),
        }
    }
}

/// What an executor tells the coordinator. A match comes with the index of its block.
pub(crate) enum Report {
    Match(u32, Box<PackedMatch>),
    StoredMatch(u32, Box<Summary>),
    End(Block, Result<(), Setback>),
}

/// What an executor is given for one run of a tournament.
pub struct Assignment<'a> {
    pub id: Uuid,
    pub plan: &'a Plan,
    pub models: Models,
    pub stop: &'a Stop,
    pub(crate) reports: Sender<Report>,
}

impl Assignment<'_> {
    pub fn report_match(&self, block: &Block, leg: u32, packed: PackedMatch) {
        let packed = packed.in_tournament(self.id, block.index, leg);
        self.report(Report::Match(block.index, packed.into()));
    }

    /// Reports a match that is stored already, as a server stores each with its last move.
    pub fn report_stored_match(&self, block: &Block, summary: Summary) {
        self.report(Report::StoredMatch(block.index, summary.into()));
    }

    pub fn report_end(&self, block: Block, ending: Result<(), Setback>) {
        self.report(Report::End(block, ending));
    }

    /// The coordinator is gone only after an error of its own, which it returns.
    fn report(&self, report: Report) {
        drop(self.reports.send(report));
    }
}
