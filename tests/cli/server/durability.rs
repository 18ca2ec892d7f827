//! Nothing is lost, however the server stops.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;

use arena_core::{Seed, Stream};

use super::*;

const KILLS: usize = 60;

/// What one agent knows, to be held against the records.
#[derive(Default)]
struct Memory {
    /// By session id, the events that it has seen by `seq`.
    events: BTreeMap<String, BTreeMap<u64, Value>>,
    /// By session id, the real id of each match whose end it has heard.
    ends: BTreeMap<String, String>,
    /// Its moves carry a thought that names them. These were acknowledged.
    acknowledged: Vec<String>,
    moves: u32,
    resumed: usize,
}

impl Memory {
    fn see(&mut self, session: &Value, events: &Value) {
        let seen = self.events.entry(session.to_string()).or_default();
        for event in events.as_array().into_iter().flatten() {
            let before = seen.insert(event["seq"].as_u64().unwrap(), event.clone());
            assert!(before.is_none_or(|before| before == *event), "the past has changed: {event}");
        }
    }

    fn name_move(&mut self, agent: &str) -> String {
        self.moves += 1;
        format!("{agent} {}", self.moves)
    }
}

fn pause(random: &mut Stream, most_ms: u32) {
    std::thread::sleep(Duration::from_micros(random.below(most_ms * 1000).into()));
}

/// Plays ranked matches until `done`. After each restart it sends its last answer again.
fn play_by_socket(
    server: &Server,
    key: &str,
    game: &str,
    done: &AtomicBool,
    mut random: Stream,
) -> Memory {
    let mut memory = Memory::default();
    let mut last_answer = None::<Value>;
    let join = json!({"type": "join_queue", "data": {"game": game}});
    while !done.load(Ordering::SeqCst) || server.process.lock().unwrap().is_some() {
        let Some(mut agent) = Agent::connect(server, key) else {
            pause(&mut random, 10);
            continue;
        };
        last_answer
            .iter()
            .chain(Some(&join).filter(|_| !done.load(Ordering::SeqCst)))
            .for_each(|message| agent.send(message));
        while let Ok(message) = agent.next() {
            let data = &message["data"];
            for part in ["event_history", "new_events", "events"]
                .into_iter()
                .filter(|part| data.get(part).is_some())
            {
                memory.see(&data["match_id"], &data[part]);
            }
            if let Some(history) = data["event_history"].as_array() {
                assert_eq!(
                    history.len(),
                    memory.events[&data["match_id"].to_string()].len(),
                    "the match has gone back"
                );
                memory.resumed += 1;
            }
            if message["type"] == "action_request" {
                let offers = data["legal_actions"].as_array().unwrap();
                let action =
                    if random.chance(70) { passive(data) } else { random.choose(offers).clone() };
                let answer = json!({
                    "type": "action",
                    "match_id": data["match_id"],
                    "request_id": data["request_id"],
                    "data": action,
                    "thought": memory.name_move(key),
                });
                pause(&mut random, 2);
                agent.send(last_answer.insert(answer));
            } else if message["type"] == "game_over" {
                memory.ends.insert(data["session_id"].to_string(), id(data).into());
                Some(&join)
                    .filter(|_| !done.load(Ordering::SeqCst))
                    .inspect(|join| agent.send(join));
            }
        }
    }
    memory
}

/// Plays practice matches. A move that gets no answer is sent again.
fn play_by_polling(server: &Server, key: &str, done: &AtomicBool, mut random: Stream) -> Memory {
    let mut memory = Memory::default();
    loop {
        let Some((200, poll)) =
            server.try_call("GET /api/v1/agents/game/?wait=1", key, Value::Null)
        else {
            pause(&mut random, 10);
            continue;
        };
        memory.see(&poll["match_id"], &poll["events"]);
        if poll["is_your_turn"] == true {
            let mut action = random.choose(poll["legal_actions"].as_array().unwrap()).clone();
            let name = memory.name_move(key);
            (action["thought"], action["idempotency_key"]) = (json!(name), json!(name));
            let send = || server.try_call("POST /api/v1/agents/action/", key, action.clone());
            if std::iter::repeat_with(|| (pause(&mut random, 4), send()).1)
                .flatten()
                .next()
                .unwrap()
                .0
                == 200
            {
                memory.acknowledged.push(name);
            }
        } else if poll["status"] == "finished" {
            memory.ends.insert(poll["match_id"].to_string(), id(&poll["result"]).into());
        } else if poll["status"] == "idle" && done.load(Ordering::SeqCst) {
            return memory;
        } else if poll["status"] == "idle" {
            server.try_call(
                "POST /api/queue/join",
                key,
                json!({"game": "texas_holdem", "mode": "practice"}),
            );
        }
    }
}

