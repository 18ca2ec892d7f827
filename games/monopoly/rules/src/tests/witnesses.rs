//! A witness knows all that is public, which is more than any view shows.

use arena_core::{Emitted, Witness};

use super::*;
use crate::witness::MonopolyWitness;
use crate::{Event, Terms};

/// All but what nobody knows, and what only the analyst reads.
fn public(game: &Monopoly) -> String {
    let mut state = game.state.clone();
    state.moving_roll = None;
    format!("{state:?} {:?}", Deck::BOTH.map(|deck| game.luck.known_of(deck)))
}

/// Plays poor and crowded matches, and gives `check` each position and the events that led to it.
fn play(mut check: impl FnMut(&Monopoly, Seat, &[Emitted<Event>])) {
    for seed in 0..12 {
        let mut scene = scene(json!({"starting_cash": 400, "max_turns": 250}), 6, seed);
        let mut random = Seed::from_number(seed).stream("test", 0);
        let mut events = Vec::new();
        while let Some(seat) = scene.game.to_act().first() {
            events.extend(scene.events.take());
            check(&scene.game, seat, &events);
            let mut offers = Vec::new();
            scene.game.offers(seat, &mut offers);
            let request_jail_cards = random.below(2) as u8;
            let terms = Terms { offer_jail_cards: 1, request_jail_cards, ..Terms::default() };
            let gift = Action::ProposeTrade { to_agent_id: random.below(6) as u8, terms };
            if !random.chance(10) || scene.game.apply(seat, &gift, &mut scene.events).is_err() {
                let offer = if random.chance(70) { &offers[0] } else { random.choose(&offers) };
                scene.game.apply(seat, &(*offer).into(), &mut scene.events).unwrap();
            }
        }
    }
}

fn reconstruct(game: &Monopoly, seat: Seat, events: &[Emitted<Event>]) -> Monopoly {
    let mut witness = MonopolyWitness::default();
    events.iter().for_each(|emitted| witness.hear(emitted.player, &emitted.event));
    witness.reconstruct(&game.state.config, &json!(game.view(Viewer::Seat(seat)))).unwrap()
}

#[test]
fn it_has_the_agenda_the_jail_cards_the_decks_and_the_bankruptcies() {
    let mut with_agenda = 0;
    play(|game, seat, events| {
        if !game.state.agenda.is_empty() || events.len() % 64 == 0 {
            with_agenda += usize::from(!game.state.agenda.is_empty());
            assert_eq!(public(&reconstruct(game, seat, events)), public(game));
        }
    });
    assert!(with_agenda > 50, "{with_agenda}");
}

#[test]
fn one_that_came_late_still_has_every_card_once() {
    play(|game, seat, events| {
        if events.len() % 64 == 0 {
            let made = reconstruct(game, seat, &events[events.len() * 3 / 4..]);
            let held: usize = made.state.players.iter().map(|player| player.jail_cards.len()).sum();
            assert_eq!(
                held + Deck::BOTH.iter().map(|&deck| made.luck.pile_len(deck)).sum::<usize>(),
                32
            );
        }
    });
}
