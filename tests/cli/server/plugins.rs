//! The games of plug-ins on a server.

use super::*;
use crate::plugins::SAYER;

const CONFIG: &str = "plugin = 'python3 tests/agents/shapes.py'\n";

#[test]
fn a_match_resumes_after_a_kill_and_team_mates_are_not_rated_against_each_other() {
    let server = Server::start(CONFIG);
    let mut agents = server.table::<4>("teams");
    server.stop("-KILL");
    server.revive();
    agents = agents.map(|agent| server.connect(&agent.key));
    let over = play_out(&mut agents);
    let payoffs = &over["result"]["payoffs"];
    assert_eq!(over["result"]["is_draw"], payoffs["p0"] == payoffs["p1"]);
    assert_eq!(
        server.count("SELECT count(*) FROM ratings WHERE game = 'teams' AND matches = 1"),
        4
    );
    assert_eq!(
        server.count("SELECT count(DISTINCT rating) FROM ratings"),
        1 + i64::from(payoffs["p0"] != 0)
    );
}

#[test]
fn a_game_without_opponents_has_its_leaderboard_by_score() {
    let server = Server::start(CONFIG);
    let home = Arena::new();
    for agent in
        ["'first=cmd:python3 examples/bot.py'", SAYER, "'last=cmd:python3 examples/bot.py'"]
    {
        home.stdout(&format!(
            "connect {} {agent} --game solo --mode ranked --matches 8",
            server.address()
        ));
    }
    let best = server.get("/api/leaderboards/solo")["agents"][0].take();
    assert_eq!(
        [&best["agent"], &best["score"], &best["wins"]],
        [&json!("mine"), &json!(0.5), &json!(8)]
    );
}

#[test]
fn a_crash_voids_its_match_and_the_server_goes_on() {
    let server = Server::start(&format!("{CONFIG}games.solo.config.flaw = 'crashes'"));
    let mut agent = server.agent("ada");
    let mut endings = [false; 2];
    while endings != [true; 2] {
        agent.join("solo", "practice");
        endings[usize::from(agent.play()["forfeit_reason"].is_null())] = true;
    }
    assert_eq!(server.metric("faults_total"), 0);
}

#[test]
fn no_request_can_name_a_plug_in_or_load_a_catalogue() {
    let server = Server::start("");
    let marker = server.arena.path("marker");
    let start = |body| server.call("POST /api/tournaments", &server.token(), body);
    let agents = ["bot:house", "bot:random"];
    let (_, refusal) =
        start(json!({"agents": agents, "plugins": [format!("touch {}", marker.display())]}));
    assert!(refusal.to_string().contains("unknown key") && !marker.exists(), "{refusal}");
    let (_, refusal) = start(json!({"agents": agents, "games": [{"name": "openspiel:chess"}]}));
    assert!(refusal.to_string().contains("there is no game"), "{refusal}");
}
