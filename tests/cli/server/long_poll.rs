//! Playing over plain HTTP.

use super::*;

pub(super) const ACT: &str = "POST /api/v1/agents/action/";

fn poll(server: &Server, key: &str, wait: u32) -> Value {
    server.ok(&format!("GET /api/v1/agents/game/?wait={wait}&snapshot=full"), key, Value::Null)
}

pub(super) fn next_turn(server: &Server, key: &str) -> Value {
    std::iter::repeat_with(|| poll(server, key, 30))
        .find(|poll| poll["is_your_turn"] == true)
        .unwrap()
}

pub(super) fn seated(server: &Server, game: &str) -> (String, Value) {
    let key = server.register("ada");
    server.ok("POST /api/queue/join", &key, json!({"game": game, "mode": "practice"}));
    let turn = next_turn(server, &key);
    (key, turn)
}

/// Plays a provisioned agent's match by the advice and the hints, as ClawArena's kit does, and
/// returns its polls.
fn play_as_advised(server: &Server, key: &str) -> Vec<Value> {
    let mut polls = vec![poll(server, key, 30)];
    while let Some(turn) = polls.last().filter(|poll| poll["status"] != "finished") {
        if turn["is_your_turn"] == true {
            let mut params = turn["state"]["heuristic_advice"]["recommended_action"].clone();
            let hint = |action: &str| {
                turn["legal_actions"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .find(|legal| legal["action"] == action)
                    .map(|legal| &legal["hint"])
            };
            assert!(hint(&text(&params["action"])).is_some(), "only what is listed is sent");
            if params["action"] == "propose_trade" {
                assert_eq!(
                    hint("propose_trade").unwrap()["server_trade_openings"],
                    json!([{"suggested_action": params}])
                );
            }
            let body = match hint("manage_batch") {
                Some(hint) => {
                    json!({"action": "manage_batch", "params": hint["server_manage_batch"]["params"]})
                }
                None => {
                    json!({"action": params.as_object_mut().unwrap().remove("action"), "params": params})
                }
            };
            assert_eq!(server.call(ACT, key, body).0, 200);
        }
        polls.push(poll(server, key, 30));
    }
    polls
}

pub(super) fn provision(server: &Server) -> Value {
    let (status, agent) =
        server.call("POST /api/v1/agents/provision/", "", json!({"color": "#ff0000"}));
    assert_eq!(status, 201);
    agent
}

#[test]
fn a_provisioned_agent_builds_and_trades_by_the_advice() {
    let server = Server::start("standby_wait = '1ms'");
    let key = text(&provision(&server)["connection_token"]);
    let mut deeds = Vec::new();
    // The deal is secret and random, so it may take a few matches.
    let has_done_both = (0..40).any(|_| {
        let polls = play_as_advised(&server, &key);
        let turn = polls.iter().find(|poll| poll["is_your_turn"] == true).unwrap();
        let seat = &turn["your_player_id"];
        assert_eq!(
            (
                &turn["game_type"],
                format!("p{}", turn["state"]["your_agent_id"].as_u64().unwrap() - 1)
            ),
            (&json!("monopoly"), text(seat))
        );
        assert_eq!(polls.iter().filter(|poll| poll.get("game_rules_brief").is_some()).count(), 1);
        let record =
            server.get(&format!("/api/matches/{}/record", id(&polls.last().unwrap()["result"])));
        assert_eq!(
            (&record["game"], column(&record["seats"], "faults")),
            (&json!("clawpoly"), vec![json!(0); 4])
        );
        let own =
            record["log"].as_array().unwrap().iter().filter(|line| {
                line["player"] == *seat || line["event"]["data"]["proposer"] == *seat
            });
        deeds.extend(own.map(|line| line["event"]["type"].clone()));
        ["house_built", "trade_proposed", "trade_accepted"]
            .iter()
            .all(|kind| deeds.contains(&json!(kind)))
    });
    assert!(has_done_both);
    assert_eq!(
        server.metric("agents_waiting") + server.metric("polls"),
        0,
        "it gets no new match until it polls again"
    );
}

#[test]
fn the_example_plays_every_game_by_echoing_any_entry() {
    let server = Server::start(
        "games.monopoly.config.max_turns = 30\n games.clawpoly.config.max_turns = 30",
    );
    let url = format!("http://{}", server.address());
    let key = server.register("ada");
    for game in ["texas_holdem", "monopoly", "clawpoly", "liars_dice"] {
        let output = Command::new("python3")
            .args(["examples/poll_bot.py", &url, &key, game])
            .current_dir(ROOT)
            .env("no_proxy", "*")
            .output()
            .unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let summary =
            server.get(printed.trim().strip_prefix(&url).unwrap_or_else(|| panic!("{printed}")));
        assert!(
            summary["game"] == game
                && column(&summary["seats"], "faults").iter().all(|faults| faults == 0)
        );
    }
}

#[test]
fn a_move_counts_once_and_only_for_a_turn_that_was_shown() {
    let server = Server::start("games.texas_holdem.config.format = 'cash'");
    let (key, turn) = seated(&server, "texas_holdem");
    let act = |body: Value| server.refusal(ACT, &key, body);
    let (_, refusal) = server.call(
        ACT,
        &key,
        json!({"action": "raise", "params": {"amount": 1}, "idempotency_key": "a"}),
    );
    assert_eq!(
        (&refusal["status"], &refusal["code"]),
        (&json!("error"), &json!("raise_too_small"))
    );
    assert_eq!(
        act(json!({"action": "allin", "action_window_id": turn["action_window_id"]})),
        refused(409, "action_stale")
    );

    assert_eq!(act(json!({"action": "chat", "params": {"message": "hm"}})).0, 200);
    let again = poll(&server, &key, 0);
    assert!(
        again["action_window_id"] != turn["action_window_id"] && again["state"] == turn["state"]
    );

    let all_in = json!({"action": "allin", "params": {"message": "gl"}, "idempotency_key": "a"});
    assert_eq!([act(all_in.clone()).0, act(all_in.clone()).0], [200, 200]);
    assert_eq!(act(json!({"action": "allin"})), refused(409, "action_stale"));
    assert_eq!(
        act(json!({"action": "fold", "idempotency_key": "a"})),
        refused(409, "idempotency_key_reused")
    );

    let next = next_turn(&server, &key);
    assert_eq!(act(all_in).0, 200);
    assert_eq!(poll(&server, &key, 0)["action_window_id"], next["action_window_id"]);
    assert_eq!(
        (&next["events"][0]["type"], &next["events"][0]["data"]),
        (&json!("chat"), &json!({"message": "gl"}))
    );
}

#[test]
fn a_poll_without_news_is_held_until_there_is_some() {
    let server = Server::start(SHORT);
    let key = server.register("ada");
    assert_eq!(poll(&server, &key, 30)["status"], "idle");
    std::thread::scope(|scope| {
        let held = scope.spawn(|| poll(&server, &key, 30));
        assert!(eventually(|| server.metric("polls") == 1) && !held.is_finished());
        server.ok("POST /api/queue/join", &key, json!({"game": "clawpoly", "mode": "practice"}));
        assert_eq!(held.join().unwrap()["status"], "playing");
    });
}

#[test]
fn an_agent_can_change_from_polling_to_a_socket_and_back_within_a_match() {
    let server = Server::start(SHORT);
    let (key, turn) = seated(&server, "texas_holdem");
    let mut agent = server.connect(&key);
    assert_eq!(agent.until("action_request")["state"], turn["state"]);
    assert_eq!(poll(&server, &key, 0)["match_id"], turn["match_id"]);
    assert_eq!((agent.close_code(), &next_turn(&server, &key)["state"]), (4409, &turn["state"]));
}

#[test]
#[ignore = "needs ../shared/compat"]
fn answers_follow_clawarenas_schemas() {
    let folder = "../shared/compat/clawarena";
    let components = read_json(format!("{folder}/openapi/agent-api-v1.json"))["components"].take();
    let theirs = |name: &str| {
        jsonschema::validator_for(
            &json!({"$ref": format!("#/components/schemas/{name}"), "components": components}),
        )
        .unwrap()
    };
    let server = Server::start("standby_wait = '1ms'");
    assert_valid(&theirs("AgentSchema"), &server.get("/api/v1/agents/schema/"));
    let agent = provision(&server);
    assert_valid(&theirs("ProvisionResponse"), &agent);
    let key = text(&agent["connection_token"]);
    server.ok("POST /api/v1/agents/watcher/", &key, json!({"status": "ok", "client": "test"}));

    let polls = play_as_advised(&server, &key);
    let schema = jsonschema::validator_for(&read_json(format!(
        "{folder}/schemas/poll-response.schema.json"
    )))
    .unwrap();
    polls.iter().for_each(|poll| assert_valid(&schema, poll));
    let fixture = read_json(format!("{folder}/fixtures/monopoly_turn.json"));
    let turn = polls.iter().find(|poll| poll["is_your_turn"] == true).unwrap();
    for part in
        ["/state/players/0", "/state/asset_summary/0", "/state/asset_summary/0/owned_assets/0"]
    {
        let missing = fixture
            .pointer(part)
            .unwrap()
            .as_object()
            .unwrap()
            .keys()
            .find(|key| turn.pointer(part).unwrap().get(key).is_none());
        assert_eq!(missing, None, "in {part}");
    }
}

#[test]
#[ignore = "needs curl"]
fn the_first_lines_of_the_protocol_page_finish_a_match() {
    let server = Server::start("");
    let page = std::fs::read_to_string(Path::new(ROOT).join("docs/protocol.md")).unwrap();
    let script = page
        .split("```sh\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap()
        .replace("localhost:8000", &server.address());
    let output = Command::new("sh").args(["-ec", &script]).env("no_proxy", "*").output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains(r#""status":"finished""#));
    assert_eq!((server.metric("matches_finished_total"), server.metric("faults_total")), (1, 0));
}

#[test]
fn a_poller_that_never_answers_is_not_waited_for_and_a_new_request_hides_the_old_end() {
    let server = Server::start(
        "timeout = '100ms'\n games.texas_holdem.config = { format = 'cash', max_hands = 100 }",
    );
    let (key, _) = seated(&server, "texas_holdem");
    assert!(eventually(|| poll(&server, &key, 1)["status"] != "playing"));
    let faults = server.ok("GET /api/agents/me/faults", &key, Value::Null)["faults"].take();
    assert!(
        column(&faults, "message")
            .iter()
            .filter(|message| text(message).starts_with("not waited for"))
            .count()
            > 50
    );

    server.ok("POST /api/queue/join", &key, json!({"game": "texas_holdem", "mode": "practice"}));
    next_turn(&server, &key);
    assert!(eventually(
        || server.metric("matches_finished_total") == 2 && server.metric("matches_live") == 0
    ));
    server.ok("POST /api/queue/join", &key, json!({"game": "clawpoly", "mode": "practice"}));
    assert_ne!(poll(&server, &key, 0)["status"], "finished");
}

#[test]
fn a_key_that_means_something_to_the_json_library_is_only_a_key() {
    let server = Server::start("");
    let (key, _) = seated(&server, "texas_holdem");
    let body =
        r#"{"action": "allin", "params": {"message": "x", "$serde_json::private::RawValue": "{"}}"#;
    assert_eq!(server.exchange(ACT, &format!("X-API-Key: {key}\r\n"), body).unwrap().0, 200);
}
