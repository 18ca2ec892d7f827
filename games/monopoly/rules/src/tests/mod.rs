//! Rule scenarios on a set table, and properties of random play.

mod debts;
mod landing_frequencies;
mod moving;
mod properties;
mod property;
mod raising_cash;
mod trading;
mod witnesses;

use arena_core::{Game, Seat, Seed, Viewer};
use serde_json::{Value, json};

use crate::deck::Effect;
use crate::event::Events;
use crate::{Action, Cash, Deck, Monopoly, Roll, Space, SpaceSet};

const A: Seat = Seat::new(0);
const B: Seat = Seat::new(1);
const C: Seat = Seat::new(2);
const D: Seat = Seat::new(3);

/// A match that a test arranges by hand. It is A's turn.
struct Scene {
    game: Monopoly,
    events: Events,
}

fn classic(seats: usize) -> Scene {
    scene(json!({}), seats, 0)
}

fn scene(config: Value, seats: usize, seed: u64) -> Scene {
    let config = serde_json::from_value(config).unwrap();
    let mut events = Events::kept();
    Scene { game: Monopoly::new(&config, seats, &Seed::from_number(seed), &mut events), events }
}

fn spaces(indices: &[usize]) -> SpaceSet {
    indices.iter().map(|&index| Space::at(index)).collect()
}

impl Scene {
    fn owns(mut self, seat: Seat, deeds: &[usize]) -> Self {
        self.game.state.convey(spaces(deeds), Some(seat));
        self
    }

    fn built(mut self, seat: Seat, levels: &[(usize, u8)]) -> Self {
        for &(street, level) in levels {
            self = self.owns(seat, &[street]);
            self.game.state.set_level(Space::at(street), level);
        }
        self
    }

    fn mortgaged(mut self, deeds: &[usize]) -> Self {
        self.game.state.mortgaged = self.game.state.mortgaged | spaces(deeds);
        self
    }

    fn with_cash(mut self, seat: Seat, cash: Cash) -> Self {
        self.game.state[seat].cash = cash;
        self
    }

    fn at(mut self, space: usize) -> Self {
        self.game.state[A].position = Space::at(space);
        self
    }

    fn in_jail(mut self, failed_rolls: u8) -> Self {
        self.game.state[A].jail = Some(failed_rolls);
        self.at(10)
    }

    fn top_card(mut self, deck: Deck, effect: Effect) -> Self {
        self.game.luck.stack(deck, effect);
        self
    }

    fn holds_jail_card(mut self, seat: Seat, deck: Deck) -> Self {
        self = self.top_card(deck, Effect::GetOutOfJail);
        self.game.luck.draw(deck);
        self.game.state[seat].jail_cards.push(deck);
        self
    }

    fn roll(mut self, die1: u8, die2: u8) -> Self {
        self.game.luck.load_dice(self.actor(), Roll::of(die1, die2));
        self.play("roll")
    }

    /// Plays an action written as its type, or its type and its data in JSON.
    fn attempt(&mut self, action: &str) -> Result<(), &'static str> {
        let action = match action.split_once(' ') {
            Some((kind, data)) => format!(r#"{{"type": "{kind}", "data": {data}}}"#),
            None => format!(r#"{{"type": "{action}"}}"#),
        };
        let action: Action = serde_json::from_str(&action).unwrap();
        self.game.apply(self.actor(), &action, &mut self.events).map_err(|refusal| refusal.code)
    }

    #[track_caller]
    fn play(mut self, action: &str) -> Self {
        self.attempt(action).unwrap();
        self
    }

    #[track_caller]
    fn refuses(mut self, action: &str, code: &str) -> Self {
        let before = self.view();
        assert_eq!(self.attempt(action), Err(code), "{action}");
        assert_eq!(self.view(), before);
        self
    }

    fn actor(&self) -> Seat {
        self.game.to_act().first().unwrap()
    }

    fn offered(&self) -> Vec<String> {
        let mut offers = Vec::new();
        self.game.offers(self.actor(), &mut offers);
        let mut kinds: Vec<_> =
            offers.iter().map(|o| json!(o)["type"].as_str().unwrap().to_owned()).collect();
        kinds.dedup();
        kinds
    }

    fn view(&self) -> Value {
        json!(self.game.view(Viewer::Seat(A)))
    }

    fn cash(&self, seat: Seat) -> Cash {
        self.game.state[seat].cash
    }

    fn position(&self) -> usize {
        self.game.state[A].position.index()
    }

    fn owner(&self, deed: usize) -> Option<Seat> {
        self.game.state.owner(Space::at(deed))
    }

    fn ranks(&self) -> Vec<u32> {
        self.game.outcome().unwrap().standings.iter().map(|standing| standing.rank).collect()
    }

    /// The data of each event of one type since the last call.
    fn events(&mut self, kind: &str) -> Vec<Value> {
        let events = self.events.take().into_iter().map(|emitted| json!(emitted.event));
        events.filter(|event| event["type"] == kind).map(|event| event["data"].clone()).collect()
    }
}
