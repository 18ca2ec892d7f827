//! Starting, following and ending tournaments.

use std::sync::Arc;

use arena_agents::{AgentKind, AgentSpec};
use arena_pages::report;
use arena_store::SharedStore;
use arena_tournament::{Spec, Standings, Terms, TournamentRow, Venue};
use axum::Json;
use axum::response::Html;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::paging::page_size;
use crate::error::unless_damaged;
use crate::http::{Admin, Api, Body, Created, Param, Params};
use crate::tournaments::Tournaments;
use crate::{Accounts, ApiError, Catalogue, MatchReader};

pub(super) fn add_routes(api: Api) -> Api {
    api.route("GET /api/tournaments", "listTournaments", "Tournaments, newest first", list)
        .route(
            "POST /api/tournaments",
            "startTournament",
            "Start a tournament among registered agents",
            start,
        )
        .route(
            "GET /api/tournaments/{tournament_id}",
            "getStandings",
            "Its standings now",
            standings,
        )
        .route(
            "POST /api/tournaments/{tournament_id}/end",
            "endTournament",
            "End it as if its time were up",
            end,
        )
        .route(
            "GET /api/tournaments/{tournament_id}/report",
            "getTournamentReport",
            "Its standings as a page",
            page,
        )
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Limit {
    /// 50 by default, and at most 200.
    limit: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct TournamentList {
    tournaments: Vec<TournamentRow>,
}

async fn list(
    store: SharedStore,
    Params(Limit { limit }): Params<Limit>,
) -> Result<Json<TournamentList>, ApiError> {
    let tournaments = store.read(move |store| store.tournaments::<Terms>(page_size(limit))).await?;
    let tournaments = tournaments
        .into_iter()
        .filter_map(unless_damaged)
        .map(|stored| TournamentRow::from(stored).published())
        .collect();
    Ok(Json(TournamentList { tournaments }))
}

/// Gives each registered entrant the name of its account, or enters all who are willing if none is named.
fn settle_entrants(accounts: &Accounts, agents: &mut Vec<AgentSpec>) -> Result<(), String> {
    for agent in agents.iter_mut() {
        if let AgentKind::Remote(name) = &mut agent.kind {
            let unknown = || format!("nobody is registered as {name:.64}");
            *name = accounts.named(name).ok_or_else(unknown)?.name.clone();
        }
        if let Some(given) = &agent.given_name {
            accounts.check_seat_name(given, agent.remote_name())?;
        }
    }
    if agents.is_empty() {
        let willing = accounts.willing_entrants().into_iter();
        agents.extend(willing.map(|name| AgentSpec::of(AgentKind::Remote(name))));
    }
    if agents.is_empty() { Err("none is named, and none is registered".into()) } else { Ok(()) }
}

async fn start(
    catalogue: Arc<Catalogue>,
    accounts: Arc<Accounts>,
    tournaments: Arc<Tournaments>,
    reader: Arc<MatchReader>,
    _: Admin,
    Body(mut spec): Body<Spec>,
) -> Result<Created<Standings>, ApiError> {
    let invalid =
        |key, problem| ApiError::bad_request("invalid_request", format!("/{key}: {problem}"));
    settle_entrants(&accounts, &mut spec.agents).map_err(|problem| invalid("agents", problem))?;
    // The schedule of a large field takes a while to draw.
    let plan =
        reader.spawn_blocking(move || spec.check(&catalogue.registry, Venue::Hosted)).await?;
    let id = tournaments
        .clone()
        .start(plan.map_err(|error| invalid(error.key, error.to_string()))?)
        .await?;
    Ok(Created(tournaments.results(id, &reader).await?.standings.clone()))
}

fn id(text: &str) -> Result<Uuid, ApiError> {
    text.parse().map_err(|_| ApiError::not_found("tournament"))
}

async fn standings(
    tournaments: Arc<Tournaments>,
    reader: Arc<MatchReader>,
    Param(text): Param,
) -> Result<Json<Standings>, ApiError> {
    Ok(Json(tournaments.results(id(&text)?, &reader).await?.standings.clone()))
}

async fn end(
    tournaments: Arc<Tournaments>,
    reader: Arc<MatchReader>,
    _: Admin,
    Param(text): Param,
) -> Result<Json<Standings>, ApiError> {
    tournaments.end(id(&text)?).await;
    standings(tournaments, reader, Param(text)).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReportQuery {
    /// Whether it gives `arena replay` commands for matches, in place of links.
    #[serde(default)]
    commands: bool,
    /// Whether it is only the `main` element, to be put in another page.
    #[serde(default)]
    bare: bool,
}

async fn page(
    tournaments: Arc<Tournaments>,
    reader: Arc<MatchReader>,
    Param(text): Param,
    Params(query): Params<ReportQuery>,
) -> Result<Html<String>, ApiError> {
    let results = tournaments.results(id(&text)?, &reader).await?;
    let registry = reader.registry.clone();
    let written = reader.with_store(move |store| {
        let matches = report::Matches { store, registry: &registry, are_served: !query.commands };
        let write = if query.bare { report::body } else { report::page };
        Ok(write(&results, results.standings.ending.is_final().then_some(matches)))
    });
    Ok(Html(written.await?))
}
