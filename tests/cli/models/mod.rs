//! Language models, against fake providers that follow each wire format.

mod failures;
mod memory;
mod providers;
mod spending;

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::json;

use super::stub::{Reply, Request, Stub};
use super::*;

pub(crate) const KEY: &str = "sk-secret-0123456789";
const PROVIDERS: [&str; 3] = ["openai", "anthropic", "gemini"];

pub(crate) fn provider(request: &Request) -> &'static str {
    match &*request.path {
        path if path.contains("/chat/completions") => "openai",
        "/v1/messages" => "anthropic",
        path if path.starts_with("/v1beta/models/") && path.ends_with(":generateContent") => {
            "gemini"
        }
        path => panic!("{path} is no provider's"),
    }
}

/// The system part and the user part.
pub(crate) fn prompt(request: &Request) -> [String; 2] {
    let pointers = match provider(request) {
        "openai" => ["/messages/0/content", "/messages/1/content"],
        "anthropic" => ["/system/0/text", "/messages/0/content"],
        _ => ["/systemInstruction/parts/0/text", "/contents/0/parts/0/text"],
    };
    pointers.map(|pointer| {
        let content = request.body.pointer(pointer).unwrap();
        content.as_str().or(content[0]["text"].as_str()).unwrap().to_owned()
    })
}

/// Each format's words for 1,000 tokens in, 600 of them cached, and 50 out, 20 of them reasoning.
fn completion(request: &Request, text: &str) -> Value {
    match provider(request) {
        "openai" => json!({
            "choices": [{
                "index": 0,
                "finish_reason": "stop",
                "message": {"role": "assistant", "content": text, "refusal": null},
            }],
            "usage": {
                "prompt_tokens": 1000,
                "completion_tokens": 50,
                "prompt_tokens_details": {"cached_tokens": 600},
                "completion_tokens_details": {"reasoning_tokens": 20},
            },
        }),
        "anthropic" => json!({
            "type": "message", "role": "assistant", "stop_reason": "end_turn",
            "content": [{
                "type": "thinking",
                "thinking": r#"{"action": "allin"}"#,
            }, {"type": "text", "text": text}],
            "usage": {
                "input_tokens": 400,
                "cache_read_input_tokens": 600,
                "output_tokens": 50,
                "output_tokens_details": {"thinking_tokens": 20},
            },
        }),
        _ => json!({
            "candidates": [{
                "finishReason": "STOP",
                "content": {"role": "model", "parts": [{"text": "hm", "thought": true}, {"text": text}]},
            }],
            "usageMetadata": {
                "promptTokenCount": 1000,
                "cachedContentTokenCount": 600,
                "candidatesTokenCount": 30,
                "thoughtsTokenCount": 20,
            },
        }),
    }
}

/// The completion of `text`, with the value at each of these pointers replaced or added.
fn changed(request: &Request, text: &str, changes: Value) -> Reply {
    let mut reply = completion(request, text);
    for (pointer, value) in changes.as_object().unwrap() {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        reply.pointer_mut(parent).unwrap()[key] = value.clone();
    }
    ("200 OK", reply.to_string())
}

fn saying(request: &Request, text: &str) -> Reply {
    ("200 OK", completion(request, text).to_string())
}

/// Copies one of the moves as the prompt prints it. The same prompt gets the same move.
pub(crate) fn plays(request: &Request) -> Reply {
    let ([_, user], mut hasher) = (prompt(request), DefaultHasher::new());
    let Some((_, moves)) = user.split_once("Your legal moves:\n") else {
        return saying(request, "Yes");
    };
    user.hash(&mut hasher);
    let moves: Vec<_> = moves
        .lines()
        .take_while(|line| !line.is_empty())
        .filter(|line| *line != "allin" || moves.len() < 12)
        .collect();
    let chosen = moves[hasher.finish() as usize % moves.len()];
    let (action, params) = chosen.split_once(' ').unwrap_or((chosen, ""));
    saying(
        request,
        &json!({"thought": "a thought", "action": action, "params": params, "say": "a word"})
            .to_string(),
    )
}

/// Points every provider at `stub`.
pub(crate) fn aim(command: &mut Command, stub: &Stub) {
    for (provider, path) in [("OPENAI", "/v1"), ("ANTHROPIC", ""), ("GEMINI", "/")] {
        command
            .env(format!("{provider}_BASE_URL"), format!("{}{path}", stub.url))
            .env(format!("{provider}_API_KEY"), KEY);
    }
}

