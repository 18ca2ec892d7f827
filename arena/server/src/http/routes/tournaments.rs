//! Starting, following and ending tournaments.

use std::sync::Arc;

use arena_pages::report::{self, Links, Sources};
use arena_store::{SharedStore, Store, StoreError, TournamentFilter};
use arena_tournament::{Spec, Standings, Terms, TournamentRow};
use axum::Json;
use axum::response::Html;
use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::paging::{cut_to_page, page_size};
use crate::error::unless_damaged;
use crate::http::{Admin, Api, BaseUrl, Body, Created, Param, Params};
use crate::tournaments::Tournaments;
use crate::{Accounts, ApiError, MatchReader};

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
            "End it with what has been played",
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
struct TournamentQuery {
    season: Option<String>,
    /// A registered agent's id or name. Challenges are listed only with this.
    agent: Option<String>,
    /// The `next` of the page before.
    before: Option<Uuid>,
    /// 50 by default, and at most 200.
    limit: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct TournamentList {
    tournaments: Vec<TournamentRow>,
    /// Null on the last page.
    next: Option<Uuid>,
}

async fn list(
    store: SharedStore,
    accounts: Arc<Accounts>,
    Params(query): Params<TournamentQuery>,
) -> Result<Json<TournamentList>, ApiError> {
    let size = page_size(query.limit);
    let agent =
        query.agent.map(|agent| accounts.find(&agent)).transpose()?.map(|account| account.id);
    let filter =
        TournamentFilter { season: query.season, agent, before: query.before, limit: size + 1 };
    let mut stored = store.read(move |store| store.tournaments::<Terms>(&filter)).await?;
    let has_more = cut_to_page(&mut stored, size);
    let stored: Vec<_> = stored.into_iter().filter_map(unless_damaged).collect();
    let next = stored.last().filter(|_| has_more).map(|last| last.id);
    let tournaments =
        stored.into_iter().map(|stored| TournamentRow::from(stored).published()).collect();
    Ok(Json(TournamentList { tournaments, next }))
}

async fn start(
    tournaments: Arc<Tournaments>,
    reader: Arc<MatchReader>,
    _: Admin,
    Body(spec): Body<Spec>,
) -> Result<Created<Standings>, ApiError> {
    let planner = tournaments.clone();
    // The schedule of a large field takes a while to draw.
    let plan = reader.with_store(move |store| planner.plan(store, spec)).await?;
    let id = tournaments.clone().start(plan, None).await?;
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
    /// A registered agent's id. Only what the tournament found of that agent is given, to be put in another page.
    agent: Option<Uuid>,
}

async fn page(
    tournaments: Arc<Tournaments>,
    reader: Arc<MatchReader>,
    BaseUrl(base): BaseUrl,
    Param(text): Param,
    Params(query): Params<ReportQuery>,
) -> Result<Html<String>, ApiError> {
    let id = id(&text)?;
    let is_running = tournaments.is_running(id);
    let results = tournaments.results(id, &reader).await?;
    let registry = reader.registry.clone();
    let written = reader.with_store(move |store| {
        // A whole page may be saved and opened elsewhere.
        let base = if query.bare || query.agent.is_some() { "" } else { &base };
        let links = if query.commands { Links::Commands } else { Links::Server(base) };
        let agents = registered_agents(store, id)?;
        let page = |(name, id): &(String, Uuid)| (name.clone(), format!("{base}/agents/{id}"));
        let sources = Sources {
            agent_pages: agents.iter().map(page).collect(),
            is_running: is_running && !results.standings.ending.is_final(),
            shows_matches: results.standings.ending.is_final(),
            ..Sources::new(store, &registry, links)
        };
        Ok(match query.agent {
            Some(wanted) => {
                let entered = agents.iter().find(|(_, id)| *id == wanted);
                let (name, _) = entered.ok_or_else(|| ApiError::not_found("entrant"))?;
                report::agent_part(&results, name, &sources)
            }
            None if query.bare => report::body(&results, &sources),
            None => report::page(&results, &sources),
        })
    });
    Ok(Html(written.await?))
}

/// A tournament's entrants that are registered agents, each with its name there and its id.
fn registered_agents(store: &Store, id: Uuid) -> Result<Vec<(String, Uuid)>, StoreError> {
    let Some((terms, _)) = store.tournament::<Terms, IgnoredAny>(id)? else {
        return Ok(Vec::new());
    };
    let mut agents = Vec::new();
    for agent in terms.agents {
        // The terms of an earlier release have no ids.
        let known_as =
            agent.agent_id.map(|id| id.to_string()).or(agent.remote_name().map(Into::into));
        let profile = known_as.map(|text| store.profile(&text)).transpose()?.flatten();
        agents.extend(profile.map(|profile| (agent.name(), profile.agent_id)));
    }
    Ok(agents)
}
