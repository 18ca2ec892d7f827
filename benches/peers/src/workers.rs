//! How much sooner eight workers finish than one, with an agent that thinks for 50 ms.

use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::time::Duration;

use crate::process::{Process, arena, seconds};

const AGENT: &str = "mine=cmd:python3 tests/agents/actor.py ponders /dev/null 0.05";
const TOURNAMENT: &str = "tournament --game texas_holdem --set texas_holdem.max_hands=3 --blocks 240 \
    --seed 1 --agent bot:caller --persistent mine --agent";

pub fn run() {
    let [one, eight] = [1, 8].map(seconds_with);
    println!("1 worker: {one:.1} s. 8 workers: {eight:.1} s. Ratio: {:.2}", one / eight);
}

fn seconds_with(workers: usize) -> f64 {
    let streams = tempfile::tempdir().unwrap();
    let address = TcpListener::bind("127.0.0.1:0").and_then(|free| free.local_addr()).unwrap();
    let mut broker = Command::new("nats-server");
    broker.args(["-js", "-a", "127.0.0.1", "-p", &address.port().to_string(), "-sd"]);
    let _broker = Process::start(broker.arg(streams.path()));
    let is_up = (0..500).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        TcpStream::connect(address).is_ok()
    });
    assert!(is_up, "nats-server does not listen");

    let url = format!("nats://{address}");
    let start = |words| Process::start(arena(words).args([AGENT, "--nats", &url]));
    let _workers: Vec<_> = (0..workers).map(|_| start("worker --jobs 1 --allow")).collect();
    seconds(|| _ = start(TOURNAMENT).finish())
}
