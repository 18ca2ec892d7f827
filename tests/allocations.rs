//! Among built-in bots, moves do not touch the heap, and so make no JSON either.

use arena_core::Seed;
use arena_engine::{BotLimit, GameType};
use serde_json::json;

/// The standings at the end are a list, which a game sorts out in a few others.
const FOR_THE_OUTCOME: u64 = 4;

#[test]
fn bots_play_whole_matches_without_allocating() {
    let games: [(GameType, _, [&str; 4]); 4] = [
        (
            arena_holdem::texas_holdem().into(),
            json!({"format": "cash", "max_hands": 200}),
            ["house", "caller", "random", "random"],
        ),
        (arena_monopoly::monopoly().into(), json!({}), ["shark", "professor", "hustler", "turtle"]),
        (arena_monopoly::clawpoly().into(), json!({}), ["house", "shark", "hustler", "turtle"]),
        (
            arena_liars_dice::liars_dice().into(),
            json!({}),
            ["house", "honest", "hopeful", "random"],
        ),
    ];
    for (game, settings, bots) in games {
        let setup = game.set_up(settings.as_object().unwrap(), 4).unwrap();
        for seed in 0..20 {
            let mut table = setup.start(&Seed::from_number(seed), &bots.map(Some), false).unwrap();
            let allocations =
                allocation_counter::measure(|| table.play_bots(BotLimit::NONE).unwrap());
            assert!(table.outcome().is_some());
            assert!(allocations.count_total <= FOR_THE_OUTCOME, "{} with seed {seed}", game.name());
        }
    }
}
