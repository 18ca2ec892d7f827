//! A whole match as text, so that a change to the rules shows as a readable diff.

use std::fmt::Write;

use arena_protocol::{Json, SeatSet};
use serde_json::Value;

use crate::{Audience, Entry, GameType, Names, Seed, Settings, SetupError, Table, Viewer};

/// Plays `bots` against each other and writes down every offer, action and event, and each change
/// to each player's view. Commit the result, and compare it in a test.
pub fn playthrough(
    game: impl Into<GameType>,
    settings: &[(&str, Value)],
    bots: &[&str],
    seed: u64,
) -> Result<String, SetupError> {
    let game = game.into();
    let settings = settings.iter().map(|(key, value)| (key.to_string(), value.clone())).collect();
    let setup = game.set_up(&settings, bots.len())?;
    let seated = bots.iter().map(|bot| game.bot(bot).map(Some)).collect::<Result<Vec<_>, _>>()?;
    let seed = Seed::from_number(seed);

    let mut played = setup.start(&seed, &seated, true);
    played.play_bots(u32::MAX);
    let mut table = setup.start(&seed, &vec![None; bots.len()], false);
    let seats = SeatSet::all(bots.len());
    let names: Names = seats.iter().map(|seat| seat.to_string()).collect();
    let mut views = Views(seats.iter().map(|seat| (Viewer::Seat(seat), Settings::new())).collect());
    views.0.insert(0, (Viewer::Spectator, Settings::new()));

    let mut lines = vec![
        format!("{}, revision {}: {}", game.name(), game.revision(), bots.join(", ")),
        format!("config {}", Json::of(&setup.config())),
    ];
    for (_, entry) in played.take_log() {
        match entry {
            Entry::Action { seat, action } => {
                lines.extend(views.changes(&*table));
                let offers: Vec<_> = table.offers(seat).iter().map(ToString::to_string).collect();
                lines.push(format!("\n{seat} may: {}", offers.join(" | ")));
                lines.push(format!("{seat} plays {action}"));
                table.apply(seat, &action).expect("the match repeats");
            }
            Entry::Event { player, audience, event } => {
                let words = game.narrate(&event, player, &names).expect("the event reads back");
                let only = match audience {
                    Audience::Everyone => String::new(),
                    Audience::Only(seat) => format!(" (only {seat})"),
                };
                lines.push(format!("  event{only} {event}\n    {}", words.trim()));
            }
            Entry::Talk { .. }
            | Entry::Thought { .. }
            | Entry::Fault { .. }
            | Entry::Call { .. }
            | Entry::Answer { .. } => {}
        }
    }
    lines.extend(views.changes(&*table));
    lines.push(format!("\noutcome {}\n", Json::of(&table.outcome())));
    Ok(lines.join("\n"))
}

/// What each viewer last saw, the spectator first. Seats keep only what the spectator lacks.
struct Views(Vec<(Viewer, Settings)>);

impl Views {
    fn changes(&mut self, table: &dyn Table) -> Vec<String> {
        let mut public = Settings::new();
        let mut lines = Vec::new();
        for (viewer, seen) in &mut self.0 {
            let mut now = Settings::new();
            flatten("", table.view(*viewer).parse().expect("a view is JSON"), &mut now);
            now.retain(|path, value| public.get(path) != Some(value));
            let mut line = String::new();
            for (path, value) in now.iter().filter(|(path, value)| seen.get(*path) != Some(value)) {
                let _ = write!(line, " {path}={value}");
            }
            for path in seen.keys().filter(|path| !now.contains_key(*path)) {
                let _ = write!(line, " -{path}");
            }
            if !line.is_empty() {
                let who = viewer.seat().map_or("all see".into(), |seat| format!("{seat} sees"));
                lines.push(format!("  {who}{line}"));
            }
            if *viewer == Viewer::Spectator {
                public = now.clone();
            }
            *seen = now;
        }
        lines
    }
}

/// Lists a view's values by path. An array of plain values counts as one value.
fn flatten(path: &str, value: Value, into: &mut Settings) {
    match value {
        Value::Object(fields) => {
            let dot = if path.is_empty() { "" } else { "." };
            fields.into_iter().for_each(|(key, v)| flatten(&format!("{path}{dot}{key}"), v, into));
        }
        Value::Array(items) if items.iter().any(Value::is_object) => {
            items.into_iter().zip(0..).for_each(|(v, i)| flatten(&format!("{path}[{i}]"), v, into));
        }
        plain => drop(into.insert(path.to_owned(), plain)),
    }
}