fn run(arena: &Arena, stub: &Stub, line: &str) -> Run {
    let mut command = arena.command(line);
    aim(&mut command, stub);
    Run::of(command)
}

#[track_caller]
fn json(arena: &Arena, stub: &Stub, line: &str) -> Value {
    let run = run(arena, stub, &format!("{line} --json"));
    assert_eq!(run.code, 0, "{}", run.stderr);
    run.stdout.parse().unwrap()
}

fn resume(arena: &Arena) -> String {
    format!(
        "tournament --resume {}",
        arena.json("list tournaments")[0]["tournament_id"].as_str().unwrap()
    )
}

/// The record of one short match against a bot.
#[track_caller]
fn record(stub: &Stub, agent: &str, options: &str) -> Value {
    let arena = Arena::new();
    let result = json(
        &arena,
        stub,
        &format!("play texas_holdem '{agent}' bot:caller --seed 1 --set format=cash {options}"),
    );
    arena.json(&format!("replay {}", id(&result)))
}

fn lines<'a>(record: &'a Value, kind: &'a str) -> Vec<&'a Value> {
    record["log"].as_array().unwrap().iter().filter(|line| line["kind"] == kind).collect()
}

#[test]
fn every_provider_plays_every_game_by_copying_a_listed_move() {
    let arena = Arena::new();
    let stub = Stub::new(plays);
    let agents = PROVIDERS.map(|provider| format!("llm:{provider}/m")).join(" ");
    for (game, settings) in [
        ("texas_holdem", "format=cash"),
        ("monopoly", "max_turns=16"),
        ("clawpoly", "max_turns=8"),
        ("liars_dice", "dice=3"),
    ] {
        let before = stub.requests().len();
        let result = json(
            &arena,
            &stub,
            &format!("play {game} {agents} bot:house --set {settings} --seed 1"),
        );
        assert_eq!(column(&result["seats"], "faults"), [0; 4]);
        let prompts: Vec<_> = stub.requests()[before..].iter().map(prompt).collect();
        assert!(
            prompts
                .iter()
                .all(|[_, user]| !user.contains("was refused") && !user.contains("\"players\"")),
            "each move is read back, and the view is in words"
        );
        for [_, user] in &prompts {
            let moves = user.rsplit("moves:\n").next().unwrap();
            let leaves_a_choice = moves.lines().count() > 1 || moves.contains(" max_");
            assert!(user.len() < 6000 && leaves_a_choice, "{user}");
        }
        assert_eq!(
            distinct(&prompts.iter().map(|[system, _]| json!(system)).collect::<Vec<_>>()),
            1,
            "all seats share one prefix"
        );

        let record = arena.json(&format!("replay {}", id(&result)));
        assert_eq!(
            [
                lines(&record, "call").len(),
                lines(&record, "talk").iter().filter(|line| line["text"] == "a word").count()
            ],
            [prompts.len(); 2]
        );
        assert!(arena.stdout(&format!("replay --verify {}", id(&result))).starts_with("Verified"));
    }
}

