//! Whole matches, through the public API.

use std::collections::BTreeMap;

use arena_core::conformance::{self, Suite};
use arena_core::{Seed, Settings, playthrough};
use arena_engine::{BotLimit, Entry, GameType, Table};
use arena_monopoly::{clawpoly, monopoly};
use serde_json::json;

const PERSONALITIES: [&str; 4] = ["shark", "professor", "hustler", "turtle"];

#[test]
fn monopoly_conforms() {
    Suite::new(monopoly()).matches(21).run().unwrap();
}

#[test]
fn clawpoly_conforms() {
    conformance::check(clawpoly()).unwrap();
    Suite::new(clawpoly()).set("starting_cash", 0).matches(12).run().unwrap();
}

#[test]
fn playthroughs_are_unchanged() {
    let settings = [("max_turns", json!(24)), ("starting_cash", json!(500))];
    let text = playthrough(monopoly(), &settings, &["shark", "hustler", "turtle"], 1).unwrap();
    expect_test::expect_file!["monopoly.txt"].assert_eq(&text);
    let text = playthrough(clawpoly(), &settings, &PERSONALITIES, 1).unwrap();
    expect_test::expect_file!["clawpoly.txt"].assert_eq(&text);
}

/// Plays match number `number`, with the bots rotated by it. Returns them in seat order.
fn play(
    game: &GameType,
    mut bots: [&'static str; 4],
    number: u64,
    logged: bool,
) -> ([&'static str; 4], Table) {
    bots.rotate_left(number as usize % 4);
    let setup = game.set_up(&Settings::new(), 4).unwrap();
    let mut table = setup.start(&Seed::from_number(number), &bots.map(Some), logged).unwrap();
    table.play_bots(BotLimit::NONE).unwrap();
    (bots, table)
}

#[test]
fn nine_in_ten_games_among_the_personalities_end_in_bankruptcy() {
    let game = monopoly().into();
    let capped = (0..1000)
        .filter(|&number| play(&game, PERSONALITIES, number, false).1.outcome().unwrap().capped);
    assert!(capped.count() <= 100);
}

#[test]
fn each_personality_bids_builds_mortgages_and_trades_in_its_own_way() {
    let game = monopoly().into();
    let mut counts = BTreeMap::new();
    for number in 0..100 {
        let (bots, mut table) = play(&game, PERSONALITIES, number, true);
        let (_, quiet) = play(&game, PERSONALITIES, number, false);
        assert_eq!(table.outcome(), quiet.outcome(), "explaining a move changed play");
        for (_, entry) in table.take_log() {
            match entry {
                Entry::Action { seat, action } => {
                    *counts.entry((bots[seat.index()], action.kind)).or_insert(0) += 1
                }
                Entry::Fault { message, .. } => panic!("{message}"),
                _ => {}
            }
        }
    }
    let count = |bot, kind: &str| counts.get(&(bot, kind.to_owned())).copied().unwrap_or(0);
    for bot in PERSONALITIES {
        for kind in
            ["bid", "build_house", "mortgage", "propose_trade", "accept_trade", "reject_trade"]
        {
            assert!(count(bot, kind) >= 10, "{bot} played {kind} {} times", count(bot, kind));
        }
    }
    assert!(count("shark", "propose_trade") > 2 * count("turtle", "propose_trade"));
    assert!(count("shark", "mortgage") > count("professor", "mortgage"));
    assert!(count("turtle", "decline_property") > count("professor", "decline_property"));
    assert!(count("professor", "counter_trade") > 0 && count("turtle", "counter_trade") == 0);
}

#[test]
fn a_misspelt_key_in_a_batch_is_not_ignored() {
    let game = GameType::from(arena_monopoly::monopoly());
    let check = |key: &str| {
        let operations = serde_json::json!([{"action": "build_house", "space_id": 1, key: 2}]);
        let batch = serde_json::json!({"type": "manage_batch", "data": {"operations": operations}});
        game.manifest().schemas.action.check(&batch).map_err(|violation| violation.path)
    };
    assert_eq!((check("count"), check("cnt")), (Ok(()), Err("/data/operations/0".into())));
}
