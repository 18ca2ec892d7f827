//! The Monopoly frontend's API.

use std::collections::BTreeMap;

use tokio_tungstenite::tungstenite::client;

use super::*;
use crate::models::{self, KEY};
use crate::stub::Stub;

/// Returns the game's path.
fn start(server: &Server, form: Value) -> String {
    format!("/api/game/{}", text(&server.ok("POST /api/game/start", "", form)["game_id"]))
}

fn viewer(server: &Server, prefix: &str, game: &str) -> Agent {
    let url =
        format!("ws://{}{prefix}/ws/game/{}", server.address(), game.rsplit('/').next().unwrap());
    Agent {
        key: String::new(),
        socket: client(url, server.open().unwrap()).unwrap().0,
        heard: Vec::new(),
    }
}

fn until(viewer: &mut Agent, event: &str) -> Value {
    std::iter::repeat_with(|| viewer.next().unwrap())
        .find(|message| message["event"] == event)
        .unwrap()
}

/// Drops the wait between turns, which the API's own speeds cannot.
fn hurry(server: &Server, game: &str) {
    server.ok(&format!("PATCH {}", game.replace("game", "matches")), "", json!({"pace_ms": 0}));
}

fn history(server: &Server, game: &str) -> Vec<Value> {
    server.get(&format!("{game}/history?limit=999999"))["events"].as_array().unwrap().clone()
}

fn finished(server: &Server, game: &str) -> Vec<Value> {
    hurry(server, game);
    assert!(eventually(|| server.get(&game.replace("game", "matches"))["status"] == "finished"));
    history(server, game)
}

/// Enough whole games for every event to occur.
fn whole_games(server: &Server) -> Vec<(String, Vec<Value>)> {
    (1..=4)
        .map(|seed| start(server, json!({"seed": seed})))
        .map(|game| (game.clone(), finished(server, &game)))
        .collect()
}

#[test]
fn whole_games_follow_the_published_schemas_and_their_events_add_up_to_their_state() {
    let (server, mut kinds, mut lines) = (Server::start(""), Vec::new(), Vec::new());
    for (game, events) in whole_games(&server) {
        assert!(
            events
                .iter()
                .map(|event| event["sequence"].as_u64().unwrap())
                .eq(0..events.len() as u64)
        );
        let (mut cash, mut open_trades) = (BTreeMap::new(), 0);
        for event in &events {
            for (player, change) in event["data"]["cash_changes"].as_object().into_iter().flatten()
            {
                *cash.entry(player.clone()).or_insert(1500) += change.as_i64().unwrap();
            }
            open_trades += match event["event"].as_str().unwrap() {
                "trade_proposed" => 1,
                "trade_accepted" | "trade_rejected" => -1,
                _ => 0,
            };
            assert!(matches!(open_trades, 0 | 1), "every proposal is answered");
            lines.extend(
                event["data"]
                    .get("message")
                    .or(event["data"].get("thought"))
                    .map(|line| (event["data"]["player_id"].clone(), text(line))),
            );
        }
        let (state, over) = (server.get(&format!("{game}/state")), &events.last().unwrap()["data"]);
        assert_eq!(
            (&state["status"], column(&state["players"], "cash")),
            (&json!("finished"), cash.into_values().map(Value::from).collect())
        );
        assert_eq!(
            state["players"][over["winner_id"].as_u64().unwrap() as usize]["net_worth"],
            over["final_standings"][0]["net_worth"]
        );
        assert_eq!(column(&state["players"], "model"), ["built-in"; 4]);
        assert_eq!(
            column(&server.get(&format!("{game}/agents"))["agents"], "backend"),
            ["builtin"; 4]
        );
        kinds.extend(column(&json!(events), "event"));
    }
    assert_eq!(distinct(&kinds), 26, "all but game_state_sync");
    assert!(lines.iter().all(|(_, line)| !line.contains(['{', '}'])), "every figure is filled in");
    for player in 0..4 {
        assert!(
            distinct(
                &lines
                    .iter()
                    .filter(|(who, _)| *who == player)
                    .map(|(_, line)| json!(line))
                    .collect::<Vec<_>>()
            ) > 100
        );
    }
}

