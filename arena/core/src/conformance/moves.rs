//! Checks on one position: its views, offers, refusals and events.

use std::hash::{DefaultHasher, Hash, Hasher};

use arena_protocol::{Json, Schema, Seat, SeatSet, Tagged};
use serde::Serialize;
use serde_json::{Value, json};

use super::invariant::{Broken, Invariant, ensure, to_value};
use crate::{Emitted, Events, Game, Schemas, Viewer};

pub(super) fn viewers(seats: usize) -> impl Iterator<Item = Viewer> {
    SeatSet::all(seats).iter().map(Viewer::Seat).chain([Viewer::Spectator])
}

pub(super) fn offers<G: Game>(game: &G, seat: Seat) -> Vec<G::Offer> {
    let mut offers = Vec::new();
    game.offers(seat, &mut offers);
    offers
}

/// Plays an action that has to be legal.
pub(super) fn play<G: Game>(
    game: &mut G,
    seat: Seat,
    action: &G::Action,
    events: &mut Events<G::Event>,
) -> Result<(), Broken> {
    game.apply(seat, action, events).map_err(|refusal| {
        Broken(Invariant::OffersAreLegal, format!("{} was refused: {refusal}", Tagged::of(action)))
    })
}

/// Everything that `viewer` is shown of a position.
pub(super) fn shown<G: Game>(game: &G, seats: usize, viewer: Viewer) -> String {
    let standing = |seat| (game.status(seat), game.wealth(seat), game.payoff_so_far(seat));
    let statuses: Vec<_> = SeatSet::all(seats).iter().map(standing).collect();
    let choices = viewer.seat().filter(|&seat| game.to_act().contains(seat));
    let choices = choices.map(|seat| (offers(game, seat), game.default_action(seat)));
    let public = (game.turn(), game.to_act().iter().collect::<Vec<_>>(), statuses, game.outcome());
    Json::of(&(game.view(viewer), choices, public)).to_string()
}

/// Everything that anyone is shown of a position.
pub(super) fn snapshot<G: Game>(game: &G, seats: usize) -> Vec<String> {
    viewers(seats).map(|viewer| shown(game, seats, viewer)).collect()
}

pub(super) fn fingerprint<E: Serialize>(events: &[Emitted<E>]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for emitted in events {
        Json::of(&(emitted.player, emitted.audience, &emitted.event)).to_string().hash(&mut hasher);
    }
    hasher.finish()
}

fn validate(schema: &Schema, what: &str, value: &impl Serialize) -> Result<(), Broken> {
    let value = to_value(value);
    ensure(value.is_object(), Invariant::SchemasHold, || format!("{what} {value} is no object"))?;
    let broken = |violation| Broken(Invariant::SchemasHold, format!("{what} {value}: {violation}"));
    schema.check(&value).map_err(broken)
}

pub(super) fn check_views<G: Game>(
    schemas: &Schemas,
    game: &G,
    seats: usize,
) -> Result<(), Broken> {
    viewers(seats).try_for_each(|viewer| validate(&schemas.state, "the view", &game.view(viewer)))
}

/// Returns the events' fingerprint.
pub(super) fn check_events<G: Game>(
    schemas: &Schemas,
    events: &[Emitted<G::Event>],
) -> Result<u64, Broken> {
    for Emitted { event, .. } in events {
        validate(&schemas.event, "the event", event)?;
        let wire = Tagged::of(event);
        let read_back = wire.parse::<G::Event>().is_ok_and(|read| Tagged::of(&read) == wire);
        ensure(read_back, Invariant::SchemasHold, || {
            format!("the event {wire} does not read back")
        })?;
    }
    Ok(fingerprint(events))
}

pub(super) fn check_offers<G: Game>(
    schemas: &Schemas,
    game: &G,
    seat: Seat,
    offers: &[G::Offer],
) -> Result<(), Broken> {
    let is_legal = |action: &G::Action| {
        validate(&schemas.action, "the action", action)?;
        play(&mut game.clone(), seat, action, &mut Events::discarded())
    };
    is_legal(&game.default_action(seat))?;
    for offer in offers {
        validate(&schemas.offer, "the offer", offer)?;
        let action: G::Action = offer.clone().into();
        is_legal(&action)?;

        let wire = Tagged::of(offer);
        let data = wire.data.as_ref().map_or(json!({}), to_value);
        let with_floats = Tagged { data: Some(Json::of(&as_floats(data))), ..wire.clone() };
        for sent in [wire, with_floats] {
            let read = schemas.parse_action::<G::Action>(&sent).map(|read| Tagged::of(&read));
            ensure(read == Ok(Tagged::of(&action)), Invariant::OffersAreLegal, || {
                format!("the offer {sent} does not come back as its own action, but as {read:?}")
            })?;
        }
    }
    Ok(())
}

/// The value as a language without integers would send it.
fn as_floats(value: Value) -> Value {
    match value {
        Value::Number(number) => json!(number.as_f64()),
        Value::Array(items) => items.into_iter().map(as_floats).collect(),
        Value::Object(fields) => fields.into_iter().map(|(key, v)| (key, as_floats(v))).collect(),
        other => other,
    }
}

/// Tries offers from other moments, and checks that those which are refused leave no trace.
pub(super) fn check_refusals<G: Game>(
    game: &G,
    seats: usize,
    seat: Seat,
    probes: &[G::Action],
) -> Result<(), Broken> {
    let mut probed = game.clone();
    let mut refused = Vec::new();
    for probe in probes {
        let mut attempt = probed.clone();
        let mut events = Events::kept();
        let Err(refusal) = attempt.apply(seat, probe, &mut events) else { continue };
        let is_code =
            refusal.code.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
        let explained = is_code && !refusal.code.is_empty() && !refusal.message.is_empty();
        ensure(explained && events.take().is_empty(), Invariant::RefusalsChangeNothing, || {
            format!("{} needs a snake_case code, a message and no event", Tagged::of(probe))
        })?;
        refused.push(Tagged::of(probe).to_string());
        probed = attempt;
    }
    if refused.is_empty() {
        return Ok(());
    }
    // One more move brings out what no view shows, such as dice that a refusal used up.
    let trace = |mut game: G| {
        let before = snapshot(&game, seats);
        let mut events = Events::kept();
        let played = game.apply(seat, &game.default_action(seat), &mut events);
        (before, played, fingerprint(&events.take()))
    };
    let untouched = trace(game.clone());
    if trace(probed) == untouched {
        return Ok(());
    }
    let repeats = trace(game.clone()) == untouched;
    ensure(repeats, Invariant::Deterministic, || "the same move had two results".into())?;
    let detail = format!("the match changed when one of these was refused: {}", refused.join("; "));
    Err(Broken(Invariant::RefusalsChangeNothing, detail))
}
