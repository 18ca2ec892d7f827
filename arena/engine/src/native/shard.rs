//! Rows of a batch, on the typed side: no JSON, no log and no digest.

use std::sync::Arc;

use arena_core::{
    BuiltInBot, Encoding, Events, Game, Observation, Refusal, Seat, SeatSet, Seed, Stream, Viewer,
};

use super::variant::TypedVariant;
use crate::batch::{MAX_EMPTY_MATCHES, no_move_to_make};
use crate::{GameFailure, RowSetup, Rows, Shard};

/// Thousands of matches do not fit the processor's caches, so each is fetched this many rows early.
const ROWS_AHEAD: usize = 2;
const CACHE_LINE_BYTES: usize = 64;

pub(super) struct TypedShard<G: Game> {
    rules: Rules<G>,
    rows: Vec<Row<G>>,
    /// The payoffs that were rewarded already, for each row and seat.
    rewarded: Vec<f64>,
}

/// What all the rows share.
struct Rules<G: Game> {
    variant: Arc<TypedVariant<G>>,
    encoding: Arc<dyn Encoding<G>>,
    opponent: Option<Box<dyn BuiltInBot<G>>>,
    offers: Vec<G::Offer>,
}

struct Row<G: Game> {
    game: G,
    seed: Seed,
    matches_started: u64,
    opponents: Option<Box<Opponents<G>>>,
}

struct Opponents<G> {
    own_seat: Seat,
    bots: Vec<Box<dyn BuiltInBot<G>>>,
    random: Stream,
}

#[inline]
fn prefetch<T>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    for offset in (0..size_of::<T>()).step_by(CACHE_LINE_BYTES) {
        branches::prefetch_read_data::<u8, 0>(start.wrapping_add(offset));
    }
}

fn refused(refusal: Refusal) -> GameFailure {
    GameFailure(format!("a move that it allowed was refused: {refusal}"))
}

impl<G: Game> TypedShard<G> {
    pub(super) fn new(
        variant: &Arc<TypedVariant<G>>,
        rows: &[RowSetup],
        opponents: Option<&str>,
    ) -> Result<Self, GameFailure> {
        let row = |&RowSetup { seed, own_seat }| Row {
            game: G::new(&variant.config, variant.seats, &seed, &mut Events::discarded()),
            seed,
            matches_started: 0,
            opponents: opponents.map(|_| {
                Box::new(Opponents { own_seat, bots: Vec::new(), random: seed.stream("bots", 0) })
            }),
        };
        Ok(Self {
            rules: Rules {
                variant: variant.clone(),
                encoding: variant.encoding()?.clone(),
                opponent: opponents.map(|name| variant.bot(name)).transpose()?,
                offers: Vec::new(),
            },
            rewarded: vec![0.0; rows.len() * variant.seats],
            rows: rows.iter().map(row).collect(),
        })
    }
}

impl<G: Game> Rules<G> {
    #[inline]
    fn list_offers(&mut self, game: &G, seat: Seat) {
        self.offers.clear();
        game.offers(seat, &mut self.offers);
    }

    /// Plays for the bots, and returns the seat that the caller must then move for.
    #[inline]
    fn advance(&mut self, row: &mut Row<G>) -> Result<Option<Seat>, GameFailure> {
        let game = &mut row.game;
        let Some(opponents) = &mut row.opponents else { return Ok(game.to_act().first()) };
        while !game.to_act().contains(opponents.own_seat)
            && let Some(seat) = game.to_act().first()
        {
            self.list_offers(game, seat);
            let bot = &mut opponents.bots[seat.index()];
            let action =
                bot.act(&game.view(Viewer::Seat(seat)), &self.offers, &mut opponents.random);
            game.apply(seat, &action, &mut Events::discarded()).map_err(refused)?;
        }
        Ok(Some(opponents.own_seat).filter(|&seat| game.to_act().contains(seat)))
    }

    fn start_match(&mut self, row: &mut Row<G>) -> Result<Seat, GameFailure> {
        let seats = self.variant.seats;
        for _ in 0..MAX_EMPTY_MATCHES {
            row.matches_started += 1;
            let seed = row.seed.numbered(row.matches_started);
            row.game = G::new(&self.variant.config, seats, &seed, &mut Events::discarded());
            if let Some((opponents, bot)) = row.opponents.as_mut().zip(self.opponent.as_ref()) {
                opponents.bots.clear();
                opponents.bots.extend((0..seats).map(|_| bot.duplicate()));
            }
            if let Some(seat) = self.advance(row)? {
                return Ok(seat);
            }
        }
        Err(no_move_to_make())
    }

    /// Returns the next seat to move for, unless the match is over.
    #[inline]
    fn play(&mut self, row: &mut Row<G>, id: usize) -> Result<Option<Seat>, GameFailure> {
        let own_seat = row.opponents.as_ref().map(|opponents| opponents.own_seat);
        let seat = own_seat.or(row.game.to_act().first()).expect("a row always awaits a move");
        let action = self.encoding.action(&row.game.view(Viewer::Seat(seat)), id);
        row.game.apply(seat, &action, &mut Events::discarded()).map_err(refused)?;
        self.advance(row)
    }
}

impl<G: Game> Shard for TypedShard<G> {
    fn step(&mut self, ids: Option<&[i64]>, out: &mut Rows<'_>) -> Result<(), GameFailure> {
        let rules = &mut self.rules;
        let seats = rules.variant.seats;
        let unit = rules.variant.unit() as f64;
        let observation_size = out.observations.len() / self.rows.len();
        let mask_size = out.masks.len() / self.rows.len();
        out.observations.fill(0.0);
        out.masks.fill(false);
        out.rewards.fill(0.0);
        out.done.fill(false);

        for index in 0..self.rows.len() {
            self.rows.get(index + ROWS_AHEAD).inspect(|row| prefetch(*row));
            let row = &mut self.rows[index];
            let rewarded = &mut self.rewarded[index * seats..][..seats];
            let mut next = None;
            if let Some(ids) = ids {
                next = rules.play(row, ids[index] as usize)?;
                let outcome = next.is_none().then(|| row.game.outcome()).flatten();
                for seat in SeatSet::all(seats).iter() {
                    let payoff = match &outcome {
                        Some(outcome) => outcome.standings[seat.index()].payoff.get(),
                        None => row.game.payoff_so_far(seat) as f64,
                    };
                    let gain = payoff - std::mem::replace(&mut rewarded[seat.index()], payoff);
                    out.rewards[index * seats + seat.index()] = (gain / unit) as f32;
                }
                out.done[index] = next.is_none();
            }
            let seat = match next {
                Some(seat) => seat,
                None => {
                    rewarded.fill(0.0);
                    rules.start_match(row)?
                }
            };

            out.seats[index] = seat.index() as i64;
            rules.list_offers(&row.game, seat);
            let view = row.game.view(Viewer::Seat(seat));
            let observation = &mut out.observations[index * observation_size..][..observation_size];
            rules.encoding.observe(&view, &mut Observation::new(observation));
            rules.encoding.mask(
                &view,
                &rules.offers,
                &mut out.masks[index * mask_size..][..mask_size],
            );
        }
        Ok(())
    }
}
