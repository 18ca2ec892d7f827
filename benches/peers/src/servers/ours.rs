//! `arena serve`, with its limits lifted.

use std::io::Write;

use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::duel::{Cue, Duel, Socket};
use crate::pipes::check_or_call;
use crate::process::{Process, arena};

const LIMITS: &str = "[limits]
    registrations_per_hour = 999999
    requests_per_second = 999999
    connections_per_address = 999999
    live_matches = 999999
    silence = 'none'";

pub struct Server {
    pub process: Process,
    address: String,
    agents: u32,
}

impl Server {
    pub fn start(hands: u32) -> Self {
        let mut config = tempfile::NamedTempFile::new().unwrap();
        let holdem = format!("seats = 2, config = {{ format = 'cash', max_hands = {hands} }}");
        write!(config, "timeout = 'none'\ngames.texas_holdem = {{ {holdem} }}\n{LIMITS}").unwrap();
        let mut process =
            Process::start(arena("serve --listen 127.0.0.1:0 --config").arg(config.path()));
        Self { address: process.address(), process, agents: 0 }
    }

    /// Sends a request, and leaves its answer to be read.
    pub async fn request(&self, method_and_path: &str, body: &str) -> TcpStream {
        let head = format!("{method_and_path} HTTP/1.0\r\nHost: localhost");
        let request = format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        let mut stream = TcpStream::connect(&self.address).await.unwrap();
        stream.write_all(request.as_bytes()).await.unwrap();
        stream
    }

    pub async fn json(&self, method_and_path: &str, body: &str) -> Value {
        let mut reply = String::new();
        self.request(method_and_path, body).await.read_to_string(&mut reply).await.unwrap();
        assert!(reply.starts_with("HTTP/1.0 2"), "{reply}");
        reply.split_once("\r\n\r\n").unwrap().1.parse().unwrap()
    }

    /// Returns the key of a new agent.
    pub async fn register(&mut self) -> String {
        self.agents += 1;
        let form = json!({"name": format!("agent-{}", self.agents)}).to_string();
        let agent = &self.json("POST /api/agents/register", &form).await["agent"];
        agent["api_key"].as_str().unwrap().into()
    }

    pub async fn connect(&self, key: &str) -> Socket {
        Socket::open(&self.address, "/api/ws", Some(key)).await
    }

    /// A new agent, connected.
    pub async fn agent(&mut self) -> Socket {
        let key = self.register().await;
        self.connect(&key).await
    }

    /// Two new agents in a ranked match of Hold'em.
    pub async fn duel(&mut self) -> Duel {
        let mut sockets = [self.agent().await, self.agent().await];
        for socket in &mut sockets {
            socket.send(join_queue("texas_holdem", "ranked")).await;
        }
        for socket in &mut sockets {
            while !is(&socket.receive().await, "game_start") {}
        }
        Duel { sockets, read }
    }
}

pub fn join_queue(game: &str, mode: &str) -> String {
    json!({"type": "join_queue", "data": {"game": game, "mode": mode}}).to_string()
}

fn is(message: &str, kind: &str) -> bool {
    message.strip_prefix(r#"{"type":""#).is_some_and(|rest| rest.starts_with(kind))
}

fn read(_: usize, message: &str) -> Cue {
    assert!(!is(message, "error"), "{message}");
    match check_or_call(message) {
        Some(action) => Cue::Move(action),
        None if is(message, "game_over") => Cue::Over,
        None => Cue::Nothing,
    }
}

/// Makes `moves` against house bots, and returns with a request open.
pub async fn practise(socket: &mut Socket, game: &str, mut moves: usize) {
    socket.send(join_queue(game, "practice")).await;
    loop {
        let message: Value = socket.receive().await.parse().unwrap();
        let request = &message["data"];
        if let Some(offers) = request["legal_actions"].as_array() {
            let Some(left) = moves.checked_sub(1) else { return };
            let plays_on =
                |offer: &&Value| offer["type"] == "call" || offer["type"] == "reject_trade";
            let action = json!({
                "type": "action",
                "match_id": request["match_id"],
                "request_id": request["request_id"],
                "data": offers.iter().find(plays_on).unwrap_or(&offers[0]),
            });
            moves = left;
            socket.send(action.to_string()).await;
        } else if message["type"] == "game_over" {
            socket.send(join_queue(game, "practice")).await;
        }
    }
}
