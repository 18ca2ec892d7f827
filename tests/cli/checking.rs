//! `check`.

use super::*;

#[test]
fn the_example_bot_passes_in_every_game() {
    let report = Arena::new().stdout("check 'cmd:python3 examples/bot.py' --timeout 30s");
    let verdicts: Vec<_> = report.lines().map(|line| line.split(", ").next().unwrap()).collect();
    assert_eq!(
        verdicts,
        ["texas_holdem", "monopoly", "clawpoly", "liars_dice"]
            .map(|game| format!("{game}: ok (moves: 120"))
    );
}

#[test]
fn each_kind_of_mistake_is_shown_with_the_message_that_made_it() {
    for (role, time, findings) in [
        // Its retries succeed, so no match would count a fault.
        (
            "records",
            "30s",
            &["invalid_action", r#""data":{"type":"nonsense"}"#, "action_stale"][..],
        ),
        ("babbles", "30s", &["malformed_message", "I fold!", "log it to stderr"]),
        ("mumbles", "1s", &["timeout", r#"its last line on stdout was "I fold!""#]),
        ("crashes", "30s", &["agent_gone", "was offered: [", "| RuntimeError: out of ideas"]),
        ("hangs", "50ms --startup 50ms", &["timeout: no answer within 50 ms; is stdout flushed"]),
    ] {
        let arena = Arena::new();
        let run = arena.run(&format!(
            "check {} --game texas_holdem --moves 40 --timeout {time}",
            arena.actor(role)
        ));
        assert!(
            run.code == 1 && run.stdout.starts_with("texas_holdem: FAILED"),
            "{role}: {}",
            run.stdout
        );
        assert!(findings.iter().all(|finding| run.stdout.contains(finding)), "{}", run.stdout);
    }
}

#[test]
fn an_agent_that_cannot_start_is_told_so() {
    Arena::new().refuses("check cmd:bot.py", 1, "try 'cmd:python3 bot.py'");
    Arena::new().refuses("check bot:house --game chess", 2, "the games are");
}
