//! Tournaments that are to come, and the tables of seasons.

use std::sync::Arc;

use arena_store::SharedStore;
use arena_tournament::Season;
use axum::Json;
use schemars::JsonSchema;
use serde::Serialize;

use crate::http::{Admin, Api, Body, Created, DONE, Done, Param};
use crate::tournaments::Tournaments;
use crate::{ApiError, MatchReader, NewSchedule, ScheduleRow};

pub(super) fn add_routes(api: Api) -> Api {
    api.route(
        "GET /api/schedules",
        "listSchedules",
        "The tournaments that are to come, and whom they wait for",
        list,
    )
    .route(
        "POST /api/schedules",
        "createSchedule",
        "Have a tournament start at a time, or again and again",
        create,
    )
    .route(
        "DELETE /api/schedules/{schedule_id}",
        "deleteSchedule",
        "Call off the tournaments of a schedule that have not begun",
        delete,
    )
    .route("GET /api/seasons/{season}", "getSeason", "A season's table", season)
}

#[derive(Serialize, JsonSchema)]
struct Schedules {
    /// The soonest first.
    schedules: Vec<ScheduleRow>,
}

async fn list(
    store: SharedStore,
    tournaments: Arc<Tournaments>,
) -> Result<Json<Schedules>, ApiError> {
    Ok(Json(Schedules { schedules: store.read(move |store| tournaments.schedules(store)).await? }))
}

async fn create(
    tournaments: Arc<Tournaments>,
    _: Admin,
    Body(form): Body<NewSchedule>,
) -> Result<Created<ScheduleRow>, ApiError> {
    tournaments.schedule(form).await.map(Created)
}

async fn delete(store: SharedStore, _: Admin, Param(id): Param) -> Result<Json<Done>, ApiError> {
    let unknown = || ApiError::not_found("schedule");
    let number = id.parse().map_err(|_| unknown())?;
    store
        .write(move |store| store.delete_schedule(number))
        .await?
        .then_some(DONE)
        .ok_or_else(unknown)
}

async fn season(reader: Arc<MatchReader>, Param(name): Param) -> Result<Json<Season>, ApiError> {
    let season = reader.with_store(move |store| Ok(Season::load(store, &name)?)).await?;
    season.map(Json).ok_or_else(|| ApiError::not_found("season"))
}
