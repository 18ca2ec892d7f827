//! Keys, and who may do what.

use super::*;

#[test]
fn registration_can_be_closed() {
    let server = Server::start("registration = 'Closed'");
    for route in ["POST /api/agents/register", "POST /api/v1/agents/provision/"] {
        assert_eq!(
            server.refusal(route, "", json!({"name": "ada"})),
            refused(403, "registration_closed")
        );
    }
}

#[test]
fn a_key_can_be_rotated_and_revoked_and_is_kept_nowhere() {
    let server = Server::start("");
    let status = |key: &str| server.refusal("GET /api/agents/me/status", key, Value::Null);
    let mut agent = server.agent("ada");
    agent.join("clawpoly", "ranked");
    let second = text(&server.ok("POST /api/agents/me/key", &agent.key, Value::Null)["api_key"]);
    assert_eq!(agent.close_code(), 1008);
    assert!(Agent::connect(&server, &agent.key).is_none());
    assert_eq!(
        [status(&agent.key), status(""), status(&second)],
        [refused(401, "wrong_key"), refused(401, "no_key"), refused(200, "accepted")]
    );

    server.ok("DELETE /api/agents/me/key", &second, Value::Null);
    assert_eq!(status(&second).0, 401);
    let third =
        text(&server.ok("POST /api/agents/ada/key", &server.token(), Value::Null)["api_key"]);
    server.stop("-KILL");
    server.revive();
    assert_eq!([&agent.key, &second, &third].map(|key| status(key).0), [401, 401, 200]);
    for file in ["log", "data/arena.db", "data/arena.db-wal"] {
        let bytes = std::fs::read(server.arena.path(file)).unwrap();
        assert!(
            [&agent.key, &second, &third]
                .iter()
                .all(|key| !String::from_utf8_lossy(&bytes).contains(&key[6..]))
        );
    }
}

const ADMIN_ROUTES: [&str; 5] = [
    "POST /api/invitations",
    "POST /api/agents/ada/key",
    "DELETE /api/agents/ada/key",
    "POST /api/tournaments",
    "POST /api/tournaments/none/end",
];
const EXHIBITION_ROUTES: [&str; 2] = ["POST /api/matches", "PATCH /api/matches/none"];
/// What those routes answer to an empty request that is let in.
const ADMITTED: ([u16; 5], [u16; 2]) = ([400, 404, 404, 400, 404], [400, 404]);
const KEPT_OUT: ([u16; 5], [u16; 2]) = ([401; 5], [401; 2]);

fn statuses(server: &Server, headers: &str) -> ([u16; 5], [u16; 2]) {
    let status = |route| server.exchange(route, headers, "{\"x\": 1}").unwrap().0;
    let empty = |route| server.exchange(route, headers, "").unwrap().0;
    (ADMIN_ROUTES.map(status), EXHIBITION_ROUTES.map(empty))
}

#[test]
fn loopback_opens_only_exhibitions_and_only_if_no_proxy_is_known() {
    let server = Server::start("hosts = ['arena.example']");
    assert_eq!(statuses(&server, ""), (KEPT_OUT.0, ADMITTED.1));
    for headers in [
        "X-Forwarded-For: 192.0.2.1\r\n",
        "Forwarded: for=192.0.2.1\r\n",
        "Host: arena.example\r\n",
    ] {
        assert_eq!(statuses(&server, headers), KEPT_OUT, "{headers}");
    }
    assert_eq!(statuses(&Server::start("behind_proxy = true"), ""), KEPT_OUT);
}

#[test]
fn a_server_without_a_token_makes_one_keeps_it_and_says_only_where() {
    let server = Server::start("");
    let token = server.token();
    server.stop("-TERM");
    server.revive();
    assert_eq!(
        statuses(&server, &format!("Authorization: Bearer {token}\r\nVia: x\r\n")),
        ADMITTED
    );
    let log = server.arena.read("log");
    assert!(log.contains("data/admin-token") && !log.contains(&token), "{log}");
    assert!(token.len() > 60 && token != Server::start("").token());
}

