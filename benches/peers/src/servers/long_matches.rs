//! What a long match costs a server: to show when it is over, and to come back to while it goes on.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;
use tokio::io::AsyncReadExt;
use tokio::time::{Instant, sleep};

use super::duel::Socket;
use super::ours::{Server, join_queue};
use super::{in_time, several};
use crate::pipes::check_or_call;

const VIEWERS: usize = 10;

pub fn viewers() {
    in_time(async {
        let server = Server::start(1);
        // With so much cash nobody goes bankrupt.
        let exhibition = json!({
            "game": "monopoly",
            "agents": ["bot:shark", "bot:professor", "bot:hustler", "bot:turtle"],
            "config": {"starting_cash": 100_000},
            "seed": "1",
            "pace_ms": 0,
        });
        let started = server.json("POST /api/matches", &exhibition.to_string()).await;
        let route = format!("GET /api/matches/{}", started["match_id"].as_str().unwrap());
        while server.json(&route, "").await["status"] == "live" {
            sleep(Duration::from_millis(100)).await;
        }
        let turns = server.json(&route, "").await["turns"].take();

        let before = server.process.cpu_seconds();
        let watch = async |_| {
            let mut steps = String::new();
            let mut stream = server.request(&format!("{route}/timeline"), "").await;
            stream.read_to_string(&mut steps).await.unwrap();
            assert!(steps.contains("event: over"), "a viewer was turned away");
        };
        join_all((0..VIEWERS).map(watch)).await;
        let used = server.process.cpu_seconds() - before;
        println!("{VIEWERS} viewers of {turns} turns: {used:.2} s of processor time");
    });
}

pub fn reconnecting() {
    in_time(async {
        let mut server = Server::start(10_000);
        let key = server.register().await;
        let mut socket = server.connect(&key).await;
        socket.send(join_queue("texas_holdem", "practice")).await;
        let mut answer = next_answer(&mut socket).await;
        let mut moves = 0;
        for stop in [10, 400, 4000] {
            while moves < stop {
                socket.send(answer).await;
                answer = next_answer(&mut socket).await;
                moves += 1;
            }
            let reconnect = async || {
                let began = Instant::now();
                socket = server.connect(&key).await;
                answer = next_answer(&mut socket).await;
                began.elapsed()
            };
            let best = several(5, reconnect).await.into_iter().min().unwrap();
            println!("After {moves:>4} moves: {best:.1?} from connecting to the request");
        }
    });
}

async fn next_answer(socket: &mut Socket) -> String {
    loop {
        if let Some(answer) = check_or_call(&socket.receive().await) {
            return answer;
        }
    }
}
