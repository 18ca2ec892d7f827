//! A record file, which is read and then verified.

#![no_main]

use std::sync::LazyLock;

use arena_engine::Registry;
use arena_referee::{Record, replay};

static GAMES: LazyLock<Registry> = LazyLock::new(|| {
    Registry::default()
        .with(arena_holdem::texas_holdem())
        .with(arena_liars_dice::liars_dice())
        .with(arena_monopoly::monopoly())
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(record) = Record::read(&|| Ok(Box::new(bytes))) {
        let _ = replay::verify(&GAMES, &record);
    }
});