#[test]
fn once_a_token_is_set_only_it_will_do() {
    let server = Server::start("");
    server.stop("-TERM");
    let mut command = server.command();
    command.env("ARENA_ADMIN_TOKEN", "sesame");
    server.launch(command);
    let bearer = |token: &str| format!("Authorization: Bearer {token}\r\n");
    for headers in
        [String::new(), bearer(""), bearer(&server.token()), bearer(&server.register("bob"))]
    {
        assert_eq!(statuses(&server, &headers), KEPT_OUT, "{headers}");
    }
    assert_eq!(statuses(&server, &bearer("sesame")), ADMITTED);
}

#[test]
fn a_probe_may_use_the_servers_address_in_place_of_its_name() {
    let server = Server::start("hosts = ['arena.example']");
    let status =
        |path: &str| server.exchange(&format!("GET {path}"), "Host: 192.0.2.7:8000\r\n", "");
    assert_eq!(
        ["/api/health", "/metrics", "/api/games"].map(|path| status(path).unwrap().0),
        [200, 200, 403]
    );
}

#[test]
fn an_unknown_route_says_that_it_is_unknown() {
    let (status, refusal) = Server::start("").call("GET /api/agents/ada/medals", "", Value::Null);
    let error = text(&refusal["error"]);
    assert!(status == 404 && error.contains("GET /api/agents/ada/medals is unknown"), "{error}");
}

#[test]
fn a_web_page_cannot_drive_the_server() {
    let server = Server::start("origins = ['http://localhost:3000']");
    let status = |headers: &str| {
        server.exchange("GET /api/health", &format!("{headers}\r\n"), "").unwrap().0
    };
    let own = format!("Origin: http://{}", server.address());
    assert_eq!(
        [&own, "Origin: http://localhost:3000", "Host: localhost:8000", "Host: [::1]"].map(status),
        [200; 4]
    );
    let strangers = [
        "Origin: https://evil.example",
        "Origin: null",
        "Origin: http://127.0.0.1:1",
        "Host: evil.example",
        "Host: 127.0.0.1.evil.example",
    ];
    assert_eq!(strangers.map(status), [403; 5]);
}

#[test]
fn no_route_starts_a_program_or_a_webhook() {
    let server = Server::start("");
    for agent in ["cmd:true".into(), format!("http://{}", server.address())] {
        let form = json!({"game": "texas_holdem", "agents": ["bot:house", agent]});
        assert_eq!(server.refusal("POST /api/matches", "", form), refused(400, "invalid_request"));
    }
}

#[test]
fn a_bad_config_is_refused_with_its_place_and_a_loose_one_is_read() {
    let arena = Arena::new();
    for (config, reason) in [
        ("registraton = 'open'", "unknown field `registraton`, expected one of `registration`"),
        ("registration = 'secret'", r#"registration is "open", "invitation" or "closed""#),
        ("[limits]\nlive_matches = 0", "line 2"),
        ("[games.chess]", "[games.chess]: there is no game"),
        ("hosts = ['http://arena.example']", "as a bare name"),
        ("origins = ['localhost:3000']", "as a browser sends it"),
        ("games.monopoly.api.dialect = 'posh'", "[games.monopoly.api]: unknown variant `posh`"),
        ("models.aliases.big = 'acme/m'", "[models.aliases] big: there is no provider"),
        ("games.clawpoly.seats = 3", "clawpoly seats 4, not 3"),
        ("games.clawpoly.stake = 429496730", "a stake is less than"),
        ("games.texas_holdem.stake = 5", "it has no stakes"),
    ] {
        arena.refuses(
            &format!("serve --listen 127.0.0.1:0 --config {}", arena.write("s.toml", config)),
            2,
            reason,
        );
    }
    let example = std::fs::read_to_string(Path::new(ROOT).join("examples/server.toml")).unwrap();
    let loose =
        format!("\u{feff}{}", example.replace("[games.", "[Games.").replace('\n', "\r\n\r\n"));
    assert_eq!(Server::start(&loose).get("/api/games/texas_holdem")["config"]["max_hands"], 50);
}
