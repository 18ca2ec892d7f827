//! One match of the suite: who plays it, and which checks run when.

use arena_protocol::{Json, Seat, Tagged};

use super::invariant::{Broken, Invariant, ensure};
use super::moves::{self, viewers};
use super::secrecy;
use crate::{Bot, Definition, Events, Game, Outcome, Schemas, Seed, Stream, Viewer};

/// The costly checks run on each of this many first moves, then ever more rarely.
const CLOSELY_WATCHED_MOVES: u32 = 10;
/// How many earlier offers are kept to be tried where they may no longer be legal.
const MAX_PROBES: usize = 16;

/// How the seats choose.
enum Policy<G: Game> {
    Uniform,
    /// Always the offer whose type comes first in an arbitrary order. This is what finds loops
    /// such as mortgage and lift, which uniform play soon leaves.
    Stubborn(Seed),
    BuiltIn(Vec<Box<dyn Bot<G>>>),
}

pub(super) struct Trial<'a, G: Game> {
    schemas: &'a Schemas,
    config: &'a G::Config,
    seats: usize,
    seed: Seed,
    policy: Policy<G>,
    random: Stream,
    history: Vec<(Seat, G::Action)>,
    probes: Vec<G::Action>,
    pub(super) redeal_mattered: bool,
}

impl<'a, G: Game> Trial<'a, G> {
    pub(super) fn new(
        definition: &Definition<G>,
        schemas: &'a Schemas,
        config: &'a G::Config,
        seats: usize,
        seed: Seed,
    ) -> Self {
        let mut random = seed.derive("suite", 0).stream("choices", 0);
        let policy = match random.below(4) {
            0 => Policy::Uniform,
            1 => Policy::BuiltIn((0..seats).map(|_| random.choose(&definition.bots).1()).collect()),
            _ => Policy::Stubborn(random.seed()),
        };
        let history = Vec::new();
        let probes = Vec::new();
        Self {
            schemas,
            config,
            seats,
            seed,
            policy,
            random,
            history,
            probes,
            redeal_mattered: false,
        }
    }

    pub(super) fn moves(&self) -> usize {
        self.history.len()
    }

    pub(super) fn run(&mut self, max_moves: u64) -> Result<(), Broken> {
        let mut events = Events::kept();
        let mut game = G::new(self.config, self.seats, &self.seed, &mut events);
        let mut transcript = vec![moves::check_events::<G>(self.schemas, &events.take())?];
        for viewer in viewers(self.seats) {
            secrecy::check_opening::<G>(self.config, self.seats, viewer, &mut self.random)?;
        }

        while !game.to_act().is_empty() {
            let moves = self.moves() as u32;
            let endless = || format!("the match has not ended after {max_moves} moves");
            ensure(u64::from(moves) < max_moves, Invariant::MatchesEnd, endless)?;
            let early = || "there is an outcome while seats must still act".to_owned();
            ensure(game.outcome().is_none(), Invariant::MatchesEnd, early)?;

            let seat = *self.random.choose(&game.to_act().iter().collect::<Vec<_>>());
            let offers = moves::offers(&game, seat);
            ensure(!offers.is_empty(), Invariant::OffersAreLegal, || format!("{seat} has none"))?;
            let watched = self.random.below(moves + 1) < CLOSELY_WATCHED_MOVES;
            if watched {
                self.inspect(&game, seat, &offers)?;
            }

            let turn = game.turn();
            let action = self.choose(&game, seat, &offers);
            moves::play(&mut game, seat, &action, &mut events)?;
            ensure(game.turn() >= turn, Invariant::MatchesEnd, || "the turn number fell".into())?;
            let emitted = events.take();
            transcript.push(match watched || game.to_act().is_empty() {
                true => moves::check_events::<G>(self.schemas, &emitted)?,
                false => moves::fingerprint(&emitted),
            });
            self.history.push((seat, action));
        }

        moves::check_views(self.schemas, &game, self.seats)?;
        self.check_secrets(&game)?;
        check_outcome(game.outcome(), self.seats)?;
        self.check_repeats(&game, &transcript)
    }

    fn inspect(&mut self, game: &G, seat: Seat, offers: &[G::Offer]) -> Result<(), Broken> {
        moves::check_views(self.schemas, game, self.seats)?;
        moves::check_offers(self.schemas, game, seat, offers)?;
        moves::check_refusals(game, self.seats, seat, &self.probes)?;
        self.check_secrets(game)?;

        self.probes.push(self.random.choose(offers).clone().into());
        if self.probes.len() > MAX_PROBES {
            self.probes.swap_remove(self.random.below(MAX_PROBES as u32) as usize);
        }
        Ok(())
    }

    fn check_secrets(&mut self, game: &G) -> Result<(), Broken> {
        let viewer = *self.random.choose(&viewers(self.seats).collect::<Vec<_>>());
        self.redeal_mattered |=
            secrecy::check_redeal(game, self.seats, viewer, &self.probes, &mut self.random)?;
        Ok(())
    }

    fn choose(&mut self, game: &G, seat: Seat, offers: &[G::Offer]) -> G::Action {
        match &mut self.policy {
            Policy::Uniform => self.random.choose(offers).clone().into(),
            Policy::Stubborn(order) => {
                let place =
                    |offer: &&G::Offer| order.stream(&Tagged::of(offer).kind, 0).below(1000);
                offers.iter().min_by_key(place).expect("there is an offer").clone().into()
            }
            Policy::BuiltIn(bots) => {
                bots[seat.index()].act(&game.view(Viewer::Seat(seat)), offers, &mut self.random)
            }
        }
    }

    /// Plays the same actions twice more: with events, and without, as among built-in bots.
    fn check_repeats(&self, played: &G, transcript: &[u64]) -> Result<(), Broken> {
        for (mut events, kept) in [(Events::kept(), true), (Events::discarded(), false)] {
            let mut game = G::new(self.config, self.seats, &self.seed, &mut events);
            let mut again = vec![moves::fingerprint(&events.take())];
            for (seat, action) in &self.history {
                if !game.to_act().contains(*seat) || game.apply(*seat, action, &mut events).is_err()
                {
                    break;
                }
                again.push(moves::fingerprint(&events.take()));
            }
            let same = moves::snapshot(&game, self.seats) == moves::snapshot(played, self.seats);
            ensure(same && (!kept || again == transcript), Invariant::Deterministic, || {
                "the same seed and actions gave another match".into()
            })?;
        }
        Ok(())
    }
}

fn check_outcome(outcome: Option<Outcome>, seats: usize) -> Result<(), Broken> {
    let sound = outcome.as_ref().is_some_and(|Outcome { standings, .. }| {
        let in_order = standings
            .iter()
            .all(|a| standings.iter().all(|b| a.payoff <= b.payoff || a.rank <= b.rank));
        standings.len() == seats && in_order
    });
    ensure(sound, Invariant::MatchesEnd, || {
        format!("every seat needs a rank that agrees with its payoff: {}", Json::of(&outcome))
    })
}
