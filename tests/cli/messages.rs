//! What programs are really sent, against our published schemas and AIFight's.

use jsonschema::{Retrieve, Uri, Validator};
use serde_json::json;

use super::*;

/// Every message that one seat gets in a match, with refusals, stale answers and talk among them.
fn transcript(game: &str, settings: &str) -> Vec<Value> {
    let arena = Arena::new();
    arena.stdout(&format!(
        "play {game} {} bot:random --timeout 30s {settings}",
        arena.actor("records")
    ));
    arena.read("notes").lines().map(|line| line.parse().unwrap()).collect()
}

/// The `{type, data}` of each of the game's events in `message`.
fn game_events(message: &Value) -> Vec<Value> {
    let lists =
        ["new_events", "events"].into_iter().filter_map(|key| message["data"][key].as_array());
    let events = lists.flatten().filter(|event| event["type"] != "chat");
    events.map(|event| json!({"type": event["type"], "data": event["data"]})).collect()
}

#[track_caller]
fn assert_valid(validator: &Validator, value: &Value) {
    validator
        .validate(value)
        .unwrap_or_else(|error| panic!("{error} at {} in {value}", error.instance_path()));
}

#[test]
fn messages_follow_the_published_schemas() {
    let load = |name: &str| {
        jsonschema::validator_for(&read_json(format!("schemas/{name}.schema.json"))).unwrap()
    };
    let envelope = load("server_message");
    for (game, settings) in [
        ("texas_holdem", "--set format=cash"),
        ("monopoly", "--set max_turns=30"),
        ("clawpoly", "--set max_turns=30"),
    ] {
        let [state, offer, action, event] =
            ["state", "offer", "action", "event"].map(|kind| load(&format!("games/{game}/{kind}")));
        let messages = transcript(game, &format!("--seats 4 --seed 1 {settings}"));
        assert_eq!(distinct(&column(&json!(messages), "type")), 6, "every type of message occurs");
        for message in &messages {
            assert_valid(&envelope, message);
            game_events(message).iter().for_each(|happened| assert_valid(&event, happened));
            for legal in message["data"]["legal_actions"].as_array().into_iter().flatten() {
                assert_valid(&state, &message["data"]["state"]);
                assert_valid(&offer, legal);
                assert_valid(&action, legal);
            }
        }
    }
}

/// Resolves references between AIFight's schemas from their files.
struct AiFight;

impl AiFight {
    fn schema(path: &str) -> Value {
        read_json(format!("../shared/compat/aifight/schema/{path}"))
    }

    fn validator(path: &str) -> Validator {
        jsonschema::options()
            .with_retriever(Self)
            .build(&Self::schema(&format!("{path}.schema.json")))
            .unwrap()
    }
}

impl Retrieve for AiFight {
    fn retrieve(
        &self,
        uri: &Uri<String>,
    ) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        Ok(Self::schema(uri.as_str().split_once("/v1/").ok_or("not one of theirs")?.1))
    }
}

#[test]
#[ignore = "needs ../shared/compat and ../shared/spec"]
fn holdem_messages_follow_aifights_schemas() {
    let state =
        jsonschema::validator_for(&read_json("../shared/spec/holdem-state.schema.json")).unwrap();
    let action = AiFight::validator("games/texas_holdem/action");
    let branches = AiFight::schema("games/texas_holdem/event.schema.json")["oneOf"].take();
    for settings in
        ["--seats 2", "--seats 6 --set format=cash", "--seats 9 --set ante=20 --set max_hands=30"]
    {
        for message in transcript("texas_holdem", &format!("--seed 2 {settings}")) {
            assert_valid(
                &AiFight::validator(&format!(
                    "messages/server_{}",
                    message["type"].as_str().unwrap()
                )),
                &message,
            );
            for legal in message["data"]["legal_actions"].as_array().into_iter().flatten() {
                assert_valid(&state, &message["data"]["state"]);
                assert_valid(&action, legal);
            }
            for event in game_events(&message) {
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
    }
}
