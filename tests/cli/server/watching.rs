//! What spectators see, and when.

use super::*;

/// The name and the data of each server-sent event, as they come.
fn follow(
    server: &Server,
    match_id: &str,
    headers: &str,
) -> impl Iterator<Item = (String, Value)> + use<> {
    let stream = server.begin(&format!("GET /api/matches/{match_id}/stream"), headers, "").unwrap();
    let mut name = String::new();
    BufReader::new(stream).lines().map(Result::unwrap).filter_map(move |line| {
        name = line.strip_prefix("event: ").unwrap_or(&name).to_owned();
        Some((name.clone(), line.strip_prefix("data: ")?.parse().unwrap()))
    })
}

fn events_of(messages: &[(String, Value)]) -> Vec<Value> {
    messages
        .iter()
        .flat_map(|(_, data)| data["events"].as_array().cloned().unwrap_or_default())
        .collect()
}

#[test]
fn a_ranked_match_is_sealed_and_anonymous_until_it_ends() {
    let server = Server::start(SHORT);
    let mut agents = server.table::<2>("texas_holdem");
    agents.sort_by_key(|agent| agent.last("game_start")["your_position"].as_u64());
    let request = agents[0].until("action_request");
    agents[0].answer(&request, passive(&request));
    let next = agents[1].until("action_request");

    let live = server.get("/api/matches?status=live");
    let path = format!("/api/matches/{}", id(&live["matches"][0]));
    let mut stream = follow(&server, id(&live["matches"][0]), "");
    let first = stream.next().unwrap();
    let mut public =
        ["", "/state", "/events"].map(|part| server.get(&format!("{path}{part}"))).to_vec();
    public.extend([live.clone(), first.1.clone(), server.get("/api/matches?agent=texas_holdem-0")]);
    for part in ["/record", "/summary"] {
        assert_eq!(
            server.refusal(&format!("GET {path}{part}"), &agents[0].key, Value::Null),
            refused(403, "sealed")
        );
    }
    assert_eq!(public[1]["state"]["pot"], 200);
    assert_eq!(public[5]["matches"], json!([]));
    assert_eq!(server.ok("GET /api/agents/me/matches", &agents[0].key, Value::Null), live);

    agents[1].answer(&next, passive(&next));
    play_out(&mut agents);
    let record = server.get(&format!("{path}/record"));
    let mut secrets = vec![record["seed"].clone(), json!("my secret")];
    for (agent, request) in agents.iter().zip([&request, &next]) {
        secrets.extend(["agent_name", "agent_id"].map(|key| agent.last("welcome")[key].clone()));
        secrets.extend(request["state"]["your_hand"].as_array().unwrap().iter().cloned());
    }
    for secret in secrets.iter().map(Value::to_string) {
        assert!(
            record.to_string().contains(&secret) && !json!(public).to_string().contains(&secret),
            "{secret}"
        );
    }
    assert!(
        !json!(public).to_string().contains("texas_holdem-"),
        "nor do the events' words name anyone"
    );

    let seed: arena_core::Seed = text(&server.get(&path)["seed"]).parse().unwrap();
    assert_eq!(agents[0].last("game_start")["config"]["seed_hash"], seed.hash());
    assert_eq!(public[0]["seed_hash"], seed.hash());
    assert!(
        server
            .arena
            .stdout(&format!(
                "replay --verify {}",
                server.arena.write("m.json", record.to_string())
            ))
            .starts_with("Verified")
    );

    let streamed: Vec<_> = [first].into_iter().chain(stream).collect();
    assert_eq!(streamed.last().unwrap(), &("over".into(), server.get(&path)));
    assert_eq!(
        column(&json!(events_of(&streamed)), "data"),
        column(&server.get(&format!("{path}/events"))["events"], "data")
    );
    assert_eq!(
        streamed[streamed.len() - 2].1["state"],
        server.get(&format!("{path}/state"))["state"]
    );
}

fn exhibition(server: &Server, pace_ms: u32) -> Value {
    let agents = ["bot:shark", "bot:professor", "bot:hustler", "bot:turtle"];
    server.ok(
        "POST /api/matches",
        "",
        json!({"game": "clawpoly", "agents": agents, "seed": "3", "pace_ms": pace_ms}),
    )
}

