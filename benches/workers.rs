//! How much sooner eight workers finish than one, with an agent that thinks for 50 ms:
//! `cargo bench --bench workers`. It starts `nats-server` on loopback.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const AGENT: &str = "mine=cmd:python3 tests/agents/actor.py ponders /dev/null 0.05";
const TOURNAMENT: &str = "tournament --game texas_holdem --set texas_holdem.max_hands=3 --blocks 240 \
    --seed 1 --agent bot:caller --persistent mine";

fn main() {
    let [one, eight] = [1, 8].map(seconds_with);
    println!(
        "1 worker: {one:.1} s; 8 workers: {eight:.1} s, which is {:.2} times sooner",
        one / eight
    );
}

fn seconds_with(workers: usize) -> f64 {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let address = TcpListener::bind("127.0.0.1:0")
        .and_then(|free| free.local_addr())
        .expect("a port is free");
    let start = |command: &mut Command| {
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("it starts")
    };
    let mut broker = Command::new("nats-server");
    broker
        .args(["-js", "-a", "127.0.0.1", "-p", &address.port().to_string(), "-sd"])
        .arg(folder.path());
    let mut helpers = vec![start(&mut broker)];
    while TcpStream::connect(address).is_err() {
        std::thread::sleep(Duration::from_millis(10));
    }
    let arena = |words: &str| -> Child {
        let mut arena = Command::new(env!("CARGO_BIN_EXE_arena"));
        arena.args(words.split(' ')).args([AGENT, "--nats", &format!("nats://{address}")]);
        start(arena.env("ARENA_DATA", folder.path()))
    };
    helpers.extend((0..workers).map(|_| arena("worker --jobs 1 --allow")));

    let began = Instant::now();
    assert!(arena(&format!("{TOURNAMENT} --agent")).wait().is_ok_and(|status| status.success()));
    let seconds = began.elapsed().as_secs_f64();
    for helper in helpers.iter_mut().rev() {
        helper.kill().and_then(|()| helper.wait()).expect("it ends");
    }
    seconds
}
