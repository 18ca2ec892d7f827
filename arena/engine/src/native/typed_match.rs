//! A match of a Rust game. Its built-in bots play on the typed side, with no JSON.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use arena_core::{
    Analysis, Analyst, Bot, Definition, Events, Game, Measure, Random, Refusal, Seed, Stream,
    Viewer, bot_stream,
};
use arena_protocol::{Json, Seat, SeatSet, Tagged};
use serde_json::Value;

use super::digest::Digest;
use crate::{BotLimit, Entry, GameFailure, Match, Progress, StepError};

pub(super) struct TypedMatch<G: Game> {
    definition: Arc<Definition<G>>,
    game: G,
    /// A seat without a built-in bot holds [`Random`], for [`Match::bot_action`].
    bots: Vec<(Box<dyn Bot<G>>, Stream)>,
    bot_seats: SeatSet,
    advisers: BTreeMap<Seat, Box<dyn Bot<G>>>,
    offers: Vec<G::Offer>,
    events: Events<G::Event>,
    is_logged: bool,
    log: Vec<(u32, Entry)>,
    digest: Digest,
    /// The payoff that counts as one in the game's measure.
    unit: i64,
    analyst: Option<(Box<dyn Analyst<G>>, Analysis)>,
}

fn make_bot<G: Game>(
    definition: &Definition<G>,
    name: &str,
) -> Result<Box<dyn Bot<G>>, GameFailure> {
    definition.make_bot(name).ok_or_else(|| GameFailure(format!("there is no bot {name:?}")))
}

fn unreadable(error: serde_json::Error) -> Refusal {
    Refusal::new("invalid_action", error.to_string())
}

impl<G: Game> TypedMatch<G> {
    pub(super) fn new(
        definition: &Arc<Definition<G>>,
        config: &G::Config,
        seed: &Seed,
        names: &[Option<&str>],
        is_logged: bool,
    ) -> Result<Self, GameFailure> {
        let seats = SeatSet::all(names.len());
        let mut bots = Vec::with_capacity(names.len());
        for (seat, name) in seats.iter().zip(names) {
            let bot = match name {
                Some(name) => make_bot(definition, name)?,
                None => Box::new(Random),
            };
            bots.push((bot, bot_stream(seed, seat)));
        }
        let mut events = if is_logged { Events::kept() } else { Events::discarded() };
        let mut started = Self {
            definition: definition.clone(),
            game: G::new(config, names.len(), seed, &mut events),
            bots,
            bot_seats: seats.iter().filter(|seat| names[seat.index()].is_some()).collect(),
            advisers: BTreeMap::new(),
            offers: Vec::with_capacity(64),
            events,
            is_logged,
            log: Vec::new(),
            digest: Digest::default(),
            unit: match definition.measure {
                Measure::PayoffPer100Turns { unit, .. } => unit(config),
                _ => 1,
            },
            analyst: None,
        };
        started.log_events();
        Ok(started)
    }

    #[inline]
    fn list_offers(&mut self, seat: Seat) {
        self.offers.clear();
        self.game.offers(seat, &mut self.offers);
    }

    #[inline]
    fn choose(&mut self, seat: Seat) -> G::Action {
        self.list_offers(seat);
        let (bot, random) = &mut self.bots[seat.index()];
        bot.act(&self.game.view(Viewer::Seat(seat)), &self.offers, random)
    }

    #[inline]
    fn play(&mut self, seat: Seat, action: &G::Action) -> Result<(), Refusal> {
        let turn = self.game.turn();
        self.events.begin_turn(turn);
        if let Some((analyst, _)) = &mut self.analyst {
            analyst.before_move(&self.game, action);
        }
        self.game.apply(seat, action, &mut self.events)?;
        if let Some((analyst, analysis)) = &mut self.analyst {
            analyst.after_move(&self.game, seat, action, analysis);
        }
        self.digest.add_move(seat, action);
        if self.is_logged {
            self.log.push((turn, Entry::Action { seat, action: Tagged::of(action) }));
            self.log_events();
        }
        Ok(())
    }

    fn log_events(&mut self) {
        self.log.extend(self.events.take().into_iter().map(|emitted| {
            let entry = Entry::Event {
                player: emitted.player,
                audience: emitted.audience,
                event: Tagged::of(&emitted.event),
            };
            (emitted.turn, entry)
        }));
    }

