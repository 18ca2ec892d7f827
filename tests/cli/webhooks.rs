//! Agents that are URLs.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use super::stub::{Reply, Stub, nowhere};
use super::*;

/// `respond` gets the data of each `action_request`.
fn webhook(respond: fn(&Value) -> Reply) -> Stub {
    Stub::new(move |request| match request.body["type"] == "action_request" {
        true => respond(&request.body["data"]),
        false => ("204 -", String::new()),
    })
}

fn call(request: &Value) -> Reply {
    let ids = (&request["match_id"], &request["request_id"]);
    (
        "200 OK",
        json!({
            "type": "action",
            "match_id": ids.0,
            "request_id": ids.1,
            "data": server::passive(request),
        })
        .to_string(),
    )
}

#[test]
fn every_message_is_posted_in_order_and_the_urls_secrets_are_kept_nowhere() {
    let arena = Arena::new();
    let stub = webhook(call);
    let url = &stub.url;
    let secret = url.replace("//", "//user:hunter2@") + "/play?token=hunter2";
    let line = format!(
        "tournament --game texas_holdem --set texas_holdem.max_hands=2 --agent {secret} --agent \
         bot:caller --blocks 2 --jobs 1"
    );
    let standings = arena.json(&line);
    assert!(column(&standings["overall"], "agent").contains(&json!(format!("{url}/play"))));
    assert_eq!(column(&standings["overall"], "faults"), [0, 0]);

    let mut kinds =
        column(&stub.requests().into_iter().map(|request| request.body).collect(), "type");
    kinds.dedup();
    assert_eq!(kinds, ["game_start", "action_request", "event", "game_over"].repeat(4));
    assert_eq!(
        distinct(&column(&arena.json("list matches"), "seed")),
        4,
        "it could remember a deal"
    );
    assert!(
        !String::from_utf8_lossy(&std::fs::read(arena.path("data/arena.db")).unwrap())
            .contains("hunter2")
    );
}

#[test]
fn a_bad_reply_is_a_fault_that_quotes_it() {
    type Respond = fn(&Value) -> Reply;
    let cases: [(Respond, _); 4] = [
        (|_| ("500 -", "oops".into()), r#"the webhook answered 500 Internal Server Error "oops""#),
        (|_| ("307 -\r\nLocation: /elsewhere", String::new()), "the webhook answered 307"),
        (|_| ("200 OK", "<html>".into()), r#"in the reply "<html>""#),
        (|_| ("200 OK", "x".repeat(99_999)), "a message is at most 65536 bytes"),
    ];
    for (respond, fault) in cases {
        let text = Arena::new().stdout(&format!(
            "play texas_holdem {} bot:caller --set max_hands=1",
            webhook(respond).url
        ));
        assert!(text.contains(fault), "{text}");
    }
}

#[test]
fn a_webhook_that_is_not_there_is_not_scored() {
    let arena = Arena::new();
    let closed = nowhere();
    arena.refuses(
        &format!("play texas_holdem lost={closed} bot:house --json"),
        1,
        "lost cannot start: Connection refused",
    );
    assert_eq!(arena.json("list matches"), json!([]));
}

#[test]
fn the_example_webhook_passes_the_check() {
    let mut command = Command::new("python3");
    command
        .args(["examples/webhook.py", "0"])
        .current_dir(ROOT)
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut example = command.spawn().unwrap();
    let url = BufReader::new(example.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let run = Arena::new().run(&format!("check {url} --moves 20"));
    example.kill().and_then(|()| example.wait()).unwrap();
    assert_eq!(
        (run.code, run.stdout.matches(": ok").count()),
        (0, 4),
        "{}{}",
        run.stdout,
        run.stderr
    );
}
