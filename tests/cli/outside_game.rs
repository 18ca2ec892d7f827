//! A game that is not ours, in a binary of its own: the recipe of docs/adding-a-game.md.

use std::collections::BTreeSet;
use std::fs;

use serde_json::json;

use super::*;

#[test]
#[ignore = "builds a second binary, which takes a minute or two"]
fn a_crate_outside_the_workspace_becomes_an_arena_that_plays_tournaments() {
    let arena = Arena::new();
    let folder = arena.path("nim");
    copy_nim(&folder);
    // Only the intermediate files are shared, so this `arena` does not replace ours.
    let our_build = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let mut build = cargo(&folder, "build --offline --target-dir target");
    build.env("CARGO_BUILD_BUILD_DIR", our_build);
    eprintln!("{}", succeed(build).stderr);

    let json = |line: &str| -> Value {
        let mut command = Command::new(folder.join("target/debug/arena"));
        command.args(shlex::split(line).unwrap()).arg("--json");
        command.current_dir(ROOT).env("ARENA_DATA", arena.path("data"));
        succeed(command).stdout.parse().unwrap()
    };
    assert_eq!(column(&json("games"), "name"), ["nim"]);
    let standings = json("tournament --seed 1");
    assert_eq!(column(&standings["games"]["nim"], "agent"), ["bot:house", "bot:random"]);
    let pair = &standings["pairs"][0];
    assert_eq!(pair[pair["verdict"].as_str().unwrap()], "bot:house");

    let played = json("play nim bot:house 'cmd:python3 examples/bot.py' --timeout 30s");
    let seats = ["rank", "faults"].map(|key| column(&played["seats"], key));
    assert_eq!(json!(seats), json!([[1, 2], [0, 0]]));
}

/// Copies the example, with what it takes to reuse the dependencies that we have built: the same
/// versions, profile and features.
fn copy_nim(folder: &Path) {
    let read = |path: &str| fs::read_to_string(Path::new(ROOT).join(path)).unwrap();
    let write = |path: &str, text: String| {
        fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), text).unwrap();
    };
    let manifest = read("examples/nim/Cargo.toml").replace("../..", ROOT);
    let workspace = read("Cargo.toml");
    let profiles = &workspace[workspace.find("[profile.dev]").unwrap()..];
    write("Cargo.toml", format!("{manifest}features.path = 'features'\n{profiles}"));
    write("Cargo.lock", read("Cargo.lock"));
    write("src/main.rs", read("examples/nim/src/main.rs"));
    write("features/Cargo.toml", manifest_with_our_features());
    write("features/src/lib.rs", String::new());
}

/// An empty crate that asks of each dependency the features that `cargo test` builds it with.
fn manifest_with_our_features() -> String {
    let tree = "tree --offline --edges normal,dev,no-proc-macro --prefix none --no-dedupe \
        --format '{p} [{f}]'";
    let tree = succeed(cargo(Path::new(ROOT), tree)).stdout;
    let mut manifest = "package = { name = 'features', edition = '2024' }\n".to_owned();
    for (index, line) in tree.lines().collect::<BTreeSet<_>>().into_iter().enumerate() {
        // Our own crates have a path as well.
        if let [name, version, features] = line.split(' ').collect::<Vec<_>>()[..] {
            let version = version.split('+').next().unwrap().replacen('v', "=", 1);
            let features = features.trim_matches(['[', ']']).split_terminator(',');
            manifest += &format!(
                "dependencies.d{index} = {{ package = '{name}', version = '{version}', \
                 default-features = false, features = {:?} }}\n",
                features.collect::<Vec<_>>()
            );
        }
    }
    manifest
}

fn cargo(folder: &Path, line: &str) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(shlex::split(line).unwrap()).current_dir(folder);
    // Cargo sets these for this test. ring's build script watches them, and would run again.
    let is_this_tests = |name: &str| name.starts_with("CARGO_PKG_") || name == "CARGO_MANIFEST_DIR";
    for (name, _) in std::env::vars_os().filter(|(name, _)| is_this_tests(&name.to_string_lossy()))
    {
        cargo.env_remove(name);
    }
    cargo
}

#[track_caller]
fn succeed(command: Command) -> Run {
    let run = Run::of(command);
    assert_eq!(run.code, 0, "{}", run.stderr);
    run
}
