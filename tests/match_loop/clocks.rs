//! Only an agent's own time counts against it.

use std::sync::mpsc;

use arena_core::{Definition, Stream};
use arena_engine::GameType;
use arena_referee::{TimeControl, Timeout};
use tokio::sync::Semaphore;

use super::*;

/// An agent that deals with its requests one after another, taking `think(request_id)` milliseconds.
fn sequential(think: fn(u64) -> u64) -> (SeatedAgent, Inbox) {
    let mut free_at = Instant::now();
    scripted(move |request| {
        let thinking = Duration::from_millis(think(request.request_id.parse().unwrap()));
        free_at = free_at.max(Instant::now()) + thinking;
        let mut answer = pick(request, 1);
        answer["wants"] = json!(["clock"]);
        vec![((free_at - Instant::now()).as_millis() as u64, answer)]
    })
}

fn with_clock(agent: SeatedAgent, clock: &str) -> SeatedAgent {
    let time = TimeControl::new(None, clock.parse().ok(), Timeout(Duration::from_secs(2)));
    SeatedAgent { time, ..agent }
}

#[tokio::test(start_paused = true)]
async fn one_slow_move_costs_one_move() {
    let (agent, _) = sequential(|id| if id % 40 == 2 { 7000 } else { 20 });
    let record = rounds(100, [agent, player("bot:random")]).await;
    assert_eq!(result(&record, 0), (97, 3));
}

#[tokio::test(start_paused = true)]
async fn an_agent_that_is_always_late_or_silent_cannot_hold_its_match_up_for_long() {
    for (think, most_seconds) in [((|_| 19_000) as fn(u64) -> u64, 30), (|_| 9_999_999, 24)] {
        let (agent, inbox) = sequential(think);
        let record = rounds(100, [agent, player("bot:random")]).await;
        assert_eq!(result(&record, 0), (0, 100));
        assert!(inbox.of("game_over")[0].0 / 1000 <= most_seconds);
    }
}

#[tokio::test(start_paused = true)]
async fn a_seat_that_was_given_up_on_plays_again_once_it_answers() {
    let (sleeper, _) = sequential(|id| if id == 1 { 30_500 } else { 0 });
    let (steady, _) = sequential(|_| 1000);
    let record = rounds(12, [sleeper, steady]).await;
    assert_eq!([result(&record, 0), result(&record, 1)], [(3, 9), (12, 0)]);
}

#[tokio::test(start_paused = true)]
async fn a_time_bank_pays_for_a_long_think_and_is_shown_to_those_who_ask() {
    let (asker, inbox) = sequential(|id| if id == 2 { 7000 } else { 20 });
    let (other, other_inbox) = scripted(|request| vec![(0, pick(request, 1))]);
    let record = rounds(3, [asker, other].map(|agent| with_clock(agent, "30s+100ms"))).await;
    assert_eq!(result(&record, 0), (3, 0));
    assert_eq!(inbox.field("action_request", "timeout_ms"), [30_000, 30_080, 23_180]);
    let shown = |bank_ms| json!({"bank_ms": bank_ms, "increment_ms": 100});
    assert_eq!(inbox.field("action_request", "clock"), [Value::Null, shown(30_080), shown(23_180)]);
    assert!(!other_inbox.text().contains("bank_ms"));
}

#[tokio::test(start_paused = true)]
async fn an_empty_bank_leaves_only_the_increment() {
    for (clock, score_and_faults) in [("1s+100ms", (9, 1)), ("1s", (1, 9))] {
        let (agent, _) = sequential(|id| if id == 2 { 3000 } else { 20 });
        let record = rounds(10, [with_clock(agent, clock), player("bot:random")]).await;
        assert_eq!(result(&record, 0), score_and_faults, "{clock}");
    }
}

#[tokio::test(start_paused = true)]
async fn time_in_which_arena_was_stopped_is_charged_to_nobody() {
    // One answer is waiting when Arena goes on. The other agent was stopped too, and answers later.
    let (waiting, _) = sequential(|_| 60);
    let (stopped, _) = sequential(|_| 60_500);
    let stop_for_a_minute = async {
        tokio::time::sleep(Duration::from_millis(50)).await;
        tokio::time::advance(Duration::from_secs(60)).await;
    };
    let (record, ()) = tokio::join!(rounds(1, [waiting, stopped]), stop_for_a_minute);
    assert_eq!([result(&record, 0), result(&record, 1)], [(1, 0), (1, 0)]);
    assert!(record.summary.header.seats.iter().all(|seat| seat.thinking.micros < 1_000_000));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_built_in_bot_that_thinks_leaves_the_runtime_to_others() {
    // The bot moves only once another task has run, which it could not on the bot's own thread.
    let bot = |_: &game::View, _: &[game::Action], _: &mut Stream| {
        let (sender, number) = mpsc::channel();
        tokio::spawn(async move { sender.send(9) });
        game::Action::Pick { number: number.recv_timeout(Duration::from_secs(20)).unwrap_or(0) }
    };
    let game = GameType::from(Definition::<game::Picks>::new("picks", 2..=2).bot("patient", bot));
    let playing = tokio::spawn(async move {
        let setup = game.set_up(json!({"rounds": 1}).as_object().unwrap(), 2).unwrap();
        let permits = Semaphore::new(1);
        let options = Options { thinking_permits: Some(&permits), ..Options::default() };
        play_at(&setup, [player("bot:patient"), player("bot:random")], options).await
    });
    assert_eq!(result(&playing.await.unwrap().unwrap(), 0), (9, 0));
}
