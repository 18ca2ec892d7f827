//! The time of real programs.

use std::process::Stdio;

use serde_json::json;

use super::*;

const CASH: &str = "--set format=cash --set max_hands=20";

fn pauser(seconds: f64) -> String {
    format!("'pauses=cmd:python3 tests/agents/actor.py pauses /dev/null {seconds}'")
}

#[test]
fn one_long_pause_costs_one_fault() {
    let line =
        format!("play texas_holdem {} bot:caller {CASH} --timeout 1s --startup 30s", pauser(3.5));
    assert_eq!(Arena::new().json(&line)["seats"][0]["faults"], 1);
}

#[test]
fn a_time_bank_pays_for_a_pause_and_the_record_says_what_was_left() {
    let arena = Arena::new();
    let played = arena
        .json(&format!("play texas_holdem {} bot:caller {CASH} --clock 1m+100ms", pauser(2.5)));
    assert_eq!(played["seats"][0]["faults"], 0);
    let log = arena.json(&format!("replay {}", id(&played)))["log"].take();
    let banks: Vec<_> = column(&log, "bank_micros").iter().filter_map(Value::as_u64).collect();
    assert!(banks[0] - banks[1] > 2_000_000, "{banks:?}");
    let shown: Value =
        column(&log, "text").iter().filter_map(Value::as_str).nth(2).unwrap().parse().unwrap();
    assert_eq!(shown, json!({"bank_ms": banks[1] / 1000, "increment_ms": 100}));

    arena.refuses("play texas_holdem bot:house bot:house --clock 30s+", 2, "a clock such as");
}

#[test]
fn a_tournament_file_gives_a_clock_to_all_who_lack_their_own() {
    let arena = Arena::new();
    let program = "cmd:python3 tests/agents/actor.py pauses /dev/null 0.5";
    let file = format!(
        "clock = '200ms'\nblocks = 1\nstartup = '30s'
         games = [{{ name = 'texas_holdem', config = {{ max_hands = 5 }} }}]
         agents = ['poor={program}', {{ name = 'rich', agent = '{program}', clock = '1m' }}]"
    );
    let standings = arena.json(&format!("tournament {}", arena.write("t.toml", file)));
    for row in standings["overall"].as_array().unwrap() {
        assert_eq!(row["faults"] != 0, row["agent"] == "poor", "{row}");
    }
}

#[test]
fn stopping_and_continuing_arena_costs_a_program_nothing() {
    let arena = Arena::new();
    let line = format!(
        "play texas_holdem {} bot:caller --set format=cash --set max_hands=60 --timeout 500ms --startup 30s --json",
        arena.noting_actor("dawdles")
    );
    let playing = arena.command(&line).stdout(Stdio::piped()).spawn().unwrap();
    let requests = || arena.read("notes").matches("action_request").count();
    for _ in 0..3 {
        let before = requests();
        assert!(eventually(|| requests() > before + 1));
        arena.shell(&format!("kill -STOP {0}; sleep 1; kill -CONT {0}", playing.id()));
    }
    let played: Value =
        serde_json::from_slice(&playing.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(played["seats"][0]["faults"], 0);
}

#[test]
fn more_jobs_than_cores_cost_a_program_that_computes_nothing() {
    let arena = Arena::new();
    // Each move needs 50 ms of a processor, and so takes eight times that here.
    let jobs = 8 * std::thread::available_parallelism().unwrap().get();
    let standings = arena.json(&format!(
        "tournament --game texas_holdem --set texas_holdem.max_hands=3 --blocks {jobs} --jobs {jobs} \
         --timeout 150ms --startup 1m --agent bot:caller --agent {}",
        arena.actor("computes")
    ));
    assert_eq!(column(&standings["overall"], "faults"), [0, 0]);
}
