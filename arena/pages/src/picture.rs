//! A table at one moment, and what changes from one moment to the next.

use std::collections::BTreeMap;

use arena_core::{Seat, Viewer};
use arena_engine::{GameFailure, Table};
use arena_protocol::Json;
use arena_referee::Sight;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

/// A view's fields as text. Most stay the same, and those are never parsed.
type Fields = BTreeMap<String, Box<RawValue>>;

fn fields(view: &Json) -> Fields {
    view.parse().unwrap_or_default()
}

/// Those of `ours` that `theirs` lacks, or has otherwise.
fn differing(ours: &Fields, theirs: &Fields) -> Value {
    let is_shared =
        |key, value: &RawValue| theirs.get(key).is_some_and(|it| it.get() == value.get());
    json!(ours.iter().filter(|(key, value)| !is_shared(*key, value)).collect::<BTreeMap<_, _>>())
}

fn by_seat<T: Serialize>(
    seats: impl Iterator<Item = Seat>,
    of: impl Fn(Seat) -> Result<T, GameFailure>,
) -> Result<BTreeMap<Seat, T>, GameFailure> {
    seats.map(|seat| Ok((seat, of(seat)?))).collect()
}

pub(crate) struct Picture {
    state: Json,
    public: Fields,
    /// All but the state.
    rest: Value,
}

impl Picture {
    pub(crate) fn of(table: &Table, sight: Sight) -> Result<Self, GameFailure> {
        let seats = table.seats();
        let state = table.view(Viewer::Spectator)?;
        let public = fields(&state);
        let secrets = |seat| Ok(differing(&fields(&table.view(Viewer::Seat(seat))?), &public));
        let rest = json!({
            "secrets": by_seat(seats.iter().filter(|&seat| sight.covers(seat)), secrets)?,
            "to_act": table.to_act().iter().collect::<Vec<_>>(),
            "wealth": by_seat(seats.iter(), |seat| table.wealth(seat))?,
            "status": by_seat(seats.iter(), |seat| table.status(seat))?,
        });
        Ok(Self { state, public, rest })
    }

    /// No picture is `{}`.
    pub(crate) fn patch(before: Option<&Self>, after: Option<&Self>) -> json_patch::Patch {
        let beside = |this: Option<&Self>, other: Option<&Self>| {
            let Some(Self { state, public, rest }) = this else { return json!({}) };
            let mut picture = rest.clone();
            picture["state"] =
                other.map_or_else(|| json!(state), |it| differing(public, &it.public));
            picture
        };
        json_patch::diff(&beside(before, after), &beside(after, before))
    }
}
