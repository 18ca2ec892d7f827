//! A match in a plug-in. Arena keeps its moves, and so can make it again in another process: after a
//! crash that another match caused, and to copy it.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::sync::Arc;

use arena_core::{Audience, Refusal, Seat, SeatSet, Seed, Stream, Viewer, bot_stream};
use arena_engine::{BotLimit, Entry, GameFailure, Match, Progress, StepError};
use arena_protocol::{Json, Tagged};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::description::hash;
use crate::messages::{Observation, Position, Question};
use crate::offers::cover;
use crate::plugin::{Answer, Session};
use crate::position::audience;
use crate::variant::PluginVariant;

/// A match that has not ended by now never will.
const MAX_MOVES: usize = 100_000;

#[derive(Clone)]
enum Change {
    Move(Seat, Tagged),
    Redeal(Seat, Seed),
}

/// Where the plug-in has a match.
#[derive(Clone, Copy)]
struct Place {
    generation: u64,
    id: u64,
}

pub(crate) struct PluginMatch {
    variant: Arc<PluginVariant>,
    seed: Seed,
    changes: Vec<Change>,
    pub(crate) position: Arc<Position>,
    /// It is `None` until the plug-in is next asked, in a copy.
    place: Cell<Option<Place>>,
    /// A move that the plug-in has played in order to judge it, and where that led.
    tried: RefCell<Option<(Seat, Tagged, Position)>>,
    bots: Vec<(Option<String>, Stream)>,
    log: Option<Vec<(u32, Entry)>>,
    digest: u64,
}

