//! Resuming, showing again, and the files that a tournament writes.

use std::process::Stdio;

use super::*;

#[test]
fn a_tournament_that_lacks_matches_is_resumed_to_the_same_standings() {
    let arena = Arena::new();
    let whole = arena.json(
        "tournament --game texas_holdem --set texas_holdem.max_hands=5 \
        --game clawpoly --max-matches 9000",
    );
    let show = format!("tournament --show {}", id_of(&whole));
    let resume = format!("tournament --resume {}", id_of(&whole));
    assert_eq!(arena.json(&show), whole);
    let database = rusqlite::Connection::open(arena.path("data/arena.db")).unwrap();
    database
        .execute_batch(
            "DELETE FROM matches WHERE block > 200 AND leg >= block % 5;
        UPDATE tournaments SET results = NULL",
        )
        .unwrap();
    let part = arena.json(&show);
    assert!(part["ending"] == "unfinished" && part["matches"].as_u64() < whole["matches"].as_u64());
    assert_eq!(arena.json(&resume), whole);
    assert_eq!(arena.json("list tournaments")[0]["matches"], whole["matches"]);
    arena.refuses(&format!("{resume} --seed 3"), 2, "cannot be used with");
    arena.refuses(&format!("{resume} --agent new=bot:rock"), 2, "clawpoly has no bot");
    arena.refuses(
        "tournament --show 00000000-0000-0000-0000-000000000000",
        2,
        "see `arena list tournaments`",
    );
}

#[test]
fn a_killed_tournament_loses_and_repeats_no_finished_match() {
    let arena = Arena::new();
    let line = format!(
        "tournament --game texas_holdem --seats 3 --set texas_holdem.max_hands=2 --blocks 8 \
         --seed 1 --timeout 30s --agent {} --agent bot:house",
        arena.actor("dawdles")
    );
    let stored = || column(&arena.json("list matches"), "match_id");
    let mut next = line.clone();
    let mut kept = Vec::new();
    for _ in 0..3 {
        let mut child = arena.command(&next).stdout(Stdio::null()).spawn().unwrap();
        assert!(eventually(|| stored().len() > kept.len()));
        child.kill().and_then(|()| child.wait()).unwrap();
        kept = stored();
        next = format!("tournament --resume {}", id_of(&arena.json("list tournaments")[0]));
    }
    assert!(kept.len() < 24, "it was over before the last kill");
    let resumed = arena.json(&next);
    assert!(stored().len() == 24 && kept.iter().all(|id| stored().contains(id)));
    assert_eq!(resumed["games"], arena.json(&line)["games"]);
}

#[test]
fn the_report_and_the_csv_keep_names_as_text_and_point_to_real_hands() {
    let arena = Arena::new();
    let agents =
        "'<img src>=bot:shover', '@SUM(A1), \"x\"=bot:rock', 'mine=cmd:python3 examples/bot.py'";
    let file = arena.write(
        "t.toml",
        format!(
            "blocks = 16\nseed = 1\ntimeout = '30s'\nagents = [{agents}]
        games = [{{ name = 'texas_holdem', config = {{ max_hands = 9 }} }}]"
        ),
    );
    let found = arena.json(&format!(
        "tournament {file} --report {} --csv {}",
        arena.quoted("r.html"),
        arena.quoted("t.csv")
    ));
    let page = arena.read("r.html");
    let csv = arena.read("t.csv");
    assert!(csv.starts_with("game,place,agent,rating,low,high,") && csv.lines().count() == 7);
    assert!(csv.contains(r#","'@SUM(A1), ""x""","#), "{csv}");
    assert!(
        page.contains("&lt;img src&gt;")
            && !["<img", "<script", "http:", "https:"].iter().any(|text| page.contains(text))
    );
    assert!(
        ["Head to head", "Convergence", "Re-raises", "class=\"range\"", " ms<"]
            .iter()
            .all(|part| page.contains(part))
    );

    let (row, command) = page.split_once("<code>arena ").unwrap();
    let cost = row.rsplit("<td class=\"number\">").next().unwrap().split('<').next().unwrap();
    let hand = arena.stdout(command.split('<').next().unwrap());
    assert!(cost.parse::<f64>().unwrap() >= 1.0 && hand.contains("legal_actions"), "{hand}");

    let failed =
        arena.run(&format!("tournament --show {} --report no/such/folder.html", id_of(&found)));
    assert!(
        failed.code == 1
            && failed.stdout.contains("Rating")
            && failed.stderr.contains("cannot be written")
    );
}
