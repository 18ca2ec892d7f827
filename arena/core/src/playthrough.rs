//! A whole match as text, so that a change to the rules shows as a readable diff.

use std::fmt::Write;

use arena_protocol::{Json, ParseError, SeatSet, Tagged};
use serde_json::{Value, json};

use crate::{
    Audience, Definition, Events, Game, Names, Schemas, Seed, Settings, Viewer, bot_stream,
};

/// Plays `bots` against each other and writes down every offer, action and event, and each change
/// to each player's view. Commit the result, and compare it in a test.
pub fn playthrough<G: Game>(
    definition: Definition<G>,
    settings: &[(&str, Value)],
    bots: &[&str],
    seed: u64,
) -> Result<String, ParseError> {
    let facts = &definition.facts;
    let config = config(&definition, settings, bots.len())?;
    let seed = Seed::from_number(seed);
    let seats = SeatSet::all(bots.len());
    let mut players = Vec::new();
    for (seat, name) in seats.iter().zip(bots) {
        let unknown = || ParseError::new(format!("{} has no bot {name:?}", facts.name));
        players.push((definition.make_bot(name).ok_or_else(unknown)?, bot_stream(&seed, seat)));
    }
    let names: Names = seats.iter().map(|seat| seat.to_string()).collect();
    let viewers = [Viewer::Spectator].into_iter().chain(seats.iter().map(Viewer::Seat));
    let mut views = Views(viewers.map(|viewer| (viewer, Settings::new())).collect());

    let mut lines = vec![
        format!("{}, revision {}: {}", facts.name, facts.revision, bots.join(", ")),
        format!("config {}", Json::of(&config)),
    ];
    let mut events = Events::kept();
    let mut game = G::new(&config, bots.len(), &seed, &mut events);
    loop {
        for emitted in events.take() {
            let words = G::narrate(&emitted.event, emitted.player, &names);
            let only = match emitted.audience {
                Audience::Everyone => String::new(),
                Audience::Only(seat) => format!(" (only {seat})"),
                Audience::Seats(seats) => format!(" (only {seats:?})"),
            };
            lines.push(format!(
                "  event{only} {}\n    {}",
                Tagged::of(&emitted.event),
                words.trim()
            ));
        }
        lines.extend(views.changes(&game));
        let Some(seat) = game.to_act().first() else { break };
        let mut offers = Vec::new();
        game.offers(seat, &mut offers);
        let (bot, random) = &mut players[seat.index()];
        let action = bot.act(&game.view(Viewer::Seat(seat)), &offers, random);
        let offers: Vec<_> = offers.iter().map(|offer| Tagged::of(offer).to_string()).collect();
        lines.push(format!("\n{seat} may: {}", offers.join(" | ")));
        lines.push(format!("{seat} plays {}", Tagged::of(&action)));
        let refused =
            |refusal| ParseError::new(format!("the bot in {seat} was refused: {refusal}"));
        game.apply(seat, &action, &mut events).map_err(refused)?;
    }
    lines.push(format!("\noutcome {}\n", Json::of(&game.outcome())));
    Ok(lines.join("\n"))
}

fn config<G: Game>(
    Definition { facts, .. }: &Definition<G>,
    settings: &[(&str, Value)],
    seats: usize,
) -> Result<G::Config, ParseError> {
    if !facts.seats.contains(&seats) {
        return Err(ParseError::new(format!("{} is not for {seats} seats", facts.name)));
    }
    let mut all = facts.fixed.clone();
    all.extend(settings.iter().map(|(key, value)| (key.to_string(), value.clone())));
    let config = Schemas::of::<G>(&facts.fixed).config.parse(all.into());
    let config = config.map_err(|violation| ParseError::new(violation.to_string()))?;
    G::check_config(&config, seats).map_err(ParseError::new)?;
    Ok(config)
}

/// What each viewer last saw, the spectator first. Seats keep only what the spectator lacks.
struct Views(Vec<(Viewer, Settings)>);

impl Views {
    fn changes(&mut self, game: &impl Game) -> Vec<String> {
        let mut public = Settings::new();
        let mut lines = Vec::new();
        for (viewer, seen) in &mut self.0 {
            let mut now = Settings::new();
            flatten("", json!(game.view(*viewer)), &mut now);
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