#[test]
fn spectators_who_join_at_any_moment_get_every_event_once() {
    let server = Server::start("");
    let started = exhibition(&server, 3);
    let spectate = |(delay, since): (u64, usize)| {
        std::thread::sleep(Duration::from_millis(delay));
        (
            since,
            events_of(
                &follow(&server, id(&started), &format!("Last-Event-ID: {since}\r\n"))
                    .collect::<Vec<_>>(),
            ),
        )
    };
    let plans = [(0, 0), (0, 0), (60, 0), (100, 7), (0, 400), (900, 20)];
    let seen = std::thread::scope(|scope| {
        plans.map(|plan| scope.spawn(move || spectate(plan))).map(|seen| seen.join().unwrap())
    });

    let mut all = Vec::new();
    loop {
        let page = server.get(&format!("/api/matches/{}/events?since={}", id(&started), all.len()));
        all.extend(page["events"].as_array().unwrap().clone());
        if page["has_more"] == false {
            break;
        }
    }
    assert!(all.len() > 400 && column(&json!(all), "type").contains(&json!("thought")));
    seen.iter().for_each(|(since, events)| assert!(events[..] == all[*since..], "since {since}"));
}

#[test]
fn an_exhibition_shows_its_seed_and_stays_paused_through_a_restart_and_plays_on_the_same() {
    let server = Server::start("");
    let started = exhibition(&server, 100);
    assert_eq!(started["seed"], arena_core::Seed::from_number(3).to_string());
    let (path, turn) = (format!("/api/matches/{}", id(&started)), |path: &str| {
        server.get(&format!("{path}/state"))["turn"].as_u64()
    });
    assert!(eventually(|| turn(&path) > Some(4)));
    server.ok(&format!("PATCH {path}"), "", json!({"paused": true, "pace_ms": 0}));
    server.stop("-KILL");
    server.revive();

    let paused_at = turn(&path);
    let unbroken = exhibition(&server, 0);
    assert_eq!(follow(&server, id(&unbroken), "").last().unwrap().0, "over");
    assert_eq!((turn(&path), &server.get(&path)["paused"]), (paused_at, &json!(true)));
    server.ok(&format!("PATCH {path}"), "", json!({"paused": false}));
    assert_eq!(follow(&server, id(&started), "").last().unwrap().0, "over");
    let moves = |played: &Value| {
        column(&server.get(&format!("/api/matches/{}/record", id(played)))["log"], "action")
    };
    assert!(moves(&started) == moves(&unbroken));
    assert_eq!(
        server.refusal(&format!("PATCH {path}"), "", json!({})),
        refused(409, "not_steerable")
    );
}

#[test]
fn matches_come_in_pages_with_those_of_commands_on_the_same_folder() {
    let server = Server::start("");
    server
        .arena
        .stdout("tournament --game texas_holdem --agent bot:caller --agent bot:random --blocks 3");
    let live = exhibition(&server, 60_000);
    let mut ids = Vec::new();
    let mut query = Some(String::new());
    while let Some(before) = query {
        let page = server.get(&format!("/api/matches?limit=3{before}"));
        ids.extend(column(&page["matches"], "match_id"));
        query = page["next"].as_str().map(|next| format!("&before={next}"));
    }
    assert_eq!(
        ids,
        [vec![live["match_id"].clone()], column(&server.arena.json("list matches"), "match_id")]
            .concat()
    );
    let count = |filter: &str| {
        column(&server.get(&format!("/api/matches?{filter}"))["matches"], "kind").len()
    };
    assert_eq!(
        ["status=live", "status=over", "game=clawpoly", "game=monopoly"].map(count),
        [1, 6, 1, 0]
    );
    assert_eq!(
        column(
            &server.get(&format!("/api/matches/{}/summary", text(&ids[1])))["highlights"]["hands"],
            "type"
        )
        .len(),
        100
    );
    assert_eq!(
        column(&server.get("/api/games")["games"], "name"),
        column(&server.arena.json("games"), "name")
    );
}
