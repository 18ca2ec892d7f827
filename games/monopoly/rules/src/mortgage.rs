//! Mortgages, their interest, and what a new owner of a mortgaged deed pays.

use arena_core::{Refusal, Seat};

use crate::decision::{Cause, Debt, Decision, Task};
use crate::event::{Events, gain};
use crate::state::State;
use crate::{Cash, Event, Offer, Space, SpaceSet};

impl Space {
    /// What the bank lends on this deed.
    #[inline]
    pub fn mortgage_value(self) -> Cash {
        self.price() / 2
    }

    /// A tenth of the loan, rounded down.
    #[inline]
    pub(crate) fn interest(self) -> Cash {
        self.mortgage_value() / 10
    }
}

impl State {
    /// The deeds of `seat` that could be mortgaged now.
    #[inline]
    pub(crate) fn mortgageable(&self, seat: Seat) -> SpaceSet {
        self[seat].deeds - self.mortgaged - self.developed
    }

    #[inline]
    pub(crate) fn mortgage_offers(&self, seat: Seat, offers: &mut Vec<Offer>) {
        for space_id in self.mortgageable(seat).iter() {
            offers.push(Offer::Mortgage { space_id, value: space_id.mortgage_value() });
        }
    }

    #[inline]
    pub(crate) fn unmortgage_offers(&self, seat: Seat, deeds: SpaceSet, offers: &mut Vec<Offer>) {
        for space_id in (deeds & self.mortgaged).iter() {
            let cost = self.cost_to_lift(space_id);
            if cost <= self[seat].cash {
                offers.push(Offer::Unmortgage { space_id, cost });
            }
        }
    }

    pub(crate) fn mortgage(
        &mut self,
        seat: Seat,
        space: Space,
        events: &mut Events,
    ) -> Result<(), Refusal> {
        Refusal::unless(
            !self.mortgaged.contains(space),
            "already_mortgaged",
            "it is mortgaged already",
        )?;
        Refusal::unless(
            !self.developed.contains(space),
            "group_has_buildings",
            "sell the group's buildings first",
        )?;
        let value = space.mortgage_value();
        self[seat].cash += value;
        self.mortgaged = self.mortgaged.with(space);
        events.public(seat, || Event::PropertyMortgaged {
            place: self.place(space),
            value,
            cash_changes: gain(seat, value),
        });
        Ok(())
    }

    pub(crate) fn unmortgage(
        &mut self,
        seat: Seat,
        space: Space,
        events: &mut Events,
    ) -> Result<(), Refusal> {
        Refusal::unless(self.mortgaged.contains(space), "not_mortgaged", "it is not mortgaged")?;
        let cost = self.cost_to_lift(space);
        self.can_pay(seat, cost)?;
        self[seat].cash -= cost;
        self.mortgaged = self.mortgaged - space.into();
        events.public(seat, || Event::PropertyUnmortgaged {
            place: self.place(space),
            cost,
            cash_changes: gain(seat, -cost),
        });
        Ok(())
    }

    /// The loan and its interest, unless a new owner has just paid the interest as the fee.
    #[inline]
    fn cost_to_lift(&self, space: Space) -> Cash {
        let has_paid_interest = matches!(self.decision, Decision::Transfer(..));
        space.mortgage_value() + if has_paid_interest { 0 } else { space.interest() }
    }

    /// What it would cost to lift every mortgage on `deeds` in the ordinary way.
    pub(crate) fn liabilities(&self, deeds: SpaceSet) -> Cash {
        (deeds & self.mortgaged).iter().map(|space| space.mortgage_value() + space.interest()).sum()
    }

    /// What the new owner of `deeds` pays the bank at once: the interest on their mortgages.
    #[inline]
    pub(crate) fn transfer_fee(&self, deeds: SpaceSet) -> Cash {
        (deeds & self.mortgaged).iter().map(Space::interest).sum()
    }

    /// Hands `deeds` to another player, whose fee and choice come before anything else.
    pub(crate) fn transfer(&mut self, deeds: SpaceSet, owner: Seat) {
        self.convey(deeds, Some(owner));
        let amount = self.transfer_fee(deeds);
        if amount > 0 {
            let fee = Debt { debtor: owner, creditor: None, amount, cause: Cause::TransferFee };
            self.agenda.push_front(Task::Transfer(owner, deeds & self.mortgaged));
            self.agenda.push_front(Task::Charge(fee));
        }
    }

    /// Asks the new owner about `deeds`, as long as they could lift one of the mortgages.
    pub(crate) fn ask_new_owner(&mut self, owner: Seat, deeds: SpaceSet) {
        let deeds = deeds & self.mortgaged & self[owner].deeds;
        let can_lift = deeds.iter().any(|space| space.mortgage_value() <= self[owner].cash);
        self.decision = if can_lift { Decision::Transfer(owner, deeds) } else { Decision::Turn };
    }

    pub(crate) fn lift_at_once(
        &mut self,
        owner: Seat,
        deeds: SpaceSet,
        space: Space,
        events: &mut Events,
    ) -> Result<(), Refusal> {
        Refusal::unless(
            deeds.contains(space),
            "not_just_received",
            "choose a deed that you have just received",
        )?;
        self.unmortgage(owner, space, events)?;
        self.ask_new_owner(owner, deeds);
        Ok(())
    }
}
