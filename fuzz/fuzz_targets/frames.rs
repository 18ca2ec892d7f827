//! What an agent sends, as far as the rules of each game.

#![no_main]

use std::sync::LazyLock;

use arena_core::Seed;
use arena_engine::{GameType, Setup};
use arena_protocol::ClientMessage;

static SETUPS: LazyLock<[Setup; 3]> = LazyLock::new(|| {
    let games: [GameType; 3] = [
        arena_holdem::texas_holdem().into(),
        arena_liars_dice::liars_dice().into(),
        arena_monopoly::monopoly().into(),
    ];
    games.map(|game| game.set_up(&Default::default(), 2).unwrap())
});

libfuzzer_sys::fuzz_target!(|frame: &[u8]| {
    let Ok(ClientMessage::Action(reply)) = ClientMessage::parse(frame) else { return };
    for setup in &*SETUPS {
        let mut table = setup.start(&Seed::from_number(1), &[None, None], true).unwrap();
        let seat = table.to_act().first().unwrap();
        if let Ok(action) = table.check(seat, &reply.data) {
            table.apply(seat, &action).expect("an action that was checked can be played");
        }
    }
});
