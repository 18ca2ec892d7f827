//! Which files make a program's version.

use super::*;

/// Whether editing `file` gives the program in `command` another version.
#[track_caller]
fn counts(arena: &Arena, command: &str, flags: &str, file: &str) -> bool {
    let version = || {
        let run = arena.run_here(&format!(
            "play texas_holdem 'mine=cmd:{command}' bot:caller --set max_hands=1 --timeout 30s \
             --record .match.json {flags}"
        ));
        assert_eq!(run.code, 0, "{command}: {}", run.stderr);
        let record: Value = arena.read(".match.json").parse().unwrap();
        record["seats"][0]["version"].as_str().unwrap().to_owned()
    };
    let before = version();
    arena.write(file, arena.read(file) + "\n");
    version() != before
}

#[test]
fn code_and_weights_outside_its_folder_count() {
    let arena = Arena::new();
    arena.write_bot("bots/a/bot.py", "import sys; sys.path += ['.']; import common.strategy");
    arena.write_bot("bots/b/bot.py", "open('weights/flop.txt')");
    for file in ["common/strategy.py", "common/unused.py", "weights/flop.txt"] {
        arena.write(file, "");
    }
    for flags in ["--allow-read .", "--trusted mine"] {
        assert!(counts(&arena, "python3 bots/a/bot.py", flags, "common/strategy.py"));
        assert!(!counts(&arena, "python3 bots/a/bot.py", flags, "common/unused.py"));
        assert!(!counts(&arena, "python3 bots/a/bot.py", flags, "bots/b/bot.py"));
    }
    for flags in ["--allow-read weights", "--allow-read weights/flop.txt"] {
        assert!(counts(&arena, "python3 bots/b/bot.py", flags, "weights/flop.txt"));
    }
}

#[test]
fn a_package_that_is_installed_as_editable_counts() {
    let arena = Arena::new();
    arena.write_bot("packages/mybot/__main__.py", "from mybot import strategy");
    arena.write("packages/mybot/strategy.py", "");
    // These are the two files that `pip install -e` writes for a package with a command.
    let install = r#"python3 -m venv --without-pip .venv
        echo "$PWD/packages" > "$(echo .venv/lib/*/site-packages)/__editable__.mybot-1.pth"
        printf '#!%s/.venv/bin/python\nimport mybot.__main__' "$PWD" > .venv/bin/mybot
        chmod +x .venv/bin/mybot"#;
    arena.shell(install);
    for command in [".venv/bin/python -m mybot", ".venv/bin/mybot --depth 2"] {
        assert!(counts(&arena, command, "", "packages/mybot/strategy.py"), "{command}");
    }
}

#[test]
fn a_file_that_only_a_comment_names_does_not_count() {
    let arena = Arena::new();
    arena.write_bot("bot.py", "");
    arena.write_bot("copy.py", "# See notes.md.");
    arena.write("notes.md", "");
    assert!(counts(&arena, "python3 copy.py", "", "copy.py"));
    assert!(!counts(&arena, "python3 copy.py", "", "bot.py"));
    assert!(!counts(&arena, "python3 copy.py", "", "notes.md"));
}
