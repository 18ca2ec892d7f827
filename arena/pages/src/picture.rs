//! A table as its viewer sees it, and what changes from one move to the next.

use std::collections::BTreeMap;

use arena_core::{Seat, Viewer};
use arena_engine::{GameFailure, Table};
use arena_protocol::Json;
use arena_referee::Sight;
use json_patch::jsonptr::PointerBuf;
use json_patch::{AddOperation, Patch, PatchOperation, RemoveOperation};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

/// The fields of a JSON object, as text.
type Texts<'a> = BTreeMap<String, &'a RawValue>;

fn texts(object: &Json) -> Texts<'_> {
    serde_json::from_str(object.as_str()).unwrap_or_default()
}

fn add(path: PointerBuf, value: Value) -> PatchOperation {
    PatchOperation::Add(AddOperation { path, value })
}

/// One object within the picture. Most of its fields keep their text from move to move, and those are
/// never parsed.
struct Part {
    path: PointerBuf,
    fields: BTreeMap<String, (String, Value)>,
}

impl Part {
    /// An empty object, which `patch` adds to the picture.
    fn new(path: PointerBuf, patch: &mut Patch) -> Self {
        patch.0.push(add(path.clone(), json!({})));
        Self { path, fields: BTreeMap::new() }
    }

    fn update(&mut self, now: &Texts<'_>, patch: &mut Patch) {
        let path_of = |key: &str| self.path.with_trailing_token(key);
        for (key, _) in self.fields.extract_if(.., |key, _| !now.contains_key(key)) {
            patch.0.push(PatchOperation::Remove(RemoveOperation { path: path_of(&key) }));
        }
        for (key, text) in now.iter().map(|(key, text)| (key, text.get())) {
            let before = self.fields.get(key);
            if before.is_some_and(|(its_text, _)| its_text == text) {
                continue;
            }
            let value: Value = text.parse().unwrap_or_default();
            match before {
                Some((_, before)) => patch.0.extend(differences(&path_of(key), before, &value)),
                None => patch.0.push(add(path_of(key), value.clone())),
            }
            self.fields.insert(key.clone(), (text.into(), value));
        }
    }
}

/// The operations that change what is at `path`.
fn differences(path: &PointerBuf, before: &Value, after: &Value) -> Vec<PatchOperation> {
    let Patch(mut operations) = json_patch::diff(before, after);
    for operation in &mut operations {
        let inner = match operation {
            PatchOperation::Add(operation) => &mut operation.path,
            PatchOperation::Remove(operation) => &mut operation.path,
            PatchOperation::Replace(operation) => &mut operation.path,
            _ => unreachable!("a diff only adds, removes and replaces"),
        };
        *inner = path.concat(inner);
    }
    operations
}

/// What the picture has beside the views.
#[derive(Serialize)]
struct Facts {
    to_act: Vec<Seat>,
    wealth: BTreeMap<Seat, Option<i64>>,
    status: BTreeMap<Seat, String>,
}

fn by_seat<T>(
    table: &Table,
    of: impl Fn(&Table, Seat) -> Result<T, GameFailure>,
) -> Result<BTreeMap<Seat, T>, GameFailure> {
    table.seats().iter().map(|seat| Ok((seat, of(table, seat)?))).collect()
}

pub(crate) struct Picture {
    facts: Part,
    state: Part,
    secrets: Vec<(Seat, Part)>,
}

impl Picture {
    /// A picture with nothing in it yet, which `patch` makes from `{}`.
    pub(crate) fn new(table: &Table, sight: Sight, patch: &mut Patch) -> Self {
        // A seat's own page needs its whole view to offer moves, even if nothing in that is secret.
        let is_needless =
            sight == Sight::All && table.game().manifest().abilities.perfect_information;
        let seats = table.seats().iter().filter(|&seat| sight.covers(seat) && !is_needless);
        let state = Part::new(PointerBuf::from_tokens(["state"]), patch);
        let secrets = Part::new(PointerBuf::from_tokens(["secrets"]), patch).path;
        let own_part = |seat: Seat| Part::new(secrets.with_trailing_token(seat.to_string()), patch);
        Self {
            facts: Part { path: PointerBuf::new(), fields: BTreeMap::new() },
            state,
            secrets: seats.clone().zip(seats.map(own_part)).collect(),
        }
    }

    /// Adds to `patch` all that has changed since the last call.
    pub(crate) fn update(&mut self, table: &Table, patch: &mut Patch) -> Result<(), GameFailure> {
        let facts = Facts {
            to_act: table.to_act().iter().collect(),
            wealth: by_seat(table, Table::wealth)?,
            status: by_seat(table, Table::status)?,
        };
        self.facts.update(&texts(&Json::of(&facts)), patch);
        let state = table.view(Viewer::Spectator)?;
        let public = texts(&state);
        self.state.update(&public, patch);
        for (seat, part) in &mut self.secrets {
            let view = table.view(Viewer::Seat(*seat))?;
            let mut secrets = texts(&view);
            secrets.retain(|key, text| public.get(key).is_none_or(|it| it.get() != text.get()));
            part.update(&secrets, patch);
        }
        Ok(())
    }

    /// Adds to `patch` what takes the picture back to `{}`.
    pub(crate) fn erase(self, patch: &mut Patch) {
        let keys = self.facts.fields.into_keys().chain(["state".into(), "secrets".into()]);
        let paths = keys.map(|key| PointerBuf::from_tokens([key]));
        patch.0.extend(paths.map(|path| PatchOperation::Remove(RemoveOperation { path })));
    }
}
