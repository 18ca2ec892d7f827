//! Models in the seats.

use super::*;
use crate::models::{self, KEY};
use crate::stub::Stub;

/// A server for the frontend whose OpenAI key is set, and whose Gemini key is not.
fn with_openai(config: &str, stub: &Stub) -> Server {
    with_openai_and_flags(config, stub, &["--frontend"])
}

fn with_openai_and_flags(config: &str, stub: &Stub, flags: &[&str]) -> Server {
    let server = Server::stopped(config);
    let mut command = server.command();
    command.args(flags);
    command.env("OPENAI_BASE_URL", format!("{}/v1", stub.url)).env("OPENAI_API_KEY", KEY);
    server.launch(command);
    server
}

#[test]
fn models_take_the_seats_that_have_keys_and_their_budget_pauses_the_game() {
    let stub = Stub::new(|request| {
        if (5..11).contains(&request.number) {
            ("503 -\r\nRetry-After: 0", "down".into())
        } else {
            models::plays(request)
        }
    });
    let server = with_openai(
        "models = { budget = '20k', aliases.gpt-4o = 'llm:openai/big?temperature=0.3' }",
        &stub,
    );
    let started = server.ok("POST /api/game/start", "", json!({"seed": 1, "speed": 5}));
    assert_eq!(column(&started["players"], "backend"), ["llm", "builtin", "llm", "builtin"]);
    let game = format!("/api/game/{}", text(&started["game_id"]));
    let is_resting = || {
        let state = server.get(&format!("{game}/state"));
        assert_eq!(
            column(&state["players"], "model"),
            ["gpt-4o", "built-in", "gpt-4o-mini", "built-in"]
        );
        state["status"] == "paused"
            && history(&server, &game).last().unwrap()["event"] == "turn_started"
    };
    assert!(eventually(is_resting));
    let calls = stub.requests().len();
    server.ok(&format!("POST {game}/resume"), "", Value::Null);
    assert!(eventually(|| stub.requests().len() >= calls + 20 && is_resting()) && calls > 20);

    let system = |model: &str| {
        models::prompt(
            stub.requests().iter().rfind(|request| request.body["model"] == model).unwrap(),
        )[0]
        .clone()
    };
    assert!(
        system("big").contains("predator")
            && system("gpt-5.4-mini").contains("salesman")
            && system("big").contains(r#"p3 is "The Turtle""#)
    );
    let events = json!(history(&server, &game)).to_string();
    assert!(
        events.contains(r#""message":"a word""#)
            && events.contains("LLM_ERROR: ")
            && !events.contains("openai answered")
    );
    assert!(
        server.arena.read("log").contains("openai answered 503")
            && !server.arena.read("log").contains(KEY)
    );
}

#[test]
fn a_wrong_key_starts_no_game() {
    let server = with_openai(
        "",
        &Stub::new(|_| ("401 -", json!({"error": {"message": "Incorrect API key"}}).to_string())),
    );
    let (status, refusal) = server.call("POST /api/game/start", "", Value::Null);
    assert!(
        status == 500
            && refusal["code"] == "LLM_ERROR"
            && text(&refusal["error"]).contains("Incorrect API key")
    );
    assert_eq!(server.get("/api/matches")["matches"], json!([]));
}

#[test]
fn a_model_that_can_no_longer_play_pauses_its_game_and_loses_nothing() {
    let stub = Stub::new(|request| match request.number {
        5 => ("401 -", json!({"error": {"message": "Key revoked"}}).to_string()),
        _ => models::plays(request),
    });
    let server = with_openai("", &stub);
    let started = server.ok("POST /api/game/start", "", json!({"seed": 1, "speed": 5}));
    let game = format!("/api/game/{}", text(&started["game_id"]));
    let is_paused_for = |reason| {
        server.get(&format!("{game}/state"))["status"] == "paused"
            && server.arena.read("log").contains(reason)
    };
    assert!(eventually(|| is_paused_for("Key revoked")));

    server.stop("-KILL");
    server.launch(server.command());
    server.ok(&format!("POST {game}/resume"), &server.token(), Value::Null);
    assert!(eventually(|| is_paused_for("set OPENAI_API_KEY")));
    let events = json!(history(&server, &game)).to_string();
    assert!(events.contains("LLM_ERROR") && !events.contains("Key revoked"));
}

#[test]
fn without_the_flag_nothing_is_spent_but_with_the_token() {
    let stub = Stub::new(models::plays);
    let server = with_openai_and_flags("", &stub, &[]);
    let backends = |token: &str| {
        let started = server.ok("POST /api/game/start", token, Value::Null);
        (text(&started["game_id"]), column(&started["players"], "backend"))
    };
    assert_eq!(backends("").1, ["builtin"; 4]);
    let exhibition = json!({"game": "texas_holdem", "agents": ["gpt-4o", "bot:house"]});
    assert_eq!(server.refusal("POST /api/matches", "", exhibition), refused(401, "admin_only"));
    let practice = json!({"game": "texas_holdem", "opponents": ["gpt-4o"]});
    let key = server.register("ada");
    assert_eq!(server.refusal("POST /api/agents/me/matches", &key, practice).0, 401);
    assert!(stub.requests().is_empty() && server.arena.read("log").contains("--frontend"));

    let (id, seats) = backends(&server.token());
    assert_eq!(seats, ["llm", "builtin", "llm", "builtin"]);
    assert_eq!(server.refusal(&format!("POST /api/game/{id}/resume"), "", Value::Null).0, 401);
    let resume = json!({"paused": false});
    assert_eq!(server.refusal(&format!("PATCH /api/matches/{id}"), "", resume).0, 401);
}
