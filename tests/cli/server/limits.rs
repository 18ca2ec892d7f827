//! Floods, oversized messages and clients that stop reading.

use super::*;

fn plays_undisturbed(server: &Server, key: &str) {
    let mut agent = server.connect(key);
    agent.join("texas_holdem", "practice");
    agent.play();
    assert_eq!(server.ok("GET /api/agents/me/faults", key, Value::Null)["faults"], json!([]));
}

#[test]
fn a_class_of_thirty_behind_one_address_plays_under_the_default_limits() {
    let server = Server::start("");
    let mut class: Vec<_> =
        (0..30).map(|number| server.agent(&format!("pupil-{number}"))).collect();
    class.iter_mut().for_each(|pupil| pupil.join("texas_holdem", "ranked"));
    play_out(&mut class);
    assert_eq!(column(&server.get("/api/leaderboards/texas_holdem")["agents"], "faults"), [0; 30]);
}

#[test]
fn floods_from_an_address_are_refused_and_its_agents_play_on() {
    let server = Server::start(&format!(
        "{SHORT} limits = {{ registrations_per_hour = 3, requests_per_second = 2 }}"
    ));
    let key = server.register("ada");
    let register = |number| {
        server
            .refusal("POST /api/agents/register", "", json!({"name": format!("clone-{number}")}))
            .0
    };
    assert_eq!([1, 2, 3].map(register), [201, 201, 429]);
    let guess = || server.refusal("GET /api/agents/me/status", "guess", Value::Null);
    assert!((0..500).any(|_| guess() == refused(429, "rate_limited")));
    plays_undisturbed(&server, &key);
}

#[test]
fn behind_a_proxy_each_forwarded_address_has_its_own_limit() {
    let server = Server::start("behind_proxy = true\n limits.registrations_per_hour = 1");
    let register = |(name, chain): (&str, &str)| {
        let form = json!({"name": name}).to_string();
        server
            .exchange("POST /api/agents/register", &format!("X-Forwarded-For: {chain}\r\n"), &form)
            .unwrap()
            .0
    };
    assert_eq!(
        [("ada", "192.0.2.1"), ("bob", "192.0.2.2"), ("eve", "192.0.2.3, 192.0.2.1")].map(register),
        [201, 201, 429]
    );
}

#[test]
fn a_flood_of_frames_or_an_oversized_one_closes_only_its_socket() {
    let server = Server::start(SHORT);
    let mut flooder = server.agent("flooder");
    (0..2000).for_each(|_| flooder.send("{}"));
    assert_eq!(
        (flooder.close_code(), &flooder.last("error")["code"]),
        (1008, &json!("rate_limited"))
    );

    let mut windbag = server.agent("windbag");
    windbag.send("x".repeat(70_000));
    assert_eq!(
        (windbag.close_code(), &windbag.last("error")["code"]),
        (1009, &json!("message_too_long"))
    );
    plays_undisturbed(&server, &server.register("ada"));
}

#[test]
fn quick_play_is_no_flood() {
    let server = Server::start(
        "limits.messages_per_second = 3\n games.texas_holdem.config = { format = 'cash', \
         max_hands = 100 }",
    );
    plays_undisturbed(&server, &server.register("ada"));
}

