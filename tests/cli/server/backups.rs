//! Power cuts, copies of the store, and restoring them.

use super::*;

/// Plays some moves of a practice match, and returns the agent with its open request.
fn in_mid_match(server: &Server) -> (Agent, Value) {
    let mut agent = server.agent("ada");
    agent.join("monopoly", "practice");
    for _ in 0..12 {
        let request = agent.until("action_request");
        agent.answer(&request, passive(&request));
    }
    let request = agent.until("action_request");
    (agent, request)
}

/// Starts a server on `files` alone, and checks that the agent's match is where it was.
fn assert_resumes(files: &[(&str, PathBuf)], (mut agent, request): (Agent, Value)) {
    let restored = Server::stopped("");
    for (name, file) in files {
        restored.arena.write(&format!("data/{name}"), std::fs::read(file).unwrap());
    }
    restored.launch(restored.command());
    agent.reconnect(&restored);
    assert_eq!(agent.until("action_request")["state"], request["state"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_power_cut_loses_no_move_that_anyone_has_seen() {
    let server = Server::stopped("");
    let library = server.arena.path("lost_writes.so");
    let source = format!("{ROOT}/tests/cli/server/lost_writes.c");
    let built = Command::new("cc").args(["-shared", "-fPIC", &source, "-o"]).arg(&library).status();
    assert!(built.unwrap().success());
    let disk = server.arena.path("disk");
    std::fs::create_dir(&disk).unwrap();
    let mut command = server.command();
    command.env("LD_PRELOAD", library).env("SYNCED_FILES", &disk);
    server.launch(command);

    let playing = in_mid_match(&server);
    server.stop("-KILL");
    assert_resumes(&["arena.db", "arena.db-wal"].map(|name| (name, disk.join(name))), playing);
}

#[test]
fn after_a_clean_stop_the_database_file_alone_is_whole() {
    let server = Server::start("");
    let playing = in_mid_match(&server);
    assert_eq!(server.stop("-TERM"), Some(0));
    assert_resumes(&[("arena.db", server.arena.path("data/arena.db"))], playing);
}

#[test]
fn a_running_server_is_backed_up_and_no_file_is_overwritten() {
    let server = Server::start("");
    let playing = in_mid_match(&server);
    let backup = format!("backup {}", server.arena.quoted("it's a copy.db"));
    server.arena.stdout(&backup);
    server.arena.refuses(&backup, 1, "File exists");
    assert_resumes(&[("arena.db", server.arena.path("it's a copy.db"))], playing);
    Arena::new().refuses(&backup, 1, "there is no store in");
}

#[test]
#[ignore = "needs sqlite3"]
fn a_dump_of_any_format_can_be_restored() {
    let through_dump = |arena: &Arena| {
        arena.shell("sqlite3 data/arena.db .dump | sqlite3 restored.db");
        arena.path("restored.db")
    };
    let server = Server::start("");
    let playing = in_mid_match(&server);
    assert_resumes(&[("arena.db", through_dump(&server.arena))], playing);

    for database in [formats::DATABASE_1, formats::DATABASE_2] {
        let old = formats::with_database(database);
        let restored = formats::with_database(&std::fs::read(through_dump(&old)).unwrap());
        assert_eq!(restored.json("list matches"), old.json("list matches"));
    }
}

#[test]
fn a_server_under_nohup_outlives_its_terminal() {
    let server = Server::stopped("");
    server.launch(server.arena.command_through(&["nohup"], "serve --listen 127.0.0.1:0"));
    let process = server.process.lock().unwrap().as_ref().unwrap().id();
    Command::new("kill").args(["-HUP", &process.to_string()]).status().unwrap();
    in_mid_match(&server);
    assert_eq!(server.stop("-TERM"), Some(0));
}
