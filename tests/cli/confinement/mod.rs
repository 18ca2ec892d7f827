//! Programs are confined by default, and can be granted more.

mod endings;
mod honest;
mod prying;

use super::*;

/// Plays one hand with `bots/bot.py`, which runs `prelude` first.
fn play_with(arena: &Arena, prelude: &str, flags: &str) -> Run {
    arena.write_bot("bots/bot.py", prelude);
    let mut command = arena.command_here(&format!(
        "play texas_holdem 'mine=cmd:python3 bots/bot.py' bot:caller --set max_hands=1 \
         --timeout 30s --startup 60s {flags}"
    ));
    command.env("MY_KEY", "hunter2");
    Run::of(command)
}

#[test]
fn each_grant_allows_what_the_message_says_was_missing() {
    let arena = Arena::new();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let connect = format!("import socket; socket.create_connection(('localhost', {port}))");
    arena.write("models/epoch=3/weights.txt", "0.5");
    arena.write("memory/notes.txt", "");
    for (prelude, grant) in [
        ("import os; os.environ['MY_KEY']", "--allow-env MY_KEY"),
        ("open('models/epoch=3/weights.txt')", "--allow-read mine=models/epoch=3"),
        ("open('models/epoch=3/weights.txt')", "--allow-read models/epoch=3/weights.txt"),
        ("open('memory/new.txt', 'w')", "--allow-write mine=memory"),
        (&connect, "--allow-network mine"),
    ] {
        let refused = play_with(&arena, prelude, "");
        assert_eq!(refused.code, 1, "{prelude}");
        for advice in ["It is confined", grant.split(' ').next().unwrap(), "--trusted mine"] {
            assert!(refused.stderr.contains(advice), "{}", refused.stderr);
        }
        for flag in [grant, "--trusted mine"] {
            let granted = play_with(&arena, prelude, flag);
            assert_eq!(granted.code, 0, "{flag}: {}", granted.stderr);
        }
    }
}

#[test]
fn a_grant_that_cannot_be_given_is_refused() {
    let arena = Arena::new();
    assert_eq!(play_with(&arena, "", "").code, 0);
    for (flags, reason) in [
        ("--trusted yours", "the agents are mine, bot:caller"),
        ("--allow-read nowhere", "nowhere cannot be granted"),
        ("--allow-read data/arena.db", "it holds secrets"),
        ("--allow-write .", "cannot be writable"),
        ("--allow-network bot:caller", "is no cmd: program"),
        ("--allow-env MY_KEY=hunter2", "by its name"),
        ("--memory 512", "such as 512MiB"),
    ] {
        let run = play_with(&arena, "", flags);
        assert!(run.code == 2 && run.stderr.contains(reason), "{flags}: {}", run.stderr);
        assert!(!run.stderr.contains("hunter2"));
    }
}

#[test]
fn what_could_remember_a_deal_never_meets_it_again() {
    for (keys, flags, deals) in [
        ("", "", 2),
        ("allow_read = ['memory']\nallow_env = ['MY_KEY']\nmemory = '1GiB'\nprocesses = 32", "", 2),
        ("persistent = true", "", 4),
        ("allow_network = true", "", 4),
        ("allow_write = ['memory']", "", 4),
        ("", "--allow-write mine=memory", 4),
        ("persistent = true", "--trusted mine", 2),
    ] {
        let arena = Arena::new();
        arena.write_bot("bots/bot.py", "");
        arena.write("memory/notes.txt", "");
        arena
            .write("t.toml", format!("[[agents]]\nagent = 'mine=cmd:python3 bots/bot.py'\n{keys}"));
        let run = arena.run_here(&format!(
            "tournament t.toml --game texas_holdem --set texas_holdem.max_hands=1 --blocks 2 \
             --timeout 30s --agent bot:caller {flags}"
        ));
        assert_eq!(run.code, 0, "{}", run.stderr);
        assert_eq!(distinct(&column(&arena.json("list matches"), "seed")), deals, "{keys} {flags}");
    }
}

#[test]
fn memory_processes_and_scratch_are_limited() {
    let arena = Arena::new();
    let holds = "import time; held = b'x' * (200 << 20); time.sleep(WAIT)";
    let forks = "import subprocess as s; [c.wait() for c in [s.Popen(['sleep', 'WAIT']) for _ in range(80)]]";
    let litters = "import os, time\nfor n in range(10_001): open(f\"{os.environ['HOME']}/{n}\", 'w')\ntime.sleep(WAIT)";
    for (prelude, flags, excess) in [
        (holds, "--memory 100MiB", "100.0 MiB of memory; --memory raises that"),
        (forks, "", "64 processes; --processes raises that"),
        (litters, "", "1.0 GiB or 10000 files of its scratch folder"),
    ] {
        let run = play_with(&arena, &prelude.replace("WAIT", "50"), flags);
        assert!(
            run.stderr.contains(&format!("killed for using more than {excess}")),
            "{}",
            run.stderr
        );
    }
    for (prelude, flags) in [(holds, ""), (forks, "--processes 4 --processes mine=100")] {
        let run = play_with(&arena, &prelude.replace("WAIT", "0.5"), flags);
        assert_eq!(run.code, 0, "{}", run.stderr);
    }
}

#[test]
fn every_command_that_starts_a_program_confines_it() {
    let arena = Arena::new();
    let server = server::Server::start("games.texas_holdem.config.max_hands = 1");
    arena.write_bot("bots/bot.py", "open('secret.txt')");
    arena.write("secret.txt", "");
    let played = arena.json("play texas_holdem bot:caller bot:caller --set max_hands=1");
    for command in [
        "check --game texas_holdem --moves 2".to_owned(),
        format!("replay {} --seat p0 --ask", id(&played)),
        format!("connect {} --game texas_holdem --mode practice --matches 1", server.address()),
        "tournament --game texas_holdem --blocks 1 --agent bot:caller --agent".to_owned(),
    ] {
        let line = format!("{command} 'mine=cmd:python3 bots/bot.py'");
        let confined = arena.run_here(&line);
        assert!(confined.stderr.contains("PermissionError"), "{command}: {}", confined.stderr);
        let trusted = arena.run_here(&format!("{line} --trusted mine"));
        assert_eq!(trusted.code, 0, "{command}: {}", trusted.stderr);
    }
}

/// Runs its arguments on what seems to be a kernel without Landlock.
const WITHOUT_LANDLOCK: &str = "
import ctypes, os, struct, sys
code = [(0x20, 0, 0, 0), (0x15, 0, 1, 444), (0x06, 0, 0, 0x50000 + 38), (0x06, 0, 0, 0x7FFF0000)]
code = ctypes.create_string_buffer(b''.join(struct.pack('HBBI', *line) for line in code))
prctl = ctypes.CDLL(None).prctl
assert prctl(38, 1, 0, 0, 0) == prctl(22, 2, struct.pack('HP', 4, ctypes.addressof(code))) == 0
os.execv(sys.argv[1], sys.argv[1:])";

#[test]
fn where_the_system_cannot_confine_only_a_trusted_program_runs() {
    let arena = Arena::new();
    let play = |flags: &str| {
        let line =
            format!("play texas_holdem {} bot:caller --timeout 30s {flags}", arena.actor("plays"));
        Run::of(arena.command_through(&["python3", "-c", WITHOUT_LANDLOCK], &line))
    };
    let refused = play("");
    assert!(refused.code == 2 && refused.stderr.contains("no Landlock"), "{}", refused.stderr);
    assert!(refused.stderr.contains("--trusted plays"));
    assert_eq!(play("--trusted plays").code, 0);
}
