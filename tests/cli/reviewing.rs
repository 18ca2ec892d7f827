//! `replay --turn`, `--seat` and `--ask`.

use super::*;

fn fields<'a>(text: &'a str, name: &str) -> Vec<&'a str> {
    text.lines()
        .filter_map(|line| Some(line.trim().strip_prefix(name)?.strip_prefix(' ')?.trim()))
        .collect()
}

#[test]
fn the_requests_that_are_shown_are_the_ones_that_were_sent() {
    let arena = Arena::new();
    let played = arena.json(&format!(
        "play clawpoly bot:shark {} --seats 4 --set max_turns=30 --timeout 30s",
        arena.noting_actor("dawdles")
    ));
    let sent =
        arena.read("notes").lines().map(|line| line.parse::<Value>().unwrap()).collect::<Vec<_>>();
    let sent: Vec<_> = sent
        .iter()
        .filter(|message| message["type"] == "action_request")
        .map(|message| &message["data"])
        .collect();
    let shown = arena.stdout(&format!("replay {} --seat dawdles", id(&played)));
    let parsed = |name| {
        fields(&shown, name).iter().map(|text| text.parse().unwrap()).collect::<Vec<Value>>()
    };
    assert!(sent.iter().map(|request| &request["state"]).eq(&parsed("state")));
    assert!(sent.iter().map(|request| &request["legal_actions"]).eq(&parsed("legal_actions")));
    assert!(
        sent.iter()
            .flat_map(|request| request["new_events"].as_array().unwrap())
            .eq(&parsed("new event"))
    );
    let times = fields(&shown, "took");
    assert_eq!(times.len(), sent.len());
    // A busy machine shortens some of the times, since only the agent's own time counts.
    assert!(times.iter().any(|time| time.trim_end_matches(" ms").parse::<f64>().unwrap() >= 20.0));
}

#[test]
fn one_hand_shows_its_own_stderr_and_refused_replies() {
    let arena = Arena::new();
    let played = arena.json(&format!(
        "play texas_holdem {} bot:caller --set format=cash --timeout 30s",
        arena.actor("muses")
    ));
    let shown = arena.stdout(&format!("replay {} --turn 3 --seat 0", id(&played)));
    let notes = fields(&shown, "stderr");
    let tries = fields(&shown, "tried");
    assert!(
        !notes.is_empty() && notes.iter().all(|note| *note == "thinking about hand 3"),
        "{shown}"
    );
    assert!(
        tries.len() == fields(&shown, "action").len() && tries[0].contains("nonsense"),
        "{shown}"
    );
    assert!(shown.starts_with("Hand 3") && !shown.contains("Hand 4"), "{shown}");
    arena.refuses(&format!("replay {} --turn 99", id(&played)), 2, "its turns are 1 to 10");
    arena.refuses(&format!("replay {} --seat p7", id(&played)), 2, "p0 (muses), p1 (bot:caller)");
}

#[test]
fn the_same_agent_differs_nowhere_and_another_where_it_does() {
    let arena = Arena::new();
    let played = arena.json(&format!(
        "play texas_holdem {} bot:house --set format=cash --seed 1 --timeout 30s",
        arena.actor("plays")
    ));
    let ask = |flags: &str| arena.stdout(&format!("replay {} --timeout 30s {flags}", id(&played)));
    for flags in [format!("--ask {}", arena.actor("plays")), "--seat p1 --ask bot:house".into()] {
        let same = ask(&flags);
        assert!(same.contains(" in 0 of ") && !same.contains("Request"), "{same}");
    }
    assert!(ask(&format!("--turn 7 --ask {}", arena.actor("plays"))).contains("plays agrees"));
    let other = ask("--ask 'new=cmd:python3 examples/bot.py'");
    let differing = other.matches("new DIFFERS").count();
    assert!(
        differing > 0 && other.contains(&format!("new differs from plays (p0) in {differing} of ")),
        "{other}"
    );
    assert!(ask(&format!("--ask {}", arena.actor("crashes"))).contains("agent_gone"));
}
