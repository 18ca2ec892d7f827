//! An agent's record, in the shape that `aifight record` reads.

use std::sync::Arc;

use arena_referee::rfc3339;
use arena_store::{LeaderboardRow, MatchFilter, MatchRow, SharedStore};
use axum::Json;
use axum::response::Redirect;
use schemars::JsonSchema;
use serde::Serialize;
use uuid::Uuid;

use crate::error::unless_damaged;
use crate::http::{Api, Param};
use crate::{ApiError, Catalogue};

const RECENT_MATCHES: u32 = 10;

pub(super) fn add_routes(api: Api) -> Api {
    let replay = async |Param(id): Param| match id.parse::<Uuid>() {
        Ok(id) => Ok(Redirect::permanent(&format!("/matches/{id}"))),
        Err(_) => Err(ApiError::not_found("match")),
    };
    api.route(
        "GET /api/agents/{agent}/profile",
        "getAgentProfile",
        "Its record, for AIFight's client",
        profile,
    )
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
    fn of(row: &MatchRow, agent: Uuid) -> Option<Self> {
        let result = row.result.as_ref()?;
        let opponents = row.header.seats.iter().filter(|seat| seat.agent_id != Some(agent));
        Some(Self {
            id: row.header.match_id,
            game: row.header.game.clone(),
            agent_result: match (result.has_won(row.header.seat_of(agent)?), result.winning_sides())
            {
                (true, 1) => "win",
                (true, _) => "draw",
                (false, _) => "loss",
            },
            opponent_names: opponents.map(|seat| seat.agent.clone()).collect(),
            finished_at: rfc3339(row.header.started_at),
        })
    }
}

async fn profile(
    store: SharedStore,
    catalogue: Arc<Catalogue>,
    Param(id_or_name): Param,
) -> Result<Json<AgentRecord>, ApiError> {
    let profile = super::agents::find(&store, id_or_name).await?;
    let id = profile.agent_id;
    let games = catalogue.game_names();
    let record = store.read(move |store| {
        let mut ratings = Vec::new();
        for game in games {
            ratings.extend(store.leaderboard_row(&game, id)?.map(GameRecord::from));
        }
        let recent = MatchFilter {
            agent: Some(id),
            live: Some(false),
            limit: RECENT_MATCHES,
            ..MatchFilter::default()
        };
        let recent =
            store.match_rows(&recent)?.into_iter().filter_map(|(_, row)| unless_damaged(row));
        Ok(AgentRecord {
            agent: AgentFacts { id, name: profile.name, model: profile.model, is_claimed: true },
            summary: Totals::of(&ratings),
            ratings,
            recent_matches: recent.filter_map(|row| RecentMatch::of(&row, id)).collect(),
        })
    });
    Ok(Json(record.await?))
}
