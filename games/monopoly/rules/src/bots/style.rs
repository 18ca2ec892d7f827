//! The numbers that make the bots differ.

use crate::Cash;

/// A way of playing. Shares are in per cent.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub(super) name: &'static str,
    /// Cash that it keeps whatever the board looks like.
    pub(super) reserve: Cash,
    /// The share of the board's worst rent that it keeps on top.
    pub(super) caution: Cash,
    /// The share of a deed's worth that it will pay.
    pub(super) appetite: Cash,
    /// How far it tops a bid, as a share of the deed's price.
    pub(super) bid_step: Cash,
    /// Whether it mortgages spare deeds to build sooner.
    pub(super) borrows_to_build: bool,
    /// How much a gain to the opponents hurts it.
    pub(super) rivalry: Cash,
    /// The least that a trade must gain it.
    pub(super) margin: Cash,
    /// The share of a trade's joint gain that it first asks for.
    pub(super) greed: Cash,
    /// The share of its turns in which it looks for a trade.
    pub(super) initiative: u32,
    /// Whether it answers a poor offer with its own price.
    pub(super) haggles: bool,
    /// How far its appetite, greed and reserve swing from turn to turn.
    pub(super) whim: Cash,
}

/// Buys everything, bids to intimidate, and pays whatever a monopoly costs.
pub(super) const SHARK: Style = Style {
    name: "shark",
    reserve: 20,
    caution: 0,
    appetite: 125,
    bid_step: 25,
    borrows_to_build: true,
    rivalry: 40,
    margin: 0,
    greed: 60,
    initiative: 90,
    haggles: true,
    whim: 0,
};

/// Pays what a thing is worth, keeps cash against the risk, and trades only at a clear advantage.
pub(super) const PROFESSOR: Style = Style {
    name: "professor",
    reserve: 120,
    caution: 25,
    appetite: 100,
    bid_step: 5,
    borrows_to_build: false,
    rivalry: 90,
    margin: 60,
    greed: 55,
    initiative: 40,
    haggles: true,
    whim: 0,
};

/// Opens with lopsided offers, and is reckless one turn and timid the next.
pub(super) const HUSTLER: Style = Style {
    name: "hustler",
    reserve: 100,
    caution: 5,
    appetite: 100,
    bid_step: 15,
    borrows_to_build: true,
    rivalry: 30,
    margin: 0,
    greed: 115,
    initiative: 70,
    haggles: true,
    whim: 60,
};

/// Hoards cash, builds late, and declines most offers.
pub(super) const TURTLE: Style = Style {
    name: "turtle",
    reserve: 350,
    caution: 40,
    appetite: 80,
    bid_step: 5,
    borrows_to_build: false,
    rivalry: 100,
    margin: 150,
    greed: 60,
    initiative: 12,
    haggles: false,
    whim: 0,
};

/// Tuned to win against the other four: it builds with every dollar and drives hard bargains.
pub(super) const HOUSE: Style = Style {
    name: "house",
    reserve: 20,
    caution: 0,
    appetite: 100,
    bid_step: 3,
    borrows_to_build: true,
    rivalry: 240,
    margin: 200,
    greed: 120,
    initiative: 100,
    haggles: true,
    whim: 0,
};
