//! The pages, in real browsers. The tests themselves are in `tests/browser`.

use std::process::Command;

#[test]
#[ignore = "needs Chromium, Firefox, Node.js, `npm ci`, openssl and bubblewrap"]
fn the_pages_work_in_chromium_and_in_firefox_through_tls() {
    for settings in [&[][..], &[("FIREFOX", "firefox-esr"), ("THROUGH_TLS", "1")]] {
        let mut npm = Command::new("npm");
        npm.arg("test").env("ARENA", env!("CARGO_BIN_EXE_arena")).envs(settings.iter().copied());
        let status = npm.current_dir(env!("CARGO_MANIFEST_DIR")).status().unwrap();
        assert!(status.success(), "with {settings:?}");
    }
}
