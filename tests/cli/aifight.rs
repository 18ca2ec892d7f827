//! Our Hold'em against AIFight's published schemas and transcripts.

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

/// Returns the types of message that there were.
fn assert_all_valid(messages: &[Value]) -> Vec<String> {
    let state =
        jsonschema::validator_for(&read_json("../shared/spec/holdem-state.schema.json")).unwrap();
    let action = validator("games/texas_holdem/action");
    let branches = schema("games/texas_holdem/event.schema.json")["oneOf"].take();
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
            assert_valid(&action, legal);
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
                None => assert!(["ante", "uncalled_bet"].contains(&kind), "{kind}"),
            }
        }
    }
    envelopes.into_keys().collect()
}

#[test]
#[ignore = "needs ../shared/compat and ../shared/spec"]
fn what_a_program_is_sent_follows_their_schemas() {
    for settings in
        ["--seats 2", "--seats 6 --set format=cash", "--seats 9 --set ante=20 --set max_hands=30"]
    {
        assert!(
            assert_all_valid(&transcript("texas_holdem", &format!("--seed 2 {settings}"))).len()
                >= 4
        );
    }
}

#[test]
#[ignore = "needs ../shared/compat and ../shared/spec"]
fn every_frame_of_the_server_follows_their_schemas() {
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
            "data": {"game": "texas_holdem", "mode": "ranked", "one_shot": true},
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
        assert_all_valid(&agents.map(|agent| agent.heard).concat()).len(),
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
