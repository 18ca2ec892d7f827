//! Starting, following and ending tournaments.

use arena_runtime::agent::{AgentKind, AgentSpec};
use arena_runtime::play::OnFault;
use arena_runtime::store::TournamentRow;
use arena_runtime::tournament::{GameRequest, Request, Standings, report};
use axum::Json;
use axum::response::Html;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::page_size;
use crate::reading::with_store;
use crate::web::{Admin, Api, ApiError, Body, Created, Param, Params};
use crate::{Arena, tournament};

pub(super) fn add_routes(api: Api) -> Api {
    api.route("GET /api/tournaments", "Tournaments, newest first", list)
        .route("POST /api/tournaments", "Start a tournament among registered agents", start)
        .route("GET /api/tournaments/{tournament_id}", "Its standings now", standings)
        .route("POST /api/tournaments/{tournament_id}/end", "End it as if its time were up", end)
        .route("GET /api/tournaments/{tournament_id}/report", "Its standings as a page", page)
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
    arena: Arena,
    Params(Limit { limit }): Params<Limit>,
) -> Result<Json<TournamentList>, ApiError> {
    let tournaments = arena.db.read(move |store| store.tournaments(page_size(limit))).await?;
    let tournaments = tournaments.into_iter().map(TournamentRow::published).collect();
    Ok(Json(TournamentList { tournaments }))
}

/// As the flags of `arena tournament`.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tournament {
    /// By default, every game.
    pub games: Vec<GameRequest>,
    /// Each `remote:NAME` or `bot:NAME`. By default, every agent whose policy has `open_tournaments`.
    pub agents: Vec<String>,
    /// The agents whose blocks may repeat a deal.
    pub trusted: Vec<String>,
    pub gauntlet: Option<String>,
    pub blocks: Option<u32>,
    pub max_matches: Option<u64>,
    /// Such as `90m`, or `2027-01-31T18:00:00Z`.
    pub until: Option<String>,
    pub fresh_deals: bool,
    pub all_in_equity: bool,
    /// The time for a move, such as `10s`. By default, the server's.
    pub timeout: Option<String>,
    pub on_fault: Option<OnFault>,
    /// How long an entrant who is away is waited for: `60s` by default.
    pub wait: Option<String>,
}

fn invalid(field: &str, problem: impl std::fmt::Display) -> ApiError {
    ApiError::bad_request("invalid_request", format!("{field}: {problem}"))
}

fn read<T: std::str::FromStr<Err = String>>(
    field: &str,
    text: Option<String>,
) -> Result<Option<T>, ApiError> {
    text.map(|text| text.parse()).transpose().map_err(|problem| invalid(field, problem))
}

fn entrants(arena: &Arena, form: &Tournament) -> Result<Vec<AgentSpec>, ApiError> {
    let entrant = |text: &String| {
        let mut spec: AgentSpec = text.parse().map_err(|problem| invalid("/agents", problem))?;
        if let AgentKind::Remote(name) = &mut spec.kind {
            let unknown = || invalid("/agents", format!("nobody is registered as {name:.64}"));
            *name = arena.lobby.named(name).ok_or_else(unknown)?.name.clone();
        }
        if let Some(given) = &spec.given_name {
            let checked = arena.check_seat_name(given, spec.remote_name());
            checked.map_err(|problem| invalid("/agents", problem))?;
        }
        Ok::<_, ApiError>(spec)
    };
    let mut agents: Vec<_> = form.agents.iter().map(entrant).try_collect()?;
    if agents.is_empty() {
        agents.extend(
            arena
                .lobby
                .willing_entrants()
                .into_iter()
                .map(|name| AgentSpec::of(AgentKind::Remote(name))),
        );
    }
    for name in &form.trusted {
        let is_meant = |agent: &&mut AgentSpec| {
            agent.is_called(name) || agent.name().to_lowercase() == name.to_lowercase()
        };
        agents
            .iter_mut()
            .find(is_meant)
            .ok_or_else(|| invalid("/trusted", format!("{name:.64} is no entrant")))?
            .trusted = true;
    }
    match agents.is_empty() {
        true => Err(invalid("/agents", "none is named, and none is registered")),
        false => Ok(agents),
    }
}

async fn start(
    arena: Arena,
    _: Admin,
    Body(form): Body<Tournament>,
) -> Result<Created<Standings>, ApiError> {
    let request = Request {
        agents: entrants(&arena, &form)?.into_iter().map_into().collect(),
        games: form.games.into_iter().map_into().collect(),
        gauntlet: form.gauntlet.map(Into::into),
        blocks: form.blocks.map(Into::into),
        max_matches: form.max_matches.map(Into::into),
        until: read::<arena_runtime::tournament::Until>("/until", form.until)?.map(Into::into),
        fresh_deals: form.fresh_deals,
        all_in_equity: form.all_in_equity.then(|| ().into()),
        timeout: read("/timeout", form.timeout)?,
        on_fault: form.on_fault,
        is_hosted: true,
        wait: read("/wait", form.wait)?,
        ..Request::default()
    };
    let plan = request
        .check(&arena.registry)
        .map_err(|problem| ApiError::bad_request("invalid_request", problem))?;
    let id = tournament::start(&arena, plan).await?;
    Ok(Created(tournament::results(&arena, id).await?.standings.clone()))
}

fn id(text: &str) -> Result<Uuid, ApiError> {
    text.parse().map_err(|_| ApiError::not_found("tournament"))
}

async fn standings(arena: Arena, Param(text): Param) -> Result<Json<Standings>, ApiError> {
    Ok(Json(tournament::results(&arena, id(&text)?).await?.standings.clone()))
}

async fn end(arena: Arena, _: Admin, Param(text): Param) -> Result<Json<Standings>, ApiError> {
    tournament::end(&arena, id(&text)?).await?;
    standings(arena, Param(text)).await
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
    arena: Arena,
    Param(text): Param,
    Params(query): Params<ReportQuery>,
) -> Result<Html<String>, ApiError> {
    let (results, parts) = (tournament::results(&arena, id(&text)?).await?, arena.clone());
    let written = with_store(&arena, move |store| {
        let matches =
            report::Matches { store, registry: &parts.registry, are_served: !query.commands };
        let write = if query.bare { report::body } else { report::page };
        Ok(write(&results, results.standings.ending.is_final().then_some(matches)))
    });
    Ok(Html(written.await?))
}
