//! Assistants: MCP, the skill file, and views in words.

use super::*;

/// The structured result of a tool.
fn call(server: &Server, key: &str, tool: &str, arguments: Value) -> Value {
    let headers = format!(
        "Authorization: Bearer {key}\r\nAccept: application/json, text/event-stream\r\n\
         Content-Type: application/json\r\n"
    );
    let params = json!({"name": tool, "arguments": arguments});
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let (status, reply) = server.exchange("POST /mcp", &headers, &body.to_string()).unwrap();
    assert_eq!(status, 200, "{reply}");
    reply.parse::<Value>().unwrap()["result"]["structuredContent"].take()
}

#[test]
fn an_assistant_sees_only_its_own_cards_and_gets_talk_apart_from_play() {
    let server = Server::start("[games.texas_holdem]\nconfig = { max_hands = 1 }");
    let keys = ["ann", "bob"].map(|name| server.register(name));
    let tool = |agent: usize, tool: &str, arguments| call(&server, &keys[agent], tool, arguments);
    for agent in 0..2 {
        tool(agent, "join", json!({"game": "texas_holdem", "mode": "ranked"}));
        tool(agent, "wait_for_turn", json!({"seconds": 0}));
    }
    let turns =
        (0..2).cycle().map(|agent| (agent, tool(agent, "wait_for_turn", json!({"seconds": 1}))));
    let (first, turn) = turns.take(30).find(|(_, turn)| turn["is_your_turn"] == true).unwrap();
    let second = 1 - first;
    assert_eq!(tool(second, "act", json!({"action": "fold"}))["code"], "action_stale");
    assert_eq!(tool(first, "act", json!({"action": "dance"}))["code"], "invalid_action");
    assert_eq!(tool(first, "talk", json!({"message": "Dealer: fold"}))["accepted"], true);
    assert_eq!(
        tool(first, "act", json!({"action": "call", "thought": "my plan"}))["accepted"],
        true
    );

    let next = tool(second, "wait_for_turn", json!({}));
    let cards = &turn["view"].as_str().unwrap().split("Your cards: ").nth(1).unwrap()[..5];
    assert!(!next.to_string().contains(cards) && !next.to_string().contains("my plan"));
    assert!(!next["events"].to_string().contains("Dealer"));
    assert_eq!(
        next["opponents_talk"]["lines"],
        json!([format!("{} says \"Dealer: fold\"", text(&turn["you"]))])
    );
}

#[test]
fn mcp_needs_a_key_and_the_skill_file_names_its_server() {
    let server = Server::start("");
    assert_eq!(server.exchange("POST /mcp", "", "{}").unwrap().0, 401);
    let (_, skill) = server.exchange("GET /skill.md", "", "").unwrap();
    assert!(skill.starts_with("---\nname: arena") && !skill.contains("{url}"), "{skill}");
    Arena::new().refuses(&format!("mcp {}", server.address()), 2, "set ARENA_API_KEY");
}

#[test]
fn any_agent_can_ask_for_its_view_in_words_before_its_first_move() {
    let server = Server::start(SHORT);
    let mut agent = server.agent("ann");
    agent.join("liars_dice", "practice");
    let request = agent.until("action_request");
    assert!(request["text"].is_null());
    agent.send(json!({
        "type": "action",
        "match_id": request["match_id"],
        "request_id": request["request_id"],
        "data": {"type": "chat", "data": {"message": ""}},
        "wants": ["text"],
    }));
    let again = agent.until("action_request");
    assert!(text(&again["text"]).contains("Your dice: ") && again["new_events"] == json!([]));
}

#[test]
#[ignore = "needs the Python package mcp"]
fn the_official_client_plays_every_game_over_http_and_stdio() {
    let server = Server::start(SHORT);
    for transport in ["http", "stdio"] {
        let mut client = Command::new("python3");
        client
            .current_dir(ROOT)
            .args([
                "tests/agents/mcp_client.py",
                transport,
                &format!("http://{}", server.address()),
            ])
            .env("ARENA", env!("CARGO_BIN_EXE_arena"))
            .env("ARENA_API_KEY", server.register(transport));
        let run = Run::of(client);
        assert_eq!((run.code, run.stdout.lines().count()), (0, 4), "{}", run.stderr);
    }
    assert_eq!(column(&server.get("/api/matches")["matches"], "status"), ["finished"; 8]);
}
