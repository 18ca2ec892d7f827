//! What confinement adds to the start of a program.

use std::process::{Command, Stdio};

use crate::pipes::AS_AGENT;
use crate::process::{Process, arena, best_of};

const STARTS: u32 = 1000;

pub fn run() {
    let me = std::env::current_exe().unwrap();
    // A match of one hand leaves little but the start, and a persistent program shows how little.
    let tournament = |flags: &str| {
        let mut arena = arena(&format!(
            "tournament --game texas_holdem --set texas_holdem.max_hands=1 --blocks {} --jobs 1 \
             --agent bot:caller {flags} --agent",
            STARTS / 2
        ));
        Process::start(arena.arg(format!("mine=cmd:{me:?} {AS_AGENT}"))).finish();
    };
    let bare = || {
        for _ in 0..STARTS {
            let status = Command::new(&me).arg(AS_AGENT).stdin(Stdio::null()).status();
            assert!(status.unwrap().success());
        }
    };
    let confined = || tournament("");
    let trusted = || tournament("--trusted mine");
    let persistent = || tournament("--persistent mine");
    let [confined, trusted, persistent, bare] =
        best_of(5, [&confined, &trusted, &persistent, &bare])
            .map(|seconds| seconds * 1e3 / f64::from(STARTS));
    println!(
        "A start: {:.1} ms confined, {:.1} ms trusted, {bare:.1} ms without Arena",
        confined - persistent,
        trusted - persistent
    );
}
