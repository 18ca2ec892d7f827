//! Many matches, stepped into numpy arrays without the GIL.

use arena_engine::Rows;
use numpy::{PyReadonlyArray1, PyReadwriteArray1, PyReadwriteArray2};
use pyo3::prelude::*;

use crate::errors::OrRaise;
use crate::exclusive::Exclusive;
use crate::game::{Game, bot_name, parse_seed};

/// The fields of `arena.Step`, as arrays to be filled.
#[derive(FromPyObject)]
struct Arrays<'py> {
    observations: PyReadwriteArray2<'py, f32>,
    masks: PyReadwriteArray2<'py, bool>,
    seats: PyReadwriteArray1<'py, i64>,
    rewards: PyReadwriteArray2<'py, f32>,
    done: PyReadwriteArray1<'py, bool>,
}

impl Arrays<'_> {
    fn rows(&mut self) -> PyResult<Rows<'_>> {
        Ok(Rows {
            observations: self.observations.as_slice_mut()?,
            masks: self.masks.as_slice_mut()?,
            seats: self.seats.as_slice_mut()?,
            rewards: self.rewards.as_slice_mut()?,
            done: self.done.as_slice_mut()?,
        })
    }
}

#[pyclass(module = "arena._native")]
pub(crate) struct Batch(Exclusive<arena_engine::Batch>);

#[pymethods]
impl Batch {
    #[new]
    fn new(
        py: Python<'_>,
        game: &Game,
        size: usize,
        seed: &str,
        opponents: Option<&str>,
        threads: usize,
    ) -> PyResult<Self> {
        let opponents = opponents.map(|bot| bot_name(&game.setup, bot)).transpose()?;
        let seed = parse_seed(seed)?;
        let batch = py.detach(|| game.setup.batch(size, &seed, opponents, threads));
        Ok(Self(Exclusive::new(batch.or_raise()?)))
    }

    fn reset(&mut self, py: Python<'_>, mut arrays: Arrays<'_>) -> PyResult<()> {
        let rows = arrays.rows()?;
        py.detach(|| self.0.get().reset(rows)).or_raise()
    }

    fn step(
        &mut self,
        py: Python<'_>,
        ids: PyReadonlyArray1<'_, i64>,
        mut arrays: Arrays<'_>,
    ) -> PyResult<()> {
        let ids = ids.as_slice()?;
        let rows = arrays.rows()?;
        py.detach(|| self.0.get().step(ids, rows)).or_raise()
    }
}
