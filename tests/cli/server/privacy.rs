//! What the commands on a server's data folder leave there is served without its secrets.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;

use super::*;
use crate::models;
use crate::stub::{Request, Stub};

/// Every secret in these tests holds this word.
const SECRET: &str = "sesame";
const NOISY_BOT: &str = "import sys; print('sesame on stderr', file=sys.stderr, flush=True)";

/// All that the open routes say of the matches and the tournaments.
fn everything_served(server: &Server) -> String {
    let mut paths = vec!["/api/matches".to_owned(), "/api/tournaments".to_owned()];
    for id in column(&server.get("/api/matches")["matches"], "match_id") {
        let routes = ["", "/record", "/summary", "/state", "/events", "/stream", "/timeline"];
        paths.extend(routes.map(|route| format!("/api/matches/{}{route}", text(&id))));
    }
    for id in column(&server.get("/api/tournaments")["tournaments"], "tournament_id") {
        paths.extend(["", "/report"].map(|route| format!("/api/tournaments/{}{route}", text(&id))));
    }
    let body = |path: &String| {
        let (status, body) = server.exchange(&format!("GET {path}"), "", "").unwrap();
        assert_eq!(status, 200, "{path}: {body}");
        body
    };
    paths.iter().map(body).collect()
}

#[test]
fn no_command_line_address_stderr_or_prompt_is_served() {
    let server = Server::start("");
    let arena = &server.arena;
    let stub = Stub::new(|request| match request.path.strip_prefix("/sesame") {
        Some(path) => models::plays(&Request { path: path.into(), ..request.clone() }),
        None => ("200 OK", "sesame from a webhook".into()),
    });
    arena.write_bot("bots/noisy.py", NOISY_BOT);
    arena.write("bots/broken.py", "input(); input(); raise SystemExit('sesame in a traceback')");
    let agents = [
        "'cmd:python3 bots/noisy.py --password=sesame'".to_owned(),
        "'named=cmd:python3 bots/broken.py'".to_owned(),
        format!("{}/hooks/sesame", stub.url),
        format!("'llm:llamacpp/m?prompt=sesame&base_url={}/sesame/v1'", stub.url),
    ];
    let line =
        format!("play texas_holdem {} --set max_hands=2 --timeout 3s --json", agents.join(" "));
    let played = arena.run_here(&line);
    let played: Value = played.stdout.parse().unwrap_or_else(|_| panic!("{}", played.stderr));
    let kept = arena.stdout(&format!("replay {} --json", id(&played)));
    for secret in
        ["password=sesame", "sesame on stderr", "a traceback", "hooks/sesame", "sesame/v1"]
    {
        assert!(kept.contains(secret), "the operator's own record lacks {secret}");
    }

    let served = everything_served(&server);
    assert!(served.contains("program-") && served.contains("webhook-") && served.contains("named"));
    for secret in [SECRET, "noisy.py", "broken.py", "127.0.0.1"] {
        let found = served.find(secret).map(|at| &served[at.saturating_sub(99)..at + secret.len()]);
        assert_eq!(found, None);
    }
    let record = server.get(&format!("/api/matches/{}/record", id(&played)));
    arena.stdout(&format!("replay {} --verify", arena.write("served.json", record.to_string())));
}

#[test]
fn a_local_tournament_is_served_without_its_seed_or_its_command_lines() {
    let server = Server::start("");
    server.arena.write_bot("bots/noisy.py", NOISY_BOT);
    let agent = "--agent 'cmd:python3 bots/noisy.py sesame'";
    let line = format!(
        "tournament --game liars_dice {agent} {agent} --agent bot:house --max-matches 6 --json"
    );
    let standings: Value = server.arena.run_here(&line).stdout.parse().unwrap();
    let served = everything_served(&server);
    assert!(served.contains("program-") && !served.contains("data-running>"));
    assert!(!served.contains(SECRET) && !served.contains(&text(&standings["seed"])));
}

#[test]
fn the_data_folder_is_closed_to_other_users_even_if_it_was_open() {
    let server = Server::start("");
    let paths = ["data", "data/arena.db", "data/arena.db-wal", "data/admin-token"];
    let paths = paths.map(|name| server.arena.path(name));
    let modes =
        || paths.each_ref().map(|path| path.metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!(modes(), [0o700, 0o600, 0o600, 0o600]);

    let open_up = || {
        for (path, mode) in paths.iter().zip([0o755, 0o644, 0o644]) {
            std::fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
        }
        server.arena.stdout("list matches");
    };
    open_up();
    assert_eq!(modes(), [0o700, 0o600, 0o600, 0o600]);
    server.arena.write("data/notes.txt", "The folder has another use.");
    open_up();
    assert_eq!(modes(), [0o755, 0o600, 0o600, 0o600]);
}
