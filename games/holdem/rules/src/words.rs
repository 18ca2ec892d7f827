//! The rules and the events in plain words.

use arena_core::{Names, Rules, Seat};

use crate::card::spell;
use crate::config::DOUBLING_HAND;
use crate::{Config, Ending, Event, Format, Move};

pub(crate) fn rules(config: &Config) -> Rules {
    let Config { small_blind, big_blind, ante, starting_chips, max_hands, .. } = *config;
    let economy = match config.format {
        Format::Cash => format!(
            "A cash game of {max_hands} hands. Every hand starts with {starting_chips} chips each, \
             and the blinds stay at {small_blind}/{big_blind}."
        ),
        Format::Tournament => format!(
            "A tournament of up to {max_hands} hands. Everyone starts with {starting_chips} chips, \
             which carry over; without chips you are out. The blinds are \
             {small_blind}/{big_blind}, and twice that from hand {DOUBLING_HAND}."
        ),
    };
    let summary = format!(
        "{economy} Make the best five-card hand from your two hole cards and five community cards, \
         or make everyone else fold. Your payoff is the chips that you win over the match."
    );
    let rules = Rules::new("No-Limit Texas Hold'em", summary)
        .phase("Preflop: two hole cards each; betting starts left of the big blind.")
        .phase("Flop: three community cards; betting starts left of the button.")
        .phase("Turn: a fourth community card, and betting.")
        .phase("River: a fifth community card, and betting.")
        .phase("Showdown: the hands still in are shown, and the best wins.")
        .rule("A raise names your total for the street, not the chips that it adds.")
        .rule("A raise is by at least the big blind and the street's last full raise.")
        .rule("After an all-in of less than a full raise, those who have acted may only call or fold.")
        .rule("All in, you can win from each opponent only as much as you put in.")
        .rule("Heads-up, the button posts the small blind and acts first only before the flop.")
        .rule("Ties divide the pot; odd chips go to the winners nearest the button's left.");
    if ante > 0 {
        rules.rule(format!("Everyone pays an ante of {ante} before each hand."))
    } else {
        rules
    }
}

pub(crate) fn narrate(event: &Event, player: Option<Seat>, names: &Names) -> String {
    let who = player.map_or("", |seat| &names[seat]);
    let list =
        |seats: &[Seat]| seats.iter().map(|&seat| &names[seat]).collect::<Vec<_>>().join(" and ");
    match event {
        Event::NewHand { hand_num, dealer, chips, small_blind, big_blind, .. } => {
            let seated = chips.iter().filter(|(_, chips)| **chips > 0);
            let stacks: Vec<_> =
                seated.map(|(&seat, chips)| format!("{} {chips}", &names[seat])).collect();
            let button = &names[*dealer];
            let stacks = stacks.join(", ");
            format!("Hand {hand_num}, blinds {small_blind}/{big_blind}, button {button}: {stacks}")
        }
        Event::Ante { amount } => format!("{who} antes {amount}"),
        Event::PlayerAction { action, amount, total_bet } => match action {
            Move::SmallBlind => format!("{who} posts the small blind, {total_bet}"),
            Move::BigBlind => format!("{who} posts the big blind, {total_bet}"),
            Move::Fold => format!("{who} folds"),
            Move::Check => format!("{who} checks"),
            Move::Call => format!("{who} calls {}", amount.unwrap_or_default()),
            Move::Raise => format!("{who} makes it {total_bet}"),
            Move::AllIn => format!("{who} is all in for {total_bet}"),
        },
        Event::CardsDealt { cards } => format!("{who} is dealt {}", spell(cards, " ")),
        Event::CommunityCards { cards, phase } => {
            format!("The {} is {}", phase.name(), spell(cards, " "))
        }
        Event::UncalledBet { amount } => format!("{who} takes back {amount} uncalled"),
        Event::HandResult { pots, hands, .. } => {
            let shows = hands.iter().map(|(&seat, shown)| {
                format!("{} shows {} ({})", &names[seat], spell(&shown.cards, " "), shown.hand)
            });
            let wins = pots.iter().enumerate().map(|(index, pot)| {
                let verb = if pot.winners.len() > 1 { "split" } else { "wins" };
                let which = if index == 0 { "the pot" } else { "a side pot" };
                format!("{} {verb} {which} of {}", list(&pot.winners), pot.chips)
            });
            shows.chain(wins).collect::<Vec<_>>().join("; ")
        }
        Event::MatchResult { winners, is_draw, hand, reason, .. } => {
            let verb = if *is_draw { "tie" } else { "wins" };
            let how =
                if *reason == Ending::OpponentEliminated { "every chip" } else { "the match" };
            format!("{} {verb} {how} after hand {hand}", list(winners))
        }
    }
}
