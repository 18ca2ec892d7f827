//! The conformance suite for a plug-in. Every position is checked against its schemas as it arrives, and
//! this adds what takes whole matches: that they end, that they repeat, and that they keep their secrets.

use std::sync::Arc;
use std::time::{Duration, Instant};

use arena_core::{Seat, SeatSet, Seed, Stream, Viewer};
use arena_engine::{Examination, GameFailure, Match};
use arena_protocol::{Json, Tagged};

use crate::messages::Position;
use crate::plugin::Plugin;
use crate::plugin_match::PluginMatch;
use crate::variant::PluginVariant;

const MAX_MATCHES: u32 = 30;
/// No further match is begun after so many moves, or after so long.
const ENOUGH_MOVES: u32 = 1500;
const ENOUGH_TIME: Duration = Duration::from_secs(5);
/// The leak test runs on each of this many first moves, and then ever more rarely.
const CLOSELY_WATCHED_MOVES: u32 = 6;

pub(crate) fn examine(variant: &Arc<PluginVariant>) -> Result<Examination, GameFailure> {
    // Another process shows up any chance or memory that lies outside the seed.
    let (plugin, _) = Plugin::start(variant.plugin.command.clone())?;
    let elsewhere =
        Arc::new(PluginVariant { plugin: plugin.into(), ..PluginVariant::clone(variant) });
    let mut suite =
        Suite { variant, elsewhere, matches: 0, moves: 0, redeals: 0, has_redeal_mattered: false };
    let began = Instant::now();
    let description = &variant.description;
    let must_redeal = description.redeals && !description.perfect_information;
    while suite.matches < MAX_MATCHES && suite.moves < ENOUGH_MOVES {
        let number = suite.matches;
        let played = suite.play(&Seed::from_number(number.into()));
        played.map_err(|failure| GameFailure(format!("with seed {number}, {failure}")))?;
        if began.elapsed() > ENOUGH_TIME && (suite.has_redeal_mattered || !must_redeal) {
            break;
        }
    }
    if must_redeal && !suite.has_redeal_mattered {
        return Err(GameFailure(
            "redeal changed nothing that any seat sees, so it tests nothing".into(),
        ));
    }
    Ok(Examination {
        matches: suite.matches,
        moves: suite.moves,
        redeals: description.redeals.then_some(suite.redeals),
    })
}

struct Suite<'a> {
    variant: &'a Arc<PluginVariant>,
    elsewhere: Arc<PluginVariant>,
    matches: u32,
    moves: u32,
    redeals: u32,
    has_redeal_mattered: bool,
}

fn same(problem: &str, [ours, theirs]: [String; 2]) -> Result<(), GameFailure> {
    if ours == theirs {
        return Ok(());
    }
    let agreed = ours.chars().zip(theirs.chars()).take_while(|(a, b)| a == b).count();
    let excerpt =
        |text: &str| text.chars().skip(agreed.saturating_sub(60)).take(160).collect::<String>();
    Err(GameFailure(format!("{problem}:\n  {}\n  {}", excerpt(&ours), excerpt(&theirs))))
}

/// All that `seat` is shown of a position, but for its events.
fn shown(position: &Position, seat: Seat) -> String {
    let offers = position.mover(seat).ok().map(|mover| &mover.offers);
    Json::of(&(&position.views[seat.index()], &position.public, offers, position.movers()))
        .to_string()
}

/// All that anyone is shown of it.
fn all_of(position: &Position) -> String {
    let seats = SeatSet::all(position.views.len()).iter().map(|seat| shown(position, seat));
    let events: Vec<_> = position.events.iter().map(|event| event.entry()).collect();
    let outcome = position.outcome.as_ref().map(|ending| ending.outcome(0));
    seats.chain([Json::of(&(events, outcome)).to_string()]).collect()
}

/// The events that `seat` is told before any reveals something.
fn plain_events(position: &Position, seat: Seat) -> String {
    let told = position.events.iter().filter(|event| event.audience().includes(Viewer::Seat(seat)));
    let plain = told.take_while(|event| !event.reveals && event.to.is_none());
    Json::of(&plain.map(|event| event.entry()).collect::<Vec<_>>()).to_string()
}

impl Suite<'_> {
    fn play(&mut self, seed: &Seed) -> Result<(), GameFailure> {
        let description = &self.variant.description;
        let mut random = seed.derive("suite", 0).stream("choices", 0);
        let mut ours = PluginMatch::start(self.variant, seed, false)?;
        let mut again = PluginMatch::start(&self.elsewhere, seed, false)?;
        if description.deterministic {
            let other = PluginMatch::start(self.variant, &random.seed(), false)?;
            same(
                "it is said to be deterministic, but two seeds differ",
                [&ours, &other].map(|it| all_of(&it.position)),
            )?;
        }
        self.matches += 1;
        for moves in 0.. {
            same(
                "the same seed and moves gave another match",
                [&ours, &again].map(|it| all_of(&it.position)),
            )?;
            for view in ours.position.views.iter().filter(|_| description.perfect_information) {
                same(
                    "it is said to have perfect information, but a view is not the public one",
                    [view, &ours.position.public].map(Json::to_string),
                )?;
            }
            let Some(seat) = ours.position.movers().first() else { break };
            let is_watched = random.below(moves + 1) < CLOSELY_WATCHED_MOVES;
            // The bots' moves lead to other positions than chance does.
            let bot = (is_watched && !description.bots.is_empty())
                .then(|| random.choose(&description.bots));
            ours.offers(seat)?;
            let action = ours.advice(seat, bot.map_or("random", |bot| bot))?;
            if is_watched && description.redeals {
                self.check_secrets(&ours, (seat, &action), &mut random)?;
            }
            for game in [&mut ours, &mut again] {
                game.apply(seat, &action)
                    .map_err(|error| GameFailure(format!("at move {moves}, {error}")))?;
            }
            self.moves += 1;
        }
        Ok(())
    }

    /// A twin in which all that a seat cannot know was redealt must look the same to that seat.
    fn check_secrets(
        &mut self,
        real: &PluginMatch,
        (mover, action): (Seat, &Tagged),
        random: &mut Stream,
    ) -> Result<(), GameFailure> {
        let viewer = Seat::new(random.below(self.variant.seats as u32) as usize);
        let mut twins = [(); 2].map(|()| real.copy_to(self.variant));
        twins[1].redeal(viewer, &random.seed())?;
        self.redeals += 1;
        self.has_redeal_mattered |= twins[0].position.views != twins[1].position.views;
        same(
            &format!("a secret shows in the view or offers of {viewer}"),
            twins.each_ref().map(|it| shown(&it.position, viewer)),
        )?;
        // Another seat's secrets may well make its move illegal in the twin.
        if twins.iter_mut().all(|twin| twin.apply(mover, action).is_ok()) {
            self.has_redeal_mattered |= all_of(&twins[0].position) != all_of(&twins[1].position);
            let problem =
                format!("a secret shows to {viewer} in an event that is not marked as revealing");
            same(&problem, twins.each_ref().map(|it| plain_events(&it.position, viewer)))?;
        }
        Ok(())
    }
}
