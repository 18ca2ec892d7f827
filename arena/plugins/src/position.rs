//! Holding a position that a plug-in sent to what it has declared.

use arena_core::{Audience, Outcome, Seat, SeatSet, Sides};
use arena_engine::{Entry, GameFailure};
use arena_protocol::{Json, Tagged};

use crate::messages::{Ending, Event, Mover, Position};
use crate::variant::PluginVariant;

/// A payoff that was rounded may lie this far outside its range.
const ROUNDING: f64 = 1e-5;

/// Seats must be checked first.
pub(crate) fn audience(seats: Option<&[usize]>) -> Audience {
    match seats {
        None => Audience::Everyone,
        Some(&[only]) => Audience::Only(Seat::new(only)),
        Some(seats) => Audience::Seats(seats.iter().copied().map(Seat::new).collect()),
    }
}

fn ensure(holds: bool, problem: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem.into()) }
}

impl Position {
    pub(crate) fn checked(self, variant: &PluginVariant) -> Result<Self, GameFailure> {
        let broken = |problem| GameFailure(format!("its plug-in broke its schema: {problem}"));
        self.check(variant).map_err(broken).map(|()| self)
    }

    fn check(&self, variant: &PluginVariant) -> Result<(), String> {
        let listeners = self.to_act.iter().flat_map(|mover| mover.listeners.iter().flatten());
        let in_events =
            self.events.iter().flat_map(|event| event.to.iter().flatten().chain(&event.player));
        let mut named =
            self.to_act.iter().map(|mover| &mover.seat).chain(listeners).chain(in_events);
        ensure(
            named.all(|&seat| seat < variant.seats),
            "it names a seat that is not at the table",
        )?;
        ensure(self.movers().len() == self.to_act.len(), "a seat is twice in to_act")?;
        ensure(
            self.to_act.iter().all(|mover| !mover.offers.is_empty()),
            "a seat must act, but has no offer",
        )?;
        let is_known = |offer: &Tagged| variant.description.actions.contains_key(&offer.kind);
        ensure(
            self.to_act.iter().flat_map(|mover| &mover.offers).all(is_known),
            "an offer's type is not among its actions",
        )?;
        let is_taken = |event: &Event| matches!(event.r#type.as_deref(), Some("chat" | "thought"));
        ensure(
            !self.events.iter().any(is_taken),
            "the events `chat` and `thought` are Arena's own",
        )?;

        ensure(self.views.len() == variant.seats, "there must be a view for each seat")?;
        for view in self.views.iter().chain([&self.public]) {
            ensure(view.as_str().starts_with('{'), "a view must be an object")?;
            if variant.description.state_schema.is_some() {
                let view = view.parse().map_err(|error| error.to_string())?;
                variant
                    .manifest
                    .schemas
                    .state
                    .check(&view)
                    .map_err(|violation| format!("in a view, {violation}"))?;
            }
        }
        ensure(
            self.to_act.is_empty() == self.outcome.is_some(),
            "there must be an outcome exactly when no seat must act",
        )?;
        self.outcome.iter().try_for_each(|ending| ending.check(variant))
    }

    pub(crate) fn movers(&self) -> SeatSet {
        self.to_act.iter().map(|mover| Seat::new(mover.seat)).collect()
    }

    pub(crate) fn mover(&self, seat: Seat) -> Result<&Mover, GameFailure> {
        let mover = self.to_act.iter().find(|mover| mover.seat == seat.index());
        mover.ok_or_else(|| GameFailure(format!("{seat} has no move")))
    }
}

impl Ending {
    fn check(&self, variant: &PluginVariant) -> Result<(), String> {
        let sides = variant.description.sides;
        ensure(self.payoffs.len() == variant.seats, "there must be a payoff for each seat")?;
        ensure(
            [0, variant.seats].contains(&self.roles.len()),
            "there must be a role for each seat, or none",
        )?;
        ensure(
            self.roles.iter().all(|role| role.chars().count() <= 40),
            "a role has at most 40 characters",
        )?;
        let teams = if sides == Sides::Teams { variant.seats } else { 0 };
        ensure(self.teams.len() == teams, "a game of teams, and no other, gives each seat's team")?;
        let is_shared = self.payoffs.iter().all(|payoff| *payoff == self.payoffs[0]);
        ensure(
            is_shared || sides != Sides::Cooperative,
            "the seats of a cooperative game get one payoff",
        )?;
        let (low, high) = variant.payoff_range.unwrap_or((f64::MIN, f64::MAX));
        match self
            .payoffs
            .iter()
            .find(|payoff| !(low - ROUNDING..=high + ROUNDING).contains(&payoff.get()))
        {
            Some(payoff) => {
                Err(format!("the payoff {payoff} is outside its range of {low} to {high}"))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn outcome(&self, turns: u32) -> Outcome {
        Outcome::ranked(&self.payoffs, turns)
            .paying_fractions(self.payoffs.iter().copied())
            .with_teams(self.teams.iter().copied())
            .with_roles(&self.roles)
            .capped(self.capped)
    }
}

impl Event {
    pub(crate) fn audience(&self) -> Audience {
        audience(self.to.as_deref())
    }

    /// Its words are part of it, so that a record is told without the plug-in.
    pub(crate) fn entry(&self) -> Entry {
        let mut data = self.data.clone();
        data.insert("text".into(), self.text.clone().into());
        let kind = self.r#type.clone().unwrap_or_else(|| "note".into());
        Entry::Event {
            player: self.player.map(Seat::new),
            audience: self.audience(),
            event: Tagged { kind, data: Some(Json::of(&data)) },
        }
    }
}