#[test]
fn after_sixty_kills_every_move_result_and_stake_counts_once() {
    let config = "games.texas_holdem.config = { format = 'cash', max_hands = 6 }
        games.clawpoly.config.max_turns = 12
        rating_wait = '1ms'
        limits = { rated_per_day = 9999, requests_per_second = 9999, messages_per_second = 9999 }";
    let server = &Server::start(config);
    let done = &AtomicBool::new(false);
    let seed = Seed::from_number(1);
    let games = [
        "clawpoly",
        "clawpoly",
        "clawpoly",
        "clawpoly",
        "texas_holdem",
        "texas_holdem",
        "by polling",
    ];
    let keys: Vec<_> =
        (0..games.len()).map(|index| server.register(&format!("agent-{index}"))).collect();
    let memories: Vec<Memory> = std::thread::scope(|scope| {
        let play = |((key, game), index)| {
            let (key, random): (&String, _) = (key, seed.stream("agent", index));
            scope.spawn(move || match game {
                "by polling" => play_by_polling(server, key, done, random),
                _ => play_by_socket(server, key, game, done, random),
            })
        };
        let mut playing: Vec<_> = keys.iter().zip(games).zip(0..).map(play).collect();
        let mut random = seed.stream("kills", 0);
        for _ in 0..KILLS {
            // Most kills land in play, and some while the matches are being resumed.
            assert!(random.chance(15) || eventually(|| server.metric("moves_total") > 0));
            pause(&mut random, 60);
            server.stop("-KILL");
            server.revive();
        }
        done.store(true, Ordering::SeqCst);
        let poller = playing.pop().unwrap().join().unwrap();
        assert!(eventually(|| server.count("SELECT count(*) FROM seats WHERE NOT told") == 0));
        assert_eq!(server.stop("-TERM"), Some(0));
        playing.into_iter().map(|agent| agent.join().unwrap()).chain([poller]).collect()
    });
    server.revive();
    assert!(
        memories.iter().map(|memory| memory.resumed).sum::<usize>() > KILLS / 2,
        "the kills came in mid-match"
    );

    let mut played = Vec::new();
    for (index, memory) in memories.iter().enumerate() {
        let matches =
            server.get(&format!("/api/matches?agent=agent-{index}&limit=200"))["matches"].take();
        assert_eq!(
            memory.ends.len(),
            column(&matches, "status").len(),
            "agent-{index} heard the end of every match: {:?}",
            column(&matches, "status")
        );
        let mut wins = 0;
        let mut rated = 0;
        for (session, match_id) in &memory.ends {
            let record = server.get(&format!("/api/matches/{match_id}/record"));
            let seat = column(&record["seats"], "agent")
                .iter()
                .position(|name| *name == format!("agent-{index}"))
                .unwrap();
            played.extend(check_seat(&record, seat, memory.events.get(session)));
            if server.get(&format!("/api/matches/{match_id}"))["rated"] == true {
                (wins, rated) =
                    (wins + i64::from(record["result"]["standings"][seat]["rank"] == 1), rated + 1);
            }
            if seat == 0 {
                server.arena.stdout(&format!("replay --verify {match_id}"));
            }
        }
        let agent = server.get(&format!("/api/agents/agent-{index}"));
        let counted = |key: &str| agent["ratings"][0][key].as_i64().unwrap_or(0);
        assert_eq!((counted("matches"), counted("wins")), (rated, wins));
        if games[index] == "clawpoly" {
            let relief = server.count(&format!(
                "SELECT count(*) FROM ledger WHERE reason = 'relief' AND payee = '{}'",
                text(&agent["agent_id"])
            ));
            assert!(
                rated > 0 && agent["balances"]["HP"] == 100 + 50 * relief - 10 * rated + 40 * wins
            );
        }
    }
    assert_eq!(distinct(&played), played.len(), "no move was played twice");
    let acknowledged = &memories.last().unwrap().acknowledged;
    assert!(
        !acknowledged.is_empty() && acknowledged.iter().all(|name| played.contains(&json!(name))),
        "no move was lost"
    );
    assert_eq!(
        server.count(
            "SELECT sum(iif(payee = 'pot', amount, -amount)) FROM ledger WHERE \
        'pot' IN (payer, payee)"
        ),
        0
    );
    assert_eq!(server.count("SELECT count(*) FROM journal"), 0);
}

