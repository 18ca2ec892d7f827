//! boardgame.io's server, and as much of Socket.IO as playing on it takes.

use std::process::Command;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::duel::{Cue, Duel, Socket};
use crate::process::Process;

const EVENT: &str = "42/duel,";

pub struct Server {
    pub process: Process,
    address: String,
    matches: u32,
}

impl Server {
    pub fn start(moves: u32) -> Self {
        let mut node = Command::new("node");
        node.arg("benches/peers/boardgame.io/server.js");
        let mut process =
            Process::start(node.env("NODE_ENV", "production").env("MOVES", moves.to_string()));
        Self { address: process.address(), process, matches: 0 }
    }

    pub async fn duel(&mut self) -> Duel {
        self.matches += 1;
        Duel { sockets: [self.sit(0).await, self.sit(1).await], read }
    }

    async fn sit(&self, seat: usize) -> Socket {
        let path = "/socket.io/?EIO=4&transport=websocket";
        let mut socket = Socket::open(&self.address, path, None).await;
        socket.send("40/duel,".into()).await;
        while !socket.receive().await.starts_with("40") {}
        socket.send(format!(r#"{EVENT}["sync","{}","{seat}",null,2]"#, self.matches)).await;
        socket
    }
}

#[derive(Deserialize)]
struct Synced {
    state: State,
}

#[derive(Deserialize)]
struct State {
    #[serde(rename = "_stateID")]
    id: u32,
    ctx: Context,
}

#[derive(Deserialize)]
struct Context {
    #[serde(rename = "playOrderPos")]
    to_move: usize,
    gameover: Option<IgnoredAny>,
}

fn read(seat: usize, message: &str) -> Cue {
    let event = message.strip_prefix(EVENT).unwrap_or(message);
    let (id, state) = if event == "2" {
        return Cue::Reply("3".into());
    } else if event.starts_with(r#"["sync""#) {
        let (_, id, Synced { state }): (&str, &str, _) = serde_json::from_str(event).unwrap();
        (id, state)
    } else if event.starts_with(r#"["update""#) {
        let (_, id, state, _): (&str, _, _, IgnoredAny) = serde_json::from_str(event).unwrap();
        (id, state)
    } else {
        return Cue::Nothing;
    };
    match state.ctx {
        Context { gameover: Some(_), .. } => Cue::Over,
        Context { to_move, .. } if to_move != seat => Cue::Nothing,
        _ => Cue::Move(format!(
            r#"{EVENT}["update",{{"type":"MAKE_MOVE","payload":{{"type":"call","args":[],"playerID":"{seat}"}}}},{},"{id}","{seat}"]"#,
            state.id
        )),
    }
}
