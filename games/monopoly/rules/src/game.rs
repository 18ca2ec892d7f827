//! The [`Game`] itself: which chapter of the rules each action belongs to.

use arena_core::{Game, Names, Outcome, Refusal, Rules, Seat, SeatSet, Seed, Stream, Viewer};

use crate::decision::{Decision, Task};
use crate::event::Events;
use crate::luck::Luck;
use crate::managing::what_is_due;
use crate::state::State;
use crate::{
    Action, Config, Event, Monopoly, Offer, Operation, Space, SpaceSet, View, board, words,
};

impl Monopoly {
    fn deal_opening_deeds(&mut self, seed: &Seed, events: &mut Events) {
        let state = &mut self.state;
        let mut deeds = board::deeds().collect::<Vec<Space>>();
        seed.stream("deeds", 0).shuffle(&mut deeds);
        for (seat, hand) in
            state.seats().iter().zip(deeds.chunks(state.config.opening_deeds.into()))
        {
            let hand: SpaceSet = hand.iter().copied().collect();
            state.convey(hand, Some(seat));
            events.reveal(seat, || Event::OpeningDeal { deeds: state.places(hand) });
        }
    }

    #[inline]
    fn play(&mut self, seat: Seat, action: &Action, events: &mut Events) -> Result<(), Refusal> {
        let state = &mut self.state;
        let single = action.operation();
        let operations: &[Operation] = match action {
            Action::ManageBatch { operations } => operations,
            _ => single.as_slice(),
        };
        let manages = single.is_some() || matches!(action, Action::ManageBatch { .. });

        match (state.decision, action) {
            (Decision::Turn, Action::Roll) if state.turn.must_roll => self.roll(events),
            (Decision::Turn, Action::PayBail) => state.pay_bail(events)?,
            (Decision::Turn, Action::UseJailCard) => self.use_jail_card(events)?,
            (Decision::Turn, Action::ProposeTrade { to_agent_id, terms }) => {
                state.propose(*to_agent_id, *terms, events)?
            }
            (Decision::Turn, _) if manages => state.manage(seat, operations, events)?,

            (Decision::Buy(space), Action::BuyProperty) => state.buy(space, events)?,
            (Decision::Buy(space), Action::DeclineProperty) => state.decline(space, events),

            (Decision::Auction(auction), Action::Bid { amount }) => {
                state.bid(auction, *amount, events)?
            }
            (Decision::Auction(auction), Action::PassBid) => state.pass_bid(auction, events),

            (Decision::Buy(_) | Decision::Auction(_), _) if manages && state.config.raise_cash => {
                state.manage(seat, operations, events)?
            }

            (Decision::Trade(proposal), Action::AcceptTrade) => state.accept(proposal, events),
            (Decision::Trade(proposal), Action::RejectTrade) => {
                state.reject(proposal, false, events)
            }
            (Decision::Trade(proposal), Action::RejectTradeForTurn) => {
                state.reject(proposal, true, events)
            }
            (Decision::Trade(proposal), Action::CounterTrade { terms }) => {
                state.counter(proposal, *terms, events)?
            }

            (Decision::Transfer(_, deeds), Action::Unmortgage { space_id }) => {
                state.lift_at_once(seat, deeds, *space_id, events)?
            }
            (Decision::Transfer(..), Action::DeclineProperty) => state.decision = Decision::Turn,

            (Decision::Debt(debt), Action::DeclareBankruptcy) if state.is_hopeless(&debt) => {
                self.go_bankrupt(debt, events)
            }
            (Decision::Debt(debt), _) if manages && !state.is_hopeless(&debt) => {
                state.manage(seat, operations, events)?;
                state.pay_if_covered(debt, events);
            }

            _ => return Err(Refusal::new("wrong_moment", what_is_due(state))),
        }
        Ok(())
    }

