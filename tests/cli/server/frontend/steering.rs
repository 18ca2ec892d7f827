//! Starting, pausing and pacing, and who may.

use super::*;

#[test]
fn a_paused_game_survives_a_restart_and_its_seed_decides_it() {
    let server = Server::start("");
    let game = start(&server, json!({"seed": 42, "speed": 5}));
    let mut watching = viewer(&server, "", &game);
    until(&mut watching, "turn_started");
    for action in [
        json!({"action": "set_speed", "data": {"speed": 3}}),
        json!({"action": "pause"}),
        json!({"action": "pause", "data": {}}),
    ] {
        watching.send(action);
    }
    assert_eq!(until(&mut watching, "error")["data"]["code"], "GAME_NOT_RUNNING");
    server.stop("-KILL");
    server.revive();

    let state = server.get(&format!("{game}/state"));
    let so_far = history(&server, &game);
    assert_eq!(
        [&state["status"], &state["speed"], &state["turn_phase"]],
        [&json!("paused"), &json!(3.0), &json!("PRE_ROLL")]
    );
    let again = finished(&server, &start(&server, json!({"seed": 42})));
    assert_eq!(
        (history(&server, &game), &so_far.last().unwrap()["event"]),
        (so_far.clone(), &json!("turn_started"))
    );

    viewer(&server, "", &game).send(json!({"action": "resume"}));
    let moves = |events: &[Value]| column(&json!(events[1..events.len() - 1]), "data");
    assert!(moves(&finished(&server, &game)) == moves(&again));
}

#[test]
fn every_error_has_its_code_and_its_turn() {
    let server = Server::start("");
    let agents = |model: &str, personality: &str| {
        json!(vec![json!({"name": "A", "model": model, "personality": personality}); 4])
    };
    for (form, code) in [
        (json!([]), "INVALID_REQUEST"),
        (json!({"seed": "x", "num_players": 3}), "INVALID_REQUEST"),
        (json!({"num_players": 3, "agents": [], "speed": 9}), "INVALID_PLAYER_COUNT"),
        (json!({"agents": [], "speed": 9}), "INVALID_AGENT_CONFIG"),
        (json!({"agents": vec![json!({"name": "A"}); 4]}), "INVALID_AGENT_CONFIG"),
        (json!({"agents": agents("llm:openai/m", "aggressive")}), "INVALID_AGENT_CONFIG"),
        (json!({"agents": agents("gpt-4o", "sly")}), "INVALID_AGENT_CONFIG"),
        (json!({"agents": agents("gpt-4o", "analytical"), "speed": 0.2}), "INVALID_SPEED"),
    ] {
        assert_eq!(
            server.refusal("POST /api/game/start", "", form.clone()),
            refused(400, code),
            "{form}"
        );
    }
    let own = server.ok(
        "POST /api/game/start",
        "",
        json!({"agents": agents("gpt-4o", "analytical"), "seed": null}),
    );
    assert!(
        column(&own["players"], "avatar") == ["professor"; 4]
            && distinct(&column(&own["players"], "color")) == 4
            && own["seed"].as_u64() < Some(1 << 53)
    );

    let game = format!("/api/game/{}", text(&own["game_id"]));
    let post = |route: &str, body| server.refusal(&format!("POST {game}/{route}"), "", body);
    assert_eq!(
        [post("speed", json!({})), post("speed", json!({"speed": 5.1}))],
        [refused(400, "INVALID_REQUEST"), refused(400, "INVALID_SPEED")]
    );
    let (status, refusal) = server.call(&format!("POST {game}/resume"), "", Value::Null);
    assert_eq!(
        (status, &refusal["code"], &refusal["detail"]["details"]["status"]),
        (409, &json!("GAME_NOT_PAUSED"), &json!("in_progress"))
    );
    assert_eq!(
        server.refusal(&format!("GET {game}/history?event_type=dance"), "", Value::Null),
        refused(400, "INVALID_EVENT_FILTER")
    );
    finished(&server, &game);
    let codes = ["pause", "resume", "speed"].map(|route| post(route, json!({"speed": 2})));
    assert_eq!(
        codes,
        ["GAME_NOT_RUNNING", "GAME_NOT_PAUSED", "GAME_ALREADY_FINISHED"]
            .map(|code| refused(409, code))
    );

    // A match with a registered agent has secrets, so this API does not know it.
    let mut agent = server.agent("ada");
    agent.join("monopoly", "practice");
    agent.until("game_start");
    let sealed = server.get("/api/matches?status=live")["matches"][0].take();
    for (id, close) in [(id(&sealed), 4404), ("not-a-uuid", 4400)] {
        assert_eq!(
            server.refusal(&format!("POST /api/game/{id}/speed"), "", json!([])),
            refused(404, "GAME_NOT_FOUND")
        );
        let mut lost = viewer(&server, "", id);
        assert_eq!(
            (lost.next().unwrap()["sequence"].take(), lost.close_code()),
            (json!(-1), close)
        );
    }
}

#[test]
fn the_frontends_origin_may_use_these_routes_and_no_others() {
    let server = Server::start("");
    let head = |route: &str, origin: &str| {
        std::io::read_to_string(server.begin(route, &format!("Origin: {origin}\r\n"), "").unwrap())
            .unwrap()
    };
    let allowed = "access-control-allow-origin: http://localhost:3000";
    let preflight = head("OPTIONS /api/game/start", "http://localhost:3000");
    assert!(
        preflight.contains(" 200 ")
            && preflight.contains(allowed)
            && preflight.contains("content-type")
    );
    assert!(head("GET /api/game/none/state", "http://localhost:3000").contains(allowed));
    assert!(head("POST /api/invitations", "http://localhost:3000").contains(" 403 "));
    assert!(!head("OPTIONS /api/game/start", "http://localhost:3001").contains("access-control"));
}

#[test]
fn only_the_operator_starts_and_steers_games() {
    let server = Server::stopped("");
    let mut command = server.command();
    command.env("ARENA_ADMIN_TOKEN", "sesame");
    server.launch(command);
    assert_eq!(server.refusal("POST /api/game/start", "", Value::Null), refused(401, "ADMIN_ONLY"));
    let game = format!(
        "/api/game/{}",
        text(&server.ok("POST /api/game/start", "sesame", Value::Null)["game_id"])
    );
    assert_eq!(
        ["pause", "resume", "speed"].map(|route| server
            .refusal(&format!("POST {game}/{route}"), "", json!({"speed": 1}))
            .0),
        [401; 3]
    );
    let mut watching = viewer(&server, "", &game);
    watching.send(json!({"action": "pause"}));
    assert_eq!(until(&mut watching, "error")["data"]["code"], "ADMIN_ONLY");
    assert_eq!(server.get(&format!("{game}/state"))["status"], "in_progress");
}
