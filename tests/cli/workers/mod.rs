//! `tournament --nats` and `worker`, through a real broker.

mod access;

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};

use serde_json::json;

use super::*;
use crate::server::Server;

const POKER: &str = "--game texas_holdem --seed 1 --timeout 60s --agent bot:rock";

/// It is killed when dropped.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// A data folder with a broker's settings and store.
struct Cluster {
    arena: Arena,
    address: String,
}

impl Cluster {
    fn new(settings: impl Fn(&Arena) -> String) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let arena = Arena::new();
        let store = arena.quoted("jetstream");
        let more = settings(&arena);
        arena.write(
            "nats.conf",
            format!("listen: {address}\njetstream {{ store_dir: {store} }}\n{more}"),
        );
        Self { arena, address }
    }

    fn broker(&self) -> Process {
        let mut command = Command::new("nats-server");
        command.arg("-c").arg(self.arena.path("nats.conf")).stderr(Stdio::null());
        let broker = Process(command.spawn().expect("nats-server is on the PATH"));
        assert!(eventually(|| TcpStream::connect(&self.address).is_ok()));
        broker
    }

    /// Its stdout goes to the file `name`, and its stderr to `name.log`.
    fn start(&self, name: &str, line: &str) -> Process {
        let file = |name: &str| File::create(self.arena.path(name)).unwrap();
        let mut command = self.arena.command(&format!("{line} --nats nats://{}", self.address));
        Process(command.stdout(file(name)).stderr(file(&format!("{name}.log"))).spawn().unwrap())
    }

    #[track_caller]
    fn wait_for(&self, file: &str, words: &str) {
        assert!(eventually(|| self.arena.read(file).contains(words)), "{}", self.arena.read(file));
    }

    /// The exit code and the standings of the coordinator called `name`.
    fn ending(&self, name: &str, mut coordinator: Process) -> (i32, Value) {
        let has_ended = (0..4).any(|_| eventually(|| coordinator.0.try_wait().unwrap().is_some()));
        assert!(has_ended, "{}", self.arena.read(&format!("{name}.log")));
        (coordinator.0.wait().unwrap().code().unwrap(), self.arena.read(name).parse().unwrap())
    }

    fn ponderer(&self, seconds: f64) -> String {
        format!(
            "'mine=cmd:python3 tests/agents/actor.py ponders {} {seconds}' --trusted mine",
            self.arena.quoted("notes")
        )
    }

    fn stored(&self) -> Vec<Value> {
        column(&self.arena.json("list matches"), "match_id")
    }
}

#[test]
#[ignore = "needs nats-server"]
fn killing_a_worker_the_coordinator_and_the_broker_changes_no_result() {
    // Every record is larger than a message.
    let cluster = Cluster::new(|_| "max_payload: 2048".into());
    let mut broker = cluster.broker();
    let agent = cluster.ponderer(0.01);
    let line =
        format!("tournament {POKER} --agent {agent} --set texas_holdem.max_hands=4 --blocks 40");
    let worker = |name| cluster.start(name, &format!("worker --jobs 1 --allow {agent}"));
    let mut workers = Vec::from(["a", "b", "c"].map(worker));
    let more_than = |count| assert!(eventually(|| cluster.stored().len() > count));

    let coordinator = cluster.start("first", &format!("{line} --lease 1s"));
    more_than(4);
    drop(workers.pop());
    more_than(12);
    drop(coordinator);
    let kept = cluster.stored();
    let asked = || cluster.arena.read("notes").len();
    let asked_before = asked();
    assert!(eventually(|| asked() > asked_before + 200), "the workers go on");

    let id = cluster.arena.json("list tournaments")[0]["tournament_id"].take();
    let coordinator =
        cluster.start("second", &format!("tournament --resume {id} --lease 1s --json"));
    more_than(kept.len());
    drop(broker);
    assert!(cluster.stored().len() < 80, "it was over before the broker went");
    broker = cluster.broker();
    let (code, mut standings) = cluster.ending("second", coordinator);
    drop(broker);

    let stored = cluster.stored();
    assert!(code == 0 && stored.len() == 80 && kept.iter().all(|id| stored.contains(id)));
    assert!(cluster.arena.stdout(&format!("replay {} --verify", stored[0])).contains("Verified"));
    let mut local = Arena::new().json(&line);
    standings["tournament_id"] = local["tournament_id"].clone();
    assert_eq!(standings, local.take());
}

