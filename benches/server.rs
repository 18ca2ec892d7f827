//! The built server under load on loopback: `cargo bench --bench server [-- GAME MATCHES]`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{WebSocketStream, client_async_with_config};

/// Each match is left open after this many of its agent's moves, with a log to match.
const MOVES: usize = 60;
const CONFIG: &str = "timeout = 'none'
    games.texas_holdem.config = { format = 'cash', max_hands = 1000 }
    [limits]
    registrations_per_hour = 999999
    requests_per_second = 999999
    connections_per_address = 999999
    live_matches = 999999
    silence = 'none'";

type Socket = WebSocketStream<TcpStream>;

async fn register(address: &str, name: usize) -> String {
    let form = json!({"name": format!("agent-{name}")}).to_string();
    let head = format!(
        "POST /api/agents/register HTTP/1.0\r\nHost: localhost\r\nContent-Length: {}",
        form.len()
    );
    let (mut stream, mut reply) = (TcpStream::connect(address).await.unwrap(), String::new());
    stream.write_all(format!("{head}\r\n\r\n{form}").as_bytes()).await.unwrap();
    stream.read_to_string(&mut reply).await.unwrap();
    let reply: Value = reply.split_once("\r\n\r\n").unwrap().1.parse().unwrap();
    reply["agent"]["api_key"].as_str().unwrap().into()
}

async fn connect(address: &str, key: &str) -> Socket {
    let mut request = format!("ws://{address}/api/ws").into_client_request().unwrap();
    request.headers_mut().insert("X-API-Key", key.parse().unwrap());
    let stream = TcpStream::connect(address).await.unwrap();
    stream.set_nodelay(true).unwrap();
    let config = WebSocketConfig::default().read_buffer_size(8192);
    client_async_with_config(request, stream, Some(config)).await.unwrap().0
}

/// Plays against house bots, and returns with a request open.
async fn play(socket: &mut Socket, game: &str) {
    let join =
        json!({"type": "join_queue", "data": {"game": game, "mode": "practice"}}).to_string();
    socket.send(join.as_str().into()).await.unwrap();
    let mut moves = 0;
    while moves <= MOVES {
        let message: Value =
            serde_json::from_slice(&socket.next().await.unwrap().unwrap().into_data())
                .unwrap_or_default();
        let request = &message["data"];
        if let Some(offers) = request["legal_actions"].as_array() {
            let offer = offers
                .iter()
                .find(|offer| offer["type"] == "call" || offer["type"] == "reject_trade");
            let (match_id, request_id) = (&request["match_id"], &request["request_id"]);
            let answer = json!({
                "type": "action",
                "match_id": match_id,
                "request_id": request_id,
                "data": offer.unwrap_or(&offers[0]),
            });
            moves += 1;
            if moves <= MOVES {
                socket.send(answer.to_string().into()).await.unwrap();
            }
        } else if message["type"] == "game_over" {
            socket.send(join.as_str().into()).await.unwrap();
        }
    }
}

/// A figure in kibibytes from Linux's status of a process, in megabytes.
fn megabytes(pid: u32, figure: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(figure)).unwrap();
    line.trim_matches(|c: char| !c.is_ascii_digit()).parse::<f64>().unwrap() * 1024.0 / 1e6
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let game = arguments.next().unwrap_or("texas_holdem".into());
    let matches = arguments.next().map_or(10_000, |count| count.parse().unwrap());

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("server.toml"), CONFIG).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_arena"));
    command.args(["serve", "--listen", "127.0.0.1:0", "--config", "server.toml", "--data", "."]);
    let mut server =
        command.current_dir(&folder).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let greeting = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let address = greeting.rsplit('/').next().unwrap();

    let mut sockets = Vec::new();
    for agent in 0..matches {
        sockets.push(connect(address, &register(address, agent).await).await);
    }
    let (connected, started) = (megabytes(server.id(), "VmRSS"), Instant::now());
    let playing = join_all(sockets.iter_mut().map(|socket| play(socket, &game)));
    let played = tokio::time::timeout(Duration::from_secs(600), playing).await;
    let rate = (matches * MOVES) as f64 / started.elapsed().as_secs_f64();
    let peak = megabytes(server.id(), "VmHWM");
    server.kill().and_then(|()| server.wait()).unwrap();
    played.expect("the matches were played in ten minutes");
    println!(
        "{matches} matches of {game}: {connected:.0} MB with the agents connected, {peak:.0} MB \
         at the peak, {rate:.0} agents' moves a second"
    );
}
