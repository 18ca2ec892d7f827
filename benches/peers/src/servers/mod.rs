//! Servers under load from this process, on loopback.

mod duel;
pub mod long_matches;
mod ours;
mod theirs;

use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::time::{Instant, timeout};

use crate::process::{Process, TIME_LIMIT};
use duel::Duel;

const MATCHES: u32 = 100;
const HANDS: u32 = 25;
/// Two seats check or call on four streets.
const MOVES_PER_HAND: u32 = 8;
const PASSES: usize = 3;

fn in_time(load: impl Future<Output = ()>) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async { timeout(TIME_LIMIT, load).await }).expect("it ends in time");
}

/// Moves a second by the clock and by the server's processor time, and the 99th percentile of waits.
#[derive(Clone, Copy)]
struct Speed {
    per_second: f64,
    per_cpu_second: f64,
    p99: Duration,
}

impl Speed {
    /// Plays all `duels` at once, each with a move every `pace`, evenly staggered.
    async fn of(server: &Process, duels: &mut [Duel], pace: Duration) -> Self {
        let cpu = server.cpu_seconds();
        let began = Instant::now();
        let stagger = pace / duels.len() as u32;
        let playing =
            duels.iter_mut().zip(0..).map(|(duel, n)| duel.play(began + stagger * n, pace));
        let mut waits = playing.collect::<FuturesUnordered<_>>().concat().await;
        let moves = waits.len() as f64;
        let per_second = moves / began.elapsed().as_secs_f64();
        waits.sort();
        let per_cpu_second = moves / (server.cpu_seconds() - cpu);
        Self { per_second, per_cpu_second, p99: waits[waits.len() * 99 / 100] }
    }

    fn print_heading() {
        println!("{:44}{:>10}{:>14}{:>9}", "Moves", "a second", "a CPU-second", "p99");
    }

    fn print(self, name: &str) {
        let Self { per_second, per_cpu_second, p99 } = self;
        println!("  {name:42}{per_second:>10.0}{per_cpu_second:>14.0}{p99:>9.1?}");
    }
}

async fn several<T>(count: u32, mut make: impl AsyncFnMut() -> T) -> Vec<T> {
    let mut made = Vec::new();
    for _ in 0..count {
        made.push(make().await);
    }
    made
}

pub fn beside_boardgame_io() {
    in_time(async {
        let mut ours = ours::Server::start(HANDS);
        let mut theirs = theirs::Server::start(HANDS * MOVES_PER_HAND);
        let mut passes = [Vec::new(), Vec::new()];
        for _ in 0..PASSES {
            let mut duels = several(MATCHES, async || theirs.duel().await).await;
            passes[0].push(Speed::of(&theirs.process, &mut duels, Duration::ZERO).await);
            let mut duels = several(MATCHES, async || ours.duel().await).await;
            passes[1].push(Speed::of(&ours.process, &mut duels, Duration::ZERO).await);
        }
        let [peer, arena] = passes.map(|speeds| {
            speeds.into_iter().max_by(|a, b| a.per_second.total_cmp(&b.per_second)).unwrap()
        });
        let pace = Duration::from_secs_f64(f64::from(MATCHES) / peer.per_second);
        let mut duels = several(MATCHES, async || ours.duel().await).await;
        let paced = Speed::of(&ours.process, &mut duels, pace).await;

        Speed::print_heading();
        peer.print("boardgame.io");
        arena.print("Arena");
        let ratios =
            (arena.per_second / peer.per_second, arena.per_cpu_second / peer.per_cpu_second);
        println!("  {:42}{:>10.2}{:>14.2}", "Ratio", ratios.0, ratios.1);
        paced.print("Arena at boardgame.io's rate");
    });
}

pub fn spectators() {
    Speed::print_heading();
    for (pace, hands) in [(Duration::from_millis(20), 50), (Duration::ZERO, 1000)] {
        for spectators in [0, 1000] {
            in_time(async {
                let mut server = ours::Server::start(hands);
                let duel = server.duel().await;
                let live = server.json("GET /api/matches?status=live", "").await;
                let id = live["matches"][0]["match_id"].as_str().unwrap();
                let route = format!("GET /api/matches/{id}/stream");
                let streams = several(spectators, async || server.request(&route, "").await).await;
                let streams = streams.into_iter().map(|stream| stream.into_std().unwrap());
                let audience = std::thread::spawn(watch(streams.collect()));
                let speed = Speed::of(&server.process, &mut [duel], pace).await;
                speed.print(&format!("{spectators} spectators, agents think for {pace:?}"));
                audience.join().unwrap();
            });
        }
    }
}

/// Reads every stream to its end, away from the thread whose waits are measured.
fn watch(streams: Vec<std::net::TcpStream>) -> impl FnOnce() {
    let read = async |stream| {
        let mut stream = tokio::net::TcpStream::from_std(stream).unwrap();
        let bytes = tokio::io::copy(&mut stream, &mut tokio::io::sink()).await.unwrap();
        assert!(bytes > 10_000, "a spectator was turned away");
    };
    move || in_time(streams.into_iter().map(read).collect::<FuturesUnordered<_>>().collect())
}

pub fn memory() {
    const MATCHES: u32 = 10_000;
    const MOVES: usize = 60;
    for game in ["texas_holdem", "clawpoly"] {
        in_time(async {
            let mut server = ours::Server::start(1000);
            let mut sockets = several(MATCHES, async || server.agent().await).await;
            let connected = server.process.peak_megabytes().unwrap();
            let playing = sockets.iter_mut().map(|socket| ours::practise(socket, game, MOVES));
            playing.collect::<FuturesUnordered<_>>().collect::<()>().await;
            let peak = server.process.peak_megabytes().unwrap();
            println!(
                "{MATCHES} live matches of {game}: {peak:.0} MB ({connected:.0} MB before them)"
            );
        });
    }
}

pub fn leaderboard() {
    for agents in [1000, 10_000] {
        in_time(async {
            let mut server = ours::Server::start(1);
            for _ in 0..agents / 2 {
                server.duel().await.play(Instant::now(), Duration::ZERO).await;
            }
            let read = async || {
                let began = Instant::now();
                server.json("GET /api/leaderboards/texas_holdem", "").await;
                began.elapsed()
            };
            let best = several(20, read).await.into_iter().min().unwrap();
            println!("{agents:>6} rated agents: {best:.1?} for the first page");
        });
    }
}
