//! One match.

use arena_core::{Seat, Viewer};
use arena_engine::{BotLimit, Setup};
use arena_protocol::{Json, Tagged};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::errors::{IllegalAction, OrRaise, match_over};
use crate::exclusive::Exclusive;
use crate::game::{Game, bot_name, parse_seed, seat_at};

/// Ctrl-C is noticed after at most this many moves of bots.
const MOVES_BETWEEN_SIGNALS: u64 = 1000;

#[pyclass(module = "arena._native")]
pub(crate) struct Table {
    setup: Setup,
    table: Exclusive<arena_engine::Table>,
    /// The built-in bot of each seat that has one. They move as soon as they must.
    bots: Vec<Option<String>>,
}

fn borrowed(bots: &[Option<String>]) -> Vec<Option<&str>> {
    bots.iter().map(Option::as_deref).collect()
}

/// A payoff is an `int` if it is whole.
#[derive(IntoPyObject)]
pub(crate) enum Amount {
    Whole(i64),
    Fraction(f64),
}

pub(crate) fn payoffs_of(table: &arena_engine::Table) -> PyResult<Vec<Amount>> {
    let amount = |payoff: f64| {
        if payoff.fract() == 0.0 { Amount::Whole(payoff as i64) } else { Amount::Fraction(payoff) }
    };
    table.seats().iter().map(|seat| Ok(amount(table.payoff(seat).or_raise()?.get()))).collect()
}

/// A seat's view in words or, in a game without those, as JSON.
pub(crate) fn view_in_words(table: &arena_engine::Table, seat: Seat) -> PyResult<String> {
    let view = table.view(Viewer::Seat(seat)).or_raise()?;
    Ok(table.game().text_view(&view).unwrap_or_else(|| view.to_string()))
}

impl Table {
    pub(crate) fn without_bots(setup: &Setup, table: arena_engine::Table) -> Self {
        Self { setup: setup.clone(), table: Exclusive::new(table), bots: vec![None; setup.seats()] }
    }

    /// The seats that must act and have no bot.
    fn callers_movers(&mut self) -> Vec<Seat> {
        self.table.get().to_act().iter().filter(|seat| self.bots[seat.index()].is_none()).collect()
    }

    /// `seat`, or else the first that must act.
    fn seat(&mut self, seat: Option<i64>) -> PyResult<Seat> {
        match seat {
            Some(seat) => seat_at(&self.setup, seat),
            None => self.callers_movers().first().copied().ok_or_else(match_over),
        }
    }

    fn mover(&mut self, seat: Option<i64>) -> PyResult<Seat> {
        let first = self.seat(None)?;
        let seat = self.seat(seat)?;
        match self.table.get().to_act().contains(seat) {
            true => Ok(seat),
            false => {
                let message = format!(
                    "it is the move of seat {}, not of seat {}",
                    first.index(),
                    seat.index()
                );
                Err(IllegalAction::new_err((message, "not_your_turn")))
            }
        }
    }

    fn play(&mut self, seat: Seat, action: &Tagged) -> PyResult<()> {
        self.table.get().apply(seat, action).or_raise()?;
        self.table.get().play_bots(BotLimit::NONE).or_raise()
    }
}

#[pymethods]
impl Table {
    #[new]
    fn new(game: &Game, seed: &str, bots: Vec<Option<String>>) -> PyResult<Self> {
        let bots = game.bots(&bots)?;
        let mut table = game.setup.start(&parse_seed(seed)?, &borrowed(&bots), false).or_raise()?;
        table.play_bots(BotLimit::NONE).or_raise()?;
        Ok(Self { setup: game.setup.clone(), table: Exclusive::new(table), bots })
    }

    fn duplicate(&mut self) -> PyResult<Self> {
        let table = self.table.get().duplicate().or_raise()?;
        Ok(Self {
            setup: self.setup.clone(),
            table: Exclusive::new(table),
            bots: self.bots.clone(),
        })
    }

    fn redealt(&mut self, seat: Option<i64>, seed: &str) -> PyResult<Self> {
        let mut table = self.table.get().duplicate().or_raise()?;
        table.redeal(self.seat(seat)?, &parse_seed(seed)?).or_raise()?;
        Ok(Self::without_bots(&self.setup, table))
    }

    fn seats_to_act(&mut self) -> Vec<usize> {
        self.callers_movers().into_iter().map(Seat::index).collect()
    }

