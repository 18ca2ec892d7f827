//! Where providers differ from one another.

use super::*;

const RAISE: &str = r#"{"action": "raise", "params": "300"}"#;

/// The first request of a hand, and the record of that hand, in which the first reply has these `changes`.
fn first_call(agent: &str, text: &'static str, changes: Value) -> (Request, Value) {
    let stub = Stub::new(move |request| match request.number {
        0 => changed(request, text, changes.clone()),
        _ => plays(request),
    });
    let played = record(&stub, &agent.replace("URL", &stub.url), "--set max_hands=1");
    (stub.requests().remove(0), played)
}

#[test]
fn a_legal_move_is_played_however_it_comes() {
    let parts = json!([
        {"type": "thinking", "thinking": [{"type": "text", "text": r#"{"action": "fold"}"#}]},
        {"type": "text", "text": RAISE},
    ]);
    for (text, changes) in [
        (RAISE, json!({"/choices/0/finish_reason": "eos_token"})),
        (RAISE, json!({"/choices/0/finish_reason": "length"})),
        (RAISE, json!({"/choices/0/finish_reason": "a_new_reason"})),
        ("", json!({"/choices/0/message/content": parts})),
        (r#"{"action": "fold"}? No.</think> Here: {"action": "raise", "params": 300}."#, json!({})),
        ("Move: Raise to $300", json!({})),
        (r#"{"action": "raise", "amount": "300"}"#, json!({})),
    ] {
        let (_, played) = first_call("llm:openai/m", text, changes);
        let action = &lines(&played, "action")[0]["action"];
        assert_eq!(action, &json!({"type": "raise", "data": {"amount": 300}}), "{text}");
        assert!(lines(&played, "answer")[0]["refused"].is_null(), "{text}");
    }
}

#[test]
fn reasoning_outside_the_completions_count_and_cache_writes_are_paid_for() {
    let cost = |changes| {
        let agent = "llm:openai/m?input_price=1000&cached_price=0&output_price=10000";
        lines(&first_call(agent, RAISE, changes).1, "call")[0]["call"]["usd"].clone()
    };
    assert_eq!(cost(json!({"/usage/total_tokens": 1050})), 0.9);
    assert_eq!(cost(json!({"/usage/total_tokens": 1070})), 1.1);
    assert_eq!(cost(json!({"/usage/prompt_tokens_details/cache_write_tokens": 400})), 1.0);
}

#[test]
fn each_provider_gets_the_fields_that_it_takes() {
    let request = |agent| first_call(agent, RAISE, json!({})).0;
    let version = |agent| request(agent).headers["anthropic-version"].clone();
    assert_eq!(
        ["llm:anthropic/m", "llm:anthropic/m?temperature=1"].map(version),
        ["2026-10-21", "2023-06-01"]
    );
    let thinking = request("llm:anthropic/m?thinking_budget=2000").body;
    assert_eq!(thinking["thinking"], json!({"type": "enabled", "budget_tokens": 2000}));
    assert_eq!(thinking["max_tokens"], 32_000);

    let later = request("llm:openai/gpt-5.6").body;
    assert_eq!(later["messages"][0]["content"][0]["prompt_cache_breakpoint"]["mode"], "explicit");
    assert_eq!(later["prompt_cache_options"]["mode"], "explicit");
    assert_eq!(request("llm:mistral/m?base_url=URL/v1&max_tokens=9").body["max_tokens"], 9);

    let azure = request("llm:openai/m?base_url=URL/openai/deployments/m?api-version=2024-10-21");
    assert_eq!(azure.path, "/openai/deployments/m/chat/completions?api-version=2024-10-21");
    assert_eq!(azure.headers["api-key"], KEY);
}
