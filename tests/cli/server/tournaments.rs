//! Tournaments among registered agents.

use std::sync::atomic::AtomicBool;

use super::*;

const POKER: &str = "--game texas_holdem --set texas_holdem.max_hands=2";

fn poker() -> Value {
    json!([{"name": "texas_holdem", "config": {"max_hands": 2}, "margin": 300}])
}

/// Runs `test` while agents of these names play whatever they are seated at, through restarts too.
fn with_players(server: &Server, names: &[&str], test: impl FnOnce()) {
    struct Ending<'a>(&'a AtomicBool, &'a Server);
    impl Drop for Ending<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
            self.1.stop("-KILL");
        }
    }
    let is_over = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let _ending = Ending(&is_over, server);
        for name in names {
            let mut agent = server.agent(name);
            let is_over = &is_over;
            scope.spawn(move || {
                while !is_over.load(Ordering::Relaxed) {
                    match agent.next() {
                        Ok(message) if message["type"] == "action_request" => {
                            agent.answer(&message["data"], passive(&message["data"]))
                        }
                        Ok(_) => {}
                        Err(_) => {
                            std::thread::sleep(Duration::from_millis(20));
                            agent = Agent::connect(server, &agent.key).unwrap_or(agent);
                        }
                    }
                }
            });
        }
        test();
    });
}

fn start(server: &Server, form: Value) -> String {
    format!(
        "/api/tournaments/{}",
        text(&server.ok("POST /api/tournaments", &server.token(), form)["tournament_id"])
    )
}

fn ended(server: &Server, path: &str) -> Value {
    assert!(eventually(|| server.get(path)["ending"] != "unfinished"), "{}", server.get(path));
    server.get(path)
}

#[test]
fn the_command_starts_one_among_all_who_are_registered_and_the_absent_block_nobody() {
    let server = Server::start("");
    server.register("truant");
    with_players(&server, &["ann", "bob", "cy"], || {
        let line = format!(
            "tournament --server {} {POKER} --game clawpoly --set clawpoly.max_turns=4",
            server.address()
        );
        let found = server.arena.json(&format!(
            "{line} --blocks 2 --wait 1s --report {}",
            server.arena.quoted("r.html")
        ));
        assert_eq!(
            (&found["ending"], &found["matches"]),
            (&json!("blocks"), &json!(2 * (3 * 2 + 4)))
        );
        assert_eq!(column(&found["overall"], "faults"), [0; 4]);
        assert_eq!(column(&found["overall"], "absent"), [false, false, false, true]);
        let last = &found["overall"][3];
        assert_eq!(
            [&last["agent"], &last["place"], &last["missed"]],
            [&json!("truant"), &json!(4), &json!(8)]
        );
        assert!(server.arena.read("r.html").contains("truant was absent"));
        assert_eq!(
            distinct(&column(&server.get("/api/matches")["matches"], "seed")),
            20,
            "no deal is repeated"
        );
        assert_eq!(server.get("/api/tournaments")["tournaments"][0]["hosted"], true);
        assert_eq!(server.get("/api/leaderboards/texas_holdem")["agents"], json!([]));

        server.arena.refuses(&format!("{line} --seed 1"), 2, "takes no seed");
        server.arena.refuses(
            &format!("{line} --agent remote:nobody"),
            2,
            "nobody is registered as nobody",
        );
        server.arena.refuses(
            &format!("{line} --agent remote:ann --agent remote:ANN"),
            2,
            "entered twice",
        );
        let file =
            server.arena.write("t.toml", "agents = [{agent = 'remote:ann', timeout = '7s'}]");
        server.arena.refuses(&format!("{line} {file}"), 2, "one timeout for all");
        server.arena.refuses("tournament --agent remote:ann", 2, "add --server URL");
    });
}

#[test]
fn it_runs_until_those_present_are_decided_and_survives_a_kill() {
    let server = Server::start("");
    server.register("truant");
    with_players(&server, &["ann", "bob"], || {
        let path = start(
            &server,
            json!({"games": poker(), "trusted": ["ann", "bob", "truant"], "wait": "3s"}),
        );
        assert!(eventually(|| server.count("SELECT count(*) FROM matches") > 20));
        server.stop("-KILL");
        server.revive();
        let found = ended(&server, &path);
        assert_eq!(column(&found["pairs"], "verdict"), ["undecided", "undecided", "equal"]);
        assert_eq!((&found["ending"], &found["matches"]), (&json!("stalled"), &json!(212)));
        assert_eq!(column(&found["overall"], "place"), [1, 1, 3]);
        assert_eq!(server.count("SELECT count(*) FROM hosted"), 212);
    });
}

#[test]
fn absences_outlast_a_restart() {
    let server = Server::start("");
    let truant = server.register("truant");
    // The pair of bots is soon decided, and the tournament then stays open for the truant.
    let agents = ["remote:truant", "bot:rock", "bot:rock"];
    let spec = json!({"games": poker(), "agents": agents, "until": "1h", "wait": "2s"});
    let path = start(&server, spec);
    let missed = || server.get(&path)["overall"][2]["missed"].as_u64().unwrap();
    assert!(eventually(|| server.get(&path)["pairs"][2]["verdict"] == "equal" && missed() > 200));
    let before = missed();
    server.stop("-KILL");
    server.revive();
    assert!(missed() >= before, "{} after {before}", missed());

    // Coming back does not win it the blocks that it missed.
    server.connect(&truant).until("game_start");
    let first_block =
        server.count("SELECT min(terms ->> '$.leg.block') FROM hosted WHERE status = 'live'");
    assert!(first_block >= 300 && missed() >= before, "block {first_block}");
}

