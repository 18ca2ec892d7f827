//! `arena monop track`

mod irc;
mod logs;
mod ngircd;

use std::fs::File;
use std::process::{Child, Stdio};

use serde_json::json;

use super::*;

const EXAMPLE: &str = include_str!("../../../examples/monop.log");

/// A process that ends with its test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

impl Arena {
    fn track(&self, options: &str) -> String {
        format!("monop track --out {} {options}", self.quoted("game-state.json"))
    }

    /// Its stderr goes to the file `stderr`.
    fn start(&self, mut command: Command) -> Running {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        Running(command.stderr(File::create(self.path("stderr")).unwrap()).spawn().unwrap())
    }

    fn state(&self) -> Value {
        read_json(self.path("game-state.json"))
    }

    fn players(&self, field: &str) -> Value {
        column(&self.state()["players"], field).into()
    }

    /// Every read on the way must find a whole file.
    #[track_caller]
    fn reaches_money(&self, money: Value) {
        let is_reached = || self.path("game-state.json").exists() && self.players("money") == money;
        assert!(eventually(is_reached), "{}\n{}", self.players("money"), self.read("stderr"));
    }
}

/// The example, cut where ben has been asked whether to buy.
fn halves() -> (&'static str, &'static str) {
    EXAMPLE.split_at(EXAMPLE.find("2026-05-01 19:00:36").unwrap())
}

/// The nick and the text of each line.
fn messages(log: &str) -> impl Iterator<Item = (&str, &str)> {
    log.lines().filter_map(|line| line.split_once(" <")?.1.split_once("> "))
}
