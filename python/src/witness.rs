//! A match that is played elsewhere, as one of its seats is told it.

use arena_engine::{SeatWitness, Setup};
use arena_protocol::{Event, Json, Tagged};
use pyo3::prelude::*;

use crate::errors::{GameError, OrRaise};
use crate::exclusive::Exclusive;
use crate::game::Game;
use crate::table::Table;

#[pyclass(module = "arena._native")]
pub(crate) struct Witness {
    setup: Setup,
    witness: Exclusive<SeatWitness>,
}

fn unreadable(error: serde_json::Error) -> PyErr {
    GameError::new_err(format!("the arena's message cannot be read: {error}"))
}

#[pymethods]
impl Witness {
    #[new]
    fn new(game: &Game) -> PyResult<Self> {
        let setup = game.setup.clone();
        let unable = || {
            GameError::new_err(format!(
                "{} cannot make a match from a seat's view",
                setup.game().name()
            ))
        };
        Ok(Self { witness: Exclusive::new(setup.witness().ok_or_else(unable)?), setup })
    }

    fn hear(&mut self, events: &str) -> PyResult<()> {
        for event in serde_json::from_str::<Vec<Event>>(events).map_err(unreadable)? {
            self.witness
                .get()
                .hear(event.player, &Tagged { kind: event.kind, data: event.data })
                .or_raise()?;
        }
        Ok(())
    }

    fn reconstruct(&mut self, state: &str) -> PyResult<Table> {
        let state: Json = serde_json::from_str(state).map_err(unreadable)?;
        Ok(Table::without_bots(&self.setup, self.witness.get().reconstruct(&state).or_raise()?))
    }
}
