//! How each agent plays and where it wins or loses, in the figures that its game declares.

use arena_core::Breakdown;
use serde::{Deserialize, Serialize};

use crate::Figure;

/// The breakdowns of one game. This is part of the stored format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GameBreakdowns {
    pub game: String,
    pub breakdowns: Vec<Breakdown>,
    /// An agent's row against the whole field comes before those against each opponent.
    pub rows: Vec<BreakdownRow>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BreakdownRow {
    pub agent: String,
    /// The figures are from the blocks that it shared with this agent, or else from all.
    pub opponent: Option<String>,
    /// One for each breakdown, unless there was no occasion for it.
    pub figures: Vec<Option<Figure>>,
}

impl GameBreakdowns {
    pub(crate) fn names_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.rows.iter_mut().flat_map(|row| [&mut row.agent].into_iter().chain(&mut row.opponent))
    }
}
