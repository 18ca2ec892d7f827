//! Writes the events of a match as a `.phhs` file.

use std::collections::BTreeMap;

use arena_core::{Names, Seat, SeatSet};
use serde::Serialize;

use crate::card::spell;
use crate::{Chips, Config, Event, Move};

/// The hands of a match, from all its events, the private ones too, each with its `player`.
pub fn export(config: &Config, names: &Names, events: &[(Option<Seat>, Event)]) -> String {
    let hands = export_hands(config, names, events).into_iter().zip(1..);
    hands.map(|(hand, number)| format!("[{number}]\n{hand}")).collect::<Vec<_>>().join("\n")
}

/// The same hands, each as the text of a `.phh` file.
pub fn export_hands(
    config: &Config,
    names: &Names,
    events: &[(Option<Seat>, Event)],
) -> Vec<String> {
    let hands = events.chunk_by(|_, (_, next)| !matches!(next, Event::NewHand { .. }));
    let hands = hands.filter_map(|events| Written::of(config, names, events));
    hands.map(|hand| toml::to_string(&hand).expect("a hand is plain TOML")).collect()
}

#[derive(Serialize)]
struct Written<'a> {
    variant: &'static str,
    ante_trimming_status: bool,
    antes: Vec<Chips>,
    blinds_or_straddles: Vec<Chips>,
    min_bet: Chips,
    starting_stacks: Vec<Chips>,
    actions: Vec<String>,
    hand: u32,
    players: Vec<&'a str>,
    finishing_stacks: Vec<Chips>,
}

impl<'a> Written<'a> {
    /// The hand that `events` tell from its `new_hand` to its result.
    fn of(config: &Config, names: &'a Names, events: &[(Option<Seat>, Event)]) -> Option<Self> {
        let Event::NewHand { hand_num, dealer, chips, small_blind, big_blind, .. } =
            &events.first()?.1
        else {
            return None;
        };
        let dealt: SeatSet =
            chips.iter().filter(|(_, chips)| **chips > 0).map(|(seat, _)| *seat).collect();
        let order: Vec<Seat> = dealt.clockwise_from(*dealer).collect();
        let in_order = |chips: &BTreeMap<Seat, Chips>| -> Option<Vec<Chips>> {
            order.iter().map(|seat| chips.get(seat).copied()).collect()
        };
        let number =
            |seat: Seat| order.iter().position(|&other| other == seat).map(|index| index + 1);

        let mut deals = BTreeMap::new();
        let mut actions = Vec::new();
        // Hands are shown when the betting ends, which may be before the last cards of the board.
        let mut betting_ends = 0;
        let mut current_bet = *big_blind;
        let mut finishing_stacks = None;
        for (player, event) in events {
            let player = player.and_then(number);
            match event {
                Event::CardsDealt { cards } => {
                    deals.insert(player?, format!("d dh p{} {}", player?, spell(cards, "")));
                }
                Event::CommunityCards { cards, .. } => {
                    actions.push(format!("d db {}", spell(cards, "")));
                    current_bet = 0;
                }
                Event::PlayerAction { action: Move::SmallBlind | Move::BigBlind, .. } => {}
                Event::PlayerAction { action, total_bet, .. } => {
                    actions.push(match action {
                        Move::Fold => format!("p{} f", player?),
                        _ if *total_bet > current_bet => format!("p{} cbr {total_bet}", player?),
                        _ => format!("p{} cc", player?),
                    });
                    (betting_ends, current_bet) = (actions.len(), current_bet.max(*total_bet));
                }
                Event::HandResult { hands, chips, .. } => {
                    let shows = order.iter().zip(1..).filter_map(|(seat, number)| {
                        Some(format!("p{number} sm {}", spell(&hands.get(seat)?.cards, "")))
                    });
                    actions.splice(betting_ends..betting_ends, shows);
                    finishing_stacks = in_order(chips);
                }
                _ => {}
            }
        }

        let mut blinds_or_straddles = vec![*small_blind, *big_blind];
        blinds_or_straddles.resize(order.len(), 0);
        Some(Self {
            variant: "NT",
            ante_trimming_status: true,
            antes: vec![config.ante; order.len()],
            blinds_or_straddles,
            min_bet: *big_blind,
            starting_stacks: in_order(chips)?,
            actions: deals.into_values().chain(actions).collect(),
            hand: *hand_num,
            players: order.iter().map(|&seat| &names[seat]).collect(),
            finishing_stacks: finishing_stacks?,
        })
    }
}
