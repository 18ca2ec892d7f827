//! The pages, in a real browser. The tests themselves are in `tests/browser`.

use std::process::Command;

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci`"]
fn the_pages_work_in_chromium() {
    let mut npm = Command::new("npm");
    npm.arg("test").env("ARENA", env!("CARGO_BIN_EXE_arena"));
    assert!(npm.current_dir(env!("CARGO_MANIFEST_DIR")).status().unwrap().success());
}
