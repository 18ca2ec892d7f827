//! Two matches that differ only in what a viewer cannot know must look the same to that viewer,
//! until an event reveals something to them.

use arena_protocol::{Json, Tagged};

use super::encoding::CheckedEncoding;
use super::invariant::{Broken, Invariant, ensure};
use super::moves::{fingerprint, offers, shown, snapshot};
use crate::{Emitted, Events, Game, Stream, Viewer};

/// How far twins are played while nothing is revealed.
const MAX_TWIN_MOVES: usize = 12;

/// Compares the starts of two matches with different seeds.
pub(super) fn check_opening<G: Game>(
    config: &G::Config,
    seats: usize,
    viewer: Viewer,
    random: &mut Stream,
) -> Result<(), Broken> {
    let mut events = [Events::kept(), Events::kept()];
    let twins = events.each_mut().map(|events| G::new(config, seats, &random.seed(), events));
    if !reveals::<G>(viewer, &events.map(|mut events| events.take()))? {
        same("the view", viewer, twins.each_ref().map(|game| shown(game, seats, viewer)))?;
    }
    Ok(())
}

/// Redeals the second twin for `viewer`, and plays the two side by side. Returns whether they ever differed.
pub(super) fn check_redeal<G: Game>(
    mut twins: [G; 2],
    seats: usize,
    viewer: Viewer,
    probes: &[G::Action],
    encoding: Option<&CheckedEncoding<G>>,
    random: &mut Stream,
) -> Result<bool, Broken> {
    twins[1].redeal(viewer, random);
    let mut differed = snapshot(&twins[0], seats) != snapshot(&twins[1], seats);
    if let Some((encoding, seat)) = encoding.zip(viewer.seat()) {
        same("the encoding", viewer, twins.each_ref().map(|game| encoding.shown(game, seat)))?;
    }

    for _ in 0..MAX_TWIN_MOVES {
        same(
            "the view or offers",
            viewer,
            twins.each_ref().map(|game| shown(game, seats, viewer)),
        )?;
        if let Some(seat) = viewer.seat().filter(|&seat| twins[0].to_act().contains(seat)) {
            for probe in probes {
                let answer = |game: &G| game.clone().apply(seat, probe, &mut Events::discarded());
                let answers = twins.each_ref().map(|game| format!("{:?}", answer(game)));
                same(&format!("the answer to {}", Tagged::of(probe)), viewer, answers)?;
            }
        }

        let Some(seat) = twins[0].to_act().first() else { break };
        let choices = offers(&twins[0], seat);
        if choices.is_empty() {
            break;
        }
        let action = random.choose(&choices).clone().into();
        let played = twins.each_mut().map(|game| {
            let mut events = Events::kept();
            game.apply(seat, &action, &mut events).map(|()| events.take())
        });
        // Another seat's secrets may well make its move illegal in the twin.
        let [Ok(ours), Ok(theirs)] = played else { break };
        differed |= fingerprint(&ours) != fingerprint(&theirs);
        if reveals::<G>(viewer, &[ours, theirs])? {
            break;
        }
    }
    Ok(differed)
}

/// Checks that the viewer's events agree as far as the first that reveals, and says if one does.
fn reveals<G: Game>(viewer: Viewer, twins: &[Vec<Emitted<G::Event>>; 2]) -> Result<bool, Broken> {
    let seen = |events: &[Emitted<G::Event>]| {
        let visible = events.iter().filter(|emitted| emitted.audience.includes(viewer));
        let plain = visible.clone().take_while(|emitted| !emitted.reveals);
        let plain: Vec<_> = plain.map(|emitted| (emitted.player, &emitted.event)).collect();
        let revealed = plain.len() < visible.count();
        (Json::of(&(plain, revealed)).to_string(), revealed)
    };
    let [(ours, revealed), (theirs, _)] = twins.each_ref().map(|events| seen(events));
    same("the events", viewer, [ours, theirs]).map(|()| revealed)
}

fn same(what: &str, viewer: Viewer, [ours, theirs]: [String; 2]) -> Result<(), Broken> {
    ensure(ours == theirs, Invariant::SecretsAreKept, || {
        format!("twins differ in {what} of {viewer:?}:\n  {ours}\n  {theirs}")
    })
}
