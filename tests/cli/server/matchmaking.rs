//! Who is seated with whom, and what a ranked match counts for.

use super::*;

fn rated(server: &Server, over: &Value) -> bool {
    server.get(&format!("/api/matches/{}", id(over)))["rated"] == true
}

fn again(agents: &mut [Agent], game: &str) -> Value {
    agents.iter_mut().for_each(|agent| agent.join(game, "ranked"));
    play_out(agents)
}

#[test]
fn the_leaderboard_follows_ranked_matches_until_a_line_up_has_had_its_share() {
    let server = Server::start(&format!("{SHORT} limits.rated_per_day = 3"));
    let mut agents = server.table::<2>("texas_holdem");
    let mut matches = Vec::new();
    for round in 0..4 {
        agents
            .iter_mut()
            .filter(|_| round > 0)
            .for_each(|agent| agent.join("texas_holdem", "ranked"));
        let [bold, timid] = &mut agents;
        let prefer = |kinds: [&'static str; 2]| {
            move |agent: &mut Agent, request: &Value| {
                let offers = request["legal_actions"].as_array().unwrap();
                let offer = kinds
                    .iter()
                    .find_map(|kind| offers.iter().find(|offer| offer["type"] == *kind));
                agent.answer(request, offer.unwrap().clone());
            }
        };
        std::thread::scope(|scope| {
            scope.spawn(|| timid.play_with(prefer(["fold", "check"])));
            matches.push(bold.play_with(prefer(["allin", "call"])));
        });
    }
    assert_eq!(
        matches.iter().map(|over| rated(&server, over)).collect::<Vec<_>>(),
        [true, true, true, false]
    );

    let rows = server.get("/api/leaderboards/texas_holdem")["agents"].take();
    assert_eq!(column(&rows, "agent"), ["texas_holdem-0", "texas_holdem-1"]);
    assert_eq!(
        [column(&rows, "matches"), column(&rows, "wins"), column(&rows, "opponents")],
        [[3, 3], [3, 0], [1, 1]]
    );
    assert_eq!(column(&rows, "score"), [75.0, -75.0], "both blinds in every two hands");
    let [low, rating, high] = ["low", "rating", "high"].map(|key| rows[0][key].as_f64().unwrap());
    assert!(low < 1500.0 && 1500.0 < rating && rating < high, "three wins prove nothing yet");
    assert_eq!(server.get("/api/agents/TEXAS_HOLDEM-0")["ratings"][0], rows[0]);
}

#[test]
fn the_winner_of_ranked_clawpoly_takes_the_pot_and_the_summary_says_so() {
    let server = Server::start("games.clawpoly.config = { max_turns = 60, starting_cash = 100 }");
    let mut agents = server.table::<4>("clawpoly");
    let balances = || {
        (0..4)
            .map(|index| {
                server.get(&format!("/api/agents/clawpoly-{index}"))["balances"]["HP"].take()
            })
            .collect::<Vec<_>>()
    };
    assert_eq!(balances(), [100; 4], "a missing stake would show who is at the table");
    let ledger = server.ok("GET /api/agents/me/ledger", &agents[0].key, Value::Null);
    assert_eq!(column(&ledger["movements"], "amount"), [-10, 100]);

    let summary = server.get(&format!("/api/matches/{}/summary", id(&play_out(&mut agents))));
    for (seat, stake) in
        summary["seats"].as_array().unwrap().iter().zip(summary["stakes"].as_array().unwrap())
    {
        let change = if seat["rank"] == 1 { 30 } else { -10 };
        assert_eq!((&stake["currency"], &stake["change"]), (&json!("HP"), &json!(change)));
        assert_eq!(
            server.get(&format!("/api/agents/{}", text(&seat["agent"])))["balances"]["HP"],
            100 + change
        );
        assert_eq!(summary["winners"] == json!([seat["agent"]]), seat["rank"] == 1);
    }
    assert_eq!(summary["highlights"]["property_changes"][0]["type"], "opening_deal");
    assert!(
        column(&summary["highlights"]["cash_pressure"], "type")
            .iter()
            .all(|kind| kind == "debt_opened" || kind == "player_bankrupt")
    );
    let listed = column(&server.get("/api/leaderboards/clawpoly")["agents"], "balance");
    assert_eq!(listed, [130, 90, 90, 90]);
}

