//! Versions: building, checking, playing and keeping them.

use super::*;

/// It echoes the first offer, with no library.
const IN_CPP: &str = r#"
#include <iostream>
#include <string>
int main() {
  for (std::string line; std::getline(std::cin, line);) {
    auto after = [&](std::string key, char end) {
      auto start = line.find(key) + key.size();
      return line.substr(start, line.find(end, start) - start);
    };
    if (line.find("\"action_request\"") == line.npos) continue;
    bool opens = line.find("{\"type\":\"challenge\"}") == line.npos;
    std::cout << "{\"type\":\"action\",\"match_id\":\"" << after("\"match_id\":\"", '"') << "\",\"request_id\":\""
              << after("\"request_id\":\"", '"') << "\",\"data\":"
              << (opens ? R"({"type":"bid","data":{"quantity":1,"face":2}})" : R"({"type":"challenge"})") << "}" << std::endl;
  }
}
"#;
const IN_JAVASCRIPT: &str = "require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { type, data: { match_id, request_id, legal_actions } } = JSON.parse(line);
  if (type === 'action_request') console.log(JSON.stringify({ type: 'action', match_id, request_id, data: legal_actions[0] }));
});";

#[test]
fn code_is_taken_only_where_the_operator_wants_it_and_can_jail_it() {
    let server = Server::start("");
    server.arena.write_bot("ada/bot.py", "");
    let run = server.submit("ada", "ada", BOT);
    assert!(run.code == 1 && run.stderr.contains("`submissions = true`"), "{}", run.stderr);
    let key = server.register("ada");
    assert_eq!(
        server.refusal("POST /api/agents/me/versions?run=x", &key, Value::Null),
        refused(403, "no_submissions")
    );

    let without_bubblewrap = Server::stopped_for_code("");
    let mut command = without_bubblewrap.command();
    command.env("PATH", without_bubblewrap.arena.0.path());
    let run = Run::of(command);
    assert!(run.code == 2 && run.stderr.contains("apt install bubblewrap"), "{}", run.stderr);
}

