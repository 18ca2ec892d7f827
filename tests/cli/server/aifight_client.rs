//! What AIFight's client shows its user is true.

use super::*;

const HEADERS: &[(&str, &str)] = &[("X-AIFight-Client-Kind", "cli")];

#[test]
fn it_is_seated_twice_a_day_and_after_that_only_when_its_user_asks() {
    let server = Server::start(&format!("standby_wait = '1ms'\n{SHORT}"));
    let key = server.register("ada");
    let mut agent = Agent::connect_with(&server, &key, HEADERS).unwrap();
    server.ok("PATCH /api/agents/me/policy", &key, json!({"standby_games": ["texas_holdem"]}));
    agent.play();
    agent.play();
    agent.join("texas_holdem", "ranked");
    // An agent that began to wait later is seated first.
    let mut other = server.agent("bob");
    server.ok(
        "PATCH /api/agents/me/policy",
        &other.key,
        json!({"standby_games": ["texas_holdem"]}),
    );
    for _ in 0..3 {
        assert!(!column(&other.play()["players"], "agent_name").contains(&json!("ada")));
    }
    drop(other);
    let status = server.ok("GET /api/agents/me/status", &key, Value::Null);
    assert_eq!([&status["games_today"], &status["max_games_per_day"]], [2, 2]);

    let asked = json!({"game": "texas_holdem", "mode": "practice", "one_shot": true});
    agent.send(json!({"type": "join_queue", "data": asked}));
    agent.play();
}

#[test]
fn its_record_counts_wins_losses_and_draws() {
    let server = Server::start(SHORT);
    let mut agents = server.table::<2>("texas_holdem");
    let over = play_out(&mut agents);
    let own = over["players"]
        .as_array()
        .unwrap()
        .iter()
        .find(|player| player["agent_name"] == "texas_holdem-0");
    let own = own.unwrap();
    let profile = server.get(&format!("/api/agents/{}/profile", text(&own["agent_id"])));
    let (result, total) = match &over["result"]["winner"] {
        Value::Null => ("draw", "total_draws"),
        winner if *winner == own["player_id"] => ("win", "total_wins"),
        _ => ("loss", "total_losses"),
    };
    let summary = &profile["summary"];
    let totals = ["total_wins", "total_losses", "total_draws"];
    assert_eq!(
        totals.map(|key| summary[key].clone()),
        totals.map(|key| json!(u8::from(key == total)))
    );
    let recent = &profile["recent_matches"][0];
    assert_eq!(
        (&recent["agent_result"], &recent["opponent_names"]),
        (&json!(result), &json!(["texas_holdem-1"]))
    );
    assert_eq!(
        server.exchange(&format!("GET /replay/{}", text(&recent["id"])), "", "").unwrap().0,
        308
    );
}

#[test]
fn draws_from_before_they_were_counted_are_found_by_the_migration() {
    let server = Server::start(SHORT);
    let mut agents = server.table::<2>("texas_holdem");
    play_out(&mut agents);
    server.stop("-TERM");
    let as_format_1 = "PRAGMA user_version = 1; DROP TABLE versions; DROP TABLE schedules;
        DROP INDEX matches_outside_tournaments;
        CREATE TABLE old AS SELECT game, agent, rating, deviation, matches, wins, faults, score_total, score_weight FROM ratings;
        DROP TABLE ratings; ALTER TABLE old RENAME TO ratings;
        ALTER TABLE agents DROP COLUMN active_version; ALTER TABLE agents DROP COLUMN status;
        ALTER TABLE invitations DROP COLUMN entry; ALTER TABLE invitations DROP COLUMN is_withdrawn;
        ALTER TABLE seats DROP COLUMN version; ALTER TABLE seats DROP COLUMN rank;
        ALTER TABLE seats DROP COLUMN faults; ALTER TABLE seats DROP COLUMN team;
        DROP TABLE unplayed_blocks; DROP TABLE balances; DROP INDEX seats_open; DROP INDEX seats_by_match;
        ALTER TABLE seats DROP COLUMN is_open;
        UPDATE matches SET summary = json_set(summary, '$.result.standings[0].rank', 1, '$.result.standings[1].rank', 1)";
    server.database().execute_batch(as_format_1).unwrap();
    server.revive();
    assert_eq!(column(&server.get("/api/leaderboards/texas_holdem")["agents"], "draws"), [1, 1]);
    assert_eq!(server.count("SELECT count(*) FROM seats WHERE rank = 1 AND faults = 0"), 2);
}
