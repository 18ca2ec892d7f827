//! What an entry cannot do, in its build or in play. Each attempt is aimed at this test's own files and sockets.

use std::net::TcpListener;

use super::*;

/// It prints the attempts that succeed. Its arguments are a port, and the files that must be out of reach.
const ATTEMPTS: &str = "
import os, socket, sys
port, *paths = sys.argv[1:]
def write(path):
    with open(path, 'w') as file:
        file.write('note')
def take_all_cores():
    os.sched_setaffinity(0, range(64))
    assert len(os.sched_getaffinity(0)) > 1
def find_a_note():
    assert os.path.exists(os.environ['TMPDIR'] + '/note')
attempts = {path: lambda path=path: os.stat(path) for path in paths} | dict(
    connect=lambda: socket.create_connection(('127.0.0.1', int(port))),
    change_own_files=lambda: write('/entry/attempts.py'),
    change_own_modes=lambda: os.chmod('/entry/attempts.py', 0o700),
    read_a_secret=lambda: os.environ['SERVER_SECRET'],
    list_processes=lambda: os.listdir('/proc'),
    take_all_cores=take_all_cores,
    find_a_note=find_a_note,
    leave_a_note=lambda: write(os.environ['TMPDIR'] + '/note'),
)
def succeeds(attempt):
    try:
        attempt()
        return True
    except (OSError, KeyError, AssertionError):
        return False
print('SUCCEEDED', [name for name, attempt in attempts.items() if succeeds(attempt)], file=sys.stderr)
";

#[test]
#[ignore = "needs bubblewrap"]
fn an_entry_reaches_no_network_no_rival_and_no_data_in_its_build_or_in_play() {
    let server = Server::stopped_for_code("");
    let mut command = server.command();
    command.env("SERVER_SECRET", "1");
    server.launch(command);
    server.hand_in("rival", "");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let rivals_build = std::fs::read_dir(server.arena.path("data/arena-builds"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let paths = ["data/arena.db", "data/admin-token", "server.toml"]
        .map(|name| server.arena.quoted(name))
        .join(" ");
    let attempts = format!(
        "python3 attempts.py {} {paths} {}",
        listener.local_addr().unwrap().port(),
        rivals_build.display()
    );
    server.arena.write("ada/attempts.py", ATTEMPTS);
    server.arena.write_bot("ada/bot.py", "");
    let run = server.submit(
        "ada",
        "ada",
        &format!("--build '{attempts}' --run '{attempts}; python3 bot.py'"),
    );
    assert!(run.stdout.starts_with("SUCCEEDED ['leave_a_note']\n"), "{}{}", run.stdout, run.stderr);

    server.json("tournament --server URL --game liars_dice --blocks 1");
    assert_eq!(
        server.stdout("agent URL --name ada logs").matches("SUCCEEDED ['leave_a_note']\n").count(),
        2
    );
}

#[test]
#[ignore = "needs bubblewrap"]
fn an_entry_that_takes_too_much_is_stopped_and_told_why() {
    let server = Server::for_code("limits.submission_memory = '200MiB'");
    for (prelude, words) in [
        ("hoard = b'x' * (400 << 20)", "more than 200.0 MiB of memory"),
        ("for _ in range(100):\n    if os.fork() == 0: break", "more than 64 processes"),
        (
            "with open(os.environ['TMPDIR'] + '/big', 'wb') as file:\n    for _ in range(600): file.write(bytes(1 << 20))",
            "No space left",
        ),
    ] {
        server
            .arena
            .write_bot("ada/bot.py", &format!("import os, time\n{prelude}\ntime.sleep(50)"));
        let run = server.submit("ada", "ada", BOT);
        assert!(run.code == 1 && run.stdout.contains(words), "{}", run.stdout);
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn an_entry_that_computes_out_of_turn_is_stopped_and_costs_its_opponent_nothing() {
    let server = Server::for_code("");
    // Both behave in the check, and not at Hold'em.
    let at_poker = "import json, os, sys, time\nif 'texas_holdem' in sys.stdin.readline():";
    server.hand_in("greedy", &format!("{at_poker}\n    for _ in range(30):\n        if os.fork() == 0:\n            while True: pass"));
    let thinks = "    plain = json.dumps\n    def dumps(reply):\n        end = time.process_time() + 0.4\n        while time.process_time() < end: pass\n        return plain(reply)\n    json.dumps = dumps";
    server.hand_in("honest", &format!("{at_poker}\n{thinks}"));
    let standings = server.json("tournament --server URL --game texas_holdem --set texas_holdem.max_hands=8 --blocks 1 --timeout 2s");
    let honest =
        standings["overall"].as_array().unwrap().iter().find(|row| row["agent"] == "honest");
    assert_eq!(honest.unwrap()["faults"], 0);
    let logs = server.stdout("agent URL --name greedy logs");
    assert!(logs.contains("using the processor while it was not its turn"), "{logs}");
}

/// It sleeps through its own turns, and computes through the others'.
const NIGHT_OWL: &str = "
import json, sys, threading, time
if 'texas_holdem' in sys.stdin.readline():
    is_waiting, plain = threading.Event(), json.dumps
    def spin():
        while is_waiting.wait(): pass
    def dumps(reply):
        is_waiting.clear()
        time.sleep(1)
        is_waiting.set()
        return plain(reply)
    json.dumps = dumps
    threading.Thread(target=spin, daemon=True).start()
";

#[test]
#[ignore = "needs bubblewrap"]
fn an_entry_saves_no_processor_time_up_by_sleeping_in_its_turn() {
    let server = Server::for_code("");
    server.hand_in("owl", NIGHT_OWL);
    server.hand_in("sleeper", &NIGHT_OWL.replace("is_waiting.set()", "pass"));
    server.json("tournament --server URL --game texas_holdem --set texas_holdem.max_hands=12 --blocks 1 --timeout 9s");
    let was_stopped =
        |name| server.stdout(&format!("agent URL --name {name} logs")).contains("not its turn");
    assert_eq!(["owl", "sleeper"].map(was_stopped), [true, false]);
}