#[test]
#[ignore = "needs nats-server"]
fn a_tournament_that_stops_when_decided_ends_as_a_local_one() {
    let cluster = Cluster::new(|_| String::new());
    let _broker = cluster.broker();
    let _worker = cluster.start("worker", "worker");
    let line = format!(
        "tournament {POKER} --agent bot:maniac --agent bot:caller --set texas_holdem.max_hands=20"
    );
    let (_, standings) = cluster.ending("out", cluster.start("out", &format!("{line} --json")));
    let local = Arena::new().json(&line);
    assert_eq!(standings["ending"], "decided");
    assert_eq!([&standings["pairs"], &standings["games"]], [&local["pairs"], &local["games"]]);
}

#[test]
#[ignore = "needs nats-server"]
fn a_block_that_outlasts_its_lease_is_played_once_and_only_where_allowed() {
    let cluster = Cluster::new(|_| String::new());
    let _broker = cluster.broker();
    let agent = cluster.ponderer(2.5);
    let line = format!(
        "tournament {POKER} --agent mine=cmd:elsewhere --set texas_holdem.max_hands=1 --blocks 1 --json"
    );
    let coordinator = cluster.start("out", &format!("{line} --lease 2s"));
    let _wary = cluster.start("wary", "worker --allow cmd:other");
    cluster.wait_for(
        "out.log",
        r#"A worker declines: "mine" is cmd:elsewhere, which no --allow names"#,
    );
    let _broken = cluster.start("broken", "worker --allow cmd:elsewhere");
    cluster.wait_for("out.log", "A worker declines: mine cannot start");
    let _willing = cluster.start("willing", &format!("worker --jobs 2 --allow {agent}"));
    let (code, standings) = cluster.ending("out", coordinator);

    let matches =
        cluster.stored().into_iter().map(|id| cluster.arena.json(&format!("replay {id}")));
    let answers = |record: Value| {
        column(&record["log"], "kind").iter().filter(|kind| *kind == "answer").count()
    };
    assert_eq!((code, &standings["matches"]), (0, &json!(2)));
    assert_eq!(cluster.arena.read("notes").lines().count(), matches.map(answers).sum::<usize>());
}

#[test]
#[ignore = "needs nats-server"]
fn a_block_that_kills_every_worker_is_reported() {
    let cluster = Cluster::new(|_| String::new());
    let _broker = cluster.broker();
    let agent = cluster.arena.noting_actor("kills_arena");
    let line = format!("tournament {POKER} --agent {agent} --blocks 1 --lease 1s --json");
    let coordinator = cluster.start("out", &line);
    let worker = || cluster.start("worker", &format!("worker --jobs 1 --allow {agent}"));
    for mut doomed in std::iter::repeat_with(worker).take(5) {
        assert!(eventually(|| doomed.0.try_wait().unwrap().is_some()));
    }
    let _survivor = worker();
    let (code, standings) = cluster.ending("out", coordinator);
    assert_eq!(
        (code, &standings["failures"]),
        (1, &json!(["5 workers took block 0 and none finished it"]))
    );
}

#[test]
#[ignore = "needs nats-server"]
fn a_block_that_is_handed_back_is_no_failed_try() {
    let cluster = Cluster::new(|_| String::new());
    let _broker = cluster.broker();
    let line = format!(
        "tournament {POKER} --agent mine=cmd:elsewhere --set texas_holdem.max_hands=1 --blocks 1 --json"
    );
    let coordinator = cluster.start("out", &line);
    let mut broken = Vec::new();
    for count in 1..=6 {
        broken.push(cluster.start("broken", "worker --jobs 1 --allow cmd:elsewhere"));
        assert!(eventually(
            || cluster.arena.read("out.log").matches("mine cannot start").count() == count
        ));
    }
    let _healthy = cluster.start("healthy", &format!("worker --allow {}", cluster.ponderer(0.0)));
    let (code, standings) = cluster.ending("out", coordinator);
    assert_eq!((code, &standings["matches"]), (0, &json!(2)));
}

const SMALL_STORE: &str = "accounts { SMALL { jetstream { max_file: 20000 }, users: [{ user: ann }] } }\nno_auth_user: ann";