#[test]
fn bad_bodies_and_paths_get_coded_refusals() {
    let server = Server::start("");
    let post = |body: &str| {
        let (status, reply) = server.exchange("POST /api/agents/register", "", body).unwrap();
        let reply: Value = reply.parse().unwrap();
        format!("{status} {}: {}", text(&reply["code"]), text(&reply["error"]))
    };
    assert!(post(&"x".repeat(66_000)).starts_with("413 message_too_long"));
    assert!(
        post(&"[".repeat(9999)).starts_with("400 malformed_message: not JSON: recursion limit")
    );
    assert_eq!(post(r#"{"name": 7}"#), r#"400 invalid_request: /name: 7 is not of type "string""#);
    assert_eq!(
        server
            .exchange("POST /api/agents/register", "", "\u{feff}{\"name\": \"ada\"}\r\n")
            .unwrap()
            .0,
        201
    );
    for (route, status, code) in [
        ("GET /api/matches/1", 404, "unknown_match"),
        ("GET /api/matches?limit=many", 400, "invalid_request"),
        ("GET /api/matches?agent=nobody", 404, "unknown_agent"),
        ("GET /api/leaderboards/chess", 404, "unknown_game"),
        ("GET /nowhere", 404, "unknown_route"),
    ] {
        assert_eq!(server.refusal(route, "", Value::Null), refused(status, code));
    }
}

#[test]
fn an_address_has_only_so_many_connections() {
    let server = Server::start("limits.connections_per_address = 2");
    let agents = [server.register("ada"), server.register("bob")].map(|key| {
        let mut agent = None;
        assert!(eventually(|| {
            agent = Agent::connect(&server, &key);
            agent.is_some()
        }));
        agent
    });
    assert!(
        std::io::read_to_string(server.open().unwrap()).unwrap().contains("too_many_connections")
    );
    drop(agents);
    assert!(eventually(|| server
        .exchange("GET /api/health", "", "")
        .is_some_and(|(status, _)| status == 200)));
}

#[test]
fn a_silent_agent_is_dropped() {
    let server = Server::start("limits.silence = '300ms'");
    let mut agent = server.agent("ada");
    assert!(eventually(|| server.metric(r#"refusals_total{code="silent"}"#) == 1));
    assert!(matches!(agent.close_code(), 1001 | 1006));
}

#[test]
fn an_agent_that_stops_reading_is_dropped_and_its_matches_end() {
    let server = Server::start(
        "timeout = '1ms'\n standby_wait = '1ms'\n limits.stall = '100ms'\n \
         games.monopoly.config.max_turns = 40",
    );
    let deaf = server.agent("deaf");
    server.ok(
        "PATCH /api/agents/me/policy",
        &deaf.key,
        json!({"standby_games": ["monopoly"], "max_concurrent": 8}),
    );
    assert!(eventually(
        || server.metric("matches_finished_total") > 0 && server.metric("sockets") == 0
    ));
    assert!(eventually(|| server.metric("matches_live") == 0));
}

#[test]
fn a_spectator_that_stops_reading_is_dropped_while_the_match_goes_on() {
    let server = Server::start("limits.stall = '100ms'");
    let config = json!({"format": "cash", "max_hands": 100_000});
    let form = json!({
        "game": "texas_holdem",
        "agents": vec!["bot:caller"; 9],
        "config": config,
        "pace_ms": 0,
    });
    let exhibition = server.ok("POST /api/matches", "", form);
    let mut stream =
        server.begin(&format!("GET /api/matches/{}/stream", id(&exhibition)), "", "").unwrap();
    stream.read_exact(&mut [0; 9]).unwrap();
    assert!(eventually(|| server.metric("spectators") == 0));
    let moves = server.metric("moves_total");
    assert!(eventually(|| server.metric("moves_total") > moves));
}

#[test]
fn the_openapi_document_allows_no_body_or_number_that_is_refused() {
    let server = Server::start("");
    let paths = read_json("schemas/openapi.json")["paths"].take();
    for path in ["/api/agents/register", "/api/invitations", "/api/game/start"] {
        let (status, _) = server.call(&format!("POST {path}"), &server.token(), Value::Null);
        let is_refused = status == 400;
        assert_eq!(paths[path]["post"]["requestBody"]["required"], is_refused, "{path}");
    }
    let parameters = paths["/api/tournaments"]["get"]["parameters"].as_array().unwrap();
    let limit = parameters.iter().find(|parameter| parameter["name"] == "limit").unwrap();
    let most = limit["schema"]["maximum"].as_u64().unwrap();
    let status =
        |query: String| server.call(&format!("GET /api/tournaments?{query}"), "", Value::Null).0;
    let queries = [format!("limit={most}"), format!("limit={}", most + 1), "limt=1".into()];
    assert_eq!(queries.map(status), [200, 400, 400]);
}