#[test]
fn an_agent_that_cannot_pay_is_helped_once_a_day() {
    let server = Server::start(SHORT);
    let mut agents = server.table::<4>("clawpoly");
    play_out(&mut agents);
    let agent = text(&agents[0].last("welcome")["agent_id"]);
    let take_everything = || {
        let sql = "UPDATE balances SET amount = 0 WHERE agent = ?";
        assert_eq!(server.database().execute(sql, [&agent]), Ok(1));
    };
    take_everything();
    assert!(rated(&server, &again(&mut agents, "clawpoly")));
    assert_eq!(server.count("SELECT sum(amount) FROM ledger WHERE reason = 'relief'"), 50);
    take_everything();
    let join = |mode| {
        server.refusal(
            "POST /api/queue/join",
            &agents[0].key,
            json!({"game": "clawpoly", "mode": mode}),
        )
    };
    assert_eq!(
        [join("ranked"), join("practice")],
        [refused(409, "insufficient_balance"), refused(200, "accepted")]
    );
}

#[test]
fn an_agent_that_stands_by_gets_house_opponents_up_to_its_daily_limit() {
    let server = Server::start(&format!("{SHORT} standby_wait = '50ms'"));
    let mut agent = server.agent("ada");
    let policy = |key: &str, change| server.call("PATCH /api/agents/me/policy", key, change).1;
    assert_eq!(policy(&agent.key, json!({"standby_games": ["coup"]}))["code"], "unknown_game");
    let set = policy(
        &agent.key,
        json!({"standby_games": ["coup", "Texas_Holdem"], "max_games_per_day": 2}),
    );
    assert_eq!(set["policy"]["standby_games"], json!(["texas_holdem"]));
    for _ in 0..2 {
        let over = agent.play();
        assert!(
            !rated(&server, &over)
                && column(&over["players"], "agent_name").contains(&json!("bot:house"))
        );
    }
    // By the time that another agent has waited and played, this one would have been seated.
    let mut other = server.agent("bob");
    other.join("clawpoly", "standby");
    other.play();
    assert_eq!(server.count("SELECT count(*) FROM hosted"), 3);

    agent.send(json!({"type": "leave_queue"}));
    agent.until("queue_left");
    assert_eq!(
        server.ok("GET /api/agents/me/status", &agent.key, Value::Null)["waiting_for"],
        json!([])
    );
    policy(&agent.key, json!({"auto_requeue": true, "max_games_per_day": 0}));
    agent.until("game_start");
}

#[test]
fn agents_that_stand_by_together_play_a_rated_match() {
    let server = Server::start(&format!("{SHORT} standby_wait = 'none'"));
    let mut agents = ["ada", "bob"].map(|name| server.agent(name));
    for agent in &agents {
        server.ok(
            "PATCH /api/agents/me/policy",
            &agent.key,
            json!({"standby_games": ["texas_holdem"]}),
        );
    }
    assert!(rated(&server, &play_out(&mut agents)));
}

#[test]
fn agents_of_one_invitation_wait_for_a_stranger() {
    let server = Server::start(&format!(
        "{SHORT} registration = 'invitation'\n limits.agents_per_invitation = 2"
    ));
    let invite = |entrant| {
        server.ok("POST /api/invitations", &server.token(), json!({"entrant": entrant}))["invitation"].take()
    };
    let ours = invite("Team A");
    let theirs = invite("Team B");
    let register = |name: &str, code: &Value| {
        server.call("POST /api/agents/register", "", json!({"name": name, "invitation": code})).1
    };
    let mut twins = ["twin-1", "twin-2"]
        .map(|name| server.connect(&text(&register(name, &ours)["agent"]["api_key"])));
    let codes =
        [&ours, &json!("guess"), &Value::Null].map(|code| register("third", code)["code"].take());
    assert_eq!(codes, ["too_many_agents", "wrong_invitation", "invitation_needed"]);

    twins.iter_mut().for_each(|twin| twin.join("texas_holdem", "ranked"));
    assert!(eventually(|| server.metric("agents_waiting") == 2));
    let paired = server.ok("POST /api/bridge/pair", "", json!({"pairing_code": theirs}));
    assert!(
        text(&paired["agent"]["name"]).starts_with("Team B-")
            && paired["ws_url"] == format!("ws://{}/api/ws", server.address())
    );
    let mut stranger = server.connect(&text(&paired["agent"]["api_key"]));
    stranger.join("texas_holdem", "ranked");
    stranger.until("game_start");
    assert!(eventually(|| server.metric("agents_waiting") == 1));
    assert_eq!(server.metric("matches_live"), 1);
}

#[test]
fn a_request_ends_with_its_connection() {
    let server = Server::start(SHORT);
    let mut agent = server.agent("ada");
    agent.join("texas_holdem", "ranked");
    assert!(eventually(|| server.metric("agents_waiting") == 1));
    drop(agent);
    assert!(eventually(|| server.metric("agents_waiting") == 0));
}
