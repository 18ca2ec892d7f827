//! A match in progress, with its built-in bots.

use std::collections::BTreeMap;
use std::sync::Arc;

use arena_protocol::{Json, Seat, SeatSet, Tagged};

use super::game_type::{AnyGame, Registered};
use super::setup::TypedSetup;
use crate::bot::Random;
use crate::{Bot, Entry, Events, Game, Outcome, Refusal, Seed, Stream, Viewer};

/// A match of any game. Methods named as in [`Game`] mean the same.
pub trait Table: Send {
    fn to_act(&self) -> SeatSet;
    fn turn(&self) -> u32;
    fn outcome(&self) -> Option<Outcome>;
    fn view(&self, viewer: Viewer) -> Json;
    fn status(&self, seat: Seat) -> &'static str;
    fn wealth(&self, seat: Seat) -> Option<i64>;
    fn offers(&mut self, seat: Seat) -> Vec<Tagged>;
    fn default_action(&self, seat: Seat) -> Tagged;

    /// What the seat's built-in bot would play or, if it has none, a random offer.
    fn bot_action(&mut self, seat: Seat) -> Tagged;

    /// What the house bot would play for `seat`, which must act, from that seat's view.
    fn advice(&mut self, seat: Seat) -> Tagged;

    /// Validates an action as an agent sent it and tries it on a copy of the match. Returns its
    /// plain form, without echoed fields, for [`Table::apply`].
    fn check(&self, seat: Seat, sent: &Tagged) -> Result<Tagged, Refusal>;

    /// Plays an action that is in its plain form.
    fn apply(&mut self, seat: Seat, action: &Tagged) -> Result<(), Refusal>;

    /// As [`Table::apply`], for a move of a match that is being resumed. A built-in bot thinks it
    /// through again, so that it goes on as it would have.
    fn redo(&mut self, seat: Seat, action: &Tagged) -> Result<(), Refusal>;

    /// Plays for built-in bots until none must act or the turn number reaches `until_turn`.
    fn play_bots(&mut self, until_turn: u32);

    /// Removes and returns what was logged, each with its turn. Faults are always logged.
    fn take_log(&mut self) -> Vec<(u32, Entry)>;
}

pub(super) struct TypedTable<G: Game> {
    registered: Arc<Registered<G>>,
    game: G,
    /// A seat without a built-in bot holds [`Random`], for [`Table::bot_action`].
    players: Vec<(Box<dyn Bot<G>>, Stream)>,
    bot_seats: SeatSet,
    advisers: BTreeMap<Seat, Box<dyn Bot<G>>>,
    offers: Vec<G::Offer>,
    events: Events<G::Event>,
    logged: bool,
    log: Vec<(u32, Entry)>,
}

/// A bot's own randomness, which tells nothing about the game's.
pub(super) fn bot_stream(seed: &Seed, seat: Seat) -> Stream {
    seed.derive("bots", 0).stream("seat", seat.index() as u32)
}

impl<G: Game> TypedTable<G> {
    pub(super) fn new(
        setup: &TypedSetup<G>,
        seed: &Seed,
        bots: &[Option<&str>],
        logged: bool,
    ) -> Self {
        let make = |name| setup.game.definition.make_bot(name);
        let players = bots.iter().zip(SeatSet::all(bots.len()).iter()).map(|(name, seat)| {
            (name.map_or_else(|| Box::new(Random) as _, make), bot_stream(seed, seat))
        });
        let mut events = if logged { Events::kept() } else { Events::discarded() };
        let mut table = Self {
            registered: setup.game.clone(),
            game: G::new(&setup.config, bots.len(), seed, &mut events),
            players: players.collect(),
            bot_seats: SeatSet::all(bots.len())
                .iter()
                .filter(|s| bots[s.index()].is_some())
                .collect(),
            advisers: BTreeMap::new(),
            offers: Vec::with_capacity(64),
            events,
            logged,
            log: Vec::new(),
        };
        table.log_events();
        table
    }

    #[inline]
    fn choose(&mut self, seat: Seat) -> G::Action {
        self.offers.clear();
        self.game.offers(seat, &mut self.offers);
        let (bot, random) = &mut self.players[seat.index()];
        bot.act(&self.game.view(Viewer::Seat(seat)), &self.offers, random)
    }