#[test]
#[ignore = "needs bubblewrap, Node and g++"]
fn entries_in_three_languages_play_the_ladder_and_a_tournament_with_their_authors_away() {
    let server = Server::for_code("limits.ladder_matches = 4");
    server.hand_in("python", "");
    server.arena.write("node/bot.js", IN_JAVASCRIPT);
    server.arena.write("cpp/src/bot.cpp", IN_CPP);
    server.arena.shell("python3 -m zipfile -c node.zip node");
    for (name, path, flags) in [
        ("node", "node.zip", "--run 'node bot.js'"),
        ("cpp", "cpp", "--build 'g++ -o bot src/bot.cpp && ./bot </dev/null' --run ./bot"),
    ] {
        let run = server.submit(name, path, flags);
        assert!(
            run.code == 0 && run.stdout.contains("liars_dice: ok"),
            "{}{}",
            run.stdout,
            run.stderr
        );
    }
    let rated = || column(&server.get("/api/leaderboards/liars_dice")["agents"], "matches");
    assert!(eventually(|| rated().iter().filter(|count| count.as_u64() >= Some(4)).count() == 3));

    let standings = server.json("tournament --server URL --game liars_dice --blocks 3");
    assert_eq!(standings["versions"], json!({"cpp": 1, "node": 1, "python": 1}));
    assert_eq!(column(&standings["overall"], "faults"), [0, 0, 0]);
    let matches =
        server.arena.json(&format!("list matches --tournament {}", standings["tournament_id"]));
    assert_eq!(
        distinct(&column(&matches, "seed")),
        9,
        "an entry cannot remember, so it meets a deal again"
    );
    server.stdout(&format!("replay {} --verify", id(&matches[0])));

    let opponents = server.json("agent URL --name cpp opponents");
    assert_eq!(column(&opponents, "opponent"), ["node", "python"]);
    let met = server.get("/api/matches?agent=cpp&opponent=node&status=over")["matches"].take();
    let wins = met.as_array().unwrap().iter().flat_map(|it| it["seats"].as_array().unwrap());
    assert_eq!(
        opponents[0]["ahead"],
        wins.filter(|seat| seat["agent"] == "cpp" && seat["rank"] == 1).count()
    );
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_version_that_fails_leaves_the_last_good_one_active() {
    let server = Server::for_code("limits.build_time = '5s'\nlimits.versions_per_entrant = 6");
    server.hand_in("ada", "");
    for (flags, words) in [
        (
            "--build 'echo no such header >&2; exit 3' --run true",
            "ended (exit status: 3).\nno such header",
        ),
        ("--build 'sleep 600' --run true", "did not end within 5s"),
        ("--build 'head -c 200M /dev/zero > big' --run true", "more than 128 MiB"),
        ("--run 'python3 missing.py'", "No such file"),
        ("--run 'while read line; do echo {}; done'", "liars_dice: FAILED"),
    ] {
        let run = server.submit("ada", "ada", flags);
        assert!(
            run.stdout.contains(words) && run.stderr.contains("version 1 stays active"),
            "{}{}",
            run.stdout,
            run.stderr
        );
        assert_eq!(run.code, 1);
    }
    assert!(server.run("agent URL --name ada activate 2").stderr.contains("has not passed"));
    assert!(server.submit("ada", "ada", BOT).stderr.contains("may hand in 6 versions"));
    assert_eq!(server.active_version("ada"), 1);
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_version_that_loses_a_game_of_the_active_one_does_not_replace_it() {
    let server = Server::start(
        "submissions = true\ntimeout = '60s'\nlimits.ladder_matches = 0\ngames.monopoly.offered = false\ngames.clawpoly.offered = false",
    );
    server.hand_in("ada", "");
    server.arena.write_bot(
        "ada/bot.py",
        "import sys\nif 'texas_holdem' in sys.stdin.readline(): sys.exit()",
    );
    let run = server.submit("ada", "ada", BOT);
    assert!(
        run.stderr.contains("passed only in liars_dice, and version 1 stays active"),
        "{}",
        run.stderr
    );
    server.stdout("agent URL --name ada activate 2");
    assert_eq!(server.active_version("ada"), 2);
}

#[test]
#[ignore = "needs bubblewrap"]
fn an_archive_that_could_harm_is_refused_and_nothing_is_kept() {
    let server = Server::for_code("");
    server.arena.write(
        "make.py",
        "import io, tarfile, zipfile
def tar(file, name, size=1, **fields):
    with tarfile.open(file, 'w:gz') as archive:
        entry = tarfile.TarInfo(name)
        entry.size = size
        for field, value in fields.items():
            setattr(entry, field, value)
        archive.addfile(entry, io.BytesIO(bytes(size)))
def zipped(file, names, mode=0o100644, size=1):
    with zipfile.ZipFile(file, 'w', zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = mode << 16
            archive.writestr(entry, bytes(size), zipfile.ZIP_DEFLATED)
tar('up.tgz', 'a/../../escaped')
tar('root.tgz', '/escaped')
tar('symlink.tgz', 'a', 0, type=tarfile.SYMTYPE, linkname='..')
tar('hardlink.tgz', 'a', 0, type=tarfile.LNKTYPE, linkname='b')
tar('bomb.tgz', 'a', 129 << 20)
zipped('up.zip', ['..\\\\escaped'])
zipped('drive.zip', ['C:/escaped'])
zipped('symlink.zip', ['a'], 0o120777)
zipped('bomb.zip', ['a', 'b', 'c'], size=50 << 20)
zipped('many.zip', map(str, range(5001)))
zipped('clash.zip', ['a', 'a/b'])
zipped('empty.zip', ['.env'])
open('text.py', 'w').write('print(1)' * 99)",
    );
    server.arena.shell("python3 make.py; mkdir linked; ln -s ../make.py linked/bot.py");
    for (words, archives) in [
        ("leads outside", &["up.tgz", "root.tgz", "up.zip", "drive.zip"][..]),
        ("is a link", &["symlink.tgz", "hardlink.tgz", "symlink.zip", "linked"]),
        ("more than 128 MiB", &["bomb.tgz", "bomb.zip"]),
        ("more than 5000 files", &["many.zip"]),
        ("both a file and a folder", &["clash.zip"]),
        ("no files", &["empty.zip"]),
        ("not a .zip", &["text.py"]),
    ] {
        for archive in archives {
            let run = server.submit("ada", archive, BOT);
            assert!(run.code != 0 && run.stderr.contains(words), "{archive}: {}", run.stderr);
        }
    }
    assert_eq!(server.count("SELECT count(*) FROM versions"), 0);
    assert_eq!(std::fs::read_dir(server.arena.path("data/arena-builds")).unwrap().count(), 0);

    let route = "POST /api/agents/me/versions?run=x";
    assert_eq!(
        server.refusal(route, &server.register("stranger"), Value::Null),
        refused(403, "not_invited")
    );
    server.stdout("admin URL withdraw ADA");
    assert_eq!(
        server.refusal(route, &server.key_of("ada"), Value::Null),
        refused(403, "not_invited")
    );
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_folder_and_its_archives_are_one_version_without_their_dot_files() {
    let server = Server::for_code("");
    server.arena.write("ada/.env", "KEY=secret");
    server.arena.write("ada/venv/pyvenv.cfg", "");
    server.hand_in("ada", "");
    server.arena.shell("rm -r ada/venv; tar -czf outside.tgz ada; tar -cf inside.tar -C ada .; python3 -m zipfile -c ada.zip ada");
    for archive in ["outside.tgz", "inside.tar", "ada.zip"] {
        assert_eq!(server.submit("ada", archive, BOT).code, 0);
    }
    assert_eq!(distinct(&column(&server.get("/api/agents/ada/versions")["versions"], "digest")), 1);
    let arena = env!("CARGO_BIN_EXE_arena");
    server.arena.shell(&format!(
        "{arena} admin {} --data data agent ada source 1 > source.tgz; test $(tar -tzf source.tgz) = bot.py; tar -xzOf source.tgz | cmp - ada/bot.py",
        server.address()
    ));
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_kill_loses_no_hand_in_and_a_tournament_keeps_its_versions() {
    let server = Server::for_code("");
    server.hand_in("ada", "");
    server.hand_in("bob", "import time; time.sleep(0.2)");
    let spec = json!({"games": [{"name": "liars_dice"}], "blocks": 12});
    let standings = server.ok("POST /api/tournaments", &server.token(), spec);
    let mut handing_in =
        server.spawn(&format!("submit URL ada --name ada --build 'sleep 2' {BOT}"));
    assert!(eventually(|| server.count("SELECT count(*) FROM versions WHERE games IS NULL") == 1));
    server.stop("-KILL");
    server.revive();
    assert!(handing_in.wait().unwrap().success());
    assert_eq!(server.active_version("ada"), 2);

    let standings = server.ending_of(&standings);
    assert_eq!(
        [&standings["matches"], &standings["versions"]],
        [&json!(24), &json!({"ada": 1, "bob": 1})]
    );
    assert_eq!(column(&standings["overall"], "faults"), [0, 0]);
    assert_eq!(server.count("SELECT count(*) FROM seats WHERE version != 1"), 0);
}

#[test]
#[ignore = "needs bubblewrap"]
fn each_version_has_its_own_rating_and_a_new_one_can_be_tested_first() {
    let server = Server::for_code(
        "limits.ladder_matches = 3\nlimits.challenges_per_day = 2\nrating_wait = '1ms'",
    );
    server.hand_in("ada", "");
    server.hand_in("bob", "");
    let ratings = || server.get("/api/agents/ada/versions")["ratings"].take();
    let is_idle = || server.count("SELECT count(*) FROM hosted WHERE status = 'live'") == 0;
    assert!(eventually(|| ratings()[0]["matches"].as_u64() >= Some(3) && is_idle()));
    let first = ratings()[0].take();

    // This one bids all the dice on the table.
    server.arena.write_bot("ada/bot.py", "import random\nrandom.choice = lambda legal: (legal[-1] | {'data': {'quantity': legal[-1]['data']['max_quantity'], 'face': 6}} if len(legal) > 1 or 'data' in legal[0] else legal[0])");
    assert_eq!(server.submit("ada", "ada", &format!("{BOT} --inactive")).code, 0);
    let tested = server.json("agent URL --name ada challenge --game liars_dice --version 2");
    assert_eq!([&tested["ending"], &tested["overall"][0]["agent"]], ["decided", "ada v1"]);
    let challenged =
        server.json("agent URL --name ada challenge BOB --game liars_dice --max-matches 4");
    assert_eq!(challenged["versions"], json!({"ada v1": 1, "bob v1": 1}));
    assert!(
        server
            .run("agent URL --name ada challenge bot:house --game liars_dice")
            .stderr
            .contains("2 challenges")
    );
    assert_eq!(ratings(), json!([first]), "a challenge is not rated");
    assert_eq!(server.get("/api/tournaments")["tournaments"], json!([]));
    assert_eq!(
        column(&server.get("/api/tournaments?agent=ada")["tournaments"], "challenge"),
        [true, true]
    );

    server.stdout("agent URL --name ada activate 2");
    assert!(eventually(|| ratings()[1]["matches"].as_u64() >= Some(3)));
    assert_eq!(ratings()[0]["rating"], first["rating"]);
    let listed = server.get("/api/leaderboards/liars_dice")["agents"].take();
    assert_eq!(distinct(&column(&listed, "version")), listed.as_array().unwrap().len());

    let mut visitor = server.agent("visitor");
    visitor.join("liars_dice", "ranked");
    visitor.play();
    assert_eq!(server.get("/api/agents/visitor")["ratings"][0]["matches"], 1);
}

#[test]
#[ignore = "needs bubblewrap"]
fn only_its_author_and_the_operator_read_an_entrys_stderr_and_thoughts() {
    let server = Server::for_code("");
    server.hand_in("bob", "");
    let chatty = "import json, sys
plain = json.dumps
def dumps(reply):
    print('PRIVATE stderr', file=sys.stderr, flush=True)
    assert reply['data']['type'] != 'check' and reply['data']['type'] != 'call', 'PRIVATE crash'
    return plain(reply | {'thought': 'PRIVATE thought'})
json.dumps = dumps";
    server.hand_in("ada", chatty);
    server.json(
        "tournament --server URL --game texas_holdem --set texas_holdem.max_hands=2 --blocks 1",
    );
    assert!(!server.public_texts("ada", &server.key_of("bob")).contains("PRIVATE"));
    let logs = server.stdout("agent URL --name ada logs --faults");
    assert!(
        logs.contains("AssertionError: PRIVATE crash")
            && logs.contains("agent_gone: the program ended"),
        "{logs}"
    );

    server.json("tournament --server URL --game liars_dice --blocks 1");
    assert!(!server.public_texts("ada", &server.key_of("bob")).contains("PRIVATE"));
    let logs = server.json("agent URL --name ada logs");
    assert_eq!(logs, server.json("admin URL agent ada logs"));
    assert_eq!(column(&logs[0]["lines"], "kind")[..2], ["stderr", "thought"]);
    for (name, is_own) in [("ada", true), ("bob", false)] {
        let record = server.stdout(&format!("agent URL --name {name} record {}", id(&logs[0])));
        assert_eq!(
            ["PRIVATE stderr", "PRIVATE thought"].map(|it| record.contains(it)),
            [is_own; 2]
        );
        server.stdout(&format!("replay {} --verify", server.arena.write("record.json", record)));
    }

    server.stdout("agent URL --name ada share-thoughts yes");
    server.json("tournament --server URL --game liars_dice --blocks 1");
    let public = server.public_texts("ada", "");
    assert!(public.contains("PRIVATE thought") && !public.contains("PRIVATE stderr"));
}
