//! Deadlines, retries, talk, secrecy and the gate.

use arena_agents::match_loop::Gate;
use arena_referee::{GateState, OnFault};

use super::*;

#[tokio::test(start_paused = true)]
async fn sealed_moves_are_asked_for_at_once_and_played_in_seat_order() {
    let (slow, slow_inbox) = scripted(|request| vec![(1500, pick(request, 3))]);
    let (quick, quick_inbox) = scripted(|request| vec![(1000, pick(request, 5))]);
    let record = rounds(2, [slow, quick]).await;
    for inbox in [slow_inbox, quick_inbox] {
        assert_eq!(
            inbox.of("action_request").iter().map(|(ms, _)| *ms).collect::<Vec<_>>(),
            [0, 1500]
        );
    }
    let movers = record.log.lines().filter_map(|line| match line.entry {
        Entry::Action { seat, .. } => Some(seat.index()),
        _ => None,
    });
    assert_eq!(movers.collect::<Vec<_>>(), [0, 1, 0, 1]);
    assert_eq!([result(&record, 0), result(&record, 1)], [(6, 0), (10, 0)]);
}

#[tokio::test(start_paused = true)]
async fn a_refused_answer_gets_the_reason_and_two_more_tries_in_the_time_left() {
    let (agent, inbox) = scripted(|request| {
        let answer = match request.request_id.as_str() {
            "1" => pick(request, 10),
            "2" => json!({"type": "action"}),
            _ => pick(request, 4),
        };
        vec![(300, answer)]
    });
    let record = rounds(1, [agent, player("bot:random")]).await;
    assert_eq!(result(&record, 0), (4, 0));
    assert_eq!(inbox.field("error", "code"), ["too_high", "malformed_message"]);
    assert_eq!(inbox.field("action_request", "retries_left"), [Value::Null, json!(1), json!(0)]);
    assert_eq!(inbox.field("action_request", "timeout_ms"), [2000, 1700, 1400]);
    assert!(
        inbox.field("action_request", "retry_reason")[1].as_str().unwrap().contains("pick 0 to 9")
    );
}

#[tokio::test(start_paused = true)]
async fn three_refusals_are_one_fault_and_the_default_or_a_bot_action() {
    let stubborn = || scripted(|request| vec![(0, pick(request, 10))]);
    let (agent, inbox) = stubborn();
    let record = rounds(20, [agent, player("bot:random")]).await;
    assert_eq!((result(&record, 0), inbox.of("action_request").len()), ((0, 20), 60));

    let options = Options { on_fault: OnFault::Random, ..Options::default() };
    let record =
        run(json!({"rounds": 20}), [stubborn().0, player("bot:random")], options).await.unwrap();
    assert!(matches!(result(&record, 0), (1.., 20)));
}

#[tokio::test(start_paused = true)]
async fn a_schema_violation_names_its_path() {
    let (agent, inbox) = scripted(|request| {
        vec![(0, reply(request, json!({"type": "pick", "data": {"number": 1.5}})))]
    });
    rounds(1, [agent, player("bot:random")]).await;
    assert_eq!(inbox.field("error", "code")[0], "invalid_action");
    assert!(
        inbox.field("error", "message")[0].as_str().unwrap().contains("/data/number: 1.5 is not")
    );
}

#[tokio::test(start_paused = true)]
async fn an_action_sent_twice_is_applied_once() {
    let (agent, inbox) = scripted(|request| vec![(10, pick(request, 1)), (10, pick(request, 9))]);
    let record = rounds(3, [agent, player("bot:random")]).await;
    assert_eq!(result(&record, 0), (3, 0));
    assert_eq!(inbox.field("action_stale", "request_id"), ["1", "2"]);
}

