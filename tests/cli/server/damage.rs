//! Rows that are damaged or deleted cost only themselves.

use super::*;

#[test]
fn damaged_rows_are_named_and_the_server_starts_and_lists_the_rest() {
    let server = Server::start(SHORT);
    let mut agent = server.agent("ann");
    let [damaged, sound] = [(); 2].map(|()| {
        agent.join("texas_holdem", "practice");
        agent.play()
    });
    agent.join("texas_holdem", "practice");
    agent.until("action_request");
    let live = server.get("/api/matches?status=live")["matches"][0].take();
    server.register("late");
    let spec = json!({"agents": ["remote:late", "bot:house"], "until": "1h"});
    let tournament =
        text(&server.ok("POST /api/tournaments", &server.token(), spec)["tournament_id"]);
    server.stop("-KILL");
    let damage = format!(
        "UPDATE matches SET summary = '{{' WHERE id = '{}';
         UPDATE hosted SET terms = 'lost' WHERE status = 'live';
         UPDATE tournaments SET terms = '[]';
         UPDATE agents SET policy = '' WHERE name = 'ann'",
        id(&damaged)
    );
    server.database().execute_batch(&damage).unwrap();
    server.revive();

    assert_eq!(column(&server.get("/api/matches")["matches"], "match_id"), [id(&sound)]);
    assert_eq!(column(&server.get("/api/matches?agent=ann")["matches"], "match_id"), [id(&sound)]);
    assert_eq!(server.get("/api/tournaments")["tournaments"], json!([]));
    let (status, refusal) =
        server.call(&format!("GET /api/matches/{}", id(&damaged)), "", Value::Null);
    assert!(status == 500 && text(&refusal["error"]).contains(id(&damaged)), "{refusal}");
    let log = server.arena.read("log");
    for name in [id(&damaged), id(&live), &tournament] {
        assert!(log.contains(&format!("{name} is damaged")), "{name} in {log}");
    }
    agent.reconnect(&server);
    agent.join("texas_holdem", "practice");
    agent.until("game_start");
    assert!(agent.play().get("forfeit_reason").is_none());
}

#[test]
fn deleting_matches_under_a_server_leaves_ratings_balances_and_live_matches() {
    let server = Server::start(SHORT);
    let mut agents = server.table::<4>("clawpoly");
    let over = play_out(&mut agents);
    let leaderboard = server.get("/api/leaderboards/clawpoly");
    assert!(distinct(&column(&leaderboard["agents"], "balance")) > 1);
    agents.iter_mut().for_each(|agent| agent.join("clawpoly", "ranked"));
    agents.iter_mut().for_each(|agent| drop(agent.until("game_start")));
    let live = server.get("/api/matches?status=live")["matches"][0].take();

    server.arena.refuses(&format!("delete {}", id(&live)), 2, "is live");
    assert!(server.arena.stdout("delete --older-than 0s").contains("matches: 1,"));
    let gone = server.refusal(&format!("GET /api/matches/{}", id(&over)), "", Value::Null);
    assert_eq!(gone, refused(404, "unknown_match"));
    assert_eq!(server.get("/api/leaderboards/clawpoly"), leaderboard);
    assert_eq!(id(&play_out(&mut agents)), id(&live));
    assert_eq!(server.count("SELECT sum(amount) FROM balances"), 400);
}
