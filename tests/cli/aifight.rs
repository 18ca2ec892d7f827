//! Our Hold'em and Liar's Dice against AIFight's published schemas and transcripts.

use std::collections::HashMap;

use jsonschema::{Retrieve, Uri, Validator};
use serde_json::json;

use super::messages::{game_events, transcript};
use super::server::Server;
use super::*;

const FOLDER: &str = "../shared/compat/aifight";

/// Resolves references between the schemas from their files.
struct Files;

impl Retrieve for Files {
    fn retrieve(
        &self,
        uri: &Uri<String>,
    ) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        Ok(schema(uri.as_str().split_once("/v1/").ok_or("not one of theirs")?.1))
    }
}

fn schema(path: &str) -> Value {
    read_json(format!("{FOLDER}/schema/{path}"))
}

fn validator(path: &str) -> Validator {
    let options = jsonschema::options().with_retriever(Files).should_validate_formats(true);
    options.build(&schema(&format!("{path}.schema.json"))).unwrap()
}

/// Their client reads these bounds from an offer, though their schema has no place for them.
fn without_bid_bounds(offer: &Value) -> Value {
    let mut action = offer.clone();
    if offer["type"] == "bid" {
        for bound in ["min_quantity", "max_quantity", "min_face", "max_face"] {
            let removed = action["data"].as_object_mut().unwrap().remove(bound);
            assert!(removed.is_some_and(|bound| bound.is_u64()), "{bound} in {offer}");
        }
    }
    action
}

/// Returns the types of message that there were.
fn assert_all_valid(game: &str, messages: &[Value]) -> Vec<String> {
    let (state, our_own_events) = match game {
        "texas_holdem" => {
            (read_json("../shared/spec/holdem-state.schema.json"), &["ante", "uncalled_bet"][..])
        }
        _ => (schema(&format!("games/{game}/state.schema.json")), &["dice_rolled"][..]),
    };
    let state = jsonschema::validator_for(&state).unwrap();
    let action = validator(&format!("games/{game}/action"));
    let branches = schema(&format!("games/{game}/event.schema.json"))["oneOf"].take();
    let mut envelopes = HashMap::new();
    for message in messages {
        let kind = message["type"].as_str().unwrap().to_owned();
        assert_valid(
            envelopes
                .entry(kind)
                .or_insert_with_key(|kind| validator(&format!("messages/server_{kind}"))),
            message,
        );
        message["data"].get("state").inspect(|view| assert_valid(&state, view));
        for legal in message["data"]["legal_actions"].as_array().into_iter().flatten() {
            assert_valid(&action, &without_bid_bounds(legal));
        }
        for event in game_events(message) {
            let kind = event["type"].as_str().unwrap();
            let describes = |branch: &&Value| {
                branch["description"].as_str().unwrap().starts_with(&format!("{kind} "))
            };
            match branches.as_array().unwrap().iter().find(describes) {
                Some(branch) => {
                    assert_valid(&jsonschema::validator_for(branch).unwrap(), &event["data"])
                }
                None => assert!(our_own_events.contains(&kind), "{kind}"),
            }
        }
    }
    envelopes.into_keys().collect()
}

#[test]
#[ignore = "needs ../shared/compat and ../shared/spec"]
fn what_a_program_is_sent_follows_their_schemas() {
    for (game, settings) in [
        ("texas_holdem", "--seats 2"),
        ("texas_holdem", "--seats 6 --set format=cash"),
        ("texas_holdem", "--seats 9 --set ante=20 --set max_hands=30"),
        ("liars_dice", "--seats 2"),
        ("liars_dice", "--seats 6"),
    ] {
        let messages = transcript(game, &format!("--seed 2 {settings}"));
        assert!(assert_all_valid(game, &messages).len() >= 4);
    }
}

#[test]
#[ignore = "needs ../shared/compat and ../shared/spec"]
fn every_frame_of_the_server_follows_their_schemas() {
    check_frames("texas_holdem");
    check_frames("liars_dice");
}

fn check_frames(game: &str) {
    let server = Server::start("");
    let (status, registered) = server.call(
        "POST /api/agents/register",
        "",
        json!({"name": "ada", "model": "m", "description": ""}),
    );
    assert_eq!(status, 201);
    assert_valid(&validator("rest/register_response"), &registered);
    let key = registered["agent"]["api_key"].as_str().unwrap();
    assert_valid(
        &validator("rest/agent_status_response"),
        &server.call("GET /api/agents/me/status", key, Value::Null).1,
    );

    let mut agents = [server.connect(key), server.agent("bob")];
    agents[0].send(json!({"type": "leave_queue"}));
    agents[0].send(json!({"type": "join_queue", "data": {"game": "coup"}}));
    for agent in &mut agents {
        agent.send(json!({
            "type": "join_queue",
            "data": {"game": game, "mode": "ranked", "one_shot": true},
        }));
        agent.until("queue_joined");
    }
    for agent in &mut agents {
        agent.until("game_start");
        // One is sent its request again, and the other the state.
        agent.reconnect(&server);
    }
    let play = |agent: &mut server::Agent| {
        agent.play_with(|agent, request| {
            if request.get("retry").is_none() {
                agent.answer(request, json!({"type": "raise", "data": {"amount": 1}}));
            }
            agent.answer(request, server::passive(request));
        })
    };
    std::thread::scope(|scope| {
        agents.each_mut().map(|agent| scope.spawn(|| play(agent))).map(|over| over.join().unwrap())
    });
    assert_eq!(
        assert_all_valid(game, &agents.map(|agent| agent.heard).concat()).len(),
        10,
        "every type of message occurs"
    );
}

#[test]
#[ignore = "needs ../shared/compat"]
fn what_their_client_sends_follows_our_schema() {
    let ours = jsonschema::validator_for(&read_json("schemas/client_message.schema.json")).unwrap();
    let mut kinds = Vec::new();
    for folder in ["happy_path", "edge_cases"] {
        for file in
            Path::new(ROOT).join(FOLDER).join("transcripts").join(folder).read_dir().unwrap()
        {
            let lines = std::fs::read_to_string(file.unwrap().path()).unwrap();
            for line in lines.lines().map(|line| line.parse::<Value>().unwrap()) {
                if line["direction"] == "client_to_server" {
                    assert_valid(&ours, &line["payload"]);
                    arena_protocol::ClientMessage::parse(line["payload"].to_string().as_bytes())
                        .unwrap();
                    kinds.push(line["payload"]["type"].clone());
                }
            }
        }
    }
    assert_eq!(distinct(&kinds), 3, "action, join_queue and match_confirm");
}
