//! An entrant that cannot start, or that changes, costs only itself.

use std::process::Stdio;

use super::*;

const FIELD: &str = "tournament --game texas_holdem --set texas_holdem.max_hands=2 --timeout 30s \
    --seed 1 --agent 'mine=cmd:python3 bots/bot.py' --agent bot:shover --agent bot:caller --json";

fn row<'a>(standings: &'a Value, agent: &str) -> &'a Value {
    standings["overall"].as_array().unwrap().iter().find(|row| row["agent"] == agent).unwrap()
}

fn versions(arena: &Arena) -> Vec<Value> {
    let store = rusqlite::Connection::open(arena.path("data/arena.db")).unwrap();
    let sql = "SELECT DISTINCT value ->> 'version' FROM matches, json_each(summary, '$.seats')
               WHERE value ->> 'agent' = 'mine'";
    let mut query = store.prepare(sql).unwrap();
    query
        .query_map([], |row| row.get::<_, String>(0))
        .unwrap()
        .map(|text| text.unwrap().into())
        .collect()
}

#[test]
fn an_entrant_with_a_syntax_error_is_withdrawn_and_can_come_back_mended() {
    let arena = Arena::new();
    arena.write_bot("bots/bot.py", "def (");
    let run = arena.run_here(&format!("{FIELD} --blocks 3"));
    assert!(run.stderr.contains("SyntaxError") && run.stderr.contains("mine is withdrawn"));
    let standings: Value = run.stdout.parse().unwrap();
    assert_eq!((run.code, standings["ending"].as_str()), (1, Some("blocks")));
    assert_eq!(column(&standings["overall"], "matches"), [6, 6, 0]);
    assert_eq!(standings["overall"][2]["withdrawn"], "cannot_start");
    assert!(standings["findings"].to_string().contains("mine was withdrawn after 0 blocks"));
    assert_eq!(arena.json(&format!("tournament --show {}", id_of(&standings))), standings);

    arena.write_bot("bots/bot.py", "");
    let run = arena.run_here(&format!("tournament --resume {} --json", id_of(&standings)));
    assert_eq!(run.code, 0, "{}", run.stderr);
    assert_eq!(column(&run.stdout.parse::<Value>().unwrap()["overall"], "matches"), [12; 3]);
}

#[test]
fn the_others_reach_a_verdict_with_a_filler_in_the_withdrawn_seat() {
    let arena = Arena::new();
    arena.write_bot("bots/bot.py", "def (");
    let run = arena.run_here(&format!("{FIELD} --seats 3 --margin 9000"));
    let standings: Value = run.stdout.parse().unwrap();
    assert_eq!(standings["ending"], "decided");
    assert!(standings["findings"].to_string().contains("every pair that could play on is decided"));
    let again = arena.run_here(&format!("tournament --resume {} --json", id_of(&standings)));
    let again: Value = again.stdout.parse().unwrap();
    assert_eq!(row(&again, "mine")["matches"], 0, "the filler's matches are not its own");
}

#[test]
fn one_failed_start_costs_nothing() {
    let arena = Arena::new();
    arena.write("memory/starts", "");
    let fails_twice = "with open('memory/starts', 'a') as f: f.write('x'); start = f.tell()\nassert start not in (2, 5)";
    arena.write_bot("bots/bot.py", fails_twice);
    let run = arena.run_here(&format!("{FIELD} --blocks 1 --jobs 1 --allow-write memory"));
    assert_eq!(run.code, 0, "{}", run.stderr);
    let standings: Value = run.stdout.parse().unwrap();
    assert_eq!(column(&standings["overall"], "matches"), [4; 3]);
    assert_eq!(column(&standings["overall"], "faults"), [0; 3]);
    assert_eq!(arena.read("memory/starts").len(), 6);
}

#[test]
fn a_resumed_tournament_takes_only_the_version_that_began_it() {
    let arena = Arena::new();
    let lay_out = |folder: &str| {
        arena.write_bot(&format!("{folder}/bot.py"), "from tools import helper");
        arena.write(&format!("{folder}/tools/helper.py"), "NAME = 'weights.txt'\nPARTS = '*.npy'");
        for file in ["weights.txt", "flop.npy", "other_bot.py", "notes.md"] {
            arena.write(&format!("{folder}/{file}"), "1");
        }
    };
    lay_out("bots");
    let first: Value = arena.run_here(&format!("{FIELD} --max-matches 6")).stdout.parse().unwrap();
    let resume = format!("tournament --resume {} --max-matches 12", id_of(&first));
    let assert_refused = |run: Run| {
        assert!(run.code == 2 && run.stderr.contains("mine is not the version"), "{}", run.stderr);
    };
    for file in ["bot.py", "tools/helper.py", "weights.txt", "flop.npy"] {
        arena.write(&format!("bots/{file}"), arena.read(&format!("bots/{file}")) + "\n# tuned");
        assert_refused(arena.run_here(&resume));
        lay_out("bots");
    }
    arena.write_bot("elsewhere/bots/bot.py", "");
    let mut from_elsewhere = arena.command(&resume);
    from_elsewhere.current_dir(arena.path("elsewhere"));
    assert_refused(Run::of(from_elsewhere));

    // A move, and files that it does not use, change nothing.
    lay_out("moved");
    for file in ["other_bot.py", "notes.md", "report.html"] {
        arena.write(&format!("moved/{file}"), "2");
    }
    let run = arena.run_here(&format!("{resume} --agent 'mine=cmd:python3 moved/bot.py' --json"));
    assert_eq!(run.code, 0, "{}", run.stderr);
    assert_eq!(run.stdout.parse::<Value>().unwrap()["matches"], 12);
    assert_eq!(versions(&arena).len(), 1);
}

#[test]
fn a_program_that_is_saved_during_a_run_is_withdrawn_before_the_new_version_scores() {
    let arena = Arena::new();
    arena.write_bot("bots/bot.py", "");
    let mut command = arena.command_here(&format!("{FIELD} --blocks 2000"));
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    assert!(eventually(|| arena.json("list matches").to_string().contains("mine")));
    arena.write_bot("bots/bot.py", "print('second version')");
    let output = child.wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("Its files are bot.py"));
    let standings: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(row(&standings, "mine")["withdrawn"], "other_version");
    assert!(row(&standings, "bot:caller")["blocks"].as_u64() >= Some(2000));

    let store = rusqlite::Connection::open(arena.path("data/arena.db")).unwrap();
    let mut ids = store.prepare("SELECT id FROM matches WHERE summary LIKE '%mine%'").unwrap();
    for id in ids.query_map([], |row| row.get::<_, String>(0)).unwrap() {
        assert!(!arena.stdout(&format!("replay {}", id.unwrap())).contains("second version"));
    }
}
