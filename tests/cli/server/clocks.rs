//! The time of registered agents.

use super::*;

#[test]
fn a_time_bank_is_shown_on_request_and_outlasts_a_restart() {
    let server = Server::start("clock = '10m+1s'\ngames.texas_holdem.config.format = 'cash'");
    let mut agent = server.agent("ann");
    agent.join("texas_holdem", "practice");
    let first = agent.until("action_request");
    assert_eq!((&first["timeout_ms"], first.get("clock")), (&json!(600_000), None));
    let answer = |agent: &mut Agent, request: &Value| {
        agent.send(json!({
            "type": "action", "match_id": request["match_id"], "request_id": request["request_id"],
            "data": passive(request), "wants": ["clock"],
        }));
        agent.until("action_request")
    };
    std::thread::sleep(Duration::from_secs(3));
    let second = answer(&mut agent, &first);
    let bank = second["clock"]["bank_ms"].as_u64().unwrap();
    assert!((500_000..599_000).contains(&bank), "{bank}");

    server.stop("-KILL");
    server.revive();
    agent.reconnect(&server);
    let resumed = agent.until("action_request")["timeout_ms"].as_u64().unwrap();
    assert!((500_000..=bank + 1).contains(&resumed), "{resumed} after {bank}");
}

#[test]
fn a_tournaments_clock_replaces_the_servers_timeout() {
    let server = Server::start("timeout = '5s'");
    let mut agent = server.agent("ann");
    let spec = json!({"games": [{"name": "liars_dice"}], "agents": ["remote:ann", "bot:house"], "clock": "2m"});
    server.ok("POST /api/tournaments", &server.token(), spec);
    assert_eq!(agent.until("action_request")["timeout_ms"], 120_000);
}

#[test]
fn long_matches_among_built_in_bots_cost_a_prompt_agent_nothing() {
    let server = Server::start(
        "timeout = '1s'\ngames.texas_holdem.config = { format = 'cash', max_hands = 20 }",
    );
    let games = json!([{"name": "texas_holdem", "config": {"max_hands": 1000}}]);
    let spec = json!({"games": games, "agents": ["bot:house", "bot:grinder"], "blocks": 500});
    server.ok("POST /api/tournaments", &server.token(), spec);
    assert!(eventually(|| server.metric("matches_live") > 100));

    let mut agent = server.agent("ann");
    let challenge = json!({"game": "texas_holdem", "opponents": ["bot:caller"]});
    let started = server.ok("POST /api/agents/me/matches", &agent.key, challenge);
    for _ in 0..5 {
        let request = agent.until("action_request");
        agent.answer(&request, passive(&request));
    }
    agent.until("action_request");
    let faults = server.ok(
        &format!("GET /api/agents/me/faults?match_id={}", id(&started)),
        &agent.key,
        Value::Null,
    );
    assert_eq!(faults["faults"], json!([]));
    assert!(server.metric("matches_live") > 100, "the bots were thinking all the while");
    assert_eq!(server.metric("answer_seconds_count"), 5);
    assert!(server.metric("commit_seconds_count") > 5);
    assert_eq!(server.metric(r#"request_seconds_count{route="/api/agents/me/faults"}"#), 1);
}

#[test]
fn a_persons_match_takes_any_refusal_and_is_void_once_it_is_left_idle() {
    let server = Server::start("timeout = '50ms'\nlimits.idle_practice = '5s'");
    let mut agent = server.agent("ann");
    let table = json!({"game": "texas_holdem", "opponents": ["bot:caller"], "timeout": "none"});
    server.ok("POST /api/agents/me/matches", &agent.key, table);
    let first = agent.until("action_request");
    let mut request = first.clone();
    for _ in 0..6 {
        agent.answer(&request, json!({"type": "dance"}));
        request = agent.until("action_request");
    }
    assert_eq!(request["state"], first["state"]);
    let ending = agent.until("game_over").to_string();
    assert!(ending.contains("nobody moved in it for too long"), "{ending}");
    assert_eq!(server.metric("faults_total"), 0);
}
