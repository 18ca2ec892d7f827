//! A spec that has been checked, as it is stored.

use std::path::PathBuf;

use arena_agents::AgentSpec;
use arena_agents::llm::Budget;
use arena_core::Seed;
use arena_referee::{OnFault, Timeout};
use serde::{Deserialize, Serialize};

use crate::{GameSpec, Until, Withdrawal};

/// Every choice, with the defaults filled in. This is part of the stored format.
#[derive(Clone, Serialize, Deserialize)]
pub struct Terms {
    pub games: Vec<GameSpec>,
    /// The rules revision of each game.
    pub(crate) revisions: Vec<u32>,
    /// Their names differ.
    pub agents: Vec<AgentSpec>,
    /// Of a gauntlet, the agent that plays the others.
    pub challenger: Option<usize>,
    /// Per line-up and game. Without it, a line-up plays until its pairs are decided.
    pub blocks: Option<u32>,
    pub max_matches: Option<u64>,
    pub until: Option<Until>,
    pub(crate) seed: Seed,
    pub fresh_deals: bool,
    pub on_fault: OnFault,
    pub budget: Option<Budget>,
    /// Of a hosted tournament, how long an entrant who is away is waited for.
    pub wait: Option<Timeout>,
    /// The files that programs must not read in any run, such as the one that these terms came from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub secret_files: Vec<PathBuf>,
    /// The entrants that have left this run. A later run tries them again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub withdrawals: Vec<Withdrawal>,
}

impl Terms {
    pub fn is_hosted(&self) -> bool {
        self.wait.is_some()
    }
}
