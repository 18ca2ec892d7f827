//! Games in other programs: their protocol, their records, their failures and their checks.

mod shapes;

use serde_json::json;

use super::*;

pub(crate) const PLUGIN: &str = "--plugin 'python3 tests/agents/shapes.py'";
pub(crate) const SAYER: &str = "'mine=cmd:python3 tests/agents/sayer.py'";

fn lines_of(record: &Value, kind: &str) -> Vec<Value> {
    record["log"].as_array().unwrap().iter().filter(|line| line["kind"] == kind).cloned().collect()
}

/// Plays one match, and returns its record.
fn play(arena: &Arena, arguments: &str) -> Value {
    let result = arena.json(&format!("play {PLUGIN} --timeout 60s {arguments}"));
    arena.json(&format!("replay {}", id(&result)))
}

#[test]
fn one_process_serves_a_tournament_at_one_request_a_move_as_the_schema_has_it() {
    let arena = Arena::new();
    let line = format!(
        "tournament {PLUGIN} --game sealed --agent {SAYER} --agent bot:p30 --blocks 3 --jobs 2"
    );
    let mut command = arena.command(&format!("{line} --timeout 60s"));
    command.env("REQUESTS", arena.path("requests"));
    assert_eq!(Run::of(command).code, 0);

    let schema =
        jsonschema::validator_for(&read_json("schemas/plugin/request.schema.json")).unwrap();
    let requests: Vec<Value> =
        arena.read("requests").lines().map(|line| line.parse().unwrap()).collect();
    requests.iter().for_each(|request| assert_valid(&schema, request));
    let count = |kind: &str| requests.iter().filter(|request| request["type"] == kind).count();
    assert_eq!([count("hello"), count("start"), count("step")], [1, 6, 12]);

    let mut command = arena
        .command(&format!("play teams {PLUGIN} {SAYER} bot:p90 bot:random bot:p30 --timeout 60s"));
    command.env("REQUESTS", arena.path("in turn"));
    assert_eq!(Run::of(command).code, 0);
    assert_eq!(arena.read("in turn").lines().count(), 2 + 4, "hello, start and four moves");
}

#[test]
fn a_record_is_shown_without_its_plug_in_and_verified_only_with_its_version() {
    let arena = Arena::new();
    arena.json(&format!(
        "tournament {PLUGIN} --game sealed --agent bot:p90 --agent bot:p30 --blocks 2"
    ));
    for stored in arena.json("list matches").as_array().unwrap() {
        let replay = format!("replay {}", id(stored));
        assert!(arena.stdout(&replay).contains("bot:p90 says "));
        arena.stdout(&format!("{replay} --html {}", arena.quoted("page.html")));
        arena.stdout(&format!("{replay} --verify {PLUGIN}"));
        arena.refuses(&format!("{replay} --verify"), 1, "--plugin adds others");
        let other = "--plugin 'python3 tests/agents/shapes.py 2'";
        arena.refuses(&format!("{replay} --verify {other}"), 1, "now has the version \"2\"");
    }
}

#[test]
fn a_tournament_file_names_a_plug_in_and_is_resumed_with_it() {
    let arena = Arena::new();
    let text = "plugin = 'python3 tests/agents/shapes.py'\r\ngames = ['SOLO']\r\nblocks = 2\r\nseed = 1\r\n";
    let file = arena.write("t.toml", text);
    let first = arena.json(&format!("tournament {file}"));
    let resume =
        format!("tournament --resume {} --blocks 4", first["tournament_id"].as_str().unwrap());
    arena.refuses(&resume, 1, "--plugin adds others");
    let unbroken = arena.json(&format!("tournament {file} {PLUGIN} --blocks 4"));
    assert_eq!(arena.json(&format!("{resume} {PLUGIN}"))["games"], unbroken["games"]);
}

