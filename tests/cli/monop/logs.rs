use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;

use super::*;

#[test]
fn a_log_gives_a_valid_state_and_a_page_that_anyone_may_read() {
    let arena = Arena::new();
    let run = arena.run(&arena.track("--log examples/monop.log"));
    assert!(run.code == 0 && !run.stderr.contains("warning"), "{}", run.stderr);
    let (state, schema) = (arena.state(), read_json("schemas/game-state.schema.json"));
    assert_valid(&jsonschema::validator_for(&schema).unwrap(), &state);
    assert_eq!(arena.players("money"), json!([1470, 1325, 1475]));
    let baltic = json!({
        "id": 3, "name": "Baltic Ave", "type": "property", "owner": 0, "cost": 60,
        "mortgaged": true, "houses": 0, "monopoly": false, "group": "Purple",
        "rent": [4, 20, 60, 180, 320, 450],
    });
    assert_eq!(state["squares"][3], baltic);
    let entry =
        json!({"timestamp": "2026-05-01T19:00:20Z", "text": "roll is 1, 2", "player": "ada"});
    assert!(state["log"].as_array().unwrap().contains(&entry));

    arena.write("usual", "");
    let mode = |name| arena.path(name).metadata().unwrap().permissions().mode();
    assert_eq!([mode("game-state.json"), mode("index.html")], [mode("usual"); 2]);
}

#[test]
fn colours_line_ends_and_stray_bytes_change_nothing() {
    let arena = Arena::new();
    let mut log = Vec::new();
    for (nick, text) in messages(EXAMPLE) {
        let nick = nick.replace("monop", "Banker");
        log.extend(b"19:00 <eve> \xff\xfe rent is 9\r\n19:00 <monop> You lose $75\r\n");
        log.extend(format!("19:00 <@{nick}> \x0304,01{text} \x0f\r\n").bytes());
    }
    let mut tracker = arena.start(arena.command(&arena.track("--log - --game-nick banker")));
    tracker.0.stdin.take().unwrap().write_all(&log).unwrap();
    assert!(tracker.0.wait().unwrap().success());
    assert_eq!(arena.players("money"), json!([1470, 1325, 1475]));
}

#[test]
fn a_restart_carries_on_and_counts_nothing_twice() {
    let (arena, (first, second)) = (Arena::new(), halves());
    let track = |log: &str| {
        let run = arena.run(&arena.track(&format!("--log {}", arena.write("log", log))));
        assert!(run.code == 0 && !run.stderr.contains("warning"), "{}", run.stderr);
        arena.players("money")
    };
    assert_eq!(track(first), json!([1440, 1500, 1500]));
    for _ in 0..2 {
        assert_eq!(track(second), json!([1470, 1325, 1475]));
    }
    let grown = format!("{second}2026-05-01 19:01:00 <monop> You lose $75\n");
    assert_eq!(track(&grown), json!([1395, 1325, 1475]));

    let newer = arena.read(".game-state.json.tracker").replace(r#""format":1"#, r#""format":2"#);
    arena.write(".game-state.json.tracker", &newer);
    arena.refuses(&arena.track("--log examples/monop.log"), 1, "has format 2");
    assert_eq!(arena.read(".game-state.json.tracker"), newer);

    std::fs::remove_file(arena.path(".game-state.json.tracker")).unwrap();
    assert_eq!(track("19:02 <monop> You lose $75"), json!([1320, 1325, 1475]));
    assert_eq!(arena.players("properties"), json!([[3], [5], []]));
}

#[test]
fn a_followed_log_may_grow_by_half_lines_and_be_rotated() {
    let (arena, (first, second)) = (Arena::new(), halves());
    let log = arena.write("log", format!("{first}{}", &second[..23]));
    let options = format!("--log {log} --follow --listen 127.0.0.1:0");
    let mut tracker = arena.start(arena.command(&arena.track(&options)));
    arena.reaches_money(json!([1440, 1500, 1500]));
    let mut file = File::options().append(true).open(arena.path("log")).unwrap();
    file.write_all(&second.as_bytes()[23..]).unwrap();
    arena.reaches_money(json!([1470, 1325, 1475]));
    std::fs::rename(arena.path("log"), arena.path("log.1")).unwrap();
    arena.write("log", "19:01 <monop> You lose $75\n");
    arena.reaches_money(json!([1395, 1325, 1475]));

    let greeting = BufReader::new(tracker.0.stdout.take().unwrap()).lines().next();
    let greeting = greeting.unwrap().unwrap();
    let get = |path: &str| {
        let mut stream = TcpStream::connect(greeting.rsplit('/').next().unwrap()).unwrap();
        stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        reply
    };
    assert!(get("/game-state.json").contains(r#""money":1395"#));
    assert!(get("/").contains("<title>Monopoly board"));
    assert!(get("/log").starts_with("HTTP/1.0 404"));
}

#[test]
fn mistakes_are_named_and_cost_no_file() {
    let arena = Arena::new();
    arena.refuses("monop track", 2, "--log <FILE>|--irc <URL>");
    arena.refuses(&arena.track("--irc irc://127.0.0.1:1"), 2, "irc://HOST[:PORT]/CHANNEL");
    arena.refuses(&arena.track("--irc irc://127.0.0.1:1/a --nick 'a b'"), 2, "a nick has");
    let run = arena.run(&arena.track("--irc irc://me:hunter2@127.0.0.1:1/a"));
    assert!(run.code == 2 && !run.stderr.contains("hunter2"), "{}", run.stderr);
    arena.refuses(&arena.track("--log missing.log"), 1, "missing.log cannot be read");
    assert!(!arena.path("game-state.json").exists());

    arena.write("index.html", "mine");
    arena.refuses(&arena.track("--log Cargo.toml"), 1, "no line of the log is a message");
    assert_eq!(arena.read("index.html"), "mine");
    assert!(arena.read("game-state.json.html").contains("Monopoly board"));

    arena.write("game-state.json", "[1]");
    arena.refuses(&arena.track("--log examples/monop.log"), 1, "is not a game's state");
    assert_eq!(arena.read("game-state.json"), "[1]");
}
