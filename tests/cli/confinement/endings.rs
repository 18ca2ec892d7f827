//! Nothing of a program outlives its match.

use std::process::Stdio;

use super::*;

/// Starts a daemon that has the test's folder in its command line, as the bot itself has.
const BREEDS: &str = "import os, signal, subprocess, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
daemon = 'import os, time; os.fork() and os._exit(0); os.setsid(); time.sleep(600)'
subprocess.run([sys.executable, '-c', daemon, sys.argv[0], 'daemon'], start_new_session=True)";

fn command(arena: &Arena, start: &str, prelude: &str, flags: &str) -> Command {
    arena.write_bot("bots/bot.py", prelude);
    std::fs::create_dir(arena.path("tmp")).unwrap();
    let bot = format!("'mine=cmd:python3 {}'", arena.quoted("bots/bot.py"));
    let mut command = arena.command(&format!("{start} {bot} --timeout none {flags}"));
    command.env("TMPDIR", arena.path("tmp"));
    command
}

/// The command lines of the bot's processes, and of Arena.
fn processes(arena: &Arena) -> Vec<String> {
    let listing = Command::new("ps").args(["-Aww", "-o", "args="]).output().unwrap().stdout;
    let bot = arena.path("bots/bot.py").display().to_string();
    String::from_utf8_lossy(&listing)
        .lines()
        .filter(|line| line.contains(&bot))
        .map(Into::into)
        .collect()
}

fn is_all_gone(arena: &Arena) -> bool {
    processes(arena).is_empty() && arena.path("tmp").read_dir().unwrap().next().is_none()
}

#[test]
fn a_daemon_and_the_scratch_folder_end_with_the_match() {
    for flags in ["", "--trusted mine"] {
        let arena = Arena::new();
        let run = Run::of(command(&arena, "play texas_holdem bot:house", BREEDS, flags));
        assert_eq!(run.code, 0, "{}", run.stderr);
        assert!(is_all_gone(&arena), "{:?}", processes(&arena));
    }
}

#[test]
fn a_hung_program_ends_however_arena_is_stopped() {
    for (start, signal, flags) in [
        ("play texas_holdem bot:house", "-INT", ""),
        ("tournament --jobs 1 --agent bot:house --agent", "-TERM", ""),
        ("play texas_holdem bot:house", "-KILL", ""),
        ("play texas_holdem bot:house", "-KILL", "--trusted mine"),
    ] {
        let arena = Arena::new();
        let mut command = command(&arena, start, &format!("{BREEDS}\ntime.sleep(600)"), flags);
        let child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        assert!(eventually(|| processes(&arena).iter().any(|line| line.ends_with("daemon"))));
        Command::new("kill").args([signal, &child.id().to_string()]).status().unwrap();
        let output = child.wait_with_output().unwrap();
        let is_orderly = String::from_utf8(output.stderr).unwrap().contains("interrupted");
        assert!(signal == "-KILL" || is_orderly && output.status.code() == Some(1));
        assert!(eventually(|| is_all_gone(&arena)), "{signal}: {:?}", processes(&arena));
    }
}
