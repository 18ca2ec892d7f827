//! What earlier releases stored. The fixtures never change.

use super::stub::Stub;
use super::*;

pub(crate) const DATABASE_1: &[u8] = include_bytes!("../fixtures/format-1.db");
pub(crate) const DATABASE_2: &[u8] = include_bytes!("../fixtures/format-2.db");
pub(crate) const DATABASE_3: &[u8] = include_bytes!("../fixtures/format-3.db");
const DATABASE_4: &[u8] = include_bytes!("../fixtures/format-4.db");

pub(crate) fn with_database(bytes: &[u8]) -> Arena {
    let arena = Arena::new();
    std::fs::create_dir(arena.path("data")).unwrap();
    arena.write("data/arena.db", bytes);
    arena
}

#[track_caller]
pub(crate) fn assert_every_match_replays(arena: &Arena, count: usize) {
    let matches = arena.json("list matches");
    assert_eq!(matches.as_array().unwrap().len(), count);
    for listed in matches.as_array().unwrap() {
        let record = arena.json(&format!("replay {}", id(listed)));
        assert_eq!(
            column(&record["result"]["standings"], "payoff"),
            column(&listed["seats"], "payoff")
        );
    }
}

#[test]
fn a_record_of_format_1_opens_whole() {
    let arena = with_database(DATABASE_1);
    let record = read_json("tests/fixtures/format-1.json");
    assert_eq!(arena.json(&format!("replay {}", id(&record))), record);
    assert_eq!(arena.json("replay tests/fixtures/format-1.json"), record);
    assert_eq!(distinct(&column(&record["log"], "kind")), 7, "it has every kind of line");
}

#[test]
fn every_match_and_tournament_of_format_1_opens() {
    let arena = with_database(DATABASE_1);
    let store = rusqlite::Connection::open(arena.path("data/arena.db")).unwrap();
    let mut tables = store.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").unwrap();
    for table in tables.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap) {
        assert!(
            store.query_row(&format!("SELECT 1 FROM {table}"), [], |_| Ok(())).is_ok(),
            "{table} is empty"
        );
    }

    assert_every_match_replays(&arena, 30);

    let [_, suspended, finished] = &column(&arena.json("list tournaments"), "tournament_id")[..]
    else {
        panic!("it has a hosted, a suspended and a finished tournament")
    };
    let report = arena.quoted("report.html");
    let shown = arena.json(&format!("tournament --show {finished} --report {report}"));
    assert_eq!(column(&shown["overall"], "matches"), [16; 3]);
    let stub = Stub::new(models::plays);
    let mut resume = arena.command(&format!("tournament --resume {suspended} --budget 9m --json"));
    models::aim(&mut resume, &stub);
    let resumed: Value = Run::of(resume).stdout.parse().unwrap();
    assert!(resumed["ending"] == "blocks" && resumed["matches"] == 4, "{resumed}");
}

#[test]
fn every_match_of_format_2_opens_whole() {
    let arena = with_database(DATABASE_2);
    let record = read_json("tests/fixtures/format-2.json");
    assert_eq!(arena.json(&format!("replay {}", id(&record))), record);
    assert_eq!(arena.json("replay tests/fixtures/format-2.json"), record);
    assert_every_match_replays(&arena, 14);
}

#[test]
fn a_tournament_of_format_2_knows_its_programs_again() {
    let arena = with_database(DATABASE_2);
    // In the fixture `ada` has played with this file, and `bob` is withdrawn.
    let program = include_str!("../fixtures/format-2-bot.py");
    arena.write("ada/bot.py", program);
    arena.write("bob/bot.py", program);
    let tournament = &column(&arena.json("list tournaments"), "tournament_id")[1];
    let run = arena.run_here(&format!("tournament --resume {tournament} --json"));
    assert_eq!(run.code, 0, "{}", run.stderr);
    assert_eq!(run.stdout.parse::<Value>().unwrap()["matches"], 12);
}

/// Its tournament has every built-in bot of every game, so this also fails if one changes its play.
#[test]
fn every_match_of_format_3_opens_whole() {
    assert_every_match_replays(&with_database(DATABASE_3), 382);
}

#[test]
fn a_tournament_of_format_3_grows_and_has_luck_taken_out_of_its_old_matches() {
    let arena = with_database(DATABASE_3);
    let tournament = &column(&arena.json("list tournaments"), "tournament_id")[1];
    let grown = arena.json(&format!("tournament --resume {tournament} --agent new=bot:random"));
    assert_eq!(grown["matches"], arena.json("list tournaments")[1]["matches"]);
    let old_pair = &grown["pairs"][0];
    assert!(grown["matches"].as_u64() > Some(376) && old_pair["b"] != "new");
    assert_ne!(old_pair["raw_lead"], old_pair["lead"]["value"]);
}

#[test]
fn a_grown_tournament_of_format_4_opens_whole() {
    let arena = with_database(DATABASE_4);
    assert_every_match_replays(&arena, 28);
    let tournament = &column(&arena.json("list tournaments"), "tournament_id")[0];
    let shown = arena.json(&format!("tournament --show {tournament}"));
    assert_eq!(
        arena.json(&format!("tournament --resume {tournament}"))["matches"],
        shown["matches"]
    );
    assert_every_match_replays(&arena, 28);
}

#[test]
fn a_store_is_not_migrated_under_a_running_server() {
    let arena = with_database(DATABASE_1);
    let lock = std::fs::File::create(arena.path("data/server.lock")).unwrap();
    lock.lock().unwrap();
    arena.refuses("list matches", 1, "a server of an earlier release is using it");
}

#[test]
fn a_newer_or_foreign_database_is_refused_untouched() {
    let mut newer = DATABASE_1.to_vec();
    newer[63] = 99; // The low byte of SQLite's `user_version`.
    let mut foreign = DATABASE_1.to_vec();
    foreign[68..72].fill(0); // Its `application_id`.
    for (bytes, reason) in [
        (&newer[..], "it has format 99"),
        (&foreign, "another program"),
        (&[b'x'; 999], "not a database"),
    ] {
        let arena = with_database(bytes);
        arena.refuses("play texas_holdem bot:house bot:house", 1, reason);
        assert_eq!(std::fs::read(arena.path("data/arena.db")).unwrap(), bytes);
    }
}
