//! What viewers are sent.

use std::collections::BTreeMap;

use super::*;

/// Enough whole games for every event to occur.
fn whole_games(server: &Server) -> Vec<(String, Vec<Value>)> {
    (1..=4)
        .map(|seed| start(server, json!({"seed": seed})))
        .map(|game| (game.clone(), finished(server, &game)))
        .collect()
}

#[test]
fn whole_games_follow_the_published_schemas_and_their_events_add_up_to_their_state() {
    let server = Server::start("");
    let mut kinds = Vec::new();
    let mut lines = Vec::new();
    for (game, events) in whole_games(&server) {
        assert!(
            events
                .iter()
                .map(|event| event["sequence"].as_u64().unwrap())
                .eq(0..events.len() as u64)
        );
        let mut cash = BTreeMap::new();
        let mut open_trades = 0;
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
        let state = server.get(&format!("{game}/state"));
        let over = &events.last().unwrap()["data"];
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
    let mut ours = Vec::new();
    let games = whole_games(&server);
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
        let sync = &viewer.heard[0];
        let next = viewer.heard[0]["data"]["next_sequence"].as_u64().unwrap() as usize;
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
