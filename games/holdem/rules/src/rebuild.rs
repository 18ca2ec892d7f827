//! From a seat's JSON back to a match that shows it the same, for bots that play on other servers.

use arena_core::{Events, Game, Seat, SeatSet, Seed};
use serde::Deserialize;
use serde_json::Value;

use crate::chips::MAX_SEATS;
use crate::deal::Deal;
use crate::{Card, Chips, Config, Holdem, Street};

#[derive(Deserialize)]
struct Seen {
    phase: Street,
    community_cards: Vec<Card>,
    pot: Chips,
    current_bet: Chips,
    dealer_id: Seat,
    hand_num: u32,
    action_order: Vec<Seat>,
    players: Vec<Player>,
    your_player_id: Seat,
    your_hand: [Card; 2],
}

#[derive(Deserialize)]
struct Player {
    status: String,
    chips: Chips,
    bet: Chips,
    #[serde(default)]
    net: i64,
}

pub(crate) fn rebuild(config: &Config, state: &Value) -> Option<Holdem> {
    let seen = Seen::deserialize(state).ok().filter(|seen| seen.players.len() <= MAX_SEATS)?;
    let seats = SeatSet::all(seen.players.len());
    let seed = Seed::from_number(0);
    let having = |statuses: &[&str]| {
        seats
            .iter()
            .filter(|seat| statuses.contains(&&*seen.players[seat.index()].status))
            .collect()
    };

    let mut game = Holdem::new(config, seats.len(), &seed, &mut Events::discarded());
    (game.hand, game.deal) =
        (seen.hand_num, Deal::showing(&seen.community_cards, seen.your_player_id, seen.your_hand));
    let betting = &mut game.betting;
    for (index, player) in seen.players.iter().enumerate() {
        (betting.stacks[index], betting.bets[index], game.net[index]) =
            (player.chips, player.bet, player.net);
    }
    (betting.street, betting.button, betting.current_bet) =
        (seen.phase, seen.dealer_id, seen.current_bet);
    (betting.able, betting.live) = (having(&["active"]), having(&["active", "allIn"]));
    betting.dealt = having(&["active", "allIn", "folded"]);
    (betting.actor, betting.last_to_act) = (Some(seen.your_player_id), *seen.action_order.last()?);
    betting.set_pot(seen.pot);
    Some(game)
}