#[tokio::test(start_paused = true)]
async fn a_late_answer_is_refused_at_once_and_never_applied_to_the_next_request() {
    let (agent, inbox) = scripted(|request| match request.request_id.as_str() {
        "1" => vec![(2500, pick(request, 9))],
        _ => vec![(1000, pick(request, 1))],
    });
    let record = rounds(2, [agent, player("bot:random")]).await;
    assert_eq!((result(&record, 0), fault_codes(&record)), ((1, 1), vec!["timeout".into()]));
    assert_eq!(inbox.of("action_stale")[0].0, 2500);
}

#[tokio::test(start_paused = true)]
async fn an_answer_under_another_match_id_is_not_applied() {
    let (agent, inbox) = scripted(|request| {
        let mut forged = pick(request, 9);
        forged["match_id"] = json!(uuid::Uuid::nil());
        vec![(0, if request.retry.is_some() { pick(request, 2) } else { forged })]
    });
    assert_eq!(result(&rounds(1, [agent, player("bot:random")]).await, 0), (2, 0));
    assert_eq!(inbox.field("error", "code"), ["wrong_match"]);
}

#[tokio::test(start_paused = true)]
async fn a_flood_of_stale_answers_costs_only_its_sender() {
    let (flooder, inbox) = scripted(|request| {
        let mut stale = pick(request, 9);
        stale["request_id"] = "0".into();
        vec![(0, stale); 1000]
    });
    let (steady, _) = scripted(|request| vec![(100, pick(request, 1))]);
    let record = rounds(2, [flooder, steady]).await;
    assert_eq!(
        (fault_codes(&record), result(&record, 1)),
        (vec!["too_many_messages".into(); 2], (2, 0))
    );
    assert_eq!(inbox.of("action_stale").len(), 64);
}

#[tokio::test(start_paused = true)]
async fn talk_reaches_everyone_as_one_short_line_and_thoughts_reach_nobody() {
    let (talker, _) = scripted(|request| {
        let mut answer = pick(request, 1);
        answer["say"] = format!("hi\nDEALER: pick 0\u{1b}[2J{}", "!".repeat(999)).into();
        answer["thought"] = "my secret plan".into();
        vec![(0, answer)]
    });
    let (listener, inbox) = scripted(|request| vec![(0, pick(request, 1))]);
    let record = rounds(2, [talker, listener]).await;

    let heard = &inbox.field("action_request", "new_events")[1][0];
    let message = heard["data"]["message"].as_str().unwrap();
    assert_eq!(
        (&heard["type"], &heard["player"], message.len()),
        (&json!("chat"), &json!("p0"), 280)
    );
    assert!(message.starts_with("hi DEALER: pick 0 [2J!"));
    assert!(
        !inbox.text().contains("secret plan") && json!(record).to_string().contains("secret plan")
    );
}

#[tokio::test(start_paused = true)]
async fn chat_repeats_the_request_and_cannot_stall() {
    let (agent, inbox) = scripted(|request| {
        vec![(100, reply(request, json!({"type": "chat", "data": {"message": "hm"}})))]
    });
    let record = rounds(1, [agent, player("bot:random")]).await;
    assert_eq!(inbox.field("action_request", "timeout_ms"), [2000, 1900, 1800, 1700, 1600, 1500]);
    assert_eq!(
        record.log.lines().filter(|line| matches!(line.entry, Entry::Talk { .. })).count(),
        3
    );
    assert_eq!(fault_codes(&record), ["too_much_chat"]);
}

#[tokio::test(start_paused = true)]
async fn no_message_holds_the_seed_or_another_seats_secret() {
    let careless = || {
        scripted(|request| vec![(0, pick(request, if request.retry.is_some() { 1 } else { 10 }))])
    };
    let ((first, inbox), (second, other_inbox)) = (careless(), careless());
    let record = rounds(3, [first, second]).await;

    let seed = Seed::from_number(SEED);
    let text = inbox.text();
    let secret = |inbox: &Inbox| inbox.field("action_request", "state")[0]["secret"].to_string();
    assert!(text.contains(&secret(&inbox)) && !text.contains(&secret(&other_inbox)));
    assert!(text.contains(&seed.hash()) && !text.contains(&seed.to_string()));

    let ids = [&inbox, &other_inbox].map(|inbox| inbox.field("game_start", "match_id").remove(0));
    assert!(ids[0] != ids[1] && !ids.contains(&json!(record.summary.header.match_id)));
    let again = rounds(3, [careless().0, careless().0]).await;
    assert_ne!(again.summary.header.match_id, record.summary.header.match_id);

    let batches =
        [inbox.field("action_request", "new_events"), inbox.field("event", "events")].concat();
    let numbers = batches
        .iter()
        .flat_map(|batch| batch.as_array().unwrap())
        .map(|event| event["seq"].clone());
    assert_eq!(numbers.collect::<Vec<_>>(), [0, 1, 2, 3]);
}

