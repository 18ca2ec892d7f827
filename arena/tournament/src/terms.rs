//! A spec that has been checked, as it is stored.

use std::path::PathBuf;

use arena_agents::AgentSpec;
use arena_agents::llm::Budget;
use arena_core::Seed;
use arena_referee::{OnFault, Timeout};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{GameSpec, Until, Withdrawal};

const DEFAULT_MAX_MATCHES: u64 = 50_000;
/// Models cost money, and so get fewer unless a budget holds them.
const DEFAULT_MAX_MODEL_MATCHES: u64 = 1_000;

/// Every choice, with the defaults filled in. This is part of the stored format.
#[derive(Clone, Serialize, Deserialize)]
pub struct Terms {
    pub games: Vec<GameSpec>,
    /// The rules revision of each game.
    pub(crate) revisions: Vec<u32>,
    /// Their names differ.
    pub agents: Vec<AgentSpec>,
    /// How many agents there were before each time that more were entered.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) earlier_fields: Vec<usize>,
    /// The first so many agents reached their limit before others came, and so meet each other no more.
    #[serde(default)]
    pub(crate) exhausted_field: usize,
    /// Of a gauntlet, the agent that plays the others.
    pub challenger: Option<usize>,
    /// Per line-up and game. Without it, a line-up plays until its pairs are decided.
    pub blocks: Option<u32>,
    pub max_matches: Option<u64>,
    /// Whether nobody chose that limit, so that it makes room for later entrants.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) has_default_limit: bool,
    pub until: Option<Until>,
    pub(crate) seed: Seed,
    pub fresh_deals: bool,
    pub on_fault: OnFault,
    pub budget: Option<Budget>,
    /// Of a hosted tournament, how long an entrant who is away is waited for.
    pub wait: Option<Timeout>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub season: Option<String>,
    /// The registered agent that asked for it, if it is a challenge and not the operator's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub challenged_by: Option<Uuid>,
    /// The files that programs must not read in any run, such as the one that these terms came from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub secret_files: Vec<PathBuf>,
    /// The entrants that have left this run. A later run tries them again, unless they were replaced.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub withdrawals: Vec<Withdrawal>,
}

impl Terms {
    pub fn is_hosted(&self) -> bool {
        self.wait.is_some()
    }

    /// How many agents there were once `agent` had been entered.
    pub(crate) fn field_of(&self, agent: usize) -> usize {
        self.earlier_fields.iter().copied().find(|&size| size > agent).unwrap_or(self.agents.len())
    }

    /// How many matches it may play if nobody says.
    pub(crate) fn default_limit(&self) -> u64 {
        match self.budget.is_none() && self.agents.iter().any(|agent| agent.model().is_some()) {
            true => DEFAULT_MAX_MODEL_MATCHES,
            false => DEFAULT_MAX_MATCHES,
        }
    }
}
