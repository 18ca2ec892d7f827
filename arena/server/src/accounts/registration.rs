//! Opening an account, and the keys that go with it.

use std::net::IpAddr;
use std::sync::Arc;

use arena_store::{AccountRow, AccountStatus, Fingerprint, Policy, Store, StoreError};
use axum::http::StatusCode;
use uuid::Uuid;

use super::{Account, Accounts};
use crate::config::Registration;
use crate::{ApiError, names};

pub struct Applicant {
    /// Without one, a name is made up.
    pub name: Option<String>,
    pub description: String,
    pub invitation: Option<String>,
    pub policy: Policy,
}

pub struct Enrolled {
    pub id: Uuid,
    pub number: i64,
    pub name: String,
    pub key: String,
}

/// 256 random bits, after a prefix by which scanners for leaked secrets can tell them.
pub(super) fn new_secret(prefix: &str) -> String {
    format!("{prefix}_{}", arena_agents::secret_seed())
}

pub(super) fn check_name(name: &str) -> Result<String, ApiError> {
    let checked = names::check_for_account(name);
    checked.map_err(|problem| ApiError::bad_request("invalid_name", format!("/name: {problem}")))
}

pub(super) fn name_taken(name: &str) -> ApiError {
    ApiError::new(StatusCode::CONFLICT, "name_taken", format!("the name {name:?} is taken"))
}

fn forbidden(code: &str, message: &str) -> ApiError {
    ApiError::new(StatusCode::FORBIDDEN, code, message)
}

impl Accounts {
    /// Registers an agent whose request came from `address`.
    pub async fn enrol(
        self: &Arc<Self>,
        address: IpAddr,
        mut applicant: Applicant,
    ) -> Result<Enrolled, ApiError> {
        match (self.config.registration, &applicant.invitation) {
            (Registration::Closed, _) => {
                return Err(forbidden("registration_closed", "registration is closed"));
            }
            (Registration::Invitation, None) => {
                let message = "send the code that the operator gave you as `invitation`";
                return Err(forbidden("invitation_needed", message));
            }
            _ => {}
        }
        applicant.name = applicant.name.as_deref().map(check_name).transpose()?;
        self.registrations
            .spend(address)
            .map_err(|wait| ApiError::rate_limited("registrations", wait))?;
        let accounts = self.clone();
        let enrolled =
            self.store.write(move |store| accounts.open_account(store, applicant)).await??;
        tracing::info!(name = enrolled.name, id = %enrolled.id, "agent registered");
        Ok(enrolled)
    }

    /// This runs on the writer's thread, so that two applicants cannot both pass a limit or take a name.
    fn open_account(
        &self,
        store: &Store,
        applicant: Applicant,
    ) -> Result<Result<Enrolled, ApiError>, StoreError> {
        let Applicant { name, description, invitation, policy } = applicant;
        let limits = &self.config.limits;
        let too_many = |message| Ok(Err(forbidden("too_many_agents", message)));
        if self.count() >= limits.agents as usize {
            return too_many("the server has as many agents as it takes");
        }
        let invitation =
            match invitation.map(|code| store.invitation(Fingerprint::of(&code))).transpose()? {
                Some(None) => {
                    return Ok(Err(forbidden(
                        "wrong_invitation",
                        "there is no such invitation, or it was withdrawn",
                    )));
                }
                Some(Some(used)) if used.agents >= limits.agents_per_invitation => {
                    return too_many("the invitation has as many agents as it takes");
                }
                invitation => invitation.flatten(),
            };
        let id = Uuid::new_v4();
        let stem = invitation.as_ref().map_or("agent", |invitation| &invitation.entrant);
        let name = name.unwrap_or_else(|| format!("{stem}-{:.6}", id.to_string()));
        if let Some(other) = self.look_alike(&name) {
            return Ok(Err(name_taken(&other)));
        }
        let key = new_secret("arena");
        let row = AccountRow {
            number: 0,
            id,
            name: name.clone(),
            invitation: invitation.map(|invitation| invitation.number),
            key: Some(Fingerprint::of(&key)),
            policy,
            status: AccountStatus::Playing,
            active_version: None,
        };
        Ok(match store.insert_account(row, &description)? {
            Some(row) => Ok(Enrolled { id, number: self.admit(row).number, name, key }),
            None => Err(name_taken(&name)),
        })
    }

    /// Gives `account` a new key, and returns it.
    pub(crate) async fn rotate_key(
        self: &Arc<Self>,
        account: Arc<Account>,
    ) -> Result<String, ApiError> {
        let key = new_secret("arena");
        self.set_key(account, Some(Fingerprint::of(&key))).await.map(|()| key)
    }

    pub(crate) async fn set_key(
        self: &Arc<Self>,
        account: Arc<Account>,
        key: Option<Fingerprint>,
    ) -> Result<(), ApiError> {
        let accounts = self.clone();
        let stored = self.store.write(move |store| {
            accounts.index_key(&account, key);
            store.set_key(account.id, key)
        });
        Ok(stored.await?)
    }
}
