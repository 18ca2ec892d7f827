//! A WebSocket client for the tests.

use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{Message, WebSocket, client};

use super::*;

pub(crate) struct Agent {
    pub(super) key: String,
    pub(super) socket: WebSocket<TcpStream>,
    /// Every message so far.
    pub(crate) heard: Vec<Value>,
}

/// A legal move that keeps its seat in the match.
pub(crate) fn passive(request: &Value) -> Value {
    let offers = request["legal_actions"].as_array().unwrap();
    let offered = |kind: &&str| offers.iter().find(|offer| offer["type"] == *kind);
    ["check", "call", "reject_trade", "pass_bid"]
        .iter()
        .find_map(offered)
        .unwrap_or(&offers[0])
        .clone()
}

impl Agent {
    pub(super) fn connect(server: &Server, key: &str) -> Option<Self> {
        Self::connect_with(server, key, &[])
    }

    pub(super) fn connect_with(
        server: &Server,
        key: &str,
        headers: &[(&'static str, &str)],
    ) -> Option<Self> {
        let mut request =
            format!("ws://{}/api/ws", server.address()).into_client_request().unwrap();
        request.headers_mut().insert("X-API-Key", key.parse().unwrap());
        for &(name, value) in headers {
            request.headers_mut().insert(name, value.parse().unwrap());
        }
        let (socket, _) = client(request, server.open().ok()?).ok()?;
        let mut agent = Self { key: key.into(), socket, heard: Vec::new() };
        assert_eq!(agent.next().ok()?["type"], "welcome");
        assert!(agent.socket.read().ok()?.is_ping());
        agent.socket.flush().ok().map(|()| agent)
    }

    pub(crate) fn reconnect(&mut self, server: &Server) {
        let Self { socket, heard, .. } = server.connect(&self.key);
        self.socket = socket;
        self.heard.extend(heard);
    }

    /// What cannot be sent shows at the next read.
    pub(crate) fn send(&mut self, message: impl ToString) {
        let _ = self.socket.send(message.to_string().into());
    }

    /// The next message, or else the close code.
    pub(super) fn next(&mut self) -> Result<Value, u16> {
        loop {
            match self.socket.read().map_err(|_| 1006u16)? {
                Message::Text(text) => {
                    self.heard.push(text.parse().unwrap());
                    return Ok(text.parse().unwrap());
                }
                Message::Close(frame) => return Err(frame.map_or(1005, |frame| frame.code.into())),
                _ => {}
            }
        }
    }

    /// The data of the next message of this type.
    #[track_caller]
    pub(crate) fn until(&mut self, kind: &str) -> Value {
        loop {
            match self.next() {
                Ok(mut message) if message["type"] == kind => return message["data"].take(),
                Ok(_) => {}
                Err(code) => {
                    panic!("closed with {code} before {kind}, after {:?}", self.heard.last())
                }
            }
        }
    }

    pub(super) fn close_code(&mut self) -> u16 {
        std::iter::repeat_with(|| self.next()).find_map(Result::err).unwrap()
    }

    /// The data of the last message of this type.
    pub(super) fn last(&self, kind: &str) -> &Value {
        &self.heard.iter().rfind(|message| message["type"] == kind).unwrap()["data"]
    }

    pub(super) fn join(&mut self, game: &str, mode: &str) {
        self.send(json!({"type": "join_queue", "data": {"game": game, "mode": mode}}));
        self.until("queue_joined");
    }

    pub(crate) fn answer(&mut self, request: &Value, action: Value) {
        let match_id = &request["match_id"];
        let request_id = &request["request_id"];
        self.send(json!({
            "type": "action",
            "match_id": match_id,
            "request_id": request_id,
            "data": action,
            "thought": "my secret",
        }));
    }

    /// Answers requests until a match ends, and returns its `game_over`.
    pub(crate) fn play_with(&mut self, mut answer: impl FnMut(&mut Self, &Value)) -> Value {
        loop {
            let mut message = self.next().unwrap();
            match message["type"].as_str().unwrap() {
                "action_request" => answer(self, &message["data"]),
                "game_over" => return message["data"].take(),
                _ => {}
            }
        }
    }

    pub(super) fn play(&mut self) -> Value {
        self.play_with(|agent, request| agent.answer(request, passive(request)))
    }
}
