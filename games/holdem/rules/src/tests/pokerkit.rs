//! Random hands with unequal stacks, exported and played again by an independent engine.

use std::io::Write;
use std::process::{Command, Stdio};

use arena_core::{Events, Game, Names, Seat, Seed};
use serde_json::{Value, json};

use crate::deal::Deal;
use crate::{Action, Chips, Holdem, Offer, phh};

fn random_hand(number: u64) -> String {
    let seed = Seed::from_number(number);
    let mut random = seed.stream("test", 0);
    let config = json!({"small_blind": 5, "ante": random.choose(&[0, 0, 1, 7]), "max_hands": 1});
    let config = serde_json::from_value(config).unwrap();

    let mut sizes: Vec<Chips> = (1..*random.choose(&[60, 200, 1000])).collect();
    let seats = 2 + random.below(8) as usize;
    let stacks = random.deal(&mut sizes, seats);
    let button = Seat::new(random.below(seats as u32) as usize);
    let mut events = Events::kept();
    let mut game =
        Holdem::start(&config, &seed, 1, stacks, button, Deal::new(&seed, 1, seats), &mut events);
    while let Some(seat) = game.to_act().first() {
        let mut offers = Vec::new();
        game.offers(seat, &mut offers);
        let action = match *random.choose(&offers) {
            _ if random.chance(40) && offers.contains(&Offer::Check) => Action::Check,
            _ if random.chance(40) && offers.contains(&Offer::Fold) => {
                Action::Call { amount: None }
            }
            Offer::Raise { min, max, .. } => {
                Action::Raise { amount: max.min(min + Chips::from(random.below(30))) }
            }
            offer => offer.into(),
        };
        game.apply(seat, &action, &mut events).unwrap();
    }
    let events: Vec<_> =
        events.take().into_iter().map(|emitted| (emitted.player, emitted.event)).collect();
    let names: Names = (0..seats).map(|seat| seat.to_string()).collect();
    phh::export(&config, &names, &events).replacen("[1]", &format!("[{number}]"), 1)
}

#[test]
#[ignore = "needs pokerkit: pip install -r .ci/requirements.txt"]
fn unequal_stacks_come_out_as_in_pokerkit() {
    let hands: String = (1..=6000).map(random_hand).collect();
    let mut python = Command::new("python3");
    python.arg("tests/compare_with_pokerkit.py").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut python = python.spawn().unwrap();
    python.stdin.take().unwrap().write_all(hands.as_bytes()).unwrap();
    let output = python.wait_with_output().unwrap();
    assert!(output.status.success());

    let counts: Value = serde_json::from_slice(&output.stdout).unwrap();
    println!("{counts}");
    assert!(counts["agreed"].as_u64() >= Some(5000) && counts["side_pots"].as_u64() >= Some(2000));
}
