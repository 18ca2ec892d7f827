//! A challenge: a short tournament of two, which an agent asks for and which counts for nothing.

use std::sync::Arc;
use std::time::Duration;

use arena_agents::AgentSpec;
use arena_referee::Timeout;
use arena_store::Store;
use arena_tournament::{GameSpec, Plan, Spec, Until};
use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Tournaments;
use crate::ApiError;
use crate::accounts::Account;

const USUAL_MATCHES: u64 = 200;
const MAX_TIME: Duration = Duration::from_secs(600);
const WAIT: Timeout = Timeout(Duration::from_secs(10));

/// Unrated matches, until they show which is better or reach their limit.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Challenge {
    /// It has the server's seats, and a tournament's settings.
    game: String,
    /// A registered agent, `bot:NAME`, or by default your own active version.
    opponent: Option<String>,
    /// Which of your versions plays. By default, the active one.
    version: Option<u32>,
    /// 200 by default.
    #[schemars(range(min = 2, max = 1000))]
    max_matches: Option<u64>,
}

fn conflict(code: &str, message: impl ToString) -> ApiError {
    ApiError::new(StatusCode::CONFLICT, code, message)
}

impl Tournaments {
    pub(crate) fn plan_challenge(
        &self,
        store: &Store,
        account: &Arc<Account>,
        challenge: Challenge,
    ) -> Result<Plan, ApiError> {
        let most = self.config.limits.challenges_per_day;
        if store.challenges_today(account.id)? >= most {
            let message = format!("an agent may make {most} challenges in 24 hours");
            return Err(ApiError::new(StatusCode::FORBIDDEN, "too_many_challenges", message));
        }
        let own = self.contender(store, account, challenge.version)?;
        let opponent = match challenge.opponent {
            Some(text)
                if let Ok(bot) = text.parse::<AgentSpec>()
                    && let Some(name) = bot.bot_name() =>
            {
                AgentSpec::bot(name)
            }
            Some(name)
                if let opponent = self.accounts.find(&name)?
                    && opponent.id != account.id =>
            {
                if !opponent.may_play() || !opponent.policy().open_tournaments {
                    return Err(conflict(
                        "not_available",
                        format!("{} takes no challenges", opponent.name()),
                    ));
                }
                self.contender(store, &opponent, None)?
            }
            _ if own.submission == account.active_version()
                || account.active_version().is_none() =>
            {
                return Err(ApiError::bad_request(
                    "invalid_request",
                    "name an opponent, or a version to play your active one",
                ));
            }
            _ => self.contender(store, account, None)?,
        };
        let setup = &self.catalogue.game(&challenge.game)?.setup;
        let mut plan = self.check(Spec {
            games: vec![GameSpec {
                seats: Some(setup.seats()),
                ..GameSpec::named(setup.game().name())
            }],
            agents: vec![own, opponent],
            max_matches: Some(challenge.max_matches.unwrap_or(USUAL_MATCHES)),
            until: Some(Until::After(MAX_TIME)),
            wait: Some(WAIT),
            ..Spec::default()
        })?;
        plan.terms.challenged_by = Some(account.id);
        Ok(plan)
    }

    /// A hand-in goes by its agent's name and its number, since it may meet another version.
    fn contender(
        &self,
        store: &Store,
        account: &Account,
        version: Option<u32>,
    ) -> Result<AgentSpec, ApiError> {
        let entrant = self.entrant(store, account, version)?;
        match entrant.submission {
            Some(number) => Ok(AgentSpec {
                given_name: Some(format!("{} v{number}", account.name())),
                ..entrant
            }),
            None if account.is_connected() && !account.is_entered() => Ok(entrant),
            None => Err(conflict(
                "not_available",
                format!(
                    "{} has no active version, and is not connected or is in a tournament",
                    account.name()
                ),
            )),
        }
    }
}
