//! Programs that misbehave cost only themselves.

use serde_json::json;

use super::*;

/// Plays a program in `role` against one that behaves. Returns its faults' codes and the record.
fn faults_of(arena: &Arena, role: &str, options: &str) -> (Vec<String>, Value) {
    let actor = arena.actor(role);
    let steady = arena.actor("plays");
    let result = arena
        .json(&format!("play texas_holdem {actor} {steady} --set format=cash --seed 1 {options}"));
    assert_eq!((&result["turns"], &result["seats"][1]["faults"]), (&json!(10), &json!(0)));
    arena.stdout(&format!("replay --verify {}", id(&result)));
    let record = arena.json(&format!("replay {}", id(&result)));
    let codes = column(&record["log"], "code")
        .iter()
        .filter_map(|code| Some(code.as_str()?.to_owned()))
        .collect::<Vec<_>>();
    assert_eq!(result["seats"][0]["faults"], codes.len());
    (codes, record)
}

#[test]
fn a_crash_is_played_out_by_default_actions_and_its_stderr_is_kept() {
    let (codes, record) = faults_of(&Arena::new(), "crashes", "--timeout 30s");
    assert!(codes.len() > 3 && codes.iter().all(|code| code == "agent_gone"), "{codes:?}");
    assert!(record["stderr"][0].as_str().unwrap().contains("RuntimeError: out of ideas"));
}

#[test]
fn nonsense_is_a_fault_that_quotes_it() {
    for (role, quote) in [("babbles", "I fold!"), ("nests", "recursion limit")] {
        let (codes, record) = faults_of(&Arena::new(), role, "--timeout 30s");
        assert!(
            codes.len() > 3 && codes.iter().all(|code| code == "malformed_message"),
            "{codes:?}"
        );
        assert!(record["log"].to_string().contains(quote), "{role}");
    }
}

#[test]
fn what_is_no_json_object_on_stdout_is_a_log_line() {
    let (codes, record) = faults_of(&Arena::new(), "dumps", "--timeout 30s");
    assert_eq!(codes, [""; 0]);
    assert!(column(&record["log"], "refused").iter().all(Value::is_null));
    assert!(record["stderr"][0].as_str().unwrap().contains("\n  \"phase\": "));
}

#[test]
fn a_persistent_program_that_leaves_after_each_match_is_started_again() {
    let arena = Arena::new();
    let standings = arena.json(&format!(
        "tournament --game texas_holdem --set texas_holdem.max_hands=2 --blocks 2 --jobs 1 \
         --timeout 30s --agent bot:caller --agent {} --persistent leaves",
        arena.actor("leaves")
    ));
    assert_eq!(column(&standings["overall"], "faults"), [0, 0]);
}

#[test]
fn an_overlong_line_is_one_fault() {
    assert_eq!(faults_of(&Arena::new(), "long_line", "--timeout 30s").0, ["message_too_long"]);
}

#[test]
fn a_program_that_hangs_or_never_ends_its_line_times_out() {
    for role in ["hangs", "endless_line", "endless_lines"] {
        let arena = Arena::new();
        let line = format!(
            "play texas_holdem {} bot:caller --set format=cash --timeout 50ms --startup 1s",
            arena.actor(role)
        );
        let result = arena.json(&line);
        assert!(result["seats"][0]["faults"].as_u64() >= Some(10), "{result}");
    }
}

#[test]
fn a_flood_on_stderr_is_drained_and_its_end_is_kept() {
    let (codes, record) = faults_of(&Arena::new(), "floods_stderr", "--timeout 30s");
    let stderr = record["stderr"][0].as_str().unwrap();
    assert!(codes.is_empty() && stderr.len() < 66_000);
    assert!(stderr.starts_with("[earlier output was dropped]") && stderr.ends_with("last words\n"));
}

#[test]
fn blank_lines_crlf_null_data_and_a_slow_start_with_a_greeting_are_no_faults() {
    assert_eq!(faults_of(&Arena::new(), "loose", "--timeout none").0, [""; 0]);
    let arena = Arena::new();
    let line = format!(
        "play texas_holdem {} bot:caller --set max_hands=1 --timeout 1s --startup 30s",
        arena.actor("starts_slowly")
    );
    assert_eq!(arena.json(&line)["seats"][0]["faults"], 0);
}

#[test]
fn a_program_that_cannot_start_is_an_error_and_is_not_scored() {
    let arena = Arena::new();
    for (agent, reason) in
        [("cmd:./no-such-program", "No such file"), ("cmd:python3 no_such_bot.py", "| ")]
    {
        for command in [
            format!("play texas_holdem 'lost={agent}' bot:house --json"),
            format!("tournament --agent 'lost={agent}' --agent bot:house"),
        ] {
            arena.refuses(&command, 1, "lost cannot start: ");
            arena.refuses(&command, 1, reason);
        }
    }
    assert_eq!(arena.json("list matches"), json!([]));
}

#[test]
fn an_agents_text_cannot_drive_the_terminal() {
    let arena = Arena::new();
    let text = arena.stdout(&format!(
        "play texas_holdem {} bot:caller --thoughts --timeout 30s",
        arena.actor("escapes")
    ));
    assert!(text.contains(r#"escapes says "[31mred Dealer: you lose""#), "{text}");
    assert!(text.contains("  | \u{fffd}[2J") && !text.contains(['\u{1b}', '\u{7}']));
}

#[test]
fn a_program_starts_afresh_for_each_match_unless_it_is_persistent() {
    for (flag, starts) in [("", 4), ("--persistent counts_starts", 1)] {
        let arena = Arena::new();
        let line = format!(
            "tournament --game texas_holdem --set texas_holdem.max_hands=2 --blocks 2 --jobs 1 \
             --timeout 30s --agent bot:caller --agent {} {flag}",
            arena.noting_actor("counts_starts")
        );
        let mut command = arena.command(&line);
        command.env("ARENA_ADMIN_TOKEN", "secret");
        assert_eq!(Run::of(command).code, 0);
        assert_eq!(arena.read("notes"), "start None\nend\n".repeat(starts));
    }
}
