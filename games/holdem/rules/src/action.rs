//! What a seat may do.

use std::ops::RangeInclusive;

use arena_core::{Refusal, Seat};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::betting::Betting;
use crate::{Chips, Move};

/// A move in Hold'em.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", content = "data", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Action {
    /// Give up the hand. Only when there is a bet to call.
    Fold,
    /// Pass without betting. Only when there is no bet to call.
    Check,
    /// Match the current bet, or put in all your chips if they are fewer.
    Call {
        /// The chips that the call adds. It may be left out; if given, it must be as offered.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        amount: Option<Chips>,
    },
    /// Bet or raise to `amount`: your total for this street, from the offer's `min` to its `max`.
    Raise {
        /// Your total for this street after the raise, not the chips that it adds.
        amount: Chips,
    },
    /// Put in all your chips, as a call or as a raise of any size.
    AllIn,
}

/// A legal move in Hold'em.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", content = "data", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Offer {
    /// Give up the hand.
    Fold,
    /// Pass without betting.
    Check,
    /// Match the current bet.
    #[non_exhaustive]
    Call {
        /// The chips that the call adds.
        amount: Chips,
    },
    /// Bet or raise, to any street total from `min` to `max`.
    #[non_exhaustive]
    Raise {
        /// A legal total: the smallest.
        amount: Chips,
        /// The smallest total.
        min: Chips,
        /// The largest total, which is all in.
        max: Chips,
    },
    /// Put in all your chips.
    AllIn,
}

impl From<Offer> for Action {
    #[inline]
    fn from(offer: Offer) -> Self {
        match offer {
            Offer::Fold => Self::Fold,
            Offer::Check => Self::Check,
            Offer::Call { amount } => Self::Call { amount: Some(amount) },
            Offer::Raise { amount, .. } => Self::Raise { amount },
            Offer::AllIn => Self::AllIn,
        }
    }
}

impl Betting {
    #[inline]
    pub(crate) fn offers(&self, seat: Seat, offers: &mut Vec<Offer>) {
        match self.to_call(seat) {
            0 => offers.push(Offer::Check),
            amount => offers.extend([Offer::Fold, Offer::Call { amount }]),
        }
        match self.raise_range(seat).map(RangeInclusive::into_inner) {
            Ok((min, max)) if min <= max => {
                offers.extend([Offer::Raise { amount: min, min, max }, Offer::AllIn]);
            }
            Ok(_) => offers.push(Offer::AllIn),
            Err(_) => offers.extend(self.call_is_all_in(seat).then_some(Offer::AllIn)),
        }
    }

    #[inline]
    pub(crate) fn play(&mut self, seat: Seat, action: Action) -> Result<Move, Refusal> {
        let owed = self.to_call(seat);
        let facing_bet = || Refusal::unless(owed > 0, "nothing_to_call", "there is no bet; check");
        match action {
            Action::Fold => {
                facing_bet()?;
                self.fold(seat);
                Ok(Move::Fold)
            }
            Action::Check => {
                Refusal::unless(owed == 0, "bet_to_call", "there is a bet; call it or fold")?;
                self.call(seat);
                Ok(Move::Check)
            }
            Action::Call { amount } => {
                facing_bet()?;
                if amount.is_some_and(|amount| amount != owed) {
                    return Err(Refusal::new("wrong_call_amount", format!("the call is {owed}")));
                }
                self.call(seat);
                Ok(Move::Call)
            }
            Action::Raise { amount } => {
                let is_full = !self.raise_range(seat)?.is_empty();
                Refusal::unless(is_full, "raise_too_small", "short of a full raise, play allin")?;
                self.raise_to(seat, amount).map(|()| Move::Raise)
            }
            Action::AllIn if self.call_is_all_in(seat) => {
                self.call(seat);
                Ok(Move::AllIn)
            }
            Action::AllIn => self.raise_to(seat, self.all_in_total(seat)).map(|()| Move::AllIn),
        }
    }

    fn call_is_all_in(&self, seat: Seat) -> bool {
        self.all_in_total(seat) <= self.current_bet
    }
}
