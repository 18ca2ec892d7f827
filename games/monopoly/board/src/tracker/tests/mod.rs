//! Scenarios are scripts: `nick> text` is said by that nick, and any other line by the program.

mod dealings;
mod drift;
mod moves;
mod recordings;

use std::time::SystemTime;

use arena_monopoly::{Cash, Space};
use serde_json::{Value, json};

use super::knowledge::Tracker;
use crate::channel::Message;
use crate::game::Deed;

#[derive(Default)]
struct Table {
    tracker: Tracker,
    warnings: Vec<String>,
}

impl Table {
    /// ada, ben and cy have just sat down, and ada is asked for a command.
    fn new() -> Self {
        let mut table = Self::default();
        table.play("ada (1) rolls 9 | ben (2) rolls 3 | cy (3) rolls 4 | ada (1) goes first");
        table.play("ada (1) (cash $1500) on === GO === | -- Command:");
        table
    }

    fn owning(mut self, owner: u8, squares: &[u8], houses: u8) -> Self {
        for &square in squares {
            let deed = Deed { owner, mortgaged: false, houses };
            self.tracker.game.deeds.insert(Space::try_from(square).unwrap(), deed);
        }
        self
    }

    /// Lines end at a line break or ` | `.
    fn play(&mut self, script: &str) -> &mut Self {
        for line in script.lines().flat_map(|line| line.split(" | ")).map(str::trim) {
            let said = line.split_once("> ").filter(|(nick, _)| !nick.contains(['>', ' ']));
            let (nick, text) = said.unwrap_or(("monop", line));
            let message =
                Message { time: SystemTime::UNIX_EPOCH, nick: nick.into(), text: text.into() };
            self.warnings.extend(self.tracker.hear(&message, "monop"));
        }
        self
    }

    fn state(&self) -> Value {
        json!(self.tracker.state())
    }

    /// One field of every player.
    fn players(&self, field: &str) -> Value {
        self.state()["players"].as_array().unwrap().iter().map(|it| it[field].clone()).collect()
    }

    /// One field of some squares.
    fn squares(&self, field: &str, ids: &[usize]) -> Value {
        let state = self.state();
        ids.iter().map(|&id| state["squares"][id][field].clone()).collect()
    }

    #[track_caller]
    fn has_money(&self, money: &[Cash]) {
        assert_eq!((self.players("money"), &self.warnings), (json!(money), &Vec::new()));
    }
}

#[test]
fn the_schema_is_the_committed_one() {
    let schema = arena_protocol::Schema::sending::<crate::game_state::GameState>();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../schemas/game-state.schema.json");
    expect_test::expect_file![path].assert_eq(&format!("{:#}\n", schema.json()));
}

#[test]
fn no_line_can_crash_it() {
    let scripts = [include_str!("moves.rs"), include_str!("dealings.rs"), include_str!("drift.rs")];
    let pieces = scripts.iter().flat_map(|script| script.split(['\n', '|', '"']));
    let lines: Vec<_> = pieces.map(str::trim).filter(|line| !line.contains([';', '{'])).collect();
    let junk =
        ["0", "9", "255", "-2147483648", "2147483647", "99999999999", "é", "H", "(", "", " "];
    let mut random = arena_core::Seed::from_number(1).stream("lines", 0);
    let mut table = Table::new();
    let mut most_players = 0;
    for _ in 0..20_000 {
        let start = random.below(lines.len() as u32) as usize;
        for line in lines[start..].iter().take(random.below(12) as usize) {
            let mut parts: Vec<_> = line.split_inclusive([' ', '$', '(', '.']).collect();
            if !parts.is_empty() && random.chance(30) {
                let index = random.below(parts.len() as u32) as usize;
                parts[index] = random.choose::<&str>(&junk);
            }
            table.play(&parts.concat());
        }
        let players = &table.tracker.game.players;
        assert!(players.is_sorted_by(|first, second| first.seat < second.seat));
        most_players = most_players.max(players.len());
        assert!(table.tracker.state().log.len() <= super::MAX_LOG);
    }
    assert!(most_players >= 3 && table.warnings.len() > 1000, "the lines reach the game");
}
