//! From a seat's JSON back to a match that shows it the same. Only the decks and the order of
//! bankruptcies are left open.

use arena_core::{Seat, Seed};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::config::MAX_SEATS;
use crate::decision::{Auction, Cause, Debt, Decision, Proposal};
use crate::luck::Luck;
use crate::state::{Bankruptcy, State, Turn};
use crate::trade::MAX_COUNTERS;
use crate::view_json::{Question, TurnSoFar};
use crate::{Config, Deck, Monopoly, SpaceSet};

fn field<T: DeserializeOwned>(object: &Value, key: &str) -> Option<T> {
    T::deserialize(&object[key]).ok()
}

pub(crate) fn rebuild(config: &Config, seen: &Value) -> Option<Monopoly> {
    let players = seen["players"].as_array().filter(|players| players.len() <= MAX_SEATS)?;
    let mut state = State::new(*config, players.len());
    let mut jail_cards = Deck::BOTH.into_iter();
    for (seat, player) in state.seats().iter().zip(players) {
        state.convey(field(player, "owned_space_ids")?, Some(seat));
        state.mortgaged = state.mortgaged | field(player, "mortgaged_space_ids")?;
        (state[seat].cash, state[seat].position) =
            (field(player, "cash")?, field(player, "position")?);
        state[seat].jail = field(player, "jail_turns").filter(|_| player["in_jail"] == true);
        state[seat].jail_cards = jail_cards.by_ref().take(field(player, "jail_cards")?).collect();
        if player["bankrupt"] == true {
            state.solvent = state.solvent.without(seat);
            state[seat].bankruptcy = Some(Bankruptcy { turn: 0, survivors: 0 });
        }
    }
    // Hotels first, since the houses that they replaced may all stand elsewhere by now.
    for level in (1..=5).rev() {
        let streets =
            SpaceSet::ALL.iter().filter(|space| seen["board"][space.index()]["houses"] == level);
        streets.for_each(|street| state.set_level(street, level));
    }

    let turn: TurnSoFar = field(seen, "turn")?;
    state.last_roll = field(seen, "last_roll");
    state.turn = Turn {
        number: field(seen, "turn_number")?,
        seat: field(seen, "current_player_id")?,
        has_rolled: turn.has_rolled,
        must_roll: turn.must_roll,
        doubles: field(seen, "consecutive_doubles")?,
        operations: turn.operations,
        proposals: turn.proposals,
        closed_to_trade: turn.closed_to_trade.into_iter().collect(),
    };
    state.agenda.extend(turn.agenda);
    state.decision =
        decision(field(&seen["pending"], "player")?, field(seen, "pending")?, turn.debt_cause)?;
    Some(Monopoly { state, luck: Luck::new(&Seed::from_number(0), players.len()) })
}

fn decision(me: Seat, question: Question, cause: Option<Cause>) -> Option<Decision> {
    Some(match question {
        Question::Turn { .. } => Decision::Turn,
        Question::Buy { space_id, .. } => Decision::Buy(space_id),
        Question::Auction { space_id, high_bid, high_bidder, bidders } => {
            let bidders = bidders.into_iter().collect();
            Decision::Auction(Auction {
                space: space_id,
                bidder: me,
                bidders,
                high_bid,
                leader: high_bidder,
            })
        }
        Question::Debt { amount, creditor } => {
            Decision::Debt(Debt { debtor: me, creditor, amount, cause: cause? })
        }
        Question::TradeResponse { proposer, terms, counters_left } => Decision::Trade(Proposal {
            from: proposer,
            to: me,
            terms,
            counters: MAX_COUNTERS.checked_sub(counters_left)?,
        }),
        Question::MortgageTransfer { space_ids } => Decision::Transfer(me, space_ids),
    })
}