fn start_in(
    session: &mut Session<'_>,
    variant: &PluginVariant,
    seed: &Seed,
) -> Result<(Place, Position), GameFailure> {
    let place = Place { generation: session.generation(), id: variant.plugin.new_match_id() };
    let PluginVariant { description, config, seats, .. } = variant;
    let seed = &seed.to_string();
    let start =
        Question::Start { r#match: place.id, game: &description.name, config, seats: *seats, seed };
    Ok((place, session.ask(&start)?))
}

fn without_bots(seats: usize, seed: &Seed) -> Vec<(Option<String>, Stream)> {
    SeatSet::all(seats).iter().map(|seat| (None, bot_stream(seed, seat))).collect()
}

impl PluginMatch {
    pub(crate) fn start(
        variant: &Arc<PluginVariant>,
        seed: &Seed,
        is_logged: bool,
    ) -> Result<Self, GameFailure> {
        let (place, position) =
            variant.plugin.with_session(|session| start_in(session, variant, seed))?;
        let mut started = Self {
            variant: variant.clone(),
            seed: *seed,
            changes: Vec::new(),
            position: position
                .checked(variant)
                .inspect_err(|_| variant.plugin.forget(place.id))?
                .into(),
            place: Some(place).into(),
            tried: None.into(),
            bots: without_bots(variant.seats, seed),
            log: is_logged.then(Vec::new),
            digest: 0,
        };
        started.log_events(started.turn());
        Ok(started)
    }

    /// A copy whose plug-in is that of `variant`.
    pub(crate) fn copy_to(&self, variant: &Arc<PluginVariant>) -> Self {
        Self {
            variant: variant.clone(),
            seed: self.seed,
            changes: self.changes.clone(),
            position: self.position.clone(),
            place: None.into(),
            tried: None.into(),
            bots: self.bots.clone(),
            log: self.log.clone(),
            digest: self.digest,
        }
    }

    fn turn(&self) -> u32 {
        self.position.turn.unwrap_or(self.moves() as u32)
    }

    fn moves(&self) -> usize {
        self.changes.len()
    }

    fn leave_place(&self) {
        self.place.take().inspect(|place| self.variant.plugin.forget(place.id));
    }

    /// Puts the question that `about` makes of the match's id, once the plug-in has the match as it is here.
    fn ask<'a, T: DeserializeOwned>(
        &self,
        about: impl FnOnce(u64) -> Question<'a>,
    ) -> Result<Answer<T>, GameFailure> {
        if self.tried.take().is_some() {
            self.leave_place();
        }
        self.variant.plugin.with_session(|session| {
            let place = self.place.get().filter(|place| place.generation == session.generation());
            let place = place.map_or_else(|| self.play_again(session), Ok)?;
            session.propose(&about(place.id))
        })
    }

    fn demand<'a, T: DeserializeOwned>(
        &self,
        about: impl FnOnce(u64) -> Question<'a>,
    ) -> Result<T, GameFailure> {
        self.ask(about)?
            .map_err(|why| GameFailure(format!("its plug-in refused what it had offered: {why}")))
    }

    fn play_again(&self, session: &mut Session<'_>) -> Result<Place, GameFailure> {
        let (place, mut position) = start_in(session, &self.variant, &self.seed)?;
        self.place.set(Some(place));
        let r#match = place.id;
        for change in &self.changes {
            position = match change {
                Change::Move(seat, action) => {
                    session.ask(&Question::Step { r#match, seat: seat.index(), action })?
                }
                Change::Redeal(seat, seed) => session.ask(&Question::Redeal {
                    r#match,
                    seat: seat.index(),
                    seed: &seed.to_string(),
                })?,
            };
        }
        match position.views == self.position.views {
            true => Ok(place),
            false => Err(GameFailure(
                "the same seed and moves gave another match; all chance must come from the seed"
                    .into(),
            )),
        }
    }

    /// Has the plug-in play `action`, and returns where that leads. Only a move that no offer covers may be refused.
    fn step(&self, seat: Seat, action: &Tagged) -> Result<Position, StepError> {
        let step = |r#match| Question::Step { r#match, seat: seat.index(), action };
        match cover(&self.position.mover(seat)?.offers, action) {
            Ok(()) => Ok(self.demand(step)?),
            Err(_) if self.takes_open_moves() => {
                Ok(self.ask(step)?.map_err(|why| Refusal::new("illegal_move", why))?)
            }
            Err(refusal) => Err(refusal.into()),
        }
    }

    /// Sealed moves must be played in seat order, and so cannot be tried as they come.
    fn takes_open_moves(&self) -> bool {
        self.variant.description.open_moves && self.position.to_act.len() == 1
    }

    fn note_move(
        &mut self,
        seat: Seat,
        action: Tagged,
        position: Position,
    ) -> Result<(), GameFailure> {
        let turn = self.turn();
        self.position = position.checked(&self.variant)?.into();
        self.digest = hash(self.digest, format!("{seat} {action}").as_bytes());
        if let Some(log) = &mut self.log {
            log.push((turn, Entry::Action { seat, action: action.clone() }));
        }
        self.changes.push(Change::Move(seat, action));
        self.log_events(turn);
        match self.moves() < MAX_MOVES {
            true => Ok(()),
            false => Err(GameFailure(format!("the match has not ended after {MAX_MOVES} moves"))),
        }
    }

    fn log_events(&mut self, turn: u32) {
        if let Some(log) = &mut self.log {
            log.extend(self.position.events.iter().map(|event| (turn, event.entry())));
        }
    }

    fn is_plugins_own(&self, bot: &str) -> bool {
        self.variant.description.bots.iter().any(|own| own == bot)
    }

    fn bot_seed(&mut self, seat: Seat) -> u32 {
        self.bots[seat.index()].1.below(u32::MAX)
    }

    fn play_bot(&mut self, seat: Seat, bot: &str) -> Result<(), GameFailure> {
        if !self.is_plugins_own(bot) {
            let action = self.advice(seat, bot)?;
            let position = self.demand(|r#match| Question::Step {
                r#match,
                seat: seat.index(),
                action: &action,
            })?;
            return self.note_move(seat, action, position);
        }
        let seed = self.bot_seed(seat);
        let mut position: Position =
            self.demand(|r#match| Question::StepBot { r#match, seat: seat.index(), bot, seed })?;
        let action = position.action.take().ok_or_else(|| {
            GameFailure("its plug-in must say which action its bot played".into())
        })?;
        let action = self.variant.own_action(&action)?;
        if !self.takes_open_moves() {
            let covered = cover(&self.position.mover(seat)?.offers, &action);
            covered.map_err(|refusal| {
                GameFailure(format!("its bot {bot} played {action}, but {refusal}"))
            })?;
        }
        self.note_move(seat, action, position)
    }

    fn observation(&self, seat: Seat) -> Result<Observation, GameFailure> {
        let layout =
            self.variant.layout.as_ref().ok_or_else(|| GameFailure::unable("be encoded"))?;
        let seen: Observation =
            self.demand(|r#match| Question::Observe { r#match, seat: seat.index() })?;
        let offers = self.position.mover(seat).map_or(0, |mover| mover.offers.len());
        let fits = seen.numbers.len() == layout.observation_size()
            && seen.ids.len() == offers
            && seen.ids.iter().all(|&id| id < layout.actions.len());
        fits.then_some(seen).ok_or_else(|| {
            GameFailure("its plug-in gave an observation that does not fit its layout".into())
        })
    }
}

impl Drop for PluginMatch {
    fn drop(&mut self) {
        self.leave_place();
    }
}

impl Match for PluginMatch {
    fn progress(&self) -> Progress {
        let outcome =
            self.position.outcome.as_ref().map(|ending| ending.outcome(self.turn().max(1)));
        Progress { to_act: self.position.movers(), turn: self.turn(), outcome }
    }

    fn view(&self, viewer: Viewer) -> Result<Json, GameFailure> {
        Ok(viewer
            .seat()
            .map_or(&self.position.public, |seat| &self.position.views[seat.index()])
            .clone())
    }

    fn status(&self, _: Seat) -> Cow<'static, str> {
        "active".into()
    }

    fn wealth(&self, _: Seat) -> Option<i64> {
        None
    }

    fn offers(&mut self, seat: Seat) -> Result<Vec<Tagged>, GameFailure> {
        let offers = &self.position.mover(seat)?.offers;
        // An agent that sent a broken offer back would be blamed for it.
        offers.iter().try_for_each(|offer| self.variant.own_action(offer).map(drop))?;
        Ok(offers.clone())
    }

    fn default_action(&self, seat: Seat) -> Result<Tagged, GameFailure> {
        self.variant.own_action(&self.position.mover(seat)?.offers[0])
    }

    fn bot_action(&mut self, seat: Seat) -> Result<Tagged, GameFailure> {
        let bot = self.bots[seat.index()].0.clone();
        self.advice(seat, bot.as_deref().unwrap_or("random"))
    }

    fn advice(&mut self, seat: Seat, bot: &str) -> Result<Tagged, GameFailure> {
        if !self.is_plugins_own(bot) {
            let offers = &self.position.mover(seat)?.offers;
            return self.variant.own_action(self.bots[seat.index()].1.choose(offers));
        }
        let seed = self.bot_seed(seat);
        self.variant.own_action(&self.demand(|r#match| Question::Advise {
            r#match,
            seat: seat.index(),
            bot,
            seed,
        })?)
    }

    fn check(&self, seat: Seat, action: Value) -> Result<Tagged, StepError> {
        let action = self.variant.plain(&action);
        if cover(&self.position.mover(seat)?.offers, &action).is_err() {
            let position = self.step(seat, &action)?;
            self.tried.replace(Some((seat, action.clone(), position)));
        }
        Ok(action)
    }

    fn apply(&mut self, seat: Seat, action: &Tagged) -> Result<(), StepError> {
        let tried =
            self.tried.get_mut().take_if(|(mover, tried, _)| *mover == seat && tried == action);
        let position =
            tried.map_or_else(|| self.step(seat, action), |(.., position)| Ok(position))?;
        Ok(self.note_move(seat, action.clone(), position)?)
    }

    fn play_bots(&mut self, limit: BotLimit) -> Result<(), GameFailure> {
        for _ in 0..limit.max_moves {
            let movers = self.position.movers();
            let bot_of = |seat: Seat| self.bots[seat.index()].0.clone();
            let are_bots = movers.iter().all(|seat| bot_of(seat).is_some());
            let next = movers.first().filter(|_| are_bots && self.turn() < limit.until_turn);
            let Some((seat, bot)) = next.zip(next.and_then(bot_of)) else { break };
            self.play_bot(seat, &bot)?;
        }
        Ok(())
    }

    fn take_log(&mut self) -> Vec<(u32, Entry)> {
        self.log.as_mut().map(std::mem::take).unwrap_or_default()
    }

    fn moves_digest(&self) -> u64 {
        self.digest
    }

    fn listeners(&self, speaker: Seat) -> Option<Audience> {
        let listeners = self.position.mover(speaker).ok()?.listeners.as_deref();
        listeners.is_none_or(|seats| !seats.is_empty()).then(|| audience(listeners))
    }

    fn duplicate(&self) -> Result<Box<dyn Match>, GameFailure> {
        Ok(Box::new(self.copy_to(&self.variant)))
    }

    fn redeal(&mut self, seat: Seat, seed: &Seed) -> Result<(), GameFailure> {
        if !self.variant.description.redeals {
            return Err(GameFailure::unable("be redealt"));
        }
        let digits = seed.to_string();
        let position: Position =
            self.demand(|r#match| Question::Redeal { r#match, seat: seat.index(), seed: &digits })?;
        let turn = Some(self.turn());
        self.position = Position { turn, ..position.checked(&self.variant)? }.into();
        self.changes.push(Change::Redeal(seat, *seed));
        self.bots = without_bots(self.variant.seats, seed);
        self.log = None;
        Ok(())
    }

    fn seat_bots(&mut self, names: &[Option<&str>]) -> Result<(), GameFailure> {
        self.bots.iter_mut().zip(names).for_each(|((bot, _), name)| *bot = name.map(Into::into));
        Ok(())
    }

    fn observe(&self, seat: Seat, observation: &mut [f32]) -> Result<(), GameFailure> {
        self.observation(seat).map(|seen| observation.copy_from_slice(&seen.numbers))
    }

    fn mask(&mut self, seat: Seat, mask: &mut [bool]) -> Result<(), GameFailure> {
        self.observation(seat).map(|seen| seen.ids.into_iter().for_each(|id| mask[id] = true))
    }

    fn decode(&self, seat: Seat, id: usize) -> Result<Tagged, GameFailure> {
        let place = self.observation(seat)?.ids.iter().position(|&allowed| allowed == id);
        let place = place
            .ok_or_else(|| GameFailure(format!("its plug-in no longer allows action {id}")))?;
        self.variant.own_action(&self.position.mover(seat)?.offers[place])
    }
}