#[test]
fn matches_stay_sealed_until_it_ends_and_then_everyone_has_a_place() {
    let server = Server::start("");
    let _late = server.register("late");
    with_players(&server, &["ann"], || {
        let agents = ["remote:ann", "remote:late", "bot:rock"];
        let path =
            start(&server, json!({"games": poker(), "agents": agents, "blocks": 3, "until": "1h"}));
        assert!(eventually(|| server.get(&path)["matches"] == 6));
        let played = server.get("/api/matches")["matches"][0].take();
        let record = format!("GET /api/matches/{}/record", id(&played));
        assert!(
            played["status"] == "finished"
                && played["seed"].is_null()
                && server.get(&path)["seed"].is_null()
        );
        assert_eq!(server.refusal(&record, "", Value::Null), refused(403, "sealed"));
        assert!(
            !server
                .exchange(&format!("GET {path}/report"), "", "")
                .unwrap()
                .1
                .contains("Costliest")
        );

        let found = server.ok(&format!("POST {path}/end"), &server.token(), Value::Null);
        assert_eq!(
            (&found["ending"], &found["overall"][2]["agent"]),
            (&json!("until"), &json!("late"))
        );
        assert!(found["findings"].to_string().contains("The operator ended it after"));
        assert!(server.ok(&record, "", Value::Null)["seed"].is_string());
    });
}

#[test]
fn one_whose_rules_have_changed_ends_and_is_unsealed() {
    let server = Server::start("");
    server.register("late");
    let agents = ["remote:late", "bot:house", "bot:rock"];
    let path = start(&server, json!({"games": poker(), "agents": agents, "blocks": 1}));
    assert!(eventually(|| server.count("SELECT count(*) FROM matches") == 2));
    server.stop("-KILL");
    let upgrade = "UPDATE tournaments SET terms = json_set(terms, '$.revisions[0]', 0)";
    server.database().execute(upgrade, []).unwrap();
    server.revive();

    let played = server.get("/api/matches?status=over")["matches"][0].take();
    let record = format!("GET /api/matches/{}/record", id(&played));
    let found = server.get(&path);
    assert!(text(&found["findings"][0]).contains("have changed from revision 0"));
    assert!(server.ok(&record, "", Value::Null)["seed"].is_string());
    let id = &found["tournament_id"];
    let report = server.arena.quoted("r.html");
    let shown = server.arena.stdout(&format!("tournament --show {id} --report {report}"));
    assert!([shown, server.arena.read("r.html")].iter().all(|text| text.contains("no standings")));
}

#[test]
fn an_entrant_that_is_connected_but_silent_is_soon_absent_too() {
    let server = Server::start("");
    let _mute = server.agent("mute");
    with_players(&server, &["ann", "bob"], || {
        let games = json!([{"name": "texas_holdem", "config": {"max_hands": 6}}]);
        let found = ended(
            &server,
            &start(&server, json!({"games": games, "blocks": 20, "timeout": "500ms"})),
        );
        let last = &found["overall"][2];
        assert!(last["agent"] == "mute" && last["absent"] == true && last["blocks"] == 1, "{last}");
    });
}

#[test]
fn long_polls_take_part_and_only_the_operator_starts_one() {
    let server = Server::stopped("");
    let mut command = server.command();
    command.env("ARENA_ADMIN_TOKEN", "sesame");
    server.launch(command);
    let key = server.register("poller");
    let form = json!({"games": poker(), "agents": ["remote:poller", "bot:house"], "blocks": 2});
    assert_eq!(
        server.refusal("POST /api/tournaments", &key, form.clone()),
        refused(401, "admin_only")
    );
    let program = json!({"agents": ["cmd:true"]});
    assert_eq!(
        server.refusal("POST /api/tournaments", "sesame", program),
        refused(400, "invalid_request")
    );
    let path = format!(
        "/api/tournaments/{}",
        text(&server.ok("POST /api/tournaments", "sesame", form)["tournament_id"])
    );
    let mut finished = 0;
    while finished < 4 {
        let poll = server.ok("GET /api/v1/agents/game/", &key, Value::Null);
        assert_ne!(poll["status"], "idle");
        finished += u32::from(poll["status"] == "finished");
        if poll["is_your_turn"] == true {
            server.ok("POST /api/v1/agents/action/", &key, poll["legal_actions"][0].clone());
        }
    }
    assert_eq!(column(&ended(&server, &path)["overall"], "faults"), [0, 0]);
}

#[test]
fn with_a_deadline_it_stays_open_for_latecomers_and_leaves_no_match_behind() {
    let server = Server::start("");
    let [late, person] = ["late", "person"].map(|name| server.register(name));
    server.ok("PATCH /api/agents/me/policy", &person, json!({"open_tournaments": false}));
    let _mute = server.agent("mute");
    let path = start(&server, json!({"games": poker(), "until": "1h", "wait": "1s"}));
    assert!(eventually(|| column(&server.get(&path)["overall"], "missed").contains(&json!(1))));
    let challenge = json!({"game": "texas_holdem", "opponents": ["bot:rock"]});
    let refusal = server.refusal("POST /api/agents/me/matches", &late, challenge);
    assert_eq!(refusal, refused(409, "in_tournament"));

    let mut late = server.connect(&late);
    late.until("game_start");
    let found = server.ok(&format!("POST {path}/end"), &server.token(), Value::Null);
    let mut entrants = column(&found["overall"], "agent");
    entrants.sort_by_key(text);
    assert_eq!(entrants, ["late", "mute"]);
    assert_eq!(late.until("game_over")["forfeit_reason"], "its tournament ended first");
}
