//! Inviting entrants, one at a time or from a list.

use arena_store::{Fingerprint, Store, StoreError};
use arena_tournament::text_cell;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::registration::{check_name, new_secret};
use super::{Accounts, name_list};
use crate::ApiError;

/// An entrant's new code.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Invited {
    entrant: String,
    /// It is shown only here.
    invitation: String,
    /// Whether the entrant, in any letter case, had a code. That one no longer works.
    replaced: bool,
}

/// The codes for a list of names.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct InvitedList {
    pub invitations: Vec<Invited>,
    /// The same, for a spreadsheet.
    pub csv: String,
    /// The entrants who had an invitation already. It stays as it is.
    pub skipped: Vec<String>,
}

fn invite(store: &Store, entrant: String) -> Result<Invited, StoreError> {
    let invitation = format!("{:.31}", new_secret("invite"));
    let replaced = store.invite(&entrant, Fingerprint::of(&invitation))?;
    Ok(Invited { entrant, invitation, replaced })
}

fn to_csv(invitations: &[Invited]) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let rows = invitations.iter().map(|it| [text_cell(&it.entrant), it.invitation.clone()]);
    for row in [["entrant", "invitation"].map(String::from)].into_iter().chain(rows) {
        writer.write_record(row).expect("memory can be written");
    }
    String::from_utf8(writer.into_inner().expect("memory can be written"))
        .expect("its cells are text")
}

impl Accounts {
    /// Makes the invitation of `entrant`, in place of any that they had.
    pub(crate) async fn invite(&self, entrant: &str) -> Result<Invited, ApiError> {
        let entrant = check_name(entrant)?;
        Ok(self.store.write(move |store| invite(store, entrant)).await?)
    }

    /// Invites all the newcomers in `list`, or none if a line of it is wrong.
    pub(crate) async fn invite_all(&self, list: &str) -> Result<InvitedList, ApiError> {
        let entrants = name_list::read(list)
            .map_err(|problem| ApiError::bad_request("invalid_list", problem))?;
        let invited = self.store.write(move |store| {
            let mut invitations = Vec::new();
            let mut skipped = Vec::new();
            for entrant in entrants {
                match store.is_invited(&entrant)? {
                    true => skipped.push(entrant),
                    false => invitations.push(invite(store, entrant)?),
                }
            }
            Ok(InvitedList { csv: to_csv(&invitations), invitations, skipped })
        });
        Ok(invited.await?)
    }
}