    fn log_remark(&mut self, seat: Seat, action: &G::Action) {
        let (bot, _) = &self.bots[seat.index()];
        let remark = bot.explain(&self.game.view(Viewer::Seat(seat)), action);
        let turn = self.game.turn();
        self.log.extend(Entry::from_remark(seat, remark).map(|entry| (turn, entry)));
    }

    #[cold]
    fn play_for_faulty_bot(&mut self, seat: Seat, refusal: Refusal) -> Result<(), GameFailure> {
        let fault =
            Entry::Fault { seat, code: refusal.code.into(), message: refusal.message.into() };
        self.log.push((self.game.turn(), fault));
        self.play(seat, &self.game.default_action(seat))
            .map_err(|refusal| GameFailure(format!("its default action was refused: {refusal}")))
    }
}

impl<G: Game> Match for TypedMatch<G> {
    fn progress(&self) -> Progress {
        let to_act = self.game.to_act();
        let outcome = to_act.is_empty().then(|| self.game.outcome()).flatten();
        Progress { to_act, turn: self.game.turn(), outcome }
    }

    fn view(&self, viewer: Viewer) -> Result<Json, GameFailure> {
        Ok(Json::of(&self.game.view(viewer)))
    }

    fn status(&self, seat: Seat) -> Cow<'static, str> {
        self.game.status(seat).into()
    }

    fn wealth(&self, seat: Seat) -> Option<i64> {
        self.game.wealth(seat)
    }

    fn offers(&mut self, seat: Seat) -> Result<Vec<Tagged>, GameFailure> {
        self.list_offers(seat);
        Ok(self.offers.iter().map(Tagged::of).collect())
    }

    fn default_action(&self, seat: Seat) -> Result<Tagged, GameFailure> {
        Ok(Tagged::of(&self.game.default_action(seat)))
    }

    fn bot_action(&mut self, seat: Seat) -> Result<Tagged, GameFailure> {
        Ok(Tagged::of(&self.choose(seat)))
    }

    fn advice(&mut self, seat: Seat) -> Result<Tagged, GameFailure> {
        self.list_offers(seat);
        let mut adviser = match self.advisers.remove(&seat) {
            Some(adviser) => adviser,
            None => make_bot(&self.definition, "house")?,
        };
        let (_, random) = &mut self.bots[seat.index()];
        let action = adviser.act(&self.game.view(Viewer::Seat(seat)), &self.offers, random);
        self.advisers.insert(seat, adviser);
        Ok(Tagged::of(&action))
    }

    fn check(&self, seat: Seat, action: Value) -> Result<Tagged, StepError> {
        let action = serde_json::from_value(action).map_err(unreadable)?;
        self.game.clone().apply(seat, &action, &mut Events::discarded())?;
        Ok(Tagged::of(&action))
    }

    fn apply(&mut self, seat: Seat, action: &Tagged) -> Result<(), StepError> {
        Ok(self.play(seat, &action.parse().map_err(unreadable)?)?)
    }

    fn play_bots(&mut self, limit: BotLimit) -> Result<(), GameFailure> {
        for _ in 0..limit.max_moves {
            let next = self.game.to_act().intersection(self.bot_seats).first();
            let Some(seat) = next.filter(|_| self.game.turn() < limit.until_turn) else { break };
            let action = self.choose(seat);
            if self.is_logged {
                self.log_remark(seat, &action);
            }
            if let Err(refusal) = self.play(seat, &action) {
                self.play_for_faulty_bot(seat, refusal)?;
            }
        }
        Ok(())
    }

    fn take_log(&mut self) -> Vec<(u32, Entry)> {
        std::mem::take(&mut self.log)
    }

    fn begin_analysis(&mut self, seed: &Seed) {
        self.analyst = self.definition.analysing.as_ref().map(|analysing| {
            let breakdowns = analysing.breakdowns.len();
            let mut analysis = Analysis::new(self.bots.len(), breakdowns, self.unit as f64);
            ((analysing.start)(&self.game, analysing.weights, seed, &mut analysis), analysis)
        });
    }

    fn take_analysis(&mut self) -> Option<Analysis> {
        self.analyst.take().map(|(_, analysis)| analysis.rounded())
    }

    fn moves_digest(&self) -> u64 {
        self.digest.value()
    }
}
