//! Who is entered in a hosted tournament, and with which version.

use arena_agents::{AgentKind, AgentSpec};
use arena_store::{Store, StoreError};
use arena_tournament::{Plan, Spec, Venue};

use super::Tournaments;
use crate::ApiError;
use crate::accounts::Account;
use crate::submissions::playable;

fn invalid(key: &str, problem: impl std::fmt::Display) -> ApiError {
    ApiError::bad_request("invalid_request", format!("/{key}: {problem}"))
}

/// The agents that stand for their entrants in a tournament that names none.
pub(super) struct OpenField {
    pub(super) entered: Vec<String>,
    /// Where code is handed in, these have no active version and are not connected, and so are left out.
    pub(super) missing: Vec<String>,
}

impl Tournaments {
    pub(super) fn open_field(&self, store: &Store) -> Result<OpenField, StoreError> {
        let mut field = OpenField { entered: Vec::new(), missing: Vec::new() };
        for row in store.roster()?.into_iter().filter(|row| row.is_entry) {
            let is_connected =
                self.accounts.with_id(row.agent_id).is_some_and(|account| account.is_connected());
            match !self.config.submissions || row.active_version.is_some() || is_connected {
                true => field.entered.push(row.name),
                false => field.missing.push(row.name),
            }
        }
        Ok(field)
    }

    /// Finds each entrant's account, freezes its active version, and checks the tournament.
    pub(crate) fn plan(&self, store: &Store, mut spec: Spec) -> Result<Plan, ApiError> {
        if spec.agents.is_empty() {
            let entered = self.open_field(store)?.entered.into_iter();
            spec.agents.extend(entered.map(|name| AgentSpec::of(AgentKind::Remote(name))));
        }
        if spec.agents.is_empty() {
            let nobody = if self.config.submissions {
                "has an active version or is connected"
            } else {
                "is registered"
            };
            return Err(invalid("agents", format!("none is named, and none {nobody}")));
        }
        for agent in &mut spec.agents {
            if let Some(name) = agent.remote_name() {
                let account = self.accounts.named(name).filter(|account| account.may_play());
                let account = account.ok_or_else(|| {
                    invalid(
                        "agents",
                        format!("nobody is registered as {name:.64}, or it is banned"),
                    )
                })?;
                let AgentSpec { kind, agent_id, submission, version, has_private_thoughts, .. } =
                    self.entrant(store, &account, None)?;
                *agent = AgentSpec {
                    kind,
                    agent_id,
                    submission,
                    version,
                    has_private_thoughts,
                    ..agent.clone()
                };
            }
            if let Some(given) = &agent.given_name {
                self.accounts
                    .check_seat_name(given, agent.remote_name())
                    .map_err(|why| invalid("agents", why))?;
            }
        }
        self.check(spec)
    }

    /// `account` as an entrant, with this `version` or else its active one.
    pub(super) fn entrant(
        &self,
        store: &Store,
        account: &Account,
        version: Option<u32>,
    ) -> Result<AgentSpec, ApiError> {
        let number = version.or(account.active_version()).filter(|_| self.config.submissions);
        let row = number.map(|number| playable(store.version(account.id, number)?)).transpose()?;
        Ok(AgentSpec {
            submission: number,
            version: row.map(|row| row.digest),
            ..account.spec(true)
        })
    }

    /// The terms get the server's limits on time, since workers do not know those.
    pub(super) fn check(&self, mut spec: Spec) -> Result<Plan, ApiError> {
        (spec.timeout, spec.clock) = self.config.time_limits(spec.timeout, spec.clock);
        spec.check(&self.catalogue.registry, Venue::Hosted)
            .map_err(|error| invalid(error.key, error))
    }
}
