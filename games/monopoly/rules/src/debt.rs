//! Paying what is owed, raising the cash for it, and bankruptcy.

use arena_core::{Refusal, Seat};

use crate::decision::{Cause, Debt, Decision, Task};
use crate::event::{Events, Release, payment};
use crate::state::{Bankruptcy, State};
use crate::{Assets, Cash, Event, Monopoly, Offer, Space};

impl State {
    #[inline]
    pub(crate) fn can_pay(&self, seat: Seat, amount: Cash) -> Result<(), Refusal> {
        Refusal::unless(self[seat].cash >= amount, "insufficient_cash", "you do not have the cash")
    }

    /// Collects `debt`, or stops the match until the debtor has raised the cash or gone bankrupt.
    pub(crate) fn charge(&mut self, debt: Debt, events: &mut Events) {
        let Debt { debtor, creditor, amount, .. } = debt;
        let is_void = amount == 0
            || creditor.into_iter().chain([debtor]).any(|seat| !self.solvent.contains(seat));
        if !is_void && !self.pay_if_covered(debt, events) {
            self.decision = Decision::Debt(debt);
            events.public(debtor, || Event::DebtOpened {
                amount,
                creditor,
                cash: self[debtor].cash,
            });
        }
    }

    /// Pays `debt` if the cash is there, and says whether it was.
    pub(crate) fn pay_if_covered(&mut self, debt: Debt, events: &mut Events) -> bool {
        let Debt { debtor, creditor, amount, cause } = debt;
        if self[debtor].cash < amount {
            return false;
        }
        self.decision = Decision::Turn;
        self.move_cash(debtor, creditor, amount);
        let cash_changes = || payment(debtor, creditor, amount);
        match (cause, creditor) {
            (Cause::Bail, _) => self.release(debtor, Release::ForcedPayment, events),
            (Cause::Card, _) => {
                events.public(debtor, || Event::CardEffect { cash_changes: cash_changes() })
            }
            (Cause::TransferFee, _) => events
                .public(debtor, || Event::TransferFeePaid { amount, cash_changes: cash_changes() }),
            (Cause::Rent(space), Some(to_player)) => events.public(debtor, || Event::RentPaid {
                place: self.place(space),
                amount,
                to_player,
                cash_changes: cash_changes(),
            }),
            (Cause::Tax(space) | Cause::Rent(space), _) => events.public(debtor, || {
                Event::TaxPaid { place: self.place(space), amount, cash_changes: cash_changes() }
            }),
        }
        true
    }

    fn move_cash(&mut self, from: Seat, to: Option<Seat>, amount: Cash) {
        self[from].cash -= amount;
        if let Some(to) = to {
            self[to].cash += amount;
        }
    }

    /// The cash that `seat` would have after selling every building and mortgaging every deed.
    pub(crate) fn liquid_value(&self, seat: Seat) -> Cash {
        let player = &self[seat];
        let loans: Cash = (player.deeds - self.mortgaged).iter().map(Space::mortgage_value).sum();
        player.cash + loans + self.building_cost(player.deeds) / 2
    }

    /// A debtor who can pay must; one who cannot may not run the estate down first.
    pub(crate) fn is_hopeless(&self, debt: &Debt) -> bool {
        self.liquid_value(debt.debtor) < debt.amount
    }

    pub(crate) fn debt_offers(&self, debt: &Debt, offers: &mut Vec<Offer>) {
        if self.is_hopeless(debt) {
            return offers.push(Offer::DeclareBankruptcy);
        }
        self.raising_offers(debt.debtor, offers);
    }
}

impl Monopoly {
    /// The buildings are sold to the bank. A player who is owed takes the rest; the bank auctions
    /// the deeds, free of their mortgages.
    pub(crate) fn go_bankrupt(&mut self, Debt { debtor, creditor, .. }: Debt, events: &mut Events) {
        let state = &mut self.state;
        let deeds = state[debtor].deeds;
        state.sell_outright(debtor, deeds, events);
        let cash = state[debtor].cash;
        let cards = state[debtor].jail_cards.take();
        state.move_cash(debtor, creditor, cash);
        state.solvent = state.solvent.without(debtor);
        state[debtor].jail = None;
        state[debtor].bankruptcy =
            Some(Bankruptcy { turn: state.turn.number, survivors: state.solvent.len() });
        events.public(debtor, || Event::PlayerBankrupt {
            creditor,
            estate: Assets { cash, deeds: state.places(deeds), jail_cards: cards.len() as u8 },
            cash_changes: payment(debtor, creditor, cash),
        });

        if let Some(heir) = creditor {
            state[heir].jail_cards.extend(cards);
            state.transfer(deeds, heir);
        } else {
            cards.into_iter().for_each(|deck| self.luck.return_jail_card(deck));
            state.convey(deeds, None);
            state.agenda.extend(deeds.iter().map(Task::Auction));
        }
        state.decision = Decision::Turn;
        if state.solvent.len() == 1 {
            state.finish(events);
        }
    }
}
