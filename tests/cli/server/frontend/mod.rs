//! The Monopoly frontend's API.

mod events;
mod players;
mod real_page;
mod steering;

use tokio_tungstenite::tungstenite::client;

use super::*;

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
