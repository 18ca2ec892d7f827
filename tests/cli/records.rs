//! Records as files and in the store, and `replay`.

use serde_json::json;

use super::*;

#[test]
fn a_record_is_the_same_in_the_file_and_the_store_and_replays_as_it_was_played() {
    let arena = Arena::new();
    for game in ["texas_holdem", "monopoly", "clawpoly", "liars_dice"] {
        let file = arena.quoted("match.json");
        let played =
            arena.stdout(&format!("play {game} bot:house bot:random --seats 4 --record {file}"));
        let record = read_json(arena.path("match.json"));
        assert_eq!(arena.json(&format!("replay {}", id(&record))), record);
        assert_eq!(arena.stdout(&format!("replay {file}")), played);
        assert!(arena.stdout(&format!("replay --verify {file}")).starts_with("Verified"));
    }
}

#[test]
fn every_match_of_a_tournament_verifies_even_if_only_its_result_was_kept() {
    let arena = Arena::new();
    arena.stdout("tournament --agent bot:house --agent bot:random --blocks 2");
    let matches = arena.json("list matches");
    assert_eq!(column(&matches, "game").len(), 24);
    for played in matches.as_array().unwrap() {
        assert!(arena.stdout(&format!("replay --verify {}", id(played))).starts_with("Verified"));
    }
}

fn holdem_record(arena: &Arena) -> Value {
    arena.json(&format!(
        "replay {}",
        id(&arena.json("play texas_holdem bot:caller bot:caller --seed 1"))
    ))
}

#[test]
fn a_record_that_was_tampered_with_does_not_verify() {
    let arena = Arena::new();
    let record = holdem_record(&arena);
    let first_move =
        column(&record["log"], "kind").iter().position(|kind| kind == "action").unwrap();
    let shortened = json!(record["log"].as_array().unwrap().split_last().unwrap().1);
    for (pointer, value, reason) in [
        ("/seed", json!("0".repeat(64)), "log line 4: the record has"),
        ("/config/big_blind", json!(300), "log line 1: the record has"),
        ("/log/3/event/data/cards/0", json!("As"), "log line 4"),
        (&format!("/log/{first_move}/action"), json!({"type": "check"}), "p0 cannot play check"),
        (&format!("/log/{first_move}/seat"), json!("p40"), "it is not your move"),
        ("/log", shortened, "the log ends before the match does"),
        ("/result/standings/0/payoff", json!(1), "its result is not the one"),
    ] {
        let mut changed = record.clone();
        *changed.pointer_mut(pointer).unwrap() = value;
        arena.refuses(
            &format!("replay --verify {}", arena.write("m.json", changed.to_string())),
            1,
            reason,
        );
    }
}

#[test]
fn a_record_that_was_reformatted_still_verifies() {
    let arena = Arena::new();
    let mut record = holdem_record(&arena);
    record.sort_all_objects();
    let file = arena.write("m.json", format!("\u{feff}{record:#}").replace('\n', "\r\n"));
    assert!(arena.stdout(&format!("replay --verify {file}")).starts_with("Verified"));
}

#[test]
fn a_record_of_other_rules_or_an_unknown_game_is_still_shown() {
    let arena = Arena::new();
    let record = holdem_record(&arena).to_string();
    let file = arena.write(
        "m.json",
        record.replace(r#""revision":1"#, r#""revision":0"#).replace("new_hand", "old_hand"),
    );
    let text = arena.stdout(&format!("replay {file}"));
    assert!(text.contains(r#"- old_hand {"hand_num":1"#) && text.contains("posts the big blind"));
    arena.refuses(&format!("replay --verify {file}"), 1, "have changed from revision 0 to 1");
    let file = arena.write("m.json", record.replace("texas_holdem", "omaha"));
    assert!(arena.stdout(&format!("replay {file}")).contains("Payoff"));
}

#[test]
fn what_is_not_a_record_is_refused() {
    let arena = Arena::new();
    let record = holdem_record(&arena).to_string();
    arena.refuses(
        &format!("replay {}", arena.write("m.json", &record[..999])),
        1,
        "line 1 column 999",
    );
    arena.refuses(
        &format!("replay {}", arena.write("m.json", r#"{"format": 99}"#)),
        1,
        "use a newer one",
    );
    arena.refuses("replay no-such-file", 1, "is neither a file nor");
    arena.refuses("replay 00000000-0000-0000-0000-000000000000", 1, "see `arena list matches`");
}

#[test]
fn a_record_file_that_cannot_be_written_loses_nothing() {
    let arena = Arena::new();
    let run = arena.run("play texas_holdem bot:house bot:house --record no/such/folder.json");
    assert!(run.code == 1 && run.stderr.contains("cannot be written"));
    assert_eq!(column(&arena.json("list matches"), "game"), ["texas_holdem"]);
}

#[test]
fn commands_share_a_data_folder() {
    let arena = Arena::new();
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| {
                arena.stdout(
                    "tournament --game texas_holdem --agent bot:caller \
                --agent bot:random --blocks 20",
                )
            });
        }
    });
    assert_eq!(column(&arena.json("list tournaments"), "matches"), [40; 6]);
}

#[test]
fn no_output_overwrites_an_input_another_output_or_the_store() {
    let arena = Arena::new();
    arena.run_here("play liars_dice bot:house bot:house --record m.json");
    arena.write("t.toml", "blocks = 1");
    arena.write("irc.log", "");
    std::os::unix::fs::symlink("m.json", arena.path("link.html")).unwrap();
    let record = arena.read("m.json");
    for (line, victim) in [
        ("replay m.json --html ./m.json", "the record"),
        ("replay m.json --html link.html", "the record"),
        ("tournament t.toml --csv x --report data/../x", "--report"),
        ("tournament t.toml --csv t.toml", "the tournament file"),
        ("play liars_dice bot:house bot:house --record data/arena.db", "the store"),
        ("monop track --log irc.log --out irc.log", "--log"),
    ] {
        let run = arena.run_here(line);
        assert!(
            run.code == 2 && run.stderr.contains(&format!("would overwrite {victim}")),
            "{line}: {}",
            run.stderr
        );
    }
    assert!(record.len() > 1000 && arena.read("m.json") == record);
}

#[test]
fn a_record_with_a_huge_time_shows_its_requests() {
    let arena = Arena::new();
    let played = arena.json("play liars_dice bot:house bot:house");
    let mut record = arena.json(&format!("replay {}", id(&played)));
    record["log"].as_array_mut().unwrap().iter_mut().for_each(|line| line["ms"] = u64::MAX.into());
    let shown =
        arena.stdout(&format!("replay {} --seat p0", arena.write("huge.json", record.to_string())));
    assert!(shown.contains("9999-12-31T23:59:59.000Z"), "{shown:.999}");
}

#[test]
#[ignore = "plays and reads 12,000 hands"]
fn a_match_that_is_longer_than_what_stays_unpacked_is_written_and_read_back() {
    let arena = Arena::new();
    let file = arena.quoted("long.json");
    let line = format!(
        "play texas_holdem bot:caller bot:caller --set format=cash --set max_hands=12000 --record {file}"
    );
    let played = arena.json(&line);
    assert!(arena.read("long.json").matches(r#""kind":"#).count() > 280_000);
    assert!(arena.stdout(&format!("replay {file} --verify")).contains("96000 moves"));
    assert!(arena.stdout(&format!("replay {} --json", id(&played))) == arena.read("long.json"));
}