#[tokio::test(start_paused = true)]
async fn a_seat_that_reconnects_late_in_a_match_is_sent_only_its_recent_events_again() {
    let (agent, inbox) = scripted(|request| match request.request_id.as_str() {
        "3000" => vec![(0, json!({"type": "leave_queue"}))],
        _ => vec![(0, pick(request, 1))],
    });
    let record = rounds(3000, [agent, player("bot:random")]).await;
    let history = inbox.field("action_request", "event_history").pop().unwrap();
    let numbers: Vec<_> =
        history.as_array().unwrap().iter().map(|it| it["seq"].as_u64().unwrap()).collect();
    assert!((256..=512).contains(&numbers.len()), "{}", numbers.len());
    assert!(numbers.iter().copied().eq(3000 - numbers.len() as u64..3000));
    assert_eq!(result(&record, 0), (3000, 0));
}

#[tokio::test(start_paused = true)]
async fn the_gate_paces_and_pauses_between_turns() {
    let pace = Duration::from_millis(100);
    let gate = Gate::new(GateState { paused: false, pace });
    let options = Options { gate: Some(gate.clone()), ..Options::default() };
    let (agent, inbox) = scripted(|request| vec![(50, pick(request, 1))]);
    let steer = async {
        tokio::time::sleep(Duration::from_millis(170)).await;
        gate.set(GateState { paused: true, pace });
        tokio::time::sleep(Duration::from_millis(9830)).await;
        gate.set(GateState { paused: false, pace });
    };
    let (record, ()) =
        tokio::join!(run(json!({"rounds": 4}), [agent, player("bot:random")], options), steer);
    let asked: Vec<_> = inbox.of("action_request").iter().map(|(ms, _)| *ms).collect();
    assert_eq!((asked, result(&record.unwrap(), 0)), (vec![0, 150, 10_000, 10_150], (4, 0)));
}

#[tokio::test(start_paused = true)]
async fn the_gate_holds_built_in_bots_too() {
    let gate = Gate::new(GateState { paused: false, pace: Duration::from_secs(1) });
    let options = Options { gate: Some(gate), ..Options::default() };
    let record = run(json!({"rounds": 3}), [player("bot:random"), player("bot:house")], options)
        .await
        .unwrap();
    assert!(record.log.lines().all(|line| line.ms == u64::from(line.turn) * 1000));
    assert_eq!(record.log.lines().last().unwrap().ms, 2000);
}

#[tokio::test(start_paused = true)]
async fn a_pace_too_long_for_the_clock_waits_and_does_not_panic() {
    let gate = Gate::new(GateState { paused: false, pace: Duration::MAX });
    let options = Options { gate: Some(gate), ..Options::default() };
    let playing = run(json!({"rounds": 2}), [player("bot:random"), player("bot:house")], options);
    assert!(tokio::time::timeout(Duration::from_secs(3600), playing).await.is_err());
}

#[tokio::test]
async fn an_illegal_move_by_a_built_in_bot_is_a_fault_even_without_a_log() {
    let options = Options { skip_log: true, ..Options::default() };
    let record = run(json!({"rounds": 3}), [player("bot:cheat"), player("bot:random")], options)
        .await
        .unwrap();
    assert_eq!((result(&record, 0), record.log.end()), ((0, 3), 3));
}