#[test]
#[ignore = "needs nats-server"]
fn a_broker_that_is_full_is_not_waited_for_in_silence() {
    let cluster = Cluster::new(|_| SMALL_STORE.into());
    let _broker = cluster.broker();
    let line = format!(
        "tournament {POKER} --agent bot:caller --blocks 2000 --nats nats://{}",
        cluster.address
    );
    cluster.arena.refuses(&line, 1, "NATS refuses to store a message");
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_whose_result_does_not_fit_the_broker_says_so_and_declines() {
    let cluster = Cluster::new(|_| SMALL_STORE.into());
    let _broker = cluster.broker();
    let line = format!(
        "tournament {POKER} --agent bot:caller --blocks 1 --set texas_holdem.max_hands=2000"
    );
    let _coordinator = cluster.start("out", &line);
    let _worker = cluster.start("worker", "worker --jobs 1");
    cluster.wait_for("worker.log", "NATS refuses to store a message");
    cluster.wait_for("worker.log", "Declining tournament");
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_declines_another_rules_revision() {
    let cluster = Cluster::new(|_| String::new());
    let _broker = cluster.broker();
    let _coordinator = cluster.start("out", &format!("tournament {POKER} --agent cmd:other"));
    let _wary = cluster.start("wary", "worker");
    cluster.wait_for("out.log", "which no --allow names");

    // Its terms are announced again as a build with older rules would.
    let sql = "SELECT id, json_object('version', ?, 'terms', json_set(terms, '$.revisions[0]', 0))
               FROM tournaments";
    let store = rusqlite::Connection::open(cluster.arena.path("data/arena.db")).unwrap();
    let (id, notice): (String, String) =
        store.query_row(sql, [env!("CARGO_PKG_VERSION")], |row| row.try_into()).unwrap();
    let mut client = TcpStream::connect(&cluster.address).unwrap();
    write!(client, "SUB ack 1\r\nPUB arena.{id}.terms ack {}\r\n{notice}\r\n", notice.len())
        .unwrap();
    assert!(BufReader::new(&client).lines().any(|line| line.unwrap().contains(r#""seq""#)));

    let _worker = cluster.start("worker", "worker --allow cmd:other");
    cluster.wait_for("out.log", "the rules of texas_holdem have changed from revision 0");
    assert_eq!(cluster.stored().len(), 0);
}

#[test]
fn what_cannot_go_through_a_broker_is_refused() {
    let arena = Arena::new();
    arena.refuses("worker", 2, "--nats <URL>");
    arena.refuses("worker --nats http://ann:sesame@host", 2, "write --nats as");
    arena.refuses("tournament --nats nats://127.0.0.1:1 --jobs 2", 2, "cannot be used with");
    arena.refuses("tournament --nats nats://127.0.0.1:1", 1, "NATS at 127.0.0.1:1 cannot be used");
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_plays_the_games_of_its_own_plug_in() {
    use crate::plugins::PLUGIN;
    let cluster = Cluster::new(|_| String::new());
    let _broker = cluster.broker();
    let line = format!("tournament {PLUGIN} --game together --game teams --blocks 3 --seed 1");
    let _worker = cluster.start("worker", &format!("worker {PLUGIN}"));
    let coordinator = cluster.start("standings", &format!("{line} --json"));
    let (code, standings) = cluster.ending("standings", coordinator);
    assert_eq!((code, &standings["games"]), (0, &Arena::new().json(&line)["games"]));
}

#[test]
#[ignore = "needs nats-server and bubblewrap"]
fn a_servers_hand_ins_are_played_only_by_workers_that_opt_in() {
    // Every source is larger than a message.
    let cluster = Cluster::new(|_| "max_payload: 2048".into());
    let _broker = cluster.broker();
    let server = Server::for_workers(&cluster.address, "");
    server.hand_in("ada", "import sys; print('on a worker', file=sys.stderr)");
    server.hand_in("bob", "");
    let _unwilling = cluster.start("unwilling", "worker");
    let standings = std::thread::scope(|scope| {
        let playing =
            scope.spawn(|| server.json("tournament --server URL --game liars_dice --blocks 3"));
        cluster.wait_for("unwilling.log", "only with --submissions");
        assert_eq!(server.get("/api/matches")["matches"], json!([]));
        let _willing = cluster.start("willing", "worker --submissions");
        playing.join().unwrap()
    });
    assert_eq!(
        (&standings["matches"], column(&standings["overall"], "faults")),
        (&json!(6), vec![json!(0); 2])
    );
    assert_eq!(server.json("agent URL --name ada logs")[0]["lines"][0]["text"], "on a worker\n");
    let bob = &server.json("agent URL --name ada opponents")[0];
    assert_eq!(["ahead", "behind"].iter().flat_map(|key| bob[key].as_u64()).sum::<u64>(), 6);
}

#[test]
#[ignore = "needs nats-server and bubblewrap"]
fn a_server_plays_the_tournament_that_its_workers_decline() {
    let cluster = Cluster::new(|_| String::new());
    let _broker = cluster.broker();
    let server = Server::for_workers(&cluster.address, "limits.build_time = '10s'");
    server.hand_in("ada", "");
    server.hand_in("bob", "");
    let _unwilling = cluster.start("unwilling", "worker");
    assert_eq!(server.json("tournament --server URL --game liars_dice --blocks 2")["matches"], 4);
    cluster.wait_for("unwilling.log", "only with --submissions");
}