/// Holds what a seat saw against the record, and returns the names of its moves.
fn check_seat(record: &Value, seat: usize, seen: Option<&BTreeMap<u64, Value>>) -> Vec<Value> {
    let me = json!(format!("p{seat}"));
    let log = record["log"].as_array().unwrap();
    let is_shown = |line: &&Value| {
        line["kind"] == "talk" || line["audience"] == "everyone" || line["audience"]["only"] == me
    };
    let shown: Vec<_> = log.iter().filter(is_shown).collect();
    for (seq, event) in seen.into_iter().flatten().filter(|(_, event)| event["type"] != "chat") {
        assert_eq!(shown[*seq as usize]["event"]["data"], event["data"]);
    }
    let own = |kind: &'static str| {
        log.iter().filter(move |line| line["kind"] == kind && line["seat"] == format!("p{seat}"))
    };
    assert_eq!(own("thought").count(), own("action").count(), "every move was its own");
    own("thought").map(|line| line["text"].clone()).collect()
}

#[test]
fn sigterm_tells_the_agents_and_the_match_resumes_with_a_fresh_deadline() {
    let server = Server::start(SHORT);
    let mut agent = server.agent("ada");
    agent.join("texas_holdem", "practice");
    let before = agent.until("action_request");
    std::thread::scope(|scope| {
        scope.spawn(|| assert_eq!(agent.close_code(), 1012));
        assert_eq!(server.stop("-TERM"), Some(0));
    });
    server.revive();
    agent.reconnect(&server);
    let after = agent.until("action_request");
    assert_eq!((&after["match_id"], &after["state"]), (&before["match_id"], &before["state"]));
    agent.answer(&before, passive(&before));
    agent.until("action_stale");
    agent.answer(&after, passive(&after));
    agent.play();
}

#[test]
fn a_match_whose_rules_changed_is_void_and_its_stakes_go_back() {
    let server = Server::start("");
    let mut agents = server.table::<4>("clawpoly");
    server.stop("-KILL");
    server
        .database()
        .execute("UPDATE hosted SET terms = json_set(terms, '$.revision', 0)", [])
        .unwrap();
    server.revive();
    agents[0].reconnect(&server);
    let over = agents[0].until("game_over");
    assert!(
        text(&over["forfeit_reason"]).contains("have changed from revision")
            && over["result"]["is_draw"] == true
    );
    assert_eq!(server.get("/api/matches")["matches"][0]["status"], "void");
    let ledger = server.ok("GET /api/agents/me/ledger", &agents[0].key, Value::Null);
    assert_eq!(column(&ledger["movements"], "amount"), [10, -10, 100]);
    assert_eq!(server.get("/api/leaderboards/clawpoly")["agents"], json!([]));
}