    /// Works through the agenda until someone has something to decide.
    #[inline]
    fn resume(&mut self, events: &mut Events) {
        while let Decision::Turn = self.state.decision {
            let state = &mut self.state;
            let is_in = state.solvent.contains(state.turn.seat);
            match state.agenda.pop_front() {
                Some(Task::Charge(debt)) => state.charge(debt, events),
                Some(Task::Auction(space)) => state.open_auction(space, events),
                Some(Task::Transfer(owner, deeds)) => state.ask_new_owner(owner, deeds),
                Some(Task::Move(roll)) if is_in => self.move_by(roll, events),
                Some(Task::Move(_)) => {}
                None if is_in => break,
                None => state.end_turn(events),
            }
        }
    }
}

impl Game for Monopoly {
    type Config = Config;
    type Action = Action;
    type Offer = Offer;
    type View<'a> = View<'a>;
    type Event = Event;

    fn rules(config: &Config) -> Rules {
        words::rules(config)
    }

    fn check_config(config: &Config, seats: usize) -> Result<(), String> {
        let most = board::DEED_COUNT / seats;
        match usize::from(config.opening_deeds) <= most {
            true => Ok(()),
            false => Err(format!("opening_deeds can be {most} at most with {seats} seats")),
        }
    }

    fn new(config: &Config, seats: usize, seed: &Seed, events: &mut Events) -> Self {
        let mut game = Self { state: State::new(*config, seats), luck: Luck::new(seed, seats) };
        if config.opening_deeds > 0 {
            game.deal_opening_deeds(seed, events);
        }
        game.state.begin_turn(0, Seat::new(0), events);
        game
    }

    #[inline]
    fn to_act(&self) -> SeatSet {
        self.state.actor().into()
    }

    /// The first offer always moves the match on.
    #[inline]
    fn offers(&self, seat: Seat, offers: &mut Vec<Offer>) {
        let state = &self.state;
        match &state.decision {
            Decision::Turn => {
                offers.push(if state.turn.must_roll { Offer::Roll } else { Offer::EndTurn });
                state.jail_offers(offers);
                state.managing_offers(seat, offers);
                state.proposal_offer(offers);
            }
            &Decision::Buy(space_id) => {
                let price = space_id.price();
                offers.extend(
                    (state[seat].cash >= price).then_some(Offer::BuyProperty { space_id, price }),
                );
                offers.push(Offer::DeclineProperty);
                if state.config.raise_cash {
                    state.raising_offers(seat, offers);
                }
            }
            Decision::Auction(auction) => state.auction_offers(auction, offers),
            Decision::Debt(debt) => state.debt_offers(debt, offers),
            Decision::Trade(proposal) => state.answer_offers(proposal, offers),
            Decision::Transfer(_, deeds) => {
                offers.push(Offer::DeclineProperty);
                state.unmortgage_offers(seat, *deeds, offers);
            }
            Decision::Over => {}
        }
    }

    #[inline]
    fn apply(&mut self, seat: Seat, action: &Action, events: &mut Events) -> Result<(), Refusal> {
        self.play(seat, action, events)?;
        self.resume(events);
        Ok(())
    }

    /// It spends nothing and agrees to nothing; in debt it mortgages before it sells.
    fn default_action(&self, seat: Seat) -> Action {
        match self.state.decision {
            Decision::Buy(_) => Action::DeclineProperty,
            Decision::Auction(_) => Action::PassBid,
            Decision::Trade(_) => Action::RejectTradeForTurn,
            _ => {
                let mut offers = Vec::new();
                self.offers(seat, &mut offers);
                offers[0].into()
            }
        }
    }

    #[inline]
    fn view(&self, viewer: Viewer) -> View<'_> {
        View { state: &self.state, seat: viewer.seat() }
    }

    #[inline]
    fn turn(&self) -> u32 {
        self.state.turn.number
    }

    fn outcome(&self) -> Option<Outcome> {
        self.state.actor().is_none().then(|| self.state.standings())
    }

    fn redeal(&mut self, _: Viewer, random: &mut Stream) {
        self.luck.reseed(&random.seed(), self.state.players.len());
    }

    fn status(&self, seat: Seat) -> &'static str {
        if self.state.solvent.contains(seat) { "active" } else { "bankrupt" }
    }

    fn wealth(&self, seat: Seat) -> Option<i64> {
        Some(self.state.net_worth(seat).into())
    }

    fn narrate(event: &Event, player: Option<Seat>, names: &Names) -> String {
        words::narrate(event, player, names)
    }
}
