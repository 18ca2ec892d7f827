//! The built-in players: one way of thinking, in five styles. They see only their [`View`].

mod estate;
mod haggling;
mod remarks;
mod style;
#[cfg(test)]
mod swindler;
pub(crate) mod worth;

use arena_core::{Bot, Definition, Remark, Seat, Stream};

use crate::decision::Decision;
use crate::state::State;
use crate::{Action, Cash, Monopoly, Offer, Space, View};
use style::Style;

pub(crate) fn add_to(game: Definition<Monopoly>) -> Definition<Monopoly> {
    let styles = [style::HOUSE, style::SHARK, style::PROFESSOR, style::HUSTLER, style::TURTLE];
    styles.into_iter().fold(game, |game, style| game.bot(style.name, Tycoon::new(style)))
}

#[derive(Clone)]
struct Tycoon {
    nature: Style,
    /// Its nature as this turn's whim has bent it.
    mood: Style,
    /// The last of its own turns that it has begun.
    turn: Option<u32>,
    /// The proposals that it has made since its last deal. Each makes the next more generous.
    attempts: u32,
}

/// One decision: who makes it, in what style, on what facts.
#[derive(Clone, Copy)]
struct Mind<'a> {
    state: &'a State,
    me: Seat,
    style: &'a Style,
}

impl Tycoon {
    fn new(style: Style) -> Self {
        Self { nature: style, mood: style, turn: None, attempts: 0 }
    }

    fn mind<'a>(&'a self, view: &View<'a>) -> Mind<'a> {
        Mind { state: view.state, me: view.seat.expect("a bot has a seat"), style: &self.mood }
    }

    /// Sets the turn's mood, and perhaps proposes a trade.
    fn begin_turn(&mut self, view: &View<'_>, random: &mut Stream) -> Option<Action> {
        self.turn = Some(view.state.turn.number);
        let Style { whim, appetite, greed, reserve, .. } = self.nature;
        if whim > 0 {
            let swing = 100 - whim + random.below(2 * whim as u32 + 1) as Cash;
            self.mood.appetite = appetite * swing / 100;
            self.mood.greed = greed * (100 + swing) / 200;
            self.mood.reserve = reserve * (200 - swing) / 100;
        }
        if !random.chance(self.mood.initiative) {
            return None;
        }
        let proposal = self.mind(view).proposal(self.attempts)?;
        self.attempts += 1;
        Some(proposal)
    }
}

impl Bot<Monopoly> for Tycoon {
    fn act(&mut self, view: &View<'_>, offers: &[Offer], random: &mut Stream) -> Action {
        let state = view.state;
        if let Decision::Turn = state.decision
            && self.turn != Some(state.turn.number)
            && let Some(proposal) = self.begin_turn(view, random)
        {
            return proposal;
        }
        let mind = self.mind(view);
        match &state.decision {
            Decision::Turn if state.turn.must_roll => {
                mind.way_out_of_jail(offers).unwrap_or(Action::Roll)
            }
            // Building after its own roll, it knows what that cost, and the others are about to move.
            Decision::Turn => mind.improvement(offers).unwrap_or(Action::EndTurn),
            Decision::Buy(space) if mind.price_limit(*space) >= space.price() => {
                Action::BuyProperty
            }
            Decision::Auction(auction) => mind.bid(auction.space, auction.min_bid()),
            Decision::Debt(_) => mind.least_loss(offers),
            Decision::Trade(proposal) => mind.answer(proposal),
            Decision::Transfer(..) => mind.improvement(offers).unwrap_or(Action::DeclineProperty),
            Decision::Buy(_) | Decision::Over => Action::DeclineProperty,
        }
    }

    fn explain(&self, view: &View<'_>, action: &Action) -> Remark {
        self.mind(view).remark(action)
    }
}

impl Mind<'_> {
    fn cash(&self) -> Cash {
        self.state[self.me].cash
    }

    fn reserve(&self) -> Cash {
        let Style { reserve, caution, .. } = *self.style;
        if caution == 0 {
            reserve
        } else {
            reserve + worth::worst_rent(self.state, self.me) * caution / 100
        }
    }

    /// The most that it would pay the bank for `space`. For a prize it digs into its reserve.
    fn price_limit(&self, space: Space) -> Cash {
        let worth = worth::deed(self.state, self.me, space);
        let kept = if worth > 2 * space.price() { 0 } else { self.reserve() };
        let keen = worth * self.style.appetite / 100;
        // At the printed price a deed costs no net worth, so only a lack of cash stops the purchase.
        let is_auction = matches!(self.state.decision, Decision::Auction(_));
        (self.cash() - kept).min(if is_auction { keen } else { keen.max(space.price()) })
    }

    fn bid(&self, space: Space, min: Cash) -> Action {
        let limit = self.price_limit(space);
        // Bidding opens at the mortgage value, below which any deed is a gift.
        let wish = (min + space.price() * self.style.bid_step / 100).max(space.mortgage_value());
        if limit >= min { Action::Bid { amount: wish.min(limit) } } else { Action::PassBid }
    }

    /// Jail is a good place to be once the others have built.
    fn way_out_of_jail(&self, offers: &[Offer]) -> Option<Action> {
        let player = &self.state[self.me];
        if player.jail.is_none() || !player.deeds.includes(self.state.developed) {
            return None;
        }
        let pays = offers.contains(&Offer::PayBail) && self.cash() > self.reserve();
        offers
            .contains(&Offer::UseJailCard)
            .then_some(Action::UseJailCard)
            .or(pays.then_some(Action::PayBail))
    }
}
