//! From a seat's JSON back to a match that shows it the same, for bots that play on other servers.

use arena_core::{Seat, Seed};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::config::MAX_SEATS;
use crate::decision::{Auction, Cause, Debt, Decision, Proposal};
use crate::luck::Luck;
use crate::managing::MAX_OPERATIONS;
use crate::state::{Bankruptcy, State, Turn};
use crate::trade::{MAX_COUNTERS, MAX_PROPOSALS};
use crate::view_json::Question;
use crate::{Config, Deck, Monopoly, SpaceSet};

fn field<T: DeserializeOwned>(object: &Value, key: &str) -> Option<T> {
    T::deserialize(&object[key]).ok()
}

pub(crate) fn rebuild(config: &Config, seen: &Value) -> Option<Monopoly> {
    let players = seen["players"].as_array().filter(|players| players.len() <= MAX_SEATS)?;
    let mut state = State::new(*config, players.len());
    for (seat, player) in state.seats().iter().zip(players) {
        state.convey(field(player, "owned_space_ids")?, Some(seat));
        state.mortgaged = state.mortgaged | field(player, "mortgaged_space_ids")?;
        (state[seat].cash, state[seat].position) =
            (field(player, "cash")?, field(player, "position")?);
        state[seat].jail = field(player, "jail_turns").filter(|_| player["in_jail"] == true);
        let cards = [Deck::Chance, Deck::CommunityChest].into_iter();
        state[seat].jail_cards = cards.take(field(player, "jail_cards")?).collect();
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

    let phase = seen["turn_phase"].as_str()?;
    state.last_roll = field(seen, "last_roll");
    state.turn = Turn {
        has_rolled: phase != "PRE_ROLL",
        must_roll: matches!(phase, "PRE_ROLL" | "ROLL"),
        doubles: field(seen, "consecutive_doubles")?,
        ..Turn::new(field(seen, "turn_number")?, field(seen, "current_player_id")?)
    };
    let cause = if phase == "ROLL" { Cause::Bail } else { Cause::Card };
    state.decision =
        decision(&mut state, field(&seen["pending"], "player")?, field(seen, "pending")?, cause)?;
    Some(Monopoly { state, luck: Luck::new(&Seed::from_number(0), players.len()) })
}

fn decision(state: &mut State, me: Seat, question: Question, cause: Cause) -> Option<Decision> {
    Some(match question {
        Question::Turn { operations_left, proposals_left, trade_partners } => {
            state.turn.operations = MAX_OPERATIONS.checked_sub(operations_left)?;
            state.turn.proposals = MAX_PROPOSALS.checked_sub(proposals_left)?;
            state.turn.closed_to_trade =
                state.seats().iter().filter(|seat| !trade_partners.contains(seat)).collect();
            Decision::Turn
        }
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
            Decision::Debt(Debt { debtor: me, creditor, amount, cause })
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
