//! The game as numbers. docs/games/liars-dice.md describes the layout.

use arena_core::{Encoding, NoConfig, Observation, Seat};

use crate::config::{FACES, MAX_DICE};
use crate::{Action, Bid, LiarsDice, Offer, View};

pub(crate) const VERSION: u32 = 1;
const CHALLENGE: usize = 0;
const FIRST_BID: usize = 1;
const SIDES: usize = FACES as usize;

/// It has room for full cups whatever the setting `dice` is, so that one policy plays them all.
pub(crate) struct DiceEncoding {
    seats: usize,
}

impl DiceEncoding {
    pub(crate) fn new(_: NoConfig, seats: usize) -> Result<Self, String> {
        Ok(Self { seats })
    }

    fn most_dice(&self) -> usize {
        self.seats * MAX_DICE
    }

    fn bids(&self) -> usize {
        self.most_dice() * SIDES
    }
}

/// The place of `bid` among all bids, from the lowest.
fn place_of(bid: Bid) -> usize {
    usize::from(bid.quantity - 1) * SIDES + usize::from(bid.face - 1)
}

fn bid_at(place: usize) -> Bid {
    Bid { quantity: (place / SIDES + 1) as u8, face: (place % SIDES + 1) as u8 }
}

impl Encoding<LiarsDice> for DiceEncoding {
    fn action_names(&self) -> Vec<String> {
        let bids =
            (0..self.bids()).map(bid_at).map(|bid| format!("bid {}x{}", bid.quantity, bid.face));
        ["challenge".into()].into_iter().chain(bids).collect()
    }

    fn observe(&self, view: &View, observation: &mut Observation<'_>) {
        let me = view.your_player_id.map_or(0, Seat::index);
        let row_of = |seat: Seat| (seat.index() + self.seats - me) % self.seats;

        let dice = observation.section("dice", &[SIDES, MAX_DICE]);
        for (row, face) in dice.chunks_mut(MAX_DICE).zip(1..) {
            row[..view.your_dice().iter().filter(|&&die| die == face).count()].fill(1.0);
        }
        let counts = observation.section("dice_counts", &[self.seats, MAX_DICE]);
        for (seat, count) in view.dice_counts() {
            counts[row_of(seat) * MAX_DICE..][..count.into()].fill(1.0);
        }
        let current = view.current_bid();
        let quantity = current.map(|bid| usize::from(bid.quantity - 1));
        observation.ones("bid_quantity", &[self.most_dice()], quantity);
        observation.ones("bid_face", &[SIDES], current.map(|bid| usize::from(bid.face - 1)));
        let bids = view.round_bids().map(|(seat, bid)| row_of(seat) * self.bids() + place_of(bid));
        observation.ones("bids", &[self.seats, self.most_dice(), SIDES], bids);
    }

    fn mask(&self, view: &View, _: &[Offer], mask: &mut [bool]) {
        let current = view.current_bid();
        mask[CHALLENGE] = current.is_some();
        let lowest = current.map_or(0, |bid| place_of(bid) + 1);
        mask[FIRST_BID..][lowest..usize::from(view.total_dice) * SIDES].fill(true);
    }

    fn action(&self, _: &View, id: usize) -> Action {
        id.checked_sub(FIRST_BID).map_or(Action::Challenge, |place| Action::Bid(bid_at(place)))
    }
}
