//! The steps that the pages play, and matches against chosen opponents.

use super::*;

/// The programme and the steps so far.
fn timeline(server: &Server, id: &str, query: &str, key: &str) -> (Value, Vec<Value>) {
    let route = format!("GET /api/matches/{id}/timeline{query}");
    let stream = server.begin(&route, &format!("X-API-Key: {key}\r\n"), "").unwrap();
    let lines = BufReader::new(stream).lines().map(Result::unwrap);
    let mut data = lines.filter_map(|line| line.strip_prefix("data: ")?.parse::<Value>().ok());
    let programme = data.next().unwrap();
    let mut steps = Vec::new();
    for part in data {
        steps.extend(part["steps"].as_array().unwrap().iter().cloned());
        if part["has_more"] == false {
            break;
        }
    }
    (programme, steps)
}

#[test]
fn a_sealed_timeline_has_only_the_secrets_of_whoever_asks() {
    let server = Server::start(SHORT);
    let mut agents = server.table::<2>("texas_holdem");
    agents.sort_by_key(|agent| agent.last("game_start")["your_position"].as_u64());
    let request = agents[0].until("action_request");
    agents[0].answer(&request, passive(&request));
    let reply = agents[1].until("action_request");
    let id = text(&server.get("/api/matches")["matches"][0]["match_id"]);
    let [first, second] = [&request, &reply].map(|asked| asked["state"]["your_hand"].to_string());
    let secrets = |key: &str| {
        let all = json!(timeline(&server, &id, "", key)).to_string();
        [&*first, &second, "my secret", "texas_holdem-0", "\"seed\":\""]
            .map(|secret| all.contains(secret))
    };
    assert_eq!(secrets(""), [false; 5]);
    assert_eq!(secrets(&server.register("stranger")), [false; 5]);
    assert_eq!(secrets(&agents[0].key), [true, false, true, false, false]);
    assert_eq!(secrets(&agents[1].key), [false, true, false, false, false]);

    agents[1].answer(&reply, passive(&reply));
    play_out(&mut agents);
    assert_eq!(secrets(""), [true; 5]);
    let (_, whole) = timeline(&server, &id, "", "");
    assert_eq!(timeline(&server, &id, "?since=2&sight=all", "").1, whole[2..]);
    assert_eq!(timeline(&server, &id, "?since=2&sight=spectator", "").1, whole);
}

#[test]
fn a_match_under_other_rules_still_has_its_log() {
    let server = Server::start("");
    let played = server.arena.json("play texas_holdem bot:house bot:rock");
    let (_, before) = timeline(&server, id(&played), "", "");
    server.stop("-TERM");
    let sql = "UPDATE matches SET summary = json_set(summary, '$.revision', 0)";
    server.database().execute(sql, []).unwrap();
    server.revive();
    let (_, after) = timeline(&server, id(&played), "", "");
    assert_eq!(column(&json!(before), "notes"), column(&json!(after), "notes"));
    assert!(after.iter().all(|step| step["patch"] == json!([])));
}

#[test]
fn a_challenge_keeps_to_the_limits_and_only_its_player_can_leave() {
    let server = Server::start("");
    let mut agent = server.agent("ada");
    let other = server.register("bob");
    let route = "POST /api/agents/me/matches";
    let key = agent.key.clone();
    let against =
        |opponent| json!({"game": "texas_holdem", "opponents": [opponent], "timeout": "500s"});
    assert_eq!(server.refusal(route, &key, against("cmd:true")), refused(400, "invalid_request"));
    let through_proxy = format!("X-API-Key: {key}\r\nVia: proxy\r\n");
    assert_eq!(
        server.exchange(route, &through_proxy, &against("gpt-4o").to_string()).unwrap().0,
        401
    );

    let started = server.ok(route, &key, against("bot:rock"));
    assert!(agent.until("action_request")["timeout_ms"].as_u64() > Some(400_000));
    assert_eq!(server.refusal(route, &key, against("bot:rock")), refused(409, "match_limit"));
    let leave = format!("DELETE /api/agents/me/matches/{}", id(&started));
    assert_eq!(server.refusal(&leave, &other, Value::Null), refused(409, "cannot_leave"));
    server.ok(&leave, &key, Value::Null);
    assert_eq!(agent.until("game_over")["forfeit_reason"], "its player left");
    server.ok(route, &key, against("bot:rock"));
}
