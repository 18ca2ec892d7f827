//! Taking a kept tournament further.

use super::*;

const FIELD: &str = "--game texas_holdem --set texas_holdem.max_hands=5 --game liars_dice \
    --seed 1 --agent bot:house --agent bot:random";

fn stored(arena: &Arena) -> Vec<Value> {
    column(&arena.json("list matches"), "match_id")
}

/// Resumes with `flags`, and checks that no match was lost or played twice.
#[track_caller]
fn grow(arena: &Arena, earlier: &Value, flags: &str) -> Value {
    let before = stored(arena);
    let run = arena.run_here(&format!("tournament --resume {} {flags} --json", id_of(earlier)));
    assert_eq!(run.code, 0, "{}", run.stderr);
    let grown: Value = run.stdout.parse().unwrap();
    let after = stored(arena);
    assert!(before.iter().all(|id| after.contains(id)));
    assert_eq!(grown["matches"], after.len());
    grown
}

#[test]
fn more_blocks_end_as_one_longer_run_would() {
    let arena = Arena::new();
    let first = arena.json(&format!("tournament {FIELD} --blocks 3"));
    let mut grown = grow(&arena, &first, "--blocks 8");
    grown["tournament_id"].take();
    assert_eq!(grown, standings(&Arena::new(), &format!("{FIELD} --blocks 8")));
}

#[test]
fn a_limit_of_matches_takes_a_run_of_blocks_on_to_its_verdicts() {
    let arena = Arena::new();
    let first = arena.json(&format!("tournament {FIELD} --blocks 3"));
    assert_eq!(grow(&arena, &first, "--max-matches 20")["matches"], 20);
    assert_eq!(grow(&arena, &first, "--max-matches 9000")["ending"], "decided");
}

#[test]
fn a_newcomer_plays_only_its_own_matches_and_joins_the_table() {
    let arena = Arena::new();
    let first = arena.json(&format!("tournament {FIELD} --blocks 3"));
    let grown = grow(&arena, &first, "--agent new=bot:house");
    assert_eq!(column(&grown["overall"], "matches"), [24; 3]);
    assert_eq!(grown["pairs"][0], first["pairs"][0]);
    assert_eq!(arena.json(&format!("tournament --show {}", id_of(&first))), grown);
    assert_eq!(grow(&arena, &first, "--agent new=bot:house"), grown, "it is entered once");
}

#[test]
fn earlier_verdicts_stand_when_a_newcomer_is_judged() {
    let arena = Arena::new();
    let first =
        arena.json("tournament --game liars_dice --seed 1 --agent bot:house --agent bot:hopeful");
    let grown = grow(&arena, &first, "--agent bot:random");
    assert_eq!((&grown["ending"], &grown["pairs"][0]), (&json!("decided"), &first["pairs"][0]));
    assert_eq!(column(&grown["overall"], "agent"), ["bot:house", "bot:hopeful", "bot:random"]);
}

#[test]
fn a_changed_program_is_entered_as_a_new_version_and_the_old_one_retires() {
    let arena = Arena::new();
    arena.write_bot("bot.py", "");
    let mine = "--agent 'mine=cmd:python3 bot.py'";
    let line = format!(
        "tournament --game liars_dice --blocks 2 --timeout 30s --agent bot:house {mine} --json"
    );
    let first: Value = arena.run_here(&line).stdout.parse().unwrap();
    arena.write_bot("bot.py", "TUNED = True");
    let grown = grow(&arena, &first, mine);
    let row = |agent: &str| {
        let rows = grown["overall"].as_array().unwrap();
        let row = rows.iter().find(|row| row["agent"] == agent).unwrap();
        json!([row["matches"], row["withdrawn"]])
    };
    assert_eq!([row("mine"), row("mine v2")], [json!([4, "retired"]), json!([4, null])]);
    assert_eq!(grow(&arena, &first, mine)["matches"], 8);
}

#[test]
fn a_newcomer_that_has_not_played_could_have_any_place() {
    let arena = Arena::new();
    let first = arena.json("tournament --game liars_dice --seed 1 --agent bot:house --agent bot:random --max-matches 24");
    let grown = grow(&arena, &first, "--agent new=bot:house");
    assert_eq!(column(&grown["overall"], "best_place"), [1, 2, 1]);
    assert_eq!(column(&grown["overall"], "worst_place"), [2, 3, 3]);
}

#[test]
fn a_field_that_has_used_up_the_default_limit_plays_only_the_newcomer() {
    let arena = Arena::new();
    let twins = "--agent a=bot:caller --agent b=bot:caller --margin 0";
    let first = arena.json(&format!(
        "tournament --game texas_holdem --set texas_holdem.max_hands=1 --seed 1 {twins}"
    ));
    let grown = arena.json(&format!("tournament --resume {} --agent bot:house", id_of(&first)));
    assert_eq!(column(&grown["pairs"], "verdict"), ["undecided", "b", "b"]);
    assert_eq!(
        (&grown["pairs"][0]["blocks"], &grown["ending"]),
        (&json!(25_000), &json!("max_matches"))
    );
}

#[test]
fn undoing_an_edit_brings_the_old_version_back() {
    let arena = Arena::new();
    let mine = "--agent 'mine=cmd:python3 bot.py'";
    arena.write_bot("bot.py", "");
    let line = format!(
        "tournament --game liars_dice --blocks 1 --timeout 30s --agent bot:house {mine} --json"
    );
    let first: Value = arena.run_here(&line).stdout.parse().unwrap();
    arena.write_bot("bot.py", "TUNED = True");
    grow(&arena, &first, mine);
    arena.write_bot("bot.py", "");
    let back = grow(&arena, &first, &format!("{mine} --blocks 2"));
    assert!(findings(&back).contains("mine v2 was retired") && back["matches"] == 6, "{back}");
}
