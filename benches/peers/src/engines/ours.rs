//! Matches as a tournament plays them: through views and offers, without a log.

use arena_core::{Bot, Seed, Stream};
use arena_engine::{BotLimit, Entry, GameType, Setup, Table};
use arena_holdem::{Action, Holdem, Offer, View};
use arena_monopoly::{self as monopoly, Monopoly};
use serde_json::json;

use super::{Policy, Work};

const MATCHES: u64 = 200;

#[derive(Clone)]
struct Uniform;

impl Bot<Holdem> for Uniform {
    fn act(&mut self, _: &View<'_>, offers: &[Offer], random: &mut Stream) -> Action {
        (*random.choose(offers.strip_suffix(&[Offer::AllIn]).unwrap_or(offers))).into()
    }
}

/// Buys and builds whenever it can, and neither bids nor trades.
#[derive(Clone)]
struct Builder;

impl Bot<Monopoly> for Builder {
    fn act(
        &mut self,
        _: &monopoly::View<'_>,
        offers: &[monopoly::Offer],
        _: &mut Stream,
    ) -> monopoly::Action {
        use monopoly::Offer::{BuildHouse, PassBid, Unmortgage};
        let is_wanted =
            |offer: &&_| matches!(offer, BuildHouse { .. } | Unmortgage { .. } | PassBid);
        (*offers.iter().find(is_wanted).unwrap_or(&offers[0])).into()
    }
}

fn play<'a>(
    setup: &'a Setup,
    bots: &'a [Option<&str>],
    logged: bool,
) -> impl Iterator<Item = Table> {
    (0..MATCHES).map(move |seed| {
        let mut table = setup.start(&Seed::from_number(seed), bots, logged).unwrap();
        table.play_bots(BotLimit::NONE).unwrap();
        table
    })
}

/// Counts hands. The stacks are 100 big blinds at the start of each.
pub fn holdem(seats: usize, policy: Policy) -> Work {
    let game = GameType::from(arena_holdem::texas_holdem().bot("uniform", Uniform));
    let settings = json!({"format": "cash", "max_hands": 100});
    let setup =
        game.set_up(settings.as_object().expect("an object"), seats).expect("valid settings");
    let bot = match policy {
        Policy::CheckOrCall => "caller",
        Policy::Uniform => "uniform",
    };
    Box::new(move || play(&setup, &vec![Some(bot); seats], false).map(|table| table.turn()).sum())
}

/// Counts actions, which only a log can, so they are counted beforehand.
pub fn monopoly(bots: [&'static str; 4]) -> Work {
    let setup =
        GameType::from(monopoly::monopoly().bot("builder", Builder)).set_up(&Default::default(), 4);
    let setup = setup.expect("valid settings");
    let bots = bots.map(Some);
    let log = play(&setup, &bots, true).flat_map(|mut table| table.take_log());
    let actions = log.filter(|(_, entry)| matches!(entry, Entry::Action { .. })).count() as u32;
    Box::new(move || {
        play(&setup, &bots, false).for_each(|table| drop(std::hint::black_box(table)));
        actions
    })
}
