//! Trades: a proposal, perhaps counter-offers, then acceptance or refusal.

use arena_core::{Refusal, Seat, SeatSet};

use crate::decision::{Decision, Proposal};
use crate::event::{Assets, Events, payment};
use crate::state::State;
use crate::{Cash, Edition, Event, Offer, SpaceSet, Terms};

/// With these limits, haggling ends.
pub(crate) const MAX_PROPOSALS: u8 = 3;
pub(crate) const MAX_COUNTERS: u8 = 3;

/// What one player hands over.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Lot {
    pub(crate) cash: Cash,
    pub(crate) deeds: SpaceSet,
    pub(crate) jail_cards: u8,
}

impl Lot {
    pub(crate) fn cash(cash: Cash) -> Self {
        Self { cash, ..Self::default() }
    }

    pub(crate) fn deeds(deeds: SpaceSet) -> Self {
        Self { deeds, ..Self::default() }
    }
}

impl Terms {
    pub(crate) fn of(offered: Lot, requested: Lot) -> Self {
        Self {
            offer_cash: offered.cash,
            offer_space_ids: offered.deeds,
            offer_jail_cards: offered.jail_cards,
            request_cash: requested.cash,
            request_space_ids: requested.deeds,
            request_jail_cards: requested.jail_cards,
        }
    }

    pub(crate) fn offered(&self) -> Lot {
        Lot {
            cash: self.offer_cash,
            deeds: self.offer_space_ids,
            jail_cards: self.offer_jail_cards,
        }
    }

    pub(crate) fn requested(&self) -> Lot {
        Lot {
            cash: self.request_cash,
            deeds: self.request_space_ids,
            jail_cards: self.request_jail_cards,
        }
    }

    /// The same trade, as the other player would propose it.
    pub(crate) fn reversed(&self) -> Self {
        Self::of(self.requested(), self.offered())
    }
}

impl State {
    /// The players to whom a trade may be proposed in this turn.
    #[inline]
    pub(crate) fn trade_partners(&self) -> impl Iterator<Item = Seat> + Clone {
        let others =
            if self.turn.proposals < MAX_PROPOSALS { self.solvent } else { SeatSet::EMPTY };
        let others = others.without(self.turn.seat).clockwise_from(self.turn.seat);
        others.filter(|&seat| !self.turn.closed_to_trade.contains(seat))
    }

    #[inline]
    pub(crate) fn proposal_offer(&self, offers: &mut Vec<Offer>) {
        offers.extend(self.trade_partners().find_map(|to| {
            let terms = self.example_terms(self.turn.seat, to)?;
            Some(Offer::ProposeTrade { to_agent_id: to.index() as u8, terms })
        }));
    }

    /// A legal trade: a deed at its printed price if that can be had, or else a token exchange.
    #[inline]
    fn example_terms(&self, from: Seat, to: Seat) -> Option<Terms> {
        let purchase = |buyer: Seat, seller: Seat| {
            let deed = self.mortgageable(seller).iter().next()?;
            let terms = Terms::of(Lot::cash(deed.price()), Lot::deeds(deed.into()));
            (self[buyer].cash >= deed.price()).then_some(terms)
        };
        let tokens = |seat: Seat| {
            let deeds =
                (self[seat].deeds - self.developed).iter().map(|deed| Lot::deeds(deed.into()));
            [Lot::cash(1), Lot { jail_cards: 1, ..Lot::default() }, Lot::default()]
                .into_iter()
                .chain(deeds)
        };
        purchase(from, to).or_else(|| Some(purchase(to, from)?.reversed())).or_else(|| {
            let mut pairs =
                tokens(from).flat_map(|ours| tokens(to).map(move |theirs| Terms::of(ours, theirs)));
            pairs.find(|terms| self.check_terms(from, to, terms).is_ok())
        })
    }

    pub(crate) fn answer_offers(&self, proposal: &Proposal, offers: &mut Vec<Offer>) {
        offers.extend([Offer::AcceptTrade, Offer::RejectTrade, Offer::RejectTradeForTurn]);
        if proposal.counters < MAX_COUNTERS {
            let to_agent_id = proposal.from.index() as u8;
            let terms = proposal.terms.reversed();
            offers.push(Offer::CounterTrade { to_agent_id, terms });
        }
    }

