//! The betting of one hand: whose turn it is, what they owe and how far they may raise.

use std::ops::RangeInclusive;

use arena_core::{Refusal, Seat, SeatSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Chips;
use crate::chips::{MAX_SEATS, PerSeat};
use crate::pots::{self, Pots};

/// A round of betting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Street {
    /// Before any community card.
    Preflop,
    /// After three community cards.
    Flop,
    /// After the fourth.
    Turn,
    /// After the fifth.
    River,
}

impl Street {
    pub(crate) const ALL: [Self; 4] = [Self::Preflop, Self::Flop, Self::Turn, Self::River];

    /// How many community cards lie face up.
    pub(crate) fn board_len(self) -> usize {
        [0, 3, 4, 5][self as usize]
    }

    pub(crate) fn name(self) -> &'static str {
        ["preflop", "flop", "turn", "river"][self as usize]
    }

    pub(crate) fn next(self) -> Option<Self> {
        Self::ALL.get(self as usize + 1).copied()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Betting {
    pub(crate) button: Seat,
    pub(crate) street: Street,
    /// The seats that were dealt in.
    pub(crate) dealt: SeatSet,
    /// Those of them that have not folded.
    pub(crate) live: SeatSet,
    /// Those of them that are not all in.
    pub(crate) able: SeatSet,
    /// Those of them that must still act on this street.
    pending: SeatSet,
    /// The seats that have acted on this street; posting a blind is not acting.
    acted: SeatSet,
    pub(crate) actor: Option<Seat>,
    /// Action opens to the left of this seat: the big blind before the flop, then the button.
    pub(crate) last_to_act: Seat,
    pub(crate) stacks: PerSeat,
    /// What each seat has put in on this street.
    pub(crate) bets: PerSeat,
    /// What each seat has put in during the hand, dead money aside.
    pub(crate) stakes: PerSeat,
    /// Antes that go to the main pot without counting towards anyone's stake.
    dead_money: Chips,
    /// The street total that a seat must match to stay in.
    pub(crate) current_bet: Chips,
    /// The size of the last full bet or raise on this street.
    min_raise: Chips,
    min_bet: Chips,
}

impl Betting {
    /// Deals in every seat that has chips. Post the forced bets, then call [`Betting::open`].
    pub(crate) fn new(stacks: PerSeat, button: Seat, min_bet: Chips) -> Self {
        let dealt = SeatSet::all(MAX_SEATS).iter().filter(|s| stacks[s.index()] > 0).collect();
        Self {
            button,
            street: Street::Preflop,
            dealt,
            live: dealt,
            able: dealt,
            pending: SeatSet::EMPTY,
            acted: SeatSet::EMPTY,
            actor: None,
            last_to_act: button,
            stacks,
            bets: [0; MAX_SEATS],
            stakes: [0; MAX_SEATS],
            dead_money: 0,
            current_bet: 0,
            min_raise: min_bet,
            min_bet,
        }
    }

    /// The small and the big blind. Heads-up, the button is the small blind.
    pub(crate) fn blind_seats(&self) -> (Seat, Seat) {
        let left_of = |seat| self.dealt.after(seat).unwrap_or(seat);
        let small = if self.dealt.len() == 2 { self.button } else { left_of(self.button) };
        (small, left_of(small))
    }

    /// Posts an ante, and returns what the seat could pay of it.
    pub(crate) fn post_ante(&mut self, seat: Seat, ante: Chips) -> Chips {
        let paid = self.take(seat, ante);
        self.stakes[seat.index()] += paid;
        paid
    }

    /// Posts an ante that one seat pays for the whole table.
    pub(crate) fn post_dead_ante(&mut self, seat: Seat, ante: Chips) {
        self.dead_money += self.take(seat, ante);
    }

    /// Posts a blind, and returns what the seat could pay of it. The others owe the whole blind.
    pub(crate) fn post_blind(&mut self, seat: Seat, blind: Chips) -> Chips {
        if blind >= self.current_bet {
            self.current_bet = blind;
            self.last_to_act = seat;
        }
        self.bet(seat, blind)
    }

    /// Posts the blind of a player who joins the table late. It is live, but does not move the action.
    pub(crate) fn post_late(&mut self, seat: Seat, blind: Chips) {
        let paid = self.bet(seat, blind);
        self.current_bet = self.current_bet.max(paid);
    }

    /// For a hand whose stacks are not known: `seat`, which is to act, turns out to have no chips left.
    pub(crate) fn find_all_in(&mut self, seat: Seat) {
        self.take(seat, Chips::MAX);
        self.end_turn(seat);
    }

    /// Starts the betting of the street.
    pub(crate) fn open(&mut self) {
        self.pending = self.able;
        self.pass_action(self.last_to_act);
    }

    /// What `seat` must add to stay in, or all its chips if that is less.
    #[inline]
    pub(crate) fn to_call(&self, seat: Seat) -> Chips {
        self.current_bet.saturating_sub(self.bets[seat.index()]).min(self.stacks[seat.index()])
    }

    /// The street total of `seat` if it went all in.
    #[inline]
    pub(crate) fn all_in_total(&self, seat: Seat) -> Chips {
        self.bets[seat.index()] + self.stacks[seat.index()]
    }

    /// The totals of a full raise. The range is empty if `seat` can only go all in for less.
    #[inline]
    pub(crate) fn raise_range(&self, seat: Seat) -> Result<RangeInclusive<Chips>, Refusal> {
        let exceeds_bet = |seat| self.all_in_total(seat) > self.current_bet;
        Refusal::unless(exceeds_bet(seat), "cannot_raise", "your chips do not exceed the call")?;
        let raised_by = self.current_bet - self.bets[seat.index()];
        Refusal::unless(
            !self.acted.contains(seat) || raised_by >= self.min_raise,
            "betting_not_reopened",
            "there has been no full raise since you acted, so you may only call or fold",
        )?;
        Refusal::unless(
            self.able.without(seat).iter().any(exceeds_bet),
            "cannot_raise",
            "no opponent has the chips to answer a raise",
        )?;
        Ok(self.min_raise_total()..=self.all_in_total(seat))
    }

    /// The street total of the smallest full raise.
    #[inline]
    pub(crate) fn min_raise_total(&self) -> Chips {
        self.current_bet + self.min_raise
    }

    #[inline]
    pub(crate) fn fold(&mut self, seat: Seat) {
        self.live = self.live.without(seat);
        self.able = self.able.without(seat);
        self.end_turn(seat);
    }

    /// Checks or calls.
    #[inline]
    pub(crate) fn call(&mut self, seat: Seat) {
        self.bet(seat, self.to_call(seat));
        self.end_turn(seat);
    }

    /// Bets or raises to `total`, which may be short of a full raise only if it is all in.
    #[inline]
    pub(crate) fn raise_to(&mut self, seat: Seat, total: Chips) -> Result<(), Refusal> {
        let (min, max) = self.raise_range(seat)?.into_inner();
        if total > max {
            return Err(Refusal::new("raise_too_large", format!("you can raise to {max} at most")));
        }
        if total < min.min(max) {
            return Err(Refusal::new("raise_too_small", format!("the minimum raise is to {min}")));
        }
        self.min_raise = self.min_raise.max(total - self.current_bet);
        self.current_bet = total;
        self.bet(seat, total - self.bets[seat.index()]);
        self.pending = self.able;
        self.end_turn(seat);
        Ok(())
    }

    /// Gives back the part of the largest stake that nobody matched.
    pub(crate) fn return_uncalled(&mut self) -> Option<(Seat, Chips)> {
        let stake = |seat: Seat| self.stakes[seat.index()];
        let top = self.dealt.iter().max_by_key(|&seat| stake(seat))?;
        let excess = stake(top) - self.dealt.without(top).iter().map(stake).max()?;
        if excess == 0 {
            return None;
        }
        self.stakes[top.index()] -= excess;
        self.bets[top.index()] = self.bets[top.index()].saturating_sub(excess);
        self.stacks[top.index()] += excess;
        if self.live.contains(top) {
            self.able = self.able.with(top);
        }
        Some((top, excess))
    }

    /// At the end of a street: whether cards are to come with nobody left to bet on them.
    pub(crate) fn is_all_in(&self) -> bool {
        self.live.len() > 1 && self.able.len() <= 1 && self.street != Street::River
    }

    /// Opens the next street, unless the hand is over.
    pub(crate) fn next_street(&mut self) -> Option<Street> {
        self.street = self.street.next().filter(|_| self.live.len() > 1)?;
        self.bets = [0; MAX_SEATS];
        self.current_bet = 0;
        self.min_raise = self.min_bet;
        self.acted = SeatSet::EMPTY;
        self.last_to_act = self.button;
        self.open();
        Some(self.street)
    }

    /// All the chips in the middle, this street's bets included.
    pub(crate) fn pot(&self) -> Chips {
        self.stakes.iter().sum::<Chips>() + self.dead_money
    }

    /// For a hand that is known only by its view, which does not say who put in what.
    pub(crate) fn set_pot(&mut self, pot: Chips) {
        (self.stakes, self.dead_money) = ([0; MAX_SEATS], pot);
    }

    /// Pays each pot to its strongest contenders.
    pub(crate) fn settle<S: Ord>(&mut self, strength: impl Fn(Seat) -> S) -> Pots {
        let pots = pots::award(self.stakes, self.dead_money, self.live, strength);
        pots::pay(&pots, self.button, &mut self.stacks);
        (self.stakes, self.bets) = ([0; MAX_SEATS], [0; MAX_SEATS]);
        (self.dead_money, self.current_bet) = (0, 0);
        pots
    }

    #[inline]
    fn take(&mut self, seat: Seat, amount: Chips) -> Chips {
        let stack = &mut self.stacks[seat.index()];
        let taken = amount.min(*stack);
        *stack -= taken;
        if *stack == 0 {
            self.able = self.able.without(seat);
        }
        taken
    }

    #[inline]
    fn bet(&mut self, seat: Seat, amount: Chips) -> Chips {
        let paid = self.take(seat, amount);
        self.bets[seat.index()] += paid;
        self.stakes[seat.index()] += paid;
        paid
    }

    #[inline]
    fn end_turn(&mut self, seat: Seat) {
        self.acted = self.acted.with(seat);
        self.pending = self.pending.without(seat);
        self.pass_action(seat);
    }

    #[inline]
    fn pass_action(&mut self, from: Seat) {
        if let Some(last) = self.able.first().filter(|&s| self.able == s.into()) {
            // With nobody left to bet against, a seat owes only what was really put in.
            let bets = self.live.iter().map(|seat| self.bets[seat.index()]);
            self.current_bet = bets.max().unwrap_or_default();
            if self.to_call(last) == 0 {
                self.pending = SeatSet::EMPTY;
            }
        }
        self.actor = self.pending.after(from);
    }
}
