//! Going to jail, and the four ways out.

use arena_core::{Refusal, Seat};

use crate::decision::{Cause, Debt, Task};
use crate::event::{Events, JailCause, Release, gain};
use crate::state::State;
use crate::{Cash, CashChanges, Event, Monopoly, Offer, Roll, Space};

pub(crate) const BAIL: Cash = 50;
/// After this many failed rolls the bail must be paid.
pub(crate) const TRIES: u8 = 3;

impl State {
    /// There is no salary, and no further roll even after doubles.
    pub(crate) fn send_to_jail(&mut self, reason: JailCause, events: &mut Events) {
        let seat = self.turn.seat;
        (self[seat].position, self[seat].jail) = (Space::JAIL, Some(0));
        (self.turn.must_roll, self.turn.doubles) = (false, 0);
        events.public(seat, || Event::PlayerJailed { reason });
    }

    #[inline]
    pub(crate) fn jail_offers(&self, offers: &mut Vec<Offer>) {
        if self.may_buy_release().is_ok() {
            offers.extend((self.current().cash >= BAIL).then_some(Offer::PayBail));
            offers.extend((!self.current().jail_cards.is_empty()).then_some(Offer::UseJailCard));
        }
    }

    /// Whether only doubles would move the player whose turn it is.
    pub(crate) fn is_held_without_doubles(&self) -> bool {
        self.current().jail.is_some_and(|failed| failed + 1 < TRIES)
    }

    pub(crate) fn pay_bail(&mut self, events: &mut Events) -> Result<(), Refusal> {
        let seat = self.turn.seat;
        self.may_buy_release()?;
        self.can_pay(seat, BAIL)?;
        self[seat].cash -= BAIL;
        self.release(seat, Release::PaidFine, events);
        Ok(())
    }

    #[inline]
    fn may_buy_release(&self) -> Result<(), Refusal> {
        Refusal::unless(self.current().jail.is_some(), "not_in_jail", "you are not in jail")?;
        Refusal::unless(self.turn.must_roll, "already_rolled", "leave jail before you roll")
    }

    /// Frees `seat`, who has paid whatever `method` costs.
    pub(crate) fn release(&mut self, seat: Seat, method: Release, events: &mut Events) {
        self[seat].jail = None;
        let by_dice = matches!(method, Release::RolledDoubles | Release::ForcedPayment);
        let paid = matches!(method, Release::PaidFine | Release::ForcedPayment);
        events.public(seat, || Event::PlayerFreed {
            method,
            roll: self.last_roll.filter(|_| by_dice).map(|roll| roll.total),
            cash_changes: if paid { gain(seat, -BAIL) } else { CashChanges::new() },
        });
    }
}

impl Monopoly {
    pub(crate) fn use_jail_card(&mut self, events: &mut Events) -> Result<(), Refusal> {
        let seat = self.state.turn.seat;
        self.state.may_buy_release()?;
        let deck = self.state[seat].jail_cards.pop();
        self.luck
            .return_jail_card(deck.ok_or(Refusal::new("no_jail_card", "you hold no jail card"))?);
        self.state.release(seat, Release::UsedCard, events);
        Ok(())
    }

    /// Doubles free the player, who moves by them and does not roll again.
    pub(crate) fn roll_in_jail(&mut self, roll: Roll, events: &mut Events) {
        let seat = self.state.turn.seat;
        let state = &mut self.state;
        if roll.doubles {
            state.release(seat, Release::RolledDoubles, events);
            return self.move_by(roll, events);
        }
        let failed = state[seat].jail.unwrap_or_default() + 1;
        state[seat].jail = Some(failed);
        if failed == TRIES {
            state.charge(
                Debt { debtor: seat, creditor: None, amount: BAIL, cause: Cause::Bail },
                events,
            );
            state.agenda.push_back(Task::Move(roll));
        }
    }
}
