//! Mortgages, buildings, trades and resignations, each of which takes several lines.

use std::collections::BTreeMap;

use arena_monopoly::{Cash, Space};
use itertools::Itertools;

use super::knowledge::{Listing, Order, Pending, Tracker};
use super::line::{Question, Who};
use super::questions::Input;
use crate::game::{Goods, HOTEL};
use crate::squares;

impl Tracker {
    /// The program only says for how much. Its list of choices made the abbreviation unique.
    pub(super) fn mortgage(&mut self, is_taken: bool, amount: Cash) {
        self.credit_mover(if is_taken { amount } else { -amount });
        let Some(mover) = self.game.current else { return };
        let priced = std::mem::take(&mut self.pending.deeds_meant).iter().filter(|space| {
            let loan = space.price() / 2;
            amount == if is_taken { loan } else { loan + loan / 10 }
        });
        let offered = priced.clone().filter(|space| {
            self.game.deeds.get(space).is_some_and(|deed| {
                deed.owner == mover && deed.mortgaged != is_taken && !(is_taken && deed.houses > 0)
            })
        });
        let Some(space) = offered.exactly_one().ok().or(priced.exactly_one().ok()) else {
            return self.warn("a mortgage changed, on an unknown property".to_owned());
        };
        self.correct_owner(space, Some(mover));
        self.game.deeds.entry(space).and_modify(|deed| deed.mortgaged = is_taken);
        let verb = if is_taken { "Mortgages" } else { "Lifts the mortgage on" };
        self.note(format!("{verb} {}", squares::name(space)));
    }

    pub(super) fn begin_building(&mut self, is_buying: bool) {
        self.pending.order = Some(Order { is_buying, counts: BTreeMap::new(), total: 0 });
    }

    pub(super) fn ask_houses(&mut self, street: Space, houses: u8) {
        if let Some(mover) = self.game.current {
            self.correct_monopoly(street, mover, houses);
        }
        // A street with nothing to buy, or to sell, is listed but not asked about.
        let limit = |order: &Order| if order.is_buying { HOTEL } else { 0 };
        if self.pending.order.as_ref().is_some_and(|order| houses != limit(order)) {
            self.ask(Question::Houses(street));
        }
    }

    /// After an answer that will not do, the street is asked about again.
    pub(super) fn order_houses(&mut self, street: Space, answer: &Input) {
        if let Some(order) = &mut self.pending.order {
            order.counts.insert(street, answer.text.parse().unwrap_or(0));
        }
    }

    pub(super) fn price_building(&mut self, total: Cash) {
        if let Some(order) = &mut self.pending.order {
            order.total = total;
        }
    }

    pub(super) fn build(&mut self) {
        let Some(Order { is_buying, counts, total }) = self.pending.order.take() else { return };
        self.credit_mover(if is_buying { -total } else { total });
        for (street, count) in counts.into_iter().filter(|&(_, count)| count > 0) {
            let Some(deed) = self.game.deeds.get_mut(&street) else { continue };
            deed.houses = match is_buying {
                true => deed.houses.saturating_add(count).min(HOTEL),
                false => deed.houses.saturating_sub(count),
            };
            let verb = if is_buying { "Builds" } else { "Sells" };
            self.note(format!("{verb} {count} on {}", squares::name(street)));
        }
    }

    pub(super) fn begin_offer(&mut self, who: Who<'_>) {
        self.seat(who);
        // A debtor can propose one trade after another within a command.
        if self.pending.offers.len() >= 2 {
            self.pending.offers.clear();
        }
        self.pending.offers.push((who.seat, Goods::default()));
        self.listing = Some(Listing::Offer);
    }

    pub(super) fn trade(&mut self) {
        self.pending.consenting = None;
        let [first, second] = std::mem::take(&mut self.pending.offers)[..] else { return };
        for ((from, goods), (to, _)) in [(first, second), (second, first)] {
            self.game.hand_over(from, to, goods);
            let money = (goods.money > 0).then(|| format!("${}", goods.money));
            let cards = (0..goods.cards).map(|_| "a get-out-of-jail-free card".to_owned());
            let deeds = goods.deeds.iter().map(|space| squares::name(space).to_owned());
            let items = deeds.chain(cards.take(2)).chain(money).join(", ");
            if !items.is_empty() {
                let [from, to] = [from, to].map(|seat| self.game.name_of(seat));
                self.note(format!("{from} gives {to} {items}"));
            }
        }
    }

    pub(super) fn name_heir(&mut self, answer: &Input) {
        let meant = self.game.players.iter().filter(|player| answer.means(&player.name));
        self.pending.heir = meant.exactly_one().ok().map(|player| player.seat);
    }

    pub(super) fn resign(&mut self, to_bank: bool) {
        // The program goes on to say `Trade is done!`, which is not about any earlier offer.
        let Pending { heir, .. } = std::mem::take(&mut self.pending);
        let Some(leaver) = self.game.mover() else { return };
        let seat = leaver.seat;
        let money = leaver.money.max(0);
        let cards = leaver.cards;
        match heir.filter(|&heir| heir != seat) {
            _ if to_bank => {}
            Some(heir) => {
                let deeds = self.game.estate(seat);
                self.game.hand_over(seat, heir, Goods { money, cards, deeds });
            }
            None => self.warn(format!("it is unknown who inherits from {}", leaver.name)),
        }
        self.game.remove(seat);
    }
}
