//! Among built-in bots, moves do not touch the heap, and so make no JSON either.

use arena_core::Seed;
use arena_engine::{BotLimit, GameType, Table};
use serde_json::json;

fn count_moves(mut table: Table) -> u64 {
    let mut moves = 0;
    while table.outcome().is_none() {
        table.play_bots(BotLimit { max_moves: 1, ..BotLimit::NONE }).unwrap();
        moves += 1;
    }
    moves
}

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
            let start = || setup.start(&Seed::from_number(seed), &bots.map(Some), false).unwrap();
            // The last move is left out, since the standings that follow it are a list.
            let max_moves = count_moves(start()) - 1;
            let mut table = start();
            let allocations = allocation_counter::measure(|| {
                table.play_bots(BotLimit { max_moves, ..BotLimit::NONE }).unwrap()
            });
            assert_eq!(allocations.count_total, 0, "{} with seed {seed}", game.name());
        }
    }
}
