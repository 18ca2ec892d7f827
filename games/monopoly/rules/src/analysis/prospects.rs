//! An estimate of who will win. Each player has a strength, and their chance is their share of all strength.

use arena_core::Seat;

use crate::board::{self, Kind};
use crate::state::State;
use crate::{Cash, Space, SpaceSet};

/// They are in the order of the fields of [`Weights`].
pub(crate) const CLASSIC_WEIGHTS: [f64; 14] = include!("classic.in");
pub(crate) const CLAWPOLY_WEIGHTS: [f64; 14] = include!("clawpoly.in");

/// Money counts in these, so that the weights are all of about one size.
pub(super) const THOUSAND: f64 = 1000.0;
/// This keeps the logarithm of what a player can raise finite.
const LAST_DOLLARS: f64 = 100.0;

/// What each thing adds to the logarithm of a player's strength, but for the first.
pub(super) struct Weights {
    /// The part of a change in the estimate that is put down to luck.
    pub(super) scale: f64,
    liquidity: f64,
    net_worth: f64,
    net_worth_near_limit: f64,
    deeds: f64,
    rents: f64,
    full_groups: f64,
    near_groups: f64,
    cash_to_build: f64,
    /// The rest are for where a throw ends.
    pub(super) blocking: f64,
    pub(super) rent_ahead: f64,
    pub(super) deeds_ahead: f64,
    pub(super) jail_when_safe: f64,
    pub(super) jail_when_buying: f64,
}

impl Weights {
    pub(super) fn new(weights: &[f64]) -> Self {
        let mut weights = weights.iter().copied();
        let mut next = || weights.next().expect("each term has a weight");
        Self {
            scale: next(),
            liquidity: next(),
            net_worth: next(),
            net_worth_near_limit: next(),
            deeds: next(),
            rents: next(),
            full_groups: next(),
            near_groups: next(),
            cash_to_build: next(),
            blocking: next(),
            rent_ahead: next(),
            deeds_ahead: next(),
            jail_when_safe: next(),
            jail_when_buying: next(),
        }
    }
}

/// What a player's strength is estimated from.
#[derive(Clone, Copy, Default)]
pub(super) struct Holdings {
    cash: Cash,
    /// What they could raise.
    pub(super) liquid: Cash,
    net_worth: Cash,
    /// The printed prices of their deeds.
    deeds: Cash,
    /// The rents on all their deeds.
    pub(super) rents: Cash,
    /// The rents with three houses of the groups that they hold whole, and of those that lack one street.
    full_groups: Cash,
    near_groups: Cash,
}

/// The rents of a group's streets with three houses each.
pub(super) fn potential(group: SpaceSet) -> Cash {
    let rent =
        |space: Space| if let Kind::Street { rents, .. } = space.kind() { rents[3] } else { 0 };
    group.iter().map(rent).sum()
}

impl Holdings {
    /// `rents` has the rent of each space.
    pub(super) fn of(state: &State, seat: Seat, rents: &[Cash]) -> Self {
        let deeds = state[seat].deeds;
        let mut holdings = Self {
            cash: state[seat].cash,
            liquid: state.liquid_value(seat),
            net_worth: state.net_worth(seat),
            deeds: deeds.iter().map(Space::price).sum(),
            rents: deeds.iter().map(|deed| rents[deed.index()]).sum(),
            ..Self::default()
        };
        for group in board::Group::BEST_FIRST.map(board::Group::streets) {
            match (group - deeds).len() {
                0 => holdings.full_groups += potential(group),
                1 => holdings.near_groups += potential(group),
                _ => {}
            }
        }
        holdings
    }

    pub(super) fn paid(mut self, amount: Cash) -> Self {
        self.cash += amount;
        self.liquid += amount;
        self.net_worth += amount;
        self
    }

    /// After buying `deed`, for a player who has `owned` already.
    pub(super) fn buying(mut self, deed: Space, owned: SpaceSet) -> Self {
        self.cash -= deed.price();
        self.liquid -= deed.mortgage_value();
        self.deeds += deed.price();
        self.rents += match deed.kind() {
            Kind::Railroad => deed.rents()[(owned & deed.group()).len()] * 2,
            _ => deed.rents()[0],
        };
        let potential = potential(deed.group());
        match (deed.group() - owned).len() {
            1 => {
                self.full_groups += potential;
                self.near_groups -= potential;
            }
            2 => self.near_groups += potential,
            _ => {}
        }
        self
    }

    /// `bonus` adds to its logarithm. `urgency` rises as the turn limit nears, when net worth decides.
    pub(super) fn strength(&self, weights: &Weights, urgency: f64, bonus: f64) -> f64 {
        let money = |amount: Cash| f64::from(amount) / THOUSAND;
        let to_build = if self.full_groups > 0 { money(self.cash).clamp(0.0, 1.0) } else { 0.0 };
        let log_strength = weights.liquidity * (f64::from(self.liquid.max(0)) + LAST_DOLLARS).ln()
            + (weights.net_worth + weights.net_worth_near_limit * urgency) * money(self.net_worth)
            + weights.deeds * money(self.deeds)
            + weights.rents * money(self.rents).sqrt()
            + weights.full_groups * money(self.full_groups).sqrt()
            + weights.near_groups * money(self.near_groups).sqrt()
            + weights.cash_to_build * to_build;
        // The settings allow fortunes whose strength no number could hold.
        (log_strength + bonus).clamp(-300.0, 300.0).exp()
    }
}
