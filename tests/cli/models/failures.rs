//! Bad replies, outages and wrong settings.

use std::sync::Mutex;
use std::time::Instant;

use super::*;

#[test]
fn a_reply_that_is_no_legal_move_is_asked_for_again_with_the_reason() {
    fn changed(request: &Request, pointer: &str, value: Value) -> Reply {
        let mut reply = completion(request, r#"{"action": "fold"}"#);
        *reply.pointer_mut(pointer).unwrap() = value;
        ("200 OK", reply.to_string())
    }
    type Spoil = fn(&Request) -> Reply;
    let cases: [(&str, Spoil, &str); 9] = [
        (
            "openai",
            |request| saying(request, r#"{"action": "raise", "params": "amount=1"}"#),
            "raise {\"amount\":1} was refused",
        ),
        ("openai", |request| saying(request, "I think I will fold."), "is not one JSON object"),
        (
            "openai",
            |request| changed(request, "/choices/0/finish_reason", json!("length")),
            "cut off",
        ),
        (
            "openai",
            |request| changed(request, "/choices/0/message/refusal", json!("I don't gamble.")),
            "(refusal)",
        ),
        ("anthropic", |request| changed(request, "/stop_reason", json!("max_tokens")), "cut off"),
        ("anthropic", |request| changed(request, "/stop_reason", json!("refusal")), "(refusal)"),
        (
            "gemini",
            |request| changed(request, "/candidates/0", json!({"finishReason": "MAX_TOKENS"})),
            "cut off",
        ),
        (
            "gemini",
            |request| changed(request, "/candidates/0/finishReason", json!("SAFETY")),
            "(safety)",
        ),
        (
            "gemini",
            |_| ("200 OK", json!({"promptFeedback": {"blockReason": "OTHER"}}).to_string()),
            "(other)",
        ),
    ];
    for (provider, spoil, reason) in cases {
        let stub = Stub::new(move |request| {
            if request.number == 0 {
                spoil(request)
            } else {
                saying(request, r#"{"action": "allin"}"#)
            }
        });
        let played = record(&stub, &format!("llm:{provider}/m"), "--set max_hands=1");
        assert!(prompt(&stub.requests()[1])[1].contains(reason), "{reason}");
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
            json!({"code": "insufficient_quota", "message": "Check your billing."}),
            "Check your billing.",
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
        ("llm:openai/m --budget plenty", "such as 500k"),
    ] {
        arena.refuses(&format!("tournament --agent {agent}"), 2, reason);
    }
}
