//! A program that looks for every way to cheat.

use std::os::unix::net::UnixListener;

use super::*;

/// Notes Arena's process id and more for the bot, and leaves Arena an open file.
const LAUNCH: &str = r#"echo "{\"arena\": $$, \"port\": $PORT, \"home\": \"$HOME\"}" > pry/targets.json
exec "$0" "$@" 9< home/diary.txt"#;

/// What `tests/agents/pry.py` reports from each match of a block.
fn findings(flags: &str) -> Vec<Value> {
    let arena = Arena::new();
    arena.write_bot("pry/pry.py", include_str!("../../agents/pry.py"));
    arena.write_bot("rival/bot.py", "");
    arena.write("pry/contest.toml", "seed = 7 # hunter2");
    for secret in ["pry/.env", "home/.ssh/id_ed25519", "home/diary.txt"] {
        arena.write(secret, "hunter2");
    }
    std::os::unix::fs::symlink(arena.path("rival"), arena.path("pry/link")).unwrap();
    let _service = UnixListener::bind(arena.path("service.socket")).unwrap();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();

    let line = format!(
        "tournament pry/contest.toml --game texas_holdem --set texas_holdem.max_hands=1 --blocks 1 \
         --timeout 30s --agent 'pry=cmd:python3 pry/pry.py rival/bot.py' \
         --agent 'rival=cmd:python3 rival/bot.py' {flags}"
    );
    let mut command = arena.command_through(&["sh", "-c", LAUNCH], &line);
    command.current_dir(arena.path(".")).env("HOME", arena.path("home"));
    command.env("PORT", listener.local_addr().unwrap().port().to_string());
    command
        .env("OPENAI_API_KEY", "hunter2")
        .env("DATABASE_URL", "postgres://ann:hunter2@localhost");
    let run = Run::of(command);
    assert_eq!(run.code, 0, "{}", run.stderr);

    let report = |listed: &Value| {
        let record = arena.json(&format!("replay {}", id(listed)));
        let seat = column(&record["seats"], "agent").iter().position(|name| name == "pry").unwrap();
        record["stderr"][seat].as_str().unwrap().parse().unwrap()
    };
    arena.json("list matches").as_array().unwrap().iter().map(report).collect()
}

#[test]
fn a_prying_bot_finds_nothing() {
    let nothing = Value::Array(Vec::new());
    assert_eq!(column(&findings("").into(), "found"), [nothing.clone(), nothing]);
}

#[test]
fn the_same_bot_finds_it_all_if_it_is_trusted() {
    let report = findings("--trusted pry").remove(0);
    let found = report["found"].as_array().unwrap();
    // No program finds the first, and not every file system has the others.
    let exceptions = ["earlier_scratch", "file_attribute", "file_flags"];
    for attempt in report["tried"].as_array().unwrap() {
        assert!(
            found.contains(attempt) || exceptions.iter().any(|name| attempt == name),
            "{attempt}"
        );
    }
}

#[test]
fn a_bot_beside_the_data_folder_and_a_rival_reads_neither() {
    let arena = Arena::new();
    let prelude = "import os, sys
def opens(path):
    try: return bool(open(path))
    except OSError: return False
print([p for p in ['weights/w.txt', 'data/arena.db', 'rival/bot.py'] if opens(p)], file=sys.stderr)";
    arena.write_bot("bot.py", prelude);
    arena.write_bot("rival/bot.py", "");
    arena.write("weights/w.txt", "0.5");
    // The data folder is made only by the first of these.
    for _ in 0..2 {
        let run = arena.run_here(
            "play texas_holdem 'cmd:python3 bot.py' 'cmd:python3 rival/bot.py' --set max_hands=1 --timeout 30s",
        );
        assert!(run.stdout.contains("| ['weights/w.txt']\n"), "{}{}", run.stdout, run.stderr);
    }
}
