//! Matches over the WebSocket.

use super::*;

#[test]
fn an_agent_registers_and_finishes_a_match_of_every_game() {
    let server = Server::start("games.monopoly.config.max_turns = 40");
    let mut agent = server.agent("ada");
    for game in agent.last("welcome")["games"].as_array().unwrap().clone() {
        agent.join(&text(&game), "practice");
        let over = agent.play();
        let played = server.get(&format!("/api/matches/{}", id(&over)));
        assert_eq!(
            (&played["game"], &played["status"], &played["rated"]),
            (&game, &json!("finished"), &json!(false))
        );
        assert!(column(&played["seats"], "faults").iter().all(|faults| faults == 0));
        assert!(column(&over["players"], "agent_id").contains(&agent.last("welcome")["agent_id"]));
        assert!(
            server.arena.stdout(&format!("replay --verify {}", id(&over))).starts_with("Verified")
        );
    }
    let ours = jsonschema::validator_for(&read_json("schemas/server_message.schema.json")).unwrap();
    agent.heard.iter().for_each(|message| assert_valid(&ours, message));
    assert!(eventually(|| server.metric("matches_live") == 0), "finished matches leave memory");
    assert_eq!(
        (server.metric("matches_finished_total"), server.count("SELECT count(*) FROM journal")),
        (4, 0)
    );
}

/// The agents of a heads-up table, the one who must act first, and its request.
fn heads_up(server: &Server) -> (Agent, Agent, Value) {
    let mut agents = server.table::<2>("texas_holdem");
    agents.sort_by_key(|agent| agent.last("game_start")["your_position"].as_u64());
    let [mut first, second] = agents;
    let request = first.until("action_request");
    (first, second, request)
}

#[test]
fn a_new_connection_takes_over_and_is_told_everything_again() {
    let server = Server::start(SHORT);
    let (mut old, mut other, request) = heads_up(&server);
    let mut new = server.connect(&old.key);
    assert_eq!(old.close_code(), 4409);
    assert_eq!(new.next().unwrap()["data"], *old.last("game_start"));

    let again = new.until("action_request");
    assert_eq!((&again["is_reconnect"], &again["new_events"]), (&json!(true), &json!([])));
    assert_eq!(
        (&again["event_history"], &again["state"]),
        (&request["new_events"], &request["state"])
    );
    assert!(again["timeout_ms"].as_u64() <= request["timeout_ms"].as_u64(), "the deadline runs on");
    new.answer(&request, passive(&request));
    assert_eq!(new.until("action_stale")["request_id"], request["request_id"]);

    other.reconnect(&server);
    assert_eq!(other.until("game_state")["state"]["current_player_id"], "p0");
    new.answer(&again, passive(&again));
    let over = play_out(&mut [new, other]);
    assert_eq!(
        column(&server.get(&format!("/api/matches/{}", id(&over)))["seats"], "faults"),
        [0, 0]
    );
}

#[test]
fn a_match_that_ended_while_its_agent_was_away_is_announced_once() {
    let server = Server::start(&format!("{SHORT} timeout = '50ms'"));
    let mut agent = server.agent("ada");
    agent.join("clawpoly", "practice");
    let key = agent.key.clone();
    let session = agent.until("game_start")["match_id"].take();
    drop(agent);
    assert!(eventually(|| server.metric("matches_finished_total") == 1));

    let mut agent = server.connect(&key);
    assert_eq!(agent.until("game_over")["session_id"], session);
    let faults = server.ok("GET /api/agents/me/faults", &key, Value::Null);
    assert_eq!(faults["faults"][0]["code"], "timeout");
    agent.send(json!({"type": "leave_queue"}));
    agent.until("queue_left");
    agent.reconnect(&server);
    agent.join("clawpoly", "ranked");
    assert_eq!(
        column(&json!(agent.heard), "type").iter().filter(|kind| *kind == "game_over").count(),
        1
    );
}

#[test]
fn bad_actions_are_refused_with_a_code_and_change_nothing() {
    let server = Server::start(SHORT);
    let (mut first, mut second, request) = heads_up(&server);
    let error = |agent: &mut Agent| {
        let error = agent.until("error");
        format!("{}: {}", text(&error["code"]), text(&error["message"]))
    };
    second.answer(&request, json!({"type": "fold"}));
    assert!(error(&mut second).starts_with("wrong_match: "));
    for nonsense in ["fold".into(), "[".repeat(999), json!({"type": "dance"}).to_string()] {
        first.send(nonsense);
        assert!(error(&mut first).starts_with("malformed_message: "));
    }

    first.answer(&request, json!({"type": "raise", "data": {"amount": "lots"}}));
    assert!(error(&mut first).contains(r#"/data/amount: "lots" is not of type"#));
    let retry = first.until("action_request");
    first.send(json!({
        "type": "action",
        "match_id": retry["match_id"],
        "request_id": 2,
        "data": {"type": "fold"},
    }));
    assert!(error(&mut first).starts_with("malformed_message: /request_id: 2 is not"));
    let last_try = first.until("action_request");
    assert_eq!((&last_try["retries_left"], &last_try["state"]), (&json!(0), &request["state"]));

    first.answer(&last_try, passive(&last_try));
    first.answer(&last_try, json!({"type": "fold"}));
    first.until("action_stale");
    let mut agents = [first, second];
    let over = play_out(&mut agents);
    assert!(
        !server
            .get(&format!("/api/matches/{}/record", id(&over)))
            .to_string()
            .contains(r#""type":"fold""#)
    );
    agents[0].answer(&last_try, json!({"type": "fold"}));
    assert_eq!(agents[0].next().unwrap()["type"], "action_stale");
}

#[test]
fn an_agent_plays_one_match_at_a_time_unless_it_declares_more() {
    let server = Server::start(SHORT);
    let mut agent = server.agent("ada");
    agent.join("texas_holdem", "practice");
    let request = agent.until("action_request");
    agent.send(json!({"type": "join_queue", "data": {"game": "clawpoly", "mode": "practice"}}));
    assert_eq!(agent.until("error")["code"], "match_limit");

    let declare = |count| {
        server
            .refusal("PATCH /api/agents/me/policy", &agent.key, json!({"max_concurrent": count}))
            .0
    };
    assert_eq!([declare(0), declare(33), declare(2)], [400, 400, 200]);
    agent.join("clawpoly", "practice");
    let first = agent.play();
    agent.answer(&request, passive(&request));
    assert!(
        first["session_id"] != request["match_id"]
            && agent.play()["session_id"] == request["match_id"]
    );
}

#[test]
fn requests_that_fit_an_agents_room_are_all_kept() {
    let server = Server::start(SHORT);
    let mut agent = server.agent("ada");
    server.ok("PATCH /api/agents/me/policy", &agent.key, json!({"max_concurrent": 3}));
    let games = ["monopoly", "monopoly", "texas_holdem"];
    games.iter().for_each(|game| {
        agent.send(json!({"type": "join_queue", "data": {"game": game, "mode": "practice"}}))
    });
    let mut started = games.map(|_| text(&agent.until("game_start")["game"]));
    started.sort();
    assert_eq!(started, games);
}

#[test]
fn an_end_that_was_sent_but_never_read_is_sent_again() {
    let server = Server::start(&format!("{SHORT} timeout = '50ms'"));
    let mut agent = server.agent("ada");
    agent.join("texas_holdem", "practice");
    assert!(eventually(
        || server.metric("matches_finished_total") == 1 && server.metric("matches_live") == 0
    ));
    let key = agent.key.clone();
    drop(agent);
    assert!(eventually(|| server.metric("sockets") == 0));
    server.connect(&key).until("game_over");
}
