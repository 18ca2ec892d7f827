//! The match loop and tournaments, with a test game and scripted agents on a simulated clock.

mod answers;
mod clocks;
mod game;
mod open_engine;
mod programs;
mod replays;
mod tournaments;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use arena_agents::llm::Models;
use arena_agents::match_loop::{MatchError, Options, new_header, play};
use arena_agents::{Agent, AgentSpec, CannotStart, SeatedAgent};
use arena_core::Seed;
use arena_engine::{Entry, Setup};
use arena_protocol::{ActionRequest, ClientMessage, ServerMessage};
use arena_referee::{Incoming, Record};
use async_trait::async_trait;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until};

/// The messages with which an agent answers a request, each after so many milliseconds. `leave_queue` has
/// no place in a match, so here it stands for reconnecting.
type Script = Box<dyn FnMut(&ActionRequest) -> Vec<(u64, Value)> + Send>;

/// What an agent was sent, each with the millisecond of its arrival.
#[derive(Clone, Default)]
struct Inbox(Arc<Mutex<Vec<(u128, Value)>>>);

struct Scripted {
    script: Script,
    inbox: Inbox,
    outbox: Vec<(Instant, Value)>,
    started: Instant,
}

#[async_trait]
impl Agent for Scripted {
    fn begin(&mut self, _: &Seed) -> Result<(), CannotStart> {
        Ok(())
    }

    fn send(&mut self, message: ServerMessage) {
        self.inbox.0.lock().unwrap().push((self.started.elapsed().as_millis(), json!(message)));
        if let ServerMessage::ActionRequest(request) = message {
            let due = |(ms, reply)| (Instant::now() + Duration::from_millis(ms), reply);
            self.outbox.extend((self.script)(&request).into_iter().map(due));
            self.outbox.sort_by_key(|(due, _)| *due);
        }
    }

    async fn receive(&mut self) -> Result<Incoming, CannotStart> {
        match self.outbox.first() {
            Some((due, _)) if *due <= Instant::now() => {}
            Some((due, _)) => sleep_until(*due).await,
            None => std::future::pending().await,
        }
        Ok(match ClientMessage::parse(self.outbox.remove(0).1.to_string().as_bytes()) {
            Ok(ClientMessage::Action(reply)) => Incoming::Action(reply),
            Ok(ClientMessage::LeaveQueue) => Incoming::Reconnected,
            other => Incoming::Malformed(other.unwrap_err().to_string()),
        })
    }
}

impl Inbox {
    /// The arrival and the data of each message of one type.
    fn of(&self, kind: &str) -> Vec<(u128, Value)> {
        let messages = self.0.lock().unwrap();
        let wanted = messages.iter().filter(|(_, message)| message["type"] == kind);
        wanted.map(|(ms, message)| (*ms, message["data"].clone())).collect()
    }

    fn field(&self, kind: &str, key: &str) -> Vec<Value> {
        self.of(kind).iter().map(|(_, data)| data[key].clone()).collect()
    }

    fn text(&self) -> String {
        json!(self.0.lock().unwrap().iter().map(|(_, message)| message).collect::<Vec<_>>())
            .to_string()
    }
}

/// An agent with two seconds a move.
fn scripted(
    script: impl FnMut(&ActionRequest) -> Vec<(u64, Value)> + Send + 'static,
) -> (SeatedAgent, Inbox) {
    let inbox = Inbox::default();
    let agent = Scripted {
        script: Box::new(script),
        inbox: inbox.clone(),
        outbox: Vec::new(),
        started: Instant::now(),
    };
    (SeatedAgent { agent: Some(Box::new(agent)), ..player("cmd:scripted") }, inbox)
}

fn player(spec: &str) -> SeatedAgent {
    spec.parse::<AgentSpec>().unwrap().seated(&models())
}

fn models() -> Models {
    Models::new(Default::default(), None)
}

fn reply(request: &ActionRequest, action: Value) -> Value {
    json!({
        "type": "action",
        "match_id": request.match_id,
        "request_id": request.request_id,
        "data": action,
    })
}

fn pick(request: &ActionRequest, number: u32) -> Value {
    reply(request, json!({"type": "pick", "data": {"number": number}}))
}

const SEED: u64 = 7;

async fn run<const N: usize>(
    config: Value,
    players: [SeatedAgent; N],
    options: Options<'_>,
) -> Result<Record, MatchError> {
    let setup = game::picks().set_up(config.as_object().unwrap(), N).unwrap();
    play_at(&setup, players, options).await
}

async fn play_at<const N: usize>(
    setup: &Setup,
    mut players: [SeatedAgent; N],
    options: Options<'_>,
) -> Result<Record, MatchError> {
    let seats = players.iter().map(|player| player.record.clone()).collect();
    play(setup, new_header(setup, Seed::from_number(SEED), seats), &mut players.each_mut(), options)
        .await
}

async fn rounds<const N: usize>(rounds: u32, players: [SeatedAgent; N]) -> Record {
    run(json!({"rounds": rounds}), players, Options::default()).await.unwrap()
}

/// The score and the faults of a seat.
fn result(record: &Record, seat: usize) -> (i64, u32) {
    (
        record.summary.result.standings[seat].payoff.get() as i64,
        record.summary.header.seats[seat].faults,
    )
}

fn fault_codes(record: &Record) -> Vec<String> {
    let code = |entry| if let Entry::Fault { code, .. } = entry { Some(code) } else { None };
    record.log.lines().filter_map(|line| code(line.into_owned().entry)).collect()
}