#[test]
#[ignore = "needs ../shared/spec"]
fn answers_and_events_have_the_keys_of_the_specifications_examples() {
    let spec =
        std::fs::read_to_string(Path::new(ROOT).join("../shared/spec/monopoly-api.md")).unwrap();
    let examples = spec.split("```json").skip(1).map(|block| block.split("```").next().unwrap());
    let uncommented = |block: &str| {
        block
            .split("/*")
            .map(|part| part.split_once("*/").map_or(part, |(_, rest)| rest))
            .collect::<String>()
    };
    let examples: Vec<Value> =
        examples.filter_map(|block| uncommented(block).parse().ok()).collect();

    let server = Server::start("");
    let (mut ours, games) = (Vec::new(), whole_games(&server));
    ours.extend(games.iter().flat_map(|(_, events)| events.clone()));
    ours.extend([
        viewer(&server, "", &games[0].0).next().unwrap(),
        viewer(&server, "", "none").next().unwrap(),
    ]);
    let started = server.ok("POST /api/game/start", "", Value::Null);
    let game = format!("/api/game/{}", text(&started["game_id"]));
    ours.extend(
        ["pause", "resume", "speed"]
            .map(|route| server.ok(&format!("POST {game}/{route}"), "", json!({"speed": 2}))),
    );
    ours.extend([started, server.call("GET /api/game/none/state", "", Value::Null).1]);
    ours.extend(
        ["state", "history", "agents"].map(|route| server.get(&format!("{}/{route}", games[0].0))),
    );

    /// Whether `ours` has all of `theirs`, with the same types.
    fn covers(ours: &Value, theirs: &Value) -> bool {
        match (ours, theirs) {
            (Value::Object(ours), Value::Object(theirs)) => theirs.iter().all(|(key, theirs)| {
                key.parse::<u8>().is_ok()
                    || ours.get(key).is_some_and(|ours| {
                        covers(ours, theirs) && (key != "event" || ours == theirs)
                    })
            }),
            (Value::Array(ours), Value::Array(theirs)) => theirs
                .iter()
                .all(|theirs| ours.is_empty() || ours.iter().any(|ours| covers(ours, theirs))),
            _ => {
                ours.is_null()
                    || theirs.is_null()
                    || std::mem::discriminant(ours) == std::mem::discriminant(theirs)
            }
        }
    }
    let is_sent = |example: &&Value| {
        example.get("num_players").is_none() && example["event"] != "event_type_string"
    };
    for example in examples.iter().filter(is_sent) {
        assert!(
            ours.iter().any(|ours| covers(ours, example)
                || covers(&ours["data"], example) && ours["data"].is_object()),
            "{example}"
        );
    }
    assert_eq!(examples.iter().filter(|example| example["data"].is_object()).count(), 29);

    let extras = ["cash_changes", "direct_move", "went_back", "roll"];
    for event in &games[0].1 {
        let example = examples.iter().find(|example| example["event"] == event["event"]).unwrap();
        assert!(
            event["data"]
                .as_object()
                .unwrap()
                .keys()
                .all(|key| example["data"].get(key).is_some() || extras.contains(&&**key)),
            "{event}"
        );
    }
}

#[test]
fn a_viewer_gets_a_snapshot_and_then_every_later_event_once() {
    let server = Server::start("");
    let game = start(&server, json!({"seed": 1, "speed": 5}));
    let mut viewers = Vec::new();
    for pace in [20, 3, 1, 1] {
        viewers.push(viewer(&server, "", &game));
        until(viewers.last_mut().unwrap(), "turn_started");
        server.ok(
            &format!("PATCH {}", game.replace("game", "matches")),
            "",
            json!({"pace_ms": pace}),
        );
    }
    let events = finished(&server, &game);
    for mut viewer in viewers {
        until(&mut viewer, "game_over");
        let (sync, next) =
            (&viewer.heard[0], viewer.heard[0]["data"]["next_sequence"].as_u64().unwrap() as usize);
        assert!(
            sync["event"] == "game_state_sync"
                && sync["sequence"] == 0
                && viewer.heard[1..] == events[next..]
        );
        let paid = |player: usize| {
            events[..next]
                .iter()
                .filter_map(|event| event["data"]["cash_changes"][player.to_string()].as_i64())
                .sum::<i64>()
        };
        assert_eq!(
            column(&sync["data"]["players"], "cash"),
            [0, 1, 2, 3].map(|player| 1500 + paid(player))
        );
    }
    let page = server
        .get(&format!("{game}/history?since=9&limit=2&event_type=DICE_ROLLED,%20card_effect"));
    let rolls: Vec<_> =
        events[9..].iter().filter(|event| event["event"] == "dice_rolled").take(2).collect();
    assert_eq!(
        (&page["events"], &page["has_more"], &page["total_events"]),
        (&json!(rolls), &json!(true), &json!(events.len()))
    );
}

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

    let (state, so_far) = (server.get(&format!("{game}/state")), history(&server, &game));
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
            && preflight.contains("Content-Type")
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

#[test]
fn the_dialect_shouts_and_drops_frames_rather_than_flood() {
    for (config, prefix) in [("", "/ui"), ("games.monopoly.api.dialect = 'ui'", "")] {
        let server = Server::start(config);
        let game = start(&server, json!({"seed": 1, "speed": 0.25}));
        let mut watching = viewer(&server, prefix, &game);
        assert_eq!(watching.next().unwrap()["event"], "game_state_sync");
        server.ok(&format!("POST {game}/speed"), "", json!({"speed": 5}));
        let roll = until(&mut watching, "DICE_ROLLED")["data"].take();
        assert!(
            roll["is_doubles"] == roll["doubles"]
                && until(&mut watching, "PLAYER_MOVED")["data"]["position"].is_u64()
        );
        assert_eq!(until(&mut watching, "AGENT_THOUGHT")["data"]["prompt_tokens"], 0);
        if prefix == "/ui" {
            let events = finished(&server, &game);
            let over = until(&mut watching, "GAME_OVER")["data"].take();
            assert!(over["turns"] == over["total_turns"] && over["winner"]["net_worth"].is_i64());
            assert!(
                watching.heard.len() < events.len() / 2
                    && distinct(&column(&json!(watching.heard), "event")) > 10
            );
        }
    }
}

/// A server whose OpenAI key is set, and whose Gemini key is not.
fn with_openai(config: &str, stub: &Stub) -> Server {
    let server = Server::stopped(config);
    let mut command = server.command();
    command.env("OPENAI_BASE_URL", format!("{}/v1", stub.url)).env("OPENAI_API_KEY", KEY);
    server.launch(command);
    server
}

#[test]
fn models_take_the_seats_that_have_keys_and_their_budget_pauses_the_game() {
    let stub = Stub::new(|request| {
        if request.number == 5 {
            ("503 -\r\nRetry-After: 999", "down".into())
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
            && events.contains("LLM_ERROR: openai answered 503")
    );
    assert!(
        server.arena.read("log").contains("LLM_ERROR") && !server.arena.read("log").contains(KEY)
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
