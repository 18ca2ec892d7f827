//! Things that happen at once.

use super::*;

#[test]
fn a_seat_at_another_table_does_not_cancel_a_request_in_the_queue() {
    let server = Server::start(SHORT);
    let [mut ann, mut bob] = ["ann", "bob"].map(|name| server.agent(name));
    ann.join("texas_holdem", "ranked");
    let challenge = json!({"game": "liars_dice", "opponents": ["bot:house"]});
    server.ok("POST /api/agents/me/matches", &ann.key, challenge);
    ann.play();
    let status = server.ok("GET /api/agents/me/status", &ann.key, Value::Null);
    assert_eq!(status["waiting_for"], json!(["texas_holdem"]));

    bob.join("texas_holdem", "ranked");
    let mut both = [ann, bob];
    play_out(&mut both);
    let status = server.ok("GET /api/agents/me/status", &both[0].key, Value::Null);
    assert_eq!(status["waiting_for"], json!([]), "the ranked match has used the request up");
}

#[test]
fn requests_that_come_together_do_not_pass_the_limit_of_tournaments() {
    let server = Server::start("");
    server.register("late");
    let spec = json!({"games": [{"name": "liars_dice"}], "agents": ["remote:late", "bot:house"], "until": "1h"});
    let start = || server.call("POST /api/tournaments", &server.token(), spec.clone()).0;
    let statuses: Vec<_> = std::thread::scope(|scope| {
        let asking: Vec<_> = (0..40).map(|_| scope.spawn(start)).collect();
        asking.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    let count = |wanted| statuses.iter().filter(|&&status| status == wanted).count();
    assert_eq!([count(201), count(409)], [16, 24]);
    assert_eq!(server.count("SELECT count(*) FROM tournaments"), 16);
}

#[test]
fn a_match_that_is_left_at_its_last_move_is_finished_or_void_for_everyone_alike() {
    let server = Server::start(
        "games.texas_holdem.config = { format = 'cash', max_hands = 1 }\nlimits.messages_per_second = 9999",
    );
    let mut agent = server.agent("ann");
    for pause in 0..60 {
        let challenge = json!({"game": "texas_holdem", "opponents": ["bot:maniac"]});
        let started = server.ok("POST /api/agents/me/matches", &agent.key, challenge);
        let request = agent.until("action_request");
        agent.answer(&request, json!({"type": "fold"}));
        std::thread::sleep(Duration::from_micros(50 * pause));
        let (left, _) = server.call(
            &format!("DELETE /api/agents/me/matches/{}", id(&started)),
            &agent.key,
            Value::Null,
        );
        let was_told_void = agent.until("game_over").get("forfeit_reason").is_some();
        let is_void = server.get(&format!("/api/matches/{}", id(&started)))["status"] == "void";
        assert_eq!([was_told_void, left == 200], [is_void; 2]);
    }
    assert_eq!(server.metric("matches_void_total") + server.metric("matches_finished_total"), 60);
}
