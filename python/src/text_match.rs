//! One match in prompts and replies.

use arena_agents::llm;
use arena_core::Seat;
use arena_engine::Setup;
use pyo3::prelude::*;

use crate::errors::{OrRaise, match_over};
use crate::exclusive::Exclusive;
use crate::game::{Game, parse_seed, seat_at};
use crate::table::{Amount, payoffs_of, view_in_words};

#[pyclass(module = "arena._native")]
pub(crate) struct TextMatch {
    setup: Setup,
    inner: Exclusive<llm::TextMatch>,
}

#[pymethods]
impl TextMatch {
    #[new]
    fn new(game: &Game, seed: &str, bots: Vec<Option<String>>) -> PyResult<Self> {
        let inner =
            llm::TextMatch::new(&game.setup, parse_seed(seed)?, &game.bots(&bots)?).or_raise()?;
        Ok(Self { setup: game.setup.clone(), inner: Exclusive::new(inner) })
    }

    fn asked(&mut self) -> Option<usize> {
        self.inner.get().asked().map(Seat::index)
    }

    /// The system part and the user's part.
    fn prompt(&mut self, seat: i64) -> PyResult<Option<(String, String)>> {
        Ok(self.inner.get().prompt(seat_at(&self.setup, seat)?).map(|it| (it.system, it.user)))
    }

    /// Returns why the reply was refused, if it was.
    fn reply(&mut self, text: &str) -> PyResult<Option<String>> {
        self.asked().ok_or_else(match_over)?;
        self.inner.get().reply(text).or_raise()
    }

    fn payoffs(&mut self) -> PyResult<Vec<Amount>> {
        payoffs_of(self.inner.get().table())
    }

    fn text(&mut self, seat: i64) -> PyResult<String> {
        view_in_words(self.inner.get().table(), seat_at(&self.setup, seat)?)
    }
}