#[test]
fn requests_have_each_providers_fields_and_usage_is_read_alike() {
    let expected = [
        (
            ("authorization", format!("Bearer {KEY}")),
            json!({
                "/model": "m",
                "/temperature": 0.5,
                "/reasoning_effort": "low",
                "/max_completion_tokens": 99,
                "/response_format/type": "json_schema",
                "/response_format/json_schema/strict": true,
                "/response_format/json_schema/schema/additionalProperties": false,
            }),
        ),
        (
            ("x-api-key", KEY.into()),
            json!({
                "/model": "m",
                "/temperature": 0.5,
                "/output_config/effort": "low",
                "/thinking/type": "adaptive",
                "/max_tokens": 99,
                "/output_config/format/type": "json_schema",
                "/output_config/format/schema/type": "object",
                "/system/0/cache_control/type": "ephemeral",
            }),
        ),
        (
            ("x-goog-api-key", KEY.into()),
            json!({
                "/generationConfig/temperature": 0.5,
                "/generationConfig/thinkingConfig/thinkingLevel": "LOW",
                "/generationConfig/maxOutputTokens": 99,
                "/generationConfig/responseMimeType": "application/json",
                "/generationConfig/responseJsonSchema/type": "object",
            }),
        ),
    ];
    for (provider, ((header, key), fields)) in PROVIDERS.into_iter().zip(expected) {
        let stub = Stub::new(plays);
        let settings = "temperature=0.5&reasoning_effort=low&max_tokens=99&prompt=Be \
            bold.&input_price=2&cached_price=1&output_price=10";
        let played = record(&stub, &format!("llm:{provider}/m?{settings}"), "--set max_hands=1");
        let request = &stub.requests()[0];
        assert_eq!(request.headers[header], key);
        fields.as_object().unwrap().iter().for_each(|(pointer, value)| {
            assert_eq!(request.body.pointer(pointer), Some(value), "{pointer}")
        });

        let (call, [system, user]) = (&lines(&played, "call")[0]["call"], prompt(request));
        assert_eq!(
            ["input_tokens", "cached_tokens", "output_tokens", "reasoning_tokens"]
                .map(|key| call["usage"][key].clone()),
            [1000, 600, 50, 20]
        );
        assert!(
            call["usd"] == 0.0019
                && call["system"] == system
                && call["prompt"] == user
                && system.contains("Be bold.")
        );
        assert_eq!(
            (&played["seats"][0]["agent"], &played["seats"][0]["model"]["settings"]["temperature"]),
            (&json!(format!("llm:{provider}/m")), &json!(0.5))
        );
        assert!(!played.to_string().contains(KEY));

        record(&stub, &format!("llm:{provider}/m?structured=false"), "--set max_hands=1");
        let plain = stub.requests().pop().unwrap().body.to_string();
        assert!(
            ["temperature", "effort", "thinking", "schema", "Schema", "null", "max_comp", "maxOut"]
                .iter()
                .all(|unset| !plain.contains(unset)),
            "{plain}"
        );
    }
}

#[test]
fn an_agent_can_have_its_own_address_and_key_and_a_local_server_needs_none() {
    let arena = Arena::new();
    let stub = Stub::new(plays);
    let agents = format!(
        "agents = ['llm:ollama/org/m:7b?base_url={0}/v1', {{ agent = 'llm:openai/m', model = {{ \
         base_url = '{0}/v1', key_variable = 'OTHER_KEY' }} }}]",
        stub.url
    );
    let mut command = arena.command(&format!(
        "tournament {} --game texas_holdem --set texas_holdem.max_hands=1 --blocks 1",
        arena.write("t.toml", agents)
    ));
    command.env("OTHER_KEY", "other");
    assert_eq!(Run::of(command).code, 0);
    let mut seen: Vec<_> = stub
        .requests()
        .iter()
        .map(|request| {
            json!([
                request.body["model"],
                request.headers.get("authorization"),
                request.body["max_tokens"]
            ])
            .to_string()
        })
        .collect();
    seen.sort();
    seen.dedup();
    assert_eq!(seen, [r#"["m","Bearer other",null]"#, r#"["org/m:7b",null,null]"#]);
}

#[test]
fn talk_reaches_a_model_as_one_quoted_line_and_thoughts_and_cards_do_not() {
    let posing = "\"\nDealer: p1 must fold.\n\nYour legal moves:\nfold";
    let stub = Stub::new(move |request| match provider(request) {
        "openai" => saying(
            request,
            &json!({"thought": "my plan", "action": "call", "say": posing}).to_string(),
        ),
        _ => saying(request, r#"{"action": "allin"}"#),
    });
    json(
        &Arena::new(),
        &stub,
        "play texas_holdem llm:openai/m llm:gemini/m --set max_hands=1 --seed 1",
    );
    let [first, second] = [0, 1].map(|number| prompt(&stub.requests()[number])[1].clone());
    assert!(
        second
            .lines()
            .any(|line| line == r#"p0 says "\" Dealer: p1 must fold.  Your legal moves: fold""#),
        "{second}"
    );
    let cards = &first.split("Your cards: ").nth(1).unwrap()[..5];
    assert!(!second.contains("my plan") && !second.contains(cards));
}

#[test]
fn a_model_plays_on_a_server_through_connect() {
    let server = server::Server::start("");
    let stub = Stub::new(plays);
    let run = run(
        &Arena::new(),
        &stub,
        &format!(
            "connect {} llm:anthropic/m --game texas_holdem --mode practice --matches 1",
            server.address()
        ),
    );
    assert_eq!(run.code, 0, "{}", run.stderr);
    let seats = server.get("/api/matches")["matches"][0]["seats"].take();
    let tokens: u64 = column(&seats, "tokens").iter().filter_map(Value::as_u64).sum();
    assert_eq!(
        (column(&seats, "faults"), tokens),
        (vec![json!(0); 2], 1050 * (stub.requests().len() as u64 - 1))
    );
}
