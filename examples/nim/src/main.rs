//! An `arena` binary with one game, Nim. docs/adding-a-game.md walks through it.

use arena_core::{
    Definition, Events, Game, NoConfig, Outcome, Refusal, Rules, Seat, SeatSet, Seed, Stream,
    Viewer,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A match of Nim. Nothing is hidden, so it is its own view.
#[derive(Clone, Serialize, JsonSchema)]
struct Nim {
    /// How many stones are left.
    stones: u32,
    /// How many moves have been made.
    moves: u32,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", content = "data", rename_all = "snake_case")]
enum Move {
    /// Take from one to three stones.
    Take { stones: u32 },
}

impl Game for Nim {
    type Config = NoConfig;
    type Action = Move;
    type Offer = Move;
    type View<'a> = Self;
    type Event = Move;

    fn rules(_: &NoConfig) -> Rules {
        Rules::new("Nim", "Take turns to take stones from a heap. Whoever takes the last one wins.")
    }

    fn new(_: &NoConfig, _seats: usize, _: &Seed, _: &mut Events<Move>) -> Self {
        Self { stones: 21, moves: 0 }
    }

    fn to_act(&self) -> SeatSet {
        (self.stones > 0).then(|| Seat::new(self.moves as usize % 2)).into()
    }

    fn offers(&self, _: Seat, offers: &mut Vec<Move>) {
        offers.extend((1..=self.stones.min(3)).map(|stones| Move::Take { stones }));
    }

    fn apply(&mut self, by: Seat, action: &Move, events: &mut Events<Move>) -> Result<(), Refusal> {
        let Move::Take { stones } = *action;
        let is_legal = (1..=self.stones.min(3)).contains(&stones);
        Refusal::unless(is_legal, "wrong_number", "take one to three of the stones that are left")?;
        self.stones -= stones;
        self.moves += 1;
        events.public(by, || action.clone());
        Ok(())
    }

    fn default_action(&self, _: Seat) -> Move {
        Move::Take { stones: 1 }
    }

    fn view(&self, _: Viewer) -> Self {
        self.clone()
    }

    fn turn(&self) -> u32 {
        self.moves
    }

    fn outcome(&self) -> Option<Outcome> {
        let moved_last = [1, 0].map(|parity| self.moves % 2 == parity);
        (self.stones == 0).then(|| Outcome::ranked(moved_last, self.moves))
    }
}

/// Leaves a multiple of four whenever it can.
fn house(view: &Nim, _: &[Move], _: &mut Stream) -> Move {
    Move::Take { stones: (view.stones % 4).max(1) }
}

fn nim() -> Definition<Nim> {
    Definition::new("nim", 2..=2).without_secrets().bot("house", house)
}

fn main() -> std::process::ExitCode {
    arena_cli::Cli::new().game(nim()).run()
}

#[test]
fn conforms() {
    arena_core::conformance::check(nim()).unwrap();
}
