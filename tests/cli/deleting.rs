//! `arena delete`, and rows that are damaged.

use std::process::Stdio;

use super::formats::{DATABASE_1, with_database};
use super::*;

const TOURNAMENT: &str =
    "tournament --game texas_holdem --agent bot:rock --agent bot:caller --blocks 500";

fn count(arena: &Arena, what: &str) -> usize {
    arena.json(&format!("list {what}")).as_array().unwrap().len()
}

fn size(arena: &Arena) -> u64 {
    arena.path("data/arena.db").metadata().unwrap().len()
}

#[test]
fn a_tournament_goes_whole_and_its_space_comes_back() {
    let arena = Arena::new();
    let kept = arena.json("play texas_holdem bot:house bot:caller");
    let tournament = arena.json(TOURNAMENT)["tournament_id"].take();
    let full = size(&arena);
    let leg = arena.json(&format!("list matches --tournament {tournament} --limit 1"))[0].take();
    arena.refuses(&format!("delete {} {}", id(&kept), id(&leg)), 2, "can only be deleted whole");
    arena.refuses(&format!("delete {}", uuid::Uuid::nil()), 2, "there is no match or tournament");
    let rehearsal = arena.stdout(&format!("delete {tournament} --dry-run"));
    assert_eq!(rehearsal, "Would delete matches: 1000, tournaments: 1.\n");
    assert_eq!(count(&arena, "matches"), 1001);

    arena.stdout(&format!("delete {tournament}"));
    assert_eq!([count(&arena, "matches"), count(&arena, "tournaments")], [1, 0]);
    assert!(size(&arena) < full / 4, "{} of {full}", size(&arena));
    arena.stdout(&format!("replay --verify {}", id(&kept)));
    arena.stdout(&format!("delete {}", id(&kept)));
    assert_eq!(count(&arena, "matches"), 0);
}

#[test]
fn a_tournament_that_is_being_played_is_neither_deleted_nor_played_twice() {
    let arena = Arena::new();
    let endless = TOURNAMENT.replace("500", "1000000");
    let mut playing = arena.command(&endless).stdout(Stdio::null()).spawn().unwrap();
    let has_begun = eventually(|| count(&arena, "tournaments") == 1);
    let id = arena.json("list tournaments")[0]["tournament_id"].take();
    let runs =
        [format!("delete {id}"), format!("tournament --resume {id}")].map(|it| arena.run(&it));
    let by_age = arena.run("delete --older-than 0s");
    playing.kill().and_then(|()| playing.wait()).unwrap();

    assert!(has_begun && by_age.stdout.contains("matches: 0, tournaments: 0"));
    assert!(runs[0].stderr.contains("is being played"), "{}", runs[0].stderr);
    assert!(runs[1].stderr.contains("another command is playing"), "{}", runs[1].stderr);
    assert!(arena.stdout(&format!("delete {id}")).contains("tournaments: 1"));
}

#[test]
fn a_hosted_tournament_that_cannot_be_read_is_deleted_while_no_server_runs() {
    let arena = with_database(DATABASE_1);
    let hosted = arena.json("list tournaments")[0]["tournament_id"].take();
    let store = rusqlite::Connection::open(arena.path("data/arena.db")).unwrap();
    let damage = "UPDATE tournaments SET terms = json_remove(terms, '$.agents') WHERE id = ?";
    assert_eq!(store.execute(damage, [hosted.as_str()]), Ok(1));
    assert!(arena.stdout(&format!("delete {hosted}")).contains("tournaments: 1"));
    assert!(!store.prepare("PRAGMA foreign_key_check").unwrap().exists([]).unwrap());
}

#[test]
fn by_age_only_what_is_old_and_not_in_play_goes() {
    let arena = with_database(DATABASE_1);
    let store = rusqlite::Connection::open(arena.path("data/arena.db")).unwrap();
    let live = || {
        store.query_row("SELECT count(*) FROM hosted WHERE status = 'live'", [], |row| {
            row.get::<_, u32>(0)
        })
    };
    let live_before = live().unwrap();
    arena.refuses("delete --older-than 3m", 2, "write months or minutes in full");
    assert!(arena.stdout("delete --older-than 500years").contains("matches: 0, tournaments: 0"));
    assert_eq!(count(&arena, "matches"), 30);

    arena.stdout("delete --older-than 0s");
    let left = arena.json("list tournaments");
    assert!(
        left.as_array()
            .unwrap()
            .iter()
            .all(|row| row["hosted"] == true && row["finished"] == false)
    );
    assert_eq!(
        count(&arena, "matches") as u64,
        column(&left, "matches").iter().flat_map(Value::as_u64).sum::<u64>()
    );
    assert!(live_before > 0 && live().unwrap() == live_before);
    assert!(!store.prepare("PRAGMA foreign_key_check").unwrap().exists([]).unwrap());
}

#[test]
fn a_damaged_match_is_named_and_left_out_and_can_be_deleted() {
    let arena = Arena::new();
    let [damaged, sound] = [(); 2].map(|()| arena.json("play liars_dice bot:house bot:house"));
    let store = rusqlite::Connection::open(arena.path("data/arena.db")).unwrap();
    store
        .execute("UPDATE matches SET summary = '{', record = x'00' WHERE id = ?", [id(&damaged)])
        .unwrap();

    let named = format!("the stored match {} is damaged", id(&damaged));
    let listed = arena.run("list matches");
    assert!(
        listed.code == 0 && listed.stdout.contains(id(&sound)) && listed.stderr.contains(&named)
    );
    arena.refuses(&format!("replay {}", id(&damaged)), 1, &named);
    arena.stdout(&format!("delete {}", id(&damaged)));
    assert_eq!(arena.run("list matches").stderr, "");
}
