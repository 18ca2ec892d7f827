//! Auctions: bidding goes round until all but the highest bidder have passed.

use arena_core::{Refusal, Seat};

use crate::decision::{Auction, Decision};
use crate::event::{Events, gain};
use crate::state::State;
use crate::{Cash, Event, Offer, Space};

/// The offered bid is this far above the last, so that echoing it does not take hundreds of rounds.
const SUGGESTED_STEP: Cash = 10;

impl State {
    /// The player whose turn it is bids first, even if they have just declined the deed.
    pub(crate) fn open_auction(&mut self, space: Space, events: &mut Events) {
        if !self.config.auctions {
            return;
        }
        let bidder = self.turn.seat;
        let auction = Auction { space, bidder, bidders: self.solvent, high_bid: 0, leader: None };
        events.public(None, || Event::AuctionStarted {
            place: self.place(space),
            starting_bid: auction.min_bid(),
        });
        if self.solvent.contains(bidder) && self.most_to_bid(bidder) >= auction.min_bid() {
            self.decision = Decision::Auction(auction);
        } else {
            self.call_next_bidder(auction, events);
        }
    }

    pub(crate) fn auction_offers(&self, auction: &Auction, offers: &mut Vec<Offer>) {
        let min = auction.min_bid();
        let max = self[auction.bidder].cash;
        let amount = max.min(auction.high_bid + SUGGESTED_STEP);
        offers.extend((max >= min).then_some(Offer::Bid { amount, min, max }));
        offers.push(Offer::PassBid);
        if self.config.raise_cash {
            self.raising_offers(auction.bidder, offers);
        }
    }

    /// A bid is made in cash, which the bidder may be able to raise first.
    fn most_to_bid(&self, seat: Seat) -> Cash {
        if self.config.raise_cash { self.liquid_value(seat) } else { self[seat].cash }
    }

    pub(crate) fn bid(
        &mut self,
        auction: Auction,
        amount: Cash,
        events: &mut Events,
    ) -> Result<(), Refusal> {
        let Auction { space, bidder, .. } = auction;
        if amount < auction.min_bid() {
            return Err(Refusal::new("bid_too_low", format!("bid at least {}", auction.min_bid())));
        }
        self.can_pay(bidder, amount)?;
        events.public(bidder, || Event::AuctionBid { place: self.place(space), amount });
        self.call_next_bidder(
            Auction { high_bid: amount, leader: Some(bidder), ..auction },
            events,
        );
        Ok(())
    }

    /// A pass is final.
    pub(crate) fn pass_bid(&mut self, auction: Auction, events: &mut Events) {
        let Auction { space, bidder, bidders, .. } = auction;
        events.public(bidder, || Event::AuctionPassed { place: self.place(space) });
        self.call_next_bidder(Auction { bidders: bidders.without(bidder), ..auction }, events);
    }

    /// Whoever cannot top the bid is not asked. When nobody can, the deed is sold.
    fn call_next_bidder(&mut self, auction: Auction, events: &mut Events) {
        let Auction { space, high_bid: bid, leader, .. } = auction;
        let can_top = |&seat: &Seat| Some(seat) != leader && self.most_to_bid(seat) > bid;
        if let Some(bidder) = auction.bidders.clockwise_from(auction.bidder).find(can_top) {
            self.decision = Decision::Auction(Auction { bidder, ..auction });
            return;
        }
        self.decision = Decision::Turn;
        if let Some(winner) = leader {
            self[winner].cash -= bid;
            self.convey(space.into(), leader);
            events.public(winner, || Event::AuctionWon {
                place: self.place(space),
                bid,
                cash_changes: gain(winner, -bid),
            });
        }
    }
}
