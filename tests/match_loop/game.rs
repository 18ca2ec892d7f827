//! A game of sealed moves for the loop to run.

use arena_core::{
    Bot, Definition, Events, Game, Outcome, Refusal, Rules, Seat, SeatSet, Seed, Stream, Viewer,
};
use arena_engine::GameType;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Each round every seat picks a number from 0 to 9 at the same time, and scores it.
#[derive(Clone)]
pub(crate) struct Picks {
    config: Config,
    secrets: Vec<u32>,
    round: u32,
    picks: Vec<Option<u32>>,
    scores: Vec<i64>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Config {
    rounds: u32,
    /// Bytes of filling in every view.
    padding: usize,
    /// Panics in a match whose first secret is a multiple of this.
    panics_every: Option<u32>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", content = "data", rename_all = "snake_case")]
pub(crate) enum Action {
    Pick { number: u32 },
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct View {
    pub(crate) round: u32,
    secret: Option<u32>,
    padding: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", content = "data", rename_all = "snake_case")]
pub(crate) enum Event {
    Secret { number: u32 },
    Picked { numbers: Vec<u32> },
}

#[derive(Clone)]
struct Cheat;

impl Bot<Picks> for Cheat {
    fn act(&mut self, _: &View, _: &[Action], _: &mut Stream) -> Action {
        Action::Pick { number: 10 }
    }
}

pub(crate) fn picks() -> GameType {
    Definition::<Picks>::new("picks", 2..=4).bot("cheat", Cheat).into()
}

impl Game for Picks {
    type Config = Config;
    type Action = Action;
    type Offer = Action;
    type View<'a> = View;
    type Event = Event;

    fn rules(_: &Config) -> Rules {
        Rules::new("Picks", "Pick high.")
    }

    fn new(config: &Config, seats: usize, seed: &Seed, events: &mut Events<Event>) -> Self {
        let secrets: Vec<_> =
            (0..seats as u32).map(|seat| seed.stream("secret", seat).below(1 << 30)).collect();
        for (seat, &number) in SeatSet::all(seats).iter().zip(&secrets) {
            events.private(seat, || Event::Secret { number });
        }
        Self {
            config: config.clone(),
            secrets,
            round: 0,
            picks: vec![None; seats],
            scores: vec![0; seats],
        }
    }

    fn to_act(&self) -> SeatSet {
        let waiting =
            |seat: &Seat| self.round < self.config.rounds && self.picks[seat.index()].is_none();
        SeatSet::all(self.picks.len()).iter().filter(waiting).collect()
    }

    fn offers(&self, _: Seat, offers: &mut Vec<Action>) {
        offers.extend((0..10).map(|number| Action::Pick { number }));
    }

    fn apply(
        &mut self,
        seat: Seat,
        &Action::Pick { number }: &Action,
        events: &mut Events<Event>,
    ) -> Result<(), Refusal> {
        assert!(
            self.config.panics_every.is_none_or(|every| !self.secrets[0].is_multiple_of(every)),
            "a bug"
        );
        Refusal::unless(number < 10, "too_high", "pick 0 to 9")?;
        self.picks[seat.index()] = Some(number);
        self.scores[seat.index()] += i64::from(number);
        if self.to_act().is_empty() {
            let numbers = self.picks.iter_mut().filter_map(Option::take).collect();
            events.reveal(None, || Event::Picked { numbers });
            self.round += 1;
        }
        Ok(())
    }

    fn default_action(&self, _: Seat) -> Action {
        Action::Pick { number: 0 }
    }

    fn view(&self, viewer: Viewer) -> View {
        let secret = viewer.seat().map(|seat| self.secrets[seat.index()]);
        View { round: self.round, secret, padding: "x".repeat(self.config.padding) }
    }

    fn turn(&self) -> u32 {
        self.round
    }

    fn outcome(&self) -> Option<Outcome> {
        self.to_act()
            .is_empty()
            .then(|| Outcome::ranked(&self.scores, self.round).paying(self.scores.clone()))
    }

    fn redeal(&mut self, _: Viewer, _: &mut Stream) {}
}
