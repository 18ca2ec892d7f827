//! Rolling, moving, and what happens on the space that is reached.

use arena_core::Refusal;

use crate::board::Kind;
use crate::decision::{Cause, Debt, Decision};
use crate::event::{Events, JailCause, gain};
use crate::rent::TOP_UTILITY_FACTOR;
use crate::state::State;
use crate::{Cash, Event, Monopoly, Roll, Space};

pub(crate) const SALARY: Cash = 200;
/// The doubles in one turn that send a player to jail.
const TOO_MANY_DOUBLES: u8 = 3;

/// How a token came to a space.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Arrival {
    Dice(u8),
    Card,
    /// By a card that names the next railroad or utility, and raises its rent.
    NearestCard,
}

impl Monopoly {
    pub(crate) fn roll(&mut self, events: &mut Events) {
        let roll = self.throw_dice(events);
        self.state.moving_roll = Some(roll);
        let turn = &mut self.state.turn;
        (turn.has_rolled, turn.must_roll) = (true, false);
        if self.state.current().jail.is_some() {
            return self.roll_in_jail(roll, events);
        }
        let turn = &mut self.state.turn;
        turn.must_roll = roll.doubles;
        turn.doubles += u8::from(roll.doubles);
        if turn.doubles == TOO_MANY_DOUBLES {
            self.state.send_to_jail(JailCause::ThreeDoubles, events);
        } else {
            self.move_by(roll, events);
        }
    }

    fn throw_dice(&mut self, events: &mut Events) -> Roll {
        let roll = self.luck.roll(self.state.turn.seat);
        self.state.last_roll = Some(roll);
        events.reveal(self.state.turn.seat, || Event::DiceRolled(roll));
        roll
    }

    pub(crate) fn move_by(&mut self, roll: Roll, events: &mut Events) {
        let space = self.state.current().position.ahead(roll.total);
        self.advance_to(space, Arrival::Dice(roll.total), events);
    }

    pub(crate) fn advance_to(&mut self, space: Space, arrival: Arrival, events: &mut Events) {
        let seat = self.state.turn.seat;
        let passes_go = space < self.state.current().position;
        let steps = if let Arrival::Dice(total) = arrival { Some(total as i8) } else { None };
        self.state.put_token(space, steps, events);
        if passes_go {
            self.state[seat].cash += SALARY;
            events.public(seat, || Event::PassedGo {
                salary: SALARY,
                cash_changes: gain(seat, SALARY),
            });
        }
        self.land(space, arrival, events);
    }

    pub(crate) fn go_back(&mut self, steps: u8, events: &mut Events) {
        let space = self.state.current().position.behind(steps);
        self.state.put_token(space, Some(-(steps as i8)), events);
        self.land(space, Arrival::Card, events);
    }

    fn land(&mut self, space: Space, arrival: Arrival, events: &mut Events) {
        let debtor = self.state.turn.seat;
        match *space.kind() {
            Kind::Go | Kind::Jail | Kind::FreeParking => {}
            Kind::GoToJail => self.state.send_to_jail(JailCause::LandedOnGoToJail, events),
            Kind::Draw(deck) => self.draw_card(deck, events),
            Kind::Tax(amount) => {
                self.state.charge(
                    Debt { debtor, creditor: None, amount, cause: Cause::Tax(space) },
                    events,
                );
            }
            Kind::Street { .. } | Kind::Railroad | Kind::Utility => match self.state.owner(space) {
                None => self.state.decision = Decision::Buy(space),
                Some(owner) if owner == debtor || self.state.mortgaged.contains(space) => {}
                creditor => {
                    let amount = self.rent_on_arrival(space, arrival, events);
                    self.state.charge(
                        Debt { debtor, creditor, amount, cause: Cause::Rent(space) },
                        events,
                    );
                }
            },
        }
    }

    fn rent_on_arrival(&mut self, space: Space, arrival: Arrival, events: &mut Events) -> Cash {
        match (arrival, space.kind()) {
            (Arrival::NearestCard, Kind::Utility) => {
                TOP_UTILITY_FACTOR * Cash::from(self.throw_dice(events).total)
            }
            (Arrival::NearestCard, _) => 2 * self.state.rent(space, 0),
            (Arrival::Dice(total), _) => self.state.rent(space, total),
            (Arrival::Card, _) => self.state.rent(space, 0),
        }
    }
}

impl State {
    fn put_token(&mut self, space: Space, steps: Option<i8>, events: &mut Events) {
        let seat = self.turn.seat;
        self[seat].position = space;
        events.public(seat, || Event::PlayerMoved { place: self.place(space), steps });
    }

    pub(crate) fn buy(&mut self, space: Space, events: &mut Events) -> Result<(), Refusal> {
        let seat = self.turn.seat;
        let price = space.price();
        self.can_pay(seat, price)?;
        self[seat].cash -= price;
        self.convey(space.into(), Some(seat));
        self.decision = Decision::Turn;
        events.public(seat, || Event::PropertyPurchased {
            place: self.place(space),
            price,
            cash_changes: gain(seat, -price),
        });
        Ok(())
    }

    pub(crate) fn decline(&mut self, space: Space, events: &mut Events) {
        events.public(self.turn.seat, || Event::PropertyDeclined { place: self.place(space) });
        self.decision = Decision::Turn;
        self.open_auction(space, events);
    }
}
