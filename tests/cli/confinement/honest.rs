//! Honest programs work with no grant.

use std::os::unix::fs::PermissionsExt;

use super::*;

const USES_ITS_FILES: &str =
    "import asyncio, pathlib, shutil, sqlite3, subprocess, tempfile, helper
weights = pathlib.Path(__file__).parent / 'model/weights.txt'
copy = shutil.copy2(weights, tempfile.mkdtemp())
sqlite3.connect(pathlib.Path.home() / 'cache.db').execute('create table t (x)')
subprocess.run(['timeout', '9', 'cat', copy], check=True, stdout=subprocess.DEVNULL)
asyncio.run(asyncio.to_thread(helper.think))";

const IN_C: &str = r#"#include <stdio.h>
#include <string.h>
int main(void) {
  char *line = NULL;
  size_t size;
  while (getline(&line, &size, stdin) > 0) {
    if (!strstr(line, "\"action_request\"")) continue;
    char *match = strstr(line, "\"match_id\""), *request = strstr(line, "\"request_id\"");
    printf("{\"type\":\"action\",%.*s,%.*s,\"data\":{\"type\":\"allin\"}}\n",
           (int)strcspn(match, ",}"), match, (int)strcspn(request, ",}"), request);
    fflush(stdout);
  }
}"#;

const IN_NODE: &str = r#"const choose = require("./choose");
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { type, data } = JSON.parse(line);
  if (type !== "action_request") return;
  const { match_id, request_id } = data;
  console.log(JSON.stringify({ type: "action", match_id, request_id, data: choose(data.legal_actions) }));
});"#;

#[track_caller]
fn assert_plays(arena: &Arena, command: &str) {
    let agent = shlex::try_quote(&format!("mine=cmd:{command}")).unwrap().into_owned();
    let run = arena.run_here(&format!("play texas_holdem {agent} bot:caller --timeout 30s --json"));
    assert_eq!(run.code, 0, "{command}: {}", run.stderr);
    assert_eq!(run.stdout.parse::<Value>().unwrap()["seats"][0]["faults"], 0, "{}", run.stderr);
}

#[test]
fn python_works_directly_in_a_venv_as_a_module_and_through_a_wrapper() {
    let arena = Arena::new();
    arena.write_bot("bots/mine/bot.py", USES_ITS_FILES);
    arena.write("bots/mine/helper.py", "def think(): pass");
    arena.write("bots/mine/model/weights.txt", "0.5");
    assert_plays(&arena, "python3 bots/mine/bot.py");
    assert_plays(&arena, "sh -c 'cd bots/mine && python3 bot.py'");

    arena.shell("python3 -m venv --without-pip .venv");
    arena.shell("cd .venv/lib/*/site-packages && touch installed.py");
    arena.write_bot("bots/other/bot.py", "import installed");
    assert_plays(&arena, ".venv/bin/python bots/other/bot.py");
    assert_plays(&arena, ".venv/bin/python -m bots.other.bot");
    let wrapper =
        "#!/bin/sh\n. .venv/bin/activate\npython \"$(dirname \"$0\")/bot.py\" 2>/dev/stderr";
    arena.write("bots/other/run", wrapper);
    std::fs::set_permissions(arena.path("bots/other/run"), PermissionsExt::from_mode(0o755))
        .unwrap();
    assert_plays(&arena, "bots/other/run");
}

#[test]
fn a_compiled_binary_works() {
    let arena = Arena::new();
    arena.write("build/bot.c", IN_C);
    arena.shell("cc -o build/bot build/bot.c");
    assert_plays(&arena, "build/bot");
}

#[test]
#[ignore = "needs Node"]
fn node_works_with_a_sibling_module_and_a_package() {
    let arena = Arena::new();
    arena.write("bots/bot.js", IN_NODE);
    arena.write("bots/choose.js", "module.exports = require('last');");
    arena.write("node_modules/last/index.js", "module.exports = (items) => items.at(-1);");
    assert_plays(&arena, "node bots/bot.js");
}

#[test]
#[ignore = "needs numpy"]
fn numpy_works_with_its_weights() {
    let arena = Arena::new();
    arena.write_bot(
        "bots/bot.py",
        "import numpy; w = numpy.load('bots/w.npy'); assert (w @ w).sum() == 300**3",
    );
    arena.shell("python3 -c 'import numpy; numpy.save(\"bots/w.npy\", numpy.ones((300, 300)))'");
    assert_plays(&arena, "python3 bots/bot.py");
}
