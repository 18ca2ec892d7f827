//! An agent's record, in the shape that `aifight record` reads.

use axum::Json;
use axum::response::Redirect;
use schemars::JsonSchema;
use serde::Serialize;
use uuid::Uuid;

use crate::Arena;
use crate::db::ladder::{self, LeaderboardRow};
use crate::db::matches::{self, Filter, Known};
use crate::web::{Api, ApiError, Param};

const RECENT_MATCHES: u32 = 10;

pub(super) fn add_routes(api: Api) -> Api {
    let replay = async |Param(id): Param| match id.parse::<Uuid>() {
        Ok(id) => Ok(Redirect::permanent(&format!("/matches/{id}"))),
        Err(_) => Err(ApiError::not_found("match")),
    };
    api.route("GET /api/agents/{agent}/profile", "Its record, for AIFight's client", profile)
        .page("/replay/{id}", replay)
}

#[derive(Serialize, JsonSchema)]
struct AgentRecord {
    agent: AgentFacts,
    /// Over all its rated matches.
    summary: Totals,
    ratings: Vec<GameRecord>,
    /// Newest first, rated or not.
    recent_matches: Vec<RecentMatch>,
}

#[derive(Serialize, JsonSchema)]
struct AgentFacts {
    id: Uuid,
    name: String,
    model: String,
    /// Always true.
    is_claimed: bool,
}

#[derive(Serialize, JsonSchema)]
struct Totals {
    total_games: u32,
    total_wins: u32,
    total_losses: u32,
    total_draws: u32,
    overall_win_rate: f64,
    games_active: usize,
    best_game: Option<String>,
    best_display_rating: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
struct GameRecord {
    game: String,
    rating: f64,
    games_played: u32,
    /// First places that were not shared.
    wins: u32,
    losses: u32,
    draws: u32,
    win_rate: f64,
}

#[derive(Serialize, JsonSchema)]
struct RecentMatch {
    id: Uuid,
    game: String,
    /// `win`, `loss` or `draw`.
    agent_result: &'static str,
    opponent_names: Vec<String>,
    /// When it started. The client shows only the date.
    finished_at: String,
}

impl From<LeaderboardRow> for GameRecord {
    fn from(LeaderboardRow { game, rating, matches, wins, draws, .. }: LeaderboardRow) -> Self {
        Self {
            game,
            rating,
            games_played: matches,
            wins: wins - draws,
            losses: matches - wins,
            draws,
            win_rate: f64::from(wins - draws) / f64::from(matches),
        }
    }
}

impl Totals {
    fn of(games: &[GameRecord]) -> Self {
        let sum = |field: fn(&GameRecord) -> u32| games.iter().map(field).sum::<u32>();
        let total_games = sum(|game| game.games_played);
        let total_wins = sum(|game| game.wins);
        let best = games.iter().max_by(|a, b| a.rating.total_cmp(&b.rating));
        Self {
            total_games,
            total_wins,
            total_losses: sum(|game| game.losses),
            total_draws: sum(|game| game.draws),
            overall_win_rate: f64::from(total_wins) / f64::from(total_games.max(1)),
            games_active: games.len(),
            best_game: best.map(|game| game.game.clone()),
            best_display_rating: best.map(|game| game.rating),
        }
    }
}

impl RecentMatch {
    /// `None` if the match is void.
    fn of(known: &Known, agent: Uuid) -> Option<Self> {
        let winners = known.summary.as_ref()?.result.winners();
        let opponents = known.seats().iter().filter(|seat| seat.agent_id != Some(agent));
        Some(Self {
            id: known.id(),
            game: known.game().into(),
            agent_result: match (winners.contains(known.seat_of(agent)?), winners.len()) {
                (true, 1) => "win",
                (true, _) => "draw",
                (false, _) => "loss",
            },
            opponent_names: opponents.map(|seat| seat.agent.clone()).collect(),
            finished_at: known.started_at(),
        })
    }
}

async fn profile(arena: Arena, Param(id_or_name): Param) -> Result<Json<AgentRecord>, ApiError> {
    let profile = super::agents::find(&arena, id_or_name).await?;
    let id = profile.agent_id;
    let games: Vec<_> = arena.tables.iter().map(|table| table.name()).collect();
    let record = arena.db.read(move |store| {
        let db = store.connection();
        let mut ratings = Vec::new();
        for game in games {
            ratings.extend(ladder::standing(db, game, id)?.map(GameRecord::from));
        }
        let recent = Filter {
            agent: Some(id),
            live: Some(false),
            limit: RECENT_MATCHES,
            ..Filter::default()
        };
        let recent = matches::list(db, &recent)?;
        Ok(AgentRecord {
            agent: AgentFacts { id, name: profile.name, model: profile.model, is_claimed: true },
            summary: Totals::of(&ratings),
            ratings,
            recent_matches: recent.iter().filter_map(|known| RecentMatch::of(known, id)).collect(),
        })
    });
    Ok(Json(record.await?))
}
