//! Building, selling and mortgaging as moves: singly or in a batch, in a turn or to raise cash.

use arena_core::{Refusal, Seat};

use crate::action::MAX_BATCH;
use crate::building::HOTEL;
use crate::decision::Decision;
use crate::event::Events;
use crate::state::State;
use crate::{Action, Offer, Operation};

/// Operations in one turn, each house counting as one. It ends loops of mortgage and lift. Those
/// made to raise cash for a debt, a purchase or a bid are not counted, since they can only run out.
pub(crate) const MAX_OPERATIONS: u8 = 60;

impl State {
    /// What `seat` may do with their property in their own turn.
    #[inline]
    pub(crate) fn managing_offers(&self, seat: Seat, offers: &mut Vec<Offer>) {
        if self.turn.operations < MAX_OPERATIONS {
            let first = offers.len();
            self.build_offers(seat, offers);
            self.unmortgage_offers(seat, self[seat].deeds, offers);
            self.mortgage_offers(seat, offers);
            self.sell_offers(seat, offers);
            offer_batch(first, offers);
        }
    }

    /// How `seat` can raise cash for a debt, a purchase or a bid.
    #[inline]
    pub(crate) fn raising_offers(&self, seat: Seat, offers: &mut Vec<Offer>) {
        let first = offers.len();
        self.mortgage_offers(seat, offers);
        self.sell_offers(seat, offers);
        offer_batch(first, offers);
    }

    /// Carries out all of `operations`, or none.
    pub(crate) fn manage(
        &mut self,
        seat: Seat,
        operations: &[Operation],
        events: &mut Events,
    ) -> Result<(), Refusal> {
        let is_sized = (1..=MAX_BATCH).contains(&operations.len());
        Refusal::unless(is_sized, "bad_batch", "a batch has 1 to 12 operations")?;
        let ends_early = operations[..operations.len() - 1].contains(&Operation::EndTurn);
        Refusal::unless(!ends_early, "bad_batch", "end_turn may only come last")?;

        if operations.len() > 1 || operations[0].count() > 1 {
            let mut trial = self.clone();
            for (operation, number) in operations.iter().zip(1..) {
                trial.operate(seat, *operation, &mut Events::discarded()).map_err(|refusal| {
                    match operations.len() {
                        1 => refusal,
                        _ => Refusal::new(refusal.code, format!("operation {number}: {refusal}")),
                    }
                })?;
            }
        }
        operations.iter().try_for_each(|operation| self.operate(seat, *operation, events))
    }

    fn operate(
        &mut self,
        seat: Seat,
        operation: Operation,
        events: &mut Events,
    ) -> Result<(), Refusal> {
        let is_own_turn = matches!(self.decision, Decision::Turn);
        let raises_cash =
            matches!(operation, Operation::SellHouse { .. } | Operation::Mortgage { .. });
        if !is_own_turn && !raises_cash {
            return Err(match self.decision {
                Decision::Debt(_) => {
                    Refusal::new("in_debt", "in debt you may only sell and mortgage")
                }
                _ => Refusal::new("wrong_moment", what_is_due(self)),
            });
        }
        let Some(space) = operation.space() else {
            Refusal::unless(!self.turn.must_roll, "must_roll", "roll before you end your turn")?;
            self.end_turn(events);
            return Ok(());
        };
        Refusal::unless(self.owner(space) == Some(seat), "not_your_deed", "you do not own that")?;
        Refusal::unless(operation.count() > 0, "bad_count", "the count is at least 1")?;

        let outright = matches!(operation, Operation::SellHouse { count: HOTEL, .. })
            && self.is_stuck_hotel(space);
        for _ in 0..if outright { 1 } else { operation.count() } {
            let has_room = !is_own_turn || self.turn.operations < MAX_OPERATIONS;
            Refusal::unless(
                has_room,
                "too_many_operations",
                "you have used this turn's 60 operations",
            )?;
            match operation {
                _ if outright => self.sell_outright(seat, space.group(), events),
                Operation::BuildHouse { .. } => self.build(seat, space, events)?,
                Operation::SellHouse { .. } => self.sell(seat, space, events)?,
                Operation::Mortgage { .. } => self.mortgage(seat, space, events)?,
                _ => self.unmortgage(seat, space, events)?,
            }
            self.turn.operations += u8::from(is_own_turn);
        }
        Ok(())
    }
}

/// Adds a batch of the operation at `offers[first]`, if there is one, as the example.
#[inline]
fn offer_batch(first: usize, offers: &mut Vec<Offer>) {
    let example = offers.get(first).and_then(|&offer| Action::from(offer).operation());
    offers.extend(example.map(|operation| Offer::ManageBatch { operations: [operation] }));
}

/// What a player who chose the wrong kind of action should do instead.
pub(crate) fn what_is_due(state: &State) -> &'static str {
    match &state.decision {
        Decision::Turn if state.turn.must_roll => "now you may roll, manage property or trade",
        Decision::Turn => "you have rolled; now you may manage property, trade or end your turn",
        Decision::Buy(_) if state.config.raise_cash => "now you may buy, decline, mortgage or sell",
        Decision::Buy(_) => "first buy or decline the deed",
        Decision::Auction(_) if state.config.raise_cash => {
            "now you may bid, pass, mortgage or sell"
        }
        Decision::Auction(_) => "first bid or pass",
        Decision::Debt(debt) if state.is_hopeless(debt) => {
            "you cannot cover your debt; declare bankruptcy"
        }
        Decision::Debt(_) => "you can cover your debt, so you must sell or mortgage",
        Decision::Trade(_) => "first accept, reject or counter the trade",
        Decision::Transfer(..) => "first unmortgage the deeds that you received, or decline to",
        Decision::Over => "the match is over",
    }
}