    pub(crate) fn check_terms(&self, from: Seat, to: Seat, terms: &Terms) -> Result<(), Refusal> {
        let offered = terms.offered();
        let requested = terms.requested();
        let empty_sides = [offered, requested].iter().filter(|lot| **lot == Lot::default()).count();
        Refusal::unless(empty_sides < 2, "empty_trade", "a trade needs at least one item")?;
        let is_barred_gift = empty_sides == 1 && self.config.edition == Edition::Clawpoly;
        Refusal::unless(!is_barred_gift, "gift", "both players must hand something over")?;

        for (seat, lot) in [(from, offered), (to, requested)] {
            let player = &self[seat];
            if let Some(deed) = (lot.deeds - player.deeds).iter().next() {
                let message = format!("{seat} does not own space {}", deed.index());
                return Err(Refusal::new("not_their_deed", message));
            }
            if let Some(deed) = (lot.deeds & self.developed).iter().next() {
                let message = format!("the colour group of space {} has buildings", deed.index());
                return Err(Refusal::new("group_has_buildings", message));
            }
            Refusal::unless(
                (0..=player.cash).contains(&lot.cash),
                "insufficient_cash",
                match seat == from {
                    true => "offer_cash must be from 0 to what you have",
                    false => "request_cash must be from 0 to what the other player has",
                },
            )?;
            let has_cards = usize::from(lot.jail_cards) <= player.jail_cards.len();
            Refusal::unless(has_cards, "no_jail_card", "a jail card is not its giver's")?;
        }
        for (seat, gives, gets) in [(from, offered, requested), (to, requested, offered)] {
            let covers_fee =
                self[seat].cash - gives.cash + gets.cash >= self.transfer_fee(gets.deeds);
            Refusal::unless(
                covers_fee,
                "insufficient_cash",
                "a new owner could not pay the mortgage fee",
            )?;
        }
        Ok(())
    }

    pub(crate) fn propose(
        &mut self,
        to: u8,
        terms: Terms,
        events: &mut Events,
    ) -> Result<(), Refusal> {
        let has_room = self.turn.proposals < MAX_PROPOSALS;
        Refusal::unless(has_room, "too_many_proposals", "you have made this turn's 3 proposals")?;
        let to = self.trade_partners().find(|seat| seat.index() == usize::from(to)).ok_or(
            Refusal::new(
                "bad_trade_partner",
                "to_agent_id must be the seat number of another player who is in and will listen",
            ),
        )?;
        self.put(Proposal { from: self.turn.seat, to, terms, counters: 0 }, events)?;
        self.turn.proposals += 1;
        Ok(())
    }

    /// The roles swap: only the other player may answer.
    pub(crate) fn counter(
        &mut self,
        last: Proposal,
        terms: Terms,
        events: &mut Events,
    ) -> Result<(), Refusal> {
        Refusal::unless(
            last.counters < MAX_COUNTERS,
            "too_many_counters",
            "accept or reject this offer",
        )?;
        self.put(
            Proposal { from: last.to, to: last.from, terms, counters: last.counters + 1 },
            events,
        )
    }

    fn put(&mut self, proposal: Proposal, events: &mut Events) -> Result<(), Refusal> {
        let Proposal { from, to, terms, counters } = proposal;
        self.check_terms(from, to, &terms)?;
        self.decision = Decision::Trade(proposal);
        events.public(from, || Event::TradeProposed {
            receiver: to,
            offered: self.side(terms.offered()),
            requested: self.side(terms.requested()),
            is_counter: counters > 0,
        });
        Ok(())
    }

    pub(crate) fn accept(
        &mut self,
        Proposal { from, to, terms, .. }: Proposal,
        events: &mut Events,
    ) {
        self.decision = Decision::Turn;
        for (giver, taker, lot) in [(from, to, terms.offered()), (to, from, terms.requested())] {
            self[giver].cash -= lot.cash;
            self[taker].cash += lot.cash;
            for _ in 0..lot.jail_cards {
                let card = self[giver].jail_cards.remove(0);
                self[taker].jail_cards.push(card);
            }
            self.transfer(lot.deeds, taker);
        }
        events.public(to, || Event::TradeAccepted {
            proposer: from,
            offered: self.side(terms.offered()),
            requested: self.side(terms.requested()),
            cash_changes: payment(from, Some(to), terms.offer_cash - terms.request_cash),
        });
    }

    /// `for_turn` also ends all trading between the two until the turn is over.
    pub(crate) fn reject(
        &mut self,
        Proposal { from, to, .. }: Proposal,
        for_turn: bool,
        events: &mut Events,
    ) {
        self.decision = Decision::Turn;
        if for_turn {
            let partner = if from == self.turn.seat { to } else { from };
            self.turn.closed_to_trade = self.turn.closed_to_trade.with(partner);
        }
        events.public(to, || Event::TradeRejected { proposer: from, for_turn });
    }

    pub(crate) fn side(&self, Lot { cash, deeds, jail_cards }: Lot) -> Assets {
        Assets { cash, deeds: self.places(deeds), jail_cards }
    }
}
