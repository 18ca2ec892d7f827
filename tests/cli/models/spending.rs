//! Budgets, estimates, and tournaments that are resumed.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::*;

const TOURNAMENT: &str = "tournament --game texas_holdem --game clawpoly --set \
    texas_holdem.max_hands=3 --set clawpoly.max_turns=4 --agent \
    'm=llm:openai/m?input_price=1&output_price=20' --agent bot:house --blocks 4 --seed 1";

fn unbroken() -> (Value, usize) {
    let stub = Stub::new(plays);
    (json(&Arena::new(), &stub, TOURNAMENT)["games"].take(), stub.requests().len())
}

fn resume(arena: &Arena) -> String {
    format!(
        "tournament --resume {}",
        arena.json("list tournaments")[0]["tournament_id"].as_str().unwrap()
    )
}

#[test]
fn a_budget_stops_a_tournament_after_whole_rounds_and_resuming_pays_for_no_reply_twice() {
    let ((standings, calls), arena, stub) = (unbroken(), Arena::new(), Stub::new(plays));
    // A call costs 0.2 cents.
    let stopped = json(
        &arena,
        &stub,
        &format!("{TOURNAMENT} --jobs 2 --budget {}usd", (calls * 3 / 5) as f64 * 0.002 - 0.001),
    );
    assert!(
        (calls * 3 / 5..=calls * 3 / 5 + 1).contains(&stub.requests().len()),
        "only a call in flight goes over"
    );
    let blocks = [("texas_holdem", 2), ("clawpoly", 4)]
        .map(|(game, seats)| stopped["games"][game][0]["matches"].as_u64().unwrap() / seats);
    assert!(blocks[0] == blocks[1] && (1..4).contains(&blocks[0]) && stopped["ending"] == "budget");

    let paid = stub.requests().len();
    assert!(
        run(&arena, &stub, &resume(&arena)).stderr.contains("The budget is used up")
            && stub.requests().len() == paid
    );
    assert_eq!(json(&arena, &stub, &format!("{} --budget 9m", resume(&arena)))["games"], standings);
    assert_eq!(stub.requests().len(), calls);
}

#[test]
fn an_outage_suspends_a_tournament_and_costs_the_model_nothing() {
    let ((standings, calls), arena, is_up) =
        (unbroken(), Arena::new(), Arc::new(AtomicBool::new(false)));
    let recovered = is_up.clone();
    let answered = Arc::new(AtomicUsize::new(0));
    let count = answered.clone();
    let stub = Stub::new(move |request| {
        match request.number < calls / 2 || recovered.load(Ordering::SeqCst) {
            true => (count.fetch_add(1, Ordering::SeqCst), plays(request)).1,
            false => ("503 -\r\nRetry-After: 999", String::new()),
        }
    });
    let run = run(&arena, &stub, TOURNAMENT);
    assert!(
        run.code == 1 && run.stderr.contains("suspended") && run.stderr.contains(&resume(&arena)),
        "{}",
        run.stderr
    );

    is_up.store(true, Ordering::SeqCst);
    assert_eq!(json(&arena, &stub, &resume(&arena))["games"], standings);
    assert_eq!(
        (answered.load(Ordering::SeqCst), column(&arena.json("list tournaments"), "finished")),
        (calls, vec![json!(true)])
    );
}

#[test]
fn a_dry_run_calls_nobody_and_comes_near_the_real_count() {
    let arena = Arena::new();
    let stub = Stub::new(plays);
    let line = "tournament --game texas_holdem --set texas_holdem.max_hands=10 --agent \
        'llm:openai/m?input_price=1&output_price=20' --agent bot:caller --blocks 3 --seed 1";
    let estimate = arena.json(&format!("{line} --dry-run"));
    assert!(estimate["matches"] == 6 && !arena.path("data").exists());
    json(&arena, &stub, line);
    let characters: usize = stub.requests().iter().flat_map(prompt).map(|text| text.len()).sum();
    let [calls, input, output, usd] = ["calls", "input_tokens", "output_tokens", "usd"]
        .map(|key| estimate["models"][0][key].as_f64().unwrap());
    assert!(
        (0.5..2.0).contains(&(calls / stub.requests().len() as f64))
            && (0.5..2.0).contains(&(3.0 * input / characters as f64))
    );
    assert!((usd - (input + 20.0 * output) / 1e6).abs() < 1e-6);
}

#[test]
fn calls_to_one_provider_are_limited_however_many_jobs_there_are() {
    let in_flight = AtomicUsize::new(0);
    let most = Arc::new(AtomicUsize::new(0));
    let peak = most.clone();
    let stub = Stub::new(move |request| {
        peak.fetch_max(in_flight.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        std::thread::sleep(Duration::from_millis(10));
        in_flight.fetch_sub(1, Ordering::SeqCst);
        plays(request)
    });
    json(
        &Arena::new(),
        &stub,
        "tournament --game texas_holdem --set texas_holdem.max_hands=2 --agent llm:openai/a \
         --agent llm:openai/b --blocks 8 --jobs 8 --concurrency 2",
    );
    assert_eq!(most.load(Ordering::SeqCst), 2);
}

#[test]
fn a_call_that_waited_in_line_does_not_begin_once_the_budget_is_spent() {
    let stub = Stub::new(plays);
    run(&Arena::new(), &stub, &format!("{TOURNAMENT} --jobs 8 --concurrency 1 --budget 1000"));
    assert_eq!(stub.requests().len(), 1);
}

#[test]
fn stored_replies_outlast_a_change_of_prices() {
    let ((_, calls), arena, stub) = (unbroken(), Arena::new(), Stub::new(plays));
    run(&arena, &stub, &format!("{TOURNAMENT} --budget 3k"));
    let dearer = "--agent 'm=llm:openai/m?input_price=2&output_price=30' --agent bot:house";
    json(&arena, &stub, &format!("{} {dearer} --budget 9m", resume(&arena)));
    assert_eq!(stub.requests().len(), calls);
}