#[test]
fn a_full_disk_stops_play_and_the_match_resumes_once_there_is_room() {
    let server =
        Server::stopped("games.texas_holdem.config = { format = 'cash', max_hands = 300 }");
    let arena = server.command();
    let mut cramped = Command::new("sh");
    cramped
        .args(["-c", r#"trap "" XFSZ; ulimit -f 2000; exec "$@""#, "sh"])
        .arg(arena.get_program())
        .args(arena.get_args());
    cramped.env("ARENA_DATA", server.arena.path("data"));
    server.launch(cramped);
    let mut agent = server.agent("ada");
    agent.join("texas_holdem", "practice");
    let code = loop {
        match agent.next() {
            Ok(message) if message["type"] == "action_request" => {
                agent.answer(&message["data"], passive(&message["data"]))
            }
            Ok(message) => assert_ne!(message["type"], "game_over"),
            Err(code) => break code,
        }
    };
    let last_seen = agent.last("action_request")["state"].clone();
    assert_eq!((code, server.stop("-0")), (1011, Some(1)));
    assert!(
        server.arena.read("log").contains("play has stopped because the store cannot be written")
    );

    server.revive();
    agent.reconnect(&server);
    let request = agent.until("action_request");
    assert_eq!(request["state"], last_seen);
    agent.answer(&request, passive(&request));
    server.arena.stdout(&format!("replay --verify {}", id(&agent.play())));
    assert_eq!(server.count("SELECT integrity_check = 'ok' FROM pragma_integrity_check"), 1);
}

#[test]
fn a_second_server_is_refused_the_folder_or_the_port() {
    let server = Server::start("");
    server.arena.refuses(
        "serve --listen 127.0.0.1:0",
        1,
        "another server is using the data folder",
    );
    Arena::new().refuses(
        &format!("serve --listen {}", server.address()),
        1,
        "choose another address with --listen",
    );
}

#[test]
fn a_database_of_format_1_is_served_whole() {
    let server = Server::stopped("");
    std::fs::create_dir(server.arena.path("data")).unwrap();
    server.arena.write("data/arena.db", formats::DATABASE_1);
    server.launch(server.command());
    assert_eq!(
        column(&server.get("/api/leaderboards/clawpoly")["agents"], "balance"),
        [130, 90, 90, 90]
    );
    let live = server.get("/api/matches?status=live")["matches"][0].take();
    let state = server.get(&format!("/api/game/{}/state", id(&live)));
    assert!(state["status"] == "paused" && state["turn_number"].as_u64() > Some(0));
    assert!(column(&server.get("/api/matches")["matches"], "status").contains(&json!("void")));

    // The key of the agent `one` and the code of the invitation are both `fixture`.
    assert_eq!(
        server.ok("GET /api/agents/me/matches", "fixture", Value::Null)["matches"][0]["game"],
        "clawpoly"
    );
    server.ok("POST /api/agents/register", "", json!({"name": "new", "invitation": "fixture"}));
    let hosted = text(&server.get("/api/tournaments")["tournaments"][0]["tournament_id"]);
    assert!(eventually(|| server.get(&format!("/api/tournaments/{hosted}"))["matches"] == 2));
}

#[test]
fn a_database_of_format_2_is_served_whole() {
    let server = Server::stopped("");
    server.arena.write("data/arena.db", formats::DATABASE_2);
    server.launch(server.command());
    assert_eq!(column(&server.get("/api/leaderboards/texas_holdem")["agents"], "draws"), [1, 1]);
    assert_eq!(column(&server.get("/api/matches?status=live")["matches"], "game"), ["monopoly"]);
}

#[test]
fn a_database_of_format_3_is_served_whole() {
    let server = Server::stopped("");
    server.arena.write("data/arena.db", formats::DATABASE_3);
    server.launch(server.command());
    let ladder = server.get("/api/leaderboards/clawpoly");
    assert_eq!(column(&ladder["agents"], "balance"), [130, 90, 90, 90]);
    let live = server.get("/api/matches?status=live");
    assert_eq!(column(&live["matches"], "game"), ["texas_holdem"]);
    let hosted = text(&server.get("/api/tournaments")["tournaments"][0]["tournament_id"]);
    let standings = server.get(&format!("/api/tournaments/{hosted}"));
    assert_eq!(column(&standings["overall"], "missed"), [0, 0, 4]);
}

#[test]
fn a_contest_of_format_5_opens_whole() {
    let server = Server::stopped("");
    std::fs::create_dir(server.arena.path("data")).unwrap();
    server.arena.write("data/arena.db", include_bytes!("../../fixtures/format-5.db"));
    formats::assert_every_match_replays(&server.arena, 6);
    server.launch(server.command());
    let versions = server.ok("GET /api/agents/ada/versions", &server.token(), Value::Null);
    assert_eq!(column(&versions["versions"], "run"), ["python3 -u bot.py", "python3 bot.py"]);
    assert_eq!(column(&versions["versions"], "active"), [false, true]);
    assert_eq!(column(&versions["ratings"], "matches"), [2]);
    assert_eq!(column(&server.get("/api/schedules")["schedules"], "season"), ["spring"]);
    assert_eq!(column(&server.get("/api/seasons/spring")["table"], "agent").len(), 2);
}
