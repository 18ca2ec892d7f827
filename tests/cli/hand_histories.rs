//! `holdem replay` and `holdem export`.

use serde_json::json;

use super::*;

fn lines(text: &str) -> Value {
    text.lines().map(|line| line.parse::<Value>().unwrap()).collect()
}

#[test]
fn an_exported_match_replays_to_its_payoffs() {
    let arena = Arena::new();
    let played = arena.json("play texas_holdem bot:house bot:caller --set max_hands=3 --seed 1");
    let file = arena.write("m.phhs", arena.stdout(&format!("holdem export {}", id(&played))));
    let hands = lines(&arena.stdout(&format!("holdem replay --json {file}")));
    assert_eq!(column(&hands, "hand"), [1, 2, 3]);
    // The first seat has the button in the third hand, and so is listed last.
    let stack = |seat: usize| 10_000 + played["seats"][seat]["payoff"].as_i64().unwrap();
    assert_eq!(hands[2], json!({"hand": 3, "finishing_stacks": [stack(1), stack(0)]}));

    let other = arena.json("play clawpoly bot:house --seats 4");
    arena.refuses(&format!("holdem export {}", id(&other)), 1, "a match of clawpoly");
}

#[test]
fn a_bad_hand_or_file_is_reported_and_the_rest_are_played() {
    let arena = Arena::new();
    let hand = |actions: &str| {
        format!(
            "variant = 'NT'\nantes = [0, 0]\nblinds_or_straddles = [1, 2]\nmin_bet = \
             2\nstarting_stacks = [9, 9]\nactions = [{actions}]\nfinishing_stacks = [9, 9]\n"
        )
    };
    let many = arena.write("many.phhs", format!("[1]\n{}[2]\n{}", hand("'p1 f'"), hand("'p2 f'")));
    let run = arena.run(&format!("holdem replay --json {many}"));
    let expected = json!([{
        "hand": 1,
        "error": r#"action 1, "p1 f": p2 is to act"#,
    }, {"hand": 2, "finishing_stacks": [10, 8]}]);
    assert_eq!((run.code, lines(&run.stdout)), (1, expected));

    let broken = arena.write("broken.phh", "variant = ");
    let good = arena.write("good.phh", hand("'p2 f'"));
    let run = arena.run(&format!("holdem replay {broken} {good}"));
    assert!(run.stdout.ends_with("good.phh, hand 1: 10 8 (the file says 9 9)\n"), "{}", run.stdout);
    assert!(
        run.code == 1
            && run.stderr.contains("broken.phh is not PHH")
            && run.stderr.contains("line 1")
    );
}

#[test]
#[ignore = "needs ../shared/hands"]
fn hands_from_online_rooms_end_as_in_pokerkit() {
    let arena = Arena::new();
    let expected = json!([
        {"hand": 1, "finishing_stacks": [253.5, 199]},
        {"hand": 2, "finishing_stacks": [null, null], "gains": [1, -1]},
        {"hand": 3, "finishing_stacks": [398, 396, 406, 400]},
    ]);
    assert_eq!(lines(&arena.stdout("holdem replay --json ../shared/hands/online.phhs")), expected);
    assert_eq!(
        arena.stdout("holdem replay ../shared/hands/online.phhs"),
        "hand 1: 253.5 199\nhand 2: ?+1 ?-1\nhand 3: 398 396 406 400\n"
    );
}