#[test]
fn a_move_outside_the_offers_is_refused_by_arena_or_by_a_game_that_judges_it() {
    let arena = Arena::new();
    for (game, reason) in [("sealed", "not among the legal moves"), ("open", "say a digit")] {
        let record =
            play(&arena, &format!("{game} 'cmd:python3 tests/agents/sayer.py 10' bot:p30"));
        assert!(
            lines_of(&record, "answer")[0]["refused"][0].as_str().unwrap().contains(reason),
            "{record}"
        );
        assert_eq!(
            [&record["seats"][0]["faults"], &record["result"]["standings"][0]["payoff"]],
            [0, 1]
        );
    }
}

#[test]
fn a_plug_in_that_fails_voids_only_the_blocks_that_it_failed_in() {
    let arena = Arena::new();
    let line = format!(
        "tournament {PLUGIN} --game open --agent {SAYER} --agent bot:p30 --blocks 6 --seed 1 --jobs 2"
    );
    let mut played = Vec::new();
    for (flaw, words) in [
        ("crashes", "ended (exit status 1)\n  | the deck is on fire"),
        ("hangs", "gave no answer within 3s"),
        ("floods", "a line of more than 16 MiB"),
        ("prints", "in debugging"),
        ("breaks_its_schema", "there must be a view for each seat"),
    ] {
        let timeout = if flaw == "hangs" { "3s" } else { "60s" };
        let run = arena.run(&format!(
            "{line} --timeout 60s --set open.flaw={flaw} --plugin-timeout {timeout} --json"
        ));
        let standings: Value = run.stdout.parse().unwrap();
        let failures = standings["failures"].as_array().unwrap();
        assert!(
            failures.iter().all(|failure| failure.as_str().unwrap().contains(words)),
            "{failures:?}"
        );
        assert_eq!((run.code, column(&standings["overall"], "faults")), (1, vec![json!(0); 2]));
        assert_eq!(standings["matches"], 2 * (6 - failures.len()));
        played.push(standings["matches"].clone());
    }
    assert_eq!(
        distinct(&played),
        1,
        "a match that shared a process with a failure goes on: {played:?}"
    );
    assert!(played[0] != 0 && played[0] != 12);
}

#[test]
fn a_plug_in_that_cannot_be_loaded_is_refused_with_the_cause() {
    let arena = Arena::new();
    arena.refuses("games --plugin no-such-program", 2, "it cannot be run");
    arena.refuses("games --plugin 'python3 -c \"import nothing\"'", 2, "No module named 'nothing'");
    arena.refuses(
        &format!("games {PLUGIN} --plugin 'python3 tests/agents/shapes.py 2'"),
        2,
        "that name is taken",
    );
}

#[test]
fn check_says_of_each_game_whether_it_passed_the_leak_test() {
    let arena = Arena::new();
    let report = arena.stdout(&format!("check {PLUGIN}"));
    assert_eq!(report.matches("The leak test is passed").count(), 4, "{report}");
    assert!(report.lines().any(|line| line.starts_with("fixed") && line.contains("NOT run")));

    for (flaw, words) in [
        ("leaks_in_view", "a secret shows in the view"),
        ("leaks_in_event", "in an event that is not marked as revealing"),
        ("ignores_the_seed", "the same seed and moves gave another match"),
    ] {
        let mut command = arena.command(&format!("check {PLUGIN} --game sealed"));
        command.env("FLAW", flaw);
        let run = Run::of(command);
        assert!(run.code == 1 && run.stdout.contains(words), "{flaw}: {}", run.stdout);
    }
}

#[test]
#[ignore = "needs Node"]
fn the_example_in_javascript_conforms_and_its_house_bot_wins() {
    let arena = Arena::new();
    let plugin = "--plugin 'node examples/pig.mjs'";
    assert!(arena.stdout(&format!("check {plugin}")).starts_with("pig: it conforms"));
    let standings = arena.json(&format!("tournament {plugin} --game pig --seed 1"));
    assert_eq!([&standings["ending"], &standings["overall"][0]["agent"]], ["decided", "bot:house"]);
}
