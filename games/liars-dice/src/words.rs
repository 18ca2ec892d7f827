//! The rules, the events and a seat's view in plain words.

use std::fmt;

use arena_core::{Names, Rules, Seat};

use crate::{Bid, Config, Event, View};

pub(crate) fn rules(config: &Config) -> Rules {
    let summary = format!(
        "Everyone starts with {} and sees only their own. In turn, bid on how many dice of one \
         face the whole table holds, or challenge the last bid. Be the last player with dice.",
        dice(config.dice)
    );
    Rules::new("Liar's Dice", summary)
        .rule("A bid names a higher quantity than the last, or the same quantity of a higher face.")
        .rule("No bid may name more dice than are in play.")
        .rule("Ones are wild: they count as any face. In a bid on ones, only ones count.")
        .rule("If a challenged bid is met, the challenger loses a die; if not, the bidder does.")
        .rule("Then all roll again and the loser opens or, if they are out, the next player.")
}

pub(crate) fn narrate(event: &Event, player: Option<Seat>, names: &Names) -> String {
    let who = player.map_or("", |seat| &names[seat]);
    match event {
        Event::RoundStart { round, dice_counts } => {
            let has = |(&seat, &count)| format!("{} has {}", &names[seat], dice(count));
            format!("Round {round}: {}", join(dice_counts.iter().map(has), ", "))
        }
        Event::DiceRolled { dice } => format!("{who} rolls {}", join(dice, " ")),
        Event::Bid(bid) => format!("{who} bids {bid}"),
        Event::Challenge { bid_quantity, bid_face, actual_count, all_dice, loser, .. } => {
            let [bid, found] =
                [*bid_quantity, *actual_count].map(|quantity| Bid { quantity, face: *bid_face });
            let shows = |(&seat, cup)| format!("{} shows {}", &names[seat], join(cup, " "));
            let cups = join(all_dice.iter().map(shows), ", ");
            let loser = &names[*loser];
            format!("{who} challenges {bid} and finds {found} ({cups}); {loser} loses a die")
        }
        Event::PlayerEliminated { .. } => format!("{who} is out"),
        Event::GameOver { winner } => format!("{} wins", &names[*winner]),
    }
}

/// A seat's view, for language models.
pub(crate) fn describe(view: &View) -> Option<String> {
    let you = view.your_player_id?;
    let name = |seat| if seat == you { format!("{seat} (you)") } else { format!("{seat}") };
    let counts = view.dice_counts().map(|(seat, count)| format!("{} has {count}", name(seat)));
    let bids = view.round_bids().map(|(seat, bid)| format!("{} bid {bid}", name(seat)));
    let bidding = match view.current_bid() {
        Some(_) => format!("This round: {}.", join(bids, ", ")),
        None => "Nobody has bid yet.".into(),
    };
    Some(format!(
        "Round {}, with {} in play: {}.\nYour dice: {}.\n{bidding}",
        view.round,
        dice(view.total_dice),
        join(counts, ", "),
        join(view.your_dice(), " "),
    ))
}

/// Such as `3 fours`.
impl fmt::Display for Bid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (one, many) = match self.face {
            1 => ("one", "ones"),
            2 => ("two", "twos"),
            3 => ("three", "threes"),
            4 => ("four", "fours"),
            5 => ("five", "fives"),
            6 => ("six", "sixes"),
            face => return write!(f, "{} of face {face}", self.quantity),
        };
        write!(f, "{} {}", self.quantity, if self.quantity == 1 { one } else { many })
    }
}

fn dice(count: u8) -> String {
    format!("{count} {}", if count == 1 { "die" } else { "dice" })
}

fn join(items: impl IntoIterator<Item: ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}
