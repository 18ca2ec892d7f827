//! What programs are really sent, against our published schemas.

use serde_json::json;

use super::*;

/// Every message that one seat gets in a match, with refusals, stale answers and talk among them.
pub(crate) fn transcript(game: &str, settings: &str) -> Vec<Value> {
    let arena = Arena::new();
    arena.stdout(&format!(
        "play {game} {} bot:random --timeout 30s {settings}",
        arena.noting_actor("records")
    ));
    arena.read("notes").lines().map(|line| line.parse().unwrap()).collect()
}

/// The `{type, data}` of each of the game's events in `message`.
pub(crate) fn game_events(message: &Value) -> Vec<Value> {
    let lists = ["new_events", "event_history", "events"]
        .into_iter()
        .filter_map(|key| message["data"][key].as_array());
    let events = lists.flatten().filter(|event| event["type"] != "chat");
    events.map(|event| json!({"type": event["type"], "data": event["data"]})).collect()
}

#[test]
fn messages_follow_the_published_schemas() {
    let load = |name: &str| {
        jsonschema::validator_for(&read_json(format!("schemas/{name}.schema.json"))).unwrap()
    };
    let envelope = load("server_message");
    for (game, settings) in [
        ("texas_holdem", "--seed 1 --set format=cash"),
        ("monopoly", "--seed 1 --set max_turns=30"),
        ("clawpoly", "--seed 1 --set max_turns=30"),
        ("liars_dice", "--seed 2"),
    ] {
        let [state, offer, action, event] =
            ["state", "offer", "action", "event"].map(|kind| load(&format!("games/{game}/{kind}")));
        let messages = transcript(game, &format!("--seats 4 {settings}"));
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