    #[inline]
    fn play(&mut self, seat: Seat, action: &G::Action) -> Result<(), Refusal> {
        let turn = self.game.turn();
        self.events.begin_turn(turn);
        self.game.apply(seat, action, &mut self.events)?;
        if self.logged {
            self.log.push((turn, Entry::Action { seat, action: Tagged::of(action) }));
            self.log_events();
        }
        Ok(())
    }

    fn log_events(&mut self) {
        self.log.extend(self.events.take().into_iter().map(|emitted| {
            let (player, audience) = (emitted.player, emitted.audience);
            (emitted.turn, Entry::Event { player, audience, event: Tagged::of(&emitted.event) })
        }));
    }

    fn log_remark(&mut self, seat: Seat, action: &G::Action) {
        let (bot, _) = &self.players[seat.index()];
        let remark = bot.explain(&self.game.view(Viewer::Seat(seat)), action);
        let turn = self.game.turn();
        self.log.extend(Entry::from_remark(seat, remark).map(|entry| (turn, entry)));
    }

    #[cold]
    fn play_for_faulty_bot(&mut self, seat: Seat, refusal: Refusal) {
        let (code, message) = (refusal.code.to_owned(), refusal.message.into_owned());
        self.log.push((self.game.turn(), Entry::Fault { seat, code, message }));
        self.play(seat, &self.game.default_action(seat)).expect("the default action is legal");
    }

    fn check_turn(&self, seat: Seat) -> Result<(), Refusal> {
        Refusal::unless(self.to_act().contains(seat), "not_your_turn", "it is not your move")
    }
}

impl<G: Game> Table for TypedTable<G> {
    fn to_act(&self) -> SeatSet {
        self.game.to_act()
    }

    fn turn(&self) -> u32 {
        self.game.turn()
    }

    fn outcome(&self) -> Option<Outcome> {
        self.game.outcome()
    }

    fn view(&self, viewer: Viewer) -> Json {
        Json::of(&self.game.view(viewer))
    }

    fn status(&self, seat: Seat) -> &'static str {
        self.game.status(seat)
    }

    fn wealth(&self, seat: Seat) -> Option<i64> {
        self.game.wealth(seat)
    }

    fn offers(&mut self, seat: Seat) -> Vec<Tagged> {
        self.offers.clear();
        self.game.offers(seat, &mut self.offers);
        self.offers.iter().map(Tagged::of).collect()
    }

    fn default_action(&self, seat: Seat) -> Tagged {
        Tagged::of(&self.game.default_action(seat))
    }

    fn bot_action(&mut self, seat: Seat) -> Tagged {
        Tagged::of(&self.choose(seat))
    }

    fn advice(&mut self, seat: Seat) -> Tagged {
        self.offers.clear();
        self.game.offers(seat, &mut self.offers);
        let house = || self.registered.definition.make_bot("house");
        let (view, random) =
            (self.game.view(Viewer::Seat(seat)), &mut self.players[seat.index()].1);
        Tagged::of(&self.advisers.entry(seat).or_insert_with(house).act(
            &view,
            &self.offers,
            random,
        ))
    }

    fn check(&self, seat: Seat, sent: &Tagged) -> Result<Tagged, Refusal> {
        self.check_turn(seat)?;
        let action = self.registered.schemas().parse_action(sent)?;
        self.game.clone().apply(seat, &action, &mut Events::discarded())?;
        Ok(Tagged::of(&action))
    }

    fn apply(&mut self, seat: Seat, action: &Tagged) -> Result<(), Refusal> {
        self.check_turn(seat)?;
        let action = action.parse().map_err(|e| Refusal::new("invalid_action", e.to_string()))?;
        self.play(seat, &action)
    }

    fn redo(&mut self, seat: Seat, action: &Tagged) -> Result<(), Refusal> {
        self.check_turn(seat)?;
        if self.bot_seats.contains(seat) {
            self.choose(seat);
        }
        self.apply(seat, action)
    }

    fn play_bots(&mut self, until_turn: u32) {
        while self.game.turn() < until_turn
            && let Some(seat) = self.game.to_act().iter().find(|s| self.bot_seats.contains(*s))
        {
            let action = self.choose(seat);
            if self.logged {
                self.log_remark(seat, &action);
            }
            if let Err(refusal) = self.play(seat, &action) {
                self.play_for_faulty_bot(seat, refusal);
            }
        }
    }

    fn take_log(&mut self) -> Vec<(u32, Entry)> {
        std::mem::take(&mut self.log)
    }
}
