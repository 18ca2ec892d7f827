//! `connect`.

use std::os::unix::fs::PermissionsExt;

use super::*;

fn connect(server: &Server, arguments: &str) -> String {
    format!("connect {} {arguments}", server.address())
}

#[test]
fn a_program_and_a_built_in_bot_meet_and_each_registers_once() {
    let server = Server::start(SHORT);
    let home = Arena::new();
    for _ in 0..2 {
        let lines = ["'mine=cmd:python3 examples/bot.py'", "bot:house"].map(|agent| {
            connect(&server, &format!("{agent} --game texas_holdem --mode ranked --matches 2"))
        });
        let printed = std::thread::scope(|scope| {
            lines
                .each_ref()
                .map(|line| scope.spawn(|| home.stdout(line)))
                .map(|run| run.join().unwrap())
        });
        assert!(
            printed[0].contains("against house-")
                && printed[1].matches("against mine\n").count() == 2,
            "{printed:?}"
        );
    }
    let rows = server.get("/api/leaderboards/texas_holdem")["agents"].take();
    assert_eq!([column(&rows, "matches"), column(&rows, "faults")], [[4, 4], [0, 0]]);
    assert_eq!(server.count("SELECT count(*) FROM hosted"), 4, "none was left in a further match");
    for key in home.path("data/keys").read_dir().unwrap() {
        assert_eq!(key.unwrap().metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn its_program_sees_one_unbroken_match_across_restarts_of_the_server() {
    let server = Server::start("games.texas_holdem.config = { format = 'cash', max_hands = 60 }");
    let home = Arena::new();
    let line = connect(
        &server,
        &format!(
            "{} --game texas_holdem --mode practice --matches 1",
            home.noting_actor("dawdles")
        ),
    );
    std::thread::scope(|scope| {
        let playing = scope.spawn(|| home.run(&line));
        for signal in ["-KILL", "-TERM"] {
            assert!(eventually(|| server.metric("moves_total") > 5));
            server.stop(signal);
            server.revive();
        }
        let run = playing.join().unwrap();
        assert!(
            run.code == 0 && run.stderr.contains("Reconnecting: the server is stopping"),
            "{}",
            run.stderr
        );
    });
    let messages: Vec<Value> =
        home.read("notes").lines().map(|line| line.parse().unwrap()).collect();
    let kinds = column(&json!(messages), "type");
    assert_eq!(
        ["game_start", "game_over"].map(|kind| kinds.iter().filter(|other| *other == kind).count()),
        [1, 1]
    );
    let events = messages
        .iter()
        .flat_map(|message| ["new_events", "events"].map(|key| message["data"][key].as_array()));
    let numbers: Vec<_> =
        events.flatten().flatten().map(|event| event["seq"].as_u64().unwrap()).collect();
    assert!(numbers.len() > 300 && numbers.iter().copied().eq(0..numbers.len() as u64));
    assert_eq!(column(&server.get("/api/matches")["matches"][0]["seats"], "faults"), [0, 0]);
}

#[test]
fn nonsense_costs_what_it_costs_at_a_local_table() {
    let server = Server::start(SHORT);
    let home = Arena::new();
    let run = home.run(&connect(
        &server,
        &format!("{} --game texas_holdem --mode practice --matches 1", home.actor("babbles")),
    ));
    assert!(
        run.code == 0 && run.stderr.contains(r#"in the line {"say": "I fold!"}"#),
        "{}",
        run.stderr
    );
    let record = server
        .get(&format!("/api/matches/{}/record", id(&server.get("/api/matches")["matches"][0])));
    assert!(
        column(&record["log"], "message").iter().any(|fault| fault.to_string().contains("I fold!"))
    );
}

#[test]
fn what_trying_again_cannot_mend_is_an_error() {
    let server = Server::start(SHORT);
    let home = Arena::new();
    server.register("taken");
    for (arguments, reason) in [
        ("taken=bot:house --game texas_holdem", r#"the name "taken" is taken"#),
        (
            "bot:house --game texas_holdem --mode practice --matches 1 --invitation x",
            "no such invitation",
        ),
        ("'cmd:python3 no_such_bot.py' --game texas_holdem", "cannot start"),
        ("cmd:cat --game chess", "the games are texas_holdem"),
        ("cmd:./missing --game texas_holdem --mode practice", "cannot start"),
    ] {
        home.refuses(&connect(&server, arguments), 1, reason);
    }
    assert_eq!(server.count("SELECT count(*) FROM hosted"), 0, "none of them took a seat");
    let output = home
        .command(&connect(&server, "bot:house --game clawpoly"))
        .env("ARENA_API_KEY", "guess")
        .output()
        .unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("no agent has that key"));
}

#[test]
fn without_a_game_a_bot_waits_for_a_tournament_and_plays_all_its_games() {
    let server = Server::start("");
    let home = Arena::new();
    std::thread::scope(|scope| {
        let playing = scope.spawn(|| home.stdout(&connect(&server, "mine=bot:house --matches 6")));
        assert!(eventually(|| server.call("GET /api/agents/mine", "", Value::Null).0 == 200));
        let found = server.arena.json(&format!(
            "tournament --server {} --game texas_holdem --set texas_holdem.max_hands=2 --game \
             clawpoly --set clawpoly.max_turns=8 --agent remote:mine --agent bot:random --blocks 1",
            server.address()
        ));
        assert_eq!(
            [column(&found["overall"], "matches"), column(&found["overall"], "faults")],
            [[6, 6], [0, 0]]
        );
        playing.join().unwrap();
    });
    assert_eq!(server.count("SELECT count(*) FROM hosted"), 6);
}
