//! Bad replies, outages and wrong settings.

use std::sync::Mutex;
use std::time::Instant;

use super::*;

#[test]
fn a_reply_that_is_no_legal_move_is_asked_for_again_with_the_reason() {
    let rambling = "Let me think about";
    let cases = [
        (
            "openai",
            r#"{"action": "raise", "params": "amount=1"}"#,
            json!({}),
            "Your last move, raise amount=1, was refused",
        ),
        ("openai", r#"{"action": "raise"}"#, json!({}), "was refused: params: \"amount\""),
        ("openai", "I think I will fold.", json!({}), "has no JSON object"),
        ("openai", rambling, json!({"/choices/0/finish_reason": "length"}), "cut off"),
        ("openai", "", json!({"/choices/0/message/refusal": "I don't gamble."}), "(refusal)"),
        ("anthropic", rambling, json!({"/stop_reason": "max_tokens"}), "cut off"),
        ("anthropic", "", json!({"/stop_reason": "refusal"}), "(refusal)"),
        ("gemini", rambling, json!({"/candidates/0/finishReason": "MAX_TOKENS"}), "cut off"),
        ("gemini", "", json!({"/candidates/0/finishReason": "SAFETY"}), "(safety)"),
    ];
    for (provider, text, changes, reason) in cases {
        let stub = Stub::new(move |request| {
            if request.number == 0 {
                changed(request, text, changes.clone())
            } else {
                saying(request, r#"{"action": "allin"}"#)
            }
        });
        let played = record(&stub, &format!("llm:{provider}/m"), "--set max_hands=1");
        let [_, retry] = prompt(&stub.requests()[1]);
        assert!(retry.contains(reason) && !retry.contains("/data"), "{retry}");
        assert_eq!(
            (&lines(&played, "action")[0]["action"]["type"], &played["seats"][0]["faults"]),
            (&json!("allin"), &json!(0))
        );
    }
}

#[test]
fn a_passing_failure_is_waited_out_for_as_long_as_the_provider_asks() {
    let quota = json!({"error": {"code": 429, "details": [{"retryDelay": "0.7s"}]}}).to_string();
    for (provider, failure, least_ms) in [
        ("openai", ("429 -\r\nRetry-After: 1", String::new()), 1000),
        ("anthropic", ("529 -\r\nretry-after-ms: 700", String::new()), 700),
        ("gemini", ("429 -", quota), 700),
        ("openai", ("502 -", "<html>".into()), 250),
        ("openai", ("200 OK", json!({"error": {"message": "upstream"}}).to_string()), 250),
    ] {
        let failed_at = Mutex::new(Instant::now());
        // A retry that comes too soon is refused for good.
        let stub =
            Stub::new(move |request| match (request.number, &mut *failed_at.lock().unwrap()) {
                (0, failed_at) => (*failed_at = Instant::now(), failure.clone()).1,
                (_, failed_at) if failed_at.elapsed().as_millis() < least_ms => {
                    ("400 -", "too soon".into())
                }
                _ => plays(request),
            });
        assert_eq!(
            record(&stub, &format!("llm:{provider}/m"), "--set max_hands=1")["seats"][0]["faults"],
            0
        );
    }
}

#[test]
fn after_an_outage_a_single_match_plays_a_random_move_and_says_why() {
    let down = Stub::new(|_| {
        ("503 -\r\nRetry-After: 0", json!({"error": {"message": "overloaded"}}).to_string())
    });
    let played = record(&down, "llm:openai/m", "");
    let faults = lines(&played, "fault");
    assert!(
        faults.len() >= 10
            && faults.iter().all(|fault| fault["code"] == "LLM_ERROR"
                && fault["message"].as_str().unwrap().contains("overloaded"))
    );
    assert!(
        lines(&played, "action").iter().any(|line| line["action"]["type"] == "raise"),
        "no default action raises"
    );

    let hung = Stub::new(|request| {
        (
            std::thread::sleep(Duration::from_secs(if request.number < 9 { 30 } else { 0 })),
            plays(request),
        )
            .1
    });
    let played = record(&hung, "llm:openai/m", "--set max_hands=1 --timeout 3s");
    assert!(
        lines(&played, "fault")[0]["message"].as_str().unwrap().contains("no answer in time")
            && hung.requests().len() > 1
    );
    assert_eq!(played["seats"][0]["spend"]["calls"], hung.requests().len(), "each may be billed");
}

#[test]
fn a_rest_that_outlasts_a_move_is_kept_through_the_next_moves() {
    let limited = Stub::new(|_| ("429 -\r\nRetry-After: 300", String::new()));
    let played = record(&limited, "llm:openai/m", "--set max_hands=4 --timeout 300ms");
    assert!(lines(&played, "fault").len() > 1 && limited.requests().len() == 1);
}

#[test]
fn a_wrong_key_model_or_address_fails_at_once_and_is_never_scored() {
    let arena = Arena::new();
    for (status, error, reason) in [
        (
            "401 -",
            json!({"message": format!("Incorrect API key provided: {KEY}")}),
            "401 Unauthorized for m: Incorrect API key provided: [key]",
        ),
        (
            "404 -",
            json!({"type": "not_found_error", "message": "model: m"}),
            "404 Not Found for m: model: m",
        ),
        (
            "400 -",
            json!({"status": "INVALID_ARGUMENT", "message": "API key not valid."}),
            "API key not valid.",
        ),
        (
            "429 -",
            json!({"type": "insufficient_quota", "code": "credit_balance_exhausted", "message": "No credit."}),
            "No credit.",
        ),
        (
            "429 -",
            json!({
                "type": "rate_limit_error",
                "message": "Your tier's limit is reached.",
                "details": {"error_code": "enforced_spend_limit_reached"},
            }),
            "Your tier's limit is reached.",
        ),
        ("429 -\r\nx-should-retry: false", json!({"message": "Not today."}), "Not today."),
        (
            "429 -",
            json!({
                "message": format!("{} metric: requests, limit: 0, model: m", "Advice. ".repeat(40)),
                "details": [{"retryDelay": "25s"}],
            }),
            "limit: 0, model: m",
        ),
    ] {
        for line in [
            "play texas_holdem llm:openai/m bot:house",
            "tournament --jobs 1 --agent llm:openai/m --agent bot:house",
        ] {
            let body = json!({"error": error}).to_string();
            let stub = Stub::new(move |_| (status, body.clone()));
            let run = run(&arena, &stub, line);
            assert!(
                run.code == 1 && run.stderr.contains(reason) && !run.stderr.contains(KEY),
                "{}",
                run.stderr
            );
            assert_eq!(stub.requests().len(), 1);
        }
    }
    arena.refuses(
        "play texas_holdem llm:gemini/m bot:house",
        1,
        "llm:gemini/m cannot start: set GEMINI_API_KEY to your key",
    );
    arena.refuses(
        &format!("play texas_holdem llm:ollama/m?base_url={} bot:house --json", stub::nowhere()),
        1,
        "Connection refused",
    );
    let website = Stub::new(|_| ("200 OK", "<html>".into()));
    assert_eq!(run(&arena, &website, "play texas_holdem llm:openai/m bot:house").code, 1);
    assert_eq!(arena.json("list matches"), json!([]));
}

#[test]
fn wrong_settings_are_refused_with_the_choices() {
    let arena = Arena::new();
    for (agent, reason) in [
        ("llm:gpt-4o", "llm:PROVIDER/MODEL"),
        ("llm:acme/m", "the providers are openai, anthropic, gemini"),
        ("llm:openai/m?temprature=1", "expected one of `temperature`"),
        ("llm:openai/m?temperature=warm", "temperature: invalid type"),
        ("llm:openai/m?key_variable=sk-123", "not the key"),
        ("llm:gemini/m?key_variable=AIzaSy123", "not the key"),
        ("llm:openai/m?base_url=http://me:pw@localhost", "no password"),
        ("llm:openai/m --budget 5usd", "needs the input_price and output_price of openai/m"),
        ("llm:openai/m?turn_prompt={veiw}", "turn_prompt has no placeholder {veiw}; it has seat,"),
        ("llm:openai/m --budget plenty", "such as 500k"),
    ] {
        arena.refuses(&format!("tournament --agent {agent}"), 2, reason);
    }
}

#[test]
fn a_limit_that_reasoning_uses_up_stops_at_once_and_can_be_raised() {
    let arena = Arena::new();
    let stub = Stub::new(|request| match request.body["max_completion_tokens"].as_u64() {
        Some(..6000) => {
            changed(request, "<think>So", json!({"/choices/0/finish_reason": "length"}))
        }
        _ => plays(request),
    });
    let line = "tournament --game liars_dice --blocks 1 --jobs 1 --agent bot:house";
    let stopped = run(&arena, &stub, &format!("{line} --agent m=llm:openai/m?max_tokens=4096"));
    for words in ["raise max_tokens", "Spent in all: 1 calls"] {
        assert!(stopped.code == 1 && stopped.stderr.contains(words), "{}", stopped.stderr);
    }
    assert_eq!((stub.requests().len(), arena.json("list matches")), (1, json!([])));

    let resumed = json(&arena, &stub, &format!("{} --agent m=llm:openai/m", resume(&arena)));
    assert_eq!(column(&resumed["overall"], "faults"), [0, 0]);
    assert_eq!(resumed["spend"]["calls"], stub.requests().len());
}

#[test]
fn a_model_that_never_finishes_a_reply_is_not_scored() {
    for (text, reason) in [("Let me think about the", "length"), ("", "stop")] {
        let arena = Arena::new();
        let stub =
            Stub::new(move |it| changed(it, text, json!({"/choices/0/finish_reason": reason})));
        let stopped = run(&arena, &stub, "play liars_dice llm:openai/m bot:house");
        assert!(
            stopped.code == 1 && stopped.stderr.contains("cut off or empty"),
            "{}",
            stopped.stderr
        );
        assert_eq!((stub.requests().len(), arena.json("list matches")), (3, json!([])));
    }
}

#[test]
fn a_refused_prompt_is_one_fault_unless_every_prompt_is() {
    let too_long = json!({"error": {"code": "context_length_exceeded", "message": "Too long."}});
    let unexplained = json!({"error": {"message": "Bad request."}});
    let blocked = json!({"promptFeedback": {"blockReason": "OTHER"}});
    let line =
        "tournament --game liars_dice --blocks 2 --jobs 1 --seed 1 --agent bot:house --agent";
    for (provider, number, status, body) in [
        ("openai", 0, "400 -", too_long.clone()),
        ("openai", 2, "400 -", unexplained),
        ("gemini", 0, "200 OK", blocked),
    ] {
        let stub = Stub::new(move |request| match request.number == number {
            true => (status, body.to_string()),
            false => plays(request),
        });
        let found = json(&Arena::new(), &stub, &format!("{line} llm:{provider}/m"));
        assert_eq!(column(&found["overall"], "faults"), [0, 1], "{provider}");
    }

    let arena = Arena::new();
    let stub = Stub::new(move |_| ("400 -", too_long.to_string()));
    let stopped = run(&arena, &stub, &format!("{line} llm:openai/m"));
    assert!(
        stopped.code == 1 && stopped.stderr.contains("4 prompts in a row"),
        "{}",
        stopped.stderr
    );
    assert_eq!(arena.json("list matches"), json!([]));
}

#[test]
fn a_slow_reply_arrives_and_in_a_tournament_a_lost_one_is_asked_for_again() {
    let first_takes = |seconds| {
        Stub::new(move |request| {
            std::thread::sleep(Duration::from_secs(if request.number == 0 { seconds } else { 0 }));
            plays(request)
        })
    };
    let played = record(&first_takes(9), "llm:openai/m", "--set max_hands=1 --timeout 13s");
    assert_eq!(played["seats"][0]["faults"], 0);
    assert!(lines(&played, "call").iter().all(|line| line["call"]["reply"].is_string()));

    let stub = first_takes(60);
    let line = "tournament --game liars_dice --blocks 1 --timeout 3s --agent llm:openai/m --agent bot:house";
    let found = json(&Arena::new(), &stub, line);
    assert_eq!(column(&found["overall"], "faults"), [0, 0]);
    assert_eq!(found["spend"]["calls"], stub.requests().len(), "the lost call may be billed");
}