    fn turn(&mut self) -> u32 {
        self.table.get().turn()
    }

    fn payoffs(&mut self) -> PyResult<Vec<Amount>> {
        payoffs_of(self.table.get())
    }

    /// Each seat's rank, the number of turns, and whether a limit on those ended the match.
    fn outcome(&mut self) -> Option<(Vec<u32>, u32, bool)> {
        let outcome = self.table.get().outcome()?;
        Some((outcome.standings.iter().map(|it| it.rank).collect(), outcome.turns, outcome.capped))
    }

    fn view(&mut self, seat: Option<i64>) -> PyResult<(usize, String)> {
        let seat = self.seat(seat)?;
        Ok((seat.index(), self.table.get().view(Viewer::Seat(seat)).or_raise()?.to_string()))
    }

    fn text(&mut self, seat: Option<i64>) -> PyResult<String> {
        let seat = self.seat(seat)?;
        view_in_words(self.table.get(), seat)
    }

    fn offers(&mut self, seat: Option<i64>) -> PyResult<String> {
        let asked = seat.map(|seat| seat_at(&self.setup, seat)).transpose()?;
        let mover =
            self.callers_movers().into_iter().find(|&seat| asked.is_none_or(|asked| asked == seat));
        let table = self.table.get();
        let offers = mover.map(|seat| table.offers(seat)).transpose().or_raise()?;
        Ok(Json::of(&offers.unwrap_or_default()).to_string())
    }

    fn step(&mut self, seat: Option<i64>, action: &str) -> PyResult<()> {
        let seat = self.mover(seat)?;
        let sent: Tagged = serde_json::from_str(action).map_err(|_| {
            let message =
                format!("an action has a \"type\" and perhaps \"data\", unlike {action:.200}");
            IllegalAction::new_err((message, "invalid_action"))
        })?;
        let action = self.table.get().check(seat, &sent).or_raise()?;
        self.play(seat, &action)
    }

    fn step_by_id(&mut self, seat: Option<i64>, id: i64) -> PyResult<()> {
        let seat = self.mover(seat)?;
        let action =
            self.table.get().decode(self.setup.layout().or_raise()?, seat, id).or_raise()?;
        self.play(seat, &action)
    }

    fn decode(&mut self, seat: Option<i64>, id: i64) -> PyResult<String> {
        let seat = self.mover(seat)?;
        let action =
            self.table.get().decode(self.setup.layout().or_raise()?, seat, id).or_raise()?;
        Ok(Json::of(&action).to_string())
    }

    fn observation<'py>(
        &mut self,
        py: Python<'py>,
        seat: Option<i64>,
    ) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let seat = self.seat(seat)?;
        let numbers =
            self.table.get().observation(self.setup.layout().or_raise()?, seat).or_raise()?;
        Ok(PyArray1::from_slice(py, &numbers))
    }

    fn mask<'py>(
        &mut self,
        py: Python<'py>,
        seat: Option<i64>,
    ) -> PyResult<Bound<'py, PyArray1<bool>>> {
        let seat = self.seat(seat)?;
        let mask = self.table.get().mask(self.setup.layout().or_raise()?, seat).or_raise()?;
        Ok(PyArray1::from_slice(py, &mask))
    }

    fn advice(&mut self, seat: Option<i64>, bot: &str) -> PyResult<String> {
        let seat = self.mover(seat)?;
        let action = self.table.get().advice(seat, bot_name(&self.setup, bot)?).or_raise()?;
        Ok(Json::of(&action).to_string())
    }

    fn play_out(
        &mut self,
        py: Python<'_>,
        game: &Game,
        bots: Vec<String>,
        until_turn: Option<u32>,
    ) -> PyResult<()> {
        let bots = game.bots(&bots.into_iter().map(Some).collect::<Vec<_>>())?;
        let table = self.table.get();
        let limit = BotLimit {
            until_turn: until_turn.unwrap_or(u32::MAX),
            max_moves: MOVES_BETWEEN_SIGNALS,
        };
        table.seat_bots(&borrowed(&bots)).or_raise()?;
        let mut played = Ok(());
        while played.is_ok() && table.outcome().is_none() && table.turn() < limit.until_turn {
            played =
                py.detach(|| table.play_bots(limit)).or_raise().and_then(|()| py.check_signals());
        }
        table.seat_bots(&borrowed(&self.bots)).or_raise()?;
        played.and_then(|()| table.play_bots(BotLimit::NONE).or_raise())
    }
}
