//! A `cmd:` agent that answers at once, beside a line that `cat` echoes.

use std::io::{BufRead, BufReader, Write, stdin, stdout};
use std::process::{Command, Stdio};

use crate::process::{Process, arena, best_of};

/// The argument that makes this program the agent.
pub const AS_AGENT: &str = "--agent";
const BLOCKS: u32 = 100;
/// Heads-up against a caller it moves once on each street, in both legs of 100 hands.
const ROUND_TRIPS: u32 = BLOCKS * 2 * 100 * 4;
/// About as long as a request.
const LINE_BYTES: usize = 1200;

pub fn run() {
    let me = std::env::current_exe().unwrap();
    let tournament = || {
        let mut arena = arena(&format!(
            "tournament --game texas_holdem --blocks {BLOCKS} --jobs 1 --agent bot:caller \
             --persistent mine --agent"
        ));
        Process::start(arena.arg(format!("mine=cmd:{me:?} {AS_AGENT}"))).finish();
    };
    let [ours, echo] =
        best_of(5, [&tournament, &echo]).map(|seconds| seconds * 1e6 / f64::from(ROUND_TRIPS));
    println!("A move: {ours:.1} µs. An echo: {echo:.1} µs. Ratio: {:.2}", ours / echo);
}

fn echo() {
    let mut cat = Command::new("cat").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut to = cat.stdin.take().unwrap();
    let mut from = BufReader::new(cat.stdout.take().unwrap());
    let mut line = "x".repeat(LINE_BYTES) + "\n";
    for _ in 0..ROUND_TRIPS {
        to.write_all(line.as_bytes()).unwrap();
        line.clear();
        from.read_line(&mut line).unwrap();
    }
    drop(to);
    cat.wait().unwrap();
}

/// Checks or calls, and reads no more of a request than that takes.
pub fn answer_at_once() {
    for line in stdin().lines().map(Result::unwrap) {
        if let Some(reply) = check_or_call(&line) {
            stdout().write_all((reply + "\n").as_bytes()).unwrap();
        }
    }
}

pub fn check_or_call(message: &str) -> Option<String> {
    let request = message.strip_prefix(r#"{"type":"action_request","data":{"#)?;
    let (ids, rest) = request.split_once(r#","state":"#)?;
    let (_, offers) = rest.split_once(r#""legal_actions":"#)?;
    let may_check = offers.split_once(']')?.0.contains("check");
    let kind = if may_check { "check" } else { "call" };
    Some(format!(r#"{{"type":"action",{ids},"data":{{"type":"{kind}"}}}}"#))
}
