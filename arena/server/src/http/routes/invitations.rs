//! The operator's invitations.

use std::sync::Arc;

use arena_store::{InvitationRow, SharedStore};
use axum::Json;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::http::{Admin, Api, Body, Created, DONE, Done, Me, Param};
use crate::{Accounts, ApiError, Invited, InvitedList, names};

pub(super) fn add_routes(api: Api) -> Api {
    api.route(
        "POST /api/invitations",
        "createInvitation",
        "Make an entrant's invitation code, or replace it",
        invite,
    )
    .route(
        "POST /api/invitation-lists",
        "createInvitations",
        "Make a code for each newcomer in a list of names",
        invite_all,
    )
    .route("GET /api/invitations", "listInvitations", "The invitations, without their codes", list)
    .route(
        "DELETE /api/invitations/{entrant}",
        "withdrawInvitation",
        "Let an invitation register no more agents and hand in no more code",
        withdraw,
    )
    .route(
        "POST /api/agents/me/entry",
        "chooseEntry",
        "Make this the one agent of your invitation that tournaments enter",
        choose_entry,
    )
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Invite {
    /// The person or team. Their agents never meet at a ranked table.
    #[schemars(length(min = 1, max = 40))]
    entrant: String,
}

async fn invite(
    accounts: Arc<Accounts>,
    _: Admin,
    Body(form): Body<Invite>,
) -> Result<Created<Invited>, ApiError> {
    accounts.invite(&form.entrant).await.map(Created)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NameList {
    /// A name on each line, or a spreadsheet's CSV with a column that is headed `name`.
    names: String,
}

async fn invite_all(
    accounts: Arc<Accounts>,
    _: Admin,
    Body(form): Body<NameList>,
) -> Result<Created<InvitedList>, ApiError> {
    accounts.invite_all(&form.names).await.map(Created)
}

#[derive(Serialize, JsonSchema)]
struct Invitations {
    invitations: Vec<InvitationRow>,
}

async fn list(store: SharedStore, _: Admin) -> Result<Json<Invitations>, ApiError> {
    Ok(Json(Invitations { invitations: store.read(|store| store.invitations()).await? }))
}

async fn withdraw(
    store: SharedStore,
    _: Admin,
    Param(entrant): Param,
) -> Result<Json<Done>, ApiError> {
    let was_invited =
        store.write(move |store| store.withdraw_invitation(&names::tidy(&entrant))).await?;
    was_invited.then_some(DONE).ok_or_else(|| ApiError::not_found("invitation"))
}

async fn choose_entry(
    store: SharedStore,
    accounts: Arc<Accounts>,
    Me { account, .. }: Me,
) -> Result<Json<Done>, ApiError> {
    accounts.change_policy(&account, |policy| policy.open_tournaments = true).await?;
    store.write(move |store| store.choose_entry(account.id)).await?;
    Ok(DONE)
}
